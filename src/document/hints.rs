//! The words without which code cannot name a file that it reads.

use std::sync::LazyLock;

use regex::Regex;

/// Matches the extension of a file of a kind that scripts draw.
pub(crate) const DRAWN_EXTENSION: &str = r"\.(?:pdf|PDF|epub|docx|xlsx|pptx|glb)";
/// Matches code that is PDF.js or uses it.
pub(crate) const PDF_JS: &str = r"GlobalWorkerOptions|pdfjsLib|PDFJS\.";

/// Far quicker than finding the names, which few documents have.
pub(crate) fn may_name_files(source: &str) -> bool {
    static HINT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"{DRAWN_EXTENSION}|{PDF_JS}|fetch\(|open\("))
            .expect("the pattern is valid")
    });
    HINT.is_match(source)
}
