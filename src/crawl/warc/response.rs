//! The status, headers and body in a `response`, `resource` or `revisit` record.

use super::digests;
use super::reader::Record;
use super::values::{parse_date, parse_url};
use crate::crawl::block::Block;
use crate::crawl::fields::{Fields, LONGEST_HEAD};
use crate::crawl::http::{Body, ContentRange, Ending, HttpHead};
use crate::crawl::{Content, Payload, Revisit};
use crate::error::Result;
use crate::format::{Notes, RecordedDigest};
use crate::spool::Spool;

pub(in crate::crawl) struct Response {
    pub status: u16,
    pub fields: Fields,
    pub content: Content,
    pub digests: Vec<RecordedDigest>,
    /// What to note about it.
    pub oddity: Option<&'static str>,
    /// How many bytes decoding the body gave.
    pub unpacked: u64,
}

impl Response {
    /// No answer, or one of which only the status is known.
    pub(super) fn failed(spool: &Spool, status: u16, oddity: Option<&'static str>) -> Result<Self> {
        Ok(Self {
            status,
            fields: Fields::default(),
            content: Content::Whole(Payload::new(spool, &[])?),
            digests: Vec::new(),
            oddity,
            unpacked: 0,
        })
    }

    /// Reads a `response` or `resource` record.
    pub fn of_record(spool: &Spool, record: &Record) -> Result<Self> {
        Self::keeping(spool, record, |body| body.payload(spool))
    }

    /// The same, with `keep` to put the decoded body somewhere.
    pub(super) fn keeping(
        spool: &Spool,
        record: &Record,
        keep: impl FnOnce(&Block) -> Result<Payload>,
    ) -> Result<Self> {
        let own_type = record.fields.get("Content-Type").unwrap_or_default();
        let is_response = (record.fields.get("WARC-Type"))
            .is_some_and(|kind| kind.eq_ignore_ascii_case("response"));
        let head = match is_response {
            true => record.block.with_start(LONGEST_HEAD + 1, HttpHead::parse)?,
            false => None,
        };
        let head = match head {
            Some(head) if head.length > LONGEST_HEAD => {
                return Self::failed(spool, 0, Some(Notes::HEADERS_TOO_LONG));
            }
            Some(head) if head.status == 304 => {
                return Ok(Self::revisit(&record.fields, Some(head), true));
            }
            Some(head) => head,
            None if is_response && (record.block.is_empty() || record.is_cut) => {
                return Self::failed(spool, 0, Some("no answer in the response record"));
            }
            // A resource, or a response in HTTP/0.9.
            None => {
                let mut fields = Fields::default();
                if own_type.contains('/') && !own_type.starts_with("application/http") {
                    fields.push("Content-Type", own_type);
                }
                HttpHead {
                    status: 200,
                    fields,
                    length: 0,
                }
            }
        };
        Self::with_body(spool, record, head, keep)
    }

    fn with_body(
        spool: &Spool,
        record: &Record,
        mut head: HttpHead,
        keep: impl FnOnce(&Block) -> Result<Payload>,
    ) -> Result<Self> {
        let stored = record.block.skip(head.length as u64);
        let body = Body::unframe(spool, &head.fields, &stored)?;
        let unframed = body.bytes.clone();
        let range = content_range(&head);
        let is_piece = head.status == 206 && !range.is_some_and(ContentRange::is_everything);
        let mut unpacked = 0;
        // A range is a piece of the encoded body, so it is decoded only once it is joined.
        let body = match is_piece {
            true => body,
            false => body.decode(spool, &head.fields, &mut unpacked)?,
        };
        let is_cut = record.is_cut
            || record.fields.get("WARC-Truncated").is_some()
            || body.ending == Ending::CutOff
            || (body.ending == Ending::Unmarked && falls_short(&head, &body.bytes));
        let payload = keep(&body.bytes)?;

        let digests = recorded(&record.fields, "WARC-Payload-Digest");
        let is_wrong = if record.is_cut {
            false
        } else if digests.is_empty() {
            let of_block = recorded(&record.fields, "WARC-Block-Digest");
            digests::are_wrong(&of_block, &[&record.block], None)?
        } else {
            let mut readings = vec![&unframed, &stored, &body.bytes];
            readings.dedup_by_key(|bytes| bytes.len());
            digests::are_wrong(&digests, &readings, Some(&payload))?
        };
        let mut oddity = is_wrong.then_some("kept, though its recorded digest is wrong");

        let is_encoded = head.fields.get("Content-Encoding").is_some();
        let is_start = range.is_some_and(|range| range.start == 0) && !is_encoded;
        let content = match body.ending {
            Ending::Undecodable(why) => {
                oddity = Some(why);
                Content::Fragment(payload)
            }
            _ if is_piece && !is_start => Content::Fragment(payload),
            _ if is_piece || is_cut => Content::CutOff(payload),
            _ => Content::Whole(payload),
        };
        if head.status == 206 && matches!(content, Content::Whole(_)) {
            head.status = 200;
        }
        Ok(Self {
            status: head.status,
            fields: head.fields,
            content,
            digests,
            oddity,
            unpacked,
        })
    }

    /// Reads a `revisit` record, unless its profile is unknown.
    pub(super) fn of_revisit(spool: &Spool, record: &Record) -> Result<Option<Self>> {
        let profile = record.fields.get("WARC-Profile").unwrap_or_default();
        let not_modified = profile.contains("server-not-modified");
        if !(not_modified || profile.is_empty() || profile.contains("identical-payload-digest")) {
            return Ok(None);
        }
        let head = record.block.with_start(LONGEST_HEAD, HttpHead::parse)?;
        let mut answer = Self::revisit(&record.fields, head, not_modified);
        // A repeat of an empty body must not pass for a repeat of what the URL last held.
        let names_nothing = answer.digests.is_empty()
            && !recorded(&record.fields, "WARC-Payload-Digest").is_empty();
        let promises_nothing = answer.fields.number("Content-Length").unwrap_or(0) == 0;
        if names_nothing && promises_nothing && !not_modified && !matches!(answer.status, 0 | 304) {
            answer.content = Content::Whole(Payload::new(spool, &[])?);
        }
        Ok(Some(answer))
    }

    fn revisit(record: &Fields, head: Option<HttpHead>, not_modified: bool) -> Self {
        let (status, fields) = match head {
            Some(head) if content_range(&head).is_some_and(ContentRange::is_everything) => {
                (200, head.fields)
            }
            Some(head) => (head.status, head.fields),
            None => (0, Fields::default()),
        };
        let mut digests = recorded(record, "WARC-Payload-Digest");
        digests.retain(|digest| !digest.is_of_nothing());
        let original_date = record.get("WARC-Refers-To-Date").and_then(parse_date);
        let revisit = Revisit {
            not_modified: not_modified || status == 304,
            original_url: record.get("WARC-Refers-To-Target-URI").and_then(parse_url),
            original_time: original_date.map(|date| date.start()),
        };
        Self {
            status,
            fields,
            content: Content::Revisit(Box::new(revisit)),
            digests,
            oddity: None,
            unpacked: 0,
        }
    }
}

fn recorded(fields: &Fields, name: &str) -> Vec<RecordedDigest> {
    fields.all(name).filter_map(RecordedDigest::parse).collect()
}

fn content_range(head: &HttpHead) -> Option<ContentRange> {
    let value = head.fields.get("Content-Range");
    ContentRange::parse(value.filter(|_| head.status == 206)?)
}

/// Whether the connection ended early, which not every crawler marks.
fn falls_short(head: &HttpHead, body: &Block) -> bool {
    // `X-Orig-Content-Encoding` and the like: the stated length is that of other bytes.
    let was_encoded = head.fields.iter().any(|(name, value)| {
        let name = name.to_ascii_lowercase();
        (name.ends_with("content-encoding") || name.ends_with("transfer-encoding"))
            && !value.eq_ignore_ascii_case("identity")
    });
    // Browsers do not read the body of a redirect.
    let has_body = !matches!(head.status, 0..200 | 204 | 300..400);
    let promised = (head.fields.number("Content-Length"))
        .or_else(|| content_range(head).map(|range| range.length));
    has_body && !was_encoded && promised.is_some_and(|promised| body.len() < promised)
}
