//! The catalogue of messages, `viewer-templates/messages/en.json`. The viewer's scripts get it too.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::format::Inference;

/// The languages that have a catalogue. The first is the default.
pub(crate) const LANGUAGES: [&str; 1] = ["en"];

/// Each message by its key. A test checks that the file parses, and has every key that is used.
pub(crate) static MESSAGES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let file = include_str!("../../viewer-templates/messages/en.json");
    serde_json::from_str(file).unwrap_or_default()
});

impl Inference {
    /// Says that a move was inferred, and from what.
    pub fn phrase(self) -> String {
        let key = match self {
            Self::StableAddress => "inferred.stable-address",
            Self::Content => "inferred.content",
        };
        say(key, &Value::Null)
    }

    /// A statement of a move, followed by how it is known if that is by inference.
    pub fn qualify(inference: Option<Self>, statement: String) -> String {
        match inference.map(Self::phrase) {
            Some(how) => say("inferred.move", &json!({ "move": statement, "how": how })),
            None => statement,
        }
    }
}

/// The message under `key`, with each `{name}` in it replaced by that field of `values`.
pub(crate) fn say(key: &str, values: &Value) -> String {
    let mut rest = MESSAGES.get(key).map_or(key, String::as_str);
    let mut text = String::new();
    while let Some((before, opened)) = rest.split_once('{')
        && let Some((name, after)) = opened.split_once('}')
    {
        text += before;
        match &values[name] {
            Value::String(value) => text += value,
            value => text += &value.to_string(),
        }
        rest = after;
    }
    text + rest
}
