//! The banner, and the only pages that can change a reader's date or switch on recording.
//!
//! They live on a host of their own, which the proxy never answers from an archive or the web, so
//! no archived script shares their origin. A change needs a POST from that origin with a token that
//! only these pages hold. A page can move the banner's frame under a click, so going live is asked
//! for on a page that cannot be framed.

use std::net::IpAddr;
use std::sync::Arc;

use data_encoding::HEXLOWER;
use hyper::body::Incoming;
use hyper::header::{CONTENT_SECURITY_POLICY, ORIGIN, REFERER};
use hyper::{HeaderMap, Method, Request, StatusCode};
use url::{Position, Url};

use super::panels::Panel;
use super::{Choice, Mode, Proxy};
use crate::address::parse_typed_url;
use crate::error::{Error, Result};
use crate::format::{Digest, When};
use crate::language::Language;
use crate::mutex::locked;
use crate::serve::archived::{Index, Resource};
use crate::serve::http::{
    Outcome, Query, Refusal, WithHeader, blocking, cryptography, header, read_body, redirect, typed,
};
use crate::serve::pages::{self, StandIn};
use crate::serve::recorder::Omission;

/// Reserved by RFC 2606, so no site has it. Browsers would not send `localhost` to a proxy.
pub(super) const HOST: &str = "simarc.invalid";
const SCRIPT: &str = crate::viewer::embedded!("serve/banner.js");
const LARGEST_FORM: usize = 64 << 10;

pub(super) fn unguessable() -> Result<String> {
    let mut bytes = [0; 16];
    let source = cryptography().secure_random;
    let failed = |_| Error::CannotServe("the system gives no random numbers".to_owned());
    source.fill(&mut bytes).map_err(failed)?;
    Ok(HEXLOWER.encode(&bytes))
}

/// Where a reader is.
#[derive(Clone)]
pub(super) struct Place {
    /// The URL that was loaded.
    pub page: Url,
    /// What the address bar shows, with its fragment. It has the origin of `page`.
    pub address: Url,
}

impl Place {
    /// The page tells its own address, so one on another origin is not believed.
    fn of(query: &Query) -> Result<Option<Self>> {
        let page = query.get("url").map(parse_typed_url).transpose()?;
        let told = query.get("address").and_then(|own| Url::parse(own).ok());
        Ok(page.map(|page| {
            let is_own = |own: &Url| own[..Position::BeforePath] == page[..Position::BeforePath];
            let address = told.filter(is_own).unwrap_or_else(|| page.clone());
            Self { page, address }
        }))
    }

    pub fn bare_address(&self) -> Url {
        let mut bare = self.address.clone();
        bare.set_fragment(None);
        bare
    }

    /// The same spot in the document at `page`, under the scheme that the reader is using.
    pub fn moved_to(&self, mut page: Url) -> Self {
        let _ = page.set_scheme(self.page.scheme());
        let mut address = page.clone();
        address.set_fragment(self.address.fragment());
        Self { page, address }
    }
}

/// The address has the page's scheme, since an HTTPS page loads nothing over HTTP.
fn address(path: &str, page: &Url, fields: &[Option<(&str, &str)>]) -> String {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.append_pair("url", page.as_str());
    query.extend_pairs(fields.iter().flatten());
    format!("{}://{HOST}{path}?{}", page.scheme(), query.finish())
}

pub(super) fn address_of_versions(page: &Url, shown: Option<&Url>) -> String {
    let shown = shown.filter(|own| *own != page);
    address("/", page, &[shown.map(|own| ("address", own.as_str()))])
}

/// It carries the date that the page was answered for, which another tab may change meanwhile.
/// For a live page it carries the reason, if any, why that answer was not recorded.
pub(super) fn address_of_script(
    page: &Url,
    mode: Mode,
    omission: Option<Omission>,
    pushed: Option<&Url>,
) -> String {
    let date = typed_form(mode.when());
    let state = match mode {
        Mode::Past(_) => Some(("at", &*date)),
        Mode::Live => omission.map(|why| ("omitted", why.name())),
    };
    let pushed = pushed.map(|own| ("address", own.as_str()));
    address("/banner.js", page, &[state, pushed])
}

/// A page of ours on the origin of `url`. If a browser shows it, its dates are buttons in a frame.
pub(super) fn stand_in<'a>(
    index: &'a Index,
    url: &'a Url,
    resource: Option<&'a Resource>,
    is_shown: bool,
) -> StandIn<'a> {
    StandIn {
        index,
        url,
        resource,
        home: address_of_versions(url, None),
        link: |url, _| address_of_versions(url, None),
        frame: is_shown.then(|| address("/dates", url, &[])),
    }
}

pub(super) async fn answer(
    proxy: Arc<Proxy>,
    request: Request<Incoming>,
    url: Url,
    client: IpAddr,
) -> Outcome {
    if request.method() == Method::POST {
        return change(&proxy, request, &url, client).await;
    }
    let query = Query::parse(url.query().unwrap_or_default());
    let reply = match url.path() {
        "/banner.js" => {
            let script = script(proxy.index.archive().language()?);
            typed(StatusCode::OK, "text/javascript; charset=utf-8", script)
        }
        path @ ("/banner" | "/dates") => {
            let place = Place::of(&query)?.ok_or_else(|| Refusal::bad_request("Give a url"))?;
            let policy = framed_only_by(&place.page, request.headers())?;
            let mode = query.when("at")?.map_or(Mode::Live, Mode::Past);
            let (is_banner, chosen) = (path == "/banner", proxy.choice_of(client).page);
            let show = move || {
                let panel = Panel::new(&proxy, Some(place), mode)?;
                match is_banner {
                    true => panel.banner(query.get("omitted"), chosen.as_ref()),
                    false => panel.dates(),
                }
            };
            blocking(show).await?.with(CONTENT_SECURITY_POLICY, policy)
        }
        "/" => {
            let (place, mode) = (Place::of(&query)?, proxy.mode_of(client));
            let policy = format!("{}; frame-ancestors 'none'", pages::POLICY);
            let page = blocking(move || Panel::new(&proxy, place, mode)?.chooser()).await?;
            page.with(CONTENT_SECURITY_POLICY, policy)
        }
        _ => {
            return Err(Refusal::not_found(format!(
                "Choose a date at http://{HOST}/"
            )));
        }
    };
    // Pages that isolate themselves embed only what agrees to it.
    Ok(reply
        .with("cross-origin-resource-policy", "cross-origin")
        .with("cross-origin-embedder-policy", "require-corp"))
}

/// The policy for a frame whose buttons lead to `page`. Any page can make such a frame, and must
/// not have the reader sent to another origin by it.
fn framed_only_by(page: &Url, request: &HeaderMap) -> Outcome<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.');
    if page
        .host_str()
        .is_some_and(|host| host.chars().all(is_plain))
    {
        let origin = page.origin().ascii_serialization();
        return Ok(format!("{}; frame-ancestors {origin}", pages::POLICY));
    }
    // A policy cannot name an IPv6 address, or a host with an underscore.
    let referrer = header(request, REFERER).and_then(|url| Url::parse(url).ok());
    match referrer.is_some_and(|own| own.origin() == page.origin()) {
        true => Ok(pages::POLICY.to_owned()),
        false => Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "This is for a page of another origin",
        )),
    }
}

fn script(language: Language) -> String {
    let say = |key| language.say(key, &serde_json::Value::Null);
    let labels =
        serde_json::json!({ "banner": say("served.banner"), "close": say("served.close") });
    format!("(LABELS => {{\n{SCRIPT}}})({labels});\n")
}

async fn change(
    proxy: &Arc<Proxy>,
    request: Request<Incoming>,
    url: &Url,
    client: IpAddr,
) -> Outcome {
    let own_origin = url.origin().ascii_serialization();
    let is_own = header(request.headers(), ORIGIN) == Some(&own_origin);
    let form = Query::parse(read_body(request.into_body(), LARGEST_FORM).await?);
    // Digests take the same time to compare however much of a guess is right.
    if !is_own || form.get("token").map(Digest::of) != Some(Digest::of(&proxy.token)) {
        let why = "Only the banner can change the date. Go back, load the page again and retry";
        return Err(Refusal::new(StatusCode::FORBIDDEN, why));
    }
    let place = Place::of(&form)?;
    let mode = match (url.path(), &proxy.recorder) {
        ("/past", recorder) => {
            let when = form.when("at")?.unwrap_or(When::LATEST);
            if let Some(recorder) = recorder
                && (when == When::LATEST || proxy.mode_of(client) == Mode::Live)
            {
                // The reader expects to find what they have just seen.
                recorder.catch_up().await;
            }
            Mode::Past(when)
        }
        ("/live", Some(_)) => Mode::Live,
        _ => {
            return Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "This server was started without --record",
            ));
        }
    };
    let index = Arc::clone(&proxy.index);
    let (choice, location) = blocking(move || choose(&index, mode, place)).await?;
    locked(&proxy.choices).insert(client, choice);
    Ok(redirect(StatusCode::SEE_OTHER, &location))
}

/// The reader's choice, and the address to load for it. A pushed address is often one that no
/// server was ever asked for. Then the page that pushed it is loaded, and given that address again.
fn choose(index: &Index, mode: Mode, place: Option<Place>) -> Outcome<(Choice, String)> {
    let Some(place) = place else {
        return Ok((Choice::of(mode), "/".to_owned()));
    };
    let bare = place.bare_address();
    let can_load = mode == Mode::Live
        || bare == place.page
        || (index.find(&bare, None, mode.when())?)
            .is_some_and(|own| own.memento_at(mode.when()).is_some());
    let (page, location, pushed) = match can_load {
        true => (bare, place.address, None),
        false => (place.page.clone(), place.page, Some(place.address)),
    };
    let page = Some(page);
    Ok((Choice { mode, page, pushed }, location.into()))
}

/// A date that reads back as `when` does. A period ends with a minute, and names no snapshot.
fn typed_form(when: When) -> String {
    match when.start() < when.end() {
        true => when.end().to_utc().format("%Y-%m-%dT%H:%MZ").to_string(),
        false => when.end().to_string(),
    }
}
