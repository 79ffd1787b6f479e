//! A scratch folder in which to run `simarc`, with its archive at `archive/`.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::warc::{SITE, Warc, absolute};

pub struct Fixture {
    folder: TempDir,
    crawls: Cell<u32>,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Fixture {
    pub fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            crawls: Cell::new(0),
        }
    }

    /// One whose archive is a copy of a frozen one.
    pub fn with_frozen(version: &str) -> Self {
        let fixture = Self::new();
        for (name, content) in frozen(version) {
            fixture.write(&format!("archive/{name}"), content);
        }
        fixture
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// A path in the folder of [`SITE`].
    pub fn in_site(&self, relative: &str) -> PathBuf {
        self.path(&format!("archive/{SITE}/{relative}"))
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_simarc"));
        command
            .args(args)
            .current_dir(self.folder.path())
            .env_remove("SIMARC_ARCHIVE");
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        let output = self.command(args).output().unwrap();
        Outcome {
            status: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let outcome = self.run(args);
        assert_eq!(
            outcome.status,
            Some(0),
            "simarc {args:?}: {}",
            outcome.stderr
        );
        String::from_utf8(outcome.stdout).unwrap()
    }

    /// The standard error of a command that must exit with status 1.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        let outcome = self.run(args);
        assert_eq!(
            outcome.status,
            Some(1),
            "simarc {args:?}: {}",
            outcome.stderr
        );
        outcome.stderr
    }

    /// The rows of a command that must succeed, run with `--json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Vec<Value> {
        let output = self.ok(&[args, &["--json"]].concat());
        output
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Saves a crawl under a new name, and returns the name.
    pub fn save(&self, crawl: &Warc) -> String {
        self.crawls.set(self.crawls.get() + 1);
        let name = format!("crawl-{}.warc.gz", self.crawls.get());
        self.write(&name, crawl.gzipped());
        name
    }

    /// Imports a crawl that must give one snapshot, and returns its row of the report.
    #[track_caller]
    pub fn import(&self, crawl: &Warc, flags: &[&str]) -> Value {
        let mut rows = self.json(&[&["import", &self.save(crawl)], flags].concat());
        assert_eq!(rows.len(), 1, "{rows:?}");
        rows.remove(0)
    }

    /// What `cat` prints, or `None` if it finds nothing.
    #[track_caller]
    pub fn cat(&self, url: &str, when: &str) -> Option<String> {
        let outcome = self.run(&["cat", &absolute(url), "--at", when]);
        assert!(matches!(outcome.status, Some(0 | 1)), "{}", outcome.stderr);
        (outcome.status == Some(0)).then(|| String::from_utf8(outcome.stdout).unwrap())
    }

    /// The stored file of a URL, from the archive's folder.
    #[track_caller]
    pub fn locate(&self, url: &str, when: &str) -> String {
        let path = self.ok(&["locate", &absolute(url), "--at", when]);
        path.trim_end()
            .replace('\\', "/")
            .strip_prefix("archive/")
            .unwrap()
            .to_owned()
    }

    /// The content of the stored file of a URL.
    #[track_caller]
    pub fn stored(&self, url: &str, when: &str) -> String {
        fs::read_to_string(self.path("archive").join(self.locate(url, when))).unwrap()
    }
}

/// Every file under `root`, by its path from there. Empty if `root` is missing.
pub fn tree(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(root)
        .into_iter()
        .filter_map(Result::ok);
    let files = entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| {
            let name = entry.path().strip_prefix(root).unwrap().to_str().unwrap();
            (name.replace('\\', "/"), fs::read(entry.path()).unwrap())
        });
    files.collect()
}

/// Fails, naming the files that differ, unless two trees are the same byte for byte.
#[track_caller]
pub fn assert_same_tree(a: &BTreeMap<String, Vec<u8>>, b: &BTreeMap<String, Vec<u8>>) {
    let differing = a
        .keys()
        .chain(b.keys())
        .filter(|name| a.get(*name) != b.get(*name));
    assert_eq!(differing.collect::<Vec<_>>(), Vec::<&String>::new());
}

/// The added, changed, unchanged and deleted counts of a row of an import's report.
pub fn counts(report: &Value) -> [u64; 4] {
    ["added", "changed", "unchanged", "deleted"].map(|count| report[count].as_u64().unwrap())
}

/// The subjects of the note, in a row of an import's report, whose kind contains `words`.
#[track_caller]
pub fn noted<'a>(report: &'a Value, words: &str) -> Vec<&'a str> {
    let mut notes = report["notes"].as_object().unwrap().iter();
    let Some((_, note)) = notes.find(|(kind, _)| kind.contains(words)) else {
        panic!("no note says {words:?}: {}", report["notes"]);
    };
    let subjects = note["subjects"].as_array().unwrap();
    assert_eq!(note["count"], subjects.len());
    subjects.iter().filter_map(Value::as_str).collect()
}

/// The SHA-256 digest, as the record writes it.
pub fn hex(bytes: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(&Sha256::digest(bytes))
}

/// The files of an archive in `testdata/archives`.
pub fn frozen(version: &str) -> BTreeMap<String, Vec<u8>> {
    let archives = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/archives");
    tree(&archives.join(version))
}
