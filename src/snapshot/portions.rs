//! Parallel work in bounded memory.

use rayon::prelude::*;

const PORTION_BYTES: u64 = 32 << 20;
const PORTION_ITEMS: usize = 4096;
const RUN_BYTES: u64 = 512 << 10;
const RUN_ITEMS: usize = 64;

/// Cuts `items` into portions that are small enough to be in memory at once. An item that is
/// larger than a portion comes alone.
pub(super) fn portions<T>(items: &[T], size: impl Fn(&T) -> u64) -> impl Iterator<Item = &[T]> {
    cut(items, size, PORTION_BYTES, PORTION_ITEMS)
}

/// Cuts a portion into runs for one thread each, so short that all threads end it together.
pub(super) fn runs<T: Sync>(
    portion: &[T],
    size: impl Fn(&T) -> u64,
) -> impl ParallelIterator<Item = &[T]> {
    let runs = Vec::from_iter(cut(portion, size, RUN_BYTES, RUN_ITEMS));
    runs.into_par_iter().with_max_len(1)
}

fn cut<T>(
    mut rest: &[T],
    size: impl Fn(&T) -> u64,
    most_bytes: u64,
    most_items: usize,
) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fitting = rest.iter().take(most_items).take_while(|item| {
            bytes += size(item);
            bytes <= most_bytes
        });
        let (piece, after) = rest.split_at_checked(fitting.count().max(1))?;
        rest = after;
        Some(piece)
    })
}
