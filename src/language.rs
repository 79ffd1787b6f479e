//! The words, dates and numbers of a reader's language, from `viewer-templates/messages/`.
//!
//! The viewer's scripts get the same catalogue, and `sim/messages.js` reads it by the same rules.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use chrono::{DateTime, Datelike, Timelike, Utc};
use icu_plurals::{PluralCategory, PluralRules};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Each language's code and catalogue, as `build.rs` found them.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/catalogues.rs"));

/// A catalogue is parsed when it is first needed. A test checks that each parses and is whole.
static CATALOGUES: LazyLock<BTreeMap<&str, (&str, OnceLock<Messages>)>> = LazyLock::new(|| {
    let unparsed = |&(code, file)| (code, (file, OnceLock::new()));
    FILES.iter().map(unparsed).collect()
});

pub(crate) type Messages = BTreeMap<String, Message>;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Message {
    Text(String),
    /// A text for each exact `count` or plural category. `other` serves for the rest.
    Forms(BTreeMap<String, String>),
}

/// A language that has a catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Language(&'static str);

/// A message for the command line, which is always in English.
pub(crate) fn say(key: &str, values: &Value) -> String {
    Language::ENGLISH.say(key, values)
}

impl Language {
    pub const ENGLISH: Self = Self("en");

    pub fn all() -> impl Iterator<Item = Self> {
        CATALOGUES.keys().copied().map(Self)
    }

    pub fn named(code: &str) -> Option<Self> {
        Self::all().find(|language| language.0.eq_ignore_ascii_case(code))
    }

    pub fn code(self) -> &'static str {
        self.0
    }

    pub fn messages(self) -> &'static Messages {
        let (file, parsed) = &CATALOGUES[self.0];
        parsed.get_or_init(|| serde_json::from_str(file).unwrap_or_default())
    }

    /// The message under `key`, with each `{name}` in it replaced by that field of `values`.
    pub fn say(self, key: &str, values: &Value) -> String {
        let value = |name: &str| match &values[name] {
            Value::String(value) => value.clone(),
            value => value.to_string(),
        };
        self.fill(key, values["count"].as_u64(), str::to_owned, value)
    }

    /// Joins the message's own text, as `literal` spells it, and the `value` of each placeholder.
    pub fn fill(
        self,
        key: &str,
        count: Option<u64>,
        literal: impl Fn(&str) -> String,
        value: impl Fn(&str) -> String,
    ) -> String {
        let mut rest = self.form(key, count).unwrap_or(key);
        let mut text = String::new();
        while let Some((before, opened)) = rest.split_once('{')
            && let Some((name, after)) = opened.split_once('}')
        {
            text += &literal(before);
            text += &match (name, count) {
                ("count", Some(count)) => literal(&self.number(count)),
                _ => value(name),
            };
            rest = after;
        }
        text + &literal(rest)
    }

    fn form(self, key: &str, count: Option<u64>) -> Option<&'static str> {
        let forms = match self.messages().get(key)? {
            Message::Text(text) => return Some(text),
            Message::Forms(forms) => forms,
        };
        let chosen = count.and_then(|count| {
            (forms.get(&count.to_string())).or_else(|| forms.get(self.category(count)?))
        });
        chosen.or(forms.get("other")).map(String::as_str)
    }

    fn category(self, count: u64) -> Option<&'static str> {
        let locale: icu_locale_core::Locale = self.0.parse().ok()?;
        let rules = PluralRules::try_new_cardinal(locale.into()).ok()?;
        Some(match rules.category_for(count) {
            PluralCategory::Zero => "zero",
            PluralCategory::One => "one",
            PluralCategory::Two => "two",
            PluralCategory::Few => "few",
            PluralCategory::Many => "many",
            PluralCategory::Other => "other",
        })
    }

    pub fn number(self, count: u64) -> String {
        let separator = self.form("number.thousands", None).unwrap_or_default();
        match count / 1000 {
            0 => count.to_string(),
            thousands => format!("{}{separator}{:03}", self.number(thousands), count % 1000),
        }
    }

    /// A Unix time by one of the catalogue's patterns for dates. Their `count` is the day.
    pub fn date(self, pattern: &str, unix: i64) -> String {
        let date = utc(unix);
        let name = |key| self.form(key, Some(date.month().into()));
        let values = json!({
            "count": date.day(),
            "month": name("date.month"),
            "short_month": name("date.short-month"),
            "year": date.year(),
        });
        self.say(pattern, &values)
    }

    /// As `1 March 2021`.
    pub fn day(self, unix: i64) -> String {
        self.date("date.day", unix)
    }

    /// As `1 March 2021, 09:30 UTC`.
    pub fn moment(self, unix: i64) -> String {
        let time = format!("{:02}:{:02}", utc(unix).hour(), utc(unix).minute());
        self.say(
            "date.moment",
            &json!({ "day": self.day(unix), "time": time }),
        )
    }

    /// A day without the year or month that follow in `later`: `1` before `8 March 2021`.
    pub fn day_before(self, unix: i64, later: i64) -> String {
        let (date, later) = (utc(unix), utc(later));
        let pattern = match (date.year() == later.year(), date.month() == later.month()) {
            (true, true) => "date.day-in-month",
            (true, false) => "date.day-in-year",
            (false, _) => "date.day",
        };
        self.date(pattern, unix)
    }
}

fn utc(unix: i64) -> DateTime<Utc> {
    DateTime::from_timestamp(unix, 0).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARCH_1: i64 = 1_614_591_000;
    const DAY: i64 = 86_400;

    #[test]
    fn a_period_names_its_month_and_year_once() {
        for (days, short) in [(7, "1"), (61, "1 March"), (372, "1 March 2021")] {
            let later = MARCH_1 + days * DAY;
            assert_eq!(Language::ENGLISH.day_before(MARCH_1, later), short);
        }
    }

    #[test]
    fn numbers_are_grouped() {
        assert_eq!(Language::ENGLISH.number(1_234_005), "1,234,005");
    }
}
