//! Reads each snapshot's checksum list and its own file, and follows the seals from one to the next.

use std::collections::BTreeMap;

use super::survey::{Survey, snapshot_of};
use super::{Finding, Problem};
use crate::error::Error;
use crate::format::{Digest, Snapshot, SnapshotId, layout};
use crate::store::{Checksums, has_digest, read_snapshot};

/// A site's snapshots. A folder that only has a snapshot's name is not one.
#[derive(Default)]
pub(super) struct Chain(BTreeMap<SnapshotId, Link>);

/// As much of a snapshot as can be read.
struct Link {
    list: Option<Checksums>,
    snapshot: Option<Snapshot>,
}

impl Chain {
    /// `None` if the site is in a newer format, about which nothing more can be said.
    pub fn read(survey: &Survey<'_>, findings: &mut Vec<Finding>) -> Option<Self> {
        let mut chain = Self::default();
        for &id in &survey.ids {
            let metadata = layout::required(id);
            if metadata.iter().any(|file| survey.files.contains_key(file)) {
                chain.0.insert(id, Link::read(survey, id, findings)?);
            } else if !survey
                .files
                .keys()
                .any(|file| snapshot_of(file) == Some(id))
            {
                let detail = "this empty folder has a snapshot's name, but no metadata";
                findings.push(Finding::new(id.to_string(), Problem::Added, detail).citing("L3"));
            }
        }
        chain.follow_seals(findings);
        Some(chain)
    }

    fn follow_seals(&self, findings: &mut Vec<Finding>) {
        let mut before = None;
        for (&id, link) in &self.0 {
            let earlier = before.replace(id);
            let Some(snapshot) = &link.snapshot else {
                continue;
            };
            let (location, detail) = match (snapshot.previous_seal, earlier) {
                (Some(seal), None) => (
                    layout::snapshot(id),
                    format!("it follows a snapshot that is not here, sealed {seal}"),
                ),
                (seal, Some(earlier))
                    if self.list(earlier).is_some_and(|it| Some(it.seal) != seal) =>
                {
                    let detail = format!(
                        "its hash is not the seal that snapshot {id} follows. One of the two was \
                         altered, or a snapshot between them is missing"
                    );
                    (layout::checksums(earlier), detail)
                }
                _ => continue,
            };
            findings.push(Finding::new(location, Problem::BrokenChain, detail));
        }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = SnapshotId> {
        self.0.keys().copied()
    }

    pub fn list(&self, id: SnapshotId) -> Option<&Checksums> {
        self.0.get(&id)?.list.as_ref()
    }

    /// Whether this is a snapshot whose files cannot be checked.
    pub fn has_lost_list(&self, id: SnapshotId) -> bool {
        self.0.get(&id).is_some_and(|link| link.list.is_none())
    }

    pub fn seals(&self) -> impl Iterator<Item = (SnapshotId, Digest)> {
        self.ids().filter_map(|id| Some((id, self.list(id)?.seal)))
    }

    /// Every file that a list names, and its digest.
    pub fn listed(&self) -> impl Iterator<Item = (&str, Digest)> {
        let lists = self.0.values().filter_map(|link| link.list.as_ref());
        (lists.flat_map(|list| &list.files)).map(|(location, digest)| (&**location, *digest))
    }

    pub fn digest_of(&self, location: &str) -> Option<Digest> {
        self.list(snapshot_of(location)?)?
            .files
            .get(location)
            .copied()
    }

    /// The name that the newest readable snapshot gives the site.
    pub fn site_name(&self) -> Option<&str> {
        Some(self.snapshots().next_back()?.site.as_str())
    }

    pub fn snapshots(&self) -> impl DoubleEndedIterator<Item = &Snapshot> {
        self.0.values().filter_map(|link| link.snapshot.as_ref())
    }

    /// The digests of the amendments that the snapshots are sealed with.
    pub fn amendments(&self) -> impl Iterator<Item = Digest> {
        self.snapshots().filter_map(|it| it.amendment)
    }

    pub fn carried_seals(&self) -> impl Iterator<Item = Digest> {
        self.snapshots()
            .flat_map(|it| &it.carried_seals)
            .map(|it| it.seal)
    }
}

impl Link {
    fn read(survey: &Survey<'_>, id: SnapshotId, findings: &mut Vec<Finding>) -> Option<Self> {
        let list = read_list(survey, id)
            .map_err(|finding| findings.push(finding))
            .ok();
        let location = layout::snapshot(id);
        let path = survey.folder.join(&location);
        let digest = list.as_ref().and_then(|list| list.files.get(&location));
        let is_sealed = || digest.is_some_and(|&digest| has_digest(&path, digest).unwrap_or(false));
        let mut malformed = |location: &str, rule, detail: String| {
            findings.push(Finding::new(location, Problem::Malformed, detail).citing(rule));
        };
        let snapshot = match survey.has_file(&location).then(|| read_snapshot(&path)) {
            Some(Ok(snapshot)) => Some(snapshot),
            Some(Err(Error::NewerFormat { found, known, .. })) => {
                let detail = format!(
                    "it is in format version {found}, and this simarc reads up to version {known}. \
                     Install a newer simarc"
                );
                findings.push(Finding::new(&location, Problem::NewerFormat, detail));
                // Unless it was sealed so, the number may be damage like any other.
                return (!is_sealed()).then_some(Self {
                    list,
                    snapshot: None,
                });
            }
            Some(Err(Error::DamagedRecord { what, .. })) if is_sealed() => {
                malformed(&location, "M1", what);
                None
            }
            // The check of its hash has more to say.
            _ => None,
        };
        if let Some(other) = snapshot.as_ref().filter(|snapshot| snapshot.id != id) {
            malformed(
                &location,
                "M1",
                format!("it describes snapshot {}", other.id),
            );
        }
        if let Some(list) = &list {
            let mut bad_list = |detail| malformed(&layout::checksums(id), "H1", detail);
            if let [first, ..] = list.bad_lines[..] {
                let count = list.bad_lines.len();
                bad_list(format!(
                    "line {first} is not the checksum of one of its files ({count} such)"
                ));
            }
            for required in [location, layout::changes(id)] {
                if !list.files.contains_key(&required) {
                    bad_list(format!("it does not name {required}"));
                }
            }
        }
        Some(Self { list, snapshot })
    }
}

fn read_list(survey: &Survey<'_>, id: SnapshotId) -> Result<Checksums, Finding> {
    let location = layout::checksums(id);
    if !survey.has_file(&location) {
        let detail = format!("without it, no file of snapshot {id} can be checked");
        return Err(Finding::new(location, Problem::Missing, detail).citing("L3"));
    }
    Checksums::read(survey.folder, id)
        .map_err(|cause| Finding::new(location, Problem::Unreadable, cause))
}
