//! Instants and snapshot ids.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const END_OF_9999: i64 = 253_402_300_799;

/// A whole second in UTC, from 1970 to 9999, written as `2015-01-01T10:00:00Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Time(i64);

impl Time {
    pub(crate) const MIN: Self = Self(0);
    pub(crate) const MAX: Self = Self(END_OF_9999);

    /// The time so many seconds after the start of 1970, if that is in range.
    pub fn from_unix(seconds: i64) -> Option<Self> {
        (0..=END_OF_9999)
            .contains(&seconds)
            .then_some(Self(seconds))
    }

    /// Seconds since the start of 1970.
    pub fn unix(self) -> i64 {
        self.0
    }

    /// Nothing that is written may depend on this (rule L8).
    pub(crate) fn now() -> Self {
        Self(Utc::now().timestamp())
    }

    /// The latest time that a crawl can have. A day is allowed for wrong clocks and time zones.
    ///
    /// This reads the clock, so it may only be used to refuse or to correct what is impossible.
    pub(crate) fn latest_possible() -> Self {
        Self::now().plus(24 * 60 * 60)
    }

    /// This time moved by `seconds`, stopping at the ends of the range.
    pub(crate) fn plus(self, seconds: i64) -> Self {
        Self(self.0.saturating_add(seconds).clamp(0, END_OF_9999))
    }

    pub(crate) fn to_utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp(self.0, 0).unwrap_or_default()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from(*self))
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        (time.to_utc()).to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
    }
}

impl TryFrom<String> for Time {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        (DateTime::parse_from_rfc3339(&text).ok())
            .and_then(|time| Self::from_unix(time.timestamp()))
            .ok_or_else(|| Error::invalid(&text, "a time such as 2015-01-01T10:00:00Z"))
    }
}

/// The name of a snapshot and of its folder: the Unix time at which its crawl began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SnapshotId(u64);

impl SnapshotId {
    pub(crate) fn at(time: Time) -> Self {
        Self(time.0.unsigned_abs())
    }

    /// The snapshot's date.
    pub fn time(self) -> Time {
        Time(self.0.min(END_OF_9999.unsigned_abs()).cast_signed())
    }
}

impl fmt::Display for SnapshotId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for SnapshotId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        (text.parse().ok().and_then(Time::from_unix).map(Self::at))
            .filter(|id| id.to_string() == text)
            .ok_or_else(|| Error::invalid(text, "a snapshot id"))
    }
}
