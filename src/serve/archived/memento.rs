//! Memento (RFC 7089): the TimeGate, the TimeMap, and the headers that mark a memento.
//!
//! A memento's datetime is that of its first capture, so that asking for that date
//! gives it again. Section 4.5.3 wants the first memento for a date before it. That would be later
//! content under an earlier date, so the answer here is a 404 that links to the first memento.

use hyper::header::{LINK, VARY};
use hyper::{HeaderMap, StatusCode};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::address::{Form, embedded_url};
use super::{Asked, Line, Resource, web, with_final_slash};
use crate::format::When;
use crate::history::unknown;
use crate::serve::http::{
    Outcome, Refusal, Reply, WithHeader, http_date, parse_http_date, redirect, typed,
};

const LINK_FORMAT: &str = "application/link-format";
/// What would end a link's target early.
const DELIMITERS: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>');

pub fn accept_datetime(headers: &HeaderMap) -> Outcome<Option<When>> {
    let Some(value) = headers.get("accept-datetime") else {
        return Ok(None);
    };
    let why = "Accept-Datetime must be written like Thu, 31 May 2007 20:35:00 GMT";
    let time = value.to_str().ok().and_then(parse_http_date);
    Ok(Some(time.ok_or_else(|| Refusal::bad_request(why))?.into()))
}

/// Negotiates by redirect (pattern 2.1).
pub(super) fn timegate(asked: Asked, url: &str) -> Outcome {
    let url = embedded_url(url)?;
    let negotiate = || {
        let when = accept_datetime(&asked.request.headers)?;
        let date = when.unwrap_or(When::LATEST);
        let url = with_final_slash(asked.index, &url, date)?.unwrap_or_else(|| url.clone());
        let resource = asked.index.find(&url, None, date)?;
        let chosen = resource.as_ref().and_then(|own| match when {
            Some(when) => own.memento_at(when),
            None => own.mementos().next_back(),
        });
        let Some((resource, line)) = resource.as_ref().zip(chosen) else {
            return web::missing(asked, &url, resource.as_ref(), date);
        };
        let links = Links::of_url(asked.base, url.as_str());
        let location = links.address_of(resource, line);
        let links = links.with_mementos(Some(resource), line.id.into());
        Ok(redirect(StatusCode::FOUND, &location).with(LINK, links.header()))
    };
    let reply = negotiate().unwrap_or_else(|refusal| {
        let links = Links::of_url(asked.base, url.as_str());
        refusal.into_reply().with(LINK, links.header())
    });
    Ok(reply.with(VARY, "accept-datetime"))
}

pub(super) fn timemap(asked: Asked, url: &str) -> Outcome {
    let url = embedded_url(url)?;
    let url = with_final_slash(asked.index, &url, When::LATEST)?.unwrap_or(url);
    let resource = asked.index.find(&url, None, When::LATEST)?;
    let mementos: Vec<_> = resource.iter().flat_map(Resource::mementos).collect();
    let (Some(resource), Some(first), Some(last)) = (&resource, mementos.first(), mementos.last())
    else {
        return Err(Refusal::not_found(unknown(
            &url,
            asked.index.taken_out(&url)?,
        )));
    };
    let (from, until) = (http_date(first.datetime), http_date(last.datetime));
    let own = format!(r#"rel="self"; type="{LINK_FORMAT}"; from="{from}"; until="{until}""#);
    let mut links = Links::new(asked.base, url.as_str(), &own);
    for line in &mementos {
        links.push_memento(
            resource,
            line,
            &[("first", Some(first)), ("last", Some(last))],
        );
    }
    Ok(typed(
        StatusCode::OK,
        LINK_FORMAT,
        links.values.join(",\n") + "\n",
    ))
}

/// Marks a response of the proxy, where a URL is its own TimeGate and memento (pattern 1.3).
pub fn mark_negotiated(mut reply: Reply, url: &str, line: &Line) -> Reply {
    if let Ok(original) = link(url, r#"rel="original timegate""#).parse() {
        reply.headers_mut().append(LINK, original);
    }
    dated(reply, line).with(VARY, "accept-datetime")
}

fn dated(reply: Reply, line: &Line) -> Reply {
    reply
        .with("memento-datetime", http_date(line.datetime))
        .with("simarc-captured", http_date(line.entry.answer.time))
}

fn link(target: &str, parameters: &str) -> String {
    format!(
        "<{}>; {parameters}",
        utf8_percent_encode(target, DELIMITERS)
    )
}

/// The links about one original resource.
pub(super) struct Links<'a> {
    base: &'a str,
    values: Vec<String>,
}

impl<'a> Links<'a> {
    fn new(base: &'a str, url: &str, timemap_parameters: &str) -> Self {
        let values = vec![
            link(url, r#"rel="original""#),
            link(&format!("{base}/timemap/link/{url}"), timemap_parameters),
            link(&format!("{base}/timegate/{url}"), r#"rel="timegate""#),
        ];
        Self { base, values }
    }

    pub fn of_url(base: &'a str, url: &str) -> Self {
        Self::new(
            base,
            url,
            &format!(r#"rel="timemap"; type="{LINK_FORMAT}""#),
        )
    }

    pub fn of_memento(base: &'a str, resource: &Resource, line: &Line) -> Self {
        Self::of_url(base, resource.url_of(line)).with_mementos(Some(resource), line.id.into())
    }

    /// Adds the memento at `when`, those on either side of it, and the first and last.
    pub fn with_mementos(mut self, resource: Option<&Resource>, when: When) -> Self {
        let Some(resource) = resource else {
            return self;
        };
        let (previous, next) = resource.neighbours(when);
        let roles = [
            ("first", resource.mementos().next()),
            ("last", resource.mementos().next_back()),
            ("prev", previous),
            ("next", next),
        ];
        let mut lines: Vec<&Line> = roles.iter().filter_map(|(_, line)| *line).collect();
        lines.extend(resource.memento_at(when));
        lines.sort_by_key(|line| line.memento);
        lines.dedup_by_key(|line| line.memento);
        for line in lines {
            self.push_memento(resource, line, &roles);
        }
        self
    }

    fn push_memento(&mut self, resource: &Resource, line: &Line, roles: &[(&str, Option<&Line>)]) {
        let is_it = |holder: &Line| holder.memento == line.memento;
        let held = roles.iter().filter(|(_, holder)| holder.is_some_and(is_it));
        let relations: Vec<&str> = held.map(|(role, _)| *role).chain(["memento"]).collect();
        let (relations, date) = (relations.join(" "), http_date(line.datetime));
        let parameters = format!(r#"rel="{relations}"; datetime="{date}""#);
        self.values
            .push(link(&self.address_of(resource, line), &parameters));
    }

    fn address_of(&self, resource: &Resource, line: &Line) -> String {
        let path = Form::Original.path(resource.time_for(line), resource.url_of(line));
        format!("{}{path}", self.base)
    }

    pub fn header(&self) -> String {
        self.values.join(", ")
    }

    /// Marks `reply` as the memento of `line`.
    pub fn mark(&self, reply: Reply, line: &Line) -> Reply {
        dated(reply, line).with(LINK, self.header())
    }
}
