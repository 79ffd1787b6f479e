//! `Name: value` lines, as in the head of a WARC record or of an HTTP message.

use std::borrow::Cow;

use percent_encoding::percent_encode_byte;

use crate::format::Headers;

/// The longest head of a record or message. Browsers give up at a quarter of this.
pub(super) const LONGEST_HEAD: usize = 1 << 20;
/// Bytes and fields.
const USUAL_HEAD: (usize, usize) = (640, 16);

#[derive(Clone, Debug, Default)]
pub(super) struct Fields {
    /// Names and values, with nothing between them.
    text: String,
    /// Where each field's name starts, where its value starts, and where that ends.
    bounds: Vec<[usize; 3]>,
}

impl Fields {
    pub fn parse(lines: &[u8]) -> Self {
        let mut fields = Self::default();
        (lines.split(|&byte| byte == b'\n')).for_each(|line| fields.push_line(line));
        fields
    }

    /// Adds a field, or continues the last one. Any other line is ignored, as browsers do.
    pub fn push_line(&mut self, line: &[u8]) {
        let line = text(line);
        if let (true, Some([.., end])) = (line.starts_with([' ', '\t']), self.bounds.last_mut()) {
            self.text.extend([" ", line.trim_ascii()]);
            *end = self.text.len();
        } else if let Some(colon) = line.bytes().position(|byte| byte == b':') {
            self.push(line[..colon].trim_ascii(), &line[colon + 1..]);
        }
    }

    pub fn push(&mut self, name: &str, value: &str) {
        let start = self.text.len();
        if start == 0 {
            self.text.reserve(USUAL_HEAD.0);
            self.bounds.reserve(USUAL_HEAD.1);
        }
        self.text.extend([name, value.trim_ascii()]);
        (self.bounds).push([start, start + name.len(), self.text.len()]);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.bounds.iter()).map(|&[name, value, end]| {
            (&self.text[name..value], self.text[value..end].trim_ascii())
        })
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        let (text, name) = (&self.text, name.as_bytes());
        (self.bounds.iter())
            .filter(move |[own, value, _]| text.as_bytes()[*own..*value].eq_ignore_ascii_case(name))
            .map(|&[_, value, end]| text[value..end].trim_ascii())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.get(name)?.parse().ok()
    }

    pub fn without(&self, name: &str) -> Self {
        let others = (self.iter()).filter(|(own, _)| !own.eq_ignore_ascii_case(name));
        others.collect()
    }

    /// About how many bytes these take in memory.
    pub fn size(&self) -> u64 {
        (self.text.len() + size_of_val(&self.bounds[..])) as u64
    }

    pub fn headers(&self) -> Headers {
        self.iter().collect()
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Fields {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(pairs: I) -> Self {
        let mut fields = Self::default();
        (pairs.into_iter()).for_each(|(name, value)| fields.push(name, value));
        fields
    }
}

/// Bytes that are not UTF-8 are percent-encoded, which is what they mean in a URL.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(percent_encode_byte));
    }
    text.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_ignore_case_and_lines_can_be_folded() {
        let fields = Fields::parse(b"A:\r\n one\r\n\ttwo\r\njunk\r\nLOCATION : /caf\xe9\na:3");
        assert_eq!(fields.all("a").collect::<Vec<_>>(), ["one two", "3"]);
        assert_eq!(fields.get("Location"), Some("/caf%E9"));
    }
}
