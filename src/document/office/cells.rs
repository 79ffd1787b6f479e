//! The cells of an Excel workbook. Dates and percentages are stored as bare numbers.

use std::borrow::Cow;

use chrono::{NaiveDate, TimeDelta};
use foldhash::HashMap;

use super::package::{Node, Package, Writing};
use crate::document::reading::Flaw;
use crate::document::tag::Tag;

/// Hints at how to pronounce Japanese, which repeat the text.
const UNREAD: &[&[u8]] = &[b"rph"];

#[derive(Default)]
pub(super) struct Workbook {
    strings: Vec<String>,
    /// By the number of a cell's style.
    formats: Vec<Format>,
    counts_from_1904: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Format {
    #[default]
    Number,
    Percent,
    Date,
    Time,
}

impl Format {
    /// ECMA-376 part 1, 18.8.30.
    fn built_in(id: usize) -> Self {
        match id {
            9 | 10 => Self::Percent,
            14..=17 | 22 => Self::Date,
            18..=21 => Self::Time,
            _ => Self::Number,
        }
    }

    fn of_code(code: &str) -> Self {
        let (mut symbols, mut rest) = (String::new(), code.chars());
        while let Some(symbol) = rest.next() {
            match symbol {
                '"' => _ = rest.find(|&end| end == '"'),
                '[' => _ = rest.find(|&end| end == ']'),
                '\\' | '_' | '*' => _ = rest.next(),
                _ => symbols.push(symbol.to_ascii_lowercase()),
            }
        }
        let marks = [
            ('%', Self::Percent),
            ('y', Self::Date),
            ('d', Self::Date),
            ('h', Self::Time),
        ];
        let found = marks.into_iter().find(|(mark, _)| symbols.contains(*mark));
        found.map_or(Self::Number, |(_, format)| format)
    }
}

fn number_in(tag: &Tag<'_>, attribute: &str) -> usize {
    let number = tag.value_of(attribute).and_then(|text| text.parse().ok());
    number.unwrap_or_default()
}

impl Workbook {
    pub fn read_properties(&mut self, tag: &Tag<'_>) {
        self.counts_from_1904 |= ["1", "true"]
            .iter()
            .any(|yes| tag.has_value("date1904", yes));
    }

    pub fn read_strings(&mut self, package: &mut Package<'_>, part: &str) -> Result<(), Flaw> {
        let mut string = String::new();
        package.walk(part, UNREAD, |node| {
            match node {
                Node::Text(b"t", text) => string.push_str(text),
                Node::End(b"si") => self.strings.push(std::mem::take(&mut string)),
                _ => {}
            }
            Ok(())
        })
    }

    pub fn read_styles(&mut self, package: &mut Package<'_>, part: &str) -> Result<(), Flaw> {
        let mut custom = HashMap::default();
        package.walk(part, &[b"cellstylexfs", b"dxfs"], |node| {
            if let Node::Start(name @ (b"numfmt" | b"xf"), tag) = node {
                let id = number_in(tag, "numFmtId");
                if name == b"xf" {
                    (self.formats).push(custom.get(&id).copied().unwrap_or(Format::built_in(id)));
                } else if let Some(code) = tag.value_of("formatCode") {
                    custom.insert(id, Format::of_code(&code));
                }
            }
            Ok(())
        })
    }

    pub fn write_sheet(
        &self,
        package: &mut Package<'_>,
        part: &str,
        writing: &mut Writing,
    ) -> Result<(), Flaw> {
        let (mut kind, mut style, mut value) = (String::new(), 0, String::new());
        package.walk(part, UNREAD, |node| {
            match node {
                Node::Start(b"c", tag) => {
                    kind = tag.value_of("t").unwrap_or("n".into()).into_owned();
                    style = number_in(tag, "s");
                    value.clear();
                }
                Node::Text(b"v" | b"t", text) => value.push_str(text),
                Node::End(b"c") if !value.is_empty() => {
                    writing.push_cell(&self.shown(&kind, style, &value).ok_or(Flaw::Broken)?)?;
                }
                Node::End(b"row") => writing.end_line(),
                _ => {}
            }
            Ok(())
        })
    }

    fn shown<'a>(&'a self, kind: &str, style: usize, value: &'a str) -> Option<Cow<'a, str>> {
        let format = self.formats.get(style).copied().unwrap_or_default();
        Some(match kind {
            "s" => self
                .strings
                .get(value.trim().parse::<usize>().ok()?)?
                .into(),
            "b" if value == "0" => "FALSE".into(),
            "b" => "TRUE".into(),
            "n" => (self.number(value, format)).map_or(value.into(), Cow::Owned),
            _ => value.into(),
        })
    }

    fn number(&self, value: &str, format: Format) -> Option<String> {
        let number: f64 = value.parse().ok()?;
        // Excel keeps 15 digits. Programs differ in the noise that they write after those.
        let rounded = |number: f64| format!("{number:.14e}").parse::<f64>().ok();
        let pattern = match format {
            Format::Number => return Some(rounded(number)?.to_string()),
            Format::Percent => return Some(format!("{}%", rounded(number * 100.0)?)),
            Format::Date if number.fract() == 0.0 => "%Y-%m-%d",
            Format::Date => "%Y-%m-%d %H:%M:%S",
            Format::Time if number < 1.0 => "%H:%M:%S",
            Format::Time => return Some(rounded(number)?.to_string()),
        };
        let day_zero = match self.counts_from_1904 {
            true => NaiveDate::from_ymd_opt(1904, 1, 1),
            false => NaiveDate::from_ymd_opt(1899, 12, 30),
        };
        let since = TimeDelta::try_seconds((number * 86_400.0).round() as i64)?;
        let time = day_zero?.and_hms_opt(0, 0, 0)?.checked_add_signed(since)?;
        Some(time.format(pattern).to_string())
    }
}
