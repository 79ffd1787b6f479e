//! Reading `<id>-crawler.jsonl`.

use std::fs;

use super::Site;
use crate::error::{AtPath, Error, Result};
use crate::format::{CrawlerRecord, Digest, Snapshot, layout};

impl Site {
    /// The crawler's own records that a snapshot has kept, in order of time.
    pub fn crawler_records(&self, snapshot: &Snapshot) -> Result<Vec<CrawlerRecord>> {
        let Some(expected) = snapshot.crawler_records else {
            return Ok(Vec::new());
        };
        let path = self.path_of(snapshot.id, &layout::crawler_records(snapshot.id));
        let list = fs::read(&path).reading(&path)?;
        if Digest::of(&list) != expected {
            let what = "its bytes are not those that were sealed";
            return Err(Error::damaged_record(&path, what));
        }
        let lines = serde_json::Deserializer::from_slice(&list).into_iter();
        (lines.collect::<Result<_, _>>()).map_err(|cause| Error::damaged_record(&path, cause))
    }
}
