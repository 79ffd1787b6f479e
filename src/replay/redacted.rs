//! Keeps out of the packs what a redaction could not take out of a file (rule A14).

use crate::document::{self, Flaw, Kind};
use crate::error::Result;
use crate::format::Answer;
use crate::redact::{Contents, Redactor};
use crate::store::Site;

pub(super) fn keeps_redacted_text(
    site: &Site,
    redactor: &Redactor,
    answer: &Answer,
) -> Result<bool> {
    // Text has been edited.
    if redactor.is_empty() || Kind::of(&answer.media_type).is_some() {
        return Ok(false);
    }
    if document::may_be_document(&answer.media_type)
        && (site.text_of(answer)?).is_some_and(|text| matches!(text.flaw, Some(Flaw::Redacted)))
    {
        return Ok(true);
    }
    let bytes = site.read_body(&answer.body)?;
    let found = Contents::edit(&bytes, None, None, &mut |text| redactor.find(text).edits);
    Ok(found.is_left)
}
