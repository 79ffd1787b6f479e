//! A site's snapshots, and its files at a date.

use std::path::PathBuf;

use serde::Serialize;

use super::{Caveat, Moment, Standing};
use crate::address::{Host, SiteName};
use crate::error::{Error, Result};
use crate::format::{Counts, Coverage, Digest, Entry, SnapshotId, Time, When};
use crate::language::Language;
use crate::store::{Archive, Site};

/// One snapshot of one site.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SnapshotInfo {
    /// The site's folder.
    pub site: SiteName,
    /// The snapshot's folder.
    pub id: SnapshotId,
    /// When the crawl began.
    pub date: Time,
    /// The name that the archivist gave it.
    pub label: Option<String>,
    /// Facts that the archivist recorded with it.
    pub meta: std::collections::BTreeMap<String, String>,
    /// What it means that the crawl lacks a URL.
    pub coverage: Coverage,
    /// Why its crawl is not believed, if it is not.
    pub suspect: Option<String>,
    /// How it compares with the snapshot before.
    #[serde(flatten)]
    pub counts: Counts,
    /// The digest that covers this snapshot and all before it.
    pub seal: Digest,
}

/// What one URL showed at some date.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileInfo {
    /// The site's folder.
    pub site: SiteName,
    /// The URL as it was captured.
    pub url: String,
    /// The stored file, from the site's folder, such as `1420106400/index.html`.
    pub path: String,
    /// The media type.
    #[serde(rename = "type")]
    pub media_type: String,
    /// The size of the captured bytes.
    pub size: u64,
    /// The digest of the captured bytes. The stored file differs from them in its links.
    pub sha256: Digest,
    /// When these bytes were first captured.
    pub captured: Time,
    /// Whether the crawl of the date asked for found them again.
    pub confirmed: bool,
    /// Whether the crawler got only the start of the file.
    pub cut_off: bool,
    /// Whether the archivist has taken a text out of it, so that its bytes are not as captured.
    pub redacted: bool,
    /// Where the stored file is on this machine.
    #[serde(skip)]
    pub file: PathBuf,
}

impl FileInfo {
    pub(crate) fn of(site: &Site, entry: &Entry) -> Option<Self> {
        let (file, answer) = (entry.file()?, &entry.answer);
        let standing = Standing::of(entry);
        Some(Self {
            site: site.name().clone(),
            url: answer.url.to_string(),
            path: file.location(),
            media_type: answer.media_type.to_string(),
            size: answer.body.size,
            sha256: answer.body.sha256,
            captured: answer.time,
            confirmed: standing.doubt.is_none(),
            cut_off: standing.caveats.contains(&Caveat::CutOff),
            redacted: answer.redacted,
            file: site.path_of(file.folder, &file.location()),
        })
    }
}

impl Archive {
    /// The snapshots of one site or of all, by site and then oldest first.
    pub fn snapshots(&self, site: Option<&str>) -> Result<Vec<SnapshotInfo>> {
        let mut rows = Vec::new();
        for site in self.select(site)? {
            for snapshot in site.snapshots()? {
                rows.push(SnapshotInfo {
                    site: site.name().clone(),
                    id: snapshot.id,
                    date: snapshot.id.time(),
                    suspect: snapshot
                        .suspect
                        .as_ref()
                        .map(|own| super::worded_suspicion(Language::ENGLISH, own)),
                    label: snapshot.label,
                    meta: snapshot.meta,
                    coverage: snapshot.coverage,
                    counts: snapshot.counts,
                    seal: site.seal(snapshot.id)?,
                });
            }
        }
        Ok(rows)
    }

    /// The files that one site, or every site, had at a date.
    pub fn files(&self, site: Option<&str>, when: When) -> Result<Vec<FileInfo>> {
        let mut rows = Vec::new();
        for (site, _) in self.select_at(site, when)? {
            let catalogue = Moment::of(&site, when).catalogue(&site)?;
            rows.extend(
                catalogue
                    .values()
                    .filter_map(|entry| FileInfo::of(&site, entry)),
            );
        }
        Ok(rows)
    }

    /// The sites with an import that was interrupted after its commit point. The next import or
    /// reindex finishes it. Until then the site is read as it was before, or after.
    pub fn pending_imports(&self) -> Result<Vec<SiteName>> {
        let mut names = self.site_names()?;
        names.retain(|name| {
            self.folder_of(name)
                .join(crate::format::layout::COMMIT)
                .exists()
        });
        Ok(names)
    }

    /// The site that the user named, by folder, host or URL, or else all sites.
    pub(crate) fn select(&self, typed: Option<&str>) -> Result<Vec<Site>> {
        let Some(typed) = typed else {
            return self.sites();
        };
        let names = self.site_names()?;
        if let Some(name) = names.iter().find(|name| name.as_str() == typed.trim()) {
            return Ok(vec![self.site(name)?]);
        }
        let host = Host::parse_typed(typed)?;
        let site = self.site_of(&host)?.ok_or_else(|| {
            let nearest = nearest(host.as_str(), names.iter().map(SiteName::as_str));
            Error::NotFound(format!("the archive has no site {host}{nearest}"))
        })?;
        Ok(vec![site])
    }

    /// As [`Self::select`], for a command that works on one site.
    pub(crate) fn select_one(&self, typed: Option<&str>) -> Result<Site> {
        let sites = self.select(typed)?;
        let [site] = sites.try_into().map_err(|sites: Vec<Site>| {
            let names: Vec<&str> = sites
                .iter()
                .take(10)
                .map(|site| site.name().as_str())
                .collect();
            let (count, names) = (sites.len(), names.join(", "));
            Error::NotFound(format!(
                "the archive has {count} sites. Choose one with --site: {names}"
            ))
        })?;
        Ok(site)
    }

    /// As [`Self::select`], keeping the sites that had a snapshot by `when`.
    pub(crate) fn select_at(
        &self,
        typed: Option<&str>,
        when: When,
    ) -> Result<Vec<(Site, SnapshotId)>> {
        let sites = self.select(typed)?;
        let first = sites
            .iter()
            .filter_map(|site| site.ids().first())
            .min()
            .copied();
        let dated = sites
            .into_iter()
            .filter_map(|site| site.id_at(when).map(|id| (site, id)));
        let dated: Vec<_> = dated.collect();
        match first {
            Some(first) if dated.is_empty() => Err(too_early(when, first)),
            _ => Ok(dated),
        }
    }
}

pub(super) fn too_early(when: When, first: SnapshotId) -> Error {
    let first = first.time();
    Error::NotFound(format!(
        "there is no snapshot at or before {when}. The first is of {first}"
    ))
}

/// A sentence that offers the candidates most like `typed`, or nothing if none is like it.
pub(super) fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    let tolerance = 2 + typed.len() / 8;
    let typed = typed.to_ascii_lowercase();
    let mut near: Vec<(usize, &str)> = candidates
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= tolerance)
        .map(|candidate| {
            (
                strsim::osa_distance(&typed, &candidate.to_ascii_lowercase()),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= tolerance)
        .collect();
    near.sort_unstable();
    let names: Vec<&str> = near.iter().take(3).map(|(_, name)| *name).collect();
    match names[..] {
        [] => String::new(),
        _ => format!(". Did you mean {}?", names.join(" or ")),
    }
}
