//! Search across all dates: an index that a page on a disk can read, and the same answers here.
//!
//! The index holds each page's text as a series of [revisions](revision), and for each word the
//! [`postings`] that say when a page gained or lost it. Words and prefixes are answered from the
//! postings. For a phrase they name candidates, whose text is then read. So answers are exact,
//! and the index grows with a site's edits. It is derived, and depends on the record alone.

mod build;
mod index;
mod lines;
mod page;
mod postings;
mod query;
mod results;
mod revision;
mod section;

pub(crate) use build::update;
pub use query::{SearchOrder, SearchQuery};
pub use results::{SearchEnding, SearchHit, SearchPeriod, SearchResults, SearchedSite, Snippet};

#[cfg(test)]
mod tests;
