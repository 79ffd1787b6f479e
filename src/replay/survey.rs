//! How one document refers to files: by links, and in what it gives to scripts.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

use crate::address::{Key, without_www};
use crate::document::{self, Change, DRAWN_EXTENSION, Kind, Outline, PDF_JS, Resolver, Usage};
use crate::error::Result;
use crate::format::Entry;
use crate::store::Update;

/// A page that links to more PDFs is a list, not a viewer.
const MOST_VIEWED: usize = 3;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The parts of a page that are for its scripts.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?is)<script.*?</script|\s(?:data-[a-z0-9_-]+|on[a-z]+)=(?:"[^"]*"|'[^']*')"#)
});
static REQUEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:fetch\(|open\(\s*["'](?i:get)["']\s*,)\s*["'`]([^"'`?#]+)"#));
/// The name of a file of a kind that scripts draw.
static DOCUMENT_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r#"[^"'`/\\=<>\n]+{DRAWN_EXTENSION}(?-u:\b)"#)));
static PDF_VIEWER: LazyLock<Regex> = LazyLock::new(|| pattern(PDF_JS));

#[derive(Clone, Copy)]
pub(super) enum Mention<'a> {
    /// An address that a reader opens, by a link or in a frame.
    Opened(&'a str),
    /// An address that the browser loads as a part of a page.
    Loaded(&'a str),
    /// An address in an attribute for scripts, such as `data-src`.
    Deferred(&'a str),
    /// A file name that a script is given.
    Named(&'a str),
    /// A document's file name in JSON.
    Listed(&'a str),
    /// The address of a script that draws PDFs.
    Viewer(&'a str),
    /// The addresses of a script and a PDF that one page has.
    Together(&'a str, &'a str),
}

impl Mention<'_> {
    pub fn hash(self) -> u64 {
        let parts = match self {
            Self::Opened(address) => ["opened", address, ""],
            Self::Loaded(address) => ["loaded", address, ""],
            Self::Deferred(address) => ["deferred", address, ""],
            Self::Named(name) => ["named", name, ""],
            Self::Listed(name) => ["listed", name, ""],
            Self::Viewer(script) => ["viewer", script, ""],
            Self::Together(script, pdf) => ["together", script, pdf],
        };
        super::parts::hash(&parts.join(" "))
    }
}

/// A URL without its scheme and `www.`. A key would not do, as a site's hosts can change.
fn address_of(url: &Url) -> String {
    without_www(&Key::global(url).as_str()["//".len()..]).to_owned()
}

pub(super) fn recorded_address(url: &str) -> Option<String> {
    Url::parse(url).ok().as_ref().map(address_of)
}

pub(super) fn file_name(address: &str) -> String {
    let path = address.split('?').next().unwrap_or_default();
    let path = percent_decode_str(path).decode_utf8_lossy();
    path.rsplit('/').next().unwrap_or_default().to_owned()
}

/// Each address, and whether it is named like a PDF.
pub(super) type Addresses = Resolver<(Arc<str>, bool)>;

/// What one document mentions, by hash.
#[derive(Default)]
pub(super) struct Survey(pub BTreeSet<u64>);

impl Survey {
    pub fn of(update: &Update<'_>, entry: &Entry, addresses: &mut Addresses) -> Result<Self> {
        let (mut survey, answer) = (Self::default(), &entry.answer);
        let Ok(url) = Url::parse(&answer.url) else {
            return Ok(survey);
        };
        let kind = Kind::of(&answer.media_type).unwrap_or(Kind::Text);
        let has_links = matches!(kind, Kind::Html | Kind::Xml | Kind::Css);
        let mut outline = update.fresh.outline(entry)?;
        if outline.as_ref().is_none_or(|own| own.may_name_files) {
            let (bytes, charset) = (
                update.site.read_body(&answer.body)?,
                answer.charset.as_deref(),
            );
            survey.source(&document::decode(&bytes, kind, charset), kind, &url);
            outline = outline
                .or_else(|| has_links.then(|| document::parse(&bytes, kind, charset).outline));
        }
        if let Some(outline) = outline {
            survey.links(&outline, &url, addresses);
        }
        Ok(survey)
    }

    fn source(&mut self, source: &str, kind: Kind, own: &Url) {
        match kind {
            _ if !document::may_name_files(source) => {}
            // Only JSON is read as text.
            Kind::Text => {
                for name in DOCUMENT_NAME.find_iter(source) {
                    self.add(Mention::Listed(&file_name(name.as_str())));
                }
            }
            Kind::Script => self.code(source, own),
            Kind::Html | Kind::Xml | Kind::Css => {
                (CODE.find_iter(source)).for_each(|code| self.code(code.as_str(), own));
            }
        }
    }

    fn add(&mut self, mention: Mention<'_>) {
        self.0.insert(mention.hash());
    }

    fn names(&mut self, text: &str) {
        for name in DOCUMENT_NAME.find_iter(text) {
            self.add(Mention::Named(&file_name(name.as_str())));
        }
    }

    fn code(&mut self, code: &str, own: &Url) {
        self.names(code);
        for request in REQUEST.captures_iter(code) {
            self.add(Mention::Named(&file_name(&request[1])));
        }
        if PDF_VIEWER.is_match(code) {
            self.add(Mention::Viewer(&address_of(own)));
        }
    }

    fn links(&mut self, outline: &Outline, own: &Url, addresses: &mut Addresses) {
        let mut resolve = addresses.within(outline, own, |url| {
            let address = address_of(url);
            let is_pdf = file_name(&address).to_ascii_lowercase().ends_with(".pdf");
            (address.into(), is_pdf)
        });
        let (mut scripts, mut pdfs) = (Vec::new(), BTreeSet::new());
        for splice in &outline.splices {
            let Change::Link {
                reference, usage, ..
            } = splice.change
            else {
                continue;
            };
            let text = &outline.references[reference as usize].text;
            // As in `viewer.html?file=report.pdf`.
            if let (Usage::Frame | Usage::Anchor, Some((path, query))) =
                (usage, text.split_once('?'))
                && (usage == Usage::Frame || path.ends_with(".html"))
            {
                self.names(query);
            }
            // Most links are to pages, and resolving them all is slow.
            let Some((address, is_pdf)) =
                (!text.ends_with(".html")).then(|| resolve(text)).flatten()
            else {
                continue;
            };
            self.add(match usage {
                Usage::Resource | Usage::Script => Mention::Loaded(&address),
                Usage::Guess => Mention::Deferred(&address),
                _ => Mention::Opened(&address),
            });
            if usage == Usage::Script {
                scripts.push(address);
            } else if is_pdf {
                pdfs.insert(address);
            }
        }
        for pdf in pdfs.iter().filter(|_| pdfs.len() <= MOST_VIEWED) {
            self.add(Mention::Together(&address_of(own), pdf));
            for script in &scripts {
                self.add(Mention::Together(script, pdf));
            }
        }
    }
}
