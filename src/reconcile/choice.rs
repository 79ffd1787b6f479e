//! Which of a crawl's answers for one URL counts.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::address::{Hosts, Key};
use crate::format::Answer;
use crate::store::Bytes;

/// An answer that a crawl got, with its bytes.
#[derive(Clone, Debug)]
pub(crate) struct Got {
    pub answer: Answer,
    pub bytes: Bytes,
    pub worth: Worth,
    /// Where a redirect leads.
    pub redirect: Option<Arc<str>>,
}

/// How much an answer tells of what the URL showed, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Worth {
    NoAnswer,
    /// To another spelling of the same URL, as from http to https, or to set a cookie.
    RedirectToItself,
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
/// Among equals, the site's main host wins, then https, then the last.
pub(super) fn take_best(key: &Key, hosts: &Hosts, answers: &mut Vec<Got>) -> Option<Got> {
    for got in answers
        .iter_mut()
        .filter(|got| got.worth == Worth::Redirect)
    {
        let target = got.redirect.as_ref();
        if target.and_then(|url| hosts.key_of_recorded(url)).as_ref() == Some(key) {
            got.worth = Worth::RedirectToItself;
        }
    }
    let main_host = hosts.iter().next().map_or("", |host| host.as_str());
    let rank = |got: &Got| {
        let (scheme, rest) = got.answer.url.split_once("://").unwrap_or_default();
        (
            got.worth,
            rest.split('/').next() == Some(main_host),
            scheme == "https",
        )
    };
    let best = (0..answers.len()).max_by_key(|&index| rank(&answers[index]))?;
    Some(answers.remove(best))
}
