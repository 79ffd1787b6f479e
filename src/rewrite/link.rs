//! Spells a stored link.

use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Page, Target};
use crate::document::{Role, Usage, scheme_of};
use crate::format::layout;

/// What is escaped in a URL that becomes the value of a parameter.
const IN_PARAMETER: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
/// A fragment is escaped already, but not against the markup around it.
const IN_FRAGMENT: &AsciiSet = &IN_PARAMETER
    .remove(b'%')
    .remove(b'/')
    .remove(b':')
    .remove(b'=')
    .remove(b'!')
    .remove(b'?');

/// A link as the document has it.
pub(super) struct Link<'a> {
    pub text: &'a str,
    pub usage: Usage,
    pub has_tail: bool,
}

/// What becomes of the link's own fragment, and of a script's query.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tail {
    Kept,
    Dropped,
}

impl Link<'_> {
    /// Returns `None` if the link stays as it is.
    pub fn write(&self, out: &mut String, page: &Page<'_>, target: &Target<'_>) -> Option<Tail> {
        match *target {
            // The runtime finds a stand-in when a script comes to use the address.
            Target::File {
                stands_for: Some(_),
                ..
            } if matches!(self.usage, Usage::Guess | Usage::Mention) => None,
            Target::File {
                folder,
                path,
                via,
                is_shared,
                fragment,
                ..
            } => {
                let fragment = fragment.filter(|_| self.usage != Usage::Script);
                let is_jump = matches!(self.usage, Usage::Anchor | Usage::Resource)
                    && (self.has_tail || fragment.is_some())
                    && (folder, path) == (page.folder, page.path);
                if !is_jump {
                    // The runtime knows the long form for ours when a script hands it back.
                    if folder == page.folder && (self.usage != Usage::Guess || page.plain) {
                        let (climbs, rest) = page.path.route_to(path);
                        climb(out, climbs);
                        out.push_str(rest);
                    } else {
                        climb(out, page.path.depth() + 1);
                        let _ = write!(out, "{folder}/");
                        out.push_str(path.as_str());
                    }
                    let leads_on =
                        matches!(self.usage, Usage::Anchor | Usage::Navigation | Usage::Frame);
                    let names_url = leads_on || (is_shared && self.usage != Usage::Script);
                    if let Some(via) = via.filter(|_| names_url && !page.plain) {
                        out.push_str("?sim-url=");
                        out.extend(utf8_percent_encode(via, IN_PARAMETER));
                    }
                }
                let Some(fragment) = fragment else {
                    return Some(Tail::Kept);
                };
                out.push('#');
                out.extend(utf8_percent_encode(fragment, IN_FRAGMENT));
                Some(Tail::Dropped)
            }
            _ if matches!(self.usage, Usage::Guess | Usage::Mention) => None,
            Target::Missing { url } => Some(self.write_missing(out, page, url)),
            Target::NotWeb if self.usage == Usage::Anchor => None,
            // Loaded unasked, `file:` or `ftp:` would reach the reader's disk or the network.
            Target::NotWeb => {
                let address = self.text.replace(['\t', '\n', '\r'], "");
                let is_invalid = scheme_of(&address).is_none_or(|it| it.starts_with("http"));
                (!is_invalid || self.usage.role() == Role::Embed)
                    .then(|| self.write_missing(out, page, &address))
            }
        }
    }

    fn write_missing(&self, out: &mut String, page: &Page<'_>, url: &str) -> Tail {
        climb(out, page.path.depth() + 1);
        out.push_str(layout::RESOLVER);
        out.push_str(match self.usage.role() {
            Role::Hyperlink => "?url=",
            Role::Embed => "?embed=",
        });
        out.extend(utf8_percent_encode(url, IN_PARAMETER));
        match self.usage {
            Usage::Script => Tail::Dropped,
            _ => Tail::Kept,
        }
    }
}

fn climb(out: &mut String, folders: usize) {
    out.extend(std::iter::repeat_n("../", folders));
}
