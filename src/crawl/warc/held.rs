//! Leaves in their file the bodies that the archive holds already.
//!
//! Most of a repeated crawl is such bodies, and as a rule only their first bytes are looked at. The
//! rest is read from the file again if it is asked for, so a wrong guess costs only time.

use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use url::Url;

use super::reader::Record;
use super::reread::Layout;
use super::response::Response;
use crate::crawl::Payload;
use crate::crawl::block::Block;
use crate::error::{Error, Result};
use crate::format::{Digest, SNIFFED_BYTES};
use crate::spool::{Deferred, Spool, Spooled, on_demand};

/// A smaller body is spooled about as quickly as its start alone.
const LEAST_LEFT: usize = 4 << 10;

/// Whether the site of a URL is likely to hold the body with this digest.
pub(crate) type IsHeld<'a> = &'a (dyn Fn(&Url, Digest) -> bool + Sync);

/// A file whose records can be read again.
pub(super) struct Rereadable<'a> {
    pub path: Arc<Path>,
    pub layout: Layout,
    pub is_held: IsHeld<'a>,
}

impl Rereadable<'_> {
    /// As [`Response::of_record`].
    pub fn response(&self, spool: &Spool, record: &Record, url: &Url) -> Result<Response> {
        let is_findable = record.is_at_own_offset && !record.is_cut;
        Response::keeping(spool, record, |body| {
            let Some(bytes) =
                (body.in_memory()).filter(|own| is_findable && own.len() >= LEAST_LEFT)
            else {
                return body.payload(spool);
            };
            let sha256 = Digest::of(bytes);
            if !(self.is_held)(url, sha256) {
                let bytes = spool.put(bytes)?;
                return Ok(Payload { sha256, bytes });
            }
            let left = LeftBody {
                path: Arc::clone(&self.path),
                layout: self.layout,
                offset: record.offset,
                sha256,
                start: spool.put(&bytes[..SNIFFED_BYTES as usize])?,
            };
            let bytes = Spooled::deferred(left, body.len());
            Ok(Payload { sha256, bytes })
        })
    }
}

#[derive(Debug)]
struct LeftBody {
    path: Arc<Path>,
    layout: Layout,
    /// That of its record.
    offset: u64,
    sha256: Digest,
    start: Spooled,
}

impl LeftBody {
    /// Makes no temporary file, since a site with a redaction has every page read.
    fn read_again(&self) -> Result<Vec<u8>> {
        let (spool, mut found) = (&Spool::default(), None);
        let mut reader = self.layout.open(&self.path, spool)?;
        if let Some(record) = reader.record_at(&self.path, self.offset)? {
            Response::keeping(spool, &record, |body: &Block| {
                found = body.in_memory().map(<[u8]>::to_vec);
                let (sha256, bytes) = (self.sha256, Spooled::default());
                Ok(Payload { sha256, bytes })
            })?;
        }
        (found.filter(|bytes| Digest::of(bytes) == self.sha256)).ok_or_else(|| {
            let why = "it changed while it was being imported. Import it again";
            Error::unusable_source(&self.path, why)
        })
    }
}

impl Deferred for LeftBody {
    fn open(self: Arc<Self>, from: u64) -> Box<dyn Read + Send> {
        let start = self.start.slice(from, u64::MAX).reader();
        Box::new(start.chain(on_demand(move || {
            let mut rest = Cursor::new(self.read_again().map_err(io::Error::other)?);
            rest.set_position(from.max(SNIFFED_BYTES));
            Ok(rest)
        })))
    }
}
