//! The type that a browser would give a response.
//!
//! On `file://` the extension decides, so whatever sniffing did for the live site has to be done
//! before a file is named. Nothing becomes a page that a browser would not have shown as one.

use std::sync::LazyLock;

use regex::bytes::Regex;
use url::Url;

use super::{Kind, charset};
use crate::format::MediaType;

/// Each row is a pattern, in which `?` is any byte, and the type that it proves.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"\x89PNG\r\n\x1a\n", "image/png"),
    (b"\xff\xd8\xff", "image/jpeg"),
    (b"GIF87a", "image/gif"),
    (b"GIF89a", "image/gif"),
    (b"RIFF????WEBPVP", "image/webp"),
    (b"\0\0\0?ftypavif", "image/avif"),
    (b"BM????\0\0\0\0", "image/bmp"),
    (b"\0\0\x01\0?\0", "image/x-icon"),
    (b"%PDF-", "application/pdf"),
    (b"wOFF", "font/woff"),
    (b"wOF2", "font/woff2"),
    (b"\0asm", "application/wasm"),
    (b"\x1a\x45\xdf\xa3", "video/webm"),
    (b"\0\0\0?ftypmp4", "video/mp4"),
    (b"\0\0\0?ftypisom", "video/mp4"),
    (b"RIFF????WAVE", "audio/wav"),
    (b"ID3?\0", "audio/mpeg"),
];

/// The openings by which the MIME Sniffing Standard knows HTML.
#[rustfmt::skip]
const HTML_OPENINGS: &[&str] = &[
    "!doctype", "html", "head", "script", "iframe", "h1", "div", "font", "table", "a", "style",
    "title", "b", "body", "br", "p", "!--",
];

/// The media type, and the header's charset under its WHATWG name.
///
/// `start` gives up to `SNIFFED_BYTES` of the body.
pub(crate) fn classify(
    content_type: Option<&str>,
    url: &Url,
    start: impl FnOnce() -> Vec<u8>,
) -> (MediaType, Option<Box<str>>) {
    let charset = content_type.and_then(|value| charset::named_by("charset", value));
    let stated = (content_type.and_then(MediaType::parse))
        .filter(|stated| !matches!(stated.as_str(), "unknown/unknown" | "application/unknown"));
    let media_type = match stated {
        None => sniff(&start(), url),
        Some(stated) => correct(&stated, url, start).unwrap_or(stated),
    };
    (media_type, charset.map(|encoding| encoding.name().into()))
}

fn correct(stated: &MediaType, url: &Url, start: impl FnOnce() -> Vec<u8>) -> Option<MediaType> {
    let image = |start: &[u8]| by_signature(start).filter(|it| it.as_str().starts_with("image/"));
    match stated.as_str() {
        "application/octet-stream" | "binary/octet-stream" => {
            let is_passive = |it: &MediaType| !matches!(Kind::of(it), Some(Kind::Html | Kind::Xml));
            by_signature(&start()).or_else(|| by_extension(url).filter(is_passive))
        }
        "text/plain" => by_signature(&start()).or_else(|| code_by_extension(url)),
        "text/html" => {
            let start = start();
            image(&start).or_else(|| code_sent_as_html(&start, url))
        }
        name if name.starts_with("image/") => image(&start()),
        _ => None,
    }
}

/// Programs that write scripts often leave the server's default type, and browsers run them anyway.
fn code_sent_as_html(start: &[u8], url: &Url) -> Option<MediaType> {
    static SCRIPT_OPENING: LazyLock<Regex> = LazyLock::new(|| {
        let opening =
            r"(?-u)^(var \w|function[ \w]*\(|[(!]function|(document|window)\.\w|[\w$.]+\([{\[])";
        Regex::new(opening).expect("the pattern is valid")
    });
    let start = start
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(start)
        .trim_ascii_start();
    if start.first().is_none_or(|&first| first == b'<') {
        return None;
    }
    let is_script = || SCRIPT_OPENING.is_match(start);
    code_by_extension(url).or_else(|| MediaType::parse("text/javascript").filter(|_| is_script()))
}

fn code_by_extension(url: &Url) -> Option<MediaType> {
    by_extension(url).filter(|it| matches!(Kind::of(it), Some(Kind::Css | Kind::Script)))
}

fn sniff(start: &[u8], url: &Url) -> MediaType {
    if let Some(proven) = by_signature(start) {
        return proven;
    }
    let text = super::decode(start, Kind::Text, Some("utf-8")).to_ascii_lowercase();
    let markup = text.trim_start().strip_prefix('<').unwrap_or_default();
    let opens_with = |opening: &&str| {
        (markup.strip_prefix(opening)).is_some_and(|rest| rest.starts_with([' ', '>', '\r', '\n']))
    };
    let named = by_extension(url);
    let is_named_as = |kinds: &[Kind]| {
        (named.as_ref().and_then(Kind::of)).is_some_and(|kind| kinds.contains(&kind))
    };
    let is_binary = |character| matches!(character, '\0'..='\x08' | '\x0e'..='\x1a');
    if HTML_OPENINGS.iter().any(opens_with) && !is_named_as(&[Kind::Xml, Kind::Css, Kind::Script]) {
        MediaType::HTML
    } else if let Some(named) = named {
        named
    } else if markup.starts_with("svg") || (markup.starts_with("?xml") && markup.contains("<svg")) {
        String::from("image/svg+xml").into()
    } else if markup.starts_with("?xml") {
        String::from("application/xml").into()
    } else if text.contains(is_binary) {
        MediaType::UNKNOWN
    } else {
        MediaType::TEXT
    }
}

fn by_signature(start: &[u8]) -> Option<MediaType> {
    let fits = |pattern: &[u8]| {
        let same = |(&wanted, &byte): (&u8, &u8)| wanted == byte || wanted == b'?';
        start.len() >= pattern.len() && pattern.iter().zip(start).all(same)
    };
    let (_, name) = SIGNATURES.iter().find(|(pattern, _)| fits(pattern))?;
    MediaType::parse(name)
}

/// Only the types of the format's table count, since a `.php` is not what it answers.
fn by_extension(url: &Url) -> Option<MediaType> {
    let media_type = MediaType::parse(mime_guess::from_path(url.path()).first_raw()?)?;
    (media_type.extension().usual != "bin").then_some(media_type)
}
