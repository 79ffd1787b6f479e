//! `/web/`: a URL as it was at a date.

use hyper::StatusCode;
use hyper::header::{CACHE_CONTROL, CONTENT_LOCATION, CONTENT_SECURITY_POLICY, LINK};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::address::{Form, WebAddress};
use super::memento::Links;
use super::{Asked, CONFINED, Line, Resource, original, redirect_status, with_final_slash};
use crate::error::Error;
use crate::format::{State, When};
use crate::history::pin;
use crate::serve::http::{Outcome, Refusal, WithHeader, redirect};
use crate::serve::pages::StandIn;

pub(super) fn answer(asked: Asked, rest: &str) -> Outcome {
    let WebAddress { when, form, url } = WebAddress::parse(rest)?;
    let Some(when) = when else {
        return versions(asked, url);
    };
    let resource = asked.index.find(&url, None, when)?;
    let Some((resource, line)) = resource
        .as_ref()
        .and_then(|own| Some((own, own.memento_at(when)?)))
    else {
        if let Some(own) = resource.as_ref().filter(|own| own.has_moved())
            && let Some(then) = moved(asked, &url, when)?
        {
            let reply = redirect(StatusCode::FOUND, &form.path_for(&own.site, when, &then));
            return Ok(reply.with(LINK, Links::of_url(asked.base, url.as_str()).header()));
        }
        if let Some(folder) = with_final_slash(asked.index, &url, when)?
            && let Some(own) = asked.index.find(&folder, None, when)?
        {
            let location = form.path_for(&own.site, when, folder.as_str());
            return Ok(redirect(StatusCode::FOUND, &location));
        }
        return missing(asked, &url, resource.as_ref(), when);
    };
    let links = Links::of_memento(asked.base, resource, line);
    let answer = &line.entry.answer;
    match (&line.entry.state, form) {
        (State::Redirect(target), _) => {
            let location = form.path_for(&resource.site, when, target);
            Ok(links.mark(redirect(redirect_status(answer), &location), line))
        }
        (_, Form::Stored) => {
            Ok(to_stored_file(asked, &url, resource, line, when)?.with(LINK, links.header()))
        }
        (_, Form::Original) => {
            let lasting = form.path(resource.time_for(line), resource.url_of(line));
            let reply = original(asked.index, asked.request, &resource.site, answer)?
                .with(CONTENT_LOCATION, lasting)
                .with(CONTENT_SECURITY_POLICY, CONFINED)
                .with(CACHE_CONTROL, "no-cache");
            Ok(links.mark(reply, line))
        }
    }
}

/// A stored page's links are relative to its own folder, so it has to be shown from there.
fn to_stored_file(
    asked: Asked,
    url: &Url,
    resource: &Resource,
    line: &Line,
    when: When,
) -> Outcome {
    let site = match asked.index.archive().is_lone_site() {
        true => String::new(),
        false => format!("/{}", resource.site.name()),
    };
    let file = line.entry.file().map(|file| file.location());
    let pin = pin(&resource.site, when);
    let mut location = format!("{site}/{}?sim={pin}", file.unwrap_or_default());
    if line.entry.file().is_some_and(|file| file.shared) || has_shared_its_file(asked, url, line)? {
        location.push_str("&sim-url=");
        location.extend(utf8_percent_encode(url.as_str(), NON_ALPHANUMERIC));
    }
    Ok(redirect(StatusCode::FOUND, &location))
}

/// `dir/` and `dir/index.html` can share a page, which knows only one of them. Unless it is told
/// which was asked for, a change of date follows the other (V5 in `spec/viewer.md`).
fn has_shared_its_file(asked: Asked, url: &Url, line: &Line) -> Outcome<bool> {
    let twin = match line.entry.key.directory_twin() {
        Some(_) => url.join("."),
        None if line.entry.key.index_twin().is_some() => url.join("index.html"),
        None => return Ok(false),
    };
    let twin = asked
        .index
        .find(&twin.map_err(Refusal::failure)?, None, line.id.into())?;
    let location = |line: &Line| line.entry.file().map(|file| file.location());
    Ok(twin.is_some_and(|twin| twin.lines.iter().any(|own| location(own) == location(line))))
}

/// Where the document that is or was at `url` was at `when`.
fn moved(asked: Asked, url: &Url, when: When) -> Outcome<Option<String>> {
    match asked
        .index
        .archive()
        .version_through_moves(url.as_str(), when, None)
    {
        Ok(version) => Ok(Some(version.info.url)),
        Err(Error::NotFound(_)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// The page that says why there is nothing to show, and offers the dates that have something.
pub(super) fn missing(asked: Asked, url: &Url, resource: Option<&Resource>, when: When) -> Outcome {
    let links = Links::of_url(asked.base, url.as_str()).with_mementos(resource, when);
    let page = stand_in(asked, url, resource).missing(when)?;
    Ok(page.with(LINK, links.header()))
}

/// `/web/*/`: every date that has `url`.
fn versions(asked: Asked, url: Url) -> Outcome {
    let url = with_final_slash(asked.index, &url, When::LATEST)?.unwrap_or(url);
    match asked.index.find(&url, None, When::LATEST)? {
        Some(own) if own.mementos().next().is_some() => stand_in(asked, &url, Some(&own)).list(),
        other => missing(asked, &url, other.as_ref(), When::LATEST),
    }
}

fn stand_in<'a>(asked: Asked<'a>, url: &'a Url, resource: Option<&'a Resource>) -> StandIn<'a> {
    StandIn {
        index: asked.index,
        url,
        resource,
        home: "/".to_owned(),
        link: |_, line| Form::Stored.path(line.id.time(), &line.entry.answer.url),
        frame: None,
    }
}
