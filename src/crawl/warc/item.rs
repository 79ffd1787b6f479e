//! What one record means, as far as that can be told without the others.
//!
//! This is the costly step, and it runs on any thread.

use url::Url;

use super::contents::{Segment, WarcCapture};
use super::folded;
use super::held::Rereadable;
use super::info::Info;
use super::own_records::OwnRecord;
use super::reader::Record;
use super::response::Response;
use super::values::{parse_date, parse_url, subject, unbracketed};
use crate::address::Tag;
use crate::crawl::Capture;
use crate::crawl::block::Block;
use crate::crawl::fields::{Fields, LONGEST_HEAD};
use crate::crawl::http::{self, Body};
use crate::error::Result;
use crate::format::{Digest, Time, When};
use crate::spool::{Spool, spool_error};

pub(super) const PROBE: &str = "left out, the answer to a request such as HEAD";

fn id_tag(id: &str) -> Tag {
    Tag::of(id.trim_matches(['<', '>']))
}

/// What ties a request to its response.
pub(super) struct Ties {
    pub id: Option<Tag>,
    pub concurrent: Vec<Tag>,
    pub url: Tag,
}

pub(super) struct Request {
    pub ties: Ties,
    pub post: Option<Digest>,
    pub referrer: Option<Box<Url>>,
    /// Its method is one whose answer is not the content, such as `HEAD`.
    pub is_probe: bool,
}

pub(super) struct Item {
    pub time: Option<Time>,
    pub offset: u64,
    pub meaning: Meaning,
    /// How many bytes decoding its body gave.
    pub unpacked: u64,
}

pub(super) enum Meaning {
    Info(Box<Info>),
    Request(Request),
    /// When the item has no time, the capture's is yet to be filled in.
    Capture(Box<WarcCapture>, Ties, Option<&'static str>),
    Continuation(Box<Segment>),
    Seed(Url),
    Own(Box<OwnRecord>),
    /// Why, and which.
    LeftOut(String, String),
    Nothing,
}

impl Item {
    pub fn of(spool: &Spool, record: Record, file: Option<&Rereadable<'_>>) -> Result<Self> {
        let fields = &record.fields;
        let date = fields.get("WARC-Date").and_then(parse_date);
        let mut time = date.map(When::start);
        let kind = (fields.get("WARC-Type").unwrap_or_default()).to_ascii_lowercase();
        let target = fields.get("WARC-Target-URI").unwrap_or_default();
        let left_out = |why: &str| Meaning::LeftOut(format!("left out, {why}"), subject(target));
        let mut unpacked = 0;
        let mut captured = |url, answer: Response| {
            unpacked = answer.unpacked;
            // A date such as `2014-01` is less exact than the server's, if the two agree.
            if date.is_none_or(|date| date.start() < date.end()) {
                let served = answer.fields.get("Date").and_then(http::date);
                let agrees =
                    |time: &Time| date.is_none_or(|d| (d.start()..=d.end()).contains(time));
                time = served.filter(agrees).or(time);
            }
            capture(spool, &record, url, time, answer)
        };
        let meaning = match (&*kind, parse_url(target)) {
            ("warcinfo", _) => {
                let file_name = fields.get("WARC-Filename");
                Meaning::Info(Box::new(Info::of(&block_fields(&record)?, file_name)))
            }
            ("continuation", _) => match segment(spool, &record, "WARC-Segment-Origin-ID")? {
                Some(segment) => Meaning::Continuation(segment),
                None => left_out("a segment with no origin or number"),
            },
            ("request", Some(_)) => Meaning::Request(request(spool, &record)?),
            ("metadata", Some(url)) => match fields.get("Sim-Failed-Status").map(str::parse) {
                Some(Ok(status)) => captured(url, Response::failed(spool, status, None)?)?,
                // Heritrix labels its seeds.
                _ if block_fields(&record)?.get("seed").is_some() => Meaning::Seed(url),
                _ => Meaning::Nothing,
            },
            ("response" | "resource" | "metadata", None)
                if OwnRecord::is_named(unbracketed(target)) =>
            {
                match OwnRecord::of(spool, &record, unbracketed(target), time)? {
                    Some(own) => Meaning::Own(Box::new(own)),
                    None => left_out("a crawler's own text over the limit of 256 MiB"),
                }
            }
            ("request" | "metadata", None) => Meaning::Nothing,
            ("response" | "resource" | "revisit", None) => left_out("not a web address"),
            ("response" | "resource", Some(url)) if is_segment(fields) => {
                let is_cut = true;
                let first = Record {
                    is_cut,
                    ..record.clone()
                };
                captured(url, Response::of_record(spool, &first)?)?
            }
            ("response" | "resource", Some(url)) => {
                let answer = match file {
                    Some(file) => file.response(spool, &record, &url),
                    None => Response::of_record(spool, &record),
                };
                captured(url, answer?)?
            }
            ("revisit", Some(url)) => match Response::of_revisit(spool, &record)? {
                Some(answer) => captured(url, answer)?,
                None => left_out("a revisit of an unknown profile"),
            },
            ("conversion", _) => left_out("a converted copy"),
            _ => left_out("a record of an unknown type"),
        };
        Ok(Self {
            time,
            offset: record.offset,
            meaning,
            unpacked,
        })
    }
}

fn capture(
    spool: &Spool,
    record: &Record,
    url: Url,
    time: Option<Time>,
    answer: Response,
) -> Result<Meaning> {
    let fields = &record.fields;
    let ties = ties(fields);
    let (url, folded) = match folded::request_in(&url) {
        Some((url, method, body)) if has_body(method.as_bytes()) => (url, Some(Digest::of(body))),
        Some((url, method, _)) if is_probe(method.as_bytes()) => {
            return Ok(Meaning::LeftOut(PROBE.to_owned(), url.into()));
        }
        _ => (url, None),
    };
    let capture = Capture {
        url,
        time: time.unwrap_or(Time::MIN),
        post: (fields.get("Sim-Post-Digest"))
            .and_then(|digest| digest.parse().ok())
            .or(folded),
        referrer: None,
        status: answer.status,
        headers: answer.fields.headers(),
        guessed: false,
        fetched_size: fields.number("Sim-Fetched-Size"),
        content: answer.content,
        digests: answer.digests,
        source: 0,
        offset: record.offset,
    };
    let entry = WarcCapture {
        capture,
        id: ties.id,
        refers_to: fields.get("WARC-Refers-To").map(id_tag),
        first_segment: segment(spool, record, "WARC-Record-ID")?,
    };
    Ok(Meaning::Capture(Box::new(entry), ties, answer.oddity))
}

fn is_segment(fields: &Fields) -> bool {
    fields.get("WARC-Segment-Number").is_some()
}

/// Keeps a segment until the crawl's other files have been read.
fn segment(spool: &Spool, record: &Record, origin_field: &str) -> Result<Option<Box<Segment>>> {
    let number = record.fields.number("WARC-Segment-Number");
    let Some((number, origin)) = number.zip(record.fields.get(origin_field)) else {
        return Ok(None);
    };
    let block = Block::Spooled(record.block.spooled(spool)?);
    Ok(Some(Box::new(Segment {
        origin: id_tag(origin),
        number,
        record: Record {
            block,
            ..record.clone()
        },
    })))
}

fn request(spool: &Spool, record: &Record) -> Result<Request> {
    let (method, fields, length) = record.block.with_start(LONGEST_HEAD, |message| {
        let (first_line, fields, length) = http::split_head(message);
        let method = first_line.split(u8::is_ascii_whitespace).next();
        let method = method.unwrap_or_default().to_ascii_uppercase();
        (method, fields, length)
    })?;
    let mut post = None;
    if has_body(&method) {
        let body = Body::unframe(spool, &fields, &record.block.skip(length as u64))?;
        post = Some(Digest::of_stream(body.bytes.reader()).map_err(spool_error)?);
    }
    Ok(Request {
        ties: ties(&record.fields),
        post,
        referrer: fields.get("Referer").and_then(parse_url).map(Box::new),
        is_probe: is_probe(&method),
    })
}

fn has_body(method: &[u8]) -> bool {
    matches!(method, b"POST" | b"PUT" | b"PATCH" | b"QUERY")
}

fn is_probe(method: &[u8]) -> bool {
    matches!(
        method,
        b"HEAD" | b"OPTIONS" | b"DELETE" | b"TRACE" | b"CONNECT"
    )
}

fn ties(fields: &Fields) -> Ties {
    Ties {
        id: fields.get("WARC-Record-ID").map(id_tag),
        concurrent: fields.all("WARC-Concurrent-To").map(id_tag).collect(),
        url: Tag::of(fields.get("WARC-Target-URI")),
    }
}

fn block_fields(record: &Record) -> Result<Fields> {
    record.block.with_start(LONGEST_HEAD, Fields::parse)
}
