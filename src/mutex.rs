//! Locking that never panics.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A request or task that panicked must not take the later ones with it.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
