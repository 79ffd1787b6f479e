//! The addresses under `/web/`, in the Wayback Machine's form or with `Snaptime`.

use chrono::{Datelike, NaiveDate};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::address::parse_typed_url;
use crate::error::{Error, Result};
use crate::format::{SnapshotId, Time, When};
use crate::serve::http::{Outcome, Query};
use crate::store::Site;

#[derive(Debug, PartialEq)]
pub struct WebAddress {
    /// `None` asks for the list of dates.
    pub when: Option<When>,
    pub form: Form,
    pub url: Url,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// The stored file, whose links stay in the archive.
    Stored,
    /// The bytes as captured.
    Original,
}

impl Form {
    /// The path at which this server gives `url` as it was at `time`.
    pub fn path(self, time: Time, url: &str) -> String {
        self.path_with(&digits_of(time), url)
    }

    /// As [`Self::path`], for a reader of `site` who asked for `when`.
    pub fn path_for(self, site: &Site, when: When, url: &str) -> String {
        let mut digits = digits_of(when.end());
        // All 14 digits would name the snapshot that the period only ends on. The last one is a 9.
        if when.start() < when.end() && site.ids().contains(&SnapshotId::at(when.end())) {
            digits.pop();
        }
        self.path_with(&digits, url)
    }

    fn path_with(self, digits: &str, url: &str) -> String {
        let modifier = if self == Self::Original { "id_" } else { "" };
        format!("/web/{digits}{modifier}/{url}")
    }
}

fn digits_of(time: Time) -> String {
    time.to_utc().format("%Y%m%d%H%M%S").to_string()
}

impl WebAddress {
    /// Reads what follows `/web/`, with its query.
    pub fn parse(text: &str) -> Outcome<Self> {
        let (first, rest) = text.split_once('/').unwrap_or((text, ""));
        let first = percent_decode_str(first).decode_utf8_lossy();
        // The Wayback Machine has more modifiers, such as `im_`, which all mean a rewritten file.
        let (date, modifier) = match first.ends_with('_') {
            true => (first.split_at_checked(first.len().saturating_sub(3))).unwrap_or((&first, "")),
            false => (&*first, ""),
        };
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let (when, url) = if date.strip_suffix('*').is_some_and(is_digits) {
            (None, embedded_url(rest)?)
        } else if !date.is_empty() && is_digits(date) {
            (Some(wayback_date(date)?), embedded_url(rest)?)
        } else if is_typed_date(date) {
            (Some(date.parse()?), embedded_url(rest)?)
        } else {
            let (url, when) = take_snaptime(text)?;
            (Some(when), embedded_url(&url)?)
        };
        let form = match modifier {
            "id_" => Form::Original,
            _ => Form::Stored,
        };
        Ok(Self { when, form, url })
    }
}

/// Whether this is a date as the command line takes it, or a slip in one, and so no host's name.
fn is_typed_date(text: &str) -> bool {
    let is_of_date = |c: char| c.is_ascii_digit() || "-:+TZ ".contains(c);
    text.parse::<When>().is_ok() || (text.contains('-') && text.chars().all(is_of_date))
}

/// Reads a URL that stands in a path, where clients may escape it or merge its slashes.
pub fn embedded_url(text: &str) -> Result<Url> {
    let start = text.get(..8).unwrap_or_default().to_ascii_lowercase();
    if start.starts_with("http%3a") || start == "https%3a" {
        return parse_typed_url(&percent_decode_str(text).decode_utf8_lossy());
    }
    match text.split_once(":/") {
        Some((scheme @ ("http" | "https"), rest)) => {
            parse_typed_url(&format!("{scheme}://{}", rest.trim_start_matches('/')))
        }
        _ => parse_typed_url(text),
    }
}

/// Leaves the rest of the query byte for byte, since it is part of the archived URL.
fn take_snaptime(text: &str) -> Outcome<(String, When)> {
    let (path, query) = text.split_once('?').unwrap_or((text, ""));
    let is_ours = |field: &&str| field.to_ascii_lowercase().starts_with("snaptime=");
    let (ours, theirs): (Vec<_>, Vec<_>) = query.split('&').partition(is_ours);
    let when = Query::parse(ours.join("&")).when("snaptime")?;
    let url = match theirs.join("&") {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    };
    Ok((url, when.unwrap_or(When::LATEST)))
}

/// The period whose seconds, written with 14 digits, begin with `digits`.
fn wayback_date(digits: &str) -> Result<When> {
    // A snapshot's id would read as a year before the web.
    if let (10, true, Ok(id)) = (digits.len(), digits < "1970", digits.parse::<SnapshotId>()) {
        return Ok(id.into());
    }
    let field = |at: usize, most: u32| {
        let padded =
            |filler: &str| format!("{digits}{}", filler.repeat(14))[at..at + 2].parse::<u32>();
        let (low, high) = (padded("0").ok()?, padded("9").ok()?);
        (low <= most).then_some(high.min(most))
    };
    let time = || {
        let year = digits
            .get(..4)
            .filter(|_| digits.len() <= 14)?
            .parse()
            .ok()?;
        let month = NaiveDate::from_ymd_opt(year, field(4, 12)?, 1)?;
        let day = month.with_day(field(6, month.num_days_in_month().into())?)?;
        day.and_hms_opt(field(8, 23)?, field(10, 59)?, field(12, 59)?)
    };
    let expected = "a date of 4 to 14 digits, in the order YYYYMMDDhhmmss";
    let time = time().ok_or_else(|| Error::invalid(digits, expected))?;
    let end = Time::MIN.plus(time.and_utc().timestamp());
    Ok(match digits.len() {
        14 => end.into(),
        _ => When::up_to(end),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_date_means_the_end_of_its_period() {
        for (digits, end) in [
            ("2016", "2016-12-31T23:59:59Z"),
            ("20160", "2016-09-30T23:59:59Z"),
            ("201602", "2016-02-29T23:59:59Z"),
            ("2016021", "2016-02-19T23:59:59Z"),
            ("2016021710", "2016-02-17T10:59:59Z"),
            ("2016021710050", "2016-02-17T10:05:09Z"),
            ("20160217100500", "2016-02-17T10:05:00Z"),
            ("1420106400", "2015-01-01T10:00:00Z"),
            ("1969", "1970-01-01T00:00:00Z"),
        ] {
            assert_eq!(wayback_date(digits).unwrap().to_string(), end);
        }
        for digits in ["201", "20162", "201600", "20150229", "201602171005001"] {
            assert!(wayback_date(digits).is_err(), "{digits}");
        }
    }

    #[test]
    fn the_archived_url_keeps_its_own_query() {
        for text in [
            "2016/https://a.test/p?x=%2F&y",
            "2016-12-31/a.test/p?x=%2F&y",
            "December%202016/a.test/p?x=%2F&y",
            "2016im_/https:/a.test/p?x=%2F&y",
            "2016/https%3A%2F%2Fa.test%2Fp%3Fx%3D%252F%26y",
            "a.test/p?x=%2F&Snaptime=2016&y",
            "https://a.test/p?x=%2F&y&snaptime=31+December+2016",
        ] {
            let address = WebAddress::parse(text).unwrap();
            assert_eq!(address.url.as_str(), "https://a.test/p?x=%2F&y", "{text}");
            assert_eq!(
                address.when.unwrap().end().to_string(),
                "2016-12-31T23:59:59Z"
            );
            assert_eq!(address.form, Form::Stored);
        }
        let numeric_host = WebAddress::parse("192.0.2.1/p").unwrap();
        assert_eq!(numeric_host.url.as_str(), "https://192.0.2.1/p");
    }
}
