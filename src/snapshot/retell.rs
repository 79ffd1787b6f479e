//! Turns a snapshot back into the answers that its crawl got, as far as the record knows them.
//!
//! The change log has every answer that brought something new. A URL that it does not mention was
//! as before: confirmed, or in the same doubt. One that the crawl did not reach gets no answer, so
//! nothing retold claims that a page was seen when it was not.

use url::Url;

use super::evidence::Evidence;
use super::fetched::{Fetched, redirect_target};
use super::share::{Belief, Seeds, Share};
use crate::address::{Host, Hosts, Key};
use crate::crawl::CrawlSource;
use crate::error::Result;
use crate::format::{Answer, Body, Digest, Doubt, Entry, Snapshot, State};
use crate::reconcile::{Grade, Received};
use crate::store::{Bytes, Catalogue, Site};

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
    /// It is logged and was the crawl's best, but it failed.
    Unadopted,
    /// The same, because it is a bot check.
    Challenge,
    /// It is logged, and is to be judged as if the crawl had just brought it.
    Unjudged,
    /// It is logged, and gave the URL its state.
    Decisive,
    /// The crawl got an earlier answer again.
    Repeated,
    Failed(Doubt),
}

/// The answers that `snapshot` had for one URL, with the one that counted last. `entry` is
/// from a [`FullCatalogue`](crate::store::FullCatalogue) at that snapshot.
pub(crate) fn retell<'a>(
    entry: &'a Entry,
    snapshot: &Snapshot,
) -> impl Iterator<Item = Retold<'a>> + use<'a> {
    let (is_new, is_suspect) = (
        entry.answer.snapshot == snapshot.id,
        snapshot.suspect.is_some(),
    );
    let last_status = entry.others.last().map(|other| other.status);
    // The role of the entry's own answer, and that of the last of the others.
    let (own, last) = match entry.unconfirmed {
        _ if is_suspect => (is_new.then_some(Role::Unjudged), Role::Unjudged),
        Some(Doubt::Challenged) if is_new => (Some(Role::Challenge), Role::Beaten),
        _ if is_new => (Some(Role::Decisive), Role::Beaten),
        Some(Doubt::Challenged) if last_status.is_some() => (None, Role::Challenge),
        _ if !entry.stands() => match entry.failing {
            Some(status) if last_status != Some(status) => {
                (Some(Role::Failed(Doubt::Answered(status))), Role::Beaten)
            }
            // Format 1 does not say which failures counted.
            None if snapshot.format > 1 && last_status >= Some(400) => (None, Role::Beaten),
            _ => (None, Role::Unadopted),
        },
        Some(Doubt::Answered(status)) if last_status == Some(status) && status >= 400 => {
            (None, Role::Unadopted)
        }
        Some(Doubt::NotReached | Doubt::Excluded | Doubt::Suspect(_)) => (None, Role::Beaten),
        Some(doubt) => (Some(Role::Failed(doubt)), Role::Beaten),
        None => (Some(Role::Repeated), Role::Beaten),
    };
    let count = entry.others.len();
    let others = (entry.others.iter().zip(1..)).map(move |(other, number)| {
        (
            other,
            if number == count && own != Some(Role::Unjudged) {
                last
            } else {
                Role::Beaten
            },
        )
    });
    let all = others.chain(own.map(|role| (&entry.answer, role)));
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
            answer.digests = Box::default();
        }
        let mut redirect = self.redirect().cloned();
        let grade = match self.role {
            Role::Beaten => Grade::Passed,
            Role::Challenge => Grade::Challenge,
            Role::Unjudged => {
                redirect = redirect_target(
                    &Url::parse(&answer.url).ok()?,
                    answer.status,
                    &answer.headers,
                    (answer.media_type.is_page() || answer.body.size == 0)
                        .then_some(answer.body.size),
                );
                grade_afresh(&answer, redirect.is_some())
            }
            Role::Unadopted => grade_of(&State::Error, &answer),
            Role::Decisive | Role::Repeated => grade_of(&self.entry.state, &answer),
            Role::Failed(doubt) => make_failure(&mut answer, doubt),
        };
        let bytes = match answer.body.size {
            0 => Bytes::default(),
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
                redirect,
            }),
        })
    }
}

impl Share {
    /// The share that would give `snapshot` again, whose URLs these `entries` are. `recast` may
    /// change the role of an answer.
    pub fn of_snapshot(
        site: &Site,
        snapshot: Snapshot,
        entries: &Catalogue,
        recast: impl Fn(Retold<'_>) -> Retold<'_>,
    ) -> Result<Self> {
        let answers = (entries.values().flat_map(|entry| retell(entry, &snapshot)))
            .filter_map(|retold| recast(retold).fetched(site, &snapshot))
            .collect();
        let seeds = (snapshot.seeds.iter()).filter_map(|key| url_of_key(key, &snapshot.hosts));
        let source = |record| CrawlSource {
            path: site.folder().to_owned(),
            record,
        };
        Ok(Self {
            date: Some(snapshot.id.time()),
            dated: snapshot.is_dated(),
            belief: Belief::of(&snapshot),
            evidence: Evidence::kept_with(&snapshot, site)?,
            continued_at: snapshot.continued_at,
            label: snapshot.label,
            meta: snapshot.meta,
            sources: snapshot.sources.into_iter().map(source).collect(),
            seeds: Seeds::recorded(seeds.collect()),
            coverage: snapshot.coverage,
            settings: snapshot.settings.into(),
            notes: snapshot.notes,
            carried_seals: snapshot.carried_seals,
            ..Self::new(
                snapshot.site,
                snapshot.hosts,
                [snapshot.start, snapshot.end],
                answers,
            )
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

/// The grade that an answer had before its crawl was found suspect.
fn grade_afresh(answer: &Answer<()>, is_redirect: bool) -> Grade {
    let is_empty = answer.headers.get("content-length") == Some("0") || answer.status == 204;
    match (answer.status, answer.body.size, answer.cut_off) {
        _ if is_redirect => Grade::Redirect,
        (200..300, 0, false) if is_empty => Grade::Empty,
        (200..300, 1.., false) => Grade::Whole,
        (200..206, 1.., true) => Grade::CutOff,
        _ => grade_of(&State::Error, answer),
    }
}

/// Turns `answer` into one with no body that raises `doubt`, and returns its grade.
fn make_failure(answer: &mut Answer<()>, doubt: Doubt) -> Grade {
    let (status, grade) = match doubt {
        Doubt::NotReached | Doubt::NoAnswer | Doubt::Excluded | Doubt::Suspect(_) => {
            (0, Grade::NoAnswer)
        }
        Doubt::Challenged => (403, Grade::Challenge),
        Doubt::Answered(status) => (status, Grade::Error),
        Doubt::CutOff | Doubt::Altered => (200, Grade::Fragment),
        Doubt::OriginalMissing => (200, Grade::OriginalMissing),
    };
    (answer.status, answer.cut_off) = (status, doubt == Doubt::CutOff);
    answer.fetched_size = (doubt == Doubt::Altered).then(|| Box::new(answer.body.size));
    answer.headers = Default::default();
    answer.body = Body {
        sha256: Digest::of([]),
        size: 0,
        place: None,
    };
    grade
}

/// A URL that has this key.
fn url_of_key(key: &Key, hosts: &Hosts) -> Option<Url> {
    let parts = key.parts();
    let host = parts.other_host.or(hosts.iter().next().map(Host::as_str))?;
    let mut url = Url::parse(&format!("http://{host}{}", parts.path)).ok()?;
    url.set_query(parts.query);
    Some(url)
}
