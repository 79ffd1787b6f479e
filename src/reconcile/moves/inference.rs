//! Infers moves from what documents say: their stable addresses and their own content.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use url::Url;

use super::ends::{End, Ends};
use super::likeness::{Likeness, Sketch, runs_of, template_of};
use super::{Crawl, is_permanent, sole};
use crate::address::Key;
use crate::document::{self, Kind, Text};
use crate::error::Result;
use crate::format::{Answer, Inference};
use crate::reconcile::{Fate, Row, parsable_kind};

/// How many pages, evenly spread, show the site's template.
const SPREAD: usize = 24;
/// How many pages on each side of a URL show the template of its section.
const NEIGHBOURS: usize = 3;

/// What is read from one document.
#[derive(Default)]
struct Portrait {
    sketch: Sketch,
    /// Its own address, its canonical link and its short link.
    names: BTreeSet<Key>,
}

/// Pairs of indexes into the two lists of `ends`. No end is in two.
pub(super) fn infer(ends: &Ends, crawl: &Crawl<'_>) -> Result<Vec<(usize, usize, Inference)>> {
    let has_text = |end: &End| is_readable(&end.answer);
    if !ends.left.iter().any(has_text) || !ends.arrived.iter().any(has_text) {
        return Ok(Vec::new());
    }
    let stayers = stayers(ends, crawl.rows);
    let old = portray(&ends.left, &stayers, |row| Some(&row.before?.answer), crawl)?;
    let new = portray(&ends.arrived, &stayers, |row| row.shown(), crawl)?;
    let likeness =
        Likeness::new([&old, &new].map(|side| side.iter().map(|own| &own.sketch).collect()));
    let are_ends = |&(a, b): &(usize, usize)| a < ends.left.len() && b < ends.arrived.len();

    let by_content = one_to_one(likeness.pairs());
    let mut by_address = by_names([&old, &new], ends, crawl);
    by_address.extend(by_redirects(ends, crawl, &likeness));
    let by_address = one_to_one(by_address);
    // A new CMS may give an old number to another page, which the content then shows.
    let (olds, news): (HashSet<usize>, HashSet<usize>) = by_content.iter().copied().unzip();
    let uncontested = (by_address.iter()).filter(|(a, b)| !olds.contains(a) && !news.contains(b));
    let pairs = (by_content.iter().chain(uncontested)).filter(|pair| are_ends(pair));
    let inferred = pairs.map(|pair| match by_address.contains(pair) {
        true => (pair.0, pair.1, Inference::StableAddress),
        false => (pair.0, pair.1, Inference::Content),
    });
    Ok(inferred.collect())
}

fn is_readable(answer: &Answer) -> bool {
    let media_type = &answer.media_type;
    media_type.is_page()
        || matches!(media_type.extension().usual, "txt" | "csv" | "md" | "xml")
        || document::is_document(media_type)
}

fn one_to_one(pairs: HashSet<(usize, usize)>) -> HashSet<(usize, usize)> {
    let back = sole(pairs.iter().map(|&(a, b)| (b, a)));
    let forth = sole(pairs.into_iter()).into_iter();
    forth.filter(|(_, b)| back.contains_key(b)).collect()
}

fn spread<T>(all: &[T]) -> impl Iterator<Item = &T> {
    all.iter().step_by(all.len().div_ceil(SPREAD).max(1))
}

/// Some rows that this crawl found where they were, from all over the site and next to each end.
fn stayers(ends: &Ends, rows: &[Row<'_>]) -> BTreeSet<usize> {
    let all_ends = || ends.left.iter().chain(&ends.arrived);
    let end_rows: HashSet<usize> = all_ends().map(|end| end.row).collect();
    let all = Vec::from_iter((0..rows.len()).filter(|index| {
        let row = &rows[*index];
        // One that the crawl missed may be at an end of another move.
        let is_found =
            !matches!(row.fate, Fate::Doubted(_)) && row.shown().is_some_and(is_readable);
        is_found && row.had_file() && !end_rows.contains(index)
    }));
    let near = all_ends()
        .filter(|end| is_readable(&end.answer))
        .flat_map(|end| {
            let at = all.partition_point(|&row| row < end.row);
            &all[at.saturating_sub(NEIGHBOURS)..all.len().min(at + NEIGHBOURS)]
        });
    spread(&all).chain(near).copied().collect()
}

/// The portraits of one side's ends, and then of the stayers as they were on that side.
fn portray<'a>(
    ends: &'a [End],
    stayers: &BTreeSet<usize>,
    answer_of: impl Fn(&'a Row<'a>) -> Option<&'a Answer>,
    crawl: &Crawl<'a>,
) -> Result<Vec<Portrait>> {
    let rows = crawl.rows;
    let stayers = (stayers.iter()).filter_map(|&row| Some((&rows[row], answer_of(&rows[row])?)));
    let all = Vec::from_iter((ends.iter().map(|end| (&rows[end.row], &end.answer))).chain(stayers));
    let pages = Vec::from_iter(all.iter().filter(|(_, answer)| answer.media_type.is_page()));
    let sample = Vec::from_iter(spread(&pages)).into_par_iter();
    let sample = sample.map(|(row, answer)| Ok(runs_of(&read(row, answer, crawl)?.0.text)));
    let template = template_of(&sample.collect::<Result<Vec<_>>>()?);
    let portraits = all.par_iter().map(|(row, answer)| {
        if !is_readable(answer) {
            return Ok(Portrait::default());
        }
        let (text, mut names) = read(row, answer, crawl)?;
        names.insert(row.key.clone());
        let sketch = Sketch::new(text.title, runs_of(&text.text), &template);
        Ok(Portrait { sketch, names })
    });
    portraits.collect()
}

/// A document's text, and the addresses that it gives as its own.
fn read(row: &Row<'_>, answer: &Answer, crawl: &Crawl<'_>) -> Result<(Text, BTreeSet<Key>)> {
    let bytes = row.bytes_of(answer, crawl.head);
    let Some((kind, url)) = parsable_kind(answer).zip(Url::parse(&answer.url).ok()) else {
        return Ok((bytes.text(answer)?.unwrap_or_default(), BTreeSet::new()));
    };
    if kind == Kind::Xml && !answer.media_type.is_page() {
        let bytes = bytes.to_vec()?;
        let source = document::decode(&bytes, kind, answer.charset.as_deref());
        return Ok((text_of_feed(&source), BTreeSet::new()));
    }
    let parsed = document::parse(&bytes.to_vec()?, kind, answer.charset.as_deref());
    let base = parsed.outline.base_url(&url);
    let urls = (parsed.own_addresses.iter()).filter_map(|own| parsed.outline.resolve(&base, own));
    let names = urls.map(|url| crawl.hosts.key(&url)).collect();
    Ok((parsed.into_text().unwrap_or_default(), names))
}

/// What lies between the tags, but for addresses, which change as the site is rearranged.
fn text_of_feed(source: &str) -> Text {
    let elements = || source.split('<').filter_map(|rest| rest.split_once('>'));
    let title = elements().find(|(tag, _)| tag.starts_with("title"));
    let texts = elements().map(|(_, text)| text);
    Text {
        title: title.map(|(_, text)| text.to_owned()).unwrap_or_default(),
        text: Vec::from_iter(texts.filter(|text| !text.starts_with("http"))).join("\n"),
        ..Text::default()
    }
}

/// The pairs that alone go by some name, unless that name now leads to another page.
fn by_names(sides: [&[Portrait]; 2], ends: &Ends, crawl: &Crawl<'_>) -> HashSet<(usize, usize)> {
    let [old, new] = sides.map(|side| {
        let portraits = side.iter().enumerate();
        sole(portraits.flat_map(|(index, own)| own.names.iter().map(move |name| (name, index))))
    });
    let pairs = old.into_iter().filter_map(|(name, left)| {
        let arrived = *new.get(name)?;
        let (end, rows) = (ends.arrived.get(arrived)?, crawl.rows);
        let named = rows.binary_search_by(|row| row.key.cmp(name)).ok();
        let landing = named.and_then(|row| crawl.now.chain(row).last());
        let is_another = |row: usize| row != end.row && rows[row].shown().is_some();
        (left < ends.left.len() && !landing.is_some_and(is_another)).then_some((left, arrived))
    });
    pairs.collect()
}

/// The pairs between which a redirect was turned. `/latest` is turned too, so unless it is a
/// lasting redirect from a number, as `/?p=6` is, the documents must have content in common.
fn by_redirects(ends: &Ends, crawl: &Crawl<'_>, likeness: &Likeness<'_>) -> Vec<(usize, usize)> {
    let [left, arrived] = [&ends.left, &ends.arrived]
        .map(|side| HashMap::from_iter(side.iter().map(|end| end.row).zip(0..)));
    let turned = crawl.rows.iter().enumerate().filter_map(|(index, row)| {
        let before =
            (row.before).filter(|entry| entry.redirect().is_some() && row.redirect().is_some())?;
        let old = *left.get(&crawl.before.chain(index).last()?)?;
        let new = *arrived.get(&crawl.now.chain(index).last()?)?;
        let is_number =
            (row.key.as_str().trim_end_matches('/')).ends_with(|c: char| c.is_ascii_digit());
        let is_lasting = is_permanent(&before.answer) && is_permanent(row.answer()?);
        (is_number && is_lasting || likeness.are_related(old, new)).then_some((old, new))
    });
    turned.collect()
}
