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
use crate::history::{Reason, worded_suspicion};
use crate::language::Language;
use crate::store::About;
use crate::viewer::render;

/// A longer table is slow to open and to print, and goes on in further parts.
const ROWS_IN_PART: usize = 2000;
/// The stylesheet that takes away the warning to unpack.
const UNPACKED: &str = "_unpacked.css";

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
    /// When it was captured.
    pub unix: i64,
    /// The earlier snapshot that answers for it, if the crawl of the date was still running.
    pub earlier: Option<i64>,
    /// The browsable file, from the bundle's folder.
    pub shown: Option<String>,
}

pub(super) fn write(
    folder: &Path,
    exhibits: &[Exhibit],
    options: &ExportOptions,
    about: &About,
    language: Language,
) -> Result<()> {
    let write_file = |name: &str, text: &str| {
        let path = folder.join(name);
        fs::write(&path, text).writing(&path)
    };
    let items: Vec<&Item> = exhibits.iter().flat_map(|exhibit| &exhibit.items).collect();
    let sources: BTreeSet<_> = (items.iter().map(|item| &item.row))
        .filter_map(|row| Some((&row.source, row.source_sha256?)))
        .collect();
    let sites = exhibits
        .iter()
        .map(|exhibit| describe(exhibit, folder, options, language));
    let sites: Vec<_> = sites.collect();
    let parts = items.len().div_ceil(ROWS_IN_PART).max(1);
    let names: Vec<String> = (1..=parts).map(name_of_part).collect();
    let asked = (options.at != When::LATEST).then(|| options.at.end().unix());
    for (index, name) in names.iter().enumerate() {
        let first = index * ROWS_IN_PART;
        let context = context! {
            about => Serde(about),
            unpacked => UNPACKED,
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
        write_file(name, &render(language, "cover.html", context)?)?;
    }
    write_file(UNPACKED, ".packed { display: none; }\n")?;
    let to_cover = render(language, "to-cover.html", context! {})?;
    exhibits.iter().try_for_each(|exhibit| {
        let site = &exhibit.snapshot.site;
        write_file(&format!("{site}/{}", layout::START_PAGE), &to_cover)
    })
}

fn name_of_part(number: usize) -> String {
    match number {
        1 => layout::START_PAGE.to_owned(),
        _ => format!("_cover-{number}.html"),
    }
}

fn describe(
    exhibit: &Exhibit,
    folder: &Path,
    options: &ExportOptions,
    language: Language,
) -> minijinja::Value {
    let (snapshot, at) = (&exhibit.snapshot, options.at);
    let rows = || exhibit.items.iter().map(|item| &item.row);
    let viewer = format!("{}/{}", snapshot.site, layout::VIEWER);
    let search = format!("{viewer}/search.html");
    let has_records = folder.join(&viewer).join("crawler").exists();
    let suspect = snapshot
        .suspect
        .as_ref()
        .map(|own| match options.only.is_empty() {
            true => worded_suspicion(language, own),
            // Its example may be a page that was left out.
            false => Reason::suspect(own.sign).phrase_in(language),
        });
    context! {
        name => snapshot.hosts.iter().next().map_or(snapshot.site.as_str(), |host| host.as_str()),
        id => snapshot.id.time().unix(),
        start => snapshot.start.unix(),
        end => snapshot.end.unix(),
        is_dated => snapshot.is_dated(),
        meta => Serde(&snapshot.meta),
        suspect,
        records => has_records.then(|| format!("{viewer}/changes/{}.html#record", snapshot.id)),
        label => Serde(&snapshot.label),
        is_partial => snapshot.coverage == Coverage::Partial,
        seal => Serde(exhibit.seal),
        home => Serde(&exhibit.home),
        search => Serde(folder.join(&search).exists().then_some(search)),
        files => exhibit.items.len(),
        noted => rows().filter(|row| !row.note.is_empty()).count(),
        earlier => exhibit.items.iter().filter(|item| item.earlier.is_some()).count(),
        late => rows().filter(|row| row.captured > at.end()).count(),
    }
}
