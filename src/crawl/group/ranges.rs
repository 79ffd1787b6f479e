//! Joins the ranges of a file that was fetched in pieces, as browsers do with video.
//!
//! Pieces are joined only if they agree on the file's size and version, and leave no hole.

use std::collections::BTreeMap;

use crate::crawl::block::Block;
use crate::crawl::fields::Fields;
use crate::crawl::http::{Body, ContentRange, Ending};
use crate::crawl::{Capture, Content};
use crate::error::Result;
use crate::format::{Digest, Notes};
use crate::spool::{Spool, Spooled};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Version<'a> {
    url: &'a str,
    post: Option<Digest>,
    size: u64,
    labels: [Option<&'a str>; 3],
}

struct Piece<'a> {
    start: u64,
    bytes: Spooled,
    capture: &'a Capture,
}

/// Adds a whole capture for each file that can be joined, and notes what stays incomplete.
///
/// Joining stops when the files have unpacked to more than `most_unpacked`.
pub(in crate::crawl) fn join(
    captures: &mut Vec<Capture>,
    most_unpacked: u64,
    spool: &Spool,
    notes: &mut Notes,
) -> Result<()> {
    let mut files: BTreeMap<Version<'_>, Vec<Piece<'_>>> = BTreeMap::new();
    for capture in captures.iter() {
        match piece(capture) {
            Some((version, piece)) => files.entry(version).or_default().push(piece),
            None => note_if_incomplete(capture, notes),
        }
    }
    let (mut joined, mut unpacked) = (Vec::new(), 0);
    for (version, mut pieces) in files {
        pieces.sort_by_key(|piece| piece.start);
        let found = match unpacked <= most_unpacked {
            true => whole(&pieces, version.size, spool, &mut unpacked)?,
            false => None,
        };
        match found {
            Some(capture) => joined.push(capture),
            None => (pieces.iter()).for_each(|piece| note_if_incomplete(piece.capture, notes)),
        }
    }
    captures.append(&mut joined);
    Ok(())
}

fn note_if_incomplete(capture: &Capture, notes: &mut Notes) {
    match (&capture.content, capture.status) {
        (Content::CutOff(_) | Content::Fragment(_), 206) => {
            notes.add("only a range of the file was captured", &capture.url);
        }
        (Content::CutOff(_), _) => notes.add("the body is cut off", &capture.url),
        _ => {}
    }
}

fn piece(capture: &Capture) -> Option<(Version<'_>, Piece<'_>)> {
    let header = |name| capture.headers.get(name);
    let (range, payload) = match (&capture.content, capture.status) {
        (Content::CutOff(payload) | Content::Fragment(payload), 206) => {
            (ContentRange::parse(header("Content-Range")?)?, payload)
        }
        // A download that broke off, and may have been resumed.
        (Content::CutOff(payload), 200) if header("Content-Encoding").is_none() => {
            let length = header("Content-Length")?.parse().ok()?;
            let (start, total) = (0, Some(length));
            (
                ContentRange {
                    start,
                    length,
                    total,
                },
                payload,
            )
        }
        _ => return None,
    };
    let version = Version {
        url: capture.url.as_str(),
        post: capture.post,
        size: range.total?,
        labels: ["ETag", "Last-Modified", "Content-Encoding"].map(header),
    };
    let piece = Piece {
        start: range.start,
        bytes: payload.bytes.slice(0, range.length),
        capture,
    };
    Some((version, piece))
}

fn whole(
    pieces: &[Piece<'_>],
    size: u64,
    spool: &Spool,
    unpacked: &mut u64,
) -> Result<Option<Capture>> {
    let (mut covered, mut stretches) = (0, Vec::new());
    for piece in pieces {
        let Some(overlap) = u64::checked_sub(covered, piece.start) else {
            return Ok(None);
        };
        let fresh = piece.bytes.slice(overlap, size - covered);
        covered += fresh.len();
        stretches.push(Block::Spooled(fresh));
    }
    let captures = || pieces.iter().map(|piece| piece.capture);
    let last = captures().max_by_key(|capture| capture.time);
    let Some(last) = last.filter(|_| covered == size && pieces.len() > 1) else {
        return Ok(None);
    };
    let fields: Fields = last.headers.iter().collect();
    let mut fields = fields.without("Content-Range").without("Content-Length");
    fields.push("Content-Length", &size.to_string());
    let body = Body {
        bytes: Block::join(spool, stretches)?,
        ending: Ending::Unmarked,
    };
    let body = body.decode(spool, &fields, unpacked)?;
    if !matches!(body.ending, Ending::Unmarked | Ending::Marked) {
        return Ok(None);
    }
    Ok(Some(Capture {
        status: 200,
        headers: fields.headers(),
        content: Content::Whole(body.bytes.payload(spool)?),
        digests: Vec::new(),
        ..last.clone()
    }))
}
