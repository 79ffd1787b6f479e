//! Files that were saved with no HTTP around them: their URLs and types, told from their names.

use chrono::{NaiveDate, NaiveDateTime};
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use url::Url;

use super::{Capture, Content, Payload};
use crate::address::Host;
use crate::error::Result;
use crate::format::{Headers, MediaType, Time};

/// Pages and stylesheets above this size are kept, but not searched for marks or links.
pub(crate) const LARGEST_SEARCHED: u64 = 32 << 20;
const SNIFFED: u64 = 512;
const IN_QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'#');
const IN_PATH: &AsciiSet = &IN_QUERY.add(b'%').add(b'?').add(b'\\');

impl Capture {
    /// A GET of which no more is known.
    pub fn bare(url: Url, time: Time, status: u16, content: Content) -> Self {
        Self {
            url,
            time,
            post: None,
            referrer: None,
            status,
            headers: Headers::default(),
            guessed: false,
            fetched_size: None,
            content,
            digests: Vec::new(),
            source: 0,
            offset: 0,
        }
    }

    /// A saved file, with the type that its name or else its first bytes suggest.
    pub fn of_file(url: Url, time: Time, name: &[u8], payload: Payload) -> Result<Self> {
        let media_type = guess_type(name, &payload)?;
        Ok(Self {
            headers: Headers::from_iter([("Content-Type", media_type.as_str())]),
            guessed: true,
            ..Self::bare(url, time, 200, Content::Whole(payload))
        })
    }

    /// A redirect that a mirror implies and does not record. `nothing` is an empty body.
    pub fn implied_redirect(from: Url, to: &Url, time: Time, nothing: &Payload) -> Self {
        Self {
            headers: Headers::from_iter([("Location", to.as_str())]),
            guessed: true,
            ..Self::bare(from, time, 301, Content::Whole(nothing.clone()))
        }
    }

    pub fn declared_type(&self) -> Option<MediaType> {
        MediaType::parse(&self.headers.content_type()?)
    }
}

/// The URL of the file at `path` in a site's folder. As in wget's names, `?` begins a query.
pub(crate) fn url_of(root: &Url, path: &[u8]) -> Option<Url> {
    let mut parts = path.splitn(2, |&byte| byte == b'?');
    let path = percent_encode(parts.next()?, IN_PATH);
    let query = parts.next().map(|query| percent_encode(query, IN_QUERY));
    let mut url = root.join(&format!("./{path}")).ok()?;
    url.set_query(query.map(|query| query.to_string()).as_deref());
    Some(url)
}

/// The URL of a file whose path begins with a folder named after its host.
pub(super) fn url_under_host(name: &[u8]) -> Option<Url> {
    let (folder, path) = name.split_at(memchr::memchr(b'/', name)?);
    url_of(&host_of_folder(str::from_utf8(folder).ok()?)?, &path[1..])
}

/// For `dir/index.html`, the URL `dir/`, for which a server gives the same file.
pub(crate) fn directory_of_index(url: &Url) -> Option<Url> {
    let (directory, name) = url.path().rsplit_once('/')?;
    matches!(name, "index.html" | "index.htm").then(|| {
        let mut url = url.clone();
        url.set_path(&format!("{directory}/"));
        url
    })
}

/// The root URL of the host that a folder is named after, as crawlers name them.
pub(crate) fn host_of_folder(name: &str) -> Option<Url> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    // The port comes after `:` in wget's names, `+` in its names on Windows, and `_` in HTTrack's.
    let (host, port) = match name.rsplit_once([':', '+', '_']) {
        Some((host, port)) if is_number(port) => (host, port),
        _ => (name, ""),
    };
    let labels: Vec<_> = host.split('.').collect();
    let is_label = |label: &&str| {
        !label.is_empty() && (label.chars()).all(|c| c.is_alphanumeric() || c == '-' || c == '_')
    };
    let is_host = match labels[..] {
        [_, _, _, _] if labels.iter().all(|label| is_number(label)) => true,
        [_, .., top] => {
            let is_word = top.starts_with("xn--") || top.chars().all(char::is_alphabetic);
            labels.iter().all(is_label) && is_word && top.len() > 1 && !COPIES.contains(&top)
        }
        _ => host == "localhost",
    };
    is_host.then(|| Url::parse(&format!("http://{host}:{port}/")).ok())?
}

/// Endings that people give to copies of folders, and that no domain has.
const COPIES: [&str; 7] = ["backup", "bak", "copy", "html", "old", "orig", "tmp"];

pub(crate) fn root_of(host: &Host) -> Option<Url> {
    Url::parse(&format!("http://{host}/")).ok()
}

/// The UTC time that a name is, such as `2015-01-31`, `20150131` or `2015-01-31T10-00-00`.
pub(crate) fn date_in_name(name: &str) -> Option<Time> {
    let digits = name
        .trim_end_matches('Z')
        .replace(['-', '_', ':', ' ', 'T'], "");
    let time = match digits.len() {
        8 => NaiveDate::parse_from_str(&digits, "%Y%m%d").ok()?.into(),
        12 => NaiveDateTime::parse_from_str(&digits, "%Y%m%d%H%M").ok()?,
        14 => NaiveDateTime::parse_from_str(&digits, "%Y%m%d%H%M%S").ok()?,
        _ => return None,
    };
    let is_recent = name.starts_with("199") || name.starts_with("20");
    Time::from_unix(time.and_utc().timestamp()).filter(|_| is_recent)
}

fn guess_type(name: &[u8], payload: &Payload) -> Result<MediaType> {
    let name = String::from_utf8_lossy(name);
    let by_extension = |name: &str| {
        let (_, extension) = name.rsplit('/').next()?.rsplit_once('.')?;
        let guess = MediaType::parse(mime_guess::from_ext(extension).first_raw()?)?;
        // The name of a program on a server says nothing of what it sent.
        (!guess.as_str().contains("x-httpd") && !matches!(extension, "asp" | "aspx" | "ashx"))
            .then_some(guess)
    };
    let (stem, query) = name.split_once('?').unwrap_or((&name, ""));
    if let Some(named) = by_extension(stem) {
        return Ok(named);
    }
    let start = payload.bytes.slice(0, SNIFFED).to_vec()?;
    Ok(sniff(&start, query.ends_with(".css")))
}

fn sniff(start: &[u8], is_css: bool) -> MediaType {
    const MAGIC: [(&[u8], &str); 4] = [
        (b"%PDF-", "application/pdf"),
        (b"\x89PNG", "image/png"),
        (b"\xff\xd8\xff", "image/jpeg"),
        (b"GIF8", "image/gif"),
    ];
    let text = String::from_utf8_lossy(start).to_ascii_lowercase();
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let name = match MAGIC.iter().find(|(magic, _)| start.starts_with(magic)) {
        Some((_, name)) => name,
        None if start.contains(&0) => return MediaType::UNKNOWN,
        None if is_css => "text/css",
        None if !text.starts_with('<') => return MediaType::TEXT,
        None if text.contains("<html") || text.contains("<!doctype html") => "text/html",
        None if text.contains("<svg") => "image/svg+xml",
        None if text.starts_with("<?xml") => "application/xml",
        None => "text/html",
    };
    name.to_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spool::Spool;

    #[test]
    fn only_a_name_like_a_host_is_one() {
        let root = |name| host_of_folder(name).map(String::from);
        assert_eq!(root("www.a.org").unwrap(), "http://www.a.org/");
        assert_eq!(root("a.org:81").unwrap(), "http://a.org:81/");
        assert_eq!(root("127.0.0.1_81").unwrap(), "http://127.0.0.1:81/");
        for name in ["public", "v1.2", "site.old", ".well-known", "my site.org"] {
            assert_eq!(root(name), None, "{name}");
        }
    }

    #[test]
    fn only_a_whole_unambiguous_date_is_one() {
        let date = |name| date_in_name(name).map(String::from);
        assert_eq!(date("2015-01-31").unwrap(), "2015-01-31T00:00:00Z");
        assert_eq!(date("20150131_1030").unwrap(), "2015-01-31T10:30:00Z");
        for name in [
            "01-02-2015",
            "2015",
            "1420106400",
            "2015-13-01",
            "v2015-01-31",
        ] {
            assert_eq!(date(name), None, "{name}");
        }
    }

    #[test]
    fn a_name_is_escaped_and_never_read_as_a_url() {
        let root = Url::parse("http://a.org/").unwrap();
        let url = |name: &[u8]| url_of(&root, name).unwrap().to_string();
        assert_eq!(url(b"100% #1\xe9.pdf"), "http://a.org/100%25%20%231%E9.pdf");
        assert_eq!(url(b"mailto:x\\y"), "http://a.org/mailto:x%5Cy");
        assert_eq!(
            url(b"a.php?q=b c&d=%2F"),
            "http://a.org/a.php?q=b%20c&d=%2F"
        );
    }

    #[test]
    fn content_tells_the_type_where_the_name_does_not() {
        let spool = Spool::default();
        let guess = |name: &str, body: &str| {
            let payload = Payload::new(&spool, body.as_bytes()).unwrap();
            guess_type(name.as_bytes(), &payload).unwrap().to_string()
        };
        assert_eq!(guess("notes.txt", "<html>"), "text/plain");
        assert_eq!(guess("a.css?v=1.2", "a{}"), "text/css");
        assert_eq!(guess("v1.2/about", "\n<!DOCTYPE html>"), "text/html");
        assert_eq!(guess("page.php?id=1", "<p>Hello"), "text/html");
        assert_eq!(guess("get.aspx?id=1", "%PDF-1.4"), "application/pdf");
        assert_eq!(guess("CNAME", "a.org"), "text/plain");
    }
}
