//! From a HAR file's entries to captures.

use std::path::Path;

use url::Url;

use super::body::{self, Restored};
use super::entries::time;
use super::entries::{HarEntry, Header};
use super::pages::Pages;
use crate::address::web_url;
use crate::crawl::candidate::Context;
use crate::crawl::http::{self, ContentRange};
use crate::crawl::{Capture, Content, Payload, Revisit, misdated};
use crate::error::{Error, Result};
use crate::format::{Digest, Headers, MediaType, Notes};

pub(super) struct Visit<'a> {
    path: &'a Path,
    cx: Context<'a>,
    pub captures: Vec<Capture>,
    pages: Pages,
    pub notes: Notes,
}

impl<'a> Visit<'a> {
    pub fn new(path: &'a Path, cx: Context<'a>) -> Self {
        Self {
            path,
            cx,
            captures: Vec::new(),
            pages: Pages::default(),
            notes: Notes::default(),
        }
    }

    pub fn seeds(&self) -> Vec<Url> {
        self.pages.addresses(&self.captures)
    }

    pub fn mend_dates(&mut self) {
        for index in misdated::mend(&mut Vec::from_iter(&mut self.captures), true) {
            self.notes.add(misdated::REDATED, &self.captures[index].url);
        }
    }

    pub fn add(&mut self, entry: HarEntry) -> Result<()> {
        let (request, response) = (entry.request, entry.response.unwrap_or_default());
        let Some(url) = Url::parse(&request.url).ok().and_then(web_url) else {
            let scheme = request.url.split(':').next().unwrap_or_default();
            self.notes
                .add("left out, not a web address", format!("{scheme:.20}:"));
            return Ok(());
        };
        let post = match &*request
            .method
            .as_deref()
            .unwrap_or("GET")
            .to_ascii_uppercase()
        {
            "GET" => None,
            "POST" => Some(Digest::of(
                request
                    .post_data
                    .and_then(|data| data.text)
                    .map_or(String::new(), |text| text.0),
            )),
            _ => {
                self.notes.add("left out, neither a GET nor a POST", url);
                return Ok(());
            }
        };
        let (mut headers, body) = (
            headers_of(response.headers),
            response.content.unwrap_or_default(),
        );
        let implied = [
            ("Content-Type", body.mime_type.as_deref()),
            ("Location", response.redirect_url.as_deref()),
        ];
        for (name, value) in implied {
            if let Some(value) =
                value.filter(|value| value.contains('/') && headers.get(name).is_none())
            {
                headers = with(&headers, name, value);
            }
        }
        let told = (entry.started_date_time.as_deref().and_then(time))
            .or_else(|| http::date(headers.get("date")?));
        let Some(time) = told.or(self.cx.options.date) else {
            return Err(Error::unusable_source(
                self.path,
                "an entry tells no time. Give --date",
            ));
        };

        let content_type = headers.content_type().unwrap_or_default();
        // Some tools give the size of a body that they did not save as 0.
        let is_unsaved = response.body_size.is_some_and(|size| size > 0.0)
            || MediaType::parse(&content_type).is_some_and(|own| own.is_page());
        let is_unsaved = is_unsaved && headers.get("content-length") != Some("0");
        let bytes = match body::restore(body, &content_type) {
            Restored::Block(bytes) if bytes.is_empty() && is_unsaved => None,
            Restored::Block(bytes) => Some(bytes),
            Restored::Relabelled(bytes) => {
                self.notes.add(
                    "stored in UTF-8, since the HAR's text does not fit its charset",
                    &url,
                );
                let essence = content_type.split(';').next().unwrap_or_default();
                headers = with(
                    &headers,
                    "Content-Type",
                    &format!("{essence}; charset=utf-8"),
                );
                Some(bytes)
            }
            Restored::Missing => None,
        };
        let status = response
            .status
            .and_then(|status| status.try_into().ok())
            .unwrap_or(0);
        let (status, content) = self.content(&url, status, &headers, bytes)?;
        let asked = headers_of(request.headers);
        let referrer = asked
            .get("referer")
            .and_then(|own| web_url(Url::parse(own).ok()?));
        let capture = Capture {
            post,
            referrer: referrer.map(Box::new),
            headers,
            ..Capture::bare(url, time, status, content)
        };

        let (numbered, fetched_as) = ((self.captures.len(), &capture), entry.resource_type);
        (self.pages).add(entry.pageref, numbered, &asked, fetched_as.as_deref());
        self.captures.push(capture);
        Ok(())
    }

    fn content(
        &mut self,
        url: &Url,
        status: u16,
        headers: &Headers,
        bytes: Option<Vec<u8>>,
    ) -> Result<(u16, Content)> {
        let is_empty = bytes.as_ref().is_none_or(Vec::is_empty);
        // Tools that drop a body may give its size as 0, which the server's own header belies.
        let was_empty = status == 204
            || (bytes.is_some()
                && headers
                    .get("content-length")
                    .is_none_or(|length| length == "0"));
        let payload = Payload::new(self.cx.spool, &bytes.unwrap_or_default())?;
        let range = headers.get("content-range").and_then(ContentRange::parse);
        let is_everything =
            range.is_some_and(|own| own.is_everything() && own.length <= payload.bytes.len());
        Ok(match status {
            304 if is_empty => (
                304,
                Content::Revisit(Box::new(Revisit {
                    not_modified: true,
                    ..Revisit::default()
                })),
            ),
            // The browser has filled in the body from its cache.
            304 => (200, Content::Whole(payload)),
            200..300 if is_empty && !was_empty => {
                self.notes
                    .add("not shown, the HAR was saved without its body", url);
                (status, Content::Fragment(payload))
            }
            206 if is_everything => (200, Content::Whole(payload)),
            206 => (206, Content::Fragment(payload)),
            _ => (status, Content::Whole(payload)),
        })
    }
}

fn headers_of(list: Option<Vec<Header>>) -> Headers {
    let fields = list.into_iter().flatten();
    fields
        .filter_map(|header| Some((header.name, header.value?.0)))
        .collect()
}

fn with(headers: &Headers, name: &str, value: &str) -> Headers {
    let others = headers
        .iter()
        .filter(|(own, _)| !own.eq_ignore_ascii_case(name));
    others.chain([(name, value)]).collect()
}
