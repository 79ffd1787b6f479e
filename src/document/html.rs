//! Parses HTML.
//!
//! From the first `<svg>` or `<math>` on, what a tag means depends on the open elements, and
//! lol_html says where start tags and comments are. Before that, and between them, the source is
//! read directly. That second path stays because it saves 17 to 20% of a whole import's wall time
//! on the `postgresql` and `rust-books` crawls (best of five alternating runs on two idle cores).

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use lol_html::html_content::{Comment, Element};
use lol_html::{DocumentContentHandlers, ElementContentHandlers, HtmlRewriter, Selector, Settings};

use super::elements::{self, ScriptType};
use super::findings::{Findings, Setting};
use super::markup::{Markup, markup_at, raw_text_length};
use super::tag::{Name, Tag, find_near, name_length};
use super::text::VisibleText;
use super::{Snippet, css, script};

/// Deeper than any real page nests `srcdoc` and `<noscript>`.
const DEEPEST: u8 = 4;
const HTML_NAMESPACE: &str = "http://www.w3.org/1999/xhtml";

static EVERY_ELEMENT: LazyLock<Selector> =
    LazyLock::new(|| "*".parse().expect("the universal selector is valid"));

pub(super) fn parse_page(source: &str, found: &mut Findings) {
    found.has_text = true;
    found.insert(head_start(source), Snippet::HtmlHead);
    parse(source, found);
}

/// Parses markup that a page holds as text. It adds links, but nothing to read.
/// Returns whether it has code, or anything else that needs the runtime.
pub(super) fn parse_enclosed(source: &str, setting: Setting, found: &mut Findings) -> bool {
    if found.depth == DEEPEST {
        found.replace(0..source.len(), Snippet::Nothing);
        return false;
    }
    let outer = (found.setting, found.is_xml, found.needs_replay);
    if matches!(found.setting, Setting::Page | Setting::Enclosed) {
        found.setting = setting;
    }
    found.is_xml = false;
    found.depth += 1;
    found.text.hide();
    parse(source, found);
    found.text.show();
    found.depth -= 1;
    let needs_replay = found.needs_replay;
    (found.setting, found.is_xml, found.needs_replay) = outer;
    needs_replay
}

/// The first place inside the head, whether or not the page spells out its start.
fn head_start(source: &str) -> usize {
    let (mut at, mut start) = (0, 0);
    loop {
        let rest = source[at..].trim_ascii_start();
        at = source.len() - rest.len();
        let Some(inside) = rest.strip_prefix('<') else {
            return start;
        };
        let name = Name::new(&inside.as_bytes()[..name_length(inside.as_bytes())]);
        let is_before_head = matches!(name.as_bytes(), [b'!' | b'?', ..] | b"html" | b"head");
        let Some((_, length)) = markup_at(rest).filter(|_| is_before_head) else {
            return start;
        };
        at += length;
        match name.as_bytes() {
            b"head" => return at,
            [b'!', b'-', b'-', ..] => {}
            _ => start = at,
        }
    }
}

fn parse(source: &str, found: &mut Findings) {
    let mut walk = Walk::new(source, found);
    walk.read_up_to_foreign_content();
    finish(walk);
}

fn finish(walk: Walk<'_>) {
    let (source, mut start) = (walk.source, walk.done);
    let walk = RefCell::new(walk);
    while source[start..].contains('<') && !tokenize(&walk, start) {
        let done = walk.borrow().done;
        if done == start {
            walk.borrow_mut()
                .found
                .note("HTML that could not be read to its end");
            break;
        }
        start = done;
    }
    let mut walk = walk.into_inner();
    walk.read_up_to(source.len());
    for _ in 0..walk.templates {
        walk.found.text.show();
    }
}

/// Returns false if the tokenizer has to start afresh from where the walk is.
fn tokenize(walk: &RefCell<Walk<'_>>, start: usize) -> bool {
    let source = walk.borrow().source;
    let in_source = |range: Range<usize>| start + range.start..start + range.end;
    let on_element = |element: &mut Element<'_, '_>| {
        let is_foreign = element.namespace_uri() != HTML_NAMESPACE;
        let is_empty = is_foreign && element.is_self_closing();
        let tag = Tag::new(source, in_source(element.source_location().bytes()));
        walk.borrow_mut().start_tag(&tag, is_foreign, is_empty);
        if is_empty && is_foreign_root(&tag) {
            return Err("lol_html would stay in foreign content".into());
        }
        Ok(())
    };
    let on_comment = |comment: &mut Comment<'_>| {
        (walk.borrow_mut()).comment(in_source(comment.source_location().bytes()));
        Ok(())
    };
    let elements = ElementContentHandlers::default().element(on_element);
    let settings = Settings::new()
        .with_strict(false)
        .append_element_content_handler((Cow::Borrowed(&*EVERY_ELEMENT), elements))
        .append_document_content_handler(DocumentContentHandlers::default().comments(on_comment));
    let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
    rewriter.write(&source.as_bytes()[start..]).is_ok() && rewriter.end().is_ok()
}

fn is_foreign_root(tag: &Tag<'_>) -> bool {
    matches!(tag.name.as_bytes(), b"svg" | b"math")
}

struct Walk<'a> {
    source: &'a str,
    found: &'a mut Findings,
    /// Everything before this offset has been read.
    done: usize,
    /// How many `<template>` elements are open.
    templates: usize,
}

impl<'a> Walk<'a> {
    fn new(source: &'a str, found: &'a mut Findings) -> Self {
        Self {
            source,
            found,
            done: 0,
            templates: 0,
        }
    }

    /// Also stops at markup that is never closed.
    fn read_up_to_foreign_content(&mut self) {
        let end = self.source.len();
        while self.read_text(end) {
            match Tag::unlabelled(self.source, self.done) {
                Some(tag) if is_foreign_root(&tag) => return,
                Some(tag) => self.start_tag(&tag, false, false),
                None => match self.markup(end) {
                    Some((Markup::Comment, range)) => self.comment(range),
                    Some((markup, range)) => self.pass(markup, range),
                    None => return,
                },
            }
        }
    }

    /// Reads text, end tags and doctypes.
    fn read_up_to(&mut self, end: usize) {
        while self.read_text(end)
            && let Some((markup, range)) = self.markup(end)
        {
            self.pass(markup, range);
        }
        self.done = end;
    }

    /// Returns whether a `<` follows it.
    #[inline]
    fn read_text(&mut self, end: usize) -> bool {
        let rest = &self.source[self.done..end];
        if !rest.starts_with('<') {
            let length = find_near(b'<', rest.as_bytes()).unwrap_or(rest.len());
            self.found.text.push_escaped(&rest[..length]);
            self.done += length;
        }
        self.done < end
    }

    /// What the `<` that is next opens.
    #[inline]
    fn markup(&self, end: usize) -> Option<(Markup, Range<usize>)> {
        let (markup, length) = markup_at(&self.source[self.done..end])?;
        Some((markup, self.done..self.done + length))
    }

    fn pass(&mut self, markup: Markup, range: Range<usize>) {
        self.done = range.end;
        match markup {
            Markup::EndTag => {
                let inside = &self.source.as_bytes()[range.start + "</".len()..];
                self.end_tag(&Name::new(&inside[..name_length(inside)]));
            }
            Markup::Text => self.found.text.push("<"),
            _ => {}
        }
    }

    fn start_tag(&mut self, tag: &Tag<'_>, is_foreign: bool, is_empty: bool) {
        if tag.range.start < self.done {
            return;
        }
        if self.done < tag.range.start {
            self.read_up_to(tag.range.start);
        }
        self.done = tag.range.end;
        self.found.text.start_tag(tag);
        elements::visit(tag, self.found);
        match tag.name.as_bytes() {
            _ if is_empty => {}
            b"template" if self.templates > 0 || tag.attribute("shadowrootmode").is_none() => {
                self.templates += 1;
                self.found.text.hide();
            }
            b"plaintext" => {
                self.found.text.push(&self.source[self.done..]);
                self.done = self.source.len();
            }
            b"script" | b"style" | b"title" | b"textarea" | b"xmp" | b"iframe" | b"noscript"
            | b"noframes" | b"noembed" => self.raw_text(tag, is_foreign),
            _ => {}
        }
    }

    fn raw_text(&mut self, tag: &Tag<'_>, is_foreign: bool) {
        let (source, found, name) = (self.source, &mut *self.found, tag.name.as_bytes());
        let length = raw_text_length(&source.as_bytes()[self.done..], name);
        if is_foreign && self.done + length == source.len() {
            // In SVG these are ordinary elements, which a parent's end tag closes.
            return;
        }
        let content = self.done..self.done + length;
        self.done = content.end;
        match name {
            b"style" if is_foreign => found.within_escaped(source, content, css::parse_inline),
            b"style" => found.within(source, content, css::parse_inline),
            b"script" if found.setting == Setting::Unguarded => {
                found.replace(content, Snippet::NoCode);
            }
            b"script" if !is_foreign => {
                let end = source[content.end..]
                    .find('>')
                    .map(|at| content.end + at + 1);
                let script_type = ScriptType::of(tag);
                found.within(source, content, |code, found| {
                    script::parse_inline(code, script_type, found);
                });
                if let (ScriptType::Module, Setting::Page, Some(end)) =
                    (script_type, found.setting, end)
                {
                    found.insert(end, Snippet::RunModule);
                }
            }
            b"title" if !is_foreign && found.title.is_none() && found.text.is_shown() => {
                let mut title = VisibleText::default();
                title.push_escaped(&source[content]);
                found.title = Some(title.finish());
            }
            b"textarea" => found.text.push_escaped(&source[content]),
            b"xmp" => found.text.push(&source[content]),
            b"noscript" | b"noframes" | b"noembed" | b"iframe" => {
                found.within(source, content, |markup, found| {
                    parse_enclosed(markup, Setting::Enclosed, found);
                });
            }
            _ => {}
        }
    }

    fn comment(&mut self, range: Range<usize>) {
        if range.start < self.done {
            return;
        }
        self.read_up_to(range.start);
        self.done = range.end;
        if self.source[range.clone()].starts_with("<!--[if") {
            let inside = range.start + "<!--".len()..range.end;
            self.found.within(self.source, inside, |markup, found| {
                parse_enclosed(markup, Setting::Comment, found);
            });
        }
    }

    fn end_tag(&mut self, name: &Name) {
        if self.templates > 0 && name.as_bytes() == b"template" {
            self.templates -= 1;
            self.found.text.show();
        }
        self.found.text.end_tag(name);
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Decoded, Kind};
    use super::*;

    #[rustfmt::skip]
    const PIECES: [&str; 47] = [
        "<", ">", "/", "=", "\"", "'", " ", "\n", "-", "!", "é", "word", "&amp;", "</", "<?", "<!",
        "<!--", "-->", "--!>", "<!--[if IE]>", "<![CDATA[", "]]>", "<!doctype html>", "<a href=",
        "<img src=a.png", "<a href='b>c'>", "</a", "<p>", "</p>", "<script>", "</script>",
        "<style>", "</style>", "<title>", "</title>", "<noscript>", "</noscript>", "<textarea>",
        "</textarea>", "<template>", "</template>", "<select>", "<svg>", "</svg>",
        " class=x", " id='y'", " title",
    ];

    #[test]
    fn reading_directly_finds_what_lol_html_does() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..3000 {
            let page: String = (0..30)
                .map(|_| PIECES[random.usize(..PIECES.len())])
                .collect();
            let found_by = |read: fn(&str, &mut Findings)| {
                let mut found = Findings::default();
                found.has_text = true;
                read(&page, &mut found);
                let parsed =
                    found.finish(&Decoded::read(page.as_bytes(), Kind::Html, Some("utf-8")));
                (format!("{:?}", parsed.outline), parsed.title, parsed.text)
            };
            let by_lol_html = found_by(|page, found| finish(Walk::new(page, found)));
            assert_eq!(found_by(parse), by_lol_html, "{page}");
        }
    }
}
