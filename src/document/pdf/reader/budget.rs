//! Limits the work of reading one PDF file.
//!
//! A small file can ask for endless work, as with forms that each draw the next one twice. Work is
//! counted instead of timed, so that such a file is given up on every machine or on none.

use std::cell::Cell;

use super::Flaw;

/// The work allowed for one file. The unit is one byte of a stream, unpacked and parsed.
pub(super) const MOST_WORK: usize = 1 << 30;
/// The cost of one item of an array, or of placing one glyph.
pub(super) const ITEM: usize = 8;
/// The cost of looking up one part of a glyph's name.
pub(super) const GLYPH_NAME: usize = 256;
/// The cost of starting to unpack a stream, however short it is.
pub(super) const STREAM: usize = 256;
/// The cost of setting up a font's tables, besides its streams and arrays.
pub(super) const FONT: usize = 16 << 10;

/// The work that is left. `None` once it is overspent.
pub(super) struct Budget(Cell<Option<usize>>);

impl Budget {
    pub fn new(work: usize) -> Self {
        Self(Cell::new(Some(work)))
    }

    /// After one failure every call fails, so a caller that ignores the error only postpones it.
    pub fn spend(&self, work: usize) -> Result<(), Flaw> {
        let left = self.0.get().and_then(|left| left.checked_sub(work));
        self.0.set(left);
        left.map(drop).ok_or(Flaw::Enormous)
    }
}
