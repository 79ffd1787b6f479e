//! One file for each command: its arguments, and how its results are printed.

pub mod amend;
mod attention;
pub mod audit;
pub mod cat;
pub mod completions;
pub mod copy;
pub mod diff;
pub mod export;
pub mod history;
pub mod import;
pub mod links;
pub mod list;
pub mod locate;
pub mod man;
pub mod open;
mod patterns;
pub mod plan;
pub mod reindex;
pub mod search;
#[cfg(feature = "serve")]
pub mod serve;
pub mod settings;
pub mod status;
mod target;
pub mod verify;
