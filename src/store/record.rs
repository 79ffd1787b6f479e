//! Writes a snapshot's metadata, and seals it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};

use rayon::prelude::*;

use super::Transaction;
use crate::address::ArchivePath;
use crate::error::{AtPath, Result};
use crate::format::{CrawlerRecord, Digest, Entry, Hashing, Snapshot, SnapshotId, layout};

fn write_lines(file: &mut impl Write, lines: &[impl serde::Serialize]) -> io::Result<()> {
    lines.iter().try_for_each(|line| {
        serde_json::to_writer(&mut *file, line)?;
        file.write_all(b"\n")
    })
}

/// Gathers the checksums of one snapshot's record.
pub(crate) struct RecordWriter<'a> {
    transaction: &'a Transaction<'a>,
    id: SnapshotId,
    files: Vec<(ArchivePath, Digest)>,
    volumes: Vec<String>,
    metadata: Vec<(String, Digest)>,
}

impl<'a> RecordWriter<'a> {
    pub fn new(transaction: &'a Transaction<'a>, id: SnapshotId) -> Self {
        Self {
            transaction,
            id,
            files: Vec::new(),
            volumes: Vec::new(),
            metadata: Vec::new(),
        }
    }

    /// Lists a file that was staged in the snapshot's folder.
    pub fn add_file(&mut self, path: ArchivePath, digest: Digest) {
        self.files.push((path, digest));
    }

    /// Lists a volume of originals that was staged.
    pub fn add_volume(&mut self, location: String) {
        self.volumes.push(location);
    }

    /// Writes the change log, and meanwhile hashes the volumes, which must all be listed by now.
    pub fn write_changes(&mut self, lines: &[Box<Entry>]) -> Result<()> {
        let location = layout::changes(self.id);
        let write_log = || self.write(&location, |file| write_lines(file, lines));
        let hash_volumes = || -> Result<Vec<_>> {
            let hashed = self.volumes.par_iter().map(|location| {
                let path = self.transaction.staging().join(location);
                let digest = File::open(&path).and_then(Digest::of_stream);
                Ok((location.clone(), digest.reading(&path)?))
            });
            hashed.collect()
        };
        let (log, volumes) = rayon::join(write_log, hash_volumes);
        self.metadata.push((location, log?));
        self.metadata.extend(volumes?);
        Ok(())
    }

    /// Returns the list's digest, if there is anything to list.
    pub fn write_crawler_records(&mut self, lines: &[CrawlerRecord]) -> Result<Option<Digest>> {
        if lines.is_empty() {
            return Ok(None);
        }
        self.write_listed(layout::crawler_records(self.id), |file| {
            write_lines(file, lines)
        })?;
        Ok(self.metadata.last().map(|(_, digest)| *digest))
    }

    pub fn write_deletions(&mut self, paths: &BTreeSet<ArchivePath>) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.write_listed(layout::deletions(self.id), |file| {
            paths.iter().try_for_each(|path| writeln!(file, "{path}"))
        })
    }

    /// Writes the snapshot's own file and the checksum list, and returns the seal.
    pub fn seal(mut self, snapshot: &Snapshot) -> Result<Digest> {
        let id = self.id;
        self.write_listed(layout::snapshot(id), |file| {
            serde_json::to_writer_pretty(&mut *file, snapshot)?;
            file.write_all(b"\n")
        })?;
        self.files.sort_unstable();
        self.metadata.sort_unstable();
        let seal = self.write(&layout::checksums(id), |file| {
            let mut metadata = self.metadata.iter();
            metadata.try_for_each(|(location, digest)| writeln!(file, "{digest}  {location}"))?;
            let mut files = self.files.iter();
            files.try_for_each(|(path, digest)| writeln!(file, "{digest}  {id}/{path}"))
        })?;

        let folder = (!self.files.is_empty()).then(|| id.to_string());
        let metadata = self.metadata.into_iter().map(|(location, _)| location);
        // Readers take the snapshot's own file to mean that the rest is there.
        let before_it = metadata.filter(|location| *location != layout::snapshot(id));
        let last = [layout::checksums(id), layout::snapshot(id)];
        let locations = folder.into_iter().chain(before_it).chain(last);
        self.transaction.publish(id, seal, locations.collect());
        Ok(seal)
    }

    fn write_listed(
        &mut self,
        location: String,
        write: impl FnOnce(&mut BufWriter<Hashing<File>>) -> io::Result<()>,
    ) -> Result<()> {
        let digest = self.write(&location, write)?;
        self.metadata.push((location, digest));
        Ok(())
    }

    fn write(
        &self,
        location: &str,
        write: impl FnOnce(&mut BufWriter<Hashing<File>>) -> io::Result<()>,
    ) -> Result<Digest> {
        let (file, path) = self.transaction.create(location)?;
        let mut file = BufWriter::with_capacity(1 << 16, Hashing::new(file));
        write(&mut file).writing(&path)?;
        Ok(file.into_inner().writing(&path)?.digest())
    }
}
