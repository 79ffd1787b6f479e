//! Writes one WARC 1.1 record. A field's value cannot add a field, whatever it holds.

use std::io::{self, Read, Write};

/// Writes a record whose block is the `length` bytes of `block`, which is read to its end.
///
/// `fields` are all but `WARC-Type` and `Content-Length`.
pub(crate) fn write_warc_record(
    out: &mut impl Write,
    kind: &str,
    fields: &[(&str, &str)],
    length: u64,
    mut block: impl Read,
) -> io::Result<()> {
    let mut head = String::from("WARC/1.1\r\n");
    push_field(&mut head, "WARC-Type", kind);
    for (name, value) in fields {
        push_field(&mut head, name, value);
    }
    push_field(&mut head, "Content-Length", &length.to_string());
    head.push_str("\r\n");
    out.write_all(head.as_bytes())?;
    if io::copy(&mut block, out)? != length {
        let what = "a record's block is not as long as it was said to be";
        return Err(io::Error::new(io::ErrorKind::InvalidData, what));
    }
    out.write_all(b"\r\n\r\n")
}

/// Adds a line in the syntax that WARC and HTTP share.
pub(super) fn push_field(text: &mut String, name: &str, value: &str) {
    text.extend([name, ": "]);
    text.extend((value.chars()).map(|c| if matches!(c, '\r' | '\n') { ' ' } else { c }));
    text.push_str("\r\n");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_has_only_the_fields_and_the_length_that_it_was_given() {
        let mut out = Vec::new();
        write_warc_record(&mut out, "resource", &[("A", "1\r\nB: 2")], 2, &b"hi"[..]).unwrap();
        let expected =
            "WARC/1.1\r\nWARC-Type: resource\r\nA: 1  B: 2\r\nContent-Length: 2\r\n\r\nhi\r\n\r\n";
        assert_eq!(str::from_utf8(&out), Ok(expected));
        assert!(write_warc_record(&mut out, "resource", &[], 3, &b"hi"[..]).is_err());
    }
}
