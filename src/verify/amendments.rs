//! Checks a site's log of amendments and what they kept, and answers for the seals that they replaced.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashSet;

use super::chain::Chain;
use super::{Finding, Problem};
use crate::error::{Error, Result};
use crate::format::{Amendment, Digest, layout};
use crate::history::worded_amendment;
use crate::store::{Checksums, Histories, Site, has_digest};

/// How many of the answers that an amendment took out are named.
const MOST_NAMED: usize = 1000;

pub(super) fn check(folder: &Path, chain: &Chain) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut log = Vec::new();
    while let Ok(content) = std::fs::read(folder.join(layout::amendment(log.len() as u32 + 1))) {
        log.push((
            Digest::of(&content),
            serde_json::from_slice::<Amendment>(&content),
        ));
    }
    let mut previous = None;
    let purged_up_to = log
        .iter()
        .rposition(|(_, own)| own.as_ref().is_ok_and(Amendment::purges));
    for (index, (digest, amendment)) in log.iter().enumerate() {
        let location = layout::amendment(index as u32 + 1);
        match amendment {
            Err(cause) => {
                findings.push(Finding::new(location, Problem::Malformed, cause).citing("A1"))
            }
            Ok(own) if own.previous != previous => {
                let detail = "it does not follow on from the amendment before it";
                findings.push(Finding::new(location, Problem::BrokenChain, detail).citing("A2"));
            }
            Ok(own) if purged_up_to < Some(index) => check_kept(folder, own, &mut findings),
            Ok(_) => {}
        }
        previous = Some(*digest);
    }
    let cited = BTreeSet::from_iter(chain.amendments());
    for digest in cited
        .into_iter()
        .filter(|cited| log.iter().all(|(own, _)| own != cited))
    {
        let detail = format!(
            "a snapshot is sealed with the amendment {digest}, which is missing or altered"
        );
        findings.push(Finding::new(layout::AMENDMENTS, Problem::BrokenChain, detail).citing("A2"));
    }
    findings
}

fn check_kept(site: &Path, amendment: &Amendment, findings: &mut Vec<Finding>) {
    let kept = layout::replaced(amendment.number);
    let folder = site.join(&kept);
    let mut damaged = |location: &str| {
        let problem = if folder.join(location).exists() {
            Problem::Edited
        } else {
            Problem::Missing
        };
        let detail = format!(
            "amendment {} kept it, and it is not as it was sealed",
            amendment.number
        );
        findings.push(Finding::new(format!("{kept}/{location}"), problem, detail).citing("A3"));
    };
    for replaced in &amendment.replaced {
        let list = Checksums::read(&folder, replaced.id).ok();
        let Some(list) = list.filter(|list| list.seal == replaced.seal) else {
            damaged(&layout::checksums(replaced.id));
            continue;
        };
        let is_whole =
            (list.files.keys()).any(|own| layout::holds_bodies(own) && folder.join(own).exists());
        for (location, &digest) in list
            .files
            .iter()
            .filter(|(own, _)| is_whole || !layout::holds_bodies(own))
        {
            if !has_digest(&folder.join(location), digest).unwrap_or(false) {
                damaged(location);
            }
        }
    }
}

/// What has become of the history under `seal`, if an amendment of this site replaced it.
pub(super) fn replaced_seal(site: &Site, seal: Digest) -> Result<Vec<Finding>> {
    let amendments = site.amendments()?;
    let replaces = |own: &&Amendment| own.replaced.iter().any(|replaced| replaced.seal == seal);
    let Some(amendment) = amendments.iter().find(replaces) else {
        return Ok(Vec::new());
    };
    let told = |own: &Amendment| {
        format!(
            "amendment {} ({}: {})",
            own.number,
            worded_amendment(&own.action),
            own.reason
        )
    };
    let location = layout::amendment(amendment.number);
    if let Some(purge) = amendments[amendment.number as usize - 1..]
        .iter()
        .find(|own| own.purges())
    {
        let detail = format!(
            "the seal {seal} was this site's, and {} ended it. What it covered can no longer be proved",
            told(purge)
        );
        return Ok(vec![Finding::new(
            layout::amendment(purge.number),
            Problem::EndedSeal,
            detail,
        )]);
    }
    let histories = Histories::of(site)?;
    let lost = |what: String| Error::damaged_record(&site.folder().join(layout::AMENDMENTS), what);
    let chain = histories
        .under(seal)?
        .ok_or_else(|| lost(format!("a snapshot under the seal {seal} is missing")))?;
    let mut current = HashSet::default();
    site.fold_logs(site.ids(), |_, line| {
        current.extend(
            line.answers()
                .map(|answer| (line.key.clone(), answer.body.sha256)),
        );
        Ok(())
    })?;
    let (mut count, mut taken_out) = (0, BTreeSet::new());
    for (kept, id) in chain {
        kept.fold_logs(&[id], |_, line| {
            for answer in line.answers().filter(|answer| answer.snapshot == id) {
                count += 1;
                if histories.bytes(&answer.body).is_none() {
                    return Err(lost(format!(
                        "the body of {} of {} is missing",
                        answer.url, answer.time
                    )));
                } else if answer.body.size > 0
                    && !current.contains(&(line.key.clone(), answer.body.sha256))
                {
                    taken_out.insert((answer.time, answer.url.clone()));
                }
            }
            Ok(())
        })?;
    }
    let detail = format!(
        "the seal {seal} was replaced by {}. All {count} answers under it are still in the archive, and {} of them are no longer in the site's history",
        told(amendment),
        taken_out.len()
    );
    let named = taken_out.into_iter().take(MOST_NAMED).map(|(time, url)| {
        Finding::new(
            &location,
            Problem::TakenOut,
            format!("{url} as captured on {time} is kept, but no longer shown"),
        )
    });
    Ok([Finding::new(&location, Problem::ReplacedSeal, detail)]
        .into_iter()
        .chain(named)
        .collect())
}
