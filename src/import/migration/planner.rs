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

use super::shares::{Heading, Line};
use super::unit::{Manifest, SHARES, UNIT};
use super::{Unit, ledger};
use crate::address::SiteName;
use crate::crawl::{CrawlSource, ScannedBody, Shelf, Tag};
use crate::error::{AtPath, Result};
use crate::format::{Digest, Notes};
use crate::import::ImportOptions;
use crate::import::heads::Heads;
use crate::import::sites::Share;
use crate::import::snapshot::Importing;
use crate::reconcile::Got;
use crate::store::{Bytes, Head};

const BODIES: &str = "bodies";
const COPY_PIECE: u64 = 1 << 20;

pub(in crate::import) struct Planner {
    folder: PathBuf,
    /// What any revisit in the sources asks for. `None` if that is not known.
    wanted: Option<HashSet<Tag>>,
    drafts: BTreeMap<SiteName, Draft>,
}

/// A unit so far.
#[derive(Default)]
struct Draft {
    sources: BTreeSet<PathBuf>,
    snapshots: u64,
    captures: u64,
    bytes: u64,
    /// The offsets in its file of bodies.
    copied: HashMap<Digest, u64>,
}

impl Planner {
    pub(super) fn new(folder: PathBuf, wanted: Option<HashSet<Tag>>) -> Result<Self> {
        if folder.exists() {
            fs::remove_dir_all(&folder).writing(&folder)?;
        }
        fs::create_dir(&folder).writing(&folder)?;
        let drafts = BTreeMap::new();
        Ok(Self {
            folder,
            wanted,
            drafts,
        })
    }

    /// Adds a snapshot to its site's unit. False if the site has it already.
    pub fn add(
        &mut self,
        importing: &Importing<'_>,
        share: Share,
        sources: &[CrawlSource],
        notes: Notes,
        heads: &mut Heads,
    ) -> Result<bool> {
        let name = share.name.clone();
        let mut head = heads.take(importing.archive.site(&name)?)?;
        let add = || {
            let lines = self.encode(importing, &share, sources, &notes, &head)?;
            let sizes = share
                .fetched
                .iter()
                .map(|capture| capture.got.answer.body.size);
            let (captures, bytes) = (sizes.len() as u64, sizes.sum::<u64>());
            let Some((snapshot, mut answers)) = importing.describe(share, sources, notes, &head)?
            else {
                return Ok(false);
            };
            let path = file_of(&self.folder, &name, SHARES);
            append_to(&path)?.write_all(&lines).writing(&path)?;
            let draft = self.drafts.entry(name.clone()).or_default();
            draft
                .sources
                .extend(sources.iter().map(|source| source.path.clone()));
            draft.snapshots += 1;
            draft.captures += captures;
            draft.bytes += bytes;

            if let Some(wanted) = &self.wanted {
                let named = importing.options.named_sites()?.into_iter();
                let moves = named
                    .filter(|site| site.continues.is_some())
                    .map(|site| site.host);
                let hosts = Vec::from_iter(snapshot.hosts.iter().cloned().chain(moves));
                ledger::keep_wanted(&mut answers, wanted, &hosts);
            }
            let unwritten = heads.unwritten.entry(name.clone()).or_default();
            ledger::follow(snapshot, answers, &mut head, unwritten);
            Ok(true)
        };
        let outcome = add();
        // Other sites may revisit what this one had before a crawl of it was refused.
        heads.keep(head, true);
        outcome
    }

    fn encode(
        &mut self,
        importing: &Importing<'_>,
        share: &Share,
        sources: &[CrawlSource],
        notes: &Notes,
        head: &Head,
    ) -> Result<Vec<u8>> {
        let copies = Shelf::of_bare_bodies(file_of(&self.folder, &share.name, BODIES));
        let draft = self.drafts.entry(share.name.clone()).or_default();
        let (mut shelves, mut bodies) = (IndexSet::new(), Vec::new());
        for capture in &share.fetched {
            let got = &capture.got;
            let place = match (&got.bytes, got.bytes.as_deferred::<ScannedBody>()) {
                _ if got.answer.body.size == 0 => None,
                (_, Some(scanned)) => Some(scanned.place()),
                (Bytes::Archived(from), _) if from.0.folder() == head.site.folder() => None,
                _ => Some((&copies, draft.copy(got, copies.path())?)),
            };
            bodies.push(place.map(|(shelf, offset)| (shelves.insert_full(shelf).0, offset)));
        }
        let shelves = shelves.into_iter().cloned().collect();
        let heading = Heading::new(
            (importing.crawl, importing.options),
            share,
            sources,
            notes,
            shelves,
        );
        let mut lines = Vec::new();
        write_line(&mut lines, &heading).writing(&self.folder)?;
        for (capture, body) in share.fetched.iter().zip(bodies) {
            write_line(&mut lines, &Line::new(capture, body)).writing(&self.folder)?;
        }
        Ok(lines)
    }

    /// Writes the units, and lists them with the largest first.
    pub(super) fn finish(self, options: &ImportOptions) -> Result<Vec<Unit>> {
        let mut units = Vec::new();
        for (site, draft) in self
            .drafts
            .into_iter()
            .filter(|(_, draft)| draft.snapshots > 0)
        {
            let path = file_of(&self.folder, &site, UNIT);
            let sources = Vec::from_iter(draft.sources);
            let manifest = Manifest::new(site.clone(), sources.clone(), draft.snapshots, options);
            let mut text = Vec::new();
            (write_line(&mut text, &manifest).and_then(|()| fs::write(&path, text)))
                .writing(&path)?;
            units.push(Unit {
                sites: vec![site],
                sources: sources.into_iter().chain([path.clone()]).collect(),
                unit: path,
                snapshots: draft.snapshots,
                captures: draft.captures,
                bytes: draft.bytes,
            });
        }
        units.sort_by_key(|unit| std::cmp::Reverse(unit.bytes));
        Ok(units)
    }
}

impl Draft {
    /// The offset of a body in the unit's file of bodies, to which it is added if need be.
    fn copy(&mut self, got: &Got, path: &Path) -> Result<u64> {
        let sha256 = got.answer.body.sha256;
        if let Some(&offset) = self.copied.get(&sha256) {
            return Ok(offset);
        }
        let mut file = append_to(path)?;
        let offset = file.seek(SeekFrom::End(0)).writing(path)?;
        (got.bytes).for_each_piece(COPY_PIECE, |piece| file.write_all(piece).writing(path))?;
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
