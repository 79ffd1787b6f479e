//! Makes one snapshot of one site, from its share of a crawl.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::dating::{is_copy, is_imported, is_late, next_id, out_of_order};
use super::derived;
use super::options::{ImportOptions, compile};
use super::parse::{complete_graph, parse_rows};
use super::report::SnapshotReport;
use super::sites::Share;
use super::write::Writer;
use crate::address::{Host, Hosts, Key};
use crate::crawl::{Crawl, CrawlSource};
use crate::document::Kind;
use crate::error::Result;
use crate::format::{Coverage, FORMAT_VERSION, Notes, Settings, Snapshot, SnapshotId};
use crate::monitor::Monitor;
use crate::reconcile::{self, Fate, Got, Log, Routes, Row, Worth, parsable_kind, rewritable_kind};
use crate::spool::{Spool, Spooled};
use crate::store::{Archive, Change, Head, Link, RecordWriter, SiteLock, Transaction};

const EXCLUDED: &str = "left out by --exclude";
const TOO_LARGE: &str = "stored as plain text, too large to search or to rewrite its links";

pub(super) type Answers = Vec<(Key, Box<Got>)>;

/// What all the snapshots of one crawl have in common.
pub(super) struct Importing<'a> {
    pub archive: &'a Archive,
    pub options: &'a ImportOptions,
    pub crawl: &'a Crawl,
    pub spool: &'a Spool,
    pub monitor: &'a dyn Monitor,
}

/// The outcome of the plan and the writing.
struct Made {
    log: Log,
    /// The new links of each document that changed, or `None` if it has gone.
    links: Vec<(Key, Option<Box<[Link]>>)>,
    texts: HashMap<Key, Spooled>,
}

impl Importing<'_> {
    /// Adds the snapshot to `head` and, given the site's lock, to the archive. `None` means that
    /// the site has it already. After an error the archive is as it was, and `head` is unusable.
    pub fn add_snapshot(
        &self,
        share: Share,
        sources: &[CrawlSource],
        notes: Notes,
        head: &mut Head,
        lock: Option<&SiteLock>,
    ) -> Result<Option<SnapshotReport>> {
        let Some((mut snapshot, answers)) = self.describe(share, sources, notes, head)? else {
            return Ok(None);
        };
        if let Some(lock) = lock {
            derived::remake_if_stale(lock, self.monitor)?;
        }
        complete_graph(head, self.monitor)?;
        let transaction = lock.map(Transaction::begin).transpose()?;
        let mut record = transaction
            .as_ref()
            .map(|files| (files, RecordWriter::new(files, snapshot.id)));
        let made = self.make(&mut snapshot, answers, head, record.as_mut())?;
        if let Some((_, record)) = &mut record {
            record.write_changes(&made.log.entries)?;
        }

        for (key, links) in made.links {
            match links {
                Some(links) => head.graph.links.insert(key, links),
                None => head.graph.links.remove(&key),
            };
        }
        let changes: Vec<Change> = made
            .log
            .entries
            .into_iter()
            .map(|entry| head.change(*entry))
            .collect();
        head.snapshots.push(snapshot.clone());
        let mut report = SnapshotReport {
            site: snapshot.site.clone(),
            id: snapshot.id,
            date: snapshot.id.time(),
            counts: snapshot.counts,
            coverage: snapshot.coverage,
            sources: paths_of(sources),
            notes: snapshot.notes.clone(),
            suggested_ignore: None,
            seal: None,
        };
        if let Some((files, mut record)) = record {
            record.write_deletions(&made.log.deletions)?;
            let seal = record.seal(&snapshot)?;
            (head.site, head.seal) = (head.site.with_staged(&snapshot), Some(seal));
            let findings = derived::follow(head, seal, &changes, &made.texts, files, self.monitor)?;
            report.notes.merge(findings.notes);
            (report.suggested_ignore, report.seal) = (findings.suggested_ignore, Some(seal));
        }
        if let Some(transaction) = transaction {
            transaction.commit()?;
            head.site = head.site.up_to(&snapshot);
        }
        Ok(Some(report))
    }

    /// Settles all that is known of the snapshot before any page is looked into.
    pub fn describe(
        &self,
        share: Share,
        sources: &[CrawlSource],
        mut notes: Notes,
        head: &Head,
    ) -> Result<Option<(Snapshot, Answers)>> {
        let (crawl, options) = (self.crawl, self.options);
        let (inherited, newest) = (crawl.inherited.as_ref(), head.snapshots.last());
        let given_date = inherited
            .map(|from| from.date)
            .or(options.date.map(|date| date.start()));
        let records: Vec<_> = sources.iter().map(|source| source.record.clone()).collect();
        if is_imported(&head.snapshots, &records, given_date) {
            return Ok(None);
        }
        let remembered = newest.map(|snapshot| &snapshot.settings);
        let settings = options.settings(
            remembered
                .into_iter()
                .chain(inherited.map(|from| &from.settings)),
        );
        let hosts = match inherited {
            Some(from) => from
                .hosts
                .iter()
                .chain(
                    newest
                        .iter()
                        .flat_map(|last| last.hosts.iter())
                        .filter(|host| !share.twin_answers || **host != share.host.twin()),
                )
                .cloned()
                .collect(),
            None => share.hosts(&head.snapshots, |host| has_own_files(head, host)),
        };
        let name = share.name.clone();
        let (mut seeds, mut answers) = keyed(share, &hosts, &settings, &mut notes)?;
        if inherited.is_some() && !crawl.seeds.is_empty() {
            // An archive does not know which page came first, and a new seed would bar a deletion.
            let declared: HashSet<Key> = crawl.seeds.iter().map(|url| hosts.key(url)).collect();
            seeds.retain(|seed| declared.contains(seed));
        }

        if given_date.is_none() && is_copy(crawl, &answers, head)? {
            return Ok(None);
        }
        let is_late = given_date.is_none() && is_late(crawl, &answers, head);
        let date = given_date.unwrap_or(crawl.start);
        let id = next_id(&head.snapshots, date, is_late)
            .ok_or_else(|| out_of_order(head, date, self.archive.root(), &paths_of(sources)))?;
        answers
            .iter_mut()
            .for_each(|(_, got)| got.answer.snapshot = id);
        if let Some(newest) = newest.filter(|_| is_late && crawl.seeds.is_empty()) {
            seeds.clone_from(&newest.seeds);
        }
        let mut meta = inherited.map(|from| from.meta.clone()).unwrap_or_default();
        meta.extend(options.meta.clone());
        let snapshot = Snapshot {
            format: FORMAT_VERSION,
            software: concat!("simarc ", env!("CARGO_PKG_VERSION")).to_owned(),
            site: name,
            id,
            start: crawl.start,
            end: crawl.end,
            label: inherited
                .and_then(|from| from.label.clone())
                .or(options.label.clone()),
            meta,
            hosts,
            seeds,
            coverage: self.coverage(&answers, is_late),
            settings,
            sources: records,
            counts: Default::default(),
            notes,
            carried_seals: inherited.map(|from| from.seals.clone()).unwrap_or_default(),
            previous_seal: head.seal,
        };
        Ok(Some((snapshot, answers)))
    }

    fn coverage(&self, answers: &Answers, is_late: bool) -> Coverage {
        let has_whole_page = answers.iter().any(|(key, got)| {
            got.worth == Worth::Whole
                && got.answer.media_type.is_page()
                && key.parts().other_host.is_none()
        });
        match (self.crawl.coverage, self.options.coverage) {
            (own, _) if self.crawl.inherited.is_some() => own,
            // What was lost to damage, or came in other files, is not known to be gone.
            (Coverage::Partial, _) => Coverage::Partial,
            _ if is_late => Coverage::Partial,
            (_, Some(asked)) if asked != Coverage::Linked => asked,
            (Coverage::Complete, None) => Coverage::Complete,
            _ if has_whole_page => Coverage::Linked,
            _ => Coverage::Partial,
        }
    }

    /// Plans the snapshot and, given a transaction, writes its files.
    fn make(
        &self,
        snapshot: &mut Snapshot,
        answers: Answers,
        head: &mut Head,
        record: Option<&mut (&Transaction<'_>, RecordWriter<'_>)>,
    ) -> Result<Made> {
        let (id, spool, monitor) = (snapshot.id, self.spool, self.monitor);
        let mut rows = reconcile::compare(&head.catalogue, &snapshot.hosts, answers, |answer| {
            head.learns_from(answer)
        });
        reconcile::ignore_stamps(&mut rows, head, &compile(&snapshot.settings.ignore)?)?;
        let mut oddities =
            parse_rows(&mut rows, |row| row.adopted.is_some(), head, spool, monitor)?;
        note_too_large(&rows, &mut oddities);
        // A rebuilt snapshot has these from the first time.
        snapshot.notes.merge_new_kinds(oddities);

        let previous = head.snapshots.last().unwrap_or(snapshot);
        let mut urls = head.graph.urls.list();
        let urls_before = if head.catalogue.is_empty() {
            &[]
        } else {
            &urls[..]
        };
        let before = Routes::before(&rows, urls_before, &previous.hosts);
        let mut now = Routes::now(&rows, &urls, &snapshot.hosts);
        let all_snapshots = head.snapshots.iter().chain([&*snapshot]);
        let seeds: HashSet<&Key> = all_snapshots.flat_map(|snapshot| &snapshot.seeds).collect();
        reconcile::infer_deletions(
            &mut rows,
            &head.graph,
            [&before, &now],
            &seeds,
            snapshot.coverage,
        );
        if let Some(inherited) = &self.crawl.inherited {
            reconcile::uphold_verdicts(&mut rows, &inherited.verdicts);
        }
        if rows.iter().any(|row| matches!(row.fate, Fate::Deleted(_))) {
            now = Routes::now(&rows, &urls, &snapshot.hosts);
        }
        reconcile::assign_files(&mut rows, &mut head.names, &head.graph, id);
        let settings = [&previous.settings, &snapshot.settings];
        reconcile::prevent_drift(&mut rows, &head.graph, [&before, &now], settings, id);

        let mut stored_bytes = 0;
        if let Some((transaction, record)) = record {
            parse_rows(&mut rows, |row| row.is_stored_in(id), head, spool, monitor)?;
            let known_urls = std::mem::replace(&mut urls, head.graph.urls.list()).len();
            if urls.len() > known_urls {
                now = Routes::now(&rows, &urls, &snapshot.hosts);
            }
            let plain = snapshot.settings.plain;
            let writer = Writer {
                transaction,
                head,
                routes: &now,
                urls: &urls,
                id,
                plain,
                monitor,
            };
            stored_bytes = writer.write(&mut rows, record)?;
        } else {
            let all = rows
                .iter()
                .flat_map(|row| row.adopted.as_deref().into_iter().chain(&row.others));
            head.unstored
                .extend(all.map(|got| (got.answer.body.sha256, got.bytes.clone())));
        }
        let made = finish(rows, &now, id);
        snapshot.counts = made.log.counts;
        snapshot.counts.stored_bytes = stored_bytes;
        Ok(made)
    }
}

fn finish(mut rows: Vec<Row<'_>>, routes: &Routes, id: SnapshotId) -> Made {
    let (mut links, mut texts) = (Vec::new(), HashMap::default());
    for row in &mut rows {
        let has_links = row.shown().and_then(rewritable_kind).is_some();
        if let Some(parsed) = &mut row.parsed {
            texts.extend(parsed.text.clone().map(|(_, text)| (row.key.clone(), text)));
            links.push((
                row.key.clone(),
                has_links.then(|| std::mem::take(&mut parsed.links)),
            ));
        } else if !has_links && row.had_file() {
            links.push((row.key.clone(), None));
        }
    }
    Made {
        log: reconcile::log(rows, routes, id),
        links,
        texts,
    }
}

/// Gives the share's seeds and captures their keys, and drops what is excluded.
fn keyed(
    share: Share,
    hosts: &Hosts,
    settings: &Settings,
    notes: &mut Notes,
) -> Result<(Vec<Key>, Answers)> {
    let patterns = compile(&settings.exclude)?;
    let is_excluded = |url: &str| patterns.iter().any(|pattern| pattern.is_match(url));
    let mut fetched = share.fetched;
    fetched.retain(|capture| {
        let is_kept = !is_excluded(capture.url.as_str());
        if !is_kept {
            notes.add(EXCLUDED, &capture.url);
        }
        is_kept
    });
    notes.withhold(is_excluded);

    let mut own = fetched
        .iter()
        .filter(|capture| hosts.contains(&Host::of(&capture.url)));
    let first_page = own.find(|capture| capture.is_page()).map(|page| &page.url);
    let declared = share
        .seeds
        .iter()
        .filter(|seed| !is_excluded(seed.as_str()));
    let mut seeds: Vec<Key> = declared
        .chain(first_page)
        .map(|url| hosts.key(url))
        .collect();
    let mut seen = HashSet::default();
    seeds.retain(|seed| seen.insert(seed.clone()));

    let answers = fetched
        .into_par_iter()
        .map(|capture| (capture.with_method(hosts.key(&capture.url)), capture.got));
    Ok((seeds, answers.collect()))
}

fn has_own_files(head: &Head, host: &Host) -> bool {
    let files = head
        .catalogue
        .values()
        .filter(|entry| entry.file().is_some());
    let mut foreign = files
        .skip_while(|entry| entry.key.as_str() < "//")
        .map_while(|entry| entry.key.parts().other_host);
    foreign.any(|other| other == host.as_str())
}

fn note_too_large(rows: &[Row<'_>], notes: &mut Notes) {
    let new = rows.iter().filter(|row| row.fate == Fate::NewVersion);
    for answer in new.filter_map(Row::shown) {
        if Kind::of(&answer.media_type).is_some() && parsable_kind(answer).is_none() {
            notes.add(TOO_LARGE, &answer.url);
        }
    }
}

fn paths_of(sources: &[CrawlSource]) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = sources.iter().map(|source| source.path.clone()).collect();
    paths.dedup();
    paths
}
