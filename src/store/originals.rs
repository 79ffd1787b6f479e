//! The ZIP volumes that hold captured bodies which no stored file holds verbatim.
//!
//! A volume stays under 2 GiB and 65,535 entries, so it needs no ZIP64 and fits on FAT32. The
//! record gives each body's offset, so reading one never loads a volume's directory.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Cursor, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use zip::read::ZipFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{Bytes, Site, Transaction};
use crate::error::{AtPath, Result};
use crate::format::{Body, Digest, Place, SnapshotId, layout};

/// A larger body is cut into entries of this size, which follow one another.
const PART_SIZE: u64 = 64 << 20;
/// No entry begins beyond this. One part and the directory then still fit under 2 GiB.
const LAST_OFFSET: u64 = 1900 << 20;
const MOST_ENTRIES: u32 = 65_000;
/// A smaller body saves too little to be worth setting up a compressor.
const LEAST_COMPRESSED: usize = 1024;

/// Entries that any thread can make. They share a compressor, since setting one up takes about as
/// long as compressing a small page.
pub(crate) struct CompressedBodies {
    zip: ZipWriter<Cursor<Vec<u8>>>,
    digests: Vec<Digest>,
}

impl CompressedBodies {
    pub fn new() -> Self {
        Self {
            zip: ZipWriter::new(Cursor::default()),
            digests: Vec::new(),
        }
    }

    /// For a body that fits one entry, as every document that is rewritten does.
    pub fn add(&mut self, digest: Digest, bytes: &[u8]) -> io::Result<()> {
        const { assert!(crate::document::LARGEST_PARSED <= PART_SIZE) };
        self.add_named(digest.to_string(), digest, bytes)
    }

    fn add_named(&mut self, name: String, digest: Digest, bytes: &[u8]) -> io::Result<()> {
        let options = SimpleFileOptions::DEFAULT.system(zip::System::Unix);
        let options = match bytes.len() {
            ..LEAST_COMPRESSED => options.compression_method(CompressionMethod::Stored),
            _ => {
                (options.compression_method(CompressionMethod::Deflated)).compression_level(Some(1))
            }
        };
        self.digests.push(digest);
        self.zip.start_file(name, options)?;
        self.zip.write_all(bytes)
    }

    /// Lets go of the compressor.
    pub fn finish(self) -> io::Result<ReadyBodies> {
        Ok(ReadyBodies(self.zip.finish_into_readable()?, self.digests))
    }
}

pub(crate) struct ReadyBodies(ZipArchive<Cursor<Vec<u8>>>, Vec<Digest>);

/// Writes one snapshot's volumes.
pub(crate) struct Originals<'a> {
    transaction: &'a Transaction<'a>,
    snapshot: SnapshotId,
    volumes: u32,
    open: Option<Volume>,
}

struct Volume {
    path: PathBuf,
    zip: ZipWriter<Positioned>,
    entries: u32,
}

impl Volume {
    fn length(&self) -> u64 {
        self.zip.get_ref().map_or(0, |file| file.position)
    }
}

impl<'a> Originals<'a> {
    pub fn new(transaction: &'a Transaction<'a>, snapshot: SnapshotId) -> Self {
        Self {
            transaction,
            snapshot,
            volumes: 0,
            open: None,
        }
    }

    /// Says where each body is.
    pub fn add(
        &mut self,
        ReadyBodies(mut zip, digests): ReadyBodies,
    ) -> Result<Vec<(Digest, Place)>> {
        let staging = self.transaction.staging();
        let places = digests.into_iter().enumerate().map(|(index, digest)| {
            Ok((
                digest,
                self.add_entry(zip.by_index_raw(index).writing(staging)?)?,
            ))
        });
        places.collect()
    }

    fn add_entry(&mut self, entry: ZipFile<'_, impl Read>) -> Result<Place> {
        let is_full = |open: &Volume| open.entries == MOST_ENTRIES || open.length() > LAST_OFFSET;
        if self.open.as_ref().is_some_and(is_full) {
            self.close()?;
        }
        let volume = match &mut self.open {
            Some(volume) => volume,
            closed @ None => {
                self.volumes += 1;
                let location = layout::originals(self.snapshot, self.volumes);
                let (file, path) = self.transaction.create(&location)?;
                let file = BufWriter::with_capacity(1 << 18, file);
                closed.insert(Volume {
                    path,
                    zip: ZipWriter::new(Positioned { file, position: 0 }),
                    entries: 0,
                })
            }
        };
        let offset = volume.length();
        volume.zip.raw_copy_file(entry).writing(&volume.path)?;
        volume.entries += 1;
        Ok(Place::Originals {
            snapshot: self.snapshot,
            volume: self.volumes,
            offset,
        })
    }

    /// Adds a body of any size, and says where it begins. An empty body has no place.
    pub fn add_stream(&mut self, body: &Body, bytes: &Bytes) -> Result<Option<Place>> {
        let mut places = Vec::new();
        bytes.for_each_piece(PART_SIZE, |part| {
            let name = match body.size {
                0..=PART_SIZE => body.sha256.to_string(),
                _ => format!("{}.{:05}", body.sha256, places.len() + 1),
            };
            let mut compressed = CompressedBodies::new();
            let added = compressed.add_named(name, body.sha256, part);
            let ready = added.and_then(|()| compressed.finish());
            places.extend(self.add(ready.writing(self.transaction.staging())?)?);
            Ok(())
        })?;
        Ok(places.into_iter().next().map(|(_, place)| place))
    }

    /// Returns the volumes' paths from the site's folder.
    pub fn finish(mut self) -> Result<Vec<String>> {
        self.close()?;
        let volumes = 1..=self.volumes;
        Ok(volumes
            .map(|volume| layout::originals(self.snapshot, volume))
            .collect())
    }

    fn close(&mut self) -> Result<()> {
        let Some(Volume { path, zip, .. }) = self.open.take() else {
            return Ok(());
        };
        zip.finish().writing(&path)?.flush().writing(&path)
    }
}

/// Knows its position, so that asking for it does not flush the buffer for every entry.
struct Positioned {
    file: BufWriter<File>,
    position: u64,
}

impl Write for Positioned {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.position += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Positioned {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        if to != SeekFrom::Current(0) && to != SeekFrom::Start(self.position) {
            self.position = self.file.seek(to)?;
        }
        Ok(self.position)
    }
}

/// Reads one body, a part at a time.
pub(super) struct OriginalReader {
    site: Site,
    snapshot: SnapshotId,
    volume: u32,
    offset: u64,
    unread: u64,
    part: Cursor<Vec<u8>>,
}

impl OriginalReader {
    pub fn new(site: Site, snapshot: SnapshotId, volume: u32, offset: u64, size: u64) -> Self {
        Self {
            site,
            snapshot,
            volume,
            offset,
            unread: size,
            part: Cursor::default(),
        }
    }

    fn load_part(&mut self) -> io::Result<()> {
        let damaged = |cause| io::Error::new(io::ErrorKind::InvalidData, cause);
        let location = layout::originals(self.snapshot, self.volume);
        let mut file = BufReader::new(File::open(self.site.path_of(self.snapshot, &location))?);
        file.seek(SeekFrom::Start(self.offset))?;
        let wanted = self.unread.min(PART_SIZE);
        let mut part = Vec::with_capacity(wanted as usize);
        match zip::read::read_zipfile_from_stream(&mut file).map_err(damaged)? {
            Some(entry) => entry.take(wanted).read_to_end(&mut part)?,
            // The volume's directory: the next part opens the next volume.
            None => {
                (self.volume, self.offset) = (self.volume.saturating_add(1), 0);
                return Ok(());
            }
        };
        self.offset = file.stream_position()?;
        self.unread -= wanted;
        self.part = Cursor::new(part);
        Ok(())
    }
}

impl Read for OriginalReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread > 0 && self.part.position() == self.part.get_ref().len() as u64 {
            self.load_part()?;
        }
        self.part.read(buffer)
    }
}
