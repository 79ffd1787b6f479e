//! The JSON of a HAR file, read one entry at a time so that memory does not grow with the file.

use std::fmt;
use std::io::Read;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::format::Time;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HarEntry {
    pub pageref: Option<String>,
    pub started_date_time: Option<String>,
    /// What Chrome fetched it as.
    #[serde(rename = "_resourceType")]
    pub resource_type: Option<String>,
    pub request: Request,
    pub response: Option<Response>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    pub method: Option<String>,
    pub url: String,
    pub headers: Option<Vec<Header>>,
    pub post_data: Option<Body>,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct Response {
    pub status: Option<i64>,
    pub headers: Option<Vec<Header>>,
    pub content: Option<Body>,
    /// How many bytes of body came over the network.
    #[serde(rename = "bodySize")]
    pub body_size: Option<f64>,
    #[serde(rename = "redirectURL")]
    pub redirect_url: Option<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Header {
    pub name: String,
    pub value: Option<Text>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Body {
    pub size: Option<i64>,
    pub mime_type: Option<String>,
    pub text: Option<Text>,
    pub encoding: Option<String>,
}

/// A JSON string that may hold half a surrogate pair, as browsers write and `String` refuses.
#[derive(Debug)]
pub(super) struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        struct Lossy;

        impl Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned()))
            }
        }

        json.deserialize_bytes(Lossy)
    }
}

/// Hands each of `log.entries` to `take`, until that returns false.
pub(super) fn for_each(
    json: impl Read,
    mut take: impl FnMut(HarEntry) -> bool,
) -> serde_json::Result<()> {
    let mut json = serde_json::Deserializer::from_reader(json);
    let path = &["log", "entries"];
    Descent {
        path,
        take: &mut take,
    }
    .deserialize(&mut json)?;
    json.end()
}

/// Follows `path` through nested objects to the array of entries.
struct Descent<'a, F> {
    path: &'static [&'static str],
    take: &'a mut F,
}

impl<'de, F: FnMut(HarEntry) -> bool> DeserializeSeed<'de> for Descent<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        match self.path {
            [] => json.deserialize_seq(self),
            _ => json.deserialize_map(self),
        }
    }
}

impl<'de, F: FnMut(HarEntry) -> bool> Visitor<'de> for Descent<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a HAR log with a list of entries")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        let (wanted, path) = self.path.split_first().unwrap_or((&"", &[]));
        let mut found = false;
        while let Some(name) = map.next_key::<String>()? {
            if name == *wanted {
                map.next_value_seed(Descent {
                    path,
                    take: self.take,
                })?;
                found = true;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        found
            .then_some(())
            .ok_or_else(|| de::Error::missing_field(wanted))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut entries: S) -> Result<(), S::Error> {
        while let Some(entry) = entries.next_element()? {
            if !(self.take)(entry) {
                return Err(de::Error::custom("reading was stopped"));
            }
        }
        Ok(())
    }
}

pub(super) fn time(text: &str) -> Option<Time> {
    let time = chrono::DateTime::parse_from_rfc3339(text)
        .or_else(|_| chrono::DateTime::parse_from_str(text, "%FT%T%.f%z"));
    Time::from_unix(time.ok()?.timestamp())
}
