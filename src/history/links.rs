//! The hyperlinks to and from one URL at one date.

use rayon::prelude::*;
use serde::Serialize;
use url::Url;

use super::Moment;
use super::lookup::Located;
use crate::address::{Hosts, Key, parse_typed_url};
use crate::document::{self, Kind, LARGEST_PARSED};
use crate::error::Result;
use crate::format::{Entry, When, follow_redirects};
use crate::store::{Archive, Catalogue, Site};

/// One hyperlink.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Hyperlink {
    /// The page that has the link.
    pub from: String,
    /// The URL that it names, without its fragment.
    pub to: String,
    /// What the reader clicks on.
    pub text: String,
}

impl Archive {
    /// The hyperlinks on the page at `url`, then those to it from the rest of its site, directly or
    /// through redirects. The URL need not have a file, so this also finds links that are broken.
    pub fn links(&self, url: &str, when: When, site: Option<&str>) -> Result<Vec<Hyperlink>> {
        let asked = parse_typed_url(url)?;
        let (name, key) = match self.locate(&asked, when, site) {
            Ok(Located { site, key, .. }) => (site.name().clone(), Some(key)),
            Err(unknown) => (
                self.select_one(site).map_err(|_| unknown)?.name().clone(),
                None,
            ),
        };
        let mut links = Vec::new();
        for (site, id) in self.select_at(Some(name.as_str()), when)? {
            let (catalogue, hosts) = (
                Moment::of(&site, when).catalogue(&site)?,
                site.snapshot(id)?.hosts,
            );
            let target = landing(
                &catalogue,
                &hosts,
                key.clone().unwrap_or_else(|| hosts.key(&asked)),
            );
            let shared_file = |key: &Key| Some(&catalogue.get(key)?.file()?.path);
            let is_target = |key: &Key| {
                *key == target
                    || shared_file(key).is_some_and(|path| Some(path) == shared_file(&target))
            };

            if let Some(page) = catalogue.get(&target) {
                links.extend(links_on(&site, page, |_| true)?);
            }
            let others = catalogue.par_iter().filter(|(key, _)| !is_target(key));
            let inbound = others.map(|(_, page)| {
                links_on(&site, page, |url| {
                    is_target(&landing(&catalogue, &hosts, hosts.key(url)))
                })
            });
            links.extend(inbound.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        }
        Ok(links)
    }
}

/// Where the redirects of `key` end. The catalogue need not have that key.
fn landing(catalogue: &Catalogue, hosts: &Hosts, key: Key) -> Key {
    follow_redirects(key, |key| {
        hosts.key_of_recorded(catalogue.get(key)?.redirect()?)
    })
}

/// The distinct hyperlinks on a page, in its order, whose targets are wanted.
fn links_on(site: &Site, page: &Entry, is_wanted: impl Fn(&Url) -> bool) -> Result<Vec<Hyperlink>> {
    let answer = &page.answer;
    let kind = Kind::of(&answer.media_type).filter(|kind| matches!(kind, Kind::Html | Kind::Xml));
    let readable = kind.filter(|_| page.file().is_some() && answer.body.size <= LARGEST_PARSED);
    let Some((kind, own)) = readable.zip(Url::parse(&answer.url).ok()) else {
        return Ok(Vec::new());
    };
    let (bytes, charset) = (site.read_body(&answer.body)?, answer.charset.as_deref());
    let outline = document::parse(&bytes, kind, charset).outline;
    let base = outline.base_url(&own);
    let wanted = |reference: &str| outline.resolve(&base, reference).filter(&is_wanted);
    if !outline
        .references
        .iter()
        .any(|reference| wanted(&reference.text).is_some())
    {
        return Ok(Vec::new());
    }
    let links = document::anchors(&bytes, kind, charset)
        .into_iter()
        .filter_map(|(reference, text)| {
            Some(Hyperlink {
                from: answer.url.to_string(),
                to: wanted(&reference)?.into(),
                text,
            })
        });
    Ok(links
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect())
}
