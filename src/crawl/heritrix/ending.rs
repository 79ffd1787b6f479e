//! How a launch ended, if it has.

use std::fs;
use std::path::Path;

use encoding_rs::UTF_8;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ending {
    /// It is running, paused or dead.
    Unfinished,
    /// By the operator, a limit or a fault, in the report's words.
    Early(String),
    Finished,
}

impl Ending {
    pub fn of(launch: &Path) -> Self {
        let places = ["reports/crawl-report.txt", "crawl-report.txt"];
        let Some(report) = places
            .iter()
            .find_map(|name| fs::read(launch.join(name)).ok())
        else {
            // A paused launch may have closed all its files, but it keeps the lock on its log.
            return match launch.join("logs/crawl.log.lck").exists() {
                true => Self::Unfinished,
                false => Self::Finished,
            };
        };
        let report = UTF_8.decode(&report).0;
        let mut fields = (report.split(['\r', '\n'])).filter_map(|line| line.split_once(':'));
        let status = fields.find(|(name, _)| name.eq_ignore_ascii_case("crawl status"));
        let status = status.map_or("", |(_, value)| value.trim());
        match &*status.to_lowercase() {
            "" | "finished" => Self::Finished,
            // Looking at the report in the web interface writes it in the middle of a crawl.
            own if own.ends_with("active") || own.starts_with("paus") || own == "running" => {
                Self::Unfinished
            }
            _ => Self::Early(status.to_owned()),
        }
    }
}
