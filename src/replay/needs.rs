//! What a snapshot's files need of the runtime. A wrong yes costs only space.

use std::fs::File;
use std::io::Read;
use std::sync::LazyLock;

use memchr::memmem;
use rayon::prelude::*;
use regex::bytes::Regex;

use crate::document::{self, Kind};
use crate::error::{AtPath, Result};
use crate::format::{Entry, StoredFile};
use crate::reconcile::parsable_kind;
use crate::store::Update;

/// Nearly always holds the injected tag.
const PAGE_START: u64 = 4096;

/// What stands in a stored page or script that will ask the runtime for a file's bytes.
static READER: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"\bfetch\s*[(.,;)}|?]|XMLHttpRequest|Worker\(",
        r#"\bimport\s*[({]|-module["'\s>]|["'`](module|use|track)["'`]"#,
        r"<(use|track)\s|mask(-image|Image|:)",
    ];
    Regex::new(&format!("(?-u){}", patterns.join("|"))).expect("the pattern is valid")
});

type Stored<'a> = (&'a Entry, &'a StoredFile);

/// Up to `limit` bytes of a stored file, in an encoding in which ASCII is itself.
fn read(update: &Update<'_>, file: &StoredFile, limit: u64) -> Result<Vec<u8>> {
    let path = update.site.path_of(file.folder, &file.location());
    let mut bytes = Vec::with_capacity(PAGE_START as usize);
    let read = File::open(&path).and_then(|it| it.take(limit).read_to_end(&mut bytes));
    read.reading(&path)?;
    Ok(match bytes[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => document::decode(&bytes, Kind::Text, None)
            .into_owned()
            .into(),
        _ => bytes,
    })
}

fn contains(bytes: &[u8], text: &str) -> bool {
    memmem::find(bytes, text.as_bytes()).is_some()
}

fn any(stored: &[Stored<'_>], test: impl Fn(&Stored<'_>) -> Result<bool> + Sync) -> Result<bool> {
    let outcomes = stored.par_iter().map(&test);
    (outcomes.find_any(|outcome| !matches!(outcome, Ok(false)))).unwrap_or(Ok(false))
}

fn asks(update: &Update<'_>, (entry, file): &Stored<'_>) -> Result<bool> {
    if !matches!(parsable_kind(&entry.answer), Some(Kind::Html | Kind::Xml)) {
        return Ok(false);
    }
    let mut page = read(update, file, PAGE_START)?;
    if !contains(&page, "\"></script>") {
        page = read(update, file, u64::MAX)?;
    }
    Ok(contains(&page, " data-sim-replay="))
}

pub(super) fn has_page_that_asks(update: &Update<'_>, stored: &[Stored<'_>]) -> Result<bool> {
    any(stored, |page| asks(update, page))
}

pub(super) fn reads_bodies(update: &Update<'_>, stored: &[Stored<'_>]) -> Result<bool> {
    let reads = |file: &StoredFile| Ok(READER.is_match(&read(update, file, u64::MAX)?));
    Ok(any(stored, |(entry, file)| {
        Ok(parsable_kind(&entry.answer) == Some(Kind::Script) && reads(file)?)
    })? || any(stored, |page| Ok(asks(update, page)? && reads(page.1)?))?)
}

/// The places of the sheets with masks or URLs in variables, and of any that may import one.
pub(super) fn sheets_to_copy(
    update: &Update<'_>,
    stored: &[Stored<'_>],
    had_some: bool,
) -> Result<Vec<String>> {
    let sheets = stored
        .par_iter()
        .filter(|(entry, _)| parsable_kind(&entry.answer) == Some(Kind::Css));
    let surveyed = sheets.map(|(_, file)| {
        let sheet = read(update, file, u64::MAX)?;
        let is_special = (contains(&sheet, "mask") || contains(&sheet, "--"))
            && document::parse(&sheet, Kind::Css, None)
                .outline
                .needs_replay;
        Ok((file.location(), is_special, contains(&sheet, "@import")))
    });
    let surveyed: Vec<_> = surveyed.collect::<Result<_>>()?;
    let has_some = had_some || surveyed.iter().any(|&(_, is_special, _)| is_special);
    let copied = (surveyed.into_iter())
        .filter(|&(_, is_special, imports)| is_special || (imports && has_some));
    Ok(copied.map(|(place, ..)| place).collect())
}
