//! What a server answered at one crawl, whether or not the archive shows it.

use std::io::Read;

use serde_json::json;

use super::lookup::Located;
use super::{InEffect, Standing};
use crate::address::parse_typed_url;
use crate::error::{Error, Result};
use crate::format::{Body, Doubt, State, Time, When};
use crate::language::say;
use crate::store::{Archive, Site};

/// One answer of a server, which may be an error page, a redirect or a bot check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Served {
    /// The HTTP status.
    pub status: u16,
    /// When these bytes were captured, or first captured if the crawl got them again.
    pub captured: Time,
    /// Where it redirects to, as the server wrote that.
    pub location: Option<String>,
    site: Site,
    body: Body,
}

impl Served {
    /// Its body, as a stream that fails at its end if the archive is damaged.
    pub fn reader(&self) -> Result<impl Read + Send + use<>> {
        self.site.open_body(&self.body)
    }
}

impl Archive {
    /// What the server answered for `url` in the crawl that answers for `when`. No redirect is
    /// followed, and no earlier copy stands in for a failure.
    pub fn served(&self, url: &str, when: When, site: Option<&str>) -> Result<Served> {
        let Located { site, state, .. } = self.locate(&parse_typed_url(url)?, when, site)?;
        let Some(InEffect { snapshot, entry }) = state else {
            // The look-up says when it first was captured.
            return Err(self
                .version(url, when, Some(site.name().as_str()))
                .map_or_else(|error| error, |_| Error::NotFound(url.to_owned())));
        };
        let unadopted = entry
            .others
            .last()
            .filter(|other| other.snapshot == snapshot);
        let is_stale_error = entry.unconfirmed.is_some() && entry.state == State::Error;
        let answer = match (entry.unconfirmed, unadopted) {
            _ if entry.answer.snapshot == snapshot => Some(&entry.answer),
            (None, _) if entry.stands() => Some(&entry.answer),
            (Some(Doubt::NotReached), _) => None,
            (Some(Doubt::Answered(status)), other) => other.filter(|other| other.status == status),
            (_, Some(other)) => Some(other),
            // A failure that is the same as before is not logged again.
            (None, None) => Some(&entry.answer).filter(|answer| answer.status >= 400),
            (Some(_), None) => Some(&entry.answer).filter(|_| is_stale_error),
        };
        let Some(answer) = answer.filter(|answer| answer.status != 0) else {
            let standing = Standing::of(&entry);
            let finding = standing
                .doubt
                .or(standing.absence)
                .map(|reason| reason.finding());
            let values = json!({ "url": url, "date": snapshot.time(), "finding": finding });
            return Err(Error::NotFound(say("command.no-answer", &values)));
        };
        let location = answer
            .headers
            .get("location")
            .or(entry.redirect().map(|to| &**to));
        Ok(Served {
            status: answer.status,
            captured: answer.time,
            location: location
                .filter(|_| answer.status / 100 == 3)
                .map(str::to_owned),
            body: answer.body.clone(),
            site,
        })
    }
}
