//! Holding a site's metadata to its seals, which is quick enough to do while reading it.
//!
//! A log that has lost its last lines still parses, and would answer with an older date's files.

use std::fs::File;
use std::io::{BufRead, BufReader};

use super::{Site, has_digest};
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, SnapshotId, layout};

pub(super) const NOT_AS_SEALED: &str = "its bytes are not those that were sealed";

impl Site {
    /// The digest that a snapshot's checksum list has for one of its files in `.sim`.
    pub(super) fn sealed_digest(&self, id: SnapshotId, location: &str) -> Result<Digest> {
        let path = self.path_of(id, &layout::checksums(id));
        // These files come first in the list, so little of it is read.
        for line in BufReader::new(File::open(&path).reading(&path)?).split(b'\n') {
            let line = line.reading(&path)?;
            if let Some(digest) = line.strip_suffix(location.as_bytes())
                && let Ok(digest) = String::from_utf8_lossy(digest).parse()
            {
                return Ok(digest);
            }
        }
        let what = format!("it does not name {location}");
        Err(Error::damaged_record(&path, what))
    }

    /// Checks that the seal of `last` covers the checksum list and own file of each snapshot so far.
    pub fn check_chain(&self, last: SnapshotId) -> Result<()> {
        let mut ids = self.ids_up_to(last).iter();
        let seal = ids.try_fold(None, |previous, &id| {
            self.checked_seal(id, previous).map(Some)
        });
        seal.map(drop)
    }

    /// The seal of `id`, if that covers the snapshot's own file and follows on from `previous`.
    pub fn checked_seal(&self, id: SnapshotId, previous: Option<Digest>) -> Result<Digest> {
        let location = layout::snapshot(id);
        let path = self.path_of(id, &location);
        if !has_digest(&path, self.sealed_digest(id, &location)?).reading(&path)? {
            return Err(Error::damaged_record(&path, NOT_AS_SEALED));
        }
        if self.snapshot(id)?.previous_seal != previous {
            let what = "it does not follow on from the snapshot before it";
            return Err(Error::damaged_record(&path, what));
        }
        self.seal(id)
    }
}
