//! What an amendment keeps of the URLs that it removed and the text that it redacted: enough to
//! know them again, and nothing to read them from.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use url::Url;

use super::Digest;
use crate::address::{Hosts, Key};

/// Rule A11.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Removal {
    pub salt: Digest,
    pub keys: BTreeSet<Digest>,
}

impl Removal {
    /// The POSTs to a URL, and what it gives scripts, go with it.
    pub fn add(&mut self, key: &Key) {
        self.keys.insert(self.digest_of(key));
    }

    pub fn has_key(&self, key: &Key) -> bool {
        self.keys.contains(&self.digest_of(key))
    }

    /// The host may have become one of the site's own since the removal.
    pub fn has(&self, url: &Url, hosts: &Hosts) -> bool {
        self.has_key(&hosts.key(url)) || self.has_key(&Key::global(url))
    }

    fn digest_of(&self, key: &Key) -> Digest {
        let address = key.as_str().split('#').next().unwrap_or_default();
        Digest::of(format!("{}{address}", self.salt))
    }
}

/// Rule A13.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Redaction {
    pub salt: Digest,
    /// How many letters and digits the text has.
    pub letters: usize,
    /// A rolling hash of them, so that few places need the digest worked out.
    pub check: u16,
    pub sha256: Digest,
    /// What stands in the text's place.
    pub mark: String,
}
