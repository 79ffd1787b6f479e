//! Changes to the settings that a site remembers.

use serde::{Deserialize, Serialize};

use crate::format::{LinkMode, Settings};

/// `None` keeps what the site has, and patterns are added to those that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Overrides {
    pub links: Option<LinkMode>,
    pub plain: Option<bool>,
    pub search: Option<bool>,
    pub added: Patterns,
    /// These go, unless they are also added.
    pub withdrawn: Patterns,
    /// All patterns go that are not added.
    pub is_whole: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Patterns {
    pub ignore: Vec<String>,
    pub exclude: Vec<String>,
    pub alert: Vec<String>,
}

impl Overrides {
    /// Adds what `later` sets and adds. It wins where both say something.
    pub fn extend(&mut self, later: &Self) {
        self.links = later.links.or(self.links);
        self.plain = later.plain.or(self.plain);
        self.search = later.search.or(self.search);
        self.added.extend(&later.added);
    }

    /// Takes from `base` whatever these do not say.
    pub fn build_on(&mut self, base: Settings) {
        let own = std::mem::replace(self, base.into());
        self.extend(&own);
    }

    pub fn applied_to(&self, settings: Settings) -> Settings {
        let changed = |mut list: Vec<String>, added: &[String], withdrawn: &[String]| {
            let goes = |pattern: &String| self.is_whole || withdrawn.contains(pattern);
            list.retain(|pattern| added.contains(pattern) || !goes(pattern));
            add_new(&mut list, added);
            list
        };
        let (added, withdrawn) = (&self.added, &self.withdrawn);
        Settings {
            links: self.links.unwrap_or(settings.links),
            plain: self.plain.unwrap_or(settings.plain),
            no_search: self.search.map_or(settings.no_search, |search| !search),
            ignore: changed(settings.ignore, &added.ignore, &withdrawn.ignore),
            exclude: changed(settings.exclude, &added.exclude, &withdrawn.exclude),
            alert: changed(settings.alert, &added.alert, &withdrawn.alert),
        }
    }
}

impl From<Settings> for Overrides {
    fn from(settings: Settings) -> Self {
        Self {
            links: Some(settings.links),
            plain: Some(settings.plain),
            search: Some(!settings.no_search),
            added: settings.into(),
            withdrawn: Patterns::default(),
            is_whole: false,
        }
    }
}

impl Patterns {
    pub fn extend(&mut self, more: &Self) {
        add_new(&mut self.ignore, &more.ignore);
        add_new(&mut self.exclude, &more.exclude);
        add_new(&mut self.alert, &more.alert);
    }
}

impl From<Settings> for Patterns {
    fn from(settings: Settings) -> Self {
        Self {
            ignore: settings.ignore,
            exclude: settings.exclude,
            alert: settings.alert,
        }
    }
}

fn add_new(patterns: &mut Vec<String>, more: &[String]) {
    for pattern in more {
        if !patterns.contains(pattern) {
            patterns.push(pattern.clone());
        }
    }
}
