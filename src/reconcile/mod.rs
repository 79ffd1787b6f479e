//! Decides what a snapshot stores, deletes and logs. Nothing here writes.
//!
//! There is one [`Row`] for each URL that the site has had or the crawl brings, sorted by key.
//! The steps fill the rows in, in this order:
//!
//! 1. [`compare`] picks each URL's best answer and holds it against the catalogue.
//! 2. The caller parses the new documents, and [`Routes`] ties their links to rows.
//! 3. [`judge`] tells whether the crawler got the site. If not, [`disbelieve`] undoes step 1.
//!    Otherwise [`infer_deletions`] judges the URLs that the crawl lacks.
//! 4. [`assign_files`] gives each URL its path, [`StandIns`] finds files for links that have none,
//!    and [`prevent_drift`] stores pages again.
//! 5. The caller writes the files, [`find_moves`] pairs what left with what arrived, and [`log`]
//!    turns the rows into the change log.

mod challenges;
mod choice;
mod compare;
mod deletions;
mod disbelief;
mod drift;
mod files;
mod health;
mod log;
mod moves;
mod routes;
mod row;
mod sharing;
mod stand_ins;
mod wording;

pub(crate) use challenges::mark_challenges;
pub(crate) use choice::{Grade, Received};
pub(crate) use compare::{compare, ignore_line_ends, ignore_stamps};
pub(crate) use deletions::{infer_deletions, uphold_verdicts};
pub(crate) use disbelief::{disbelieve, spare_excluded};
pub(crate) use drift::prevent_drift;
pub(crate) use files::assign_files;
pub(crate) use health::judge;
pub(crate) use log::{Log, log};
pub(crate) use moves::{Moves, find_moves};
pub(crate) use routes::Routes;
pub(crate) use row::{Fate, ParsedRow, Row, parsable_kind, rewritable_kind};
pub(crate) use stand_ins::StandIns;
