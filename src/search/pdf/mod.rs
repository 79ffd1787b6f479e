//! The text of PDF files. Whatever is wrong with one is a [`Flaw`] to report, never an error.

#[cfg(feature = "pdf")]
mod reader;

use crate::error::Result;

const MOST_FILE_BYTES: u64 = 100 << 20;

/// As much of a file's text as could be read.
#[derive(Debug, Default, PartialEq)]
pub(super) struct PdfText {
    pub title: String,
    /// One line for each printed line.
    pub text: String,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    not(feature = "pdf"),
    allow(dead_code, reason = "only a reader finds flaws")
)]
pub(super) enum Flaw {
    Broken,
    BrokenPages,
    Encrypted,
    Enormous,
    NoText,
    UnknownLetters,
    #[cfg(not(feature = "pdf"))]
    NoReader,
}

impl Flaw {
    /// The wording in the import's report.
    pub fn note(self) -> &'static str {
        match self {
            Self::Broken => "PDF not searchable, it is broken",
            Self::BrokenPages => "PDF only partly searchable, some pages are unreadable",
            Self::Encrypted => "PDF not searchable, it is encrypted",
            Self::Enormous => "PDF not searchable, it is too large",
            Self::NoText => "PDF not searchable, it has pictures but no text",
            Self::UnknownLetters => "PDF not fully searchable, a font does not name its letters",
            #[cfg(not(feature = "pdf"))]
            Self::NoReader => "PDF not searchable, this simarc was built without the pdf feature",
        }
    }
}

impl From<Flaw> for PdfText {
    fn from(flaw: Flaw) -> Self {
        Self {
            flaw: Some(flaw),
            ..Self::default()
        }
    }
}

/// Reads a file of `size` bytes. The only errors are those of `load`.
pub(super) fn read(size: u64, load: impl FnOnce() -> Result<Vec<u8>>) -> Result<PdfText> {
    if size > MOST_FILE_BYTES {
        return Ok(Flaw::Enormous.into());
    }
    #[cfg(feature = "pdf")]
    return Ok(reader::read(&load()?));
    #[cfg(not(feature = "pdf"))]
    return load().map(|_| Flaw::NoReader.into());
}
