//! What a URL answered, in the terms by which a watch tells whether it has changed.

use url::Url;

use crate::address::{Host, Hosts, web_url};
use crate::crawl::decoded;
use crate::document::{self, Kind, LARGEST_PARSED};
use crate::format::{Digest, Headers, Time, When};
use crate::history::WithoutNonces;
use crate::serve::archived::Index;
use crate::serve::http::{Outcome, Refusal};
use crate::serve::recorder::exchange::Exchange;

#[derive(Clone, Default)]
pub(super) struct Seen {
    pub state: Observed,
    pub headers: Headers,
    /// What it embeds, or where it leads.
    pub needs: Vec<Url>,
    /// Only a page has these.
    without_nonces: Option<WithoutNonces>,
    /// [`WithoutNonces::certain`] at the last check, which may not have been stored.
    last_checked: Option<Digest>,
    /// The site's newest snapshot does not confirm it.
    pub is_doubted: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Observed {
    #[default]
    Nothing,
    File(Digest),
    Redirect(Url),
}

/// How an answer stands to what the archive has.
#[derive(PartialEq)]
pub(super) enum Verdict {
    Same,
    /// A random word has changed. It is a nonce if it changes again, and an edit if it stays.
    Undecided,
    Changed,
}

impl Seen {
    pub fn archived(index: &Index, url: &Url) -> Outcome<Self> {
        let resource = index.find(url, None, When::LATEST)?;
        let Some((resource, line)) = resource
            .as_ref()
            .and_then(|own| Some((own, own.memento_at(When::LATEST)?)))
        else {
            return Ok(Self::default());
        };
        let (answer, headers) = (&line.entry.answer, line.entry.answer.headers.clone());
        let seen = match line.entry.redirect() {
            Some(target) => Self::redirect(url, target).unwrap_or_default(),
            None if answer.body.size <= LARGEST_PARSED => {
                let body = resource.site.read_body(&answer.body)?;
                Self::file(url, headers, &body, answer.time)
            }
            None => Self::unread_file(headers, answer.body.sha256),
        };
        let is_doubted = line.entry.unconfirmed.is_some();
        Ok(Self { is_doubted, ..seen })
    }

    /// `None` for a passing error, which leaves the last good copy standing.
    pub fn answered(url: &Url, exchange: &mut Exchange) -> Outcome<Option<Self>> {
        let headers = exchange.headers();
        Ok(match exchange.status.as_u16() {
            200..300 => {
                // Some sites compress whatever is asked, and the archive's digests are of plain bytes.
                let plain = match exchange.length {
                    ..=LARGEST_PARSED => {
                        let received = exchange.read_body().map_err(Refusal::failure)?;
                        decoded(&headers, received, LARGEST_PARSED)?
                    }
                    _ => None,
                };
                Some(match plain {
                    Some(plain) => Self::file(url, headers, &plain, Time::now()),
                    None => Self::unread_file(headers, exchange.digest()),
                })
            }
            300..400 => (headers.get("location")).and_then(|to| Self::redirect(url, to)),
            404 | 410 => Some(Self::default()),
            _ => None,
        })
    }

    fn redirect(url: &Url, location: &str) -> Option<Self> {
        let target = web_url(url.join(location).ok()?)?;
        Some(Self {
            state: Observed::Redirect(target.clone()),
            needs: vec![target],
            ..Self::default()
        })
    }

    fn file(url: &Url, headers: Headers, body: &[u8], served: Time) -> Self {
        let start = || body.iter().copied().take(1024).collect();
        let (media_type, charset) = document::classify(headers.get("content-type"), url, start);
        let (kind, charset) = (Kind::of(&media_type), charset.as_deref());
        let parsed = kind.map(|kind| document::parse(body, kind, charset));
        let page = kind.filter(|_| media_type.is_page());
        Self {
            needs: parsed.map_or_else(Vec::new, |parsed| parsed.outline.embeds(url)),
            without_nonces: page
                .map(|kind| WithoutNonces::of(&document::decode(body, kind, charset), url, served)),
            ..Self::unread_file(headers, Digest::of(body))
        }
    }

    fn unread_file(headers: Headers, digest: Digest) -> Self {
        Self {
            state: Observed::File(digest),
            headers,
            ..Self::default()
        }
    }

    /// Holds a new answer against this stored one, and remembers what the next check needs of it.
    pub fn judge(&mut self, now: &Self) -> Verdict {
        let certain = now.without_nonces.map(|it| it.certain);
        let last = std::mem::replace(&mut self.last_checked, certain);
        if self.state == now.state {
            // Validators may change while the file does not.
            self.headers = now.headers.clone();
            return Verdict::Same;
        }
        match self.without_nonces.zip(now.without_nonces) {
            Some((old, new)) if old.certain == new.certain => Verdict::Same,
            Some((old, new)) if old.likely == new.likely && last != certain => {
                match last == Some(old.certain) {
                    true => Verdict::Undecided,
                    false => Verdict::Same,
                }
            }
            _ => Verdict::Changed,
        }
    }

    /// What a 304 says.
    pub fn unmodified(&self) -> Self {
        Self {
            is_doubted: false,
            ..self.clone()
        }
    }

    pub fn target(&self) -> Option<&Url> {
        match &self.state {
            Observed::Redirect(target) => Some(target),
            _ => None,
        }
    }
}

pub(super) fn is_same_page(one: &Url, other: &Url) -> bool {
    let hosts = Hosts::from_iter([Host::of(one), Host::of(one).twin()]);
    hosts.key(one) == hosts.key(other)
}
