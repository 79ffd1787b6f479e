//! `/api/`: the rows that the commands print with `--json`, as one array.

use hyper::StatusCode;
use serde::Serialize;

use super::Asked;
use crate::error::{Error, Result};
use crate::format::When;
use crate::search::{SearchOrder, SearchQuery};
use crate::serve::http::{Outcome, Query, Refusal, Reply, WithHeader, typed};
use crate::store::Archive;

const JSON: &str = "application/json";

pub(super) fn answer(asked: Asked) -> Reply {
    rows(asked).unwrap_or_else(|Refusal { status, why }| {
        let error = serde_json::json!({ "error": why });
        typed(status, JSON, format!("{error}\n"))
    })
}

fn rows(asked: Asked) -> Outcome {
    let (archive, address) = (asked.index.archive(), &asked.request.uri);
    let query = Query::parse(address.query().unwrap_or_default());
    let (site, url) = (query.get("site"), query.get("url"));
    match address.path().trim_end_matches('/') {
        "/api/list" => {
            query.allow_only(&["site", "at"])?;
            match query.when("at")? {
                Some(when) => json(&archive.files(site, when)?),
                None => json(&archive.snapshots(site)?),
            }
        }
        "/api/history" => {
            query.allow_only(&["url", "site"])?;
            json(&archive.history(url, site)?)
        }
        "/api/diff" => {
            query.allow_only(&["from", "to", "url", "site"])?;
            let to = query.when("to")?.unwrap_or(When::LATEST);
            json(&archive.diff(url, query.when("from")?, to, site)?)
        }
        "/api/search" => search(archive, &query),
        _ => Err(Refusal::not_found(
            "The API has /api/list, /api/history, /api/diff and /api/search",
        )),
    }
}

/// What the command says on standard error goes in headers, so that a part never passes for all.
fn search(archive: &Archive, query: &Query) -> Outcome {
    query.allow_only(&["q", "words", "site", "at", "path", "sort", "limit"])?;
    let mut search = match (query.get("q"), query.get("words")) {
        (Some(phrase), None) => SearchQuery::phrase(phrase)?,
        (None, Some(words)) => SearchQuery::words(words)?,
        _ => {
            let why = "Give either q, for a phrase, or words, for words in any order";
            return Err(Refusal::bad_request(why));
        }
    };
    search.site = query.get("site").map(str::to_owned);
    search.path = query.get("path").map(str::to_owned);
    search.at = query.when("at")?;
    search.limit = query.get("limit").map(parse_limit).transpose()?;
    search.order = match query.get("sort") {
        None | Some("relevance") => SearchOrder::Relevance,
        Some("first") => SearchOrder::FirstSeen,
        Some(other) => return Err(Error::invalid(other, "relevance or first").into()),
    };
    let results = archive.search(&search)?;
    let unindexed: usize = results.unindexed.values().sum();
    Ok(json(&results.hits)?
        .with("simarc-total", results.total.to_string())
        .with("simarc-unindexed", unindexed.to_string()))
}

fn parse_limit(typed: &str) -> Result<usize> {
    (typed.trim().parse()).map_err(|_| Error::invalid(typed, "a number of pages"))
}

fn json(rows: &[impl Serialize]) -> Outcome {
    let text = crate::plain_text::printable_json(&rows).map_err(Refusal::failure)?;
    Ok(typed(StatusCode::OK, JSON, text + "\n"))
}
