//! Checks the change logs against the checksum lists.
//!
//! Both are sealed, so they disagree only if a writer erred, or if someone altered a file and its
//! list and forgot the log.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use rayon::prelude::*;

use super::chain::Chain;
use super::survey::{Survey, snapshot_of};
use super::{Finding, Problem};
use crate::format::{Body, CrawlerRecord, Digest, Entry, Place, Snapshot, SnapshotId, layout};

/// Gives the first fault of each log.
pub(super) fn check(survey: &Survey<'_>, chain: &Chain) -> Vec<Finding> {
    let ids: Vec<SnapshotId> = chain.ids().collect();
    let faults = ids.into_par_iter().filter_map(|id| {
        let location = layout::changes(id);
        let log = survey
            .has_file(&location)
            .then(|| File::open(survey.folder.join(&location)));
        let log = BufReader::with_capacity(1 << 16, log?.ok()?);
        let (rule, detail) = check_log(log, chain).err()?;
        Some(Finding::new(location, Problem::Malformed, detail).citing(rule))
    });
    let of_crawlers = chain.snapshots().filter_map(|snapshot| {
        let detail = check_crawler_records(snapshot, survey, chain).err()?;
        let location = layout::crawler_records(snapshot.id);
        Some(Finding::new(location, Problem::Malformed, detail).citing("R1"))
    });
    let mut faults: Vec<Finding> = faults.collect();
    faults.extend(of_crawlers);
    faults
}

fn check_crawler_records(
    snapshot: &Snapshot,
    survey: &Survey<'_>,
    chain: &Chain,
) -> Result<(), String> {
    let location = layout::crawler_records(snapshot.id);
    let listed = chain.digest_of(&location);
    if chain.list(snapshot.id).is_some() && listed != snapshot.crawler_records {
        return Err("the snapshot and its checksum list disagree about it".to_owned());
    }
    // A file that is missing or altered has been reported.
    let list = (survey.has_file(&location)).then(|| fs::read(survey.folder.join(&location)));
    let list = list
        .and_then(Result::ok)
        .filter(|list| Some(Digest::of(list)) == listed);
    for record in serde_json::Deserializer::from_slice(&list.unwrap_or_default()).into_iter() {
        let record: CrawlerRecord = record.map_err(|cause| cause.to_string())?;
        if let Some(place) = record.body.place {
            check_place(&place.location(), None, chain)?;
        }
    }
    Ok(())
}

/// A fault is the rule that is broken, and how.
fn check_log(log: impl BufRead, chain: &Chain) -> Result<(), (&'static str, String)> {
    let mut last_key = None;
    for (index, line) in log.lines().enumerate() {
        let at_line = |rule, what: &dyn Display| (rule, format!("line {}: {what}", index + 1));
        let line = line.map_err(|cause| at_line("L6", &cause))?;
        let entry: Entry = serde_json::from_str(&line).map_err(|cause| at_line("C3", &cause))?;
        check_entry(&entry, chain).map_err(|what| at_line("H5", &what))?;
        if last_key.is_some_and(|last| last >= entry.key) {
            return Err(at_line("C1", &"it is out of order"));
        }
        last_key = Some(entry.key);
    }
    Ok(())
}

fn check_entry(entry: &Entry, chain: &Chain) -> Result<(), String> {
    if let Some(file) = entry.file() {
        let body = *entry.stored_body();
        check_place(&file.location(), file.shared.then_some(body), chain)?;
    }
    for Body { place, sha256, .. } in entry.answers().map(|answer| &answer.body) {
        let Some(place) = place else { continue };
        let verbatim = matches!(place, Place::File { .. }).then_some(*sha256);
        check_place(&place.location(), verbatim, chain)?;
    }
    Ok(())
}

/// `verbatim` is the digest of the captured bytes, if the file is said to hold them unaltered.
fn check_place(location: &str, verbatim: Option<Digest>, chain: &Chain) -> Result<(), String> {
    // A list that is lost has been reported.
    let Some(list) = snapshot_of(location).and_then(|id| chain.list(id)) else {
        return Ok(());
    };
    match (list.files.get(location), verbatim) {
        (None, _) => Err(format!(
            "it names {location}, and the checksum list does not"
        )),
        (Some(listed), Some(captured)) if *listed != captured => Err(format!(
            "it gives {location} another hash than the checksum list does"
        )),
        _ => Ok(()),
    }
}
