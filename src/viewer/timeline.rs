//! A site's start page: its snapshots, newest first, and how much each changed.
//!
//! Snapshots are listed in runs of a hundred. A full run gets its page once, so the start page
//! costs the same however old the site is.

use std::sync::Arc;

use minijinja::context;
use minijinja::value::Serde;
use serde::{Deserialize, Serialize};

use super::chart::{Chart, Point};
use super::life::link_to;
use super::report::{Findings, Tally};
use super::templates::{Pages, snapshot_name};
use crate::error::Result;
use crate::format::{
    Amendment, Coverage, Digest, Entry, HOME_FACT, LinkMode, Snapshot, SnapshotId, layout,
    redirect_chain,
};
use crate::history::{worded_amendment, worded_suspicion};
use crate::store::Update;

const RUN: usize = 100;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Timeline {
    /// One for each snapshot, oldest first.
    points: Vec<Point>,
    /// The last run's worth.
    recent: Vec<Summary>,
}

/// One snapshot's line in the timeline.
#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    pub id: SnapshotId,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    partial: bool,
    /// Why the crawl is not believed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspect: Option<String>,
    seal: Digest,
    /// The link from the site's folder to its home page on this date.
    home: Option<String>,
    pub tally: Tally,
    headlines: Vec<String>,
    /// How many further things were edited, added, deleted or moved.
    more: usize,
}

impl Summary {
    pub fn of(update: &Update<'_>, findings: &Findings<'_>) -> Self {
        let (id, headlines) = (update.snapshot.id, findings.headlines());
        Self {
            id,
            name: snapshot_name(update.language, update.site.ids(), id),
            label: update.snapshot.label.clone(),
            partial: update.snapshot.coverage == Coverage::Partial,
            suspect: update
                .snapshot
                .suspect
                .as_ref()
                .map(|own| worded_suspicion(update.language, own)),
            seal: update.seal,
            home: home(update).and_then(|entry| link_to(entry, id, update.catalogue)),
            tally: findings.tally,
            more: findings.newsworthy() - headlines.len(),
            headlines,
        }
    }
}

/// The page that the latest recordings name, since `/` may lead to a sign-in form.
fn recorded_home<'a>(update: &Update<'a>) -> Option<&'a Arc<Entry>> {
    let newest_first = update.snapshots.iter().rev();
    let recordings = newest_first.take_while(|own| own.is_recording());
    let keys = recordings.filter_map(|own| {
        update
            .snapshot
            .hosts
            .key_of_recorded(own.meta.get(HOME_FACT)?)
    });
    (keys.filter_map(|key| update.catalogue.get(&key))).find(|entry| entry.file().is_some())
}

/// The page that a recording names, or else that at `/`, where a crawl began, or else the site's first page.
fn home<'a>(update: &Update<'a>) -> Option<&'a Arc<Entry>> {
    let (catalogue, hosts) = (update.catalogue, &update.snapshot.hosts);
    let is_page = |entry: &&Arc<Entry>| entry.file().is_some() && entry.answer.media_type.is_page();
    let landing = |start: &'a Arc<Entry>| {
        let next = |entry: &&Arc<Entry>| catalogue.get(&hosts.key_of_recorded(entry.redirect()?)?);
        redirect_chain(start, next).find(is_page)
    };
    let top = (catalogue.first_key_value()).filter(|(key, _)| key.as_str() == "/");
    let newest_first = update
        .snapshots
        .iter()
        .rev()
        .filter(|own| own.suspect.is_none());
    let is_partial = |snapshot: &&Snapshot| snapshot.coverage == Coverage::Partial;
    let whole = newest_first.clone().filter(|own| !is_partial(own));
    let seeds = (whole.chain(newest_first.filter(is_partial))).flat_map(|snapshot| &snapshot.seeds);
    let starts = top.map(|(_, entry)| entry).into_iter();
    let mut starts = starts.chain(seeds.filter_map(|seed| catalogue.get(seed)));
    recorded_home(update)
        .or_else(|| starts.find_map(landing))
        .or_else(|| catalogue.values().find(is_page))
}

/// What the start page's form opens if it is given no address. None stands for `/`.
fn home_url<'a>(update: &Update<'a>) -> Option<&'a str> {
    let root = update.catalogue.first_key_value();
    let has_root = root.is_some_and(|(key, entry)| key.as_str() == "/" && entry.stands());
    let is_elsewhere = recorded_home(update).is_some_and(|entry| entry.key.as_str() != "/");
    Some(
        &*home(update)
            .filter(|_| is_elsewhere || !has_root)?
            .answer
            .url,
    )
}

impl Timeline {
    pub fn ids(&self) -> impl Iterator<Item = &SnapshotId> {
        self.points.iter().map(Point::id)
    }

    /// Takes in the newest snapshot, and writes the pages that show it.
    pub fn add(&mut self, update: &Update<'_>, pages: &Pages<'_>, summary: Summary) -> Result<()> {
        self.points.push(Point::of(&summary));
        self.recent.push(summary);
        self.recent.drain(..self.recent.len().saturating_sub(RUN));
        if self.points.len().is_multiple_of(RUN) {
            let location = format!("_viewer/timeline/{}.html", self.points.len() / RUN);
            let first = self.points[0].id().time().unix();
            let context = context! { snapshots => Serde(&self.recent), first };
            pages.write(&location, "timeline.html", context)?;
        }
        match update.is_passing {
            true => Ok(()),
            false => write_start_page(update, pages, self),
        }
    }
}

fn write_start_page(update: &Update<'_>, pages: &Pages<'_>, timeline: &Timeline) -> Result<()> {
    let (all, ids) = (&timeline.points, update.site.ids());
    let name = |point: &Point| snapshot_name(update.language, ids, *point.id());
    let told = |own: Amendment| {
        (
            own.number,
            worded_amendment(update.language, &own.action),
            own.reason,
            own.replaced,
        )
    };
    let amendments = Vec::from_iter(update.site.amendments()?.into_iter().map(told));
    let runs = all.chunks_exact(RUN).filter(|_| all.len() > RUN);
    let runs: Vec<_> = (runs.map(|run| (name(&run[0]), name(&run[RUN - 1])))).collect();
    let finishes = update.snapshots.iter().map(Snapshot::finish);
    let finish = finishes.max().unwrap_or(update.snapshot.finish());
    let context = context! {
        snapshots => Serde(&timeline.recent),
        count => all.len(),
        amendments => Serde(amendments),
        home => home_url(update),
        first => all.first().map(|first| first.id().time().unix()),
        today => finish.to_utc().date_naive().to_string(),
        runs => Serde(runs),
        chart => Serde(Chart::of(update.language, all, &name)),
        plain => update.snapshot.settings.plain,
        exact => update.snapshot.settings.links == LinkMode::Exact,
    };
    pages.write(layout::START_PAGE, "site.html", context)
}
