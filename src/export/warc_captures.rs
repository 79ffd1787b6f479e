//! The captures of an exported snapshot: its retold answers, in the form that WARC can state.

use std::sync::Arc;

use crate::address::{Host, Key};
use crate::error::Result;
use crate::format::{Answer, Doubt, Snapshot, State, Time};
use crate::history::Moment;
use crate::snapshot::{Retold, Role, retell};
use crate::store::{Catalogue, Site};

pub(super) struct ExportedCapture<'a> {
    pub key: &'a Key,
    pub url: &'a Arc<str>,
    pub answer: &'a Answer,
    pub time: Time,
    pub outcome: Outcome<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Outcome<'a> {
    /// The crawl got this answer, for the first time or again.
    Answered {
        redirect: Option<&'a str>,
        is_repeat: bool,
    },
    /// The crawl got this status, or 0 for nothing usable, and the answer is the last good one.
    Failed(u16),
}

/// Those that had been made by `moment`, in order of time. Within a second, a URL's answers that
/// lost come before the one that counts.
pub(super) fn captures<'a>(
    site: &Site,
    entries: &'a Catalogue,
    snapshot: &Snapshot,
    moment: Moment,
) -> Result<Vec<ExportedCapture<'a>>> {
    let mut captures = Vec::new();
    for entry in entries.values() {
        if moment.has(site, snapshot.id, entry)? {
            captures.extend(retell(entry, snapshot).filter_map(|retold| capture(retold, snapshot)));
        }
    }
    captures.retain(|capture| moment.includes(snapshot.id, snapshot.time_of(capture.time)));
    captures.sort_by_key(|capture| capture.time);
    Ok(captures)
}

fn capture<'a>(retold: Retold<'a>, snapshot: &Snapshot) -> Option<ExportedCapture<'a>> {
    let Retold {
        entry,
        answer,
        role,
    } = retold;
    let is_unwritable = matches!(
        entry.unconfirmed,
        Some(Doubt::CutOff | Doubt::OriginalMissing | Doubt::Altered)
    );
    // A revisit whose original was missing has a good status, and must not pass for a file.
    let is_hollow = entry.state == State::Error && answer.status < 300 && answer.body.size == 0;
    let outcome = match role {
        // The answer that beat this 404 cannot be written, and the 404 would then delete.
        Role::Beaten if is_unwritable && matches!(answer.status, 404 | 410) => return None,
        Role::Failed(Doubt::Answered(status))
            if entry
                .others
                .last()
                .is_some_and(|last| last.status == status) =>
        {
            return None;
        }
        Role::Failed(Doubt::Answered(status)) => Outcome::Failed(status),
        Role::Failed(_) => Outcome::Failed(0),
        Role::Decisive if is_hollow => Outcome::Failed(0),
        _ if answer.status == 0 => Outcome::Failed(0),
        _ => Outcome::Answered {
            redirect: retold.redirect().map(|target| &**target),
            is_repeat: role == Role::Repeated,
        },
    };
    let (url, time) = match role {
        Role::Repeated | Role::Failed(_) => unlogged(retold, snapshot),
        _ => (&answer.url, answer.time),
    };
    Some(ExportedCapture {
        key: &entry.key,
        url,
        answer,
        time,
        outcome,
    })
}

/// The record has neither the time of a repeat or failure nor the spelling of its URL. But it beat
/// the others of its kind, so by rule C6 it was no earlier, and on no worse a host and scheme.
fn unlogged<'a>(
    Retold { entry, answer, .. }: Retold<'a>,
    snapshot: &Snapshot,
) -> (&'a Arc<str>, Time) {
    let main_host = snapshot.hosts.iter().next().map(Host::as_str);
    let rank = |url: &&Arc<str>| {
        (
            url.split('/').nth(2) == main_host,
            url.starts_with("https:"),
        )
    };
    let rivals = (entry.others.iter())
        .filter(|other| entry.unconfirmed.is_some() || other.status / 100 == answer.status / 100);
    let urls = rivals.map(|other| &other.url).chain([&answer.url]);
    let time = (entry.others.iter().map(|other| other.time)).fold(snapshot.start, Time::max);
    (urls.max_by_key(rank).unwrap_or(&answer.url), time)
}
