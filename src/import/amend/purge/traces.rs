//! What other files still have of removed pages: their addresses, titles, sentences or whole content.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::UNREAD;
use super::holdings::{self, Findings, Holding};
use super::removing::Pattern;
use crate::document::{self, Kind, LARGEST_PARSED};
use crate::error::{Error, Result};
use crate::format::{Digest, Entry};
use crate::redact::{Contents, Readings, folded};
use crate::snapshot::log_without;
use crate::store::{Archive, Site};

const SAME: &str = "has the same content as a removed URL. Take it out with --remove";
const QUOTES: &str = "has the title or a sentence of a removed page. Take that out with --redact";
const LINKS: &str = "names a removed address. Take a name in that out with --redact";
const MATCHES: &str = "matches the pattern, in a site that was not amended";
const FACTS: &str = "has the pattern in its label, facts or settings. Take it out with --redact";

/// So many letters of a paragraph tell it from others.
const QUOTED: usize = 50;
const SHORTEST_TITLE: usize = 6;

#[derive(Default)]
pub(super) struct Traces {
    bodies: HashSet<Digest>,
    /// The last part of each address, which even a relative link has.
    names: BTreeSet<String>,
    /// These two are folded.
    titles: BTreeSet<String>,
    sentences: BTreeSet<String>,
}

/// Finds traces in a text.
struct Finder {
    names: Regex,
    quotes: Regex,
}

#[derive(Default)]
struct Found {
    has_name: bool,
    quotes: BTreeSet<String>,
    is_unread: bool,
}

impl Traces {
    pub fn learn(&mut self, line: &Entry, holding: &Holding<'_>) -> Result<()> {
        let (parts, answer) = (line.key.parts(), &line.answer);
        let path = parts
            .path
            .trim_end_matches("index.html")
            .trim_end_matches('/');
        let mut name = path.rsplit('/').next().unwrap_or_default().to_owned();
        if let Some(query) = parts.query {
            name = format!(
                "{}?{query}",
                parts.path.rsplit('/').next().unwrap_or_default()
            );
        }
        let name = percent_decode_str(&name).decode_utf8_lossy().into_owned();
        self.names.extend(Some(name).filter(|own| !own.is_empty()));
        if line.file().is_none() || !self.bodies.insert(answer.body.sha256) {
            return Ok(());
        }
        self.titles.extend(titles_of(line));
        if let Some(kind) =
            Kind::of(&answer.media_type).filter(|_| answer.body.size <= LARGEST_PARSED)
        {
            let bytes = holding.bytes(&answer.body).to_vec()?;
            let text = document::parse(&bytes, kind, answer.charset.as_deref()).text;
            for letters in text.unwrap_or_default().lines().map(folded) {
                let end = letters.char_indices().nth(QUOTED);
                self.sentences
                    .extend(end.map(|(end, _)| letters[..end].to_owned()));
            }
        }
        Ok(())
    }

    /// Searches every site, and the files beside the sites. One that `is_previewed` by a dry run
    /// still has what would go, and that is passed over.
    pub fn search(
        mut self,
        archive: &Archive,
        pattern: &Pattern,
        is_previewed: impl Fn(&Site) -> bool,
    ) -> Result<Findings> {
        let (finder, mut findings) = (self.finder()?, Findings::default());
        let (mut known, mut pages) = (HashMap::<Digest, Found>::default(), HashSet::default());
        let mut quoting = BTreeMap::<String, BTreeSet<String>>::new();
        let names = archive.site_names()?;
        for name in &names {
            let site = archive.site(name)?;
            let is_gone = |url: &str| is_previewed(&site) && pattern.matches(url);
            holdings::for_each(&site, |holding| {
                let (snapshot, settings) = (&holding.snapshot, &holding.snapshot.settings);
                let is_withdrawn = |own: &str| is_previewed(&site) && own == pattern.as_str();
                let exclude = settings.exclude.iter().filter(|own| !is_withdrawn(own));
                let facts = snapshot.label.iter().chain(snapshot.meta.values());
                if (facts.chain(&settings.ignore).chain(exclude)).any(|own| pattern.is_in(own)) {
                    findings.add(FACTS, holding.name());
                }
                for line in (holding.lines.iter()).filter(|own| !is_gone(&own.answer.url)) {
                    let url = &line.answer.url;
                    if pattern.matches(url) {
                        findings.add(MATCHES, url);
                    } else if line
                        .answer
                        .headers
                        .iter()
                        .any(|(_, own)| finder.names.is_match(own))
                    {
                        findings.add(LINKS, url);
                    }
                    if line.title().is_some() && !self.bodies.contains(&line.answer.body.sha256) {
                        pages.insert(url.clone());
                        // Such as the site's name.
                        titles_of(line).for_each(|own| _ = self.titles.remove(&own));
                    }
                }
                let mut bodies = holding.bodies();
                bodies.retain(|own| !is_gone(own.name));
                for record in holding.records().iter().filter(|_| is_previewed(&site)) {
                    if log_without(record, &holding.bytes(&record.body), &is_gone)?.is_some() {
                        bodies.retain(|own| own.name != record.uri);
                    }
                }
                let unknown = bodies
                    .par_iter()
                    .filter(|own| !known.contains_key(&own.body.sha256));
                let searched = unknown.map(|own| {
                    let mut found = Found::default();
                    let outcome = own.search(&mut |text| finder.look(text, &mut found))?;
                    found.is_unread = outcome.is_unread;
                    Ok((own.body.sha256, found))
                });
                let searched: Vec<_> = searched.collect::<Result<_>>()?;
                known.extend(searched);
                for own in bodies {
                    let found = &known[&own.body.sha256];
                    let kinds = [
                        self.bodies.contains(&own.body.sha256).then_some(SAME),
                        found.has_name.then_some(LINKS),
                        found.is_unread.then_some(UNREAD),
                    ];
                    (kinds.into_iter().flatten()).for_each(|kind| findings.add(kind, own.name));
                    for quote in &found.quotes {
                        quoting
                            .entry(quote.clone())
                            .or_default()
                            .insert(own.name.to_owned());
                    }
                }
                Ok(())
            })?;
        }
        // What most pages say, as in a footer, is not the removed page's own.
        let is_common = |urls: &BTreeSet<String>| urls.len() > 3 && urls.len() * 2 > pages.len();
        quoting.retain(|quote, urls| {
            self.titles.contains(quote) || (self.sentences.contains(quote) && !is_common(urls))
        });
        quoting
            .values()
            .flatten()
            .for_each(|url| findings.add(QUOTES, url));

        let is_beside = |location: &str| {
            let top = location.split('/').next().unwrap_or_default();
            names.iter().all(|name| name.as_str() != top)
        };
        let has_it = |_: &str, bytes: &[u8]| {
            let mut found = Found::default();
            Contents::edit(bytes, None, None, &mut |text| finder.look(text, &mut found));
            let is_own = |own: &String| self.titles.contains(own) || self.sentences.contains(own);
            found.has_name || found.quotes.iter().any(is_own)
        };
        holdings::search_files(archive.root(), is_beside, has_it, &mut findings)?;
        Ok(findings)
    }

    fn finder(&self) -> Result<Finder> {
        let any_of = |texts: Vec<&String>| {
            // The last alternative matches nothing, so that none at all is no empty pattern.
            let escaped = texts.into_iter().rev().map(|own| regex::escape(own) + "|");
            format!(r"(?:{}[^\s\S])", String::from_iter(escaped))
        };
        let compiled = |pattern: String| {
            (RegexBuilder::new(&pattern).size_limit(usize::MAX).build()).map_err(|cause| {
                Error::CannotAmend(format!("cannot search for what is left: {cause}"))
            })
        };
        let names = any_of(self.names.iter().collect());
        Ok(Finder {
            names: compiled(format!(r#"(?:/|=["']?){names}(?:$|[/"'?#<>)\s])"#))?,
            quotes: compiled(any_of(self.titles.iter().chain(&self.sentences).collect()))?,
        })
    }
}

impl Finder {
    /// Asks for no edits.
    fn look<T>(&self, text: &str, found: &mut Found) -> Vec<T> {
        let readings = Readings::of(text);
        for reading in readings.each().filter(|own| own.is_unescaped) {
            found.has_name |= self.names.is_match(reading.text);
            let letters = folded(reading.text);
            let quotes = self.quotes.find_iter(&letters);
            found
                .quotes
                .extend(quotes.map(|own| own.as_str().to_owned()));
        }
        Vec::new()
    }
}

/// The parts of a title such as "A page | The site", folded.
fn titles_of(line: &Entry) -> impl Iterator<Item = String> + use<> {
    let title = line.title().unwrap_or_default().replace(" - ", "|");
    let parts = Vec::from_iter(title.split(['|', '–', '—', '·', '»']).map(folded));
    parts.into_iter().filter(|own| own.len() >= SHORTEST_TITLE)
}
