//! Finds the links and text of documents, on all cores.

use rayon::prelude::*;
use url::Url;

use super::portions::portions;
use crate::document::{self, Outline, Parsed, Resolver, Role};
use crate::error::Result;
use crate::format::{Answer, Hasher, Notes};
use crate::monitor::{Monitor, Stage};
use crate::reconcile::{ParsedRow, Row, parsable_kind, rewritable_kind};
use crate::spool::Spool;
use crate::store::{Bytes, Head, Link, SpooledDocument, Urls};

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
            let digest = parsed.text.as_deref().map(|text| {
                let mut hasher = Hasher::default();
                let parts = [parsed.title.as_deref().unwrap_or_default(), "\n", text];
                parts.iter().for_each(|part| hasher.update(part.as_bytes()));
                hasher.finish()
            });
            let text = parsed.text.unwrap_or_default();
            let row = ParsedRow {
                document: SpooledDocument::new(spool, &parsed.outline, &text)?,
                links,
                title: parsed.title.map(Into::into),
                text: digest,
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
    let parse_one = |resolver: &mut Resolver<usize>,
                     (label, answer, bytes): &(L, &Answer<S>, Bytes)| {
        let Some((kind, url)) = parsable_kind(answer).zip(Url::parse(&answer.url).ok()) else {
            return Ok(None);
        };
        let parsed = document::parse(&bytes.to_vec()?, kind, answer.charset.as_deref());
        let links = links_of(&parsed.outline, &url, urls, resolver);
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

/// Numbers the URLs that a document's references lead to.
fn links_of(
    outline: &Outline,
    own: &Url,
    urls: &Urls,
    resolver: &mut Resolver<usize>,
) -> Box<[Link]> {
    let mut resolve = resolver.within(outline, own, |url| urls.number(url.as_str()));
    let links = outline.references.iter().map(|reference| {
        let is_embed = reference.role == Role::Embed;
        resolve(&reference.text).map_or(Link::NOT_WEB, |number| Link::new(number, is_embed))
    });
    links.collect()
}
