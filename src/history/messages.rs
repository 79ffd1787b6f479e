//! How a move is known, in words.

use serde_json::{Value, json};

use crate::format::Inference;
use crate::language::Language;

impl Inference {
    /// Says that a move was inferred, and from what.
    pub fn phrase(self) -> String {
        self.phrase_in(Language::ENGLISH)
    }

    fn phrase_in(self, language: Language) -> String {
        let key = match self {
            Self::StableAddress => "inferred.stable-address",
            Self::Content => "inferred.content",
        };
        language.say(key, &Value::Null)
    }

    /// A statement of a move, followed by how it is known if that is by inference.
    pub fn qualify(inference: Option<Self>, statement: String) -> String {
        Self::qualify_in(Language::ENGLISH, inference, statement)
    }

    pub(crate) fn qualify_in(
        language: Language,
        inference: Option<Self>,
        statement: String,
    ) -> String {
        match inference.map(|own| own.phrase_in(language)) {
            Some(how) => language.say("inferred.move", &json!({ "move": statement, "how": how })),
            None => statement,
        }
    }
}
