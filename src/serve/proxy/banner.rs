//! Puts the banner on a page that a browser is about to show.
//!
//! One script tag goes after the page's last byte, so none of its own bytes moves. The script only
//! makes a frame. The buttons are inside that, on another origin, out of the page's reach.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::Frame;
use hyper::header::{self, Entry, HeaderValue};
use hyper::{HeaderMap, StatusCode};
use url::Url;

use super::{Mode, control};
use crate::format::MediaType;
use crate::serve::http::{Body, Outcome, Reply, header};

/// Asks for the page whole and uncompressed, so that something can be put after it.
pub(super) fn prepare(request: &mut HeaderMap) {
    request.insert(
        header::ACCEPT_ENCODING,
        HeaderValue::from_static("identity"),
    );
    request.remove(header::IF_NONE_MATCH);
}

/// `pushed` is an address to give the page again.
pub(super) fn add(reply: Reply, url: &Url, mode: Mode, pushed: Option<&Url>) -> Outcome {
    if !can_take_markup(&reply) {
        return Ok(reply);
    }
    let (mut head, page) = reply.into_parts();
    let nonce = control::unguessable()?;
    if let Entry::Occupied(mut policies) = head.headers.entry(header::CONTENT_SECURITY_POLICY) {
        for policy in policies.iter_mut() {
            let widened = policy.to_str().map(|policy| admit_banner(policy, &nonce));
            if let Some(widened) = widened.ok().and_then(|policy| policy.parse().ok()) {
                *policy = widened;
            }
        }
    }
    for name in [header::CONTENT_LENGTH, header::ETAG, header::ACCEPT_RANGES] {
        head.headers.remove(name);
    }
    // The query is percent-encoded, so it cannot end the attribute.
    let script = control::address_of_script(url, mode, head.extensions.get().copied(), pushed)
        .replace('&', "&amp;");
    let tag = format!("\n<script src=\"{script}\" nonce=\"{nonce}\" async></script>\n");
    // A page that was cut off is a range, which the tag makes longer.
    let last = header(&head.headers, header::CONTENT_RANGE)
        .and_then(|range| range.split(['-', '/']).nth(1)?.parse::<usize>().ok());
    let range = last.map(|last| format!("bytes 0-{}/*", last.saturating_add(tag.len())));
    if let Some(range) = range.and_then(|own| own.parse().ok()) {
        head.headers.insert(header::CONTENT_RANGE, range);
    }
    let tail = Some(tag.into());
    Ok(Reply::from_parts(
        head,
        Appended { page, tail }.boxed_unsync(),
    ))
}

fn can_take_markup(reply: &Reply) -> bool {
    let field = |name| {
        header(reply.headers(), name)
            .unwrap_or_default()
            .to_ascii_lowercase()
    };
    let (status, content_type) = (reply.status(), field(header::CONTENT_TYPE));
    let is_start = field(header::CONTENT_RANGE).starts_with("bytes 0-");
    (status == StatusCode::OK || is_start || status.is_client_error() || status.is_server_error())
        && MediaType::parse(&content_type) == Some(MediaType::HTML)
        && !content_type.contains("utf-16")
        && matches!(&*field(header::CONTENT_ENCODING), "" | "identity")
        && !field(header::CONTENT_DISPOSITION).starts_with("attachment")
}

/// Lets the banner through a Content Security Policy, and leaves the rest of the policy in force.
fn admit_banner(policies: &str, nonce: &str) -> String {
    const DIRECTIVES: [&str; 5] = [
        "default-src",
        "script-src",
        "script-src-elem",
        "child-src",
        "frame-src",
    ];
    let widen = |directive: &str| {
        let name = directive.split_whitespace().next().unwrap_or_default();
        if !DIRECTIVES.iter().any(|own| own.eq_ignore_ascii_case(name)) {
            return directive.to_owned();
        }
        let mut widened = format!("{} {}", directive.replace(" 'none'", ""), control::HOST);
        // Such a policy ignores hosts. In any other, a nonce would switch off inline scripts.
        if directive.contains("'strict-dynamic'") {
            widened.extend([" 'nonce-", nonce, "'"]);
        }
        widened
    };
    let widen = |policy: &str| policy.split(';').map(widen).collect::<Vec<_>>().join(";");
    policies.split(',').map(widen).collect::<Vec<_>>().join(",")
}

struct Appended {
    page: Body,
    tail: Option<Bytes>,
}

impl hyper::body::Body for Appended {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        if self.tail.is_none() {
            return Poll::Ready(None);
        }
        let frame = ready!(Pin::new(&mut self.page).poll_frame(context));
        Poll::Ready(frame.or_else(|| self.tail.take().map(|tail| Ok(Frame::data(tail)))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_admits_the_banner_and_no_more() {
        assert_eq!(
            admit_banner(
                "default-src 'none'; img-src 'self', script-src 'unsafe-inline'",
                "N"
            ),
            "default-src simarc.invalid; img-src 'self', script-src 'unsafe-inline' simarc.invalid"
        );
        assert_eq!(
            admit_banner("script-src 'nonce-a' 'strict-dynamic'", "N"),
            "script-src 'nonce-a' 'strict-dynamic' simarc.invalid 'nonce-N'"
        );
    }
}
