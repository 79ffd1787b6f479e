//! What to search for. `viewer-templates/search/query.js` reads the same syntax.

use crate::document::words::{fold, words};
use crate::error::{Error, Result};
use crate::format::When;

const MOST_CHARACTERS: usize = 2000;
/// Word processors and keyboards make quotation marks of many kinds.
const QUOTES: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];

/// A question for [`Archive::search`](crate::Archive::search).
///
/// Case and punctuation are ignored. A `*` straight after a word stands for any ending.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchQuery {
    /// Searches only this site, named by folder, host or URL.
    pub site: Option<String>,
    /// Keeps only pages whose path starts with this, in any case. It may start with a host, or
    /// be a whole URL, and then keeps only that host's pages.
    pub path: Option<String>,
    /// Keeps only pages that had the text at this date.
    pub at: Option<When>,
    /// The order of the hits.
    pub order: SearchOrder,
    /// The most hits to return. All are counted.
    pub limit: Option<usize>,
    pub(super) terms: Vec<Term>,
}

/// The order of a search's hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchOrder {
    /// Pages with the text in their title, then those that have it most often.
    #[default]
    Relevance,
    /// The page that had the text first comes first.
    FirstSeen,
}

/// Words that must follow each other. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Term(pub Vec<Pattern>);

/// One word of a query.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pattern {
    pub folded: String,
    pub is_prefix: bool,
}

impl SearchQuery {
    /// Finds these words in this order.
    pub fn phrase(text: &str) -> Result<Self> {
        Self::new(text, std::iter::once(text))
    }

    /// Finds pages with all of these words and "quoted phrases", as the search page does.
    pub fn words(text: &str) -> Result<Self> {
        let pieces = text.split(QUOTES).enumerate();
        let phrases = pieces.flat_map(|(position, piece)| {
            let is_quoted = position % 2 == 1;
            piece.split(move |c: char| !is_quoted && c.is_whitespace())
        });
        Self::new(text, phrases)
    }

    fn new<'a>(text: &str, phrases: impl Iterator<Item = &'a str>) -> Result<Self> {
        if text.chars().nth(MOST_CHARACTERS).is_some() {
            let start: String = text.chars().take(30).chain(['…']).collect();
            let expected = format!("a search of at most {MOST_CHARACTERS} characters");
            return Err(Error::invalid(&start, expected));
        }
        let terms: Vec<Term> = phrases.filter_map(Term::parse).collect();
        if terms.is_empty() {
            let expected = "something to search for: it has no letter or digit";
            return Err(Error::invalid(text, expected));
        }
        Ok(Self {
            site: None,
            path: None,
            at: None,
            order: SearchOrder::default(),
            limit: None,
            terms,
        })
    }

    /// Whether the index alone cannot answer, and the text of pages must be read.
    pub(super) fn has_phrase(&self) -> bool {
        self.terms.iter().any(|term| term.0.len() > 1)
    }
}

impl Term {
    fn parse(phrase: &str) -> Option<Self> {
        let patterns = words(phrase).map(|word| Pattern {
            is_prefix: phrase[word.end..].starts_with('*'),
            folded: fold(&phrase[word]),
        });
        Some(Self(patterns.collect())).filter(|term| !term.0.is_empty())
    }
}

impl Pattern {
    pub fn matches_folded(&self, word: &str) -> bool {
        (word.strip_prefix(&self.folded)).is_some_and(|rest| self.is_prefix || rest.is_empty())
    }

    /// Whether a word as a page spells it is this one.
    pub fn matches(&self, word: &str) -> bool {
        if !word.is_ascii() {
            return self.matches_folded(&fold(word));
        }
        (word.split_at_checked(self.folded.len())).is_some_and(|(start, rest)| {
            (self.is_prefix || rest.is_empty()) && start.eq_ignore_ascii_case(&self.folded)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(query: Result<SearchQuery>) -> Vec<String> {
        let word =
            |pattern: &Pattern| pattern.folded.clone() + if pattern.is_prefix { "*" } else { "" };
        let term = |term: &Term| term.0.iter().map(word).collect::<Vec<_>>().join(" ");
        query.unwrap().terms.iter().map(term).collect()
    }

    #[test]
    fn quotes_and_joined_words_make_phrases() {
        assert_eq!(
            spelled(SearchQuery::words(
                "Refund* “terms of SALE” e-mail 東京 \"left open"
            )),
            ["refund*", "terms of sale", "e mail", "東 京", "left open"]
        );
        assert_eq!(spelled(SearchQuery::phrase("\"a\" * b*")), ["a b*"]);
    }

    #[test]
    fn an_empty_or_endless_search_is_refused() {
        let error = |text: &str| SearchQuery::phrase(text).unwrap_err().to_string();
        assert!(error(" *?! ").contains("no letter or digit"));
        assert!(error(&"é".repeat(2001)).contains("at most 2000 characters"));
        assert!(SearchQuery::phrase(&"é".repeat(2000)).is_ok());
    }
}
