//! Captures of a URL that was asked for in another spelling.
//!
//! Scripts defeat caches by putting the clock or a random number in a URL, so they never ask for
//! the one that was captured. Nothing else in a query is overlooked: the wrong content is worse
//! than none.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::{Index, Resource};
use crate::format::{Digest, When};
use crate::serve::http::Outcome;

static CACHE_BUSTER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let names = "_|_dc|_?t|_?ts|_?r|cb|(?:cache[_-]?)?bust(?:er)?|no[_-]?cache|rand(?:om)?|rnd";
    // Milliseconds only. A time in seconds is too often what a request asks about.
    Regex::new(&format!(
        r"(?i-u)^(?:(?:{names})=)?(?:\d{{13}}|0\.\d{{6,}})$"
    ))
    .ok()
});

/// The latest capture, up to `when`, of a URL that differs from `url` only in cache busters.
pub fn captured_variant(
    index: &Index,
    url: &Url,
    post: Option<Digest>,
    when: When,
) -> Outcome<Option<Resource>> {
    let (bare, fields) = (without_busters(url), essence(url));
    if bare == *url {
        return Ok(None);
    }
    let mut variants = index.urls_with_any_query(url, when)?;
    variants.retain(|variant| essence(variant) == fields);
    let mut found = Vec::new();
    for variant in variants.iter().chain([&bare]) {
        found.extend(index.find(variant, post, when)?);
    }
    let captured = |own: &Resource| own.at(when).map(|line| line.entry.answer.time);
    Ok(found
        .into_iter()
        .max_by_key(captured)
        .filter(|own| captured(own).is_some()))
}

/// `url` with a final slash, if only that was captured. A live server would have redirected.
pub fn with_final_slash(index: &Index, url: &Url, when: When) -> Outcome<Option<Url>> {
    if url.path().ends_with('/') {
        return Ok(None);
    }
    let mut folder = url.clone();
    folder.set_path(&format!("{}/", url.path()));
    let Some(found) = index.find(&folder, None, when)? else {
        return Ok(None);
    };
    let target = || found.at(when)?.entry.redirect()?.parse::<Url>().ok();
    let leads_back = target().is_some_and(|target| target.path() == url.path());
    let is_better = match index.find(url, None, when)? {
        Some(own) => own.at(when).is_none() && found.memento_at(when).is_some(),
        None => index.taken_out(url)?.is_none(),
    };
    Ok((is_better && !leads_back).then_some(folder))
}

fn essence(url: &Url) -> Vec<&str> {
    let is_buster = |field| CACHE_BUSTER.as_ref().is_some_and(|own| own.is_match(field));
    let fields = url.query().into_iter().flat_map(|query| query.split('&'));
    fields.filter(|field| !is_buster(field)).collect()
}

fn without_busters(url: &Url) -> Url {
    let (mut bare, fields) = (url.clone(), essence(url));
    bare.set_query((!fields.is_empty()).then(|| fields.join("&")).as_deref());
    bare
}
