//! What each start tag links to, and what in it must go. HTML, XHTML and SVG share these rules.

use super::findings::{Findings, Setting};
use super::tag::{Attribute, Name, Tag};
use super::{
    Change, Snippet, Usage, css, data_url, html, microsyntax, pictures, scheme_of, script,
};

#[rustfmt::skip]
const LOADED_RELS: [&str; 9] = [
    "stylesheet", "icon", "preload", "modulepreload", "manifest", "mask-icon", "apple-touch-icon",
    "apple-touch-icon-precomposed", "apple-touch-startup-image",
];
/// Hints that make a browser call a host, some in spite of the policy.
#[rustfmt::skip]
const HINT_RELS: [&str; 5] = [
    "preconnect", "dns-prefetch", "prefetch", "prerender", "compression-dictionary",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ScriptType {
    Classic,
    Module,
    ImportMap,
    SpeculationRules,
    Data,
}

impl ScriptType {
    pub fn of(tag: &Tag<'_>) -> Self {
        let stated = tag.value_of("type").unwrap_or_default();
        match stated.trim().to_ascii_lowercase().as_str() {
            "module" => Self::Module,
            "importmap" => Self::ImportMap,
            "speculationrules" => Self::SpeculationRules,
            "" | "text/jscript" | "text/livescript" => Self::Classic,
            name if name.contains("/javascript") || name.contains("ecmascript") => Self::Classic,
            "application/x-javascript" | "text/x-javascript" => Self::Classic,
            _ => Self::Data,
        }
    }
}

pub(super) fn visit(tag: &Tag<'_>, found: &mut Findings) {
    match tag.name.as_bytes() {
        b"base" => visit_base(tag, found),
        b"meta" => visit_meta(tag, found),
        b"script" => visit_script(tag, found),
        b"link" => visit_link(tag, found),
        b"form" | b"track" => found.needs_replay = true,
        b"set" | b"animate" if found.setting == Setting::Unguarded => {
            let animated = tag.attribute("attributeName");
            if let Some(it) = animated.filter(|it| tag.source[it.value.clone()].ends_with("href")) {
                found.replace(it.range, Snippet::NoCode);
            }
        }
        _ => {}
    }
    let read = pictures::visit(tag, found);
    for attribute in (tag.attributes()).filter(|it| !read.contains(&Some(it.range.start))) {
        visit_attribute(tag, &attribute, found);
    }
}

fn visit_attribute(tag: &Tag<'_>, attribute: &Attribute<'_>, found: &mut Findings) {
    if attribute.is_label() {
        return;
    }
    let (source, value) = (tag.source, attribute.value.clone());
    let name = Name::new(attribute.name.as_bytes());
    let name = match name.as_bytes() {
        [.., b':', b'h', b'r', b'e', b'f'] => b"href",
        name => name,
    };
    if let Some(usage) = usage_of(tag.name.as_bytes(), name) {
        return visit_url(tag, attribute, usage, found);
    }
    match name {
        b"srcset" | b"imagesrcset" => found.within_escaped(source, value, |value, found| {
            microsyntax::srcset(value, Usage::Resource, found);
        }),
        b"style" | b"fill" | b"stroke" | b"filter" | b"mask" | b"clip-path" | b"cursor"
        | b"marker-start" | b"marker-mid" | b"marker-end" => {
            found.within_escaped(source, value, css::parse_inline);
        }
        b"srcdoc" => found.within_escaped(source, value, |markup, found| {
            found.needs_replay |= html::parse_enclosed(markup, Setting::Enclosed, found);
        }),
        // On `file://` the first two make a load fail. The others report to the live site.
        b"integrity" | b"crossorigin" | b"ping" | b"attributionsrc" => {
            found.replace(attribute.range.clone(), Snippet::Nothing);
        }
        [b'o', b'n', _, _, _, ..] if found.setting == Setting::Unguarded => {
            found.replace(attribute.range.clone(), Snippet::NoCode);
        }
        [b'o', b'n', _, _, _, ..] => {
            found.needs_replay = true;
            if attribute.is_quoted() {
                found.within_escaped(source, value, script::parse_handler);
            }
        }
        [b'd', b'a', b't', b'a', b'-', ..] if found.setting != Setting::Unguarded => {
            found.within_escaped(source, value, |value, found| {
                microsyntax::data_attribute(attribute.name, value, found);
            });
        }
        _ => {}
    }
}

fn usage_of(element: &[u8], attribute: &[u8]) -> Option<Usage> {
    Some(match (attribute, element) {
        (b"href", b"a" | b"area") => Usage::Anchor,
        (b"href" | b"src", b"script") => Usage::Script,
        (
            b"href",
            b"use" | b"image" | b"feimage" | b"pattern" | b"lineargradient" | b"radialgradient"
            | b"filter" | b"textpath" | b"mpath" | b"tref" | b"cursor",
        ) => Usage::Resource,
        (b"src", b"iframe" | b"frame" | b"embed") | (b"data", b"object") => Usage::Frame,
        (b"src", b"img" | b"image" | b"input" | b"source" | b"video" | b"audio" | b"track")
        | (b"poster", b"video")
        | (
            b"background",
            b"body" | b"table" | b"thead" | b"tbody" | b"tfoot" | b"tr" | b"td" | b"th",
        ) => Usage::Resource,
        (b"action", b"form") | (b"formaction", _) => Usage::Navigation,
        (b"cite" | b"longdesc", _) => Usage::Mention,
        (b"src", _) | (b"lowsrc", b"img") => Usage::Guess,
        _ => return None,
    })
}

fn visit_url(tag: &Tag<'_>, attribute: &Attribute<'_>, usage: Usage, found: &mut Findings) {
    let (mut is_code, mut has_links) = (false, false);
    let reference = found.within_escaped(tag.source, attribute.value.clone(), |url, found| {
        let reference = found.link(url, 0..url.len(), usage);
        let scheme = reference.map_or_else(|| scheme_of(url.trim_start()), |_| None);
        is_code = scheme.is_some_and(|scheme| {
            let is_document = usage == Usage::Frame && scheme.eq_ignore_ascii_case("data");
            is_document || scheme.eq_ignore_ascii_case("javascript")
        });
        has_links = is_code && data_url::has_links(url, found.depth);
        if is_code && attribute.is_quoted() {
            script::parse_javascript_url(url, found);
        }
        reference
    });
    if matches!(usage, Usage::Resource | Usage::Frame) {
        keep_query(attribute, reference, found);
    }
    match (reference, usage) {
        (None, _) if is_code && found.setting == Setting::Unguarded => {
            found.replace(attribute.range.clone(), Snippet::NoCode);
        }
        (None, _) if has_links => {
            found.needs_replay = true;
            found.insert(attribute.range.start, Snippet::Late);
        }
        (None, _) => found.needs_replay |= is_code,
        (Some(reference), Usage::Script) if found.setting == Setting::Page => {
            let at = attribute.range.start;
            found.change(at..at, Change::ScriptAttributes { reference });
        }
        (Some(reference), Usage::Anchor) if found.text.wants_anchors() => {
            let address = found.reference(reference).to_owned();
            found.text.open_anchor(address);
        }
        (Some(_), Usage::Resource) => found.needs_replay |= tag.name.as_bytes() == b"use",
        _ => {}
    }
}

/// Scripts read the query of a `src`, which its file's name does not tell.
pub(super) fn keep_query(attribute: &Attribute<'_>, reference: Option<u32>, found: &mut Findings) {
    if let Some(reference) = reference
        && found.setting == Setting::Page
        && attribute.name.eq_ignore_ascii_case("src")
        && found.reference(reference).contains('?')
    {
        let at = attribute.range.start;
        found.change(at..at, Change::Source { reference });
    }
}

fn visit_base(tag: &Tag<'_>, found: &mut Findings) {
    if found.base.is_none() && found.depth == 0 {
        found.base = tag.value_of("href").map(|href| href.trim().to_owned());
    }
    for href in (tag.attributes()).filter(|it| it.name.eq_ignore_ascii_case("href")) {
        let name = href.range.start..href.range.start + href.name.len();
        found.replace(name, Snippet::BaseAttribute);
    }
}

fn visit_meta(tag: &Tag<'_>, found: &mut Findings) {
    if tag.has_value("http-equiv", "content-security-policy") {
        remove(tag, "http-equiv", found);
    } else if tag.has_value("http-equiv", "refresh")
        && let Some(content) = tag.attribute("content")
    {
        found.within_escaped(tag.source, content.value, microsyntax::refresh);
    }
}

fn visit_link(tag: &Tag<'_>, found: &mut Findings) {
    let rel = tag.value_of("rel").unwrap_or_default();
    let has_any = |known: &[&str]| {
        (rel.split_ascii_whitespace())
            .any(|word| known.iter().any(|known| word.eq_ignore_ascii_case(known)))
    };
    let usage = if has_any(&LOADED_RELS) {
        Usage::Resource
    } else if has_any(&HINT_RELS) {
        return remove(tag, "rel", found);
    } else if found.setting == Setting::Unguarded {
        return;
    } else {
        Usage::Mention
    };
    if has_any(&["canonical", "shortlink"]) && found.depth == 0 {
        let href = tag.value_of("href").map(|href| href.trim().to_owned());
        found.own_addresses.extend(href);
    }
    // It fails on `file://`, and Firefox accepts no import map after it.
    if has_any(&["modulepreload"]) {
        make_inert(tag, "rel", found);
    }
    if let Some(href) = tag.attribute("href") {
        visit_url(tag, &href, usage, found);
    }
}

fn visit_script(tag: &Tag<'_>, found: &mut Findings) {
    match ScriptType::of(tag) {
        ScriptType::Classic => {
            found.needs_replay |= matches!(found.setting, Setting::Page | Setting::Enclosed);
        }
        ScriptType::Module | ScriptType::ImportMap if found.setting == Setting::Page => {
            found.needs_replay = true;
            make_inert(tag, "type", found);
        }
        ScriptType::SpeculationRules => make_inert(tag, "type", found),
        _ => {}
    }
}

fn make_inert(tag: &Tag<'_>, attribute: &str, found: &mut Findings) {
    if let Some(attribute) = tag.attribute(attribute) {
        found.insert(attribute.value.start, Snippet::Inert);
    }
}

/// Removes an empty element or, if an end tag follows as XML allows, just what gives it effect.
fn remove(tag: &Tag<'_>, essential: &str, found: &mut Findings) {
    if !found.is_xml || tag.source[tag.range.clone()].ends_with("/>") {
        found.replace(tag.range.clone(), Snippet::Nothing);
    } else if let Some(attribute) = tag.attribute(essential) {
        found.replace(attribute.range, Snippet::Nothing);
    }
}
