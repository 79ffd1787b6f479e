//! Reading the change logs: all of one, one URL's lines, or the whole site at a date.
//!
//! [`Site::fold_logs`] is the one loop over several logs. What it builds is a [`Catalogue`], a
//! [`FullCatalogue`], [`Logs`] or a [`Head`](super::Head).

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Site;
use super::seals::NOT_AS_SEALED;
use crate::address::Key;
use crate::error::{AtPath, Error, Result};
use crate::format::{Entry, Event, Hasher, Headers, SnapshotId, layout};

/// Every URL that a site has had up to some snapshot, as [`Entry::into_catalogued`] leaves it.
pub(crate) type Catalogue = BTreeMap<Key, Arc<Entry>>;

/// The change-log lines of some URLs, oldest first, each with the snapshot that logged it.
pub(crate) type Logs = BTreeMap<Key, Vec<(SnapshotId, Entry)>>;

/// A site's URLs at one snapshot, with what a [`Catalogue`] leaves out: every answer has its
/// headers, and the lines that this snapshot logged are whole.
#[derive(Default)]
pub(crate) struct FullCatalogue {
    pub entries: Catalogue,
    /// The keys that this snapshot logged.
    logged: Vec<Key>,
}

impl FullCatalogue {
    /// Moves on through `ids`, which must be the site's next snapshots.
    pub fn advance(&mut self, site: &Site, ids: &[SnapshotId]) -> Result<()> {
        for &id in ids {
            for key in self.logged.drain(..) {
                if let Some(entry) = self.entries.get_mut(&key).map(Arc::make_mut) {
                    (entry.event, entry.others) = (Event::Noted, Box::default());
                    (entry.moved_to, entry.moved_from) = (None, None);
                    entry.inferred_from = None;
                }
            }
            site.fold_logs(&[id], |_, mut line| {
                // Only the line that first logged an answer has its headers.
                if line.answer.snapshot != id {
                    line.answer.headers = match self.entries.get(&line.key) {
                        Some(old) if old.answer.snapshot == line.answer.snapshot => {
                            old.answer.headers.clone()
                        }
                        _ => site.headers_of(&line)?,
                    };
                }
                self.logged.push(line.key.clone());
                self.entries.insert(line.key.clone(), line.into());
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// A binary search stops when the range fits one read.
const WINDOW: usize = 8192;

impl Site {
    /// The lines of one snapshot's change log, sorted by key. An error follows them if the log is
    /// not the one that was sealed.
    pub fn changes(&self, id: SnapshotId) -> Result<impl Iterator<Item = Result<Entry>> + use<>> {
        let mut log = Log::open(self, id)?;
        let sealed = self.sealed_digest(id, &layout::changes(id))?;
        let mut hasher = Some(Hasher::default());
        Ok(std::iter::from_fn(move || match log.next_line() {
            Ok(true) => {
                hasher.as_mut()?.update(&log.line);
                Some(log.parse())
            }
            Ok(false) => (hasher.take()?.finish() != sealed)
                .then(|| Err(Error::damaged_record(&log.path, NOT_AS_SEALED))),
            Err(error) => Some(Err(error)),
        }))
    }

    /// The line, if any, that snapshot `id` logged for `key`.
    pub fn change(&self, id: SnapshotId, key: &Key) -> Result<Option<Entry>> {
        let found = Log::open(self, id)?.find(key, |own| own == key.as_str())?;
        Ok(found.into_iter().next())
    }

    /// The lines that snapshot `id` logged for keys that start with `prefix`.
    pub fn changes_under(&self, id: SnapshotId, prefix: &Key) -> Result<Vec<Entry>> {
        Log::open(self, id)?.find(prefix, |own| own.starts_with(prefix.as_str()))
    }

    /// The state of `key` at snapshot `id`: its latest line up to then.
    pub fn entry_at(&self, key: &Key, id: SnapshotId) -> Result<Option<Entry>> {
        let newest_first = self.ids_up_to(id).iter().rev();
        let mut lines = newest_first.filter_map(|&id| self.change(id, key).transpose());
        lines.next().transpose()
    }

    /// The last line before snapshot `id` in which `key` has a file.
    pub fn last_file(&self, key: &Key, id: SnapshotId) -> Result<Option<Entry>> {
        for &earlier in self.ids().iter().rev().filter(|earlier| **earlier < id) {
            if let Some(line) = self
                .change(earlier, key)?
                .filter(|line| line.file().is_some())
            {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    /// Every line for `key`, oldest first, with the snapshot that logged it.
    pub fn log_of(&self, key: &Key) -> Result<Vec<(SnapshotId, Entry)>> {
        let mut log = Vec::new();
        for &id in self.ids() {
            log.extend(self.change(id, key)?.map(|entry| (id, entry)));
        }
        Ok(log)
    }

    /// The headers of an entry's answer, which only the line that first logged it has.
    pub fn headers_of(&self, entry: &Entry) -> Result<Headers> {
        let first = self.change(entry.answer.snapshot, &entry.key)?;
        Ok(first.map(|line| line.answer.headers).unwrap_or_default())
    }

    /// Hands `take` every line that the snapshots `ids` logged, in order.
    pub fn fold_logs(
        &self,
        ids: &[SnapshotId],
        mut take: impl FnMut(SnapshotId, Entry) -> Result<()>,
    ) -> Result<()> {
        (ids.iter()).try_for_each(|&id| self.changes(id)?.try_for_each(|line| take(id, line?)))
    }

    pub fn catalogue_at(&self, id: SnapshotId) -> Result<Catalogue> {
        if self.ids().last() == Some(&id)
            && let Some(cached) = super::head::read_catalogue(self, self.seal(id)?)
        {
            return Ok(cached);
        }
        let mut catalogue = Catalogue::new();
        self.fold_logs(self.ids_up_to(id), |_, line| {
            catalogue.insert(line.key.clone(), line.into_catalogued().into());
            Ok(())
        })?;
        Ok(catalogue)
    }

    /// The site's URLs at `id`, with their headers. They are read from the record and checked
    /// against its seals, since no seal covers the cache.
    pub fn sealed_catalogue(&self, id: SnapshotId) -> Result<Catalogue> {
        self.check_chain(id)?;
        let mut catalogue = FullCatalogue::default();
        catalogue.advance(self, self.ids_up_to(id))?;
        Ok(catalogue.entries)
    }

    /// The lines that the snapshots `ids` logged, without headers and further answers.
    pub fn logs(&self, ids: &[SnapshotId]) -> Result<Logs> {
        let mut logs = Logs::new();
        self.fold_logs(ids, |id, mut line| {
            (line.answer.headers, line.others) = Default::default();
            logs.entry(line.key.clone()).or_default().push((id, line));
            Ok(())
        })?;
        Ok(logs)
    }
}

struct Log {
    path: PathBuf,
    reader: BufReader<File>,
    line: Vec<u8>,
}

impl Log {
    fn open(site: &Site, id: SnapshotId) -> Result<Self> {
        let path = site.path_of(id, &layout::changes(id));
        let reader = BufReader::with_capacity(WINDOW, File::open(&path).reading(&path)?);
        // Only now, so that the file cannot be one of another history.
        site.check_unamended()?;
        let line = Vec::new();
        Ok(Self { path, reader, line })
    }

    /// The run of lines that `matches`, starting at the first key that is not below `from`.
    fn find(mut self, from: &Key, matches: impl Fn(&str) -> bool) -> Result<Vec<Entry>> {
        let length = self.reader.get_ref().metadata().reading(&self.path)?.len();
        let (mut low, mut high) = (0, length);
        while high - low > WINDOW as u64 {
            let middle = low + (high - low) / 2;
            self.skip_to_line_after(middle)?;
            if self.next_line()? && &*self.key()? < from.as_str() {
                low = middle;
            } else {
                high = middle;
            }
        }
        if length > WINDOW as u64 {
            self.skip_to_line_after(low)?;
        }
        let mut found = Vec::new();
        while self.next_line()? {
            match &*self.key()? {
                key if key < from.as_str() => {}
                key if matches(key) => found.push(self.parse()?),
                _ => break,
            }
        }
        Ok(found)
    }

    fn skip_to_line_after(&mut self, offset: u64) -> Result<()> {
        (self.reader.seek(SeekFrom::Start(offset))).reading(&self.path)?;
        if offset > 0 {
            self.next_line()?;
        }
        Ok(())
    }

    fn next_line(&mut self) -> Result<bool> {
        self.line.clear();
        let count = self.reader.read_until(b'\n', &mut self.line);
        Ok(count.reading(&self.path)? > 0)
    }

    /// The key comes first in a line, so the rest need not be parsed.
    fn key(&self) -> Result<Cow<'_, str>> {
        /// It is copied only if it has an escape, as a host with a quotation mark does.
        #[derive(Deserialize)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

        let rest = self.line.strip_prefix(br#"{"key":"#);
        let json = rest.map(serde_json::Deserializer::from_slice);
        json.and_then(|mut json| Some(Text::deserialize(&mut json).ok()?.0))
            .ok_or_else(|| Error::damaged_record(&self.path, "a line does not start with its key"))
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.line).map_err(|cause| Error::damaged_record(&self.path, cause))
    }
}
