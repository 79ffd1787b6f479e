//! The response headers that the record keeps.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::MediaType;

const SECRET: [&str; 17] = [
    "api-key",
    "apikey",
    "auth",
    "auth-key",
    "authentication",
    "authentication-info",
    "authorization",
    "cookie",
    "csrf",
    "jwt",
    "password",
    "secret",
    "session-id",
    "sessionid",
    "set-cookie2",
    "wp-nonce",
    "xsrf",
];

/// Headers as received, one `Name: value` a line. Cookies, authorisation and tokens cannot get in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Headers(Arc<str>);

impl Headers {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.lines().filter_map(|line| {
            let (name, value) = line.split_once(':')?;
            Some((name, value.strip_prefix(' ')?))
        })
    }

    /// The `Content-Type` that a browser goes by, as in the Fetch standard's "extract a MIME type".
    pub fn content_type(&self) -> Option<String> {
        let named = self.all("content-type");
        let mut last: Option<(MediaType, String)> = None;
        for value in named.flat_map(|values| outside_quotes(values, ',')) {
            let Some(media_type) = MediaType::parse(value) else {
                continue;
            };
            let same = last
                .as_ref()
                .filter(|(own, _)| *own == media_type && charset_in(value).is_none());
            let value = match same.and_then(|(_, earlier)| charset_in(earlier)) {
                Some(charset) => format!("{value}; {charset}"),
                None => value.to_owned(),
            };
            last = Some((media_type, value));
        }
        // One with no valid type may still name a charset.
        (last.map(|(_, value)| value)).or_else(|| self.get("content-type").map(String::from))
    }

    /// The last value given for `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        let ends = memchr::memchr_iter(b'\n', self.0.as_bytes());
        let starts = std::iter::once(0).chain(ends.map(|end| end + 1));
        starts.filter_map(move |start| {
            let (own, rest) = self.0[start..].split_at_checked(name.len())?;
            let rest = (rest.strip_prefix(": ")).filter(|_| own.eq_ignore_ascii_case(name))?;
            Some(rest.lines().next().unwrap_or_default())
        })
    }
}

impl<N: AsRef<str>, V: AsRef<str>> FromIterator<(N, V)> for Headers {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(fields: I) -> Self {
        let mut text = String::new();
        for (name, value) in fields {
            let name = name.as_ref().trim();
            let is_name = !name.is_empty() && !name.contains([':', '\r', '\n']);
            if is_name && !is_secret(name) {
                // Browser tools join repeated headers with a line break.
                for line in value.as_ref().trim().split(['\r', '\n']) {
                    text.extend([name, ": ", line, "\n"]);
                }
            }
        }
        Self(text.into())
    }
}

/// Splits at each `separator` that is not in a quoted string.
fn outside_quotes(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let pieces = text.split(move |character| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = is_quoted && character == '\\' && !is_escaped;
        character == separator && !is_quoted
    });
    pieces.map(str::trim)
}

/// The parameter, with its name.
fn charset_in(content_type: &str) -> Option<&str> {
    outside_quotes(content_type, ';').find(|own| own.to_ascii_lowercase().starts_with("charset="))
}

/// Replay tools pass headers on under a prefix, as in `X-Archive-Orig-Set-Cookie`.
fn is_secret(name: &str) -> bool {
    let last = name.as_bytes().last_chunk::<5>();
    last.is_some_and(|own| own.eq_ignore_ascii_case(b"token"))
        || SECRET.iter().any(|secret| {
            let start = name.len().saturating_sub(secret.len());
            let (prefix, ending) = name.as_bytes().split_at(start);
            ending.eq_ignore_ascii_case(secret.as_bytes()) && matches!(prefix, [] | [.., b'-'])
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_valid_type_counts_and_keeps_an_earlier_charset() {
        for (values, expected) in [
            (&["text/plain", "text/html"][..], "text/html"),
            (&["text/plain;charset=gbk, text/html"], "text/html"),
            (
                &["text/html;charset=gbk", "text/html"],
                "text/html; charset=gbk",
            ),
            (&["text/html", "*/*", "nonsense", ""], "text/html"),
            (&[r#"text/html;a="\", b/c""#], r#"text/html;a="\", b/c""#),
        ] {
            let headers: Headers = values.iter().map(|own| ("content-type", own)).collect();
            assert_eq!(headers.content_type().unwrap(), expected);
        }
    }

    #[test]
    fn secrets_are_dropped_and_a_value_cannot_add_a_header() {
        let headers: Headers = [
            ("SET-COOKIE", "id=1"),
            ("X-Archive-Orig-Set-Cookie", "id=1"),
            ("X-Auth-Token", "1"),
            ("X-CSRFToken", "1"),
            ("X-Api-Key", "1"),
            ("Proxy-Authorization", "1"),
            ("Vary", "a\nLocation: b"),
        ]
        .into_iter()
        .collect();
        let kept: Vec<_> = headers.iter().collect();
        assert_eq!(kept, [("Vary", "a"), ("Vary", "Location: b")]);
    }
}
