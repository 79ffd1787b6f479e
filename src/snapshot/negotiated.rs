//! Tells apart what one address gave a browser and what it gave a script (rule K7).
//!
//! Not every source has the requests, and not every server sends `Vary`, so the answers decide.

use std::io::Read;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::bytes::Regex;

use super::share::Share;
use crate::address::Key;
use crate::format::{Answer, SNIFFED_BYTES};
use crate::reconcile::Received;
use crate::store::{Bytes, Head};

/// Request headers by which a script asks for something other than the page.
pub(crate) const SCRIPT_HEADERS: [&str; 7] = [
    "hx-request",
    "rsc",
    "turbo-frame",
    "x-inertia",
    "x-pjax",
    "x-requested-with",
    "x-up-target",
];

/// How a whole page starts. A comment that has no end in sight is given the benefit of the doubt.
static PAGE_START: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?is-u)^\s*(?:$|<!--|<\?xml)|<!doctype\s|<(?:html|head|body)[\s>]|\x00";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Turbo wraps a frame in a page with neither doctype nor title.
static TURBO_FRAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?is-u)^\s*<html>\s*<head>(?:\s|<(?:meta|link)[^>]*>)*</head>\s*<body>\s*<turbo-frame";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whom an answer is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    Browser,
    Script,
}

impl Audience {
    /// `None` for a failure, an empty page, and a file that is neither a page nor a script's data.
    pub fn of(received: &Received<()>) -> Option<Self> {
        Self::of_answer(&received.answer, &received.bytes)
    }

    fn of_answer<S>(answer: &Answer<S>, bytes: &Bytes) -> Option<Self> {
        let media_type = &answer.media_type;
        if !matches!(answer.status, 200..300) || (media_type.is_page() && answer.body.size == 0) {
            return None;
        }
        if media_type.is_page() {
            let mut start = Vec::new();
            // A body that cannot be read fails the import when it is stored.
            let stream = bytes.open().ok()?;
            stream.take(SNIFFED_BYTES).read_to_end(&mut start).ok()?;
            return Some(
                match PAGE_START.is_match(&start) && !TURBO_FRAME.is_match(&start) {
                    true => Self::Browser,
                    false => Self::Script,
                },
            );
        }
        let extension = media_type.extension();
        let is_data = media_type.is_for_scripts() || matches!(extension.usual, "xml" | "txt");
        // A page at `app.js` is a server's way to say "not found".
        let path = answer.url.split('?').next().unwrap_or_default();
        let is_named_so = path.ends_with(&format!(".{}", extension.usual));
        (is_data && !is_named_so).then_some(Self::Script)
    }
}

/// Gives what was meant for scripts a key of its own, wherever its address also has a page.
pub(super) fn set_apart(answers: &mut [(Key, Box<Received<()>>)], share: &mut Share, head: &Head) {
    let mut bodies = HashMap::default();
    for (key, received) in &*answers {
        let sha256 = received.answer.body.sha256;
        let (first, differs) = bodies.entry(key.clone()).or_insert((sha256, false));
        *differs |= *first != sha256;
    }
    let has_page: foldhash::HashSet<Key> = (answers.iter())
        .filter(|(key, own)| bodies[key].1 && Audience::of(own) == Some(Audience::Browser))
        .map(|(key, _)| key.clone())
        .collect();
    let is_same_crawl = (head.snapshots.last()).is_some_and(|last| last.continued_at.is_some());
    for (key, received) in answers {
        if key.parts().post.is_some() {
            continue;
        }
        let other = key.for_scripts();
        let follows_page = || {
            let old = head.catalogue.get(key).filter(|old| old.file().is_some());
            Audience::of(received) == Some(Audience::Script)
                && old
                    .and_then(|old| Audience::of_answer(&old.answer, &head.bytes(&old.answer.body)))
                    == Some(Audience::Browser)
        };
        let has_both = has_page.contains(key)
            || head.catalogue.contains_key(&other)
            || ((is_same_crawl || is_negotiated(&received.answer)) && follows_page());
        if !has_both {
            continue;
        }
        let audience = Audience::of(received);
        let unasked = match audience {
            Some(Audience::Script) => std::mem::replace(key, other),
            _ => other,
        };
        // That a crawl got only one of the two says nothing about the other.
        if audience.is_some() {
            share.verdicts.entry(unasked).or_insert(None);
        }
    }
}

/// Whether the server says that a script may get another answer than a browser.
fn is_negotiated(answer: &Answer<()>) -> bool {
    let values = (answer.headers.iter()).filter(|(name, _)| name.eq_ignore_ascii_case("vary"));
    let mut names = values.flat_map(|(_, value)| value.split(','));
    names.any(|name| {
        let name = name.trim().to_ascii_lowercase();
        name == "accept" || SCRIPT_HEADERS.contains(&&*name)
    })
}
