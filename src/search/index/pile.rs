//! A list of bytes that grows with the site, and is not kept in memory.

use crate::error::Result;
use crate::spool::{Spool, Spooled};

/// A little under a power of two, to which `recent` grows. Unit tests use tiny pieces.
const PIECE_BYTES: usize = if cfg!(test) { 8 } else { 3 << 10 };

#[derive(Debug, Default)]
pub(super) struct Pile {
    earlier: Vec<Spooled>,
    /// The end, where bytes are added.
    pub recent: Vec<u8>,
}

impl Pile {
    pub fn len(&self) -> usize {
        self.earlier.iter().map(Spooled::len).sum::<u64>() as usize + self.recent.len()
    }

    /// Moves the recent bytes to `spool`, once they are worth a write.
    pub fn spill(&mut self, spool: &Spool) -> Result<()> {
        if self.recent.len() >= PIECE_BYTES {
            self.earlier.push(spool.put(&self.recent)?);
            self.recent.clear();
            self.recent.shrink_to(2 * PIECE_BYTES);
        }
        Ok(())
    }

    pub fn is_spilled(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// Takes in another's bytes, where their order does not matter.
    pub fn absorb(&mut self, other: Self) {
        self.earlier.extend(other.earlier);
        self.recent.extend(other.recent);
    }

    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.len());
        for piece in &self.earlier {
            bytes.extend(piece.to_vec()?);
        }
        bytes.extend(&self.recent);
        Ok(bytes)
    }
}
