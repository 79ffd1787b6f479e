//! The further URLs by which the pages of a mirror know its files.
//!
//! A folder has one name for a file, where a server answers to several, and a crawler may have
//! turned links into local names. Only URLs that some page links to, and that would otherwise
//! lead nowhere, are added. No page is altered.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use regex::bytes::Regex;
use url::Url;

use super::saved::{LARGEST_SEARCHED, directory_of_index, url_of};
use super::tree::composed;
use super::{Capture, Payload};
use crate::address::{Key, web_url};
use crate::error::Result;
use crate::format::MediaType;
use crate::spool::Spool;

/// Far rougher than a parser, but a stray match can add no more than an unused alias.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"(?i-u)(?:\b(?:href|src|data|poster|background)\s*=|url\(|@import)\s*";
    Regex::new(&format!(
        r#"{before}(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'()<>]+))"#
    ))
    .expect("the pattern is fixed and valid")
});

/// The path of a file in a mirror, and what it is a capture of.
pub(crate) type Saved<'a> = (&'a [u8], Capture);

/// What a server would give for these files: `dir/` for each `dir/index.html`, then the aliases.
pub(crate) fn served(files: Vec<Saved>, spool: &Spool) -> Result<Vec<Capture>> {
    let (mut all, mut directories) = (Vec::new(), HashSet::new());
    // Backwards, so that `index.html` is met before `index.htm`.
    for (name, capture) in files.into_iter().rev() {
        let url = directory_of_index(&capture.url).filter(|url| directories.insert(url.clone()));
        let directory = url.map(|url| Capture {
            url,
            ..capture.clone()
        });
        all.extend(
            [capture]
                .into_iter()
                .chain(directory)
                .map(|own| (name, own)),
        );
    }
    all.reverse();
    with_aliases(all, spool)
}

/// The captures of `saved`, followed by their aliases.
pub(crate) fn with_aliases(saved: Vec<Saved>, spool: &Spool) -> Result<Vec<Capture>> {
    let mirror = Mirror {
        by_key: (saved.iter().map(|(_, own)| (Key::global(&own.url), own))).collect(),
        by_unescaped: (saved.iter().map(|(_, own)| (unescaped(&own.url), own))).collect(),
        by_name: (saved.iter().map(|(name, own)| (composed(name), own))).collect(),
        nothing: Payload::new(spool, b"")?,
    };
    let found = saved
        .par_iter()
        .map(|(file, page)| mirror.aliases_in(file, page));
    let aliases = found.try_reduce(BTreeMap::new, |earlier, mut later| {
        later.extend(earlier);
        Ok(later)
    })?;
    let captures = saved.into_iter().map(|(_, capture)| capture);
    Ok(captures.chain(aliases.into_values()).collect())
}

/// A file's name cannot tell `a:b` from `a%3Ab`, nor a query's `&` from its `%26`.
fn unescaped(url: &Url) -> Vec<u8> {
    percent_decode_str(&url[url::Position::BeforeHost..url::Position::AfterQuery]).collect()
}

struct Mirror<'a> {
    by_key: HashMap<Key, &'a Capture>,
    by_unescaped: HashMap<Vec<u8>, &'a Capture>,
    by_name: HashMap<Cow<'a, [u8]>, &'a Capture>,
    nothing: Payload,
}

impl Mirror<'_> {
    fn aliases_in(&self, file: &[u8], page: &Capture) -> Result<BTreeMap<Key, Capture>> {
        let mut aliases = BTreeMap::new();
        let has_links =
            (page.declared_type()).is_some_and(|own| own.is_page() || own.as_str() == "text/css");
        let bytes = match page.content.payload() {
            Some(body) if has_links && body.bytes.len() <= LARGEST_SEARCHED => {
                body.bytes.to_vec()?
            }
            _ => return Ok(aliases),
        };
        for found in LINK.captures_iter(&bytes) {
            let link = String::from_utf8_lossy(found.extract::<1>().1[0]);
            let link = htmlize::unescape_attribute(link);
            let Some(url) = page.url.join(&link).ok().and_then(web_url) else {
                continue;
            };
            let key = Key::global(&url);
            if !self.by_key.contains_key(&key) && !aliases.contains_key(&key) {
                let alias = (self.as_served(&url)).or_else(|| self.as_opened(url, file, &link));
                aliases.extend(alias.map(|alias| (key, alias)));
            }
        }
        Ok(aliases)
    }

    /// What a server of static files would answer.
    fn as_served(&self, url: &Url) -> Option<Capture> {
        let file_at = |ending: &str, query: Option<&str>| {
            let mut other = url.clone();
            other.set_path(&format!("{}{ending}", url.path()));
            other.set_query(query);
            let found = self.by_key.get(&Key::global(&other)).copied();
            found.filter(|capture| capture.status == 200)
        };
        if let Some(index) = file_at("/", url.query()) {
            return Some(self.redirect(url.clone(), index));
        }
        // `style.css?v=3` is `style.css`, but `list.php?id=3` may well not be `list.php`.
        let is_static = |file: &&Capture| {
            let named = mime_guess::from_path(url.path()).first_raw();
            let named = named.and_then(MediaType::parse);
            named.is_some_and(|named| !named.is_page() && Some(named) == file.declared_type())
        };
        let same = (self.by_unescaped.get(&unescaped(url)).copied())
            .or_else(|| file_at(".html", url.query()))
            // wget on Windows writes `@` for `?`.
            .or_else(|| file_at(&format!("@{}", url.query()?), None))
            .or_else(|| file_at("", None).filter(is_static))?;
        let url = url.clone();
        Some(Capture {
            url,
            ..same.clone()
        })
    }

    /// Where the link leads when the page is opened from the disk, if it was rewritten for that.
    fn as_opened(&self, url: Url, page: &[u8], link: &str) -> Option<Capture> {
        let place = url_of(&Url::parse("file:///").ok()?, page)?;
        let target = place.join(link).ok().filter(|target| {
            target.scheme() == "file" && !link.starts_with(['/', '?']) && !link.is_empty()
        })?;
        let name = Vec::from_iter(percent_decode_str(target.path().strip_prefix('/')?));
        let target = self.by_name.get(&*composed(&name))?;
        // A query that the file's own URL lacks may have asked for something else.
        let is_same = url.query().is_none() || target.url.query().is_some();
        is_same.then(|| self.redirect(url, target))
    }

    fn redirect(&self, from: Url, to: &Capture) -> Capture {
        Capture::implied_redirect(from, &to.url, to.time, &self.nothing)
    }
}
