//! Which addresses the browser was at, as against those that its pages fetched.

use std::collections::{BTreeMap, HashSet};

use url::Url;

use crate::address::Host;
use crate::crawl::Capture;
use crate::format::Headers;

/// What shows that the browser was at an address, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Document,
    /// The recording began after the page had loaded.
    Referrer,
}

/// For each of the HAR's pages, the indexes of the captures that may tell its address.
#[derive(Default)]
pub(super) struct Pages(BTreeMap<String, Vec<(Sign, usize)>>);

impl Pages {
    /// `request` has the request's headers, and `fetched_as` is the browser's word for the file.
    pub fn add(
        &mut self,
        page: Option<String>,
        (index, capture): (usize, &Capture),
        request: &Headers,
        fetched_as: Option<&str>,
    ) {
        let destination = request.get("sec-fetch-dest");
        let is_document = match destination.or(fetched_as) {
            Some(kind) => kind.eq_ignore_ascii_case("document"),
            None => {
                let is_page = capture.declared_type().is_some_and(|own| own.is_page());
                let is_asked =
                    (request.get("accept")).is_some_and(|own| own.starts_with("text/html"));
                capture.post.is_none() && (is_asked || (is_page && capture.status != 204))
            }
        };
        let sign = match capture.status {
            300..=303 | 307 | 308 => return,
            _ if is_document => Sign::Document,
            _ if capture.referrer.is_some() => Sign::Referrer,
            _ => return,
        };
        // Where the HAR lists no pages, only the request's own word tells a page from a frame.
        let own_page = (is_document && destination.is_some()).then(|| capture.url.to_string());
        let page = page.or(own_page).unwrap_or_default();
        self.0.entry(page).or_default().push((sign, index));
    }

    /// In the order in which they were visited. Referrers count only if there is no document at all.
    pub fn addresses(&self, captures: &[Capture]) -> Vec<Url> {
        let firsts = self.0.values().filter_map(|signs| {
            (signs
                .iter()
                .map(|&(sign, index)| (sign, captures[index].time, index)))
            .min()
        });
        let mut firsts = Vec::from_iter(firsts);
        firsts.sort_unstable();
        let best = firsts.iter().take_while(|(sign, ..)| *sign == firsts[0].0);
        let mut all: Vec<Url> = best
            .filter_map(|&(sign, _, index)| match sign {
                Sign::Document => Some(captures[index].url.clone()),
                Sign::Referrer => captures[index].referrer.as_deref().cloned(),
            })
            .collect();
        // A host of which nothing was saved would be an empty site, so it serves only if all are so.
        let saved = captures.iter().filter(|own| own.is_success());
        let hosts: HashSet<Host> = saved.map(|own| Host::of(&own.url)).collect();
        let is_saved = |url: &Url| hosts.contains(&Host::of(url));
        if all.iter().any(is_saved) {
            all.retain(is_saved);
        }
        all
    }
}
