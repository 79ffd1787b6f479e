//! The TOML file that says what to keep and what to watch. A key that it does not know is an error.

use std::path::Path;

use hyper::header::{CACHE_CONTROL, CONTENT_TYPE};
use hyper::{HeaderMap, StatusCode};
use serde::{Deserialize, Deserializer};
use url::Url;

use super::pattern::Pattern;
use crate::address::parse_typed_url;
use crate::error::{AtPath, Error, Result};
use crate::format::{Interval, MediaType};
use crate::paths::shown_path;
use crate::saved_text;
use crate::serve::http::header;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Policy {
    /// For URLs that no rule matches.
    keep: Keep,
    #[serde(rename = "rule")]
    rules: Vec<Rule>,
    #[serde(rename = "watch")]
    pub watches: Vec<Watch>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    url: Pattern,
    keep: Keep,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Watch {
    #[serde(deserialize_with = "one_url")]
    pub url: Url,
    #[serde(deserialize_with = "interval")]
    pub every: Interval,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) enum Keep {
    None,
    /// The latest answer of each period.
    One,
    /// Every version.
    All,
    /// Every version, except errors and answers marked `no-store`.
    Most,
    /// As `Most`, but the pages that the reader opens, and what they load, may be marked `no-store`.
    #[default]
    Opened,
}

impl Policy {
    pub fn read(path: &Path) -> Result<Self> {
        toml::from_str(&saved_text::read(path).reading(path)?).map_err(|cause| {
            let (path, cause) = (shown_path(path), cause.to_string());
            Error::CannotServe(format!(
                "{path} is not a recording policy: {}",
                cause.trim_end()
            ))
        })
    }

    /// What the first rule that matches says.
    pub fn rule_for(&self, url: &Url) -> Option<Keep> {
        let rule = self.rules.iter().find(|rule| rule.url.matches(url));
        rule.map(|rule| rule.keep)
    }

    pub fn keep_for(&self, url: &Url) -> Keep {
        self.rule_for(url).unwrap_or(self.keep)
    }
}

/// Why an answer from the live web is not recorded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Omission {
    Policy,
    Error,
    NoStore,
    /// The request was a sign-in, an upload, or neither a GET nor a POST.
    Request,
}

impl Omission {
    /// How the banner's template knows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Policy => "policy",
            Self::Error => "error",
            Self::NoStore => "no-store",
            Self::Request => "request",
        }
    }
}

impl Keep {
    /// `is_opened` says that the request was for a page that the reader opened, or came from one.
    pub fn omits(
        self,
        status: StatusCode,
        headers: &HeaderMap,
        is_opened: bool,
    ) -> Option<Omission> {
        let media_type = header(headers, CONTENT_TYPE).and_then(MediaType::parse);
        let is_page = media_type.is_some_and(|own| own.is_page());
        let values = headers.get_all(CACHE_CONTROL).iter();
        let mut directives = values.flat_map(|value| value.as_bytes().split(|&byte| byte == b','));
        let is_no_store =
            |directive: &[u8]| directive.trim_ascii().eq_ignore_ascii_case(b"no-store");
        match self {
            Self::None => Some(Omission::Policy),
            Self::Most | Self::Opened if status.as_u16() >= 400 => Some(Omission::Error),
            Self::Opened if is_opened || is_page => None,
            Self::Most | Self::Opened if directives.any(is_no_store) => Some(Omission::NoStore),
            Self::One | Self::All | Self::Most | Self::Opened => None,
        }
    }
}

impl TryFrom<String> for Keep {
    type Error = Error;

    fn try_from(typed: String) -> Result<Self> {
        match &*typed.trim().to_ascii_lowercase() {
            "none" => Ok(Self::None),
            "one" => Ok(Self::One),
            "all" => Ok(Self::All),
            "most" => Ok(Self::Most),
            "opened" => Ok(Self::Opened),
            _ => Err(Error::invalid(&typed, "opened, none, one, all or most")),
        }
    }
}

fn one_url<'de, D: Deserializer<'de>>(field: D) -> Result<Url, D::Error> {
    let typed = String::deserialize(field)?;
    let parsed = match typed.contains('*') {
        true => Err(Error::invalid(
            &typed,
            "the address of one page. Write a star as %2A",
        )),
        false => parse_typed_url(&typed),
    };
    parsed.map_err(serde::de::Error::custom)
}

/// A bare number gets the message that asks for its unit.
fn interval<'de, D: Deserializer<'de>>(field: D) -> Result<Interval, D::Error> {
    let typed = match toml::Value::deserialize(field)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    typed.parse().map_err(serde::de::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_matching_rule_decides_however_the_file_was_saved() {
        let text = "keep = 'One'\n[[rule]]\nurl = 'a.test/p/open'\nkeep = 'all'\n\
                    [[rule]]\nurl = ' a.test/p '\nkeep = 'NONE'\n";
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf_16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("policy.toml");
        for saved in [text.as_bytes(), windows.as_bytes(), &utf_16] {
            std::fs::write(&path, saved).unwrap();
            let policy = Policy::read(&path).unwrap();
            let keep = |path| policy.keep_for(&format!("http://a.test{path}").parse().unwrap());
            assert_eq!(
                ["/p/open", "/p/x", "/"].map(keep),
                [Keep::All, Keep::None, Keep::One]
            );
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, line, cause) in [
            ("[[rules]]", 1, "unknown field `rules`"),
            ("\nkeep = 'some'", 2, "none, one, all or most"),
            ("[[watch]]\nurl = 'a.test'\nevery = 60", 3, "with its unit"),
            ("[[watch]]\nurl = 'a.test/*'\nevery = '1h'", 2, "one page"),
        ] {
            let message = toml::from_str::<Policy>(text).unwrap_err().to_string();
            assert!(message.contains(&format!("line {line}")), "{message}");
            assert!(message.contains(cause), "{message}");
        }
    }
}
