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
use hyper::header::{CONTENT_SECURITY_POLICY, ORIGIN};
use hyper::{Method, Request, StatusCode};
use minijinja::value::Serde;
use minijinja::{Value, context};
use url::Url;

use super::{Mode, Proxy};
use crate::address::parse_typed_url;
use crate::error::{Error, Result};
use crate::format::{Digest, Time, When};
use crate::history::Standing;
use crate::language::Language;
use crate::mutex::locked;
use crate::serve::archived::Resource;
use crate::serve::http::{
    Outcome, Query, Refusal, WithHeader, blocking, cryptography, header, read_body, redirect, typed,
};
use crate::serve::pages::{self, Listed, in_words};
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

/// The address has the page's scheme, since an HTTPS page loads nothing over HTTP.
fn address(path: &str, page: &Url, field: Option<(&str, &str)>) -> String {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.append_pair("url", page.as_str()).extend_pairs(field);
    format!("{}://{HOST}{path}?{}", page.scheme(), query.finish())
}

pub(super) fn address_of_versions(page: &Url) -> String {
    address("/", page, None)
}

/// It carries the date that the page was answered for, which another tab may change meanwhile.
/// For a live page it carries the reason, if any, why that answer was not recorded.
pub(super) fn address_of_script(page: &Url, mode: Mode, omission: Option<Omission>) -> String {
    match mode {
        Mode::Past(when) => address("/banner.js", page, Some(("at", &typed_form(when)))),
        Mode::Live => address(
            "/banner.js",
            page,
            omission.map(|why| ("omitted", why.name())),
        ),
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
        "/banner" => {
            let mode = query.when("at")?.map_or(Mode::Live, Mode::Past);
            blocking(move || show(&proxy, "banner.html", &query, mode)).await?
        }
        "/" => {
            let mode = proxy.mode_of(client);
            let policy = format!("{}; frame-ancestors 'none'", pages::POLICY);
            let page = blocking(move || show(&proxy, "choose.html", &query, mode)).await?;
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

fn script(language: Language) -> String {
    let say = |key| language.say(key, &serde_json::Value::Null);
    let labels =
        serde_json::json!({ "banner": say("served.banner"), "close": say("served.close") });
    format!("(LABELS => {{\n{SCRIPT}}})({labels});\n")
}

async fn change(proxy: &Proxy, request: Request<Incoming>, url: &Url, client: IpAddr) -> Outcome {
    let own_origin = url.origin().ascii_serialization();
    let is_own = header(request.headers(), ORIGIN) == Some(&own_origin);
    let form = Query::parse(read_body(request.into_body(), LARGEST_FORM).await?);
    // Digests take the same time to compare however much of a guess is right.
    if !is_own || form.get("token").map(Digest::of) != Some(Digest::of(&proxy.token)) {
        let why = "Only the banner can change the date. Go back, load the page again and retry";
        return Err(Refusal::new(StatusCode::FORBIDDEN, why));
    }
    let page = form.get("url").map(parse_typed_url).transpose()?;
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
    locked(&proxy.modes).insert(client, mode);
    Ok(redirect(
        StatusCode::SEE_OTHER,
        page.as_ref().map_or("/", Url::as_str),
    ))
}

fn show(proxy: &Proxy, template: &str, query: &Query, mode: Mode) -> Outcome {
    let page = query.get("url").map(parse_typed_url).transpose()?;
    let when = match mode {
        Mode::Past(when) => when,
        Mode::Live => When::LATEST,
    };
    let resource = match &page {
        Some(page) => proxy.index.find(page, None, when)?,
        None => None,
    };
    let language = proxy.index.archive().language()?;
    let date = Some(when.end()).filter(|end| *end != Time::MAX);
    let values = context! {
        token => proxy.token.as_str(),
        url => page.as_ref().map_or("", Url::as_str),
        versions_link => page.as_ref().map(address_of_versions),
        live => mode == Mode::Live,
        can_record => proxy.recorder.is_some(),
        omitted => query.get("omitted"),
        date => date.map(|date| in_words(language, date)),
        day => date.map(|date| date.to_utc().date_naive().to_string()).unwrap_or_default(),
        history => resource.as_ref().map(|own| history(language, own, when)).unwrap_or_default(),
    };
    pages::render(language, StatusCode::OK, template, values)
}

/// A date that reads back as `when` does. A period ends with a minute, and names no snapshot.
fn typed_form(when: When) -> String {
    match when.start() < when.end() {
        true => when.end().to_utc().format("%Y-%m-%dT%H:%MZ").to_string(),
        false => when.end().to_string(),
    }
}

fn history(language: Language, resource: &Resource, when: When) -> Value {
    let (previous, next) = resource.neighbours(when);
    let listed = |line| Listed::of(language, line);
    let shown = resource.memento_at(when);
    context! {
        captured => shown.map(|line| in_words(language, line.entry.answer.time)),
        late => shown.is_some_and(|line| line.entry.answer.time > when.end()),
        doubt => shown.and_then(|line| Standing::of(&line.entry).doubt_note(language)),
        previous => Serde(previous.map(listed)),
        next => Serde(next.map(listed)),
        versions => Serde(resource.mementos().rev().map(listed).collect::<Vec<_>>()),
    }
}
