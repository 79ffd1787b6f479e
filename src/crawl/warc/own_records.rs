//! What a crawler writes about its own work: logs, arguments, page lists and screenshots.

use serde::{Deserialize, Serialize};

use super::reader::Record;
use super::response::Response;
use super::secrets;
use crate::crawl::Payload;
use crate::error::Result;
use crate::format::{Body, CrawlerRecord, MediaType, Time};
use crate::spool::{Spool, Spooled};

pub(crate) const WGET: &str = "metadata://gnu.org/software/wget/warc/";
/// How the names begin that Scoop gives its attachments, after `file:///`.
const SCOOP: [&str; 5] = [
    "screenshot",
    "provenance-summary",
    "dom-snapshot",
    "pdf-snapshot",
    "video-extracted",
];
/// A text is searched for secrets in memory.
const LARGEST_TEXT: u64 = 256 << 20;

/// A crawler's record, with its secrets withheld.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OwnRecord {
    pub uri: String,
    pub time: Time,
    pub media_type: MediaType,
    pub size: u64,
    pub payload: Payload,
}

impl OwnRecord {
    pub(super) fn is_named(uri: &str) -> bool {
        let is_scoops = |name: &str| {
            SCOOP.iter().any(|start| name.starts_with(start))
                || (name.ends_with(".pem") && !name.contains('/'))
        };
        uri.starts_with(WGET)
            || uri.starts_with("urn:")
            || uri.strip_prefix("file:///").is_some_and(is_scoops)
    }

    /// `None` if it is too large.
    pub(super) fn of(
        spool: &Spool,
        record: &Record,
        uri: &str,
        time: Option<Time>,
    ) -> Result<Option<Self>> {
        let response = Response::of_record(spool, record)?;
        let stated = response.fields.get("Content-Type");
        let media_type = stated.and_then(MediaType::parse).unwrap_or(MediaType::TEXT);
        let Some(mut payload) = response.content.payload().cloned() else {
            return Ok(None);
        };
        if CrawlerRecord::picture_extension(&media_type).is_none() {
            if payload.bytes.len() > LARGEST_TEXT {
                return Ok(None);
            }
            let text = payload.bytes.to_vec()?;
            let text = match uri.strip_prefix(WGET) {
                Some("wget_arguments.txt") => secrets::outside_arguments(&text),
                Some(_) => secrets::outside_log(&text),
                None if uri.ends_with(":log") => secrets::outside_log(&text),
                None => secrets::outside_urls(&text),
            };
            payload = Payload::new(spool, &text)?;
        }
        Ok(Some(Self {
            uri: String::from_utf8_lossy(&secrets::outside_urls(uri.as_bytes())).into_owned(),
            time: time.unwrap_or(Time::MIN),
            media_type,
            size: payload.bytes.len(),
            payload,
        }))
    }

    pub fn into_parts(self) -> (CrawlerRecord, Spooled) {
        let record = CrawlerRecord {
            uri: self.uri,
            time: self.time,
            media_type: self.media_type,
            body: Body {
                sha256: self.payload.sha256,
                size: self.size,
                place: None,
            },
        };
        (record, self.payload.bytes)
    }
}
