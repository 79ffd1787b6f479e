//! Reading captured bytes back. What comes out of the record is checked against its digest.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Site;
use super::originals::OriginalReader;
use crate::document::{self, Kind, LARGEST_PARSED, Parsed, Text};
use crate::error::{AtPath, Error, Result};
use crate::format::{Answer, Body, Digest, Hashing, Place};
use crate::spool::{Spooled, spool_error};

impl Site {
    /// A stream that fails at its end if the bytes are not those that were captured.
    pub fn open_body(&self, body: &Body) -> Result<Box<dyn Read + Send>> {
        let stream: Box<dyn Read + Send> = match &body.place {
            None => Box::new(io::empty()),
            Some(Place::File { .. }) => {
                let path = self.path_of_body(body);
                Box::new(File::open(&path).reading(&path)?)
            }
            &Some(Place::Originals {
                snapshot,
                volume,
                offset,
            }) => Box::new(OriginalReader::new(
                self.clone(),
                snapshot,
                volume,
                offset,
                body.size,
            )),
        };
        Ok(Box::new(Checked(Hashing::new(stream), body.sha256)))
    }

    pub fn read_body(&self, body: &Body) -> Result<Vec<u8>> {
        if let Some(bytes) = self.fresh.get(body.sha256) {
            return bytes.to_vec();
        }
        // The size is not to be trusted before the digest is checked.
        let mut bytes = Vec::with_capacity(body.size.min(LARGEST_PARSED) as usize);
        let read = self.open_body(body)?.read_to_end(&mut bytes);
        read.map_err(|cause| self.body_error(body, cause))?;
        Ok(bytes)
    }

    /// See [`Bytes::text`].
    pub fn text_of(&self, answer: &Answer) -> Result<Option<Text>> {
        let mut read =
            Bytes::Archived(Box::new((self.clone(), answer.body.clone()))).text(answer)?;
        // A PDF cannot be redacted, but all that is derived from it can (rule A14).
        if let Some(read) = read
            .as_mut()
            .filter(|_| document::may_be_document(&answer.media_type))
        {
            let redactor = self.redactor()?;
            if redactor.edit(&mut read.title) | redactor.edit(&mut read.text) {
                read.flaw = Some(document::Flaw::Redacted);
            }
        }
        Ok(read)
    }

    /// The links and text of an answer, unless it is no document or is too large to parse.
    pub fn parse_body(&self, answer: &Answer) -> Result<Option<Parsed>> {
        let kind = Kind::of(&answer.media_type).filter(|_| answer.body.size <= LARGEST_PARSED);
        let charset = answer.charset.as_deref();
        kind.map(|kind| {
            Ok(document::parse(
                &self.read_body(&answer.body)?,
                kind,
                charset,
            ))
        })
        .transpose()
    }

    /// What it means that the stream of [`Self::open_body`] failed.
    pub fn body_error(&self, body: &Body, cause: io::Error) -> Error {
        let path = self.path_of_body(body);
        match cause.kind() {
            io::ErrorKind::InvalidData => Error::damaged_record(&path, cause),
            _ => Error::Read { path, cause },
        }
    }

    fn path_of_body(&self, body: &Body) -> PathBuf {
        match &body.place {
            Some(place) => self.path_of(place.snapshot(), &place.location()),
            None => self.folder().to_owned(),
        }
    }
}

/// A stream, and the digest that it must have at its end.
struct Checked<R>(Hashing<R>, Digest);

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.0.digest() != self.1 {
            let what = "its bytes are not those that were captured";
            return Err(io::Error::new(io::ErrorKind::InvalidData, what));
        }
        Ok(count)
    }
}

/// A body that an import can read, whether the crawl brought it or an archive has it.
#[derive(Clone, Debug)]
pub(crate) enum Bytes {
    Spooled(Spooled),
    Archived(Box<(Site, Body)>),
}

impl Default for Bytes {
    fn default() -> Self {
        Self::Spooled(Spooled::default())
    }
}

impl Bytes {
    /// See [`Spooled::location`].
    pub fn location(&self) -> Option<(&Path, u64)> {
        match self {
            Self::Spooled(spooled) => spooled.location(),
            Self::Archived(_) => None,
        }
    }

    pub fn open(&self) -> Result<Box<dyn Read + Send>> {
        match self {
            Self::Spooled(spooled) => Ok(spooled.reader()),
            Self::Archived(archived) => archived.0.open_body(&archived.1),
        }
    }

    /// What it means that the stream of [`Self::open`] failed.
    pub fn error(&self, cause: io::Error) -> Error {
        match self {
            Self::Spooled(_) => spool_error(cause),
            Self::Archived(archived) => archived.0.body_error(&archived.1, cause),
        }
    }

    pub fn to_vec(&self) -> Result<Vec<u8>> {
        match self {
            Self::Spooled(spooled) => spooled.to_vec(),
            Self::Archived(archived) => archived.0.read_body(&archived.1),
        }
    }

    /// The text of the page or document that these are the bytes of, if it is one.
    pub fn text(&self, answer: &Answer) -> Result<Option<Text>> {
        document::text_of(answer, self.open()?).map_err(|cause| self.error(cause))
    }

    /// Hands the bytes to `consume` in pieces of `size`, the last of which may be shorter.
    pub fn for_each_piece(
        &self,
        size: u64,
        mut consume: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut stream = self.open()?;
        let mut piece = Vec::new();
        loop {
            piece.clear();
            match stream.by_ref().take(size).read_to_end(&mut piece) {
                Ok(0) => return Ok(()),
                Ok(_) => consume(&piece)?,
                Err(cause) => return Err(self.error(cause)),
            }
        }
    }
}
