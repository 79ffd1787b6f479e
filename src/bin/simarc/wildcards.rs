//! Expands `*` and `?` in the names of sources, since no shell of Windows does.
//!
//! Windows allows neither in a name, so a pattern is never a file. `[` is an ordinary character.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use anyhow::anyhow;
use simarc::shown_path;
use wildmatch::WildMatch;

/// As in a Unix shell, a pattern that matches nothing stays, and is refused like any missing source.
pub fn expand_sources(typed: Vec<PathBuf>) -> anyhow::Result<Vec<PathBuf>> {
    if !cfg!(windows) {
        return Ok(typed);
    }
    let mut sources = Vec::new();
    for pattern in typed {
        match matches_of(&pattern)? {
            found if found.is_empty() => sources.push(pattern),
            found => sources.extend(found),
        }
    }
    Ok(sources)
}

fn matches_of(pattern: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut found = vec![PathBuf::new()];
    for part in pattern.components() {
        match part {
            Component::Normal(name) if name.to_string_lossy().contains(['*', '?']) => {
                for folder in std::mem::take(&mut found) {
                    found.extend(matches_in(&folder, name).map_err(|cause| {
                        anyhow!("cannot read {}: {cause}", shown_path(&folder))
                    })?);
                }
            }
            _ => found.iter_mut().for_each(|path| path.push(part)),
        }
    }
    // What cannot be looked at is kept, for the import to say why.
    found.retain(|path| !fs::symlink_metadata(path).is_err_and(|cause| is_absent(&cause)));
    found.sort();
    Ok(found)
}

fn matches_in(folder: &Path, pattern: &OsStr) -> io::Result<Vec<PathBuf>> {
    let pattern = pattern.to_string_lossy();
    let wanted = WildMatch::new_case_insensitive(&pattern);
    let entries = match fs::read_dir(Path::new(".").join(folder)) {
        Err(cause) if is_absent(&cause) => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut found = Vec::new();
    for entry in entries {
        let name = entry?.file_name();
        let text = name.to_string_lossy();
        // A drive that has been in a Mac has a `._a.warc` for each `a.warc`.
        if wanted.matches(&text) && (!text.starts_with('.') || pattern.starts_with('.')) {
            found.push(folder.join(name));
        }
    }
    Ok(found)
}

fn is_absent(cause: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stars_and_question_marks_match() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            "[1]/a.warc",
            "[1]/._a.warc",
            "[1]/Ж.WARC",
            "1/a.warc",
            "1/ab.txt",
            "file",
        ];
        for path in files.map(|name| root.path().join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        for (pattern, names) in [
            ("[1]/*.warc", &["[1]/a.warc", "[1]/Ж.WARC"][..]),
            ("[1]/ж.*", &["[1]/Ж.WARC"]),
            ("*/a.warc", &["1/a.warc", "[1]/a.warc"]),
            ("*/??.*", &["1/ab.txt"]),
            ("*/*.har", &[]),
            ("none/*", &[]),
        ] {
            let wanted = Vec::from_iter(names.iter().map(|name| root.path().join(name)));
            assert_eq!(matches_of(&root.path().join(pattern)).unwrap(), wanted);
        }
    }
}
