//! Spells an archived answer as the head of an HTTP response.
//!
//! The archive keeps bodies decoded. A header that described the bytes on the wire would now be
//! false, so it is kept under the prefix that replay tools use for such headers.

use url::Url;

use super::warc_record::push_field;
use crate::format::Answer;

const ORIGINAL: &str = "X-Archive-Orig-";
const OF_THE_WIRE: [&str; 2] = ["content-encoding", "transfer-encoding"];
/// These belong to the first answer. The archive does not know what a repeat of it said.
const OF_THE_MOMENT: [&str; 3] = ["age", "date", "expires"];

/// `redirect` is where the archive says that the answer leads.
pub(super) fn head(answer: &Answer, redirect: Option<&str>, is_repeat: bool) -> String {
    let (status, length) = (answer.status, answer.body.size.to_string());
    let leads_there = |location: &str| {
        let target = Url::parse(&answer.url).and_then(|url| url.join(location));
        redirect.is_none_or(|redirect| target.is_ok_and(|target| target.as_str() == redirect))
    };
    let mut head = format!("HTTP/1.1 {status} {}\r\n", reason(status));
    let mut has_location = false;
    for (name, value) in answer.headers.iter() {
        match &*name.to_ascii_lowercase() {
            name if is_repeat && OF_THE_MOMENT.contains(&name) => continue,
            "content-length" if value == length => continue,
            "content-length" => head.push_str(ORIGINAL),
            "location" if leads_there(value) => has_location = true,
            "location" => head.push_str(ORIGINAL),
            name if OF_THE_WIRE.contains(&name) => head.push_str(ORIGINAL),
            _ => {}
        }
        push_field(&mut head, name, value);
    }
    if let Some(redirect) = redirect.filter(|_| !has_location) {
        push_field(&mut head, "Location", redirect);
    }
    push_field(&mut head, "Content-Length", &length);
    head + "\r\n"
}

/// The archive does not keep the server's phrase, and some replay tools need one.
fn reason(status: u16) -> &'static str {
    match status {
        200 => "OK",
        301 => "Moved Permanently",
        302 => "Found",
        404 => "Not Found",
        410 => "Gone",
        ..300 => "Successful",
        300..400 => "Redirection",
        400..500 => "Client Error",
        500.. => "Server Error",
    }
}
