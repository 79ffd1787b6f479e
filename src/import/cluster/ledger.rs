//! Follows each site's catalogue through a plan, as far as later crawls depend on it.
//!
//! A later crawl asks which hosts are a site's, and where its revisits' originals are. So only the
//! answers that bear on those are kept, and no link is. Without links nothing is found to be
//! unlinked, which revisits allow for: an unlinked page can come back unmodified.

use std::collections::HashSet;

use url::Url;

use crate::address::{Host, Key, Tag};
use crate::crawl::Capture;
use crate::import::revisits::pointers;
use crate::reconcile::{self, Moves, Received};
use crate::snapshot::{Answers, Draft};
use crate::store::{Head, LinkGraph, digest_tags};

/// The tags of the digests and addresses by which a revisit may look for its original.
pub(super) fn wanted_by(capture: &Capture) -> Vec<Tag> {
    let Some((_, original)) = pointers(capture) else {
        return Vec::new();
    };
    let addresses = [original, &capture.url].map(tag_of_path);
    capture
        .digests
        .iter()
        .map(Tag::of)
        .chain(addresses)
        .collect()
}

/// The host is left out, since a site may have several.
fn tag_of_path(url: &Url) -> Tag {
    Tag::of(Key::global(url).as_str().splitn(4, '/').last())
}

/// Drops the answers that no revisit wants, unless they keep a `www` twin from being an alias.
pub(super) fn keep_wanted(answers: &mut Answers, wanted: &HashSet<Tag>, hosts: &[Host]) {
    let twins = Vec::from_iter(hosts.iter().map(Host::twin));
    let is_wanted = |received: &Received| {
        let path = Url::parse(&received.answer.url)
            .ok()
            .as_ref()
            .map(tag_of_path);
        digest_tags(&received.answer)
            .chain(path)
            .any(|tag| wanted.contains(&tag))
    };
    answers.retain(|(key, received)| {
        let host = key.parts().other_host;
        twins.iter().any(|twin| Some(twin.as_str()) == host)
            || (!wanted.is_empty() && is_wanted(received))
    });
}

/// Moves `head` on by one snapshot.
pub(super) fn follow(draft: Draft, head: &mut Head) {
    let (snapshot, answers) = (draft.snapshot, draft.answers);
    for (_, received) in &answers {
        head.hold_body(received.answer.body.sha256, &received.bytes);
    }
    head.graph = LinkGraph::default();
    let is_new = |answer: &_| head.learns_from(answer);
    let mut rows = reconcile::compare(&head.catalogue, &snapshot.hosts, answers, is_new);
    reconcile::assign_files(&mut rows, &mut head.names, &head.graph, snapshot.id);
    let lines = reconcile::log(rows, Moves::default(), snapshot.id).entries;
    head.add_unwritten(snapshot, lines.into_iter().map(|line| *line));
}
