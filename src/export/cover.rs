//! A bundle's cover: what it is, where it came from, and a row for each file. It needs no script.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::ExportOptions;
use super::table::Row;
use crate::error::{AtPath, Result};
use crate::format::{Coverage, Digest, Snapshot, When, layout};
use crate::viewer::{embedded, render};

/// A longer table is slow to open and to print, and goes on in further parts.
const ROWS_IN_PART: usize = 2000;

/// One site of a bundle.
pub(super) struct Exhibit {
    /// The archive's snapshot, and its seal.
    pub snapshot: Snapshot,
    pub seal: Digest,
    /// The page to begin at, from the bundle's folder.
    pub home: Option<String>,
    pub items: Vec<Item>,
}

#[derive(Serialize)]
pub(super) struct Item {
    #[serde(flatten)]
    pub row: Row,
    /// The browsable file, from the bundle's folder.
    pub shown: Option<String>,
}

pub(super) fn write(folder: &Path, exhibits: &[Exhibit], options: &ExportOptions) -> Result<()> {
    let items: Vec<&Item> = exhibits.iter().flat_map(|exhibit| &exhibit.items).collect();
    let sources: BTreeSet<_> = (items.iter().map(|item| &item.row))
        .filter_map(|row| Some((&row.source, row.source_sha256?)))
        .collect();
    let sites = exhibits
        .iter()
        .map(|exhibit| describe(exhibit, folder, options.at));
    let sites: Vec<_> = sites.collect();
    let parts = items.len().div_ceil(ROWS_IN_PART).max(1);
    let names: Vec<String> = (1..=parts).map(name_of_part).collect();
    let asked = (options.at != When::LATEST).then(|| options.at.end());
    for (index, name) in names.iter().enumerate() {
        let first = index * ROWS_IN_PART;
        let context = context! {
            sites => sites.clone(),
            asked => Serde(asked),
            only => Serde(&options.only),
            sources => Serde(&sources),
            parts => Serde(&names),
            part => index + 1,
            first,
            items => Serde(&items[first..items.len().min(first + ROWS_IN_PART)]),
            software => concat!("simarc ", env!("CARGO_PKG_VERSION")),
        };
        let path = folder.join(name);
        fs::write(
            &path,
            render(crate::history::Language::ENGLISH, "cover.html", context)?,
        )
        .writing(&path)?;
    }
    // A timeline of one snapshot would pass for the site's whole history.
    exhibits.iter().try_for_each(|exhibit| {
        let path = folder
            .join(exhibit.snapshot.site.as_str())
            .join(layout::START_PAGE);
        fs::write(&path, embedded!("to-cover.html")).writing(&path)
    })
}

fn name_of_part(number: usize) -> String {
    match number {
        1 => layout::START_PAGE.to_owned(),
        _ => format!("_cover-{number}.html"),
    }
}

fn describe(exhibit: &Exhibit, folder: &Path, at: When) -> minijinja::Value {
    let snapshot = &exhibit.snapshot;
    let rows = || exhibit.items.iter().map(|item| &item.row);
    let search = format!("{}/{}/search.html", snapshot.site, layout::VIEWER);
    context! {
        name => snapshot.hosts.iter().next().map_or(snapshot.site.as_str(), |host| host.as_str()),
        id => Serde(snapshot.id),
        began => snapshot.id.time().unix(),
        start => Serde(snapshot.start),
        end => Serde(snapshot.end),
        label => Serde(&snapshot.label),
        is_partial => snapshot.coverage == Coverage::Partial,
        seal => Serde(exhibit.seal),
        home => Serde(&exhibit.home),
        search => Serde(folder.join(&search).exists().then_some(search)),
        files => exhibit.items.len(),
        noted => rows().filter(|row| !row.note.is_empty()).count(),
        earlier => rows().filter(|row| row.snapshot < snapshot.id.time()).count(),
        late => rows().filter(|row| row.captured > at.end()).count(),
    }
}
