//! Paths on this machine: how they are shown, and where they really lead.
//!
//! Locations within an archive are text with `/` on every system, and are not dealt with here.

use std::io;
use std::path::{self, MAIN_SEPARATOR, Path, PathBuf};

use serde::Serializer;

/// A path as the user would type it on this system. Messages and JSON name every path so.
///
/// On Windows, a folder joined to a location in an archive has both kinds of separator, and a
/// resolved path starts with `\\?\`.
pub fn shown_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    match cfg!(windows) {
        true => as_typed_on_windows(&text),
        false => text.into_owned(),
    }
}

fn as_typed_on_windows(path: &str) -> String {
    let path = path.replace('/', r"\");
    if let Some(share) = path.strip_prefix(r"\\?\UNC\") {
        return format!(r"\\{share}");
    }
    match path.strip_prefix(r"\\?\") {
        Some(plain) if plain.get(1..2) == Some(":") => plain.to_owned(),
        // A volume with no letter has no other name.
        _ => path,
    }
}

pub(crate) fn serialize_path<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&shown_path(path))
}

pub(crate) fn serialize_paths<S: Serializer>(paths: &[PathBuf], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(paths.iter().map(|path| shown_path(path)))
}

/// A path as one word of a command that is safe to paste.
pub(crate) fn shell_word(path: &Path) -> String {
    // On Windows, a separator at the end would escape the closing quote.
    let mut text = shown_path(path.components().as_path());
    if text.starts_with('-') {
        text = format!(".{MAIN_SEPARATOR}{text}");
    }
    let is_plain =
        |c: char| c.is_ascii_alphanumeric() || "._-:".contains(c) || path::is_separator(c);
    match (text.chars().all(is_plain), cfg!(windows)) {
        (true, _) => text,
        (false, true) => quoted_on_windows(&text),
        (false, false) => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// The Command Prompt knows only double quotes. Within those, PowerShell acts on a few characters.
fn quoted_on_windows(text: &str) -> String {
    if !text.contains(['$', '`', '“', '”', '„']) {
        return format!("\"{text}\"");
    }
    let quotes = ["'", "‘", "’", "‚", "‛"];
    let doubled = |text: String, quote: &&str| text.replace(quote, &quote.repeat(2));
    format!("'{}'", quotes.iter().fold(text.to_owned(), doubled))
}

/// The absolute path, with no links in it, of something that exists.
///
/// Windows cannot resolve paths on many RAM disks, encrypted volumes and cloud drives.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Err(_) if cfg!(windows) && path.exists() => path::absolute(path),
        real => real,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_have_one_separator_and_no_prefix() {
        for (path, typed) in [
            (
                r"archive\a.example\.sim/lock",
                r"archive\a.example\.sim\lock",
            ),
            (r"\\?\D:\Архив\a", r"D:\Архив\a"),
            (r"\\?\UNC\server\share\a", r"\\server\share\a"),
            (r"\\?\Volume{1}\a", r"\\?\Volume{1}\a"),
        ] {
            assert_eq!(as_typed_on_windows(path), typed);
        }
    }

    #[test]
    fn a_word_for_windows_is_quoted_for_both_shells_if_it_can_be() {
        assert_eq!(quoted_on_windows("Ann's R&D"), "\"Ann's R&D\"");
        assert_eq!(quoted_on_windows("Ann's $(x)’"), "'Ann''s $(x)’’'");
    }
}
