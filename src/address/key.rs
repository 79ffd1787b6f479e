//! Which URLs are the same.

use std::fmt;
use std::sync::Arc;

use percent_encoding::percent_encode_byte;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Host;
use crate::error::{Error, Result};

const FOR_SCRIPTS: &str = "script";

/// The identity of a URL within a site.
///
/// It is `/path?query` on the site's own hosts and `//host/path?query` elsewhere. A POST adds
/// `#` and the SHA-256 of the request's body. What a page's address gave scripts adds `#script`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key(Arc<str>);

/// The pieces of a [`Key`], still percent-encoded.
pub(crate) struct KeyParts<'a> {
    pub other_host: Option<&'a str>,
    pub path: &'a str,
    pub query: Option<&'a str>,
    pub post: Option<&'a str>,
}

impl Key {
    /// The identity of `url` outside any site: its host is spelled out.
    pub fn global(url: &Url) -> Self {
        Self::build(format!("//{}", Host::of(url)), url)
    }

    fn local(url: &Url) -> Self {
        // `/.` keeps a path that starts with two slashes from reading as a host.
        let guard = if url.path().starts_with("//") {
            "/."
        } else {
            ""
        };
        Self::build(guard.to_owned(), url)
    }

    fn build(mut key: String, url: &Url) -> Self {
        push_normalised(&mut key, url.path());
        if let Some(query) = url.query().filter(|query| !query.is_empty()) {
            key.push('?');
            push_normalised(&mut key, query);
        }
        Self(key.into())
    }

    /// The identity of a POST to this URL. With an empty digest, the prefix of all such keys.
    pub fn posted(&self, body_digest: impl fmt::Display) -> Self {
        Self(format!("{self}#{body_digest}").into())
    }

    /// The identity of what this URL gives a script, where it gives a browser a page.
    pub fn for_scripts(&self) -> Self {
        Self(format!("{self}#{FOR_SCRIPTS}").into())
    }

    /// Whether a browser gets it by opening its URL.
    pub fn is_opened(&self) -> bool {
        !self.0.contains('#')
    }

    /// The prefix of the keys that have this one's path, and any query.
    #[cfg(feature = "serve")]
    pub fn with_any_query(&self) -> Self {
        let path = self.0.split(['?', '#']).next().unwrap_or_default();
        Self(format!("{path}?").into())
    }

    pub fn parts(&self) -> KeyParts<'_> {
        fn split(text: &str, mark: char) -> (&str, Option<&str>) {
            text.split_once(mark)
                .map_or((text, None), |(head, tail)| (head, Some(tail)))
        }
        let (rest, post) = split(&self.0, '#');
        let (rest, query) = split(rest, '?');
        let (other_host, path) = match rest.strip_prefix("//") {
            Some(rest) => {
                let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                (Some(host), path)
            }
            None if rest.starts_with("/./") => (None, &rest[2..]),
            None => (None, rest),
        };
        KeyParts {
            other_host,
            path,
            query,
            post: post.filter(|post| *post != FOR_SCRIPTS),
        }
    }

    /// For `dir/index.html`, the key of `dir/`, with which it may share a file.
    pub fn directory_twin(&self) -> Option<Self> {
        let directory = self.0.strip_suffix("index.html")?;
        (directory.ends_with('/') && !directory.contains('?')).then(|| Self(directory.into()))
    }

    /// The inverse of [`Self::directory_twin`].
    pub fn index_twin(&self) -> Option<Self> {
        let is_directory = self.0.ends_with('/') && !self.0.contains('?');
        is_directory.then(|| Self(format!("{self}index.html").into()))
    }

    /// `edit` may only put letters and digits in the place of a part.
    pub fn reworded(&self, edit: impl FnOnce(&mut String)) -> Self {
        let mut text = self.0.to_string();
        edit(&mut text);
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Spells each byte one way, since crawlers and pages disagree on what to escape.
fn push_normalised(key: &mut String, text: &str) {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let is_unreserved = |byte: u8| {
        byte.is_ascii_alphanumeric()
            || matches!(byte, b'-' | b'.' | b'_' | b'~' | b'!' | b'\''..=b'*')
    };
    let usual = (text.bytes()).take_while(|&byte| is_unreserved(byte) || byte == b'/');
    let (usual, rest) = text.split_at(usual.count());
    key.push_str(usual);
    let mut rest = rest.as_bytes();
    while let [first, tail @ ..] = rest {
        let escaped = match tail {
            [high, low, ..] if *first == b'%' => digit(high).zip(digit(low)),
            _ => None,
        };
        let byte = escaped.map_or(*first, |(high, low)| (high * 16 + low) as u8);
        rest = if escaped.is_some() { &tail[2..] } else { tail };
        // A delimiter means something else when escaped, so it stays as it was written.
        if is_unreserved(byte) || (escaped.is_none() && b"/?:@&=+$,;".contains(&byte)) {
            key.push(char::from(byte));
        } else {
            key.push_str(percent_encode_byte(byte));
        }
    }
}

/// The hosts that count as one site. The first is where the site lives now.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Hosts(Vec<Host>);

impl Hosts {
    pub fn iter(&self) -> impl Iterator<Item = &Host> {
        self.0.iter()
    }

    pub fn contains(&self, host: &Host) -> bool {
        self.0.contains(host)
    }

    pub fn key(&self, url: &Url) -> Key {
        if self.contains(&Host::of(url)) {
            Key::local(url)
        } else {
            Key::global(url)
        }
    }

    /// The key of a URL as the record spells it.
    pub fn key_of_recorded(&self, url: &str) -> Option<Key> {
        Url::parse(url).ok().map(|url| self.key(&url))
    }
}

impl FromIterator<Host> for Hosts {
    fn from_iter<I: IntoIterator<Item = Host>>(hosts: I) -> Self {
        let mut distinct = Vec::new();
        for host in hosts {
            if !distinct.contains(&host) {
                distinct.push(host);
            }
        }
        Self(distinct)
    }
}

/// An http or https URL without its credentials and fragment; `None` for any other scheme.
pub(crate) fn web_url(mut url: Url) -> Option<Url> {
    if !matches!(url.scheme(), "http" | "https") {
        return None;
    }
    url.set_fragment(None);
    if !url.username().is_empty() || url.password().is_some() {
        url.set_password(None).ok()?;
        url.set_username("").ok()?;
    }
    Some(url)
}

/// Reads a URL as people type or paste it: with or without its scheme, perhaps in brackets.
pub(crate) fn parse_typed_url(text: &str) -> Result<Url> {
    let bare = text
        .trim()
        .trim_matches(['<', '>', '"', '\u{201c}', '\u{201d}']);
    let has_scheme = bare
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphabetic()));
    let parsed = match bare.strip_prefix('/') {
        _ if has_scheme => Url::parse(bare).ok(),
        Some(path) if !path.starts_with('/') => None,
        _ => Url::parse(&format!("https://{bare}")).ok(),
    };
    parsed
        .and_then(web_url)
        .ok_or_else(|| Error::invalid(text, "a web address such as www.example.com/terms"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(typed: &str) -> String {
        let hosts: Hosts = [Host::parse_typed("a.example").unwrap()]
            .into_iter()
            .collect();
        hosts.key(&parse_typed_url(typed).unwrap()).to_string()
    }

    #[test]
    fn spellings_of_one_url_share_a_key() {
        for url in [
            "http://a.example/caf%c3%a9/%7Ex%21?q=%5b1]",
            "HTTPS://user:secret@A.EXAMPLE:443/café/~x!?q=[1]#part",
            " <a.example/x/../café/~x!?q=[1%5D> ",
        ] {
            assert_eq!(key(url), "/caf%C3%A9/~x!?q=%5B1%5D");
        }
        assert_eq!(key("a.example/font.eot?#iefix"), "/font.eot");
        assert_eq!(key("a.example/100%"), "/100%25");
    }

    #[test]
    fn escaped_delimiters_other_hosts_and_ports_stay_distinct() {
        assert_eq!(key("a.example/a%2Fb+c%2B?d%26e"), "/a%2Fb+c%2B?d%26e");
        assert_eq!(key("b.example/x"), "//b.example/x");
        assert_eq!(key("a.example:81/x"), "//a.example:81/x");
        assert_eq!(key("a.example//b.example/x"), "/.//b.example/x");
    }

    #[test]
    fn a_typed_url_needs_a_host_and_a_web_scheme() {
        for text in ["", "/terms", "ftp://a.example/", "two words"] {
            assert!(parse_typed_url(text).is_err(), "{text}");
        }
        assert_eq!(key("a.example/go?to=http://b"), "/go?to=http://b");
    }
}
