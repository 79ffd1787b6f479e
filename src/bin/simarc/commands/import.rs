//! `simarc import`

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::HumanBytes;
use simarc::{
    Archive, Coverage, EditCounts, ImportOptions, ImportReport, LinkMode, Outcome, Outcomes,
    SnapshotReport, When, shown_path,
};

use super::attention::{hidden_edits, raise_alarms};
use super::list::summary;
use super::patterns;
use crate::console::Console;
use crate::wildcards::expand_sources;

/// Add crawls to the archive, each as a snapshot that stores only what changed
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  simarc import crawls/                     whatever is new in a folder
  simarc import site.warc.gz --label \"Before the relaunch\"
  simarc import public/ --site www.example.com --date 2021-03-08
  simarc import old-archive late-finds/ --archive new-archive")]
pub struct Args {
    /// WARC, ARC, WACZ or HAR files, HTTrack or Heritrix folders, plain folders, SIM archives, or
    /// folders to search for any of these
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,

    /// Show what would be imported, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Accept crawls older than the newest snapshot. Later ones get new seals, and this is logged
    #[arg(long)]
    insert: bool,

    /// Do not update the archive's list of sites; run `simarc reindex --root` afterwards
    #[arg(long)]
    skip_root: bool,

    #[command(flatten)]
    choices: Choices,
}

// The options that `import` and `plan` share.
#[derive(Debug, clap::Args)]
pub struct Choices {
    /// The site's host name, if the seeds do not give it. OLD=NEW continues a site that moved
    #[arg(long, value_name = "HOST")]
    site: Vec<String>,

    /// Date the snapshot at the start of this period, whatever the crawl says
    #[arg(long, value_name = "WHEN", value_parser = start_date)]
    date: Option<When>,

    /// A name for the snapshot
    #[arg(long, value_name = "NAME")]
    label: Option<String>,

    /// Record a fact with the snapshot, such as case=2021-114
    #[arg(long, value_name = "KEY=VALUE", value_parser = fact)]
    meta: Vec<(String, String)>,

    /// The crawl covers a part of the site: what it lacks is never deleted
    #[arg(long, conflicts_with = "complete")]
    partial: bool,

    /// The crawl covers the whole site: what it lacks is deleted
    #[arg(long)]
    complete: bool,

    /// Take all the sources as one crawl
    #[arg(long)]
    one_crawl: bool,

    /// Take what is readable from damaged or unfinished crawls, as partial snapshots
    #[arg(long)]
    salvage: bool,

    /// Accept a crawl even if it looks like a bot check, an outage or a parked domain
    #[arg(long)]
    trust: bool,

    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    #[command(flatten)]
    remembered: Remembered,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Options that the site remembers")]
struct Remembered {
    /// Make no new version of a page that differs only in matching text, such as a build date
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    ignore: Vec<String>,

    /// Never store matching URLs
    #[arg(long, value_name = "URL-REGEX")]
    exclude: Vec<String>,

    /// How links keep the reader on a date
    #[arg(long, value_name = "MODE")]
    links: Option<Links>,

    /// Only rewrite links: pages get no banner, and nothing keeps their scripts off the live web
    #[arg(long, conflicts_with = "no_plain")]
    plain: bool,

    /// Undo --plain
    #[arg(long)]
    no_plain: bool,

    /// Make no search index
    #[arg(long, conflicts_with = "search")]
    no_search: bool,

    /// Undo --no-search
    #[arg(long)]
    search: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Links {
    /// A script carries the date along (the default)
    Pinned,
    /// Store a page again whenever a link's target changes, so that no script is needed
    Exact,
}

pub fn start_date(text: &str) -> Result<When, String> {
    match text.parse() {
        Ok(When::LATEST) => Err("give a date, such as 2021-03-08".to_owned()),
        parsed => parsed.map_err(|error: simarc::Error| error.to_string()),
    }
}

fn fact(text: &str) -> Result<(String, String), &'static str> {
    let pair = text
        .split_once('=')
        .filter(|(key, _)| !key.trim().is_empty());
    let (key, value) = pair.ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

impl Choices {
    pub fn options(&self) -> ImportOptions {
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        let remembered = &self.remembered;
        let mut options = ImportOptions::default();
        options.sites.clone_from(&self.site);
        options.date = self.date;
        options.label.clone_from(&self.label);
        options.meta.extend(self.meta.iter().cloned());
        options.coverage = (self.partial.then_some(Coverage::Partial))
            .or(self.complete.then_some(Coverage::Complete));
        options.one_crawl = self.one_crawl;
        options.salvage = self.salvage;
        options.trust = self.trust;
        options.jobs = self.jobs;
        options.ignore = (remembered.ignore.iter().map(|it| patterns::for_text(it))).collect();
        options.exclude = (remembered.exclude.iter().map(|it| patterns::for_urls(it))).collect();
        options.links = remembered.links.map(|links| match links {
            Links::Pinned => LinkMode::Pinned,
            Links::Exact => LinkMode::Exact,
        });
        options.plain = either(remembered.plain, remembered.no_plain);
        options.search = either(remembered.search, remembered.no_search);
        options
    }
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<ExitCode> {
    let sources = expand_sources(args.sources)?;
    let archive = Archive::open_or_new(&console.archive)?;
    let mut options = args.choices.options();
    (options.dry_run, options.skip_root) = (args.dry_run, args.skip_root);
    options.insert = args.insert;
    let report = archive.import(&sources, &options, &console.progress())?;
    let printed = print(&report, args.dry_run, &archive, console);
    raise_alarms(&report, console);
    report.refused.iter().for_each(|error| console.error(error));
    if report.refused.is_empty() {
        printed?;
        return Ok(ExitCode::SUCCESS);
    }
    Ok(ExitCode::FAILURE)
}

fn print(
    report: &ImportReport,
    dry_run: bool,
    archive: &Archive,
    console: &Console,
) -> io::Result<()> {
    // A mail about a refusal names the crawls that wait for it. On other nights, cron gets nothing.
    let is_refused = !report.refused.is_empty();
    if is_refused {
        tell_passed_over(report, console);
    }
    if console.json {
        hidden_edits(report)
            .iter()
            .for_each(|line| console.warn(line));
        return (report.snapshots.iter())
            .try_for_each(|snapshot| console.row(snapshot, |_| String::new()));
    }
    if console.quiet {
        return Ok(());
    }
    for snapshot in &report.snapshots {
        print_snapshot(snapshot, console)?;
    }
    if !is_refused {
        passed_over(report).try_for_each(|line| console.line(line))?;
    }
    for site in &report.settings_changed {
        console.line(format!("{site} remembers these options from now on"))?;
    }
    hidden_edits(report)
        .iter()
        .try_for_each(|line| console.line(line))?;
    for amendment in &report.amendments {
        super::amend::print(amendment, dry_run, console)?;
    }
    if dry_run {
        console.line("This was a dry run: nothing was written.")
    } else if archive.start_page().exists()
        && (report.refused.is_empty() || !report.snapshots.is_empty())
    {
        console.line(format!(
            "Open {}",
            shown_path(&std::path::absolute(archive.start_page())?)
        ))
    } else {
        Ok(())
    }
}

pub fn tell_passed_over(report: &ImportReport, console: &Console) {
    passed_over(report).for_each(|line| console.warn(line));
}

fn passed_over(report: &ImportReport) -> impl Iterator<Item = String> {
    let skipped = (report.skipped.iter())
        .map(|(path, why)| format!("{} was not imported: {why}", shown_path(path)));
    skipped.chain(match &report.already_imported[..] {
        [] => None,
        [path] => Some(format!("{} was already imported", shown_path(path))),
        paths => Some(format!("{} sources were already imported", paths.len())),
    })
}

fn print_snapshot(snapshot: &SnapshotReport, console: &Console) -> io::Result<()> {
    let counts = &snapshot.counts;
    console.line(format!(
        "{}  {}  snapshot {}",
        snapshot.site, snapshot.date, snapshot.id
    ))?;
    for source in &snapshot.sources {
        console.line(format!("  from {}", shown_path(source)))?;
    }
    if let Some(edits) = &snapshot.edits {
        console.line(format!("  {}", describe_edits(edits)))?;
    }
    console.line(format!(
        "  {}",
        summary(counts, snapshot.coverage, snapshot.suspect.as_deref())
    ))?;
    console.line(format!("  {}", describe_captures(&snapshot.captures)))?;
    console.notes(&snapshot.notes)?;
    if let Some(pattern) = &snapshot.suggested_ignore {
        let quoted = quoted_pattern(pattern);
        console.line(format!(
            "  most changes are one stamp; to store less, add --ignore {quoted}"
        ))?;
    }
    match snapshot.seal {
        Some(seal) => {
            console.line(format!(
                "  files stored: {} ({})",
                counts.stored,
                HumanBytes(counts.stored_bytes)
            ))?;
            console.line(format!("  seal {seal}"))
        }
        None => console.line(format!("  files to store: {}", counts.stored)),
    }
}

/// A regular expression as one word for this system's shells. The Command Prompt knows only double
/// quotes, so what it or PowerShell would act on within those is written by its number.
fn quoted_pattern(pattern: &str) -> String {
    let (quote, active) = match cfg!(windows) {
        true => ('"', "\"$`%“”„"),
        false => ('\'', "'"),
    };
    let mut word = String::new();
    let mut characters = pattern.chars().peekable();
    while let Some(first) = characters.next() {
        let escaped = characters.next_if(|_| first == '\\');
        match escaped.unwrap_or(first) {
            // An anchor, which a shell leaves alone unless a name follows.
            '$' if escaped.is_none() => word.push('$'),
            own if own.is_ascii() && active.contains(own) => word += &format!(r"\x{:x}", own as u8),
            own if active.contains(own) => word += &format!(r"\u{:x}", own as u32),
            _ => word.extend([first].into_iter().chain(escaped)),
        }
    }
    format!("{quote}{word}{quote}")
}

fn describe_captures(captures: &Outcomes) -> String {
    let found = Outcome::ALL
        .into_iter()
        .filter(|own| captures.count(*own) > 0);
    let each = Vec::from_iter(found.map(|own| format!("{} {own}", captures.count(own))));
    match captures.total() {
        0 => "no captures".to_owned(),
        1 => format!("1 capture: {}", each.join(", ")),
        total => format!("{total} captures: {}", each.join(", ")),
    }
}

fn describe_edits(edits: &EditCounts) -> String {
    let mut lead = match edits.content {
        0 => "no page was edited".to_owned(),
        1 => "1 page was edited".to_owned(),
        count => format!("{count} pages were edited"),
    };
    if edits.lists > 0 {
        lead += &format!(" ({} in what they list)", edits.lists);
    }
    let rest = [
        (edits.media, "among images and media"),
        (edits.shared, "in shared blocks only"),
        (edits.markup, "in markup only"),
        (edits.other_files, "among feeds, styles and scripts"),
    ];
    let rest = rest.iter().filter(|(count, _)| *count > 0);
    match Vec::from_iter(rest.map(|(count, what)| format!("{count} {what}"))).join(", ") {
        rest if rest.is_empty() => lead,
        rest => format!("{lead}; other changes: {rest}"),
    }
}
