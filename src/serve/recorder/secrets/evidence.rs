//! Tells a sign-in from any other request, by what the site has served and how it answers.

use std::collections::{BTreeSet, HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::header::{AUTHORIZATION, COOKIE, LOCATION, ORIGIN, REFERER, SET_COOKIE};
use hyper::{HeaderMap, StatusCode};
use url::Url;

use super::fields::{
    self, Field, is_opaque, is_random, may_name_a_secret, names_a_password, names_a_token,
};
use super::known::Known;
use crate::address::Host;
use crate::document::controls;
use crate::serve::http::header;

/// A request, as far as it may hold secrets.
pub(in crate::serve::recorder) struct Asked {
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<bytes::Bytes>,
}

pub(super) struct Answered<'a> {
    pub status: StatusCode,
    pub headers: &'a HeaderMap,
    /// Empty unless the body is text.
    pub text: &'a str,
    pub is_page: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Ordinary,
    /// The answer is worth keeping, but the request may hold a password.
    Doubtful,
    SignIn,
}

/// What one host has shown.
#[derive(Default)]
struct Shown {
    secret_inputs: HashSet<String>,
    other_inputs: HashSet<String>,
    /// The paths of the pages that ask for a secret.
    asking_pages: HashSet<String>,
    /// How often each cookie was set though nothing was submitted.
    cookies: HashMap<String, usize>,
    /// The path and field names of each request that brought a token.
    sign_ins: HashSet<(String, BTreeSet<String>)>,
}

#[derive(Default)]
pub(super) struct Evidence {
    hosts: HashMap<Host, Shown>,
    pub known: Known,
}

impl Evidence {
    /// Learns the secrets in a request, and says whether it submits a password or a code.
    pub fn read_request(&mut self, asked: &Asked) -> bool {
        self.read_headers(&asked.headers);
        for (name, value) in cookies_sent(&asked.headers) {
            self.read_cookie(name, value, false);
        }
        let mut fields = submitted(asked);
        fields.extend(fields::in_query(asked.url.query().unwrap_or_default()));
        fields.retain(|Field { name, .. }| {
            names_a_password(name)
                || self
                    .behind(asked)
                    .any(|own| own.secret_inputs.contains(name))
        });
        (fields.iter()).for_each(|own| self.known.add(&own.value));
        !fields.is_empty()
    }

    /// Learns from an answer, and judges the request by it.
    pub fn read_answer(&mut self, asked: &Asked, answer: &Answered<'_>) -> Verdict {
        // A form that comes back refilled shows which of its fields was the password.
        self.read_controls(&asked.url, answer);
        let has_password = self.read_request(asked);
        let fields = submitted(asked);
        let has_credentials = [COOKIE, AUTHORIZATION]
            .iter()
            .any(|own| asked.headers.contains_key(own));
        let mut returned = fields::in_json(answer.text);
        let target = header(answer.headers, LOCATION).and_then(|own| asked.url.join(own).ok());
        if let Some(target) = target {
            returned.extend(fields::in_query(target.fragment().unwrap_or_default()));
            returned.extend(fields::in_query(target.query().unwrap_or_default()));
        }
        let is_private = asked.body.is_some() || has_password || has_credentials;
        let is_new = |own: &Field| own.is_token() && !self.known.has(&own.value);
        let gives_token = returned.iter().any(is_new) | self.read_headers(answer.headers);
        let names = fields.iter().map(|own| own.name.clone());
        let shape = (asked.url.path().to_owned(), names.collect());
        let is_plain_form = fields.iter().all(|Field { name, .. }| {
            name.starts_with("__")
                || self
                    .behind(asked)
                    .any(|own| own.other_inputs.contains(name))
        });
        let is_from_asking_page = referrer(asked).is_some_and(|page| {
            let shown = self.hosts.get(&Host::of(&page));
            shown.is_some_and(|own| own.asking_pages.contains(page.path()))
        });
        // A slip comes before the sign-in that would show it for what it is.
        let is_refused = answer.status.is_client_error() || fields::is_refusal(answer.text);
        let shown = self.hosts.entry(Host::of(&asked.url)).or_default();
        let is_harmless = !answer.status.is_redirection() && (is_plain_form || fields.len() < 2);
        let begins_session = cookies_set(answer.headers).any(|(name, value, _)| {
            let sent = cookies_sent(&asked.headers).find(|(own, _)| *own == name);
            let times = shown.cookies.get(name).copied().unwrap_or_default();
            let is_refreshed = times > 1 || (is_harmless && (times > 0 || sent.is_some()));
            !is_refreshed && !value.is_empty() && sent != Some((name, value))
        });
        let verdict = match () {
            () if has_password => Verdict::SignIn,
            () if fields.is_empty() && asked.body.as_ref().is_none_or(|own| own.is_empty()) => {
                for (name, ..) in cookies_set(answer.headers) {
                    *shown.cookies.entry(name.to_owned()).or_default() += 1;
                }
                Verdict::Ordinary
            }
            () if gives_token && !is_plain_form => {
                shown.sign_ins.insert(shape);
                Verdict::SignIn
            }
            () if shown.sign_ins.contains(&shape)
                || answer.status == StatusCode::UNAUTHORIZED
                || (begins_session && !answer.is_page && !is_harmless) =>
            {
                Verdict::SignIn
            }
            () if begins_session
                || gives_token
                || ((is_from_asking_page || is_refused) && !is_plain_form && fields.len() > 1)
                || fields.iter().any(|own| may_name_a_secret(&own.name)) =>
            {
                Verdict::Doubtful
            }
            () => Verdict::Ordinary,
        };
        let is_sign_in = verdict == Verdict::SignIn;
        for (name, value, is_http_only) in cookies_set(answer.headers) {
            self.read_cookie(name, value, is_http_only || is_sign_in);
        }
        for own in &returned {
            // Public data has members called `token` too.
            let is_token = own.is_token() && (is_private || own.name != "token");
            if is_token || (is_sign_in && is_random(&own.value) && !own.is_id()) {
                self.known.add(&own.value);
            }
        }
        if is_sign_in {
            let secret = |own: &&Field| own.is_token() || may_name_a_secret(&own.name);
            (fields.iter().filter(secret)).for_each(|own| self.known.add(&own.value));
        }
        verdict
    }

    /// What the hosts have shown whose form this request may be.
    fn behind(&self, asked: &Asked) -> impl Iterator<Item = &Shown> {
        let hosts = [
            Some(Host::of(&asked.url)),
            referrer(asked).as_ref().map(Host::of),
        ];
        hosts.into_iter().filter_map(|own| self.hosts.get(&own?))
    }

    fn read_controls(&mut self, url: &Url, answer: &Answered<'_>) {
        for control in controls(answer.text) {
            let shown = self.hosts.entry(Host::of(url)).or_default();
            if control.is_meta {
                let is_secret = control
                    .names
                    .iter()
                    .any(|own| own.contains("csrf") || names_a_token(own));
                if let Some((_, token)) = control.value.filter(|own| is_secret && is_random(&own.1))
                {
                    self.known.add(&token);
                }
            } else if control.is_secret {
                shown.secret_inputs.extend(control.names);
                shown.asking_pages.insert(url.path().to_owned());
            } else {
                shown.other_inputs.extend(control.names);
            }
        }
    }

    /// Says whether they hold a token that is new.
    fn read_headers(&mut self, headers: &HeaderMap) -> bool {
        let mut has_new = false;
        for (name, value) in headers {
            let value = value.to_str().unwrap_or_default();
            let (scheme, token) = value.rsplit_once(' ').unwrap_or(("", value));
            let lets_in = name == AUTHORIZATION || names_a_token(name.as_str());
            let guards = ["csrf", "xsrf"]
                .iter()
                .any(|own| name.as_str().contains(own));
            if (lets_in || guards) && is_opaque(token) {
                has_new |= lets_in && !self.known.has(token);
                self.known.add(token);
            }
            if name == AUTHORIZATION && scheme.eq_ignore_ascii_case("basic") {
                let pair = BASE64_STANDARD.decode(token).unwrap_or_default();
                if let Some((_, password)) = String::from_utf8_lossy(&pair).split_once(':') {
                    self.known.add(password);
                }
            }
        }
        has_new
    }

    fn read_cookie(&mut self, name: &str, value: &str, is_private: bool) {
        let name = name.to_ascii_lowercase();
        let is_named = ["sess", "sid", "auth", "token", "jwt"]
            .iter()
            .any(|own| name.contains(own));
        if is_opaque(value) && (is_named || (is_private && is_random(value))) {
            self.known.add(value.trim_matches('"'));
        }
    }
}

fn submitted(asked: &Asked) -> Vec<Field> {
    fields::in_body(&String::from_utf8_lossy(
        asked.body.as_deref().unwrap_or_default(),
    ))
}

fn referrer(asked: &Asked) -> Option<Url> {
    let named = header(&asked.headers, REFERER).or_else(|| header(&asked.headers, ORIGIN));
    named?.parse().ok()
}

fn cookies_sent(headers: &HeaderMap) -> impl Iterator<Item = (&str, &str)> {
    let lines = headers
        .get_all(COOKIE)
        .iter()
        .filter_map(|own| own.to_str().ok());
    (lines.flat_map(|own| own.split(';'))).filter_map(|own| own.trim().split_once('='))
}

/// Each name and value, and whether scripts are kept from it.
fn cookies_set(headers: &HeaderMap) -> impl Iterator<Item = (&str, &str, bool)> {
    headers.get_all(SET_COOKIE).iter().filter_map(|line| {
        let mut parts = line.to_str().ok()?.split(';').map(str::trim);
        let (name, value) = parts.next()?.split_once('=')?;
        Some((
            name,
            value,
            parts.any(|own| own.eq_ignore_ascii_case("httponly")),
        ))
    })
}
