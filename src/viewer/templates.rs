//! Rendering the templates of `viewer-templates/`, and writing data as scripts.
//!
//! Every template is HTML and escapes whatever it is given. Scripts are pure ASCII, because a
//! browser decodes one in the encoding of the page that loads it.

use std::fmt::Write;
use std::sync::LazyLock;

use chrono::Datelike;
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, Value, context};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::format::{SnapshotId, Time};
use crate::store::Update;

/// The text of some files of `viewer-templates/`, one after the other.
macro_rules! embedded {
    ($($name:expr),* $(,)?) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/viewer-templates/", $name))),*)
    };
}
pub(crate) use embedded;

/// Each file's name and text.
macro_rules! with_names {
    ($($name:literal),* $(,)?) => { [$(($name, embedded!($name))),*] };
}

static ENVIRONMENT: LazyLock<Result<Environment<'static>, String>> =
    LazyLock::new(|| environment().map_err(|cause| cause.to_string()));

fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    environment.set_syntax(syntax.trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_formatter(|out, state, value| match value.as_str() {
        // The stock formatter also escapes `/`, which would double the size of a list of URLs,
        // and keep people from finding one in a page's source.
        Some(text) if !value.is_safe() => Ok(out.write_str(&escape(text))?),
        _ => minijinja::escape_formatter(out, state, value),
    });
    environment.add_filter("day", day);
    environment.add_filter("before", before);
    environment.add_filter("moment", moment);
    environment.add_filter("number", number);
    environment.add_filter("readable", readable);
    environment.add_filter("counted", |count: u64, one: &str, many: &str| {
        format!("{} {}", number(count), if count == 1 { one } else { many })
    });
    for (name, source) in with_names![
        "base.html",
        "compare.html",
        "contents.html",
        "cover.html",
        "go.html",
        "crawler.html",
        "history.html",
        "listing.html",
        "parts.html",
        "report.html",
        "report-items.html",
        "root.html",
        "serve/banner.html",
        "serve/base.html",
        "serve/choose.html",
        "serve/forms.html",
        "serve/missing.html",
        "serve/serve.css",
        "site.html",
        "styles/base.css",
        "timeline.html",
    ] {
        environment.add_template(name, source)?;
    }
    Ok(environment)
}

fn with_environment(
    name: &str,
    render: impl FnOnce(&Environment<'static>) -> Result<String, minijinja::Error>,
) -> Result<String> {
    let rendered = (ENVIRONMENT.as_ref().map_err(String::clone))
        .and_then(|environment| render(environment).map_err(|cause| format!("{cause:#}")));
    rendered.map_err(|cause| Error::invalid(name, format!("a working template: {cause}")))
}

pub(crate) fn render(name: &str, context: Value) -> Result<String> {
    with_environment(name, |environment| {
        environment.get_template(name)?.render(context)
    })
}

/// Renders a template that extends `base.html`, for a page that lies directly in `_viewer/`.
pub(crate) fn render_page(source: &str, update: &Update<'_>, context: Value) -> Result<String> {
    let context = Pages::of(update).context("../", context);
    with_environment("page", |environment| {
        environment.render_str(source, context)
    })
}

/// Writes the pages of one site.
pub(super) struct Pages<'a> {
    update: &'a Update<'a>,
}

impl<'a> Pages<'a> {
    pub fn of(update: &'a Update<'a>) -> Self {
        Self { update }
    }

    pub fn write(&self, location: &str, template: &str, context: Value) -> Result<()> {
        let root = "../".repeat(location.matches('/').count());
        let page = render(template, self.context(&root, context))?;
        self.update.files.write_derived(location, page.as_bytes())
    }

    /// Adds what `base.html` needs. `root` leads from the page to the site's folder.
    fn context(&self, root: &str, own: Value) -> Value {
        let snapshot = self.update.snapshot;
        let host = snapshot.hosts.iter().next();
        let site = host.map_or(snapshot.site.as_str(), |host| host.as_str());
        context! { root, site, has_search => !snapshot.settings.no_search, ..own }
    }
}

fn escape(text: &str) -> std::borrow::Cow<'_, str> {
    htmlize::escape_all_quotes(text)
}

/// A Unix time as `1 March 2021`.
fn day(unix: i64) -> String {
    let date = Time::from_unix(unix).unwrap_or(Time::MIN).to_utc();
    let month = date.format("%B");
    format!("{} {month} {}", date.day(), date.year())
}

/// A Unix time as `1 March 2021, 09:30 UTC`.
fn moment(unix: i64) -> String {
    let (hours, minutes) = (unix / 3600 % 24, unix / 60 % 60);
    format!("{}, {hours:02}:{minutes:02} UTC", day(unix))
}

/// What a snapshot is called: its day, and its time if the one before it has the same day.
pub(super) fn snapshot_name(ids: &[SnapshotId], id: SnapshotId) -> String {
    let unix = id.time().unix();
    let previous = ids[..ids.partition_point(|own| *own < id)].last();
    match previous {
        Some(previous) if previous.time().unix() / 86_400 == unix / 86_400 => moment(unix),
        _ => day(unix),
    }
}

/// A snapshot's name without the year or month that follow in `later`: `1` before `8 March 2021`.
fn before(name: &str, later: &str) -> String {
    let words = |name| str::split(name, ' ').collect::<Vec<_>>();
    match (&words(name)[..], &words(later)[..]) {
        ([day, rest @ ..], [_, same @ ..]) if rest.len() == 2 && rest == same => (*day).to_owned(),
        ([day, month, year], [_, _, same]) if year == same => format!("{day} {month}"),
        _ => name.to_owned(),
    }
}

fn number(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", number(thousands), count % 1000),
    }
}

/// A URL with its escaped letters spelled out. Spaces, delimiters and invisible characters stay
/// escaped, so that two URLs never look the same.
pub(super) fn readable(url: &str) -> String {
    if !url.contains('%') {
        return url.to_owned();
    }
    let spelled = percent_decode_str(url).decode_utf8().ok();
    let is_plain = |text: &str| {
        let letters = text.chars().filter(|c| !c.is_ascii());
        let escapes = letters.clone().map(char::len_utf8).sum::<usize>();
        escapes == url.matches('%').count() && letters.clone().all(char::is_alphanumeric)
    };
    (spelled
        .filter(|text| is_plain(text))
        .as_deref()
        .unwrap_or(url))
    .to_owned()
}

/// Text as the value of a query parameter.
pub(super) fn parameter(text: &str) -> String {
    const ESCAPED: &AsciiSet = &(NON_ALPHANUMERIC.remove(b'/').remove(b':'))
        .remove(b'.')
        .remove(b'-')
        .remove(b'_');
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// JSON in ASCII, which is also a JavaScript expression.
pub(crate) fn json(value: &impl Serialize) -> String {
    // Only a map whose keys are not strings could fail, and the viewer has none.
    let json = serde_json::to_string(value).unwrap_or_default();
    if json.is_ascii() {
        return json;
    }
    let mut ascii = String::with_capacity(json.len());
    for run in json
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii() == b.is_ascii())
    {
        let run = str::from_utf8(run).unwrap_or_default();
        if run.is_ascii() {
            ascii.push_str(run);
            continue;
        }
        for unit in run.encode_utf16() {
            let _ = write!(ascii, "\\u{unit:04x}");
        }
    }
    ascii
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_a_template_is_given_stays_text() {
        let source = "<a title='{{ text }}'>{{ text|readable }}</a>";
        let context = context! { text => "/a'\"<b>&" };
        let page = with_environment("test", |it| it.render_str(source, context));
        let escaped = "/a&apos;&quot;&lt;b&gt;&amp;";
        assert_eq!(page.unwrap(), format!("<a title='{escaped}'>{escaped}</a>"));
    }

    #[test]
    fn only_escaped_letters_are_spelled_out() {
        assert_eq!(readable("/caf%C3%A9"), "/café");
        for url in ["/a%2Fb", "/%E2%80%AEfdp.exe", "/%FF", "/caf%C3%A9%20x"] {
            assert_eq!(readable(url), url);
        }
    }

    #[test]
    fn a_second_snapshot_in_a_day_is_named_with_its_time() {
        let ids = ["1614591000", "1614600000"].map(|id| id.parse().unwrap());
        assert_eq!(snapshot_name(&ids, ids[0]), "1 March 2021");
        assert_eq!(snapshot_name(&ids, ids[1]), "1 March 2021, 12:00 UTC");
    }

    #[test]
    fn a_period_names_its_month_and_year_once() {
        for (later, short) in [
            ("8 March 2021", "1"),
            ("1 May 2021", "1 March"),
            ("8 March 2022", "1 March 2021"),
            ("1 March 2021, 12:00 UTC", "1 March 2021"),
        ] {
            assert_eq!(before("1 March 2021", later), short);
        }
    }

    #[test]
    fn scripts_are_ascii() {
        assert_eq!(json(&"é\u{2028}😀"), r#""\u00e9\u2028\ud83d\ude00""#);
        assert_eq!(number(1_234_005), "1,234,005");
    }
}
