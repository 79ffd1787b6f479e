//! Laying out a report on pages of a bounded size.
//!
//! Items are rendered first and then shared among the pages by their real size. The first page links to every
//! section, wherever it begins.

use minijinja::value::Serde;
use minijinja::{Value, context};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::answers::Answers;
use super::edits::{Edit, Fold};
use super::{Findings, change_of};
use crate::error::Result;
use crate::format::{Event, Inference, SnapshotId};
use crate::history::{Passage, Purpose, Standing, clip};
use crate::language::Language;
use crate::store::{Change, Update};
use crate::viewer::life::{link_to, title_of};
use crate::viewer::shards::Shards;
use crate::viewer::templates::{Pages, parameter, readable, render, snapshot_name};
use crate::viewer::timeline::Summary;

/// A page takes no further item once it has this many bytes. No item has as many again.
const FULL_PAGE: usize = 480 << 10;
/// Escaping makes text six times as long at most.
const MOST_TEXT_AN_ITEM: usize = 40 << 10;
/// A longer list of routine changes starts on a page of its own.
const MOST_ROUTINE_ROWS_UP_FRONT: usize = 40;
const ROWS_AT_ONCE: usize = 16;
const MOST_PAGES_NAMED_IN_A_FOLD: usize = 8;
const MOST_FOLDS_NAMED_FOR_A_PAGE: usize = 6;
const LONGEST_ADDRESS: usize = 400;
const LONGEST_LINKED_KEY: usize = 1000;

/// A URL in a report. Links are from the site's folder.
#[derive(Serialize)]
struct Row<'a> {
    key: String,
    title: Option<String>,
    /// The key as a query's value, unless it is too long to repeat in links.
    parameter: Option<String>,
    old: Option<String>,
    new: Option<String>,
    history: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    /// The crawl before this one did not get it, so it may have changed earlier.
    was_doubted: bool,
    is_image: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    passages: Vec<&'a Passage>,
    left_out: usize,
    /// The numbers of its changes to shared blocks, and how many more it has.
    folds: Vec<usize>,
    more_folds: usize,
}

#[derive(Serialize)]
struct FoldView<'a> {
    number: usize,
    passages: Vec<&'a Passage>,
    left_out: usize,
    varies: bool,
    count: usize,
    pages: Vec<Row<'a>>,
}

struct Section {
    name: &'static str,
    count: usize,
    /// Rendered items, a few to a string.
    chunks: Vec<String>,
}

/// What one page has of a section.
#[derive(Serialize)]
struct Part {
    name: &'static str,
    count: usize,
    is_continued: bool,
    items: String,
}

struct Writer<'a> {
    update: &'a Update<'a>,
    findings: &'a Findings<'a>,
    shards: &'a Shards,
    previous: SnapshotId,
}

impl Findings<'_> {
    pub fn write(
        &self,
        update: &Update<'_>,
        pages: &Pages<'_>,
        summary: &Summary,
        shards: &Shards,
    ) -> Result<()> {
        let (ids, snapshot) = (update.site.ids(), update.snapshot);
        let language = update.language;
        let previous = ids.iter().rev().nth(1).copied();
        let sections = match previous {
            // The list of addresses already says what the first snapshot has.
            None => Vec::new(),
            Some(previous) => Writer {
                update,
                findings: self,
                shards,
                previous,
            }
            .sections()?,
        };
        let sheets = deal(sections);
        let file = |number: usize| match number {
            0 => format!("{}.html", snapshot.id),
            _ => format!("{}-{}.html", snapshot.id, number + 1),
        };
        let starts = sheets.iter().enumerate().flat_map(|(number, parts)| {
            let begun = parts.iter().filter(|part| !part.is_continued);
            begun.map(move |part| (part.name, part.count, file(number)))
        });
        let notes = snapshot.notes.iter().map(|(kind, count, _)| (kind, count));
        // A suspect crawl says nothing of when a change was made.
        let earlier = update.snapshots.iter().rev().skip(1);
        let believed = earlier
            .filter(|it| it.suspect.is_none())
            .map(|it| it.id)
            .next()
            .or(previous);
        let answers = snapshot.suspect.as_ref().map(|_| Answers::of(update));
        let shared = context! {
            answers => Serde(answers.transpose()?),
            summary => Serde(summary),
            previous => previous.map(|id| id.time().unix()),
            previous_name => previous.map(|id| snapshot_name(language, ids, id)),
            believed_name => believed.map(|id| snapshot_name(language, ids, id)),
            period_start => believed.map(|id| period_start(language, ids, id, snapshot.id)),
            contents => Serde(starts.collect::<Vec<_>>()),
            files => (0..sheets.len()).map(file).collect::<Vec<_>>(),
            start => snapshot.start.unix(),
            end => snapshot.end.unix(),
            sources => Serde(&snapshot.sources[..snapshot.sources.len().min(ROWS_AT_ONCE)]),
            source_count => snapshot.sources.len(),
            crawler_records => Serde(super::crawler::write(update, pages)?),
            meta => Serde(&snapshot.meta),
            notes => Serde(notes.collect::<Vec<_>>()),
            ignore => Serde(&snapshot.settings.ignore),
            markup_stamp => Serde(self.markup_stamp(update)?),
            unchanged => snapshot.counts.unchanged,
        };
        (sheets.par_iter().enumerate()).try_for_each(|(number, parts)| {
            let context = context! { number, parts => Serde(parts), ..shared.clone() };
            pages.write(
                &format!("_viewer/changes/{}", file(number)),
                "report.html",
                context,
            )
        })
    }
}

/// The name of `first`, shortened if it and `last` go by their days alone.
fn period_start(
    language: Language,
    ids: &[SnapshotId],
    first: SnapshotId,
    last: SnapshotId,
) -> String {
    let is_day =
        |id: SnapshotId| snapshot_name(language, ids, id) == language.day(id.time().unix());
    match is_day(first) && is_day(last) {
        true => language.day_before(first.time().unix(), last.time().unix()),
        false => snapshot_name(language, ids, first),
    }
}

/// The parts on each page. There is always a first page.
fn deal(sections: Vec<Section>) -> Vec<Vec<Part>> {
    let (mut sheets, mut sheet) = (Vec::new(), Vec::<Part>::new());
    let (mut size, mut is_appendix) = (0, false);
    for Section {
        name,
        count,
        chunks,
    } in sections
    {
        let is_routine = matches!(name, "shared" | "restyled" | "files" | "doubted");
        if is_routine && count > MOST_ROUTINE_ROWS_UP_FRONT && !is_appendix {
            (size, is_appendix) = (FULL_PAGE, true);
        }
        for (position, items) in chunks.into_iter().enumerate() {
            if size >= FULL_PAGE {
                sheets.push(std::mem::take(&mut sheet));
                size = 0;
            }
            size += items.len();
            match sheet.last_mut() {
                Some(part) if part.name == name => part.items.push_str(&items),
                _ => sheet.push(Part {
                    name,
                    count,
                    is_continued: position > 0,
                    items,
                }),
            }
        }
    }
    sheets.push(sheet);
    sheets
}

impl<'a> Writer<'a> {
    fn sections(&self) -> Result<Vec<Section>> {
        let findings = self.findings;
        let folds: Vec<_> = findings.folds.iter().enumerate().collect();
        let rows = |name, changes: &[&'a Change]| {
            self.section(name, changes, ROWS_AT_ONCE, |change| self.row(change))
        };
        Ok(vec![
            self.section("edited", &findings.edited, 1, |page| self.edited(page))?,
            rows("added", &findings.added)?,
            rows("deleted", &findings.deleted)?,
            rows("moved", &findings.moved)?,
            self.section("lists", &findings.lists, 1, |page| self.edited(page))?,
            rows("images", &findings.images)?,
            self.section("folds", &folds, 1, |(index, fold)| self.fold(*index, fold))?,
            self.section("shared", &findings.shared, ROWS_AT_ONCE, |page| {
                self.edited(page)
            })?,
            rows("restyled", &findings.restyled)?,
            rows("files", &findings.files)?,
            rows("doubted", &findings.doubted)?,
        ])
    }

    fn section<T: Sync, V: Serialize>(
        &self,
        name: &'static str,
        items: &[T],
        at_once: usize,
        view: impl Fn(&T) -> V + Sync,
    ) -> Result<Section> {
        let (from, to) = (
            self.previous.time().unix(),
            self.update.snapshot.id.time().unix(),
        );
        let chunks = items.par_chunks(at_once).map(|items| {
            let items = Value::from(Serde(items.iter().map(&view).collect::<Vec<_>>()));
            render(
                self.update.language,
                "report-items.html",
                context! { name, items, from, to },
            )
        });
        Ok(Section {
            name,
            count: items.len(),
            chunks: chunks.collect::<Result<_>>()?,
        })
    }

    fn row(&self, change: &'a Change) -> Row<'a> {
        let (entry, catalogue) = (&change.entry, self.update.catalogue);
        let language = self.update.language;
        let before = match &change.moved_from {
            Some(key) => change_of(self.update, key).and_then(Change::last_version),
            None => change.before.as_deref(),
        };
        let key = entry.key.as_str();
        Row {
            key: clip(key, LONGEST_ADDRESS),
            title: title_of(entry).or_else(|| before.and_then(title_of)),
            parameter: (key.len() <= LONGEST_LINKED_KEY).then(|| parameter(key)),
            old: before.and_then(|before| link_to(before, self.previous, catalogue)),
            new: link_to(entry, self.update.snapshot.id, catalogue),
            history: self.shards.history_link(key),
            note: note(language, change).map(|note| clip(&note, LONGEST_ADDRESS)),
            was_doubted: before.is_some_and(|before| Standing::of(before).doubt.is_some()),
            is_image: entry.answer.media_type.as_str().starts_with("image/"),
            passages: Vec::new(),
            left_out: 0,
            folds: Vec::new(),
            more_folds: 0,
        }
    }

    fn edited(&self, page: &'a Edit<'a>) -> Row<'a> {
        let passages = fitting(&page.passages);
        let folds = page.folds.iter().take(MOST_FOLDS_NAMED_FOR_A_PAGE);
        let row = self.row(page.change);
        let language = self.update.language;
        let unread = (page.flaw).map(|flaw| {
            language.say(
                "document.unreadable",
                &json!({ "cause": flaw.cause(language) }),
            )
        });
        let notes = Vec::from_iter(row.note.iter().cloned().chain(unread));
        Row {
            note: (!notes.is_empty()).then(|| notes.join(". ")),
            left_out: page.left_out + page.passages.len() - passages.len(),
            passages,
            folds: folds.map(|index| index + 1).collect(),
            more_folds: page.folds.len().saturating_sub(MOST_FOLDS_NAMED_FOR_A_PAGE),
            ..row
        }
    }

    fn fold(&self, index: usize, fold: &'a Fold) -> FoldView<'a> {
        let passages = fitting(&fold.passages);
        let named = fold.pages.iter().take(MOST_PAGES_NAMED_IN_A_FOLD);
        let pages = self.findings.all_edits;
        FoldView {
            number: index + 1,
            left_out: fold.passages.len() - passages.len(),
            passages,
            varies: fold.varies,
            count: fold.pages.len(),
            pages: named.map(|&page| self.row(pages[page].change)).collect(),
        }
    }
}

/// As many of these passages as one item has room for.
fn fitting(passages: &[Passage]) -> Vec<&Passage> {
    let mut size = 0;
    let fitting = passages.iter().take_while(|passage| {
        size += passage.size();
        size <= MOST_TEXT_AN_ITEM
    });
    fitting.collect()
}

fn note(language: Language, change: &Change) -> Option<String> {
    let standing = Standing::of(&change.entry);
    let is_machinery = Purpose::of(&change.entry) == Purpose::Machinery;
    Some(match (&change.moved_from, standing.redirect()) {
        (Some(key), _) => Inference::qualify_in(
            language,
            change.inferred_from,
            language.say(
                "report.moved-from",
                &json!({ "from": readable(key.as_str()) }),
            ),
        ),
        _ if change.event == Event::Added && is_machinery => language.say("report.new", &json!({})),
        (_, Some(to)) => language.say("report.redirects", &json!({ "to": readable(to) })),
        _ => standing.absence.or(standing.doubt)?.phrase_in(language),
    })
}
