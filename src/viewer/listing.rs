//! The list of a site's addresses with their histories, which needs no script.
//!
//! One list serves every date, so a snapshot costs only the lines that it changes.

use std::collections::HashMap;

use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;
use serde_json::json;

use super::earlier::Earlier;
use super::life::{Happening, Step};
use super::shards::{Range, Shards, Table};
use super::state::out_of_date;
use super::templates::{Pages, readable, snapshot_name};
use crate::error::Result;
use crate::format::{Digest, Inference, SnapshotId, Time, layout};
use crate::history::{Caveat, Reason, clip};
use crate::store::Update;

pub(super) const LONGEST_BOUND: usize = 80;
pub(super) const LONGEST_ADDRESS: usize = 2000;
/// What `listing.html` has before and after an address's lines.
const AROUND_LINES: [&str; 2] = ["</p><p>", "</p></li>"];

#[derive(Serialize)]
struct Address<'a> {
    anchor: String,
    key: String,
    name: String,
    title: Option<&'a str>,
    lines: Vec<Line>,
    /// How many lines are on a page of their own, and its link from the site's folder.
    earlier: Option<(usize, String)>,
}

#[derive(Serialize)]
struct Line {
    date: String,
    what: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<String>,
}

/// The fragment under which a key is listed.
pub(super) fn anchor(key: &str) -> String {
    format!("u{:.10}", Digest::of(key))
}

/// About the most bytes that a URL adds to its page or its script.
pub(super) fn weight(key: &str, life: &[Step]) -> usize {
    let length = |text: Option<&str>| text.map_or(0, str::len);
    let step = |step: &Step| {
        let path = step.path.as_ref().map_or(key.len(), String::len);
        let url = if step.shared { key.len() + 60 } else { 0 };
        let pieces = step.passages.iter().flatten();
        let quoted: usize = pieces.map(|(_, text)| text.len() + 12).sum();
        110 + path
            + url
            + quoted
            + 2 * (length(step.title.as_deref()) + length(step.standing.redirect()))
    };
    110 + 3 * key.len() + life.iter().map(step).sum::<usize>()
}

pub(super) fn bounds(table: &Table) -> Option<(String, String)> {
    let (first, last) = (table.lives.keys().next()?, table.lives.keys().next_back()?);
    Some((clip(first, LONGEST_BOUND), clip(last, LONGEST_BOUND)))
}

pub(super) fn write(
    update: &Update<'_>,
    pages: &Pages<'_>,
    range: &Range,
    table: &Table,
    is_whole: bool,
) -> Result<()> {
    if range.bounds.is_none() {
        return Ok(());
    }
    let mut names = HashMap::new();
    let mut name = |at: i64| {
        names
            .entry(at)
            .or_insert_with(|| date_of(update, at))
            .clone()
    };
    let lives = table.lives.iter();
    let addresses: Vec<_> = (lives
        .map(|(key, life)| address(update, key, table.earlier.get(key), life, &mut name)))
    .collect();
    let context = context! { range => Serde(range), addresses => Serde(addresses), is_whole };
    pages.write(&range.page(), "listing.html", context)
}

/// Adds the lines of `steps` to the page of an address's earlier ones.
pub(super) fn append(
    update: &Update<'_>,
    pages: &Pages<'_>,
    key: &str,
    earlier: &Earlier,
    steps: &[Step],
) -> Result<()> {
    let (location, mut known) = (earlier.page(), String::new());
    if earlier.steps > 0 {
        let page = update.files.read_derived(&location)?.unwrap_or_default();
        let lines = (str::from_utf8(&page).ok()).and_then(|page| {
            page.split_once(AROUND_LINES[0])?
                .1
                .rsplit_once(AROUND_LINES[1])
        });
        known.push_str(lines.ok_or_else(|| out_of_date(update, &location))?.0);
    }
    let address = Address {
        earlier: None,
        ..address(update, key, Some(earlier), steps, &mut |at| {
            date_of(update, at)
        })
    };
    let known = Value::from_safe_string(known);
    let context = context! { addresses => Serde([address]), known, is_whole => true };
    pages.write(&location, "listing.html", context)
}

fn date_of(update: &Update<'_>, at: i64) -> String {
    let id = SnapshotId::at(Time::from_unix(at).unwrap_or(Time::MIN));
    snapshot_name(update.language, update.site.ids(), id)
}

fn address<'a>(
    update: &Update<'_>,
    key: &str,
    earlier: Option<&Earlier>,
    life: &'a [Step],
    name: &mut impl FnMut(i64) -> String,
) -> Address<'a> {
    let (mut url, mut was_doubted) = (String::new(), earlier.is_some_and(|own| own.was_doubted));
    let mut lines = Vec::new();
    for step in life {
        if let Some(new) = &step.url {
            url = Step::whole_url(new, key);
        }
        // A bundle dates a file by its capture.
        let captured = update.bundled.and(step.folder).and(step.captured);
        lines.push(Line {
            date: name(captured.unwrap_or(step.listed_time())),
            what: describe(update, step, was_doubted),
            link: step.link(key, &url),
        });
        was_doubted = step.standing.doubt.is_some();
    }
    Address {
        anchor: anchor(key),
        key: clip(key, LONGEST_ADDRESS),
        name: clip(&readable(key), LONGEST_ADDRESS),
        title: life.iter().rev().find_map(|step| step.title.as_deref()),
        lines,
        earlier: earlier.map(|own| (own.steps, own.page())),
    }
}

/// What a step found. `was_doubted` is whether the step before it had a doubt.
fn describe(update: &Update<'_>, step: &Step, was_doubted: bool) -> String {
    let (language, standing) = (update.language, &step.standing);
    // A bundle does not know when a page first came.
    let is_bundled = update.bundled.is_some();
    let message = match step.is {
        _ if step.moved_to.is_some() => "step.moved-to",
        _ if step.edited => "step.moved-and-edited",
        _ if step.moved_from.is_some() => "step.moved-from",
        Happening::Published if is_bundled && standing.doubt.is_some() => {
            "step.captured-unconfirmed"
        }
        Happening::Published if is_bundled => "step.captured",
        Happening::Published => "step.published",
        Happening::Changed => "step.changed",
        Happening::Shared => "step.shared",
        Happening::Restyled => "step.restyled",
        Happening::Deleted => "step.gone",
        Happening::Redirected => "step.redirected",
        Happening::Failed => "step.no-copy",
        Happening::Continued if standing.doubt.is_some() => "step.unconfirmed",
        Happening::Continued if was_doubted => "step.confirmed-again",
        Happening::Continued if step.folder == Some(step.at) => "step.stored-again",
        Happening::Continued if standing.caveats.contains(&Caveat::IgnoredText) => {
            "step.ignored-text"
        }
        Happening::Continued => "step.unchanged",
    };
    let moved = step.moved_to.as_ref().or(step.moved_from.as_ref());
    let phrase = |reason: &Reason| reason.phrase_in(language);
    let detail = match (moved, step.is, standing.redirect()) {
        (Some(key), ..) => Some(readable(key.as_str())),
        (_, Happening::Continued | Happening::Published, _) => standing.doubt.as_ref().map(phrase),
        (_, _, Some(target)) => Some(readable(target)),
        _ => standing.absence.as_ref().map(phrase),
    };
    let detail = detail.map(|detail| clip(&detail, LONGEST_ADDRESS));
    let statement = language.say(message, &json!({ "detail": detail }));
    Inference::qualify_in(language, step.inferred_from, statement)
}

/// Replaces the page of a shard that was divided. Older reports still link to it.
pub(super) fn write_signpost(
    pages: &Pages<'_>,
    old: &Range,
    parts: &[(Range, Table)],
) -> Result<()> {
    let ranges: Vec<&Range> = parts.iter().map(|(range, _)| range).collect();
    let context = context! { ranges => Serde(ranges) };
    pages.write(&old.page(), "contents.html", context)
}

/// Writes the pages that look among all of the site's names.
pub(super) fn write_contents(pages: &Pages<'_>, shards: &Shards) -> Result<()> {
    let context = context! { ranges => Serde(&shards.ranges), volumes => Serde(&shards.volumes), past_volumes => shards.past_volumes };
    pages.write(layout::RESOLVER, "go.html", context.clone())?;
    pages.write("_viewer/history.html", "history.html", context.clone())?;
    pages.write("_viewer/urls/index.html", "contents.html", context)
}
