//! Turns a snapshot back into the answers that its crawl got, as far as the record knows them.
//!
//! The change log has every answer that brought something new. A URL that it does not mention was
//! as before: confirmed, or in the same doubt. One that the crawl did not reach gets no answer, so
//! nothing retold claims that a page was seen when it was not.

use url::Url;

use super::fetched::Fetched;
use crate::address::{Host, Hosts, Key};
use crate::format::{Answer, Body, Digest, Doubt, Entry, Snapshot, SnapshotId, State};
use crate::reconcile::{Grade, Received};
use crate::store::{Bytes, Site};

/// One answer of a snapshot's crawl.
#[derive(Clone, Copy)]
pub(crate) struct Retold<'a> {
    pub entry: &'a Entry,
    /// For a repeat or a failure, the last good answer.
    pub answer: &'a Answer,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It is logged beside the answer that counted.
    Beaten,
    /// It is logged, and changed nothing, although no other answer beat it.
    Idle,
    /// It is logged, and gave the URL its state.
    Decisive,
    /// The crawl got an earlier answer again.
    Repeated,
    Failed(Doubt),
}

/// The answers that snapshot `id` had for one URL, with the one that counted last. `entry` is
/// from a [`FullCatalogue`](crate::store::FullCatalogue) at that snapshot.
pub(crate) fn retell(entry: &Entry, id: SnapshotId) -> impl Iterator<Item = Retold<'_>> {
    let counted = match entry.unconfirmed {
        _ if entry.answer.snapshot == id => Some(Role::Decisive),
        Some(Doubt::NotReached) => None,
        Some(doubt) => Some(Role::Failed(doubt)),
        None => entry.stands().then_some(Role::Repeated),
    };
    let of_others = counted.map_or(Role::Idle, |_| Role::Beaten);
    let others = entry.others.iter().map(move |other| (other, of_others));
    let all = others.chain(counted.map(|role| (&entry.answer, role)));
    all.map(move |(answer, role)| Retold {
        entry,
        answer,
        role,
    })
}

impl<'a> Retold<'a> {
    /// The answer behind an entry's state, as it was first logged.
    pub fn behind(entry: &'a Entry) -> Self {
        let (answer, role) = (&entry.answer, Role::Decisive);
        Self {
            entry,
            answer,
            role,
        }
    }

    /// Where it leads, if it is a redirect that counted.
    pub fn redirect(&self) -> Option<&'a std::sync::Arc<str>> {
        match (&self.entry.state, self.role) {
            (State::Redirect(target), Role::Decisive | Role::Repeated) => Some(target),
            _ => None,
        }
    }

    /// The answer as a share has it. Its body stays in `site` until it is read.
    pub fn fetched(&self, site: &Site, snapshot: &Snapshot) -> Option<Fetched> {
        let (key, mut answer) = (&self.entry.key, self.answer.clone().logged_in(()));
        if let Role::Repeated | Role::Failed(_) = self.role {
            (answer.time, answer.source, answer.offset) = (snapshot.start, 0, 0);
            answer.digests.clear();
        }
        let grade = match self.role {
            Role::Beaten => Grade::Passed,
            Role::Idle if self.entry.stands() => Grade::Passed,
            Role::Idle => grade_of(&State::Error, &answer),
            Role::Decisive | Role::Repeated => grade_of(&self.entry.state, &answer),
            Role::Failed(doubt) => make_failure(&mut answer, doubt),
        };
        let bytes = match answer.body.size {
            0 => Bytes::Empty,
            _ => Bytes::Archived(Box::new((site.clone(), answer.body.clone()))),
        };
        answer.body.place = None;
        // The host that it was first captured on may since have become a site of its own.
        let is_local = key.parts().other_host.is_none();
        let recorded = Url::parse(&answer.url).ok();
        let url = recorded.filter(|url| !is_local || snapshot.hosts.contains(&Host::of(url)));
        Some(Fetched {
            url: url.or_else(|| url_of_key(key, &snapshot.hosts))?,
            post: key.parts().post.and_then(|digest| digest.parse().ok()),
            referrer: None,
            received: Box::new(Received {
                answer,
                bytes,
                grade,
                redirect: self.redirect().cloned(),
            }),
        })
    }
}

/// The grade of an answer that led to `state`.
fn grade_of(state: &State, answer: &Answer<()>) -> Grade {
    match (state, answer.status) {
        (State::File(_), _) if answer.cut_off => Grade::CutOff,
        (State::File(_), _) if answer.body.size == 0 => Grade::Empty,
        (State::File(_), _) => Grade::Whole,
        (State::Redirect(_), _) => Grade::Redirect,
        (_, 0) => Grade::NoAnswer,
        (_, 200..300) if answer.cut_off => Grade::Fragment,
        (_, 200..300 | 304) => Grade::OriginalMissing,
        _ => Grade::Error,
    }
}

/// Turns `answer` into one with no body that raises `doubt`, and returns its grade.
fn make_failure(answer: &mut Answer<()>, doubt: Doubt) -> Grade {
    let (status, grade) = match doubt {
        Doubt::NotReached | Doubt::NoAnswer => (0, Grade::NoAnswer),
        Doubt::Answered(status) => (status, Grade::Error),
        Doubt::CutOff | Doubt::Altered => (200, Grade::Fragment),
        Doubt::OriginalMissing => (200, Grade::OriginalMissing),
    };
    (answer.status, answer.cut_off) = (status, doubt == Doubt::CutOff);
    answer.fetched_size = (doubt == Doubt::Altered).then_some(answer.body.size);
    answer.headers = Default::default();
    answer.body = Body {
        sha256: Digest::of([]),
        size: 0,
        place: None,
    };
    grade
}

/// A URL that has this key.
pub(crate) fn url_of_key(key: &Key, hosts: &Hosts) -> Option<Url> {
    let parts = key.parts();
    let host = parts.other_host.or(hosts.iter().next().map(Host::as_str))?;
    let mut url = Url::parse(&format!("http://{host}{}", parts.path)).ok()?;
    url.set_query(parts.query);
    Some(url)
}
