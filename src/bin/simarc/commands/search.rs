//! `simarc search`

use std::process::ExitCode;

use simarc::{SearchHit, SearchOrder, SearchQuery, Snippet, When};

use crate::console::Console;

/// Find where and when a phrase appeared, in pages, text files, PDF files and office files
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Case and punctuation are ignored. A * after a word stands for any ending.

Examples:
  simarc search \"full refund\"
  simarc search \"refund*\" --sort first --limit 1
  simarc search --words 'warranty \"two years\"' --path /terms/ --at 2021-03")]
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

    /// Only pages whose path starts with this
    #[arg(long)]
    path: Option<String>,

    /// The order of the pages
    #[arg(long, value_name = "ORDER", default_value = "relevance")]
    sort: Sort,

    /// Print at most so many pages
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
    for (site, count) in &results.unindexed {
        console.warn(format!(
            "{site} has snapshots with no index, which were not searched: {count}"
        ));
    }
    if results.total == 0 {
        console.warn(format!("no page has {text:?}"));
        return Ok(ExitCode::FAILURE);
    }
    if results.hits.len() < results.total {
        let (shown, total) = (results.hits.len(), results.total);
        console.warn(format!("these are {shown} of {total} pages"));
    }
    Ok(ExitCode::SUCCESS)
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
    format!("{}\t{periods}\t{before}[{matched}]{after}", hit.url)
}
