//! The derived files that let a site's scripts run from `file://`.
//!
//! A site gets `_viewer/replay.js` from the first snapshot with a page that asks for it, and packs
//! of bodies from the first with code that could read one. Until then it gets nothing.

mod mentions;
mod needs;
mod packs;
mod parts;
mod redacted;
mod survey;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::format::{Entry, Notes, StoredFile};
use crate::store::Update;
use crate::viewer::json;
use packs::Pack;

const RUNTIME: &str = "_viewer/replay.js";
const STATE: &str = "_viewer/replay/state.json";

macro_rules! sources {
    ($($name:literal)*) => {
        concat!($(include_str!(concat!("../../viewer-templates/replay/", $name, ".js"))),*)
    };
}

const SOURCES: &str = sources!(
    "natives" "tasks" "addresses" "captures" "matching" "lz4" "bodies" "parts" "requests" "modules"
    "location" "forms" "attributes" "properties" "selectors" "markup" "styles" "elements" "workers"
    "worker-requests" "storage" "clock" "random" "messaging" "code" "insertion" "guests" "browser"
    "main"
);

/// What one update leaves for the next, and `REPLAY` in `replay.d.ts`.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct State {
    reads_bodies: bool,
    packs: Vec<Pack>,
    /// The places of the stylesheets that work only as copies made by the runtime.
    sheets: Vec<String>,
}

/// Brings a site's script runtime up to one more snapshot.
pub(crate) fn update(update: &Update<'_>) -> Result<Outcome> {
    if update.snapshot.settings.plain {
        return Ok(Outcome::default());
    }
    let saved = update.files.read_derived(STATE)?;
    let mut state: State = match &saved {
        Some(saved) => serde_json::from_slice(saved)
            .map_err(|cause| Error::damaged_record(&update.site.folder().join(STATE), cause))?,
        None => State::default(),
    };
    let changed = || update.changes.iter().map(|change| &*change.entry);
    let stored: Vec<(&Entry, &StoredFile)> = changed()
        .filter_map(|entry| Some((entry, entry.file()?)))
        .filter(|(_, file)| file.folder == update.snapshot.id)
        .collect();
    let sheets = needs::sheets_to_copy(update, &stored, !state.sheets.is_empty())?;
    state.sheets.extend(sheets);
    let is_on_every_page = !state.sheets.is_empty();
    if saved.is_none() && !is_on_every_page && !needs::has_page_that_asks(update, &stored)? {
        return Ok(Outcome::default());
    }
    let was_packed = state.reads_bodies;
    state.reads_bodies = was_packed || is_on_every_page || needs::reads_bodies(update, &stored)?;
    let mut notes = Notes::default();
    if was_packed {
        let is_new = |entry: &&Entry| packs::began(entry) == update.snapshot.id;
        (state.packs).extend(packs::write(update, changed().filter(is_new))?);
    } else if state.reads_bodies {
        let entries = update.catalogue.values().map(|entry| &**entry);
        state.packs = packs::write(update, entries)?;
    }
    if state.reads_bodies {
        parts::write(update, &mut notes)?;
    }
    let state = json(&state);
    let runtime = format!("(REPLAY => {{\n'use strict';\n{SOURCES}}})({state});\n");
    update.files.write_derived(RUNTIME, runtime.as_bytes())?;
    update.files.write_derived(STATE, state.as_bytes())?;
    Ok(Outcome {
        is_on_every_page,
        notes,
    })
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// Pages without scripts must load the runtime too, for the sake of their stylesheets.
    pub is_on_every_page: bool,
    pub notes: Notes,
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_runtime_reads_the_same_in_a_page_of_any_encoding() {
        assert!(super::SOURCES.is_ascii());
    }
}
