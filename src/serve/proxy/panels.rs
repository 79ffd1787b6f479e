//! What the pages of `control` show: the banner, the list of dates and the chooser.

use hyper::StatusCode;
use minijinja::value::Serde;
use minijinja::{Value, context};
use url::Url;

use super::control::{Place, address_of_versions};
use super::steps::{self, Step};
use super::{Mode, Proxy};
use crate::error::Result;
use crate::format::{HOME_FACT, Time};
use crate::history::{Moment, Standing};
use crate::language::Language;
use crate::serve::archived::{Line, Resource};
use crate::serve::http::Outcome;
use crate::serve::pages::{self, Listed, in_words};
use crate::store::Site;

pub(super) struct Panel<'a> {
    proxy: &'a Proxy,
    language: Language,
    place: Option<Place>,
    resource: Option<Resource>,
    mode: Mode,
}

impl<'a> Panel<'a> {
    pub fn new(proxy: &'a Proxy, place: Option<Place>, mode: Mode) -> Outcome<Self> {
        let find = |own: &Place| proxy.index.find(&own.page, None, mode.when());
        Ok(Self {
            proxy,
            language: proxy.index.archive().language()?,
            resource: place.as_ref().map(find).transpose()?.flatten(),
            place,
            mode,
        })
    }

    /// `chosen` is the page at which the reader last chose a date.
    pub fn banner(&self, omitted: Option<&str>, chosen: Option<&Url>) -> Outcome {
        let (language, when) = (self.language, self.mode.when());
        let shown = (self.resource.as_ref()).and_then(|own| own.memento_at(when));
        // A snapshot's id means all of its crawl, however long that took.
        let is_snapshot = self.resource.as_ref().is_some_and(|own| {
            (own.site.id_at(when)).is_some_and(|id| Moment::of(&own.site, when).names(id))
        });
        let [previous, next] = self.steps(chosen)?;
        let values = context! {
            omitted,
            is_snapshot,
            captured => shown.map(|line| in_words(language, line.entry.answer.time)),
            late => !is_snapshot && shown.is_some_and(|line| line.entry.answer.time > when.end()),
            doubt => shown.and_then(|line| Standing::of(&line.entry).doubt_note(language)),
            previous,
            next,
        };
        self.render("banner.html", values)
    }

    pub fn dates(&self) -> Outcome {
        self.render("dates.html", context! { versions => self.versions() })
    }

    pub fn chooser(&self) -> Outcome {
        let mut sites = Vec::new();
        if self.resource.is_none() {
            for site in self.proxy.index.sites()? {
                sites.push(self.site(&site)?);
            }
        }
        let values = context! { versions => self.versions(), sites };
        self.render("choose.html", values)
    }

    /// Through the versions of a pushed address if the archive has it, and else of the page.
    fn steps(&self, chosen: Option<&Url>) -> Outcome<[Option<Value>; 2]> {
        let (index, when) = (&self.proxy.index, self.mode.when());
        let Some(place) = &self.place else {
            return Ok([None, None]);
        };
        let pushed = index.find(&place.bare_address(), None, when)?;
        let pushed = pushed.filter(|own| own.memento_at(when).is_some());
        let Some(subject) = pushed.as_ref().or(self.resource.as_ref()) else {
            return Ok([None, None]);
        };
        let button = |step: Step| {
            let place = (step.url).map_or_else(|| place.clone(), |url| place.moved_to(url));
            context! {
                id => Serde(step.id),
                date => in_words(self.language, step.datetime),
                url => place.page.as_str(),
                address => place.address.as_str(),
            }
        };
        Ok(steps::around(index, subject, chosen, when)?.map(|step| step.map(button)))
    }

    fn versions(&self) -> Value {
        let mementos = self.resource.iter().flat_map(Resource::mementos).rev();
        let listed = mementos.map(|line| Listed::of(self.language, line));
        Serde(listed.collect::<Vec<_>>()).into()
    }

    fn site(&self, site: &Site) -> Result<Value> {
        let mut home = home_of(site)?;
        if let (Some(home), None) = (&mut home, &self.proxy.authority) {
            // The archive answers under either scheme, and this proxy only under one.
            let _ = home.set_scheme("http");
        }
        let dates = (site.ids().iter().rev())
            .map(|id| context! { id => Serde(id), date => in_words(self.language, id.time()) });
        Ok(context! {
            name => site.name().to_string(),
            home => home.as_ref().map_or("", Url::as_str),
            dates => dates.collect::<Vec<_>>(),
        })
    }

    fn render(&self, template: &str, own: Value) -> Outcome {
        let place = self.place.as_ref();
        let date = Some(self.mode.when().end()).filter(|end| *end != Time::MAX);
        let values = context! {
            token => self.proxy.token.as_str(),
            url => place.map_or("", |own| own.page.as_str()),
            address => place.map_or("", |own| own.address.as_str()),
            versions_link => place.map(|own| address_of_versions(&own.page, Some(&own.address))),
            live => self.mode == Mode::Live,
            can_record => self.proxy.recorder.is_some(),
            date => date.map(|date| in_words(self.language, date)),
            day => date.map(|date| date.to_utc().date_naive().to_string()).unwrap_or_default(),
            ..own
        };
        pages::render(self.language, StatusCode::OK, template, values)
    }
}

/// The page that a recording names, or else the site's top page, or where its last crawl began.
fn home_of(site: &Site) -> Result<Option<Url>> {
    let Some(newest) = site.newest() else {
        return Ok(None);
    };
    let top = (newest.hosts.iter().next()).map(|host| format!("http://{host}/"));
    let urls = newest.meta.get(HOME_FACT).into_iter().chain(&top);
    let keys = urls.filter_map(|url| newest.hosts.key_of_recorded(url));
    for key in keys.chain(newest.seeds.iter().cloned()) {
        let lines = Line::of_log(site, &key)?;
        if let Some(line) = lines.iter().rfind(|line| line.entry.stands()) {
            return Ok(line.entry.answer.url.parse().ok());
        }
    }
    Ok(None)
}
