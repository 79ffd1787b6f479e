//! Hooks that let a script see its original address and import modules.
//!
//! `location` cannot be replaced at run time, so each use of it is passed through `__sim`, a
//! function that the runtime defines. Hooks are insertions only, and a prologue makes `__sim` return
//! its last argument when there is no runtime, so a stored script still does what it did.

mod parse;

use memchr::memmem;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::Snippet;
use super::elements::ScriptType;
use super::findings::{Findings, Setting};

const UNPARSED: &str = "scripts that do not parse, stored unchanged";
const IN_TEMPLATE_LITERAL: &AsciiSet = &CONTROLS.add(b'`').add(b'\\').add(b'$');

/// An insertion into a script. None holds a quote, `<` or `&`, so it can go in any attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Hook {
    Prologue,
    Space,
    /// Before `location`, or an object from which it or `postMessage` is taken.
    Open,
    /// Before a value assigned to a bare `location`.
    OpenAssigned,
    Close,
    /// Keeps an optional chain going after a hook has closed in the middle of it.
    Optional,
    /// After the `location` of `{ location }`.
    Shorthand,
    /// Before the keyword of `import()`.
    Import(Origin),
    ImportEnd,
    /// Before the string that names a module in a static import.
    Specifier,
}

/// Where code stands, which decides its grammar and what its imports are relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Origin {
    /// A file of its own, which is a module if it looks like one.
    File,
    Page,
    Module,
}

impl Hook {
    /// `url` is that of the file that holds the code.
    pub fn write(self, out: &mut String, url: &str) {
        out.push_str(match self {
            Self::Prologue => "globalThis.__sim||=(...a)=>a.pop();",
            Self::Space => " ",
            Self::Open => "__sim(",
            Self::OpenAssigned => "__sim(`assign`,location,",
            Self::Close => ")",
            Self::Optional => "?",
            Self::Shorthand => ":__sim(location)",
            Self::Import(Origin::File) => "__sim(`import`,`",
            Self::Import(Origin::Page) => "__sim(`import`,``,(u,o)=>",
            Self::Import(Origin::Module) => "__sim(`import`,import.meta.url,(u,o)=>",
            Self::ImportEnd => "(u,o))",
            Self::Specifier => "/*sim*/",
        });
        if self == Self::Import(Origin::File) {
            out.extend(utf8_percent_encode(url, IN_TEMPLATE_LITERAL));
            out.push_str("`,(u,o)=>");
        }
    }
}

/// The hooks of one script, each with its offset, in order.
#[derive(Default)]
pub(crate) struct Hooks {
    pub insertions: Vec<(usize, Hook)>,
    /// It imports or exports, so it can only be run as a module.
    pub is_module: bool,
}

/// The hooks of a script file. `None` if it does not parse.
pub(crate) fn hooks_of(code: &str) -> Option<Hooks> {
    if uses_window(code) || has_word(code, "import") || has_word(code, "export") {
        parse::hooks(code, Origin::File)
    } else {
        Some(Hooks::default())
    }
}

/// Whether the code may use a part of a window that the runtime cannot replace.
/// `top[name]` may be a `location` that is spelled to escape notice.
fn uses_window(code: &str) -> bool {
    has_word(code, "location") || has_word(code, "postMessage") || code.contains("top[")
}

fn has_word(code: &str, word: &str) -> bool {
    let bytes = code.as_bytes();
    let is_boundary = |byte: Option<&u8>| !byte.is_some_and(u8::is_ascii_alphanumeric);
    memmem::find_iter(bytes, word)
        .any(|at| is_boundary(bytes[..at].last()) && is_boundary(bytes.get(at + word.len())))
}

/// A module is stored as it is: the runtime runs a derived copy.
pub(super) fn parse_file(code: &str, found: &mut Findings) {
    if !uses_window(code) && !has_word(code, "import") {
        return;
    }
    match parse::hooks(code, Origin::File) {
        Some(hooks) if hooks.is_module => {}
        Some(hooks) => record(hooks, found),
        None => found.note(UNPARSED),
    }
}

pub(super) fn parse_inline(code: &str, script_type: ScriptType, found: &mut Findings) {
    let origin = match script_type {
        ScriptType::Classic => Origin::Page,
        ScriptType::Module => Origin::Module,
        _ => return,
    };
    let has_imports =
        has_word(code, "import") || (origin == Origin::Module && has_word(code, "from"));
    if found.setting == Setting::Page && (has_imports || uses_window(code)) {
        match parse::hooks(code, origin) {
            Some(hooks) => record(hooks, found),
            None => found.note(UNPARSED),
        }
    }
}

pub(super) fn parse_handler(code: &str, found: &mut Findings) {
    parse_inline(code, ScriptType::Classic, found);
}

pub(super) fn parse_javascript_url(url: &str, found: &mut Findings) {
    if let Some((scheme, code)) = url.split_once(':')
        && scheme.trim().eq_ignore_ascii_case("javascript")
        && !code.contains('%')
    {
        found.within(url, scheme.len() + 1..url.len(), parse_handler);
    }
}

fn record(hooks: Hooks, found: &mut Findings) {
    for (at, hook) in hooks.insertions {
        found.insert(at, Snippet::Hook(hook));
    }
}
