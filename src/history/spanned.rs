//! The class of a difference between any two dates.

use rayon::prelude::*;

use super::differences::{Difference, Span, destination};
use super::edits::{Comparer, Comparison, EditClass, KnownClasses, Versions};
use crate::error::Result;
use crate::format::{Entry, Event, SnapshotId};
use crate::store::Logs;

impl Span {
    /// Goes by the classes of the steps between two versions, so that it agrees with the reports.
    /// Only where steps may have undone each other are the two compared.
    pub fn classify(&self, differences: &mut [Difference], logs: &Logs) -> Result<()> {
        let mut known = KnownClasses::new(&self.site);
        let mut unsettled = Vec::new();
        for (position, difference) in differences.iter_mut().enumerate() {
            let differ = |[old, new]: &Versions<'_>| !old.answer.has_same_content(&new.answer);
            let Some([old, new]) = difference.both().filter(differ) else {
                continue;
            };
            let (mut classes, mut before) = (Vec::new(), old);
            let steps = steps(logs, old, new).filter(|steps| !steps.is_empty());
            for (id, line) in steps.iter().flatten().copied() {
                if differ(&[before, line]) {
                    classes.extend(known.of(*id, [before, line])?);
                }
                before = line;
            }
            let greatest = match steps {
                Some(_) => classes.iter().copied().max(),
                None => Some(EditClass::Content),
            };
            let count = classes.iter().filter(|it| Some(**it) == greatest).count();
            if count != 1 && greatest > Some(EditClass::Markup) {
                unsettled.push(position);
            }
            difference.class = greatest;
        }
        let ends = unsettled.iter().filter_map(|it| differences[*it].both());
        let comparisons = self.compare_ends(&ends.collect::<Vec<_>>())?;
        for (position, comparison) in unsettled.into_iter().zip(comparisons) {
            let class = &mut differences[position].class;
            *class = comparison.class.min(*class);
        }
        for difference in differences {
            difference.content_changed |= difference.class == Some(EditClass::Content);
        }
        Ok(())
    }

    /// Compares versions from its start with versions from its end.
    pub fn compare_ends(&self, ends: &[Versions<'_>]) -> Result<Vec<Comparison>> {
        let (site, Some(from), [_, ..]) = (&self.site, self.from, ends) else {
            return Ok(Vec::new());
        };
        let Some(&last) = self.to.begun(site).last() else {
            return Ok(Vec::new());
        };
        let (hosts, states) = (
            site.snapshot(last)?.hosts,
            [from.catalogue(site)?, self.to.catalogue(site)?],
        );
        let logs = site.logs(
            &self.to.begun(site)[from.settled(site)?.0.len().min(self.to.begun(site).len())..],
        )?;
        let changed = logs.keys().filter_map(|key| {
            let versions = [
                &**states[0].get(key)?,
                states[1].get(destination(&logs, key)?)?,
            ];
            let has_files = versions.iter().all(|entry| entry.file().is_some());
            (has_files && versions[0].since != versions[1].since).then_some(versions)
        });
        let entries = (states.each_ref()).map(|state| state.values().map(|it| &**it).collect());
        let comparer = Comparer::new(site, &hosts, entries, &changed.collect::<Vec<_>>())?;
        ends.par_iter().map(|it| comparer.compare(*it)).collect()
    }
}

/// The lines that made each version after `old` up to `new`. None if it was gone for a while.
fn steps<'a>(logs: &'a Logs, old: &Entry, new: &'a Entry) -> Option<Vec<&'a (SnapshotId, Entry)>> {
    let (mut steps, mut key, mut until) = (Vec::new(), &new.key, None);
    'stays: loop {
        let log = logs.get(key)?.iter().rev();
        for step @ (id, line) in log.filter(|(id, _)| until.is_none_or(|until| *id < until)) {
            match (line.moved_from.as_deref(), line.event) {
                (Some(from), _) => {
                    steps.push(step);
                    (key, until) = (from, Some(*id));
                    continue 'stays;
                }
                (None, Event::Added) => return None,
                (None, Event::Changed) => steps.push(step),
                _ => {}
            }
        }
        steps.reverse();
        return (*key == old.key && old.since < new.since).then_some(steps);
    }
}
