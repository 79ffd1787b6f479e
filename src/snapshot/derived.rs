//! Keeps a site's derived files in step with its record.

use super::parse::complete_graph;
use super::root;
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, Entry, Notes, SnapshotId, layout};
use crate::history::EditCounts;
use crate::language::Language;
use crate::monitor::{Monitor, Stage};
use crate::reconcile::parsable_kind;
use crate::replay;
use crate::search;
use crate::store::{
    Archive, Change, FreshDocuments, Head, Inventory, Site, SiteLock, Transaction, Update,
};
use crate::viewer;

const HUGE: u64 = 16 << 20;
/// With more lines in a change log, the memory of a head matters more than the time to load it again.
const MANY_CHANGES: usize = 200_000;

/// What the makers of derived files have to tell the archivist.
#[derive(Debug, Default)]
pub(super) struct Findings {
    pub notes: Notes,
    pub edits: EditCounts,
    pub suggested_ignore: Option<String>,
}

fn derive(update: &Update<'_>) -> Result<Findings> {
    let view = || {
        let replay = replay::update(update)?;
        let viewed = viewer::update(update, replay.is_on_every_page)?;
        Ok::<_, Error>((replay.notes, viewed))
    };
    let is_huge =
        |entry: &Entry| entry.answer.body.size > HUGE && parsable_kind(&entry.answer).is_some();
    let replaces_huge = |change: &Change| change.last_version().is_some_and(is_huge);
    // Each holds both versions of an edited page.
    let (viewed, unsearchable) = match update.changes.iter().any(replaces_huge) {
        true => (view(), search::update(update)),
        false => rayon::join(view, || search::update(update)),
    };
    let (mut notes, (edits, suggested_ignore)) = viewed?;
    notes.merge(unsearchable?);
    Ok(Findings {
        edits,
        suggested_ignore,
        notes,
    })
}

/// Stages the derived files for the snapshot that `head` has just taken in. It may spend `head`.
pub(super) fn follow(
    head: &mut Head,
    seal: Digest,
    changes: &[Change],
    fresh: &FreshDocuments,
    files: &Transaction<'_>,
    monitor: &dyn Monitor,
) -> Result<Findings> {
    let language = viewer::language_of(&head.site)?;
    monitor.begin(Stage::Indexing, 1);
    let make = |head: &Head| update(head, (seal, false), language, changes, fresh, files);
    let findings = if changes.len() > MANY_CHANGES {
        head.save(files, seal)?;
        head.spend();
        make(head)
    } else {
        let (saved, findings) = rayon::join(|| head.save(files, seal), || make(head));
        saved.and(findings)
    };
    monitor.advance(1);
    findings
}

fn update(
    head: &Head,
    (seal, is_passing): (Digest, bool),
    language: Language,
    changes: &[Change],
    fresh: &FreshDocuments,
    files: &Transaction<'_>,
) -> Result<Findings> {
    let Some(snapshot) = head.snapshots.last() else {
        return Ok(Findings::default());
    };
    derive(&Update {
        site: &head.site,
        snapshot,
        snapshots: &head.snapshots,
        seal,
        is_passing,
        language,
        catalogue: &head.catalogue,
        changes,
        bundled: head.bundled.as_ref(),
        files,
        fresh,
    })
}

/// An update builds on the derived files before it, so those must be ours and up to date.
pub(super) fn remake_if_stale(site: &Site, lock: &SiteLock, monitor: &dyn Monitor) -> Result<()> {
    let Some(&newest) = site.ids().last() else {
        return Ok(());
    };
    let made_at = made_at(site)?;
    if made_at == Some((newest, site.seal(newest)?)) && viewer::is_current(site) {
        return Ok(());
    }
    if let Some(loss) = lost_snapshot(site, made_at)? {
        let why = format!(
            "{loss}, and a new snapshot would seal that loss. Run `simarc verify`. \
             To go on from the history that is here, run `simarc reindex`"
        );
        return Err(Error::unusable_archive(site.folder(), why));
    }
    let name = site.name();
    monitor.warn(&format!(
        "remaking {name}/{}, which is missing or out of date",
        layout::VIEWER
    ));
    remake(lock, monitor).map(drop)
}

fn made_at(site: &Site) -> Result<Option<(SnapshotId, Digest)>> {
    let inventory = Inventory::read(site.folder()).reading(site.folder())?;
    Ok(inventory.and_then(|inventory| inventory.made_at))
}

/// The derived files are all that remembers the newest seal, until they are remade.
fn lost_snapshot(site: &Site, made_at: Option<(SnapshotId, Digest)>) -> Result<Option<String>> {
    Ok(match made_at {
        Some((id, seal)) if !site.ids().contains(&id) || site.seal(id)? != seal => {
            Some(format!("no longer has snapshot {id} with the seal {seal}"))
        }
        _ => None,
    })
}

/// Runs every snapshot's update, starting from no derived files.
pub(crate) fn remake(lock: &SiteLock, monitor: &dyn Monitor) -> Result<Notes> {
    let site = lock.site()?;
    if let Some(loss) = lost_snapshot(&site, made_at(&site)?)? {
        let name = site.name();
        monitor.warn(&format!(
            "{name} {loss}. From now on only `verify --seal` with that seal shows this"
        ));
    }
    let files = Transaction::begin(lock)?;
    files.remove_all_derived()?;
    let language = viewer::language_of(&site)?;
    let (mut head, notes) = replay_record(&site, language, &files, monitor, None)?;
    if let Some(seal) = head.seal {
        complete_graph(&mut head, monitor)?;
        head.save(&files, seal)?;
        files.commit()?;
    }
    Ok(notes)
}

/// Stages each snapshot's update in turn, in `files` that have no derived file to begin with.
///
/// Only `after_each` sees the files as they were at an earlier snapshot.
pub(super) fn replay_record(
    site: &Site,
    language: Language,
    files: &Transaction<'_>,
    monitor: &dyn Monitor,
    mut after_each: Option<&mut dyn FnMut() -> Result<()>>,
) -> Result<(Head, Notes)> {
    let mut notes = Notes::default();
    let mut head = Head::empty(site.clone());
    monitor.begin(Stage::Indexing, site.ids().len() as u64);
    for snapshot in site.snapshots()? {
        let entries = site.changes(snapshot.id)?;
        let mut changes: Vec<Change> = entries
            .map(|entry| Ok(head.change(entry?)))
            .collect::<Result<_>>()?;
        Change::recall_departed(&mut changes, site, snapshot.id)?;
        let seal = site.seal(snapshot.id)?;
        (head.site, head.seal) = (site.up_to(&snapshot), Some(seal));
        let is_passing = after_each.is_none() && site.ids().last() != Some(&snapshot.id);
        head.snapshots.push(snapshot);
        notes.merge(
            update(
                &head,
                (seal, is_passing),
                language,
                &changes,
                &FreshDocuments::default(),
                files,
            )?
            .notes,
        );
        after_each.iter_mut().try_for_each(|look| look())?;
        monitor.advance(1);
    }
    Ok((head, notes))
}

impl Archive {
    /// Finishes interrupted imports and remakes the root's files, but nothing within a site.
    pub fn reindex_root(&self) -> Result<()> {
        let archive = Self::open_or_new(self.root())?;
        root::recover_sites(&archive)?;
        root::refresh(&archive)
    }

    /// Remakes the derived files of one site, or of all, from the record, which is not touched.
    ///
    /// That is how an old archive gains this release's viewer and search. Returns what was left
    /// out of the derived files, such as PDFs that cannot be searched.
    pub fn reindex(&self, site: Option<&str>, monitor: &dyn Monitor) -> Result<Notes> {
        if !self.is_lone_site() {
            root::recover_sites(self)?;
        }
        let mut notes = Notes::default();
        let sites = self.select(site)?;
        // If amendments have dropped every site, the root's files must still come to say so.
        let is_amended = |name| self.folder_of(name).join(layout::AMENDMENTS).exists();
        if sites.is_empty() && !self.site_names()?.iter().any(is_amended) {
            return Err(Error::unusable_archive(self.root(), "holds no snapshot"));
        }
        for site in sites {
            notes.merge(remake(&SiteLock::take(self, site.name())?, monitor)?);
        }
        if !self.is_lone_site() {
            root::refresh(self)?;
        }
        Ok(notes)
    }
}
