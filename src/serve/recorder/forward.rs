//! Passes a client's request to the live site, and the answer to both the client and the journal.

use std::convert::Infallible;
use std::io;
use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, StatusCode};
use regex::bytes::Regex;
use url::Url;

use super::embedders::is_background;
use super::exchange::{Exchange, LARGEST_HELD, LARGEST_RECORDED, Question};
use super::policy::{Keep, Omission};
use super::session::Visit;
use super::{LARGEST_POST, Recorder};
use crate::address::Host;
use crate::format::Digest;
use crate::mutex::locked;
use crate::serve::http::{Body, Feed, Outcome, Refusal, Reply, header, read_body, whole};

/// With these, a site may answer with less than the whole file.
const SHORTCUTS: [&str; 3] = ["available-dictionary", "if-modified-since", "if-none-match"];

impl Recorder {
    /// An answer that is not recorded has an [`Omission`] among its extensions.
    pub async fn forward(self: Arc<Self>, request: Request<Incoming>, url: &Url) -> Outcome {
        let (mut head, body) = request.into_parts();
        if header(&head.headers, header::UPGRADE)
            .is_some_and(|to| to.eq_ignore_ascii_case("websocket"))
        {
            return Err(Refusal::new(
                StatusCode::NOT_IMPLEMENTED,
                "The proxy does not carry WebSockets",
            ));
        }
        let site = locked(&self.embedders).site_for(url, &head.headers);
        let is_opened = locked(&self.embedders).is_opened(&site, &head.headers);
        let visit = Visit {
            is_background: is_background(&head.headers),
            ..Visit::default()
        };
        let keep = self.policy.keep_for(url);
        let (body, posted) = outgoing(&head.method, body).await?;
        let is_recordable = head.method == Method::GET
            || posted.as_deref().is_some_and(|own| !may_hold_a_secret(own));
        if is_recordable && keep != Keep::None {
            for name in SHORTCUTS {
                head.headers.remove(name);
            }
        }
        let response = self.upstream.fetch(head.method, url, head.headers, body);
        let (mut head, body) = response.await?.into_parts();
        let omission = match is_recordable && head.status != StatusCode::NOT_MODIFIED {
            true => keep.omits(head.status, &head.headers, is_opened),
            false => Some(Omission::Request),
        };
        let body = match omission {
            Some(omission) => {
                if omission == Omission::NoStore {
                    self.warn_of_no_store(url);
                }
                head.extensions.insert(omission);
                body.map_err(io::Error::other).boxed_unsync()
            }
            None => {
                let question = Question {
                    url: url.clone(),
                    post: posted.map(Digest::of),
                    site,
                    replaceable: keep == Keep::One,
                };
                let mut exchange = Exchange::new(question, head.status, &head.headers);
                exchange.visit = Some(visit);
                self.record(exchange, body).await?
            }
        };
        // What the browser kept would escape the recorder, and later pass for the past.
        head.headers
            .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        head.version = hyper::Version::HTTP_11;
        Ok(Reply::from_parts(head, body))
    }

    /// Once for each host. What is behind a login is often marked so, and is what the reader wants.
    fn warn_of_no_store(&self, url: &Url) {
        let host = Host::of(url);
        let Ok(()) = self.warned_hosts.get_or(host.clone(), || {
            self.warn(format!(
                "answers from {host} that are marked no-store are not recorded, such as {}. \
                 To keep them, give --policy a file with keep = \"all\"",
                url.path()
            ));
            Ok::<_, Infallible>(((), 1))
        });
    }

    async fn record(self: Arc<Self>, mut exchange: Exchange, body: Incoming) -> Outcome<Body> {
        if body
            .size_hint()
            .exact()
            .is_none_or(|length| length > LARGEST_HELD as u64)
        {
            let (feed, fed) = Feed::new();
            tokio::spawn(self.relay(exchange, body, feed));
            return Ok(fed);
        }
        let broken = |cause| {
            Refusal::new(
                StatusCode::BAD_GATEWAY,
                format!("The site broke off: {cause}"),
            )
        };
        let bytes = body.collect().await.map_err(broken)?.to_bytes();
        exchange.push(&bytes).map_err(Refusal::failure)?;
        self.write(exchange).await?;
        Ok(whole(bytes))
    }

    /// Returning early drops `feed`, which breaks off the client's answer too.
    async fn relay(
        self: Arc<Self>,
        exchange: Exchange,
        mut body: Incoming,
        feed: Feed,
    ) -> Option<()> {
        let length = body.size_hint().exact();
        let (mut exchange, mut last_piece) = (Some(exchange), Bytes::new());
        while let Some(frame) = body.frame().await {
            let piece = frame.ok()?.into_data().unwrap_or_default();
            let size = |own: &mut Exchange| length.unwrap_or(own.length);
            if let Some(endless) = exchange.take_if(|own| size(own) > LARGEST_RECORDED) {
                self.warn(format!(
                    "{} is over 4 GiB and was not recorded",
                    endless.question.url
                ));
            }
            if let Some(exchange) = &mut exchange {
                let pushed = exchange.push(&piece).map_err(Refusal::failure);
                pushed.map_err(|refusal| self.not_recorded(refusal)).ok()?;
                if length == Some(exchange.length) {
                    last_piece = piece;
                    break;
                }
            }
            // A browser often leaves a video or a download early, and the archive wants all of it.
            if !feed.send(piece).await && (length.is_none() || exchange.is_none()) {
                return None;
            }
        }
        if let Some(exchange) = exchange {
            self.write(exchange).await.ok()?;
        }
        feed.send(last_piece).await;
        feed.finish().await;
        Some(())
    }
}

/// The body to send on and, for a POST that is small enough to record, its bytes.
async fn outgoing(method: &Method, body: Incoming) -> Outcome<(Body, Option<Bytes>)> {
    let is_small = body
        .size_hint()
        .exact()
        .is_some_and(|length| length <= LARGEST_POST as u64);
    if method == Method::POST && is_small {
        let bytes = read_body(body, LARGEST_POST).await?;
        return Ok((whole(bytes.clone()), Some(bytes)));
    }
    Ok((body.map_err(io::Error::other).boxed_unsync(), None))
}

/// The archive would hold the digest of a sign-in, against which passwords can be tried, and its
/// answer, which is often a token.
fn may_hold_a_secret(posted: &[u8]) -> bool {
    static NAMES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let names = r"passw|passphrase|passcode|pwd|secret|credential|grant_type|saml|(?:access|refresh|id)_?token";
        Regex::new(&format!(
            r"(?i-u){names}|(?:^|[^a-z])(?:pass|pw|pin|otp)(?:[^a-z]|$)"
        ))
        .ok()
    });
    NAMES.as_ref().is_none_or(|names| names.is_match(posted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_in_is_told_from_a_query() {
        for body in [
            "user=a&pass=b",
            r#"{"userPassword":"b"}"#,
            "user%5Bpassword%5D=b",
            "otp=1",
        ] {
            assert!(may_hold_a_secret(body.as_bytes()), "{body}");
        }
        for body in [
            "",
            "q=compass&page=2",
            r#"{"query":"{ passengers { opinion } }"}"#,
        ] {
            assert!(!may_hold_a_secret(body.as_bytes()), "{body}");
        }
    }
}
