//! A URL's life as the viewer knows it: one step for each snapshot that found something new.
//!
//! The state at a date is the last step in effect by then. `sim.d.ts` describes the same shapes to the
//! scripts.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::report::Edit;
use super::templates::parameter;
use crate::address::Key;
use crate::format::{Entry, Event, Inference, MediaType, SnapshotId, State, Time, is_default};
use crate::history::{EditClass, Mark, Passage, Standing, clip};
use crate::store::{BundledUrl, Catalogue, Change};

const LONGEST_TITLE: usize = 200;
/// Every page loads a shard, so only a short edit is quoted in one.
const LONGEST_QUOTED_EDIT: usize = 480;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Happening {
    /// The URL has a file and had none.
    Published,
    /// A new version, with other content or, for a file that no reader opens, other bytes.
    Changed,
    /// A new version that differs only in blocks that many pages share.
    Shared,
    /// A new version that differs only in markup.
    Restyled,
    Deleted,
    Redirected,
    /// It has given nothing but errors.
    Failed,
    /// The same state, stored again or with another doubt.
    #[default]
    Continued,
}

impl Happening {
    fn of(change: &Change, class: Option<EditClass>) -> Self {
        let Change { entry, before, .. } = change;
        let before = before.as_deref().filter(|it| !it.is_only_suspect());
        match (&entry.state, change.event) {
            (State::File(_), Event::Added) => Self::Published,
            (State::File(_), Event::Changed) => match class {
                Some(EditClass::Markup) => Self::Restyled,
                Some(EditClass::Shared) => Self::Shared,
                _ => Self::Changed,
            },
            (State::File(_), _) => Self::Continued,
            (state, _) if before.is_some_and(|before| before.state == *state) => Self::Continued,
            (State::Redirect(_), _) => Self::Redirected,
            (State::Deleted(_), _) => Self::Deleted,
            (State::Error, _) => Self::Failed,
        }
    }
}

/// What one snapshot found at a URL.
///
/// To keep shards small, a field is left out when it has its usual value, which its comment gives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase")]
pub(super) struct Step {
    pub at: i64,
    /// How many seconds after `at` it came into effect: 0. In a bundle it may have done so before.
    #[serde(skip_serializing_if = "is_default")]
    pub delay: i64,
    pub is: Happening,
    /// As in the step before. A URL that ends in its key is cut down to its origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// As in the step before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// When the answer behind a new state was captured: when the step came into effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub captured: Option<i64>,
    /// The folder that holds the file: `at` for a new version, and otherwise none, if there is no file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<i64>,
    /// The key without its first slash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// `text/html`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub media_type: Option<MediaType>,
    /// The name of the script with a document's text, once it has two versions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// 200.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// A whole file, confirmed. It holds from this snapshot until the next step.
    #[serde(skip_serializing_if = "is_default")]
    pub standing: Standing,
    /// In a bundle, the archive's snapshot that answers for it: `at`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answering: Option<i64>,
    /// The file may be another URL's too, so a link to it has to name this one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<Key>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<Key>,
    /// Its content changed as it moved here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// All the passages of an edit, if they are short.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<Vec<(Mark, String)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred_from: Option<Inference>,
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let folder = self.folder.filter(|own| Some(*own) != self.usual_folder());
        Self::serialize(
            &Self {
                folder,
                ..self.clone()
            },
            serializer,
        )
    }
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let step = Self::deserialize(deserializer)?;
        let folder = step.folder.or(step.usual_folder());
        Ok(Self { folder, ..step })
    }
}

impl Step {
    fn usual_folder(&self) -> Option<i64> {
        use Happening::{Changed, Published, Restyled, Shared};
        matches!(self.is, Published | Changed | Shared | Restyled).then_some(self.at)
    }

    /// The step that `change` adds to `life`, in effect `from` then, unless a reader could not
    /// tell it from the last.
    pub fn after(
        life: &[Self],
        change: &Change,
        edit: Option<&Edit<'_>>,
        at: SnapshotId,
        from: Time,
        catalogue: &Catalogue,
    ) -> Option<Self> {
        let Change { entry, .. } = change;
        let (key, answer, file) = (entry.key.as_str(), &entry.answer, entry.file());
        let class = edit.map(|edit| edit.class);
        let is = Happening::of(change, class);
        let quoted = edit.filter(|_| is != Happening::Continued).filter(|edit| {
            let size: usize = edit.passages.iter().map(Passage::size).sum();
            edit.left_out == 0 && size <= LONGEST_QUOTED_EDIT
        });
        let passages = quoted.iter().flat_map(|edit| &edit.passages);
        let (at, from) = (at.time().unix(), from.unix());
        let url = answer.url.strip_suffix(key).filter(|url| is_origin(url));
        let title = file.map(|_| title_of(entry).unwrap_or_default());
        let last_url = life.iter().rev().find_map(|step| step.url.as_deref());
        let last_title = life.iter().rev().find_map(|step| step.title.as_deref());
        let step = Self {
            at,
            delay: from - at,
            is,
            url: (Some(url.unwrap_or(&answer.url)))
                .filter(|url| last_url != Some(url))
                .map(str::to_owned),
            title: title.filter(|title| last_title.unwrap_or_default() != title),
            captured: Some(answer.time.unix())
                .filter(|time| *time != from && is != Happening::Continued),
            folder: file.map(|file| file.folder.time().unix()),
            path: (file.map(|file| file.path.as_str()))
                .filter(|path| key.strip_prefix('/') != Some(path))
                .map(str::to_owned),
            media_type: (file.map(|_| answer.media_type.clone()))
                .filter(|own| *own != MediaType::HTML),
            text: super::texts::name_of(entry),
            status: file.map(|_| answer.status).filter(|status| *status != 200),
            standing: Standing::of(entry),
            shared: file.is_some() && has_twin(&entry.key, catalogue),
            passages: passages.map(|passage| passage.pieces.clone()).collect(),
            ..Self::default()
        };
        let repeats = |last: &Self| {
            let (url, title, captured, moved_to, moved_from) = Default::default();
            last.at + last.delay <= from
                && step
                    == Self {
                        at,
                        delay: step.delay,
                        is: Happening::Continued,
                        url,
                        title,
                        captured,
                        moved_to,
                        moved_from,
                        edited: false,
                        passages: Vec::new(),
                        inferred_from: None,
                        ..last.clone()
                    }
        };
        (!life.last().is_some_and(repeats)).then_some(step)
    }

    /// Adds what only the archive knows of a bundle's URL.
    pub fn bundled(self, known: &BundledUrl) -> Self {
        let (moved_to, inferred_from) = known.moved.clone().unzip();
        Self {
            answering: Some(known.answering.time().unix()).filter(|id| *id != self.at),
            moved_to,
            inferred_from: inferred_from.flatten(),
            ..self
        }
    }

    /// Marks the move that `change` tells of on the step in which the document left or arrived.
    /// After a partial crawl, that may be an earlier snapshot's. Returns whether there was a move.
    pub fn mark_move(life: &mut [Self], change: &Change, edit: Option<&Edit<'_>>) -> bool {
        let is_its_step = |step: &&mut Self| match change.moved_from {
            Some(_) => step.is == Happening::Published,
            None => change.moved_to.is_some() && step.is != Happening::Continued,
        };
        let step = life.iter_mut().rfind(is_its_step);
        step.is_some_and(|step| {
            step.moved_to.clone_from(&change.moved_to);
            step.moved_from.clone_from(&change.moved_from);
            // A new version that follows the arrival tells of the edit itself.
            step.edited = change.event != Event::Changed
                && edit.is_some_and(|it| it.class == EditClass::Content);
            step.inferred_from = change.inferred_from;
            true
        })
    }

    /// The time that dates it in a list: its snapshot's, unless it came into effect on a later day.
    pub fn listed_time(&self) -> i64 {
        const DAY: i64 = 24 * 60 * 60;
        let from = self.at + self.delay;
        if from / DAY == self.at / DAY {
            self.at
        } else {
            from
        }
    }

    /// The URL that [`Self::url`] stands for.
    pub fn whole_url(url: &str, key: &str) -> String {
        [url, if is_origin(url) { key } else { "" }].concat()
    }

    /// The link from the site's folder to this step's file, on this step's date.
    pub fn link(&self, key: &str, url: &str) -> Option<String> {
        let path = (self.path.as_deref()).or(key.strip_prefix('/'))?;
        let is_page = self.media_type.as_ref().is_none_or(MediaType::is_page);
        let url = self.shared.then_some(url);
        Some(file_link(
            self.folder?,
            path,
            is_page.then_some(self.at),
            url,
        ))
    }
}

/// The link from the site's folder to an entry's file, for a reader on the date of snapshot `at`.
pub(super) fn link_to(entry: &Entry, at: SnapshotId, catalogue: &Catalogue) -> Option<String> {
    let file = entry.file()?;
    let pin = (entry.answer.media_type.is_page()).then_some(at.time().unix());
    let url = has_twin(&entry.key, catalogue).then_some(&*entry.answer.url);
    let folder = file.folder.time().unix();
    Some(file_link(folder, file.path.as_str(), pin, url))
}

fn file_link(folder: i64, path: &str, pin: Option<i64>, url: Option<&str>) -> String {
    match (pin, url) {
        (Some(pin), Some(url)) => format!("{folder}/{path}?sim={pin}&sim-url={}", parameter(url)),
        (Some(pin), None) if pin != folder => format!("{folder}/{path}?sim={pin}"),
        _ => format!("{folder}/{path}"),
    }
}

fn is_origin(url: &str) -> bool {
    url.bytes().filter(|byte| *byte == b'/').count() == 2 && !url.ends_with(':')
}

/// Whether the site has had both `dir/` and `dir/index.html`, of which `key` is one.
fn has_twin(key: &Key, catalogue: &Catalogue) -> bool {
    let twin = key.directory_twin().or_else(|| key.index_twin());
    twin.is_some_and(|twin| catalogue.contains_key(&twin))
}

pub(super) fn title_of(entry: &Entry) -> Option<String> {
    let title = entry.title()?;
    (!title.trim().is_empty()).then(|| clip(title, LONGEST_TITLE))
}
