//! One version of a page, as lines that can be held against other versions and other pages.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::stamps::unstamped;
use super::targets::Destination;
use super::words::clip;
use crate::address::{Hosts, Key};
use crate::document::{self, Block, Blocks, Kind, Region, Target};
use crate::error::Result;
use crate::format::Entry;
use crate::store::Site;

/// What sites put between a page's name and their own in a title.
const TITLE_JOINTS: [&str; 8] = ["|", "-", "–", "—", "·", "•", "::", "»"];
const LONGEST_ADDRESS: usize = 300;
const MOST_WORDS_IN_A_CAPTION: usize = 8;

pub(super) struct Page {
    /// The blocks, and then the parts of the title.
    pub lines: Vec<Line>,
    pub containers: Vec<Range<usize>>,
}

pub(super) struct Line {
    pub block: Block,
    pub destinations: Vec<Destination>,
    /// Equal for lines with the same stamp around the same words, in the same place.
    pub stamp: Option<u64>,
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
        blocks: Blocks,
        entry: &Entry,
        hosts: &Hosts,
        renamed: impl Fn(&Key) -> Option<&'a Key>,
    ) -> Self {
        let own = Url::parse(&entry.answer.url).ok();
        let base = (own.as_ref().zip(blocks.base)).and_then(|(own, base)| own.join(&base).ok());
        let base = base.or(own);
        let title = blocks.title.unwrap_or_default();
        let words: Vec<&str> = title.split_whitespace().collect();
        let parts = words.split(|word| TITLE_JOINTS.contains(word));
        let is_joined = words.iter().any(|word| TITLE_JOINTS.contains(word));
        let title = parts.filter(|part| !part.is_empty()).map(|part| Block {
            text: part.join(" "),
            region: match is_joined {
                true => Region::Frame,
                false => Region::Main,
            },
            place: Line::TITLE,
            ..Block::default()
        });
        let line = |block: Block| {
            let resolve = |target| Destination::of(target, base.as_ref(), hosts, &renamed);
            let destinations: Vec<_> = block.targets.iter().map(resolve).collect();
            let stamp = unstamped(&block, entry.answer.time).map(|rest| {
                let links = Vec::from_iter(destinations.iter().map(|it| &it.identity));
                fingerprint((rest, links, block.is_hidden, block.place))
            });
            Line {
                block,
                destinations,
                stamp,
            }
        };
        Self {
            lines: blocks.list.into_iter().chain(title).map(line).collect(),
            containers: blocks.containers,
        }
    }
}

impl Line {
    /// The place of the title's parts.
    pub const TITLE: u64 = 1;

    /// Equal for lines that say, show and lead to the same, in the same place.
    pub fn identity(&self) -> u64 {
        let Block { text, place, .. } = &self.block;
        fingerprint((
            text,
            place,
            self.block.is_hidden,
            Vec::from_iter(self.leads()),
        ))
    }

    pub fn leads(&self) -> impl Iterator<Item = &str> {
        self.destinations.iter().map(|it| &*it.identity)
    }

    pub fn has_link(&self) -> bool {
        (self.destinations.iter()).any(|it| it.target == Target::Link)
    }

    /// Whether it is short enough to be made of a template's labels, such as "Posted by".
    pub fn is_caption(&self) -> bool {
        let mut words = self.block.text.split(' ');
        words.nth(MOST_WORDS_IN_A_CAPTION).is_none()
    }

    /// Its runs of letters, and of digits.
    pub fn terms(&self) -> Vec<&str> {
        let (mut terms, mut rest) = (Vec::new(), &*self.block.text);
        while let Some(start) = rest.find(char::is_alphanumeric) {
            rest = &rest[start..];
            let is_number = rest.starts_with(char::is_numeric);
            let end = rest.find(|it: char| !it.is_alphanumeric() || it.is_numeric() != is_number);
            let (term, after) = rest.split_at(end.unwrap_or(rest.len()));
            terms.push(term);
            rest = after;
        }
        terms
    }
}

/// The lines as text to compare word by word. An address is spelled out where it differs from
/// those in `others`, the other version's lines.
pub(super) fn spell(lines: &[&Line], others: &[&Line]) -> Vec<String> {
    // A text is hashed once, since one block of a source listing may hold thousands of links.
    let mut leads_by_text: HashMap<&str, HashSet<&str>> = HashMap::default();
    for line in others {
        let own = leads_by_text.entry(&line.block.text).or_default();
        own.extend(line.leads());
    }
    let leads: HashSet<&str> = others.iter().flat_map(|line| line.leads()).collect();
    let spelled = |line: &&Line| {
        let text = &*line.block.text;
        let mut parts = Vec::from_iter(line.block.is_hidden.then(|| "⟨hidden⟩".to_owned()));
        parts.extend((!text.is_empty()).then(|| text.to_owned()));
        let known = leads_by_text.get(text).unwrap_or(&leads);
        for destination in &line.destinations {
            let lead = &*destination.identity;
            if !known.contains(lead) {
                let address = clip(&destination.address, LONGEST_ADDRESS);
                parts.push(match destination.target {
                    Target::Link => format!("⟨link⟩ {address}"),
                    Target::Image => format!("⟨image⟩ {address}"),
                });
            }
        }
        parts.join(" ")
    };
    let (title, body): (Vec<&Line>, Vec<&Line>) =
        (lines.iter()).partition(|line| line.block.place == Line::TITLE);
    let lines = title.iter().chain(&body).map(spelled);
    lines.filter(|line| !line.is_empty()).collect()
}
