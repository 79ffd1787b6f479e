//! The second pass: writes a snapshot's files, and keeps every body that no file holds verbatim.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::Write;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::portions::{portions, runs};
use super::targets::{Borrowings, Targets};
use crate::address::ArchivePath;
use crate::error::{AtPath, Result};
use crate::format::{Answer, Digest, Place, SnapshotId};
use crate::monitor::{Monitor, Stage};
use crate::reconcile::{Received, Row, rewritable_kind};
use crate::rewrite::{self, Page};
use crate::store::{CompressedBodies, Head, Originals, ReadyBodies, RecordWriter, Transaction};

const COPY_PIECE: u64 = 1 << 20;
/// Larger bodies that no file shows are compressed a piece at a time.
const LARGEST_HELD: u64 = 16 << 20;

pub(super) struct Writer<'a> {
    pub transaction: &'a Transaction<'a>,
    pub head: &'a Head,
    pub targets: Targets<'a>,
    pub id: SnapshotId,
    pub plain: bool,
    pub monitor: &'a dyn Monitor,
}

/// Unlike a hash map, it has no empty room of the size of an entry.
type Places = IndexMap<Digest, Place, RandomState>;

/// A file to write.
struct Job<'a> {
    row: &'a Row<'a>,
    answer: &'a Answer,
    path: &'a ArchivePath,
    /// The record lacks this body, and no earlier job has it.
    keeps_body: bool,
}

struct Written {
    digest: Digest,
    size: u64,
}

impl Writer<'_> {
    /// Stages the files and originals, gives each new answer its place, and returns the files' size.
    pub fn write(
        &self,
        rows: &mut [Row<'_>],
        record: &mut RecordWriter<'_>,
        originals: &mut Originals<'_>,
    ) -> Result<u64> {
        let mut places = Places::default();
        places.reserve(rows.iter().filter(|row| row.adopted.is_some()).count());
        let size = self.write_files(rows, record, originals, &mut places)?;
        self.keep_unshown(rows, originals, &mut places)?;
        for row in rows {
            for received in row
                .adopted
                .as_deref_mut()
                .into_iter()
                .chain(&mut row.others)
            {
                let body = &mut received.answer.body;
                let known = self
                    .head
                    .body(body.sha256)
                    .and_then(|(known, _)| known.place);
                body.place = known
                    .or_else(|| places.get(&body.sha256).cloned())
                    .filter(|_| body.size > 0);
            }
        }
        Ok(size)
    }

    fn write_files(
        &self,
        rows: &[Row<'_>],
        record: &mut RecordWriter<'_>,
        originals: &mut Originals<'_>,
        places: &mut Places,
    ) -> Result<u64> {
        let mut claimed = HashSet::default();
        let stored = rows.iter().filter(|row| row.is_stored_in(self.id));
        let jobs = stored.filter_map(move |row| {
            let (answer, (_, path)) = (row.shown()?, row.file.as_ref()?);
            let keeps_body = self.is_new(answer) && claimed.insert(&answer.body.sha256);
            Some(Job {
                row,
                answer,
                path,
                keeps_body,
            })
        });
        let jobs: Vec<Job<'_>> = jobs.collect();
        let sizes = jobs
            .iter()
            .map(|job| (&*job.answer.url, job.answer.body.size));
        self.transaction.check_room(sizes, self.monitor)?;
        self.monitor.begin(Stage::Storing, jobs.len() as u64);

        let folders = jobs
            .iter()
            .map(|job| job.path.as_str().rsplit_once('/').unwrap_or_default().0);
        for folder in folders.collect::<BTreeSet<_>>() {
            self.transaction
                .create_folder(&format!("{}/{folder}", self.id))?;
        }
        let in_memory =
            |job: &Job<'_>| rewritable_kind(job.answer).map_or(0, |_| job.answer.body.size);
        let borrowings = self.targets.borrowings(rows);
        let mut size = 0;
        let mut enter = |finished: Vec<(&[Job<'_>], Vec<Written>, ReadyBodies)>| -> Result<()> {
            for (run, written, bodies) in finished {
                places.extend(originals.add(bodies)?);
                for (job, written) in run.iter().zip(written) {
                    record.add_file(job.path.clone(), written.digest);
                    size += written.size;
                    if job.keeps_body {
                        let own_file = || Place::File {
                            folder: self.id,
                            path: job.path.clone(),
                        };
                        places
                            .entry(job.answer.body.sha256)
                            .or_insert_with(own_file);
                    }
                }
            }
            Ok(())
        };
        // One portion is entered in the record while the next is written.
        let mut finished = Vec::new();
        for portion in portions(&jobs, in_memory) {
            let writing = runs(portion, in_memory).map(|run| {
                let mut bodies = CompressedBodies::new();
                let written = (run.iter())
                    .map(|job| self.write_file(job, rows, &borrowings, &mut bodies))
                    .collect::<Result<_>>()?;
                Ok((
                    run,
                    written,
                    bodies.finish().writing(self.transaction.staging())?,
                ))
            });
            let (entered, written) =
                rayon::join(|| enter(finished), || writing.collect::<Result<_>>());
            finished = entered.and(written)?;
        }
        enter(finished)?;
        Ok(size)
    }

    /// Adds the body to `bodies`, if the file is not it.
    fn write_file(
        &self,
        job: &Job<'_>,
        rows: &[Row<'_>],
        borrowings: &Borrowings<'_>,
        bodies: &mut CompressedBodies,
    ) -> Result<Written> {
        let (mut file, path) = self
            .transaction
            .create(&format!("{}/{}", self.id, job.path))?;
        let bytes = job.row.bytes_of(job.answer, self.head);
        let mut written = Written {
            digest: job.answer.body.sha256,
            size: job.answer.body.size,
        };
        match job
            .row
            .parsed
            .as_ref()
            .filter(|_| rewritable_kind(job.answer).is_some())
        {
            None => {
                bytes.for_each_piece(COPY_PIECE, |piece| file.write_all(piece).writing(&path))?
            }
            Some(parsed) => {
                let page = Page {
                    url: &job.answer.url,
                    key: &job.row.key,
                    folder: self.id,
                    path: job.path,
                    plain: self.plain,
                    stand_ins: &self
                        .targets
                        .within_embeds(&parsed.links, job.row, borrowings),
                };
                let targets: Vec<_> = parsed
                    .links
                    .iter()
                    .map(|&link| self.targets.of(link, job.row, rows))
                    .collect();
                let original = bytes.to_vec()?;
                let rewritten =
                    rewrite::rewrite(&original, &parsed.document.outline()?, &page, &targets);
                file.write_all(&rewritten).writing(&path)?;
                if matches!(rewritten, Cow::Owned(_)) && *rewritten != *original {
                    (written.digest, written.size) =
                        (Digest::of(&rewritten), rewritten.len() as u64);
                    if job.keeps_body {
                        bodies
                            .add(job.answer.body.sha256, &original)
                            .writing(&path)?;
                    }
                }
            }
        }
        self.monitor.advance(1);
        Ok(written)
    }

    /// Keeps the bodies of errors, redirects, ignored changes and answers that lost.
    fn keep_unshown(
        &self,
        rows: &[Row<'_>],
        originals: &mut Originals<'_>,
        places: &mut Places,
    ) -> Result<()> {
        let mut claimed = HashSet::default();
        let all = rows
            .iter()
            .flat_map(|row| row.adopted.as_deref().into_iter().chain(&row.others));
        let unkept = all.filter(|received| {
            let digest = received.answer.body.sha256;
            self.is_new(&received.answer) && !places.contains_key(&digest) && claimed.insert(digest)
        });
        let (small, large): (Vec<&Received>, Vec<&Received>) =
            unkept.partition(|received| received.answer.body.size <= LARGEST_HELD);
        let (size, staging) = (
            |own: &&Received| own.answer.body.size,
            self.transaction.staging(),
        );
        for portion in portions(&small, size) {
            let ready = runs(portion, size).map(|run| {
                let mut bodies = CompressedBodies::new();
                for Received { answer, bytes, .. } in run {
                    bodies
                        .add(answer.body.sha256, &bytes.to_vec()?)
                        .writing(staging)?;
                }
                bodies.finish().writing(staging)
            });
            for bodies in ready.collect::<Result<Vec<_>>>()? {
                places.extend(originals.add(bodies)?);
            }
        }
        for received in large {
            let place = originals.add_stream(&received.answer.body, &received.bytes)?;
            places.extend(place.map(|place| (received.answer.body.sha256, place)));
        }
        Ok(())
    }

    fn is_new(&self, answer: &Answer) -> bool {
        answer.body.size > 0 && self.head.body(answer.body.sha256).is_none()
    }
}
