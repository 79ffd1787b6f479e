//! A crawler's own records on their way into a snapshot.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::address::{matches_any, web_url};
use crate::crawl::OwnRecord;
use crate::error::Result;
use crate::format::{CrawlerRecord, Digest, Place, Snapshot};
use crate::spool::Spool;
use crate::store::{Bytes, Originals, Site};

const EXCLUDED: &str = "[excluded]";

/// A URL, or a file's name or link that may stand for one.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"https?://[^\s"<>‘’]+|(?:[\w.-]+(?::\d+)?)?/[^\s"<>‘’]*"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// A crawler's record, with its bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub record: CrawlerRecord,
    #[serde(skip)]
    pub bytes: Bytes,
}

impl From<OwnRecord> for Evidence {
    fn from(own: OwnRecord) -> Self {
        let (record, bytes) = own.into_parts();
        let bytes = Bytes::Spooled(bytes);
        Self { record, bytes }
    }
}

impl Evidence {
    /// What a snapshot has kept. The bodies stay in `site` until they are read.
    pub fn kept_with(snapshot: &Snapshot, site: &Site) -> Result<Vec<Self>> {
        let of = |mut record: CrawlerRecord| {
            let bytes = Bytes::Archived(Box::new((site.clone(), record.body.clone())));
            record.body.place = None;
            Self { record, bytes }
        };
        Ok(site
            .crawler_records(snapshot)?
            .into_iter()
            .map(of)
            .collect())
    }
}

/// Adds the bodies to a snapshot's volumes, and returns the lines that name them.
pub(super) fn store(
    mut all: Vec<Evidence>,
    exclude: &[Regex],
    originals: &mut Originals<'_>,
    spool: &Spool,
) -> Result<Vec<CrawlerRecord>> {
    let order = |own: &Evidence| {
        let record = &own.record;
        (record.time, record.uri.clone(), record.body.sha256)
    };
    all.sort_by_cached_key(order);
    all.dedup_by_key(|own| order(own));
    let mut places: HashMap<Digest, Option<Place>> = HashMap::default();
    let mut lines = Vec::new();
    for Evidence { mut record, bytes } in all {
        let is_excluded = |text: &str| matches_any(exclude, text);
        let cleared = match exclude.is_empty() {
            true => None,
            false => log_without(&record, &bytes, &is_excluded)?,
        };
        let body = &mut record.body;
        if let Some(text) = &cleared {
            (body.sha256, body.size) = (Digest::of(text), text.len() as u64);
        }
        body.place = match (places.get(&body.sha256), cleared) {
            (Some(place), _) => place.clone(),
            (None, Some(text)) => {
                originals.add_stream(body, &Bytes::Spooled(spool.put(text.as_bytes())?))?
            }
            (None, None) => originals.add_stream(body, &bytes)?,
        };
        places.insert(body.sha256, body.place.clone());
        lines.push(record);
    }
    Ok(lines)
}

/// A crawler's record without what it says of some URLs. `None` if it says nothing of them.
pub(crate) fn log_without(
    record: &CrawlerRecord,
    bytes: &Bytes,
    is_excluded: &dyn Fn(&str) -> bool,
) -> Result<Option<String>> {
    if CrawlerRecord::picture_extension(&record.media_type).is_some() {
        return Ok(None);
    }
    let bytes = bytes.to_vec()?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(Some(without_excluded(&text, is_excluded)).filter(|own| *own != text))
}

/// The text without what it says of excluded URLs.
fn without_excluded(text: &str, matches: &dyn Fn(&str) -> bool) -> String {
    let url_of = |text: &str| web_url(text.replace("[withheld]@", "").parse().ok()?);
    let mut kept = String::new();
    // In wget's log, a line with the time and a URL opens all that concerns that URL.
    let mut fetching: Option<Url> = None;
    for line in text.split_inclusive('\n') {
        if let Some((_, url)) = line.split_once("--  ").filter(|_| line.starts_with("--")) {
            fetching = url.split_whitespace().last().and_then(url_of);
        } else if line.starts_with("FINISHED --") {
            fetching = None;
        } else if fetching.as_ref().is_some_and(|url| matches(url.as_str())) {
            continue;
        }
        let is_excluded = |address: &str| {
            let address = address.trim_end_matches(['\'', ')', ',']);
            // Wget names a saved file by its URL without the scheme.
            let named =
                ["", "http://", "https://"].map(|start| url_of(&format!("{start}{address}")));
            let linked = fetching.as_ref().and_then(|base| base.join(address).ok());
            (named.into_iter().chain([linked]).flatten()).any(|url| matches(url.as_str()))
        };
        let location = line.trim_start().strip_prefix("Location: ");
        let location = location.and_then(|rest| rest.split_whitespace().next());
        let line = ADDRESS.replace_all(line, |found: &Captures<'_>| match is_excluded(&found[0]) {
            true => EXCLUDED.to_owned(),
            false => found[0].to_owned(),
        });
        match matches(line.trim_end()) || location.is_some_and(is_excluded) {
            true => kept.extend([EXCLUDED, "\n"]),
            false => kept.push_str(&line),
        }
    }
    kept
}
