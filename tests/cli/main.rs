//! Tests of the `simarc` command as its users meet it. They are one program, so that they link once.

mod fixture;
mod warc;

mod amending;
mod bad_input;
mod batches;
mod browsers;
mod capture_time;
mod clocks;
mod concurrency;
mod crawler_records;
mod cutting;
mod damage;
mod deletions;
mod documents;
mod edits;
mod exports;
mod flat_list;
mod folders;
mod har;
mod health;
mod heritrix;
mod history;
mod httrack;
mod limits;
mod messages;
mod migration;
mod moves;
mod negotiated;
mod nightly;
mod old_archives;
mod random_amendments;
mod random_sites;
mod rebuilding;
mod records;
mod salvage;
mod search;
#[cfg(feature = "serve")]
mod serve;
mod settings;
mod sharing;
mod sites;
mod snapshots;
mod straying;
mod viewer;
mod worked_example;
