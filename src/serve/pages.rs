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
use crate::history::Standing;
use crate::language::Language;
use crate::viewer;

/// These pages need no script, and load nothing.
pub(super) const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub(super) fn render(language: Language, status: StatusCode, name: &str, values: Value) -> Outcome {
    let page = viewer::render(language, &format!("serve/{name}"), values)?;
    Ok(typed(status, "text/html; charset=utf-8", page)
        .with(CONTENT_SECURITY_POLICY, POLICY)
        .with(REFERRER_POLICY, "same-origin"))
}

pub(super) fn in_words(language: Language, time: Time) -> String {
    let (day, time) = (language.day(time.unix()), time.to_utc().time().to_string());
    language.say("date.moment", &json!({ "day": day, "time": time }))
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
    pub fn of(language: Language, line: &Line) -> Self {
        Self {
            id: line.id,
            date: in_words(language, line.datetime),
            note: match Standing::of(&line.entry).absence {
                Some(reason) => reason.phrase_in(language),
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
    let language = index.archive().language()?;
    let mementos = resource.into_iter().flat_map(Resource::mementos).rev();
    let versions: Vec<_> = mementos
        .map(|line| (Listed::of(language, line), link(line)))
        .collect();
    let taken_out = resource.map_or_else(|| index.taken_out(url), |_| Ok(None))?;
    let why = match taken_out {
        Some(reason) => language.say(
            "missing.taken-out",
            &json!({ "finding": reason.finding_in(language) }),
        ),
        None => why_missing(language, resource, when),
    };
    let values = context! {
        home,
        url => url.as_str(),
        date => (when.end() != Time::MAX).then(|| in_words(language, when.end())),
        why,
        versions => Serde(versions),
    };
    render(language, StatusCode::NOT_FOUND, "missing.html", values)
}

fn why_missing(language: Language, resource: Option<&Resource>, when: When) -> String {
    match resource.map(|resource| resource.at(when)) {
        None => language.say("missing.never", &json!({})),
        Some(None) => language.say("missing.not-yet", &json!({})),
        Some(Some(Line {
            entry, datetime, ..
        })) => {
            let finding = Standing::of(entry)
                .absence
                .map(|reason| reason.finding_in(language));
            let date = in_words(language, *datetime);
            language.say(
                "missing.in-crawl",
                &json!({ "date": date, "finding": finding }),
            )
        }
    }
}
