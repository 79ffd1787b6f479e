//! The objects of a PDF file, within limits. `lopdf` by itself would inflate without end.

use std::io::{self, Read};

use flate2::bufread::DeflateDecoder;
use lopdf::{Dictionary, Document, Object, Stream, dictionary};

use super::Flaw;
use super::budget::{Budget, ITEM, STREAM};

const MOST_STREAM_BYTES: u64 = 64 << 20;
const MOST_INFLATED_BYTES: u64 = 512 << 20;
/// `lopdf` cannot limit the output of LZW, so its input is limited. Only old, small files use it.
const MOST_LZW_BYTES: usize = 128 << 10;

/// The value of a key, through any reference. A missing key is null, as the standard says.
pub(super) fn entry<'a>(owner: &'a Dictionary, key: &str, document: &'a Document) -> &'a Object {
    (owner.get_deref(key.as_bytes(), document)).unwrap_or(&Object::Null)
}

/// The items of an array of numbers. Empty if the budget is spent.
pub(super) fn numbers(array: &Object, document: &Document, budget: &Budget) -> Vec<f64> {
    let number = |item| document.dereference(item).ok()?.1.as_float().ok();
    let items = items_of(array, budget).iter();
    Vec::from_iter(items.map(|item| number(item).map_or(0.0, f64::from)))
}

/// The items of an array. Empty if it is no array, or the budget is spent.
pub(super) fn items_of<'a>(array: &'a Object, budget: &Budget) -> &'a [Object] {
    match array {
        Object::Array(items) if budget.spend(items.len() * ITEM).is_ok() => items,
        _ => &[],
    }
}

/// The bytes of a stream, with its filters undone.
pub(super) fn content_of(stream: &Object, budget: &Budget) -> Result<Vec<u8>, Flaw> {
    let stream = stream.as_stream().or(Err(Flaw::Broken))?;
    budget.spend(STREAM + stream.content.len())?;
    let mut bytes = stream.content.clone();
    for filter in stream.filters().unwrap_or_default() {
        bytes = match filter {
            b"FlateDecode" => {
                let mut inflated = Vec::new();
                match inflate(&bytes, &mut inflated, budget)? {
                    (size, _) if size > MOST_STREAM_BYTES => return Err(Flaw::Enormous),
                    (_, false) => return Err(Flaw::Broken),
                    (_, true) => inflated,
                }
            }
            b"LZWDecode" if bytes.len() > MOST_LZW_BYTES => return Err(Flaw::Enormous),
            _ => {
                let step =
                    Stream::new(dictionary! {"Filter" => Object::Name(filter.into())}, bytes);
                let decoded = step.decompressed_content().or(Err(Flaw::Broken))?;
                budget.spend(STREAM + decoded.len())?;
                decoded
            }
        };
    }
    Ok(bytes)
}

/// Refuses a file whose streams, images apart, inflate to too much. It must come before the file
/// is parsed, since parsing inflates some.
pub(super) fn check_inflation(file: &[u8], budget: &Budget) -> Result<(), Flaw> {
    let (mut total, mut previous) = (0, 0);
    for keyword in memchr::memmem::find_iter(file, b"stream") {
        let dictionary = &file[std::mem::replace(&mut previous, keyword)..keyword];
        let has = |name: &[u8]| memchr::memmem::find(dictionary, name).is_some();
        if !has(b"/Image") || has(b"/ObjStm") || has(b"/XRef") {
            let data = file[keyword + b"stream".len()..].trim_ascii_start();
            let (size, _) = inflate(data, &mut io::sink(), budget)?;
            total += size;
            if size > MOST_STREAM_BYTES || total > MOST_INFLATED_BYTES {
                return Err(Flaw::Enormous);
            }
        }
    }
    Ok(())
}

/// Inflates at most one byte more than a stream may hold. Gives the size, and whether the data was
/// valid. The checksum is ignored, since many producers get it wrong and PDF viewers accept that.
fn inflate(data: &[u8], out: &mut impl io::Write, budget: &Budget) -> Result<(u64, bool), Flaw> {
    let Some(deflated) = data.get(2..) else {
        return Ok((0, true));
    };
    let mut decoder = DeflateDecoder::new(deflated);
    let copied = io::copy(&mut decoder.by_ref().take(MOST_STREAM_BYTES + 1), out);
    budget.spend(STREAM + decoder.total_in().max(decoder.total_out()) as usize)?;
    Ok((decoder.total_out(), copied.is_ok()))
}
