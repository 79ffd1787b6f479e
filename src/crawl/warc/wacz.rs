//! Finds the WARC files in a WACZ package, which may hold further packages.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, SeekFrom};

use serde::Deserialize;
use url::Url;
use zip::{CompressionMethod, ZipArchive};

use super::manifest;
use super::stream::{Stream, is_named_like_records};
use super::values::parse_url;
use crate::address::{Host, is_litter};
use crate::crawl::unpack::{corrupt, most_unpacked};

const DEEPEST: usize = 4;
const LONGEST_PAGE_LINE: u64 = 16 << 20;

pub(super) const MAGIC: &[u8] = b"PK\x03\x04";

/// A WARC file in a package.
pub(super) struct Member<'a> {
    pub stream: &'a mut dyn Stream,
    /// Where its bytes start in the outermost package.
    pub offset: u64,
    /// They lie there as they are, with no compression by a package.
    pub is_in_place: bool,
    pub seeds: &'a [Url],
    /// Where the innermost package around it starts.
    pub package: u64,
}

/// Visits each member until `visit` returns false. An error is damage to the package itself.
///
/// With `faults`, each package is also held against its manifest, and what differs is added there.
pub(super) fn walk(
    package: &mut dyn Stream,
    faults: Option<&mut Vec<(u64, String)>>,
    visit: &mut dyn FnMut(Member<'_>) -> bool,
) -> io::Result<()> {
    let allowance = most_unpacked(package.seek(SeekFrom::End(0))?);
    let mut walk = Walk {
        to_visit: allowance,
        to_check: allowance,
        faults,
    };
    walk_at(package, 0, 1, &mut walk, visit).map(drop)
}

struct Walk<'a> {
    /// How many more bytes may be read for each purpose, since entries can be made to overlap.
    to_visit: u64,
    to_check: u64,
    faults: Option<&'a mut Vec<(u64, String)>>,
}

fn walk_at(
    package: &mut dyn Stream,
    base: u64,
    depth: usize,
    walk: &mut Walk<'_>,
    visit: &mut dyn FnMut(Member<'_>) -> bool,
) -> io::Result<bool> {
    if depth > DEEPEST {
        return Err(corrupt("packages are nested more than four deep"));
    }
    let mut zip = ZipArchive::new(package)
        .map_err(|_| corrupt("the ZIP directory at its end is missing or corrupt"))?;
    let seeds = match zip.by_name("pages/pages.jsonl") {
        Ok(pages) => seeds_among(BufReader::new(pages)),
        Err(_) => Vec::new(),
    };
    let mut members = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index)?;
        let path = String::from_utf8_lossy(entry.name_raw());
        let name = path.rsplit('/').next().unwrap_or_default();
        if is_named_like_records(name) && !is_litter(name) && entry.size() > 0 {
            members.push((entry.header_start(), index));
        }
    }
    members.sort_unstable();
    for (_, index) in members {
        let mut entry = zip.by_index(index)?;
        walk.to_visit = (walk.to_visit.checked_sub(entry.size()))
            .ok_or_else(|| corrupt("the package unpacks to more than the limit"))?;
        let offset = base + entry.data_start().unwrap_or(0);
        let is_stored = entry.compression() == CompressionMethod::Stored;
        let mut stream: Box<dyn Stream> = if is_stored {
            drop(entry);
            Box::new(zip.by_index_seek(index)?)
        } else {
            let mut unpacked = tempfile::tempfile()?;
            let size = entry.size();
            io::copy(&mut (&mut entry).take(size + 1), &mut unpacked)?;
            drop(entry);
            Box::new(unpacked)
        };
        let goes_on = if super::start_of(&mut *stream)?.starts_with(MAGIC) {
            walk_at(&mut *stream, offset, depth + 1, walk, &mut |member| {
                visit(Member {
                    is_in_place: member.is_in_place && is_stored,
                    ..member
                })
            })?
        } else {
            visit(Member {
                stream: &mut *stream,
                offset,
                is_in_place: is_stored,
                seeds: &seeds,
                package: base,
            })
        };
        if !goes_on {
            return Ok(false);
        }
    }
    if let Some(faults) = &mut walk.faults {
        let found = manifest::faults(&mut zip, &mut walk.to_check)?;
        faults.extend(
            found
                .into_iter()
                .map(|(offset, what)| (base + offset, what)),
        );
    }
    Ok(true)
}

/// The pages marked as seeds or, where none is, the first page of each host.
fn seeds_among(mut pages: impl BufRead) -> Vec<Url> {
    #[derive(Deserialize)]
    struct Page {
        url: String,
        #[serde(default)]
        seed: bool,
    }
    let (mut marked, mut firsts, mut hosts) = (Vec::new(), Vec::new(), HashSet::new());
    let mut line = Vec::new();
    while let Ok(1..) = (pages.by_ref().take(LONGEST_PAGE_LINE)).read_until(b'\n', &mut line) {
        if let Ok(page) = serde_json::from_slice::<Page>(&line)
            && let Some(url) = parse_url(&page.url)
        {
            if page.seed {
                marked.push(url);
            } else if hosts.insert(Host::of(&url)) {
                firsts.push(url);
            }
        }
        line.clear();
    }
    if marked.is_empty() { firsts } else { marked }
}
