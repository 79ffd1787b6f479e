//! Withholds the passwords, cookies and tokens in a crawler's own records (rule R3).

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

const WITHHELD: &str = "[withheld]";
/// A name with one of these in it is that of a secret.
const NAMES: &str = "auth|cookie|credential|csrf|jwt|key|pass|pwd|secret|sess|sid|sig|token";
/// Wget's options whose values are withheld. It accepts any abbreviation that is unique.
const OPTIONS: [&str; 16] = [
    "body-data",
    "execute",
    "ftp-password",
    "ftp-user",
    "header",
    "http-passwd",
    "http-password",
    "http-user",
    "password",
    "post-data",
    "proxy-passwd",
    "proxy-password",
    "proxy-user",
    "use-askpass",
    "user",
    "warc-header",
];

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?im-u){text}")).expect("the pattern is valid")
}

/// Replaces what each match has between its first group and its second.
fn withhold(pattern: &Regex, text: &[u8]) -> Vec<u8> {
    let replacement = format!("${{1}}{WITHHELD}${{2}}");
    (pattern.replace_all(text, replacement.as_bytes())).into_owned()
}

/// The text without the user names and passwords of its URLs.
pub(super) fn outside_urls(text: &[u8]) -> Vec<u8> {
    static USER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(://)[^\s/"<>]+(@)"#));
    withhold(&USER, text)
}

/// Wget logs headers under `--server-response`, and also its settings under `--debug`.
pub(super) fn outside_log(text: &[u8]) -> Vec<u8> {
    static REQUEST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)---request begin---.*?(?:---request end---|\z)"));
    static HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([\w-]+: )[^\r\n]*"));
    static SECRETS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let starts = r"Setting \S+ \(\w+\) to |Stored cookie |\[BODY data: |Logging in as |--> (?:USER|PASS) ";
        [
            pattern(&format!(r"^({starts})[^\r\n]*")),
            pattern(&format!(r"^([ \t]*[\w-]*(?:{NAMES})[\w-]*: )[^\r\n]*")),
            pattern(&format!(r#"([?&;@][\w.-]*(?:{NAMES})[\w.-]*=)[^\s&"']+"#)),
        ]
    });
    let text = REQUEST.replace_all(text, |request: &Captures<'_>| {
        withhold(&HEADER, &request[0])
    });
    (SECRETS.iter()).fold(outside_urls(&text), |text, secret| withhold(secret, &text))
}

/// Wget quotes each argument, and does not escape the quotes within one.
pub(super) fn outside_arguments(text: &[u8]) -> Vec<u8> {
    static BARE_USER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^()[^\s/:=]+:[^/]*(@)"));
    let text = String::from_utf8_lossy(text);
    let line = text.trim();
    let line = line.strip_prefix('"').unwrap_or(line);
    let (mut kept, mut is_secret) = (Vec::new(), false);
    for argument in line.strip_suffix('"').unwrap_or(line).split("\" \"") {
        let is_value = std::mem::take(&mut is_secret);
        let value = match is_value {
            true => Some(0),
            false => start_of_secret(argument),
        };
        let shown = match value.map(|start| argument.split_at(start)) {
            Some((option, "")) if !is_value && !option.ends_with('=') => {
                is_secret = true;
                argument.to_owned()
            }
            // Whether robots.txt was obeyed is worth knowing.
            None | Some((_, "robots=off" | "robots=on")) => argument.to_owned(),
            Some((option, _)) => format!("{option}{WITHHELD}"),
        };
        let shown = outside_log(&withhold(&BARE_USER, shown.as_bytes()));
        kept.extend([b"\"", &shown[..], b"\" "].concat());
    }
    kept.push(b'\n');
    kept
}

/// Where the value begins, if this is an option that may hold a secret.
fn start_of_secret(argument: &str) -> Option<usize> {
    if let Some(long) = argument.strip_prefix("--") {
        let name = long.split('=').next().filter(|name| !name.is_empty())?;
        let is_secret = OPTIONS.iter().any(|option| option.starts_with(name));
        return is_secret.then(|| argument.len().min("--=".len() + name.len()));
    }
    // `-e`, alone or after options that take no value.
    let letters = argument.strip_prefix('-')?;
    let rest = letters.trim_start_matches(|letter| "46bcdEFHkKLmNpqrSvx".contains(letter));
    Some(argument.len() - rest.strip_prefix('e')?.len())
}
