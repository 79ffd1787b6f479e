//! Turns a [`Share`], one site's part of one crawl, into a snapshot.
//!
//! Crawls, rebuilds, cluster units and bundles each make shares, and [`add`] is the only way that
//! one enters an archive. `draft` settles the snapshot's date, hosts and settings, `parse` finds
//! the links, `reconcile` decides, `write` stores, and `derived` follows. `retell` goes the other
//! way, from a snapshot back to the answers that its crawl got.

mod add;
mod dating;
mod derived;
mod draft;
mod evidence;
mod fetched;
mod negotiated;
mod outcome;
mod overrides;
mod parse;
mod portions;
mod purge;
mod rederive;
mod report;
mod retell;
pub(crate) mod root;
mod share;
mod targets;
mod write;

pub(crate) use add::{IgnoredPair, add, preview};
pub(crate) use dating::{SAME_MOMENT, are_among, is_made_from, is_within_reach, made_from};
pub(crate) use derived::remake;
pub(crate) use draft::{Answers, Draft};
pub(crate) use evidence::{Evidence, log_without};
pub(crate) use fetched::{Available, Fetched};
pub(crate) use negotiated::Audience;
#[cfg(feature = "serve")]
pub(crate) use negotiated::SCRIPT_HEADERS;
pub(crate) use outcome::{Explained, NO_ORIGINAL, Observed, replaced_ranges};
pub use outcome::{Outcome, Outcomes};
pub(crate) use overrides::{Overrides, Patterns};
pub(crate) use parse::parse_all;
pub(crate) use purge::{redact_facts, redact_head, redact_patterns, redact_url, redacted_body};
pub(crate) use rederive::{Rederived, rederive};
pub use report::SnapshotReport;
pub(crate) use retell::{Retold, Role, retell};
pub(crate) use share::{Belief, Seeds, Share, Twin, compile};
