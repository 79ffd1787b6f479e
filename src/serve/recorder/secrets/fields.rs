//! The named values in a form, a query, JSON or XML, and what their names say.

use std::sync::LazyLock;

use encoding_rs::WINDOWS_1252;
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;

pub(super) struct Field {
    pub name: String,
    pub value: String,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Scripts often send the wrong type, so the body's start tells its syntax.
pub(super) fn in_body(body: &str) -> Vec<Field> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?is); name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n(.*?)\r\n--"#)
    });
    static ELEMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<([\w:.-]+)[^<>]*>([^<]+)</"));
    match body.trim_start().as_bytes() {
        [b'{' | b'[', ..] => in_json(body),
        [b'-', b'-', ..] => matched(&PART, body),
        [b'<', ..] => matched(&ELEMENT, body),
        _ => in_query(body),
    }
}

fn matched(pattern: &Regex, text: &str) -> Vec<Field> {
    let pairs = pattern.captures_iter(text);
    Vec::from_iter(pairs.map(|own| Field {
        name: own[1].to_owned(),
        value: own[2].to_owned(),
    }))
}

pub(super) fn in_query(query: &str) -> Vec<Field> {
    // A form is sent in the charset of its page.
    let decoded = |text: &str| {
        String::from_utf8(percent_decode_str(&text.replace('+', " ")).collect())
            .unwrap_or_else(|other| WINDOWS_1252.decode(other.as_bytes()).0.into_owned())
    };
    let mut fields = Vec::new();
    for (name, value) in query.split('&').filter_map(|own| own.split_once('=')) {
        add(&decoded(name), &decoded(value).into(), &mut fields);
    }
    fields
}

pub(super) fn in_json(text: &str) -> Vec<Field> {
    let mut fields = Vec::new();
    add(
        "",
        &serde_json::from_str(text).unwrap_or_default(),
        &mut fields,
    );
    fields
}

fn add(name: &str, value: &Value, fields: &mut Vec<Field>) {
    static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(\w+)\s*:\s*"([^"]*)""#));
    let value = match value {
        Value::Object(members) => {
            return (members.iter()).for_each(|(name, own)| add(name, own, fields));
        }
        Value::Array(items) => return items.iter().for_each(|own| add(name, own, fields)),
        Value::String(text) if !text.is_empty() => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => return,
    };
    if value.starts_with('{') {
        fields.extend(in_json(&value));
    } else if name == "query" && value.trim_start().starts_with("mutation") {
        fields.extend(matched(&ARGUMENT, &value));
    }
    let name = name.to_owned();
    fields.push(Field { name, value });
}

/// Whether a script's answer says only no, as that to a mistyped password does.
pub(super) fn is_refusal(text: &str) -> bool {
    const LONGEST: usize = 1000;
    static NO_ERROR: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i)errors?"\s*:\s*(?:null|false|0|""|\[\]|\{\})"#));
    static NO: LazyLock<Regex> = LazyLock::new(|| {
        let words = "error|fail|invalid|wrong|denied|incorrect|unauthori";
        let flags = r"(?:ok|success|valid|result|status|auth|logged)\w*\W+(?:false|0\b)";
        pattern(&format!(
            r"(?i){words}|{flags}|^\s*(?:false|null|0|\{{\}})\s*$"
        ))
    });
    text.len() <= LONGEST && NO.is_match(&NO_ERROR.replace_all(text, ""))
}

/// For the forms that a script builds, which no page shows us.
pub(super) fn names_a_password(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let words = "passw(?:or)?[dt]|pass_?(?:phrase|code)|pwd|kennwort|mot_?de_?passe|\
                     contrase[nñ]a|l[oö]senord|client_?secret";
        pattern(&format!(r"(?i)(?:{words})(?:[\W_]*(?:confirm\w*|\d))?\W*$"))
    });
    NAME.is_match(name)
}

/// These have other meanings too, so they keep a digest out and cost no page.
pub(super) fn may_name_a_secret(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:^|[^a-zA-Z])(?i:pass|pw|pin|t?otp|mfa|2fa)(?:[^a-z]|$)|[a-z](?:Pass|Pw|Pin|Otp)$|(?i:secret|credential|grant_type|saml)",
        )
    });
    NAME.is_match(name)
}

/// One that lets its holder in. The token of a next page does not.
pub(super) fn names_a_token(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let kinds = "access|refresh|auth|authentication|session|bearer|api|user|login|security";
        pattern(&format!(
            r"(?i)^(?:x-)?(?:token|jwt|bearer|sid|session|auth)$|(?:^id|{kinds})[_-]?token$|session[_-]?(?:id|key)$"
        ))
    });
    NAME.is_match(name)
}

/// Whether a value is long, and no word, sentence or address.
pub(super) fn is_opaque(value: &str) -> bool {
    value.len() >= 12
        && !value.starts_with('/')
        && !value.contains("://")
        && !value.contains(char::is_whitespace)
        && !value.bytes().all(|own| own.is_ascii_lowercase())
}

/// Whether it mixes letters and digits as no name, date or address does.
pub(super) fn is_random(value: &str) -> bool {
    let turns = value.as_bytes().windows(2).filter(|pair| {
        pair.iter().any(u8::is_ascii_digit) && pair.iter().any(u8::is_ascii_alphabetic)
    });
    is_opaque(value) && !value.contains('@') && turns.count() > 3
}

impl Field {
    /// Pages and addresses are told apart by these.
    pub fn is_id(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        name.ends_with("id") || name.ends_with("ids")
    }

    pub fn is_token(&self) -> bool {
        let is_jwt = self.value.starts_with("eyJ") && self.value.matches('.').count() == 2;
        is_opaque(&self.value) && (is_jwt || names_a_token(&self.name))
    }
}
