//! One conditional request of a watch.

use http_body_util::BodyExt;
use hyper::header::{self, HeaderValue};
use hyper::{HeaderMap, Method};
use url::Url;

use super::seen::{Observed, Seen};
use crate::address::Host;
use crate::serve::http::{Outcome, Refusal, whole};
use crate::serve::recorder::exchange::{Exchange, LARGEST_RECORDED, Question};
use crate::serve::recorder::upstream::Upstream;

const AGENT: &str = concat!("simarc/", env!("CARGO_PKG_VERSION"));

pub(super) async fn fetch(
    upstream: &Upstream,
    url: &Url,
    last: &Seen,
    site: Host,
) -> Outcome<Exchange> {
    let mut request = HeaderMap::from_iter([
        (header::USER_AGENT, HeaderValue::from_static(AGENT)),
        (header::ACCEPT, HeaderValue::from_static("*/*")),
        (
            header::ACCEPT_ENCODING,
            HeaderValue::from_static("identity"),
        ),
    ]);
    for (validator, condition) in [
        ("etag", header::IF_NONE_MATCH),
        ("last-modified", header::IF_MODIFIED_SINCE),
    ] {
        let value = last
            .headers
            .get(validator)
            .filter(|_| matches!(last.state, Observed::File(_)));
        request.extend(value.and_then(|value| Some((condition, value.parse().ok()?))));
    }
    let response = upstream.fetch(Method::GET, url, request, whole("")).await?;
    let (head, mut body) = response.into_parts();
    let question = Question {
        url: url.clone(),
        post: None,
        site,
        replaceable: false,
    };
    let mut exchange = Exchange::new(question, head.status, &head.headers);
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|cause| Refusal::failure(format!("{url} broke off: {cause}")))?;
        exchange
            .push(&frame.into_data().unwrap_or_default())
            .map_err(Refusal::failure)?;
        if exchange.length > LARGEST_RECORDED {
            return Err(Refusal::failure(format!("{url} is over 4 GiB")));
        }
    }
    Ok(exchange)
}
