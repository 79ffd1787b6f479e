//! Where a link leads, without the parts of its address that a site renews on every visit.

use url::{Position, Url};

use crate::address::{Hosts, Key};
use crate::document::Target;

/// A parameter whose name contains one of these says who asks, and not for what.
const TOKENS: [&str; 7] = [
    "nonce",
    "token",
    "csrf",
    "xsrf",
    "sessid",
    "sessionid",
    "utm_",
];
const SHORT_TOKENS: [&str; 6] = ["sid", "sectok", "itok", "chash", "fbclid", "gclid"];
/// On a file these defeat caches. On a page they may well choose what it shows.
const VERSIONS: [&str; 14] = [
    "",
    "_",
    "v",
    "ver",
    "version",
    "rev",
    "t",
    "ts",
    "time",
    "timestamp",
    "cb",
    "cache",
    "hash",
    "tok",
];
const PROGRAMS: [&str; 9] = [
    "asp", "aspx", "ashx", "cfm", "cgi", "do", "htm", "html", "php",
];

#[derive(Clone)]
pub(super) struct Destination {
    pub target: Target,
    /// The whole address, to show.
    pub address: String,
    /// The key of the whole address, if a version parameter was left out of `identity`.
    pub versioned: Option<Key>,
    /// Equal for addresses that lead to the same thing.
    pub identity: String,
}

impl Destination {
    /// `renamed` gives the key that a page or file has moved to.
    pub fn of<'a>(
        (target, reference): &(Target, String),
        base: Option<&Url>,
        hosts: &Hosts,
        renamed: impl Fn(&Key) -> Option<&'a Key>,
    ) -> Self {
        let mut destination = Self {
            target: *target,
            address: reference.clone(),
            versioned: None,
            identity: reference.clone(),
        };
        // The ids within a page are often generated.
        if reference.is_empty() || reference.starts_with('#') {
            destination.identity = "#".to_owned();
            return destination;
        }
        let url = Url::options().base_url(base).parse(reference).ok();
        let Some(mut url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return destination;
        };
        destination.address = url.to_string();
        if base.is_some_and(|base| base[..Position::AfterQuery] == url[..Position::AfterQuery])
            && url.fragment().is_some()
        {
            destination.identity = "#".to_owned();
            return destination;
        }
        let whole = hosts.key(&url);
        let mut key = renamed(&whole).unwrap_or(&whole).clone();
        if url.query().is_some() || url.path().contains(';') {
            destination.versioned = drop_renewed(&mut url, *target).then_some(whole.clone());
            if key == whole || destination.versioned.is_some() {
                key = hosts.key(&url);
            }
        }
        let is_generated =
            |id: &&str| id.len() >= 16 && id.bytes().all(|it| it.is_ascii_hexdigit());
        let fragment = url.fragment().filter(|id| !is_generated(id));
        destination.identity = format!("{key}#{}", fragment.unwrap_or_default());
        destination
    }
}

/// Returns whether a version parameter was among what it dropped.
fn drop_renewed(url: &mut Url, target: Target) -> bool {
    if let Some((path, _)) = url.path().split_once(";jsessionid=") {
        url.set_path(&String::from(path));
    }
    let name = url.path().rsplit('/').next().unwrap_or_default();
    let is_file = match name.rsplit_once('.') {
        Some((_, extension)) => target == Target::Image || !PROGRAMS.contains(&extension),
        None => false,
    };
    let mut had_version = false;
    let parameters = url.query().unwrap_or_default().split('&');
    let kept = parameters.filter(|parameter| {
        let (name, value) = parameter.split_once('=').unwrap_or(("", parameter));
        let name = name.to_ascii_lowercase();
        let is_version = is_file && VERSIONS.contains(&&*name);
        had_version |= is_version;
        // A short value is a number of something, such as a story.
        let is_token = TOKENS.iter().any(|token| name.contains(token))
            || (SHORT_TOKENS.contains(&&*name) && value.len() >= 8);
        !is_version && !is_token
    });
    let query = kept.collect::<Vec<_>>().join("&");
    url.set_query(Some(&query));
    had_version
}
