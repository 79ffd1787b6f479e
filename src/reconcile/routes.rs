//! Which row a link or a redirect leads to.

use std::sync::Arc;

use rayon::prelude::*;

use super::Row;
use crate::address::Hosts;
use crate::format::redirect_chain;
use crate::store::Link;

/// The links and redirects of a site at one snapshot.
#[derive(Debug)]
pub(crate) struct Routes {
    /// By the number of a URL, its row.
    row_of_url: Vec<Option<u32>>,
    /// By row, the row that it redirects to.
    redirect: Vec<Option<u32>>,
}

impl Routes {
    /// As they are after this snapshot.
    pub fn now(rows: &[Row<'_>], urls: &[Arc<str>], hosts: &Hosts) -> Self {
        Self::new(rows, urls, hosts, |row| row.redirect())
    }

    /// As they were at the snapshot before, whose hosts these are.
    pub fn before(rows: &[Row<'_>], urls: &[Arc<str>], hosts: &Hosts) -> Self {
        Self::new(rows, urls, hosts, |row| row.before?.redirect())
    }

    fn new<'r>(
        rows: &'r [Row<'r>],
        urls: &[Arc<str>],
        hosts: &Hosts,
        redirect_of: impl Fn(&'r Row<'r>) -> Option<&'r Arc<str>> + Sync,
    ) -> Self {
        let row_of = |url: &str| {
            let key = hosts.key_of_recorded(url)?;
            let found = rows.binary_search_by(|row| row.key.cmp(&key));
            found.ok().map(|index| index as u32)
        };
        Self {
            row_of_url: urls.par_iter().map(|url| row_of(url)).collect(),
            redirect: (rows.par_iter())
                .map(|row| row_of(redirect_of(row)?))
                .collect(),
        }
    }

    /// How many numbered URLs it was made from.
    pub fn known_urls(&self) -> usize {
        self.row_of_url.len()
    }

    /// The row of a link's own URL.
    pub fn row_of(&self, link: Link) -> Option<usize> {
        Some((*self.row_of_url.get(link.url()?)?)? as usize)
    }

    /// The rows that `row` leads to in one step, given its links.
    pub fn onward(&self, row: usize, links: &[Link]) -> impl Iterator<Item = usize> {
        let linked = links.iter().filter_map(|&link| self.row_of(link));
        (linked.chain(self.redirect[row].map(|next| next as usize)))
            .filter(move |&next| next != row)
    }

    /// `row` and the rows that its redirects pass through, to where they end or a browser gives up.
    pub fn chain(&self, row: usize) -> impl Iterator<Item = usize> {
        redirect_chain(row, |&row| self.redirect[row].map(|next| next as usize))
    }

    /// The row at which a link ends up. It may have no file.
    pub fn landing(&self, link: Link) -> Option<usize> {
        self.chain(self.row_of(link)?).last()
    }
}
