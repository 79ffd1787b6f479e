//! Media types, and the fixed table that gives each its extension.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::address::Extension;

/// As much of a body as decides its type.
pub(crate) const SNIFFED_BYTES: u64 = 1024;

/// Each row is a media type, other names for it, and its extensions, the usual one first.
#[rustfmt::skip]
const TABLE: &[(&str, &[&str], &[&str])] = &[
    ("text/html", &[], &["html", "htm"]),
    ("application/xhtml+xml", &[], &["xhtml"]),
    ("image/svg+xml", &[], &["svg"]),
    ("text/css", &[], &["css"]),
    ("text/javascript", &["application/javascript", "application/x-javascript", "application/ecmascript", "text/ecmascript", "text/x-javascript"], &["js", "mjs", "cjs"]),
    ("application/xml", &["text/xml"], &["xml", "xsd"]),
    ("application/json", &["text/json"], &["json", "map", "webmanifest"]),
    ("application/wasm", &[], &["wasm"]),
    ("application/pdf", &["application/x-pdf"], &["pdf"]),
    ("text/csv", &[], &["csv"]),
    ("text/vtt", &[], &["vtt"]),
    ("text/calendar", &[], &["ics"]),
    ("text/markdown", &[], &["md"]),
    ("image/jpeg", &["image/jpg", "image/pjpeg"], &["jpg", "jpeg", "jpe", "jfif"]),
    ("image/png", &["image/x-png", "image/apng"], &["png", "apng"]),
    ("image/gif", &[], &["gif"]),
    ("image/webp", &[], &["webp"]),
    ("image/avif", &[], &["avif"]),
    ("image/bmp", &["image/x-ms-bmp"], &["bmp"]),
    ("image/tiff", &[], &["tif", "tiff"]),
    ("image/x-icon", &["image/vnd.microsoft.icon"], &["ico", "cur"]),
    ("font/woff", &["application/font-woff", "application/x-font-woff"], &["woff"]),
    ("font/woff2", &["application/font-woff2"], &["woff2"]),
    ("font/ttf", &["application/x-font-ttf"], &["ttf"]),
    ("font/otf", &["application/x-font-otf"], &["otf"]),
    ("audio/mpeg", &["audio/mp3"], &["mp3"]),
    ("audio/mp4", &["audio/x-m4a"], &["m4a"]),
    ("audio/ogg", &[], &["ogg", "oga", "opus"]),
    ("audio/wav", &["audio/x-wav", "audio/wave"], &["wav"]),
    ("video/mp4", &[], &["mp4", "m4v"]),
    ("video/webm", &[], &["webm"]),
    ("video/ogg", &[], &["ogv"]),
    ("video/quicktime", &[], &["mov"]),
    ("application/zip", &["application/x-zip-compressed"], &["zip"]),
    ("application/gzip", &["application/x-gzip"], &["gz", "tgz"]),
    ("application/epub+zip", &[], &["epub"]),
    ("application/rtf", &["text/rtf"], &["rtf"]),
    ("application/msword", &[], &["doc"]),
    ("application/vnd.ms-excel", &[], &["xls"]),
    ("application/vnd.ms-powerpoint", &[], &["ppt", "pps"]),
    ("application/vnd.openxmlformats-officedocument.wordprocessingml.document", &[], &["docx"]),
    ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", &[], &["xlsx"]),
    ("application/vnd.openxmlformats-officedocument.presentationml.presentation", &[], &["pptx"]),
    ("application/vnd.oasis.opendocument.text", &[], &["odt"]),
    ("application/vnd.oasis.opendocument.spreadsheet", &[], &["ods"]),
    ("application/vnd.oasis.opendocument.presentation", &[], &["odp"]),
];

/// Extensions that make a browser interpret a file, or that name a program on a web server.
/// A file whose type is not in the table never keeps one.
const MISLEADING: &[&str] = &[
    "asp", "aspx", "ashx", "cfm", "cgi", "css", "do", "ehtml", "eml", "hta", "htm", "html", "jsp",
    "mht", "mhtml", "php", "rdf", "shtm", "shtml", "svg", "svgz", "xbl", "xht", "xhtm", "xhtml",
    "xml", "xsl", "xslt",
];

/// A media type in lower case, without parameters, under its name in the table if it has one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub(crate) struct MediaType(Cow<'static, str>);

impl MediaType {
    pub const HTML: Self = Self(Cow::Borrowed("text/html"));
    pub const TEXT: Self = Self(Cow::Borrowed("text/plain"));
    pub const UNKNOWN: Self = Self(Cow::Borrowed("application/octet-stream"));

    /// Reads the type in a `Content-Type` value.
    pub fn parse(content_type: &str) -> Option<Self> {
        let essence = content_type.split([';', ',']).next()?.trim();
        let (kind, subtype) = essence.split_once('/')?;
        let is_token = |part: &str| {
            let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte);
            (1..=127).contains(&part.len()) && part.bytes().all(allowed)
        };
        (is_token(kind) && is_token(subtype)).then(|| essence.to_ascii_lowercase().into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether a browser shows this as a web page.
    pub fn is_page(&self) -> bool {
        matches!(self.as_str(), "text/html" | "application/xhtml+xml")
    }

    /// Whether it is code or data for a page's scripts.
    pub fn is_for_scripts(&self) -> bool {
        matches!(self.extension().usual, "js" | "json" | "wasm")
    }

    /// Whether a reader opens it, as against what a page only draws or runs.
    pub fn is_read(&self) -> bool {
        let is_drawn = matches!(
            self.0.split('/').next(),
            Some("image" | "font" | "audio" | "video")
        );
        !is_drawn && !self.is_for_scripts() && self.0 != "text/css"
    }

    pub fn extension(&self) -> Extension {
        let usual = match TABLE.iter().find(|(name, ..)| *name == self.0) {
            Some((.., extensions)) => extensions[0],
            None if self.0.ends_with("+xml") => "xml",
            None if self.0.ends_with("+json") => "json",
            None if self.0.starts_with("text/") => "txt",
            None => "bin",
        };
        Extension { usual, suits }
    }

    /// The inverse of `self.extension().usual`.
    pub fn extension_named(usual: &str) -> Extension {
        let usuals = TABLE.iter().map(|(.., extensions)| extensions[0]);
        let usual = usuals.chain(["txt"]).find(|known| *known == usual);
        Extension {
            usual: usual.unwrap_or("bin"),
            suits,
        }
    }
}

fn suits(usual: &str, extension: &str) -> bool {
    match TABLE.iter().find(|(.., extensions)| extensions[0] == usual) {
        Some((.., extensions)) => extensions.contains(&extension),
        None => !MISLEADING.contains(&extension),
    }
}

impl From<String> for MediaType {
    fn from(name: String) -> Self {
        let row = TABLE
            .iter()
            .find(|(own, others, _)| *own == name || others.contains(&&*name));
        Self(row.map_or(Cow::Owned(name), |(own, ..)| Cow::Borrowed(own)))
    }
}

impl fmt::Display for MediaType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
