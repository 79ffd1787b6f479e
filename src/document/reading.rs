//! The text of any answer: a page, a text file, a PDF file or an office file.
//!
//! Whatever is wrong with a file is a [`Flaw`] to report, never an error.

use std::io::{self, Read};

use super::{Kind, LARGEST_PARSED, office, parse, pdf};
use crate::format::{Answer, MediaType};
use crate::language::Language;

const MOST_FILE_BYTES: u64 = 100 << 20;
/// How Word, Excel and PowerPoint files began before 2007, and encrypted ones still do.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// As much of an answer's text as could be read.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Text {
    pub title: String,
    /// One line for each block, printed line or row of cells.
    pub text: String,
    /// For each page of a PDF file, how many lines come before it.
    pub page_starts: Vec<usize>,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    not(feature = "pdf"),
    allow(dead_code, reason = "only the PDF reader finds some flaws")
)]
pub(crate) enum Flaw {
    Broken,
    BrokenPages,
    Encrypted,
    Enormous,
    NoText,
    UnknownLetters,
    OldFormat,
    /// The text lacks something that the file still has.
    Redacted,
    #[cfg(not(feature = "pdf"))]
    NoReader,
}

impl Flaw {
    /// Why some or all of the text is missing.
    pub fn cause(self, language: Language) -> String {
        let key = match self {
            Self::Broken => "flaw.broken",
            Self::BrokenPages => "flaw.broken-pages",
            Self::Encrypted => "flaw.encrypted",
            Self::Enormous => "flaw.enormous",
            Self::NoText => "flaw.no-text",
            Self::UnknownLetters => "flaw.unknown-letters",
            Self::OldFormat => "flaw.old-format",
            Self::Redacted => "flaw.redacted",
            #[cfg(not(feature = "pdf"))]
            Self::NoReader => "flaw.no-reader",
        };
        language.say(key, &serde_json::Value::Null)
    }

    /// The wording in the import's report.
    pub fn note(self, media_type: &MediaType) -> String {
        let file = match media_type.as_str() {
            "application/pdf" => "PDF",
            _ => "document",
        };
        let extent = match self {
            Self::BrokenPages => "only partly",
            Self::UnknownLetters | Self::Redacted => "not fully",
            _ => "not",
        };
        format!(
            "{file} {extent} searchable, {}",
            self.cause(Language::ENGLISH)
        )
    }
}

impl From<Flaw> for Text {
    fn from(flaw: Flaw) -> Self {
        Self {
            flaw: Some(flaw),
            ..Self::default()
        }
    }
}

impl Text {
    /// Saving a file again may break its lines elsewhere and rename it, and is no edit.
    pub fn has_same_words(&self, other: &Self) -> bool {
        (self.text.split_whitespace()).eq(other.text.split_whitespace())
    }
}

/// Whether the type is that of a PDF file or an office file.
pub(crate) fn is_document(media_type: &MediaType) -> bool {
    const FAMILIES: [&str; 9] = [
        "pdf",
        "rtf",
        "msword",
        "vnd.ms-word",
        "vnd.ms-excel",
        "vnd.ms-powerpoint",
        "vnd.openxmlformats",
        "vnd.oasis.opendocument",
        "acrobat",
    ];
    let name = media_type.as_str().strip_prefix("application/");
    name.is_some_and(|name| FAMILIES.iter().any(|family| name.starts_with(family)))
}

/// Downloads are often served under a type that says nothing, so only their bytes can tell.
pub(crate) fn may_be_document(media_type: &MediaType) -> bool {
    is_document(media_type)
        || media_type.is_read() && matches!(media_type.extension().usual, "bin" | "zip")
}

/// `None` if the answer is of no kind that has text. The only errors are those of `body`.
pub(crate) fn text_of<S>(answer: &Answer<S>, mut body: impl Read) -> io::Result<Option<Text>> {
    let (media_type, size, mut bytes) = (&answer.media_type, answer.body.size, Vec::new());
    if let Some(kind) = Kind::of(media_type).filter(|_| size <= LARGEST_PARSED) {
        bytes.reserve_exact(size as usize);
        body.read_to_end(&mut bytes)?;
        return Ok(parse(&bytes, kind, answer.charset.as_deref()).into_text());
    }
    if !may_be_document(media_type) {
        return Ok(None);
    }
    let if_named = |flaw: Flaw| is_document(media_type).then(|| flaw.into());
    if size > MOST_FILE_BYTES {
        return Ok(if_named(Flaw::Enormous));
    }
    body.by_ref().take(8).read_to_end(&mut bytes)?;
    let is_zip = bytes.starts_with(b"PK\x03\x04");
    let is_pdf = bytes.starts_with(b"%PDF-") || media_type.as_str() == "application/pdf";
    if !is_zip && !is_pdf && !is_document(media_type) {
        return Ok(None);
    }
    body.read_to_end(&mut bytes)?;
    Ok(if is_zip {
        office::read(&bytes).or_else(|| if_named(Flaw::Broken))
    } else if is_pdf {
        Some(pdf::read(&bytes))
    } else {
        if_named(flaw_of_other_format(&bytes))
    })
}

fn flaw_of_other_format(bytes: &[u8]) -> Flaw {
    let mark = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes);
    let is_compound = bytes.starts_with(COMPOUND_FILE);
    if is_compound && memchr::memmem::find(bytes, &Vec::from_iter(mark)).is_some() {
        Flaw::Encrypted
    } else if is_compound || bytes.starts_with(b"{\\rtf") {
        Flaw::OldFormat
    } else {
        Flaw::Broken
    }
}
