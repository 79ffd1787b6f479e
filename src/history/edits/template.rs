//! What a site puts on many of its pages, learnt from a sample of them.
//!
//! A line is the template's only on two kinds of evidence together: it recurs, and the page's
//! structure sets it apart from the page's own part. The less the markup says, the more pages must
//! have it.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::page::{Line, Page, fingerprint};
use crate::document::Region;

/// Fewer pages than this are never "many", unless the markup sets the block apart.
const LEAST_PAGES_IF_UNMARKED: usize = 5;
const LEAST_PAGES: usize = 3;

/// Something that a page has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    Line(u64),
    Stamp(u64),
    Place(u64),
    /// A word or a link of a caption, with its place.
    Term(u64),
}

#[derive(Default)]
pub(super) struct Template {
    pages: usize,
    /// How many pages of the site's sample have each.
    counts: HashMap<Feature, usize>,
    /// For each line, how many sampled pages have it among those that changed.
    changed: HashMap<u64, usize>,
    /// For each place, how many lines the sample has there, and how many of those recur.
    places: HashMap<u64, (usize, usize)>,
}

impl Template {
    /// `site` stands for all pages, and `changed` for those that are being compared.
    pub fn of(site: &[Page], changed: &[Page]) -> Self {
        let mut template = Self {
            pages: site.len(),
            ..Self::default()
        };
        for page in site {
            for feature in page.lines().flat_map(features).collect::<HashSet<_>>() {
                *template.counts.entry(feature).or_default() += 1;
            }
        }
        for page in changed {
            for line in (page.lines().map(Line::identity)).collect::<HashSet<_>>() {
                *template.changed.entry(line).or_default() += 1;
            }
        }
        for line in site.iter().flat_map(|page| page.lines()) {
            let recurs = template.count(Feature::Line(line.identity())) >= LEAST_PAGES;
            let (all, recurring) = template.places.entry(line.position.place).or_default();
            (*all, *recurring) = (*all + 1, *recurring + usize::from(recurs));
        }
        template
    }

    fn count(&self, feature: Feature) -> usize {
        self.counts.get(&feature).copied().unwrap_or_default()
    }

    fn is_on_many(&self, feature: Feature) -> bool {
        let count = self.count(feature);
        count >= LEAST_PAGES.min(self.pages).max(2) && count * 3 >= self.pages
    }

    fn is_on_most(&self, feature: Feature) -> bool {
        let count = self.count(feature);
        count >= LEAST_PAGES_IF_UNMARKED && count * 5 >= self.pages * 3
    }

    /// Whether it is an item of a list of links that the template fills. Few pages may have the
    /// item itself, as when a crawl was cut short.
    fn is_listed(&self, line: Line<'_>, identity: u64) -> bool {
        let place = line.position.place;
        let (all, recurring) = self.places.get(&place).copied().unwrap_or_default();
        line.has_link()
            && self.is_on_most(Feature::Place(place))
            && recurring * 5 >= all * 4
            && self.changed.get(&identity).is_some_and(|pages| *pages > 1)
    }

    pub fn has_stamp(&self, stamp: u64) -> bool {
        self.is_on_many(Feature::Stamp(stamp))
    }

    /// Whether nearly every page that has this place has the term there.
    pub fn is_label(&self, line: Line<'_>, term: &str) -> bool {
        let place = line.position.place;
        let count = self.count(Feature::Term(fingerprint((place, term))));
        count >= LEAST_PAGES_IF_UNMARKED && count * 10 >= self.count(Feature::Place(place)) * 9
    }

    /// For each line of the page, whether it is the template's.
    pub fn claims(&self, page: &Page) -> Vec<bool> {
        let recurs = |line: Line<'_>| {
            let identity = line.identity();
            let (itself, place) = (Feature::Line(identity), Feature::Place(line.position.place));
            match line.position.region {
                Region::Main => false,
                // Which links a menu has depends on the page, as with "next" and "previous".
                Region::Navigation if line.has_link() || self.count(itself) >= LEAST_PAGES => {
                    self.count(place) >= LEAST_PAGES || self.is_on_many(place)
                }
                Region::Navigation | Region::Frame | Region::Footer => {
                    self.is_on_many(itself) || self.is_listed(line, identity)
                }
                Region::Beside | Region::Unmarked => {
                    self.is_on_most(itself) || self.is_listed(line, identity)
                }
            }
        };
        let mut claims: Vec<bool> = page.lines().map(recurs).collect();
        let is_own = |at: &usize| {
            let line = page.line(*at);
            !claims[*at] && !line.stamp.is_some_and(|stamp| self.has_stamp(stamp))
        };
        for at in own_part(page, is_own) {
            claims[at] &= page.line(at).position.region != Region::Unmarked;
        }
        claims
    }
}

fn features(line: Line<'_>) -> Vec<Feature> {
    let place = line.position.place;
    let mut features = vec![Feature::Line(line.identity()), Feature::Place(place)];
    features.extend(line.stamp.map(Feature::Stamp));
    if line.is_caption() && matches!(line.position.region, Region::Main | Region::Beside) {
        let terms = line.terms().chain(line.leads());
        features.extend(terms.map(|term| Feature::Term(fingerprint((place, term)))));
    }
    features
}

/// Where the markup names no main part, it is the container of the page's longest own block.
/// If that is all of the page, it runs from the first own block to the last.
fn own_part(page: &Page, is_own: impl Fn(&usize) -> bool) -> Range<usize> {
    let whole = page.blocks.whole();
    let is_unmarked = |at: &usize| page.line(*at).position.region == Region::Unmarked;
    let own = || whole.clone().filter(is_unmarked).filter(&is_own);
    let longest = own().max_by_key(|at| page.line(*at).text.len());
    let (Some(longest), Some(first), Some(last)) = (longest, own().next(), own().next_back())
    else {
        return 0..0;
    };
    match page.blocks.container_of(longest) {
        container if container == whole => first..last,
        container => container,
    }
}
