//! What a site keeps out of later imports, handed on to the copy that a rebuild makes of it.

use super::correction::Recast;
use crate::error::Result;
use crate::format::{Action, Amendment, DroppedCrawl, Snapshot};
use crate::import::run::Run;
use crate::store::Site;

/// Logs the drops, removals and redactions of `old` in its copy, if that has no snapshot yet and
/// `may_write`. Warns of those that the copy has to do without.
pub(in crate::import) fn inherit(run: &Run<'_>, old: &Site, may_write: bool) -> Result<()> {
    let mut copy = run.archive.site(old.name())?;
    if let Some(host) = old.newest().and_then(|own| own.hosts.iter().next()) {
        copy = run.archive.site_of(host)?.unwrap_or(copy);
    }
    let known = copy.amendments()?;
    let mut lacking = in_force(old)?;
    lacking.retain(|own| known.iter().all(|known| known.action != own.action));
    // A purge would destroy what a site with a history of its own has kept.
    if may_write && copy.ids().is_empty() {
        for Amendment { action, reason, .. } in lacking {
            let plan = |_: &Site| Ok(Some(Recast::new(action, 0)));
            super::amend(run, copy.name(), &reason, plan, &mut Vec::new())?;
        }
    } else if !lacking.is_empty() && !run.options.dry_run {
        run.monitor.warn(&format!(
            "what was dropped, removed or redacted in {} stays out of this copy, but not out of crawls that are \
             imported into it. Repeat those amendments after such an import",
            old.name()
        ));
    }
    Ok(())
}

/// The amendments that keep something out.
fn in_force(site: &Site) -> Result<Vec<Amendment>> {
    let (snapshots, mut amendments) = (site.snapshots()?, site.amendments()?);
    // It may have been restored, or be one piece of a crawl whose others stayed.
    let is_present = |crawl: &DroppedCrawl| {
        let has = |own: &Snapshot| {
            (own.start, own.end) == (crawl.start, crawl.end)
                || (own.sources.iter()).any(|source| crawl.sources.contains(source))
        };
        snapshots.iter().any(has)
    };
    amendments.retain_mut(|own| match &mut own.action {
        Action::Drop { crawls } => {
            crawls.retain(|crawl| !is_present(crawl));
            !crawls.is_empty()
        }
        action => action.purges(),
    });
    Ok(amendments)
}
