//! Dates as people type them.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use chrono::{Months, NaiveDate, TimeDelta};
use regex::Regex;

use super::{SnapshotId, Time};
use crate::error::{Error, Result};

/// A period: a year, month, day, minute or second.
///
/// To ask for a URL at a period is to ask for its last capture at or before the period's end. One
/// second that is a snapshot's id means that whole snapshot.
/// It is parsed from a snapshot id, `2021`, `2021-03`, `2021-03-08`, `2021-03-08 14:30`,
/// `2021-03-08T14:30:00+01:00`, `20210308143000`, `8 March 2021` or `March 2021`, and is in UTC
/// unless it has a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct When {
    start: Time,
    end: Time,
}

impl When {
    /// The period that ends after every snapshot.
    pub const LATEST: Self = Self {
        start: Time::MAX,
        end: Time::MAX,
    };

    /// A period that ends with `end`, and so names no snapshot.
    #[cfg(feature = "serve")]
    pub(crate) fn up_to(end: Time) -> Self {
        let start = end.plus(-1);
        Self { start, end }
    }

    /// The period's first second.
    pub fn start(self) -> Time {
        self.start
    }

    /// The period's last second.
    pub fn end(self) -> Time {
        self.end
    }
}

impl From<Time> for When {
    fn from(time: Time) -> Self {
        Self {
            start: time,
            end: time,
        }
    }
}

impl From<SnapshotId> for When {
    fn from(id: SnapshotId) -> Self {
        id.time().into()
    }
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LATEST => f.pad("the latest snapshot"),
            _ => self.end.fmt(f),
        }
    }
}

impl FromStr for When {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let words: Vec<&str> = typed.split_whitespace().collect();
        let text = (words.join(" ").to_ascii_lowercase())
            .replace(['\u{2010}', '\u{2011}', '\u{2013}', '\u{2212}'], "-");
        if text == "latest" {
            return Ok(Self::LATEST);
        }
        // Ids have 9 or 10 digits from 1973 to 2286, so ten digits never mean YYYYMMDDhh.
        if let (9 | 10, Ok(id)) = (text.len(), text.parse::<SnapshotId>()) {
            return Ok(id.into());
        }
        period(&text).ok_or_else(|| {
            let expected = "a date that can be read only one way. Write the year first, as in \
                            2021, 2021-03, 2021-03-08 or 2021-03-08T14:30, or give a snapshot id";
            Error::invalid(typed, expected)
        })
    }
}

static FORMS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let clock = r"(?:(?:t|,? )(?<hour>[0-9]{1,2})(?::?(?<minute>[0-9]{2})(?::?(?<second>[0-9]{2})(?:[.,][0-9]+)?)?)?)?";
    let zone =
        r" ?(?:z|utc|gmt)?(?:(?<sign>[+-])(?<zone_hour>[0-9]{2}):?(?<zone_minute>[0-9]{2})?)?";
    let (year, day) = ("(?<year>[0-9]{4})", "(?<day>[0-9]{1,2})(?:st|nd|rd|th)?");
    let (month, name) = ("(?<month>[0-9]{1,2})", r"(?<name>[a-z]{3,9})\.?");
    [
        format!("{year}(?:[-/.]{month}(?:[-/.]{day}{clock}{zone})?)?"),
        format!("{year}(?<month>[0-9]{{2}})(?:(?<day>[0-9]{{2}}){clock}{zone})?"),
        format!("{year}(?<month>[0-9]{{2}})(?<day>[0-9]{{2}})(?<hour>[0-9]{{2}})(?<minute>[0-9]{{2}})(?<second>[0-9]{{2}})?"),
        format!("{name},? {year}"),
        format!("(?:[a-z]{{3,9}}, )?{day}[ -]{name},?[ -]{year}{clock}{zone}"),
        format!("{name} {day},? {year}{clock}{zone}"),
    ]
    .iter()
    .filter_map(|form| Regex::new(&format!("^{form}$")).ok())
    .collect()
});

fn period(text: &str) -> Option<When> {
    let fields = FORMS.iter().find_map(|form| form.captures(text))?;
    let number = |name: &str| fields.name(name)?.as_str().parse::<u32>().ok();
    let month = match fields.name("name") {
        Some(name) => Some(
            name.as_str()
                .parse::<chrono::Month>()
                .ok()?
                .number_from_month(),
        ),
        None => number("month"),
    };
    let [day, hour, minute, second] = ["day", "hour", "minute", "second"].map(number);
    let year = number("year")?.cast_signed();
    let start = NaiveDate::from_ymd_opt(year, month.unwrap_or(1), day.unwrap_or(1))?.and_hms_opt(
        hour.unwrap_or(0),
        minute.unwrap_or(0),
        second.unwrap_or(0),
    )?;
    let next = match (month, day, hour, minute, second) {
        (None, ..) => start + Months::new(12),
        (_, None, ..) => start + Months::new(1),
        (_, _, None, ..) => start + TimeDelta::days(1),
        (.., None, _) => start + TimeDelta::hours(1),
        (.., None) => start + TimeDelta::minutes(1),
        _ => start + TimeDelta::seconds(1),
    };
    let (zone_hour, zone_minute) = (number("zone_hour"), number("zone_minute"));
    let offset = i64::from(zone_hour.unwrap_or(0) * 3600 + zone_minute.unwrap_or(0) * 60);
    let west = fields.name("sign").is_some_and(|sign| sign.as_str() == "-");
    let offset = if west { -offset } else { offset };
    (offset.abs() <= 14 * 3600).then_some(When {
        start: Time::from_unix(start.and_utc().timestamp() - offset)?,
        end: Time::from_unix(next.and_utc().timestamp() - offset - 1)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(text: &str) -> (String, String) {
        let when: When = text.parse().unwrap();
        (when.start.to_string(), when.end.to_string())
    }

    #[test]
    fn a_period_runs_from_its_first_second_to_its_last() {
        for (texts, start, end) in [
            (
                &["2020"][..],
                "2020-01-01T00:00:00Z",
                "2020-12-31T23:59:59Z",
            ),
            (
                &["2020-02", "2020/2", "202002", "February 2020", "feb. 2020"],
                "2020-02-01T00:00:00Z",
                "2020-02-29T23:59:59Z",
            ),
            (
                &[
                    " 2021-03-08 ",
                    "2021.3.8",
                    "20210308",
                    "8 March 2021",
                    "Mar 8th, 2021",
                    "8-Mar-2021",
                    "2021\u{2013}03\u{2013}08",
                ],
                "2021-03-08T00:00:00Z",
                "2021-03-08T23:59:59Z",
            ),
            (
                &[
                    "2021-03-08 14:30",
                    "2021-03-08T15:30+01:00",
                    "202103081430",
                    "2021-03-08 9:30 -0500",
                ],
                "2021-03-08T14:30:00Z",
                "2021-03-08T14:30:59Z",
            ),
            (
                &[
                    "1420106400",
                    "2015-01-01T10:00:00.5Z",
                    "20150101100000",
                    "Thu, 01 Jan 2015 10:00:00 GMT",
                ],
                "2015-01-01T10:00:00Z",
                "2015-01-01T10:00:00Z",
            ),
        ] {
            for text in texts {
                assert_eq!(ends(text), (start.to_owned(), end.to_owned()), "{text}");
            }
        }
    }

    #[test]
    fn ambiguous_and_impossible_dates_are_refused() {
        for text in [
            "01/02/2024",
            "21-03-08",
            "2021-02-30",
            "2021-13",
            "1969",
            "soon",
            "",
        ] {
            assert!(text.parse::<When>().is_err(), "{text}");
        }
    }
}
