//! Turns records into items on all cores, and hands the items back in order.
//!
//! The thread that reads takes a batch itself whenever the others have enough waiting. So the
//! bytes in flight are bounded, and nothing ever waits for a thread that may not exist.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::item::Item;
use super::reader::Record;
use crate::error::Result;
use crate::mutex::locked;
use crate::spool::Spool;

const BATCH_BYTES: u64 = 1 << 20;
const RECORD_OVERHEAD: u64 = 256;
const BATCHES_PER_THREAD: usize = 3;

pub(super) fn interpret(
    spool: &Spool,
    mut next_record: impl FnMut() -> Result<Option<Record>>,
    mut take: impl FnMut(Item),
) -> Result<()> {
    let most_handed_out = (rayon::current_num_threads() - 1) * BATCHES_PER_THREAD;
    let handed_out = AtomicUsize::new(0);
    let finished = Mutex::new(BTreeMap::new());
    let lock = || locked(&finished);
    let work = |number: u64, batch: Vec<Record>| {
        let items = batch.into_iter().map(|record| Item::of(spool, record));
        let items: Result<Vec<Item>> = items.collect();
        lock().insert(number, items);
    };
    let mut awaited = 0;
    let mut take_finished = || loop {
        let Some(items) = lock().remove(&awaited) else {
            return Ok(());
        };
        items?.into_iter().for_each(&mut take);
        awaited += 1;
    };
    rayon::in_place_scope(|scope| -> Result<()> {
        for number in 0.. {
            let (batch, is_last) = next_batch(&mut next_record)?;
            if is_last || handed_out.load(Ordering::Relaxed) >= most_handed_out {
                work(number, batch);
            } else {
                handed_out.fetch_add(1, Ordering::Relaxed);
                let (work, handed_out) = (&work, &handed_out);
                scope.spawn(move |_| {
                    work(number, batch);
                    handed_out.fetch_sub(1, Ordering::Relaxed);
                });
            }
            take_finished()?;
            if is_last {
                break;
            }
        }
        Ok(())
    })?;
    take_finished()
}

fn next_batch(
    next_record: &mut impl FnMut() -> Result<Option<Record>>,
) -> Result<(Vec<Record>, bool)> {
    let (mut batch, mut size) = (Vec::new(), 0);
    while size < BATCH_BYTES {
        let Some(record) = next_record()? else {
            return Ok((batch, true));
        };
        size += record.block.len() + record.fields.size() + RECORD_OVERHEAD;
        batch.push(record);
    }
    Ok((batch, false))
}
