//! The named inputs and `meta` elements in a source, those in a script's templates included.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::tag::{Tag, tag_length};

pub(crate) struct Control {
    /// Its name and its id. A script may send it under either.
    pub names: Vec<String>,
    /// It takes a password or a one-time code.
    pub is_secret: bool,
    pub is_meta: bool,
    /// Where the value or content that it comes with is, and what that says.
    pub value: Option<(Range<usize>, String)>,
}

pub(crate) fn controls(source: &str) -> impl Iterator<Item = Control> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)<(?:input|select|textarea|button|meta)\s").expect("the pattern is valid")
    });
    let mut starts = START.find_iter(source).map(|own| own.start()).peekable();
    std::iter::from_fn(move || {
        let start = starts.next()?;
        let rest = &source[start..starts.peek().copied().unwrap_or(source.len())];
        Some(tag_length(rest).map(|length| control(&Tag::new(source, start..start + length))))
    })
    .flatten()
}

fn control(tag: &Tag<'_>) -> Control {
    let purposes = tag.value_of("autocomplete").unwrap_or_default();
    let is_secret = |purpose: &str| {
        (["current-password", "new-password", "one-time-code"].iter())
            .any(|own| own.eq_ignore_ascii_case(purpose))
    };
    let is_meta = tag.name.as_bytes() == b"meta";
    let holder = if is_meta { "content" } else { "value" };
    let names = ["name", "id"].iter().filter_map(|own| tag.value_of(own));
    Control {
        names: names.map(String::from).collect(),
        is_secret: tag.has_value("type", "password") || purposes.split_whitespace().any(is_secret),
        is_meta,
        value: (tag.attribute(holder).zip(tag.value_of(holder)))
            .filter(|(_, text)| !text.is_empty())
            .map(|(attribute, text)| (attribute.value, text.into_owned())),
    }
}
