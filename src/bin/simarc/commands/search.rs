//! `simarc search`

use std::process::ExitCode;

use simarc::{SearchEnding, SearchHit, SearchOrder, SearchQuery, SearchResults, Snippet, When};

use crate::console::Console;

/// Find where and when a phrase appeared, in pages, text files, PDF files and office files
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Case and punctuation are ignored. A * after a word stands for any ending.

Examples:
  simarc search \"full refund\"
  simarc search \"refund*\" --sort first --limit 1
  simarc search --words warranty refund --path /terms/ --at 2021-03")]
pub struct Args {
    /// The words to find, in this order
    #[arg(required = true, value_name = "PHRASE")]
    phrase: Vec<String>,

    /// Find pages with all of the words and "quoted phrases", in any order, as the search page does
    #[arg(long)]
    words: bool,

    /// Only pages that had the text at this date
    #[arg(long, value_name = "WHEN")]
    at: Option<When>,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,

    /// Only pages whose path starts with this, as in /terms/ or shop.example/terms
    #[arg(long)]
    path: Option<String>,

    /// The order of the pages
    #[arg(long, value_name = "ORDER", default_value = "relevance")]
    sort: Sort,

    /// Print at most this many pages
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Sort {
    /// Pages with the text in their title, then those that have it most often
    Relevance,
    /// By when the text first appeared
    First,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<ExitCode> {
    let text = args.phrase.join(" ");
    let mut query = if args.words {
        SearchQuery::words(&text)?
    } else {
        SearchQuery::phrase(&text)?
    };
    (query.site, query.path) = (args.site, args.path);
    (query.at, query.limit) = (args.at, args.limit);
    query.order = match args.sort {
        Sort::Relevance => SearchOrder::Relevance,
        Sort::First => SearchOrder::FirstSeen,
    };
    let results = console.open()?.search(&query)?;
    for hit in &results.hits {
        console.row(hit, row)?;
    }
    if let Some(word) = (text.split_whitespace()).find(|word| ["AND", "OR", "NOT"].contains(word)) {
        console.warn(format!(
            "{word} was searched for as a word. --words needs all of the words; for either of two, search twice"
        ));
    }
    let scope = describe_scope(&query, &results, console);
    if results.total == 0 {
        let what = if args.words { "all the words of " } else { "" };
        console.warn(match (&query.path, results.searched.is_empty()) {
            (_, false) => format!("no page has {what}{text:?} {scope}"),
            (Some(path), true) => format!(
                "nothing was searched: no indexed page is under {path:?}. Check the path, --site and --at"
            ),
            (None, true) => "nothing was searched: no index covers that date".to_owned(),
        });
        return Ok(ExitCode::FAILURE);
    }
    if query.at.is_some() {
        console.warn(format!("searched {scope}"));
    }
    if results.hits.len() < results.total {
        let (shown, total) = (results.hits.len(), results.total);
        console.warn(format!("these are {shown} of {total} pages"));
    }
    Ok(ExitCode::SUCCESS)
}

/// Notes whatever the answer does not cover, and returns the section and crawls that it does.
fn describe_scope(query: &SearchQuery, results: &SearchResults, console: &Console) -> String {
    for (site, count) in &results.unindexed {
        console.warn(format!(
            "{site} has snapshots with no index, which were not searched: {count}"
        ));
    }
    for site in &results.too_late {
        console.warn(format!(
            "{site} was not searched: its first crawl is after that date"
        ));
    }
    let mut crawls = Vec::new();
    for searched in &results.searched {
        let (site, last) = (&searched.site, searched.last);
        let Some(when) = query.at else {
            crawls.push(format!("{site} from {} to {last}", searched.first));
            continue;
        };
        crawls.push(format!("{site} at {last}"));
        if searched.is_latest && when != When::LATEST && when.start() > last {
            console.warn(format!(
                "the last crawl of {site} began at {last}. The archive shows nothing after that crawl"
            ));
        }
        if searched.unconfirmed > 0 {
            let count = searched.unconfirmed;
            console.warn(format!(
                "pages of {site} that this crawl did not confirm were searched in their last copy: {count}"
            ));
        }
    }
    let under = query.path.as_ref().map(|path| format!("under {path:?} "));
    format!(
        "{}in the crawls of {}",
        under.unwrap_or_default(),
        crawls.join(", ")
    )
}

/// What has become of the text.
fn outcome(hit: &SearchHit) -> String {
    let to = hit.new_url.as_deref().unwrap_or_default();
    let how = hit.ended.map(|ending| match ending {
        SearchEnding::Edited => "edited away".to_owned(),
        SearchEnding::Moved => format!("moved to {to}"),
        SearchEnding::MovedAndEdited => format!("moved to {to}, and edited away"),
        SearchEnding::Redirected => format!("redirected to {to}"),
        SearchEnding::Deleted => "deleted".to_owned(),
        SearchEnding::Unlinked => "no longer linked".to_owned(),
        _ => "no text to search".to_owned(),
    });
    let gone = hit.periods.last().and_then(|period| period.gone).zip(how);
    let notes = [
        Some(format!("text as captured at {}", hit.captured)),
        hit.page.map(|page| format!("page {page}")),
        (hit.unconfirmed.as_ref()).map(|reason| format!("not confirmed: {reason}")),
        gone.map(|(time, how)| format!("gone by {time}: {how}")),
    ];
    Vec::from_iter(notes.into_iter().flatten()).join("; ")
}

fn row(hit: &SearchHit) -> String {
    let periods = (hit.periods.iter()).map(|period| format!("{} to {}", period.first, period.last));
    let periods = periods.collect::<Vec<_>>().join(", ");
    let Snippet {
        before,
        matched,
        after,
        ..
    } = &hit.snippet;
    format!(
        "{}\t{periods}\t{before}[{matched}]{after}\t{}",
        hit.url,
        outcome(hit)
    )
}
