//! What the archivist has been shown since the recorder started, so that signing out undoes none of it.
//!
//! This is decided before an answer is journaled. So it holds across periods, and after a crash.

use std::collections::{HashMap, HashSet};
use std::io;

use lol_html::{HtmlRewriter, Settings, element};
use serde::{Deserialize, Serialize};
use url::Url;

use super::exchange::{Exchange, Question};
use crate::address::{Host, Key, without_www};
use crate::crawl::decoded;
use crate::document::{self, Kind, LARGEST_PARSED};
use crate::format::{Digest, MediaType};

/// How far an answer lets the archivist in, least first. None replaces one that went further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Access {
    /// A 401, a 403, or a temporary redirect to a sign-in form.
    Refused,
    /// Any other temporary redirect.
    Diverted,
    /// A page that asks for one password.
    SignInForm,
    /// A page that asks for several, to change one or to register.
    PasswordForms,
    Content,
}

/// What the journal notes of an answer to a browser. A watch's answers have none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Visit {
    /// `None` for a permanent redirect, and for an error that is no refusal.
    pub access: Option<Access>,
    /// A page fetched it, and may do so again and again.
    pub is_background: bool,
    /// The visible text of a sign-in form, whose bytes differ each time.
    pub form_text: Option<Digest>,
    /// The page by which to enter the site, if it has a sign-in form.
    pub home: Option<Url>,
}

/// What an answer shows. This is read before the session is locked, as it may take a while.
pub(super) struct Sight {
    visit: Visit,
    is_page: bool,
    redirect: Option<Url>,
}

impl Sight {
    /// `None` for an answer that no browser asked for.
    pub fn of(exchange: &mut Exchange) -> io::Result<Option<Self>> {
        let Some(mut visit) = exchange.visit.take() else {
            return Ok(None);
        };
        let headers = exchange.headers();
        let media_type = headers.get("content-type").and_then(MediaType::parse);
        let is_page = media_type.as_ref().is_some_and(MediaType::is_page);
        visit.is_background |= media_type.as_ref().is_some_and(MediaType::is_for_scripts);
        visit.access = match exchange.status.as_u16() {
            200..300 => Some(Access::Content),
            302 | 303 | 307 => Some(Access::Diverted),
            401 | 403 => Some(Access::Refused),
            _ => None,
        };
        if is_page && exchange.status.is_success() && exchange.length <= LARGEST_PARSED {
            // A body that cannot be unpacked is the import's to report.
            let page = decoded(&headers, exchange.read_body()?, LARGEST_PARSED);
            let page = page.ok().flatten().unwrap_or_default();
            match count_password_inputs(&page) {
                0 => {}
                1 => {
                    visit.access = Some(Access::SignInForm);
                    visit.form_text = document::parse(&page, Kind::Html, None)
                        .text
                        .map(Digest::of);
                }
                _ => visit.access = Some(Access::PasswordForms),
            }
        }
        let target = headers.get("location");
        Ok(Some(Self {
            visit,
            is_page,
            redirect: target.and_then(|target| exchange.question.url.join(target).ok()),
        }))
    }
}

#[derive(Default)]
pub(super) struct Session {
    /// By the digest of a question, the furthest that its answers went.
    furthest: HashMap<Digest, Access>,
    /// The addresses of sign-in forms, without their queries.
    forms: HashSet<String>,
    sites: HashMap<String, Entrance>,
}

#[derive(Default)]
struct Entrance {
    has_form: bool,
    /// The page at `/`, or else the first that was seen. It is never a sign-in form.
    home: Option<Url>,
}

impl Session {
    /// What to note of the answer, or `None` if it would replace a better one.
    pub fn admit(&mut self, question: &Question, sight: Sight) -> Option<Visit> {
        let (url, mut visit) = (&question.url, sight.visit);
        let leads_to_form = (sight.redirect).is_some_and(|to| self.forms.contains(&place(&to)));
        if visit.access == Some(Access::Diverted) && leads_to_form {
            visit.access = Some(Access::Refused);
        }
        if let Some(access) = visit.access {
            let asked = Digest::of(format!("{} {:?}", identity(url), question.post));
            let furthest = self.furthest.entry(asked).or_insert(access);
            if access < *furthest {
                return None;
            }
            *furthest = access;
        }
        let site = without_www(question.site.as_str());
        let entrance = self.sites.entry(site.to_owned()).or_default();
        let is_own = without_www(Host::of(url).as_str()) == site;
        match visit.access {
            _ if !sight.is_page || question.post.is_some() => {}
            Some(Access::SignInForm | Access::PasswordForms) => {
                entrance.has_form = true;
                self.forms.insert(place(url));
            }
            Some(Access::Content) if is_own => {
                self.forms.remove(&place(url));
                if entrance.home.is_none() || (url.path(), url.query()) == ("/", None) {
                    entrance.home = Some(url.clone());
                }
            }
            _ => {}
        }
        visit.home = entrance.home.clone().filter(|_| entrance.has_form);
        Some(visit)
    }
}

/// The same for the spellings that the archive takes for one URL.
fn identity(url: &Url) -> String {
    without_www(Key::global(url).as_str().trim_start_matches('/')).to_owned()
}

/// A sign-in form's query says where to go next, and differs from page to page.
fn place(url: &Url) -> String {
    let mut url = url.clone();
    url.set_query(None);
    identity(&url)
}

fn count_password_inputs(page: &[u8]) -> usize {
    let mut count = 0;
    let inputs = element!("input[type='password' i]", |_| {
        count += 1;
        Ok(())
    });
    let settings = (Settings::new().with_strict(false)).append_element_content_handler(inputs);
    let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
    // What came before a failure still counts.
    let _ = rewriter.write(page).and_then(|()| rewriter.end());
    count
}
