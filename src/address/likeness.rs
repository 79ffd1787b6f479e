//! Which keys are alike, so that the file of one may stand in for another.
//!
//! Only what cannot choose content is overlooked, because the wrong content is worse than none.
//! The patterns are in `likeness.json`, which `sim/likeness.js` applies in the same way.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::Key;

/// `LikenessRules` in `sim.d.ts`. A field is a query's `name=value`, and must match whole.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LikenessRules {
    path_session: String,
    visitor_fields: Vec<String>,
    code_file: String,
    code_versions: Vec<String>,
    media_file: String,
    media_versions: Vec<String>,
    size_fields: Vec<String>,
    size_paths: Vec<SizePath>,
}

#[derive(Serialize, Deserialize)]
struct SizePath {
    pattern: String,
    replacement: String,
}

pub(crate) static LIKENESS_RULES: LazyLock<LikenessRules> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../viewer-templates/likeness.json"))
        .expect("the built-in rules are valid")
});

static PATH_SESSION: LazyLock<Regex> = LazyLock::new(|| compile(&LIKENESS_RULES.path_session));
static VISITOR: LazyLock<Regex> = LazyLock::new(|| any_field(&LIKENESS_RULES.visitor_fields));
static SIZE: LazyLock<Regex> = LazyLock::new(|| any_field(&LIKENESS_RULES.size_fields));
/// Each kind of file, and the fields that give its version. On a page they may choose content.
static VERSIONS: LazyLock<[(Regex, Regex); 2]> = LazyLock::new(|| {
    let rules = &*LIKENESS_RULES;
    [
        (compile(&rules.code_file), any_field(&rules.code_versions)),
        (compile(&rules.media_file), any_field(&rules.media_versions)),
    ]
});
static SIZE_PATHS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    (LIKENESS_RULES.size_paths.iter())
        .map(|rule| (compile(&rule.pattern), rule.replacement.as_str()))
        .collect()
});
/// One look at a path, where trying each rule would take ten.
static ANY_SIZE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = LIKENESS_RULES.size_paths.iter().map(|rule| &*rule.pattern);
    compile(&Vec::from_iter(patterns).join("|"))
});

fn compile(pattern: &str) -> Regex {
    let built = RegexBuilder::new(pattern).case_insensitive(true).build();
    built.expect("the built-in patterns are valid")
}

fn any_field(patterns: &[String]) -> Regex {
    compile(&format!("^(?:{})$", patterns.join("|")))
}

/// A key without its session id and tracking, and with its version apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Likeness {
    /// Equal for keys that are alike.
    pub essence: String,
    pub version: String,
}

/// What is left of a picture's address without its size.
pub(crate) struct Picture {
    /// Equal for all sizes of it.
    pub name: String,
    /// The largest number in its size. An original, which states none, has the greatest.
    pub extent: u32,
}

impl Likeness {
    pub fn of(key: &Key) -> Self {
        let (path, query) = split(key.as_str());
        let path = if path.contains([';', '(']) {
            PATH_SESSION.replace_all(path, "")
        } else {
            path.into()
        };
        let is_version = |field: &&str| {
            (VERSIONS.iter()).any(|(file, version)| file.is_match(&path) && version.is_match(field))
        };
        let (version, rest): (Vec<_>, Vec<_>) = query
            .filter(|field| !VISITOR.is_match(field))
            .partition(is_version);
        Self {
            essence: format!("{path}?{}", rest.join("&")),
            version: version.join("&"),
        }
    }

    pub fn picture(&self) -> Picture {
        let (path, query) = split(&self.essence);
        let is_sized = ANY_SIZE_PATH.is_match(path);
        let rules = if is_sized { &SIZE_PATHS[..] } else { &[] };
        let path = (rules.iter()).fold(path.to_owned(), |path, (size, replacement)| {
            size.replace(&path, *replacement).into_owned()
        });
        let rest: Vec<_> = query.filter(|field| !SIZE.is_match(field)).collect();
        let name = format!("{path}?{}", rest.join("&"));
        let kept: foldhash::HashSet<_> = numbers(&name).collect();
        let removed = numbers(&self.essence).filter(|number| !kept.contains(number));
        let extent = removed.max().unwrap_or(u32::MAX);
        Picture { name, extent }
    }
}

fn split(key: &str) -> (&str, impl Iterator<Item = &str>) {
    let (path, query) = key.split_once('?').unwrap_or((key, ""));
    (path, query.split('&').filter(|field| !field.is_empty()))
}

fn numbers(text: &str) -> impl Iterator<Item = u32> {
    (text.split(|character: char| !character.is_ascii_digit()))
        .filter(|digits| digits.len() <= 4)
        .filter_map(|digits| digits.parse().ok())
}
