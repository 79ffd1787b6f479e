//! Lists the catalogues in `viewer-templates/messages/`, so that a new language is only a new file.

use std::path::Path;
use std::{env, fs, io};

const FOLDER: &str = "viewer-templates/messages";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut rows = Vec::new();
    for file in fs::read_dir(FOLDER)? {
        let name = file?.file_name().to_string_lossy().into_owned();
        if let Some(code) = name.strip_suffix(".json") {
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/{FOLDER}/{name}")"#);
            rows.push(format!("({code:?}, include_str!({path}))"));
        }
    }
    rows.sort();
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    let list = format!("&[{}]", rows.join(", "));
    fs::write(Path::new(&folder).join("catalogues.rs"), list)
}
