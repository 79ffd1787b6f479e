//! Lengths of time as people type them.

use std::str::FromStr;
use std::time::Duration;

use crate::error::{Error, Result};

/// A length of time from a second to a year, parsed from `30s`, `5m`, `1.5 hours` or `2 days`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval(pub(crate) Duration);

impl FromStr for Interval {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        const DAY: f64 = 86_400.0;
        let text = typed.trim().to_ascii_lowercase();
        let count = text.trim_end_matches(char::is_alphabetic);
        let unit = match &text[count.len()..] {
            "s" | "sec" | "secs" | "second" | "seconds" => Some(1.0),
            "m" | "min" | "mins" | "minute" | "minutes" => Some(60.0),
            "h" | "hr" | "hrs" | "hour" | "hours" => Some(3600.0),
            "d" | "day" | "days" => Some(DAY),
            "w" | "week" | "weeks" => Some(7.0 * DAY),
            _ => None,
        };
        let expected = "a time from a second to a year, with its unit, such as 30s, 5m, 2h or 1d";
        (unit.zip(count.trim().parse::<f64>().ok()))
            .map(|(unit, count)| unit * count)
            .filter(|seconds| (1.0..=366.0 * DAY).contains(seconds))
            .map(|seconds| Self(Duration::from_secs_f64(seconds)))
            .ok_or_else(|| Error::invalid(typed, expected))
    }
}
