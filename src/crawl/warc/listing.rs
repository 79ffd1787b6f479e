//! Lists the records of an uncompressed WARC file that simarc wrote itself.
//!
//! The reader accepts any number of line breaks after a record, as crawlers differ. Here only the
//! standard's two will do, since any other ending shows that the record's length is wrong.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::reader::{Dialect, Next, Reader};
use crate::crawl::unpack::{Packing, Unpacker};
use crate::error::{AtPath, Result};
use crate::spool::Spool;

/// What ends a record's head, and also its block.
const ENDING: [u8; 4] = *b"\r\n\r\n";

/// Gives `accept` the bytes that each whole record spans, and its value of `field`.
///
/// Returns false, and stops, at damage or at a record that `accept` refuses. A last record that is
/// only cut short is left out, and is not damage.
pub(crate) fn list_records(
    path: &Path,
    field: &str,
    mut accept: impl FnMut(Range<u64>, Option<&str>) -> bool,
) -> Result<bool> {
    let file = File::open(path).reading(path)?;
    let size = file.metadata().reading(path)?.len();
    let (mut input, spool, mut start) = (BufReader::new(file), Spool::default(), 0);
    loop {
        // A reader for each record, so that the file's position tells where the record ends.
        let unpacker = Unpacker::new(&mut input, Packing::Plain);
        let next = Reader::new(unpacker, Dialect::Warc, &spool).next()?;
        let end = input.stream_position().reading(path)?;
        let Next::Record(record) = next else {
            return Ok(end == size);
        };
        if !has_exact_ending(&mut input, end, record.block.len()).reading(path)? {
            return Ok(end == size);
        }
        if !accept(start..end, record.fields.get(field)) {
            return Ok(false);
        }
        start = input.seek(SeekFrom::Start(end)).reading(path)?;
    }
}

/// Whether counting back from `end`, over one ending and the block, leads to the end of the head.
fn has_exact_ending(input: &mut BufReader<File>, end: u64, block: u64) -> io::Result<bool> {
    let mut found = [0; ENDING.len()];
    input.seek(SeekFrom::Start(end - block - 2 * ENDING.len() as u64))?;
    input.read_exact(&mut found)?;
    Ok(found == ENDING)
}
