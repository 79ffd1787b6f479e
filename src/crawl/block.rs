//! Bytes that can be read more than once: in memory when few, in the spool when many.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::Range;
use std::sync::Arc;

use super::Payload;
use crate::error::Result;
use crate::format::Digest;
use crate::spool::{Spool, Spooled, spool_error};

const MOST_IN_MEMORY: u64 = 4 << 20;
const READ_BUFFER: usize = 128 << 10;

#[derive(Clone, Debug)]
pub(super) enum Block {
    Memory(Arc<Vec<u8>>, Range<usize>),
    Spooled(Spooled),
}

impl Block {
    /// Keeps a stream of about `expected` bytes. An error ends the bytes and comes with them.
    pub fn collect(
        spool: &Spool,
        mut stream: impl Read,
        expected: u64,
    ) -> Result<(Self, io::Result<()>)> {
        let mut start = Vec::new();
        if expected < MOST_IN_MEMORY {
            start.reserve_exact(expected as usize);
            let outcome = (&mut stream).take(MOST_IN_MEMORY).read_to_end(&mut start);
            if outcome.is_err() || (start.len() as u64) < MOST_IN_MEMORY {
                return Ok((start.into(), outcome.map(drop)));
            }
        }
        let (spooled, outcome) = spool.put_stream(Cursor::new(start).chain(stream))?;
        Ok((Self::Spooled(spooled), outcome))
    }

    /// One after the other.
    pub fn join(spool: &Spool, pieces: Vec<Self>) -> Result<Self> {
        let length = pieces.iter().map(Self::len).sum();
        let (joined, outcome) =
            Self::collect(spool, Joined(pieces.iter(), Box::new(io::empty())), length)?;
        outcome.map_err(spool_error)?;
        Ok(joined)
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Memory(_, range) => range.len() as u64,
            Self::Spooled(spooled) => spooled.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn in_memory(&self) -> Option<&[u8]> {
        match self {
            Self::Memory(bytes, range) => Some(&bytes[range.clone()]),
            Self::Spooled(_) => None,
        }
    }

    /// All but the first `count` bytes.
    pub fn skip(&self, count: u64) -> Self {
        let count = count.min(self.len());
        match self {
            Self::Memory(bytes, range) => {
                Self::Memory(Arc::clone(bytes), range.start + count as usize..range.end)
            }
            Self::Spooled(spooled) => Self::Spooled(spooled.slice(count, u64::MAX)),
        }
    }

    /// Looks at the first `count` bytes, or at all if there are fewer.
    pub fn with_start<T>(&self, count: usize, look: impl FnOnce(&[u8]) -> T) -> Result<T> {
        Ok(match self {
            Self::Memory(bytes, range) => look(&bytes[range.clone()][..count.min(range.len())]),
            Self::Spooled(spooled) => look(&spooled.slice(0, count as u64).to_vec()?),
        })
    }

    pub fn reader(&self) -> Box<dyn BufRead + '_> {
        match self {
            Self::Memory(bytes, range) => Box::new(&bytes[range.clone()]),
            Self::Spooled(spooled) => {
                Box::new(BufReader::with_capacity(READ_BUFFER, spooled.reader()))
            }
        }
    }

    /// Hands over all the bytes, in pieces.
    pub fn feed(&self, mut take: impl FnMut(&[u8])) -> Result<()> {
        let mut reader = self.reader();
        loop {
            let piece = reader.fill_buf().map_err(spool_error)?;
            let length = piece.len();
            if length == 0 {
                return Ok(());
            }
            take(piece);
            reader.consume(length);
        }
    }

    pub fn spooled(&self, spool: &Spool) -> Result<Spooled> {
        match self {
            Self::Memory(bytes, range) => spool.put(&bytes[range.clone()]),
            Self::Spooled(spooled) => Ok(spooled.clone()),
        }
    }

    pub fn payload(&self, spool: &Spool) -> Result<Payload> {
        match self {
            Self::Memory(bytes, range) => Payload::new(spool, &bytes[range.clone()]),
            Self::Spooled(spooled) => Ok(Payload {
                sha256: Digest::of_stream(self.reader()).map_err(spool_error)?,
                bytes: spooled.clone(),
            }),
        }
    }
}

impl From<Vec<u8>> for Block {
    fn from(bytes: Vec<u8>) -> Self {
        let all = 0..bytes.len();
        Self::Memory(Arc::new(bytes), all)
    }
}

/// The pieces still to come, and what is left of the current one.
struct Joined<'a>(std::slice::Iter<'a, Block>, Box<dyn BufRead + 'a>);

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.1.fill_buf()?.is_empty() {
            let Some(next) = self.0.next() else {
                return Ok(0);
            };
            self.1 = next.reader();
        }
        self.1.read(buffer)
    }
}
