//! Lets an archived page use the fonts, scripts, styles and images that it loads from other hosts.
//!
//! A browser wants `Access-Control-Allow-Origin` on some of them. HTTrack keeps no such header, and
//! many servers send it only to a request with an `Origin`, which no crawler sends.

use std::collections::HashSet;
use std::sync::Mutex;

use hyper::HeaderMap;
use hyper::header::{
    ACCESS_CONTROL_ALLOW_CREDENTIALS, ACCESS_CONTROL_ALLOW_ORIGIN, CONTENT_TYPE, ORIGIN, REFERER,
};
use url::{Origin, Url};

use crate::address::web_url;
use crate::format::{MediaType, When};
use crate::mutex::locked;
use crate::serve::archived::Index;
use crate::serve::http::{Outcome, Reply, WithHeader, header};

/// The origins that the proxy has fetched live. A page of theirs may still be open.
#[derive(Default)]
pub(super) struct LiveOrigins(Mutex<HashSet<Origin>>);

impl LiveOrigins {
    pub fn note(&self, url: &Url) {
        locked(&self.0).insert(url.origin());
    }

    /// The origin that a request comes from, unless that may be a live page's.
    pub fn asker_unless_live(&self, request: &HeaderMap) -> Option<Url> {
        let asker = web_url(header(request, ORIGIN)?.parse().ok()?)?;
        (!locked(&self.0).contains(&asker.origin())).then_some(asker)
    }
}

/// Lets `asker` use the answer for `url`, if it is archived itself and the capture says nothing.
pub(super) fn allow(
    index: &Index,
    request: &HeaderMap,
    url: &Url,
    asker: &Url,
    reply: Reply,
) -> Outcome {
    if reply.headers().contains_key(ACCESS_CONTROL_ALLOW_ORIGIN)
        || !(reply.status().is_success() || reply.status().is_redirection())
        || !is_embed(request, url, &reply)
        || !is_archived(index, request, asker)?
    {
        return Ok(reply);
    }
    let origin = asker.origin().ascii_serialization();
    Ok(reply
        .with(ACCESS_CONTROL_ALLOW_ORIGIN, origin)
        .with(ACCESS_CONTROL_ALLOW_CREDENTIALS, "true"))
}

/// Browsers say what a file is for only over HTTPS. Fonts often have a wrong type.
fn is_embed(request: &HeaderMap, url: &Url, reply: &Reply) -> bool {
    if let Some(destination) = header(request, "sec-fetch-dest") {
        return matches!(destination, "font" | "script" | "style" | "image");
    }
    let is_embedded = |media_type: &str| {
        media_type == "text/css"
            || media_type.starts_with("image/")
            || (["font", "javascript", "ecmascript"].iter()).any(|word| media_type.contains(word))
    };
    let sent = header(reply.headers(), CONTENT_TYPE).and_then(MediaType::parse);
    match sent {
        Some(sent) if sent != MediaType::TEXT && sent != MediaType::UNKNOWN => {
            is_embedded(sent.as_str())
        }
        _ => (mime_guess::from_path(url.path()).iter_raw()).any(is_embedded),
    }
}

/// A page on this machine, for one, reaches the browser without passing the proxy.
fn is_archived(index: &Index, request: &HeaderMap, asker: &Url) -> Outcome<bool> {
    if index.has_site_for(asker)? {
        return Ok(true);
    }
    let referrer = header(request, REFERER).and_then(|url| url.parse::<Url>().ok());
    match referrer.filter(|own| own.origin() == asker.origin()) {
        Some(page) => Ok(index.find(&page, None, When::LATEST)?.is_some()),
        None => Ok(false),
    }
}
