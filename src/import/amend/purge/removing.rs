//! `amend --remove`

use std::cell::RefCell;

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

use super::holdings::{self, Findings, Holding};
use super::traces::Traces;
use super::{PurgeReport, Purging, UNREAD};
use crate::error::{Error, Result};
use crate::format::{Action, Removal};
use crate::import::amend::correction::Recast;
use crate::import::amend::{AmendOptions, amend};
use crate::monitor::Monitor;
use crate::snapshot::{compile, log_without};
use crate::store::{Archive, Reworded, Site};

const REMOVED: &str = "removed from every date";
const WITHDRAWN: &str = "no longer excludes this pattern, so as not to keep it";

impl Archive {
    /// Takes the URLs that a regular expression matches out of every snapshot, for good, and keeps
    /// them out of later imports. Then searches for what other files still have of them.
    pub fn remove_urls(
        &self,
        pattern: &str,
        options: &AmendOptions,
        monitor: &dyn Monitor,
    ) -> Result<PurgeReport> {
        let pattern = Pattern(compile(&[pattern.to_owned()])?.remove(0));
        let (mut traces, mut taken_out) = (Traces::default(), Findings::default());
        let mut reason = options.reason.trim().to_owned();
        pattern.withhold(&mut reason);
        let sites = super::sites(self, options)?;
        let amendments = self.amending(options, monitor, |run, reports| {
            sites.iter().try_for_each(|name| {
                let plan = |site: &Site| plan(site, &pattern, &mut traces, &mut taken_out);
                amend(run, name, &reason, plan, reports)
            })
        })?;
        if amendments.is_empty() {
            let typed = pattern.as_str();
            let why = format!("no URL matches {typed:?}. `simarc history` lists the URLs");
            return Err(Error::CannotAmend(why));
        }
        let is_previewed = |site: &Site| options.dry_run && sites.contains(site.name());
        let findings = traces.search(self, &pattern, is_previewed)?;
        Ok(PurgeReport {
            longer_words: Default::default(),
            amendments,
            taken_out: taken_out.notes(|_| true),
            left: findings.notes(|kind| kind != UNREAD),
            unread: findings.notes(|kind| kind == UNREAD),
        })
    }
}

pub(super) struct Pattern(Regex);

impl Pattern {
    /// People type an address as their browser shows it.
    pub fn matches(&self, url: &str) -> bool {
        self.0.is_match(url)
            || self
                .0
                .is_match(&percent_decode_str(url).decode_utf8_lossy())
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn is_in(&self, words: &str) -> bool {
        self.withhold(&mut words.to_owned())
    }

    /// Takes the pattern, and each address that it matches, out of an archivist's own words.
    fn withhold(&self, words: &mut String) -> bool {
        let new = words.replace(self.0.as_str(), "[removed]");
        let new = new.split(' ').map(|word| {
            let address = word.trim_end_matches(['.', ',', ';', ')']);
            match word.contains('/') && (self.matches(address) || word.contains("[removed]")) {
                true => "[removed]",
                false => word,
            }
        });
        let new = Vec::from_iter(new).join(" ");
        std::mem::replace(words, new.clone()) != new
    }
}

fn plan(
    site: &Site,
    pattern: &Pattern,
    traces: &mut Traces,
    taken_out: &mut Findings,
) -> Result<Option<Recast>> {
    let mut removal = Removal {
        salt: super::salt(site)?,
        keys: Default::default(),
    };
    holdings::for_each(site, |holding| {
        for line in &holding.lines {
            if line.answers().any(|own| pattern.matches(&own.url)) {
                removal.add(&line.key);
            }
        }
        for url in named_in(&holding)?
            .iter()
            .filter(|own| pattern.matches(own.as_str()))
        {
            removal.add(&holding.snapshot.hosts.key(url));
        }
        Ok(())
    })?;
    if removal.keys.is_empty() {
        return Ok(None);
    }
    // The pattern may match a key's URL in one spelling only, so all are gone through again.
    let (mut first, own_pattern) = (None, pattern.as_str().to_owned());
    holdings::for_each(site, |holding| {
        let (snapshot, named) = (&holding.snapshot, named_in(&holding)?);
        let mut is_affected = named.iter().any(|url| removal.has(url, &snapshot.hosts));
        for line in (holding.lines.iter()).filter(|line| removal.has_key(&line.key)) {
            taken_out.add(REMOVED, &line.answer.url);
            traces.learn(line, &holding)?;
            is_affected = true;
        }
        is_affected |= snapshot.settings.exclude.contains(&own_pattern);
        first = first.or((is_affected && !holding.is_replaced).then_some(snapshot.id));
        Ok(())
    })?;
    let mut settings = site.settings()?;
    let withdrawn = settings
        .exclude
        .extract_if(.., |own| *own == own_pattern)
        .count();
    if withdrawn > 0 {
        taken_out.add(WITHDRAWN, site.name());
    }
    let purging = Purging {
        reworded: Reworded {
            amendments: super::reworded(site, |words| pattern.withhold(words))?,
            settings: (withdrawn > 0).then_some(settings),
        },
        withdrawn: Some(own_pattern),
    };
    super::recast(site, Action::Remove(removal), first, purging).map(Some)
}

/// The URLs in a snapshot's notes and in its crawler's records.
fn named_in(holding: &Holding<'_>) -> Result<Vec<Url>> {
    let urls = RefCell::new(Vec::new());
    let take = |text: &str| {
        let url = Url::parse(text)
            .ok()
            .filter(|url| url.scheme().starts_with("http"));
        urls.borrow_mut().extend(url);
        false
    };
    for (_, _, subjects) in holding.snapshot.notes.iter() {
        subjects.for_each(|subject| _ = take(subject));
    }
    for record in holding.records() {
        take(record.subject().1.unwrap_or_default());
        log_without(record, &holding.bytes(&record.body), &take)?;
    }
    Ok(urls.into_inner())
}
