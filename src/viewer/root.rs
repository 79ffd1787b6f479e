//! The archive's start page, and the list by which one site's resolver finds another.

use std::path::Path;

use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use super::assets::STYLESHEET;
use super::check::check_page;
use super::templates::{json, render};
use crate::address::{Hosts, SiteName};
use crate::error::Result;
use crate::format::{Digest, SnapshotId, layout};
use crate::history::worded_suspicion;
use crate::language::Language;
use crate::store::{Archive, MAKER, Site};

#[derive(Serialize)]
struct Neighbour<'a> {
    name: &'a SiteName,
    hosts: &'a Hosts,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    site: Neighbour<'a>,
    snapshots: usize,
    first: SnapshotId,
    last: SnapshotId,
    files: u64,
    /// Why the latest crawl is not believed.
    suspect: Option<String>,
}

impl<'a> Row<'a> {
    fn of(language: Language, site: &'a Site) -> Option<Self> {
        let newest = site.newest()?;
        let counts = newest.counts;
        Some(Self {
            site: Neighbour {
                name: site.name(),
                hosts: &newest.hosts,
            },
            snapshots: site.ids().len(),
            first: *site.ids().first()?,
            last: newest.id,
            files: counts.added + counts.changed + counts.unchanged + counts.unconfirmed,
            suspect: newest
                .suspect
                .as_ref()
                .map(|own| worded_suspicion(language, own)),
        })
    }
}

const FIXED_FILES: &[(&str, &str)] = &[
    (".sim/format.md", include_str!("../../spec/format.md")),
    (".sim/pages.md", include_str!("../../spec/pages.md")),
    (".sim/viewer.md", include_str!("../../spec/viewer.md")),
];

/// Says, in a line for each of the root's files, a digest of what it was made from and by. A file
/// that differs from what the record gives is altered if its line is up to date, and else only old.
pub(crate) const ROOT_ORIGINS: &str = ".sim/origins.txt";

/// The files in an archive's root that a reader may open.
pub(crate) fn root_names() -> impl Iterator<Item = &'static str> {
    let made = [
        layout::README,
        layout::SITE_LIST,
        layout::START_PAGE,
        layout::CHECK_PAGE,
    ];
    FIXED_FILES.iter().map(|(name, _)| *name).chain(made)
}

/// Whether the archive is a copy that was made to be handed over, with a manifest and a check page.
pub(crate) fn has_check_page(root: &Path) -> bool {
    [layout::CHECKSUMS, layout::CHECK_PAGE]
        .iter()
        .all(|name| root.join(name).is_file())
}

/// The name and content of each derived file in the archive's root, in the order of writing.
pub(crate) fn root_files(archive: &Archive) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let (sites, language) = (archive.sites()?, archive.language()?);
    let rows: Vec<Row<'_>> = sites
        .iter()
        .filter_map(|site| Row::of(language, site))
        .collect();
    let neighbours: Vec<_> = rows.iter().map(|row| &row.site).collect();
    let list = format!("SIM.sites({});\n", json(&neighbours));
    let stylesheet = Value::from_safe_string(STYLESHEET.to_owned());
    let has_search = |site: &&Site| site.newest().is_some_and(|own| !own.settings.no_search);
    let searchable = sites
        .iter()
        .find(has_search)
        .map(|site| site.name().as_str());
    let about = archive.about()?;
    let origin = |name: &str| {
        let sources = match name {
            layout::START_PAGE => json(&(&about, searchable, &rows)),
            layout::SITE_LIST => json(&neighbours),
            _ => language.code().to_owned(),
        };
        format!("{} {name}\n", Digest::of(format!("{MAKER} {sources}")))
    };
    let origins: String = root_names().map(origin).collect();
    let about = Serde(about);
    let page = render(
        language,
        "root.html",
        context! { about, searchable, sites => Serde(rows), stylesheet },
    )?;
    let readme = render(language, "README.txt", context! {})? + "\n";
    let made = [
        (layout::README, &*readme),
        (layout::SITE_LIST, &*list),
        (layout::START_PAGE, &*page),
    ];
    let check = has_check_page(archive.root())
        .then(|| check_page(language))
        .transpose()?;
    let files = (FIXED_FILES.iter().copied().chain(made))
        .chain(check.as_deref().map(|page| (layout::CHECK_PAGE, page)))
        .chain([(ROOT_ORIGINS, &*origins)]);
    Ok(files.map(|(name, text)| (name, text.into())).collect())
}
