//! What tools that record a browser write: Browsertrix, ArchiveWeb.page and their packages.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::fixture::{Fixture, counts, noted};
use crate::warc::{Warc, absolute, package};

fn written_by(software: &str, date: &str) -> Warc {
    Warc::new(date).record(
        "warcinfo",
        &[],
        format!("software: {software}\r\n").as_bytes(),
    )
}

#[test]
fn workers_files_are_one_crawl_whatever_their_hosts() {
    let worker = |date| written_by("Browsertrix-Crawler 1.5.0", date);
    let first = worker("2021-03-01").page("/", "<a href=//b.example/1></a><a href=/2></a>");
    let second = (worker("2021-03-01T10:00:05Z").page("http://b.example/1", "One")).gzipped();
    let third = worker("2021-03-01T10:00:09Z").page("/2", "Two").gzipped();
    let files = [first.gzipped(), second, third];
    for names in [
        ["a.warc", "b.warc", "c.warc"],
        ["c.warc", "a.warc", "b.warc"],
    ] {
        let members = Vec::from_iter(names.into_iter().zip(files.iter().map(Vec::as_slice)));
        for source in ["loose", "all.wacz"] {
            let fixture = Fixture::new();
            fixture.write("all.wacz", package(&members));
            for (name, bytes) in &members {
                fixture.write(&format!("loose/{name}"), bytes);
            }
            let reports = fixture.json(&["import", source]);
            assert_eq!(
                Vec::from_iter(reports.iter().map(counts)),
                [[3, 0, 0, 0]],
                "{source}"
            );
        }
    }
}

#[test]
fn a_session_that_goes_back_to_its_first_page_is_one_crawl() {
    let session = (written_by("Webrecorder ArchiveWeb.page 0.11.3", "2021-03-01")
        .page("/", "Home"))
    .page("/a", "A")
    .page("/b", "B")
    .page("/c", "C")
    .at("2021-03-01T10:04:00Z")
    .page("/", "Home")
    .at("2021-03-01T10:20:00Z")
    .page("/", "Home");
    assert_eq!(counts(&Fixture::new().import(&session, &[])), [4, 0, 0, 0]);
}

#[test]
fn a_file_in_order_of_url_is_dated_by_all_its_records() {
    let fixture = Fixture::new();
    let sorted = written_by("Webrecorder ArchiveWeb.page 0.11.3", "2021-03-02")
        .file("/0.bin", "application/octet-stream", vec![7; 200_000])
        .page("/a", "March")
        .file("/a.css", "text/css", "p{}")
        .at("2021-01-05")
        .page("/b", "January")
        .revisit("/b.css", "text/css", "p{}");
    let february = fixture.save(&Warc::new("2021-02-02").page("/c", "February"));
    let reports = fixture.json(&["import", &fixture.save(&sorted), &february]);
    let days = Vec::from_iter(
        reports
            .iter()
            .map(|own| &own["date"].as_str().unwrap()[..10]),
    );
    assert_eq!(days, ["2021-01-05", "2021-02-02", "2021-03-02"]);
    assert_eq!(fixture.cat("/b.css", "2021-01").unwrap(), "p{}");
}

#[test]
fn a_method_that_is_folded_into_a_url_is_taken_out() {
    let request = b"POST /api?a=1 HTTP/1.1\r\n\r\n";
    let posted =
        Warc::new("2021-03-01")
            .page("/", "Home")
            .file("/api?a=1", "application/json", "[]");
    let posted = posted.record(
        "request",
        &[("WARC-Target-URI", &absolute("/api?a=1"))],
        request,
    );
    let folded = (Warc::new("2021-04-01").page("/", "Home"))
        .file(
            "/api?a=1&__wb_method=POST&__wb_post_data=",
            "application/json",
            "[]",
        )
        .page("/?__wb_method=HEAD&", "");
    let fixture = Fixture::new();
    fixture.import(&posted, &[]);
    let report = fixture.import(&folded, &[]);
    assert_eq!(counts(&report), [0, 0, 2, 0]);
    assert_eq!(noted(&report, "such as HEAD"), [absolute("/")]);
}

#[test]
fn a_package_is_held_against_its_manifest() {
    let warc = Warc::new("2021-03-01").page("/", "Home").plain();
    let hash = format!(
        "sha256:{}",
        data_encoding::HEXLOWER.encode(&Sha256::digest(&warc))
    );
    let (path, wrong) = ("archive/1.warc", format!("sha256:{}", "0".repeat(64)));
    for (resource, fault) in [
        (
            json!({"path": path, "hash": hash, "bytes": warc.len()}),
            None,
        ),
        (
            json!({"path": "archive/2.warc"}),
            Some("lacks \"archive/2.warc\""),
        ),
        (json!({"path": path, "bytes": 5}), Some("the size")),
        (json!({"path": path, "hash": wrong}), Some("the hash")),
    ] {
        let (fixture, manifest) = (Fixture::new(), json!({"resources": [resource]}).to_string());
        let members = [(path, &warc[..]), ("datapackage.json", manifest.as_bytes())];
        fixture.write("a.wacz", package(&members));
        if let Some(fault) = fault {
            assert!(
                fixture.fails(&["import", "a.wacz"]).contains(fault),
                "{fault}"
            );
        }
        let report = &fixture.json(&["import", "a.wacz", "--salvage"])[0];
        assert_eq!(report["coverage"], fault.map_or("linked", |_| "partial"));
    }
}

#[test]
fn a_joined_type_and_a_refresh_header_count_as_in_a_browser() {
    let refresh = |value| [("Content-Type", "text/html"), ("Refresh", value)];
    let crawl = (Warc::new("2021-03-01").file("/", "text/plain, text/html", "Home"))
        .response("/old", 200, &refresh("0; URL='/'"), b"Moved")
        .response("/slow", 200, &refresh("30; url=/"), b"Thank you")
        .response("/live", 200, &refresh("1"), b"Scores");
    let fixture = Fixture::new();
    fixture.import(&crawl, &[]);
    assert!(fixture.locate("/", "2021").ends_with("index.html"));
    let shown = ["/old", "/slow", "/live"].map(|url| fixture.cat(url, "2021").unwrap());
    assert_eq!(shown, ["Home", "Thank you", "Scores"]);
    fixture.ok(&["verify"]);
}
