//! Passes a client's request to the live site, and the answer to both the client and the journal.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, StatusCode};
use url::Url;

use super::embedders::is_background;
use super::exchange::{Exchange, Question};
use super::passage::Passage;
use super::policy::{Keep, Omission};
use super::secrets::Asked;
use super::session::Visit;
use super::{LARGEST_POST, Recorder};
use crate::address::Host;
use crate::format::Digest;
use crate::mutex::locked;
use crate::serve::http::{Body, Outcome, Refusal, Reply, header, read_body, whole};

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
        let asked = Asked {
            url: url.clone(),
            headers: head.headers.clone(),
            body: posted,
        };
        let is_recordable = !self.secrets.read_request(&asked)
            && (head.method == Method::GET
                || (head.method == Method::POST && asked.body.is_some()));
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
        if omission == Some(Omission::NoStore) {
            self.warn_of_no_store(url);
        }
        let question = Question {
            url: url.clone(),
            post: asked.body.as_ref().map(Digest::of),
            site,
            replaceable: keep == Keep::One,
        };
        let mut exchange = Exchange::new(question, head.status, &head.headers);
        exchange.visit = Some(visit);
        let passage = Passage {
            asked,
            exchange,
            omission,
        };
        let (body, omission) = self.pass_on(passage, body).await?;
        if let Some(omission) = omission {
            head.extensions.insert(omission);
        }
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
}

/// The body to send on and, if it is a small one that may be a form, its bytes.
async fn outgoing(method: &Method, body: Incoming) -> Outcome<(Body, Option<Bytes>)> {
    let is_small = body
        .size_hint()
        .exact()
        .is_some_and(|length| length <= LARGEST_POST as u64);
    if [Method::POST, Method::PUT, Method::PATCH].contains(method) && is_small {
        let bytes = read_body(body, LARGEST_POST).await?;
        return Ok((whole(bytes.clone()), Some(bytes)));
    }
    Ok((body.map_err(io::Error::other).boxed_unsync(), None))
}
