//! Derived files that spare an import from reading the whole record.
//!
//! What they hold goes into new snapshots, so each names the seal that it was made at and ends in
//! a checksum. One that is missing, stale or damaged is simply not used.

use std::fs;
use std::io::{self, BufWriter, Write};

use flate2::CrcWriter;
use serde::{Serialize, Serializer};

use super::inventory::crc_of;
use super::{Site, Transaction};
use crate::error::Result;
use crate::format::{Digest, layout};

/// Raise this when a cache's layout changes, or what goes into it.
const CACHE_VERSION: u32 = 2;

fn stamp(seal: Digest) -> String {
    format!("simarc cache {CACHE_VERSION} {seal}\n")
}

pub(super) fn read(site: &Site, name: &str, seal: Digest) -> Option<Vec<u8>> {
    let mut content = fs::read(site.folder().join(layout::CACHE).join(name)).ok()?;
    let trailer = content.split_off(content.len().checked_sub(4)?);
    let stamp = stamp(seal);
    if trailer != crc_of(&content).to_le_bytes() || !content.starts_with(stamp.as_bytes()) {
        return None;
    }
    content.drain(..stamp.len());
    Some(content)
}

pub(super) fn write(
    transaction: &Transaction<'_>,
    name: &str,
    seal: Digest,
    write: impl FnOnce(&mut BufWriter<CrcWriter<&mut dyn Write>>) -> io::Result<()>,
) -> Result<()> {
    transaction.stream_derived(&format!("{}/{name}", layout::CACHE), |file| {
        let mut buffered =
            BufWriter::with_capacity(1 << 16, CrcWriter::new(file as &mut dyn Write));
        buffered.write_all(stamp(seal).as_bytes())?;
        write(&mut buffered)?;
        let sum = buffered
            .into_inner()
            .map_err(io::IntoInnerError::into_error)?
            .crc()
            .sum();
        file.write_all(&sum.to_le_bytes())
    })
}

pub(super) fn write_binary(
    transaction: &Transaction<'_>,
    name: &str,
    seal: Digest,
    value: &impl Serialize,
) -> Result<()> {
    write(transaction, name, seal, |file| {
        let mut out = KeepsError(file, None);
        let written = postcard::to_io(value, &mut out).map(drop);
        written.map_err(|vague| out.1.unwrap_or_else(|| io::Error::other(vague)))
    })
}

/// A list whose items are made as they are written. It is read as a `Vec`.
pub(super) struct Streamed<I>(pub I);

impl<I: ExactSizeIterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// postcard calls every failure to write a full buffer.
struct KeepsError<W>(W, Option<io::Error>);

impl<W: Write> Write for KeepsError<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write_all(bytes).map(|()| bytes.len());
        written.map_err(|cause| self.1.insert(cause).kind().into())
    }

    /// The file's owner flushes it.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn read_binary<T: serde::de::DeserializeOwned>(
    site: &Site,
    name: &str,
    seal: Digest,
) -> Option<T> {
    postcard::from_bytes(&read(site, name, seal)?).ok()
}
