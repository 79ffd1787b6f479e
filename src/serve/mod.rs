//! The time server: replay by date, Memento, a proxy into the past, and a recorder.
//!
//! This is the only async code, and none of it shows outside. [`Server::run`] blocks, and does the
//! recorder's imports on the caller's thread. Only `recorder` ever opens a connection.

mod archived;
mod http;
mod options;
mod pages;
mod proxy;
mod recorder;
mod router;
mod server;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use options::{ConnectTo, Interval, RecordOptions, ServeOptions};
pub use server::Server;

/// A request that panicked must not take the later ones with it.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
