//! The library's one error type. Each message says what failed, where and, if known, what to do.

use std::io;
use std::path::{Path, PathBuf};

use crate::paths::shown_path;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    // Files
    #[error("cannot read {}: {cause}{}", shown_path(.path), cure(.cause))]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}{}", shown_path(.path), cure(.cause))]
    Write { path: PathBuf, cause: io::Error },
    #[error(
        "cannot use the temporary folder {}: {cause}. \
         Set TMPDIR (TMP on Windows) to a folder with room for the unpacked crawl",
        shown_path(.folder)
    )]
    Spool { folder: PathBuf, cause: io::Error },

    // What the user typed
    #[error("{text:?} is not {expected}")]
    Invalid { text: String, expected: String },

    // Sources
    #[error("{} cannot be imported: {why}", shown_path(.path))]
    UnusableSource { path: PathBuf, why: String },
    #[error(
        "{} is damaged at byte {offset}: {what}. \
         Copy the file again, or use --salvage to import what is readable",
        shown_path(.path)
    )]
    DamagedSource {
        path: PathBuf,
        offset: u64,
        what: String,
    },

    // Importing
    #[error(
        "the crawl of {date} is older than the newest snapshot of {site} ({newest}), and an \
         import only appends. To put it in its place:\n  {command}"
    )]
    OutOfOrder {
        site: String,
        date: String,
        newest: String,
        command: String,
    },
    #[error("another simarc is writing to {site}. Run this again when it has finished")]
    Busy { site: String },
    #[error(
        "{0}. The new files are safely staged, and the next import or reindex puts them in place"
    )]
    Unfinished(Box<Error>),

    #[error("{0}")]
    CannotAmend(String),
    #[error("{site} was amended while it was being read. Run this again")]
    BeingAmended { site: String },
    #[error(
        "an amendment of {site} was interrupted, and the site cannot be read until `simarc reindex` \
         has finished it: {cause}"
    )]
    HalfAmended { site: String, cause: Box<Error> },

    // Archives
    #[error("{} {why}", shown_path(.path))]
    UnusableArchive { path: PathBuf, why: String },
    #[error(
        "{} is in format version {found}, and this simarc reads up to version {known}. \
         Install a newer simarc",
        shown_path(.path)
    )]
    NewerFormat {
        path: PathBuf,
        found: u32,
        known: u32,
    },
    #[error(
        "{} is damaged: {what}. Run `simarc verify` to see what else is",
        shown_path(.path)
    )]
    DamagedRecord { path: PathBuf, what: String },

    // Exporting
    #[error("{} {why}", shown_path(.path))]
    UnusableDestination { path: PathBuf, why: String },
    #[error(
        "{} is missing, damaged or from another release. Run `simarc reindex` to remake it",
        shown_path(.path)
    )]
    DamagedIndex { path: PathBuf },

    // Serving
    #[error("cannot listen on {address}: {cause}. Give --listen another address or port")]
    Listen {
        address: std::net::SocketAddr,
        cause: io::Error,
    },
    #[error("{0}")]
    CannotServe(String),
    #[error(
        "a recording could not be imported: {cause}\n\
         It is kept in {}, and `simarc serve --record` tries again",
        shown_path(.path)
    )]
    RecordingNotImported { path: PathBuf, cause: Box<Self> },

    // Look-ups
    #[error("{0}")]
    NotFound(String),
}

fn cure(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::NotFound => ". Check the path",
        // `"D:\My crawls\"` reaches a program as `D:\My crawls"`.
        io::ErrorKind::InvalidFilename if cfg!(windows) => {
            ". A name cannot hold <>:\"|?*, and a quoted path must not end in \\"
        }
        // Windows says the same of a file that is in use.
        io::ErrorKind::PermissionDenied if cfg!(windows) => {
            ". Close any program that has it open, and check its permissions"
        }
        io::ErrorKind::PermissionDenied => ". Check its permissions, or choose another folder",
        io::ErrorKind::ReadOnlyFilesystem | io::ErrorKind::NotADirectory => {
            ". Choose another folder"
        }
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            ". Free some space and run this again"
        }
        io::ErrorKind::FileTooLarge => ". FAT32 takes no file of 4 GiB or more: use another drive",
        _ => "",
    }
}

impl Error {
    pub(crate) fn invalid(text: &str, expected: impl Into<String>) -> Self {
        Self::Invalid {
            text: text.to_owned(),
            expected: expected.into(),
        }
    }

    pub(crate) fn unusable_source(path: &Path, why: impl Into<String>) -> Self {
        Self::UnusableSource {
            path: path.to_owned(),
            why: why.into(),
        }
    }

    pub(crate) fn unusable_archive(path: &Path, why: impl Into<String>) -> Self {
        Self::UnusableArchive {
            path: path.to_owned(),
            why: why.into(),
        }
    }

    pub(crate) fn unusable_destination(path: &Path, why: impl Into<String>) -> Self {
        Self::UnusableDestination {
            path: path.to_owned(),
            why: why.into(),
        }
    }

    pub(crate) fn damaged_record(path: &Path, what: impl ToString) -> Self {
        Self::DamagedRecord {
            path: path.to_owned(),
            what: what.to_string(),
        }
    }
}

/// Names the file that an I/O error is about.
pub(crate) trait AtPath<T> {
    fn reading(self, path: &Path) -> Result<T>;
    fn writing(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> AtPath<T> for Result<T, E> {
    fn reading(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Read {
            path: path.to_owned(),
            cause: cause.into(),
        })
    }

    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Write {
            path: path.to_owned(),
            cause: cause.into(),
        })
    }
}
