//! Tells which parts one run of a browser wrote, where their hosts and pages cannot.
//!
//! Workers share one queue, so a file's hosts are a matter of chance. A person goes from site to
//! site, and back to the first page.

use crate::address::Tag;
use crate::crawl::CrawlSource;
use crate::crawl::warc::Contents;

/// The silences, in seconds, that end a run.
const CRAWLERS_PATIENCE: i64 = 10 * 60;
const PERSONS_PATIENCE: i64 = 30 * 60;

/// Parts with the same `tag` are of one run, unless a silence of `patience` lies between them.
pub(super) struct RunMark {
    pub tag: Tag,
    pub patience: i64,
}

pub(super) fn marks_of(contents: &Contents, source: &CrawlSource) -> Vec<RunMark> {
    let place = match contents.package {
        Some(_) => Tag::of(source.record.fingerprint),
        None => Tag::of(source.path.parent()),
    };
    let patience = match contents.recorder {
        Some(recorder) if recorder.is_by_hand => PERSONS_PATIENCE,
        _ => CRAWLERS_PATIENCE,
    };
    let package = contents.package.map(|offset| Tag::of((place, offset)));
    let collection = match contents.recorder {
        Some(recorder) => Some(Tag::of((place, recorder.collection))),
        // Browsertrix names its workers' files so, and its early versions wrote no `warcinfo`.
        None => source.record.name.starts_with("rec-").then_some(place),
    };
    let tags = package.into_iter().chain(collection);
    tags.map(|tag| RunMark { tag, patience }).collect()
}
