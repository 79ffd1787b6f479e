//! Parses XHTML, SVG and whatever other XML a browser would render.
//!
//! Only XHTML with a head can hold the content security policy that keeps a page from reaching the
//! web. Any other document loses its scripts instead. XML that a browser shows as a tree is left as
//! it is.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::Event;

use super::charset::Decoded;
use super::elements::{self, ScriptType};
use super::findings::{Findings, Setting};
use super::tag::{Name, Tag};
use super::text::VisibleText;
use super::{Snippet, Usage, css, script};

const RENDERED_NAMESPACES: [&str; 3] = [
    "http://www.w3.org/1999/xhtml",
    "http://www.w3.org/2000/svg",
    "http://www.w3.org/1998/Math/MathML",
];

pub(super) fn parse(source: &Decoded<'_>, found: &mut Findings) {
    let text = &*source.text;
    if source.relies_on_header {
        let old = text.strip_prefix("<?xml ").and_then(|_| text.find("?>"));
        found.replace(0..old.map_or(0, |at| at + 2), Snippet::XmlDeclaration);
    }
    (found.setting, found.is_xml) = (Setting::Unguarded, true);
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    config.allow_dangling_amp = true;
    let mut walk = Walk {
        source: text,
        found,
        is_rendered: false,
        elements_seen: 0,
        open: None,
        last_end_tag: None,
    };
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let range = start..reader.buffer_position() as usize;
        match event {
            Ok(Event::Eof) => break,
            Ok(event) if text.get(range.clone()).is_some() => walk.event(&event, range),
            // A browser stops here too.
            _ => break walk.found.note("XML that is not well-formed"),
        }
    }
    walk.close(text.len()..text.len());
    walk.add_runtime_to_drawing();
}

struct Walk<'a> {
    source: &'a str,
    found: &'a mut Findings,
    /// A namespace that browsers render has been declared.
    is_rendered: bool,
    elements_seen: usize,
    /// The script, style or title whose end is awaited, and how many elements are open inside it.
    open: Option<(Tag<'a>, usize)>,
    last_end_tag: Option<Range<usize>>,
}

impl Walk<'_> {
    fn event(&mut self, event: &Event<'_>, range: Range<usize>) {
        let spelled = &self.source[range.clone()];
        match (event, &mut self.open) {
            (Event::End(_), Some((_, 0))) => self.close(range),
            (Event::End(_), Some((_, depth))) => *depth -= 1,
            (Event::End(_), None) => {
                let name = spelled.trim_matches(['<', '/', '>', ' ']);
                self.found.text.end_tag(&Name::new(name.as_bytes()));
                self.last_end_tag = Some(range);
            }
            (Event::Start(_), _) => self.start_tag(range, false),
            (Event::Empty(_), _) => self.start_tag(range, true),
            (Event::Text(_) | Event::GeneralRef(_), None) if self.found.has_text => {
                self.found.text.push_escaped(spelled);
            }
            (Event::CData(_), None) if self.found.has_text => {
                self.found.text.push(without_cdata(spelled));
            }
            (Event::PI(_), _) if spelled.starts_with("<?xml-stylesheet") => self.stylesheet(range),
            (Event::DocType(_), _) => self.doctype(range),
            _ => {}
        }
    }

    fn start_tag(&mut self, range: Range<usize>, is_empty: bool) {
        let tag = Tag::in_xml(self.source, range.clone());
        self.elements_seen += 1;
        self.is_rendered = self.is_rendered || declares_rendered_namespace(&tag);
        let is_inside = self.open.is_some();
        if let Some((_, depth)) = &mut self.open {
            *depth += usize::from(!is_empty);
        }
        if !self.is_rendered {
            return;
        }
        let found = &mut *self.found;
        match (self.elements_seen, tag.name.as_bytes()) {
            (1, b"html") => found.has_text = true,
            (2, b"head")
                if found.has_text
                    && !is_empty
                    && self.source[range.start..].starts_with("<head") =>
            {
                found.setting = Setting::Page;
                found.insert(range.end, Snippet::XhtmlHead);
            }
            _ => {}
        }
        found.text.start_tag(&tag);
        elements::visit(&tag, found);
        if !is_inside && matches!(tag.name.as_bytes(), b"script" | b"style" | b"title") {
            self.open = Some((tag, 0));
            if is_empty {
                self.close(range.end..range.end);
            }
        }
    }

    fn close(&mut self, end_tag: Range<usize>) {
        let Some((tag, _)) = self.open.take() else {
            return;
        };
        let (source, found) = (self.source, &mut *self.found);
        let content = tag.range.end..end_tag.start;
        let mut read = |parsed: &dyn Fn(&str, &mut Findings)| {
            if source[content.clone()].contains("<![CDATA[") {
                let length = without_cdata(&source[content.clone()]).len();
                let is_whole = length < content.len();
                let start = source[content.clone()]
                    .find("<![CDATA[")
                    .filter(|_| is_whole);
                let start = content.start + start.map_or(0, |at| at + "<![CDATA[".len());
                found.within(source, start..start + length, parsed);
            } else {
                found.within_escaped(source, content.clone(), parsed);
            }
        };
        match tag.name.as_bytes() {
            b"style" => read(&css::parse_inline),
            b"script" => {
                let script_type = ScriptType::of(&tag);
                read(&|code, found| script::parse_inline(code, script_type, found));
                if found.setting == Setting::Unguarded {
                    found.replace(tag.range.start..end_tag.end, Snippet::NoCode);
                } else if script_type == ScriptType::Module {
                    found.insert(end_tag.end, Snippet::RunModule);
                }
            }
            _ if found.has_text && found.title.is_none() => {
                let mut title = VisibleText::default();
                title.push_escaped(without_cdata(&source[content]));
                found.title = Some(title.finish());
            }
            _ => {}
        }
    }

    /// It goes last, where no style that counts elements can notice it.
    fn add_runtime_to_drawing(&mut self) {
        let is_drawing = |end: &Range<usize>| {
            let name = self.source[end.clone()].trim_end_matches('>').trim_end();
            name == "</svg" || name.ends_with(":svg")
        };
        let end = self.last_end_tag.take().filter(is_drawing);
        if let Some(end) = end
            && self.found.setting == Setting::Unguarded
            && self.found.has_hyperlinks()
        {
            self.found.insert(end.start, Snippet::DrawingScript);
        }
    }

    /// XSLT is refused on `file://`, leaving a blank page, and elsewhere its output has no policy.
    fn stylesheet(&mut self, range: Range<usize>) {
        let tag = Tag::new(self.source, range.clone());
        if tag.attribute("type").is_some() && !tag.has_value("type", "text/css") {
            self.found.replace(range, Snippet::NoCode);
        }
        if let Some(href) = tag.attribute("href") {
            self.found
                .within_escaped(self.source, href.value, |url, found| {
                    found.link(url, 0..url.len(), Usage::Resource);
                });
        }
    }

    /// An entity can hold elements, which would reach the browser unseen.
    fn doctype(&mut self, range: Range<usize>) {
        let spelled = &self.source[range.clone()];
        self.is_rendered |= RENDERED_NAMESPACES.iter().any(|it| spelled.contains(it));
        let mut done = 0;
        while let Some(entity) = spelled[done..].find("<!ENTITY")
            && let Some(quote) = spelled[done + entity..].find(['"', '\''])
            && let start = done + entity + quote + 1
            && let Some(length) = spelled[start..].find(&spelled[start - 1..start])
        {
            done = start + length;
            if htmlize::unescape(&spelled[start..done]).contains('<') {
                (self.found).replace(range.start + start..range.start + done, Snippet::NoCode);
            }
        }
    }
}

fn declares_rendered_namespace(tag: &Tag<'_>) -> bool {
    (tag.attributes().filter(|it| it.name.starts_with("xmlns"))).any(|declaration| {
        let name = htmlize::unescape(&tag.source[declaration.value]);
        name.contains('&') || RENDERED_NAMESPACES.contains(&&*name)
    })
}

/// What is inside, if `text` is one CDATA section.
fn without_cdata(text: &str) -> &str {
    (text.trim().strip_prefix("<![CDATA["))
        .and_then(|rest| rest.strip_suffix("]]>"))
        .unwrap_or(text)
}
