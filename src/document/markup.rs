//! Where a piece of HTML markup ends.

use super::tag::{ends_name, tag_length};

#[derive(Clone, Copy)]
pub(super) enum Markup {
    StartTag,
    EndTag,
    Comment,
    /// A doctype, or anything else that a browser passes over.
    Ignored,
    /// A `<` that opens nothing.
    Text,
}

/// What the `<` that `source` begins with opens, and the length of that, if it is closed.
pub(super) fn markup_at(source: &str) -> Option<(Markup, usize)> {
    Some(match source.as_bytes()[1..] {
        [letter, ..] if letter.is_ascii_alphabetic() => (Markup::StartTag, tag_length(source)?),
        [b'/', letter, ..] if letter.is_ascii_alphabetic() => (Markup::EndTag, tag_length(source)?),
        [b'!', b'-', b'-', ..] => (Markup::Comment, comment_length(source)?),
        [b'!' | b'?' | b'/', ..] => (Markup::Ignored, source.find('>')? + 1),
        _ => (Markup::Text, 1),
    })
}

fn comment_length(comment: &str) -> Option<usize> {
    comment
        .match_indices('>')
        .map(|(at, _)| at + 1)
        .find(|&end| {
            comment[..end].ends_with("-->") || (end >= 8 && comment[..end].ends_with("--!>"))
        })
}

/// The distance to the end tag. Inside a script's `<!--`, a `<script>` claims the next one.
pub(super) fn raw_text_length(bytes: &[u8], name: &[u8]) -> usize {
    let is_named = |at: usize| {
        let candidate = bytes.get(at..=at + name.len()).and_then(<[u8]>::split_last);
        candidate.is_some_and(|(&next, it)| it.eq_ignore_ascii_case(name) && ends_name(next))
    };
    let (mut in_comment, mut is_claimed) = (false, false);
    for at in memchr::memchr2_iter(b'<', b'>', bytes) {
        match &bytes[at..] {
            [b'>', ..] if bytes[..at].ends_with(b"--") => (in_comment, is_claimed) = (false, false),
            [b'<', b'/', ..] if is_named(at + 2) && is_claimed => is_claimed = false,
            [b'<', b'/', ..] if is_named(at + 2) => return at,
            [b'<', b'!', b'-', b'-', ..] => in_comment = name == b"script",
            [b'<', ..] if in_comment && is_named(at + 1) => is_claimed = true,
            _ => {}
        }
    }
    bytes.len()
}
