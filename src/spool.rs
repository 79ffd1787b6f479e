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
    /// The segments that no thread is writing to.
    idle: Mutex<Vec<End>>,
}

/// Some bytes in a [`Spool`]. An import holds several for every URL, so they share their segment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spooled {
    segment: Arc<Segment>,
    offset: u64,
    length: u64,
}

#[derive(Debug, Default)]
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

    /// If a plan refers to them, the file that holds them, and their offset or that of their record.
    fn location(&self) -> Option<(&Path, u64)> {
        None
    }
}

/// The end of a segment, to which one thread at a time adds bytes.
#[derive(Debug)]
struct End {
    file: Arc<File>,
    segment: Arc<Segment>,
    /// Where the bytes that are being added start, and how many there are so far.
    offset: u64,
    length: u64,
}

impl Spool {
    pub fn put(&self, bytes: &[u8]) -> Result<Spooled> {
        self.put_all(&[bytes])
    }

    /// One after the other.
    pub fn put_all(&self, pieces: &[&[u8]]) -> Result<Spooled> {
        let mut end = self.begin()?;
        pieces.iter().try_for_each(|piece| end.append(piece))?;
        Ok(self.end(end))
    }

    /// Spools a stream of any length. An error in reading it ends the bytes and comes with them.
    pub fn put_stream(&self, mut stream: impl Read) -> Result<(Spooled, io::Result<()>)> {
        let mut end = self.begin()?;
        let mut buffer = vec![0; STREAM_BUFFER];
        let outcome = loop {
            match stream.read(&mut buffer) {
                Ok(0) => break Ok(()),
                Ok(count) => end.append(&buffer[..count])?,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => break Err(cause),
            }
        };
        Ok((self.end(end), outcome))
    }

    fn begin(&self) -> Result<End> {
        if let Some(idle) = locked(&self.idle).pop() {
            return Ok(idle);
        }
        let file = Arc::new(tempfile::tempfile().map_err(spool_error)?);
        Ok(End {
            segment: Arc::new(Segment::File(Arc::clone(&file))),
            file,
            offset: 0,
            length: 0,
        })
    }

    fn end(&self, mut end: End) -> Spooled {
        let spooled = Spooled {
            segment: Arc::clone(&end.segment),
            offset: end.offset,
            length: end.length,
        };
        end.offset += std::mem::take(&mut end.length);
        if end.offset < SEGMENT_SIZE {
            locked(&self.idle).push(end);
        }
        spooled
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
            segment: Arc::new(Segment::Deferred(Arc::new(bytes))),
            offset: 0,
            length,
        }
    }

    /// See [`Deferred::location`]. Bytes that are in the spool have none.
    pub fn location(&self) -> Option<(&Path, u64)> {
        match &*self.segment {
            Segment::Deferred(bytes) => bytes.location(),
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
        match &*self.segment {
            Segment::Empty => Box::new(io::empty()),
            Segment::File(file) => Box::new(Reader(file.clone(), self.offset).take(self.length)),
            Segment::Deferred(bytes) => Box::new(bytes.clone().open(self.offset).take(self.length)),
        }
    }

    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        self.reader().read_exact(&mut bytes).map_err(spool_error)?;
        Ok(bytes)
    }
}

impl End {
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

/// A stream that is opened by its first read.
pub(crate) fn on_demand<R: Read>(open: impl FnMut() -> io::Result<R>) -> impl Read {
    struct OnDemand<F, R>(F, Option<R>);

    impl<F: FnMut() -> io::Result<R>, R: Read> Read for OnDemand<F, R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            match &mut self.1 {
                Some(stream) => stream.read(buffer),
                None => self.1.insert(self.0()?).read(buffer),
            }
        }
    }

    OnDemand(open, None)
}

/// Bytes that are [`Deferred`] fail with an error of their own.
pub(crate) fn spool_error(cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    (cause.downcast()).unwrap_or_else(|cause| Error::Spool { folder, cause })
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
