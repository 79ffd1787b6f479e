//! The text of PDF files.

#[cfg(feature = "pdf")]
mod reader;

#[cfg(feature = "pdf")]
pub(super) use reader::read;

use super::reading::{Flaw, Text};

#[cfg(not(feature = "pdf"))]
pub(super) fn read(_: &[u8]) -> Text {
    Flaw::NoReader.into()
}
