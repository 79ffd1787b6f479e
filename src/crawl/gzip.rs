//! Reads gzip members (RFC 1952) with one decompressor.
//!
//! flate2 sets up a new one for each member, which takes longer than unpacking a small record.

use std::io::{self, BufRead, ErrorKind};

use flate2::{Crc, Decompress, FlushDecompress, Status};

pub(super) const MAGIC: [u8; 3] = [0x1f, 0x8b, 8];
const HAS_HEADER_SUM: u8 = 2;
const HAS_EXTRA: u8 = 4;
const HAS_NAME: u8 = 8;
const HAS_COMMENT: u8 = 16;
const RESERVED: u8 = 0xe0;

pub(super) struct Gzip {
    inflater: Decompress,
    sum: Crc,
    next: Part,
}

#[derive(Clone, Copy)]
enum Part {
    Data,
    Trailer,
    /// The bytes before the fault have been given.
    Corrupt,
}

impl Gzip {
    pub fn new() -> Self {
        Self {
            inflater: Decompress::new(false),
            sum: Crc::new(),
            next: Part::Data,
        }
    }

    /// Reads a member's header.
    pub fn begin(&mut self, input: &mut impl BufRead) -> io::Result<()> {
        let [a, b, method, flags] = read_array(input)?;
        if [a, b, method] != MAGIC || flags & RESERVED != 0 {
            return Err(corrupt());
        }
        let _time_and_system: [u8; 6] = read_array(input)?;
        if flags & HAS_EXTRA != 0 {
            let length = u16::from_le_bytes(read_array(input)?);
            input.read_exact(&mut vec![0; length.into()])?;
        }
        for _ in 0..(flags & (HAS_NAME | HAS_COMMENT)).count_ones() {
            input.skip_until(0)?;
        }
        if flags & HAS_HEADER_SUM != 0 {
            read_array::<2>(input)?;
        }
        self.inflater.reset(false);
        (self.sum, self.next) = (Crc::new(), Part::Data);
        Ok(())
    }

    /// Unpacks some bytes, which may be none. `None` once the member has ended and is whole.
    pub fn read(
        &mut self,
        input: &mut impl BufRead,
        buffer: &mut [u8],
    ) -> io::Result<Option<usize>> {
        match self.next {
            Part::Data => self.inflate(input, buffer).map(Some),
            Part::Trailer => {
                let stated = [read_array(input)?, read_array(input)?].map(u32::from_le_bytes);
                let is_whole = stated == [self.sum.sum(), self.inflater.total_out() as u32];
                is_whole.then_some(None).ok_or_else(corrupt)
            }
            Part::Corrupt => Err(corrupt()),
        }
    }

    fn inflate(&mut self, input: &mut impl BufRead, buffer: &mut [u8]) -> io::Result<usize> {
        let inflater = &mut self.inflater;
        let (read_before, written_before) = (inflater.total_in(), inflater.total_out());
        let status = inflater.decompress(input.fill_buf()?, buffer, FlushDecompress::None);
        let read = (inflater.total_in() - read_before) as usize;
        let written = (inflater.total_out() - written_before) as usize;
        input.consume(read);
        self.sum.update(&buffer[..written]);
        self.next = match status {
            Ok(Status::StreamEnd) => Part::Trailer,
            Ok(_) if read + written == 0 => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(_) => Part::Data,
            Err(_) => Part::Corrupt,
        };
        Ok(written)
    }
}

fn read_array<const N: usize>(input: &mut impl BufRead) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn corrupt() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "the gzip data is corrupt")
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, GzBuilder};

    use super::*;

    fn member(builder: GzBuilder) -> Vec<u8> {
        let mut encoder = builder.write(Vec::new(), Compression::fast());
        encoder.write_all(b"a record").unwrap();
        encoder.finish().unwrap()
    }

    fn unpack(gzip: &mut Gzip, mut input: &[u8]) -> io::Result<Vec<u8>> {
        let (mut bytes, mut buffer) = (Vec::new(), [0; 3]);
        gzip.begin(&mut input)?;
        while let Some(count) = gzip.read(&mut input, &mut buffer)? {
            bytes.extend(&buffer[..count]);
        }
        assert!(input.is_empty());
        Ok(bytes)
    }

    #[test]
    fn a_member_with_any_header_is_read_and_no_part_of_one_passes_for_whole() {
        let full = GzBuilder::new().extra([0, 1]).filename("a").comment("b");
        let mut summed = member(GzBuilder::new());
        summed[3] |= HAS_HEADER_SUM;
        summed.splice(10..10, [1, 2]);
        let gzip = &mut Gzip::new();
        for whole in [member(GzBuilder::new()), member(full), summed] {
            assert_eq!(unpack(gzip, &whole).unwrap(), b"a record");
            for length in 0..whole.len() {
                let cut = unpack(gzip, &whole[..length]);
                assert_eq!(cut.unwrap_err().kind(), ErrorKind::UnexpectedEof);
            }
            for at in whole.len() - 12..whole.len() {
                let mut altered = whole.clone();
                altered[at] ^= 1;
                assert!(unpack(gzip, &altered).is_err(), "{at}");
            }
        }
    }
}
