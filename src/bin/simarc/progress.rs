//! A progress bar on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use simarc::{Monitor, Stage};

pub struct Progress {
    bar: ProgressBar,
    quiet: bool,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        let bar = if quiet {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(0)
        };
        Self { bar, quiet }
    }
}

impl Monitor for Progress {
    fn begin(&self, stage: Stage, total: u64) {
        const BYTES: &str = "{bytes}/{total_bytes}";
        const ITEMS: &str = "{human_pos}/{human_len}";
        let (name, amount) = match stage {
            Stage::Reading => ("Reading", BYTES),
            Stage::Scanning => ("Scanning", ITEMS),
            Stage::Storing => ("Storing", ITEMS),
            Stage::Indexing => ("Indexing", ITEMS),
            Stage::Verifying => ("Verifying", BYTES),
            Stage::Exporting => ("Exporting", ITEMS),
            Stage::Copying => ("Copying", BYTES),
            _ => ("Working", ITEMS),
        };
        if let Ok(style) =
            ProgressStyle::with_template(&format!("{name:9} {{wide_bar}} {amount} {{eta}}"))
        {
            self.bar.set_style(style);
        }
        self.bar.reset();
        self.bar.set_length(total);
    }

    fn advance(&self, units: u64) {
        self.bar.inc(units);
    }

    fn warn(&self, message: &str) {
        if !self.quiet {
            self.bar.suspend(|| crate::console::tell("note", message));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
