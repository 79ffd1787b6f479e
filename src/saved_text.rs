//! Reads a file that a person may have saved with an editor or a shell.

use std::path::Path;
use std::{fs, io};

use encoding_rs::UTF_8;

/// UTF-8, or what its byte-order mark says. A letter that was lost would change a rule, so
/// anything else is an error.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    match UTF_8.decode(&fs::read(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(io::Error::new(
            io::ErrorKind::InvalidData,
            "it is not in UTF-8. Save it as UTF-8",
        )),
    }
}
