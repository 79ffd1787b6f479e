//! Every title that each address has had, in a few volumes, for finding a page without its address.
//!
//! A volume is a script for the filter and a page for readers without scripts. It changes only when
//! an address comes, goes, gets another title or passes to another shard.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use minijinja::context;
use minijinja::value::Serde;
use serde::{Deserialize, Serialize};

use super::life::Step;
use super::listing::{LONGEST_ADDRESS, LONGEST_BOUND, anchor};
use super::shards::{Range, Table};
use super::state::out_of_date;
use super::templates::{Pages, json, readable};
use crate::error::Result;
use crate::format::MediaType;
use crate::history::{Purpose, clip};
use crate::store::Update;

/// About 8,000 pages, in bytes of a volume's script.
pub(super) const GREATEST_WEIGHT: usize = 1 << 20;
const MOST_SECTIONS: usize = 40;
const FEWEST_PAGES_IN_A_SECTION: usize = 3;
/// How many titles a name keeps of the steps that have left its shard.
const EARLIER_TITLES: usize = 8;
pub(super) const SCRIPT_START: &str = "document.currentScript.names=";

/// The keys from `start` up to the next volume's start.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Volume {
    start: String,
    number: usize,
    /// Its first and last key, shortened.
    bounds: (String, String),
    pages: usize,
    documents: usize,
    /// The top folders that have most pages, and how many.
    sections: Vec<(String, usize)>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Page,
    Document,
    File,
    /// It never had a file, but led somewhere.
    Redirect,
}

/// Each change of an address's title, which is none while it has no file. A change has the snapshot and
/// delay of its step.
pub(super) type Titles = Vec<(i64, i64, Option<String>)>;

/// An address's kind, its shard and its titles. `Volume` in `pages/names.js` is the same.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Name(Kind, u32, Titles);

type Names = BTreeMap<String, Name>;

#[derive(Serialize)]
pub(super) struct Group<'a> {
    id: String,
    section: Option<&'a str>,
    /// A link, an address and its titles.
    rows: Vec<(String, String, Vec<&'a str>)>,
}

impl<'a> Group<'a> {
    pub fn new(id: String, section: Option<&'a str>) -> Self {
        let rows = Vec::new();
        Self { id, section, rows }
    }

    /// Each title comes once, newest first.
    pub fn add(&mut self, link: String, key: &str, changes: &'a Titles) {
        let titles = changes.iter().rev().filter_map(|(.., it)| it.as_deref());
        let titles = IndexSet::<&str>::from_iter(titles.filter(|title| !title.is_empty()));
        let address = clip(&readable(key), LONGEST_ADDRESS);
        self.rows.push((link, address, Vec::from_iter(titles)));
    }
}

impl Name {
    /// The name once `life` has followed on `before`. None for an address that only ever gave errors.
    pub fn after(before: Option<&Self>, life: &[Step], shard: u32) -> Option<Self> {
        let kind_of = |step: &Step| match Purpose::of_type(
            step.media_type.as_ref().unwrap_or(&MediaType::HTML),
        ) {
            Purpose::Page => Kind::Page,
            Purpose::Document => Kind::Document,
            Purpose::Media | Purpose::Machinery => Kind::File,
        };
        let leads_on = || life.iter().any(|step| step.standing.redirect().is_some());
        let kind = (life.iter().rfind(|step| step.folder.is_some()).map(kind_of))
            .or(before.map(|name| name.0))
            .or_else(|| leads_on().then_some(Kind::Redirect))?;
        let mut changes = before.map(|name| name.2.clone()).unwrap_or_default();
        let mut shown = before.and_then(|name| name.2.last()?.2.as_deref());
        let mut title = "";
        for step in life {
            title = step.title.as_deref().unwrap_or(title);
            let now = step.folder.map(|_| title);
            if now != shown {
                changes.push((step.at, step.delay, now.map(str::to_owned)));
                shown = now;
            }
        }
        Some(Self(kind, shard, changes))
    }

    /// Takes out all but the last few changes of title.
    pub fn shorten(&mut self) -> Titles {
        let excess = self.2.len().saturating_sub(EARLIER_TITLES);
        self.2.drain(..excess).collect()
    }

    fn weight(&self, key: &str) -> usize {
        let titles = (self.2.iter()).map(|(.., title)| 20 + title.as_ref().map_or(0, String::len));
        20 + key.len() + titles.sum::<usize>()
    }
}

/// Brings the volumes up to date with shards that were rewritten, which are in the order of their keys.
pub(super) fn update(
    update: &Update<'_>,
    pages: &Pages<'_>,
    volumes: &mut Vec<Volume>,
    rewritten: &[(Range, Table)],
) -> Result<()> {
    let mut fresh = Names::new();
    for (range, table) in rewritten {
        for (key, life) in table.lives.iter().filter(|(key, _)| is_listed(key)) {
            let before = table.earlier.get(key).and_then(|own| own.name.as_ref());
            fresh.extend(Name::after(before, life, range.number).map(|name| (key.clone(), name)));
        }
    }
    let is_first = volumes.is_empty();
    if is_first && !fresh.is_empty() {
        volumes.push(Volume {
            number: 1,
            ..Volume::default()
        });
    }
    // From the last, so that dividing one moves none that is still to do.
    for position in (0..volumes.len()).rev() {
        let Volume { start, number, .. } = volumes[position].clone();
        let own = fresh.split_off(&start);
        let mut names = match is_first || own.is_empty() {
            true => Names::new(),
            false => volumes[position].read(update)?,
        };
        if (own.iter()).all(|(key, name)| names.get(key) == Some(name)) {
            continue;
        }
        names.extend(own);
        for (start, part) in split_off_excess(&mut names) {
            let volume = Volume::write(update, pages, start, volumes.len() + 1, &part)?;
            volumes.insert(position + 1, volume);
        }
        volumes[position] = Volume::write(update, pages, start, number, &names)?;
    }
    Ok(())
}

/// A key with a fragment is an answer to a script, which no reader can open.
pub(super) fn is_listed(key: &str) -> bool {
    !key.contains('#')
}

/// If `names` are too many for a volume, takes out all but the first part. The last comes first.
fn split_off_excess(names: &mut Names) -> Vec<(String, Names)> {
    let total: usize = names.iter().map(|(key, name)| name.weight(key)).sum();
    let share = total.div_ceil(total.div_ceil(GREATEST_WEIGHT));
    let (mut starts, mut carried) = (Vec::new(), 0);
    for (key, name) in &*names {
        if carried >= share {
            starts.push(key.clone());
            carried = 0;
        }
        carried += name.weight(key);
    }
    let part = |start: String| {
        let part = names.split_off(&start);
        (start, part)
    };
    starts.into_iter().rev().map(part).collect()
}

/// The top folder of a key, or its host if that is not the site's.
fn section_of(key: &str) -> Option<&str> {
    let path = key.split('?').next()?;
    let start = if path.starts_with("//") { 2 } else { 1 };
    let end = start + path.get(start..)?.find('/')?;
    Some(&path[..=end]).filter(|section| section.len() <= LONGEST_BOUND)
}

fn largest_sections(names: &Names) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::<&str, usize>::new();
    let pages = names.iter().filter(|(_, name)| name.0 == Kind::Page);
    for section in pages.filter_map(|(key, _)| section_of(key)) {
        *counts.entry(section).or_default() += 1;
    }
    let large = (counts.into_iter()).filter(|(_, count)| *count >= FEWEST_PAGES_IN_A_SECTION);
    let mut sections = Vec::from_iter(large.map(|(section, count)| (section.to_owned(), count)));
    sections.sort_by_key(|(_, count)| Reverse(*count));
    sections.truncate(MOST_SECTIONS);
    sections.sort();
    sections
}

/// The pages that are in none of `sections`, then those of each, then the documents.
fn groups<'a>(names: &'a Names, sections: &'a [(String, usize)]) -> Vec<Group<'a>> {
    let mut groups = vec![Group::new("page".into(), None)];
    for (number, (section, _)) in (1..).zip(sections) {
        groups.push(Group::new(format!("s{number}"), Some(section.as_str())));
    }
    groups.push(Group::new("document".into(), None));
    for (key, name) in names {
        let section = section_of(key);
        let position = match name.0 {
            Kind::Page => (groups.iter().position(|it| it.section == section)).unwrap_or(0),
            Kind::Document => sections.len() + 1,
            Kind::File | Kind::Redirect => continue,
        };
        let link = format!("{}.html#{}", name.1, anchor(key));
        groups[position].add(link, key, &name.2);
    }
    groups
}

impl Volume {
    pub fn script(&self) -> String {
        format!("_viewer/urls/titles-{}.js", self.number)
    }

    fn read(&self, update: &Update<'_>) -> Result<Names> {
        let script = update.files.read_derived(&self.script())?;
        let names = script.as_deref().and_then(|script| {
            serde_json::from_slice(script.strip_prefix(SCRIPT_START.as_bytes())?).ok()
        });
        names.ok_or_else(|| out_of_date(update, &self.script()))
    }

    fn write(
        update: &Update<'_>,
        pages: &Pages<'_>,
        start: String,
        number: usize,
        names: &Names,
    ) -> Result<Self> {
        let count = |kind| names.values().filter(|name| name.0 == kind).count();
        let bound = |key: Option<&String>| clip(key.map_or("", String::as_str), LONGEST_BOUND);
        let volume = Self {
            start,
            number,
            bounds: (bound(names.keys().next()), bound(names.keys().next_back())),
            pages: count(Kind::Page),
            documents: count(Kind::Document),
            sections: largest_sections(names),
        };
        let script = format!("{SCRIPT_START}{}\n", json(names));
        (update.files).write_derived(&volume.script(), script.as_bytes())?;
        let groups = Serde(groups(names, &volume.sections));
        let context = context! { groups, bounds => Serde(&volume.bounds) };
        let location = format!("_viewer/urls/titles-{number}.html");
        pages.write(&location, "titles.html", context)?;
        Ok(volume)
    }
}
