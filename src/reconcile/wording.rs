//! What pages say, reduced so that an error page can be told from the site's own.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use percent_encoding::percent_decode_str;

use crate::address::Key;
use crate::format::{Digest, Hasher};

/// The words in some addresses, in lower case. An error page often repeats what was asked for.
#[derive(Default)]
pub(super) struct AddressWords(HashSet<String>);

impl AddressWords {
    pub fn of<'a>(keys: impl Iterator<Item = &'a Key>) -> Self {
        let mut words = HashSet::default();
        for key in keys {
            let address = percent_decode_str(key.as_str()).decode_utf8_lossy();
            words.extend(pieces(&address).map(Cow::into_owned));
        }
        Self(words)
    }

    /// The digest of a text without what an error page varies: ids, times and the page asked for.
    pub fn gist(&self, text: &str, key: &Key) -> Digest {
        let path = key.parts().path;
        let is_fixed = |word: &&str| {
            !(word.contains(char::is_numeric)
                || (word.contains('/') && word.contains(path))
                || pieces(word).all(|piece| self.0.contains(&*piece)))
        };
        let mut hasher = Hasher::default();
        for word in text.split_whitespace().filter(is_fixed) {
            hasher.update(word.as_bytes());
            hasher.update(b" ");
        }
        hasher.finish()
    }
}

fn pieces(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let pieces = text.split(|letter: char| !letter.is_alphanumeric());
    (pieces.filter(|piece| !piece.is_empty())).map(|piece| {
        match piece.bytes().all(|byte| byte.is_ascii_lowercase()) {
            true => piece.into(),
            false => piece.to_lowercase().into(),
        }
    })
}

/// Each pair of neighbouring words in a line, or the line if it is one word.
pub(super) fn phrases(text: &str) -> BTreeSet<String> {
    let of_line = |line: &str| {
        let words = Vec::from_iter(line.split_whitespace());
        Vec::from_iter(
            words
                .windows(words.len().clamp(1, 2))
                .map(|pair| pair.join(" ")),
        )
    };
    text.lines().flat_map(of_line).collect()
}

/// The phrases that most of `texts` have, such as a menu's and a footer's.
pub(super) fn theme(texts: &[String]) -> BTreeSet<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for phrase in texts.iter().flat_map(|text| phrases(text)) {
        *counts.entry(phrase).or_default() += 1;
    }
    counts.retain(|_, count| *count > 2 && *count * 2 > texts.len());
    counts.into_keys().collect()
}
