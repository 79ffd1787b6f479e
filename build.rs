//! Lists the catalogues in `viewer-templates/messages/`, so that a new language is only a new file,
//! and works out the maker's mark, which tells this release's derived files from another's.

use std::path::Path;
use std::{env, fs, io};

const FOLDER: &str = "viewer-templates/messages";

fn main() -> io::Result<()> {
    list_catalogues()?;
    enlarge_stack();
    println!("cargo::rustc-env=SIMARC_MAKER={:032x}", makers_mark()?);
    Ok(())
}

/// Windows gives the main thread 1 or 2 MiB, where the other systems give 8.
fn enlarge_stack() {
    let is = |name, value| env::var(name).is_ok_and(|own| own == value);
    if is("CARGO_CFG_TARGET_OS", "windows") {
        let option = match is("CARGO_CFG_TARGET_ENV", "msvc") {
            true => "/STACK:",
            false => "-Wl,--stack,",
        };
        println!("cargo::rustc-link-arg-bins={option}{}", 8 << 20);
    }
}

fn list_catalogues() -> io::Result<()> {
    let mut rows = Vec::new();
    for name in names_in(FOLDER)? {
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

/// A hash of all that shapes derived files. Nothing of the machine goes into it: names are joined
/// with `/`, and `.gitattributes` keeps Git from changing line ends.
fn makers_mark() -> io::Result<u128> {
    let library = names_in("src")?.into_iter().filter(|name| name != "bin");
    let others = ["Cargo.lock", "spec", "viewer-templates"].map(String::from);
    let mut input = Vec::new();
    for path in library.map(|name| format!("src/{name}")).chain(others) {
        if Path::new(&path).exists() {
            println!("cargo::rerun-if-changed={path}");
            append(&path, &mut input)?;
        }
    }
    // The other features change no derived file.
    input.push(env::var_os("CARGO_FEATURE_PDF").is_some().into());
    // FNV-1a. The mark is a label, and need not withstand a forger.
    let step = |hash: u128, byte: &u8| (hash ^ u128::from(*byte)).wrapping_mul((1 << 88) + 0x13b);
    Ok(input.iter().fold(0x6c62272e07bb014262b821756295c58d, step))
}

fn append(path: &str, input: &mut Vec<u8>) -> io::Result<()> {
    if Path::new(path).is_dir() {
        let names = names_in(path)?;
        return (names.iter()).try_for_each(|name| append(&format!("{path}/{name}"), input));
    }
    let content = fs::read(path)?;
    input.extend(format!("{path} {}\n", content.len()).bytes().chain(content));
    Ok(())
}

/// Sorted, and without the hidden files that editors and operating systems leave.
fn names_in(folder: &str) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for file in fs::read_dir(folder)? {
        names.push(file?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with('.') && name != "Thumbs.db" && name != "desktop.ini");
    names.sort();
    Ok(names)
}
