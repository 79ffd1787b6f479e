//! The WARC files that HTTrack itself writes into a project: one, or one series, for each run.
//!
//! They have every header, and outlast the updates that overwrite the cache.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use url::Url;

use crate::address::{Host, Key};
use crate::crawl::candidate::{Candidate, Context};
use crate::crawl::group::read_as_one;
use crate::crawl::tree::{children, own_name};
use crate::crawl::warc::{RecordFile, is_named_like_records};
use crate::crawl::{Capture, Content, Crawl, Found};
use crate::error::Result;
use crate::format::Time;

/// The files of one run, of which there is at least one.
pub(super) struct Recording(Vec<RecordFile>);

impl Recording {
    /// Oldest first.
    pub fn all_in(project: &Path) -> Result<Vec<Self>> {
        let mut runs: BTreeMap<String, Vec<RecordFile>> = BTreeMap::new();
        for path in children(project)? {
            let name = own_name(&path);
            // A site's own WARC files may have been saved here too.
            if is_named_like_records(&name)
                && path.is_file()
                && let Some(file) = RecordFile::recognise(&path)?
                && file.size > 0
                && (file.software.starts_with("httrack") || name.starts_with("httrack-"))
            {
                runs.entry(run_of(&name).to_owned()).or_default().push(file);
            }
        }
        let mut all = Vec::from_iter(runs.into_values().map(Self));
        all.sort_by_key(Self::start);
        Ok(all)
    }

    pub fn start(&self) -> Option<Time> {
        self.0.iter().filter_map(|file| file.start).min()
    }

    /// The run as a source, which `read` reads.
    pub fn candidate(
        self,
        read: impl FnOnce(Self, Context<'_>) -> Result<Vec<Found>> + 'static,
    ) -> Candidate {
        Candidate {
            path: self.0[0].path.clone(),
            fingerprints: self.0.iter().map(|file| file.fingerprint).collect(),
            start: self.start(),
            size: self.0.iter().map(|file| file.size).sum(),
            read: Box::new(move |cx| read(self, cx)),
        }
    }

    /// The files name no seeds, so those of the project's `seeds` count whose hosts they have.
    pub fn read(self, seeds: &[Url], cx: Context<'_>) -> Result<Vec<Found>> {
        let mut all = read_as_one(self.0, cx)?;
        for found in &mut all {
            if let Found::Crawl(crawl) = found {
                let hosts: HashSet<_> = crawl
                    .captures
                    .iter()
                    .map(|own| Host::of(&own.url))
                    .collect();
                let reached = seeds.iter().filter(|seed| hosts.contains(&Host::of(seed)));
                crawl.seeds = reached.cloned().collect();
            }
        }
        Ok(all)
    }
}

/// A name without its extensions, and without the number that `--warc-max-size` adds.
fn run_of(name: &str) -> &str {
    let stem = name.rsplit_once(".wa").map_or(name, |(stem, _)| stem);
    match stem.rsplit_once('-') {
        Some((run, number)) if number.len() == 5 && number.parse::<u32>().is_ok() => run,
        _ => stem,
    }
}

/// Adds what only the cache of the same run has: failures, and the bodies that were not modified.
pub(super) fn fill_in(recorded: &mut Crawl, mut cached: Crawl) {
    let keys = |captures: &[Capture], test: fn(&Capture) -> bool| -> HashSet<Key> {
        (captures
            .iter()
            .filter(|own| test(own))
            .map(|own| Key::global(&own.url)))
        .collect()
    };
    let is_unmodified =
        |own: &Capture| matches!(&own.content, Content::Revisit(revisit) if revisit.not_modified);
    let (all, unmodified) = (
        keys(&recorded.captures, |_| true),
        keys(&recorded.captures, is_unmodified),
    );
    cached.captures.retain(|own| {
        let (key, is_sound) = (
            Key::global(&own.url),
            own.is_success() && own.fetched_size.is_none(),
        );
        !all.contains(&key) || (is_sound && unmodified.contains(&key))
    });
    if cached.captures.is_empty() {
        return;
    }
    let supplied = keys(&cached.captures, |_| true);
    recorded
        .captures
        .retain(|own| !is_unmodified(own) || !supplied.contains(&Key::global(&own.url)));
    // The logs' times have no zone, and the WARC's do.
    (cached.start, cached.end) = (recorded.start, recorded.end);
    for capture in &mut cached.captures {
        capture.time = capture.time.clamp(recorded.start, recorded.end);
    }
    recorded.absorb(cached);
}
