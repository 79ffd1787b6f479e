//! From URLs to identities, and from identities to paths that any drive accepts.
//!
//! A [`Key`] says which URLs are the same. An [`ArchivePath`] holds only portable characters and
//! cannot leave its folder, whatever URL or record it came from.

mod host;
mod key;
mod likeness;
mod name;
mod names;
mod path;
mod pattern;
mod tag;

pub(crate) use host::Host;
pub use host::SiteName;
pub(crate) use host::without_www;
pub(crate) use key::{Hosts, Key, parse_typed_url, web_url};
pub(crate) use likeness::{LIKENESS_RULES, Likeness, LikenessRules};
pub(crate) use name::{Extension, LITTER, Litter, is_litter};
pub(crate) use names::{MOST_SLOTS, Names, fat_slots};
pub(crate) use path::ArchivePath;
pub(crate) use pattern::matches_any;
pub(crate) use tag::Tag;
