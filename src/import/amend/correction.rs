//! What each correction does to a site's snapshots.

use super::misfiled;
use super::purge::Purging;
use super::retelling::Retelling;
use crate::address::SiteName;
use crate::error::{Error, Result};
use crate::format::{Action, DroppedCrawl, Sign, Snapshot, SnapshotId, Suspicion, Time, When};
use crate::import::run::Run;
use crate::snapshot::{Belief, Share};
use crate::store::{Archive, Histories, Site};

/// A correction to a site's record. Each [`When`] must hold exactly one of its snapshots.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Correction {
    /// Takes a snapshot out, as if its crawl had never been imported. Later imports leave it out.
    Drop(When),
    /// Takes all of a site's snapshots out.
    DropSite,
    /// Brings back the snapshots of this period that were dropped.
    Restore(When),
    /// Gives a snapshot another date, at which all its captures then count as made.
    Redate(When, Time),
    /// Believes a suspect crawl.
    Trust(When),
    /// Makes a crawl suspect.
    Distrust(When),
    /// Judges the whole history again, by today's rules and the site's settings.
    Rejudge,
    /// As [`Archive::remove_urls`]. What is left is told to the monitor.
    Remove(String),
    /// As [`Archive::redact_text`]. What is left is told to the monitor.
    Redact(String),
}

/// How a site's snapshots are to be made again.
pub(super) struct Recast {
    pub action: Action,
    /// How many of the first snapshots stay as they are.
    pub untouched: usize,
    /// These go in among the others.
    newcomers: Vec<Share>,
    pub purging: Purging,
}

impl Correction {
    pub(super) fn sites(&self, archive: &Archive, named: Option<&str>) -> Result<Vec<SiteName>> {
        let sites = match (self, named) {
            (Self::Rejudge, _) => archive.select(named)?,
            (Self::DropSite, None) => return Err(refusal("name the site to drop, with --site")),
            // A site that was dropped whole has no snapshot to be found by.
            (Self::Restore(_), None) if archive.site_names()?.len() == 1 => {
                return archive.site_names();
            }
            _ => vec![archive.select_one(named)?],
        };
        Ok(sites.iter().map(|site| site.name().clone()).collect())
    }

    pub(super) fn recast(&self, site: &Site) -> Result<Recast> {
        let from = |id: SnapshotId, action| {
            Recast::new(action, site.ids().partition_point(|own| *own < id))
        };
        let whole = |action| Recast::new(action, 0);
        if site.ids().is_empty() && !matches!(self, Self::Restore(_)) {
            return Err(refusal(format!("{} has no snapshot", site.name())));
        }
        Ok(match *self {
            Self::Drop(when) => {
                let snapshot = the_one(site, when)?;
                from(
                    snapshot.id,
                    Action::Drop {
                        crawls: vec![dropped(snapshot)],
                    },
                )
            }
            Self::DropSite => whole(Action::Drop {
                crawls: site.snapshots()?.into_iter().map(dropped).collect(),
            }),
            Self::Restore(when) => restoring(site, when)?,
            Self::Redate(when, date) => {
                let id = the_one(site, when)?.id;
                let shares = Retelling::of(site, site.ids_up_to(id), id).next();
                let mut share = shares
                    .unwrap_or_else(|| Err(refusal("it has no snapshot")))?
                    .1;
                (share.date, share.dated) = (Some(date), true);
                let mut recast = Recast::inserting(site, vec![share])?;
                recast.untouched = recast.untouched.min(site.ids_up_to(id).len() - 1);
                Recast {
                    action: Action::Redate { id, date },
                    ..recast
                }
            }
            Self::Trust(when) => match the_one(site, when)? {
                Snapshot {
                    id,
                    suspect: Some(_),
                    ..
                } => from(id, Action::Trust { id }),
                Snapshot { id, .. } => {
                    return Err(refusal(format!("snapshot {id} is not suspect")));
                }
            },
            Self::Distrust(when) => match the_one(site, when)? {
                Snapshot {
                    id, suspect: None, ..
                } => from(id, Action::Distrust { id }),
                Snapshot { id, .. } => {
                    return Err(refusal(format!("snapshot {id} is suspect already")));
                }
            },
            Self::Rejudge => whole(Action::Rejudge),
            Self::Remove(_) | Self::Redact(_) => unreachable!("a purge makes its own plan"),
        })
    }
}

impl Recast {
    pub fn new(action: Action, untouched: usize) -> Self {
        Self {
            action,
            untouched,
            newcomers: Vec::new(),
            purging: Purging::default(),
        }
    }

    pub fn inserting(site: &Site, mut newcomers: Vec<Share>) -> Result<Self> {
        newcomers.sort_by_key(Share::time);
        let earliest = newcomers.first().map_or(Time::MAX, Share::time);
        let snapshots = site.snapshots()?;
        let untouched = snapshots
            .iter()
            .take_while(|own| own.id.time() < earliest && own.finish() <= earliest)
            .count();
        // A crawl from before the site's first is made as that one was.
        if let Some(first) = snapshots.first().filter(|first| earliest < first.id.time()) {
            for share in newcomers
                .iter_mut()
                .filter(|share| !share.settings.is_whole)
            {
                share.settings.build_on(first.settings.clone());
            }
        }
        let dates = newcomers.iter().map(Share::time).collect();
        Ok(Self {
            newcomers,
            ..Self::new(Action::Insert { dates }, untouched)
        })
    }

    pub fn is_insertion(&self) -> bool {
        matches!(self.action, Action::Insert { .. })
    }

    /// The shares of the new snapshots: the newcomers, and then the others in order of date. What
    /// belongs to other sites goes to `strays`.
    pub fn shares<'a>(
        self,
        site: &'a Site,
        run: &'a Run<'_>,
        strays: &'a mut Vec<Share>,
    ) -> (Vec<Share>, impl Iterator<Item = Result<Share>> + 'a) {
        let Self {
            action,
            untouched,
            newcomers,
            purging,
        } = self;
        let from = site.ids().get(untouched).copied();
        let retold = from.into_iter().flat_map({
            let is_rejudged = action == Action::Rejudge;
            let is_purge = action.purges();
            move |from| {
                Retelling::of(site, site.ids(), from)
                    .afresh(is_rejudged)
                    .settled(is_purge)
            }
        });
        let mut correct = move |id: SnapshotId, mut share: Share| {
            match action {
                Action::Drop { ref crawls } if crawls.iter().any(|own| own.id == id) => {
                    return Ok(None);
                }
                Action::Redate { id: own, .. } if own == id => return Ok(None),
                Action::Trust { id: own } if own == id => share.belief = Belief::Trusted,
                Action::Distrust { id: own } if own == id => {
                    share.belief = Belief::Suspect(distrusted())
                }
                Action::Remove(_) => (share.settings.added.exclude)
                    .retain(|own| Some(own) != purging.withdrawn.as_ref()),
                Action::Rejudge => {
                    // An exclusion holds from the day that it was given.
                    let exclude = std::mem::take(&mut share.settings.added.exclude);
                    share.settings = site.settings()?.into();
                    (share.settings.added.exclude, share.settings.is_whole) = (exclude, true);
                    let is_format_1 = site.snapshot(id)?.format == 1;
                    strays.extend(misfiled::take_out(&mut share, is_format_1, run)?);
                }
                _ => {}
            }
            Ok(Some(share))
        };
        let shares = retold.filter_map(move |retold| {
            retold
                .and_then(|(id, share)| correct(id, share))
                .transpose()
        });
        (newcomers, shares)
    }
}

/// The one snapshot whose date lies in the period.
fn the_one(site: &Site, when: When) -> Result<Snapshot> {
    let within = |id: &&SnapshotId| (when.start()..=when.end()).contains(&id.time());
    let ids = match when {
        When::LATEST => Vec::from_iter(site.ids().last()),
        _ => Vec::from_iter(site.ids().iter().filter(within)),
    };
    let (name, period) = (
        site.name(),
        format!("from {} to {}", when.start(), when.end()),
    );
    match ids[..] {
        [&id] => site.snapshot(id),
        [] => Err(refusal(format!(
            "{name} has no snapshot {period}. `simarc list` shows those that it has"
        ))),
        _ => Err(refusal(format!(
            "{name} has {} snapshots {period}. Name one by its id, such as {}",
            ids.len(),
            ids[0]
        ))),
    }
}

fn restoring(site: &Site, when: When) -> Result<Recast> {
    let (histories, snapshots) = (Histories::of(site)?, site.snapshots()?);
    let (mut ids, mut shares) = (Vec::new(), Vec::new());
    for amendment in site.amendments()?.into_iter().rev() {
        let Action::Drop { crawls } = &amendment.action else {
            continue;
        };
        for crawl in crawls {
            let is_back =
                |own: &Snapshot| (own.start, &own.sources) == (crawl.start, &crawl.sources);
            let is_wanted =
                when == When::LATEST || (when.start()..=when.end()).contains(&crawl.id.time());
            if !is_wanted || ids.contains(&crawl.id) || snapshots.iter().any(is_back) {
                continue;
            }
            let replaced = amendment.replaced.iter().find(|own| own.id == crawl.id);
            let chain = replaced
                .map(|own| histories.under(own.seal))
                .transpose()?
                .flatten();
            let gone = || {
                refusal(format!(
                    "snapshot {} is no longer kept. Import its crawl again, with --insert and --date",
                    crawl.id
                ))
            };
            let retold = Retelling::along(chain.ok_or_else(gone)?, crawl.id).next();
            let mut share = retold.ok_or_else(gone)??.1;
            for (body, bytes) in share.bodies_mut() {
                *bytes = histories.bytes(body).ok_or_else(gone)?;
            }
            ids.push(crawl.id);
            shares.push(share);
        }
    }
    if ids.is_empty() {
        let (name, start, end) = (site.name(), when.start(), when.end());
        return Err(refusal(format!(
            "{name} has no dropped snapshot from {start} to {end}"
        )));
    }
    ids.sort_unstable();
    Ok(Recast {
        action: Action::Restore { ids },
        ..Recast::inserting(site, shares)?
    })
}

fn dropped(snapshot: Snapshot) -> DroppedCrawl {
    DroppedCrawl {
        id: snapshot.id,
        start: snapshot.start,
        end: snapshot.end,
        sources: snapshot.sources,
    }
}

fn distrusted() -> Suspicion {
    Suspicion {
        sign: Sign::Distrusted,
        pages: 0,
        known: 0,
        url: String::new(),
        status: 0,
        shown: String::new(),
    }
}

fn refusal(why: impl Into<String>) -> Error {
    Error::CannotAmend(why.into())
}
