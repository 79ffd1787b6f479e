//! Lines that say when a page was served or built, which a template fills in for each page.

use std::borrow::Cow;
use std::sync::LazyLock;

use chrono::{Datelike, TimeDelta};
use regex::Regex;

use crate::document::{Block, Region};
use crate::format::Time;

const LONGEST_STAMPED_LINE: usize = 300;

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let weekday = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?";
    let date = r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}|[0-9]{1,2}\.? \p{L}{3,10}\.?,? [0-9]{4}|\p{L}{3,10}\.? [0-9]{1,2},? [0-9]{4}";
    let time = r"[0-9]{1,2}:[0-9]{2}(?<seconds>:[0-9]{2})?(?: ?[AaPp][Mm])?";
    Regex::new(&format!("{weekday}(?<date>{date})|{time}")).expect("it is valid")
});

/// A block's text without its stamp, if it has one. In the site's footer that is any number.
/// Elsewhere it is only the time of the capture itself, so that a deadline is never taken for one.
pub(super) fn unstamped(block: &Block<'_>, captured: Time) -> Option<String> {
    let (text, is_digit) = (block.text, |it: char| it.is_ascii_digit());
    if text.len() > LONGEST_STAMPED_LINE || !text.contains(is_digit) {
        return None;
    }
    let Cow::Owned(rest) = CLOCK.replace_all(text, "\0") else {
        return (block.position.region == Region::Footer).then(|| text.replace(is_digit, ""));
    };
    if block.position.region == Region::Footer {
        return Some(rest.replace(is_digit, ""));
    }
    let clocks: Vec<_> = CLOCK.captures_iter(text).collect();
    let mut dates = clocks.iter().filter_map(|it| it.name("date")).peekable();
    let is_now = match dates.peek() {
        Some(_) => dates.all(|date| is_day_of(date.as_str(), captured)),
        None => clocks.iter().all(|it| it.name("seconds").is_some()),
    };
    is_now.then_some(rest)
}

/// Whether a date, in any order and any time zone, can be that of `time`.
fn is_day_of(date: &str, time: Time) -> bool {
    let numbers = date.split(|it: char| !it.is_ascii_digit());
    let mut numbers: Vec<u32> = numbers.filter_map(|it| it.parse().ok()).collect();
    numbers.sort_unstable();
    [-12, 0, 14].into_iter().any(|hours| {
        let Some(day) = time.to_utc().checked_add_signed(TimeDelta::hours(hours)) else {
            return false;
        };
        let mut own = vec![day.day(), day.year_ce().1];
        own.extend((numbers.len() > 2).then_some(day.month()));
        own.sort_unstable();
        own == numbers
    })
}
