//! Finds the bodies of revisit records: in the crawl, in its own sites, then in all others.
//!
//! A revisit that cannot be tied to its original confirms nothing. Guessing could pass off an
//! older version as the content of this date.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;
use sha1::{Digest as _, Sha1};
use url::Url;

use super::heads::Heads;
use crate::address::{Host, Key, SiteName, Tag};
use crate::crawl::{Capture, Content, Revisit};
use crate::error::Result;
use crate::format::{Answer, Body, Entry, Headers, Notes, RecordedDigest, State};
use crate::reconcile::Grade;
use crate::snapshot::{Available, Fetched};
use crate::store::{Archive, Head, Unwritten};

/// A larger body is not read back just to hold it against a digest that the record lacks.
const LARGEST_COMPARED: u64 = 64 << 20;

/// A revisit's body, with the status and headers that it was first served with if they are known.
struct Original {
    body: Available,
    head: Option<(u16, Headers)>,
}

/// Gives every capture its body, keeping their order.
pub(super) fn complete(
    captures: Vec<Capture>,
    archive: &Archive,
    heads: &mut Heads,
    notes: &mut Notes,
) -> Result<Vec<Fetched>> {
    let is_revisit = |index: &usize| matches!(captures[*index].content, Content::Revisit(_));
    let mut pending: Vec<usize> = (0..captures.len()).filter(is_revisit).collect();
    let mut originals = HashMap::default();
    if !pending.is_empty() {
        let in_crawl = InCrawl::index(&captures);
        pending.retain(|&index| {
            let found = in_crawl.find(&captures[index]);
            found
                .map(|original| originals.insert(index, original))
                .is_none()
        });
    }
    if !pending.is_empty() {
        find_in_sites(&captures, &pending, archive, heads, &mut originals)?;
        pending.retain(|index| !originals.contains_key(index));
    }
    for &index in &pending {
        notes.add(Notes::ORIGINAL_MISSING, &captures[index].url);
    }
    let fetched = captures
        .into_par_iter()
        .enumerate()
        .map(|(index, capture)| match originals.get(&index) {
            Some(original) => merge(capture, original),
            None => Fetched::of(capture),
        });
    Ok(fetched.collect())
}

/// Adds to `originals` those of the `pending` captures that some site has.
fn find_in_sites(
    captures: &[Capture],
    pending: &[usize],
    archive: &Archive,
    heads: &mut Heads,
    originals: &mut HashMap<usize, Original>,
) -> Result<()> {
    let hosts = [0, pending[0]].map(|index| Host::of(&captures[index].url));
    let likely = Vec::from_iter(hosts.into_iter().flat_map(|host| [host.twin(), host]));
    let is_likely = |site: &SiteName| likely.iter().any(|host| host.as_str() == site.as_str());
    let mut sites = BTreeSet::new();
    for site in likely.iter().map(SiteName::of).filter(is_likely) {
        if heads.has(archive, &site)? {
            sites.insert(site);
        }
    }

    let all_found = originals.len() + pending.len();
    let mut by_tag = None;
    let mut is_listed = false;
    loop {
        // There may be thousands of others, so they are listed only if these will not do.
        if sites.is_empty() && !std::mem::replace(&mut is_listed, true) {
            sites = heads.names(archive)?;
            sites.retain(|site| !is_likely(site));
        }
        let Some(site) = sites.pop_first() else {
            break;
        };
        let head = heads.take(archive.site(&site)?)?;
        let is_open = |index: &usize| !originals.contains_key(index);
        let asked = match head.site.ids().is_empty() {
            true => by_tag
                .get_or_insert_with(|| ByTag::index(captures, pending))
                .within(&head.unwritten, is_open),
            false => pending.iter().copied().filter(is_open).collect(),
        };
        let search = |index: usize| {
            let found = find_in_site(&captures[index], &head);
            Some(found.transpose()?.map(|original| (index, original)))
        };
        let found: Vec<_> = asked
            .into_par_iter()
            .filter_map(search)
            .collect::<Result<_>>()?;
        originals.extend(found);
        heads.keep(head, is_likely(&site));
        if originals.len() == all_found {
            break;
        }
    }
    Ok(())
}

/// A crawl's revisits by host and digest, so that each of many thousand unwritten sites is asked
/// only about those that it may have.
struct ByTag(HashMap<Tag, Vec<usize>>);

impl ByTag {
    fn index(captures: &[Capture], revisits: &[usize]) -> Self {
        let mut by_tag: HashMap<Tag, Vec<usize>> = HashMap::default();
        for &index in revisits {
            let capture = &captures[index];
            let host = pointers(capture).map(|(_, url)| Tag::of(Host::of(url).as_str()));
            for tag in capture.digests.iter().map(Tag::of).chain(host) {
                by_tag.entry(tag).or_default().push(index);
            }
        }
        Self(by_tag)
    }

    /// The revisits that `site` may answer. Those that are no longer open are forgotten.
    fn within(&mut self, site: &Unwritten, is_open: impl Fn(&usize) -> bool) -> Vec<usize> {
        let tags: Vec<Tag> = match self.0.len() < site.tags.len() {
            true => (self.0.keys().filter(|tag| site.tags.contains(tag)).copied()).collect(),
            false => site.tags.iter().copied().collect(),
        };
        let mut asked = Vec::new();
        for tag in tags {
            if let Some(revisits) = self.0.get_mut(&tag) {
                revisits.retain(&is_open);
                asked.extend_from_slice(revisits);
            }
        }
        asked.sort_unstable();
        asked.dedup();
        asked
    }
}

fn merge(mut revisit: Capture, original: &Original) -> Fetched {
    let (status, headers) = original.head.clone().unwrap_or((200, Headers::default()));
    revisit.inherit_head(status, headers);
    Fetched::new(revisit, original.body.clone())
}

/// A revisit, and the URL of its original.
pub(super) fn pointers(capture: &Capture) -> Option<(&Revisit, &Url)> {
    match &capture.content {
        Content::Revisit(revisit) => Some((
            revisit,
            revisit.original_url.as_ref().unwrap_or(&capture.url),
        )),
        _ => None,
    }
}

/// Whether two sets of headers name different versions.
fn validators_differ(a: &Headers, b: &Headers) -> bool {
    let values = |name| a.get(name).zip(b.get(name));
    (values("etag").or_else(|| values("last-modified")))
        .is_some_and(|(a, b)| a.trim_start_matches("W/") != b.trim_start_matches("W/"))
}

/// The captures of a crawl that bring their own bodies.
struct InCrawl<'a> {
    by_digest: HashMap<&'a RecordedDigest, &'a Capture>,
    by_url: HashMap<Key, Vec<&'a Capture>>,
}

impl<'a> InCrawl<'a> {
    fn index(captures: &'a [Capture]) -> Self {
        let (mut by_digest, mut by_url) = (HashMap::default(), HashMap::default());
        for capture in captures
            .iter()
            .filter(|capture| capture.content.payload().is_some())
        {
            for digest in &capture.digests {
                let known: &mut &Capture = by_digest.entry(digest).or_insert(capture);
                if !matches!(known.content, Content::Whole(_)) {
                    *known = capture;
                }
            }
            let same_url: &mut Vec<_> = by_url.entry(Key::global(&capture.url)).or_default();
            same_url.push(capture);
        }
        Self { by_digest, by_url }
    }

    fn find(&self, capture: &Capture) -> Option<Original> {
        let (revisit, url) = pointers(capture)?;
        let by_digest = capture
            .digests
            .iter()
            .find_map(|digest| self.by_digest.get(digest));
        let original = by_digest.or_else(|| {
            let mut newest_first = self.by_url.get(&Key::global(url))?.iter().rev();
            match revisit.original_time {
                Some(time) => {
                    newest_first.find(|original| original.time == time && original.url == *url)
                }
                None if revisit.not_modified || capture.digests.is_empty() => {
                    newest_first.find(|original| {
                        original.time <= capture.time
                            && original.status == 200
                            && !validators_differ(&original.headers, &capture.headers)
                    })
                }
                None => None,
            }
        })?;
        Some(Original {
            body: Available::of(&original.content),
            head: Some((original.status, original.headers.clone())),
        })
    }
}

fn find_in_site(capture: &Capture, head: &Head) -> Result<Option<Original>> {
    let (Some((revisit, url)), Some(newest)) = (pointers(capture), head.snapshots.last()) else {
        return Ok(None);
    };
    let key = newest.hosts.key(url);
    let entry = match (
        head.catalogue.get(&key),
        revisit.original_time.unwrap_or(capture.time),
    ) {
        (Some(entry), time) if time < entry.answer.time => {
            let holder = head
                .snapshots
                .iter()
                .rfind(|snapshot| snapshot.start <= time);
            let found = holder.map(|snapshot| head.entry_at(&key, snapshot.id));
            found.transpose()?.flatten()
        }
        (entry, _) => entry.map(|entry| Entry::clone(entry)),
    };
    let named = capture
        .digests
        .iter()
        .find_map(|digest| head.named_by(digest));
    let (body, cut_off) = match (named.and_then(|sha256| head.body(sha256)), &entry) {
        (Some(known), _) => known,
        (None, Some(entry)) if is_original(capture, revisit, entry, head)? => {
            (entry.answer.body.clone(), entry.answer.cut_off)
        }
        (None, _) => return Ok(None),
    };
    let first_served = entry
        .map(|entry| entry.answer)
        .filter(|answer| answer.body.sha256 == body.sha256);
    Ok(Some(Original {
        body: Available {
            sha256: body.sha256,
            size: body.size,
            bytes: head.bytes(&body),
            extent: if cut_off { Grade::CutOff } else { Grade::Whole },
        },
        head: first_served.map(|answer| (answer.status, type_header(&answer))),
    }))
}

/// Whether `entry` is what a revisit means, when the record has none of its digests.
fn is_original(capture: &Capture, revisit: &Revisit, entry: &Entry, head: &Head) -> Result<bool> {
    if !revisit.not_modified && !capture.digests.is_empty() {
        return has_sha1(&entry.answer.body, &capture.digests, head);
    }
    // A page that was merely unlinked can come back unmodified.
    if !matches!(entry.state, State::File(_) | State::Deleted(_)) || entry.answer.status / 100 != 2
    {
        return Ok(false);
    }
    if let Some(time) = revisit.original_time {
        let mut spans = head
            .snapshots
            .iter()
            .map(|snapshot| snapshot.start..=snapshot.end);
        return Ok(spans.any(|span| span.contains(&time)));
    }
    // Validators can change with no change of content, which is not logged. So only those of the
    // newest snapshot are known to be the last that the server gave.
    let is_fresh = head.snapshots.last().map(|newest| newest.id) == Some(entry.answer.snapshot);
    Ok(!is_fresh || !validators_differ(&head.headers_of(entry)?, &capture.headers))
}

/// The original may have come from a source that records no digests, such as an ARC file.
fn has_sha1(body: &Body, digests: &[RecordedDigest], head: &Head) -> Result<bool> {
    if body.size > LARGEST_COMPARED {
        return Ok(false);
    }
    let hash = Sha1::digest(head.bytes(body).to_vec()?);
    Ok(digests.contains(&RecordedDigest::new("sha1", &hash)))
}

fn type_header(answer: &Answer) -> Headers {
    let value = match &answer.charset {
        Some(charset) => format!("{}; charset={charset}", answer.media_type),
        None => answer.media_type.to_string(),
    };
    [("Content-Type", value)].into_iter().collect()
}
