//! What a site remembers, and what an archive says of itself (rules L12 and L13).
//!
//! Each snapshot records the settings that it was made with. Once a site's settings have changed,
//! its settings file has all of them, so they hold whatever becomes of its newest snapshots.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::intent::discard_staging;
use super::{Archive, Site, SiteLock, if_found, lock_root, replace_file};
use crate::error::{AtPath, Error, Result};
use crate::format::{Settings, layout};
use crate::language::Language;
use crate::saved_text;

/// The archive's title, creator, description and language, by those names.
pub(crate) type About = BTreeMap<String, String>;

impl Site {
    /// What the next snapshot is made with.
    pub fn settings(&self) -> Result<Settings> {
        let recorded = || self.newest().map(|newest| newest.settings.clone());
        Ok(Self::changed_settings(self.folder())?
            .or_else(recorded)
            .unwrap_or_default())
    }

    /// The language of the archive around the site. None if the site was copied out of it.
    pub fn archive_language(&self) -> Result<Option<Language>> {
        let folder = self
            .draft
            .as_ref()
            .map_or(self.folder(), |it| it.old.folder());
        let folder = path::absolute(folder).reading(folder)?;
        match folder
            .parent()
            .filter(|root| root.join(layout::METADATA).is_dir())
        {
            Some(root) => language_at(root).map(Some),
            None => Ok(None),
        }
    }

    /// The settings file of the site in `folder`, if it has one.
    pub fn changed_settings(folder: &Path) -> Result<Option<Settings>> {
        read(&folder.join(layout::SETTINGS))
    }
}

impl SiteLock {
    /// Makes these the site's settings. It must have a snapshot, and no transaction under way.
    pub fn remember(&self, settings: &Settings) -> Result<()> {
        if self.site()?.settings()? == *settings {
            return Ok(());
        }
        self.write_settings(settings)
    }

    /// Makes sure that the settings stay as they are, whichever snapshot becomes the newest.
    pub fn pin_settings(&self) -> Result<()> {
        let site = self.site()?;
        let settings = site.settings()?;
        match (site.snapshots()?.iter()).all(|own| own.settings == settings) {
            true => Ok(()),
            false => self.write_settings(&settings),
        }
    }

    fn write_settings(&self, settings: &Settings) -> Result<()> {
        // What a crash leaves there is cleared away by the next writer.
        let staging = self.folder().join(layout::STAGING);
        fs::create_dir_all(&staging).writing(&staging)?;
        let written = write(self.folder(), &staging.join("settings.json"), settings);
        written.and(discard_staging(self.folder()))
    }
}

impl Archive {
    pub(crate) fn about(&self) -> Result<About> {
        match self.is_lone_site() {
            true => Ok(About::new()),
            false => Ok(read(&self.root().join(layout::SETTINGS))?.unwrap_or_default()),
        }
    }

    /// The language of all that a reader sees.
    pub(crate) fn language(&self) -> Result<Language> {
        match self.is_lone_site() {
            true => Ok(Language::ENGLISH),
            false => language_at(self.root()),
        }
    }

    pub(crate) fn change_about(&self, change: impl FnOnce(&mut About)) -> Result<()> {
        let _lock = lock_root(self)?;
        let old = self.about()?;
        let mut new = old.clone();
        change(&mut new);
        match new == old {
            true => Ok(()),
            false => write(self.root(), &self.root().join(layout::NEW_FILE), &new),
        }
    }
}

fn language_at(root: &Path) -> Result<Language> {
    let path = root.join(layout::SETTINGS);
    let Some(code) = read::<About>(&path)?.and_then(|mut about| about.remove("language")) else {
        return Ok(Language::ENGLISH);
    };
    Language::named(&code).ok_or_else(|| {
        let why = format!(
            "names the language {code:?}, which this simarc lacks. \
             Choose another with `simarc settings language=en`"
        );
        Error::unusable_archive(&path, why)
    })
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let json = if_found(saved_text::read(path)).reading(path)?;
    let parsed = json.map(|json| serde_json::from_str(&json)).transpose();
    parsed.map_err(|cause| {
        let why = format!("is damaged: {cause}. Correct it, or delete it and set its values again");
        Error::unusable_archive(path, why)
    })
}

fn write(folder: &Path, temporary: &Path, value: &impl Serialize) -> Result<()> {
    let path = folder.join(layout::SETTINGS);
    replace_file(&path, temporary, &content_of(value).writing(&path)?)
}

pub(super) fn content_of(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(value)? + "\n").into_bytes())
}
