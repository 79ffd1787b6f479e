//! Keeps a crawl's text from steering a terminal, or reordering the text around it.

use serde::Serialize;

/// The text, with each control character but the tab, and each change of direction, as `spell` gives it.
pub fn spell_controls(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut spelled = String::with_capacity(text.len());
    for character in text.chars() {
        let turns = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match turns || (character.is_control() && character != '\t') {
            true => spelled += &spell(character),
            false => spelled.push(character),
        }
    }
    spelled
}

/// One line of JSON that is safe to print, and reads back as the same value.
pub fn printable_json(value: &impl Serialize) -> serde_json::Result<String> {
    let escape = |control| format!("\\u{:04x}", u32::from(control));
    Ok(spell_controls(&serde_json::to_string(value)?, escape))
}
