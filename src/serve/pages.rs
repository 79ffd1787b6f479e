//! The server's own pages. The templates escape everything that they are given.

use std::sync::LazyLock;

use hyper::StatusCode;
use hyper::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde::Serialize;
use serde_json::json;
use url::Url;

use super::archived::{Line, Resource};
use super::http::{Outcome, Refusal, WithHeader, typed};
use crate::format::{SnapshotId, Time, When};
use crate::history::{Standing, say};

macro_rules! template {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("../../viewer-templates/serve/", $name)),
        )
    };
}

static TEMPLATES: LazyLock<Result<Environment, minijinja::Error>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    for (name, source) in [
        template!("banner.html"),
        template!("base.html"),
        template!("choose.html"),
        template!("forms.html"),
        template!("missing.html"),
        template!("serve.css"),
        (
            "viewer.css",
            include_str!("../../viewer-templates/styles/base.css"),
        ),
    ] {
        environment.add_template(name, source)?;
    }
    Ok(environment)
});

/// These pages need no script, and load nothing.
pub(super) const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub(super) fn render(status: StatusCode, name: &str, values: Value) -> Outcome {
    let templates = TEMPLATES.as_ref().map_err(Refusal::failure)?;
    let page = templates
        .get_template(name)
        .and_then(|own| own.render(values));
    Ok(typed(
        status,
        "text/html; charset=utf-8",
        page.map_err(Refusal::failure)?,
    )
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
            date: in_words(line.id.time()),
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
    let values = context! {
        home,
        url => url.as_str(),
        date => (when.end() != Time::MAX).then(|| in_words(when.end())),
        why => why_missing(resource, when),
        versions => Serde(versions),
    };
    render(StatusCode::NOT_FOUND, "missing.html", values)
}

fn why_missing(resource: Option<&Resource>, when: When) -> String {
    match resource.map(|resource| resource.at(when)) {
        None => say("missing.never", &json!({})),
        Some(None) => say("missing.not-yet", &json!({})),
        Some(Some(Line { entry, .. })) => {
            let finding = Standing::of(entry).absence.map(|reason| reason.finding());
            let date = in_words(entry.since.time());
            say(
                "missing.in-crawl",
                &json!({ "date": date, "finding": finding }),
            )
        }
    }
}
