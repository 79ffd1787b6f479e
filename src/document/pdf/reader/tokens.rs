//! Reads the PostScript-like syntax of page contents and character maps (ISO 32000-1, 7.2 and 7.3).
//!
//! It streams, and never fails: a drawing of any size or sloppiness must not cost a page its text.

use std::borrow::Cow;

/// Dictionaries are not marked, so their keys and values are operands like any other.
#[derive(Debug, PartialEq)]
pub(super) enum Operand<'a> {
    Number(f64),
    Name(Cow<'a, [u8]>),
    String(Vec<u8>),
    ArrayStart,
    ArrayEnd,
}

/// No operator takes nearly as many. The rest are dropped.
const MOST_OPERANDS: usize = 1 << 20;

pub(super) struct Tokens<'a>(pub &'a [u8]);

impl<'a> Tokens<'a> {
    /// The next operator. What stands before it replaces `operands`.
    pub fn operator(&mut self, operands: &mut Vec<Operand<'a>>) -> Option<&'a [u8]> {
        operands.clear();
        loop {
            let rest = self.0;
            let operand = match *self.0.split_off_first()? {
                b'%' => {
                    self.take_until(|byte| matches!(byte, b'\r' | b'\n'));
                    continue;
                }
                b'<' if self.skip(b'<') => continue,
                b'<' => Operand::String(from_hex(self.take_until(|byte| byte == b'>'))),
                b'(' => Operand::String(self.literal()),
                b'/' => Operand::Name(unescape_name(self.take_until(ends_word))),
                b'[' => Operand::ArrayStart,
                b']' => Operand::ArrayEnd,
                byte if ends_word(byte) => continue,
                first => {
                    let word = &rest[..1 + self.take_until(ends_word).len()];
                    if !matches!(first, b'0'..=b'9' | b'+' | b'-' | b'.') {
                        if word == b"ID" {
                            self.skip_image();
                        }
                        return Some(word);
                    }
                    let number = str::from_utf8(word).ok().and_then(|text| text.parse().ok());
                    Operand::Number(number.unwrap_or_default())
                }
            };
            if operands.len() < MOST_OPERANDS {
                operands.push(operand);
            }
        }
    }

    fn take_until(&mut self, is_end: impl Fn(u8) -> bool) -> &'a [u8] {
        let end = self.0.iter().position(|&byte| is_end(byte));
        (self.0.split_off(..end.unwrap_or(self.0.len()))).unwrap_or_default()
    }

    fn skip(&mut self, byte: u8) -> bool {
        self.0.first() == Some(&byte) && self.0.split_off_first().is_some()
    }

    /// A string, from after its opening parenthesis.
    fn literal(&mut self) -> Vec<u8> {
        let (mut string, mut depth) = (Vec::new(), 0_usize);
        while let Some(&byte) = self.0.split_off_first() {
            match byte {
                b'\\' => {
                    string.extend(self.escaped());
                    continue;
                }
                b')' if depth == 0 => break,
                b')' => depth -= 1,
                b'(' => depth += 1,
                _ => {}
            }
            string.push(byte);
        }
        string
    }

    fn escaped(&mut self) -> Option<u8> {
        let is_octal = |byte: &&u8| matches!(byte, b'0'..=b'7');
        let length = self.0.iter().take(3).take_while(is_octal).count();
        if length > 0 {
            let digits = self.0.split_off(..length)?.iter();
            return Some(digits.fold(0, |value, digit| value << 3 | (digit - b'0')));
        }
        match *self.0.split_off_first()? {
            b'\r' => {
                self.skip(b'\n');
                None
            }
            b'\n' => None,
            b'b' => Some(0x08),
            b'f' => Some(0x0C),
            b'n' => Some(b'\n'),
            b'r' => Some(b'\r'),
            b't' => Some(b'\t'),
            other => Some(other),
        }
    }

    /// The data of an inline image ends at an `EI` that is followed by text.
    fn skip_image(&mut self) {
        let end = memchr::memmem::find_iter(self.0, b"EI").find(|&at| {
            let after = &self.0[at + 2..];
            let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
            after.first().is_none_or(u8::is_ascii_whitespace) && after.iter().take(8).all(is_text)
        });
        self.0 = &self.0[end.unwrap_or(self.0.len())..];
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(
        byte,
        0..=b' ' | b'%' | b'(' | b')' | b'/' | b'<' | b'>' | b'[' | b']' | b'{' | b'}'
    )
}

fn from_hex(text: &[u8]) -> Vec<u8> {
    let mut digits = (text.iter()).filter_map(|&byte| char::from(byte).to_digit(16));
    std::iter::from_fn(|| Some((digits.next()? << 4 | digits.next().unwrap_or(0)) as u8)).collect()
}

fn unescape_name(name: &[u8]) -> Cow<'_, [u8]> {
    if !name.contains(&b'#') {
        return name.into();
    }
    let mut pieces = name.split(|&byte| byte == b'#');
    let mut plain = pieces.next().unwrap_or_default().to_vec();
    for (code, rest) in pieces.map(|piece| piece.split_at(piece.len().min(2))) {
        plain.extend(from_hex(code).iter().chain(rest));
    }
    plain.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_names_comments_and_images_are_read_as_the_standard_says() {
        let content = b"% (note\n /A#20B[(a(b)\\)\\101\\\r\n\\n)-.5<4 1 4>]TJ ID (EI \x80EI Q";
        let (mut tokens, mut operands) = (Tokens(content), Vec::new());
        assert_eq!(tokens.operator(&mut operands), Some(&b"TJ"[..]));
        let expected = [
            Operand::Name(b"A B".into()),
            Operand::ArrayStart,
            Operand::String(b"a(b))A\n".into()),
            Operand::Number(-0.5),
            Operand::String(b"A@".into()),
            Operand::ArrayEnd,
        ];
        assert_eq!(operands, expected);
        let rest = Vec::from_iter(std::iter::from_fn(|| tokens.operator(&mut operands)));
        assert_eq!(rest, [&b"ID"[..], b"EI", b"Q"]);
    }
}
