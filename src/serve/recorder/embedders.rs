//! Tells which site a request is for: a page's files go with the page, whatever host has them.

use std::collections::{HashMap, HashSet};

use hyper::HeaderMap;
use hyper::header::{ORIGIN, REFERER};
use url::Url;

use crate::address::Host;
use crate::serve::http::{header, is_navigation};

const MOST_HOSTS: usize = 10_000;

#[derive(Default)]
pub(super) struct Embedders {
    /// The site that each host was last fetched for. A font's referrer is a stylesheet, not a page.
    sites: HashMap<Host, Host>,
    /// Stands in for the referrer of a page that sends none to other hosts.
    last_visited: Option<Host>,
    visited: HashSet<Host>,
}

impl Embedders {
    pub fn site_for(&mut self, url: &Url, request: &HeaderMap) -> Host {
        let host = Host::of(url);
        let site = if is_navigation(request) {
            self.visited.insert(host.clone());
            self.last_visited.insert(host.clone()).clone()
        } else {
            self.embedder(request).unwrap_or_else(|| host.clone())
        };
        if self.sites.len() >= MOST_HOSTS {
            self.sites.clear();
        }
        // A host that the reader has visited stays a site when another embeds from it.
        if self.sites.get(&host) != Some(&host) {
            self.sites.insert(host, site.clone());
        }
        site
    }

    /// Whether a request for `site` is for a page that the reader opened, or for what one loads.
    pub fn is_opened(&self, site: &Host, request: &HeaderMap) -> bool {
        self.visited.contains(site) || self.embedder(request).is_some()
    }

    fn embedder(&self, request: &HeaderMap) -> Option<Host> {
        let from = |name| header(request, name)?.parse::<Url>().ok();
        if let Some(referrer) = from(REFERER).or_else(|| from(ORIGIN)).filter(Url::has_host) {
            let host = Host::of(&referrer);
            return Some(self.sites.get(&host).cloned().unwrap_or(host));
        }
        let relation = header(request, "sec-fetch-site");
        let is_for_another_host = matches!(relation, Some("cross-site" | "same-site"));
        self.last_visited.clone().filter(|_| is_for_another_host)
    }
}

/// Whether a page made the request, and not the reader.
pub(super) fn is_background(request: &HeaderMap) -> bool {
    let signs = ["origin", "referer", "sec-fetch-dest"];
    !is_navigation(request) && signs.iter().any(|name| request.contains_key(*name))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each request is a URL, one header, and the site that it should go with.
    fn check(requests: &[(&str, &'static str, &str, &str)]) {
        let mut embedders = Embedders::default();
        for &(url, name, value, site) in requests {
            let mut request = HeaderMap::new();
            request.insert(name, value.parse().unwrap());
            let found = embedders.site_for(&url.parse().unwrap(), &request);
            assert_eq!(found.as_str(), site, "{url}");
        }
    }

    #[test]
    fn a_font_belongs_to_the_site_whose_stylesheet_names_it() {
        check(&[
            ("http://a.test/", "accept", "*/*", "a.test"),
            ("http://css.test/s", "referer", "http://a.test/", "a.test"),
            (
                "http://font.test/",
                "referer",
                "http://css.test/s",
                "a.test",
            ),
        ]);
    }

    #[test]
    fn a_page_that_sends_no_referrer_keeps_its_files_but_not_the_browsers_own() {
        check(&[
            ("https://a.test/", "sec-fetch-dest", "document", "a.test"),
            (
                "https://cdn.test/",
                "sec-fetch-site",
                "cross-site",
                "a.test",
            ),
            (
                "https://maker.test/",
                "sec-fetch-site",
                "none",
                "maker.test",
            ),
        ]);
    }
}
