//! The pipeline from sources to committed snapshots.
//!
//! `crawl` reads each source once, spooling the bodies. For each crawl, `answers` and `revisits`
//! complete its captures and `sites` shares them out. Each site then gets one snapshot (`snapshot`),
//! all or nothing: `scan` finds the links, `plan` decides, `write` stores, and `derived` follows.
//! `migration` cuts the same pipeline in two, so that each site's half can run on any machine.
//! `rebuild` brings in the snapshots of other archives.

mod answers;
mod batch;
mod dating;
mod derived;
mod heads;
mod migration;
mod options;
mod parse;
mod portions;
mod reach;
mod rebuild;
mod report;
mod revisits;
mod root;
mod sites;
mod snapshot;
mod unwritten;
mod write;

pub use migration::{Migration, MigrationPlan, Unit};
pub use options::ImportOptions;
pub use report::{ImportReport, SnapshotReport};
