//! Documents that a frame holds in a `data:` URL, where no link can be rewritten in place.

use data_url::DataUrl;

use super::findings::{Findings, Setting};
use super::html;

/// Whether the URL holds markup that links to anything, or hints at a host.
pub(super) fn has_links(url: &str, depth: u8) -> bool {
    let Ok(url) = DataUrl::process(url) else {
        return false;
    };
    let subtype = &url.mime_type().subtype;
    if subtype != "html" && !subtype.ends_with("xml") {
        return false;
    }
    url.decode_to_vec().is_ok_and(|(bytes, _)| {
        let mut found = Findings::default();
        found.depth = depth;
        html::parse_enclosed(
            &String::from_utf8_lossy(&bytes),
            Setting::Enclosed,
            &mut found,
        );
        found.has_changes()
    })
}
