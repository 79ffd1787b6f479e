//! Fetches pages and what they embed at an interval.
//!
//! A round that finds a change is journaled whole, so its snapshot confirms all that it checked.
//! Any other round is held back, in case it turns out to be the last before a change.

mod fetch;
mod rounds;
mod seen;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use url::{Position, Url};

use self::fetch::fetch;
pub(super) use self::rounds::Rounds;
use self::rounds::{Round, family};
use self::seen::{Observed, Seen, Verdict, is_same_page};
use super::policy::{Keep, Watch};
use super::{Recorder, TIME_BETWEEN_LOOKS};
use crate::address::Host;
use crate::format::{Time, follow_redirects};
use crate::serve::http::{Outcome, Refusal, blocking};

const MOST_URLS: usize = 2000;
const LONGEST_FETCH: Duration = Duration::from_secs(600);
/// A temporary redirect replaces a file only when it has lasted this long.
const LONGEST_DETOUR: Duration = Duration::from_secs(24 * 60 * 60);

/// The watches of one site run together, since a snapshot doubts whatever it lacks.
pub(super) fn start(recorder: &Arc<Recorder>) {
    let mut by_site: BTreeMap<String, Vec<Watch>> = BTreeMap::new();
    for watch in &recorder.policy.watches {
        let site = family(&Host::of(&watch.url));
        by_site.entry(site).or_default().push(watch.clone());
    }
    for mut watches in by_site.into_values() {
        watches.sort_by_key(|watch| watch.every.0);
        let watcher = Watcher {
            recorder: Arc::clone(recorder),
            stored: HashMap::new(),
            detours: HashMap::new(),
        };
        tokio::spawn(watcher.run(watches));
    }
}

struct Watcher {
    recorder: Arc<Recorder>,
    /// What the archive has of each URL, once the journal is imported.
    stored: HashMap<Url, Seen>,
    /// Since when a URL that has a file has answered with a temporary redirect.
    detours: HashMap<Url, Instant>,
}

/// What a round has found so far.
#[derive(Default)]
struct Findings {
    round: Round,
    /// Each URL that was asked for, with what it answered unless it failed.
    answers: HashMap<Url, Option<Seen>>,
    /// Where the URLs in [`Watcher::detours`] lead.
    detours: HashMap<Url, Url>,
}

impl Watcher {
    /// `watches` are in order of their intervals, shortest first.
    async fn run(mut self, watches: Vec<Watch>) {
        let mut due = vec![Instant::now(); watches.len()];
        while let Some(&next) = due.iter().min() {
            // Two snapshots of one second would push the later into the future.
            let last = Time::now();
            sleep_until(next).await;
            while Time::now() == last {
                sleep(TIME_BETWEEN_LOOKS).await;
            }
            let began = Instant::now();
            let wanted = due.iter().rposition(|due| *due <= began).unwrap_or(0) + 1;
            let checked = self.round(&watches, wanted).await;
            for (due, watch) in due.iter_mut().zip(&watches).take(checked) {
                *due = began + watch.every.0;
            }
        }
    }

    /// Checks the first `wanted` watches, or all if there is to be a snapshot. Returns how many.
    async fn round(&mut self, watches: &[Watch], wanted: usize) -> usize {
        let recorder = Arc::clone(&self.recorder);
        let _under_way = recorder.rounds.read().await;
        let (mut findings, mut checked) = (Findings::default(), 0);
        while checked < watches.len() && (checked < wanted || findings.round.has_news) {
            self.check_page(&watches[checked].url, &mut findings).await;
            findings.round.has_news |= recorder.watched.was_browsed(&findings.round);
            checked += 1;
        }
        let Findings { round, answers, .. } = findings;
        if checked == watches.len() {
            let stored = answers.keys().filter_map(|url| self.stored.get(url));
            let needed: HashSet<Url> = stored.flat_map(|seen| seen.needs.clone()).collect();
            (self.stored).retain(|url, _| answers.contains_key(url) || needed.contains(url));
            self.detours.retain(|url, _| answers.contains_key(url));
        }
        let (has_news, own) = (round.has_news, Arc::clone(&recorder));
        match blocking(move || Ok(own.watched.finish(round, &own.journal)?)).await {
            Err(refusal) => recorder.warn(format!("watching {}: {}", watches[0].url, refusal.why)),
            Ok(()) if has_news => {
                (self.stored.values_mut()).for_each(|seen| seen.is_doubted = true);
                let answers = answers.into_iter();
                (self.stored).extend(answers.filter_map(|(url, seen)| Some((url, seen?))));
            }
            Ok(()) => {}
        }
        checked
    }

    async fn check_page(&mut self, page: &Url, findings: &mut Findings) {
        let recorder = Arc::clone(&self.recorder);
        let warn = |why: &str| recorder.warn(format!("watching {page}: {why}"));
        let mut queue = VecDeque::from([page.clone()]);
        let mut reached = HashSet::from([page.clone()]);
        while let Some(url) = queue.pop_front() {
            if !findings.answers.contains_key(&url) {
                findings.answers.insert(url.clone(), None);
                let slow = |_| Refusal::failure(format!("{url} took too long"));
                let checked = timeout(LONGEST_FETCH, self.check(&url, page, findings)).await;
                if let Err(refusal) = checked.map_err(slow).flatten() {
                    warn(&refusal.why);
                }
            }
            let needs = (self.latest(&url, findings).into_iter()).flat_map(|seen| &seen.needs);
            for need in needs.chain(findings.detours.get(&url)) {
                if recorder.policy.rule_for(need) != Some(Keep::None)
                    && reached.len() < MOST_URLS
                    && reached.insert(need.clone())
                {
                    queue.push_back(need.clone());
                }
            }
        }
        if reached.len() >= MOST_URLS {
            warn(&format!("only its first {MOST_URLS} files are fetched"));
        }
    }

    async fn check(&mut self, url: &Url, page: &Url, findings: &mut Findings) -> Outcome<()> {
        self.look_up(url).await?;
        let before = self.stored[url].clone();
        for need in before.needs.iter().take(MOST_URLS) {
            self.look_up(need).await?;
        }
        let landing = follow_redirects(page, |url| self.latest(url, findings)?.target());
        let mut exchange = fetch(&self.recorder.upstream, url, &before, Host::of(landing)).await?;
        let (status, time, own) = (exchange.status, Time::now(), url.clone());
        let read = move || Ok((Seen::answered(&own, &mut exchange)?, exchange));
        let (now, mut exchange) = blocking(read).await?;
        let had_file = matches!(before.state, Observed::File(_));
        let now = match now {
            None if status == StatusCode::NOT_MODIFIED && had_file => before.unmodified(),
            Some(now) if now.target() != Some(url) => now,
            _ => {
                if status.as_u16() >= 400 {
                    findings.round.answers.push((exchange, time));
                }
                return Err(Refusal::failure(format!("{url} answered {status}")));
            }
        };
        match now.target() {
            // The archive has no record of a redirect that changes only the scheme or the `www`.
            Some(target) if is_same_page(url, target) => {
                self.stored.insert(url.clone(), now.clone());
                findings.answers.insert(url.clone(), Some(now));
                return Ok(());
            }
            Some(target) if had_file && !matches!(status.as_u16(), 301 | 308) => {
                let since = self.detours.entry(url.clone()).or_insert_with(Instant::now);
                if since.elapsed() < LONGEST_DETOUR {
                    findings.detours.insert(url.clone(), target.clone());
                    let why = format!("{url} leads to {target} for now, so its last copy stands");
                    return Err(Refusal::failure(why));
                }
            }
            _ => drop(self.detours.remove(url)),
        }
        let is_still_absent = now.state == Observed::Nothing && before.state == now.state;
        if !is_still_absent {
            let round = &mut findings.round;
            match self.stored.entry(url.clone()).or_default().judge(&now) {
                Verdict::Same => {
                    round.confirmed.insert(url.clone());
                    round.has_news |= before.is_doubted;
                }
                Verdict::Undecided => {}
                Verdict::Changed => match self.under_other_query(url, &now).filter(|_| !had_file) {
                    Some(other) => drop(round.confirmed.insert(other.clone())),
                    None => round.has_news = true,
                },
            }
            exchange.repeats = match now.state {
                Observed::File(digest) if now.state == before.state => Some(digest),
                _ => None,
            };
            findings.round.answers.push((exchange, time));
        }
        findings.answers.insert(url.clone(), Some(now));
        match is_still_absent && url == page {
            true => Err(Refusal::not_found(format!("it answered {status}"))),
            false => Ok(()),
        }
    }

    /// The first round of a run compares with the archive, so a restart stores nothing again.
    async fn look_up(&mut self, url: &Url) -> Outcome<()> {
        if !self.stored.contains_key(url) {
            let (index, own) = (Arc::clone(&self.recorder.index), url.clone());
            let archived = blocking(move || Seen::archived(&index, &own)).await?;
            self.stored.insert(url.clone(), archived);
        }
        Ok(())
    }

    fn latest<'a>(&'a self, url: &Url, findings: &'a Findings) -> Option<&'a Seen> {
        let answered = findings.answers.get(url).and_then(Option::as_ref);
        answered.or_else(|| self.stored.get(url))
    }

    /// A page may name the same file with a new nonce each time.
    fn under_other_query(&self, url: &Url, now: &Seen) -> Option<&Url> {
        let is_watched = (self.recorder.policy.watches.iter()).any(|watch| watch.url == *url);
        if is_watched || !matches!(now.state, Observed::File(_)) {
            return None;
        }
        let alike = self.stored.iter().filter(|(_, it)| it.state == now.state);
        (alike.map(|(other, _)| other))
            .find(|other| other[..Position::AfterPath] == url[..Position::AfterPath])
    }
}
