//! Reads the text of a PDF file.
//!
//! `lopdf` parses and decrypts the file. `content` follows each page's operators, `font` turns its
//! strings into glyphs, and `layout` makes lines of those. `budget` limits the work of all this but
//! the parsing, which is limited by the size of the file and of its unpacked streams.

mod budget;
mod cmap;
mod content;
mod encoding;
mod font;
mod hyphens;
mod layout;
mod streams;
#[cfg(test)]
mod tests;
mod tokens;

use std::panic::{self, UnwindSafe};
use std::thread;

use lopdf::{Document, decode_text_string};
use memchr::memmem;

use self::budget::{Budget, MOST_WORK};
use self::content::Reader;
use self::hyphens::join_broken_words;
use self::streams::{check_inflation, entry};
use super::{Flaw, Text};

/// The command knows this name, and does not print such a thread's panic.
const THREAD_NAME: &str = "simarc-pdf";
const STACK_BYTES: usize = 32 << 20;

pub(in crate::document) fn read(bytes: &[u8]) -> Text {
    isolated(|| extract(bytes, &Budget::new(MOST_WORK))).unwrap_or_else(Text::from)
}

/// Runs `read` on a deep stack, because `lopdf` recurses. If it panics, the file counts as broken.
fn isolated(
    read: impl FnOnce() -> Result<Text, Flaw> + Copy + Send + UnwindSafe,
) -> Result<Text, Flaw> {
    let builder = thread::Builder::new().name(THREAD_NAME.to_owned());
    let outcome = thread::scope(|scope| {
        match builder.stack_size(STACK_BYTES).spawn_scoped(scope, read) {
            Ok(thread) => thread.join(),
            // A machine that is short of threads must still give the same text.
            Err(_) => panic::catch_unwind(read),
        }
    });
    outcome.unwrap_or(Err(Flaw::Broken))
}

fn extract(bytes: &[u8], budget: &Budget) -> Result<Text, Flaw> {
    check_inflation(bytes, budget)?;
    // A file that only restricts printing or editing has no password, and is decrypted here.
    let document = match Document::load_mem(without_padding(bytes)) {
        Ok(document) if !document.trailer.has(b"Encrypt") => document,
        _ if memmem::find(bytes, b"/Encrypt").is_some() => return Err(Flaw::Encrypted),
        _ => return Err(Flaw::Broken),
    };
    let mut reader = Reader::new(&document, budget);
    let (mut whole_pages, mut has_unknown_letters) = (0, false);
    let pages = Vec::from_iter(document.page_iter());
    let mut offsets = Vec::new();
    for &page in &pages {
        offsets.push(reader.layout.length());
        match reader.read_page(page) {
            Ok(()) => whole_pages += 1,
            Err(Flaw::Broken) => {}
            Err(flaw) => return Err(flaw),
        }
        has_unknown_letters |= !reader.layout.end_page();
    }
    let is_whole = whole_pages >= pages.len().max(stated_pages(&document).unwrap_or(1));
    let printed = reader.layout.into_text();
    let text = join_broken_words(&tidy(&printed));
    let page_starts = lines_before(&offsets, &printed, &text);
    let flaw = match (is_whole, text.is_empty()) {
        (false, true) => Some(Flaw::Broken),
        (false, false) => Some(Flaw::BrokenPages),
        _ if has_unknown_letters => Some(Flaw::UnknownLetters),
        (true, true) => Some(Flaw::NoText),
        (true, false) => None,
    };
    let title = tidy(&title_of(&document).unwrap_or_default());
    Ok(Text {
        title,
        text,
        page_starts,
        flaw,
    })
}

/// For each offset in `printed`, how many lines of `text` start before it. The two differ in their
/// spaces, hyphens and line breaks, but have the same letters.
fn lines_before(offsets: &[usize], printed: &str, text: &str) -> Vec<usize> {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
    let mut lines = text.lines().map(letters);
    let (mut from, mut wanted, mut passed, mut count) = (0, 0, 0, 0);
    let before = |&offset: &usize| {
        wanted += letters(&printed[std::mem::replace(&mut from, offset)..offset]);
        while passed < wanted
            && let Some(own) = lines.next()
        {
            (passed, count) = (passed + own, count + 1);
        }
        count
    };
    offsets.iter().map(before).collect()
}

/// Cuts off what follows the last `%%EOF`, where servers add padding and stray markup. If objects
/// follow, the file has lost its true end, and is left as it is.
fn without_padding(file: &[u8]) -> &[u8] {
    const END: &[u8] = b"%%EOF";
    match memmem::rfind(file, END).map(|at| file.split_at(at + END.len())) {
        Some((proper, rest)) if memmem::find(rest, b" obj").is_none() => proper,
        _ => file,
    }
}

fn stated_pages(document: &Document) -> Option<usize> {
    let tree = entry(document.catalog().ok()?, "Pages", document);
    let count = entry(tree.as_dict().ok()?, "Count", document);
    count.as_i64().ok()?.try_into().ok()
}

fn title_of(document: &Document) -> Option<String> {
    let info = entry(&document.trailer, "Info", document).as_dict().ok()?;
    decode_text_string(entry(info, "Title", document)).ok()
}

/// Collapses white space, and drops control characters and empty lines.
fn tidy(text: &str) -> String {
    let lines = text.lines().map(|line| {
        let pieces = line.split(|c: char| c.is_whitespace() || c.is_control());
        let pieces: Vec<&str> = pieces.filter(|piece| !piece.is_empty()).collect();
        pieces.join(" ")
    });
    let lines: Vec<String> = lines.filter(|line| !line.is_empty()).collect();
    lines.join("\n")
}
