//! Questions about an archive's past. Nothing here writes, and no answer comes from a capture
//! later than the date that was asked for.

mod addresses;
mod answering;
mod differences;
mod links;
mod listing;
mod lives;
mod lookup;
mod messages;
mod moment;
mod served;
mod standing;

#[cfg(feature = "serve")]
pub(crate) use addresses::pin;
#[cfg(feature = "serve")]
pub(crate) use answering::{answering, last_seen};
pub use differences::{ChangeKind, Difference};
pub use links::Hyperlink;
pub use listing::{FileInfo, SnapshotInfo};
pub use lives::Life;
pub use lookup::Version;
#[cfg(feature = "serve")]
pub(crate) use lookup::never_captured;
pub(crate) use messages::{MESSAGES, say};
pub(crate) use moment::{InEffect, Moment};
pub use served::Served;
pub(crate) use standing::{Caveat, Reason, Standing, worded_suspicion};
