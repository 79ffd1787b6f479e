//! Takes a source's SHA-256, and reports progress, in the same pass that reads its records.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use crate::format::{Digest, Hasher};
use crate::monitor::Monitor;

/// A reader that jumps further ahead than this is expected to come back, as for a ZIP directory.
const LONGEST_STRIDE: u64 = 64 << 20;
const BUFFER: usize = 256 << 10;

/// Hashes each byte once and in order, however the file is read.
pub(super) struct Metered<'a> {
    file: File,
    monitor: &'a dyn Monitor,
    position: u64,
    hashed: u64,
    hasher: Hasher,
}

impl<'a> Metered<'a> {
    pub fn new(file: File, monitor: &'a dyn Monitor) -> Self {
        Self {
            file,
            monitor,
            position: 0,
            hashed: 0,
            hasher: Hasher::default(),
        }
    }

    /// Reads whatever is left, and gives the file's size and digest.
    pub fn finish(mut self) -> io::Result<(u64, Digest)> {
        self.hash_up_to(u64::MAX)?;
        Ok((self.hashed, self.hasher.finish()))
    }

    fn hash_up_to(&mut self, end: u64) -> io::Result<()> {
        let length = end - self.hashed;
        self.seek(SeekFrom::Start(self.hashed))?;
        let mut gap = io::BufReader::with_capacity(BUFFER, self.by_ref().take(length));
        io::copy(&mut gap, &mut io::sink()).map(drop)
    }
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if (1..LONGEST_STRIDE).contains(&self.position.saturating_sub(self.hashed)) {
            let position = self.position;
            self.hash_up_to(position)?;
            self.seek(SeekFrom::Start(position))?;
        }
        let count = self.file.read(buffer)?;
        let seen = self.hashed.checked_sub(self.position);
        if let Some(seen) = seen.filter(|seen| *seen < count as u64) {
            self.hasher.update(&buffer[seen as usize..count]);
            self.hashed += count as u64 - seen;
            self.monitor.advance(count as u64 - seen);
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}
