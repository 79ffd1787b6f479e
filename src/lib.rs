//! Turns repeated crawls of a website into a SIM archive: dated folders of ordinary files that
//! store only what changed, and open by double-click.
//!
//! Everything starts from an [`Archive`]. Its methods are the commands of `simarc`:
//! [`import`](Archive::import) adds crawls, [`version`](Archive::version) reads a URL as of a
//! [`When`], and so on. Long operations tell a [`Monitor`] of their progress; the library itself
//! never prints.
//!
//! ```
#![doc = include_str!("../examples/read_the_past.rs")]
//! ```

mod address;
mod copy;
mod crawl;
mod document;
mod error;
mod export;
mod format;
mod history;
mod import;
mod language;
mod monitor;
mod mutex;
mod paths;
mod plain_text;
mod reconcile;
mod redact;
mod replay;
mod rewrite;
mod saved_text;
mod search;
#[cfg(feature = "serve")]
mod serve;
mod snapshot;
mod spool;
mod store;
mod upkeep;
mod verify;
mod viewer;

pub use address::SiteName;
pub use copy::{CopyOptions, CopyReport};
pub use error::{Error, Result};
pub use export::{ExportOptions, ExportReport, ExportedSite, Table};
pub use format::{
    Counts, Coverage, Digest, Inference, Interval, LinkMode, Notes, SnapshotId, Time, When,
};
pub use history::{
    ChangeKind, Difference, EditClass, EditCounts, FileInfo, Hyperlink, Life, Served, SnapshotInfo,
    Version,
};
pub use import::{
    Alert, Altered, AmendOptions, AmendReport, AuditGap, AuditReport, AuditRow, AuditedSource,
    Correction, HiddenEdit, HiddenEdits, ImportOptions, ImportReport, Migration, MigrationPlan,
    PurgeReport, Unit,
};
pub use monitor::{Monitor, Silent, Stage};
pub use paths::{real_path, shown_path};
pub use plain_text::{printable_json, spell_controls};
pub use search::{
    SearchEnding, SearchHit, SearchOrder, SearchPeriod, SearchQuery, SearchResults, SearchedSite,
    Snippet,
};
#[cfg(feature = "serve")]
pub use serve::{ConnectTo, RecordOptions, ServeOptions, Server};
pub use snapshot::{Outcome, Outcomes, SnapshotReport};
pub use store::Archive;
pub use upkeep::{Setting, SettingChange, SiteStatus};
pub use verify::{CheckedSite, Finding, Problem, VerifyOptions, VerifyReport, verify};
pub use viewer::ForwardingPage;
