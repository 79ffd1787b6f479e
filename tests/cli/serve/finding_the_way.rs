//! Addresses as people type them, and pages that lead on.

use super::client::{NAVIGATION, Server};
use super::origin::Origin;
use super::three_months;
use crate::fixture::Fixture;
use crate::warc::{Warc, absolute};

#[test]
fn a_date_may_be_typed_and_a_star_lists_the_dates() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    for date in ["2020-02-20", "2020-02", "2020-02-15T10:00Z", "Feb%202020"] {
        let answer = server.follow(&format!("/web/{date}id_/www.example.com/terms"));
        assert_eq!(answer.parts(), (200, "<p>Terms two"), "{date}");
    }
    let stored = server.follow("/web/2020-01-20/www.example.com/terms");
    assert!(stored.body.contains("Terms one"));
    assert_eq!(server.get("/web/2020-02-31/www.example.com/").status, 400);
    for star in ["*", "%2A", "2020*"] {
        let list = server.get(&format!("/web/{star}/http://www.example.com/terms"));
        assert_eq!(list.status, 200);
        assert_eq!(list.body.matches("<li><a href").count(), 3);
    }
    assert_eq!(server.get("/web/*/www.example.com/never").status, 404);
}

#[test]
fn an_address_may_lack_its_final_slash() {
    let fixture = Fixture::new();
    let crawl = (Warc::new("2020-01-15").page("/", "<p>Home"))
        .page("/docs/", "<p>Docs")
        .redirect("/circle/", 301, "/circle");
    fixture.import(&crawl, &[]);
    let server = Server::start(&fixture, &[]);
    for route in ["/web/2020id_/", "/timegate/", ""] {
        let answer = server.follow(&format!("{route}{}", absolute("/docs")));
        assert_eq!(answer.parts(), (200, "<p>Docs"), "{route}");
    }
    assert_eq!(server.get(&absolute("/circle")).status, 404);
    let early = server.follow("/web/2019/www.example.com/docs");
    assert!(early.body.contains("not been captured by then"));
}

#[test]
fn a_failing_precondition_gets_no_part() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    for target in ["/", "/web/2020id_/www.example.com/", &absolute("/terms")] {
        let tag = server.get(target).header("etag").unwrap().to_owned();
        let status = |held: &str| {
            let headers = [("Range", "bytes=0-1"), ("If-Match", held)];
            server.get_with(target, &headers).status
        };
        let held = [
            "\"old\"",
            &format!("W/{tag}"),
            &format!("\"a\", {tag}"),
            "*",
        ];
        assert_eq!(held.map(status), [412, 412, 206, 206], "{target}");
    }
    let since = [("If-Unmodified-Since", super::JANUARY)];
    assert_eq!(server.get_with("/", &since).status, 412);
}

#[test]
fn only_an_archived_page_is_let_at_fonts_and_scripts() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    let cdn = |name| format!("http://cdn.example.net/{name}");
    let crawl = (Warc::new("2020-01-15").page("/", "<p>Home"))
        .file(&cdn("a.js"), "text/javascript", "1")
        .file(&cdn("a.woff2"), "application/octet-stream", "wOF2")
        .file(&cdn("a.json"), "application/json", "{}");
    fixture.import(&crawl, &[]);
    let server = origin.recorder(&fixture, &["--beside-crawls", "--at", "2021"]);
    let allows = |name, from| {
        let answer = server.get_with(&cdn(name), &[("Origin", from)]);
        assert_eq!(answer.status, 200);
        answer.header("access-control-allow-origin").is_some()
    };
    let site = "http://www.example.com";
    assert!(allows("a.js", site) && allows("a.woff2", site));
    assert!(!allows("a.json", site));
    assert!(!allows("a.js", "http://localhost:3000") && !allows("a.js", "null"));
    origin.page("/", "<p>Live");
    server.choose("live", "");
    assert_eq!(server.get(&absolute("/")).body, "<p>Live");
    server.choose("past", "2021");
    assert!(!allows("a.js", site));
}

#[test]
fn a_whole_snapshot_is_not_before_its_own_pages() {
    let fixture = Fixture::new();
    let crawl = (Warc::new("2020-01-15").page("/", "<p>Home"))
        .at("2020-01-15T10:05:00Z")
        .page("/terms", "<p>Terms");
    fixture.import(&crawl, &[]);
    let server = Server::start(&fixture, &[]);
    let banner = server.get("http://simarc.invalid/banner?url=www.example.com/terms&at=1579082400");
    assert!(
        banner
            .body
            .contains("Viewing the snapshot of 15 January 2020")
    );
    assert!(banner.body.contains("10:05:00") && !banner.body.contains("before this page"));
}

#[test]
fn previous_and_next_follow_a_move() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    for (from, at, to, id) in [
        ("old", "2020-01", "new", "1581760800"),
        ("new", "2020-02", "old", "1579082400"),
    ] {
        let url = absolute(&format!("/{from}"));
        let banner = server.get(&format!("http://simarc.invalid/banner?url={url}&at={at}"));
        let form = (banner.body.split("<form")).find(|form| form.contains(id));
        assert!(form.unwrap().contains(&format!("{to}\">")), "{from}");
    }
}

#[test]
fn a_change_of_date_stays_on_the_origin_of_the_page() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    let (page, token) = (absolute("/"), server.token());
    for (address, expected) in [
        ("http://www.example.com/terms%23b", "/terms#b"),
        ("http://www.example.com/pushed", "/"),
        ("http://other.example/terms", "/"),
        ("blob:http://www.example.com/a", "/"),
    ] {
        let form = format!("token={token}&url={page}&address={address}");
        let origin = [("Origin", "http://simarc.invalid")];
        let answer = server.send("POST", "http://simarc.invalid/past", &origin, &form);
        assert_eq!(answer.header("location"), Some(&*absolute(expected)));
    }
    let unnameable = "http://simarc.invalid/banner?url=http://a_b.example/";
    let status = |from| server.get_with(unnameable, &[("Referer", from)]).status;
    assert_eq!(["http://a_b.example/", &page].map(status), [200, 403]);
}

#[test]
fn the_chooser_lists_sites_and_dates_and_the_way_out() {
    let fixture = three_months();
    let page = Server::start(&fixture, &[]).get("http://simarc.invalid/");
    for text in [">www.example.com</a>", "15 March 2020", "To leave the past"] {
        assert!(page.body.contains(text), "{text}");
    }
}

#[test]
fn a_failed_fetch_offers_the_past() {
    let fixture = three_months();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let rude = format!("::{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let flags = ["--record", "--beside-crawls", "--connect-to", &rude];
    let page = Server::start(&fixture, &flags).get_with(&absolute("/terms"), &NAVIGATION);
    assert_eq!(page.status, 502);
    for text in ["cannot fetch", "Try again", "See the past", "<iframe"] {
        assert!(page.body.contains(text), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn https_without_an_authority_is_explained_once() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    for _ in 0..2 {
        server.send("CONNECT", "www.example.com:443", &[], "");
    }
    server.stop();
    let warnings = std::fs::read_to_string(fixture.path(super::client::WARNINGS)).unwrap();
    let refusals = warnings.matches("https://www.example.com was refused");
    assert_eq!(refusals.count(), 1, "{warnings}");
    assert!(warnings.contains("--ca FOLDER"));
}
