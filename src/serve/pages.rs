//! The server's own pages. The templates escape everything that they are given.

use hyper::StatusCode;
use hyper::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;
use serde_json::json;
use url::Url;

use super::archived::{Index, Line, Resource};
use super::http::{Outcome, Refusal, WithHeader, typed};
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

/// A page in the place of `url`, which offers the dates that have it.
pub(super) struct StandIn<'a> {
    pub index: &'a Index,
    pub url: &'a Url,
    pub resource: Option<&'a Resource>,
    /// The address of the start page.
    pub home: String,
    /// Gives the address of a memento.
    pub link: fn(&Url, &Line) -> String,
    /// The address of a frame that lists the dates, where a link cannot change the date.
    pub frame: Option<String>,
}

impl StandIn<'_> {
    /// For a URL that led to nothing at `when`.
    pub fn missing(&self, when: When) -> Outcome {
        let (index, resource) = (self.index, self.resource);
        let language = index.archive().language()?;
        let taken_out = resource.map_or_else(|| index.taken_out(self.url), |_| Ok(None))?;
        let why = match taken_out {
            Some(reason) => language.say(
                "missing.taken-out",
                &json!({ "finding": reason.finding_in(language) }),
            ),
            None => why_missing(language, resource, when),
        };
        let heading = match resource.and_then(|own| own.mementos().next()) {
            Some(_) => "served.not-at-date",
            None => "served.missing",
        };
        let date = (when.end() != Time::MAX).then(|| in_words(language, when.end()));
        self.render(StatusCode::NOT_FOUND, context! { heading, date, why })
    }

    /// For a URL that the live site did not give.
    pub fn failed(&self, Refusal { status, why }: Refusal) -> Outcome {
        let values = context! { heading => "served.failed", why, failed => true };
        self.render(status, values)
    }

    pub fn list(&self) -> Outcome {
        let values = context! { heading => "served.page-versions" };
        self.render(StatusCode::OK, values)
    }

    fn render(&self, status: StatusCode, own: Value) -> Outcome {
        let language = self.index.archive().language()?;
        let mementos = self.resource.into_iter().flat_map(Resource::mementos).rev();
        let versions: Vec<_> = mementos
            .map(|line| (Listed::of(language, line), (self.link)(self.url, line)))
            .collect();
        let values = context! {
            home => self.home.as_str(),
            url => self.url.as_str(),
            frame => self.frame.as_deref(),
            versions => Serde(versions),
            ..own
        };
        let page = render(language, status, "missing.html", values)?;
        let frame = self.frame.as_ref().and_then(|own| Url::parse(own).ok());
        Ok(match frame.map(|own| own.origin().ascii_serialization()) {
            Some(origin) => page.with(
                CONTENT_SECURITY_POLICY,
                format!("{POLICY}; frame-src {origin}"),
            ),
            None => page,
        })
    }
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
