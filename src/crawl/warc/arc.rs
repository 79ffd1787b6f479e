//! The one-line head of an ARC record, as the fields of a WARC record.

use crate::crawl::fields::{Fields, text};

/// How the first record of an ARC file starts.
pub(super) const FILE_HEADER: &[u8] = b"filedesc:";

/// Reads `URL IP date type length`, or version 2's line with five more before the length.
///
/// The URL and the type may both hold spaces, so the date is the fixed point.
pub(super) fn fields(line: &[u8]) -> Option<Fields> {
    let line = text(line.trim_ascii());
    let words: Vec<&str> = line.split(' ').collect();
    let (scheme, _) = words.first()?.split_once(':')?;
    let is_scheme = !scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_date = |word: &str| {
        (12..=18).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit())
    };
    let date_at = (2..words.len().saturating_sub(1)).find(|&at| is_scheme && is_date(words[at]))?;
    let date = words[date_at];
    let mut fields = Fields::default();
    fields.push("WARC-Type", "response");
    fields.push("WARC-Target-URI", &words[..date_at - 1].join(" "));
    fields.push("WARC-Date", &iso_date(date));
    fields.push("Content-Type", words[date_at + 1]);
    fields.push("Content-Length", words.last()?);
    Some(fields)
}

fn iso_date(digits: &str) -> String {
    let pair = |at: usize| digits.get(at..at + 2).unwrap_or("00");
    let [month, day, hour, minute, second] = [4, 6, 8, 10, 12].map(pair);
    format!("{}-{month}-{day}T{hour}:{minute}:{second}Z", &digits[..4])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_versions_are_read_with_spaces_in_the_url_or_type() {
        for line in [
            "http://a.example/b c 10.0.0.1 199611041421 text/html; charset=x 202",
            "http://a.example/b c 10.0.0.1 19961104142100 text/html 200 fac0 - 209 x.arc 202",
        ] {
            let fields = fields(line.as_bytes()).unwrap();
            assert_eq!(fields.get("WARC-Target-URI"), Some("http://a.example/b c"));
            assert_eq!(fields.get("WARC-Date"), Some("1996-11-04T14:21:00Z"));
            assert_eq!(fields.number("Content-Length"), Some(202));
        }
        assert!(fields(b"URL IP-address Archive-date Content-type Archive-length").is_none());
    }
}
