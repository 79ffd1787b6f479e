//! A page as a reader meets it: blocks of text, each with its links and images, whether it is
//! hidden, and where in the page's structure it stands.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::markup::{Markup, markup_at, raw_text_length};
use super::microsyntax::refresh_target;
use super::structure::{Region, ends_open, hides, is_container, is_void};
use super::tag::{Name, Tag, name_length};
use super::text::{VisibleText, is_block};

/// Browsers too stop nesting at some depth.
const DEEPEST: usize = 256;

#[derive(Default, PartialEq)]
pub(crate) struct Blocks {
    /// The address in the first `<base>`.
    pub base: Option<String>,
    pub title: Option<String>,
    pub list: Vec<Block>,
    /// For each container, the blocks in it. The first is the whole page.
    pub containers: Vec<Range<usize>>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Block {
    pub text: String,
    /// Not yet resolved.
    pub targets: Vec<(Target, String)>,
    pub is_hidden: bool,
    pub is_heading: bool,
    pub region: Region,
    /// Equal for blocks that have the same elements around them, on any page.
    pub place: u64,
    /// The innermost of [`Blocks::containers`] that holds it.
    pub container: usize,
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
    is_hidden: bool,
    is_heading: bool,
    region: Region,
    place: u64,
    container: usize,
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
        let breaks = is_block(tag.name) || (is_hidden && !is_void(name));
        if breaks {
            self.end_block();
        }
        self.note_targets(tag, is_hidden);
        let is_foreign_and_empty =
            tag.source[tag.range.clone()].ends_with("/>") && !is_block(tag.name) && name != b"a";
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
        let here = &mut self.here;
        here.is_hidden |= is_hidden;
        here.is_heading |= matches!(name.as_bytes(), [b'h', b'1'..=b'6']);
        if is_block(name) {
            let mut place = DefaultHasher::new();
            (here.place, name.as_bytes()).hash(&mut place);
            if is_container(name.as_bytes()) {
                // Later classes, and numbers, tend to name the page and not the place.
                let label = tag.value_of("class").or_else(|| tag.value_of("id"));
                let first = label.as_deref().and_then(|it| it.split_whitespace().next());
                let letters = first.unwrap_or_default().bytes();
                (letters.take_while(|it| !it.is_ascii_digit())).for_each(|it| place.write_u8(it));
                here.container = self.page.containers.len();
                self.page.containers.push(self.page.list.len()..0);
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
            Some(at) if !is_block(name) && !self.open[at].breaks => {
                let holds_block = self.open[at..].iter().any(|open| open.breaks);
                self.open
                    .truncate(if holds_block { self.open.len() } else { at });
            }
            Some(at) => (at..self.open.len()).for_each(|_| self.close()),
            None if is_block(name) => self.end_block(),
            None => {}
        }
    }

    fn close(&mut self) {
        let Some(open) = self.open.pop() else { return };
        if open.breaks {
            self.end_block();
        }
        if open.outside.container != self.here.container {
            self.page.containers[self.here.container].end = self.page.list.len();
        }
        self.here = open.outside;
    }

    fn end_block(&mut self) {
        let text = std::mem::take(&mut self.text).finish();
        let (targets, here) = (std::mem::take(&mut self.targets), self.here);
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
            self.page.list.push(Block {
                text,
                targets,
                is_hidden: here.is_hidden,
                is_heading: here.is_heading,
                region: here.region,
                place: here.place,
                container: here.container,
            });
        }
    }

    fn finish(mut self) -> Blocks {
        (0..self.open.len()).for_each(|_| self.close());
        self.end_block();
        let list = &mut self.page.list;
        self.page.containers[0].end = list.len();
        if list.iter().any(|block| block.region == Region::Main) {
            let unmarked = list.iter_mut().filter(|it| it.region == Region::Unmarked);
            unmarked.for_each(|block| block.region = Region::Frame);
        }
        self.page
    }
}
