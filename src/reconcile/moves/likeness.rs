//! How alike two documents are, once the site's template is taken out.
//!
//! A text is the set of its runs of three words. A run that two documents of one crawl share is
//! nobody's own, so each own run names at most one pair, and no two documents need comparing.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::document::words::words;

/// A longer text is known by its runs with the lowest hashes, which are a fair sample.
const MOST_RUNS: usize = 384;
/// How many own runs two texts must share, and what percentage of them.
const WITH_ONE_TITLE: (usize, usize) = (5, 70);
const WITH_TWO_TITLES: (usize, usize) = (12, 80);
const AT_A_STABLE_ADDRESS: (usize, usize) = (5, 50);

/// The sorted hashes of a text's runs.
pub(super) fn runs_of(text: &str) -> Vec<u64> {
    let mut runs = Vec::new();
    for line in text.lines() {
        let words = Vec::from_iter(words(line).map(|word| hash(line[word].bytes())));
        let own = words.windows(words.len().clamp(1, 3));
        runs.extend(own.map(|run| hash(run.iter().flat_map(|word| word.to_le_bytes()))));
    }
    runs.sort_unstable();
    runs.dedup();
    runs
}

/// FNV-1a. What is recorded depends on it, so it must be the same on every machine.
fn hash(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// The runs that most of these texts have.
pub(super) fn template_of(texts: &[Vec<u64>]) -> HashSet<u64> {
    let mut all = texts.concat();
    all.sort_unstable();
    let runs = all.chunk_by(u64::eq);
    let usual = runs.filter(|same| same.len() > 1 && same.len() * 2 > texts.len());
    usual.map(|same| same[0]).collect()
}

#[derive(Default)]
pub(super) struct Sketch {
    title: String,
    runs: Vec<u64>,
    /// No run with a higher hash was kept.
    highest: u64,
}

impl Sketch {
    pub fn new(title: String, mut runs: Vec<u64>, template: &HashSet<u64>) -> Self {
        runs.retain(|run| !template.contains(run));
        let highest = runs.get(MOST_RUNS - 1).copied().unwrap_or(u64::MAX);
        runs.truncate(MOST_RUNS);
        runs.shrink_to_fit();
        Self {
            title,
            runs,
            highest,
        }
    }
}

/// The old and the new documents: on each side first those that may have moved, then some that
/// stayed.
pub(super) struct Likeness<'a> {
    sides: [Vec<&'a Sketch>; 2],
    shared: HashSet<u64>,
}

impl<'a> Likeness<'a> {
    pub fn new(sides: [Vec<&'a Sketch>; 2]) -> Self {
        let mut shared = HashSet::default();
        for side in &sides {
            let mut all = Vec::from_iter(side.iter().flat_map(|own| &own.runs).copied());
            all.par_sort_unstable();
            let repeated = all.chunk_by(u64::eq).filter(|same| same.len() > 1);
            shared.extend(repeated.map(|same| same[0]));
        }
        Self { sides, shared }
    }

    /// The pairs of an old and a new document with nearly the same content, in no order.
    pub fn pairs(&self) -> HashSet<(usize, usize)> {
        let [old, new] = &self.sides;
        let own_runs =
            |sketch: &&'a Sketch| sketch.runs.iter().filter(|run| !self.shared.contains(run));
        let mut holders = HashMap::default();
        for (index, sketch) in new.iter().enumerate() {
            holders.extend(own_runs(sketch).map(|&run| (run, index as u32)));
        }
        let by_runs = old.par_iter().enumerate().filter_map(|(index, sketch)| {
            let mut votes = Vec::from_iter(own_runs(sketch).filter_map(|run| holders.get(run)));
            votes.sort_unstable();
            let best = *votes
                .chunk_by(|a, b| a == b)
                .max_by_key(|same| same.len())?[0] as usize;
            let least = match sketch.title == new[best].title {
                true => WITH_ONE_TITLE,
                false => WITH_TWO_TITLES,
            };
            are_alike([sketch, new[best]], &self.shared, least).then_some((index, best))
        });
        let mut pairs: HashSet<_> = by_runs.collect::<Vec<_>>().into_iter().collect();

        // A list may repeat the whole of a post, which then has only its title to itself.
        let [old_titles, new_titles] = [old, new].map(|side| {
            let titles = side.iter().map(|sketch| sketch.title.as_str()).zip(0..);
            super::sole(titles.filter(|(title, _)| !title.is_empty()))
        });
        let by_title =
            (old_titles.iter()).filter_map(|(title, &own)| Some((own, *new_titles.get(title)?)));
        let nothing = HashSet::default();
        pairs.extend(
            by_title.filter(|&(a, b)| are_alike([old[a], new[b]], &nothing, WITH_TWO_TITLES)),
        );
        pairs
    }

    /// Whether two documents have much of their own content in common.
    pub fn are_related(&self, old: usize, new: usize) -> bool {
        let pair = [self.sides[0][old], self.sides[1][new]];
        are_alike(pair, &self.shared, AT_A_STABLE_ADDRESS)
    }
}

fn are_alike(
    pair: [&Sketch; 2],
    left_out: &HashSet<u64>,
    (fewest, percent): (usize, usize),
) -> bool {
    let highest = pair[0].highest.min(pair[1].highest);
    let [old, new] = pair.map(|sketch| {
        let runs = sketch.runs.iter();
        Vec::from_iter(runs.filter(|run| **run <= highest && !left_out.contains(run)))
    });
    let both = old
        .iter()
        .filter(|run| new.binary_search(run).is_ok())
        .count();
    both >= fewest && 200 * both >= percent * (old.len() + new.len())
}
