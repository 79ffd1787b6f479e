//! Makes one snapshot of one site. Start reading here.

use foldhash::HashSet;

use super::draft::Draft;
use super::outcome::{Intake, Outcome, Outcomes};
use super::parse::{complete_graph, parse_rows};
use super::report::SnapshotReport;
use super::share::{Belief, Share, compile};
use super::targets::Targets;
use super::write::Writer;
use super::{derived, evidence, purge};
use crate::address::Key;
use crate::document::Kind;
use crate::error::Result;
use crate::format::{Answer, Entry, Notes, Snapshot};
use crate::monitor::Monitor;
use crate::reconcile::{
    self, Fate, Log, Received, Routes, Row, StandIns, parsable_kind, rewritable_kind,
};
use crate::spool::Spool;
use crate::store::{
    Bytes, Change, FreshBodies, FreshDocuments, Head, Inventory, Originals, RecordWriter, SiteLock,
    Transaction,
};
use crate::viewer;

/// How often a batch counts the files of a site's metadata.
const SNAPSHOTS_BETWEEN_COUNTS: usize = 100;
const TOO_LARGE: &str = "stored as plain text, too large to search or to rewrite its links";

/// A snapshot with every decision made.
struct Reconciled {
    snapshot: Snapshot,
    log: Log,
    captures: Outcomes,
    documents: FreshDocuments,
    bodies: FreshBodies,
}

/// Adds a share to its site, whole or not at all. `None` means that the site has it already.
///
/// After an error the record is as it was, and `head` is unusable.
pub(crate) fn add(
    mut share: Share,
    head: &mut Head,
    lock: &SiteLock,
    spool: &Spool,
    monitor: &dyn Monitor,
) -> Result<Option<SnapshotReport>> {
    let offered = share.count_captures();
    purge::apply(&mut share, head, spool)?;
    let Some(mut draft) = Draft::of(share, head)? else {
        return Ok(None);
    };
    let (id, sources) = (draft.snapshot.id, draft.sources.clone());
    let language = viewer::language_of(&head.site)?;
    let stamped = || Inventory::stamp(lock.folder()).map(|stamp| (stamp, language));
    // Within a batch, what is checked once is not looked through again for each crawl.
    let goes_on = head.derived.is_some() && head.derived == stamped();
    if !goes_on {
        derived::remake_if_stale(&head.site, lock, monitor)?;
    }
    if !goes_on
        || head
            .snapshots
            .len()
            .is_multiple_of(SNAPSHOTS_BETWEEN_COUNTS)
    {
        lock.check_slots(monitor)?;
    }
    // First where that can be, so that no crash leaves a snapshot with an exclusion that its site lacks.
    let remembered = draft.remembered.clone();
    if !head.snapshots.is_empty() && head.site.settings()? != remembered {
        lock.remember(&remembered)?;
    }
    let files = Transaction::begin(lock)?;
    let mut record = RecordWriter::new(&files, id);
    let mut originals = Originals::new(&files, id);
    let evidence = std::mem::take(&mut draft.evidence);

    let made = reconcile(
        (draft, offered),
        head,
        spool,
        monitor,
        |rows, (routes, stand_ins), head, snapshot| {
            // Documents that are stored again because a link drifted have not been parsed yet.
            parse_rows(rows, |row| row.is_stored_in(id), head, spool, monitor)?;
            let urls = head.graph.urls.list();
            if urls.len() > routes.known_urls() {
                *routes = Routes::now(rows, &urls, &snapshot.hosts);
                *stand_ins = StandIns::now(rows, &urls, routes, &snapshot.hosts, id);
            }
            let writer = Writer {
                transaction: &files,
                head,
                targets: Targets {
                    routes,
                    stand_ins,
                    urls: &urls,
                    graph: &head.graph,
                    id,
                },
                id,
                plain: snapshot.settings.plain,
                monitor,
            };
            writer.write(rows, &mut record, &mut originals)
        },
    )?;
    let mut snapshot = made.snapshot;
    let exclude = compile(&snapshot.settings.exclude)?;
    let evidence = evidence::store(evidence, &exclude, &mut originals, spool)?;
    for volume in originals.finish()? {
        record.add_volume(volume);
    }
    snapshot.crawler_records = record.write_crawler_records(&evidence)?;
    record.write_changes(&made.log.entries)?;
    record.write_deletions(&made.log.deletions)?;
    let seal = record.seal(&snapshot)?;

    let mut lines = made.log.entries;
    if let Some(bundled) = &head.bundled {
        bundled.restore(&mut lines, id);
    }
    let mut changes = Vec::from_iter(lines.into_iter().map(|line| head.change(*line)));
    Change::recall_departed(&mut changes, &head.site, id)?;
    head.snapshots.push(snapshot.clone());
    (head.site, head.seal) = (head.site.with_staged(&snapshot, made.bodies), Some(seal));
    let findings = derived::follow(head, seal, &changes, &made.documents, &files, monitor)?;
    files.commit()?;
    (head.site, head.derived) = (head.site.up_to(&snapshot), stamped());
    if head.snapshots.len() == 1 && remembered != snapshot.settings {
        lock.remember(&remembered)?;
    }

    let mut report = SnapshotReport::of(&snapshot, sources, made.captures);
    report.notes.merge(findings.notes);
    let is_compared = head.snapshots.len() > 1 && snapshot.suspect.is_none();
    report.edits = is_compared.then_some(findings.edits);
    (report.suggested_ignore, report.seal) = (findings.suggested_ignore, Some(seal));
    Ok(Some(report))
}

/// A URL's answer and the one before, with their bytes, where the difference is ignored.
pub(crate) type IgnoredPair<'a> = [(&'a Answer, Bytes); 2];

/// Does to `head` what [`add`] would, and writes nothing. `ignored` sees what makes no version.
pub(crate) fn preview(
    mut share: Share,
    head: &mut Head,
    spool: &Spool,
    monitor: &dyn Monitor,
    mut ignored: impl FnMut(IgnoredPair<'_>) -> Result<()>,
) -> Result<Option<SnapshotReport>> {
    let offered = share.count_captures();
    purge::apply(&mut share, head, spool)?;
    let Some(draft) = Draft::of(share, head)? else {
        return Ok(None);
    };
    let sources = draft.sources.clone();
    for (_, received) in &draft.answers {
        head.hold_body(received.answer.body.sha256, &received.bytes);
    }
    let remembered = draft.remembered.clone();
    let made = reconcile(
        (draft, offered),
        head,
        spool,
        monitor,
        |rows, _, head, _| {
            for row in rows.iter().filter(|row| row.fate == Fate::Ignored) {
                if let (Some(Entry { answer, .. }), Some(new)) = (row.before, &row.adopted) {
                    ignored([
                        (answer, head.bytes(&answer.body)),
                        (&new.answer, new.bytes.clone()),
                    ])?;
                }
            }
            Ok(0)
        },
    )?;
    let report = SnapshotReport::of(&made.snapshot, sources, made.captures);
    head.add_unwritten(
        made.snapshot,
        made.log.entries.into_iter().map(|line| *line),
    );
    head.unwritten.settings = Some(remembered);
    Ok(Some(report))
}

/// Holds a draft against the site's past. `store` gets the rows once each has its file, and
/// returns the size of what it stored. `offered` counts the captures before any was left out.
fn reconcile(
    (mut draft, offered): (Draft, usize),
    head: &mut Head,
    spool: &Spool,
    monitor: &dyn Monitor,
    store: impl FnOnce(&mut [Row<'_>], (&mut Routes, &mut StandIns), &Head, &Snapshot) -> Result<u64>,
) -> Result<Reconciled> {
    let mut snapshot = draft.snapshot;
    let id = snapshot.id;
    let (intake, left_out) = (
        Intake::of(&draft.answers, spool)?,
        offered - draft.answers.len(),
    );
    complete_graph(head, monitor)?;
    if matches!(draft.belief, Belief::Open | Belief::Sound) {
        reconcile::mark_challenges(&mut draft.answers, &head.catalogue)?;
    }
    let is_new = |answer: &_| head.learns_from(answer);
    let mut rows = reconcile::compare(&head.catalogue, &snapshot.hosts, draft.answers, is_new);
    if let Some(bundled) = &head.bundled {
        for row in &mut rows {
            row.exported = bundled
                .urls
                .get(&row.key)
                .map(|own| -> &Entry { &own.entry });
        }
    }
    reconcile::ignore_line_ends(&mut rows, head)?;
    reconcile::ignore_stamps(&mut rows, head, &compile(&snapshot.settings.ignore)?)?;
    // Nearly every one is linked to, and so the link graph needs no copy of it.
    (head.graph.urls).extend(
        rows.iter()
            .filter_map(|row| Some(&row.adopted.as_ref()?.answer.url)),
    );
    let mut oddities = parse_rows(&mut rows, |row| row.adopted.is_some(), head, spool, monitor)?;
    note_too_large(&rows, &mut oddities);
    // A rebuilt snapshot has these from the first time.
    snapshot.notes.merge_new_kinds(oddities);

    let previous = head.snapshots.last().unwrap_or(&snapshot);
    let (hosts_before, settings_before) = (previous.hosts.clone(), previous.settings.clone());
    let urls = head.graph.urls.list();
    let urls_before = if head.catalogue.is_empty() {
        &[]
    } else {
        &urls[..]
    };
    let before = Routes::before(&rows, urls_before, &hosts_before);
    let mut now = Routes::now(&rows, &urls, &snapshot.hosts);
    reconcile::spare_excluded(&mut rows, &compile(&snapshot.settings.exclude)?);
    snapshot.suspect = match draft.belief {
        Belief::Open => reconcile::judge(&rows, &now, &snapshot, head)?,
        Belief::Sound | Belief::Believed | Belief::Trusted => None,
        Belief::Suspect(suspicion) => Some(suspicion),
    };
    if let Some(suspicion) = &snapshot.suspect {
        reconcile::disbelieve(&mut rows, suspicion.sign);
        now = Routes::now(&rows, &urls, &snapshot.hosts);
    } else {
        let believed = head.snapshots.believed_seeds();
        let seeds: HashSet<&Key> = believed.chain(&snapshot.seeds).collect();
        let coverage = (snapshot.coverage, draft.may_be_short);
        snapshot.coverage =
            reconcile::infer_deletions(&mut rows, &head.graph, [&before, &now], &seeds, coverage);
        snapshot.fell_short = snapshot.coverage != coverage.0;
        reconcile::uphold_verdicts(&mut rows, &draft.verdicts);
    }
    if rows.iter().any(|row| matches!(row.fate, Fate::Deleted(_))) {
        now = Routes::now(&rows, &urls, &snapshot.hosts);
    }
    reconcile::assign_files(&mut rows, &mut head.names, &head.graph, id);
    let settings = [&settings_before, &snapshot.settings];
    let (stood_in, mut stand_ins) = rayon::join(
        || StandIns::before(&rows, urls_before, &before, &hosts_before),
        || StandIns::now(&rows, &urls, &now, &snapshot.hosts, id),
    );
    let routes = [(&before, &stood_in), (&now, &stand_ins)];
    reconcile::prevent_drift(&mut rows, &head.graph, routes, settings, id);
    drop(urls);

    let stored_bytes = store(&mut rows, (&mut now, &mut stand_ins), head, &snapshot)?;
    let moves = reconcile::find_moves(&rows, [&before, &now], &snapshot.hosts, head, id)?;
    let adopted = rows.iter().filter(|row| row.adopted.is_some()).count();
    let (mut documents, mut bodies) = (Vec::with_capacity(adopted), Vec::with_capacity(adopted));
    let parsed = rows
        .iter()
        .filter(|row| row.parsed.is_some() && !row.had_file());
    head.graph.links.reserve(parsed.count());
    for row in &mut rows {
        let has_links = row.shown().and_then(rewritable_kind).is_some();
        if !has_links && row.had_file() {
            head.graph.links.remove(&row.key);
        }
        if let Some(Received {
            answer,
            bytes: Bytes::Spooled(bytes),
            ..
        }) = row.adopted.as_deref()
        {
            bodies.push((answer.body.sha256, bytes.clone()));
        }
        if let Some((answer, parsed)) = row.shown().zip(row.parsed.as_ref()) {
            documents.push((row.key.clone(), answer.snapshot, parsed.document.clone()));
        }
        if let Some(parsed) = &mut row.parsed {
            let links = has_links.then(|| (row.key.clone(), std::mem::take(&mut parsed.links)));
            head.graph.links.extend(links);
        }
    }
    let log = reconcile::log(rows, moves, id);
    let mut captures = intake.outcomes(&log.entries, &head.catalogue, id)?;
    captures.add(Outcome::LeftOut, left_out);
    snapshot.counts = log.counts;
    snapshot.counts.stored_bytes = stored_bytes;
    Ok(Reconciled {
        snapshot,
        log,
        captures,
        documents: FreshDocuments(documents),
        bodies: FreshBodies::new(bodies),
    })
}

fn note_too_large(rows: &[Row<'_>], notes: &mut Notes) {
    let new = rows.iter().filter(|row| row.fate == Fate::NewVersion);
    for answer in new.filter_map(Row::shown) {
        if Kind::of(&answer.media_type).is_some() && parsable_kind(answer).is_none() {
            notes.add(TOO_LARGE, &answer.url);
        }
    }
}
