//! From the text in a HAR file back to the bytes that the server sent.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use regex::Regex;

use super::entries::Body;

/// How far into a document a browser looks for its charset.
const PRESCAN: usize = 1024;

pub(super) enum Restored {
    Block(Vec<u8>),
    /// The text does not fit its declared charset, so it is in UTF-8 and must be labelled so.
    Relabelled(Vec<u8>),
    Missing,
}

pub(super) fn restore(body: Body, content_type: &str) -> Restored {
    let text = match body.text {
        Some(text) if !text.0.is_empty() => text.0,
        // Tools that drop bodies give their size as it was, or as -1, or not at all.
        _ if body.size == Some(0) => return Restored::Block(Vec::new()),
        _ => return Restored::Missing,
    };
    if (body.encoding).is_some_and(|name| name.eq_ignore_ascii_case("base64")) {
        let mut digits = text.into_bytes();
        digits.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
        return (STANDARD_NO_PAD.decode(digits)).map_or(Restored::Missing, Restored::Block);
    }
    if text.is_ascii() {
        return Restored::Block(text.into_bytes());
    }
    // The browser decoded the text. Its stated size tells if it fell back on the web's default.
    let is_one_byte_each = body.size == i64::try_from(text.chars().count()).ok();
    let charset =
        declared_charset(content_type, &text).or(is_one_byte_each.then_some(WINDOWS_1252));
    let charset = charset.unwrap_or(UTF_8);
    match charset.encode(&text) {
        (bytes, used, false) if used == charset => Restored::Block(bytes.into_owned()),
        _ => Restored::Relabelled(text.into_bytes()),
    }
}

fn declared_charset(content_type: &str, text: &str) -> Option<&'static Encoding> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        let before =
            r"(?:\A[^<]*;\s*charset=|<meta[^>]*charset\s*=|<\?xml[^>]*encoding=|\A@charset)";
        Regex::new(&format!(r#"(?i){before}\s*["']?([\w:.-]+)"#))
            .expect("the pattern is fixed and valid")
    });
    let start = &text[..text.floor_char_boundary(PRESCAN)];
    let label = |text| Encoding::for_label(LABEL.captures(text)?[1].as_bytes());
    let declares_itself = ["html", "xml", "css"]
        .iter()
        .any(|name| content_type.contains(name));
    label(content_type).or_else(|| label(start).filter(|_| declares_itself))
}
