//! Writes each site's shares into the files of its unit.
//!
//! A site has `<site>.shares` and, for bodies that cannot be fetched from a source by their offset,
//! `<site>.bodies`. The `<site>.unit` files come last, so a plan that was interrupted has no units.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use indexmap::IndexSet;
use serde::Serialize;

use super::bodies::BodyFile;
use super::ledger;
use super::scans::Scans;
use super::unit::{BodyPlaces, Manifest, SHARES, UNIT};
use crate::address::{SiteName, Tag};
use crate::error::{AtPath, Result};
use crate::format::{Digest, Notes};
use crate::import::destination::Destination;
use crate::import::heads::Heads;
use crate::import::options::ImportOptions;
use crate::import::run::Run;
use crate::paths::{serialize_path, serialize_paths};
use crate::snapshot::{Draft, Share, SnapshotReport};
use crate::store::{Bytes, Head, remove_tree};

const BODIES: &str = "bodies";
const COPY_PIECE: u64 = 1 << 20;

/// A part of a migration that can be imported at any time, beside others, and more than once.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unit {
    /// The folders of the archive that it writes.
    pub sites: Vec<SiteName>,
    /// What to give [`Archive::import`](crate::Archive::import): the sources of its crawls, and last `unit`.
    #[serde(serialize_with = "serialize_paths")]
    pub sources: Vec<PathBuf>,
    /// The file that says what to take from those sources. It is enough to import this.
    #[serde(serialize_with = "serialize_path")]
    pub unit: PathBuf,
    /// How many snapshots it adds.
    pub snapshots: u64,
    /// How many captures it has.
    pub captures: u64,
    /// The size of their bodies, unpacked.
    pub bytes: u64,
}

pub(super) struct Planner<'a> {
    folder: PathBuf,
    scans: &'a Scans,
    /// What any revisit in the sources asks for. `None` if that is not known.
    wanted: Option<HashSet<Tag>>,
    units: BTreeMap<SiteName, OpenUnit>,
}

/// A unit so far.
#[derive(Default)]
struct OpenUnit {
    sources: BTreeSet<PathBuf>,
    snapshots: u64,
    captures: u64,
    bytes: u64,
    /// The offsets in its file of bodies.
    copied: HashMap<Digest, u64>,
}

impl Destination for Planner<'_> {
    fn add(
        &mut self,
        share: Share,
        heads: &mut Heads,
        run: &Run<'_>,
    ) -> Result<Option<SnapshotReport>> {
        let mut head = heads.take(run.archive.site(&share.site)?)?;
        let outcome = self.add_to_unit(share, &mut head, run);
        // Other sites may revisit what this one had before a crawl of it was refused.
        heads.keep(head, true);
        outcome
    }
}

impl<'a> Planner<'a> {
    pub fn new(folder: PathBuf, scans: &'a Scans, wanted: Option<HashSet<Tag>>) -> Result<Self> {
        if folder.exists() {
            remove_tree(&folder).writing(&folder)?;
        }
        fs::create_dir(&folder).writing(&folder)?;
        Ok(Self {
            folder,
            scans,
            wanted,
            units: BTreeMap::new(),
        })
    }

    fn add_to_unit(
        &mut self,
        share: Share,
        head: &mut Head,
        run: &Run<'_>,
    ) -> Result<Option<SnapshotReport>> {
        let (path, mut lines) = (file_of(&self.folder, &share.site, SHARES), Vec::new());
        write_line(&mut lines, &share).writing(&path)?;
        write_line(&mut lines, &self.place_bodies(&share, head)?).writing(&path)?;
        let sizes = share
            .answers
            .iter()
            .map(|own| own.received.answer.body.size);
        let (captures, bytes) = (sizes.len() as u64, sizes.sum::<u64>());
        let Some(mut draft) = Draft::of(share, head)? else {
            return Ok(None);
        };
        append_to(&path)?.write_all(&lines).writing(&path)?;
        let unit = self.units.entry(draft.snapshot.site.clone()).or_default();
        unit.sources.extend(draft.sources.clone());
        unit.snapshots += 1;
        unit.captures += captures;
        unit.bytes += bytes;

        if let Some(wanted) = &self.wanted {
            let moved = run.named.iter().filter(|site| site.continues.is_some());
            let hosts = draft
                .snapshot
                .hosts
                .iter()
                .chain(moved.map(|site| &site.host));
            ledger::keep_wanted(&mut draft.answers, wanted, &Vec::from_iter(hosts.cloned()));
        }
        draft.snapshot.notes = Notes::default();
        let report = SnapshotReport::of(&draft.snapshot, draft.sources.clone(), Default::default());
        ledger::follow(draft, head);
        Ok(Some(report))
    }

    /// Says where the unit will find each body, and copies those that it could not find otherwise.
    fn place_bodies(&mut self, share: &Share, head: &Head) -> Result<BodyPlaces> {
        let copies = BodyFile {
            path: file_of(&self.folder, &share.site, BODIES),
            layout: None,
        };
        let unit = self.units.entry(share.site.clone()).or_default();
        let (mut files, mut places) = (IndexSet::new(), Vec::new());
        for (body, bytes) in share.bodies() {
            let place = match (bytes, self.scans.origin_of(bytes)) {
                _ if body.size == 0 => None,
                (_, Some((scan, offset))) => Some((scan.bodies.clone(), offset)),
                (Bytes::Archived(from), _) if from.0.folder() == head.site.folder() => None,
                _ => Some((copies.clone(), unit.copy(body.sha256, bytes, &copies.path)?)),
            };
            places.push(place.map(|(file, offset)| (files.insert_full(file).0, offset)));
        }
        let files = files.into_iter().collect();
        Ok(BodyPlaces { files, places })
    }

    /// Writes the units, and lists them with the largest first.
    pub fn finish(self, options: &ImportOptions) -> Result<Vec<Unit>> {
        let mut units = Vec::new();
        for (site, unit) in self
            .units
            .into_iter()
            .filter(|(_, unit)| unit.snapshots > 0)
        {
            let path = file_of(&self.folder, &site, UNIT);
            let sources = Vec::from_iter(unit.sources);
            let manifest = Manifest::new(site.clone(), sources.clone(), unit.snapshots, options);
            let mut text = Vec::new();
            (write_line(&mut text, &manifest).and_then(|()| fs::write(&path, text)))
                .writing(&path)?;
            units.push(Unit {
                sites: vec![site],
                sources: sources.into_iter().chain([path.clone()]).collect(),
                unit: path,
                snapshots: unit.snapshots,
                captures: unit.captures,
                bytes: unit.bytes,
            });
        }
        units.sort_by_key(|unit| std::cmp::Reverse(unit.bytes));
        Ok(units)
    }
}

impl OpenUnit {
    /// The offset of a body in the unit's file of bodies, to which it is added if need be.
    fn copy(&mut self, sha256: Digest, bytes: &Bytes, path: &Path) -> Result<u64> {
        if let Some(&offset) = self.copied.get(&sha256) {
            return Ok(offset);
        }
        let mut file = append_to(path)?;
        let offset = file.seek(SeekFrom::End(0)).writing(path)?;
        bytes.for_each_piece(COPY_PIECE, |piece| file.write_all(piece).writing(path))?;
        self.copied.insert(sha256, offset);
        Ok(offset)
    }
}

fn file_of(folder: &Path, site: &SiteName, extension: &str) -> PathBuf {
    folder.join(format!("{site}.{extension}"))
}

fn append_to(path: &Path) -> Result<File> {
    File::options()
        .create(true)
        .append(true)
        .open(path)
        .writing(path)
}

fn write_line(out: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}
