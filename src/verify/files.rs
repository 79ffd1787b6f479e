//! Compares the record's files with the checksum lists. Each file is read once, on any core.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::sync::{LazyLock, Mutex};

use foldhash::HashMap;
use rayon::prelude::*;

use super::chain::Chain;
use super::survey::{Survey, is_derived, snapshot_of};
use super::{Finding, Problem, links};
use crate::document::LARGEST_PARSED;
use crate::format::{Digest, Hashing, layout};
use crate::monitor::{Monitor, Stage};
use crate::mutex::locked;

/// A file of this size is begun early, so that it does not keep one core busy after the rest.
const LARGE: u64 = 4 << 20;
const PIECE: u64 = 1 << 18;

struct Job<'a> {
    location: &'a str,
    expected: Digest,
    size: u64,
}

/// For each absent target, the first file that links to it, and how many do.
type Dangling<'a> = BTreeMap<String, (&'a str, usize)>;

pub(super) fn check<'a>(
    survey: &Survey<'_>,
    chain: &'a Chain,
    monitor: &dyn Monitor,
) -> Vec<Finding> {
    let mut findings = unlisted(survey, chain);
    let mut jobs = Vec::new();
    for (location, expected) in chain.listed() {
        match survey.files.get(location) {
            Some(&Some(size)) => jobs.push(Job {
                location,
                expected,
                size,
            }),
            Some(None) => {
                let detail = "a link or device has taken the file's place";
                findings.push(Finding::new(location, Problem::Edited, detail).citing("L5"));
            }
            None => findings.push(Finding::new(
                location,
                Problem::Missing,
                "it was sealed, and is not here",
            )),
        }
    }
    // The sort is stable, so small files are read in the order in which a drive is likely to hold them.
    jobs.sort_by_key(|job| std::cmp::Reverse(job.size / LARGE));
    monitor.begin(Stage::Verifying, jobs.iter().map(|job| job.size).sum());
    let owners: LazyLock<HashMap<Digest, &str>, _> = LazyLock::new(|| {
        // A file that was emptied was not swapped for one that is empty.
        let listed = chain.listed().filter(|(_, it)| *it != Digest::of([]));
        listed.map(|(location, it)| (it, location)).collect()
    });
    let dangling = Mutex::new(Dangling::new());
    let check_one = |buffer: &mut Vec<u8>, job: &Job<'a>| {
        let (problem, detail) = match examine(job, survey, buffer, &dangling, monitor) {
            Ok(found) if found == job.expected => return None,
            Ok(found) => match owners.get(&found) {
                Some(owner) => (Problem::Swapped, format!("it has the bytes of {owner}")),
                None => (
                    Problem::Edited,
                    "its bytes are not those that were sealed".to_owned(),
                ),
            },
            Err(cause) => (Problem::Unreadable, cause.to_string()),
        };
        Some(Finding::new(job.location, problem, detail))
    };
    findings.par_extend(
        jobs.iter()
            .par_bridge()
            .map_init(Vec::new, check_one)
            .flatten(),
    );
    // A derived file that is missing is reported as stale.
    for (target, (source, count)) in locked(&dangling).iter().filter(|(it, _)| !is_derived(it)) {
        let others = match count - 1 {
            0 => String::new(),
            others => format!(", as do {others} more"),
        };
        let detail = format!("it links to the absent {target}{others}");
        findings.push(Finding::new(*source, Problem::BrokenLink, detail));
    }
    findings
}

fn unlisted(survey: &Survey<'_>, chain: &Chain) -> Vec<Finding> {
    let is_accounted_for = |location: &str| match snapshot_of(location) {
        Some(id) if chain.has_lost_list(id) => true,
        Some(id) => chain.digest_of(location).is_some() || location == layout::checksums(id),
        None => is_derived(location) || location == layout::SETTINGS,
    };
    (survey
        .files
        .keys()
        .filter(|location| !is_accounted_for(location)))
    .map(|location| Finding::new(location, Problem::Added, "no checksum list names it"))
    .collect()
}

/// Gives the digest that a file has, and notes its links to absent files.
fn examine<'a>(
    job: &Job<'a>,
    survey: &Survey<'_>,
    buffer: &mut Vec<u8>,
    dangling: &Mutex<Dangling<'a>>,
    monitor: &dyn Monitor,
) -> io::Result<Digest> {
    let kind = links::kind_of(job.location).filter(|_| job.size <= LARGEST_PARSED);
    // A document fits in one piece, with a byte to spare that shows where it ends.
    let piece = kind.map_or(PIECE, |_| job.size + 1);
    let mut file = Hashing::new(File::open(survey.folder.join(job.location))?);
    loop {
        buffer.clear();
        buffer.reserve(piece as usize);
        let count = file.by_ref().take(piece).read_to_end(buffer)? as u64;
        monitor.advance(count);
        if count < piece {
            break;
        }
    }
    let found = file.digest();
    let exists = |target: &str| survey.has_file(target);
    if let Some(kind) = kind
        && (found != job.expected || !links::are_plainly_sound(job.location, buffer, exists))
    {
        let targets = links::targets(job.location, buffer, kind).into_iter();
        for target in targets.filter(|target| !exists(target)) {
            let mut dangling = locked(dangling);
            let known = dangling.entry(target).or_insert((job.location, 0));
            *known = (known.0.min(job.location), known.1 + 1);
        }
    }
    Ok(found)
}
