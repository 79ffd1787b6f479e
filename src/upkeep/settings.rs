//! Settings as keys and values.

use serde::Serialize;

use crate::address::SiteName;
use crate::error::{Error, Result};
use crate::format::{LinkMode, Settings};
use crate::language::Language;
use crate::monitor::Monitor;
use crate::snapshot::{compile, root};
use crate::store::{About, Archive, SiteLock};

const ARCHIVE_KEYS: [&str; 4] = ["title", "creator", "description", "language"];
const SITE_KEYS: [&str; 6] = ["links", "plain", "search", "ignore", "exclude", "alert"];

/// One value. A list has one of these for each of its patterns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// The site's folder, or `None` for a setting of the whole archive.
    pub site: Option<SiteName>,
    /// Its name, such as `exclude`.
    pub key: &'static str,
    /// As [`SettingChange::Set`] takes it.
    pub value: String,
}

/// One change, by key and value.
///
/// A site has the lists `ignore`, `exclude` and `alert`, and `links`, `plain` and `search`. The
/// archive has `title`, `creator`, `description` and `language`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SettingChange {
    /// Sets a value, or adds a pattern to a list.
    Set(String, String),
    /// Withdraws one pattern or, with no value, goes back to the default.
    Unset(String, Option<String>),
}

impl SettingChange {
    fn key(&self) -> &str {
        let (Self::Set(key, _) | Self::Unset(key, _)) = self;
        key
    }

    fn apply_to_archive(&self, about: &mut About) {
        match self {
            Self::Set(key, value) if !value.trim().is_empty() => {
                about.insert(key.clone(), value.trim().to_owned())
            }
            _ => about.remove(self.key()),
        };
    }

    fn apply_to_site(&self, settings: &mut Settings) -> Result<()> {
        let value = match self {
            Self::Set(_, value) => Some(value.as_str()),
            Self::Unset(..) => None,
        };
        match self.key() {
            "ignore" => self.apply_to_list(&mut settings.ignore)?,
            "exclude" => self.apply_to_list(&mut settings.exclude)?,
            "alert" => self.apply_to_list(&mut settings.alert)?,
            "plain" => settings.plain = value.map_or(Ok(false), truth)?,
            "search" => settings.no_search = !value.map_or(Ok(true), truth)?,
            _ => {
                settings.links = match value {
                    None | Some("pinned") => LinkMode::Pinned,
                    Some("exact") => LinkMode::Exact,
                    Some(other) => return Err(Error::invalid(other, "pinned or exact")),
                }
            }
        }
        Ok(())
    }

    fn apply_to_list(&self, list: &mut Vec<String>) -> Result<()> {
        match self {
            Self::Set(_, pattern) if list.contains(pattern) => {}
            Self::Set(_, pattern) => {
                compile(std::slice::from_ref(pattern))?;
                list.push(pattern.clone());
            }
            Self::Unset(_, None) => list.clear(),
            Self::Unset(_, Some(pattern)) => list.retain(|own| own != pattern),
        }
        Ok(())
    }

    /// Refuses an unknown key or language, and withdrawing a value that is not among `present`.
    fn check(&self, present: &[Setting]) -> Result<()> {
        let keys = [&SITE_KEYS[..], &ARCHIVE_KEYS].concat();
        match self {
            _ if !keys.contains(&self.key()) => {
                let expected = format!("a setting. There are {}", keys.join(", "));
                Err(Error::invalid(self.key(), expected))
            }
            Self::Set(key, value) if key == "language" && Language::named(value).is_none() => {
                let codes = Vec::from_iter(Language::all().map(Language::code));
                let expected = format!("a language that simarc has: {}", codes.join(", "));
                Err(Error::invalid(value, expected))
            }
            Self::Unset(key, Some(value))
                if !(present.iter()).any(|own| own.key == key && own.value == *value) =>
            {
                Err(Error::NotFound(format!(
                    "{key}={value} is not set. `simarc settings` shows what is"
                )))
            }
            _ => Ok(()),
        }
    }
}

fn truth(typed: &str) -> Result<bool> {
    match typed {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err(Error::invalid(typed, "true or false")),
    }
}

impl Archive {
    /// The settings of one site or, with `None`, those of the archive and of every site.
    pub fn settings(&self, site: Option<&str>) -> Result<Vec<Setting>> {
        let mut rows = Vec::new();
        if site.is_none() {
            let mut about = self.about()?;
            about
                .entry("language".into())
                .or_insert(Language::ENGLISH.code().into());
            rows.extend(ARCHIVE_KEYS.into_iter().filter_map(|key| {
                let (site, value) = (None, about.remove(key)?);
                Some(Setting { site, key, value })
            }));
        }
        for site in self.select(site)? {
            let own = site.settings()?;
            let links = match own.links {
                LinkMode::Pinned => "pinned",
                LinkMode::Exact => "exact",
            };
            let single = [
                links.to_owned(),
                own.plain.to_string(),
                (!own.no_search).to_string(),
            ];
            let values = (single.map(|value| vec![value]).into_iter()).chain([
                own.ignore,
                own.exclude,
                own.alert,
            ]);
            for (key, values) in SITE_KEYS.into_iter().zip(values) {
                rows.extend(values.into_iter().map(|value| Setting {
                    site: Some(site.name().clone()),
                    key,
                    value,
                }));
            }
        }
        Ok(rows)
    }

    /// Makes the changes in order, or none if one is wrong. `site` is needed where there are several.
    ///
    /// A site's settings hold from its next snapshot on. Those that it has stay as they are.
    pub fn change_settings(
        &self,
        site: Option<&str>,
        changes: &[SettingChange],
        monitor: &dyn Monitor,
    ) -> Result<()> {
        Self::open_or_new(self.root())?;
        let present = self.settings(site)?;
        let (of_archive, of_site): (Vec<_>, Vec<_>) =
            (changes.iter()).partition(|change| ARCHIVE_KEYS.contains(&change.key()));
        if let (Some(change), Some(_)) = (of_archive.first(), site) {
            let expected = "a setting of one site, but of the whole archive. Leave out --site";
            return Err(Error::invalid(change.key(), expected));
        }
        changes
            .iter()
            .try_for_each(|change| change.check(&present))?;
        if !of_site.is_empty() {
            let lock = SiteLock::wait_for(self, self.select_one(site)?.name(), monitor)?;
            let mut settings = lock.site()?.settings()?;
            (of_site.iter()).try_for_each(|change| change.apply_to_site(&mut settings))?;
            lock.remember(&settings)?;
        }
        if !of_archive.is_empty() {
            self.change_about(|about| {
                of_archive
                    .iter()
                    .for_each(|change| change.apply_to_archive(about))
            })?;
            root::refresh(self)?;
        }
        Ok(())
    }
}
