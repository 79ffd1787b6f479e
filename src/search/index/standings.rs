//! What each crawl made of each page: whether it confirmed it, and why it had no file.
//!
//! The part is a field of distinct standings, one JSON object a line, and then rows as in
//! [`times`], whose third number is that of a line.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::encoding::{Cursor, put_field};
use super::times;
use crate::address::Key;
use crate::format::Inference;
use crate::history::Standing;
use crate::search::lines::Distinct;
use crate::store::Change;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::search) struct PageStanding {
    #[serde(flatten)]
    pub standing: Standing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<Key>,
    /// The number of the page at `moved_to`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to_page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred_from: Option<Inference>,
}

/// By page and snapshot, wherever a page's standing changed. Before its first row, it is confirmed.
#[derive(Debug, Default)]
pub(in crate::search) struct Standings(pub BTreeMap<(u32, u32), Arc<PageStanding>>);

impl Standings {
    pub fn at(&self, page: u32, snapshot: usize) -> Option<&PageStanding> {
        let row = self
            .0
            .range((page, 0)..=(page, snapshot as u32))
            .next_back();
        row.map(|(_, standing)| &**standing)
    }

    pub fn is_doubted(&self, page: u32, snapshot: usize) -> bool {
        (self.at(page, snapshot)).is_some_and(|own| own.standing.doubt.is_some())
    }

    /// The standing that says where a page went that had no file at `snapshot`. A later crawl may
    /// have found that out.
    pub fn departure(&self, page: u32, snapshot: usize) -> Option<&PageStanding> {
        let rows = self.0.range((page, snapshot as u32)..=(page, u32::MAX));
        let mut absent =
            (rows.map(|(_, own)| &**own)).take_while(|own| own.standing.absence.is_some());
        let first = (self.at(page, snapshot)).filter(|own| own.standing.absence.is_some())?;
        absent.find(|own| own.moved_to.is_some()).or(Some(first))
    }

    /// Adds what a snapshot's `changes` say of the pages that have a number.
    pub fn add(&mut self, snapshot: u32, changes: &[Change], number: impl Fn(&Key) -> Option<u32>) {
        let confirmed = PageStanding::default();
        for change in changes {
            let Some(page) = number(&change.entry.key) else {
                continue;
            };
            let own = PageStanding {
                standing: Standing {
                    caveats: Vec::new(),
                    ..Standing::of(&change.entry)
                },
                moved_to: change.moved_to.clone(),
                moved_to_page: change.moved_to.as_ref().and_then(&number),
                inferred_from: change.moved_to.as_ref().and(change.inferred_from),
            };
            if own != *self.at(page, snapshot as usize).unwrap_or(&confirmed) {
                self.0.insert((page, snapshot), own.into());
            }
        }
    }

    pub fn write(&self) -> Vec<u8> {
        let (mut table, mut bytes) = (Distinct::default(), Vec::new());
        let rows = self.0.iter().map(|(place, standing)| {
            let line = serde_json::to_string(&**standing).expect("a standing is plain data");
            (*place, table.number(&line) as u32)
        });
        let rows = times::write(&rows.collect());
        put_field(&mut bytes, table.lines().as_str().as_bytes());
        [bytes, rows].concat()
    }

    pub(super) fn read(bytes: &[u8]) -> Option<Self> {
        let mut cursor = Cursor(bytes);
        let table =
            (cursor.text()?.lines()).map(|line| serde_json::from_str(line).ok().map(Arc::new));
        let table: Vec<Arc<PageStanding>> = table.collect::<Option<_>>()?;
        let rows = times::read(cursor.0)?.into_iter();
        let rows = rows.map(|(place, line)| Some((place, table.get(line as usize)?.clone())));
        rows.collect::<Option<_>>().map(Self)
    }
}
