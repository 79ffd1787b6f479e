//! The text of each version of a document, for the pages that compare versions.
//!
//! A stored page gives its own text, but a page on a disk cannot read a PDF file or a text file.
//! Most documents never change, so a script is written only once there is a second version.

use rayon::prelude::*;

use super::templates::json;
use crate::document::{Kind, may_be_document};
use crate::error::Result;
use crate::format::{Digest, Entry, Event};
use crate::store::{Change, Update};

const SCRIPT_START: &str =
    "document.currentScript.dispatchEvent(new CustomEvent(\"text\", {\"detail\":";

/// The name of the script with the text of this version, if it is of a kind that may have one.
pub(super) fn name_of(entry: &Entry) -> Option<String> {
    let media_type = &entry.answer.media_type;
    let has_text = Kind::of(media_type) == Some(Kind::Text) || may_be_document(media_type);
    let version = || Digest::of(format!("{} {}", entry.since, entry.key));
    (has_text && entry.file().is_some()).then(|| format!("{:.16}", version()))
}

pub(super) fn write(update: &Update<'_>) -> Result<()> {
    let versions = update.changes.par_iter().map(|change| {
        let earlier = earlier_version(change, update)?;
        Ok(earlier.map(|old| [old, Entry::clone(&change.entry)]))
    });
    let versions: Vec<_> = versions
        .filter_map(Result::transpose)
        .collect::<Result<_>>()?;
    let named = (versions.iter().flatten()).filter_map(|entry| Some((name_of(entry)?, entry)));
    let distinct = std::collections::BTreeMap::from_iter(named);
    distinct.into_par_iter().try_for_each(|(name, entry)| {
        let Some(text) = update.site.text_of(&entry.answer)? else {
            return Ok(());
        };
        let flaw = json(&text.flaw.map(|it| it.cause(update.language)));
        let mut script = String::with_capacity(text.text.len() / 8 * 9);
        script.extend([SCRIPT_START, "{\"flaw\":", &flaw, ",\"lines\":["]);
        for (number, line) in text.text.lines().enumerate() {
            script.extend([if number == 0 { "" } else { "," }, &json(&line)]);
        }
        script += "]}}));\n";
        drop(text);
        (update.files).write_derived(&format!("_viewer/texts/{name}.js"), script.as_bytes())
    })
}

/// The version that a document's new one follows, also if it has moved or was gone for a while.
fn earlier_version(change: &Change, update: &Update<'_>) -> Result<Option<Entry>> {
    let key = match (&change.moved_from, change.event, change.before.as_deref()) {
        _ if name_of(&change.entry).is_none() => return Ok(None),
        (Some(key), ..) => key,
        (None, Event::Changed, before) => return Ok(before.cloned()),
        (None, Event::Added, Some(before)) => &before.key,
        _ => return Ok(None),
    };
    update.site.last_file(key, update.snapshot.id)
}
