//! The ways in which a source can be read: as it is, without its escapes, and without its tags too.
//!
//! A page nests one syntax in another, such as JSON in an attribute or HTML in a feed. So every
//! kind of escape is undone everywhere, whatever the file's type.

use std::ops::Range;
use std::sync::LazyLock;

use encoding_rs::WINDOWS_1252;
use percent_encoding::percent_decode_str;
use regex::Regex;

/// Stands for a tag in a reading that leaves tags out.
pub(super) const TAG: char = '\u{1}';
const DEEPEST_NESTING: usize = 4;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xi-u)
        &\#[0-9]{1,8};? | &\#x[0-9a-f]{1,8};? | &[a-z][a-z0-9]{1,31};
        | %[cd][0-9a-f]%[89ab][0-9a-f] | %e[0-9a-f](?:%[89ab][0-9a-f]){2}
        | %f[0-4](?:%[89ab][0-9a-f]){3} | %[0-9a-f]{2} | %u[0-9a-f]{4}
        | \\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2} | \\u[0-9a-f]{4} | \\u\{[0-9a-f]{1,6}\}
        | \\[x'][0-9a-f]{2} | \\[0-9a-f]{2,6}\x20 | \\[0-9][0-9a-f]{1,5} | \\[nrt\\/"'.\-]"#;
    Regex::new(pattern).expect("the pattern is valid")
});
static TAGS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("<[/!a-zA-Z][^<>]*>").expect("the pattern is valid"));

/// A text that was made from another by putting single characters for parts of it.
struct Layer {
    text: String,
    /// The end of each such character, and that of the part.
    ends: Vec<(usize, usize)>,
}

impl Layer {
    /// `None` if nothing is replaced.
    fn over(source: &str, parts: &Regex, read: impl Fn(&str) -> Option<char>) -> Option<Self> {
        let (mut text, mut ends, mut done) = (String::new(), Vec::new(), 0);
        for part in parts.find_iter(source) {
            if let Some(character) = read(part.as_str()) {
                text.push_str(&source[done..part.start()]);
                text.push(character);
                done = part.end();
                ends.push((text.len(), done));
            }
        }
        (!ends.is_empty()).then(|| Self {
            text: text + &source[done..],
            ends,
        })
    }

    fn below(&self, at: usize) -> usize {
        let before = &self.ends[..self.ends.partition_point(|(end, _)| *end <= at)];
        before.last().map_or(at, |(end, own)| own + (at - end))
    }
}

pub(crate) struct Readings<'a> {
    source: &'a str,
    layers: Vec<Layer>,
    /// How many of the layers undo escapes.
    unescaping: usize,
}

pub(crate) struct Reading<'a> {
    pub text: &'a str,
    pub is_unescaped: bool,
    layers: &'a [Layer],
}

impl<'a> Readings<'a> {
    pub fn of(source: &'a str) -> Self {
        let mut layers: Vec<Layer> = Vec::new();
        while layers.len() < DEEPEST_NESTING
            && let Some(layer) = Layer::over(top(source, &layers), &ESCAPE, unescaped)
        {
            layers.push(layer);
        }
        let unescaping = layers.len();
        layers.extend(Layer::over(top(source, &layers), &TAGS, |_| Some(TAG)));
        Self {
            source,
            layers,
            unescaping,
        }
    }

    /// The source itself is one, since what looks like an escape may be none.
    pub fn each(&self) -> impl Iterator<Item = Reading<'_>> {
        let mut depths = vec![0, self.unescaping, self.layers.len()];
        depths.dedup();
        depths.into_iter().map(|depth| Reading {
            text: top(self.source, &self.layers[..depth]),
            is_unescaped: depth >= self.unescaping,
            layers: &self.layers[..depth],
        })
    }
}

impl Reading<'_> {
    pub fn in_source(&self, range: Range<usize>) -> Range<usize> {
        (self.layers.iter().rev()).fold(range, |own, layer| {
            layer.below(own.start)..layer.below(own.end)
        })
    }
}

fn top<'a>(source: &'a str, layers: &'a [Layer]) -> &'a str {
    layers.last().map_or(source, |layer| &layer.text)
}

fn unescaped(escape: &str) -> Option<char> {
    let only = |text: &str| text.parse::<char>().ok();
    match escape.as_bytes() {
        [b'&', ..] => only(&htmlize::unescape(escape)),
        [b'%', second, ..] if second.is_ascii_hexdigit() => {
            let bytes = Vec::from_iter(percent_decode_str(escape));
            match str::from_utf8(&bytes) {
                Ok(text) => only(text),
                Err(_) => only(&WINDOWS_1252.decode_without_bom_handling(&bytes).0),
            }
        }
        br"\n" | br"\r" => Some('\n'),
        br"\t" => Some('\t'),
        [_, own] => own.is_ascii_punctuation().then_some(char::from(*own)),
        _ => {
            let numbers = escape.split(|own: char| !own.is_ascii_hexdigit());
            let numbers = numbers.filter_map(|own| u32::from_str_radix(own, 16).ok());
            match Vec::from_iter(numbers)[..] {
                [high, low] => char::decode_utf16([high as u16, low as u16]).next()?.ok(),
                [number] => char::from_u32(number),
                _ => None,
            }
        }
    }
}
