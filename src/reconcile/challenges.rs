//! Recognises bot checks, which servers send in place of a page, often with status 200.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::bytes::Regex;

use super::{Grade, Received};
use crate::address::Key;
use crate::document::{self, Kind, Role};
use crate::error::Result;
use crate::store::Catalogue;

/// Checks that pass for a page are small, so a larger page is not read to see.
const LARGEST_AS_PAGE: u64 = 24 << 10;
const LARGEST_AS_ERROR: u64 = 256 << 10;
/// A page with more to read or follow than this only mentions a check, or carries its script.
const MOST_WORDS: usize = 120;
const MOST_HYPERLINKS: usize = 5;

/// The headers by which firewalls say that they answered in the site's place.
const HEADERS: [(&str, &[&str]); 4] = [
    ("cf-mitigated", &["challenge"]),
    ("x-amzn-waf-action", &["challenge", "captcha"]),
    ("x-vercel-mitigated", &["challenge"]),
    ("sg-captcha", &["challenge"]),
];

/// Names that the firewalls' own scripts use, and then what a check says to the visitor.
const MARKS: [&str; 16] = [
    "_cf_chl_opt",
    "cf-browser-verification",
    "gokuProps",
    "AwsWafIntegration",
    r"_Incapsula_Resource\?SWUDNSAI",
    "Incapsula incident",
    "px-captcha",
    r"captcha-delivery\.com",
    "anubis_challenge",
    "sucuri_cloudproxy_js",
    r"/\.well-known/(?:ddos-guard|sgcaptcha)",
    "sec-if-cpt-container",
    "[Cc]hecking (?:your browser|if the site connection)",
    "(?:[Vv]erify|[Vv]erifying|[Cc]onfirm|[Pp]rove)(?: that)? you(?: are|'re) (?:a )?(?:human|not a)",
    "sure you.{1,6}re not a (?:ro)?bot",
    "[Ee]nable JavaScript and cookies to continue",
];

/// Lowers the grade of each answer that is a bot check, so that it counts as a failed fetch.
pub(crate) fn mark_challenges(
    answers: &mut [(Key, Box<Received>)],
    catalogue: &Catalogue,
) -> Result<()> {
    answers.par_iter_mut().try_for_each(|(key, received)| {
        let known = catalogue.get(key).filter(|entry| entry.file().is_some());
        let is_current = known.is_some_and(|entry| entry.answer.has_same_content(&received.answer));
        if received.grade > Grade::Challenge && !is_current && is_challenge(received)? {
            (received.grade, received.redirect) = (Grade::Challenge, None);
        }
        Ok(())
    })
}

fn is_challenge(received: &Received) -> Result<bool> {
    static IN_SOURCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&MARKS.join("|")).expect("the pattern is fixed and valid"));
    let answer = &received.answer;
    let has_header = |(name, values): &(&str, &[&str])| {
        (answer.headers.get(name))
            .is_some_and(|own| values.iter().any(|value| own.eq_ignore_ascii_case(value)))
    };
    if HEADERS.iter().any(has_header) {
        return Ok(true);
    }
    let largest = if answer.status == 200 {
        LARGEST_AS_PAGE
    } else {
        LARGEST_AS_ERROR
    };
    if !answer.media_type.is_page()
        || answer.body.size > largest
        || matches!(answer.status, 300..400 | 404 | 410)
    {
        return Ok(false);
    }
    let source = received.bytes.to_vec()?;
    // "Accepted" promises a page later, and is not that page.
    if answer.status != 202 && !IN_SOURCE.is_match(&source) {
        return Ok(false);
    }
    let page = document::parse(&source, Kind::Html, answer.charset.as_deref());
    let hyperlinks = page
        .outline
        .references
        .iter()
        .filter(|own| own.role != Role::Embed);
    let words = page.text.unwrap_or_default().split_whitespace().count();
    Ok(words <= MOST_WORDS && hyperlinks.count() <= MOST_HYPERLINKS)
}
