//! The edits that a dry run's new `ignore` patterns would hide, in its crawls and in the history.

use std::collections::BTreeMap;

use foldhash::HashMap;
use regex::Regex;
use serde::Serialize;

use crate::address::{Key, SiteName};
use crate::document;
use crate::error::Result;
use crate::format::{Answer, Event, Time};
use crate::history::{Mark, Passage, passages};
use crate::reconcile::parsable_kind;
use crate::snapshot::{IgnoredPair, compile};
use crate::store::{Bytes, Site};

const MOST_EXAMPLES: usize = 3;
const WORDS_IN_LEAD: usize = 3;

/// Hidden edits that come after the same words, as a stamp does on every page.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HiddenEdits {
    /// The site's folder.
    pub site: SiteName,
    /// Whether they are between versions that the site has, and not in new crawls.
    pub in_history: bool,
    /// How many there are.
    pub count: u64,
    /// The first few that differ from one another.
    pub examples: Vec<HiddenEdit>,
}

/// An edit of a page's words or links that would make no version.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HiddenEdit {
    /// The page.
    pub url: String,
    /// When the edited page was captured.
    pub captured: Time,
    /// The words, as `within [-30-]{+14+} days`.
    pub words: String,
}

/// Gathers them for one site.
pub(super) struct Hiding {
    site: Site,
    /// The patterns that the site has, and those with the new ones.
    patterns: [Vec<Regex>; 2],
    /// By whether they are in the history, and by the words before them.
    groups: BTreeMap<(bool, Vec<String>), HiddenEdits>,
}

impl Hiding {
    pub fn new(site: Site, asked: &[String]) -> Result<Self> {
        let mut patterns = site.settings()?.ignore;
        let known = compile(&patterns)?;
        let new = Vec::from_iter(asked.iter().filter(|own| !patterns.contains(own)));
        patterns.extend(new.into_iter().cloned());
        Ok(Self {
            site,
            patterns: [known, compile(&patterns)?],
            groups: BTreeMap::new(),
        })
    }

    fn has_new_pattern(&self) -> bool {
        self.patterns[0].len() < self.patterns[1].len()
    }

    pub fn consider(&mut self, pair: IgnoredPair<'_>, in_history: bool) -> Result<()> {
        let [(old, old_bytes), (new, new_bytes)] = pair;
        let kind = parsable_kind(new).filter(|kind| parsable_kind(old) == Some(*kind));
        let Some(kind) = kind.filter(|_| self.has_new_pattern()) else {
            return Ok(());
        };
        let (bodies, charset) = (
            [old_bytes.to_vec()?, new_bytes.to_vec()?],
            new.charset.as_deref(),
        );
        let hides = |patterns: &[Regex]| {
            let masked = |bytes: &[u8]| document::masked(bytes, kind, charset, patterns);
            masked(&bodies[0]) == masked(&bodies[1])
        };
        if !hides(&self.patterns[1]) || hides(&self.patterns[0]) {
            return Ok(());
        }
        let lines = bodies.each_ref().map(|bytes| {
            let parsed = document::parse(bytes, kind, charset);
            let links = document::anchors(bytes, kind, charset).into_iter();
            let links = links.map(|(target, _)| format!("a link to {target}"));
            let links = Vec::from_iter(links);
            let text = parsed.text.as_deref().unwrap_or_default().lines();
            let lines = parsed.title.as_deref().into_iter().chain(text);
            document::Lines::copied(lines.chain(links.iter().map(String::as_str)))
        });
        for passage in passages(&lines, usize::MAX).0 {
            let marked = passage.marked();
            let group = self.groups.entry((in_history, leads(&passage)));
            let group = group.or_insert_with(|| HiddenEdits {
                site: self.site.name().clone(),
                in_history,
                count: 0,
                examples: Vec::new(),
            });
            group.count += 1;
            let examples = &mut group.examples;
            if examples.len() < MOST_EXAMPLES && examples.iter().all(|own| own.words != marked) {
                examples.push(HiddenEdit {
                    url: new.url.to_string(),
                    captured: new.time,
                    words: marked,
                });
            }
        }
        Ok(())
    }

    /// Adds those in the history. The rarest come first, since a stamp is common and an edit is not.
    pub fn finish(mut self) -> Result<Vec<HiddenEdits>> {
        let site = self.site.clone();
        let ids = if self.has_new_pattern() {
            site.ids()
        } else {
            &[]
        };
        let mut last: HashMap<Key, Answer> = HashMap::default();
        site.fold_logs(ids, |_, line| {
            let line_event = line.event;
            let entry = line.into_catalogued();
            let old = last.insert(entry.key.clone(), entry.answer.clone());
            let Some(old) = old.filter(|_| line_event == Event::Changed) else {
                return Ok(());
            };
            let bytes = |own: &Answer| Bytes::Archived(Box::new((site.clone(), own.body.clone())));
            self.consider([&old, &entry.answer].map(|own| (own, bytes(own))), true)
        })?;
        let mut groups = Vec::from_iter(self.groups.into_values());
        groups.sort_by_key(|group| group.count);
        Ok(groups)
    }
}

/// The last few words before each edit in a passage.
fn leads(passage: &Passage) -> Vec<String> {
    let before_edits = passage.pieces.iter().rev().skip(1);
    let kept = before_edits.filter(|(mark, _)| matches!(mark, Mark::Kept));
    let last_words = |(_, text): &(Mark, String)| {
        Vec::from_iter(text.split_whitespace().rev().take(WORDS_IN_LEAD)).join(" ")
    };
    kept.map(last_words).collect()
}
