//! Parallel work in bounded memory.

const PORTION_BYTES: u64 = 32 << 20;
const PORTION_ITEMS: usize = 4096;

/// Cuts `items` into runs that are small enough to be in memory at once. An item that is larger
/// than a portion comes alone.
pub(super) fn portions<T>(items: &[T], size: impl Fn(&T) -> u64) -> impl Iterator<Item = &[T]> {
    let mut rest = items;
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fitting = rest.iter().take(PORTION_ITEMS).take_while(|item| {
            bytes += size(item);
            bytes <= PORTION_BYTES
        });
        let (portion, after) = rest.split_at_checked(fitting.count().max(1))?;
        rest = after;
        Some(portion)
    })
}
