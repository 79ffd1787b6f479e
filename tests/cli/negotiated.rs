//! One address that gives a browser a page, and its script something else.

use crate::fixture::{Fixture, counts};
use crate::warc::Warc;

const PAGE: &str = "<!doctype html><title>Events</title><p>All events";
const OTHERS: [(&str, &str); 4] = [
    ("application/json", "{}"),
    ("text/x-component", "0:[]"),
    ("text/html", "<header>One event</header>"),
    (
        "text/html",
        "<html><head></head><body><turbo-frame>One</turbo-frame>",
    ),
];

#[test]
fn the_page_opens_in_either_order_and_one_alone_changes_nothing() {
    for (number, (media_type, other)) in OTHERS.into_iter().enumerate() {
        let fixture = Fixture::new();
        let page = |crawl: Warc| crawl.page("/events", PAGE);
        let data = |crawl: Warc| crawl.file("/events", media_type, other);
        let home = |date| Warc::new(date).page("/", "<a href=/events>Events</a>");
        let later = "2020-01-15T10:20:00Z";
        let both = match number % 2 {
            0 => data(page(home("2020-01-15")).at(later)),
            _ => page(data(home("2020-01-15")).at(later)),
        };
        assert_eq!(
            counts(&fixture.import(&both, &["--one-crawl"])),
            [3, 0, 0, 0]
        );
        for crawl in [data(home("2020-02-15")), page(home("2020-03-15"))] {
            assert_eq!(
                counts(&fixture.import(&crawl, &["--complete"])),
                [0, 0, 2, 0]
            );
        }
        let listed = |archive| {
            let rows = fixture.json(&["list", "--archive", archive]);
            Vec::from_iter(rows.iter().map(counts))
        };
        fixture.ok(&["export", "--to", "all.warc.gz"]);
        fixture.ok(&["import", "all.warc.gz", "--archive", "imported"]);
        fixture.ok(&["import", "archive", "--archive", "rebuilt"]);
        for archive in ["archive", "imported", "rebuilt"] {
            assert_eq!(listed(archive), listed("archive"), "{archive}");
            let cat = [
                "cat",
                "www.example.com/events",
                "--at",
                "2020-02",
                "--archive",
                archive,
            ];
            assert_eq!(fixture.ok(&cat), PAGE);
        }
    }
}

#[test]
fn a_pair_far_apart_in_one_crawl_is_no_new_version() {
    let mut crawl = Warc::new("2020-01-15").page("/", PAGE);
    for minute in 1..30 {
        let at = format!("2020-01-15T10:{minute:02}:00Z");
        crawl = crawl.at(&at).page(&format!("/{minute}"), PAGE);
    }
    let crawl = crawl.page("/", "<li>A fragment");
    let fixture = Fixture::new();
    assert_eq!(counts(&fixture.import(&crawl, &[])), [31, 0, 0, 0]);
    assert_eq!(fixture.cat("/", "2020").unwrap(), PAGE);
}

#[test]
fn only_vary_keeps_a_later_crawls_data_from_replacing_a_page() {
    for (vary, shown) in [("Accept-Encoding, Accept", PAGE), ("Accept-Encoding", "{}")] {
        let fixture = Fixture::new();
        fixture.import(&Warc::new("2020-01-15").page("/", PAGE), &[]);
        let headers = [("Content-Type", "application/json"), ("Vary", vary)];
        fixture.import(
            &Warc::new("2020-02-15").response("/", 200, &headers, b"{}"),
            &[],
        );
        assert_eq!(fixture.cat("/", "2020").unwrap(), shown);
    }
}
