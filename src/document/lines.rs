//! A table of numbered strings in one allocation, since a page may have millions of lines.

use std::ops::{Index, Range};

/// Strings, numbered from 0.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Lines {
    /// Every line is followed by a line break.
    text: String,
    ends: Vec<u32>,
}

impl Lines {
    /// The lines of `text` that end in a line break.
    pub fn of(text: String) -> Self {
        let breaks = || memchr::memchr_iter(b'\n', text.as_bytes());
        let mut ends = Vec::with_capacity(breaks().count());
        ends.extend(breaks().map(|end| end as u32));
        Self { text, ends }
    }

    /// A copy of `lines` that is allocated once. Growing by steps would hold it twice.
    pub fn copied<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Self {
        let mut table = Self::default();
        let add = |(count, bytes), line: &str| (count + 1, bytes + line.len() + 1);
        let (count, bytes) = lines.clone().fold((0, 0), add);
        table.reserve(count, bytes);
        lines.for_each(|line| table.push(line));
        table
    }

    /// Makes room for so many more lines, and bytes with their line breaks.
    pub fn reserve(&mut self, lines: usize, bytes: usize) {
        self.ends.reserve(lines);
        self.text.reserve(bytes);
    }

    pub fn push(&mut self, line: &str) {
        self.text.reserve(line.len() + 1);
        self.text.push_str(line);
        self.ends.push(self.text.len() as u32);
        self.text.push('\n');
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn get(&self, number: usize) -> &str {
        &self.text[self.start(number)..self.ends[number] as usize]
    }

    /// Consecutive lines, with line breaks between them.
    pub fn joined(&self, numbers: Range<usize>) -> &str {
        match numbers.is_empty() {
            true => "",
            false => &self.text[self.start(numbers.start)..self.ends[numbers.end - 1] as usize],
        }
    }

    /// The lines with these numbers, as far as there are any.
    pub fn range(&self, numbers: Range<usize>) -> impl Iterator<Item = &str> + Clone {
        (numbers.start..numbers.end.min(self.len())).map(|number| self.get(number))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.range(0..self.len())
    }

    fn start(&self, number: usize) -> usize {
        (number.checked_sub(1)).map_or(0, |before| self.ends[before] as usize + 1)
    }
}

impl Index<usize> for Lines {
    type Output = str;

    fn index(&self, number: usize) -> &str {
        self.get(number)
    }
}
