//! Asks the sites about each capture of a crawl: first the site of its host, then the crawl's others.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashSet;
use rayon::prelude::*;

use super::directory::Directory;
use super::holdings::{Holdings, Located, Sought};
use super::report::{AuditReport, AuditRow};
use crate::address::{Host, SiteName, Tag};
use crate::crawl::CrawlSource;
use crate::error::Result;
use crate::format::{Notes, Time};
use crate::snapshot::{Explained, Fetched, Outcome, Share, replaced_ranges};
use crate::store::Archive;

/// More sites than this are loaded again when needed.
const MOST_KEPT: usize = 8;
const NOT_IMPORTED: Explained = (Outcome::Missing, "its source has not been imported");
const NOT_FOUND: Explained = (Outcome::Missing, "no snapshot of its source has it");
const UNREADABLE: Explained = (Outcome::Missing, "its site's record cannot be read");

/// Captures that were read together: a crawl, a unit's share, or another archive's snapshot.
pub(super) struct Portion {
    pub answers: Vec<Fetched>,
    /// Aligned with `answers`, or empty if none is a revisit.
    pub revisits: Vec<bool>,
    pub sources: Vec<CrawlSource>,
    pub span: [Time; 2],
    pub date: Option<Time>,
    /// The only site to ask.
    pub site: Option<SiteName>,
    pub notes: Notes,
}

impl Portion {
    pub fn of_snapshot(share: Share) -> Self {
        Self {
            answers: share.answers,
            revisits: Vec::new(),
            sources: share.sources,
            span: [share.start, share.end],
            date: share.date,
            site: None,
            // Those of our own archive are about sources that it no longer has.
            notes: match share.carried_seals.is_empty() {
                true => share.notes,
                false => Notes::default(),
            },
        }
    }

    pub fn of_unit(share: Share) -> Self {
        Self {
            site: Some(share.site.clone()),
            ..Self::of_snapshot(share)
        }
    }

    fn source_of(&self, capture: &Fetched) -> Option<&CrawlSource> {
        self.sources.get(capture.received.answer.source as usize)
    }
}

/// By capture, the site that answered for it.
type Answered = Vec<Option<(SiteName, Located)>>;

pub(super) struct Auditor<'a> {
    archive: &'a Archive,
    directory: Directory,
    /// The sites in the directory, and those that could not be entered.
    listed: HashSet<SiteName>,
    unreadable: HashSet<SiteName>,
    kept: VecDeque<Holdings>,
    /// The versions for which a capture has been counted as shown.
    shown: HashSet<Tag>,
    pub report: AuditReport,
}

impl<'a> Auditor<'a> {
    pub fn new(archive: &'a Archive) -> Self {
        Self {
            archive,
            directory: Directory::default(),
            listed: HashSet::default(),
            unreadable: HashSet::default(),
            kept: VecDeque::new(),
            shown: HashSet::default(),
            report: AuditReport::default(),
        }
    }

    pub fn account_for(&mut self, portion: Portion) -> Result<()> {
        // A unit reads no other site, since those may still be being imported.
        match &portion.site {
            Some(site) => self.list(site),
            None if self.listed.is_empty() => {
                (self.archive.site_names()?.iter()).for_each(|site| self.list(site))
            }
            None => {}
        }
        let mut answered = Answered::from_iter(portion.answers.iter().map(|_| None));
        let mut by_site: BTreeMap<SiteName, Vec<usize>> = BTreeMap::new();
        for (index, capture) in portion.answers.iter().enumerate() {
            for site in self.directory.sites_on(&Host::of(&capture.url)) {
                by_site.entry(site.clone()).or_default().push(index);
            }
        }
        for (site, own) in by_site.into_iter().filter(|_| portion.site.is_none()) {
            self.ask(&site, own, &portion, &mut answered)?;
        }
        let takers = match &portion.site {
            Some(site) => BTreeSet::from([site.clone()]),
            // Thousands of sites may have crawls of the same second.
            None if !answered.iter().any(is_open) => BTreeSet::new(),
            None => {
                let sources = portion.sources.iter().map(|own| own.record.sha256);
                self.directory.sites_from(sources, portion.span)
            }
        };
        let mut open = Vec::from_iter(0..answered.len());
        for site in takers {
            open.retain(|&index| is_open(&answered[index]));
            self.ask(&site, open.clone(), &portion, &mut answered)?;
        }
        self.add_rows(&portion, answered);
        self.report.add_notes(portion.notes, &portion.sources);
        Ok(())
    }

    fn list(&mut self, name: &SiteName) {
        if self.listed.insert(name.clone()) {
            let added = (self.archive.site(name)).and_then(|site| self.directory.add(&site));
            if let Err(error) = added {
                self.unreadable.insert(name.clone());
                self.report.unread.push(error);
            }
        }
    }

    /// Makes the site's holdings the first that are kept. False if they cannot be read.
    fn load(&mut self, name: &SiteName) -> bool {
        if self.unreadable.contains(name) {
            return false;
        }
        let known = self.kept.iter().position(|own| own.site.name() == name);
        let loaded = match known.and_then(|index| self.kept.remove(index)) {
            Some(holdings) => Ok(holdings),
            None => self.archive.site(name).and_then(|site| {
                if let Some(&newest) = site.ids().last() {
                    self.report.seals.insert(name.clone(), site.seal(newest)?);
                }
                Holdings::load(site)
            }),
        };
        match loaded {
            Ok(holdings) => self.kept.push_front(holdings),
            Err(error) => {
                self.unreadable.insert(name.clone());
                self.report.unread.push(error);
                return false;
            }
        }
        self.kept.truncate(MOST_KEPT);
        true
    }

    fn ask(
        &mut self,
        site: &SiteName,
        mut indexes: Vec<usize>,
        portion: &Portion,
        answered: &mut Answered,
    ) -> Result<()> {
        indexes.retain(|&index| is_open(&answered[index]));
        if indexes.is_empty() {
            return Ok(());
        }
        let holdings = self.load(site).then(|| &self.kept[0]);
        let locate = |&index: &usize| {
            let Some(holdings) = holdings else {
                let (explained, place) = (UNREADABLE, None);
                return Ok(Some(Located { explained, place }));
            };
            let capture = &portion.answers[index];
            holdings.locate(&Sought {
                capture,
                is_revisit: portion.revisits.get(index) == Some(&true),
                source: portion.source_of(capture).map(|own| &own.record),
                is_imported: self.is_imported(portion.source_of(capture)),
                span: portion.span,
                date: portion.date,
            })
        };
        let found: Vec<_> = indexes.par_iter().map(locate).collect::<Result<_>>()?;
        for (index, located) in indexes.into_iter().zip(found) {
            if let Some(located) =
                located.filter(|own| own.place.is_some() || answered[index].is_none())
            {
                answered[index] = Some((site.clone(), located));
            }
        }
        Ok(())
    }

    fn is_imported(&self, source: Option<&CrawlSource>) -> bool {
        source.is_some_and(|own| self.directory.has_source(own.record.sha256))
    }

    fn add_rows(&mut self, portion: &Portion, answered: Answered) {
        let replaced = replaced_ranges(portion.answers.iter().map(|own| &own.received.answer));
        for (index, (capture, found)) in portion.answers.iter().zip(answered).enumerate() {
            let (source, answer) = (portion.source_of(capture), &capture.received.answer);
            let (site, located) = found.unzip();
            let (explained, place) = located.map(|own| (own.explained, own.place)).unzip();
            let (outcome, why) = match explained {
                Some((Outcome::Shown, _)) if !self.shown.insert(Tag::of((&site, &place))) => {
                    (Outcome::Same, "")
                }
                Some(explained) => explained,
                None if self.is_imported(source) => NOT_FOUND,
                None => NOT_IMPORTED,
            };
            if replaced.contains(&index) && (outcome != Outcome::Missing || place.is_none()) {
                continue;
            }
            let row = AuditRow {
                source: String::new(),
                offset: Some(answer.offset),
                url: answer.url.to_string(),
                time: Some(answer.time),
                status: Some(answer.status),
                size: Some(answer.body.size),
                sha256: Some(answer.body.sha256),
                outcome,
                reason: why.into(),
                site,
                snapshot: place.flatten().map(|(id, _)| id),
            };
            self.report.add(row, source);
        }
    }
}

/// A site that excludes or has dropped a URL does not speak for one that has it.
fn is_open(answer: &Option<(SiteName, Located)>) -> bool {
    (answer.as_ref()).is_none_or(|(_, located)| located.place.is_none())
}
