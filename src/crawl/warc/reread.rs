//! Reads single records of a file again, by their offsets, and nothing between them.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Response;
use super::reader::{Dialect, Reader};
use crate::crawl::Payload;
use crate::crawl::unpack::{Packing, Unpacker};
use crate::error::{AtPath, Result};
use crate::spool::Spool;

/// Small, because what follows a record may be another site's.
const BUFFER: usize = 4 << 10;

/// How a file whose records each have an offset of their own is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Layout {
    packing: Packing,
    dialect: Dialect,
}

impl Layout {
    /// A zstd stream may begin with a dictionary, which is looked for only at the file's start.
    pub(super) fn of_stream(packing: Packing, dialect: Dialect, base: u64) -> Option<Self> {
        (packing != Packing::Zstd || base == 0).then_some(Self { packing, dialect })
    }

    /// The bodies of the records at `offsets`. It stops at one that has none.
    pub fn bodies_at(
        self,
        path: &Path,
        offsets: impl Iterator<Item = u64>,
        spool: &Spool,
    ) -> Result<Vec<Payload>> {
        let (mut reader, mut bodies) = (self.open(path, spool)?, Vec::new());
        for offset in offsets {
            let Some(record) = reader.record_at(path, offset)? else {
                break;
            };
            match Response::of_record(spool, &record)?.content.payload() {
                Some(payload) => bodies.push(payload.clone()),
                None => break,
            }
        }
        Ok(bodies)
    }

    pub(super) fn open<'a>(
        self,
        path: &Path,
        spool: &'a Spool,
    ) -> Result<Reader<'a, BufReader<File>>> {
        let file = BufReader::with_capacity(BUFFER, File::open(path).reading(path)?);
        let mut input = Unpacker::new(file, self.packing);
        if self.packing == Packing::Zstd {
            // This loads the dictionary. Damage to the first frame need not harm the others.
            let _ = input.fill_buf();
        }
        Ok(Reader::new(input, self.dialect, spool))
    }
}
