//! Which bodies an archive's sites hold, as far as their caches tell.

use std::sync::Mutex;

use foldhash::HashSet;
use url::Url;

use super::Archive;
use super::past::Past;
use crate::address::{Host, SiteName};
use crate::format::Digest;
use crate::mutex::locked;

/// A guess that spares work, and decides nothing. Each site is looked at once.
pub(crate) struct HeldBodies<'a> {
    archive: &'a Archive,
    /// The hosts that were asked about, and how the digests of their sites' bodies start.
    known: Mutex<(HashSet<Host>, HashSet<u64>)>,
}

impl<'a> HeldBodies<'a> {
    pub fn of(archive: &'a Archive) -> Self {
        let known = Mutex::default();
        Self { archive, known }
    }

    pub fn has(&self, url: &Url, sha256: Digest) -> bool {
        let host = Host::of(url);
        let (hosts, starts) = &mut *locked(&self.known);
        if !hosts.contains(&host) {
            for host in [host.twin(), host] {
                let past = self.past_of(&host).unwrap_or_default();
                starts.extend(past.bodies().map(start_of));
                hosts.insert(host);
            }
        }
        starts.contains(&start_of(sha256))
    }

    fn past_of(&self, host: &Host) -> Option<Past> {
        let name = SiteName::of(host);
        self.archive
            .has_site(&name)
            .ok()
            .filter(|&is_there| is_there)?;
        let site = self.archive.site(&name).ok()?;
        Past::load(&site, site.seal(*site.ids().last()?).ok()?)
    }
}

fn start_of(digest: Digest) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| digest.0[index]))
}
