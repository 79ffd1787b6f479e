//! Recording, its policies, and watching.

use super::client::{NAVIGATION, Server, WARNINGS};
use super::origin::Origin;
use crate::fixture::{Fixture, tree};
use crate::warc::{Warc, absolute};

/// What `url` showed in each snapshot, without repeats.
pub fn versions(fixture: &Fixture, url: &str) -> Vec<String> {
    let snapshots = fixture.json(&["list"]);
    let mut shown: Vec<_> = snapshots
        .iter()
        .filter_map(|own| fixture.cat(url, &own["id"].to_string()))
        .collect();
    shown.dedup();
    shown
}

/// Going to the past waits for the import.
pub fn finish(server: &Server) {
    assert_eq!(server.choose("past", "latest").status, 303);
}

pub fn with_policy(policy: &str) -> (Fixture, Origin) {
    let fixture = Fixture::new();
    fixture.write("policy.toml", policy);
    (fixture, Origin::start())
}

#[test]
fn each_policy_keeps_what_it_says() {
    let rule = |keep| format!("[[rule]]\nurl = 'example.com/{keep}'\nkeep = '{keep}'\n");
    let (fixture, origin) = with_policy(&["none", "one", "all", "most"].map(rule).concat());
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    let no_store = "Cache-Control: private, No-Store\r\n";
    for (status, headers, body) in [
        (200, "", "a"),
        (200, "", "b"),
        (404, "", "x"),
        (200, no_store, "c"),
    ] {
        for path in ["/none", "/one", "/all", "/most"] {
            origin.answer(path, status, headers, body);
            assert_eq!(server.get(&absolute(path)).parts(), (status, body));
        }
    }
    finish(&server);
    assert_eq!(versions(&fixture, "/none"), [""; 0]);
    assert_eq!(versions(&fixture, "/one"), ["c"]);
    assert_eq!(versions(&fixture, "/all"), ["a", "b", "c"]);
    assert_eq!(versions(&fixture, "/most"), ["a", "b"]);
    let snapshots = fixture.json(&["list"]);
    assert!(snapshots.iter().all(|own| own["coverage"] == "partial"));
    assert_eq!(
        snapshots.iter().filter(|own| own["deleted"] == 1).count(),
        1
    );
}

#[test]
fn a_crash_loses_nothing_that_was_answered() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    let long = "0123456789".repeat(150_000);
    origin.page("/", "<p>Home");
    origin.answer("/long", 200, "", &long);
    origin.answer(
        "/chunked",
        200,
        "Transfer-Encoding: chunked\r\n",
        "2\r\nab\r\n1\r\nc\r\n0\r\n\r\n",
    );
    origin.answer("/moved", 301, "Location: /\r\n", "");
    origin.answer("/broken", 200, "Content-Length: 100\r\n", "only a part");
    let server = origin.recorder(&fixture, &[]);
    assert_eq!(server.get(&absolute("/broken")).status, 502);
    for path in ["/", "/chunked", "/moved", "/long"] {
        assert!(server.get(&absolute(path)).status < 400);
    }
    drop(server);
    let mut server = origin.recorder(&fixture, &[]);
    assert!(server.next_line().contains("3 added"));
    assert!(fixture.cat("/long", "latest") == Some(long));
    assert_eq!(fixture.cat("/chunked", "latest").unwrap(), "abc");
    assert_eq!(fixture.cat("/moved", "latest").unwrap(), "<p>Home");
    assert_eq!(fixture.cat("/broken", "latest"), None);
}

#[test]
fn a_journal_that_was_imported_before_a_crash_adds_nothing() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    let server = origin.recorder(&fixture, &[]);
    for body in ["a", "b", "a"] {
        origin.page("/", body);
        server.get(&absolute("/"));
    }
    let journal = "archive/.sim/recording/1.warc";
    let records = std::fs::read(fixture.path(journal)).unwrap();
    finish(&server);
    drop(server);
    let snapshots = fixture.json(&["list"]);
    assert_eq!(snapshots.len(), 3);
    fixture.write(journal, records);
    finish(&origin.recorder(&fixture, &[]));
    assert_eq!(fixture.json(&["list"]), snapshots);
    assert!(!fixture.path(journal).exists());
}

#[cfg(unix)]
#[test]
fn imports_come_on_a_timer_and_at_exit() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    origin.page("/a", "<p>A");
    origin.page("/b", "<p>B");
    let mut server = origin.recorder(&fixture, &["--period", "1s"]);
    server.get(&absolute("/a"));
    assert!(server.next_line().contains("1 added"));
    assert_eq!(server.stop(), Some(0));
    let server = origin.recorder(&fixture, &["--period", "1h"]);
    server.get(&absolute("/b"));
    assert_eq!(server.stop(), Some(0));
    assert_eq!(
        ["/a", "/b"].map(|url| fixture.cat(url, "latest").unwrap()),
        ["<p>A", "<p>B"]
    );
}

#[test]
fn cookies_and_passwords_pass_through_and_are_never_written() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    origin.answer("/", 200, "Set-Cookie: id=hush-1\r\n", "Welcome");
    origin.answer("/login", 200, "", "hush-2");
    origin.answer("/search", 200, "", "Results");
    let server = origin.recorder(&fixture, &[]);
    let credentials = [("Cookie", "id=hush-3"), ("Authorization", "Bearer hush-4")];
    let answer = server.get_with(&absolute("/"), &credentials);
    assert_eq!(answer.header("set-cookie"), Some("id=hush-1"));
    let (request, _) = origin.requests.recv().unwrap();
    assert!(request.contains("hush-3") && request.contains("hush-4"));
    assert_eq!(
        server
            .send("POST", &absolute("/login"), &[], "password=hush-5")
            .body,
        "hush-2"
    );
    server.send("POST", &absolute("/search"), &[], "q=hush-6");
    let holds = |text| {
        tree(&fixture.path("archive"))
            .values()
            .any(|file| String::from_utf8_lossy(file).contains(text))
    };
    assert!(holds("Welcome") && !holds("hush"));
    finish(&server);
    assert!(holds("Welcome") && !holds("hush"));
    assert_eq!(
        server
            .send("POST", &absolute("/search"), &[], "q=hush-6")
            .body,
        "Results"
    );
    assert_eq!(
        server
            .send("POST", &absolute("/search"), &[], "q=other")
            .status,
        404
    );
}

#[test]
fn what_a_page_loads_goes_with_its_site_in_any_period() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    origin.page("/", "<img src=http://cdn.example.net/logo>");
    origin.answer("/logo", 200, "Content-Type: image/gif\r\n", "GIF89a");
    let server = origin.recorder(&fixture, &[]);
    assert!(
        server
            .get_with(&absolute("/"), &NAVIGATION)
            .body
            .contains("banner.js")
    );
    finish(&server);
    server.choose("live", "");
    server.get_with(
        "http://cdn.example.net/logo",
        &[("Referer", &absolute("/"))],
    );
    server.get_with(
        "http://other.example/",
        &[NAVIGATION[0], NAVIGATION[1], ("Referer", &absolute("/"))],
    );
    finish(&server);
    let sites: Vec<_> = fixture
        .json(&["list"])
        .iter()
        .map(|own| own["site"].clone())
        .collect();
    assert_eq!(
        sites,
        ["other.example", "www.example.com", "www.example.com"]
    );
    assert!(
        fixture
            .stored("/", "latest")
            .contains("_hosts/cdn.example.net/logo")
    );
    assert_eq!(
        fixture.cat("/", "latest").unwrap(),
        "<img src=http://cdn.example.net/logo>"
    );
}

fn warnings(fixture: &Fixture) -> String {
    std::fs::read_to_string(fixture.path(WARNINGS)).unwrap()
}

#[test]
fn the_banner_and_the_terminal_say_when_a_page_was_not_kept() {
    let (fixture, origin) = with_policy("keep = 'most'");
    origin.page("/", "<p>Home");
    let private = "Content-Type: text/html\r\nCache-Control: no-store\r\n";
    origin.answer("/account", 200, private, "<p>Yours");
    origin.answer("/orders", 200, private, "<p>None");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    let banner = |path| {
        let page = server.get_with(&absolute(path), &NAVIGATION).body;
        let script = page.split('"').nth(1).unwrap().replace("&amp;", "&");
        server.get(&script.replace("banner.js", "banner")).body
    };
    assert!(banner("/").contains(">Recording<"));
    for path in ["/account", "/orders"] {
        let banner = banner(path);
        assert!(banner.contains("not recorded") && banner.contains("no-store"));
    }
    finish(&server);
    assert_eq!(warnings(&fixture).matches("marked no-store").count(), 1);
}

#[test]
fn a_period_with_no_page_in_it_is_imported_all_the_same() {
    let (fixture, origin) = with_policy("keep = 'all'");
    origin.answer(
        "/secure",
        301,
        "Location: https://www.example.com/secure\r\n",
        "",
    );
    origin.answer("/beacon", 204, "", "");
    origin.answer("/part", 206, "Content-Range: bytes 2-3/9\r\n", "cd");
    origin.answer("/odd", 200, "Content-Encoding: unheard-of\r\n", "?");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    for path in ["/secure", "/missing", "/beacon", "/part", "/odd"] {
        server.get(&absolute(path));
        finish(&server);
        server.choose("live", "");
        let journal = tree(&fixture.path("archive/.sim/recording"));
        assert_eq!(
            Vec::from_iter(journal.keys()),
            ["lock"],
            "{path}: {}",
            warnings(&fixture)
        );
    }
    fixture.ok(&["verify"]);
}

/// A time that is later than any recording, and not so late that an import refuses it.
fn hours_ahead(hours: i64) -> String {
    let time = chrono::Utc::now() + chrono::TimeDelta::hours(hours);
    time.format("%FT%TZ").to_string()
}

#[test]
fn a_recording_that_can_never_go_in_is_set_aside_and_holds_up_no_other() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    fixture.import(&Warc::new(&hours_ahead(12)).page("/", "<p>Later"), &[]);
    origin.page("/", "<p>Now");
    let server = origin.recorder(&fixture, &["--beside-crawls"]);
    server.get(&absolute("/"));
    server.get("http://zoo.example/");
    finish(&server);
    assert_eq!(
        fixture.cat("http://zoo.example/", "latest").unwrap(),
        "<p>Now"
    );
    let warnings = warnings(&fixture);
    let command = warnings.lines().last().unwrap().split_whitespace();
    let command: Vec<&str> = command.skip(1).collect();
    fixture.ok(&command);
    let cat = ["cat", "www.example.com", "--at", &hours_ahead(1)];
    assert_eq!(fixture.ok(&cat), "<p>Now");
}

#[test]
fn a_merge_puts_a_recording_between_crawls_and_names_what_is_still_in_the_journal() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    let later = hours_ahead(12);
    for date in ["2020-01-15", &later] {
        let crawl = Warc::new(date).page("/", date).page("/terms", "<p>Terms");
        fixture.import(&crawl, &["--archive", "crawled"]);
    }
    origin.page("/", "<p>Recorded");
    let server = origin.recorder(&fixture, &["--archive", "recordings"]);
    server.get(&absolute("/"));
    finish(&server);
    server.choose("live", "");
    server.get(&absolute("/"));
    drop(server);
    let merged = fixture.ok(&["import", "crawled", "recordings"]);
    assert!(merged.contains("1.warc was not imported"), "{merged}");
    assert_eq!(
        versions(&fixture, "/"),
        ["2020-01-15", "<p>Recorded", &later]
    );
    assert_eq!(fixture.cat("/terms", &hours_ahead(1)).unwrap(), "<p>Terms");
}
