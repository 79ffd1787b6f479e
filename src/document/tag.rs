//! A start tag's name and attributes, as ranges of the source. Nothing here allocates.

use std::borrow::Cow;
use std::ops::Range;

/// A name in lower case, for matching. One too long to be of interest is cut short.
#[derive(Clone, Copy)]
pub(super) struct Name {
    bytes: [u8; Self::LONGEST],
    length: usize,
}

impl Name {
    const LONGEST: usize = 24;

    /// Eight bytes are stored at once, since a processor stalls on reading single ones back together.
    #[inline]
    pub fn new(name: &[u8]) -> Self {
        let mut bytes = [0; Self::LONGEST];
        for (lower, eight) in bytes.as_chunks_mut().0.iter_mut().zip(name.chunks(8)) {
            let push = |word: u64, byte: &u8| word << 8 | u64::from(byte.to_ascii_lowercase());
            *lower = eight.iter().rfold(0, push).to_le_bytes();
        }
        let length = name.len().min(Self::LONGEST);
        Self { bytes, length }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

pub(super) struct Tag<'a> {
    /// The text that all ranges refer to.
    pub source: &'a str,
    pub range: Range<usize>,
    pub name: Name,
    /// Where its attributes are looked for.
    attributes: Range<usize>,
}

pub(super) struct Attribute<'a> {
    pub name: &'a str,
    /// From the name to the closing quote.
    pub range: Range<usize>,
    /// Without quotes.
    pub value: Range<usize>,
}

impl Attribute<'_> {
    /// Whether it is one of the commonest, which neither lead anywhere nor are read.
    pub fn is_label(&self) -> bool {
        matches!(self.name, "class" | "title" | "id")
    }

    pub fn is_quoted(&self) -> bool {
        self.value.end < self.range.end
    }
}

/// The length of the tag name that `bytes` begin with.
pub(super) fn name_length(bytes: &[u8]) -> usize {
    (bytes.iter().position(|&byte| ends_name(byte))).unwrap_or(bytes.len())
}

pub(super) fn ends_name(byte: u8) -> bool {
    is_separator(byte) || byte == b'>'
}

fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'/'
}

/// The length of the start or end tag that `markup` begins with, if it is closed.
pub(super) fn tag_length(markup: &str) -> Option<usize> {
    let bytes = markup.as_bytes();
    let at = 2 + name_length(bytes.get(2..)?);
    if bytes.get(at) == Some(&b'>') {
        return Some(at + 1);
    }
    let mut attributes = Attributes { source: markup, at };
    attributes.by_ref().for_each(drop);
    attributes.end_of_tag()
}

impl<'a> Tag<'a> {
    /// `range` runs from `<` to after `>`.
    #[inline]
    pub fn new(source: &'a str, range: Range<usize>) -> Self {
        let inside = &source.as_bytes()[range.start + 1..range.end];
        let name = &inside[..name_length(inside)];
        Self {
            source,
            name: Name::new(name),
            attributes: range.start + 1 + name.len()..range.end,
            range,
        }
    }

    /// The start tag at `start`, if one is there and is closed. Labels before and after its other
    /// attributes are left out, so most tags are read only this once.
    #[inline]
    pub fn unlabelled(source: &'a str, start: usize) -> Option<Self> {
        let bytes = source.as_bytes();
        let inside = &bytes[start + 1..];
        let name =
            (inside.first()?.is_ascii_alphabetic()).then(|| &inside[..name_length(inside)])?;
        let at = start + 1 + name.len();
        let (mut all, mut first, mut end) = (Attributes { source, at }, None, at);
        for attribute in all.by_ref().filter(|it| !it.is_label()) {
            (first, end) = (first.or(Some(attribute.range.start)), attribute.range.end);
        }
        Some(Self {
            source,
            range: start..all.end_of_tag()?,
            name: Name::new(name),
            attributes: first.unwrap_or(end)..end,
        })
    }

    /// As [`Tag::new`], but named without its namespace prefix.
    pub fn in_xml(source: &'a str, range: Range<usize>) -> Self {
        let mut tag = Self::new(source, range);
        if let Some((_, local)) = source[tag.range.start..tag.attributes.start].split_once(':') {
            tag.name = Name::new(local.as_bytes());
        }
        tag
    }

    pub fn attributes(&self) -> Attributes<'a> {
        Attributes {
            source: &self.source[..self.attributes.end],
            at: self.attributes.start,
        }
    }

    /// The first attribute of this name, which is the one that counts.
    pub fn attribute(&self, name: &str) -> Option<Attribute<'a>> {
        (self.attributes()).find(|attribute| attribute.name.eq_ignore_ascii_case(name))
    }

    pub fn value_of(&self, name: &str) -> Option<Cow<'a, str>> {
        let attribute = self.attribute(name)?;
        Some(htmlize::unescape_attribute(&self.source[attribute.value]))
    }

    pub fn has_value(&self, name: &str, value: &str) -> bool {
        (self.value_of(name)).is_some_and(|actual| actual.trim().eq_ignore_ascii_case(value))
    }
}

pub(super) struct Attributes<'a> {
    source: &'a str,
    at: usize,
}

impl Attributes<'_> {
    /// The offset after the `>` that follows those read so far.
    fn end_of_tag(&self) -> Option<usize> {
        let close = skip(self.source.as_bytes(), self.at, is_separator);
        (self.source.as_bytes().get(close) == Some(&b'>')).then_some(close + 1)
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = Attribute<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Attribute<'a>> {
        let bytes = self.source.as_bytes();
        let start = skip(bytes, self.at, is_separator);
        if *bytes.get(start)? == b'>' {
            return None;
        }
        let name_end = skip(bytes, start + 1, |byte| !ends_name(byte) && byte != b'=');
        let equals = skip(bytes, name_end, |byte| byte.is_ascii_whitespace());
        let (value, end) = if bytes.get(equals) == Some(&b'=') {
            let open = skip(bytes, equals + 1, |byte| byte.is_ascii_whitespace());
            if let Some(&quote @ (b'"' | b'\'')) = bytes.get(open) {
                let close = open + 1 + find_near(quote, &bytes[open + 1..])?;
                (open + 1..close, close + 1)
            } else {
                let end = skip(bytes, open, |byte| {
                    !byte.is_ascii_whitespace() && byte != b'>'
                });
                (open..end, end)
            }
        } else {
            (name_end..name_end, name_end)
        };
        self.at = end;
        Some(Attribute {
            name: &self.source[start..name_end],
            range: start..end,
            value,
        })
    }
}

/// The first offset from `at` on whose byte is not to be skipped.
pub(super) fn skip(bytes: &[u8], mut at: usize, skips: impl Fn(u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(|&byte| skips(byte)) {
        at += 1;
    }
    at
}

/// As `memchr`, whose setting up takes longer than finding a byte that is near.
#[inline]
pub(super) fn find_near(wanted: u8, bytes: &[u8]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 255;
    let Some((near, rest)) = bytes.split_first_chunk() else {
        return bytes.iter().position(|&byte| byte == wanted);
    };
    // The lowest byte that is zero here is the first to gain a top bit when one is taken from each.
    let differences = u128::from_le_bytes(*near) ^ (ONES * u128::from(wanted));
    match differences.wrapping_sub(ONES) & !differences & (ONES << 7) {
        0 => Some(near.len() + memchr::memchr(wanted, rest)?),
        found => Some(found.trailing_zeros() as usize / 8),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_byte_is_found_where_memchr_finds_it() {
        let mut random = fastrand::Rng::with_seed(3);
        for length in (0..40).cycle().take(4000) {
            let bytes =
                Vec::from_iter((0..length).map(|_| b"<=;aaaaaaa\0\xbc\xff"[random.usize(..13)]));
            assert_eq!(
                find_near(b'<', &bytes),
                memchr::memchr(b'<', &bytes),
                "{bytes:?}"
            );
        }
    }
}
