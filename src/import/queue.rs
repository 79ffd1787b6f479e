//! Crawls and shares that wait their turn, since crawls that overlap in time affect each other.

use std::collections::{BTreeMap, BTreeSet};

use url::Url;

use super::pieces::Remainder;
use crate::address::{Host, Tag, without_www};
use crate::crawl::Crawl;
use crate::format::Time;
use crate::snapshot::SAME_MOMENT;

pub(super) enum Waiting {
    Crawl(Box<Crawl>),
    Share(Box<Remainder>),
}

/// In order of time, and then of arrival.
#[derive(Default)]
pub(super) struct Queue {
    items: BTreeMap<(Time, u64), Waiting>,
    pub captures: Captures,
    arrivals: u64,
}

/// When each waiting item captured each URL. An item is known by its number.
#[derive(Default)]
pub(super) struct Captures(BTreeSet<(Tag, Time, u64)>);

impl Queue {
    pub fn next_number(&mut self) -> u64 {
        self.arrivals += 1;
        self.arrivals
    }

    /// `date` is the one that the archivist gave it.
    pub fn push_crawl(&mut self, crawl: Crawl, date: Option<Time>) {
        let number = self.next_number();
        let date = crawl.exported.as_ref().map(|own| own.date).or(date);
        for capture in crawl.captures.iter().filter(|_| date.is_none()) {
            self.captures.insert(&capture.url, capture.time, number);
        }
        let place = (date.unwrap_or(crawl.start), number);
        self.items.insert(place, Waiting::Crawl(Box::new(crawl)));
    }

    pub fn push_share(&mut self, mut rest: Remainder) {
        rest.announce(&mut self.captures);
        (self.items).insert((rest.time(), rest.number), Waiting::Share(Box::new(rest)));
    }

    /// The time up to which other items can affect the first, and its site's host if it has one.
    pub fn first_reach(&self) -> Option<(Time, Option<&Host>)> {
        let ((start, _), item) = self.items.first_key_value()?;
        let (end, host) = match item {
            Waiting::Crawl(crawl) => (crawl.end, None),
            Waiting::Share(rest) => (rest.share.end, rest.share.hosts.iter().next()),
        };
        Some((end.plus(-SAME_MOMENT).max(*start), host))
    }

    pub fn pop(&mut self) -> Option<Waiting> {
        let ((_, number), item) = self.items.pop_first()?;
        match &item {
            _ if self.items.is_empty() && matches!(item, Waiting::Crawl(_)) => {
                self.captures.0.clear()
            }
            Waiting::Crawl(crawl) => (crawl.captures.iter())
                .for_each(|capture| self.captures.remove(&capture.url, capture.time, number)),
            Waiting::Share(_) => {}
        }
        Some(item)
    }
}

impl Captures {
    pub fn insert(&mut self, url: &Url, time: Time, item: u64) {
        self.0.insert((tag_of(url), time, item));
    }

    pub fn remove(&mut self, url: &Url, time: Time, item: u64) {
        self.0.remove(&(tag_of(url), time, item));
    }

    /// Whether an item other than `own` captured `url` clearly before `time`.
    pub fn has_earlier(&self, url: &Url, time: Time, own: u64) -> bool {
        let (tag, before) = (tag_of(url), time.plus(-SAME_MOMENT));
        let mut earlier = self.0.range((tag, Time::MIN, 0)..(tag, before, 0));
        earlier.any(|(.., item)| *item != own)
    }
}

/// The same for both schemes and for the `www` twin, as keys are.
fn tag_of(url: &Url) -> Tag {
    let host = url.host_str().unwrap_or_default();
    Tag::of((without_www(host), url.port(), url.path(), url.query()))
}
