//! The letters of a font whose codes are single bytes (ISO 32000-1, 9.6.6).

use lopdf::{Dictionary, Document, Object, dictionary};

use super::budget::{Budget, GLYPH_NAME};
use super::streams::{content_of, entry, items_of};
use super::tokens::{Operand, Tokens};

/// The text of each of the 256 codes, where the font's encoding tells it.
pub(super) fn letters_of(
    font: &Dictionary,
    document: &Document,
    budget: &Budget,
) -> Vec<Option<String>> {
    let encoding = entry(font, "Encoding", document);
    let table = encoding.as_dict().ok();
    let base = table.map_or(encoding, |table| entry(table, "BaseEncoding", document));
    let (base, mut names) = match (base.as_name(), entry(font, "Subtype", document).as_name()) {
        (Ok(base), _) => (base, Vec::new()),
        (_, Ok(b"TrueType")) => (&b"WinAnsiEncoding"[..], Vec::new()),
        _ => (&b"StandardEncoding"[..], built_in(font, document, budget)),
    };
    let differences = table.map(|table| items_of(entry(table, "Differences", document), budget));
    let mut code = 0;
    for item in differences.unwrap_or_default() {
        if let Ok(name) = item.as_name()
            && budget.spend(name.len()).is_ok()
        {
            names.push((code, name.to_vec()));
        }
        code = (item.as_i64()).map_or(code.saturating_add(1), |code| code as usize);
    }

    let mut letters = decode(Object::Name(base.to_vec()), 0..=255);
    for (code, name) in names {
        let parts = name.split(|&byte| byte == b'_').count();
        if let Some(letter) = letters.get_mut(code)
            && budget.spend(parts.saturating_mul(GLYPH_NAME)).is_ok()
        {
            *letter = text_of_glyph(&String::from_utf8_lossy(&name), code);
        }
    }
    letters
}

/// The glyph names that an embedded Type 1 font gives its codes, as `dup 65 /A put`.
fn built_in(font: &Dictionary, document: &Document, budget: &Budget) -> Vec<(usize, Vec<u8>)> {
    let descriptor = entry(font, "FontDescriptor", document).as_dict();
    let program =
        descriptor.map(|descriptor| content_of(entry(descriptor, "FontFile", document), budget));
    let program = program.ok().and_then(Result::ok).unwrap_or_default();
    let (mut names, mut tokens, mut operands) = (Vec::new(), Tokens(&program), Vec::new());
    while let Some(operator) = tokens.operator(&mut operands) {
        match (operator, &operands[..]) {
            (b"put", [Operand::Number(code), Operand::Name(name)]) => {
                names.push((*code as usize, name.to_vec()));
            }
            // The rest is enciphered.
            (b"eexec", _) => break,
            _ => {}
        }
    }
    names
}

/// Reads names such as `eacute`, `uni0416`, `f_f_i` and `a.sc`, by Adobe's glyph list rules.
fn text_of_glyph(name: &str, code: usize) -> Option<String> {
    let numbered =
        |digits: &[u8]| char::from_u32(u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?);
    let part = |part: &str| match part.as_bytes() {
        [b'u', b'n', b'i', digits @ ..] if !digits.is_empty() && digits.len() % 4 == 0 => {
            digits.chunks(4).map(numbered).collect()
        }
        [b'u', digits @ ..] if numbered(digits).is_some() => numbered(digits).map(String::from),
        _ => {
            let differences = vec![Object::Integer(0), Object::from(part)];
            let encoding = dictionary! {"Type" => "Encoding", "Differences" => differences};
            decode(encoding.into(), 0..=0).pop()?
        }
    };
    // TeX names the glyphs of a bitmap font by their codes.
    if name == format!("a{code}") {
        return (code < 128).then(|| char::from(code as u8).into());
    }
    name.split('.').next()?.split('_').map(part).collect()
}

/// `lopdf` has the standard encodings and the glyph list, but offers them only by way of a font.
fn decode(encoding: Object, codes: impl Iterator<Item = u8>) -> Vec<Option<String>> {
    let font = dictionary! {"Type" => "Font", "Encoding" => encoding};
    let document = Document::new();
    let encoding = font.get_font_encoding(&document);
    let letter = |code| encoding.as_ref().ok()?.bytes_to_string(&[code]).ok();
    (codes.map(|code| letter(code).filter(|letter| !letter.is_empty()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyph_names_are_read_in_each_of_their_forms() {
        let names = ["eacute", "uni0416", "u1D400", "f_f_i", "a.sc", "a65", "g17"];
        let texts = names.map(|name| text_of_glyph(name, 65).unwrap_or_default());
        assert_eq!(texts, ["é", "Ж", "𝐀", "ffi", "a", "A", ""]);
    }
}
