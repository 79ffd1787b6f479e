//! From whatever a crawler left behind to [`Crawl`]s.
//!
//! `discover` finds the sources and `schedule` reads them in order of date. `warc` reads WARC, ARC
//! and WACZ files into parts, and `group` decides which parts make one crawl. Sources are told
//! apart by their content, and give the same crawls in whatever order they are named.
//!
//! `httrack`, `heritrix`, `har` and `folder` each read one other kind of source. Those that are
//! folders of files share `tree`, `saved` and `aliases`.

mod aliases;
mod block;
mod candidate;
mod capture;
mod discover;
mod fields;
mod folder;
mod group;
mod gzip;
mod har;
mod heritrix;
mod http;
mod httrack;
mod limits;
mod misdated;
#[cfg(test)]
mod mutation;
mod saved;
mod schedule;
mod source;
mod tree;
mod unfinished;
mod unpack;
mod warc;

pub(crate) use aliases::served;
pub(crate) use candidate::{A_COPY, Candidate, Context, Found, NO_CAPTURES, ReadOptions};
pub(crate) use capture::{Capture, Content, Crawl, Exported, Payload, Revisit};
pub(crate) use discover::discover;
#[cfg(feature = "serve")]
pub(crate) use http::decoded;
pub(crate) use saved::{date_in_name, host_of_folder, root_of, url_of};
pub(crate) use schedule::read;
pub(crate) use source::CrawlSource;
pub(crate) use tree::{Tree, TreeFile, children, own_name};
#[cfg(feature = "serve")]
pub(crate) use warc::list_records;
pub(crate) use warc::{FileContents, IsHeld, Layout, OwnRecord, RecordFile, is_named_like_records};
