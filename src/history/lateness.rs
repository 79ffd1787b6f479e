//! Dates that lie long after a site's last crawl.

use serde_json::json;

use crate::address::parse_typed_url;
use crate::error::Result;
use crate::format::When;
use crate::language::say;
use crate::store::{Archive, Site};

/// In seconds. `FAR` in `sim/statements.js` is its twin in the viewer.
const LONG_AFTER: i64 = 30 * 24 * 60 * 60;

impl Archive {
    /// A warning for each site whose last crawl ended more than 30 days before `when` begins.
    ///
    /// With a `url`, only the site that answers for it counts, if any does.
    pub fn late_date_warnings(
        &self,
        url: Option<&str>,
        when: When,
        site: Option<&str>,
    ) -> Result<Vec<String>> {
        let sites = match url {
            _ if when == When::LATEST => Vec::new(),
            Some(url) => {
                let located = self.locate(&parse_typed_url(url)?, when, site);
                Vec::from_iter(located.map(|located| located.site))
            }
            None => self.select(site)?,
        };
        let warnings = sites.iter().map(|site| warning(site, when));
        warnings.filter_map(Result::transpose).collect()
    }
}

fn warning(site: &Site, when: When) -> Result<Option<String>> {
    // An earlier crawl may have ended later than the newest.
    for &id in site.ids().iter().rev() {
        if when.start() <= site.timing(id)?.finish().plus(LONG_AFTER) {
            return Ok(None);
        }
    }
    Ok(site.ids().last().map(|last| {
        let values = json!({ "site": site.name(), "last": last.time() });
        say("command.after-last", &values)
    }))
}
