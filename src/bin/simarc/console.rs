//! What every command shares: the archive, and the two output streams.
//!
//! Text from a crawl may hold escape sequences, so nothing but `cat` reaches the terminal unfiltered.

use std::cell::{RefCell, RefMut};
use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::path::PathBuf;

use serde::Serialize;
use simarc::{Archive, Notes};

use crate::progress::Progress;

const SUBJECTS_SHOWN: usize = 5;

pub struct Console {
    pub archive: PathBuf,
    pub json: bool,
    pub quiet: bool,
    out: RefCell<BufWriter<Stdout>>,
}

impl Console {
    pub fn new(archive: PathBuf, json: bool, quiet: bool) -> Self {
        let out = RefCell::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        Self {
            archive,
            json,
            quiet,
            out,
        }
    }

    /// Opens the archive for reading.
    pub fn open(&self) -> simarc::Result<Archive> {
        let archive = Archive::open(&self.archive)?;
        for site in archive.pending_imports()? {
            self.warn(format!(
                "an import of {site} is not finished. If none is running, `simarc reindex` finishes it"
            ));
        }
        Ok(archive)
    }

    /// Opens the archive to ask about a date, and warns if that is long after the last crawl.
    pub fn open_at(
        &self,
        url: Option<&str>,
        when: simarc::When,
        site: Option<&str>,
    ) -> simarc::Result<Archive> {
        let archive = self.open()?;
        for warning in archive.late_date_warnings(url, when, site)? {
            self.warn(warning);
        }
        Ok(archive)
    }

    /// Shows progress until it is dropped.
    pub fn progress(&self) -> Progress {
        Progress::new(self.quiet)
    }

    /// Standard output, unfiltered.
    pub fn out(&self) -> RefMut<'_, BufWriter<Stdout>> {
        self.out.borrow_mut()
    }

    pub fn line(&self, text: impl Display) -> io::Result<()> {
        writeln!(self.out(), "{}", printable(text))
    }

    /// Prints a result as JSON if that was asked for, and else as the line that `text` makes.
    pub fn row<T: Serialize>(&self, row: &T, text: impl FnOnce(&T) -> String) -> io::Result<()> {
        if !self.json {
            return self.line(text(row));
        }
        writeln!(self.out(), "{}", simarc::printable_json(row)?)
    }

    /// Lists each kind of note with its count and first subjects.
    pub fn notes(&self, notes: &Notes) -> io::Result<()> {
        for (kind, count, subjects) in notes.iter() {
            self.line(format!("  {kind}: {count}"))?;
            let mut shown = 0;
            for subject in subjects.take(SUBJECTS_SHOWN) {
                self.line(format!("    {subject}"))?;
                shown += 1;
            }
            if (1..count).contains(&shown) {
                self.line(format!(
                    "    and {} more (--json names up to 1000)",
                    count - shown
                ))?;
            }
        }
        Ok(())
    }

    pub fn flush(&self) -> io::Result<()> {
        self.out().flush()
    }

    pub fn warn(&self, message: impl Display) {
        if !self.quiet {
            self.tell("note", message);
        }
    }

    /// Something that needs attention, and so is told even under `--quiet`.
    pub fn alarm(&self, message: impl Display) {
        self.tell("warning", message);
    }

    pub fn error(&self, message: impl Display) {
        self.tell("error", message);
    }

    fn tell(&self, kind: &str, message: impl Display) {
        // Results come first where both streams are one terminal.
        let _ = self.flush();
        tell(kind, message);
    }
}

pub fn tell(kind: &str, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<String> = message.lines().map(printable).collect();
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(io::stderr(), "simarc: {kind}: {}", lines.join("\n"));
}

pub fn printable(text: impl Display) -> String {
    simarc::spell_controls(&text.to_string(), |_| '\u{fffd}'.into())
}
