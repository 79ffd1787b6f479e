//! The archive's files, `/web/` and `/api/`.

use super::client::Server;
use super::{FEBRUARY, three_months};
use crate::fixture::{Fixture, tree};
use crate::warc::{Warc, absolute};

#[test]
fn every_url_at_every_date_is_what_cat_gives() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    for url in [
        "/",
        "/terms",
        "/offer",
        "/never",
        "http://cdn.example.net/a.js",
    ] {
        for date in [
            "2019",
            "20200115095959",
            "20200115100000",
            "202002",
            "20200314",
            "2020",
        ] {
            let answer = server.follow(&format!("/web/{date}id_/{}", absolute(url)));
            match fixture.cat(url, date) {
                Some(bytes) => assert_eq!(answer.parts(), (200, &*bytes), "{url} at {date}"),
                None => assert_eq!(answer.status, 404, "{url} at {date}"),
            }
        }
    }
}

#[test]
fn a_date_leads_to_the_stored_file_pinned_to_that_date() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    let pinned = format!("/{}?sim=1583020799", fixture.locate("/terms", "2020-02"));
    for target in [
        "/web/202002/www.example.com/terms",
        "/web/http://www.example.com/terms?Snaptime=2020-02-29",
    ] {
        assert_eq!(server.get(target).header("location"), Some(&*pinned));
    }
    let page = server.get(&pinned);
    assert_eq!(page.body, fixture.stored("/terms", "2020-02"));
    assert_eq!(page.header("content-type"), Some("text/html"));
    assert_eq!(page.header("memento-datetime"), Some(FEBRUARY));
    assert_eq!(server.get("/web/202013/www.example.com/").status, 400);
    assert_eq!(
        server.get("/web/www.example.com/?Snaptime=1/2/20").status,
        400
    );
}

#[test]
fn redirects_and_moves_are_followed_at_the_date() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    assert_eq!(
        server.follow("/web/202001id_/www.example.com/old").body,
        "<p>About us"
    );
    assert_eq!(server.get("/web/202002id_/www.example.com/old").status, 301);
    assert_eq!(
        server.follow("/web/202002id_/www.example.com/old").body,
        "<p>About us, again"
    );
    assert_eq!(
        server.follow("/web/202001id_/www.example.com/new").body,
        "<p>About us"
    );
}

#[test]
fn a_missing_page_says_why_and_offers_the_dates_that_exist() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    for (date, why) in [("2019", "not been captured"), ("2021", "it answered 404")] {
        let page = server.get(&format!("/web/{date}/www.example.com/offer"));
        assert_eq!(page.status, 404);
        assert!(page.body.contains(why), "{}", page.body);
        assert!(page.body.contains("20200115100000") && page.body.contains("15 January 2020"));
    }
    let page = server.get("/web/2020/www.example.com/?a&lt;b'").body;
    assert!(
        page.contains("No crawl captured it") && page.contains("a&amp;lt;b"),
        "{page}"
    );
}

#[test]
fn a_running_server_stops_showing_a_removed_page_and_says_why() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    assert_eq!(server.follow("/web/2021/www.example.com/terms").status, 200);
    fixture.ok(&["amend", "--remove", "/terms", "--reason", "order"]);
    let page = server.get("/web/2021/www.example.com/terms");
    assert_eq!(page.status, 404);
    assert!(
        page.body.contains("removed by the archivist"),
        "{}",
        page.body
    );
}

#[test]
fn files_and_originals_have_ranges_and_validators() {
    let fixture = Fixture::new();
    let long: String = (0..400_000).map(|line| format!("{line:06}\n")).collect();
    let crawl = Warc::new("2020-01-15").page("/", "<p>Home").file(
        "/log",
        "text/plain; charset=utf-8",
        &long,
    );
    fixture.import(&crawl, &[]);
    let server = Server::start(&fixture, &[]);
    for target in [
        &format!("/{}", fixture.locate("/log", "2020")),
        "/web/2020id_/www.example.com/log",
    ] {
        let whole = server.get(target);
        assert!(whole.body == long);
        assert_eq!(
            whole.header("content-type"),
            Some("text/plain; charset=utf-8")
        );
        let tag = whole.header("etag").unwrap();
        assert_eq!(
            server.get_with(target, &[("If-None-Match", tag)]).parts(),
            (304, "")
        );
        let part = server.get_with(target, &[("Range", "bytes=700-705"), ("If-Range", tag)]);
        assert_eq!(part.parts(), (206, "000100"));
        assert_eq!(part.header("content-range"), Some("bytes 700-705/2800000"));
        let stale = server.get_with(target, &[("Range", "bytes=0-1"), ("If-Range", "\"old\"")]);
        assert_eq!(stale.status, 200);
        assert_eq!(
            server
                .get_with(target, &[("Range", "bytes=2800000-")])
                .status,
            416
        );
        let head = server.send("HEAD", target, &[], "");
        assert_eq!(
            (head.header("content-length"), &*head.body),
            (Some("2800000"), "")
        );
    }
}

#[test]
fn a_damaged_original_is_never_delivered_whole() {
    let fixture = Fixture::new();
    let long = "a".repeat(3 << 20);
    let crawl = Warc::new("2020-01-15").page("/", "<p>Home");
    fixture.import(
        &crawl
            .file("/long", "text/plain", &long)
            .file("/short", "text/plain", "a"),
        &[],
    );
    for (url, damaged) in [
        ("/long", "b".repeat(long.len())),
        ("/short", "b".to_owned()),
    ] {
        let path = fixture.path("archive").join(fixture.locate(url, "2020"));
        std::fs::remove_file(&path).unwrap();
        std::fs::write(path, damaged).unwrap();
    }
    let server = Server::start(&fixture, &[]);
    assert_eq!(server.get("/web/2020id_/www.example.com/short").status, 500);
    assert!(server.get("/web/2020id_/www.example.com/long").body.len() < long.len());
}

#[test]
fn a_new_import_shows_without_a_restart() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    let latest = |url| server.get(&format!("/web/2030id_/{url}")).body;
    assert_eq!(latest("www.example.com/terms"), "<p>Terms three");
    fixture.import(
        &Warc::new("2020-04-15").page("/terms", "<p>Terms four"),
        &["--partial"],
    );
    assert_eq!(latest("www.example.com/terms"), "<p>Terms four");
    fixture.import(
        &Warc::new("2020-04-15").page("http://web/", "<p>Intranet"),
        &[],
    );
    assert_eq!(latest("http://web/"), "<p>Intranet");
    assert!(
        server
            .follow("/web/2030/http://web/")
            .body
            .contains("Intranet")
    );
}

#[test]
fn one_site_copied_alone_can_be_served() {
    let fixture = three_months();
    let server = Server::start(&fixture, &["--archive", "archive/www.example.com"]);
    let page = server.follow("/web/202002/www.example.com/terms");
    assert!(page.body.contains("Terms two"));
    assert_eq!(page.header("memento-datetime"), Some(FEBRUARY));
}

#[test]
fn the_api_gives_what_the_commands_print() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    for (target, args) in [
        ("/api/list", &["list"][..]),
        ("/api/list?at=2020-02", &["list", "--at", "2020-02"]),
        (
            "/api/history?url=www.example.com/terms",
            &["history", "www.example.com/terms"],
        ),
        (
            "/api/diff?from=2020-01&to=2020-02",
            &["diff", "--from", "2020-01", "--to", "2020-02"],
        ),
        ("/api/search?q=half+price", &["search", "half price"]),
        (
            "/api/search?words=us+about&at=2020-02",
            &["search", "--words", "us about", "--at", "2020-02"],
        ),
    ] {
        let rows = fixture.json(args);
        assert!(!rows.is_empty(), "{args:?}");
        assert_eq!(
            server.get(target).json(),
            serde_json::Value::from(rows),
            "{target}"
        );
    }
    for (target, status) in [
        ("/api/list?date=2020", 400),
        ("/api/list?at=2019", 404),
        ("/api/other", 404),
        ("/api/search", 400),
        ("/api/search?q=terms&limit=many", 400),
    ] {
        let answer = server.get(target);
        assert_eq!(answer.status, status, "{target}");
        assert!(answer.json()["error"].is_string());
    }
}

#[test]
fn a_search_says_how_much_it_left_out() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    let first = server.get("/api/search?q=about+us&sort=first&limit=1");
    assert_eq!(first.json().as_array().unwrap().len(), 1);
    assert_eq!(first.json()[0]["url"], absolute("/old"));
    assert_eq!(first.header("simarc-total"), Some("2"));
    fixture.import(
        &Warc::new("2020-04-15").page("http://other.example/", "<p>Zebra"),
        &["--no-search"],
    );
    let none = server.get("/api/search?q=zebra");
    assert_eq!(none.parts(), (200, "[]\n"));
    assert_eq!(none.header("simarc-unindexed"), Some("1"));
}

#[test]
fn a_page_that_two_addresses_shared_is_told_which_was_asked_for() {
    let fixture = Fixture::new();
    let crawl = |date, home| {
        Warc::new(date)
            .page("/", home)
            .page("/index.html", "<p>Both")
    };
    fixture.import(&crawl("2020-01-15", "<p>Both"), &[]);
    fixture.import(&crawl("2020-02-15", "<p>Home alone"), &[]);
    let server = Server::start(&fixture, &[]);
    let location = |date| {
        let answer = server.get(&format!("/web/{date}/http://www.example.com/index.html"));
        answer.header("location").unwrap().to_owned()
    };
    let shared = location("202001");
    assert!(shared.ends_with("&sim-url=http%3A%2F%2Fwww%2Eexample%2Ecom%2Findex%2Ehtml"));
    let original = r#"<http://www.example.com/index.html>; rel="original""#;
    assert!(
        server
            .get(&shared)
            .header("link")
            .unwrap()
            .starts_with(original)
    );
    assert!(location("202002").ends_with("?sim=1583020799"));
}

#[test]
fn every_file_that_a_reader_needs_is_served_and_confined() {
    let fixture = three_months();
    let server = Server::start(&fixture, &[]);
    let mut files = tree(&fixture.path("archive"));
    files.retain(|path, _| !path.contains(".sim/"));
    for (path, bytes) in files {
        let answer = server.get(&format!("/{path}"));
        assert_eq!(
            answer.parts(),
            (200, &*String::from_utf8_lossy(&bytes)),
            "{path}"
        );
        let expected = match path.rsplit('.').next().unwrap() {
            "js" => "text/javascript",
            "json" => "application/json",
            "txt" => "text/plain",
            other => &format!("text/{other}"),
        };
        let sent = answer.header("content-type").unwrap();
        assert_eq!(sent.split(';').next(), Some(expected), "{path}");
        let policy = answer.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'self'"));
    }
    assert!(server.follow("/www.example.com").body.contains("Timeline"));
}
