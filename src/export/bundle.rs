//! One date as a folder that stands alone.
//!
//! The files of that date are imported afresh, as a site with one snapshot. So every link leads to
//! that date with no script, script-driven pages run as they do in the archive, and nothing from
//! another date can get in. Its viewer is told what the archive knows of each URL, and the new site's
//! own metadata is dropped: the only seal is the archive's, on the cover page.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use rayon::prelude::*;

use super::cover::{self, Exhibit, Item};
use super::dated::Dated;
use super::destination::files_in;
use super::table::{Row, Table, snapshots_up_to};
use super::{ExportOptions, ExportedSite, known, selection};
use crate::address::{Hosts, Key, Names};
use crate::crawl::CrawlSource;
use crate::document::Kind;
use crate::error::{AtPath, Error, Result};
use crate::format::{Coverage, Digest, MediaType, Snapshot, SnapshotId, When, layout};
use crate::history::Moment;
use crate::monitor::{Monitor, Stage};
use crate::snapshot::{self, Belief, Evidence, Overrides, Retold, Share, root};
use crate::spool::Spool;
use crate::store::{
    Archive, Bundled, Bytes, Catalogue, Head, Site, SiteLock, remove_file, remove_tree,
};
use crate::viewer::{check_page, language_of};

/// No site's folder can have this name.
const ORIGINALS: &str = "_originals";
const COPY_PIECE: u64 = 1 << 20;

pub(super) fn write(
    archive: &Archive,
    dated: &[(Site, SnapshotId)],
    options: &ExportOptions,
    folder: &Path,
    monitor: &dyn Monitor,
) -> Result<Vec<ExportedSite>> {
    let bundle = Archive::open_or_new(folder)?;
    // A site that was copied out of its archive still has its language.
    let language = match dated.first() {
        Some((site, _)) => language_of(site)?,
        None => archive.language()?,
    };
    bundle.change_about(|about| about.extend([("language".into(), language.code().into())]))?;
    let mut unmatched: Vec<&String> = options.only.iter().collect();
    let (mut exhibits, mut exported) = (Vec::new(), Vec::new());
    for (site, id) in dated {
        site.refuse_if_named(&[layout::CHECKSUMS, layout::CHECK_PAGE, layout::TABLE])?;
        let (snapshot, mut dated) = (site.snapshot(*id)?, Dated::read(site, *id, options.at)?);
        dated.bring_embeds(&snapshot.hosts)?;
        let catalogue = &mut dated.catalogue;
        let (mut starts, hosts) = (snapshot.seeds.clone(), &snapshot.hosts);
        catalogue.retain(|_, entry| !entry.is_only_suspect());
        let within = (options.only.iter()).map(|typed| selection::prefix_of(hosts, typed));
        let within: Vec<Key> = within.collect::<Result<_>>()?;
        if !within.is_empty() {
            starts = narrow(site, hosts, catalogue, &within)?;
            for (typed, prefix) in options.only.iter().zip(within.chunks(1)) {
                let is_matched = starts.iter().any(|key| selection::is_within(key, prefix));
                unmatched.retain(|other| !is_matched || *other != typed);
            }
        }
        if catalogue.values().any(|entry| entry.stands()) {
            // A crawler's log and pictures would tell of the pages that were not chosen, or
            // that its crawl had yet to reach.
            let has_finished = Moment::of(site, options.at).has_finished(site, *id)?;
            let evidence = match options.only.is_empty() && has_finished {
                true => Evidence::kept_with(&snapshot, site)?,
                false => Vec::new(),
            };
            let known = known::of(site, hosts, &dated, options.at, &options.only, within)?;
            let exhibit = add_site(&bundle, site, &snapshot, known, evidence, &starts, monitor)?;
            exported.push(ExportedSite::new(site, *id, exhibit.items.len())?);
            exhibits.push(exhibit);
        }
    }
    if let Some(prefix) = unmatched.first() {
        let at = options.at;
        return Err(Error::NotFound(format!(
            "no URL starts with {prefix} at {at}. `simarc list --at` shows those that there were"
        )));
    }
    if exhibits.is_empty() {
        return Err(Error::NotFound(format!(
            "the archive has no file at {}",
            options.at
        )));
    }
    root::refresh(&bundle)?;
    strip(folder, &exhibits)?;
    cover::write(folder, &exhibits, options, &archive.about()?, language)?;
    let page = folder.join(layout::CHECK_PAGE);
    fs::write(&page, check_page(language)?).writing(&page)?;
    let rows = exhibits
        .into_iter()
        .flat_map(|exhibit| exhibit.items)
        .map(|item| item.row);
    let (table, path) = (Table(rows.collect()), folder.join(layout::TABLE));
    File::create_new(&path)
        .and_then(|file| table.write_csv(file))
        .writing(&path)?;
    write_checksums(folder, &table)?;
    Ok(exported)
}

/// Keeps the URLs under the prefixes and what they embed. Returns those of the former that stand.
fn narrow(
    site: &Site,
    hosts: &Hosts,
    catalogue: &mut Catalogue,
    prefixes: &[Key],
) -> Result<Vec<Key>> {
    let mut chosen = Vec::new();
    for prefix in prefixes.chunks(1) {
        let standing = catalogue.values().filter(|entry| entry.stands());
        let under = standing.filter(|entry| selection::is_within(&entry.key, prefix));
        chosen.extend(under.map(|entry| entry.key.clone()));
    }
    let kept = selection::with_embedded(site, catalogue, hosts, chosen.clone())?;
    catalogue.retain(|key, _| kept.contains(key) || selection::is_within(key, prefixes));
    Ok(chosen)
}

/// `starts` are the keys at which a reader might begin, the best first.
fn add_site(
    bundle: &Archive,
    site: &Site,
    snapshot: &Snapshot,
    known: Bundled,
    evidence: Vec<Evidence>,
    starts: &[Key],
    monitor: &dyn Monitor,
) -> Result<Exhibit> {
    let (id, seal) = (snapshot.id, site.seal(snapshot.id)?);
    let standing = known.urls.iter().filter(|(_, own)| own.entry.stands());
    let entries =
        &Catalogue::from_iter(standing.map(|(key, own)| (key.clone(), own.entry.clone())));
    let (snapshots, language) = (snapshots_up_to(site, id)?, bundle.language()?);
    let rows: BTreeMap<Key, Row> = (known.urls.iter())
        .filter_map(|(key, own)| {
            Some((
                key.clone(),
                Row::of(&own.entry, own.answering, &snapshots, language)?,
            ))
        })
        .collect();
    let lock = SiteLock::take(bundle, site.name())?;
    let (share, mut head) = (
        Share {
            evidence,
            ..share_of(site, snapshot, seal, entries)
        },
        Head::empty(lock.site()?),
    );
    head.bundled = Some(known);
    snapshot::add(share, &mut head, &lock, &Spool::default(), monitor)?;
    let originals = write_originals(bundle.root(), site, entries, monitor)?;

    let shown = |key: &Key| {
        Some(format!(
            "{}/{}",
            site.name(),
            head.catalogue.get(key)?.file()?.location()
        ))
    };
    // Both have each file, in the order of the keys.
    let items = (rows.into_values().zip(originals)).map(|(row, (key, path))| Item {
        unix: row.captured.unix(),
        earlier: (row.snapshot < id.time()).then(|| row.snapshot.unix()),
        row: Row { path, ..row },
        shown: shown(key),
    });
    let items = items.collect();
    let landing = |key: &Key| {
        let version = bundle.version(
            &entries.get(key)?.answer.url,
            When::LATEST,
            Some(site.name().as_str()),
        );
        Some(version.ok()?.entry).filter(|entry| entry.answer.media_type.is_page())
    };
    let home = starts.iter().chain(entries.keys()).find_map(landing);
    Ok(Exhibit {
        snapshot: snapshot.clone(),
        seal,
        home: home.and_then(|entry| shown(&entry.key)),
        items,
    })
}

/// The files and redirects that stood at `snapshot`, as one complete crawl.
fn share_of(site: &Site, snapshot: &Snapshot, seal: Digest, entries: &Catalogue) -> Share {
    let answers = (entries.values())
        .filter_map(|entry| Retold::behind(entry).fetched(site, snapshot))
        .collect();
    let mut source = CrawlSource::new(site.folder(), 0, seal, seal);
    source.record.name = format!("snapshot {} of the archive", snapshot.id);
    let span = [snapshot.start, snapshot.end];
    Share {
        date: Some(snapshot.id.time()),
        dated: snapshot.is_dated(),
        belief: Belief::Believed,
        sources: vec![source],
        coverage: Coverage::Complete,
        settings: Overrides {
            plain: Some(snapshot.settings.plain),
            search: Some(!snapshot.settings.no_search),
            ..Overrides::default()
        },
        ..Share::new(site.name().clone(), snapshot.hosts.clone(), span, answers)
    }
}

/// Returns the path, from the bundle's folder, of each file's captured bytes.
fn write_originals<'a>(
    folder: &Path,
    site: &Site,
    entries: &'a Catalogue,
    monitor: &dyn Monitor,
) -> Result<Vec<(&'a Key, String)>> {
    let mut names = Names::new(site.name());
    let mut jobs = Vec::new();
    for entry in entries.values().filter(|entry| entry.file().is_some()) {
        // Under its own extension a captured page would open in a browser, and load from the web.
        let media_type = match Kind::of(&entry.answer.media_type) {
            Some(Kind::Html | Kind::Xml | Kind::Css) => &MediaType::TEXT,
            _ => &entry.answer.media_type,
        };
        let path = names.assign(&entry.key, media_type.extension());
        jobs.push((
            &entry.key,
            format!("{ORIGINALS}/{}/{path}", site.name()),
            Bytes::Archived(Box::new((site.clone(), entry.answer.body.clone()))),
        ));
    }
    monitor.begin(Stage::Exporting, jobs.len() as u64);
    jobs.par_iter().try_for_each(|(_, location, bytes)| {
        let path = folder.join(location);
        fs::create_dir_all(path.parent().unwrap_or(folder)).writing(&path)?;
        let mut file = File::create_new(&path).writing(&path)?;
        monitor.advance(1);
        bytes.for_each_piece(COPY_PIECE, |piece| file.write_all(piece).writing(&path))
    })?;
    Ok(jobs
        .into_iter()
        .map(|(key, location, _)| (key, location))
        .collect())
}

/// Takes away what makes the folder an archive.
fn strip(folder: &Path, exhibits: &[Exhibit]) -> Result<()> {
    let sites = exhibits
        .iter()
        .map(|exhibit| folder.join(exhibit.snapshot.site.as_str()));
    for metadata in sites
        .chain([folder.to_owned()])
        .map(|above| above.join(layout::METADATA))
    {
        remove_tree(&metadata).writing(&metadata)?;
    }
    remove_file(&folder.join(layout::README)).writing(folder)
}

/// The one hash that vouches for every file of the bundle in `folder`.
pub(super) fn hash(folder: &Path) -> Result<Digest> {
    let path = folder.join(layout::CHECKSUMS);
    File::open(&path).and_then(Digest::of_stream).reading(&path)
}

/// The captured bytes are listed with the digests that the archive has for them.
fn write_checksums(folder: &Path, table: &Table) -> Result<()> {
    let mut files = files_in(folder).reading(folder)?;
    files.retain(|(_, path)| !path.starts_with(folder.join(ORIGINALS)));
    let hashed = files.into_par_iter().map(|(location, path)| {
        let digest = File::open(&path).and_then(Digest::of_stream);
        Ok((location, digest.reading(&path)?))
    });
    let mut digests: BTreeMap<String, Digest> = hashed.collect::<Result<_>>()?;
    digests.extend(table.0.iter().map(|row| (row.path.clone(), row.sha256)));
    let path = folder.join(layout::CHECKSUMS);
    let mut file = BufWriter::new(File::create_new(&path).writing(&path)?);
    (digests
        .iter()
        .try_for_each(|(location, digest)| writeln!(file, "{digest}  {location}")))
    .and_then(|()| file.flush())
    .writing(&path)
}
