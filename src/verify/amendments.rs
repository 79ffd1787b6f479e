//! Checks a site's log of amendments and what they kept, and answers for the seals that they replaced.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use foldhash::HashMap;

use super::chain::Chain;
use super::{Finding, Problem};
use crate::address::Key;
use crate::error::{Error, Result};
use crate::format::{Amendment, Answer, Digest, Entry, Place, Replaced, SnapshotId, Time, layout};
use crate::history::worded_amendment;
use crate::language::Language;
use crate::store::{Checksums, Histories, Site, has_digest, names_in};

/// How many of the answers that an amendment took out are named.
const MOST_NAMED: usize = 1000;
const MOST_AMENDMENTS: u32 = 100_000;

/// The highest number that the site's folder of amendments has a trace of.
pub(super) fn last_number(site: &Path) -> u32 {
    let names = names_in(&site.join(layout::AMENDMENTS)).unwrap_or_default();
    let numbers = (names.iter()).filter_map(|name| name.trim_end_matches(".json").parse().ok());
    // A stray name must not set off a count to four billion.
    let numbers = numbers.filter(|number| *number < MOST_AMENDMENTS);
    numbers.max().unwrap_or(0)
}

/// An amendment with the digest of its file, or why the file is no such thing.
pub(super) fn read(site: &Path, number: u32) -> Result<(Digest, Amendment), Finding> {
    let location = layout::amendment(number);
    let fault = |problem, cause: String| Finding::new(&location, problem, cause).citing("A1");
    let content = fs::read(site.join(&location)).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => fault(Problem::Missing, "the log of amendments lacks it".into()),
        _ => fault(Problem::Unreadable, cause.to_string()),
    })?;
    match serde_json::from_slice::<Amendment>(&content) {
        Ok(own) if own.number == number => Ok((Digest::of(&content), own)),
        Ok(own) => Err(fault(
            Problem::Swapped,
            format!("it is amendment {}", own.number),
        )),
        Err(cause) => Err(fault(Problem::Malformed, cause.to_string())),
    }
}

pub(super) fn check(folder: &Path, chain: &Chain) -> Vec<Finding> {
    let (mut findings, mut log) = (Vec::new(), Vec::<(Digest, Amendment)>::new());
    for number in 1..=last_number(folder) {
        match read(folder, number) {
            Ok(own) => log.push(own),
            Err(finding) => findings.push(finding),
        }
    }
    let purged_up_to = log.iter().rposition(|(_, own)| own.purges());
    for (index, (_, own)) in log.iter().enumerate() {
        let before = log[..index].last();
        let is_next = before.map_or(0, |(_, before)| before.number) + 1 == own.number;
        if is_next && own.previous != before.map(|(digest, _)| *digest) {
            let detail = "it does not follow on from the amendment before it";
            let location = layout::amendment(own.number);
            findings.push(Finding::new(location, Problem::BrokenChain, detail).citing("A2"));
        }
        if purged_up_to < Some(index) {
            check_kept(folder, own, &mut findings);
        }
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

/// The checksum list of a replaced snapshot in `folder`, if it has the seal that was logged.
pub(super) fn sealed_list(folder: &Path, replaced: &Replaced) -> Option<Checksums> {
    let list = Checksums::read(folder, replaced.id).ok();
    list.filter(|list| list.seal == replaced.seal)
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
        let Some(list) = sealed_list(&folder, replaced) else {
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

/// Finds the replaced snapshots whose files are all gone, although the site needs them.
pub(super) fn check_bodies(site: &Site, findings: &mut Vec<Finding>) -> Result<()> {
    let histories = Histories::of(site)?;
    for amendment in site.amendments()? {
        let kept = site.replaced_by(amendment.number)?;
        for &id in kept.ids() {
            let bodies = kept.bodies_stored_by(id)?;
            let lost = bodies.iter().filter(|body| histories.bytes(body).is_none());
            let places = lost.filter_map(|body| body.place.as_ref());
            for location in BTreeSet::from_iter(places.map(Place::location)) {
                let path = format!("{}/{location}", layout::replaced(amendment.number));
                let detail = "it held a body that is now nowhere in the site's folder";
                findings.push(Finding::new(path, Problem::Missing, detail).citing("A3"));
            }
        }
    }
    Ok(())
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
            worded_amendment(Language::ENGLISH, &own.action),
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
    let current = Current::of(site)?;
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
                } else if answer.body.size > 0 && !current.has(&line, answer) {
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
            format!("{url} as captured on {time} is kept, but no longer shown for that date"),
        )
    });
    Ok([Finding::new(&location, Problem::ReplacedSeal, detail)]
        .into_iter()
        .chain(named)
        .collect())
}

/// The answers of a site's history as it is now.
#[derive(Default)]
struct Current {
    /// When each body was captured at each key.
    times: HashMap<(Key, Digest), Vec<Time>>,
    /// By key, the body behind its state from each snapshot on.
    states: HashMap<Key, Vec<(SnapshotId, Digest)>>,
}

impl Current {
    fn of(site: &Site) -> Result<Self> {
        let mut current = Self::default();
        site.fold_logs(site.ids(), |id, line| {
            for answer in line.answers() {
                let times = current.times.entry((line.key.clone(), answer.body.sha256));
                times.or_default().push(answer.time);
            }
            let states = current.states.entry(line.key).or_default();
            states.push((id, line.answer.body.sha256));
            Ok(())
        })?;
        Ok(current)
    }

    /// Whether it has this `answer` of a replaced `line`. The same body at another date is not it.
    fn has(&self, line: &Entry, answer: &Answer) -> bool {
        let body = answer.body.sha256;
        let Some(times) = self.times.get(&(line.key.clone(), body)) else {
            return false;
        };
        let mut states = self.states.get(&line.key).into_iter().flatten();
        let in_effect = states.rfind(|(id, _)| *id <= answer.snapshot);
        // An answer that gave no state is logged only where its body first came.
        *answer != line.answer
            || times.contains(&answer.time)
            || in_effect.is_some_and(|(_, own)| *own == body)
    }
}
