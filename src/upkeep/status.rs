//! What needs attention. A monitor asks often, so no change log or stored file is read.

use serde::Serialize;

use crate::address::SiteName;
use crate::error::Result;
use crate::format::{Interval, Time, layout};
use crate::history::worded_suspicion;
use crate::language::Language;
use crate::paths::shown_path;
use crate::store::{Archive, Site, exists, is_held};

/// How one site is doing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SiteStatus {
    /// The site's folder, or `None` for a problem of the whole archive.
    pub site: Option<SiteName>,
    /// The date of its newest snapshot, suspect or not.
    pub last: Option<Time>,
    /// All that needs attention, if anything does.
    pub problem: Option<String>,
}

impl Archive {
    /// The status of one site or of all. With `overdue`, each must have a crawl in that time that is not suspect.
    pub fn status(&self, site: Option<&str>, overdue: Option<Interval>) -> Result<Vec<SiteStatus>> {
        let mut names = self.site_names()?;
        if let Some(typed) = site {
            // A site that cannot be opened is still found by its folder's name.
            names.retain(|name| name.as_str() == typed.trim());
            if names.is_empty() {
                names.push(self.select_one(site)?.name().clone());
            }
        }
        let mut rows = Vec::from_iter(names.into_iter().map(|name| self.status_of(name, overdue)));
        if site.is_none() {
            let problem =
                (self.waiting_recording()).unwrap_or_else(|error| Some(error.to_string()));
            let (site, last) = (None, None);
            rows.extend(problem.is_some().then_some(SiteStatus {
                site,
                last,
                problem,
            }));
        }
        Ok(rows)
    }

    fn status_of(&self, name: SiteName, overdue: Option<Interval>) -> SiteStatus {
        let (mut last, mut problems) = (None, Vec::new());
        let looked = self.site(&name).and_then(|site| {
            last = site.newest().map(|newest| newest.id.time());
            let folder = site.folder();
            let is_staged = || exists(&folder.join(layout::STAGING));
            // Twice, since a running import may end between the first look and that at its lock.
            if is_staged()? && !is_held(self, &folder.join(layout::LOCK))? && is_staged()? {
                problems.push(
                    "an import is unfinished. `simarc reindex` finishes it or clears it away"
                        .to_owned(),
                );
            }
            check_snapshots(&site, overdue, &mut problems)
        });
        problems.extend(
            looked
                .err()
                .map(|error| format!("the site cannot be read: {error}")),
        );
        SiteStatus {
            site: Some(name),
            last,
            problem: (!problems.is_empty()).then(|| problems.join("; ")),
        }
    }

    /// What a running recorder has yet to import is no problem, but what it has set aside is.
    fn waiting_recording(&self) -> Result<Option<String>> {
        let mut waiting = Self::waiting_recordings(self.root())?;
        let lock = self.root().join(layout::RECORDING).join("lock");
        if !waiting.is_empty() && is_held(self, &lock)? {
            let is_aside = |name: &str| {
                ["refused-", "damaged-"]
                    .iter()
                    .any(|why| name.starts_with(why))
            };
            waiting.retain(|path| {
                path.file_name()
                    .is_some_and(|name| is_aside(&name.to_string_lossy()))
            });
        }
        Ok(waiting.first().map(|path| {
            format!(
                "a recording is in no snapshot yet: {}. `simarc serve --record` takes it in, unless it was set aside",
                shown_path(path)
            )
        }))
    }
}

fn check_snapshots(
    site: &Site,
    overdue: Option<Interval>,
    problems: &mut Vec<String>,
) -> Result<()> {
    let Some(newest) = site.newest() else {
        return Ok(());
    };
    problems.extend(
        newest
            .suspect
            .as_ref()
            .map(|own| worded_suspicion(Language::ENGLISH, own)),
    );
    if newest.id.time() > Time::latest_possible() {
        problems.push(format!(
            "snapshot {} is in the future, and shuts out every crawl until then",
            newest.id
        ));
    }
    site.settings()?;
    for location in layout::required(newest.id) {
        if !exists(&site.folder().join(&location))? {
            problems.push(format!(
                "the site cannot be read: {location} is missing. Run `simarc verify`"
            ));
        }
    }
    if let Some(Interval(limit)) = overdue {
        let mut snapshots = site.ids().iter().rev().map(|&id| site.snapshot(id));
        let believed = snapshots.find(|own| !own.as_ref().is_ok_and(|own| own.suspect.is_some()));
        match believed.transpose()?.map(|own| own.finish()) {
            Some(time) if time.plus(limit.as_secs() as i64) >= Time::now() => {}
            Some(time) => problems.push(format!("overdue: no good crawl since {time}")),
            None => problems.push("overdue: no good crawl yet".to_owned()),
        }
    }
    Ok(())
}
