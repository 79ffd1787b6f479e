//! The older steps of a long life, which have a script and a page of their own.
//!
//! A shard keeps only a URL's last steps, so that a change costs the same however often the URL has
//! changed. Now and then the oldest of them are added to the ends of these two files.

use serde::{Deserialize, Serialize};

use super::life::Step;
use super::listing;
use super::names::{Name, Titles};
use super::state::out_of_date;
use super::templates::{Pages, json};
use crate::error::Result;
use crate::format::Digest;
use crate::store::Update;

/// A life of this many steps in a shard is cut down to the fewest.
pub(super) const MOST_STEPS: usize = 32;
const FEWEST_STEPS: usize = 4;
const SCRIPT_END: &str = "]}});\n";

/// What a shard knows of the steps that it no longer has.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Earlier {
    /// The path of the two files from `_viewer/urls/`, without their extensions.
    pub shard: String,
    pub steps: usize,
    /// That of the script, by which an older copy of it is told.
    length: usize,
    /// Whether the last of them had a doubt.
    pub was_doubted: bool,
    pub name: Option<Name>,
}

/// See [`Earlier::shard`].
pub(super) fn name_of_files(key: &str) -> String {
    // A folder on FAT32 holds only so many files.
    let digits = format!("{:.24}", Digest::of(key));
    format!("past/{}/{}", &digits[..1], &digits[1..])
}

impl Earlier {
    /// Takes the older steps out of `life`. Returns the titles that the address's name no longer has.
    pub fn take(
        &mut self,
        update: &Update<'_>,
        pages: &Pages<'_>,
        key: &str,
        life: &mut Vec<Step>,
    ) -> Result<Titles> {
        let steps = Vec::from_iter(life.drain(..life.len() - FEWEST_STEPS));
        // What remains has to be read without them.
        let first = &mut life[0];
        first.url = (first.url.take()).or_else(|| steps.iter().rev().find_map(|it| it.url.clone()));
        first.title =
            (first.title.take()).or_else(|| steps.iter().rev().find_map(|it| it.title.clone()));

        self.shard = name_of_files(key);
        self.append(update, pages, key, &steps)?;
        self.name = Name::after(self.name.as_ref(), &steps, 0);
        Ok(self.name.as_mut().map(Name::shorten).unwrap_or_default())
    }

    /// Writes the files anew if `change` says that it has altered the steps.
    pub fn alter(
        &mut self,
        update: &Update<'_>,
        pages: &Pages<'_>,
        key: &str,
        change: impl FnOnce(&mut [Step]) -> bool,
    ) -> Result<()> {
        let list = format!("[{}]", self.read(update, key)?);
        let mut steps: Vec<Step> =
            serde_json::from_str(&list).map_err(|_| out_of_date(update, &self.script()))?;
        if change(&mut steps) {
            (self.steps, self.was_doubted) = (0, false);
            self.append(update, pages, key, &steps)?;
        }
        Ok(())
    }

    pub fn page(&self) -> String {
        format!("_viewer/urls/{}.html", self.shard)
    }

    fn script(&self) -> String {
        format!("_viewer/urls/{}.js", self.shard)
    }

    fn script_start(&self, key: &str) -> String {
        format!(
            "SIM.table({},{{\"lives\":{{{}:[",
            json(&self.shard),
            json(&key)
        )
    }

    /// The steps as JSON, with commas between them.
    fn read(&self, update: &Update<'_>, key: &str) -> Result<String> {
        let script = update
            .files
            .read_derived(&self.script())?
            .unwrap_or_default();
        let steps = (str::from_utf8(&script).ok()).and_then(|script| {
            script
                .strip_prefix(&self.script_start(key))?
                .strip_suffix(SCRIPT_END)
        });
        (steps.filter(|_| script.len() == self.length))
            .map(str::to_owned)
            .ok_or_else(|| out_of_date(update, &self.script()))
    }

    fn append(
        &mut self,
        update: &Update<'_>,
        pages: &Pages<'_>,
        key: &str,
        steps: &[Step],
    ) -> Result<()> {
        let known = (self.steps > 0)
            .then(|| self.read(update, key))
            .transpose()?;
        let all = Vec::from_iter(known.into_iter().chain(steps.iter().map(json)));
        let script = [&*self.script_start(key), &all.join(","), SCRIPT_END].concat();
        update
            .files
            .write_derived(&self.script(), script.as_bytes())?;
        listing::append(update, pages, key, self, steps)?;
        (self.steps, self.length) = (self.steps + steps.len(), script.len());
        self.was_doubted = steps
            .last()
            .is_some_and(|last| last.standing.doubt.is_some());
        Ok(())
    }
}
