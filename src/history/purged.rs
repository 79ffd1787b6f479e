//! What a reader is told of a URL that is missing because of the archivist.

use url::Url;

use super::Reason;
use crate::error::Result;
use crate::store::Site;

/// Why none of `sites` has `url`, if an amendment is why.
pub(crate) fn taken_out<'a>(
    sites: impl IntoIterator<Item = &'a Site>,
    url: &Url,
) -> Result<Option<Reason>> {
    let mut reason = None;
    for site in sites {
        let Some(newest) = site.newest() else {
            continue;
        };
        if (site.removals()?.iter()).any(|own| own.has(url, &newest.hosts)) {
            return Ok(Some(Reason::Removed));
        }
        let redactor = site.redactor()?;
        let is_marked = (redactor.0.iter()).any(|own| url.as_str().contains(&own.mark));
        if !redactor.is_empty() && (is_marked || redactor.text(url.as_str()).is_some()) {
            reason = Some(Reason::Redacted);
        }
    }
    Ok(reason)
}
