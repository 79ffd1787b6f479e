//! Checks the digests that a crawler recorded, hashing as little as it can.

use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use crate::crawl::Payload;
use crate::crawl::block::Block;
use crate::error::Result;
use crate::format::RecordedDigest;

/// Whether the digests fit none of `readings`, the ways in which crawlers take a body.
///
/// A digest whose algorithm is unknown is not wrong.
pub(super) fn are_wrong(
    digests: &[RecordedDigest],
    readings: &[&Block],
    decoded: Option<&Payload>,
) -> Result<bool> {
    let own = decoded.map(|payload| payload.sha256);
    if own.is_some() && digests.iter().any(|digest| digest.as_sha256() == own) {
        return Ok(false);
    }
    for digest in digests {
        for bytes in readings {
            let hash = match digest.label() {
                "sha1" => hash::<Sha1>(bytes)?,
                "sha256" => hash::<Sha256>(bytes)?,
                "sha512" => hash::<Sha512>(bytes)?,
                _ => return Ok(false),
            };
            if RecordedDigest::new(digest.label(), &hash) == *digest {
                return Ok(false);
            }
        }
    }
    Ok(!digests.is_empty())
}

fn hash<D: Digest>(bytes: &Block) -> Result<Vec<u8>> {
    let mut hasher = D::new();
    bytes.feed(|piece| hasher.update(piece))?;
    Ok(hasher.finalize().to_vec())
}
