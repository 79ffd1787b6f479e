//! The page with which a reader checks a drive or a bundle against its hash.
//!
//! It loads nothing and says nothing of any one archive, so it can be sent apart from the drive.

use std::collections::BTreeMap;

use minijinja::{Value, context};
use serde::Serialize;

use super::templates::{embedded, json, render};
use crate::address::{LITTER, Litter};
use crate::error::Result;
use crate::format::layout;
use crate::language::{Language, Message};

const STYLESHEET: &str = embedded!["check/check.css"];
const SCRIPT: &str = embedded![
    "check/language.js",
    "sim/messages.js",
    "check/sha256.js",
    "check/digests.js",
    "check/manifest.js",
    "check/compare.js",
    "check/verdict.js",
    "check/main.js",
];
const MESSAGE_GROUPS: [&str; 3] = ["check.", "language.", "number."];

/// `PAGE` in `check/check.d.ts`.
#[derive(Serialize)]
struct PageData {
    language: Language,
    catalogues: BTreeMap<Language, BTreeMap<&'static String, &'static Message>>,
    litter: &'static Litter,
    manifest: &'static str,
    lock: &'static str,
}

/// The page opens in `language`, and offers all the others.
pub(crate) fn check_page(language: Language) -> Result<String> {
    let catalogue = |language: Language| {
        let messages = (language.messages().iter())
            .filter(|(key, _)| MESSAGE_GROUPS.iter().any(|group| key.starts_with(group)));
        (language, messages.collect())
    };
    let data = json(&PageData {
        language,
        catalogues: Language::all().map(catalogue).collect(),
        litter: &LITTER,
        manifest: layout::CHECKSUMS,
        lock: layout::LOCK,
    });
    // No message may end the script's element.
    let data = data.replace('<', "\\u003c");
    let script = format!("(PAGE => {{\n'use strict';\n{SCRIPT}}})({data});\n");
    let context = context! {
        script => Value::from_safe_string(script),
        stylesheet => Value::from_safe_string(STYLESHEET.to_owned()),
    };
    render(language, "check/page.html", context)
}
