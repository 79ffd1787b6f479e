//! The journal: a plain WARC file for each period, in the archive's `.sim/recording`.
//!
//! Records are in order of time. A crash can leave the last one in a file incomplete. The browser
//! never got that answer in full, so it is dropped.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use chrono::Utc;

use super::exchange::{Exchange, NOTE_FIELD, Note};
use crate::crawl::list_records;
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, Time, layout};
use crate::monitor::Monitor;
use crate::mutex::locked;
use crate::paths::shown_path;
use crate::store::{Archive, lock_root, open_lock, remove_file, rename};

pub(super) struct Journal {
    folder: PathBuf,
    state: Mutex<State>,
    _lock: File,
}

struct State {
    /// The file being appended to. `None` until the period has a record.
    open: Option<Period>,
    /// The date of the last record. No later one is dated earlier, even if the clock goes back.
    latest: Time,
    records: u64,
}

struct Period {
    path: PathBuf,
    file: Arc<File>,
    length: u64,
    is_synced: bool,
}

impl Journal {
    pub fn open(archive: &Archive) -> Result<Self> {
        // The root's lock file also marks the folder as an archive before it has a site.
        drop(lock_root(archive)?);
        let folder = archive.root().join(layout::RECORDING);
        fs::create_dir_all(&folder).writing(&folder)?;
        let path = folder.join("lock");
        let lock = open_lock(&path).writing(&path)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(cause)) => return Err(cause).writing(&path),
            Err(TryLockError::WouldBlock) => {
                let root = shown_path(archive.root());
                let why = format!(
                    "another simarc is recording into {root}. Stop it, or give --archive another folder"
                );
                return Err(Error::CannotServe(why));
            }
        }
        let state = Mutex::new(State {
            open: None,
            latest: Time::MIN,
            records: 0,
        });
        Ok(Self {
            folder,
            state,
            _lock: lock,
        })
    }

    pub fn append(&self, exchange: Exchange) -> Result<()> {
        let state = &mut *locked(&self.state);
        state.latest = state.latest.max(Time::MIN.plus(Utc::now().timestamp()));
        state.records += 1;
        let period = match &mut state.open {
            Some(period) => period,
            closed @ None => closed.insert(self.begin_period()?),
        };
        let mut out = BufWriter::with_capacity(1 << 16, &*period.file);
        let written = exchange.write_record(&mut out, state.latest, state.records);
        let end = written.and_then(|()| out.stream_position());
        drop(out);
        match end {
            Ok(end) => (period.length, period.is_synced) = (end, false),
            Err(cause) => {
                // Remove the partial record, which frees its space if the disk is full. That may
                // fail too, so the next record goes to a new file.
                let _ = period.file.set_len(period.length);
                let path = period.path.clone();
                state.open = None;
                return Err(Error::Write { path, cause });
            }
        }
        Ok(())
    }

    /// Ends the open period, and takes a file of records that is on the drive as the next one.
    pub fn adopt(&self, records: &Path) -> Result<()> {
        let mut state = locked(&self.state);
        if let Some(ended) = state.open.take() {
            ended.file.sync_data().writing(&ended.path)?;
        }
        let path = self.path_of(self.numbers()?.last().map_or(1, |last| last + 1));
        rename(records, &path).writing(&path)
    }

    fn begin_period(&self) -> Result<Period> {
        let number = self.numbers()?.last().map_or(1, |last| last + 1);
        let path = self.path_of(number);
        let file = Arc::new(File::create_new(&path).writing(&path)?);
        Ok(Period {
            path,
            file,
            length: 0,
            is_synced: true,
        })
    }

    /// Flushes to the drive. The lock is released first, so that appends need not wait.
    pub fn sync(&self) -> Result<()> {
        let mut state = locked(&self.state);
        let Some(period) = state.open.as_mut().filter(|period| !period.is_synced) else {
            return Ok(());
        };
        period.is_synced = true;
        let (file, path) = (Arc::clone(&period.file), period.path.clone());
        drop(state);
        file.sync_data().writing(&path)
    }

    pub fn end_period(&self) -> Result<()> {
        let ended = locked(&self.state).open.take();
        ended.map_or(Ok(()), |own| own.file.sync_data().writing(&own.path))
    }

    /// The files of the periods that have ended, oldest first.
    pub fn waiting(&self) -> Result<Vec<PathBuf>> {
        let state = locked(&self.state);
        let open = state.open.as_ref().map(|period| &period.path);
        let paths = (self.numbers()?.into_iter()).map(|number| self.path_of(number));
        Ok(paths.filter(|path| Some(path) != open).collect())
    }

    fn path_of(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number}.warc"))
    }

    fn numbers(&self) -> Result<Vec<u64>> {
        let mut numbers = Vec::new();
        for entry in fs::read_dir(&self.folder).reading(&self.folder)? {
            let name = entry.reading(&self.folder)?.file_name();
            let number = name.to_str().and_then(|name| name.strip_suffix(".warc"));
            numbers.extend(number.and_then(|number| number.parse::<u64>().ok()));
        }
        numbers.sort_unstable();
        Ok(numbers)
    }
}

pub(super) struct Record {
    pub note: Note,
    pub bytes: Range<u64>,
}

/// The file of a period that has ended.
pub(super) struct Sealed {
    path: PathBuf,
    pub records: Vec<Record>,
    /// Reading stopped at damage, not at the end of the file or in a record that a crash cut short.
    is_damaged: bool,
}

impl Sealed {
    pub fn read(path: &Path) -> Result<Self> {
        let mut records = Vec::new();
        let is_sound = list_records(path, NOTE_FIELD, |bytes, note| {
            let note = note.and_then(|note| serde_json::from_str(note).ok());
            note.map(|note| records.push(Record { note, bytes }))
                .is_some()
        })?;
        Ok(Self {
            path: path.to_owned(),
            records,
            is_damaged: !is_sound,
        })
    }

    /// Copies some of the records into a WARC file of their own, beside this one.
    pub fn extract(&self, records: &[&Record]) -> Result<PathBuf> {
        let target = self.path.with_file_name("recording.warc");
        let copy = || {
            let (mut from, mut to) = (File::open(&self.path)?, File::create(&target)?);
            for Record { bytes, .. } in records {
                from.seek(SeekFrom::Start(bytes.start))?;
                io::copy(
                    &mut Read::by_ref(&mut from).take(bytes.end - bytes.start),
                    &mut to,
                )?;
            }
            to.flush()
        };
        copy().writing(&target)?;
        Ok(target)
    }

    /// Deletes the file, now that its records are in the archive. A damaged file is renamed
    /// instead, since there may be records after the damage.
    pub fn discard(self, monitor: &dyn Monitor) -> Result<()> {
        if !self.is_damaged {
            return remove_file(&self.path).writing(&self.path);
        }
        let aside = set_aside(&self.path, "damaged")?;
        let offset = self.records.last().map_or(0, |last| last.bytes.end);
        monitor.warn(&format!(
            "a recording is damaged at byte {offset}, and only what comes before was imported. \
             It is kept as {}, which `simarc import --salvage` can read",
            shown_path(&aside)
        ));
        Ok(())
    }
}

/// Renames a file to `<why>-<digest>.warc`, a name that the journal ignores.
pub(super) fn set_aside(path: &Path, why: &str) -> Result<PathBuf> {
    let mut file = File::options()
        .read(true)
        .write(true)
        .open(path)
        .reading(path)?;
    let digest = Digest::of_stream(&mut file).reading(path)?;
    file.sync_data().writing(path)?;
    let aside = path.with_file_name(format!("{why}-{digest:.12}.warc"));
    rename(path, &aside).writing(&aside)?;
    Ok(aside)
}

#[cfg(test)]
mod tests {
    use hyper::{HeaderMap, StatusCode};

    use super::super::exchange::Question;
    use super::*;
    use crate::address::Host;
    use crate::monitor::Silent;

    fn journal_with(root: &Path, bodies: &[&'static str]) -> Journal {
        let journal = Journal::open(&Archive::open_or_new(root).unwrap()).unwrap();
        for &body in bodies {
            let url = "http://a.test/".parse().unwrap();
            let question = Question {
                site: Host::of(&url),
                url,
                post: None,
                replaceable: false,
            };
            let mut exchange = Exchange::new(question, StatusCode::OK, &HeaderMap::new());
            exchange.push(&body.into()).unwrap();
            journal.append(exchange).unwrap();
        }
        journal
    }

    fn two_records(root: &Path) -> PathBuf {
        let journal = journal_with(root, &["first", "second"]);
        journal.end_period().unwrap();
        journal.waiting().unwrap().remove(0)
    }

    #[test]
    fn what_a_crash_left_waits_at_once_and_the_open_period_only_when_it_ends() {
        let root = tempfile::tempdir().unwrap();
        drop(journal_with(root.path(), &["before the crash"]));
        let journal = journal_with(root.path(), &["after it"]);
        let files = [1, 2].map(|number| journal.path_of(number));
        assert_eq!(journal.waiting().unwrap(), files[..1]);
        journal.end_period().unwrap();
        assert_eq!(journal.waiting().unwrap(), files);
    }

    #[test]
    fn a_file_cut_anywhere_gives_its_whole_records() {
        let root = tempfile::tempdir().unwrap();
        let path = two_records(root.path());
        let records = Sealed::read(&path).unwrap().records;
        assert_eq!(records.len(), 2);
        let file = File::options().write(true).open(&path).unwrap();
        for length in (0..records[1].bytes.end).rev() {
            file.set_len(length).unwrap();
            let sealed = Sealed::read(&path).unwrap();
            assert_eq!(
                sealed.records.len(),
                usize::from(length >= records[0].bytes.end)
            );
            assert!(!sealed.is_damaged);
        }
    }

    #[test]
    fn a_damaged_file_is_set_aside_and_not_deleted() {
        let root = tempfile::tempdir().unwrap();
        let path = two_records(root.path());
        let whole = fs::read_to_string(&path).unwrap();
        for (right, wrong) in [
            ("first", "1st"),
            ("first", "the first"),
            ("second", "the second"),
            (NOTE_FIELD, "Other"),
        ] {
            let damaged = whole.replace(right, wrong);
            fs::write(&path, &damaged).unwrap();
            Sealed::read(&path).unwrap().discard(&Silent).unwrap();
            let left = fs::read_dir(path.parent().unwrap()).unwrap();
            let mut left = left.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
            assert!(
                !path.exists() && left.any(|text| text == damaged),
                "{wrong}"
            );
        }
    }
}
