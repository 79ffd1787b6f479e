//! What the server keeps in memory: the sites as they are now, and the URLs and bodies in recent use.
//!
//! Nothing is loaded ahead and every cache is bounded, so an archive's size affects neither the
//! start nor the memory. What was cached for a site is out of reach once the site has changed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use url::Url;

use super::view::{Edition, Lookout};
use super::{Line, Recent, Resource};
use crate::address::{ArchivePath, Host, Hosts, Key, SiteName};
use crate::error::{AtPath, Result};
use crate::format::{Body, Digest, SnapshotId, When};
use crate::history::{Reason, answering, taken_out};
use crate::mutex::locked;
use crate::paths::real_path;
use crate::serve::http::{Outcome, Refusal};
use crate::store::{Archive, Site};

const CACHED_LINES: usize = 50_000;
const CACHED_HOSTS: usize = 20_000;
const CACHED_PATHS: usize = 250_000;
const CACHED_BYTES: usize = 48 << 20;

/// The URL of each file in a snapshot's folder.
type Keys = HashMap<ArchivePath, Key>;

pub struct Index {
    archive: Archive,
    /// The archive's folder, with no links in its path.
    root: PathBuf,
    lookout: Lookout,
    logs: Recent<(u64, Key), Arc<[Line]>>,
    hosts: Recent<(u64, SnapshotId), Arc<Hosts>>,
    paths: Recent<(u64, SnapshotId), Arc<Mutex<Option<Keys>>>>,
    bodies: Recent<Digest, Bytes>,
}

impl Index {
    pub fn new(archive: &Archive) -> Result<Self> {
        Ok(Self {
            archive: archive.clone(),
            root: resolved(archive.root())?,
            lookout: Lookout::default(),
            logs: Recent::new(CACHED_LINES),
            hosts: Recent::new(CACHED_HOSTS),
            paths: Recent::new(CACHED_PATHS),
            bodies: Recent::new(CACHED_BYTES),
        })
    }

    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// Whether `path`, wherever its links lead, is or would be in the archive's folder.
    pub fn contains(&self, path: &Path) -> bool {
        resolved(path).is_ok_and(|path| path.starts_with(&self.root))
    }

    pub fn has_site(&self, folder: &str) -> Result<bool> {
        Ok(self
            .lookout
            .view(&self.archive, |_| None)?
            .named_or_sole(Some(folder))
            .is_some())
    }

    pub fn sites(&self) -> Result<Vec<Site>> {
        let view = self.lookout.view(&self.archive, |_| None)?;
        Ok(view.sites.values().map(|own| own.site.clone()).collect())
    }

    /// Whether the host of `url` is one of a site's own.
    pub fn has_site_for(&self, url: &Url) -> Result<bool> {
        let view = self.lookout.view(&self.archive, |_| None)?;
        Ok(view.site_of(&Host::of(url)).is_some())
    }

    /// Takes in an import, whatever the drive tells of it.
    pub fn refresh(&self) -> Result<()> {
        self.lookout.look_again(&self.archive)
    }

    /// The log of `url`, or of a POST to it, in the site that answers for it at `when`.
    pub fn find(&self, url: &Url, post: Option<Digest>, when: When) -> Outcome<Option<Resource>> {
        self.find_as(url, when, &|key| match post {
            Some(digest) => key.posted(digest),
            None => key,
        })
    }

    /// The log of what `url` gave scripts, where it also gave browsers a page.
    pub fn find_for_scripts(&self, url: &Url, when: When) -> Outcome<Option<Resource>> {
        self.find_as(url, when, &|key| key.for_scripts())
    }

    /// Why no site has `url`, if an amendment is why.
    pub fn taken_out(&self, url: &Url) -> Result<Option<Reason>> {
        let view = self.lookout.view(&self.archive, |_| None)?;
        taken_out(view.sites.values().map(|own| &own.site), url)
    }

    fn find_as(
        &self,
        url: &Url,
        when: When,
        asked: &dyn Fn(Key) -> Key,
    ) -> Outcome<Option<Resource>> {
        let host = Host::of(url);
        let view = self
            .lookout
            .view(&self.archive, |view| view.site_of(&host))?;
        if let Some(why) = view.unreadable.get(&SiteName::of(&host)) {
            return Err(Refusal::failure(why));
        }
        let find_in = |edition| self.find_in(edition, url, asked, when);
        let in_own = view.site_of(&host).map(find_in).transpose()?.flatten();
        let in_all = || view.sites.values().map(find_in).collect();
        let seen = |found: &Resource| found.last_seen(when);
        Ok(answering(in_own, in_all, seen)?)
    }

    /// Tries the URL's key at `when` and then its latest key, since a site's hosts can change.
    fn find_in(
        &self,
        edition: &Edition,
        url: &Url,
        asked: &dyn Fn(Key) -> Key,
        when: When,
    ) -> Result<Option<Resource>> {
        let (site, mut best) = (&edition.site, None);
        for id in [when, When::LATEST]
            .into_iter()
            .filter_map(|when| site.id_at(when))
        {
            let key = asked(self.hosts_of(edition, id)?.key(url));
            match self.resource(edition, key)? {
                Some(found) if found.at(when).is_some() => return Ok(Some(found)),
                found => best = best.or(found),
            }
        }
        Ok(best)
    }

    fn resource(&self, edition: &Edition, key: Key) -> Result<Option<Resource>> {
        let lines = self.logs.get_or((edition.number, key.clone()), || {
            let lines = Line::of_log(&edition.site, &key);
            lines.map(|lines| (Arc::clone(&lines), lines.len() + 1))
        })?;
        let site = edition.site.clone();
        Ok((!lines.is_empty()).then_some(Resource { site, lines }))
    }

    /// The URLs that any site had logged by `when` with the path of `url`, and a query.
    pub fn urls_with_any_query(&self, url: &Url, when: When) -> Result<BTreeSet<Url>> {
        let view = self.lookout.view(&self.archive, |_| None)?;
        let mut urls = BTreeSet::new();
        for edition in view.sites.values() {
            for &id in edition.site.ids_up_to(SnapshotId::at(when.end())) {
                let prefix = self.hosts_of(edition, id)?.key(url).with_any_query();
                let entries = edition.site.changes_under(id, &prefix)?;
                urls.extend(entries.iter().filter_map(|own| own.answer.url.parse().ok()));
            }
        }
        Ok(urls)
    }

    fn hosts_of(&self, edition: &Edition, id: SnapshotId) -> Result<Arc<Hosts>> {
        let read = || {
            edition
                .site
                .snapshot(id)
                .map(|own| (Arc::new(own.hosts), 1))
        };
        self.hosts.get_or((edition.number, id), read)
    }

    /// The URL that a file in a snapshot's folder was stored for.
    pub fn stored_as(&self, location: &str) -> Result<Option<(Resource, SnapshotId)>> {
        let (folder, rest) = match location.split_once('/') {
            Some((folder, rest)) if !self.archive.is_lone_site() => (Some(folder), rest),
            _ => (None, location),
        };
        let view = self
            .lookout
            .view(&self.archive, |view| view.named_or_sole(folder))?;
        let parse = || {
            let edition = view.named_or_sole(folder)?;
            let (id, path) = rest.split_once('/')?;
            let id = id
                .parse()
                .ok()
                .filter(|id| edition.site.ids().contains(id))?;
            Some((edition, id, ArchivePath::try_from(path.to_owned()).ok()?))
        };
        let Some((edition, id, path)) = parse() else {
            return Ok(None);
        };
        let Some(key) = self.key_of_file(edition, id, &path)? else {
            return Ok(None);
        };
        Ok(self.resource(edition, key)?.map(|found| (found, id)))
    }

    fn key_of_file(
        &self,
        edition: &Edition,
        id: SnapshotId,
        path: &ArchivePath,
    ) -> Result<Option<Key>> {
        let table = self.paths.get_or((edition.number, id), || {
            let snapshot = edition.site.snapshot(id);
            snapshot.map(|own| (Arc::default(), own.counts.stored as usize + 1))
        })?;
        // The requests for one page's files come together, and only the first reads the log.
        let mut table = locked(&table);
        if table.is_none() {
            let mut keys = HashMap::new();
            for entry in edition.site.changes(id)? {
                let entry = entry?;
                if let Some(file) = entry
                    .file()
                    .filter(|file| file.folder == id && !file.shared)
                {
                    keys.entry(file.path.clone()).or_insert(entry.key);
                }
            }
            *table = Some(keys);
        }
        Ok(table.as_ref().and_then(|keys| keys.get(path).cloned()))
    }

    /// A body that is small enough to hold. It is checked against its digest when first read.
    pub fn body(&self, site: &Site, body: &Body) -> Result<Bytes> {
        const OVERHEAD: usize = 200;
        self.bodies.get_or(body.sha256, || {
            let mut bytes = site.read_body(body)?;
            bytes.shrink_to_fit();
            let weight = bytes.len() + OVERHEAD;
            Ok((bytes.into(), weight))
        })
    }
}

/// The real path of something that may not exist yet.
fn resolved(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).reading(path)?;
    match (real_path(&path), path.parent(), path.file_name()) {
        (Err(_), Some(parent), Some(name)) => Ok(resolved(parent)?.join(name)),
        (real, ..) => real.reading(&path),
    }
}
