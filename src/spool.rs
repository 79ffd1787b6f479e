//! Keeps bytes out of memory between the passes of an import.
//!
//! The bytes live in unnamed temporary files, so a killed import leaves nothing behind. A file
//! goes away with the last [`Spooled`] in it, so a long batch needs room for one crawl at a time.

use std::fmt::Debug;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::mutex::locked;

const SEGMENT_SIZE: u64 = 1 << 30;
const STREAM_BUFFER: usize = 1 << 18;

/// Takes bytes from any number of threads.
#[derive(Debug, Default)]
pub(crate) struct Spool {
    /// The segments that no thread is writing to, each with its length.
    idle: Mutex<Vec<(Arc<File>, u64)>>,
}

/// Some bytes in a [`Spool`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Spooled {
    segment: Segment,
    offset: u64,
    length: u64,
}

#[derive(Clone, Debug, Default)]
enum Segment {
    #[default]
    Empty,
    File(Arc<File>),
    Deferred(Arc<dyn Deferred>),
}

/// Bytes that were never spooled, and are read from where they lie if someone asks.
pub(crate) trait Deferred: Debug + Send + Sync + 'static {
    /// Nothing is read until the stream is.
    fn open(self: Arc<Self>, from: u64) -> Box<dyn Read + Send>;

    /// The file that holds them, and their offset or that of their WARC record.
    fn location(&self) -> (&Path, u64);
}

/// The end of a segment that one thread is writing to.
struct Appending {
    file: Arc<File>,
    offset: u64,
    length: u64,
}

impl Spool {
    pub fn put(&self, bytes: &[u8]) -> Result<Spooled> {
        self.put_all(&[bytes])
    }

    /// One after the other.
    pub fn put_all(&self, pieces: &[&[u8]]) -> Result<Spooled> {
        let mut spooled = self.begin()?;
        pieces.iter().try_for_each(|piece| spooled.append(piece))?;
        Ok(self.end(spooled))
    }

    /// Spools a stream of any length. An error in reading it ends the bytes and comes with them.
    pub fn put_stream(&self, mut stream: impl Read) -> Result<(Spooled, io::Result<()>)> {
        let mut spooled = self.begin()?;
        let mut buffer = vec![0; STREAM_BUFFER];
        let outcome = loop {
            match stream.read(&mut buffer) {
                Ok(0) => break Ok(()),
                Ok(count) => spooled.append(&buffer[..count])?,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => break Err(cause),
            }
        };
        Ok((self.end(spooled), outcome))
    }

    fn begin(&self) -> Result<Appending> {
        let idle = locked(&self.idle).pop();
        let (file, offset) = match idle {
            Some(idle) => idle,
            None => (Arc::new(tempfile::tempfile().map_err(spool_error)?), 0),
        };
        Ok(Appending {
            file,
            offset,
            length: 0,
        })
    }

    fn end(&self, spooled: Appending) -> Spooled {
        let end = spooled.offset + spooled.length;
        if end < SEGMENT_SIZE {
            locked(&self.idle).push((Arc::clone(&spooled.file), end));
        }
        Spooled {
            segment: Segment::File(spooled.file),
            offset: spooled.offset,
            length: spooled.length,
        }
    }
}

impl Drop for Spool {
    /// The system takes a while to free a large file.
    fn drop(&mut self) {
        let idle = std::mem::take(&mut *locked(&self.idle));
        idle.into_par_iter().for_each(drop);
    }
}

impl Spooled {
    pub fn deferred(bytes: impl Deferred, length: u64) -> Self {
        Self {
            segment: Segment::Deferred(Arc::new(bytes)),
            offset: 0,
            length,
        }
    }

    /// See [`Deferred::location`]. Bytes that are in the spool have none.
    pub fn location(&self) -> Option<(&Path, u64)> {
        match &self.segment {
            Segment::Deferred(bytes) => Some(bytes.location()),
            Segment::Empty | Segment::File(_) => None,
        }
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    /// The bytes from `start`, at most `length` of them.
    pub fn slice(&self, start: u64, length: u64) -> Self {
        let start = start.min(self.length);
        Self {
            segment: self.segment.clone(),
            offset: self.offset + start,
            length: length.min(self.length - start),
        }
    }

    pub fn reader(&self) -> Box<dyn Read + Send> {
        match self.segment.clone() {
            Segment::Empty => Box::new(io::empty()),
            Segment::File(file) => Box::new(Reader(file, self.offset).take(self.length)),
            Segment::Deferred(bytes) => Box::new(bytes.open(self.offset).take(self.length)),
        }
    }

    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        self.reader().read_exact(&mut bytes).map_err(spool_error)?;
        Ok(bytes)
    }
}

impl Appending {
    fn append(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let end = self.offset + self.length;
            let count = write_at(&self.file, bytes, end).map_err(spool_error)?;
            self.length += count as u64;
            bytes = &bytes[count..];
        }
        Ok(())
    }
}

/// A file, and the offset that reading has come to.
struct Reader(Arc<File>, u64);

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = read_at(&self.0, buffer, self.1)?;
        self.1 += count as u64;
        Ok(count)
    }
}

pub(crate) fn spool_error(cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Spool { folder, cause }
}

fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
}

fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::write_at(file, bytes, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_write(file, bytes, offset);
}
