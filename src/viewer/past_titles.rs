//! The titles that names have lost, in volumes that only grow at their ends.

use std::collections::BTreeMap;

use minijinja::context;
use minijinja::value::Serde;

use super::earlier::name_of_files;
use super::names::{GREATEST_WEIGHT, Group, SCRIPT_START, Titles, is_listed};
use super::state::out_of_date;
use super::templates::{Pages, json};
use crate::error::Result;
use crate::store::Update;

type Line = (String, Titles);

/// Adds to the last of `count` volumes. Each is a script, and a page for readers without scripts.
pub(super) fn add(
    update: &Update<'_>,
    pages: &Pages<'_>,
    count: &mut usize,
    mut lost: Vec<Line>,
) -> Result<()> {
    lost.retain(|(key, titles)| is_listed(key) && !titles.is_empty());
    if lost.is_empty() {
        return Ok(());
    }
    let location = |number: usize, kind: &str| format!("_viewer/urls/titles-past-{number}.{kind}");
    let mut lines = Vec::new();
    if *count > 0 {
        let last = location(*count, "js");
        let script = update.files.read_derived(&last)?.unwrap_or_default();
        if script.len() < GREATEST_WEIGHT {
            lines = (script.strip_prefix(SCRIPT_START.as_bytes()))
                .and_then(|lines| serde_json::from_slice(lines).ok())
                .ok_or_else(|| out_of_date(update, &last))?;
        }
    }
    *count += usize::from(lines.is_empty());
    lines.append(&mut lost);
    let script = format!("{SCRIPT_START}{}\n", json(&lines));
    (update.files).write_derived(&location(*count, "js"), script.as_bytes())?;

    let mut by_key = BTreeMap::<String, Titles>::new();
    for (key, titles) in lines {
        by_key.entry(key).or_default().extend(titles);
    }
    let mut group = Group::new("page".into(), None);
    for (key, titles) in &by_key {
        group.add(format!("{}.html", name_of_files(key)), key, titles);
    }
    let context = context! { groups => Serde([group]) };
    pages.write(&location(*count, "html"), "titles.html", context)
}
