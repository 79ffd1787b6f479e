//! Makes a stored file from captured bytes, by the rules of `spec/pages.md`.
//!
//! Only the ranges that the outline names are touched. Everything put in is ASCII, and a link holds
//! no character that HTML, XML or CSS would need escaped, so one splicer serves them all.

mod link;
mod snippet;

use std::borrow::Cow;

use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::address::{ArchivePath, Key};
use crate::document::{Change, Outline, Snippet};
use crate::format::SnapshotId;
use link::{Link, Tail};

/// The document being stored.
pub(crate) struct Page<'a> {
    pub url: &'a str,
    pub key: &'a Key,
    pub folder: SnapshotId,
    pub path: &'a ArchivePath,
    /// Inject nothing, and change only what links need.
    pub plain: bool,
}

/// Where a reference leads.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Target<'a> {
    File {
        folder: SnapshotId,
        path: &'a ArchivePath,
        charset: Option<&'a str>,
        /// The link's own URL, when it was redirected or shares another URL's file.
        via: Option<&'a str>,
        /// The file is a large one of another URL, so its path tells nothing of the link's own.
        is_shared: bool,
        /// From a redirect's `Location`. It replaces the link's own.
        fragment: Option<&'a str>,
    },
    Missing {
        url: &'a str,
    },
    /// Another scheme than the web's, or no valid URL.
    NotWeb,
}

/// `targets` is aligned with `outline.references`. The result is borrowed when no byte moved.
pub(crate) fn rewrite<'b>(
    bytes: &'b [u8],
    outline: &Outline,
    page: &Page<'_>,
    targets: &[Target<'_>],
) -> Cow<'b, [u8]> {
    let encoding = outline.encoding();
    let target_of = |reference: u32| {
        let number = reference as usize;
        outline.references.get(number).zip(targets.get(number))
    };
    let (mut stored, mut text) = (Vec::new(), String::new());
    // `stored` stands for the bytes before `copied`; splices before `passed` are void.
    let (mut copied, mut passed) = (0, 0);
    let mut has_moved = false;
    for splice in &outline.splices {
        let start = splice.start as usize;
        let mut end = start + splice.length as usize;
        text.clear();
        let applies = match splice.change {
            _ if start < passed => false,
            Change::Put(snippet) => snippet::write(&mut text, snippet, outline, page),
            Change::ScriptAttributes { reference } => {
                target_of(reference).is_some_and(|(reference, target)| {
                    snippet::write_script_attributes(&mut text, reference, target, outline, page)
                })
            }
            Change::Source { reference } => {
                target_of(reference).is_some_and(|(reference, target)| {
                    outline.needs_replay
                        && snippet::write_source(&mut text, reference, target, page)
                })
            }
            Change::Link {
                reference,
                usage,
                tail,
            } => {
                let written = target_of(reference).and_then(|(reference, target)| {
                    let link = Link {
                        text: &reference.text,
                        usage,
                        has_tail: tail > 0,
                    };
                    link.write(&mut text, page, target)
                });
                if written == Some(Tail::Dropped) {
                    end += tail as usize;
                }
                written.is_some()
            }
        };
        let Some(old) = bytes.get(start..end).filter(|_| applies) else {
            continue;
        };
        passed = end;
        if old == text.as_bytes() {
            continue;
        }
        if !std::mem::replace(&mut has_moved, true) {
            stored.reserve(bytes.len() + bytes.len() / 8 + 512);
        }
        stored.extend_from_slice(&bytes[copied..start]);
        copied = end;
        if encoding == UTF_16LE {
            stored.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if encoding == UTF_16BE {
            stored.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            debug_assert!(text.is_ascii() || splice.change == Change::Put(Snippet::ByteOrderMark));
            stored.extend_from_slice(text.as_bytes());
        }
    }
    if !has_moved {
        return Cow::Borrowed(bytes);
    }
    stored.extend_from_slice(&bytes[copied..]);
    Cow::Owned(stored)
}

#[cfg(test)]
mod tests;
