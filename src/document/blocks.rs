//! A page as a reader meets it: blocks of text, each with its links and images, whether it is
//! hidden, and where in the page's structure it stands.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use indexmap::IndexSet;

use super::LARGE;
use super::lines::Lines;
use super::markup::{Markup, markup_at, raw_text_length};
use super::microsyntax::refresh_target;
use super::structure::{Region, ends_open, hides, is_container, is_void};
use super::tag::{Name, Tag, name_length};
use super::text::{VisibleText, is_block};

/// Browsers too stop nesting at some depth.
const DEEPEST: usize = 256;

/// A table may have millions of cells, so a block takes 16 bytes besides its text.
#[derive(Default)]
pub(crate) struct Blocks {
    /// The address in the first `<base>`.
    pub base: Option<String>,
    pub title: Option<String>,
    /// Those of all blocks, not yet resolved.
    pub targets: Vec<(Target, String)>,
    texts: Lines,
    records: Vec<Record>,
    positions: IndexSet<Position, foldhash::fast::RandomState>,
    /// For each container, the blocks in it. The first is the whole page.
    containers: Vec<Range<u32>>,
}

#[derive(PartialEq)]
struct Record {
    targets_end: u32,
    position: u32,
    container: u32,
}

/// Where in a page a block stands.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub is_hidden: bool,
    pub is_heading: bool,
    pub region: Region,
    /// Equal for blocks that have the same elements around them, on any page.
    pub place: u64,
}

pub(crate) struct Block<'a> {
    pub text: &'a str,
    /// A range of [`Blocks::targets`].
    pub targets: Range<usize>,
    pub position: Position,
}

impl Blocks {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn get(&self, number: usize) -> Block<'_> {
        let record = &self.records[number];
        let before = number.checked_sub(1).map(|before| &self.records[before]);
        Block {
            text: self.texts.get(number),
            targets: before.map_or(0, |it| it.targets_end as usize)..record.targets_end as usize,
            position: self.positions[record.position as usize],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Block<'_>> {
        (0..self.len()).map(|number| self.get(number))
    }

    /// The blocks that were in the source.
    pub fn whole(&self) -> Range<usize> {
        0..self.containers[0].end as usize
    }

    /// The blocks in the innermost container of this one.
    pub fn container_of(&self, number: usize) -> Range<usize> {
        let blocks = &self.containers[self.records[number].container as usize];
        blocks.start as usize..blocks.end as usize
    }

    /// Adds a block that has the targets that no block has yet.
    pub fn push(&mut self, text: &str, position: Position, container: u32) {
        self.texts.push(text);
        self.records.push(Record {
            targets_end: self.targets.len() as u32,
            position: self.positions.insert_full(position).0 as u32,
            container,
        });
    }
}

impl PartialEq for Blocks {
    fn eq(&self, other: &Self) -> bool {
        (&self.base, &self.title, &self.targets) == (&other.base, &other.title, &other.targets)
            && (&self.texts, &self.records) == (&other.texts, &other.records)
            && self.positions.as_slice() == other.positions.as_slice()
            && self.containers == other.containers
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Link,
    /// Or anything else that is shown in the page, such as a film or a frame.
    Image,
}

pub(crate) fn blocks(source: &str) -> Blocks {
    let mut walk = Walk::default();
    walk.page.containers.push(0..0);
    if source.len() > LARGE {
        // Most blocks have two tags.
        let blocks = memchr::memchr_iter(b'<', source.as_bytes()).count() / 2 + 64;
        walk.page.texts.reserve(blocks, source.len() + 1024);
        walk.page.records.reserve(blocks);
    }
    let mut rest = source;
    while !rest.is_empty() {
        let length = memchr::memchr(b'<', rest.as_bytes()).unwrap_or(rest.len());
        walk.push_text(&rest[..length]);
        rest = &rest[length..];
        let Some((markup, mut length)) = (!rest.is_empty()).then(|| markup_at(rest)).flatten()
        else {
            break;
        };
        match markup {
            Markup::StartTag => length += walk.start(&Tag::new(rest, 0..length), &rest[length..]),
            Markup::EndTag => {
                let inside = &rest.as_bytes()["</".len()..];
                walk.end(Name::new(&inside[..name_length(inside)]));
            }
            Markup::Text => walk.push_text("<"),
            Markup::Comment | Markup::Ignored => {}
        }
        rest = &rest[length..];
    }
    walk.finish()
}

/// What holds for all that is in an element.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    position: Position,
    container: u32,
}

struct Open {
    name: Name,
    /// Its start and end part one block from the next.
    breaks: bool,
    outside: Surroundings,
}

#[derive(Default)]
struct Walk {
    page: Blocks,
    open: Vec<Open>,
    here: Surroundings,
    text: VisibleText,
    targets: Vec<(Target, String)>,
    /// The address of the open anchor, and whether the block being read has it yet.
    anchor: Option<(String, bool)>,
}

impl Walk {
    fn push_text(&mut self, text: &str) {
        self.text.push_escaped(text);
        if self.anchor.is_some() && !text.trim_ascii().is_empty() {
            self.take_anchor();
        }
    }

    fn take_anchor(&mut self) {
        if let Some((address, is_taken @ false)) = &mut self.anchor {
            self.targets.push((Target::Link, address.clone()));
            *is_taken = true;
        }
    }

    /// Returns how much of what follows the tag it has read too.
    fn start(&mut self, tag: &Tag<'_>, after: &str) -> usize {
        let name = tag.name.as_bytes();
        if matches!(name, b"html" | b"head" | b"body") {
            return 0;
        }
        while (self.open.last()).is_some_and(|open| ends_open(name, open.name.as_bytes())) {
            self.close();
        }
        let is_hidden = hides(tag);
        let breaks = is_block(&tag.name) || (is_hidden && !is_void(name));
        if breaks {
            self.end_block();
        }
        self.note_targets(tag, is_hidden);
        let is_foreign_and_empty =
            tag.source[tag.range.clone()].ends_with("/>") && !is_block(&tag.name) && name != b"a";
        if is_void(name) || is_foreign_and_empty {
            return 0;
        }
        if matches!(
            name,
            b"script" | b"style" | b"title" | b"iframe" | b"noembed" | b"template"
        ) && tag.attribute("shadowrootmode").is_none()
        {
            let length = raw_text_length(after.as_bytes(), name);
            let is_in_svg = || self.open.iter().any(|open| open.name.as_bytes() == b"svg");
            if name == b"title" && self.page.title.is_none() && !is_in_svg() {
                let mut title = VisibleText::default();
                title.push_escaped(&after[..length]);
                self.page.title = Some(title.finish());
            }
            return length;
        }
        if self.open.len() < DEEPEST {
            self.enter(tag, breaks, is_hidden);
        }
        0
    }

    fn note_targets(&mut self, tag: &Tag<'_>, is_hidden: bool) {
        let value = |name| Some(tag.value_of(name)?.trim().to_owned());
        let (target, address) = match tag.name.as_bytes() {
            b"a" => return self.anchor = value("href").map(|address| (address, false)),
            b"base" => return self.page.base = self.page.base.take().or(value("href")),
            _ if is_hidden => return,
            b"area" => (Target::Link, value("href")),
            b"form" => (Target::Link, value("action")),
            b"meta" if tag.has_value("http-equiv", "refresh") => {
                let content = value("content").unwrap_or_default();
                let address = content[refresh_target(&content)].to_owned();
                (Target::Link, Some(address).filter(|it| !it.is_empty()))
            }
            b"img" | b"iframe" | b"embed" | b"video" | b"audio" | b"source" | b"object" => {
                let mut names = ["data-src", "src", "data", "srcset"].into_iter();
                (Target::Image, names.find_map(value))
            }
            b"input" if tag.has_value("type", "submit") => {
                return self.text.push(&value("value").unwrap_or_default());
            }
            b"svg" => (Target::Image, None),
            _ => return,
        };
        self.take_anchor();
        self.targets.extend(address.map(|it| (target, it)));
    }

    fn enter(&mut self, tag: &Tag<'_>, breaks: bool, is_hidden: bool) {
        let (name, outside) = (tag.name, self.here);
        let here = &mut self.here.position;
        here.is_hidden |= is_hidden;
        here.is_heading |= matches!(name.as_bytes(), [b'h', b'1'..=b'6']);
        if is_block(&name) {
            let mut place = DefaultHasher::new();
            (here.place, name.as_bytes()).hash(&mut place);
            if is_container(name.as_bytes()) {
                // Later classes, and numbers, tend to name the page and not the place.
                let label = tag.value_of("class").or_else(|| tag.value_of("id"));
                let first = label.as_deref().and_then(|it| it.split_whitespace().next());
                let letters = first.unwrap_or_default().bytes();
                (letters.take_while(|it| !it.is_ascii_digit())).for_each(|it| place.write_u8(it));
                self.here.container = self.page.containers.len() as u32;
                self.page.containers.push(self.page.len() as u32..0);
            }
            here.place = place.finish();
            here.region = here.region.within(tag);
        }
        self.open.push(Open {
            name,
            breaks,
            outside,
        });
    }

    fn end(&mut self, name: Name) {
        if name.as_bytes() == b"a" {
            self.anchor = None;
        }
        let mut open = self.open.iter();
        match open.rposition(|open| open.name.as_bytes() == name.as_bytes()) {
            // The end of an inline element closes no block that is still open in it.
            Some(at) if !is_block(&name) && !self.open[at].breaks => {
                let holds_block = self.open[at..].iter().any(|open| open.breaks);
                self.open
                    .truncate(if holds_block { self.open.len() } else { at });
            }
            Some(at) => (at..self.open.len()).for_each(|_| self.close()),
            None if is_block(&name) => self.end_block(),
            None => {}
        }
    }

    fn close(&mut self) {
        let Some(open) = self.open.pop() else { return };
        if open.breaks {
            self.end_block();
        }
        if open.outside.container != self.here.container {
            self.page.containers[self.here.container as usize].end = self.page.len() as u32;
        }
        self.here = open.outside;
    }

    fn end_block(&mut self) {
        let (text, targets, here) = (self.text.as_str(), &mut self.targets, self.here.position);
        if let Some((_, is_taken)) = &mut self.anchor {
            *is_taken = false;
        }
        // Hidden sentences may be a click away. A hidden token or pixel is for no reader.
        let is_token = || !text.contains(' ') && text.contains(|it: char| it.is_ascii_digit());
        let is_unread = match here.is_hidden {
            true => text.is_empty() || is_token(),
            false => text.is_empty() && targets.is_empty(),
        };
        if !is_unread {
            self.page.targets.append(targets);
            self.page.push(text, here, self.here.container);
        }
        targets.clear();
        self.text.clear();
    }

    fn finish(mut self) -> Blocks {
        (0..self.open.len()).for_each(|_| self.close());
        self.end_block();
        let mut page = self.page;
        page.containers[0].end = page.len() as u32;
        if page.positions.iter().any(|it| it.region == Region::Main) {
            let framed = |mut position: Position| {
                if position.region == Region::Unmarked {
                    position.region = Region::Frame;
                }
                position
            };
            let positions = std::mem::take(&mut page.positions).into_iter().map(framed);
            let numbers = Vec::from_iter(positions.map(|it| page.positions.insert_full(it).0));
            for record in &mut page.records {
                record.position = numbers[record.position as usize] as u32;
            }
        }
        page
    }
}
