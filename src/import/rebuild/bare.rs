//! A SIM archive made by another tool: dated folders and deletion lists, and nothing more.
//!
//! The plain rule gives the whole site at each snapshot, so each is told as a complete crawl.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use percent_encoding::percent_decode;
use rayon::prelude::*;
use url::Url;

use super::ids::{self, Dated};
use super::links;
use super::timeline::Timeline;
use crate::address::{Host, SiteName};
use crate::crawl::{
    Capture, Content, CrawlSource, Payload, Tree, TreeFile, children, host_of_folder, own_name,
    root_of, served, url_of,
};
use crate::document::{Kind, LARGEST_PARSED};
use crate::error::{AtPath, Error, Result};
use crate::format::{Coverage, Digest, Notes, Settings, Time, layout};
use crate::paths::real_path;
use crate::snapshot::{Belief, Fetched, Seeds, Share};
use crate::spool::Spool;

const DELETIONS: &str = "-deletions.txt";

pub(super) struct BareSite {
    folder: PathBuf,
    root: Url,
    /// The deletion list of each id that has one.
    lists: BTreeMap<String, PathBuf>,
    waiting: VecDeque<Dated>,
    told: BTreeSet<String>,
    /// The site after the last snapshot told, by path.
    files: BTreeMap<Vec<u8>, Capture>,
}

/// The sites at `path`, which is an archive's root or one site's folder.
pub(super) fn sites(
    path: &Path,
    named: Option<&Host>,
    date: Option<Time>,
) -> Result<Vec<BareSite>> {
    let mut folders = Vec::new();
    for folder in children(path)?.into_iter().filter(|child| child.is_dir()) {
        if !ids::is_id(&own_name(&folder)) && !snapshot_folders(&folder)?.is_empty() {
            folders.push(folder);
        }
    }
    if folders.is_empty() || !snapshot_folders(path)?.is_empty() {
        folders = vec![path.to_owned()];
    }
    let is_alone = folders.len() == 1;
    let open = |folder: PathBuf| {
        let root = host_of_folder(&own_name(&folder));
        let Some(root) = root.or_else(|| root_of(named.filter(|_| is_alone)?)) else {
            let why = "its name is not that of a host. Import it alone, with --site";
            return Err(Error::unusable_source(&folder, why));
        };
        BareSite::open(folder, root, date)
    };
    folders.into_iter().map(open).collect()
}

fn snapshot_folders(site: &Path) -> Result<BTreeSet<String>> {
    let folders = children(site)?.into_iter().filter(|child| child.is_dir());
    let names = folders.map(|folder| own_name(&folder));
    Ok(names.filter(|name| ids::is_id(name)).collect())
}

fn deletion_lists(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let files = if folder.is_dir() {
        children(folder)?
    } else {
        Vec::new()
    };
    let by_id = |path: PathBuf| Some((own_name(&path).strip_suffix(DELETIONS)?.to_owned(), path));
    Ok(files.into_iter().filter_map(by_id).collect())
}

impl BareSite {
    fn open(folder: PathBuf, root: Url, date: Option<Time>) -> Result<Self> {
        let name = own_name(&folder);
        let mut ids = snapshot_folders(&folder)?;
        let above = real_path(&folder.join("..")).reading(&folder)?;
        let shared = above.join(layout::METADATA);
        let mut lists = deletion_lists(&shared)?;
        if !lists.is_empty() {
            let mut of_others = BTreeSet::new();
            for other in children(&above)?
                .iter()
                .filter(|own| own.is_dir() && own_name(own) != name)
            {
                of_others.extend(snapshot_folders(other)?);
            }
            // In the root, a list with no folder of its id is of this site only if it can be of
            // no other, or says so.
            let names_site = |path: &Path| {
                let list = fs::read(path).unwrap_or_default();
                memchr::memmem::find(&list, name.as_bytes()).is_some()
            };
            lists.retain(|id, path| ids.contains(id) || of_others.is_empty() || names_site(path));
        }
        lists.extend(deletion_lists(&shared.join(&name))?);
        lists.extend(deletion_lists(&folder.join(layout::METADATA))?);
        ids.extend(lists.keys().cloned());
        if ids.is_empty() {
            return Err(Error::unusable_source(&folder, "it holds no snapshot"));
        }
        Ok(Self {
            waiting: ids::in_order(Vec::from_iter(ids), &folder, date)?.into(),
            folder,
            root,
            lists,
            told: BTreeSet::new(),
            files: BTreeMap::new(),
        })
    }

    fn delete(&mut self, list: &[u8], notes: &mut Notes) {
        let site = format!("{}/", own_name(&self.folder));
        // With no byte-order mark, the lines are the bytes of file names, in whatever charset.
        let text = Encoding::for_bom(list).map(|(encoding, _)| encoding.decode(list).0);
        let list = text.as_deref().map_or(list, str::as_bytes);
        for line in list.split(|&byte| matches!(byte, b'\n' | b'\r')) {
            let line = line
                .trim_ascii()
                .iter()
                .map(|&byte| if byte == b'\\' { b'/' } else { byte });
            let line = Vec::from_iter(line);
            let mut path = &line[..];
            for prefix in ["./", "/", &site] {
                path = path.strip_prefix(prefix.as_bytes()).unwrap_or(path);
            }
            let in_folder = self
                .told
                .iter()
                .find_map(|id| path.strip_prefix(id.as_bytes())?.strip_prefix(b"/"));
            let decoded = Vec::from_iter(percent_decode(path));
            let mut spellings = [Some(path), Some(&decoded), in_folder]
                .into_iter()
                .flatten();
            if !path.is_empty() && !spellings.any(|path| remove(&mut self.files, path)) {
                let kind = "in a deletion list, and not in the site at the time";
                notes.add(kind, String::from_utf8_lossy(&line));
            }
        }
    }

    /// A file as the site served it and, if that differs, as the archive has it.
    fn read(
        &self,
        file: &TreeFile,
        date: Time,
        spool: &Spool,
    ) -> Result<Option<(Capture, Option<Capture>)>> {
        let Some(url) = url_of(&self.root, &file.name) else {
            return Ok(None);
        };
        let payload = file.payload(spool)?;
        let stored = Capture::of_file(url, date, &file.name, payload.clone())?;
        let kind = stored.declared_type().as_ref().and_then(Kind::of);
        let restored = match kind
            .filter(|kind| kind.may_be_rewritten() && file.size <= LARGEST_PARSED)
        {
            Some(kind) => {
                let bytes = payload.bytes.to_vec()?;
                if memchr::memmem::find(&bytes, format!("../{}", layout::RUNTIME).as_bytes())
                    .is_some()
                {
                    let why = "it is a copy of a site made by simarc that lacks its hidden .sim folder. Copy the archive's whole folder again";
                    return Err(Error::unusable_source(&self.folder, why));
                }
                links::restore(&bytes, kind, &file.name, ids::is_id)
            }
            None => None,
        };
        let Some(restored) = restored else {
            return Ok(Some((stored, None)));
        };
        let is_later = |id: &&String| {
            self.waiting
                .iter()
                .any(|own| own.id == **id && own.is_given)
        };
        if let Some(id) = restored.folders.iter().find(is_later) {
            let why = format!(
                "it links into {id}, which seems to be a later snapshot. \
                 Rename the folders and deletion lists to their dates, such as 2015-01-31"
            );
            return Err(Error::unusable_source(&file.path, why));
        }
        let content = Content::Whole(Payload::new(spool, &restored.bytes)?);
        Ok(Some((
            Capture {
                content,
                ..stored.clone()
            },
            Some(stored),
        )))
    }
}

impl Timeline for BareSite {
    fn hosts(&self) -> Vec<Host> {
        vec![Host::of(&self.root)]
    }

    fn next_date(&self) -> Option<Time> {
        self.waiting.front().map(|next| next.date)
    }

    fn next(&mut self, spool: &Spool) -> Result<Share> {
        let Some(Dated { id, date, is_given }) = self.waiting.pop_front() else {
            return Err(Error::unusable_source(&self.folder, "it holds no snapshot"));
        };
        let (mut notes, mut sources, mut as_stored) = (Notes::default(), Vec::new(), Vec::new());
        if let Some(path) = self.lists.get(&id).cloned() {
            let list = fs::read(&path).reading(&path)?;
            self.delete(&list, &mut notes);
            let digest = Digest::of(&list);
            sources.push(CrawlSource::new(&path, list.len() as u64, digest, digest));
        }
        let folder = self.folder.join(&id);
        if folder.is_dir() {
            let tree = Tree::list(&folder)?;
            let read = tree
                .files()
                .par_iter()
                .map(|file| self.read(file, date, spool));
            for (file, read) in tree.files().iter().zip(read.collect::<Result<Vec<_>>>()?) {
                match read {
                    Some((capture, stored)) => {
                        self.files.insert(file.name.clone(), capture);
                        as_stored.extend(stored);
                    }
                    None => notes.add("left out, its name makes no web address", file),
                }
            }
            sources.insert(0, tree.source(None)?);
            notes.merge(tree.notes);
        }
        sources
            .iter_mut()
            .for_each(|source| source.record.sites = 1);
        if self.told.is_empty() {
            let names = children(&self.folder)?
                .into_iter()
                .map(|child| own_name(&child));
            for name in names.filter(|name| !ids::is_id(name) && !self.lists.contains_key(name)) {
                notes.add("left out, in the site's folder and not a snapshot", name);
            }
        }
        if is_given {
            notes.add("dated by --date, since its id is no time", &id);
        }

        let files = self.files.iter();
        let files = files.map(|(name, own)| {
            (
                &name[..],
                Capture {
                    time: date,
                    ..own.clone()
                },
            )
        });
        // Of two answers for one URL the later counts, and the earlier is kept with the originals.
        let captures = as_stored.into_iter().chain(served(files.collect(), spool)?);
        let answers = captures.map(Fetched::of).collect();
        let label = (id != date.unix().to_string()).then(|| id.clone());
        self.told.insert(id);
        let site = SiteName::of(&Host::of(&self.root));
        Ok(Share {
            date: Some(date),
            dated: true,
            belief: Belief::Trusted,
            label,
            sources,
            seeds: Seeds::Recorded(vec![self.root.clone()]),
            coverage: Coverage::Complete,
            settings: Settings::default().into(),
            notes,
            ..Share::new(
                site,
                self.hosts().into_iter().collect(),
                [date, date],
                answers,
            )
        })
    }
}

/// Removes the file at `path`, or else all in the folder of that name. False if there is neither.
fn remove(files: &mut BTreeMap<Vec<u8>, Capture>, path: &[u8]) -> bool {
    let folder = path.strip_suffix(b"/").unwrap_or(path);
    // `0` is the byte after `/`.
    let inside = [folder, b"/"].concat()..[folder, b"0"].concat();
    files.remove(path).is_some() || files.extract_if(inside, |_, _| true).count() > 0
}
