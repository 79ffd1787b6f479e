//! One name of a file or folder that Windows, macOS, FAT32 and exFAT all accept.

use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};

use super::ArchivePath;

/// A hyphen and ten hex digits.
pub(super) const MARK_LENGTH: usize = 11;

/// What a stored name must end in, since a browser on `file://` goes by that alone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extension {
    /// Added when the URL's own extension will not do.
    pub usual: &'static str,
    /// Whether an extension, in lower case, suits the media type whose usual extension is given.
    pub suits: fn(usual: &str, extension: &str) -> bool,
}

impl Extension {
    pub fn suits_path(self, path: &ArchivePath) -> bool {
        self.split(path.as_str()).is_some()
    }

    /// Splits a name into its stem and an extension that suits, if it has one.
    pub(super) fn split(self, name: &str) -> Option<(&str, &str)> {
        let (stem, extension) = name.rsplit_once('.')?;
        let ordinary = (1..=10).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (ordinary && (self.suits)(self.usual, &extension.to_ascii_lowercase()))
            .then_some((stem, extension))
    }
}

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '_' | '-')
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).as_bytes();
    let is_one_of =
        |devices: &[&[u8]]| (devices.iter()).any(|device| stem[..3].eq_ignore_ascii_case(device));
    match stem {
        [_, _, _] => is_one_of(&[b"con", b"prn", b"aux", b"nul"]),
        [_, _, _, digit] => digit.is_ascii_digit() && is_one_of(&[b"com", b"lpt"]),
        _ => false,
    }
}

/// The names that [`is_litter`] knows, which the check page is given too.
#[derive(serde::Serialize)]
pub(crate) struct Litter {
    /// In any case of letters.
    names: &'static [&'static str],
    prefixes: &'static [&'static str],
    suffixes: &'static [&'static str],
}

pub(crate) const LITTER: Litter = Litter {
    names: &[
        ".AppleDouble",
        ".DS_Store",
        ".DocumentRevisions-V100",
        ".Spotlight-V100",
        ".TemporaryItems",
        ".Trashes",
        ".VolumeIcon.icns",
        ".apdisk",
        ".directory",
        ".fseventsd",
        ".localized",
        "$RECYCLE.BIN",
        "@eaDir",
        "Icon\r",
        "System Volume Information",
        "Thumbs.db",
        "desktop.ini",
        "ehthumbs.db",
        "lost+found",
        "__MACOSX",
    ],
    // The last two mark a document that Microsoft Office or LibreOffice has open.
    prefixes: &["._", ".Trash-", "~$", ".~lock."],
    // Windows' mark on a download becomes a file when it is copied into WSL.
    suffixes: &[":Zone.Identifier"],
};

/// Whether an operating system leaves files of this name in folders that it shows or mounts.
pub(crate) fn is_litter(name: &str) -> bool {
    LITTER.prefixes.iter().any(|own| name.starts_with(own))
        || LITTER.suffixes.iter().any(|own| name.ends_with(own))
        || (LITTER.names.iter()).any(|own| name.eq_ignore_ascii_case(own))
}

pub(super) fn is_portable(name: &str) -> bool {
    !name.is_empty()
        && name.chars().all(is_allowed)
        && !name.starts_with('.')
        && !name.ends_with('.')
        && !is_device(name)
        && !is_litter(name)
}

/// The nearest portable spelling of percent-encoded text, cut to `limit` bytes, and a mark made
/// from `identity` that tells it from other texts with that spelling.
pub(super) fn marked(text: &str, identity: &str, limit: usize) -> String {
    let decoded = percent_decode_str(text).decode_utf8_lossy();
    let mut name = String::new();
    for character in deunicode::deunicode_with_tofu(&decoded, "-").chars() {
        if is_allowed(character) {
            name.push(character);
        } else if !name.ends_with('-') {
            name.push('-');
        }
    }
    let mut name = name.trim_start_matches(['.', '-']).to_owned();
    if is_device(&name) {
        name.insert(0, '_');
    }
    name.truncate(limit.saturating_sub(MARK_LENGTH));
    let name = name.trim_end_matches(['.', '-']);
    let mark = data_encoding::HEXLOWER.encode(&Sha256::digest(identity)[..5]);
    if name.is_empty() {
        mark
    } else {
        format!("{name}-{mark}")
    }
}

/// `text` itself if it is an ordinary name and not `taken`, else its marked spelling.
pub(super) fn folder_name(text: &str, identity: &str, limit: usize, taken: bool) -> String {
    if !taken && text.len() <= limit && is_portable(text) {
        text.to_owned()
    } else {
        marked(text, identity, limit)
    }
}
