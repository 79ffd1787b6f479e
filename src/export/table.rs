//! The files of one date with where each came from, as rows for a cover page or a spreadsheet.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::dated::Dated;
use crate::error::Result;
use crate::format::{Digest, Entry, Snapshot, SnapshotId, Time, When};
use crate::history::{Caveat, Standing};
use crate::language::Language;
use crate::store::{Archive, Site};

const COLUMNS: [&str; 13] = [
    "site",
    "snapshot",
    "url",
    "title",
    "captured",
    "note",
    "type",
    "size",
    "sha256",
    "source",
    "source_offset",
    "source_sha256",
    "path",
];

/// The files that an archive had at one date, and where each came from.
#[derive(Clone, Debug, Default)]
pub struct Table(pub(super) Vec<Row>);

#[derive(Clone, Debug, Serialize)]
pub(super) struct Row {
    pub site: String,
    /// The date of the snapshot that answers for the file.
    pub snapshot: Time,
    pub url: String,
    pub title: String,
    pub captured: Time,
    /// Why the file may not be what the site had at that date. Empty if there is no such doubt.
    pub note: String,
    pub media_type: String,
    pub size: u64,
    pub sha256: Digest,
    pub source: String,
    pub source_offset: u64,
    pub source_sha256: Option<Digest>,
    /// In an archive the stored file, and in a bundle the captured bytes.
    pub path: String,
}

impl Row {
    /// `snapshots` are the site's, oldest first, up to the one that is `answering`.
    pub fn of(
        entry: &Entry,
        answering: SnapshotId,
        snapshots: &[Snapshot],
        language: Language,
    ) -> Option<Self> {
        let (file, answer, last) = (entry.file()?, &entry.answer, snapshots.last()?);
        let logged = snapshots.binary_search_by_key(&answer.snapshot, |snapshot| snapshot.id);
        let source = logged
            .ok()
            .and_then(|index| snapshots[index].sources.get(answer.source as usize));
        Some(Self {
            site: last.site.to_string(),
            snapshot: answering.time(),
            url: answer.url.to_string(),
            title: entry.title().unwrap_or_default().to_owned(),
            captured: answer.time,
            note: note(entry, language),
            media_type: answer.media_type.to_string(),
            size: answer.body.size,
            sha256: answer.body.sha256,
            source: source.map(|source| source.name.clone()).unwrap_or_default(),
            source_offset: answer.offset,
            source_sha256: source.map(|source| source.sha256),
            path: file.location(),
        })
    }

    fn cells(&self) -> [String; COLUMNS.len()] {
        [
            self.site.clone(),
            self.snapshot.to_string(),
            self.url.clone(),
            self.title.clone(),
            self.captured.to_string(),
            self.note.clone(),
            self.media_type.clone(),
            self.size.to_string(),
            self.sha256.to_string(),
            self.source.clone(),
            self.source_offset.to_string(),
            self.source_sha256.map(String::from).unwrap_or_default(),
            self.path.clone(),
        ]
    }
}

fn note(entry: &Entry, language: Language) -> String {
    let standing = Standing::of(entry);
    let has = |caveat| standing.caveats.contains(&caveat);
    let say = |key| language.say(key, &Value::Null);
    let notes = [
        standing.doubt_note(language),
        has(Caveat::CutOff).then(|| say("note.cut-off")),
        has(Caveat::Altered).then(|| say("note.altered")),
        has(Caveat::Redacted).then(|| say("note.redacted")),
        (entry.key.parts().post).map(|_| say("note.post")),
    ];
    Vec::from_iter(notes.into_iter().flatten()).join(" ")
}

pub(super) fn snapshots_up_to(site: &Site, id: SnapshotId) -> Result<Vec<Snapshot>> {
    (site.ids_up_to(id).iter().map(|&id| site.snapshot(id))).collect()
}

impl Archive {
    /// The files that one site, or every site, had at a date.
    pub fn table(&self, site: Option<&str>, when: When) -> Result<Table> {
        let mut rows = Vec::new();
        for (site, id) in self.select_at(site, when)? {
            let (snapshots, dated) = (snapshots_up_to(&site, id)?, Dated::read(&site, id, when)?);
            for entry in dated.catalogue.values() {
                rows.extend(Row::of(
                    entry,
                    dated.answering(entry)?,
                    &snapshots,
                    Language::ENGLISH,
                ));
            }
        }
        Ok(Table(rows))
    }
}

impl Table {
    /// Writes CSV for a spreadsheet. Text that could become a formula gets an apostrophe before it.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        super::write_csv(out, &COLUMNS, self.0.iter().map(Row::cells))
    }
}
