//! Why a snapshot's crawl is not believed.

use serde::{Deserialize, Serialize};

use super::is_default;

/// The evidence that a crawler did not get the site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Suspicion {
    pub sign: Sign,
    /// How many of the crawl's pages show the sign.
    pub pages: u64,
    /// How many pages the site had.
    pub known: u64,
    /// The URL of one of those pages.
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: String,
    /// Its status.
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: u16,
    /// Its title, or where it redirects to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shown: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Sign {
    /// The answers are bot checks.
    Challenge,
    /// Many addresses give one and the same page.
    SamePage,
    /// Many pages fail.
    Failing,
    /// Many pages redirect to one place.
    Redirected,
    /// A few pages are left, and they share nothing with the old ones.
    Collapse,
    /// The archivist says so.
    Distrusted,
}
