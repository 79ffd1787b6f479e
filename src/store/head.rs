//! All that the next import needs to know about a site's past.

use std::io::{self, Write};

use rayon::prelude::*;

use super::past::Past;
use super::{Bytes, Catalogue, Change, LinkGraph, Site, Snapshots, Transaction, Unwritten, cache};
use crate::address::{ArchivePath, Key, Names};
use crate::error::Result;
use crate::format::{
    Answer, Body, Digest, Entry, Headers, MediaType, RecordedDigest, Settings, Snapshot,
    SnapshotId, layout,
};
use crate::language::Language;

const CATALOGUE_CACHE: &str = "catalogue.bin";
const PATHS_CACHE: &str = "paths.bin";

/// A site after its newest snapshot. Apart from the links, it is a fold of the change logs.
#[derive(Debug)]
pub(crate) struct Head {
    pub site: Site,
    /// Oldest first. A dry run adds snapshots here that `site` does not have.
    pub snapshots: Snapshots,
    pub seal: Option<Digest>,
    pub catalogue: Catalogue,
    pub names: Names,
    pub graph: LinkGraph,
    pub unwritten: Unwritten,
    /// Set if the site is being made for a bundle.
    pub bundled: Option<super::Bundled>,
    /// The inventory's stamp and the language, if this head has made the site's derived files.
    pub derived: Option<(Digest, Language)>,
    past: Past,
    is_spent: bool,
}

impl Head {
    /// The site before its first snapshot.
    pub fn empty(site: Site) -> Self {
        Self {
            snapshots: Snapshots::default(),
            seal: None,
            catalogue: Catalogue::new(),
            names: Names::new(site.name()),
            graph: LinkGraph::default(),
            unwritten: Unwritten::default(),
            bundled: None,
            derived: None,
            past: Past::default(),
            is_spent: false,
            site,
        }
    }

    pub fn load(site: Site) -> Result<Self> {
        let mut head = Self::empty(site.clone());
        let Some(&newest) = site.ids().last() else {
            return Ok(head);
        };
        let seal = site.seal(newest)?;
        type Paths = Vec<(Key, String, ArchivePath)>;
        let ((snapshots, catalogue), (past, graph)) = rayon::join(
            || (site.snapshots(), read_catalogue(&site, seal)),
            || {
                let paths = cache::read_binary::<Paths>(&site, PATHS_CACHE, seal);
                (
                    Past::load(&site, seal).zip(paths),
                    LinkGraph::load(&site, seal),
                )
            },
        );
        (head.snapshots, head.seal, head.graph) = (snapshots?.into(), Some(seal), graph);
        if let Some((catalogue, (past, paths))) = catalogue.zip(past) {
            (head.catalogue, head.past) = (catalogue, past);
            for (key, usual, path) in paths {
                (head.names).register(&key, MediaType::extension_named(&usual), &path);
            }
        } else {
            site.fold_logs(site.ids(), |_, line| {
                head.change(line);
                Ok(())
            })?;
        }
        Ok(head)
    }

    pub fn save(&self, transaction: &Transaction<'_>, seal: Digest) -> Result<()> {
        let (past, names) = (&self.past, &self.names);
        let save_catalogue = || {
            cache::write(transaction, CATALOGUE_CACHE, seal, |file| {
                self.write_catalogue(file)
            })
        };
        let save_past = || {
            let mut paths: Vec<_> = names.iter().collect();
            paths.sort_unstable();
            cache::write_binary(transaction, PATHS_CACHE, seal, &paths)?;
            past.save(transaction, seal)
        };
        let (first, second) = rayon::join(
            || save_catalogue().and_then(|()| save_past()),
            || self.graph.save(transaction, seal),
        );
        first.and(second)
    }

    /// Frees what only a further snapshot needs. For that, the head has to be loaded again.
    pub fn spend(&mut self) {
        self.names = Names::new(self.site.name());
        (self.graph, self.past) = Default::default();
        self.is_spent = true;
    }

    /// Whether the next snapshot of `site`, as that is now, can be added to this head.
    pub fn can_continue(&self, site: &Site) -> bool {
        !self.is_spent && self.site.ids() == site.ids()
    }

    fn write_catalogue(&self, out: &mut impl Write) -> io::Result<()> {
        self.catalogue.values().try_for_each(|entry| {
            serde_json::to_writer(&mut *out, entry)?;
            out.write_all(b"\n")
        })
    }

    /// The location of the cached catalogue, if look-ups would believe it and it is not this one.
    pub fn false_catalogue(&self) -> Option<String> {
        let cached = cache::read(&self.site, CATALOGUE_CACHE, self.seal?)?;
        let mut own = Vec::with_capacity(cached.len());
        (self.write_catalogue(&mut own).is_err() || own != cached)
            .then(|| format!("{}/{CATALOGUE_CACHE}", layout::CACHE))
    }

    /// Takes in one line of a change log.
    pub fn change(&mut self, entry: Entry) -> Change {
        entry.answers().for_each(|answer| self.past.learn(answer));
        if let Some(file) = entry.file().filter(|file| !file.shared) {
            let own = entry.answer.media_type.extension();
            // A document that was too large to rewrite is stored as text.
            let is_own = own.suits_path(&file.path);
            let extension = if is_own {
                own
            } else {
                MediaType::TEXT.extension()
            };
            self.names.register(&entry.key, extension, &file.path);
        }
        let mut change = Change::of(entry);
        change.before = (self.catalogue).insert(change.entry.key.clone(), change.entry.clone());
        change
    }

    /// A body that the record holds, and whether it is known only as cut off.
    pub fn body(&self, sha256: Digest) -> Option<(Body, bool)> {
        let known = self.past.body(sha256)?;
        let body = Body {
            sha256,
            size: known.size,
            place: known.place,
        };
        Some((body, known.cut_off))
    }

    /// The body that a crawler recorded under this digest.
    pub fn named_by(&self, recorded: &RecordedDigest) -> Option<Digest> {
        let named = self.past.named_by(recorded);
        named.or_else(|| recorded.as_sha256().filter(|own| self.body(*own).is_some()))
    }

    /// Whether an answer brings a body, or a recorded digest of one, that the record lacks.
    pub fn learns_from(&self, answer: &Answer) -> bool {
        let sha256 = answer.body.sha256;
        answer.body.size > 0
            && (!self.past.has_body(sha256)
                || (answer.digests.iter()).any(|name| self.named_by(name) != Some(sha256)))
    }

    /// Keeps a body at hand for a snapshot that will not be written.
    pub fn hold_body(&mut self, sha256: Digest, bytes: &Bytes) {
        if !self.past.has_body(sha256) {
            self.unwritten.bodies.insert(sha256, bytes.clone());
        }
    }

    /// Moves on by a snapshot that is not written, given its change log.
    pub fn add_unwritten(&mut self, snapshot: Snapshot, lines: impl Iterator<Item = Entry>) {
        for line in lines {
            self.unwritten.add(snapshot.id, &line);
            self.change(line);
        }
        self.unwritten.add_hosts(&snapshot);
        self.unwritten.settings = Some(snapshot.settings.clone());
        self.snapshots.push(snapshot);
    }

    /// As [`Site::settings`].
    pub fn settings(&self) -> Result<Settings> {
        (self.unwritten.settings.clone()).map_or_else(|| self.site.settings(), Ok)
    }

    /// As [`Site::entry_at`]. In an unwritten snapshot, it has the state in which its answer began.
    pub fn entry_at(&self, key: &Key, id: SnapshotId) -> Result<Option<Entry>> {
        match self.unwritten.line(key, id) {
            Some(line) => Ok(Some(line.clone())),
            None => self.site.entry_at(key, id),
        }
    }

    /// As [`Site::headers_of`].
    pub fn headers_of(&self, entry: &Entry) -> Result<Headers> {
        match self.unwritten.line(&entry.key, entry.answer.snapshot) {
            Some(line) => Ok(line.answer.headers.clone()),
            None => self.site.headers_of(entry),
        }
    }

    pub fn bytes(&self, body: &Body) -> Bytes {
        let unstored = self.unwritten.bodies.get(&body.sha256).cloned();
        unstored.unwrap_or_else(|| Bytes::Archived(Box::new((self.site.clone(), body.clone()))))
    }
}

/// The cached catalogue, if it is that of the snapshot with this seal.
pub(super) fn read_catalogue(site: &Site, seal: Digest) -> Option<Catalogue> {
    let content = cache::read(site, CATALOGUE_CACHE, seal)?;
    let lines = str::from_utf8(&content).ok()?.par_lines();
    let entries = lines.map(|line| serde_json::from_str::<Entry>(line).ok());
    entries
        .map(|entry| entry.map(|entry| (entry.key.clone(), entry.into())))
        .collect()
}
