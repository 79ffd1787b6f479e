//! Revisits whose original comes later in time, as in a file that is in order of URL.
//!
//! That original may go to a later crawl, where the import would not look for it.

use std::collections::HashMap;

use super::contents::Contents;
use crate::address::Tag;
use crate::crawl::{Capture, Content};

/// Gives their bodies to the revisits whose original is in a later part, and tells if there were any.
pub(super) fn resolve(parts: &mut [Contents]) -> bool {
    if parts.len() == 1 {
        return false;
    }
    let captures = || {
        parts.iter().enumerate().flat_map(|(part, contents)| {
            let entries = contents.entries.iter().enumerate();
            entries.map(move |(index, entry)| ((part, index), entry))
        })
    };
    let mut originals: HashMap<Tag, (usize, &Capture)> = HashMap::new();
    for ((part, _), entry) in captures() {
        let own = &entry.capture;
        if matches!(own.content, Content::Whole(_)) {
            let names = own.digests.iter().map(Tag::of).chain(entry.id);
            for name in names.chain([Tag::of((&own.url, own.time))]) {
                originals.entry(name).or_insert((part, own));
            }
        }
    }
    let found = Vec::from_iter(captures().filter_map(|((part, index), entry)| {
        let own = &entry.capture;
        let Content::Revisit(revisit) = &own.content else {
            return None;
        };
        let url = revisit.original_url.as_ref().unwrap_or(&own.url);
        let by_date = revisit.original_time.map(|time| Tag::of((url, time)));
        let mut names = (own.digests.iter().map(Tag::of).chain(entry.refers_to)).chain(by_date);
        let (its_part, original) = *names.find_map(|name| originals.get(&name))?;
        (its_part != part && original.time > own.time).then(|| (part, index, original.clone()))
    }));
    for (part, index, original) in &found {
        let revisit = &mut parts[*part].entries[*index].capture;
        revisit.inherit_head(original.status, original.headers.clone());
        revisit.content = original.content.clone();
    }
    !found.is_empty()
}
