//! Character maps, which say what the codes in a font's strings stand for (ISO 32000-1, 9.7.5 and
//! 9.10.3).

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::tokens::{Operand, Tokens};

/// Values for ranges of codes. A range is never spelled out, since it may hold billions.
#[derive(Default)]
pub(super) struct Ranges<T> {
    singles: foldhash::HashMap<u32, T>,
    /// By the first code, with the last.
    spans: BTreeMap<u32, (u32, T)>,
}

impl<T> Ranges<T> {
    pub fn insert(&mut self, first: u32, last: u32, value: T) {
        if first == last {
            self.singles.insert(first, value);
        } else {
            self.spans.insert(first, (last, value));
        }
    }

    /// The value of the code's range, and how far into the range the code is.
    pub fn get(&self, code: u32) -> Option<(&T, u32)> {
        self.singles.get(&code).map(|value| (value, 0)).or_else(|| {
            let (first, (last, value)) = self.spans.range(..=code).next_back()?;
            (code <= *last).then_some((value, code - first))
        })
    }
}

#[derive(Default)]
pub(super) struct CharacterMap {
    /// The lengths of codes, by their first byte.
    lengths: Vec<(RangeInclusive<u8>, usize)>,
    /// In UTF-16.
    texts: Ranges<Vec<u16>>,
    glyphs: Ranges<u32>,
}

impl CharacterMap {
    pub fn parse(source: &[u8]) -> Self {
        let (mut map, mut tokens, mut operands) = (Self::default(), Tokens(source), Vec::new());
        while let Some(operator) = tokens.operator(&mut operands) {
            let mut rest = &operands[..];
            while let Some(after) = map.add_entry(operator, rest) {
                rest = after;
            }
        }
        map
    }

    /// Adds the first entry of the section that `end` closes, and gives the others.
    fn add_entry<'a>(&mut self, end: &[u8], all: &'a [Operand<'a>]) -> Option<&'a [Operand<'a>]> {
        use Operand::{ArrayEnd, ArrayStart, Number, String};

        let (first, last, rest) = match (end, all) {
            (b"endbfchar" | b"endcidchar", [String(only), rest @ ..]) => (only, only, rest),
            (_, [String(first), String(last), rest @ ..]) => (first, last, rest),
            _ => return None,
        };
        let (low, high) = (code_of(first), code_of(last));
        match (end, rest) {
            (b"endcodespacerange", _) if self.lengths.len() < 256 => {
                (self.lengths).push((*first.first()?..=*last.first()?, first.len()));
                return Some(rest);
            }
            (b"endbfchar" | b"endbfrange", [String(text), ..]) => {
                self.texts.insert(low, high, units_of(text));
            }
            (b"endbfrange", [ArrayStart, items @ ..]) => {
                let length = items.iter().position(|item| *item == ArrayEnd)?;
                for (code, item) in (low..=high).zip(&items[..length]) {
                    if let String(text) = item {
                        self.texts.insert(code, code, units_of(text));
                    }
                }
                return Some(&items[length + 1..]);
            }
            (b"endcidchar" | b"endcidrange", [Number(glyph), ..]) => {
                self.glyphs.insert(low, high, *glyph as u32);
            }
            _ => {}
        }
        rest.get(1..)
    }

    /// The length of a code that starts with this byte.
    pub fn code_length(&self, first: u8) -> usize {
        let found = self.lengths.iter().find(|(own, _)| own.contains(&first));
        found.map_or(2, |(_, length)| *length)
    }

    pub fn text(&self, code: u32) -> Option<String> {
        let (units, offset) = self.texts.get(code)?;
        let mut units = units.clone();
        if let Some(last) = units.last_mut() {
            *last = last.wrapping_add(offset as u16);
        }
        String::from_utf16(&units).ok()
    }

    /// The number by which a composite font knows the code's glyph.
    pub fn glyph(&self, code: u32) -> u32 {
        (self.glyphs.get(code)).map_or(code, |(first, offset)| first.wrapping_add(offset))
    }
}

pub(super) fn code_of(bytes: &[u8]) -> u32 {
    (bytes.iter()).fold(0, |code, &byte| code << 8 | u32::from(byte))
}

fn units_of(bytes: &[u8]) -> Vec<u16> {
    let units = bytes.chunks(2).map(|unit| code_of(unit) as u16);
    // The standard's limit.
    units.take(256).collect()
}
