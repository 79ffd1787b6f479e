//! The server and the proxy during a crawl that takes days.

use super::client::{NAVIGATION, Server};
use crate::capture_time::{APRIL, slow_crawl};

#[test]
fn routes_and_mementos_go_by_capture() {
    let fixture = slow_crawl();
    let server = Server::start(&fixture, &[]);
    let terms = |date: &str| server.get(&format!("/web/{date}id_/www.example.com/terms"));
    assert_eq!(terms("20210401").body, "March terms");
    let whole = terms(APRIL);
    let captured = Some("Fri, 02 Apr 2021 00:20:00 GMT");
    assert_eq!(whole.header("memento-datetime"), captured);
    let lasting = whole.header("content-location").unwrap();
    assert!(lasting.starts_with("/web/20210402002000id_/"), "{lasting}");
    assert_eq!(server.get(lasting).body, whole.body);

    let stored = server.follow("/web/20210401/www.example.com/terms");
    assert!(stored.body.contains("March terms"));
    let missing = server.get("/web/20210402/www.example.com/new");
    assert_eq!(missing.status, 404);
    assert!(missing.body.contains("3 April 2021, 08:00:00 UTC"));
}

#[test]
fn through_the_proxy_a_page_brings_its_embeds_but_not_what_it_links_to() {
    let fixture = slow_crawl();
    let server = Server::start(&fixture, &["--at", "2021-04-01"]);
    let (logo, from_home) = (
        "http://www.example.com/logo.png",
        ("Referer", "http://www.example.com/"),
    );
    assert_eq!(server.get_with(logo, &[from_home]).body, "April logo");
    let from_old_page = ("Referer", "http://www.example.com/terms");
    assert_eq!(server.get_with(logo, &[from_old_page]).body, "March logo");
    assert_eq!(server.get(logo).body, "March logo");
    let click = [NAVIGATION[0], NAVIGATION[1], from_home];
    let terms = server.get_with("http://www.example.com/terms", &click);
    assert!(terms.body.contains("March terms"));
}
