//! Fetches a page and what it embeds at an interval, and journals only what has changed.
//!
//! The first round of a run compares with the archive, so a restart stores nothing again.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::header::{self, HeaderValue};
use hyper::{HeaderMap, Method, StatusCode};
use tokio::time::{MissedTickBehavior, timeout};
use url::Url;

use super::Recorder;
use super::exchange::{Exchange, LARGEST_RECORDED, Question};
use super::policy::{Keep, Watch};
use crate::address::{Host, Hosts, web_url};
use crate::crawl::decoded;
use crate::document::{self, Kind, LARGEST_PARSED};
use crate::format::{Digest, Headers, When, follow_redirects};
use crate::serve::archived::Index;
use crate::serve::http::{Outcome, Refusal, blocking, whole};

const MOST_URLS: usize = 2000;
const LONGEST_FETCH: Duration = Duration::from_secs(600);
const AGENT: &str = concat!("simarc/", env!("CARGO_PKG_VERSION"));

/// What a URL last answered.
#[derive(Default)]
struct Seen {
    state: Observed,
    headers: Headers,
    /// What it embeds, or where it leads.
    needs: Vec<Url>,
}

#[derive(Default, PartialEq)]
enum Observed {
    #[default]
    Nothing,
    File(Digest),
    Redirect(Url),
}

pub(super) async fn run(recorder: Arc<Recorder>, watch: Watch) {
    let mut rounds = tokio::time::interval(watch.every.0);
    rounds.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut watcher = Watcher {
        recorder,
        page: watch.url,
        seen: HashMap::new(),
    };
    loop {
        rounds.tick().await;
        watcher.round().await;
    }
}

struct Watcher {
    recorder: Arc<Recorder>,
    page: Url,
    seen: HashMap<Url, Seen>,
}

impl Watcher {
    async fn round(&mut self) {
        let recorder = Arc::clone(&self.recorder);
        let _under_way = recorder.rounds.read().await;
        let mut queue = VecDeque::from([self.page.clone()]);
        let mut reached = HashSet::from([self.page.clone()]);
        while let Some(url) = queue.pop_front() {
            let slow = |_| Refusal::failure(format!("{url} took too long"));
            let checked = timeout(LONGEST_FETCH, self.check(&url))
                .await
                .map_err(slow)
                .flatten();
            if let Err(refusal) = checked {
                self.recorder
                    .warn(format!("watching {}: {}", self.page, refusal.why));
            }
            let needs = self.seen.get(&url).into_iter().flat_map(|seen| &seen.needs);
            for need in needs.filter(|need| self.recorder.policy.rule_for(need) != Some(Keep::None))
            {
                if reached.len() < MOST_URLS && reached.insert(need.clone()) {
                    queue.push_back(need.clone());
                }
            }
        }
        if reached.len() >= MOST_URLS {
            let page = &self.page;
            self.recorder.warn(format!(
                "watching {page}: only its first {MOST_URLS} files are fetched"
            ));
        }
        self.seen.retain(|url, _| reached.contains(url));
    }

    async fn check(&mut self, url: &Url) -> Outcome<()> {
        if !self.seen.contains_key(url) {
            let (index, own) = (Arc::clone(&self.recorder.index), url.clone());
            self.seen
                .insert(url.clone(), blocking(move || archived(&index, &own)).await?);
        }
        let Some(mut exchange) = self.fetch(url).await? else {
            return Ok(());
        };
        let own = url.clone();
        let read = move || Ok((answered(&own, &mut exchange)?, exchange));
        let (now, exchange) = blocking(read).await?;
        // The archive has no record of a redirect that changes only the scheme or the `www`.
        let is_alias =
            matches!(&now.state, Observed::Redirect(target) if is_same_page(url, target));
        if now.state != self.seen[url].state && !is_alias {
            self.recorder.write(exchange).await?;
        } else if now.state == Observed::Nothing && *url == self.page {
            return Err(Refusal::not_found(format!(
                "it answered {}",
                exchange.status
            )));
        }
        self.seen.insert(url.clone(), now);
        Ok(())
    }

    /// `None` if the site says that nothing has changed.
    async fn fetch(&self, url: &Url) -> Outcome<Option<Exchange>> {
        let mut request = HeaderMap::from_iter([
            (header::USER_AGENT, HeaderValue::from_static(AGENT)),
            (header::ACCEPT, HeaderValue::from_static("*/*")),
            (
                header::ACCEPT_ENCODING,
                HeaderValue::from_static("identity"),
            ),
        ]);
        let last = &self.seen[url];
        for (validator, condition) in [
            ("etag", header::IF_NONE_MATCH),
            ("last-modified", header::IF_MODIFIED_SINCE),
        ] {
            let value = last
                .headers
                .get(validator)
                .filter(|_| matches!(last.state, Observed::File(_)));
            request.extend(value.and_then(|value| Some((condition, value.parse().ok()?))));
        }
        let response = self
            .recorder
            .upstream
            .fetch(Method::GET, url, request, whole(""))
            .await?;
        let (head, mut body) = response.into_parts();
        if head.status == StatusCode::NOT_MODIFIED {
            return Ok(None);
        }
        let site = Host::of(self.landing());
        let question = Question {
            url: url.clone(),
            post: None,
            site,
            replaceable: false,
        };
        let mut exchange = Exchange::new(question, head.status, &head.headers);
        while let Some(frame) = body.frame().await {
            let frame =
                frame.map_err(|cause| Refusal::failure(format!("{url} broke off: {cause}")))?;
            exchange
                .push(&frame.into_data().unwrap_or_default())
                .map_err(Refusal::failure)?;
            if exchange.length > LARGEST_RECORDED {
                return Err(Refusal::failure(format!("{url} is over 4 GiB")));
            }
        }
        Ok(Some(exchange))
    }

    /// Where the page's redirects end, as far as they are known.
    fn landing(&self) -> &Url {
        follow_redirects(&self.page, |url| match &self.seen.get(url)?.state {
            Observed::Redirect(target) => Some(target),
            _ => None,
        })
    }
}

fn archived(index: &Index, url: &Url) -> Outcome<Seen> {
    let resource = index.find(url, None, When::LATEST)?;
    let Some((resource, line)) = resource
        .as_ref()
        .and_then(|own| Some((own, own.memento_at(When::LATEST)?)))
    else {
        return Ok(Seen::default());
    };
    let (answer, headers) = (&line.entry.answer, line.entry.answer.headers.clone());
    if let Some(target) = line.entry.redirect() {
        return Ok(redirected(url, target).unwrap_or_default());
    }
    let needs = match answer.body.size {
        ..=LARGEST_PARSED => embeds(url, &headers, &resource.site.read_body(&answer.body)?),
        _ => Vec::new(),
    };
    Ok(Seen {
        state: Observed::File(answer.body.sha256),
        headers,
        needs,
    })
}

/// A passing error is no change, and leaves the last good copy standing.
fn answered(url: &Url, exchange: &mut Exchange) -> Outcome<Seen> {
    let (status, headers) = (exchange.status, exchange.headers());
    let target = headers
        .get("location")
        .and_then(|target| redirected(url, target));
    match (status.as_u16(), target) {
        (200..300, _) => {
            // Some sites compress whatever is asked, and the archive's digests are of plain bytes.
            let plain = match exchange.length {
                ..=LARGEST_PARSED => {
                    let received = exchange.read_body().map_err(Refusal::failure)?;
                    decoded(&headers, received, LARGEST_PARSED)?
                }
                _ => None,
            };
            Ok(Seen {
                state: Observed::File(plain.as_ref().map_or_else(|| exchange.digest(), Digest::of)),
                needs: plain.map_or_else(Vec::new, |plain| embeds(url, &headers, &plain)),
                headers,
            })
        }
        (300..400, Some(redirect)) => Ok(redirect),
        (404 | 410, _) => Ok(Seen::default()),
        _ => Err(Refusal::failure(format!("{url} answered {status}"))),
    }
}

fn is_same_page(one: &Url, other: &Url) -> bool {
    let hosts = Hosts::from_iter([Host::of(one), Host::of(one).twin()]);
    hosts.key(one) == hosts.key(other)
}

fn redirected(url: &Url, location: &str) -> Option<Seen> {
    let target = web_url(url.join(location).ok()?)?;
    Some(Seen {
        state: Observed::Redirect(target.clone()),
        headers: Headers::default(),
        needs: vec![target],
    })
}

fn embeds(url: &Url, headers: &Headers, body: &[u8]) -> Vec<Url> {
    let start = || body.iter().copied().take(1024).collect();
    let (media_type, charset) = document::classify(headers.get("content-type"), url, start);
    let parsed = Kind::of(&media_type).map(|kind| document::parse(body, kind, charset.as_deref()));
    parsed.map_or_else(Vec::new, |parsed| parsed.outline.embeds(url))
}
