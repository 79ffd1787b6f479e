//! Tells a page that was merely served again from one that was edited, with no archive at hand.
//!
//! Not every change of the class markup is idle: a script's data or a description may be edited. So
//! the source must be the same too, but for what looks generated.

use std::sync::LazyLock;

use chrono::NaiveDateTime;
use regex::{Captures, Regex};
use url::Url;

use super::targets::Destination;
use crate::address::{Host, Hosts};
use crate::document;
use crate::format::{Digest, Time};

/// A clock in any time zone is this close to the time of serving.
const CLOCK_RANGE: i64 = 15 * 60 * 60;

static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
    let named = r#"(?i:nonce|token|csrf|xsrf|sessid|sessionid|__viewstate|__eventvalidation)["']?\s*(?:[:=]|(?:value|content)\s*=)\s*["']?[\w+/=.%:-]+"#;
    let version = r"[?&;](?:v|ver|t|ts|cb|_)=[\w.]+";
    let clock = r"(?<clock>[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}|\b[0-9]{10})(?:\.[0-9]+|[0-9]{3})?";
    // A comment with markup in it may be a conditional one, or a framework's data.
    let comment = r"<!--[^<{]*?-->";
    Regex::new(&[named, version, clock, comment].join("|")).expect("it is valid")
});
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[A-Za-z0-9+/_-]{8,}=*").expect("it is valid"));

/// Digests of a page. Both are equal only for versions that differ in nothing but markup.
#[derive(Clone, Copy)]
pub(crate) struct WithoutNonces {
    /// Without named nonces and tokens, cache parameters, the time of serving and comments.
    pub certain: Digest,
    /// Also without any word that looks random, which may be a nonce or the id of something.
    pub likely: Digest,
}

impl WithoutNonces {
    pub fn of(source: &str, url: &Url, served: Time) -> Self {
        let (blocks, hosts) = (document::blocks(source), Hosts::from_iter([Host::of(url)]));
        let read = blocks.iter().map(|block| {
            let lead = |target| Destination::of(target, Some(url), &hosts, |_| None).identity;
            let leads = Vec::from_iter(blocks.targets[block.targets].iter().map(lead));
            (block.text, block.position.is_hidden, leads)
        });
        let read = serde_json::json!([blocks.title, blocks.base, Vec::from_iter(read)]);
        let certain = GENERATED.replace_all(source, |it: &Captures<'_>| match it.name("clock") {
            Some(clock) if !is_about(clock.as_str(), served) => it[0].to_owned(),
            _ => String::new(),
        });
        let likely = WORD.replace_all(&certain, |it: &Captures<'_>| match looks_random(&it[0]) {
            true => String::new(),
            false => it[0].to_owned(),
        });
        let [certain, likely] = [&*certain, &*likely].map(|it| Digest::of(format!("{read}{it}")));
        Self { certain, likely }
    }
}

fn is_about(clock: &str, time: Time) -> bool {
    let spelled = NaiveDateTime::parse_from_str(&clock.replace(' ', "T"), "%Y-%m-%dT%H:%M:%S");
    let seconds = spelled.map(|it| it.and_utc().timestamp());
    (seconds.or_else(|_| clock.parse())).is_ok_and(|it| (it - time.unix()).abs() <= CLOCK_RANGE)
}

/// Words, paths and dates seldom switch between digits, capitals and small letters.
fn looks_random(word: &str) -> bool {
    let switches = word.as_bytes().windows(2).filter(|pair| {
        let (a, b) = (pair[0], pair[1]);
        (a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
            && (a.is_ascii_digit() != b.is_ascii_digit()
                || (a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    });
    word.bytes().all(|byte| byte.is_ascii_hexdigit()) || switches.count() >= 3
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_same(page: &str, values: [&str; 2]) -> bool {
        let url = "http://a.test/".parse().unwrap();
        let served = Time::from_unix(1_600_000_000).unwrap();
        let [old, new] = values.map(|it| WithoutNonces::of(&page.replace('@', it), &url, served));
        old.likely == new.likely
    }

    #[test]
    fn what_is_generated_is_left_out() {
        for (page, values) in [
            ("<script nonce=@></script>", ["1", "2"]),
            ("<input type=hidden name='_token' value='@'>", ["a", "b"]),
            ("<script>id='@'</script>", ["9f3ac2d1e0", "aQ3x+7Zk/p9="]),
            (
                "<script>now='@'</script>",
                ["2020-09-13T12:26:40", "1600000001000"],
            ),
            ("<p>Hi<!-- made in @ s -->", ["0.1", "0.25"]),
            ("<img src='a.png?v=@'>", ["1", "2"]),
        ] {
            assert!(are_same(page, values), "{page}");
        }
    }

    #[test]
    fn an_edit_counts_wherever_it_is() {
        for (page, values) in [
            ("<p>Code @", ["9f3ac2d1e0", "7b3ac2d1e0"]),
            ("<title>Token: @</title>", ["a", "b"]),
            ("<a href=/@>Terms</a>", ["9f3ac2d1e0", "7b3ac2d1e0"]),
            ("<script>tokenPrice=@</script>", ["10", "12"]),
            (
                "<script>until='@'</script>",
                ["2021-01-01T00:00:00", "2021-01-01T12:00:00"],
            ),
            (
                "<meta name=description content=@>",
                ["Generous", "Ordinary"],
            ),
        ] {
            assert!(!are_same(page, values), "{page}");
        }
    }
}
