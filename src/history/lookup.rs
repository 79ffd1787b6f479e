//! What one URL showed at one date.

use std::io::Read;

use serde_json::json;
use url::Url;

use super::answering::{answering, last_seen};
use super::listing::{nearest, too_early};
use super::purged::taken_out;
use super::{FileInfo, InEffect, Moment, Reason, Standing};
use crate::address::{Host, Key, parse_typed_url};
use crate::error::{Error, Result};
use crate::format::{Entry, MOST_REDIRECTS, SnapshotId, State, When, redirect_chain};
use crate::language::say;
use crate::store::{Archive, Site};

/// A site with more URLs than this is not searched for one like a mistyped URL.
const MOST_URLS_TO_SUGGEST_FROM: u64 = 100_000;

/// The version of a URL that a site had at some date.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Version {
    /// The file, which is another URL's if the one asked for was a redirect.
    pub info: FileInfo,
    /// The snapshot that answers for the date: the last that had finished by then, or a running one
    /// that had already captured this.
    pub snapshot: SnapshotId,
    /// Whether a redirect or a move led here from the URL asked for.
    pub redirected: bool,
    pub(crate) when: When,
    pub(crate) site: Site,
    pub(crate) entry: Entry,
}

impl Version {
    /// `None` unless the entry has a file.
    pub(crate) fn of(
        site: Site,
        when: When,
        InEffect { snapshot, entry }: InEffect,
        redirected: bool,
    ) -> Option<Self> {
        let info = FileInfo::of(&site, &entry)?;
        Some(Self {
            info,
            snapshot,
            redirected,
            when,
            site,
            entry,
        })
    }

    /// Whatever keeps this copy from being plainly what the site served, in words.
    pub fn warnings(&self) -> Vec<String> {
        let FileInfo {
            confirmed,
            cut_off,
            captured,
            ..
        } = self.info;
        let finding = Standing::of(&self.entry).doubt.map(|doubt| doubt.finding());
        let values =
            json!({ "date": self.snapshot.time(), "captured": captured, "finding": finding });
        let keys = [
            (!confirmed).then_some("command.unconfirmed"),
            cut_off.then_some("caveat.cut-off"),
            self.entry.answer.fetched_size().map(|_| "caveat.altered"),
            self.entry.answer.redacted.then_some("caveat.redacted"),
        ];
        keys.into_iter()
            .flatten()
            .map(|key| say(key, &values))
            .collect()
    }

    /// The bytes as captured, without transfer and content encoding.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.site.read_body(&self.entry.answer.body)
    }

    /// The same bytes as a stream, which fails at its end if the archive is damaged.
    pub fn reader(&self) -> Result<impl Read + Send + use<>> {
        self.site.open_body(&self.entry.answer.body)
    }
}

/// A URL in the site that answers for it.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub site: Site,
    pub key: Key,
    /// Its state at the date asked for, if it had one by then.
    pub state: Option<InEffect>,
}

/// One URL on the way along redirects, with its entry in the site that answers for it.
struct Hop {
    url: Url,
    site: Site,
    state: InEffect,
}

impl Hop {
    fn new(url: Url, Located { site, key, state }: Located, when: When) -> Result<Self> {
        if let Some(state) = state {
            return Ok(Self { url, site, state });
        }
        let log = site.log_of(&key)?;
        let Some((first, line)) = log.first() else {
            return Err(Error::NotFound(unknown(&url, None)));
        };
        let why = if site.id_at(when).is_none() && site.ids().first() == Some(first) {
            too_early(when, *first).to_string()
        } else {
            let (date, first) = (when.to_string(), site.counts_from(*first, line)?);
            let values = json!({ "url": url.as_str(), "date": date, "first": first });
            say("command.not-yet", &values)
        };
        Err(Error::NotFound(why + &offer(&site, &log, when)?))
    }

    /// The file here, or else why there is none. `is_circle` tells why redirects did not end.
    fn into_version(self, asked: &Url, when: When, is_circle: bool) -> Result<Version> {
        let Self { url, site, state } = self;
        let (standing, key) = (Standing::of(&state.entry), state.entry.key.clone());
        if standing.redirect().is_some() {
            let message = match is_circle {
                true => "command.circle",
                false => "command.long-chain",
            };
            let values = json!({ "url": asked.as_str(), "most": MOST_REDIRECTS });
            return Err(Error::NotFound(say(message, &values)));
        }
        let date = site.counts_from(state.entry.since, &state.entry)?;
        if let Some(version) = Version::of(site.clone(), when, state, url != *asked) {
            return Ok(version);
        }
        let message = match standing.gone {
            true => "command.gone",
            false => "command.no-copy",
        };
        let finding = standing.absence.map(|reason| reason.finding());
        let values = json!({ "url": url.as_str(), "date": date, "finding": finding });
        let offer = offer(&site, &site.log_of(&key)?, when)?;
        Err(Error::NotFound(say(message, &values) + &offer))
    }
}

/// A sentence that offers the first copy in `log` after `when`, or nothing if there is none.
fn offer(site: &Site, log: &[(SnapshotId, Entry)], when: When) -> Result<String> {
    let later = &log[Moment::of(site, when).lines_of(site, log)?..];
    let Some((id, line)) = later.iter().find(|(_, line)| line.stands()) else {
        return Ok(String::new());
    };
    let values = json!({ "time": site.counts_from(*id, line)? });
    Ok(format!(". {}", say("command.later", &values)))
}

impl Archive {
    /// What `url` showed at `when`, following the redirects of that date.
    ///
    /// The URL's own site answers, or else the site with its latest capture, unless `site` names
    /// one. The URL may lack its scheme.
    pub fn version(&self, url: &str, when: When, site: Option<&str>) -> Result<Version> {
        let asked = parse_typed_url(url)?;
        let start = Hop::new(asked.clone(), self.locate(&asked, when, site)?, when);
        let chain = redirect_chain(start, |hop| {
            let hop = hop.as_ref().ok()?;
            Some(self.follow(&asked, hop, hop.state.entry.redirect()?, when))
        });
        let mut hops = chain.collect::<Result<Vec<Hop>>>()?;
        let end = hops.pop().expect("a chain has its start");
        let is_circle = hops.iter().any(|hop| hop.url == end.url);
        end.into_version(&asked, when, is_circle)
    }

    /// Takes one redirect, staying in the same site if that had the target.
    fn follow(&self, asked: &Url, from: &Hop, target: &str, when: When) -> Result<Hop> {
        let (url, site) = (parse_typed_url(target)?, from.site.clone());
        let key = key_at(&site, &url, when)?;
        let located = match Moment::of(&site, when).state(&site, &key)? {
            state @ Some(_) => Located { site, key, state },
            None => self.locate(&url, when, None).map_err(|error| match error {
                Error::NotFound(why) => {
                    Error::NotFound(format!("{asked} led to {target}, but {why}"))
                }
                other => other,
            })?,
        };
        Hop::new(url, located, when)
    }

    /// The site that answers for `url` at `when`, and the URL's key there. The site has had the
    /// URL at some date, though perhaps not by `when`.
    pub(crate) fn locate(&self, url: &Url, when: When, site: Option<&str>) -> Result<Located> {
        let own = match site {
            Some(_) => Some(self.select_one(site)?),
            None => self.site_of(&Host::of(url))?,
        };
        let in_own = own.as_ref().map(|own| locate_in(own, url, when));
        let in_all = || match site {
            Some(_) => Ok(Vec::new()),
            None => (self.sites()?.iter().map(|site| locate_in(site, url, when))).collect(),
        };
        let seen = |found: &Located| {
            let seen = |own: &InEffect| last_seen(&found.site, &own.entry, own.snapshot);
            found.state.as_ref().map(seen).transpose()
        };
        match answering(in_own.transpose()?.flatten(), in_all, seen)? {
            Some(located) => Ok(located),
            None => Err(self.unknown_url(url, own.as_ref())?),
        }
    }

    /// The error for a URL that no site has had, with any addresses that are like it.
    fn unknown_url(&self, url: &Url, own: Option<&Site>) -> Result<Error> {
        if let reason @ Some(_) = taken_out(&self.sites()?, url)? {
            return Ok(Error::NotFound(unknown(url, reason)));
        }
        let suggestion = match own.and_then(|site| Some((site, site.newest()?))) {
            Some((_, newest))
                if newest.counts.added + newest.counts.changed + newest.counts.unchanged
                    > MOST_URLS_TO_SUGGEST_FROM =>
            {
                String::new()
            }
            Some((site, newest)) => {
                let catalogue = site.catalogue_at(newest.id)?;
                let keys = catalogue
                    .values()
                    .filter(|entry| entry.state != State::Error);
                nearest(
                    newest.hosts.key(url).as_str(),
                    keys.map(|entry| entry.key.as_str()),
                )
            }
            None => {
                let names = self.site_names()?;
                nearest(
                    Host::of(url).as_str(),
                    names.iter().map(|name| name.as_str()),
                )
            }
        };
        Ok(Error::NotFound(unknown(url, None) + &suggestion))
    }
}

/// The sentence for a URL that no site has, where `reason` is from [`taken_out`].
pub(crate) fn unknown(url: &Url, reason: Option<Reason>) -> String {
    let key = reason
        .as_ref()
        .map_or("command.never", |_| "command.taken-out");
    let finding = reason.map(|reason| reason.finding());
    say(key, &json!({ "url": url.as_str(), "finding": finding }))
}

/// The key of `url` by the hosts that the site had at `when`, or else at its first snapshot.
fn key_at(site: &Site, url: &Url, when: When) -> Result<Key> {
    match site.id_at(when).or(site.ids().first().copied()) {
        Some(id) => Ok(site.snapshot(id)?.hosts.key(url)),
        None => Ok(Key::global(url)),
    }
}

/// `url` in a site that has had it at any date. A POST stands in where there is no GET.
fn locate_in(site: &Site, url: &Url, when: When) -> Result<Option<Located>> {
    let found = |key: &Key, state| {
        let (site, key) = (site.clone(), key.clone());
        Ok(Some(Located { site, key, state }))
    };
    let mut keys = vec![key_at(site, url, when)?, key_at(site, url, When::LATEST)?];
    keys.dedup();
    let moment = Moment::of(site, when);
    for key in &keys {
        if let Some(state) = moment.state(site, key)? {
            return found(key, Some(state));
        }
    }
    for &id in moment.begun(site).iter().rev() {
        let mut posts = site.changes_under(id, &keys[0].posted(""))?;
        posts.sort_by_key(|post| (post.stands(), post.answer.time));
        for post in posts.iter().rev() {
            if moment.has(site, id, post)? {
                return found(&post.key, moment.state(site, &post.key)?);
            }
        }
    }
    for &id in site.ids() {
        for key in &keys {
            if site.change(id, key)?.is_some() {
                return found(key, None);
            }
        }
    }
    Ok(None)
}
