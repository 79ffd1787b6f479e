//! Which files get a second copy, so that scripts can read them from a drive.

use std::collections::BTreeSet;

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::removing::holders;
use crate::warc::Warc;

const READER: &str = "<script>fetch(address)</script>";
const PDF: &str = "application/pdf";

/// The names of the files that have parts.
fn parted(fixture: &Fixture) -> Vec<String> {
    let files = tree(&fixture.path("archive")).into_iter();
    let names = files
        .filter(|(path, _)| path.contains("/replay/parts/"))
        .map(|(_, script)| {
            let script = String::from_utf8(script).unwrap();
            let place = script.split('"').nth(5).unwrap();
            place.rsplit('/').next().unwrap().to_owned()
        });
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

fn with_files(crawl: Warc, names: &str) -> Warc {
    names.split(' ').fold(crawl, |crawl, name| {
        let (media_type, start) = match name.rsplit('.').next() {
            Some("pdf") => (PDF, &b"%PDF-1.4\n"[..]),
            Some("jpg") => ("image/jpeg", &b"\xff\xd8\xff\xe0"[..]),
            _ => ("video/mp4", &b"\0\0\0\x08styp"[..]),
        };
        crawl.file(
            &format!("/f/{name}"),
            media_type,
            [start, name.as_bytes()].concat(),
        )
    })
}

fn assert_reindex_changes_nothing(fixture: &Fixture) {
    let before = tree(&fixture.path("archive"));
    fixture.ok(&["reindex"]);
    assert_same_tree(&before, &tree(&fixture.path("archive")));
}

#[test]
fn files_that_pages_link_or_embed_get_no_parts() {
    let fixture = Fixture::new();
    let page = format!(
        r#"{READER}<a href="f/linked.pdf" download="linked.pdf">linked.pdf</a><a href="/get?id=1">Get</a>
        <img src="f/shown.jpg" data-src="/f/lazy.jpg"><video src="f/film.mp4"></video>
        <link rel="stylesheet" href="a.css"><script type="application/ld+json">["/f/shown.jpg"]</script>"#
    );
    let crawl = Warc::new("2021-01-15")
        .page("/", &page)
        .redirect("/get?id=1", 302, "/f/moved.pdf")
        .file("/a.css", "text/css", "p{background:url(f/back.jpg)}");
    let names = "linked.pdf moved.pdf shown.jpg lazy.jpg back.jpg film.mp4 a.pdf b.jpg c.mp4";
    fixture.import(&with_files(crawl, names), &[]);
    assert_eq!(parted(&fixture), ["a.pdf", "b.jpg", "c.mp4"]);
}

#[test]
fn a_site_whose_code_reads_nothing_gets_no_parts() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2021-01-15").page("/", "<script>alert(1)</script>");
    fixture.import(&with_files(crawl, "a.pdf"), &[]);
    assert_eq!(parted(&fixture), [""; 0]);
}

#[test]
fn a_linked_file_that_a_script_is_given_gets_parts() {
    let fixture = Fixture::new();
    let links = ["a.pdf", "b.pdf", "c.pdf", "e.jpg", "other.pdf"];
    let links = links.map(|name| format!(r#"<a href="/f/{name}">Download</a>"#));
    let crawl = Warc::new("2021-01-15")
        .page("/", &links.concat())
        .page("/a", "<script>show('/f/a.pdf'); fetch('/f/e.jpg')</script>")
        .page("/b", r#"<div data-file="b.pdf"></div>"#)
        .page(
            "/c",
            r#"<iframe src="/viewer.html?file=%2Ff%2Fc.pdf"></iframe>"#,
        )
        .page(
            "/d",
            r#"<script src="/app.js"></script><a href="/f/d.pdf">Download</a>"#,
        )
        .file(
            "/app.js",
            "text/javascript",
            "pdfjsLib.getDocument(link.href)",
        );
    fixture.import(
        &with_files(crawl, "a.pdf b.pdf c.pdf d.pdf e.jpg other.pdf"),
        &[],
    );
    assert_eq!(
        parted(&fixture),
        ["a.pdf", "b.pdf", "c.pdf", "d.pdf", "e.jpg"]
    );
}

#[test]
fn a_file_gets_parts_once_its_last_link_is_gone() {
    let fixture = Fixture::new();
    let link = r#"<a href="/f/a.pdf">Report</a>"#;
    let crawl = |date, home: &str, other: &str| {
        let pages = Warc::new(date).page("/", &format!("{READER}<a href=/other>Other</a>{home}"));
        pages.page("/other", &format!("<p>Other{other}"))
    };
    let first = crawl(
        "2021-01-15",
        &format!("{link}<img src=/f/dropped.jpg>"),
        link,
    );
    fixture.import(&with_files(first, "a.pdf dropped.jpg"), &[]);
    fixture.import(&with_files(crawl("2021-02-15", "", link), "a.pdf"), &[]);
    assert_eq!(parted(&fixture), [""; 0]);
    fixture.import(&with_files(crawl("2021-03-15", "", ""), "a.pdf"), &[]);
    assert_eq!(parted(&fixture), ["a.pdf"]);
    fixture.import(&with_files(crawl("2021-04-15", link, ""), "a.pdf"), &[]);
    assert_eq!(parted(&fixture), ["a.pdf"]);
    assert_reindex_changes_nothing(&fixture);
}

#[test]
fn what_is_removed_or_redacted_is_in_no_derived_file() {
    let fixture = Fixture::new();
    let signed = "%PDF-1.4\n1 0 obj<</Author(Asa Quixberg)>>endobj";
    let crawl = Warc::new("2021-01-15")
        .page("/", READER)
        .file("/signed.pdf", PDF, signed)
        .file(
            "/photo.png",
            "image/png",
            b"\x89PNG\r\n\x1a\n\0\0by Asa Quixberg\0",
        );
    fixture.import(&with_files(crawl, "hiddenlane.pdf kept.pdf"), &[]);
    let derived = |word| {
        let holders = holders(&fixture, word).into_iter();
        holders.filter(|path| path.contains("/replay/")).count()
    };
    assert_eq!([derived("Quixberg"), derived("hiddenlane")], [2, 1]);
    fixture.ok(&[
        "amend",
        "--remove",
        "/f/hiddenlane.pdf",
        "--reason",
        "order",
    ]);
    fixture.ok(&["amend", "--redact", "Asa Quixberg", "--reason", "order"]);
    assert_eq!([derived("Quixberg"), derived("hiddenlane")], [0, 0]);
    assert_eq!(parted(&fixture), ["kept.pdf"]);
    assert_reindex_changes_nothing(&fixture);
}

#[cfg(feature = "pdf")]
#[test]
fn a_pdf_that_shows_a_redacted_text_gets_no_parts() {
    let fixture = Fixture::new();
    // In hexadecimal, only a reader of PDF finds "Asa Quixberg".
    let pdf = crate::search::pdf("BT /F 9 Tf <417361205175697862657267> Tj ET");
    let crawl = Warc::new("2021-01-15").page("/", &format!("{READER}Asa Quixberg"));
    fixture.import(&crawl.file("/a.pdf", PDF, pdf), &[]);
    assert_eq!(parted(&fixture), ["a.pdf"]);
    fixture.ok(&["amend", "--redact", "Asa Quixberg", "--reason", "order"]);
    assert_eq!(parted(&fixture), [""; 0]);
}
