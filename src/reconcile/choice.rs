//! Which of a crawl's answers for one URL counts.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::address::{Hosts, Key};
use crate::format::{Answer, SnapshotId};
use crate::store::Bytes;

/// An answer that a crawl got, with its bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Received<S = SnapshotId> {
    pub answer: Answer<S>,
    #[serde(skip)]
    pub bytes: Bytes,
    pub grade: Grade,
    /// Where a redirect leads.
    pub redirect: Option<Arc<str>>,
}

impl Received<()> {
    pub fn logged_in(self, id: SnapshotId) -> Received {
        Received {
            answer: self.answer.logged_in(id),
            bytes: self.bytes,
            grade: self.grade,
            redirect: self.redirect,
        }
    }
}

/// How much an answer tells of what the URL showed, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Grade {
    /// Another capture of the URL counts in its place, because of when the two were made.
    Passed,
    NoAnswer,
    /// To another spelling of the same URL, as from http to https, or to set a cookie.
    RedirectToItself,
    /// A bot check, whatever its status.
    Challenge,
    Error,
    Fragment,
    OriginalMissing,
    Redirect,
    Empty,
    CutOff,
    Whole,
}

/// Takes the best answer out of one URL's answers, which are in the order of their capture.
///
/// Among equals, the site's main host wins, then https, then the last. If that one
/// repeats an earlier answer, the earlier one is taken, since it tells when the version began.
pub(super) fn take_best(key: &Key, hosts: &Hosts, answers: &mut Vec<Received>) -> Option<Received> {
    for received in answers
        .iter_mut()
        .filter(|received| received.grade == Grade::Redirect)
    {
        let target = received.redirect.as_ref();
        if target.and_then(|url| hosts.key_of_recorded(url)).as_ref() == Some(key) {
            received.grade = Grade::RedirectToItself;
        }
    }
    let main_host = hosts.iter().next().map_or("", |host| host.as_str());
    let rank = |received: &Received| {
        let (scheme, rest) = received.answer.url.split_once("://").unwrap_or_default();
        (
            received.grade,
            received.answer.fetched_size.is_none(),
            rest.split('/').next() == Some(main_host),
            scheme == "https",
        )
    };
    let best = (0..answers.len()).max_by_key(|&index| rank(&answers[index]))?;
    let repeats = |own: &Received| {
        let (a, b) = (&own.answer, &answers[best].answer);
        rank(own) == rank(&answers[best])
            && own.redirect == answers[best].redirect
            && a.status == b.status
            && a.has_same_content(b)
    };
    let first = answers.iter().position(repeats)?;
    Some(answers.remove(first))
}
