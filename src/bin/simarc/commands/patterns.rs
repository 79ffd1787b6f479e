//! Patterns as they arrive from a file, as in `--exclude "$(cat private.txt)"`.
//!
//! With a byte-order mark or a carriage return left on it, a pattern would silently match nothing.

const BYTE_ORDER_MARK: char = '\u{feff}';

/// No URL has a space in it, so those at the ends go too.
pub fn for_urls(typed: &str) -> String {
    typed.trim_start_matches(BYTE_ORDER_MARK).trim().to_owned()
}

pub fn for_text(typed: &str) -> String {
    typed.trim_matches([BYTE_ORDER_MARK, '\r', '\n']).to_owned()
}
