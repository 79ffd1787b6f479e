//! Packs: captured bodies wrapped in scripts, since a page on `file://` can run a file but not read it.
//!
//! A pack holds neighbouring files of one snapshot, because those are used together and each file
//! on a USB drive costs a cluster. It is written once.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::redacted::keeps_redacted_text;
use crate::document::{self, Kind};
use crate::error::Result;
use crate::format::{Answer, Deletion, Entry, SnapshotId, State};
use crate::store::Update;
use crate::viewer::json;

const PACK_SIZE: u64 = 512 << 10;
const LEAST_COMPRESSED: usize = 64 << 10;
const LARGEST_DATA: u64 = 32 << 20;
/// Larger files of no known type are mostly downloads.
const LARGEST_UNKNOWN: u64 = 4 << 20;
const LARGEST_FRAGMENT: u64 = 1 << 20;
/// Small images may serve as masks.
const LARGEST_IMAGE: u64 = 32 << 10;

/// A pack's name, and the first and last place in it.
#[derive(Serialize, Deserialize)]
pub(super) struct Pack(String, String, String);

/// `PackedBody` in `replay.d.ts`.
#[derive(Serialize)]
struct PackedBody<'a> {
    url: &'a str,
    status: u16,
    #[serde(rename = "type")]
    content_type: String,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    /// The text at even positions, and a script's hooks between.
    Pieces(Vec<String>),
    Base64(String),
}

/// A script must not take the start of a file for all of it.
pub(super) fn replayed_status(answer: &Answer) -> u16 {
    match answer.status {
        200..300 if answer.cut_off => 206,
        status => status,
    }
}

/// The snapshot that stored the entry's file, or in which its error began.
pub(super) fn began(entry: &Entry) -> SnapshotId {
    entry.file().map_or(entry.since, |file| file.folder)
}

/// The name by which the runtime asks for the entry's body, if it can have a use for it.
fn place_of(entry: &Entry) -> Option<String> {
    let answer = &entry.answer;
    match &entry.state {
        State::File(file) => {
            let is_whole_page = answer.media_type.as_str() == "text/html"
                && file.title.is_some()
                && !answer.cut_off;
            let is_source_map = file.path.as_str().ends_with(".map");
            (!is_whole_page && !is_source_map).then(|| file.location())
        }
        // What is not packed fails as a 404 does anyway.
        _ if answer.status < 400 || (answer.status == 404 && answer.media_type.is_page()) => None,
        State::Error | State::Deleted(Deletion::Answered) => {
            Some(format!("{}/!{}", entry.since, entry.key))
        }
        _ => None,
    }
}

/// The size of the largest body of this entry's type that is packed.
fn limit_for(entry: &Entry) -> Option<u64> {
    let media_type = &entry.answer.media_type;
    match (Kind::of(media_type), media_type.extension().usual) {
        (Some(Kind::Html), _) => Some(LARGEST_FRAGMENT),
        (Some(_), _) | (None, "json" | "wasm") => Some(LARGEST_DATA),
        (None, "bin" | "gz") => Some(LARGEST_UNKNOWN),
        (None, "png" | "gif" | "webp") => Some(LARGEST_IMAGE),
        (None, _) => None,
    }
}

/// Whether the entry is a file that is too large for a pack, or of a type that none holds.
pub(super) fn is_left_out(entry: &Entry) -> bool {
    let is_file = entry.file().is_some() && !entry.answer.media_type.is_page();
    is_file && !fits(entry) && place_of(entry).is_some()
}

fn fits(entry: &Entry) -> bool {
    limit_for(entry).is_some_and(|limit| entry.answer.body.size <= limit)
}

pub(super) fn write<'a>(
    update: &Update<'_>,
    entries: impl Iterator<Item = &'a Entry>,
) -> Result<Vec<Pack>> {
    let mut wanted: BTreeMap<String, &Entry> = BTreeMap::new();
    let redactor = update.site.redactor()?;
    for entry in entries.filter(|entry| fits(entry)) {
        let Some(place) = place_of(entry) else {
            continue;
        };
        if !keeps_redacted_text(update.site, &redactor, &entry.answer)? {
            // Two URLs can share a file.
            let first = wanted.entry(place).or_insert(entry);
            *first = std::cmp::min_by_key(*first, entry, |it| &it.key);
        }
    }
    let mut groups: Vec<Vec<(String, &Entry)>> = Vec::new();
    let mut size = 0;
    for (place, entry) in wanted {
        size += entry.answer.body.size;
        match groups.last_mut() {
            Some(group) if size <= PACK_SIZE => group.push((place, entry)),
            _ => {
                size = entry.answer.body.size;
                groups.push(vec![(place, entry)]);
            }
        }
    }
    let numbered = groups.par_iter().enumerate();
    numbered
        .map(|(number, group)| write_one(update, number + 1, group))
        .collect()
}

fn write_one(update: &Update<'_>, number: usize, group: &[(String, &Entry)]) -> Result<Pack> {
    let bodies = group
        .iter()
        .map(|(place, entry)| Ok((place, packed(update, entry)?)));
    let bodies: BTreeMap<_, _> = bodies.collect::<Result<_>>()?;
    let name = format!("{}-{number}", update.snapshot.id);
    let content = compressed(&bodies).unwrap_or_else(|| json(&bodies));
    let script = format!("__sim(\"pack\",{content});\n");
    (update.files).write_derived(&format!("_viewer/replay/{name}.js"), script.as_bytes())?;
    Ok(Pack(
        name,
        group[0].0.clone(),
        group[group.len() - 1].0.clone(),
    ))
}

/// The length of the JSON and its LZ4 block in Base64, if that is a saving. A page has to unpack
/// it without waiting, which browsers offer for no format, and LZ4 takes the least code.
fn compressed(bodies: &impl Serialize) -> Option<String> {
    let json = serde_json::to_vec(bodies).ok()?;
    let block = (json.len() >= LEAST_COMPRESSED).then(|| lz4_flex::block::compress(&json))?;
    let is_saving = block.len() < json.len() / 3 * 2;
    is_saving.then(|| format!("{},\"{}\"", json.len(), BASE64_STANDARD.encode(block)))
}

fn packed<'a>(update: &Update<'_>, entry: &'a Entry) -> Result<PackedBody<'a>> {
    let answer = &entry.answer;
    let is_script = Kind::of(&answer.media_type) == Some(Kind::Script);
    let content = match String::from_utf8(update.site.read_body(&answer.body)?) {
        Ok(code) if is_script => Content::Pieces(with_hooks(&code, &answer.url)),
        Ok(text) if !text.contains('\0') => Content::Pieces(vec![text]),
        Ok(binary) => Content::Base64(BASE64_STANDARD.encode(binary)),
        Err(error) => Content::Base64(BASE64_STANDARD.encode(error.as_bytes())),
    };
    Ok(PackedBody {
        url: &answer.url,
        status: replayed_status(answer),
        content_type: answer.content_type(),
        content,
    })
}

fn with_hooks(code: &str, url: &str) -> Vec<String> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (at, hook) in document::hooks_of(code).unwrap_or_default().insertions {
        let mut inserted = String::new();
        hook.write(&mut inserted, url);
        pieces.extend([code[done..at].to_owned(), inserted]);
        done = at;
    }
    pieces.push(code[done..].to_owned());
    pieces
}
