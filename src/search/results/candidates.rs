//! What the shards say of a term: exactly where a word was, and where a phrase may have been.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::error::Result;
use crate::search::index::pairs::{belongs_to_first, pair_hash, word_hash};
use crate::search::index::{Index, Part, Segment, Shard};
use crate::search::postings::{self, Posting};
use crate::search::query::{Pattern, Term};

/// Of a phrase, only the longest words are looked up. More would cost more than they rule out.
const MOST_LOOKED_UP: usize = 4;

pub(super) fn candidates(index: &Index, Term(patterns): &Term) -> Result<Vec<Posting>> {
    let mut positions: Vec<usize> = (0..patterns.len()).collect();
    positions.sort_by_key(|&position| std::cmp::Reverse(patterns[position].folded.len()));
    positions.truncate(MOST_LOOKED_UP);
    let lists = (positions.into_par_iter())
        .map(|position| look_up(index, &patterns[position], &pairs_of(patterns, position)));
    Ok(postings::all(lists.collect::<Result<_>>()?))
}

/// The pairs of whole words in a phrase that belong to the word at `position`.
fn pairs_of(patterns: &[Pattern], position: usize) -> Vec<u32> {
    let pairs = patterns.array_windows().enumerate();
    let own = pairs.filter(|(start, [first, second])| {
        let owner = start + usize::from(!belongs_to_first(&first.folded, &second.folded));
        owner == position && !first.is_prefix && !second.is_prefix
    });
    own.map(|(_, [first, second])| pair_hash(word_hash(&first.folded), word_hash(&second.folded)))
        .collect()
}

/// The postings of a word, without the pages that surely never had one of its `pairs`.
fn look_up(index: &Index, pattern: &Pattern, pairs: &[u32]) -> Result<Vec<Posting>> {
    let mut by_word: BTreeMap<String, Vec<Posting>> = BTreeMap::new();
    let mut shards: Vec<(&Segment, Shard)> = Vec::new();
    for segment in &index.manifest.segments {
        let first = segment.shard_of(&pattern.folded);
        let later = segment.shards.iter().skip(first + 1);
        let more = later.take_while(|bound| pattern.matches_folded(bound));
        for number in first..=first + more.count() {
            let shard = index.shard(segment, number)?;
            let found = shard.find(segment, |word| pattern.matches_folded(word));
            for (word, postings) in
                found.ok_or_else(|| index.damaged_part(segment, Part::Shard(number)))?
            {
                by_word.entry(word.to_owned()).or_default().extend(postings);
            }
            shards.push((segment, shard));
        }
    }
    by_word.values_mut().for_each(|postings| postings.sort());
    let mut postings = postings::any(by_word.into_values().collect());
    let may_have = |page: u32, pair: u32| {
        shards.iter().any(|(segment, shard)| {
            segment.has_page(page) && shard.may_have_pair(pair, segment.pack_of(page))
        })
    };
    postings.retain(|posting| pairs.iter().all(|&pair| may_have(posting.page, pair)));
    Ok(postings)
}
