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

pub use options::{ConnectTo, RecordOptions, ServeOptions};
pub use server::Server;
