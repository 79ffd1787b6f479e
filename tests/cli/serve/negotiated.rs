//! The proxy, for an address that gave both a page and data.

use super::client::Server;
use crate::fixture::Fixture;
use crate::warc::{Warc, absolute};

#[test]
fn a_script_gets_its_data_and_anyone_else_the_page() {
    let (fixture, page) = (Fixture::new(), "<!doctype html><p>Events");
    let crawl = Warc::new("2020-01-15").page("/", page);
    fixture.import(&crawl.file("/", "application/json", "{}"), &[]);
    let server = Server::start(&fixture, &[]);
    let get = |headers: &[(&str, &str)]| server.get_with(&absolute("/"), headers);
    for header in [
        ("Accept", "application/json"),
        ("X-Requested-With", "XMLHttpRequest"),
    ] {
        assert_eq!(get(&[header]).parts(), (200, "{}"));
    }
    for accept in ["text/html,*/*", "*/*"] {
        assert_eq!(get(&[("Accept", accept)]).parts(), (200, page));
    }
}
