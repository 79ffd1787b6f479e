//! Copies of a crawler's own records that a reader can open: plain text and pictures, never markup.
//!
//! Browsertrix writes records for every page, so texts of one kind are joined into a few files.

use std::collections::BTreeMap;
use std::io::{self, Write};

use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::format::CrawlerRecord;
use crate::history::clip;
use crate::store::Update;
use crate::viewer::templates::Pages;

const FULL_FILE: u64 = 1 << 20;
const MOST_IN_REPORT: usize = 16;
const MOST_IN_LIST: usize = 1000;
const LONGEST_LABEL: usize = 200;

#[derive(Serialize)]
pub(super) struct Link {
    label: String,
    /// From the site's folder.
    location: String,
}

/// Writes the copies, and returns the report's links: to them, or to lists of them.
pub(super) fn write(update: &Update<'_>, pages: &Pages<'_>) -> Result<Vec<Link>> {
    let records = update.site.crawler_records(update.snapshot)?;
    let files = files_of(&records);
    let mut lists = Vec::new();
    for (list, files) in files.chunks(MOST_IN_LIST).enumerate() {
        let folder = format!("_viewer/crawler/{}-{}", update.snapshot.id, list + 1);
        let copies = (files.iter().zip(1..))
            .map(|(records, number)| copy(update, records, &format!("{folder}/{number}")));
        let links: Vec<Link> = copies.collect::<Result<_>>()?;
        if list == 0 && links.len() <= MOST_IN_REPORT {
            return Ok(links);
        }
        let (location, first) = (format!("{folder}/index.html"), list * MOST_IN_LIST);
        let range = json!({ "from": first + 1, "to": first + links.len() });
        let label = update.language.say("records.files", &range);
        let id = update.snapshot.id.to_string();
        let context = context! { id, label => label.clone(), links => Serde(links) };
        pages.write(&location, "crawler.html", context)?;
        lists.push(Link { label, location });
    }
    Ok(lists)
}

/// The records of each file.
fn files_of(records: &[CrawlerRecord]) -> Vec<Vec<&CrawlerRecord>> {
    let mut files: Vec<Vec<&CrawlerRecord>> = Vec::new();
    // By kind, the file that takes the next text, and its size so far.
    let mut open: BTreeMap<&str, (usize, u64)> = BTreeMap::new();
    for record in records {
        let (kind, page) = record.subject();
        if page.is_none() || CrawlerRecord::picture_extension(&record.media_type).is_some() {
            files.push(vec![record]);
            continue;
        }
        let (file, size) = open.entry(kind).or_insert((0, FULL_FILE));
        if *size >= FULL_FILE {
            (*file, *size) = (files.len(), 0);
            files.push(Vec::new());
        }
        *size += record.body.size;
        files[*file].push(record);
    }
    files
}

fn copy(update: &Update<'_>, records: &[&CrawlerRecord], stem: &str) -> Result<Link> {
    let picture = CrawlerRecord::picture_extension(&records[0].media_type);
    let location = format!("{stem}.{}", picture.unwrap_or("txt"));
    update.files.stream_derived(&location, |file| {
        for record in records {
            if picture.is_none() {
                // The byte-order mark tells a browser the encoding, and keeps it from guessing a type.
                write!(file, "\u{feff}== {} at {}\n\n", record.uri, record.time)?;
            }
            let body = update.site.open_body(&record.body);
            io::copy(&mut body.map_err(io::Error::other)?, file)?;
            if picture.is_none() {
                writeln!(file, "\n")?;
            }
        }
        Ok(())
    })?;
    let label = match (records[0].subject(), records.len()) {
        ((kind, None), _) => kind.to_owned(),
        ((kind, Some(page)), count) => {
            let values = json!({ "kind": kind, "count": count, "page": page });
            update.language.say("records.of-pages", &values)
        }
    };
    let label = clip(&label, LONGEST_LABEL);
    Ok(Link { label, location })
}
