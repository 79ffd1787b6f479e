//! The arguments that name one URL at one date.

use simarc::{Archive, Result, Version, When};

use crate::console::Console;

#[derive(Debug, clap::Args)]
pub struct Target {
    /// The address, with or without http://
    pub url: String,

    /// The date
    #[arg(long, value_name = "WHEN", default_value = "latest")]
    pub at: When,

    /// The site to ask, where several have the URL
    #[arg(long, value_name = "HOST")]
    pub site: Option<String>,
}

impl Target {
    pub fn archive(&self, console: &Console) -> Result<Archive> {
        console.open_at(Some(&self.url), self.at, self.site.as_deref())
    }

    pub fn version(&self, console: &Console) -> Result<Version> {
        self.version_by(Archive::version, console)
    }

    pub fn version_by(
        &self,
        find: fn(&Archive, &str, When, Option<&str>) -> Result<Version>,
        console: &Console,
    ) -> Result<Version> {
        let version = find(
            &self.archive(console)?,
            &self.url,
            self.at,
            self.site.as_deref(),
        )?;
        self.warn_of_caveats(&version, console);
        Ok(version)
    }

    /// Says whatever keeps a version from being plainly what the URL showed at the date.
    fn warn_of_caveats(&self, version: &Version, console: &Console) {
        let file = &version.info;
        if version.redirected {
            console.warn(format!("{} led to {}", self.url, file.url));
        }
        if file.captured > self.at.end() {
            console.warn(format!(
                "the snapshot of {} captured this file on {}, after {}",
                version.snapshot.time(),
                file.captured,
                self.at
            ));
        }
        for warning in version.warnings() {
            console.warn(warning);
        }
    }
}
