//! Questions about an archive's past. Nothing here writes, and no answer comes from a capture
//! later than the date that was asked for.

mod addresses;
mod answering;
mod differences;
mod edits;
mod lateness;
mod links;
mod listing;
mod lives;
mod lookup;
mod messages;
mod moment;
mod purged;
mod served;
mod spanned;
mod standing;

pub(crate) use addresses::file_url;
#[cfg(feature = "serve")]
pub(crate) use addresses::pin;
#[cfg(feature = "serve")]
pub(crate) use answering::{answering, last_seen};
pub use differences::{ChangeKind, Difference};
#[cfg(feature = "serve")]
pub(crate) use edits::WithoutNonces;
pub(crate) use edits::{
    Classes, Comparer, Mark, Passage, Purpose, Versions, clip, passages, versions_in,
};
pub use edits::{EditClass, EditCounts};
pub use links::Hyperlink;
pub use listing::{FileInfo, SnapshotInfo};
pub use lives::Life;
pub use lookup::Version;
#[cfg(feature = "serve")]
pub(crate) use lookup::unknown;
pub(crate) use moment::{InEffect, Moment};
#[cfg(feature = "serve")]
pub(crate) use purged::taken_out;
pub use served::Served;
pub(crate) use standing::{Caveat, Reason, Standing, worded_amendment, worded_suspicion};
