//! The server's own addresses. They only read, and never from a snapshot later than the date.

mod address;
mod api;
mod files;
mod index;
mod memento;
mod original;
mod recent;
mod resource;
mod variants;
mod view;
mod web;

use hyper::header::ALLOW;
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};

pub(super) use index::Index;
pub(super) use memento::{accept_datetime, mark_negotiated};
pub(super) use original::{content_type, original, redirect_status};
pub(super) use recent::Recent;
pub(super) use resource::{Line, Resource};
pub(super) use variants::{captured_variant, with_final_slash};

use super::http::{Outcome, Refusal, WithHeader, refuse_service_worker};

/// Keeps what is archived from loading the live web. A stored page carries such a policy itself,
/// but a worker, an original and the page of a plain archive do not.
const CONFINED: &str =
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'";

/// One request to the server itself.
#[derive(Clone, Copy)]
struct Asked<'a> {
    index: &'a Index,
    request: &'a Parts,
    /// The scheme and host by which the client knows this server.
    base: &'a str,
}

pub(super) fn answer(index: &Index, request: &Parts, base: &str) -> Outcome {
    if !matches!(request.method, Method::GET | Method::HEAD) {
        let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "The archive is read-only");
        return Ok(refusal.into_reply().with(ALLOW, "GET, HEAD"));
    }
    refuse_service_worker(&request.headers)?;
    let asked = Asked {
        index,
        request,
        base,
    };
    let target = request.uri.path_and_query().map_or("/", |own| own.as_str());
    match target
        .strip_prefix('/')
        .and_then(|path| path.split_once('/'))
    {
        // An intranet's site may well be called `web` or `api`.
        Some((first, _)) if index.has_site(first)? && files::exists(asked) => files::answer(asked),
        Some(("web", rest)) => web::answer(asked, rest),
        Some(("timegate", url)) => memento::timegate(asked, url),
        Some(("timemap", rest)) if let Some(url) = rest.strip_prefix("link/") => {
            memento::timemap(asked, url)
        }
        Some(("api", _)) => Ok(api::answer(asked)),
        _ => files::answer(asked),
    }
}
