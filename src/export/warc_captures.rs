//! Which captures an exported snapshot has.
//!
//! They are what the crawl got, as far as the record knows it: each logged answer, a repeat of each
//! answer that the crawl confirmed, and each failure. A URL that the crawl did not reach gets no
//! capture, so an export never claims that a page was seen when it was not.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::address::{Host, Key};
use crate::error::Result;
use crate::format::{Answer, Doubt, Entry, Snapshot, State, Time};
use crate::store::Site;

pub(super) struct Planned<'a> {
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

/// A site's URLs as of one snapshot, each with the headers of its answer.
#[derive(Default)]
pub(super) struct Standing(BTreeMap<Key, Entry>);

impl Standing {
    /// Moves on to the next snapshot.
    pub fn advance(&mut self, site: &Site, snapshot: &Snapshot) -> Result<()> {
        self.0.values_mut().for_each(|entry| entry.others.clear());
        for entry in site.changes(snapshot.id)? {
            let mut entry = entry?;
            if entry.answer.snapshot != snapshot.id {
                let before = self.0.get(&entry.key).map(|before| &before.answer);
                entry.answer.headers = match before {
                    Some(before) if before.snapshot == entry.answer.snapshot => {
                        before.headers.clone()
                    }
                    _ => site.headers_of(&entry)?,
                };
            }
            self.0.insert(entry.key.clone(), entry);
        }
        Ok(())
    }

    pub fn url_of(&self, key: &Key) -> Option<&str> {
        self.0.get(key).map(|entry| &*entry.answer.url)
    }

    /// In order of time. Within a second, a URL's answers that lost come before the one that counts.
    pub fn captures(&self, snapshot: &Snapshot) -> Vec<Planned<'_>> {
        let mut captures = Vec::new();
        for entry in self.0.values() {
            // The answer that beat such a 404 cannot be written, and the 404 would then delete.
            let is_unwritable = matches!(
                entry.unconfirmed,
                Some(Doubt::CutOff | Doubt::OriginalMissing)
            );
            let others = (entry.others.iter())
                .filter(|other| !(is_unwritable && matches!(other.status, 404 | 410)));
            captures.extend(others.map(|other| Planned::logged(entry, other, None)));
            captures.extend(deciding_capture(entry, snapshot));
        }
        captures.sort_by_key(|capture| capture.time);
        captures
    }
}

impl<'a> Planned<'a> {
    fn logged(entry: &'a Entry, answer: &'a Answer, redirect: Option<&'a str>) -> Self {
        Self {
            key: &entry.key,
            url: &answer.url,
            answer,
            time: answer.time,
            outcome: match answer.status {
                0 => Outcome::Failed(0),
                _ => Outcome::Answered {
                    redirect,
                    is_repeat: false,
                },
            },
        }
    }
}

/// The capture that left the URL in its state, if the snapshot's crawl had one.
fn deciding_capture<'a>(entry: &'a Entry, snapshot: &Snapshot) -> Option<Planned<'a>> {
    let answer = &entry.answer;
    let redirect = match &entry.state {
        State::Redirect(target) => Some(&**target),
        _ => None,
    };
    let logged = Planned::logged(entry, answer, redirect);
    if answer.snapshot == snapshot.id {
        // A revisit whose original was missing has a good status, and must not pass for a file.
        let is_hollow = entry.state == State::Error && answer.status < 300 && answer.body.size == 0;
        let outcome = if is_hollow {
            Outcome::Failed(0)
        } else {
            logged.outcome
        };
        return Some(Planned { outcome, ..logged });
    }
    let last_other = entry.others.last();
    let outcome = match entry.unconfirmed {
        _ if !entry.stands() => return None,
        None => Outcome::Answered {
            redirect,
            is_repeat: true,
        },
        Some(Doubt::NotReached) => return None,
        Some(Doubt::Answered(status)) if last_other.is_some_and(|other| other.status == status) => {
            return None;
        }
        Some(Doubt::Answered(status)) => Outcome::Failed(status),
        Some(Doubt::NoAnswer | Doubt::CutOff | Doubt::OriginalMissing) => Outcome::Failed(0),
    };
    // The record has neither a repeat's time nor the spelling of its URL. But it beat the others
    // of its kind, so by rule C6 it was no earlier, and on no worse a host and scheme.
    let main_host = snapshot.hosts.iter().next().map(Host::as_str);
    let rank = |url: &&Arc<str>| {
        (
            url.split('/').nth(2) == main_host,
            url.starts_with("https:"),
        )
    };
    let rivals = entry
        .others
        .iter()
        .filter(|other| entry.unconfirmed.is_some() || other.status / 100 == answer.status / 100);
    let url = rivals
        .map(|other| &other.url)
        .chain([&answer.url])
        .max_by_key(rank)?;
    let time = (entry.others.iter().map(|other| other.time)).fold(snapshot.start, Time::max);
    Some(Planned {
        url,
        time,
        outcome,
        ..logged
    })
}
