//! A shard: the postings that one segment has for a range of words.
//!
//! It has three fields: the words, one a line; a field of postings for each; and the filter of
//! pairs. A posting is eight times the distance from the page before, plus the weight. The
//! snapshot follows, counted from the segment's first, unless the segment has only one.

use super::encoding::{Cursor, put_field, put_number};
use super::pile::Pile;
use super::{Segment, pairs};
use crate::error::Result;
use crate::search::postings::Posting;
use crate::spool::Spool;

/// What a shard says of one word, while it is being gathered.
#[derive(Debug, Default)]
pub(in crate::search) struct WordEntry {
    last_page: u32,
    postings: Pile,
    pairs: Pile,
}

impl WordEntry {
    /// Postings must be added in order.
    pub fn add(&mut self, posting: Posting, segment: &Segment) {
        let distance = (posting.page - self.last_page) as usize;
        self.last_page = posting.page;
        let postings = &mut self.postings.recent;
        put_number(postings, 8 * distance + posting.weight as usize);
        if segment.first < segment.last {
            let offset = posting.snapshot - segment.first;
            put_number(postings, offset as usize);
        }
    }

    /// A pair that belongs to this word, as [`pairs::in_pack`] gives it.
    pub fn add_pair(&mut self, pair: u32) {
        self.pairs.recent.extend(pair.to_le_bytes());
    }

    pub fn forget_pairs(&mut self) {
        self.pairs = Pile::default();
    }

    pub fn spill(&mut self, spool: &Spool) -> Result<()> {
        self.postings.spill(spool)?;
        self.pairs.spill(spool)
    }

    pub fn is_spilled(&self) -> bool {
        self.postings.is_spilled() || self.pairs.is_spilled()
    }

    /// Adds what was gathered apart, from later packs.
    pub fn append(&mut self, later: Self) -> Result<()> {
        let postings = later.postings.to_vec()?;
        let mut rest = Cursor(&postings);
        // Its first distance is from page 0.
        if let Some(first) = rest.number() {
            let own = &mut self.postings.recent;
            put_number(own, first as usize - 8 * self.last_page as usize);
            own.extend(rest.0);
            self.last_page = later.last_page;
        }
        self.pairs.absorb(later.pairs);
        Ok(())
    }

    /// Appends the entry and its word to bytes that [`Self::read_all`] reads.
    pub fn write(&self, word: &str, bytes: &mut Vec<u8>) {
        debug_assert!(!self.is_spilled());
        put_field(bytes, word.as_bytes());
        put_number(bytes, self.last_page as usize);
        put_field(bytes, &self.postings.recent);
        put_field(bytes, &self.pairs.recent);
    }

    pub fn read_all(bytes: &[u8]) -> Option<Vec<(String, Self)>> {
        let (mut cursor, mut entries) = (Cursor(bytes), Vec::new());
        while !cursor.is_done() {
            let (word, mut entry) = (cursor.text()?.to_owned(), Self::default());
            entry.last_page = cursor.number()?;
            entry.postings.recent = cursor.field()?.to_vec();
            entry.pairs.recent = cursor.field()?.to_vec();
            entries.push((word, entry));
        }
        Some(entries)
    }

    /// About how many bytes it takes in a shard.
    pub fn size(&self) -> usize {
        self.postings.len() + self.pairs.len() / size_of::<u32>()
    }
}

#[derive(Debug)]
pub(in crate::search) struct Shard {
    words: String,
    postings: Vec<u8>,
    filter: Vec<u8>,
}

impl Shard {
    pub fn write(entries: &[(String, WordEntry)]) -> Result<Vec<u8>> {
        let (mut words, mut postings, mut items) = (Vec::new(), Vec::new(), Vec::new());
        for (word, entry) in entries {
            let (own, pairs) = (entry.postings.to_vec()?, entry.pairs.to_vec()?);
            items.extend(pairs.as_chunks().0.iter().copied().map(u32::from_le_bytes));
            if !own.is_empty() {
                words.extend(word.bytes().chain([b'\n']));
                put_field(&mut postings, &own);
            }
        }
        let mut bytes = Vec::new();
        for field in [words, postings, pairs::filter(&items)] {
            put_field(&mut bytes, &field);
        }
        Ok(bytes)
    }

    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut cursor = Cursor(bytes);
        Some(Self {
            words: cursor.text()?.to_owned(),
            postings: cursor.field()?.to_vec(),
            filter: cursor.field()?.to_vec(),
        })
    }

    /// The words that are `wanted`, with their postings.
    pub fn find(
        &self,
        segment: &Segment,
        wanted: impl Fn(&str) -> bool,
    ) -> Option<Vec<(&str, Vec<Posting>)>> {
        let (mut cursor, mut found) = (Cursor(&self.postings), Vec::new());
        for word in self.words.split_terminator('\n') {
            let field = cursor.field()?;
            if wanted(word) {
                found.push((word, read_postings(Cursor(field), segment)?));
            }
        }
        Some(found)
    }

    /// Whether a pack may have a pair that belongs to one of this shard's words.
    pub fn may_have_pair(&self, pair: u32, pack: usize) -> bool {
        pairs::may_hold(&self.filter, pairs::in_pack(pair, pack))
    }
}

fn read_postings(mut cursor: Cursor, segment: &Segment) -> Option<Vec<Posting>> {
    let (mut postings, mut page) = (Vec::new(), 0_u32);
    while !cursor.is_done() {
        let number = cursor.number()?;
        page = page.checked_add(number / 8)?;
        let is_dated = segment.first < segment.last;
        let offset = if is_dated { cursor.number()? } else { 0 };
        postings.push(Posting {
            page,
            snapshot: segment.first.checked_add(offset)?,
            weight: number % 8,
        });
    }
    Some(postings)
}
