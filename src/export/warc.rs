//! Writes sites' histories as one WARC 1.1 file.
//!
//! Each snapshot is a `warcinfo` record and its captures. A site's body is written once, and is a
//! `revisit` after that. Each record is a gzip member of its own, as replay tools require.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use foldhash::HashMap;
use rayon::prelude::*;

use super::warc_captures::{ExportedCapture, Outcome, captures};
use super::warc_record::push_field;
use super::{ExportedSite, http, write_warc_record};
use crate::error::{AtPath, Result};
use crate::format::{Body, Coverage, CrawlerRecord, Digest, Snapshot, SnapshotId, Time, When};
use crate::history::Moment;
use crate::monitor::{Monitor, Stage};
use crate::store::{Catalogue, FullCatalogue, Site};

const REVISIT_PROFILE: &str = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest";
/// Records are compressed side by side, this many at a time, if their bodies are this small.
const CHUNK: usize = 64;
const LARGEST_BUFFERED: u64 = 1 << 20;

struct Record<'a> {
    kind: &'static str,
    fields: Vec<(&'static str, String)>,
    /// The block is this text and then the body.
    text: String,
    body: Option<&'a Body>,
}

/// The record that holds a body.
struct Original {
    id: String,
    url: Arc<str>,
    time: Time,
}

struct Writer<'a> {
    site: &'a Site,
    path: &'a Path,
    is_compressed: bool,
}

pub(super) fn write(
    dated: &[(Site, SnapshotId)],
    when: When,
    path: &Path,
    is_compressed: bool,
    monitor: &dyn Monitor,
) -> Result<Vec<ExportedSite>> {
    let mut out = BufWriter::with_capacity(1 << 18, File::create_new(path).writing(path)?);
    let snapshots = dated
        .iter()
        .map(|(site, last)| site.ids_up_to(*last).len() as u64);
    monitor.begin(Stage::Exporting, snapshots.sum());
    let mut exported = Vec::new();
    for (site, last) in dated {
        site.check_chain(*last)?;
        let moment = Moment::of(site, when);
        let writer = Writer {
            site,
            path,
            is_compressed,
        };
        let (mut catalogue, mut originals, mut count) =
            (FullCatalogue::default(), HashMap::default(), 0);
        for &id in site.ids_up_to(*last) {
            let (mut snapshot, seal) = (site.snapshot(id)?, site.seal(id)?);
            let has_finished = moment.has_finished(site, id)?;
            if !has_finished {
                // What its crawl had yet to reach must not pass for deleted.
                snapshot.coverage = Coverage::Partial;
            }
            catalogue.advance(site, &[id])?;
            writer.write(&warcinfo(&snapshot, seal, &catalogue.entries)?, &mut out)?;
            for chunk in captures(site, &catalogue.entries, &snapshot, moment)?.chunks(CHUNK) {
                let records = chunk.iter().flat_map(|exported| {
                    count += 1;
                    let ids = [0, count].map(|number| record_id(seal, number));
                    let request = post_request(exported, seal, count);
                    std::iter::once(capture(exported, ids, &mut originals)).chain(request)
                });
                writer.write_chunk(&records.collect::<Vec<_>>(), &mut out)?;
            }
            // A crawler's own records tell of its whole crawl.
            let records = has_finished.then(|| site.crawler_records(&snapshot));
            for (number, own) in records.transpose()?.iter().flatten().enumerate() {
                writer.write(&resource(own, seal, number), &mut out)?;
            }
            monitor.advance(1);
        }
        exported.push(ExportedSite::new(site, *last, count)?);
    }
    out.flush().writing(path)?;
    Ok(exported)
}

impl Writer<'_> {
    fn write_chunk(&self, records: &[Record<'_>], out: &mut impl Write) -> Result<()> {
        let encode = |record: &Record<'_>| {
            let is_small = record.body.is_none_or(|body| body.size <= LARGEST_BUFFERED);
            let mut bytes = Vec::new();
            (is_small.then(|| self.write(record, &mut bytes).map(|()| bytes))).transpose()
        };
        let encoded: Vec<_> = records.par_iter().map(encode).collect::<Result<_>>()?;
        (records.iter().zip(encoded)).try_for_each(|(record, bytes)| match bytes {
            Some(bytes) => out.write_all(&bytes).writing(self.path),
            None => self.write(record, out),
        })
    }

    fn write(&self, record: &Record<'_>, out: &mut impl Write) -> Result<()> {
        let fields: Vec<_> = record
            .fields
            .iter()
            .map(|(name, value)| (*name, &**value))
            .collect();
        let mut body = Watched {
            stream: match record.body {
                Some(body) => self.site.open_body(body)?,
                None => Box::new(io::empty()),
            },
            has_failed: false,
        };
        let length = record.text.len() as u64 + record.body.map_or(0, |body| body.size);
        let block = record.text.as_bytes().chain(&mut body);
        let written = if self.is_compressed {
            let mut member = GzEncoder::new(out, Compression::default());
            write_warc_record(&mut member, record.kind, &fields, length, block)
                .and_then(|()| member.try_finish())
        } else {
            write_warc_record(out, record.kind, &fields, length, block)
        };
        match (written, record.body) {
            (Err(cause), Some(unread)) if body.has_failed => {
                Err(self.site.body_error(unread, cause))
            }
            (written, _) => written.writing(self.path),
        }
    }
}

/// Tells a failure to read the archive from a failure to write the export.
struct Watched {
    stream: Box<dyn Read + Send>,
    has_failed: bool,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream
            .read(buffer)
            .inspect_err(|_| self.has_failed = true)
    }
}

fn warcinfo(snapshot: &Snapshot, seal: Digest, entries: &Catalogue) -> Result<Record<'static>> {
    let hosts: Vec<&str> = snapshot.hosts.iter().map(|host| host.as_str()).collect();
    let coverage = match snapshot.coverage {
        Coverage::Linked => "linked",
        Coverage::Partial => "partial",
        Coverage::Complete => "complete",
    };
    let mut text = String::new();
    let mut field = |name, value: &str| push_field(&mut text, name, value);
    field("software", concat!("simarc ", env!("CARGO_PKG_VERSION")));
    field("format", "WARC File Format 1.1");
    field("sim-site", super::named_after(snapshot)?.as_str());
    field("sim-hosts", &hosts.join(" "));
    field("sim-date", &snapshot.id.time().to_string());
    field("sim-coverage", coverage);
    if let Some(suspicion) = &snapshot.suspect {
        field("sim-suspect", &serde_json::json!(suspicion).to_string());
    }
    snapshot.trusted.then(|| field("sim-trusted", "true"));
    field("sim-seal", &seal.to_string());
    (snapshot.label.iter()).for_each(|label| field("sim-label", label));
    for url in snapshot
        .seeds
        .iter()
        .filter_map(|seed| Some(&entries.get(seed)?.answer.url))
    {
        field("sim-seed", url);
    }
    let fields = vec![
        ("WARC-Record-ID", record_id(seal, 0)),
        ("WARC-Date", snapshot.start.to_string()),
        ("Content-Type", "application/warc-fields".to_owned()),
    ];
    Ok(Record {
        kind: "warcinfo",
        fields,
        text,
        body: None,
    })
}

fn capture<'a>(
    exported: &ExportedCapture<'a>,
    [warcinfo_id, id]: [String; 2],
    originals: &mut HashMap<Digest, Original>,
) -> Record<'a> {
    let &ExportedCapture {
        key,
        url,
        answer,
        time,
        outcome,
    } = exported;
    let mut fields = vec![
        ("WARC-Record-ID", id.clone()),
        ("WARC-Warcinfo-ID", warcinfo_id),
        ("WARC-Date", time.to_string()),
        ("WARC-Target-URI", url.to_string()),
    ];
    fields.extend((key.parts().post).map(|digest| ("Sim-Post-Digest", digest.to_owned())));
    let (redirect, is_repeat) = match outcome {
        Outcome::Answered {
            redirect,
            is_repeat,
        } => (redirect, is_repeat),
        Outcome::Failed(status) => {
            fields.push(("Sim-Failed-Status", status.to_string()));
            return Record {
                kind: "metadata",
                fields,
                text: String::new(),
                body: None,
            };
        }
    };
    let body = &answer.body;
    fields.push((
        "Content-Type",
        "application/http; msgtype=response".to_owned(),
    ));
    // A part of one file can equal the whole of another, and must not be taken for its original.
    let digest = (!answer.cut_off).then(|| format!("sha256:{}", body.sha256));
    fields.extend(digest.map(|digest| ("WARC-Payload-Digest", digest)));
    fields.extend(is_repeat.then(|| ("Sim-Unchanged-Since", answer.time.to_string())));
    fields.extend(
        answer
            .cut_off
            .then(|| ("WARC-Truncated", "unspecified".to_owned())),
    );
    fields.extend(
        answer
            .fetched_size()
            .map(|size| ("Sim-Fetched-Size", size.to_string())),
    );
    fields.extend((answer.redacted).then(|| ("Sim-Redacted", "true".to_owned())));
    let text = http::head(answer, redirect, is_repeat);
    // On a revisit, readers take neither an empty digest nor `WARC-Truncated` at its word.
    let can_be_shared = body.size > 0 && !answer.cut_off;
    if let Some(original) = originals.get(&body.sha256).filter(|_| can_be_shared) {
        fields.extend([
            ("WARC-Profile", REVISIT_PROFILE.to_owned()),
            ("WARC-Refers-To", original.id.clone()),
            ("WARC-Refers-To-Target-URI", original.url.to_string()),
            ("WARC-Refers-To-Date", original.time.to_string()),
        ]);
        return Record {
            kind: "revisit",
            fields,
            text,
            body: None,
        };
    }
    // Replay tools look an original up as a GET, so they would not find the answer to a POST.
    if can_be_shared && key.parts().post.is_none() {
        let url = Arc::clone(url);
        originals.insert(body.sha256, Original { id, url, time });
    }
    Record {
        kind: "response",
        fields,
        text,
        body: Some(body),
    }
}

fn resource(own: &CrawlerRecord, seal: Digest, number: usize) -> Record<'_> {
    Record {
        kind: "resource",
        fields: vec![
            (
                "WARC-Record-ID",
                record_id(seal, format!("{number} crawler")),
            ),
            ("WARC-Warcinfo-ID", record_id(seal, 0)),
            ("WARC-Date", own.time.to_string()),
            ("WARC-Target-URI", own.uri.clone()),
            ("WARC-Payload-Digest", format!("sha256:{}", own.body.sha256)),
            ("Content-Type", own.media_type.to_string()),
        ],
        text: String::new(),
        body: Some(&own.body),
    }
}

/// Without it, replay tools would give the answer to a POST to someone who asks for the page.
fn post_request(
    exported: &ExportedCapture<'_>,
    seal: Digest,
    number: usize,
) -> Option<Record<'static>> {
    let is_answered = matches!(exported.outcome, Outcome::Answered { .. });
    exported.key.parts().post.filter(|_| is_answered)?;
    Some(Record {
        kind: "request",
        fields: vec![
            (
                "WARC-Record-ID",
                record_id(seal, format!("{number} request")),
            ),
            ("WARC-Concurrent-To", record_id(seal, number)),
            ("WARC-Date", exported.time.to_string()),
            ("WARC-Target-URI", exported.url.to_string()),
            // The archive has only the digest of what was sent.
            ("WARC-Truncated", "unspecified".to_owned()),
            (
                "Content-Type",
                "application/http; msgtype=request".to_owned(),
            ),
        ],
        text: format!("POST {} HTTP/1.1\r\n\r\n", exported.url),
        body: None,
    })
}

/// A name-based UUID (RFC 9562, version 8), so that the same archive gives the same file.
fn record_id(seal: Digest, name: impl Display) -> String {
    let hex = Digest::of(format!("{seal} {name}")).to_string();
    let groups = [
        &hex[..8],
        &hex[8..12],
        &hex[12..15],
        &hex[15..18],
        &hex[18..30],
    ];
    let [a, b, c, d, e] = groups;
    format!("<urn:uuid:{a}-{b}-8{c}-8{d}-{e}>")
}
