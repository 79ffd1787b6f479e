//! What one update leaves for the next, so that none has to read the record or the older pages.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::names::Volume;
use super::shards::{Range, Shards};
use super::templates::json;
use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::format::{SnapshotId, layout};
use crate::language::Language;
use crate::store::{MAKER, Site, Update};

const LOCATION: &str = "_viewer/state.json";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ViewerState {
    /// An update builds only on what its own release made, so that no viewer mixes two.
    maker: String,
    language: String,
    pub shards: Shards,
    pub timeline: Timeline,
}

impl ViewerState {
    /// The state that the snapshot before this update's left.
    pub fn before(update: &Update<'_>) -> Result<Self> {
        let [earlier @ .., _] = update.site.ids() else {
            return Ok(Self::default());
        };
        if earlier.is_empty() {
            return Ok(Self::default());
        }
        let content = update.files.read_derived(LOCATION)?;
        (content.and_then(|content| Self::parse(&content, earlier, update.language)))
            .ok_or_else(|| out_of_date(update, LOCATION))
    }

    pub fn write(mut self, update: &Update<'_>) -> Result<()> {
        self.maker = MAKER.into();
        self.language = update.language.code().into();
        (update.files).write_derived(LOCATION, json(&self).as_bytes())
    }

    fn parse(content: &[u8], ids: &[SnapshotId], language: Language) -> Option<Self> {
        let state: Self = serde_json::from_slice(content).ok()?;
        let is_covered = state.timeline.ids().eq(ids);
        (state.maker == MAKER && state.language == language.code() && is_covered).then_some(state)
    }
}

/// The archive's language. A site that was copied out of its archive keeps the one that it has.
pub(crate) fn language_of(site: &Site) -> Result<Language> {
    let language = (site.archive_language()?).or_else(|| language_in(site.folder()));
    Ok(language.unwrap_or(Language::ENGLISH))
}

/// The language that the viewer in a site's folder was made in.
pub(crate) fn language_in(site: &Path) -> Option<Language> {
    let of_start_page = || {
        let page = fs::read_to_string(site.join(layout::START_PAGE)).ok()?;
        Language::named(page.split_once("<html lang=\"")?.1.split_once('"')?.0)
    };
    (stated(site, "language").and_then(|code| Language::named(&code))).or_else(of_start_page)
}

/// Whether the viewer in a site's folder says that this release made it.
pub(crate) fn is_ours(site: &Path) -> bool {
    stated(site, "maker").is_some_and(|maker| maker == MAKER)
}

/// One member of the state, whichever release wrote it.
fn stated(site: &Path, member: &str) -> Option<String> {
    let content = fs::read(site.join(LOCATION)).ok()?;
    let state: serde_json::Value = serde_json::from_slice(&content).ok()?;
    Some(state[member].as_str()?.to_owned())
}

/// Whether the viewer covers all of the site's snapshots, so that an update can build on it.
pub(crate) fn is_current(site: &Site) -> bool {
    let content = fs::read(site.folder().join(LOCATION)).ok();
    let state = content
        .and_then(|content| ViewerState::parse(&content, site.ids(), language_of(site).ok()?));
    let has_shards = |state: ViewerState| {
        let ranges = state.shards.ranges.iter().map(Range::script);
        let mut scripts = ranges.chain(state.shards.volumes.iter().map(Volume::script));
        scripts.all(|script| site.folder().join(script).is_file())
    };
    site.ids().is_empty() || state.is_some_and(has_shards)
}

/// The error for a derived file that is not as the last update left it.
pub(super) fn out_of_date(update: &Update<'_>, location: &str) -> Error {
    let why = "is missing or out of date. Run `simarc reindex` to remake it, then try again";
    Error::unusable_archive(&update.site.folder().join(location), why)
}
