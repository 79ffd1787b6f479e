//! Finds the images among which a browser chooses, so that it can be offered only those held.

use super::findings::{Findings, Setting};
use super::tag::{Attribute, Tag};
use super::{Change, SetKind, SetPart, Usage, elements, microsyntax};

/// Reads a tag's part of a responsive picture. Returns where the attributes that it read start.
pub(super) fn visit(tag: &Tag<'_>, found: &mut Findings) -> [Option<usize>; 2] {
    let (srcset, src) = match tag.name.as_bytes() {
        _ if found.setting == Setting::Comment => return [None; 2],
        b"picture" => {
            found.open_picture = None;
            return [None; 2];
        }
        b"source" => {
            let srcset = tag.attribute("srcset");
            if let Some(srcset) = &srcset {
                let picture = read_srcset(
                    tag,
                    srcset,
                    Some(SetKind::Source),
                    found.open_picture,
                    found,
                );
                found.open_picture = Some(picture);
            }
            (srcset, None)
        }
        b"img" => {
            let (srcset, open) = (tag.attribute("srcset"), found.open_picture.take());
            let own = (srcset.as_ref()).map(|srcset| read_srcset(tag, srcset, None, open, found));
            let picture = own.or(open);
            let src = picture.and_then(|_| tag.attribute("src"));
            if let Some(src) = &src {
                read_src(tag, src, picture, found);
            }
            (srcset, src)
        }
        b"link" => {
            let srcset = tag.attribute("imagesrcset");
            if let Some(srcset) = &srcset {
                read_srcset(tag, srcset, None, None, found);
            }
            (srcset, None)
        }
        _ => return [None; 2],
    };
    [srcset, src].map(|attribute| Some(attribute?.range.start))
}

fn read_src(tag: &Tag<'_>, src: &Attribute<'_>, picture: Option<u32>, found: &mut Findings) {
    let set = found.begin_set(SetKind::Src, picture);
    let reference = found.within_escaped(tag.source, src.value.clone(), |url, found| {
        let pending = found.begin_candidate(set);
        let reference = found.link(url, 0..url.len(), Usage::Resource);
        found.end_candidate(pending, 0..url.len(), reference);
        reference
    });
    elements::keep_query(src, reference, found);
    mark_attribute(src, set, found);
}

fn mark_attribute(attribute: &Attribute<'_>, set: u32, found: &mut Findings) {
    let (at, part) = (attribute.range.start, SetPart::Attribute);
    found.change(at..at, Change::Offer { set, part });
}

/// With no `kind`, it is the element's own set. Returns the number of its picture.
fn read_srcset(
    tag: &Tag<'_>,
    srcset: &Attribute<'_>,
    kind: Option<SetKind>,
    picture: Option<u32>,
    found: &mut Findings,
) -> u32 {
    let value = &tag.source[srcset.value.clone()];
    let has_widths = microsyntax::candidates(value).any(|(_, rest)| value[rest].contains('w'));
    let set = found.begin_set(kind.unwrap_or(SetKind::Own { has_widths }), picture);
    mark_attribute(srcset, set, found);
    found.within_escaped(tag.source, srcset.value.clone(), |value, found| {
        for (url, rest) in microsyntax::candidates(value) {
            let (pending, whole) = (found.begin_candidate(set), url.start..rest.end);
            let reference = found.link(value, url, Usage::Resource);
            found.end_candidate(pending, whole, reference);
        }
    });
    picture.unwrap_or(set)
}
