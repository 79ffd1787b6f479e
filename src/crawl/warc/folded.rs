//! Requests that Webrecorder's tools fold into a URL, as in `/api?a=1&__wb_method=POST&b=2`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use url::Url;

/// The URL that was really asked for, the method and the request's body.
pub(super) fn request_in(url: &Url) -> Option<(Url, String, Vec<u8>)> {
    let (before, folded) = url.query()?.split_once("__wb_method=")?;
    let own_query = match before {
        "" => None,
        _ => Some(before.strip_suffix('&')?),
    };
    let (method, body) = folded.split_once('&').unwrap_or((folded, ""));
    let body = match body.strip_prefix("__wb_post_data=") {
        Some(binary) => STANDARD.decode(binary).unwrap_or_else(|_| binary.into()),
        None => body.into(),
    };
    let mut url = url.clone();
    url.set_query(own_query);
    Some((url, method.to_ascii_uppercase(), body))
}
