//! The server's own pages. The templates escape everything that they are given.

use hyper::StatusCode;
use hyper::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;
use serde_json::json;
use url::Url;

use super::archived::{Index, Line, Resource};
use super::http::{Outcome, WithHeader, typed};
use crate::format::{SnapshotId, Time, When};
use crate::history::{Standing, say};
use crate::viewer;

/// These pages need no script, and load nothing.
pub(super) const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub(super) fn render(status: StatusCode, name: &str, values: Value) -> Outcome {
    let page = viewer::render(
        crate::language::Language::ENGLISH,
        &format!("serve/{name}"),
        values,
    )?;
    Ok(typed(status, "text/html; charset=utf-8", page)
        .with(CONTENT_SECURITY_POLICY, POLICY)
        .with(REFERRER_POLICY, "same-origin"))
}

pub(super) fn in_words(time: Time) -> String {
    time.to_utc().format("%-d %B %Y, %H:%M:%S UTC").to_string()
}

/// A memento as the pages list it.
#[derive(Serialize)]
pub(super) struct Listed {
    id: SnapshotId,
    date: String,
    /// The page's title, or where it led.
    note: String,
}

impl Listed {
    pub fn of(line: &Line) -> Self {
        Self {
            id: line.id,
            date: in_words(line.datetime),
            note: match Standing::of(&line.entry).absence {
                Some(reason) => reason.phrase(),
                None => line.entry.title().unwrap_or_default().to_owned(),
            },
        }
    }
}

/// The 404 page for a URL that led to nothing at `when`. `link` gives the address of a memento,
/// and `home` is that of the start page.
pub(super) fn missing(
    index: &Index,
    url: &Url,
    resource: Option<&Resource>,
    when: When,
    home: &str,
    link: impl Fn(&Line) -> String,
) -> Outcome {
    let mementos = resource.into_iter().flat_map(Resource::mementos).rev();
    let versions: Vec<_> = mementos
        .map(|line| (Listed::of(line), link(line)))
        .collect();
    let taken_out = resource.map_or_else(|| index.taken_out(url), |_| Ok(None))?;
    let why = match taken_out {
        Some(reason) => say("missing.taken-out", &json!({ "finding": reason.finding() })),
        None => why_missing(resource, when),
    };
    let values = context! {
        home,
        url => url.as_str(),
        date => (when.end() != Time::MAX).then(|| in_words(when.end())),
        why,
        versions => Serde(versions),
    };
    render(StatusCode::NOT_FOUND, "missing.html", values)
}

fn why_missing(resource: Option<&Resource>, when: When) -> String {
    match resource.map(|resource| resource.at(when)) {
        None => say("missing.never", &json!({})),
        Some(None) => say("missing.not-yet", &json!({})),
        Some(Some(Line {
            entry, datetime, ..
        })) => {
            let finding = Standing::of(entry).absence.map(|reason| reason.finding());
            let date = in_words(*datetime);
            say(
                "missing.in-crawl",
                &json!({ "date": date, "finding": finding }),
            )
        }
    }
}
