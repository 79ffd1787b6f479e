//! The search page and its script.

use minijinja::context;

use crate::error::Result;
use crate::store::Update;
use crate::viewer::{embedded, render_page};

const SCRIPT: &str = embedded![
    "search/words.js",
    "search/query.js",
    "search/section.js",
    "search/postings.js",
    "search/parts.js",
    "search/index.js",
    "search/matching.js",
    "search/dating.js",
    "search/answer.js",
    "search/chart.js",
    "search/results.js",
    "search/summary.js",
    "search/form.js",
    "search/main.js",
];

pub(super) fn write(update: &Update) -> Result<()> {
    let context = context! { style => embedded!["search/search.css"] };
    let page = render_page(embedded!["search/search.html"], update, context)?;
    let script = format!("(() => {{\n'use strict';\n{SCRIPT}}})();\n");
    (update.files).write_derived("_viewer/search.html", page.as_bytes())?;
    (update.files).write_derived("_viewer/search.js", script.as_bytes())
}
