//! Input past a stated limit gets an answer that names the limit.

use crate::fixture::{Fixture, counts, noted};
use crate::warc::{Warc, absolute, gzip, package};

const MIB: usize = 1 << 20;

fn home() -> Warc {
    Warc::new("2020-01-15").page("/", "Home")
}

#[test]
fn a_records_header_may_take_a_mebibyte() {
    let crawl = |size| {
        let padding = "x".repeat(size);
        let long = home().response_with("/long", 200, &[], b"body", &[("Padding", &padding)]);
        long.page("/after", "After")
    };
    assert_eq!(Fixture::new().import(&crawl(MIB - 1000), &[])["added"], 3);
    let fixture = Fixture::new();
    let message = fixture.fails(&["import", &fixture.save(&crawl(MIB))]);
    assert!(message.contains("over the limit of 1 MiB"), "{message}");
    assert_eq!(fixture.import(&crawl(MIB), &["--salvage"])["added"], 2);
}

#[test]
fn an_answer_with_endless_headers_is_left_out() {
    let crawl = home().response("/long", 200, &[("Padding", &"x".repeat(MIB))], b"body");
    let report = Fixture::new().import(&crawl, &[]);
    assert_eq!(counts(&report), [1, 0, 0, 0]);
    assert_eq!(
        noted(&report, "over the limit of 1 MiB"),
        [absolute("/long")]
    );
}

#[test]
fn packages_nest_four_deep() {
    let wrap = |inner: Vec<u8>, _| package(&[("inner.wacz", &inner)]);
    let nested = |depth| (1..depth).fold(package(&[("a.warc.gz", &home().gzipped())]), wrap);
    let fixture = Fixture::new();
    fixture.write("five.wacz", nested(5));
    assert!(
        fixture
            .fails(&["import", "five.wacz"])
            .contains("more than four deep")
    );
    fixture.write("four.wacz", nested(4));
    assert_eq!(fixture.json(&["import", "four.wacz"])[0]["added"], 1);
}

#[test]
fn a_body_that_unpacks_without_end_is_kept_as_it_came() {
    let encoded = |times| [("Content-Encoding", "gzip")].repeat(times);
    let bomb = gzip(&gzip(&vec![0; MIB]).repeat(65));
    let layers = (0..5).fold(b"text".to_vec(), |inner, _| gzip(&inner));
    let crawl = (home().response("/bomb", 200, &encoded(2), &bomb)).response(
        "/layers",
        200,
        &encoded(5),
        &layers,
    );
    let report = Fixture::new().import(&crawl, &[]);
    assert_eq!(counts(&report), [1, 0, 0, 0]);
    assert_eq!(
        noted(&report, "unpacks to more than the limit"),
        [absolute("/bomb")]
    );
    assert_eq!(
        noted(&report, "more than four times"),
        [absolute("/layers")]
    );
}

#[test]
fn a_page_too_large_to_parse_is_stored_as_text() {
    let packed = gzip(&vec![b' '; MIB]).repeat(65);
    let headers = [("Content-Type", "text/html"), ("Content-Encoding", "gzip")];
    let fixture = Fixture::new();
    let report = fixture.import(&home().response("/big.html", 200, &headers, &packed), &[]);
    assert_eq!(noted(&report, "too large"), [absolute("/big.html")]);
    let stored = fixture.locate("/big.html", "2020");
    assert!(stored.ends_with(".txt"), "{stored}");
    let size = fixture
        .path("archive")
        .join(stored)
        .metadata()
        .unwrap()
        .len();
    assert_eq!(size, 65 << 20);
}

#[test]
fn the_sum_of_what_a_file_unpacks_to_is_limited() {
    let bomb = gzip(&gzip(&vec![0; MIB]).repeat(60));
    let twice = [("Content-Encoding", "gzip, gzip")];
    let crawl = (0..20).fold(home(), |crawl, n| {
        crawl.response(&format!("/{n}"), 200, &twice, &bomb)
    });
    let fixture = Fixture::new();
    fixture.write("bombs.warc", crawl.plain());
    let fifth: usize = crawl.records()[..6].iter().map(Vec::len).sum();
    let message = fixture.fails(&["import", "bombs.warc"]);
    assert!(message.contains(&format!("at byte {fifth}")), "{message}");
    assert!(
        message.contains("more than the limit for its size"),
        "{message}"
    );
}
