//! An archive on disk: reading the record, and adding to it all or nothing.
//!
//! The record is written once. Answers about one URL come straight from it; the [`Head`] that an
//! import starts from is cached, and is rebuilt from the record whenever the cache is in doubt.

mod amendments;
mod archive;
mod bodies;
mod bundled;
mod cache;
mod changes;
mod checksums;
mod crawler_records;
mod drive;
mod flush;
mod fresh;
mod head;
mod held;
mod intent;
mod inventory;
mod link_graph;
mod lock;
mod opened;
mod originals;
mod past;
mod record;
mod seals;
mod settings;
mod site;
mod snapshots;
mod swap;
mod system;
mod transaction;
mod unwritten;
mod update;

pub(crate) use amendments::{Histories, Reworded, SiteDraft, count_amendments};
pub use archive::Archive;
pub(crate) use archive::{exists, if_found, names_in};
pub(crate) use bodies::Bytes;
pub(crate) use bundled::{Bundled, BundledUrl};
pub(crate) use changes::{Catalogue, FullCatalogue, Logs};
pub(crate) use checksums::{Checksums, has_digest};
pub(crate) use drive::Drive;
pub(crate) use flush::{flush_folder, flush_tree, place_file, replace_file};
pub(crate) use fresh::{FreshBodies, FreshDocuments, SpooledDocument};
pub(crate) use head::Head;
pub(crate) use held::HeldBodies;
pub(crate) use inventory::{INVENTORY, Inventory, MAKER, has_crc};
pub(crate) use link_graph::{Link, LinkGraph, Urls};
pub(crate) use lock::{SiteLock, is_held, lock_root, missing_above, try_lock};
pub(crate) use originals::{CompressedBodies, Originals, ReadyBodies};
pub(crate) use record::RecordWriter;
pub(crate) use settings::About;
pub(crate) use site::{Site, read_snapshot, snapshot_ids};
pub(crate) use snapshots::Snapshots;
pub(crate) use system::{forget_cached, open_lock, remove_file, remove_lock, remove_tree, rename};
pub(crate) use transaction::Transaction;
pub(crate) use unwritten::{Unwritten, digest_tags};
pub(crate) use update::{Change, Update};
