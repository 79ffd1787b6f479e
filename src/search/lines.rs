//! Finding a string's number in a table, with eight bytes for each.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

pub(super) use crate::document::Lines;

/// The numbers of strings that are held elsewhere. Each call is told how to `get` one by its number.
#[derive(Debug, Default)]
pub(super) struct Numbers {
    /// By a hash of the string, or by the next free value after it.
    numbers: foldhash::HashMap<u32, u32>,
    hasher: RandomState,
}

impl Numbers {
    /// The string's number, which is the `unused` one if it had none.
    pub fn enter<'a>(
        &mut self,
        line: &str,
        unused: usize,
        get: impl Fn(usize) -> &'a str,
    ) -> usize {
        let mut hash = self.hash(line);
        loop {
            let number = *self.numbers.entry(hash).or_insert(unused as u32) as usize;
            if number == unused || get(number) == line {
                return number;
            }
            hash = hash.wrapping_add(1);
        }
    }

    pub fn find<'a>(&self, line: &str, get: impl Fn(usize) -> &'a str) -> Option<usize> {
        let hashes = std::iter::successors(Some(self.hash(line)), |it| Some(it.wrapping_add(1)));
        let numbers = hashes.map_while(|hash| self.numbers.get(&hash));
        (numbers.map(|&number| number as usize)).find(|&number| get(number) == line)
    }

    fn hash(&self, line: &str) -> u32 {
        self.hasher.hash_one(line.as_bytes()) as u32
    }
}

/// [`Lines`] that holds each string once, numbered in order of arrival.
#[derive(Debug, Default)]
pub(super) struct Distinct {
    lines: Lines,
    numbers: Numbers,
}

impl Distinct {
    /// The string's number, which is the count of those before it if it is new.
    pub fn number(&mut self, line: &str) -> usize {
        let next = self.lines.len();
        let number = self.numbers.enter(line, next, |own| self.lines.get(own));
        if number == next {
            self.lines.push(line);
        }
        number
    }

    /// Makes room for so many more bytes of strings.
    pub fn reserve(&mut self, bytes: usize) {
        self.lines.reserve(0, bytes);
    }

    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    pub fn into_lines(self) -> Lines {
        self.lines
    }
}
