//! The proxy's answers from the archive: the captured bytes under the captured headers.

use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{HeaderMap, Method, StatusCode};
use url::Url;

use super::control;
use crate::format::{Answer, Digest, State, When};
use crate::history::Moment;
use crate::serve::archived::{
    Index, Line, Resource, captured_variant, mark_negotiated, original, redirect_status,
    with_final_slash,
};
use crate::serve::http::{
    Outcome, Refusal, Reply, WithHeader, header, is_navigation, redirect, strip_hop_by_hop, typed,
};
use crate::snapshot::SCRIPT_HEADERS;

/// Headers that describe the transfer of that day, or that would leave a lasting mark on a browser.
const NOT_REPLAYED: [&str; 19] = [
    "age",
    "clear-site-data",
    "content-digest",
    "content-encoding",
    "content-length",
    "content-md5",
    "content-range",
    "date",
    "digest",
    "expect-ct",
    "expires",
    "location",
    "memento-datetime",
    "nel",
    "public-key-pins",
    "report-to",
    "reporting-endpoints",
    "repr-digest",
    "strict-transport-security",
];

pub(super) fn answer(
    index: &Index,
    request: &Parts,
    url: &Url,
    post: Option<Digest>,
    when: When,
) -> Outcome {
    match request.method {
        Method::GET | Method::HEAD | Method::POST => {}
        Method::OPTIONS => return Ok(allow_preflight(&request.headers)),
        _ => {
            let why = "The past cannot be changed";
            let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, why).into_reply();
            return Ok(refusal.with(header::ALLOW, "GET, HEAD, POST, OPTIONS"));
        }
    }
    let for_scripts = match post.is_none() && is_for_data(&request.headers) {
        true => index.find_for_scripts(url, when)?,
        false => None,
    };
    let mut resource = match for_scripts {
        Some(own) if line_for(index, request, &own, when)?.is_some() => Some(own),
        _ => index.find(url, post, when)?,
    };
    if resource.as_ref().is_none_or(|own| own.at(when).is_none()) {
        resource = captured_variant(index, url, post, when)?.or(resource);
    }
    let line = match &resource {
        Some(own) => line_for(index, request, own, when)?,
        None => None,
    };
    let Some((resource, line)) = resource.as_ref().zip(line) else {
        if post.is_none()
            && let Some(folder) = with_final_slash(index, url, when)?
        {
            return Ok(redirect(StatusCode::FOUND, folder.as_str()));
        }
        let is_shown = is_navigation(&request.headers);
        return control::stand_in(index, url, resource.as_ref(), is_shown).missing(when);
    };
    let answer = &line.entry.answer;
    let mut reply = match &line.entry.state {
        State::Redirect(target) => redirect(redirect_status(answer), target),
        _ => original(index, request, &resource.site, answer)?,
    };
    if reply.status() == StatusCode::OK && answer.status != 206 {
        let captured = StatusCode::from_u16(answer.status).ok();
        *reply.status_mut() = captured.filter(StatusCode::is_success).unwrap_or_default();
    }
    let own = std::mem::replace(reply.headers_mut(), captured_headers(answer));
    reply.headers_mut().extend(own);
    // The next request for this address may be for another date.
    let reply = reply.with(header::CACHE_CONTROL, "no-store");
    Ok(mark_negotiated(reply, url.as_str(), line))
}

/// Whether a script asks, and not for the page. `*/*` alone is also what a tool such as curl sends.
fn is_for_data(request: &HeaderMap) -> bool {
    let accepted = header(request, header::ACCEPT).unwrap_or("*/*");
    (SCRIPT_HEADERS.iter()).any(|name| request.contains_key(*name))
        || (!accepted.starts_with("text/html")
            && (accepted != "*/*" || request.contains_key(header::REFERER)))
}

/// The file or redirect that answers this request. A page brings its embeds with it (rule T6).
fn line_for<'a>(
    index: &Index,
    request: &Parts,
    resource: &'a Resource,
    when: When,
) -> Outcome<Option<&'a Line>> {
    let (moment, due) = (Moment::of(&resource.site, when), resource.at(when));
    let begun = moment.begun(&resource.site).last();
    let newest = begun.and_then(|&id| resource.in_effect(moment.for_embeds_of(id)));
    let referrer = header(&request.headers, header::REFERER).and_then(|url| url.parse().ok());
    let is_pending = newest.map(|line| line.id) != due.map(|line| line.id);
    let Some(referrer) = referrer.filter(|_| is_pending && !is_navigation(&request.headers)) else {
        return Ok(resource.memento_at(when));
    };
    let asker = index.find(&referrer, None, when)?;
    let page = (asker.as_ref().and_then(|own| own.at(when)))
        .filter(|line| line.entry.answer.media_type.is_page());
    // A stylesheet or script names itself, and a request to another host only the page's origin.
    let line = match page.and_then(|line| line.entry.file()) {
        Some(file) => resource
            .in_effect(moment.for_embeds_of(file.folder))
            .or(newest),
        None => newest,
    };
    Ok(line.filter(|line| line.entry.stands()))
}

fn captured_headers(answer: &Answer) -> HeaderMap {
    const MOST_HEADERS: usize = 200;
    let mut headers = HeaderMap::new();
    for (name, value) in answer.headers.iter().take(MOST_HEADERS) {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_str(value))
            && !NOT_REPLAYED.contains(&name.as_str())
        {
            headers.append(name, value);
        }
    }
    strip_hop_by_hop(&mut headers);
    headers
}

/// No crawl holds preflights. Whether a script may read the answer that follows is still up to
/// that answer's headers.
fn allow_preflight(request: &HeaderMap) -> Reply {
    let asked = |name| header(request, name).unwrap_or("*");
    typed(StatusCode::NO_CONTENT, "text/plain", "")
        .with(header::ACCESS_CONTROL_ALLOW_ORIGIN, asked(header::ORIGIN))
        .with(
            header::ACCESS_CONTROL_ALLOW_HEADERS,
            asked(header::ACCESS_CONTROL_REQUEST_HEADERS),
        )
        .with(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, "true")
        // The browser must not remember this when it goes live.
        .with(header::ACCESS_CONTROL_MAX_AGE, "0")
}
