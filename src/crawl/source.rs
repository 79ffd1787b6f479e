//! Naming a source, and recognising it again.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::format::{Digest, Hasher, Source};
use crate::paths::real_path;

const SAMPLES: u64 = 16;
const SAMPLE_SIZE: u64 = 64 << 10;

/// Recognises a file under any name by its size and 1 MiB of its bytes, both ends among them.
pub(super) fn fingerprint(mut file: &File) -> io::Result<Digest> {
    let size = file.metadata()?.len();
    let mut hasher = Hasher::default();
    hasher.update(&size.to_le_bytes());
    if size <= SAMPLES * SAMPLE_SIZE {
        file.rewind()?;
        io::copy(&mut file.take(size), &mut hasher)?;
    } else {
        for sample in 0..SAMPLES {
            let start = (size - SAMPLE_SIZE).saturating_mul(sample) / (SAMPLES - 1);
            file.seek(SeekFrom::Start(start))?;
            io::copy(&mut file.take(SAMPLE_SIZE), &mut hasher)?;
        }
    }
    file.rewind()?;
    Ok(hasher.finish())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CrawlSource {
    /// As the user would type it. It is for messages, and is never written to an archive.
    pub path: PathBuf,
    /// Its `sites` is filled in by the import.
    pub record: Source,
}

impl CrawlSource {
    /// A source that belongs wholly to one crawl.
    pub fn new(path: &Path, size: u64, sha256: Digest, fingerprint: Digest) -> Self {
        // A path such as `.` has no name of its own.
        let named = match path.file_name() {
            Some(_) => path.to_owned(),
            None => real_path(path).unwrap_or_default(),
        };
        let name = named.file_name().unwrap_or_default().to_string_lossy();
        Self {
            path: path.to_owned(),
            record: Source {
                name: name.into_owned(),
                size,
                sha256,
                fingerprint,
                part: 1,
                parts: 1,
                sites: 0,
            },
        }
    }
}
