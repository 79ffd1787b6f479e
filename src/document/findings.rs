//! Collects what the parsers find, and turns it into a [`Parsed`].
//!
//! A parser gives offsets in the text that it was handed. If that is a part of a document, or a
//! decoded copy of one, [`Findings::within`] and [`Findings::within_escaped`] translate them.

use std::ops::Range;

use encoding_rs::UTF_8;
use indexmap::{Equivalent, IndexSet};

use super::charset::Decoded;
use super::escaped::Unescaped;
use super::outline::{Splice, scheme_of};
use super::tag::find_near;
use super::text::VisibleText;
use super::{Change, ImageSet, Outline, Parsed, Reference, Role, SetKind, SetPart, Snippet, Usage};

/// Schemes that load nothing from anywhere, and whose URLs can be very long.
const SELF_CONTAINED: [&str; 6] = ["about", "blob", "data", "javascript", "mailto", "tel"];

#[derive(Default)]
pub(super) struct Findings {
    pub base: Option<String>,
    pub title: Option<String>,
    pub own_addresses: Vec<String>,
    pub text: VisibleText,
    pub has_text: bool,
    pub is_xml: bool,
    pub needs_replay: bool,
    pub setting: Setting,
    /// How many documents enclose the one being parsed.
    pub depth: u8,
    pub image_sets: Vec<ImageSet>,
    /// The picture whose `<source>` elements have been read, and whose `<img>` has not.
    pub open_picture: Option<u32>,
    references: IndexSet<Reference, foldhash::fast::RandomState>,
    splices: Vec<Splice>,
    oddities: Vec<&'static str>,
}

/// Where the markup being parsed stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Setting {
    /// In a page that gets the content security policy and the runtime.
    #[default]
    Page,
    /// In a `srcdoc` or a fallback such as `<noscript>`: under the policy, without the runtime.
    Enclosed,
    /// In a conditional comment, which today's browsers skip.
    Comment,
    /// In a document that can carry no policy, such as an SVG file.
    Unguarded,
}

pub(super) struct PendingCandidate {
    set: u32,
    splice: usize,
}

/// Hashes as a [`Reference`] does, so that a repeated link allocates nothing.
#[derive(Hash)]
struct Borrowed<'a>(&'a str, Role);

impl Equivalent<Reference> for Borrowed<'_> {
    fn equivalent(&self, other: &Reference) -> bool {
        self.0 == other.text && self.1 == other.role
    }
}

impl Findings {
    pub fn has_hyperlinks(&self) -> bool {
        (self.references.iter()).any(|it| it.role == Role::Hyperlink)
    }

    pub fn has_changes(&self) -> bool {
        !self.splices.is_empty()
    }

    /// Records the URL that stands in `text[range]`, and returns its reference's number.
    pub fn link(&mut self, text: &str, range: Range<usize>, usage: Usage) -> Option<u32> {
        let is_padding = |character| character <= ' ';
        let padded = &text[range.clone()];
        let start = range.end - padded.trim_start_matches(is_padding).len();
        let url = padded.trim_matches(is_padding);
        let fragment = find_near(b'#', url.as_bytes()).unwrap_or(url.len());
        let tail = match usage {
            Usage::Script => url.find(['?', '#']).unwrap_or(url.len()),
            _ => fragment,
        };
        let (address, end) = (&url[..fragment], start + url.len());
        self.spelled_link(address, start..start + tail, end, usage)
    }

    /// Records `address`, which is spelled some other way in `range`, with a tail up to `end`.
    pub fn spelled_link(
        &mut self,
        address: &str,
        range: Range<usize>,
        end: usize,
        usage: Usage,
    ) -> Option<u32> {
        let is_self_contained =
            |scheme: &str| (SELF_CONTAINED.iter()).any(|known| scheme.eq_ignore_ascii_case(known));
        if address.is_empty() || scheme_of(address).is_some_and(is_self_contained) {
            return None;
        }
        let usage = match (self.setting, usage.role()) {
            (Setting::Comment, Role::Embed) => Usage::Guess,
            (Setting::Comment, Role::Hyperlink) => Usage::Mention,
            _ => usage,
        };
        let role = usage.role();
        let known = self.references.get_index_of(&Borrowed(address, role));
        let reference = known.unwrap_or_else(|| {
            let text = address.to_owned();
            self.references.insert_full(Reference { text, role }).0
        }) as u32;
        let tail = (end - range.end) as u32;
        let link = Change::Link {
            reference,
            usage,
            tail,
        };
        self.change(range, link);
        Some(reference)
    }

    /// Starts a set, which is a picture of its own unless one is given. Returns its number.
    pub fn begin_set(&mut self, kind: SetKind, picture: Option<u32>) -> u32 {
        let set = self.image_sets.len() as u32;
        self.image_sets.push(ImageSet {
            picture: picture.unwrap_or(set),
            kind,
            candidates: Vec::new(),
        });
        set
    }

    /// Comes before the candidate's link is recorded, since both may start at the same place.
    pub fn begin_candidate(&mut self, set: u32) -> PendingCandidate {
        let part = SetPart::Candidate(self.image_sets[set as usize].candidates.len() as u32);
        self.change(0..0, Change::Offer { set, part });
        PendingCandidate {
            set,
            splice: self.splices.len() - 1,
        }
    }

    pub fn end_candidate(
        &mut self,
        pending: PendingCandidate,
        range: Range<usize>,
        reference: Option<u32>,
    ) {
        let splice = &mut self.splices[pending.splice];
        (splice.start, splice.length) = (range.start as u32, range.len() as u32);
        self.image_sets[pending.set as usize]
            .candidates
            .push(reference);
    }

    pub fn replace(&mut self, range: Range<usize>, snippet: Snippet) {
        if self.setting != Setting::Comment {
            self.change(range, Change::Put(snippet));
        }
    }

    pub fn insert(&mut self, at: usize, snippet: Snippet) {
        self.replace(at..at, snippet);
    }

    pub fn change(&mut self, range: Range<usize>, change: Change) {
        self.splices.push(Splice {
            start: range.start as u32,
            length: range.len() as u32,
            change,
        });
    }

    pub fn note(&mut self, oddity: &'static str) {
        if !self.oddities.contains(&oddity) {
            self.oddities.push(oddity);
        }
    }

    /// The reference with this number.
    pub fn reference(&self, number: u32) -> &str {
        &self.references[number as usize].text
    }

    /// Runs `parse` on a part of `text`.
    pub fn within<T>(
        &mut self,
        text: &str,
        range: Range<usize>,
        parse: impl FnOnce(&str, &mut Self) -> T,
    ) -> T {
        let first = self.splices.len();
        let result = parse(&text[range.clone()], self);
        for splice in &mut self.splices[first..] {
            splice.start += range.start as u32;
        }
        result
    }

    /// Runs `parse` on a part of `text`, with its character references decoded.
    pub fn within_escaped<T>(
        &mut self,
        text: &str,
        range: Range<usize>,
        parse: impl FnOnce(&str, &mut Self) -> T,
    ) -> T {
        self.within(text, range, |raw, found| {
            if find_near(b'&', raw.as_bytes()).is_none() {
                return parse(raw, found);
            }
            let (first, value) = (found.splices.len(), Unescaped::new(raw));
            let result = parse(&value.text, found);
            move_back(&mut found.splices[first..], |at| value.raw_offset(at));
            result
        })
    }

    pub fn finish(mut self, source: &Decoded<'_>) -> Parsed {
        if !self.splices.is_sorted_by_key(|splice| splice.start) {
            self.splices.sort_by_key(|splice| splice.start);
        }
        source.move_to_bytes(&mut self.splices);
        if source.lacks_byte_order_mark() {
            let mark = Splice {
                start: 0,
                length: 0,
                change: Change::Put(Snippet::ByteOrderMark),
            };
            self.splices.insert(0, mark);
        }
        Parsed {
            outline: Outline {
                base: self.base,
                references: self.references.into_iter().collect(),
                splices: self.splices,
                image_sets: self.image_sets,
                needs_replay: self.needs_replay,
                may_name_files: super::may_name_files(&source.text),
                is_xml: self.is_xml,
                encoding: (source.encoding != UTF_8).then(|| source.encoding.name().into()),
            },
            title: self.title.filter(|title| !title.is_empty()),
            text: self.has_text.then(|| self.text.finish()),
            oddities: self.oddities,
            own_addresses: self.own_addresses,
        }
    }
}

/// Translates every offset in `splices`.
pub(super) fn move_back(splices: &mut [Splice], mut translate: impl FnMut(usize) -> usize) {
    let mut translate = |offset: u32| translate(offset as usize) as u32;
    for splice in splices {
        let end = splice.start + splice.length;
        splice.start = translate(splice.start);
        splice.length = translate(end).saturating_sub(splice.start);
        if let Change::Link { tail, .. } = &mut splice.change {
            *tail = translate(end + *tail).saturating_sub(splice.start + splice.length);
        }
    }
}
