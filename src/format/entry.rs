//! A line of `<id>-changes.jsonl`.
//!
//! Each line gives the whole state of one URL, and lines are sorted by key. So the state of a URL
//! at a date is its latest line up to that date, and a binary search finds it with no index.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Digest, Headers, MediaType, RecordedDigest, Sign, SnapshotId, Time, is_default, layout,
};
use crate::address::{ArchivePath, Key};

/// An import holds one for every URL, so the members that few have are boxed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub key: Key,
    pub event: Event,
    /// The snapshot in which this version, redirect or absence began.
    pub since: SnapshotId,
    pub state: State,
    /// The answer behind the state. For a URL deleted by its absence, the last that it gave.
    pub answer: Answer,
    /// Why the latest crawl did not confirm the state.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unconfirmed: Option<Doubt>,
    /// The status that the latest crawl got, if the URL leads nowhere and was asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failing: Option<u16>,
    /// Links used to lead here and none does now, so absence from a full crawl is deletion.
    #[serde(default, skip_serializing_if = "is_default")]
    pub orphan: bool,
    /// This snapshot found that the document that was here went to another URL.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved_to: Option<Box<Key>>,
    /// This snapshot found that the document now here came from another URL.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved_from: Option<Box<Key>>,
    /// What the move was inferred from. None if a permanent redirect says so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inferred_from: Option<Inference>,
    /// Further answers in this crawl that brought a new body or a new recorded digest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub others: Box<[Answer]>,
}

impl Entry {
    pub fn file(&self) -> Option<&StoredFile> {
        match &self.state {
            State::File(file) => Some(file),
            _ => None,
        }
    }

    pub fn title(&self) -> Option<&str> {
        self.file()?.title.as_deref()
    }

    /// The digest of the body that its file, if it has one, was made from.
    pub fn stored_body(&self) -> &Digest {
        let earlier = self.file().and_then(|file| file.made_from.as_deref());
        earlier.unwrap_or(&self.answer.body.sha256)
    }

    /// The URL that this one redirects to.
    pub fn redirect(&self) -> Option<&Arc<str>> {
        match &self.state {
            State::Redirect(target) => Some(target),
            _ => None,
        }
    }

    /// Whether the URL leads to something: a file or a redirect.
    pub fn stands(&self) -> bool {
        matches!(self.state, State::File(_) | State::Redirect(_))
    }

    /// Whether no crawl but a suspect one has had the URL.
    pub fn is_only_suspect(&self) -> bool {
        self.state == State::Error && matches!(self.unconfirmed, Some(Doubt::Suspect(_)))
    }

    /// What snapshot `id` made of the URL, if its crawl lacked it: a deletion, or only a doubt.
    pub fn verdict(&self, id: SnapshotId) -> Option<Option<Deletion>> {
        match (&self.state, self.unconfirmed) {
            (State::Deleted(Deletion::Answered), _) => None,
            (State::Deleted(reason), _) if self.since == id => Some(Some(*reason)),
            (_, Some(Doubt::NotReached)) => Some(None),
            _ => None,
        }
    }

    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        std::iter::once(&self.answer).chain(&self.others)
    }

    /// The entry as the catalogue keeps it: without what only concerns the line's own snapshot.
    pub fn into_catalogued(mut self) -> Self {
        self.event = Event::Noted;
        self.answer.headers = Headers::default();
        self.answer.digests = Box::default();
        (self.moved_to, self.moved_from, self.others) = Default::default();
        self.inferred_from = None;
        self
    }
}

/// What shows that a document moved, where the site did not say so with a redirect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Inference {
    /// An address such as `/?p=6` or a canonical link led to the old URL, and leads to the new.
    StableAddress,
    /// Its own content is the same, or nearly so, at exactly one new URL.
    Content,
}

/// Why a line was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Event {
    /// The URL has a file and had none.
    Added,
    /// Its bytes, type or charset differ.
    Changed,
    /// It had a file, and is now deleted or a redirect.
    Deleted,
    /// Its bytes differ only in ignored text. This is no new version.
    Ignored,
    /// Anything else: a redirect, an error, a doubt, or the same version stored again.
    Noted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum State {
    File(StoredFile),
    /// The absolute URL that it leads to, with its fragment if it has one.
    Redirect(Arc<str>),
    Deleted(Deletion),
    /// No crawl that is believed has had anything but errors from it.
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredFile {
    /// The snapshot whose folder holds the file.
    pub folder: SnapshotId,
    pub path: ArchivePath,
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<Arc<str>>,
    /// The digest of this version's title and visible text, for types that have any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<Digest>,
    /// The earlier body that the file was made from, if the answer differs from it in ignored text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub made_from: Option<Box<Digest>>,
    /// The path belongs to another URL, which has or had the same large body.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared: bool,
}

impl StoredFile {
    /// The file's path from the site's folder.
    pub fn location(&self) -> String {
        format!("{}/{}", self.folder, self.path)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Deletion {
    /// It answered 404 or 410.
    Answered,
    /// The crawl lacks it, and the links that led to it are gone.
    Unlinked,
    /// A complete crawl lacks it.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Doubt {
    NotReached,
    NoAnswer,
    /// It gave this status, such as 403 or 503.
    Answered(u16),
    CutOff,
    /// The crawler called it a repeat of a body that the archive does not have.
    OriginalMissing,
    /// The crawler's file was altered before the import.
    Altered,
    /// It gave a bot check.
    Challenged,
    /// The whole crawl is not believed.
    Suspect(Sign),
    /// The site's settings keep it out of new snapshots.
    Excluded,
}

/// What a server said to one request. It is an `Answer<()>` until a snapshot logs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Answer<S = SnapshotId> {
    pub url: Arc<str>,
    pub time: Time,
    /// 0 when there was no answer.
    pub status: u16,
    #[serde(rename = "type")]
    pub media_type: MediaType,
    /// The charset in the `Content-Type` header, under its WHATWG name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub charset: Option<Box<str>>,
    /// The source had no headers, so the type is a guess.
    #[serde(default, skip_serializing_if = "is_default")]
    pub guessed: bool,
    pub body: Body,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cut_off: bool,
    /// The size that the crawler fetched, if its file was altered before the import.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fetched_size: Option<Box<u64>>,
    /// The archivist has taken a text out of its body or its URL.
    #[serde(default, skip_serializing_if = "is_default")]
    pub redacted: bool,
    /// The snapshot that logged this answer. Only that line has `headers` and `digests`.
    pub snapshot: S,
    /// An index into that snapshot's sources, and the record's offset there.
    pub source: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub digests: Box<[RecordedDigest]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: Headers,
}

impl<S> Answer<S> {
    pub fn logged_in<T>(self, snapshot: T) -> Answer<T> {
        Answer {
            url: self.url,
            time: self.time,
            status: self.status,
            media_type: self.media_type,
            charset: self.charset,
            guessed: self.guessed,
            body: self.body,
            cut_off: self.cut_off,
            fetched_size: self.fetched_size,
            redacted: self.redacted,
            snapshot,
            source: self.source,
            offset: self.offset,
            digests: self.digests,
            headers: self.headers,
        }
    }

    /// Whether both have the same bytes, to be read in the same way.
    pub fn has_same_content(&self, other: &Self) -> bool {
        (self.body.sha256, &self.media_type, &self.charset)
            == (other.body.sha256, &other.media_type, &other.charset)
    }

    pub fn fetched_size(&self) -> Option<u64> {
        self.fetched_size.as_deref().copied()
    }

    /// Its type and charset as a `Content-Type` header.
    pub fn content_type(&self) -> String {
        match &self.charset {
            Some(charset) => format!("{}; charset={charset}", self.media_type),
            None => self.media_type.to_string(),
        }
    }
}

/// The captured bytes, without transfer and content encoding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Body {
    pub sha256: Digest,
    pub size: u64,
    /// `None` for an empty body, and for one that an import has yet to store.
    #[serde(rename = "in", default, skip_serializing_if = "is_default")]
    pub place: Option<Place>,
}

/// Where in a site's record a body can be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Place {
    /// A stored file holds it verbatim.
    File {
        folder: SnapshotId,
        path: ArchivePath,
    },
    /// Its entry's local header is at `offset` in a volume of originals.
    Originals {
        snapshot: SnapshotId,
        volume: u32,
        offset: u64,
    },
}

impl Place {
    /// The snapshot whose record holds the body.
    pub fn snapshot(&self) -> SnapshotId {
        match *self {
            Self::File { folder: id, .. } | Self::Originals { snapshot: id, .. } => id,
        }
    }

    /// The path, from the site's folder, of the file that holds the body or its first part.
    pub fn location(&self) -> String {
        match self {
            Self::File { folder, path } => format!("{folder}/{path}"),
            Self::Originals {
                snapshot, volume, ..
            } => layout::originals(*snapshot, *volume),
        }
    }
}
