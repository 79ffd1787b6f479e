//! Unpacks a series of gzip members or zstd frames, knowing where each one starts.
//!
//! The buffer never holds bytes of two members, so a record's offset is that of a member, and a
//! member's checksum can be awaited without beginning the next.

use std::io::{self, BufRead, ErrorKind, Read, Seek, SeekFrom};

use ruzstd::decoding::{BlockDecodingStrategy, Dictionary, FrameDecoder};
use serde::{Deserialize, Serialize};

use super::gzip::{self, Gzip};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// The skippable frame that holds a WARC file's dictionary.
const DICTIONARY_FRAME: [u8; 4] = [0x5d, 0x2a, 0x4d, 0x18];
/// The largest zstd window or dictionary. The WARC standard asks for 8 MiB.
const LARGEST_WINDOW: u64 = 128 << 20;
const BUFFER: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Packing {
    Plain,
    Gzip,
    Zstd,
}

impl Packing {
    pub fn of(start: &[u8]) -> Self {
        match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            _ => Self::Plain,
        }
    }
}

/// The most that so many bytes may unpack to. One layer of gzip stays under 1,100 to 1.
pub(super) fn most_unpacked(packed: u64) -> u64 {
    let usual = packed.saturating_mul(1100).clamp(64 << 20, 2 << 30);
    usual.max(packed.saturating_mul(100))
}

/// The most that all the records, or all the encoded bodies, in so many bytes may unpack to.
pub(super) fn most_unpacked_in_all(packed: u64) -> u64 {
    most_unpacked(packed).max(256 << 20)
}

pub(super) const TOO_MUCH_IN_ALL: &str = "the file unpacks to more than the limit for its size";

/// A place in the unpacked bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    /// Where the member starts. In a plain file, the place itself.
    pub offset: u64,
    pub within: u64,
}

enum Member {
    Between,
    Gzip,
    Zstd,
}

pub(super) struct Unpacker<R> {
    input: Counted<R>,
    packing: Packing,
    member: Member,
    zstd: Box<FrameDecoder>,
    gzip: Gzip,
    position: Position,
    buffer: Vec<u8>,
    unread: std::ops::Range<usize>,
}

impl<R: BufRead> Unpacker<R> {
    pub fn new(input: R, packing: Packing) -> Self {
        let mut zstd = Box::new(FrameDecoder::new());
        zstd.set_max_window_size(LARGEST_WINDOW);
        Self {
            input: Counted(input, 0),
            packing,
            member: Member::Between,
            zstd,
            gzip: Gzip::new(),
            position: Position::default(),
            buffer: vec![0; BUFFER],
            unread: 0..0,
        }
    }

    pub fn packing(&self) -> Packing {
        self.packing
    }

    /// Where the bytes that `fill_buf` last gave begin, less those consumed since.
    pub fn position(&self) -> Position {
        self.position
    }

    /// How far into the packed bytes reading has come.
    pub fn packed_offset(&self) -> u64 {
        self.input.1
    }

    /// Like `fill_buf`, but empty once the current member has ended and its checksum is right.
    pub fn fill_from_member(&mut self) -> io::Result<&[u8]> {
        if self.packing == Packing::Plain {
            return self.input.fill_buf();
        }
        while self.unread.is_empty() {
            let count = match self.member {
                Member::Between => break,
                Member::Gzip => match self.gzip.read(&mut self.input, &mut self.buffer)? {
                    Some(count) => count,
                    None => {
                        self.member = Member::Between;
                        break;
                    }
                },
                Member::Zstd => self.decode_frame()?,
            };
            self.unread = 0..count;
        }
        Ok(&self.buffer[self.unread.clone()])
    }

    /// False at the end. What is no member gives an error of the kind `InvalidInput`.
    fn begin_member(&mut self) -> io::Result<bool> {
        self.position = Position {
            offset: self.input.1,
            within: 0,
        };
        match (self.input.fill_buf()?.first(), self.packing) {
            (None, _) => return Ok(false),
            (Some(b'\r' | b'\n'), _) => self.input.consume(1),
            (Some(0x1f), Packing::Gzip) => {
                self.gzip.begin(&mut self.input)?;
                self.member = Member::Gzip;
            }
            (Some(0x28), Packing::Zstd) => {
                let begun = self.zstd.reset(&mut self.input);
                begun.map_err(|cause| self.zstd_error(cause))?;
                self.member = Member::Zstd;
            }
            (Some(0x50..=0x5f), Packing::Zstd) => self.read_skippable_frame()?,
            _ => return Err(no_member()),
        }
        Ok(true)
    }

    fn decode_frame(&mut self) -> io::Result<usize> {
        if self.position.within > most_unpacked(self.zstd.bytes_read_from_source()).max(2 << 30) {
            return Err(corrupt("the zstd data unpacks to more than the limit"));
        }
        if self.zstd.can_collect() == 0 && !self.zstd.is_finished() {
            let one_block = BlockDecodingStrategy::UptoBlocks(1);
            let decoded = self.zstd.decode_blocks(&mut self.input, one_block);
            decoded.map_err(|cause| self.zstd_error(cause))?;
        }
        let count = self.zstd.read(&mut self.buffer)?;
        if count == 0 && self.zstd.is_finished() {
            self.member = Member::Between;
            let stated = self.zstd.get_checksum_from_data();
            if stated.is_some() && stated != self.zstd.get_calculated_checksum() {
                return Err(corrupt("the zstd checksum is wrong"));
            }
        }
        Ok(count)
    }

    fn zstd_error(&mut self, cause: impl std::fmt::Display) -> io::Error {
        match self.input.fill_buf() {
            Ok([]) => ErrorKind::UnexpectedEof.into(),
            Ok(_) => corrupt(format!("the zstd data cannot be unpacked ({cause})")),
            Err(cause) => cause,
        }
    }

    fn read_skippable_frame(&mut self) -> io::Result<()> {
        let (mut magic, mut size) = ([0; 4], [0; 4]);
        self.input.read_exact(&mut magic)?;
        if Packing::of(&magic) != Packing::Zstd {
            return Err(no_member());
        }
        self.input.read_exact(&mut size)?;
        let mut frame = (&mut self.input).take(u32::from_le_bytes(size).into());
        if magic == DICTIONARY_FRAME && self.position.offset == 0 {
            let dictionary = read_dictionary(&mut frame)?;
            self.zstd.add_dict(dictionary).map_err(corrupt)?;
        }
        io::copy(&mut frame, &mut io::sink())?;
        match frame.limit() {
            0 => Ok(()),
            _ => Err(ErrorKind::UnexpectedEof.into()),
        }
    }
}

fn read_dictionary(frame: &mut dyn Read) -> io::Result<Dictionary> {
    let mut bytes = Vec::new();
    frame.take(LARGEST_WINDOW).read_to_end(&mut bytes)?;
    if bytes.starts_with(&ZSTD_MAGIC) {
        let packed = std::mem::take(&mut bytes);
        let frame = ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(corrupt)?;
        frame.take(LARGEST_WINDOW).read_to_end(&mut bytes)?;
    }
    Dictionary::decode_dict(&bytes).map_err(|_| corrupt("the zstd dictionary is corrupt"))
}

impl<R: BufRead + Seek> Unpacker<R> {
    /// Goes to the member that starts at `offset`. A dictionary that has been read stays in use.
    pub fn seek(&mut self, offset: u64) -> io::Result<()> {
        self.input.1 = self.input.0.seek(SeekFrom::Start(offset))?;
        self.position = Position { offset, within: 0 };
        (self.member, self.unread) = (Member::Between, 0..0);
        Ok(())
    }

    /// Goes to the first thing from `offset` on that looks like a member, or to the end.
    pub fn seek_member(&mut self, offset: u64) -> io::Result<()> {
        let magic: &[u8] = match self.packing {
            Packing::Plain => return self.seek(offset),
            Packing::Gzip => &gzip::MAGIC,
            Packing::Zstd => &ZSTD_MAGIC,
        };
        self.seek(offset)?;
        let mut matched = 0;
        for byte in (&mut self.input).bytes() {
            let byte = byte?;
            matched = match byte == magic[matched] {
                true => matched + 1,
                false => usize::from(byte == magic[0]),
            };
            if matched == magic.len() {
                return self.seek(self.input.1 - matched as u64);
            }
        }
        Ok(())
    }
}

impl<R: BufRead> BufRead for Unpacker<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.packing != Packing::Plain
            && self.fill_from_member()?.is_empty()
            && self.begin_member()?
        {}
        self.fill_from_member()
    }

    fn consume(&mut self, count: usize) {
        if self.packing == Packing::Plain {
            self.input.consume(count);
            self.position.offset += count as u64;
        } else {
            self.unread.start += count;
            self.position.within += count as u64;
        }
    }
}

impl<R: BufRead> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

/// A reader, and how far into it reading has come.
struct Counted<R>(R, u64);

impl<R: BufRead> BufRead for Counted<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.0.consume(count);
        self.1 += count as u64;
    }
}

impl<R: BufRead> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1 += count as u64;
        Ok(count)
    }
}

fn no_member() -> io::Error {
    let what = "the compressed data is followed by something else";
    io::Error::new(ErrorKind::InvalidInput, what)
}

pub(super) fn corrupt(what: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what.to_string())
}
