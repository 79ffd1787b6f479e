//! The server's own pages. The templates escape everything that they are given.

use std::sync::LazyLock;

use hyper::StatusCode;
use hyper::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde::Serialize;
use url::Url;

use super::archived::{Line, Resource};
use super::http::{Outcome, Refusal, WithHeader, typed};
use crate::format::{Deletion, SnapshotId, State, Time, When};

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
            note: match &line.entry.state {
                State::Redirect(target) => format!("led to {target}"),
                State::File(file) => file.title.as_deref().unwrap_or_default().to_owned(),
                _ => String::new(),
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

/// Says only what the crawls show.
fn why_missing(resource: Option<&Resource>, when: When) -> String {
    let Some(resource) = resource else {
        return "No crawl captured it. That does not show whether it existed.".to_owned();
    };
    let Some(Line { entry, .. }) = resource.at(when) else {
        return "It had not been captured by then.".to_owned();
    };
    let reason = match (&entry.state, entry.answer.status) {
        (State::Deleted(Deletion::Unlinked), _) => "was no longer linked".to_owned(),
        (State::Deleted(Deletion::Absent), _) => "was not on the site".to_owned(),
        (_, 0) => "gave no answer".to_owned(),
        (_, 200..300) => "could not be captured whole".to_owned(),
        (_, status) => format!("answered {status}"),
    };
    format!(
        "In the crawl of {} it {reason}.",
        in_words(entry.since.time())
    )
}
