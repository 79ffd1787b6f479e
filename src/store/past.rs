//! Every body in the record, and every digest under which a crawler recorded one.
//!
//! These facts are kept as bytes, in the order in which the change logs told them. So the cache of them
//! only grows at its end, and a snapshot rewrites no more than its last volume.

use std::hash::BuildHasher;
use std::io::Write;
use std::sync::Mutex;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Site, Transaction, cache};
use crate::error::Result;
use crate::format::{Answer, Digest, Place, RecordedDigest};
use crate::mutex::locked;

const LAST_VOLUME: &str = "past.bin";
const VOLUME_BYTES: usize = 128 << 10;

/// What it is about, and what is known of that. A later one about the same replaces it.
type Fact<'a> = (&'a [u8], &'a [u8]);

#[derive(Debug, Default)]
pub(super) struct Past {
    facts: Vec<u8>,
    /// Where each fact starts, by a hash of its subject or by the next free value after that.
    starts: HashMap<u64, usize>,
    /// The digests of the full volumes that the cache has.
    saved: Mutex<Vec<Digest>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct KnownBody {
    pub size: u64,
    pub place: Option<Place>,
    pub cut_off: bool,
}

impl Past {
    pub fn load(site: &Site, seal: Digest) -> Option<Self> {
        let last = cache::read(site, LAST_VOLUME, seal)?;
        let (saved, rest): (Vec<[u8; 32]>, _) = postcard::take_from_bytes(&last).ok()?;
        let saved = Vec::from_iter(saved.into_iter().map(Digest));
        let mut past = Self::default();
        for (number, digest) in saved.iter().enumerate() {
            (past.facts).extend(cache::read(site, &full_volume(number), *digest)?);
        }
        past.facts.extend(rest);
        let mut start = 0;
        while start < past.facts.len() {
            let ((subject, _), after) =
                postcard::take_from_bytes::<Fact<'_>>(&past.facts[start..]).ok()?;
            let (slot, _) = past.find(subject);
            past.starts.insert(slot, start);
            start = past.facts.len() - after.len();
        }
        past.saved = saved.into();
        Some(past)
    }

    pub fn save(&self, transaction: &Transaction<'_>, seal: Digest) -> Result<()> {
        let (mut saved, full) = (locked(&self.saved), self.facts.chunks_exact(VOLUME_BYTES));
        let rest = full.remainder();
        for (number, volume) in full.enumerate().skip(saved.len()) {
            let digest = Digest::of(volume);
            cache::write(transaction, &full_volume(number), digest, |file| {
                file.write_all(volume)
            })?;
            saved.push(digest);
        }
        let digests = encoded(&Vec::from_iter(saved.iter().map(|digest| digest.0)));
        cache::write(transaction, LAST_VOLUME, seal, |file| {
            file.write_all(&digests).and_then(|()| file.write_all(rest))
        })
    }

    pub fn learn(&mut self, answer: &Answer) {
        let sha256 = answer.body.sha256;
        let news = match self.body(sha256) {
            None => Some((answer.body.size, answer.body.place.clone())),
            Some(known) => (known.cut_off && !answer.cut_off).then_some((known.size, known.place)),
        };
        if let Some((size, place)) = news {
            let cut_off = answer.cut_off;
            self.add((
                &sha256.0,
                &encoded(&KnownBody {
                    size,
                    place,
                    cut_off,
                }),
            ));
        }
        for recorded in &answer.digests {
            if self.named_by(recorded) != Some(sha256) {
                self.add((recorded.as_str().as_bytes(), &sha256.0));
            }
        }
    }

    pub fn has_body(&self, sha256: Digest) -> bool {
        self.find(&sha256.0).1.is_some()
    }

    /// Their digests. A recorded digest that is as long as one may be among them.
    pub fn bodies(&self) -> impl Iterator<Item = Digest> {
        self.starts.values().filter_map(|&start| {
            let (subject, _) = postcard::from_bytes::<Fact<'_>>(&self.facts[start..]).ok()?;
            subject.try_into().ok().map(Digest)
        })
    }

    pub fn body(&self, sha256: Digest) -> Option<KnownBody> {
        postcard::from_bytes(self.find(&sha256.0).1?).ok()
    }

    pub fn named_by(&self, recorded: &RecordedDigest) -> Option<Digest> {
        let known = self.find(recorded.as_str().as_bytes()).1?;
        known.try_into().ok().map(Digest)
    }

    fn add(&mut self, fact: Fact<'_>) {
        self.starts.insert(self.find(fact.0).0, self.facts.len());
        self.facts.extend(encoded(&fact));
    }

    /// The subject's slot in `starts`, and what is known of it.
    fn find(&self, subject: &[u8]) -> (u64, Option<&[u8]>) {
        let mut slot = self.starts.hasher().hash_one(subject);
        while let Some(&start) = self.starts.get(&slot) {
            match postcard::from_bytes::<Fact<'_>>(&self.facts[start..]) {
                Ok((own, known)) if own == subject => return (slot, Some(known)),
                _ => slot = slot.wrapping_add(1),
            }
        }
        (slot, None)
    }
}

fn full_volume(number: usize) -> String {
    format!("past-{number}.bin")
}

fn encoded(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a fact is plain data")
}
