//! The one input from which a snapshot is made.

use std::collections::BTreeMap;
use std::path::PathBuf;

use regex::Regex;
use serde::{Deserialize, Serialize};
use url::Url;

use super::evidence::Evidence;
use super::fetched::Fetched;
use super::overrides::Overrides;
use crate::address::{Host, Hosts, Key, SiteName};
use crate::crawl::CrawlSource;
use crate::error::{Error, Result};
use crate::format::{Body, CarriedSeal, Coverage, Deletion, Notes, Snapshot, Suspicion, Time};
use crate::reconcile::Grade;
use crate::store::Bytes;

/// One site's share of one crawl: all that its snapshot needs, apart from the site's own past.
///
/// When it is serialised, bodies are named by their digests and their bytes are left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Share {
    pub site: SiteName,
    /// The host that the crawl found the site on comes first.
    pub hosts: Hosts,
    pub twin: Twin,
    /// The crawl's first and last capture.
    pub start: Time,
    pub end: Time,
    /// The snapshot's date, if the archivist or another archive has fixed it.
    pub date: Option<Time>,
    /// The archivist gave `date`, so every capture counts as made then.
    pub dated: bool,
    /// The crawl was cut, and its captures from this time on are in later shares.
    pub continued_at: Option<Time>,
    /// The crawl was of other sites. It makes a snapshot of this one only if it saw a change.
    pub is_incidental: bool,
    pub label: Option<String>,
    pub meta: BTreeMap<String, String>,
    /// The `source` of each answer is an index into these.
    pub sources: Vec<CrawlSource>,
    pub seeds: Seeds,
    pub coverage: Coverage,
    /// Nothing may overrule `coverage`: the source is damaged, or another archive has settled it.
    pub is_coverage_certain: bool,
    pub belief: Belief,
    pub settings: Overrides,
    /// What has changed in the settings since this snapshot, where it is another archive's newest.
    pub later_settings: Option<Overrides>,
    pub notes: Notes,
    pub carried_seals: Vec<CarriedSeal>,
    /// Whether URLs that the crawl lacks are deleted, where that is known by other means.
    pub verdicts: BTreeMap<Key, Option<Deletion>>,
    /// In the order of their capture.
    pub answers: Vec<Fetched>,
    pub evidence: Vec<Evidence>,
}

/// What a share shows of the `www` twin of its first host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Twin {
    /// It served content of its own.
    Apart,
    /// It served none, so it is another name for the site.
    Alias,
    /// It stays what it was.
    Unknown,
}

/// Whether a crawl is to be believed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Belief {
    /// That is for the evidence to say.
    Open,
    /// The crawl as a whole is sound, but single answers may be bot checks.
    Sound,
    /// It has been judged before, or is no crawler's work.
    Believed,
    /// The archivist says so.
    Trusted,
    Suspect(Suspicion),
}

impl Belief {
    pub fn of(snapshot: &Snapshot) -> Self {
        match (&snapshot.suspect, snapshot.trusted) {
            (Some(suspicion), _) => Self::Suspect(suspicion.clone()),
            (None, true) => Self::Trusted,
            (None, false) => Self::Believed,
        }
    }
}

/// Where a crawl set out from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Seeds {
    /// The crawler does not say, so the entrance stands in.
    Unknown,
    /// The crawler names these. The entrance counts too, since a seed may redirect to it.
    Named(Vec<Url>),
    /// Another archive recorded these. A further seed would bar a deletion that it made.
    Recorded(Vec<Url>),
}

impl Share {
    /// A share that brings `answers` to the site on `hosts`, and says no more than that.
    pub fn new(
        site: SiteName,
        hosts: Hosts,
        [start, end]: [Time; 2],
        answers: Vec<Fetched>,
    ) -> Self {
        let twin = hosts.iter().next().map(Host::twin);
        let is_twins = |own: &Fetched| own.has_content() && Some(Host::of(&own.url)) == twin;
        Self {
            site,
            hosts,
            twin: match answers.iter().any(is_twins) {
                true => Twin::Apart,
                false => Twin::Unknown,
            },
            start,
            end,
            date: None,
            dated: false,
            continued_at: None,
            is_incidental: false,
            label: None,
            meta: BTreeMap::new(),
            sources: Vec::new(),
            seeds: Seeds::Unknown,
            coverage: Coverage::Partial,
            is_coverage_certain: true,
            belief: Belief::Believed,
            settings: Overrides::default(),
            later_settings: None,
            notes: Notes::default(),
            carried_seals: Vec::new(),
            verdicts: BTreeMap::new(),
            answers,
            evidence: Vec::new(),
        }
    }

    /// Where it belongs among other shares.
    pub fn time(&self) -> Time {
        self.date.unwrap_or(self.start)
    }

    /// Whether `url` is on one of the hosts that the crawl found the site on.
    pub fn is_own(&self, url: &Url) -> bool {
        let host = Host::of(url);
        self.hosts.contains(&host)
            || (self.twin == Twin::Alias && self.hosts.contains(&host.twin()))
    }

    /// Where the crawl began on this site: at its home page, or else at its first.
    pub fn entrance(&self) -> Option<&Url> {
        let mut pages = (self.answers.iter()).filter(|own| own.is_page() && self.is_own(&own.url));
        let home = pages.clone().find(|page| page.is_home());
        let is_known = matches!(self.seeds, Seeds::Named(_));
        home.filter(|_| !is_known)
            .or_else(|| pages.next())
            .map(|page| &page.url)
    }

    /// Without one, the crawl had no links to follow.
    pub fn has_whole_page(&self) -> bool {
        (self.answers.iter()).any(|own| {
            own.received.grade == Grade::Whole
                && own.received.answer.media_type.is_page()
                && self.is_own(&own.url)
        })
    }

    /// Its answers, and what reading its sources left out. Our own archive left nothing out.
    pub fn count_captures(&self) -> usize {
        let is_read = self.carried_seals.is_empty();
        self.answers.len()
            + if is_read {
                self.notes.omissions().len()
            } else {
                0
            }
    }

    /// Every body that it brings, with its bytes.
    pub fn bodies(&self) -> impl Iterator<Item = (&Body, &Bytes)> {
        let answers =
            (self.answers.iter()).map(|own| (&own.received.answer.body, &own.received.bytes));
        answers.chain(
            self.evidence
                .iter()
                .map(|own| (&own.record.body, &own.bytes)),
        )
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = (&Body, &mut Bytes)> {
        let answers = self.answers.iter_mut().map(|own| &mut *own.received);
        let answers = answers.map(|own| (&own.answer.body, &mut own.bytes));
        answers.chain(
            self.evidence
                .iter_mut()
                .map(|own| (&own.record.body, &mut own.bytes)),
        )
    }

    /// The files and folders that it came from.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::from_iter(self.sources.iter().map(|source| source.path.clone()));
        paths.dedup();
        paths
    }
}

impl Seeds {
    pub fn recorded(urls: Vec<Url>) -> Self {
        match urls.is_empty() {
            true => Self::Unknown,
            false => Self::Recorded(urls),
        }
    }
}

pub(crate) fn compile(patterns: &[String]) -> Result<Vec<Regex>> {
    let compile_one = |pattern: &String| match Regex::new(pattern) {
        // It would be remembered, and as an exclusion would match every URL.
        Ok(_) if pattern.is_empty() => Err(Error::invalid(pattern, "a pattern: it is empty")),
        Ok(regex) => Ok(regex),
        Err(cause) => Err(Error::invalid(
            pattern,
            format!("a regular expression: {cause}"),
        )),
    };
    patterns.iter().map(compile_one).collect()
}
