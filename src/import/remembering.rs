//! Keeps an import's options from being lost where its sources make no snapshot.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::report::ImportReport;
use super::run::Run;
use crate::address::SiteName;
use crate::error::Result;
use crate::mutex::locked;
use crate::snapshot::Overrides;
use crate::store::{About, SiteLock};

/// What an import has come across, apart from new snapshots.
#[derive(Default)]
pub(super) struct Met {
    /// Those that had a source already, or got nothing new from it.
    sites: Mutex<BTreeSet<SiteName>>,
    /// What the archives among the sources say of themselves. The first to say a thing wins.
    about: Mutex<About>,
}

impl Met {
    pub fn site(&self, name: &SiteName) {
        locked(&self.sites).insert(name.clone());
    }

    pub fn archive(&self, about: About) {
        fill_in(&mut locked(&self.about), about);
    }
}

fn fill_in(about: &mut About, more: About) {
    for (key, value) in more {
        about.entry(key).or_insert(value);
    }
}

/// The sites that the import was about: those of its sources, and those that it names.
pub(super) fn sites_concerned(run: &Run<'_>, report: &ImportReport) -> Result<BTreeSet<SiteName>> {
    let mut sites = locked(&run.met.sites).clone();
    sites.extend(report.snapshots.iter().map(|added| added.site.clone()));
    for named in run.named.iter().filter(|_| report.refused.is_empty()) {
        let site = (run.archive).site_of(named.continues.as_ref().unwrap_or(&named.host))?;
        sites.extend(site.map(|site| site.name().clone()));
    }
    Ok(sites)
}

/// Has each site concerned remember the options, and gives the archive the title of those rebuilt.
pub(super) fn remember(run: &Run<'_>, report: &mut ImportReport) -> Result<()> {
    let about = std::mem::take(&mut *locked(&run.met.about));
    if !about.is_empty() && !report.snapshots.is_empty() {
        run.archive.change_about(|own| fill_in(own, about))?;
    }
    let asked = run.options.overrides();
    if asked == Overrides::default() {
        return Ok(());
    }
    let sites = sites_concerned(run, report)?;
    report.options_unused = sites.is_empty();
    for name in sites {
        let site = run.archive.site(&name)?;
        let settings = site.settings()?;
        if site.newest().is_some() && asked.applied_to(settings.clone()) != settings {
            let lock = SiteLock::wait_for(&run.archive, &name, run.monitor)?;
            lock.remember(&asked.applied_to(lock.site()?.settings()?))?;
            report.settings_changed.push(name);
        }
    }
    Ok(())
}
