//! Follows each site's catalogue through a plan, as far as later crawls depend on it.
//!
//! A later crawl asks which hosts are a site's, and where its revisits' originals are. So only the
//! answers that bear on those are kept, and no link is. Without links nothing is found to be
//! unlinked, which revisits allow for: an unlinked page can come back unmodified.

use std::collections::HashSet;

use url::Url;

use crate::address::{Host, Key};
use crate::crawl::{Capture, Tag};
use crate::format::Snapshot;
use crate::import::revisits::pointers;
use crate::import::snapshot::Answers;
use crate::import::unwritten::{Unwritten, names_of};
use crate::reconcile::{self, Got, Routes};
use crate::store::{Head, LinkGraph};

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
    let is_wanted = |got: &Got| {
        let path = Url::parse(&got.answer.url).ok().as_ref().map(tag_of_path);
        names_of(&got.answer)
            .chain(path)
            .any(|tag| wanted.contains(&tag))
    };
    answers.retain(|(key, got)| {
        let host = key.parts().other_host;
        twins.iter().any(|twin| Some(twin.as_str()) == host)
            || (!wanted.is_empty() && is_wanted(got))
    });
}

/// Moves `head` on by one snapshot.
pub(super) fn follow(
    mut snapshot: Snapshot,
    answers: Answers,
    head: &mut Head,
    unwritten: &mut Unwritten,
) {
    for (_, got) in &answers {
        let sha256 = got.answer.body.sha256;
        if head.body(sha256).is_none() {
            head.unstored.insert(sha256, got.bytes.clone());
        }
    }
    head.graph = LinkGraph::default();
    let is_new = |answer: &_| head.learns_from(answer);
    let mut rows = reconcile::compare(&head.catalogue, &snapshot.hosts, answers, is_new);
    let routes = Routes::now(&rows, &[], &snapshot.hosts);
    reconcile::assign_files(&mut rows, &mut head.names, &head.graph, snapshot.id);
    for entry in reconcile::log(rows, &routes, snapshot.id).entries {
        unwritten.add(&snapshot, &entry);
        head.change(*entry);
    }
    unwritten.add_hosts(&snapshot);
    snapshot.notes = Default::default();
    head.snapshots.push(snapshot);
}
