//! CSV in which a crawl's text stays text, in a spreadsheet and on a terminal.

use std::io::{self, Write};

use crate::plain_text::spell_controls;

/// What a spreadsheet takes for the start of a formula. Excel reads the wide forms too.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(crate) fn write_csv<Cells: IntoIterator<Item = impl AsRef<str>>>(
    mut out: impl Write,
    columns: &[&str],
    rows: impl IntoIterator<Item = Cells>,
) -> io::Result<()> {
    // Without the byte-order mark, Excel does not take the file for UTF-8.
    write!(out, "\u{feff}{}\r\n", columns.join(","))?;
    let mut builder = csv::WriterBuilder::new();
    let mut csv = builder.terminator(csv::Terminator::CRLF).from_writer(out);
    for cells in rows {
        let cells = cells.into_iter().map(|cell| inert(cell.as_ref()));
        csv.write_record(cells)
            .map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            })?;
    }
    csv.flush()
}

/// In many countries a spreadsheet splits CSV at semicolons, quoted or not. So a cell may also
/// begin after one of those, or after a tab or a line break.
fn inert(text: &str) -> String {
    let text = spell_controls(text, |control| match control {
        '\r' | '\n' => control.to_string(),
        _ => format!("<U+{:04X}>", u32::from(control)),
    });
    let pieces = text.split_inclusive([';', '\t', '\r', '\n']);
    let is_formula = |piece: &str| {
        piece
            .trim_start_matches([' ', '"'])
            .starts_with(FORMULA_STARTS)
    };
    pieces
        .flat_map(|piece| [if is_formula(piece) { "'" } else { "" }, piece])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_way_of_splitting_a_cell_gives_a_formula() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            ("\u{9b}2J\u{202e}fdp", "<U+009B>2J<U+202E>fdp"),
            (" @SUM(A1)", "' @SUM(A1)"),
            ("\t-2", "\t'-2"),
            ("Prices;=1+1;ok", "Prices;'=1+1;ok"),
            (
                "https://a.example/?a=-1;b=+2",
                "https://a.example/?a=-1;b=+2",
            ),
        ] {
            assert_eq!(inert(text), cell);
        }
    }
}
