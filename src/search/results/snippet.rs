//! A match with some of the text around it.

use std::ops::Range;

use serde::Serialize;

use super::matching::{Matcher, Place};
use crate::search::revision::NEW_SHEET;

const CHARACTERS_BEFORE: usize = 70;
const CHARACTERS_AFTER: usize = 110;

/// A match in its context, as plain text on one line. An ellipsis marks where text is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Snippet {
    /// The text that leads up to the match.
    pub before: String,
    /// The match, as the page spells it.
    pub matched: String,
    /// The text that follows.
    pub after: String,
}

impl Snippet {
    /// The first match in the body of `text`, or else in its title.
    pub(super) fn find(text: &[&str], matchers: &[Matcher]) -> Self {
        let text = Vec::from_iter(text.iter().copied().filter(|line| *line != NEW_SHEET));
        let (title, body) = text.split_at(text.len().min(1));
        let find_in = |text| {
            let found = matchers.iter().find_map(|own| own.first_match(text));
            found.map(|found| Self::around(text, found))
        };
        find_in(body).or_else(|| find_in(title)).unwrap_or_default()
    }

    fn around(text: &[&str], Range { start, end }: Range<Place>) -> Self {
        let lines = text[start.0..=end.0].join(" ");
        let matched = &lines[start.1..lines.len() - (text[end.0].len() - end.1)];
        let earlier = (text[..start.0].iter()).flat_map(|line| line.chars().chain([' ']));
        let before = earlier.chain(text[start.0][..start.1].chars());
        let later =
            (text[end.0 + 1..].iter()).flat_map(|line| [' '].into_iter().chain(line.chars()));
        let after = text[end.0][end.1..].chars().chain(later);
        Self {
            before: clip(before.rev(), CHARACTERS_BEFORE)
                .into_iter()
                .rev()
                .collect(),
            matched: matched.to_owned(),
            after: clip(after, CHARACTERS_AFTER).into_iter().collect(),
        }
    }
}

/// The sheet of a PDF file on which the snippet's match starts, from 1.
pub(super) fn sheet_of(text: &[&str], matchers: &[Matcher]) -> Option<usize> {
    let body = text
        .get(1..)
        .filter(|body| body.first() == Some(&NEW_SHEET))?;
    let (line, _) = matchers.iter().find_map(|own| own.first_match(body))?.start;
    Some(body[..line].iter().filter(|own| **own == NEW_SHEET).count())
}

/// At most `most` characters, ending at a space if there is one near the cut.
fn clip(characters: impl Iterator<Item = char>, most: usize) -> Vec<char> {
    let mut kept: Vec<char> = characters.take(most + 1).collect();
    if kept.len() > most {
        let space = kept.iter().rposition(|&c| c == ' ');
        kept.truncate(space.filter(|&space| space > most / 2).unwrap_or(most));
        kept.push('…');
    }
    kept
}
