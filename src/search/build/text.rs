//! Which entries have text to index, and what it is.

use crate::document::may_be_document;
use crate::error::Result;
use crate::format::{Digest, Entry};
use crate::search::lines::Lines;
use crate::search::revision::NEW_SHEET;
use crate::store::Update;

/// An entry's title and visible text.
#[derive(Debug, Default)]
pub(super) struct Text {
    /// The title first. None at all if the entry has no file of a type with text.
    pub lines: Lines,
    /// Why some or all of it is missing, in the words of the import's report.
    pub flaw: Option<String>,
}

/// A digest that changes when the entry's text does. `None` means that it has no text.
pub(super) fn signature(entry: &Entry) -> Option<&Digest> {
    // The answer to a POST or to a script has no address that a result could lead to.
    let file = entry.file().filter(|_| entry.key.is_opened())?;
    if may_be_document(&entry.answer.media_type) {
        Some(entry.stored_body())
    } else {
        file.text.as_ref()
    }
}

pub(super) fn text_of(entry: &Entry, update: &Update) -> Result<Text> {
    let Some(file) = signature(entry).and(entry.file()) else {
        return Ok(Text::default());
    };
    let media_type = &entry.answer.media_type;
    if may_be_document(media_type) {
        let read = update.site.text_of(&entry.answer)?.unwrap_or_default();
        return Ok(Text {
            lines: lines(&read.title, &with_sheets(&read.text, &read.page_starts)),
            flaw: read.flaw.map(|flaw| flaw.note(media_type)),
        });
    }
    let title = file.title.as_deref().unwrap_or_default();
    let lines = lines(title, &update.text(entry)?);
    Ok(Text { lines, flaw: None })
}

/// `starts` are the numbers of the lines at which sheets start.
fn with_sheets(text: &str, starts: &[usize]) -> String {
    let (mut starts, mut lines) = (starts.iter().peekable(), Vec::new());
    for (number, line) in text.lines().enumerate() {
        while starts.next_if(|&&start| start <= number).is_some() {
            lines.push(NEW_SHEET);
        }
        lines.push(line);
    }
    lines.join("\n")
}

fn lines(title: &str, text: &str) -> Lines {
    let title = title.replace('\n', " ");
    Lines::of([&title, "\n", text.trim_end_matches('\n'), "\n"].concat())
}
