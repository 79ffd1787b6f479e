//! SHA-256 digests, and the digests that crawlers record.

use std::fmt;
use std::io::{self, Read, Write};
use std::str::FromStr;

use data_encoding::{BASE32_NOPAD, HEXLOWER, HEXLOWER_PERMISSIVE};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::error::{Error, Result};

/// A SHA-256 digest, written as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(pub(crate) [u8; 32]);

impl Digest {
    pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub(crate) fn of_stream(mut stream: impl Read) -> io::Result<Self> {
        let mut hasher = Hasher::default();
        io::copy(&mut stream, &mut hasher)?;
        Ok(hasher.finish())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(HEXLOWER.encode_mut_str(&self.0, &mut [0; 64]))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bytes = HEXLOWER_PERMISSIVE.decode(text.trim().as_bytes()).ok();
        (bytes.and_then(|bytes| bytes.try_into().ok()).map(Self))
            .ok_or_else(|| Error::invalid(text, "a SHA-256 of 64 hex digits"))
    }
}

impl TryFrom<String> for Digest {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        HEXLOWER.encode(&digest.0)
    }
}

/// Computes the [`Digest`] of all that is written to it.
#[derive(Clone, Default)]
pub(crate) struct Hasher(Sha256);

impl Hasher {
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Hashes all that is read from a stream, or written to it.
pub(crate) struct Hashing<S>(S, Hasher);

impl<S> Hashing<S> {
    pub fn new(stream: S) -> Self {
        Self(stream, Hasher::default())
    }

    /// Of the bytes so far.
    pub fn digest(&self) -> Digest {
        self.1.clone().finish()
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.update(&buffer[..count]);
        Ok(count)
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.0.write(bytes)?;
        self.1.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The name by which a crawler knows a body, such as `sha1:` and 40 hex digits.
///
/// It is often not a hash of the decoded body, and may be plain wrong. It is kept because later
/// revisit records use it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct RecordedDigest(Box<str>);

impl RecordedDigest {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Reads `label:value`, in any of the spellings that crawlers use.
    pub fn parse(field: &str) -> Option<Self> {
        let (label, value) = field.split_once(':').unwrap_or(("sha1", field));
        let label = label.trim().to_ascii_lowercase().replace('-', "");
        let value = value.trim();
        let bare = value.trim_end_matches('=').to_ascii_uppercase();
        let bytes = match (&*label, bare.len()) {
            (_, 0) => return None,
            ("md5", 32) | ("sha1", 40) | ("sha256", 64) | ("sha512", 128) => {
                HEXLOWER_PERMISSIVE.decode(bare.as_bytes())
            }
            _ => BASE32_NOPAD.decode(bare.as_bytes()),
        };
        Some(match bytes {
            Ok(bytes) => Self::new(&label, &bytes),
            Err(_) => Self(format!("{label}:{value}").into()),
        })
    }

    pub fn new(label: &str, hash: &[u8]) -> Self {
        Self(format!("{label}:{}", HEXLOWER.encode(hash)).into())
    }

    /// The algorithm, in lower case and with no hyphen.
    pub fn label(&self) -> &str {
        self.0.split(':').next().unwrap_or_default()
    }

    /// The same digest as ours, if the crawler used SHA-256.
    pub fn as_sha256(&self) -> Option<Digest> {
        self.0.strip_prefix("sha256:")?.parse().ok()
    }

    /// Whether this is the digest of no bytes, which some crawlers write when they have none.
    pub fn is_of_nothing(&self) -> bool {
        &*self.0 == "sha1:da39a3ee5e6b4b0d3255bfef95601890afd80709"
            || self.as_sha256() == Some(Digest::of([]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_recorded_digest_are_equal() {
        let base32 = RecordedDigest::parse("SHA-1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ").unwrap();
        let hex = RecordedDigest::parse("sha1: DA39A3EE5E6B4B0D3255BFEF95601890AFD80709").unwrap();
        assert_eq!(base32, hex);
        assert!(hex.is_of_nothing());
        let sha256 = RecordedDigest::parse(&format!("sha-256:{}", Digest::of("a"))).unwrap();
        assert_eq!(sha256.as_sha256(), Some(Digest::of("a")));
        assert_eq!(RecordedDigest::parse("sha1:"), None);
    }
}
