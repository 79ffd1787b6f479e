//! Narrows a site to some pages and all that they need in order to show.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;
use url::Url;

use crate::address::{Hosts, Key, Likeness, parse_typed_url, web_url};
use crate::error::Result;
use crate::format::Entry;
use crate::store::{Catalogue, Site};

/// The key that `typed` stands for: a URL or a path from the site's root, as users spell it.
pub(super) fn prefix_of(hosts: &Hosts, typed: &str) -> Result<Key> {
    let typed = typed.trim().trim_end_matches('*');
    let url = match hosts.iter().next() {
        Some(host) if typed.starts_with('/') && !typed.starts_with("//") => {
            parse_typed_url(&format!("{host}{typed}"))
        }
        _ => parse_typed_url(typed),
    };
    Ok(hosts.key(&url?))
}

pub(super) fn is_within(key: &Key, prefixes: &[Key]) -> bool {
    // The keys of other hosts start with `/` too.
    let is_elsewhere = |key: &Key| key.parts().other_host.is_some();
    (prefixes.iter()).any(|prefix| {
        key.as_str().starts_with(prefix.as_str()) && is_elsewhere(key) == is_elsewhere(prefix)
    })
}

/// Every key that the files and redirects of `catalogue` name.
pub(super) fn linked(site: &Site, catalogue: &Catalogue, hosts: &Hosts) -> Result<Vec<Key>> {
    let of_entry = |entry: &Entry| -> Result<Vec<Key>> {
        if let Some(target) = entry.redirect() {
            return Ok(Vec::from_iter(hosts.key_of_recorded(target)));
        }
        let page = (site.parse_body(&entry.answer)?).zip(Url::parse(&entry.answer.url).ok());
        let urls = page.map(|(parsed, url)| parsed.outline.targets(&url));
        Ok(urls.iter().flatten().map(|url| hosts.key(url)).collect())
    };
    let standing = catalogue.par_iter().filter(|(_, entry)| entry.stands());
    let keys: Result<Vec<_>> = standing.map(|(_, entry)| of_entry(entry)).collect();
    Ok(keys?.concat())
}

/// `chosen`, with what those URLs embed or redirect to, what may stand in for that, and so on.
pub(super) fn with_embedded(
    site: &Site,
    catalogue: &Catalogue,
    hosts: &Hosts,
    chosen: Vec<Key>,
) -> Result<BTreeSet<Key>> {
    let mut kept = BTreeSet::new();
    let mut reached = chosen;
    let mut alike: HashMap<String, Vec<Key>> = HashMap::default();
    for entry in catalogue
        .values()
        .filter(|it| it.stands() && it.key.is_opened())
    {
        let likeness = Likeness::of(&entry.key);
        let is_image = entry.answer.media_type.as_str().starts_with("image/");
        let name = if is_image {
            likeness.picture().name
        } else {
            likeness.essence
        };
        alike.entry(name).or_default().push(entry.key.clone());
    }
    while !reached.is_empty() {
        let entries = reached
            .iter()
            .filter_map(|key| Some(&**catalogue.get(key)?));
        let new: Vec<&Entry> = entries
            .filter(|entry| entry.stands() && kept.insert(entry.key.clone()))
            .collect();
        let needs: Vec<_> = new
            .into_par_iter()
            .map(|entry| needs_of(site, entry))
            .collect::<Result<_>>()?;
        let keys = needs
            .iter()
            .flat_map(|needs| &needs.urls)
            .map(|url| hosts.key(url));
        reached = keys
            .flat_map(|key| keys_for(key, |key| catalogue.contains_key(key)))
            .collect();
        let lacking =
            (reached.iter()).filter(|key| catalogue.get(*key).is_none_or(|it| !it.stands()));
        let names = lacking
            .map(Likeness::of)
            .flat_map(|it| [it.picture().name, it.essence]);
        let stand_ins: Vec<Key> = names
            .filter_map(|name| alike.remove(&name))
            .flatten()
            .collect();
        reached.extend(stand_ins);
    }
    Ok(kept)
}

/// The keys that may serve a link. `dir/` serves `dir/index.html` when only that is known.
pub(super) fn keys_for(key: Key, is_known: impl Fn(&Key) -> bool) -> impl Iterator<Item = Key> {
    let twin = key.directory_twin().filter(|_| !is_known(&key));
    twin.into_iter().chain([key])
}

#[derive(Default)]
pub(super) struct Needs {
    /// What an entry redirects to or embeds.
    pub urls: Vec<Url>,
    /// Its scripts may load more.
    pub has_scripts: bool,
}

pub(super) fn needs_of(site: &Site, entry: &Entry) -> Result<Needs> {
    if let Some(target) = entry.redirect() {
        let urls = Vec::from_iter(Url::parse(target).ok().and_then(web_url));
        return Ok(Needs {
            urls,
            has_scripts: false,
        });
    }
    let page = site
        .parse_body(&entry.answer)?
        .zip(Url::parse(&entry.answer.url).ok());
    Ok(page.map_or_else(Needs::default, |(parsed, url)| Needs {
        urls: parsed.outline.embeds(&url),
        has_scripts: parsed.outline.needs_replay,
    }))
}
