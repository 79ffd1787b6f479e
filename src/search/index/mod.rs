//! The files of a site's index, and reading them. `docs/search.md` describes the layout, and
//! `viewer-templates/search/index.js` reads the same files in the browser.

mod encoding;
mod manifest;
mod pack;
pub(super) mod pairs;
mod pile;
mod shard;
mod standings;
pub(super) mod times;

use std::fs;

pub(super) use encoding::Encoded;
pub(super) use manifest::{Manifest, Part, Segment};
pub(super) use pack::Pack;
pub(super) use shard::{Shard, WordEntry};
pub(super) use standings::Standings;

use super::lines::Lines;
use super::revision::Revision;
use crate::error::{AtPath, Error, Result};
use crate::store::{Site, Transaction, if_found, names_in};

const FOLDER: &str = "_viewer/search";
const MANIFEST: &str = "manifest.js";

/// One site's index.
pub(super) struct Index<'a> {
    pub manifest: Manifest,
    site: &'a Site,
    /// While the site is being written, files are read as this would leave them.
    transaction: Option<&'a Transaction<'a>>,
}

impl<'a> Index<'a> {
    /// The index of no snapshots.
    pub fn empty(site: &'a Site, transaction: Option<&'a Transaction<'a>>) -> Self {
        let manifest = Manifest {
            format: manifest::FORMAT,
            site: site.name().to_string(),
            ..Manifest::default()
        };
        Self {
            manifest,
            site,
            transaction,
        }
    }

    /// The site's index, which is empty if it has none.
    pub fn open(site: &'a Site, transaction: Option<&'a Transaction<'a>>) -> Result<Self> {
        let mut index = Self::empty(site, transaction);
        if let Some(script) = index.file(MANIFEST)? {
            let json = encoding::part_of(&script, 0);
            index.manifest = (json.and_then(|json| serde_json::from_slice(&json).ok()))
                .filter(|manifest: &Manifest| manifest.format == manifest::FORMAT)
                .filter(|manifest| {
                    manifest
                        .snapshots
                        .iter()
                        .zip(site.ids())
                        .all(|(a, b)| a == b)
                })
                .ok_or_else(|| index.damaged(MANIFEST))?;
        }
        Ok(index)
    }

    /// The key of every page, by its number.
    pub fn keys(&self) -> Result<Lines> {
        let mut keys = String::new();
        for segment in &self.manifest.segments {
            keys += &self.keys_new_in(segment)?;
        }
        Ok(Lines::of(keys))
    }

    pub fn keys_new_in(&self, segment: &Segment) -> Result<String> {
        self.read(segment, Part::Keys, |part| String::from_utf8(part).ok())
    }

    /// When the revisions in `segments` came into effect.
    pub fn delays(&self, segments: &[Segment]) -> Result<times::Delays> {
        let mut delays = Vec::new();
        for segment in segments {
            delays.extend(self.read(segment, Part::Times, |part| times::read(&part))?);
        }
        Ok(delays.into_iter().collect())
    }

    pub fn standings(&self) -> Result<Standings> {
        let mut all = Standings::default();
        for segment in &self.manifest.segments {
            let own = self.read(segment, Part::Standings, |part| Standings::read(&part))?;
            all.0.extend(own.0);
        }
        Ok(all)
    }

    pub fn shard(&self, segment: &Segment, number: usize) -> Result<Shard> {
        self.read(segment, Part::Shard(number), |part| Shard::read(&part))
    }

    pub fn histories(&self) -> Histories<'_> {
        Histories {
            index: self,
            packs: self
                .manifest
                .segments
                .iter()
                .map(|_| [None, None])
                .collect(),
        }
    }

    pub fn damaged_part(&self, segment: &Segment, part: Part) -> Error {
        self.damaged(&segment.place_of(part).0)
    }

    fn read<T>(
        &self,
        segment: &Segment,
        part: Part,
        parse: impl FnOnce(Vec<u8>) -> Option<T>,
    ) -> Result<T> {
        let (name, position) = segment.place_of(part);
        let part = (self.file(&name)?).and_then(|script| encoding::part_of(&script, position));
        part.and_then(parse).ok_or_else(|| self.damaged(&name))
    }

    fn file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if let Some(transaction) = self.transaction {
            return transaction.read_derived(&location(name));
        }
        let path = self.site.folder().join(location(name));
        if_found(fs::read(&path)).reading(&path)
    }

    fn damaged(&self, name: &str) -> Error {
        let path = self.site.folder().join(location(name));
        Error::DamagedIndex { path }
    }
}

/// Reads pages' revisions. It keeps the last pack of each segment, so ask for pages in order.
pub(super) struct Histories<'a> {
    index: &'a Index<'a>,
    /// Each with its number: one of revisions, and one of latest texts.
    packs: Vec<[Option<(usize, Pack)>; 2]>,
}

impl Histories<'_> {
    /// Every revision of a page, oldest first.
    pub fn of(&mut self, page: u32) -> Result<Vec<Revision>> {
        self.since(page, 0)
    }

    /// A page's revisions from snapshot `first` on, after some that give the text and URL before those.
    pub fn since(&mut self, page: u32, first: u32) -> Result<Vec<Revision>> {
        let (index, mut newest_first) = (self.index, Vec::new());
        let segments = index.manifest.segments.iter().zip(&mut self.packs);
        for (segment, [revised, latest]) in segments.rev().filter(|(own, _)| own.has_page(page)) {
            let number = segment.pack_of(page);
            let read = |kept: &mut Option<(usize, Pack)>, part| -> Result<_> {
                let pack = match kept.take() {
                    Some((own, pack)) if own == number => pack,
                    _ => index.read(segment, part, |part| Pack::read(&part))?,
                };
                Ok(kept.insert((number, pack)).1.revisions(page))
            };
            if segment.last < first
                && segment.latest.binary_search(&number).is_ok()
                && let Some(whole) = read(latest, Part::Latest(number))?
            {
                newest_first.push(whole);
                break;
            }
            let part = Part::Pack(number);
            newest_first
                .push(read(revised, part)?.ok_or_else(|| index.damaged_part(segment, part))?);
        }
        Ok(newest_first.into_iter().rev().flatten().collect())
    }
}

pub(super) fn write_manifest(files: &Transaction, manifest: &Manifest) -> Result<()> {
    let json = serde_json::to_vec(manifest).writing(files.staging())?;
    let script = encoding::script(&[&Encoded::new(&json)]);
    files.write_derived(&location(MANIFEST), &script)
}

/// Writes the file that holds `part`. `content` is all the parts in that file.
pub(super) fn write_part(
    files: &Transaction,
    segment: &Segment,
    part: Part,
    content: &[&Encoded],
) -> Result<()> {
    let (name, _) = segment.place_of(part);
    files.write_derived(&location(&name), &encoding::script(content))
}

pub(super) fn remove_segment(files: &Transaction, segment: &Segment) {
    for part in segment.parts() {
        files.remove_derived(&location(&segment.place_of(part).0));
    }
}

pub(super) fn remove_latest(files: &Transaction, segment: &mut Segment) {
    for number in std::mem::take(&mut segment.latest) {
        files.remove_derived(&location(&segment.place_of(Part::Latest(number)).0));
    }
}

/// Removes whatever is left of an index whose manifest cannot be trusted.
pub(super) fn remove_all(files: &Transaction, site: &Site) {
    let names = names_in(&site.folder().join(FOLDER)).unwrap_or_default();
    let is_ours = |name: &String| {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        (name.strip_suffix(".js")).is_some_and(|stem| stem.bytes().all(allowed))
    };
    (names.into_iter().filter(is_ours)).for_each(|name| files.remove_derived(&location(&name)));
}

fn location(name: &str) -> String {
    format!("{FOLDER}/{name}")
}
