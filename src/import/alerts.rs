//! What new snapshots did to the pages that a site's `alert` patterns name.

use std::collections::BTreeMap;

use foldhash::HashSet;
use regex::Regex;

use super::report::ImportReport;
use crate::address::{Key, matches_any};
use crate::error::Result;
use crate::format::SnapshotId;
use crate::history::{ChangeKind, Difference};
use crate::snapshot::compile;
use crate::store::{Archive, Site};

/// An edit of content, a move or a deletion of a page that matters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Alert {
    /// The snapshot that found it.
    pub snapshot: SnapshotId,
    /// How the page differs from the snapshot before.
    pub difference: Difference,
    /// As [`Difference::word_diff`], if the content was edited.
    pub words: String,
}

/// Adds the alerts of the report's snapshots. A site that fails does not silence the others.
pub(super) fn raise(archive: &Archive, report: &mut ImportReport) {
    let mut by_site = BTreeMap::<_, Vec<_>>::new();
    for added in &report.snapshots {
        by_site.entry(&added.site).or_default().push(added);
    }
    for (name, own) in by_site {
        let raised = (archive.site(name)).and_then(|site| {
            own.into_iter()
                .try_for_each(|added| raise_in(archive, &site, added.id, &mut report.alerts))
        });
        report.refused.extend(raised.err());
    }
}

fn raise_in(archive: &Archive, site: &Site, id: SnapshotId, alerts: &mut Vec<Alert>) -> Result<()> {
    let snapshot = site.snapshot(id)?;
    // What a rebuild carries over is no news.
    let is_news =
        snapshot.carried_seals.is_empty() && snapshot.counts.changed + snapshot.counts.deleted > 0;
    if snapshot.settings.alert.is_empty() || !is_news {
        return Ok(());
    }
    let patterns = compile(&snapshot.settings.alert)?;
    let moved = moved_from_matches(site, id, &patterns)?;
    let is_watched = |url: &String| {
        matches_any(&patterns, url)
            || (snapshot.hosts.key_of_recorded(url)).is_some_and(|key| moved.contains(&key))
    };
    for difference in archive.diff(None, None, id.into(), Some(site.name().as_str()))? {
        let matters = match difference.change {
            ChangeKind::Added => false,
            ChangeKind::Renamed => difference.is_for_readers(),
            ChangeKind::Changed | ChangeKind::Deleted => difference.content_changed,
        };
        if matters && (is_watched(&difference.url) || difference.new_url.iter().any(is_watched)) {
            let words = difference.content_changed.then(|| difference.word_diff());
            alerts.push(Alert {
                snapshot: id,
                words: words.transpose()?.unwrap_or_default(),
                difference,
            });
        }
    }
    Ok(())
}

/// Where pages that `patterns` match have moved to by snapshot `id`, in any number of steps.
fn moved_from_matches(site: &Site, id: SnapshotId, patterns: &[Regex]) -> Result<HashSet<Key>> {
    let mut moved = HashSet::default();
    site.fold_logs(site.ids_up_to(id), |_, line| {
        if let Some(to) = line.moved_to
            && (moved.contains(&line.key) || matches_any(patterns, &line.answer.url))
        {
            moved.insert(*to);
        }
        Ok(())
    })?;
    Ok(moved)
}
