//! What parsing learns of a document. It is kept small, as it waits between the import's passes.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};
use url::Url;

use super::script::Hook;
use crate::address::web_url;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Role {
    Hyperlink,
    /// Fetched without a click, so the document is stored again when it changes.
    Embed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Reference {
    /// Decoded, trimmed and without its fragment, but not yet resolved.
    pub text: String,
    pub role: Role,
}

/// A document's references and the places to change. It does not depend on the document's URL.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The address in the first `<base>`.
    pub base: Option<String>,
    /// Distinct, in order of appearance.
    pub references: Vec<Reference>,
    /// Sorted by start. One that begins inside a range that was replaced is skipped.
    pub splices: Vec<Splice>,
    /// The sets of one picture are next to each other.
    pub image_sets: Vec<ImageSet>,
    /// The page has scripts, or something else that works only with the runtime's help.
    pub needs_replay: bool,
    /// Something in its source [may name a file](super::may_name_files) to a script.
    pub may_name_files: bool,
    /// The document is XML, where adding an attribute that a tag already has is a fatal error.
    pub is_xml: bool,
    /// The encoding's name, unless it is UTF-8.
    pub(super) encoding: Option<Box<str>>,
}

/// Images among which a browser chooses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ImageSet {
    /// Equal for the sets of one `<picture>` or `<img>`.
    pub picture: u32,
    pub kind: SetKind,
    /// Each candidate's reference. None for one that needs no file, such as a `data:` URL.
    pub candidates: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SetKind {
    /// The `srcset` of a `<source>`.
    Source,
    /// That of an `<img>`, a preload's, or an `image-set()`. With widths, `src` is no candidate.
    Own { has_widths: bool },
    /// The `src` of an `<img>` that has other sets.
    Src,
}

/// A place in or around an [`ImageSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SetPart {
    /// Just before its attribute's name.
    Attribute,
    Candidate(u32),
    /// In CSS, the comma before this candidate.
    Comma(u32),
}

/// A range of the captured bytes, and what takes its place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Splice {
    pub start: u32,
    pub length: u32,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Change {
    Link {
        reference: u32,
        usage: Usage,
        /// The length of what follows the range and normally stays: the fragment, and a script's
        /// query.
        tail: u32,
    },
    /// The place for further attributes of a script element that loads this reference.
    ScriptAttributes {
        reference: u32,
    },
    /// The place to say what a `src` with a query was, which its file's name does not tell.
    Source {
        reference: u32,
    },
    /// Changes only if the picture is held in part.
    Offer {
        set: u32,
        part: SetPart,
    },
    Put(Snippet),
}

/// What a browser does with a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Usage {
    Anchor,
    /// A form's action or a refresh.
    Navigation,
    /// An address that browsers do not follow, such as `cite`.
    Mention,
    Resource,
    Frame,
    Script,
    /// What looks like a resource for a script to load.
    Guess,
}

impl Usage {
    pub fn role(self) -> Role {
        match self {
            Self::Anchor | Self::Navigation | Self::Mention => Role::Hyperlink,
            Self::Resource | Self::Frame | Self::Script | Self::Guess => Role::Embed,
        }
    }
}

/// Text to put into a document. `rewrite` spells each one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Snippet {
    /// Removes what would break links or reach the web.
    Nothing,
    /// Removes code from a document that cannot hold a content security policy.
    NoCode,
    /// The new name of the `href` of `<base>`.
    BaseAttribute,
    HtmlHead,
    XhtmlHead,
    /// The runtime, in a drawing whose links need the reader's date.
    DrawingScript,
    ByteOrderMark,
    CssCharset,
    XmlDeclaration,
    /// A prefix that makes a `type` or `rel` unknown to browsers.
    Inert,
    /// A prefix that keeps an attribute from the browser until the runtime has mended its value.
    Late,
    /// Follows an inline module script, and tells the runtime to run it.
    RunModule,
    Hook(Hook),
}

impl Outline {
    /// The URL that references resolve against.
    pub fn base_url(&self, own: &Url) -> Url {
        (self.base.as_deref())
            .and_then(|base| self.resolve(own, base))
            .unwrap_or_else(|| own.clone())
    }

    /// What the document at `own` makes a browser fetch without a click.
    pub fn embeds(&self, own: &Url) -> Vec<Url> {
        let base = self.base_url(own);
        (self.references.iter())
            .filter(|reference| reference.role == Role::Embed)
            .filter_map(|reference| self.resolve(&base, &reference.text))
            .collect()
    }

    /// All that the document at `own` embeds or links to.
    pub fn targets(&self, own: &Url) -> Vec<Url> {
        let base = self.base_url(own);
        (self.references.iter())
            .filter_map(|reference| self.resolve(&base, &reference.text))
            .collect()
    }

    /// Resolves as a browser would. `None` for an invalid URL, or one that is not on the web.
    pub fn resolve(&self, base: &Url, text: &str) -> Option<Url> {
        let options = Url::options().base_url(Some(base));
        let url = if text.is_ascii() {
            options.parse(text)
        } else {
            let encoding = self.encoding();
            let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|query| encode_query(encoding, query);
            options.encoding_override(Some(encode)).parse(text)
        };
        web_url(url.ok()?)
    }

    pub fn encoding(&self) -> &'static Encoding {
        (self.encoding.as_deref())
            .and_then(|name| Encoding::for_label(name.as_bytes()))
            .unwrap_or(UTF_8)
    }
}

/// A character that the encoding lacks is sent as an escaped character reference.
fn encode_query<'a>(encoding: &'static Encoding, query: &'a str) -> Cow<'a, [u8]> {
    let (bytes, _, lacks_some) = encoding.encode(query);
    if !lacks_some {
        return bytes;
    }
    let mut escaped = Vec::new();
    for character in query.chars() {
        match encoding.encode(character.encode_utf8(&mut [0; 4])) {
            (_, _, true) => escaped.extend(format!("%26%23{}%3B", u32::from(character)).bytes()),
            (bytes, ..) => escaped.extend(&*bytes),
        }
    }
    escaped.into()
}

/// The scheme that a reference begins with, in the case in which it was written.
pub(crate) fn scheme_of(reference: &str) -> Option<&str> {
    let in_scheme = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
    if !reference.as_bytes().first()?.is_ascii_alphabetic() {
        return None;
    }
    let end = reference.bytes().position(|byte| !in_scheme(byte))?;
    (reference.as_bytes()[end] == b':').then(|| &reference[..end])
}
