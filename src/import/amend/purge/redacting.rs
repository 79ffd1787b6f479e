//! `amend --redact`

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::holdings::{self, Findings, Held};
use super::{PurgeReport, Purging, UNREAD};
use crate::error::{Error, Result};
use crate::format::{Action, Digest, SnapshotId, layout};
use crate::import::amend::correction::Recast;
use crate::import::amend::{AmendOptions, amend};
use crate::monitor::Monitor;
use crate::redact::{Contents, Redactor, redaction_of};
use crate::snapshot::{redact_facts, redact_head, redact_patterns};
use crate::store::{Archive, Reworded, Site};

/// Letters alone are at home in any syntax: in an address, a name in a script or a class of a style.
const MARK: &str = "REDACTED";
const HAS_IT: &str = "has the text";
const UNEDITABLE: &str = "still has the text, and cannot be edited. Take it out with --remove";
const IN_LONGER_WORD: &str = "has the same letters within other words, which were spared";

impl Archive {
    /// Takes a text out of everything that the archive's sites hold, for good, and out of what is
    /// later imported into those that had it. Then searches for what is left.
    ///
    /// Case, accents, escapes, spaces, punctuation and tags make no difference. The pages stay, and
    /// are marked as redacted.
    pub fn redact_text(
        &self,
        text: &str,
        options: &AmendOptions,
        monitor: &dyn Monitor,
    ) -> Result<PurgeReport> {
        let mut search = Search {
            redactor: Redactor(vec![redaction_of(text, Digest::of([]), MARK.to_owned())?]),
            verdicts: HashMap::default(),
            findings: Findings::default(),
            longer_words: BTreeMap::new(),
        };
        let sites = super::sites(self, options)?;
        for name in &sites {
            search.check_hosts(&self.site(name)?)?;
        }
        let mut reason = options.reason.trim().to_owned();
        search.redactor.edit(&mut reason);
        let amendments = self.amending(options, monitor, |run, reports| {
            (sites.iter()).try_for_each(|name| {
                amend(run, name, &reason, |site| search.plan(site, text), reports)
            })
        })?;
        let taken_out = search.findings.notes(|kind| kind == HAS_IT);
        let longer_words = std::mem::take(&mut search.longer_words);
        if !options.dry_run {
            search.findings = Findings::default();
            search.everything(self)?;
        }
        Ok(PurgeReport {
            amendments,
            taken_out,
            longer_words,
            left: (search.findings)
                .notes(|kind| kind != UNREAD && !(options.dry_run && kind == HAS_IT)),
            unread: search.findings.notes(|kind| kind == UNREAD),
        })
    }
}

struct Search {
    redactor: Redactor,
    /// The kinds of finding for each body that has been read.
    verdicts: HashMap<Digest, Vec<&'static str>>,
    findings: Findings,
    longer_words: BTreeMap<String, u64>,
}

/// What a site has of the text.
#[derive(Default)]
struct Survey {
    /// The first snapshot of its history that has any to edit.
    first: Option<SnapshotId>,
    has_editable: bool,
    has_uneditable: bool,
}

impl Search {
    fn check_hosts(&self, site: &Site) -> Result<()> {
        let snapshots = site.snapshots()?;
        let mut hosts = snapshots.iter().flat_map(|own| own.hosts.iter());
        match hosts.find(|host| self.redactor.text(host.as_str()).is_some()) {
            None => Ok(()),
            Some(host) => Err(Error::CannotAmend(format!(
                "the text is in {host}, which names a site and cannot be redacted. Give more of the text, \
                 or name the other sites one by one with --site"
            ))),
        }
    }

    fn plan(&mut self, site: &Site, text: &str) -> Result<Option<Recast>> {
        let survey = self.survey(site)?;
        let mut settings = site.settings()?;
        let patterns = [
            &mut settings.ignore,
            &mut settings.exclude,
            &mut settings.alert,
        ];
        let reworded = Reworded {
            settings: redact_patterns(patterns, &self.redactor).then_some(settings),
            amendments: super::reworded(site, |words| self.redactor.edit(words))?,
        };
        let is_reworded = reworded.settings.is_some() || !reworded.amendments.is_empty();
        let earlier = site.redactor()?;
        // The search index must lose what a PDF keeps.
        let is_indexed = survey.has_uneditable && earlier.text(text).is_none();
        if !survey.has_editable && !is_indexed && !is_reworded {
            return Ok(None);
        }
        // With one mark for all, two addresses that differ in a name would become one.
        let mark = match earlier.0.len() {
            0 => MARK.to_owned(),
            count => format!("{MARK}{}", count + 1),
        };
        let action = Action::Redact(redaction_of(text, super::salt(site)?, mark)?);
        let purging = Purging {
            reworded,
            withdrawn: None,
        };
        super::recast(site, action, survey.first, purging).map(Some)
    }

    fn survey(&mut self, site: &Site) -> Result<Survey> {
        let mut survey = Survey::default();
        holdings::for_each(site, |mut holding| {
            let mut holders = Vec::new();
            if redact_facts(&mut holding.facts, &self.redactor) {
                holders.push(holding.name());
                self.count_longer_words_in(&holding.snapshot);
            }
            let answers = Vec::from_iter(holding.answers()).into_par_iter();
            let answers = answers.filter(|own| redact_head(&mut (*own).clone(), &self.redactor));
            for own in answers.collect::<Vec<_>>() {
                holders.push(own.url.to_string());
                self.count_longer_words_in(&(&own.url, &own.headers));
            }

            let bodies = holding.bodies();
            let unknown =
                (bodies.par_iter()).filter(|own| !self.verdicts.contains_key(&own.body.sha256));
            let verdicts = unknown.map(|own| Ok((own.body.sha256, self.verdict(own)?)));
            for (sha256, (kinds, words)) in verdicts.collect::<Result<Vec<_>>>()? {
                if self.verdicts.insert(sha256, kinds).is_none() {
                    self.count(words);
                }
            }
            for own in &bodies {
                for &kind in &self.verdicts[&own.body.sha256] {
                    survey.has_uneditable |= kind == UNEDITABLE;
                    match kind {
                        HAS_IT => holders.push(own.name.to_owned()),
                        _ => self.findings.add(kind, own.name),
                    }
                }
            }
            if !holders.is_empty() {
                survey.has_editable = true;
                survey.first =
                    (survey.first).or((!holding.is_replaced).then_some(holding.snapshot.id));
            }
            (holders.into_iter()).for_each(|own| self.findings.add(HAS_IT, own));
            Ok(())
        })?;
        Ok(survey)
    }

    fn count(&mut self, longer_words: impl IntoIterator<Item = String>) {
        for word in longer_words {
            *self.longer_words.entry(word).or_default() += 1;
        }
    }

    fn count_longer_words_in(&mut self, record: &impl Serialize) {
        let text = serde_json::to_string(record).expect("the record is stored as JSON");
        self.count(self.redactor.find(&text).longer_words.into_values());
    }

    /// The kinds of finding for a body, and the longer words that it would lose a part of.
    fn verdict(&self, held: &Held<'_>) -> Result<(Vec<&'static str>, Vec<String>)> {
        let (mut in_longer_word, mut words) = (false, Vec::new());
        let outcome = held.search(&mut |text| {
            let found = self.redactor.find(text);
            in_longer_word |= found.in_longer_word;
            words.extend(found.longer_words.into_values());
            found.edits
        })?;
        words.retain(|_| outcome.edited.is_some());
        let kinds = [
            outcome.edited.map(|_| HAS_IT),
            outcome.is_left.then_some(UNEDITABLE),
            outcome.is_unread.then_some(UNREAD),
            in_longer_word.then_some(IN_LONGER_WORD),
        ];
        Ok((kinds.into_iter().flatten().collect(), words))
    }

    /// Every site's record, and then every file.
    fn everything(&mut self, archive: &Archive) -> Result<()> {
        for name in archive.site_names()? {
            self.survey(&archive.site(&name)?)?;
        }
        let is_volume =
            |location: &str| location.contains(layout::METADATA) && location.ends_with(".zip");
        let has_it = |location: &str, bytes: &[u8]| {
            let in_content = || {
                let outcome = Contents::edit(bytes, None, None, &mut |text| {
                    self.redactor.find(text).edits
                });
                outcome.edited.is_some() || outcome.is_left
            };
            self.redactor.text(location).is_some()
                || (!self.verdicts.contains_key(&Digest::of(bytes)) && in_content())
        };
        holdings::search_files(
            archive.root(),
            |own| !is_volume(own),
            has_it,
            &mut self.findings,
        )
    }
}
