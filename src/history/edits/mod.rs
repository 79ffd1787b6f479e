//! The class of a change: the one place that says whether a page was edited.
//!
//! `page` reads both versions as lines, `template` tells a page's own lines from those that the
//! site puts on many pages, and `comparison` gives the class. `classes` keeps what each snapshot's
//! import worked out, so that every command and every page of the viewer says the same.

mod alignment;
mod classes;
mod comparison;
#[cfg(feature = "serve")]
mod nonces;
mod page;
mod stamps;
mod targets;
mod template;
mod words;

use serde::{Deserialize, Serialize};

use crate::format::{Entry, MediaType};
pub(crate) use classes::{Classes, KnownClasses, Versions, versions_in};
pub(crate) use comparison::{Comparer, Comparison};
#[cfg(feature = "serve")]
pub(crate) use nonces::WithoutNonces;
pub(crate) use words::{Mark, Passage, clip, passages};

/// How much a new version differs from the one before, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EditClass {
    /// Nothing that a reader can see or follow: nonces, version parameters, generated ids.
    Markup,
    /// Only blocks that the site's template puts on many pages: menu, sidebar, footer.
    Shared,
    /// The page's own text, where its links lead, which images it shows, or what is hidden.
    Content,
}

/// What a snapshot's new versions, moved ones too, amount to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EditCounts {
    /// Pages and documents whose own content changed.
    pub content: u64,
    /// How many of those list other pages, and list others now.
    pub lists: u64,
    /// Pages that changed only in blocks that many pages share.
    pub shared: u64,
    /// Pages and documents that changed in nothing that a reader can see or follow.
    pub markup: u64,
    /// Images, sound and film that changed.
    pub media: u64,
    /// Feeds, API answers, stylesheets, scripts and other files that no reader opens, whether they
    /// changed, came or went.
    pub other_files: u64,
}

/// What a file is to a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    Page,
    Document,
    Media,
    /// No reader opens it, so its changes have no class.
    Machinery,
}

impl Purpose {
    pub fn of(entry: &Entry) -> Self {
        match entry.key.is_opened() {
            true => Self::of_type(&entry.answer.media_type),
            false => Self::Machinery,
        }
    }

    pub fn of_type(media_type: &MediaType) -> Self {
        match media_type.as_str().split('/').next() {
            _ if media_type.is_page() => Self::Page,
            Some("image" | "audio" | "video") => Self::Media,
            _ if media_type.is_read() && media_type.extension().usual != "xml" => Self::Document,
            _ => Self::Machinery,
        }
    }
}
