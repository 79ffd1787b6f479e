//! The format of `spec/` as types. What these serialise to is permanent.

mod amendment;
mod crawler_record;
mod digest;
mod entry;
mod headers;
mod interval;
pub(crate) mod layout;
mod media_type;
mod notes;
mod purged;
mod redirects;
mod snapshot;
mod suspicion;
mod time;
mod when;

pub(crate) use amendment::{Action, Amendment, DroppedCrawl, Replaced};
pub(crate) use crawler_record::CrawlerRecord;
pub use digest::Digest;
pub(crate) use digest::{Hasher, Hashing, RecordedDigest};
pub use entry::Inference;
pub(crate) use entry::{Answer, Body, Deletion, Doubt, Entry, Event, Place, State, StoredFile};
pub(crate) use headers::Headers;
pub use interval::Interval;
pub(crate) use media_type::MediaType;
pub(crate) use media_type::SNIFFED_BYTES;
pub use notes::Notes;
pub(crate) use purged::{Redaction, Removal};
pub(crate) use redirects::{MOST_REDIRECTS, follow_redirects, redirect_chain};
pub(crate) use snapshot::HOME_FACT;
#[cfg(feature = "serve")]
pub(crate) use snapshot::RECORDING_FACT;
pub(crate) use snapshot::{
    CarriedSeal, FORMAT_VERSION, SOFTWARE, Settings, Snapshot, Source, Timing,
};
pub use snapshot::{Counts, Coverage, LinkMode};
pub(crate) use suspicion::{Sign, Suspicion};
pub use time::{SnapshotId, Time};
pub use when::When;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
