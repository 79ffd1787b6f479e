//! The scripts, the stylesheet, and the pages whose content a script fills in.
//!
//! A browser on `file://` loads no modules. So each script is its source files, one after the
//! other, in a function of their own.

use minijinja::context;
use serde::Serialize;

use super::shards::Shards;
use super::templates::{Pages, embedded, json};
use crate::address::{Hosts, Key, LIKENESS_RULES, LikenessRules};
use crate::error::Result;
use crate::format::{MOST_REDIRECTS, Removal, SnapshotId, layout};
use crate::language::{Language, Messages};
use crate::store::Update;

pub(super) const STYLESHEET: &str = embedded![
    "styles/base.css",
    "styles/history.css",
    "styles/side-by-side.css"
];
const BANNER_STYLESHEET: &str = embedded!["styles/banner.css"];
/// Loaded by every stored page, and by the viewer's own pages.
const RUNTIME: &str = embedded![
    "sim/dom.js",
    "sim/key.js",
    "sim/dates.js",
    "sim/messages.js",
    "sim/readable.js",
    "sim/table.js",
    "sim/likeness.js",
    "sim/links.js",
    "sim/text.js",
    "sim/statements.js",
    "sim/missing.js",
    "sim/scripts.js",
    "sim/stand-ins.js",
    "sim/pictures.js",
    "sim/print.js",
    "sim/clearance.js",
    "sim/find.js",
    "sim/marks.js",
    "sim/banner.js",
    "sim/main.js",
];
const PAGE_SCRIPT: &str = embedded![
    "pages/versions.js",
    "pages/taken-out.js",
    "pages/names.js",
    "pages/near.js",
    "pages/asked-date.js",
    "pages/missing.js",
    "pages/go.js",
    "pages/history.js",
    "pages/diff.js",
    "pages/side-by-side.js",
    "pages/compare.js",
    "pages/listing.js",
    "pages/main.js",
];

/// `Site` in `sim.d.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SiteData<'a> {
    snapshots: &'a [SnapshotId],
    /// For each snapshot, the seconds until all of it counts.
    durations: Vec<i64>,
    /// The site's hosts from each snapshot on which they changed.
    hosts: Vec<(SnapshotId, &'a Hosts)>,
    /// The start and number of each shard.
    shards: Vec<(&'a str, u32)>,
    /// Stored pages have no script of ours.
    plain: bool,
    replay_everywhere: bool,
    most_redirects: usize,
    likeness: &'a LikenessRules,
    language: Language,
    messages: &'a Messages,
    banner_style: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    bundle: Option<BundleData<'a>>,
}

/// `Bundle` in `sim.d.ts`.
#[derive(Serialize)]
struct BundleData<'a> {
    date: SnapshotId,
    only: &'a [String],
    within: &'a [Key],
}

/// `PURGED` in `pages/purged.d.ts`.
#[derive(Serialize)]
struct PurgedData {
    removals: Vec<Removal>,
    marks: Vec<String>,
}

pub(super) fn write(
    update: &Update<'_>,
    pages: &Pages<'_>,
    shards: &Shards,
    replay_everywhere: bool,
) -> Result<()> {
    let snapshots = update.snapshots.iter();
    let mut hosts: Vec<_> = snapshots.map(|it| (it.id, &it.hosts)).collect();
    hosts.dedup_by_key(|(_, hosts)| *hosts);
    let ranges = shards.ranges.iter();
    let site = json(&SiteData {
        snapshots: update.site.ids(),
        durations: (update.snapshots.iter())
            .map(|own| own.finish().unix() - own.id.time().unix())
            .collect(),
        hosts,
        shards: ranges.map(|range| (&*range.start, range.number)).collect(),
        plain: update.snapshot.settings.plain,
        replay_everywhere,
        most_redirects: MOST_REDIRECTS,
        likeness: &LIKENESS_RULES,
        language: update.language,
        messages: update.language.messages(),
        banner_style: BANNER_STYLESHEET,
        bundle: update.bundled.map(|own| BundleData {
            date: update.snapshot.id,
            only: &own.only,
            within: &own.within,
        }),
    });
    let runtime = format!("(SITE => {{\n'use strict';\n{RUNTIME}}})({site});\n");
    let purged = json(&match update.bundled {
        Some(own) => PurgedData {
            removals: own.removals.clone(),
            marks: own.marks.clone(),
        },
        None => PurgedData {
            removals: update.site.removals()?,
            marks: Vec::from_iter(update.site.redactor()?.0.into_iter().map(|own| own.mark)),
        },
    });
    let script = format!("(PURGED => {{\n'use strict';\n{PAGE_SCRIPT}}})({purged});\n");
    let files = update.files;
    files.write_derived(layout::RUNTIME, runtime.as_bytes())?;
    files.write_derived("_viewer/viewer.js", script.as_bytes())?;
    files.write_derived("_viewer/viewer.css", STYLESHEET.as_bytes())?;
    pages.write("_viewer/compare.html", "compare.html", context! {})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_read_the_same_in_a_page_of_any_encoding() {
        assert!(RUNTIME.is_ascii() && PAGE_SCRIPT.is_ascii());
    }
}
