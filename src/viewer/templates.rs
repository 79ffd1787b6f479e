//! Rendering the templates of `viewer-templates/`, and writing data as scripts.
//!
//! Every template but `README.txt` is HTML, and escapes whatever it is given. Scripts are pure ASCII, because a
//! browser decodes one in the encoding of the page that loads it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{LazyLock, OnceLock};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{AutoEscape, Environment, Value, context};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::format::SnapshotId;
use crate::language::Language;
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

type Prepared = OnceLock<Result<Environment<'static>, String>>;

static ENVIRONMENTS: LazyLock<BTreeMap<Language, Prepared>> =
    LazyLock::new(|| Language::all().map(|own| (own, OnceLock::new())).collect());

fn environment(language: Language) -> Result<Environment<'static>, minijinja::Error> {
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
    environment.add_global("language", language.code());
    environment.add_function("say", move |key: &str, values: Kwargs| {
        say(language, key, &values)
    });
    environment.add_filter("day", move |unix| language.day(unix));
    environment.add_filter("moment", move |unix| language.moment(unix));
    environment.add_filter("number", move |count| language.number(count));
    environment.add_function("paragraph", move |key: &str, indent: Option<usize>| {
        paragraph(language, key, indent.unwrap_or_default())
    });
    environment.add_function("underlined", move |key: &str, rule: &str| {
        let heading = language.say(key, &serde_json::Value::Null);
        Value::from_safe_string(format!(
            "{heading}\n{}",
            rule.repeat(heading.chars().count())
        ))
    });
    environment.add_filter("isolated", |text: &str| {
        Value::from_safe_string(format!("<bdi>{}</bdi>", escape(text)))
    });
    environment.add_filter("readable", readable);
    for (name, source) in with_names![
        "README.txt",
        "base.html",
        "bundled-report.html",
        "check/page.html",
        "compare.html",
        "contents.html",
        "cover.html",
        "forwarding.html",
        "go.html",
        "crawler.html",
        "history.html",
        "listing.html",
        "parts.html",
        "report.html",
        "report-items.html",
        "root.html",
        "root/filter.js",
        "serve/banner.html",
        "serve/base.html",
        "serve/choose.html",
        "serve/dates.html",
        "serve/forms.html",
        "serve/missing.html",
        "serve/serve.css",
        "site.html",
        "styles/base.css",
        "timeline.html",
        "to-cover.html",
        "titles.html",
    ] {
        environment.add_template(name, source)?;
    }
    Ok(environment)
}

/// A message as HTML. Only a value that a template wrote as markup stays markup.
fn say(language: Language, key: &str, values: &Kwargs) -> Result<Value, minijinja::Error> {
    if !language.messages().contains_key(key) {
        let why = format!("the catalogue has no message {key}");
        return Err(minijinja::Error::new(
            minijinja::ErrorKind::InvalidOperation,
            why,
        ));
    }
    let literal = |text: &str| escape(text).into_owned();
    let value = |name: &str| match values.peek::<Value>(name).unwrap_or_default() {
        markup if markup.is_safe() => markup.to_string(),
        text => literal(&text.to_string()),
    };
    let html = language.fill(key, values.peek("count")?, literal, value);
    Ok(Value::from_safe_string(html))
}

/// A message as plain text for `README.txt`, whose first line the template has indented.
fn paragraph(language: Language, key: &str, indent: usize) -> Value {
    let text = language.say(key, &serde_json::Value::Null);
    let lines = textwrap::wrap(&text, 80 - indent);
    Value::from_safe_string(lines.join(&format!("\n{:indent$}", "")))
}

fn with_environment(
    language: Language,
    name: &str,
    render: impl FnOnce(&Environment<'static>) -> Result<String, minijinja::Error>,
) -> Result<String> {
    let prepared = ENVIRONMENTS[&language]
        .get_or_init(|| environment(language).map_err(|cause| cause.to_string()));
    let rendered = (prepared.as_ref().map_err(String::clone))
        .and_then(|environment| render(environment).map_err(|cause| format!("{cause:#}")));
    rendered.map_err(|cause| Error::invalid(name, format!("a working template: {cause}")))
}

pub(crate) fn render(language: Language, name: &str, context: Value) -> Result<String> {
    with_environment(language, name, |environment| {
        environment.get_template(name)?.render(context)
    })
}

/// Renders a template that extends `base.html`, for a page that lies directly in `_viewer/`.
pub(crate) fn render_page(source: &str, update: &Update<'_>, context: Value) -> Result<String> {
    let context = Pages::of(update).context("../", context);
    with_environment(update.language, "page", |environment| {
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
        let page = render(self.update.language, template, self.context(&root, context))?;
        self.update.files.write_derived(location, page.as_bytes())
    }

    /// Adds what `base.html` needs. `root` leads from the page to the site's folder.
    fn context(&self, root: &str, own: Value) -> Value {
        let snapshot = self.update.snapshot;
        let host = snapshot.hosts.iter().next();
        let site = host.map_or(snapshot.site.as_str(), |host| host.as_str());
        let bundle_date = self.update.bundled.map(|_| snapshot.id.time().unix());
        context! { root, site, bundle_date, has_search => !snapshot.settings.no_search, ..own }
    }
}

fn escape(text: &str) -> std::borrow::Cow<'_, str> {
    htmlize::escape_all_quotes(text)
}

/// What a snapshot is called: its day, and its time if the one before it has the same day.
pub(super) fn snapshot_name(language: Language, ids: &[SnapshotId], id: SnapshotId) -> String {
    let unix = id.time().unix();
    let previous = ids[..ids.partition_point(|own| *own < id)].last();
    match previous {
        Some(previous) if previous.time().unix() / 86_400 == unix / 86_400 => language.moment(unix),
        _ => language.day(unix),
    }
}

/// A URL with its escaped letters spelled out. Spaces, delimiters and invisible characters stay
/// escaped, so that two URLs never look the same.
pub(super) fn readable(url: &str) -> String {
    let url = &*with_readable_host(url);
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

fn with_readable_host(url: &str) -> std::borrow::Cow<'_, str> {
    let slashes = url.find("//").filter(|start| !url[..*start].contains('/'));
    let start = slashes.map_or(0, |slashes| slashes + 2);
    let host = url[start..].split(['/', ':', '?', '#']).next();
    match host.filter(|host| host.contains("xn--")) {
        Some(host) => (url.replacen(host, &url::quirks::domain_to_unicode(host), 1)).into(),
        None => url.into(),
    }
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
        let page = with_environment(Language::ENGLISH, "test", |it| {
            it.render_str(source, context)
        });
        let escaped = "/a&apos;&quot;&lt;b&gt;&amp;";
        assert_eq!(page.unwrap(), format!("<a title='{escaped}'>{escaped}</a>"));
    }

    #[test]
    fn only_escaped_letters_are_spelled_out() {
        assert_eq!(readable("/caf%C3%A9"), "/café");
        assert_eq!(readable("//xn--bcher-kva.example/a"), "//bücher.example/a");
        for url in [
            "/a//xn--bcher-kva",
            "/a%2Fb",
            "/%E2%80%AEfdp.exe",
            "/%FF",
            "/caf%C3%A9%20x",
        ] {
            assert_eq!(readable(url), url);
        }
    }

    #[test]
    fn a_second_snapshot_in_a_day_is_named_with_its_time() {
        let ids = ["1614591000", "1614600000"].map(|id| id.parse().unwrap());
        assert_eq!(
            snapshot_name(Language::ENGLISH, &ids, ids[0]),
            "1 March 2021"
        );
        assert_eq!(
            snapshot_name(Language::ENGLISH, &ids, ids[1]),
            "1 March 2021, 12:00 UTC"
        );
    }

    #[test]
    fn scripts_are_ascii() {
        assert_eq!(json(&"é\u{2028}😀"), r#""\u00e9\u2028\ud83d\ude00""#);
    }
}
