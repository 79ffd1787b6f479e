//! The `file:` addresses that open an archive in a browser.

use std::path::Path;

use url::Url;

use super::{Moment, Version};
use crate::error::{AtPath, Error, Result};
use crate::format::{When, layout};
use crate::store::{Archive, Site};

impl Version {
    /// The `file:` address of this version, pinned so that its links stay on the date.
    pub fn address(&self) -> Result<String> {
        let mut address = file_url(&self.info.file)?;
        address.set_query(Some(&format!("sim={}", pin(&self.site, self.when))));
        if self.entry.key.directory_twin().is_some() {
            // The file may have been made for `dir/`, and name that URL.
            address
                .query_pairs_mut()
                .append_pair("sim-url", &self.info.url);
        }
        Ok(address.into())
    }
}

impl Archive {
    /// The `file:` address of the archive's start page, or of a site's. With a date, it is that of
    /// the site's home page then.
    pub fn start_address(&self, site: Option<&str>, when: Option<When>) -> Result<String> {
        if site.is_none() && when.is_none() {
            return Ok(file_url(&self.start_page())?.into());
        }
        let site = self.select_one(site)?;
        let dated = when.map(|when| self.select_at(Some(site.name().as_str()), when));
        let when = when.unwrap_or(When::LATEST);
        for (site, id) in dated.transpose()?.unwrap_or_default() {
            // A partial crawl may have begun anywhere.
            for &earlier in site.ids_up_to(id) {
                for seed in site.snapshot(earlier)?.seeds {
                    let Some(entry) = site.entry_at(&seed, id)? else {
                        continue;
                    };
                    match self.version(&entry.answer.url, when, Some(site.name().as_str())) {
                        Err(Error::NotFound(_)) => {}
                        found => return found?.address(),
                    }
                }
            }
        }
        Ok(file_url(&site.folder().join(layout::START_PAGE))?.into())
    }
}

/// The value of `?sim=` that means `when` to the site's viewer (rule V4).
pub(crate) fn pin(site: &Site, when: When) -> String {
    match site.id_at(when) {
        Some(id) if Moment::of(site, when).names(id) => id.to_string(),
        // A period that only ends on an id is not that snapshot.
        Some(id) if id.time() == when.end() => format!("{id}.5"),
        _ => when.end().unix().to_string(),
    }
}

pub(crate) fn file_url(path: &Path) -> Result<Url> {
    let absolute = std::path::absolute(path).reading(path)?;
    Url::from_file_path(absolute)
        .map_err(|()| Error::unusable_archive(path, "has no file: address"))
}
