//! The captured bytes of a URL as a response.

use std::fs::File;

use hyper::StatusCode;
use hyper::header::{CONTENT_TYPE, RANGE};
use hyper::http::request::Parts;

use super::Index;
use crate::error::AtPath;
use crate::format::{Answer, MediaType, Place};
use crate::serve::http::{Content, Outcome, Supply, WithHeader, deliver};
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
    Ok(deliver(request, &content, open)?.with(CONTENT_TYPE, content_type(answer)))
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
