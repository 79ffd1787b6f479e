//! What an audit found, as rows and as a page for people.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::gaps::{self, AuditGap};
use crate::address::SiteName;
use crate::crawl::{CrawlSource, NO_CAPTURES};
use crate::error::{AtPath, Error, Result};
use crate::export::write_csv;
use crate::format::{Digest, Notes, SOFTWARE, SnapshotId, Time};
use crate::paths::shown_path;
use crate::snapshot::{Outcome, Outcomes};

/// Longer lists are cut, so that the report stays one page.
const MOST_LISTED: usize = 5;
const COLUMNS: [&str; 11] = [
    "source", "offset", "url", "time", "status", "size", "sha256", "outcome", "reason", "site",
    "snapshot",
];
const METHOD: &str = "\
Each body that the archive holds for a capture was read back and compared with the source by
SHA-256. Each file that shows one was compared with its snapshot's checksums.

What the archive does not keep of any source:
  - The source files themselves. They cannot be made again, byte for byte, from the archive.
  - Requests. Of a POST, only a digest of its body is kept.
  - Cookies, and authorisation and token headers.
  - The compression and chunking in which a body was sent.
  - The headers and exact time of a capture that repeats what the archive had.
  - WARC record headers, and warcinfo and metadata records other than a crawler's own logs.
  - The captures that are counted above as left out.";

/// One capture, and what became of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AuditRow {
    /// The file or folder that has it.
    pub source: String,
    /// Where its record begins there. It is 0 or `None` in a source without records.
    pub offset: Option<u64>,
    /// Its address, or else what names it in the source.
    pub url: String,
    /// When it was made. This and the next three are `None` for what was left out unread.
    pub time: Option<Time>,
    /// 0 when there was no answer.
    pub status: Option<u16>,
    /// The size of its body, without transfer and content encoding.
    pub size: Option<u64>,
    /// The digest of that body.
    pub sha256: Option<Digest>,
    /// What became of it.
    pub outcome: Outcome,
    /// Why. It may be empty.
    pub reason: Cow<'static, str>,
    /// The site that accounts for it.
    pub site: Option<SiteName>,
    /// The snapshot that does.
    pub snapshot: Option<SnapshotId>,
}

/// One source of an audit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditedSource {
    /// The file or folder.
    pub path: PathBuf,
    /// Its digest.
    pub sha256: Digest,
    /// What became of its captures.
    pub outcomes: Outcomes,
}

/// What became of each capture of some sources.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AuditReport {
    /// One for each capture, crawl by crawl.
    pub rows: Vec<AuditRow>,
    /// The totals of the rows.
    pub outcomes: Outcomes,
    /// The newest seal of each site that was asked.
    pub seals: BTreeMap<SiteName, Digest>,
    /// What is odd about the sources, such as damage.
    pub notes: Notes,
    /// Why sources or sites could not be read.
    pub unread: Vec<Error>,
    gaps: IndexSet<AuditGap>,
    sources: IndexMap<(PathBuf, Digest), Outcomes>,
}

impl AuditReport {
    /// Whether a source or a site was refused, or a capture that was read is not accounted for.
    pub fn has_failed(&self) -> bool {
        !self.unread.is_empty() || self.outcomes.count(Outcome::Missing) > 0
    }

    /// What was passed over or is damaged. Whatever captures it has are in no row.
    pub fn gaps(&self) -> impl ExactSizeIterator<Item = &AuditGap> {
        self.gaps.iter()
    }

    pub(super) fn skip(&mut self, path: &Path, why: &str) {
        // A file that is known to have no captures was read to its end.
        if why != NO_CAPTURES || !path.is_file() {
            self.gaps.insert(AuditGap::unread(path, why));
        }
    }

    /// The sources that have captures.
    pub fn sources(&self) -> impl Iterator<Item = AuditedSource> {
        (self.sources.iter()).map(|((path, sha256), outcomes)| AuditedSource {
            path: path.clone(),
            sha256: *sha256,
            outcomes: *outcomes,
        })
    }

    pub(super) fn add(&mut self, mut row: AuditRow, source: Option<&CrawlSource>) {
        if let Some(CrawlSource { path, record }) = source {
            row.source = shown_path(path);
            let totals = self.sources.entry((path.clone(), record.sha256));
            totals.or_default().add(row.outcome, 1);
        }
        self.outcomes.add(row.outcome, 1);
        self.rows.push(row);
    }

    /// Makes a row of each thing that reading a crawl's sources left out, and keeps the other notes.
    pub(super) fn add_notes(&mut self, notes: Notes, sources: &[CrawlSource]) {
        self.gaps.extend(AuditGap::noted(&notes, sources));
        for omission in notes.omissions() {
            let source = (sources.iter()).find(|own| Some(own.record.sha256) == omission.source);
            let row = AuditRow {
                source: String::new(),
                offset: omission.offset,
                url: omission.subject,
                time: None,
                status: None,
                size: None,
                sha256: None,
                outcome: Outcome::LeftOut,
                reason: omission.why.into(),
                site: None,
                snapshot: None,
            };
            self.add(row, source.or(sources.first()));
        }
        self.notes.merge(notes.without_omissions());
    }

    /// Says whether the audit passed, and names the sources that it could not read in full.
    pub fn verdict(&self) -> String {
        let total = self.outcomes.total();
        let verdict = match (self.outcomes.count(Outcome::Missing), self.has_failed()) {
            (_, false) if self.gaps.is_empty() => {
                "Passed: every capture is accounted for.".to_owned()
            }
            (_, false) => {
                "INCOMPLETE: only the captures that could be read are accounted for.".to_owned()
            }
            (0, true) => "FAILED: not everything could be read.".to_owned(),
            (missing, _) => format!("FAILED: {missing} of {total} captures not accounted for."),
        };
        verdict + &gaps::sentences(&self.gaps)
    }

    /// The report for people, in English. Text from the sources may hold control characters.
    pub fn page(&self) -> Vec<String> {
        let (verdict, total) = (self.verdict(), self.outcomes.total());
        let mut page = vec![format!("Audit by {SOFTWARE}"), verdict, String::new()];
        let mut reasons: BTreeMap<Outcome, BTreeMap<&str, u64>> = BTreeMap::new();
        for row in self.rows.iter().filter(|row| !row.reason.is_empty()) {
            *reasons
                .entry(row.outcome)
                .or_default()
                .entry(&row.reason)
                .or_default() += 1;
        }
        for outcome in Outcome::ALL {
            page.push(format!("{:>10}  {outcome}", self.outcomes.count(outcome)));
            let reasons = reasons.remove(&outcome).into_iter().flatten();
            page.extend(reasons.map(|(why, count)| format!("{:14}of which {count}: {why}", "")));
        }
        page.push(format!("{total:>10}  captures in all"));

        let missing = (self.rows.iter()).filter(|row| row.outcome == Outcome::Missing);
        let missing = missing.map(|row| format!("{} in {}", row.url, row.source));
        list(&mut page, "Not accounted for", missing);
        list(
            &mut page,
            "Could not be read",
            self.unread.iter().map(Error::to_string),
        );
        let sources =
            (self.sources()).map(|own| format!("{}  {}", own.sha256, shown_path(&own.path)));
        list(&mut page, "Sources, with their SHA-256", sources);
        let gaps = (self.gaps()).map(|gap| format!("{}: {}", gap.source, gap.reason));
        list(&mut page, "Not audited", gaps);
        let seals = (self.seals.iter()).map(|(site, seal)| format!("{seal}  {site}"));
        list(&mut page, "Sites, with their newest seals", seals);
        if !self.notes.is_empty() {
            page.extend([String::new(), "Found in the sources:".to_owned()]);
            page.extend((self.notes.iter()).map(|(kind, count, _)| format!("  {kind}: {count}")));
        }
        page.push(String::new());
        page.extend(METHOD.lines().map(String::from));
        page
    }

    /// Writes `captures.csv` and `sources.csv` into `folder`, which is made if need be.
    pub fn write_tables(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).writing(folder)?;
        let create = |path: &Path| File::create(path).map(BufWriter::new).writing(path);
        let path = folder.join("captures.csv");
        let gaps = self.gaps().map(|gap| {
            let cell = |column| match column {
                "source" => gap.source.clone(),
                "outcome" => gap.outcome.to_owned(),
                "reason" => gap.reason.clone(),
                _ => String::new(),
            };
            COLUMNS.map(cell).to_vec()
        });
        let rows = self.rows.iter().map(AuditRow::cells).chain(gaps);
        write_csv(create(&path)?, &COLUMNS, rows).writing(&path)?;

        let path = folder.join("sources.csv");
        let columns = ["source", "sha256", "total"].into_iter();
        let columns = Vec::from_iter(columns.chain(Outcome::ALL.map(Into::into)));
        let rows = self.sources().map(|own| {
            let counts = Outcome::ALL.map(|outcome| own.outcomes.count(outcome));
            let counts = [own.outcomes.total()].into_iter().chain(counts);
            let names = [shown_path(&own.path), own.sha256.to_string()];
            Vec::from_iter(
                names
                    .into_iter()
                    .chain(counts.map(|count| count.to_string())),
            )
        });
        write_csv(create(&path)?, &columns, rows).writing(&path)
    }
}

impl AuditRow {
    fn cells(&self) -> Vec<String> {
        fn cell(value: Option<impl ToString>) -> String {
            value.map(|own| own.to_string()).unwrap_or_default()
        }
        vec![
            self.source.clone(),
            cell(self.offset),
            self.url.clone(),
            cell(self.time),
            cell(self.status),
            cell(self.size),
            cell(self.sha256),
            <&str>::from(self.outcome).to_owned(),
            self.reason.to_string(),
            cell(self.site.as_ref()),
            cell(self.snapshot),
        ]
    }
}

fn list(page: &mut Vec<String>, heading: &str, mut items: impl Iterator<Item = String>) {
    let first = Vec::from_iter(items.by_ref().take(MOST_LISTED));
    if !first.is_empty() {
        page.extend([String::new(), format!("{heading}:")]);
        page.extend(first.iter().map(|item| format!("  {item}")));
    }
    if let rest @ 1.. = items.count() {
        page.push(format!("  and {rest} more"));
    }
}
