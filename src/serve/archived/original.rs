//! The captured bytes of a URL as a response.

use std::fs::File;

use hyper::StatusCode;
use hyper::header::{CONTENT_RANGE, CONTENT_TYPE, RANGE};
use hyper::http::request::Parts;

use super::Index;
use crate::error::AtPath;
use crate::format::{Answer, MediaType, Place};
use crate::serve::http::{Content, Outcome, Reply, Supply, WithHeader, deliver};
use crate::store::Site;

const LARGEST_CACHED: u64 = 2 << 20;

pub fn original(index: &Index, request: &Parts, site: &Site, answer: &Answer) -> Outcome {
    let body = &answer.body;
    let content = Content {
        length: body.size,
        tag: body.sha256.to_string(),
        // One address gives other bytes at other dates, older ones included, so only the tag will do.
        modified: None,
    };
    let open = || {
        Ok(match &body.place {
            _ if body.size <= LARGEST_CACHED => Supply::Memory(index.body(site, body)?),
            // Seeking in a video cannot wait for the digest of all of it.
            Some(place @ Place::File { folder, .. }) if request.headers.contains_key(RANGE) => {
                let path = site.path_of(*folder, &place.location());
                Supply::File(File::open(&path).reading(&path)?)
            }
            _ => Supply::Checked(site.open_body(body)?),
        })
    };
    let reply = deliver(request, &content, open)?.with(CONTENT_TYPE, content_type(answer));
    Ok(mark_if_partial(reply, answer, body.size))
}

/// A file of which only the start was captured is a range of itself. `held` bytes are at hand.
pub(super) fn mark_if_partial(mut reply: Reply, answer: &Answer, held: u64) -> Reply {
    if !answer.cut_off {
        return reply;
    }
    let stated = match answer.headers.get("content-range") {
        Some(range) => range.rsplit('/').next(),
        None => answer.headers.get("content-length"),
    };
    let is_as_sent = held == answer.body.size && answer.headers.get("content-encoding").is_none();
    let total = stated.filter(|own| is_as_sent && own.parse().is_ok_and(|total: u64| total > held));
    let sent = reply.headers_mut().remove(CONTENT_RANGE);
    let sent = sent
        .as_ref()
        .and_then(|own| own.to_str().ok()?.split('/').next());
    let range = match (reply.status(), sent) {
        (StatusCode::OK, _) => {
            *reply.status_mut() = StatusCode::PARTIAL_CONTENT;
            format!("bytes 0-{}", held.saturating_sub(1))
        }
        (status, Some(sent)) if status.is_success() || total.is_some() => sent.to_owned(),
        _ => return reply,
    };
    reply.with(CONTENT_RANGE, format!("{range}/{}", total.unwrap_or("*")))
}

/// The header as it was captured, unless the import found the type to be another.
pub fn content_type(answer: &Answer) -> String {
    let agrees = |sent: &&str| MediaType::parse(sent).as_ref() == Some(&answer.media_type);
    let sent = answer.headers.get("content-type").filter(agrees);
    sent.map_or_else(|| answer.content_type(), str::to_owned)
}

/// A redirect keeps its status (RFC 7089, 4.5.4). Some sources do not tell it.
pub fn redirect_status(answer: &Answer) -> StatusCode {
    let status = StatusCode::from_u16(answer.status).ok();
    status
        .filter(StatusCode::is_redirection)
        .unwrap_or(StatusCode::FOUND)
}
