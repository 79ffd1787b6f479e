//! Finds the links and text of documents, on all cores.

use std::io;

use foldhash::HashMap;
use rayon::prelude::*;
use url::Url;

use super::portions::portions;
use crate::document::{self, Outline, Parsed, Role};
use crate::error::Result;
use crate::format::{Answer, Digest, Notes};
use crate::monitor::{Monitor, Stage};
use crate::reconcile::{ParsedRow, Row, parsable_kind, rewritable_kind};
use crate::spool::{Spool, spool_error};
use crate::store::{Bytes, Head, Link, Urls};

const LARGE: u64 = 1 << 20;
/// A thread takes so many documents at a time: enough to share links, and few enough to end evenly.
const LONGEST_RUN: usize = 256;

/// Parses the shown document of each row that `is_wanted`, and notes what is odd in it.
pub(super) fn parse_rows(
    rows: &mut [Row<'_>],
    is_wanted: impl Fn(&Row<'_>) -> bool,
    head: &Head,
    spool: &Spool,
    monitor: &dyn Monitor,
) -> Result<Notes> {
    let wanted = rows
        .iter()
        .enumerate()
        .filter(|(_, row)| row.parsed.is_none() && is_wanted(row));
    let documents = wanted.filter_map(|(index, row)| {
        let answer = row
            .shown()
            .filter(|answer| parsable_kind(answer).is_some())?;
        Some((index, answer, row.bytes_of(answer, head)))
    });
    let results = parse_all(
        &documents.collect::<Vec<_>>(),
        &head.graph.urls,
        monitor,
        |parsed, links| {
            let text = parsed.text.map(|text| {
                let title = parsed.title.as_deref().unwrap_or_default();
                let mut hasher = crate::format::Hasher::default();
                [title, "\n", &text]
                    .iter()
                    .for_each(|part| hasher.update(part.as_bytes()));
                Ok::<(Digest, _), crate::error::Error>((
                    hasher.finish(),
                    spool.put(text.as_bytes())?,
                ))
            });
            let outline = postcard::to_stdvec(&parsed.outline)
                .map_err(|cause| spool_error(io::Error::other(cause)))?;
            let row = ParsedRow {
                outline: spool.put(&outline)?,
                links,
                title: parsed.title.map(Into::into),
                text: text.transpose()?,
            };
            Ok((Box::new(row), parsed.oddities))
        },
    )?;
    let mut notes = Notes::default();
    for (index, (parsed, oddities)) in results {
        for (oddity, answer) in oddities
            .into_iter()
            .zip(std::iter::repeat(rows[index].shown()))
        {
            notes.add(oddity, answer.map_or("", |answer| &answer.url));
        }
        rows[index].parsed = Some(parsed);
    }
    Ok(notes)
}

pub(super) fn outline_of(parsed: &ParsedRow) -> Result<Outline> {
    postcard::from_bytes(&parsed.outline.to_vec()?)
        .map_err(|cause| spool_error(io::Error::other(cause)))
}

/// Parses the current documents whose links the cache lacks.
pub(super) fn complete_graph(head: &mut Head, monitor: &dyn Monitor) -> Result<()> {
    let unknown = head.catalogue.values().filter(|entry| {
        entry.file().is_some()
            && rewritable_kind(&entry.answer).is_some()
            && !head.graph.links.contains_key(&entry.key)
    });
    let documents = unknown.map(|entry| {
        (
            entry.key.clone(),
            &entry.answer,
            head.bytes(&entry.answer.body),
        )
    });
    let links = parse_all(
        &documents.collect::<Vec<_>>(),
        &head.graph.urls,
        monitor,
        |_, links| Ok(links),
    )?;
    head.graph.links.extend(links);
    Ok(())
}

/// Parses documents, each under a label, and has `finish` keep what is wanted of each.
pub(crate) fn parse_all<L: Clone + Send + Sync, S: Sync, T: Send>(
    documents: &[(L, &Answer<S>, Bytes)],
    urls: &Urls,
    monitor: &dyn Monitor,
    finish: impl Fn(Parsed, Box<[Link]>) -> Result<T> + Sync,
) -> Result<Vec<(L, T)>> {
    if !documents.is_empty() {
        monitor.begin(Stage::Scanning, documents.len() as u64);
    }
    let parse_one = |resolver: &mut Resolver, (label, answer, bytes): &(L, &Answer<S>, Bytes)| {
        let Some((kind, url)) = parsable_kind(answer).zip(Url::parse(&answer.url).ok()) else {
            return Ok(None);
        };
        let parsed = document::parse(&bytes.to_vec()?, kind, answer.charset.as_deref());
        let links = resolver.links(&parsed.outline, &url, urls);
        monitor.advance(1);
        Ok(Some((label.clone(), finish(parsed, links)?)))
    };
    let parse_some = |indexes: &[usize]| {
        let parsed = (indexes.par_iter().with_max_len(LONGEST_RUN))
            .map_init(Resolver::default, |resolver, &index| {
                Ok((index, parse_one(resolver, &documents[index])?))
            });
        parsed.collect::<Result<Vec<_>>>()
    };
    // Only large documents need rationing, and the small ones fill the gaps between their portions.
    let size = |&index: &usize| documents[index].1.body.size;
    let (large, small): (Vec<_>, Vec<_>) = (0..documents.len()).partition(|own| size(own) > LARGE);
    let (large, small) = rayon::join(
        || {
            portions(&large, size)
                .map(parse_some)
                .collect::<Result<Vec<_>>>()
        },
        || parse_some(&small),
    );
    let mut results = small?;
    results.extend(large?.into_iter().flatten());
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().filter_map(|(_, own)| own).collect())
}

/// Numbers the URLs that references lead to. Neighbouring pages share most of theirs, so the
/// answers for one directory are remembered.
#[derive(Default)]
struct Resolver {
    directory: String,
    known: HashMap<Box<str>, Option<usize>>,
}

impl Resolver {
    fn links(&mut self, outline: &Outline, own: &Url, urls: &Urls) -> Box<[Link]> {
        let base = outline.base_url(own);
        let path = &base[..url::Position::AfterPath];
        let directory = &path[..path.rfind('/').unwrap_or(0)];
        if directory != self.directory {
            directory.clone_into(&mut self.directory);
            self.known.clear();
        }
        let links = outline.references.iter().map(|reference| {
            let text = reference.text.as_str();
            let resolve = || {
                outline
                    .resolve(&base, text)
                    .map(|url| urls.number(url.as_str()))
            };
            let number = match self.known.get(text) {
                Some(&number) => number,
                None if depends_only_on_directory(text) => {
                    *self.known.entry(text.into()).or_insert_with(resolve)
                }
                None => resolve(),
            };
            number.map_or(Link::NOT_WEB, |number| {
                Link::new(number, reference.role == Role::Embed)
            })
        });
        links.collect()
    }
}

/// A reference with no path takes the base's file name, and a query takes the page's encoding.
fn depends_only_on_directory(reference: &str) -> bool {
    let path = reference.split('?').next().unwrap_or_default();
    reference.is_ascii() && !path.is_empty() && !path.ends_with(':')
}
