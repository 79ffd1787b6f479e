//! Makes a stored file from captured bytes, by the rules of `spec/pages.md`.
//!
//! Only the ranges that the outline names are touched. Everything put in is ASCII, and a link holds
//! no character that HTML, XML or CSS would need escaped, so one splicer serves them all.

mod link;
mod offers;
mod snippet;

use std::borrow::Cow;
use std::collections::BTreeMap;

use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::address::{ArchivePath, Key};
use crate::document::{Change, Outline, Snippet, Usage};
use crate::format::SnapshotId;
use link::{Link, Tail};
use offers::{Edit, Offers};

/// The document being stored.
pub(crate) struct Page<'a> {
    pub url: &'a str,
    pub key: &'a Key,
    pub folder: SnapshotId,
    pub path: &'a ArchivePath,
    /// Inject nothing, and change only what links need.
    pub plain: bool,
    /// By the URL that was asked for, the one that was given. [`rewrite`] adds the document's own.
    pub stand_ins: &'a BTreeMap<&'a str, &'a str>,
}

/// Where a reference leads.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Target<'a> {
    File {
        /// The URL that the file was captured from.
        url: &'a str,
        folder: SnapshotId,
        path: &'a ArchivePath,
        charset: Option<&'a str>,
        /// The link's own URL, when it was redirected or shares another URL's file.
        via: Option<&'a str>,
        /// The file is a large one of another URL, so its path tells nothing of the link's own.
        is_shared: bool,
        /// From a redirect's `Location`. It replaces the link's own.
        fragment: Option<&'a str>,
        stands_for: Option<StandsFor<'a>>,
    },
    Missing {
        url: &'a str,
    },
    /// Another scheme than the web's, or no valid URL.
    NotWeb,
}

/// A link's own URL, which was not captured.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StandsFor<'a> {
    pub url: &'a str,
    /// The file is another size of its picture.
    pub is_resized: bool,
}

impl<'a> Target<'a> {
    /// The URL that was asked for and the one that is given, if the file is a stand-in.
    pub fn stand_in(&self) -> Option<(&'a str, &'a str)> {
        self.lacking_url().zip(self.given_url())
    }

    fn lacking_url(&self) -> Option<&'a str> {
        match *self {
            Self::File { stands_for, .. } => Some(stands_for?.url),
            Self::Missing { url } => Some(url),
            Self::NotWeb => None,
        }
    }

    fn given_url(&self) -> Option<&'a str> {
        match *self {
            Self::File { url, .. } => Some(url),
            _ => None,
        }
    }
}

/// The stand-ins that load with the document.
fn own_stand_ins<'a>(
    outline: &Outline,
    targets: &[Target<'a>],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    outline
        .splices
        .iter()
        .filter_map(|splice| match splice.change {
            Change::Link {
                reference,
                usage: Usage::Resource | Usage::Frame | Usage::Script,
                ..
            } => targets.get(reference as usize)?.stand_in(),
            _ => None,
        })
}

/// `targets` is aligned with `outline.references`. The result is borrowed when no byte moved.
pub(crate) fn rewrite<'b>(
    bytes: &'b [u8],
    outline: &Outline,
    page: &Page<'_>,
    targets: &[Target<'_>],
) -> Cow<'b, [u8]> {
    let encoding = outline.encoding();
    let offers = Offers::of(outline, targets);
    let mut stand_ins = page.stand_ins.clone();
    stand_ins.extend(own_stand_ins(outline, targets).chain(offers.stand_ins.iter().copied()));
    let page = &Page {
        stand_ins: &stand_ins,
        ..*page
    };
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
            Change::Offer { set, part } => match offers.edit(set, part) {
                None => false,
                Some(Edit::Remove) => true,
                Some(Edit::Withhold) => {
                    text.push_str("data-sim-unheld-");
                    true
                }
                Some(Edit::Borrow(reference)) => {
                    target_of(reference).is_some_and(|(reference, target)| {
                        let link = Link {
                            text: &reference.text,
                            usage: Usage::Resource,
                            has_tail: false,
                        };
                        link.write(&mut text, page, target).is_some()
                    })
                }
            },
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
