//! Spells what is put into a stored document besides links. All of it is part of the format.

use std::fmt::Write;

use super::{Page, Target};
use crate::document::{Outline, Reference, Snippet, scheme_of};
use crate::format::layout;

/// Allows whatever is in the archive or made by a script, on a drive or on a web server.
const POLICY: &str =
    "default-src 'self' file: data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self' file:";

/// Returns whether the snippet applies to this page.
pub(super) fn write(
    out: &mut String,
    snippet: Snippet,
    outline: &Outline,
    page: &Page<'_>,
) -> bool {
    let charset = outline.encoding().name();
    match snippet {
        Snippet::Nothing => {}
        Snippet::BaseAttribute => out.push_str("data-sim-base"),
        _ if page.plain => return false,
        Snippet::NoCode => {}
        Snippet::HtmlHead => {
            let _ = write!(out, r#"<meta charset="{charset}">"#);
            write_head(out, ">", outline, page);
        }
        Snippet::XhtmlHead => write_head(out, "/>", outline, page),
        Snippet::DrawingScript => {
            let (site, runtime) = (page.path.link_to_site(), layout::RUNTIME);
            let _ = write!(
                out,
                r#"<script xmlns="http://www.w3.org/2000/svg" href="{site}{runtime}"/>"#
            );
        }
        Snippet::ByteOrderMark => out.push('\u{feff}'),
        Snippet::CssCharset => out.extend(["@charset \"", charset, "\";"]),
        Snippet::XmlDeclaration => {
            out.extend([r#"<?xml version="1.0" encoding=""#, charset, r#""?>"#]);
        }
        Snippet::Inert => out.push_str("sim-"),
        Snippet::Late => out.push_str("data-sim-late-"),
        Snippet::RunModule => out.push_str("<script>__sim(`module`,0)</script>"),
        Snippet::Hook(hook) => hook.write(out, page.url),
    }
    true
}

fn write_head(out: &mut String, meta_end: &str, outline: &Outline, page: &Page<'_>) {
    let (site, runtime) = (page.path.link_to_site(), layout::RUNTIME);
    let _ = write!(
        out,
        r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}"{meta_end}<script src="{site}{runtime}" "#
    );
    write_attribute(out, "data-sim-url", page.url);
    out.push(' ');
    write_attribute(out, "data-sim-key", page.key.as_str());
    if outline.needs_replay {
        out.push(' ');
        write_attribute(out, "data-sim-replay", usual_spelling(outline, page));
    }
    if !page.stand_ins.is_empty() {
        let urls = Vec::from_iter(
            page.stand_ins
                .iter()
                .flat_map(|(asked, given)| [*asked, *given]),
        );
        out.push(' ');
        write_attribute(out, "data-sim-stand-ins", &urls.join(" "));
    }
    out.push_str("></script>");
}

/// How the page mostly wrote links to its own host, so that its scripts can be shown them that way.
fn usual_spelling(outline: &Outline, page: &Page<'_>) -> &'static str {
    let after_host = page.url.match_indices('/').nth(2);
    let origin = after_host.map_or(page.url, |(at, _)| &page.url[..=at]);
    let (mut relative, mut root, mut full) = (0, 0, 0);
    for Reference { text, .. } in &outline.references {
        match text.as_bytes() {
            [b'/', b'/', ..] => {}
            [b'/', ..] => root += 1,
            _ if text.starts_with(origin) => full += 1,
            _ => relative += usize::from(scheme_of(text).is_none()),
        }
    }
    match relative.max(root).max(full) {
        most if most == relative => "",
        most if most == root => "root",
        _ => "full",
    }
}

/// Scripts find their siblings from their own `src`, and are decoded as their page unless told.
pub(super) fn write_script_attributes(
    out: &mut String,
    reference: &Reference,
    target: &Target<'_>,
    outline: &Outline,
    page: &Page<'_>,
) -> bool {
    let Target::File { charset, .. } = target else {
        return false;
    };
    if let Some(charset) = charset.filter(|&charset| charset != outline.encoding().name())
        && !outline.is_xml
    {
        write_attribute(out, "charset", charset);
        out.push(' ');
    }
    write_source(out, reference, target, page)
}

/// Keeps the `src` that an element had, for scripts that read it.
pub(super) fn write_source(
    out: &mut String,
    reference: &Reference,
    target: &Target<'_>,
    page: &Page<'_>,
) -> bool {
    write_attribute(out, "data-sim-was", &reference.text);
    out.push(' ');
    matches!(target, Target::File { .. }) && !page.plain
}

fn write_attribute(out: &mut String, name: &str, value: &str) {
    out.extend([name, "=\""]);
    for character in value.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            ' '..='~' if !matches!(character, '"' | '<' | '>') => out.push(character),
            _ => out.extend(["&#", &u32::from(character).to_string(), ";"]),
        }
    }
    out.push('"');
}
