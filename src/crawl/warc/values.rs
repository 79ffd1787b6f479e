//! URLs and dates as the fields of WARC records spell them.

use url::Url;

use crate::address::web_url;
use crate::format::{Time, When};

/// Wget writes angle brackets around a URL, as the grammar of WARC 1.0 seemed to ask.
pub(super) fn unbracketed(text: &str) -> &str {
    let inner = text
        .strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'));
    inner.unwrap_or(text)
}

pub(super) fn parse_url(text: &str) -> Option<Url> {
    Url::parse(unbracketed(text)).ok().and_then(web_url)
}

/// An address as a note names it: without credentials, and not endless as `data:` can be.
pub(in crate::crawl) fn subject(target: &str) -> String {
    let target = unbracketed(target);
    let shown = Url::parse(target).map_or_else(
        |_| target.to_owned(),
        |mut url| {
            let _ = url.set_password(None).and(url.set_username(""));
            url.into()
        },
    );
    shown.chars().take(2000).collect()
}

/// WARC 1.1 allows anything from a bare year to nanoseconds.
pub(super) fn parse_date(text: &str) -> Option<When> {
    match chrono::DateTime::parse_from_rfc3339(text) {
        Ok(time) => Time::from_unix(time.timestamp()).map(When::from),
        Err(_) => text.parse().ok().filter(|date| *date != When::LATEST),
    }
}
