//! Where each link of a document that is being stored leads.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::format::SnapshotId;
use crate::reconcile::{Routes, Row, StandIns};
use crate::rewrite::{StandsFor, Target};
use crate::store::{Link, LinkGraph};

/// Every page repeats the stand-ins of its stylesheets, so their number is bounded.
const MOST_WITHIN_EMBEDS: usize = 200;

pub(super) struct Targets<'a> {
    pub routes: &'a Routes,
    pub stand_ins: &'a StandIns,
    /// By number, the URLs that links lead to.
    pub urls: &'a [Arc<str>],
    pub graph: &'a LinkGraph,
    pub id: SnapshotId,
}

/// By the row of each document that embeds stand-ins or other documents, which ones.
pub(super) type Borrowings<'a> = HashMap<usize, Borrowing<'a>>;

pub(super) struct Borrowing<'a> {
    /// The URL that was asked for, and the one that was given.
    stand_ins: Vec<(&'a str, &'a str)>,
    documents: Vec<usize>,
}

impl<'a> Targets<'a> {
    pub fn of(&self, link: Link, document: &Row<'_>, rows: &'a [Row<'a>]) -> Target<'a> {
        let Some(url) = link.url().map(|number| &*self.urls[number]) else {
            return Target::NotWeb;
        };
        let stand_in = self.stand_ins.of(link, document.since(self.id));
        let found = self.start_of(link, document).and_then(|start| {
            let landing = &rows[self.routes.chain(start).last()?];
            let ((folder, path), answer) = (landing.file.as_ref()?, landing.shown()?);
            let is_indirect = rows[start].redirect().is_some()
                || landing.guest_of.is_some()
                || landing.is_shared
                || stand_in.is_some();
            let redirects = (self.routes.chain(start)).filter_map(|row| rows[row].redirect());
            Some(Target::File {
                url: &answer.url,
                folder: *folder,
                path,
                charset: answer.charset.as_deref(),
                via: is_indirect.then_some(url),
                is_shared: landing.is_shared,
                fragment: redirects
                    .filter_map(|target| Some(target.split_once('#')?.1))
                    .last(),
                stands_for: stand_in.map(|it| StandsFor {
                    url,
                    is_resized: it.is_resized,
                }),
            })
        });
        found.unwrap_or(Target::Missing { url })
    }

    /// The row of a link's stand-in, or else its own.
    fn start_of(&self, link: Link, document: &Row<'_>) -> Option<usize> {
        let stand_in = self.stand_ins.of(link, document.since(self.id));
        stand_in.map(|it| it.row).or(self.routes.row_of(link))
    }

    /// The rows that hold what `links` embed.
    fn embedded(&self, links: &[Link], document: &Row<'_>) -> impl Iterator<Item = usize> {
        (links.iter().filter(|link| link.is_embed()))
            .filter_map(move |&link| self.routes.chain(self.start_of(link, document)?).last())
    }

    pub fn borrowings(&self, rows: &'a [Row<'a>]) -> Borrowings<'a> {
        if self.stand_ins.is_empty() {
            return Borrowings::default();
        }
        let documents_in = |row: &Row<'_>| -> Vec<usize> {
            (self.embedded(row.links_now(self.graph), row))
                .filter(|&inner| !rows[inner].links_now(self.graph).is_empty())
                .collect()
        };
        let embedded: Vec<usize> = rows.par_iter().flat_map_iter(documents_in).collect();
        let borrowing_of = |row: &Row<'_>| {
            let embeds = row.links_now(self.graph).iter().filter(|it| it.is_embed());
            let stand_ins = embeds.filter_map(|&link| self.of(link, row, rows).stand_in());
            Borrowing {
                stand_ins: stand_ins.take(MOST_WITHIN_EMBEDS).collect(),
                documents: documents_in(row),
            }
        };
        (HashSet::from_iter(embedded).into_iter())
            .map(|index| (index, borrowing_of(&rows[index])))
            .collect()
    }

    /// The stand-ins in a document's stylesheets and frames, which its banner cannot read.
    pub fn within_embeds<'b>(
        &self,
        links: &[Link],
        document: &Row<'_>,
        borrowings: &Borrowings<'b>,
    ) -> BTreeMap<&'b str, &'b str> {
        let (mut found, mut seen) = (BTreeMap::new(), HashSet::default());
        if borrowings.is_empty() {
            return found;
        }
        let mut waiting: Vec<usize> = self.embedded(links, document).collect();
        while let Some(row) = waiting.pop().filter(|_| found.len() < MOST_WITHIN_EMBEDS) {
            if let Some(own) = borrowings.get(&row).filter(|_| seen.insert(row)) {
                found.extend(own.stand_ins.iter().copied());
                waiting.extend(&own.documents);
            }
        }
        found
    }
}
