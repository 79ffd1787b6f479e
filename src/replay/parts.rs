//! Files that no pack holds, but that scripts read: PDFs, video segments, large images.
//!
//! Each is cut into scripts of its own, so that neither an import nor a request for a range holds
//! all of it. They are named after the file's place, so the runtime needs no list of them.

use std::collections::BTreeSet;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::mentions::Mentions;
use super::packs;
use super::packs::replayed_status;
use super::redacted::keeps_redacted_text;
use crate::error::{Error, Result};
use crate::format::{Answer, Notes};
use crate::store::Update;
use crate::viewer::json;

const STATE: &str = "_viewer/replay/parts.json";
const LARGEST_FILE: u64 = 256 << 20;
const PART_SIZE: u64 = 2 << 20;

/// What one update leaves for the next.
#[derive(Default, Serialize, Deserialize)]
struct State {
    mentions: Mentions,
    /// The hashes of the places that have their parts, or cannot have any.
    settled: BTreeSet<u64>,
}

/// `PartedFile` in `replay.d.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PartedFile<'a> {
    place: &'a str,
    status: u16,
    #[serde(rename = "type")]
    content_type: String,
    size: u64,
    part_size: u64,
}

/// FNV-1a, as in `parts.js`.
pub(super) fn hash(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

/// Gives parts to the current files that now need them. Earlier ones stay, for earlier dates.
pub(super) fn write(update: &Update<'_>, notes: &mut Notes) -> Result<()> {
    let entries = update.catalogue.values().map(|entry| &**entry);
    let left_out: Vec<_> = entries.filter(|entry| packs::is_left_out(entry)).collect();
    if left_out.is_empty() {
        return Ok(());
    }
    let mut state: State = match update.files.read_derived(STATE)? {
        Some(saved) => serde_json::from_slice(&saved)
            .map_err(|cause| Error::damaged_record(&update.site.folder().join(STATE), cause))?,
        None => State::default(),
    };
    state.mentions.follow(update)?;
    let redactor = update.site.redactor()?;
    let mut wanted = Vec::new();
    for entry in state.mentions.read_by_scripts(update, left_out) {
        let place = entry.file().map(|file| file.location());
        let Some(place) = place.filter(|place| state.settled.insert(hash(place))) else {
            continue;
        };
        let answer = &entry.answer;
        if answer.body.size > LARGEST_FILE {
            notes.add("too large for scripts to read from a drive", &answer.url);
        } else if !keeps_redacted_text(update.site, &redactor, answer)? {
            wanted.push((place, answer));
        }
    }
    (wanted.par_iter()).try_for_each(|(place, answer)| write_file(update, place, answer))?;
    update.files.write_derived(STATE, json(&state).as_bytes())
}

fn write_file(update: &Update<'_>, place: &str, answer: &Answer) -> Result<()> {
    let file = json(&PartedFile {
        place,
        status: replayed_status(answer),
        content_type: answer.content_type(),
        size: answer.body.size,
        part_size: PART_SIZE,
    });
    let name = format!("{:016x}", hash(place));
    let mut body = update.site.open_body(&answer.body)?;
    // The last part is short, or empty, so the body is read to its end, where it is checked.
    for number in 0..=answer.body.size / PART_SIZE {
        let mut part = Vec::new();
        let read = body.by_ref().take(PART_SIZE).read_to_end(&mut part);
        read.map_err(|cause| update.site.body_error(&answer.body, cause))?;
        let part = BASE64_STANDARD.encode(part);
        let script = format!("__sim(\"part\",{file},{number},\"{part}\");\n");
        // A folder on FAT32 holds only some 20,000 such names.
        let location = format!("_viewer/replay/parts/{}/{name}-{number}.js", &name[15..]);
        update.files.write_derived(&location, script.as_bytes())?;
    }
    Ok(())
}
