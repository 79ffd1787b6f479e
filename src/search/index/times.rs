//! When revisions came into effect, which is later than their snapshot's id if its crawl took time.

use std::collections::BTreeMap;

use super::encoding::{Cursor, put_number};

/// By page and snapshot, how many seconds after the snapshot's id the revision counts from.
pub(in crate::search) type Delays = BTreeMap<(u32, u32), u32>;

/// Three numbers for each revision: the step from the page before, the snapshot and the delay.
pub(in crate::search) fn write(delays: &Delays) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::new(), 0);
    for (&(page, snapshot), &delay) in delays {
        for number in [page - std::mem::replace(&mut last, page), snapshot, delay] {
            put_number(&mut bytes, number as usize);
        }
    }
    bytes
}

pub(super) fn read(bytes: &[u8]) -> Option<Vec<((u32, u32), u32)>> {
    let (mut cursor, mut page, mut delays) = (Cursor(bytes), 0u32, Vec::new());
    while !cursor.is_done() {
        page = page.checked_add(cursor.number()?)?;
        delays.push(((page, cursor.number()?), cursor.number()?));
    }
    Some(delays)
}
