//! Turns records into items on all cores, and hands the items back in order.
//!
//! The thread that reads takes a batch itself whenever the others have enough waiting. So the
//! bytes in flight are bounded, and nothing ever waits for a thread that may not exist.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::item::Item;
use super::reader::Record;
use crate::error::Result;
use crate::mutex::locked;

const BATCH_BYTES: u64 = 1 << 20;
const RECORD_OVERHEAD: u64 = 256;
const BATCHES_PER_THREAD: usize = 3;

/// Takes what the bodies unpack to off `allowance`. If that runs out, it stops and gives the offset
/// of the record at which it did, which is the same however the threads ran.
pub(super) fn interpret(
    item_of: impl Fn(Record) -> Result<Item> + Sync,
    allowance: &mut u64,
    mut next_record: impl FnMut() -> Result<Option<Record>>,
    mut take: impl FnMut(Item),
) -> Result<Option<u64>> {
    let most_handed_out = (rayon::current_num_threads() - 1) * BATCHES_PER_THREAD;
    let handed_out = AtomicUsize::new(0);
    let (most_unpacked, unpacked) = (*allowance, AtomicU64::new(0));
    let finished = Mutex::new(BTreeMap::new());
    let lock = || locked(&finished);
    let items_of = |batch: Vec<Record>| -> Result<Vec<(u64, Item)>> {
        let (mut items, mut in_batch) = (Vec::new(), 0);
        for record in batch {
            let (offset, item) = (record.offset, item_of(record)?);
            in_batch += item.unpacked;
            unpacked.fetch_add(item.unpacked, Ordering::Relaxed);
            items.push((offset, item));
            if in_batch > most_unpacked {
                break;
            }
        }
        Ok(items)
    };
    let work = |number: u64, batch: Vec<Record>| {
        let items = items_of(batch);
        lock().insert(number, items);
    };
    let (mut awaited, mut excess) = (0, None);
    let mut take_finished = || -> Result<()> {
        while excess.is_none() {
            let Some(items) = lock().remove(&awaited) else {
                break;
            };
            for (offset, item) in items? {
                let Some(left) = allowance.checked_sub(item.unpacked) else {
                    excess = Some(offset);
                    break;
                };
                *allowance = left;
                take(item);
            }
            awaited += 1;
        }
        Ok(())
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
            if is_last || unpacked.load(Ordering::Relaxed) > most_unpacked {
                break;
            }
        }
        Ok(())
    })?;
    take_finished()?;
    Ok(excess)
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
