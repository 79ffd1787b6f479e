//! Every way of reading an archive goes by the time of capture, not by when a crawl began.

use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Fixture, tree};
use crate::warc::{Warc, absolute};

/// The second crawl's id: the last second of 1 April.
pub const APRIL: &str = "1617321599";
const MARCH: &str = "2021-03-01T10:00:00Z";
const TERMS_CAPTURED: &str = "2021-04-02T00:20:00Z";
const END: &str = "2021-04-03T08:00:00Z";

/// A quick crawl in March, and one that runs from 1 to 3 April and no longer finds `/offer`.
pub fn slow_crawl() -> Fixture {
    let fixture = Fixture::new();
    let march = (Warc::new(MARCH).page("/", "March home <img src=logo.png>"))
        .file("/logo.png", "image/png", "March logo")
        .page("/terms", "March terms")
        .page("/offer", "Half price")
        .page("/same", "Unchanged");
    fixture.import(&march, &[]);
    let home = "April home <img src=logo.png><script src=app.js></script><a href=terms>Terms</a>";
    let april = (Warc::new("2021-04-01T23:59:59Z").page("/", home))
        .at("2021-04-02T00:00:05Z")
        .file("/logo.png", "image/png", "April logo")
        .file("/app.js", "text/javascript", "fetch('data' + '.json')")
        .file("/data.json", "application/json", "[4]")
        .file("/prices.csv", "text/csv", "April prices")
        .at(TERMS_CAPTURED)
        .page("/terms", "April terms <a href=new>New</a>")
        .page("/same", "Unchanged")
        .at(END)
        .page("/new", "Fresh");
    fixture.import(&april, &["--complete", "--one-crawl"]);
    fixture
}

fn column(rows: &[Value], key: &str) -> Vec<String> {
    let cell = |row: &Value| row[key].as_str().unwrap().replace(&absolute("/"), "/");
    rows.iter().map(cell).collect()
}

#[test]
fn a_date_goes_by_capture_and_an_id_means_the_whole_crawl() {
    let fixture = slow_crawl();
    for (when, month) in [
        ("2021-04-01", "March"),
        ("2021-04-02T00:19:59Z", "March"),
        (TERMS_CAPTURED, "April"),
        (APRIL, "April"),
        ("2021-04-01T23:59:59Z", "April"),
    ] {
        assert!(
            fixture.cat("/terms", when).unwrap().starts_with(month),
            "{when}"
        );
    }
    // A crawl shows that it lacks a page only by ending.
    assert_eq!(fixture.cat("/offer", "2021-04-02").unwrap(), "Half price");
    assert_eq!(fixture.cat("/offer", END), None);
    assert_eq!(fixture.cat("/offer", APRIL), None);

    let open = |when| fixture.ok(&["open", &absolute("/terms"), "--at", when, "--print"]);
    assert!(open("2021-04-01").ends_with(&format!("1614592800/terms.html?sim={APRIL}.5\n")));
    assert!(open(APRIL).ends_with(&format!("{APRIL}/terms.html?sim={APRIL}\n")));
}

#[test]
fn a_later_capture_is_offered() {
    let fixture = slow_crawl();
    for when in ["2021-02", "2021-04-02"] {
        let message = fixture.fails(&["cat", &absolute("/new"), "--at", when]);
        assert!(message.contains(&format!("use --at {END}")), "{message}");
    }
    assert_eq!(fixture.cat("/new", END).unwrap(), "Fresh");
}

#[test]
fn lists_links_and_differences_are_of_the_time_asked_for() {
    let fixture = slow_crawl();
    let listed = fixture.json(&["list", "--at", "2021-04-01"]);
    assert_eq!(
        column(&listed, "url"),
        ["/", "/logo.png", "/offer", "/same", "/terms"]
    );
    let links = |when| fixture.json(&["links", &absolute("/terms"), "--at", when]);
    assert_eq!(column(&links("2021-04-01"), "to"), ["/terms"]);
    assert_eq!(column(&links("2021-04-02"), "to"), ["/new", "/terms"]);

    let diff = |from, to| fixture.json(&["diff", "--from", from, "--to", to]);
    assert_eq!(column(&diff("2021-03", "2021-04-01"), "url"), ["/"]);
    let last_day = diff("2021-04-02", "2021-04-03");
    assert_eq!(column(&last_day, "url"), ["/new", "/offer"]);
    assert_eq!(column(&last_day, "change"), ["added", "deleted"]);
    assert_eq!(
        column(&diff(APRIL, "2021-04-02"), "change"),
        ["deleted", "added"]
    );
}

#[test]
fn history_and_search_give_times_of_capture() {
    let fixture = slow_crawl();
    let history = |url| fixture.json(&["history", &absolute(url)]);
    assert_eq!(
        column(&history("/terms"), "published"),
        [MARCH, TERMS_CAPTURED]
    );
    assert_eq!(history("/terms")[0]["expired"], TERMS_CAPTURED);
    assert_eq!(history("/terms")[1]["last_seen"], TERMS_CAPTURED);
    assert_eq!(history("/offer")[0]["expired"], END);
    assert_eq!(history("/same")[0]["last_seen"], "2021-04-01T23:59:59Z");

    assert_eq!(
        fixture.json(&["search", "April terms"])[0]["first"],
        TERMS_CAPTURED
    );
    let old = fixture.json(&["search", "March terms", "--at", "2021-04-01"]);
    let periods = json!([{ "first": MARCH, "last": MARCH, "gone": TERMS_CAPTURED }]);
    assert_eq!(old[0]["periods"], periods);
    assert_eq!(old[0]["snapshot"], 1_614_592_800);
    let finds = |when| {
        fixture
            .run(&["search", "fresh", "--at", when, "--json"])
            .stdout
    };
    assert!(finds("2021-04-02").is_empty());
    assert!(!finds(END).is_empty() && !finds(APRIL).is_empty());
}

#[test]
fn a_running_crawl_confirms_only_what_it_logged() {
    let table = slow_crawl().ok(&["list", "--at", "2021-04-02", "--csv"]);
    for (snapshot, url) in [(MARCH, "/same"), ("2021-04-01T23:59:59Z", "/terms")] {
        assert!(
            table.contains(&format!(",{snapshot},{},", absolute(url))),
            "{table}"
        );
    }
}

#[test]
fn a_bundle_has_what_its_pages_embed_and_nothing_else_that_is_later() {
    let fixture = slow_crawl();
    fixture.ok(&["export", "--at", "2021-04-01", "--to", "bundle"]);
    let files = tree(&fixture.path("bundle/_originals"));
    let has = |text: &str| {
        files
            .values()
            .any(|bytes| bytes.starts_with(text.as_bytes()))
    };
    for text in [
        "April home",
        "April logo",
        "[4]",
        "March terms",
        "Half price",
    ] {
        assert!(has(text), "{text}");
    }
    for text in ["March logo", "April terms", "April prices", "Fresh"] {
        assert!(!has(text), "{text}");
    }
}

#[test]
fn a_warc_file_ends_at_the_time_asked_for() {
    let fixture = slow_crawl();
    fixture.ok(&["export", "--at", "2021-04-02", "--to", "part.warc"]);
    let copy = Fixture::new();
    copy.write("part.warc", fs::read(fixture.path("part.warc")).unwrap());
    copy.ok(&["import", "part.warc"]);
    for url in ["/", "/terms", "/offer", "/same", "/new"] {
        assert_eq!(
            copy.cat(url, "latest"),
            fixture.cat(url, "2021-04-02"),
            "{url}"
        );
    }
}

#[test]
fn a_quick_crawl_does_not_bring_forward_what_a_slow_one_captured_later() {
    let fixture = Fixture::new();
    let slow = (Warc::new("2021-01-01").page("/", "Home").at("2021-01-03")).page("/late", "Late");
    fixture.import(&slow, &["--one-crawl"]);
    fixture.import(&Warc::new("2021-01-02").page("/", "Home again"), &[]);
    assert_eq!(fixture.cat("/", "2021-01-02").unwrap(), "Home again");
    assert_eq!(fixture.cat("/late", "2021-01-02"), None);
    assert_eq!(fixture.cat("/late", "2021-01-03").unwrap(), "Late");
}

#[test]
fn the_archivists_date_holds_for_every_capture() {
    let fixture = Fixture::new();
    let crawl = (Warc::new("2021-01-01").page("/", "Home").at("2021-01-03")).page("/late", "Late");
    fixture.import(&crawl, &["--date", "2015-06-01", "--one-crawl"]);
    assert_eq!(fixture.cat("/late", "2015-06-01").unwrap(), "Late");
    assert_eq!(
        fixture.json(&["search", "late"])[0]["first"],
        "2015-06-01T00:00:00Z"
    );
}

#[test]
fn a_long_chain_of_redirects_is_no_circle() {
    let hop = |crawl: Warc, n| crawl.redirect(&format!("/{n}"), 301, &format!("/{}", n + 1));
    let crawl = (0..21).fold(Warc::new(MARCH).page("/", "Home"), hop);
    let crawl = crawl.page("/21", "End").redirect("/a", 301, "/b");
    let fixture = Fixture::new();
    fixture.import(&crawl.redirect("/b", 301, "/a"), &[]);
    assert_eq!(fixture.cat("/1", "latest").unwrap(), "End");
    let why = |url| fixture.fails(&["cat", &absolute(url)]);
    assert!(why("/0").contains("redirected more than 20 times in a row"));
    assert!(why("/a").contains("redirected in a circle"));
}
