//! What a font's strings say, and how wide each glyph is (ISO 32000-1, 9.6 and 9.7).

use encoding_rs::Encoding;
use lopdf::{Dictionary, Document, Object};

use super::budget::Budget;
use super::cmap::{CharacterMap, Ranges, code_of};
use super::encoding::letters_of;
use super::streams::{content_of, entry, items_of, numbers};

/// The fonts that a file may use without giving their widths: on each line, a name and the widths
/// of the ASCII characters from the space on.
const STANDARD_WIDTHS: &str = include_str!("standard-widths.txt");
const TYPICAL_WIDTH: f64 = 0.5;

pub(super) struct Font {
    codes: Codes,
    to_unicode: CharacterMap,
    widths: Ranges<f64>,
    default_width: f64,
    /// The height of its letters at size 1. It is 1 in all but Type 3 fonts.
    pub em: f64,
}

enum Codes {
    /// One byte each, with its letters.
    Bytes(Vec<Option<String>>),
    Mapped(CharacterMap),
    /// A map that the standard predefines. Its codes are those of this character set.
    Charset(&'static Encoding),
}

pub(super) struct Glyph {
    /// `None` if the file does not say what it stands for.
    pub text: Option<String>,
    /// At size 1.
    pub width: f64,
    /// Word spacing applies to the single byte 32, whatever that draws.
    pub takes_word_spacing: bool,
}

impl Font {
    /// Leaves out whatever is broken, or is over the budget.
    pub fn read(font: &Dictionary, document: &Document, budget: &Budget) -> Self {
        let map_in = |key| {
            CharacterMap::parse(&content_of(entry(font, key, document), budget).unwrap_or_default())
        };
        let mut read = Self {
            codes: Codes::Bytes(Vec::new()),
            to_unicode: map_in("ToUnicode"),
            widths: Ranges::default(),
            default_width: TYPICAL_WIDTH,
            em: 1.0,
        };
        let descendants = entry(font, "DescendantFonts", document);
        if descendants.is_null() {
            let letters = letters_of(font, document, budget);
            read.add_simple_widths(font, &letters, document, budget);
            read.codes = Codes::Bytes(letters);
        } else {
            let name = entry(font, "Encoding", document).as_name();
            read.codes = (name.ok().and_then(charset_of))
                .map_or_else(|| Codes::Mapped(map_in("Encoding")), Codes::Charset);
            read.add_composite_widths(descendants, document, budget);
        }
        read
    }

    pub fn glyphs(&self, mut string: &[u8], mut visit: impl FnMut(Glyph)) {
        while let Some(&first) = string.first() {
            let length = match &self.codes {
                Codes::Bytes(_) => 1,
                Codes::Mapped(map) => map.code_length(first).min(string.len()),
                Codes::Charset(charset) => {
                    let text = charset.decode_without_bom_handling(string).0;
                    return text.chars().map(Glyph::of_charset).for_each(visit);
                }
            };
            let code = code_of(string.split_off(..length).unwrap_or_default());
            let (glyph, letter) = match &self.codes {
                Codes::Mapped(map) => (map.glyph(code), None),
                Codes::Bytes(letters) => (code, letters[usize::from(first)].as_ref()),
                Codes::Charset(_) => (code, None),
            };
            visit(Glyph {
                text: self.to_unicode.text(code).or_else(|| letter.cloned()),
                width: (self.widths.get(glyph)).map_or(self.default_width, |(width, _)| *width),
                takes_word_spacing: length == 1 && first == b' ',
            });
        }
    }

    fn add_simple_widths(
        &mut self,
        font: &Dictionary,
        letters: &[Option<String>],
        document: &Document,
        budget: &Budget,
    ) {
        let widths = numbers(entry(font, "Widths", document), document, budget);
        if widths.is_empty() {
            let name = entry(font, "BaseFont", document).as_name();
            let ascii = standard_widths(&String::from_utf8_lossy(name.unwrap_or_default()));
            for (code, letter) in (0..).zip(letters) {
                let first = letter.as_ref().and_then(|letter| letter.bytes().next());
                let width = first.and_then(|first| ascii.get(usize::from(first.checked_sub(32)?)));
                (self.widths).insert(code, code, width.map_or(TYPICAL_WIDTH, |width| width / 1e3));
            }
            return;
        }
        let matrix = numbers(entry(font, "FontMatrix", document), document, budget);
        let unit = matrix.first().copied().unwrap_or(1e-3);
        let first = entry(font, "FirstChar", document).as_i64().unwrap_or(0);
        for (code, width) in (first as u32..256).zip(&widths) {
            self.widths.insert(code, code, width * unit);
        }
        let drawn = widths.iter().filter(|width| **width > 0.0);
        let mean = drawn.clone().sum::<f64>() / drawn.count() as f64;
        if !matrix.is_empty() && mean.is_finite() {
            self.em = mean * unit.abs() / TYPICAL_WIDTH;
        }
    }

    /// The list has entries of two kinds: `first [width...]` and `first last width`.
    fn add_composite_widths(
        &mut self,
        descendants: &Object,
        document: &Document,
        budget: &Budget,
    ) -> Option<()> {
        let resolve = |object| Some(document.dereference(object).ok()?.1);
        let font = resolve(descendants.as_array().ok()?.first()?)?
            .as_dict()
            .ok()?;
        self.default_width = f64::from(entry(font, "DW", document).as_float().unwrap_or(1e3)) / 1e3;
        let mut items = items_of(entry(font, "W", document), budget).iter();
        loop {
            let mut next = || resolve(items.next()?);
            let (first, second) = (next()?.as_float().ok()? as u32, next()?);
            if let Ok(last) = second.as_float() {
                let width = f64::from(next()?.as_float().ok()?);
                self.widths.insert(first, last as u32, width / 1e3);
            }
            for (glyph, width) in (first..u32::MAX).zip(numbers(second, document, budget)) {
                self.widths.insert(glyph, glyph, width / 1e3);
            }
        }
    }
}

impl Glyph {
    fn of_charset(letter: char) -> Self {
        Self {
            text: Some(letter.into()),
            width: if letter.is_ascii() {
                TYPICAL_WIDTH
            } else {
                1.0
            },
            takes_word_spacing: false,
        }
    }
}

/// The character set of a predefined map, by its name in table 118 of the standard.
fn charset_of(map: &[u8]) -> Option<&'static Encoding> {
    let marks = [
        ("UCS2", encoding_rs::UTF_16BE),
        ("UTF16", encoding_rs::UTF_16BE),
        ("RKSJ", encoding_rs::SHIFT_JIS),
        ("GB", encoding_rs::GB18030),
        ("B5", encoding_rs::BIG5),
        ("KSC", encoding_rs::EUC_KR),
    ];
    let name = str::from_utf8(map).ok()?;
    let found = marks.into_iter().find(|(mark, _)| name.contains(mark));
    (found.map(|(_, charset)| charset)).or(name.starts_with("EUC-").then_some(encoding_rs::EUC_JP))
}

/// The widths of the standard font that is most like this one, which PDF viewers also use.
fn standard_widths(name: &str) -> Vec<f64> {
    if name.contains("Courier") {
        return vec![600.0; 95];
    }
    let has = |word| name.contains(word);
    let nearest = match (has("Times"), has("Bold"), has("Italic")) {
        (true, true, true) => "Times-BoldItalic ",
        (true, true, false) => "Times-Bold ",
        (true, false, true) => "Times-Italic ",
        (true, false, false) => "Times-Roman ",
        (false, true, _) => "Helvetica-Bold ",
        (false, false, _) => "Helvetica ",
    };
    let lines = STANDARD_WIDTHS.lines();
    let widths = lines.filter_map(|line| line.strip_prefix(nearest));
    (widths.flat_map(|line| line.split(' ').flat_map(str::parse))).collect()
}
