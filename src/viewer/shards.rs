//! The look-up table of a site's URLs, cut into ranges of keys that a browser loads one at a time.
//!
//! An update rewrites only the shards that it has a change for. One that grows too large is
//! divided, and its number is never used again.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::earlier::{Earlier, MOST_STEPS};
use super::life::Step;
use super::listing;
use super::names::{self, Titles, Volume};
use super::report::{Edit, Edits};
use super::state::out_of_date;
use super::templates::{Pages, json};
use crate::error::Result;
use crate::store::{Change, Update};

/// A small site has small shards, so that a small change rewrites little. A large site has large
/// ones, because each file costs a cluster. The unit is a byte of the shard's page.
const WEIGHT_PER_URL: usize = 48;
const LEAST_LIMIT: usize = 64 << 10;
const GREATEST_LIMIT: usize = 560 << 10;
/// How many ranges have their tables in memory together.
const AT_ONCE: usize = 16;
const URLS_IN_A_PROVISIONAL_RANGE: usize = 4096;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Shards {
    /// Sorted. The first starts at the empty key.
    pub ranges: Vec<Range>,
    numbers_used: u32,
    /// Sorted too, and far fewer.
    pub volumes: Vec<Volume>,
    /// How many volumes of older titles there are.
    pub past_volumes: usize,
}

/// The keys from `start` up to the next range's start.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Range {
    pub start: String,
    pub number: u32,
    /// The first and last URL key in it, shortened. None if it holds only paths.
    pub bounds: Option<(String, String)>,
}

impl Range {
    pub fn script(&self) -> String {
        format!("_viewer/urls/{}.js", self.number)
    }

    pub fn page(&self) -> String {
        format!("_viewer/urls/{}.html", self.number)
    }
}

impl Shards {
    /// Ranges for a first snapshot to divide further, so that its table is never built whole.
    fn provisional(changes: &[Change]) -> Self {
        let cuts = changes
            .array_windows()
            .skip(URLS_IN_A_PROVISIONAL_RANGE - 1);
        let later = (cuts.step_by(URLS_IN_A_PROVISIONAL_RANGE)).map(|[last, next]| Range {
            start: separator(last.entry.key.as_str(), next.entry.key.as_str()).to_owned(),
            ..Range::default()
        });
        Self {
            ranges: std::iter::once(Range::default()).chain(later).collect(),
            ..Self::default()
        }
    }

    /// Adds the range of `table`, under a new number unless it keeps one.
    fn push(&mut self, start: String, kept_number: Option<u32>, table: &Table) -> Range {
        self.numbers_used += u32::from(kept_number.is_none());
        let range = Range {
            start,
            number: kept_number.unwrap_or(self.numbers_used),
            bounds: listing::bounds(table),
        };
        self.ranges.push(range.clone());
        range
    }

    fn position(&self, key: &str) -> usize {
        let after = self.ranges.partition_point(|range| *range.start <= *key);
        after.saturating_sub(1)
    }

    /// The link from the site's folder to the history of `key` that needs no script.
    pub fn history_link(&self, key: &str) -> String {
        let page = self.ranges[self.position(key)].page();
        format!("{page}#{}", listing::anchor(key))
    }
}

/// Keys start with `/` and paths never do, so both share one sorted space.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Table {
    pub lives: BTreeMap<String, Vec<Step>>,
    /// The key of each file that is no page, unless that is `/` and its path.
    keys: BTreeMap<String, String>,
    /// Of the lives that have only their last steps here.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub earlier: BTreeMap<String, Earlier>,
}

enum Addition<'a> {
    Step(&'a Change, Option<&'a Edit<'a>>),
    Key { path: &'a str, key: &'a str },
}

/// What becomes of one range.
enum Outcome {
    Same,
    /// With the titles that leave the names of its keys.
    Tables(Vec<(String, Table)>, Vec<(String, Titles)>),
}

pub(super) fn update<'a>(
    update: &Update<'a>,
    edits: &'a Edits<'a>,
    pages: &Pages<'_>,
    before: &Shards,
) -> Result<Shards> {
    let is_first = before.ranges.is_empty();
    let old = match is_first {
        true => &Shards::provisional(update.changes),
        false => before,
    };
    let mut shards = Shards {
        ranges: Vec::new(),
        numbers_used: old.numbers_used,
        volumes: old.volumes.clone(),
        past_volumes: old.past_volumes,
    };
    let mut past_titles = Vec::new();
    let additions = additions(update, edits, old);
    for (ranges, additions) in (old.ranges.chunks(AT_ONCE)).zip(additions.chunks(AT_ONCE)) {
        let outcomes = (ranges.par_iter().zip(additions))
            .map(|(range, additions)| Outcome::of(update, pages, range, additions, is_first));
        let mut rewritten = Vec::new();
        for (range, outcome) in ranges.iter().zip(outcomes.collect::<Result<Vec<_>>>()?) {
            let Outcome::Tables(tables, titles) = outcome else {
                shards.ranges.push(range.clone());
                continue;
            };
            past_titles.extend(titles);
            let is_divided = tables.len() > 1 && !is_first;
            let kept_number = (!is_divided && !is_first).then_some(range.number);
            let first_part = rewritten.len();
            for (start, table) in tables {
                rewritten.push((shards.push(start, kept_number, &table), table));
            }
            if is_divided {
                update.files.remove_derived(&range.script());
                listing::write_signpost(pages, range, &rewritten[first_part..])?;
            }
        }
        names::update(update, pages, &mut shards.volumes, &rewritten)?;
        let is_whole = old.ranges.len() == 1 && shards.ranges.len() == 1;
        rewritten.into_par_iter().try_for_each(|(range, table)| {
            let script = format!("SIM.table({},{});\n", range.number, json(&table));
            (update.files).write_derived(&range.script(), script.as_bytes())?;
            listing::write(update, pages, &range, &table, is_whole)
        })?;
    }
    super::past_titles::add(update, pages, &mut shards.past_volumes, past_titles)?;
    Ok(shards)
}

impl Outcome {
    fn of(
        update: &Update<'_>,
        pages: &Pages<'_>,
        range: &Range,
        additions: &[Addition<'_>],
        is_first: bool,
    ) -> Result<Self> {
        let mut table = match additions {
            _ if is_first => Table::default(),
            [] => return Ok(Self::Same),
            _ => Table::read(update, range)?,
        };
        let limit = (update.catalogue.len() * WEIGHT_PER_URL).clamp(LEAST_LIMIT, GREATEST_LIMIT);
        if !table.add(update, pages, additions)? && !is_first {
            return Ok(Self::Same);
        }
        let titles = table.shorten(update, pages)?;
        Ok(Self::Tables(table.divide(&range.start, limit), titles))
    }
}

/// The update's additions to each range.
fn additions<'a>(
    update: &Update<'a>,
    edits: &'a Edits<'a>,
    shards: &Shards,
) -> Vec<Vec<Addition<'a>>> {
    let mut additions: Vec<Vec<_>> = shards.ranges.iter().map(|_| Vec::new()).collect();
    // What only a suspect crawl had is none of the site's.
    for change in update
        .changes
        .iter()
        .filter(|it| !it.entry.is_only_suspect())
    {
        let key = change.entry.key.as_str();
        additions[shards.position(key)].push(Addition::Step(change, edits.at(&change.entry.key)));
        if let Some(path) =
            (change.entry.file().filter(|file| !file.shared)).map(|file| file.path.as_str())
            && !change.entry.answer.media_type.is_page()
            && key.strip_prefix('/') != Some(path)
        {
            additions[shards.position(path)].push(Addition::Key { path, key });
        }
    }
    additions
}

impl Table {
    fn read(update: &Update<'_>, range: &Range) -> Result<Self> {
        let script = update.files.read_derived(&range.script())?;
        let table = script.as_deref().and_then(|script| {
            let call = format!("SIM.table({},", range.number);
            let json = script
                .strip_prefix(call.as_bytes())?
                .strip_suffix(b");\n")?;
            serde_json::from_slice(json).ok()
        });
        table.ok_or_else(|| out_of_date(update, &range.script()))
    }

    /// Returns whether the table is any different.
    fn add(
        &mut self,
        update: &Update<'_>,
        pages: &Pages<'_>,
        additions: &[Addition<'_>],
    ) -> Result<bool> {
        let mut is_different = false;
        for addition in additions {
            match *addition {
                Addition::Step(change, edit) => {
                    let life = self.lives.entry(change.entry.key.to_string()).or_default();
                    let id = update.snapshot.id;
                    let known = (update.bundled).and_then(|own| own.urls.get(&change.entry.key));
                    let from = match known {
                        Some(known) => known.from,
                        None => update.site.counts_from(id, &change.entry)?,
                    };
                    let mut step = Step::after(life, change, edit, id, from, update.catalogue);
                    if let Some(known) = known {
                        step = step.map(|step| step.bundled(known));
                    }
                    is_different |= step.is_some();
                    life.reserve_exact(1);
                    life.extend(step);
                    let mark = |steps: &mut [Step]| Step::mark_move(steps, change, edit);
                    let (key, is_marked) = (change.entry.key.as_str(), mark(life));
                    is_different |= is_marked;
                    if !is_marked
                        && (change.moved_to.is_some() || change.moved_from.is_some())
                        && let Some(earlier) = self.earlier.get_mut(key)
                    {
                        earlier.alter(update, pages, key, mark)?;
                    }
                }
                Addition::Key { path, key } => {
                    let old = self.keys.insert(path.to_owned(), key.to_owned());
                    is_different |= old.as_deref() != Some(key);
                }
            }
        }
        Ok(is_different)
    }

    /// Takes the older steps out of long lives. Returns the titles that go with them.
    fn shorten(&mut self, update: &Update<'_>, pages: &Pages<'_>) -> Result<Vec<(String, Titles)>> {
        let mut titles = Vec::new();
        for (key, life) in (self.lives.iter_mut()).filter(|(_, life)| life.len() >= MOST_STEPS) {
            let earlier = self.earlier.entry(key.clone()).or_default();
            titles.push((key.clone(), earlier.take(update, pages, key, life)?));
        }
        Ok(titles)
    }

    /// The table, or if it outweighs `limit` its parts of about half that, each with its start.
    fn divide(mut self, start: &str, limit: usize) -> Vec<(String, Self)> {
        let lives = (self.lives.iter()).map(|(key, life)| (key, listing::weight(key, life)));
        let keys = (self.keys.iter()).map(|(path, key)| (path, path.len() + key.len()));
        let mut weights: Vec<(&String, usize)> = lives.chain(keys).collect();
        let total: usize = weights.iter().map(|(_, weight)| weight).sum();
        let mut starts = Vec::new();
        if total > limit {
            weights.sort_unstable();
            let share = total.div_ceil(total * 2 / limit);
            let mut carried = 0;
            for pair in weights.windows(2) {
                carried += pair[0].1;
                if carried >= share {
                    starts.push(separator(pair[0].0, pair[1].0).to_owned());
                    carried = 0;
                }
            }
        }
        let mut parts = Vec::new();
        for start in starts.into_iter().rev() {
            let (lives, keys) = (self.lives.split_off(&start), self.keys.split_off(&start));
            let earlier = self.earlier.split_off(&start);
            parts.push((
                start,
                Self {
                    lives,
                    keys,
                    earlier,
                },
            ));
        }
        parts.push((start.to_owned(), self));
        parts.reverse();
        parts
    }
}

/// The shortest start of `next` that sorts after `last`. Both are ASCII.
fn separator<'a>(last: &str, next: &'a str) -> &'a str {
    let pairs = last.bytes().zip(next.bytes());
    let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
    next.get(..=shared).unwrap_or(next)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_and_path_is_found_in_the_part_whose_range_holds_it() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut name = || -> String {
            (0..6)
                .map(|_| random.choice(['a', 'b', '/']).unwrap())
                .collect()
        };
        let mut table = Table::default();
        for _ in 0..400 {
            table
                .lives
                .insert(format!("/{}", name()), vec![Step::default()]);
            table.keys.insert(format!("a{}", name()), "/key".into());
        }
        let count = table.lives.len() + table.keys.len();
        let parts = table.divide("", 4000);
        let ranges = parts.iter().map(|(start, _)| Range {
            start: start.clone(),
            ..Range::default()
        });
        let shards = Shards {
            ranges: ranges.collect(),
            ..Shards::default()
        };
        let mut found = 0;
        for (position, (_, part)) in parts.iter().enumerate() {
            for key in part.lives.keys().chain(part.keys.keys()) {
                assert_eq!(shards.position(key), position, "{key}");
                found += 1;
            }
        }
        assert!(parts.len() > 10);
        assert_eq!(found, count);
    }
}
