//! Joins the words that a typesetter broke at the end of a line.
//!
//! A file does not say whether "agree-" and "ment" are one word or, like "third-" and "party", two.
//! They are taken as two if the document uses both by themselves and never as one.

use foldhash::HashMap;

use crate::document::words::{fold, words};

pub(super) fn join_broken_words(text: &str) -> String {
    let spans: Vec<_> = words(text).collect();
    let breaks: Vec<_> = (spans.array_windows())
        .filter(|[head, tail]| {
            matches!(&text[head.end..tail.start], "-\n" | "\u{2010}\n")
                && text[head.clone()].ends_with(char::is_alphabetic)
                && text[tail.clone()].starts_with(char::is_lowercase)
        })
        .collect();
    let mut uses: HashMap<String, usize> = HashMap::default();
    for span in &spans {
        *uses.entry(fold(&text[span.clone()])).or_default() += 1;
    }
    for half in breaks.iter().copied().flatten() {
        let uses = uses.entry(fold(&text[half.clone()])).or_default();
        *uses = uses.saturating_sub(1);
    }
    let is_used = |word: &str| uses.get(&fold(word)).is_some_and(|&count| count > 0);

    let (mut joined, mut copied) = (String::new(), 0);
    for [head, tail] in breaks {
        let halves = [&text[head.clone()], &text[tail.clone()]];
        if is_used(&halves.concat()) || !halves.into_iter().all(is_used) {
            joined.push_str(&text[copied..head.end]);
            copied = tail.start;
        }
    }
    (joined + &text[copied..]).replace("\u{AD}\n", "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_joined_unless_they_are_words() {
        let text = "This agree-\nment binds a third-\nparty, a party and a third, in 2020-\n21.";
        assert_eq!(join_broken_words(text), text.replace("agree-\n", "agree"));
        let text = "We can-\nnot, can we? Not now. We cannot.";
        assert_eq!(join_broken_words(text), text.replace("-\n", ""));
    }
}
