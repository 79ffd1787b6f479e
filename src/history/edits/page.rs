//! One version of a page, as lines that can be held against other versions and other pages.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::{HashMap, HashSet};
use url::Url;

use super::stamps::unstamped;
use super::targets::Destination;
use super::words::clip;
use crate::address::{Hosts, Key};
use crate::document::{self, Blocks, Kind, Lines, Position, Region, Target};
use crate::error::Result;
use crate::format::Entry;
use crate::store::Site;

/// What sites put between a page's name and their own in a title.
const TITLE_JOINTS: [&str; 8] = ["|", "-", "–", "—", "·", "•", "::", "»"];
const LONGEST_ADDRESS: usize = 300;
const MOST_WORDS_IN_A_CAPTION: usize = 8;

pub(super) struct Page {
    /// The page's own, and then the parts of the title.
    pub blocks: Blocks,
    /// One for each of the blocks' targets.
    pub destinations: Vec<Destination>,
    /// By line. Few have one.
    pub stamps: HashMap<usize, u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    pub position: Position,
    pub destinations: &'a [Destination],
    /// Equal for lines with the same stamp around the same words, in the same place.
    pub stamp: Option<u64>,
}

/// Some of a page's lines.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub page: &'a Page,
    /// By line, a mark, and the mark of those that it has. With none, it has all.
    pub choice: Option<(&'a [bool], bool)>,
}

impl<'a> Part<'a> {
    pub fn lines(self) -> impl Iterator<Item = Line<'a>> {
        let has = move |at: &usize| (self.choice).is_none_or(|(marks, own)| marks[*at] == own);
        ((0..self.page.blocks.len()).filter(has)).map(move |at| self.page.line(at))
    }
}

pub(super) fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) fn read_blocks(site: &Site, entry: &Entry) -> Result<Blocks> {
    let answer = &entry.answer;
    let (bytes, charset) = (site.read_body(&answer.body)?, answer.charset.as_deref());
    let kind = Kind::of(&answer.media_type).unwrap_or(Kind::Html);
    Ok(document::blocks(&document::decode(&bytes, kind, charset)))
}

impl Page {
    pub fn of<'a>(
        mut blocks: Blocks,
        entry: &Entry,
        hosts: &Hosts,
        renamed: impl Fn(&Key) -> Option<&'a Key>,
    ) -> Self {
        let own = Url::parse(&entry.answer.url).ok();
        let base =
            (own.as_ref().zip(blocks.base.take())).and_then(|(own, base)| own.join(&base).ok());
        let base = base.or(own);
        let title = blocks.title.take().unwrap_or_default();
        let words: Vec<&str> = title.split_whitespace().collect();
        let parts = words.split(|word| TITLE_JOINTS.contains(word));
        let is_joined = words.iter().any(|word| TITLE_JOINTS.contains(word));
        let position = Position {
            region: match is_joined {
                true => Region::Frame,
                false => Region::Main,
            },
            place: Line::TITLE,
            ..Position::default()
        };
        for part in parts.filter(|part| !part.is_empty()) {
            blocks.push(&part.join(" "), position, 0);
        }
        let resolve = |target| Destination::of(target, base.as_ref(), hosts, &renamed);
        let destinations = Vec::from_iter(blocks.targets.iter().map(resolve));
        let stamps = blocks.iter().enumerate().filter_map(|(at, block)| {
            let rest = unstamped(&block, entry.answer.time)?;
            let links = Vec::from_iter(destinations[block.targets].iter().map(|it| &it.identity));
            let Position {
                is_hidden, place, ..
            } = block.position;
            Some((at, fingerprint((rest, links, is_hidden, place))))
        });
        Self {
            stamps: stamps.collect(),
            blocks,
            destinations,
        }
    }

    pub fn line(&self, at: usize) -> Line<'_> {
        let block = self.blocks.get(at);
        Line {
            text: block.text,
            position: block.position,
            destinations: &self.destinations[block.targets],
            stamp: self.stamps.get(&at).copied(),
        }
    }

    pub fn whole(&self) -> Part<'_> {
        Part {
            page: self,
            choice: None,
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.whole().lines()
    }
}

impl<'a> Line<'a> {
    /// The place of the title's parts.
    pub const TITLE: u64 = 1;

    /// Equal for lines that say, show and lead to the same, in the same place.
    pub fn identity(self) -> u64 {
        let Position {
            is_hidden, place, ..
        } = self.position;
        fingerprint((self.text, place, is_hidden, Vec::from_iter(self.leads())))
    }

    pub fn leads(self) -> impl Iterator<Item = &'a str> {
        self.destinations.iter().map(|it| &*it.identity)
    }

    pub fn has_link(self) -> bool {
        (self.destinations.iter()).any(|it| it.target == Target::Link)
    }

    /// Whether it is short enough to be made of a template's labels, such as "Posted by".
    pub fn is_caption(self) -> bool {
        let mut words = self.text.split(' ');
        words.nth(MOST_WORDS_IN_A_CAPTION).is_none()
    }

    /// Its runs of letters, and of digits.
    pub fn terms(self) -> impl Iterator<Item = &'a str> {
        let mut rest = self.text;
        std::iter::from_fn(move || {
            rest = &rest[rest.find(char::is_alphanumeric)?..];
            let is_number = rest.starts_with(char::is_numeric);
            let end = rest.find(|it: char| !it.is_alphanumeric() || it.is_numeric() != is_number);
            let (term, after) = rest.split_at(end.unwrap_or(rest.len()));
            rest = after;
            Some(term)
        })
    }
}

/// The lines as text to compare word by word. An address is spelled out where it differs from
/// those in `others`, the other version's lines.
pub(super) fn spell(part: Part<'_>, others: Part<'_>) -> Lines {
    // A text is hashed once, since one block of a source listing may hold thousands of links.
    let leading = part.lines().filter(|line| !line.destinations.is_empty());
    let mut leads_by_text: HashMap<&str, Option<HashSet<&str>>> =
        leading.map(|line| (line.text, None)).collect();
    for line in others.lines() {
        if let Some(own) = leads_by_text.get_mut(line.text) {
            own.get_or_insert_default().extend(line.leads());
        }
    }
    let leads: HashSet<&str> = others.lines().flat_map(Line::leads).collect();
    let mut lines = Lines::default();
    let add = |(count, bytes), line: Line<'_>| (count + 1, bytes + line.text.len() + 1);
    let (count, bytes) = part.lines().fold((0, 0), add);
    lines.reserve(count, bytes + bytes / 16);
    let is_title = |line: &Line<'_>| line.position.place == Line::TITLE;
    let body = part.lines().filter(|line| !is_title(line));
    for line in part.lines().filter(is_title).chain(body) {
        let mut spelled = Cow::Borrowed(if line.position.is_hidden {
            "⟨hidden⟩"
        } else {
            ""
        });
        append(&mut spelled, line.text.into());
        let known = (!line.destinations.is_empty()).then(|| leads_by_text[line.text].as_ref());
        let known = known.flatten().unwrap_or(&leads);
        for destination in line.destinations {
            if !known.contains(&*destination.identity) {
                let address = clip(&destination.address, LONGEST_ADDRESS);
                let label = match destination.target {
                    Target::Link => "⟨link⟩",
                    Target::Image => "⟨image⟩",
                };
                append(&mut spelled, format!("{label} {address}").into());
            }
        }
        if !spelled.is_empty() {
            lines.push(&spelled);
        }
    }
    lines
}

/// With a space between, if both are something.
fn append<'a>(text: &mut Cow<'a, str>, more: Cow<'a, str>) {
    if text.is_empty() {
        *text = more;
    } else if !more.is_empty() {
        text.to_mut().extend([" ", &more]);
    }
}
