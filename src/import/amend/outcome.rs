//! What a reader would see differently after an amendment.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::address::Key;
use crate::error::Result;
use crate::format::{Digest, Entry, FORMAT_VERSION, SnapshotId, State, Time};
use crate::history::Standing;
use crate::import::destination::{Destination, DryRun};
use crate::import::heads::Heads;
use crate::import::run::Run;
use crate::snapshot::{Share, SnapshotReport};
use crate::store::{Catalogue, Site};

/// A period in which a URL would show something else.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Altered {
    /// The URL as it was captured.
    pub url: String,
    /// The date of the first snapshot at which it differs.
    pub from: Time,
    /// That of the first at which it no longer differs in this way.
    pub until: Option<Time>,
    /// What it shows now, in words.
    pub before: String,
    /// What it would show.
    pub after: String,
}

/// A dry run that remembers what each of its snapshots changes.
#[derive(Default)]
pub(super) struct Comparing {
    /// The first has every URL.
    changes: Vec<(SnapshotReport, Vec<Arc<Entry>>)>,
    last: Catalogue,
}

impl Destination for Comparing {
    fn add(
        &mut self,
        share: Share,
        heads: &mut Heads,
        run: &Run<'_>,
    ) -> Result<Option<SnapshotReport>> {
        let added = DryRun::default().add(share, heads, run)?;
        if let Some(added) = &added {
            let head = heads.take(run.archive.site(&added.site)?)?;
            let is_new = |entry: &&Arc<Entry>| {
                self.last
                    .get(&entry.key)
                    .is_none_or(|old| !Arc::ptr_eq(old, entry))
            };
            self.changes.push((
                added.clone(),
                head.catalogue.values().filter(is_new).cloned().collect(),
            ));
            self.last = head.catalogue.clone();
            heads.keep(head, true);
        }
        Ok(added)
    }
}

/// By snapshot, a URL's new entry in the old history and in the amended one.
type Steps = BTreeMap<SnapshotId, [Option<Arc<Entry>>; 2]>;

impl Comparing {
    /// How many of the first snapshots of `site` are as this run made them. It must have begun
    /// with the first.
    pub fn agreeing_with(self, site: &Site) -> Result<usize> {
        let unplaced = |mut entry: Entry| {
            entry.answer.body.place = None;
            entry
        };
        let mut count = 0;
        for (old, (new, entries)) in site.snapshots()?.iter().zip(self.changes) {
            let logged = (site.changes(old.id)?).map(|line| Ok(unplaced(line?.into_catalogued())));
            let made = entries.into_iter().map(Arc::unwrap_or_clone).map(unplaced);
            let is_alike = (old.format, old.id, old.coverage, old.suspect.is_some())
                == (FORMAT_VERSION, new.id, new.coverage, new.suspect.is_some())
                && logged.collect::<Result<Vec<_>>>()? == Vec::from_iter(made);
            if !is_alike {
                break;
            }
            count += 1;
        }
        Ok(count)
    }

    /// Compares with `site`, of which so many of the last snapshots are `replaced`.
    pub fn against(self, site: &Site, replaced: usize) -> Result<Vec<Altered>> {
        let (untouched, replaced) = site.ids().split_at(site.ids().len() - replaced);
        let start = untouched
            .last()
            .map(|&id| site.catalogue_at(id))
            .transpose()?
            .unwrap_or_default();
        let mut steps: BTreeMap<Key, Steps> = BTreeMap::new();
        let mut step = |side: usize, id, entry: Arc<Entry>| {
            let own = steps.entry(entry.key.clone()).or_default();
            own.entry(id).or_default()[side] = Some(entry);
        };
        site.fold_logs(replaced, |id, line| {
            step(0, id, line.into_catalogued().into());
            Ok(())
        })?;
        for (made, entries) in self.changes {
            entries
                .into_iter()
                .for_each(|entry| step(1, made.id, entry));
        }
        let mut altered = Vec::new();
        for (key, steps) in steps {
            let mut states = [start.get(&key).cloned(), start.get(&key).cloned()];
            let mut open: Option<([Option<Shown>; 2], Altered)> = None;
            for (id, entries) in steps {
                for (state, entry) in states.iter_mut().zip(entries) {
                    *state = entry.or(state.take());
                }
                let shown = [&states[0], &states[1]].map(|state| state.as_deref().and_then(shown));
                if let Some((_, mut ended)) = open.take_if(|(own, _)| *own != shown) {
                    ended.until = Some(id.time());
                    altered.push(ended);
                }
                if open.is_none() && shown[0] != shown[1] {
                    let url = states
                        .iter()
                        .flatten()
                        .next()
                        .map(|entry| entry.answer.url.to_string());
                    let [before, after] =
                        contrasted([&states[0], &states[1]].map(Option::as_deref));
                    let (url, from, until) = (url.unwrap_or_default(), id.time(), None);
                    open = Some((
                        shown,
                        Altered {
                            url,
                            from,
                            until,
                            before,
                            after,
                        },
                    ));
                }
            }
            altered.extend(open.map(|(_, own)| own));
        }
        altered.sort_by(|a, b| (a.from, &a.url).cmp(&(b.from, &b.url)));
        Ok(altered)
    }
}

#[derive(PartialEq)]
enum Shown {
    File(Digest),
    Redirect(Arc<str>),
    Gone,
}

fn shown(entry: &Entry) -> Option<Shown> {
    match &entry.state {
        State::File(_) => Some(Shown::File(*entry.stored_body())),
        State::Redirect(to) => Some(Shown::Redirect(to.clone())),
        State::Deleted(_) => Some(Shown::Gone),
        State::Error => None,
    }
}

/// Words for what a URL shows now and would show. Two versions may well have one date.
fn contrasted([old, new]: [Option<&Entry>; 2]) -> [String; 2] {
    let [before, after] = [old, new].map(worded);
    let after = match new.filter(|new| new.file().is_some() && before == after) {
        Some(new) if new.answer.redacted => "a redacted copy of it".to_owned(),
        Some(_) => "another capture of that date".to_owned(),
        None => after,
    };
    [before, after]
}

fn worded(entry: Option<&Entry>) -> String {
    let Some(entry) = entry else {
        return "no copy".to_owned();
    };
    match (Standing::of(entry), entry.file()) {
        (_, Some(_)) => format!("the version of {}", entry.since.time()),
        (Standing { absence, gone, .. }, None) => {
            let reason = absence.map(|reason| reason.phrase()).unwrap_or_default();
            format!("{} ({reason})", if gone { "gone" } else { "no copy" })
        }
    }
}
