//! A line of `<id>-crawler.jsonl`: something that the crawler wrote about its own work.

use serde::{Deserialize, Serialize};

use super::{Body, MediaType, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CrawlerRecord {
    /// The crawler's name for it, such as `urn:view:https://www.example.com/`.
    pub uri: String,
    pub time: Time,
    #[serde(rename = "type")]
    pub media_type: MediaType,
    pub body: Body,
}

impl CrawlerRecord {
    /// What kind of record it is and, if it is about one page, that page's URL.
    pub fn subject(&self) -> (&str, Option<&str>) {
        let named = self.uri.strip_prefix("urn:");
        match named.and_then(|rest| rest.split_once(':')) {
            Some((kind, page)) if page.starts_with("http") => (kind, Some(page)),
            _ => (self.uri.rsplit('/').next().unwrap_or_default(), None),
        }
    }

    /// The extension of a picture, film or PDF. Every other record is treated as plain text.
    pub fn picture_extension(media_type: &MediaType) -> Option<&'static str> {
        let usual = media_type.extension().usual;
        matches!(
            usual,
            "png" | "jpg" | "gif" | "webp" | "mp4" | "webm" | "pdf"
        )
        .then_some(usual)
    }
}
