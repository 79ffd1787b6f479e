//! Holds the modules of `src/` to the order of the table in `docs/architecture.md`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// The code of each top-level module, without comments and tests.
type Modules = BTreeMap<String, String>;

fn found(pattern: &str, text: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let matches = pattern.captures_iter(text);
    matches.map(|groups| groups[1].to_owned()).collect()
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Lowest first.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.split_once("\n| In `src/` |").unwrap().1;
    let rows = table.lines().take_while(|line| !line.is_empty()).skip(2);
    let names = rows.flat_map(|row| found(r"`(\w+)", row.split('|').nth(1).unwrap()));
    names.collect()
}

fn modules() -> Modules {
    let (mut modules, src) = (Modules::new(), root().join("src"));
    for file in WalkDir::new(&src).into_iter().map(Result::unwrap) {
        let name = file.file_name().to_string_lossy();
        if !name.ends_with(".rs") || name == "tests.rs" || name == "lib.rs" {
            continue;
        }
        let top = file.path().strip_prefix(&src).unwrap().iter().next();
        let module = top.unwrap().to_string_lossy().replace(".rs", "");
        let text = fs::read_to_string(file.path()).unwrap();
        let code = (text.lines().take_while(|line| *line != "mod tests {"))
            .filter(|line| !line.trim_start().starts_with("//"));
        (modules.entry(module).or_default()).extend(code.flat_map(|line| [line, "\n"]));
    }
    modules
}

/// Each use of a module by one below it.
fn upward_uses(layers: &[String], modules: &Modules) -> Vec<String> {
    let mut uses = Vec::new();
    // The last is the binary, which is a crate of its own.
    for (level, lower) in layers[..layers.len() - 1].iter().enumerate() {
        let code = &modules[lower];
        let named = found(r"\bcrate::(\w+|\{)", code).into_iter();
        // A name that is no module comes by way of `lib.rs`, which could hide any layer.
        let forbidden = named.filter(|name| !layers[..=level].contains(name));
        uses.extend(forbidden.map(|name| format!("{lower} uses crate::{name}")));

        // Methods of `Archive` are spread over the layers, and calling one needs no `use`.
        let is_defined_below = |method: &str| {
            let definition = Regex::new(&format!(r"fn {method}\b")).unwrap();
            (layers[..=level].iter()).any(|layer| definition.is_match(&modules[layer]))
        };
        for higher in &layers[level + 1..] {
            let blocks = found(r"(?s)\nimpl Archive \{(.*?)\n\}", &modules[higher]).concat();
            for method in found(r"pub\S* fn (\w+)", &blocks) {
                let receiver = if is_defined_below(&method) {
                    "archive"
                } else {
                    // Scripts that the code writes call methods of `SIM`.
                    "[^A-Z]"
                };
                if !found(&format!(r"({receiver}\s*\.|Archive::){method}\("), code).is_empty() {
                    uses.push(format!("{lower} calls Archive::{method} of {higher}"));
                }
            }
        }
    }
    uses
}

#[test]
fn no_module_uses_one_of_a_higher_layer() {
    let (layers, modules) = (layers(), modules());
    let unlisted = Vec::from_iter(modules.keys().filter(|module| !layers.contains(module)));
    assert!(unlisted.is_empty(), "not in the table: {unlisted:?}");
    assert_eq!(upward_uses(&layers, &modules), [""; 0]);
}

#[test]
fn an_upward_use_is_noticed() {
    let mut modules = modules();
    let store = modules.get_mut("store").unwrap();
    store.push_str("use crate::viewer::update;\nfn f() { bundle.reindex(None) }");
    assert_eq!(
        upward_uses(&layers(), &modules),
        [
            "store uses crate::viewer",
            "store calls Archive::reindex of snapshot"
        ]
    );
}

/// Either would pass every test on Linux, and go wrong on Windows.
#[test]
fn paths_are_shown_and_resolved_in_one_place() {
    for (module, code) in modules().iter().filter(|(module, _)| *module != "paths") {
        let calls = found(r"\.(display|canonicalize)\(\)", code);
        assert_eq!(calls, [""; 0], "in {module}, use shown_path or real_path");
    }
}
