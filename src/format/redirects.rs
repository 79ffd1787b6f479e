//! Following redirects, with one limit for imports, commands, the server and the viewer.

/// Browsers give up after this many too.
pub(crate) const MOST_REDIRECTS: usize = 20;

/// `start`, then each place that its redirects lead to, until they end or reach the limit.
///
/// `target_of` gives where one place redirects to, if it does.
pub(crate) fn redirect_chain<T>(
    start: T,
    target_of: impl FnMut(&T) -> Option<T>,
) -> impl Iterator<Item = T> {
    std::iter::successors(Some(start), target_of).take(MOST_REDIRECTS + 1)
}

/// The last place of [`redirect_chain`]. It still redirects only if the limit was reached.
pub(crate) fn follow_redirects<T>(start: T, target_of: impl FnMut(&T) -> Option<T>) -> T {
    let end = redirect_chain(start, target_of).last();
    end.expect("a chain has its start")
}
