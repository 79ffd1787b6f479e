//! A site's share of a crawl as a plan writes it down: a heading, then each capture, as JSON lines.
//!
//! A capture is complete but for its body, of which it has the shelf and the offset.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::address::{Host, SiteName};
use crate::crawl::{Crawl, CrawlSource, Inherited, Shelf};
use crate::error::{Error, Result};
use crate::format::{Answer, Coverage, Digest, LinkMode, Notes, Time, When};
use crate::import::ImportOptions;
use crate::import::answers::Fetched;
use crate::import::sites::Share;
use crate::reconcile::{Got, Worth};
use crate::store::Bytes;

#[derive(Serialize, Deserialize)]
pub(super) struct Heading {
    host: Host,
    twin_answers: bool,
    seeds: Vec<String>,
    start: Time,
    end: Time,
    crawl_seeds: Vec<String>,
    coverage: Coverage,
    inherited: Option<Inherited>,
    pub sources: Vec<CrawlSource>,
    pub notes: Notes,
    pub choices: Choices,
    pub shelves: Vec<Shelf>,
    /// How many lines follow.
    pub captures: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    pub answer: Answer,
    worth: Worth,
    redirect: Option<Arc<str>>,
    post: Option<Digest>,
    /// An index into the heading's shelves, and an offset. None if it is empty or in the site.
    pub body: Option<(usize, u64)>,
}

/// The options of the plan that a snapshot is made by.
#[derive(Serialize, Deserialize)]
pub(super) struct Choices {
    date: Option<Time>,
    label: Option<String>,
    meta: BTreeMap<String, String>,
    coverage: Option<Coverage>,
    ignore: Vec<String>,
    exclude: Vec<String>,
    links: Option<LinkMode>,
    plain: Option<bool>,
    search: Option<bool>,
}

impl Heading {
    pub fn new(
        (crawl, options): (&Crawl, &ImportOptions),
        share: &Share,
        sources: &[CrawlSource],
        notes: &Notes,
        shelves: Vec<Shelf>,
    ) -> Self {
        // A crawl may have a seed for each of many sites. It matters only whether it has any.
        let telling = if crawl.inherited.is_some() {
            usize::MAX
        } else {
            1
        };
        Self {
            host: share.host.clone(),
            twin_answers: share.twin_answers,
            seeds: share.seeds.iter().map(Url::to_string).collect(),
            start: crawl.start,
            end: crawl.end,
            crawl_seeds: crawl
                .seeds
                .iter()
                .take(telling)
                .map(Url::to_string)
                .collect(),
            coverage: crawl.coverage,
            inherited: crawl.inherited.clone(),
            sources: sources.to_vec(),
            notes: notes.clone(),
            choices: Choices::of(options),
            shelves,
            captures: share.fetched.len(),
        }
    }

    /// `unit` is named in errors.
    pub fn restore(
        &self,
        name: &SiteName,
        captures: impl Iterator<Item = (Line, Bytes)>,
        unit: &Path,
    ) -> Result<(Crawl, Share)> {
        let url = |text: &str| Url::parse(text).map_err(|cause| damaged(unit, cause));
        let urls = |texts: &[String]| texts.iter().map(|text| url(text)).collect::<Result<_>>();
        let crawl = Crawl {
            start: self.start,
            end: self.end,
            sources: self.sources.clone(),
            seeds: urls(&self.crawl_seeds)?,
            captures: Vec::new(),
            coverage: self.coverage,
            notes: Notes::default(),
            inherited: self.inherited.clone(),
        };
        let fetched = captures.map(|(line, bytes)| {
            Ok(Fetched {
                url: url(&line.answer.url)?,
                post: line.post,
                referrer: None,
                got: Box::new(Got {
                    answer: line.answer,
                    bytes,
                    worth: line.worth,
                    redirect: line.redirect,
                }),
            })
        });
        let share = Share {
            name: name.clone(),
            host: self.host.clone(),
            twin_answers: self.twin_answers,
            seeds: urls(&self.seeds)?,
            fetched: fetched.collect::<Result<_>>()?,
        };
        Ok((crawl, share))
    }
}

impl Line {
    pub fn new(capture: &Fetched, body: Option<(usize, u64)>) -> Self {
        Self {
            answer: capture.got.answer.clone(),
            worth: capture.got.worth,
            redirect: capture.got.redirect.clone(),
            post: capture.post,
            body,
        }
    }
}

impl Choices {
    fn of(options: &ImportOptions) -> Self {
        let options = options.clone();
        Self {
            date: options.date.map(When::start),
            label: options.label,
            meta: options.meta,
            coverage: options.coverage,
            ignore: options.ignore,
            exclude: options.exclude,
            links: options.links,
            plain: options.plain,
            search: options.search,
        }
    }

    /// These with what the unit's import was `asked` on top, as far as no other unit depends on it.
    pub fn under(&self, asked: &ImportOptions) -> ImportOptions {
        let mut meta = self.meta.clone();
        meta.extend(asked.meta.clone());
        ImportOptions {
            date: self.date.map(When::from),
            label: asked.label.clone().or(self.label.clone()),
            meta,
            coverage: asked.coverage.or(self.coverage),
            ignore: [&self.ignore[..], &asked.ignore].concat(),
            exclude: self.exclude.clone(),
            links: asked.links.or(self.links),
            plain: asked.plain.or(self.plain),
            search: asked.search.or(self.search),
            ..asked.clone()
        }
    }
}

pub(super) fn damaged(unit: &Path, what: impl std::fmt::Display) -> Error {
    let why = format!("the plan's files are damaged ({what}). Run `simarc plan` again");
    Error::unusable_source(unit, why)
}
