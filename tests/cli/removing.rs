//! `amend --remove` and `amend --redact`, held against every byte of the archive.

use std::io::{BufRead, Cursor, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::bytes::Regex;
use serde_json::Value;

use crate::fixture::{Fixture, assert_same_tree, noted, tree};
use crate::warc::{Warc, gzip, package};

const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

/// Whether `word` is in these bytes, or in anything that is packed or encoded in them.
fn has(bytes: &[u8], word: &Regex, base64: &Regex) -> bool {
    let mut inner = Vec::new();
    if let Ok(mut zip) = zip::ZipArchive::new(Cursor::new(bytes)) {
        for index in 0..zip.len() {
            inner.push(Vec::new());
            let entry = inner.last_mut().unwrap();
            zip.by_index(index).unwrap().read_to_end(entry).unwrap();
        }
    }
    let mut plain = Vec::new();
    let _ = flate2::read::GzDecoder::new(bytes).read_to_end(&mut plain);
    inner.extend(Some(plain).filter(|own| !own.is_empty()));
    let encoded = base64.find_iter(bytes);
    inner.extend(encoded.filter_map(|own| BASE64_STANDARD.decode(own.as_bytes()).ok()));
    let narrow = Vec::from_iter(bytes.iter().copied().filter(|byte| *byte != 0));
    word.is_match(&narrow) || inner.iter().any(|own| has(own, word, base64))
}

/// The archive's files that have `word` in their names or bytes.
pub fn holders(fixture: &Fixture, word: &str) -> Vec<String> {
    let word = Regex::new(&format!("(?i){word}")).unwrap();
    let base64 = Regex::new("[A-Za-z0-9+/]{12,}=*").unwrap();
    let files = tree(&fixture.path("archive")).into_iter();
    let files =
        files.filter(|(name, own)| word.is_match(name.as_bytes()) || has(own, &word, &base64));
    files.map(|(name, _)| name).collect()
}

/// The closing report.
#[track_caller]
fn amend(fixture: &Fixture, words: &[&str], reason: &str) -> Value {
    let mut rows = fixture.json(&[&["amend", "--reason", reason], words].concat());
    assert_eq!(fixture.json(&["verify"]), [Value::Null; 0]);
    rows.pop().unwrap()
}

fn named(report: &Value, list: &str, words: &str) -> Vec<String> {
    let notes = serde_json::json!({ "notes": report[list] });
    let paths = noted(&notes, words).into_iter();
    paths
        .map(|url| url.replace("http://www.example.com", ""))
        .collect()
}

fn seals(fixture: &Fixture) -> Vec<String> {
    let rows = fixture.json(&["list"]);
    Vec::from_iter(
        rows.iter()
            .map(|row| row["seal"].as_str().unwrap().to_owned()),
    )
}

const HOME: &str =
    "<title>Åsa Quixberg</title><p>Ask <a href=/staff/asa-quixberg>&Aring;sa\n<b>Quixberg</b></a>.";

fn naming(date: &str) -> Warc {
    let wide = "\u{feff}By Åsa Quixberg."
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    let document = package(&[
        (
            "word/document.xml",
            "<w:t>Åsa Qu</w:t><w:t>ixberg wrote</w:t>".as_bytes(),
        ),
        ("Asa Quixberg.txt", b"A note"),
    ]);
    let inlined = BASE64_STANDARD.encode("<svg><text>Åsa Quixberg</text></svg>");
    let log = [
        (
            "WARC-Target-URI",
            "metadata://gnu.org/software/wget/warc/wget.log",
        ),
        ("Content-Type", "text/plain"),
    ];
    Warc::new(date)
        .page("/", HOME)
        .page("/staff/asa-quixberg", "<p>Staff page")
        .redirect("/old", 301, "/staff/asa-quixberg")
        .file(
            "/feed",
            "application/rss+xml",
            "<rss><d>&amp;#197;sa&lt;br&gt;Quixberg</d></rss>",
        )
        .file(
            "/api",
            "application/json",
            r#"{"by":"\u00c5sa Quixberg","n":1}"#,
        )
        .file(
            "/app.js",
            "text/javascript",
            "fetch('/api?q=%C3%85sa+QUIXBERG')",
        )
        .file(
            "/latin",
            "text/html; charset=iso-8859-1",
            b"<p>\xc5sa Quixberg, caf\xe9",
        )
        .file("/wide.txt", "text/plain", Vec::from_iter(wide))
        .file(
            "/map.xml.gz",
            "application/gzip",
            gzip(b"<loc>/staff/asa-quixberg</loc>"),
        )
        .file("/cv.docx", DOCX, document)
        .page(
            "/inline",
            &format!("<img src='data:image/svg+xml;base64,{inlined}'>"),
        )
        .response("/plain", 200, &[("X-Author", "Asa Quixberg")], b"No name")
        .response("/lost", 404, &[], b"No Asa Quixberg here")
        .page("http://cdn.example.net/", "<p>Asa Quixberg")
        .record("resource", &log, b"Saving to asa-quixberg.html\n")
}

#[test]
fn a_redacted_text_is_nowhere_and_stays_out() {
    let fixture = Fixture::new();
    fixture.import(&Warc::new("2021-01-15").page("/", "Nobody"), &[]);
    fixture.write("asa-quixberg.warc", naming("2021-02-15").plain());
    let facts = [
        "--label",
        "For Åsa Quixberg",
        "--meta",
        "by=Asa Quixberg",
        "--ignore",
        r"Asa Quixberg \d+",
    ];
    fixture.ok(&[&["import", "asa-quixberg.warc"], &facts[..]].concat());
    fixture.ok(&["import", &fixture.save(&naming("2021-03-15"))]);
    let site = ["--site", "www.example.com"];
    amend(
        &fixture,
        &[&["--drop", "2021-03"], &site[..]].concat(),
        "Åsa Quixberg's test",
    );
    let (before, old) = (
        tree(&fixture.path("archive")),
        fixture.json(&["list", site[0], site[1]]),
    );
    assert!(holders(&fixture, "ixberg").len() > 20);

    let report = amend(
        &fixture,
        &["--redact", "Åsa Quixberg", "--dry-run"],
        "a trial",
    );
    assert!(named(&report, "taken_out", "has the text").contains(&"/cv.docx".to_owned()));
    assert_same_tree(&before, &tree(&fixture.path("archive")));

    let report = amend(
        &fixture,
        &["--redact", "Åsa Quixberg"],
        "Asked by ÅSA QUIXBERG",
    );
    assert_eq!(holders(&fixture, "ixberg"), [""; 0]);
    assert_eq!(report["left"], serde_json::json!({}));
    let shown = |url| fixture.cat(url, "latest").unwrap();
    let home = "<title>REDACTED</title><p>Ask <a href=/staff/REDACTED>REDACTED\n<b></b></a>.";
    assert_eq!(shown("/"), home);
    assert_eq!(shown("/api"), r#"{"by":"REDACTED","n":1}"#);
    assert_eq!(shown("/old"), "<p>Staff page");
    let latin = fixture.run(&["cat", "www.example.com/latin"]);
    assert_eq!(latin.stdout, b"<p>REDACTED, caf\xe9");
    assert!(latin.stderr.contains("redacted by the archivist"));
    assert!(
        fixture
            .fails(&["cat", "www.example.com/staff/asa-quixberg"])
            .contains("redacted")
    );
    let seal = |index: usize| old[index]["seal"].as_str().unwrap();
    assert_eq!(
        fixture.json(&["verify", "--seal", seal(0)]),
        [Value::Null; 0]
    );
    let ended = String::from_utf8(fixture.run(&["verify", "--seal", seal(1)]).stdout).unwrap();
    assert!(
        ended.contains("amendment 2 (Redacted a text: Asked by REDACTED) ended it"),
        "{ended}"
    );

    let next = naming("2021-04-15")
        .revisit("/again", "text/html", HOME)
        .page("/new", "Hi, Åsa Quixberg");
    fixture.ok(&["import", &fixture.save(&next)]);
    assert_eq!(holders(&fixture, "ixberg"), [""; 0]);
    assert_eq!([shown("/new"), shown("/again")], ["Hi, REDACTED", home]);
    assert_eq!(fixture.json(&["history", "www.example.com/api"]).len(), 1);
}

#[test]
fn what_cannot_be_edited_or_read_is_named() {
    let fixture = Fixture::new();
    let pdf = "%PDF-1.4\n1 0 obj<</Author(Asa Quixberg)>>endobj";
    let crawl = Warc::new("2021-01-15")
        .page("/", "Lisasa Quixberg")
        .file("/a.pdf", "application/pdf", pdf)
        .file("/a.png", "image/png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    fixture.import(&crawl, &[]);
    fixture.write("archive/notes.txt", "Asa Quixberg");
    let report = fixture
        .json(&["amend", "--redact", "Asa Quixberg", "--reason", "order"])
        .pop()
        .unwrap();
    assert_eq!(named(&report, "left", "cannot be edited"), ["/a.pdf"]);
    assert_eq!(named(&report, "left", "other words"), ["/"]);
    assert_eq!(named(&report, "left", "archive's folder"), ["notes.txt"]);
    assert_eq!(named(&report, "unread", "not read"), ["/a.pdf", "/a.png"]);

    let before = seals(&fixture);
    fixture.ok(&["amend", "--redact", "Asa Quixberg", "--reason", "again"]);
    for words in [
        ["--redact", "a b"],
        ["--redact", "example"],
        ["--remove", "("],
        ["--remove", "/none"],
    ] {
        let refused = fixture.run(&[&["amend", "--reason", "a slip"], &words[..]].concat());
        assert!(
            refused.status != Some(0) && refused.stderr.contains("error"),
            "{words:?}"
        );
    }
    assert_eq!(seals(&fixture), before);
}

#[test]
fn two_redacted_addresses_stay_two_pages() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2021-01-15")
        .page("/", "Home")
        .page("/quixberg", "One")
        .page("/zedlund", "Two");
    fixture.import(&crawl, &[]);
    amend(&fixture, &["--redact", "Quixberg"], "order");
    amend(&fixture, &["--redact", "Zedlund"], "order");
    let shown = ["/REDACTED", "/REDACTED2"].map(|url| fixture.cat(url, "latest").unwrap());
    assert_eq!(shown, ["One", "Two"]);
}

#[test]
fn a_site_that_was_dropped_is_purged_too() {
    for words in [["--redact", "Quixberg"], ["--remove", "/quixberg"]] {
        let fixture = Fixture::new();
        fixture.import(
            &Warc::new("2021-01-15")
                .page("/", "Home")
                .page("/quixberg", "Quixberg"),
            &[],
        );
        amend(
            &fixture,
            &["--drop-site", "--site", "www.example.com"],
            "a slip",
        );
        assert_ne!(holders(&fixture, "quixberg"), [""; 0]);
        amend(&fixture, &words, "order");
        assert_eq!(holders(&fixture, "quixberg"), [""; 0]);
    }
}

fn staff(date: &str, list: &str) -> Warc {
    let log = [
        (
            "WARC-Target-URI",
            "metadata://gnu.org/software/wget/warc/wget.log",
        ),
        ("Content-Type", "text/plain"),
    ];
    let page = format!("<title>Åsa Zedlund | Example</title><p>Lives at Hiddenlane {date}. {list}");
    Warc::new(date)
        .page(
            "/",
            "<title>Example</title><a href=/staff/quixberg>Staff</a>",
        )
        .page("/staff/quixberg", &page)
        .file(
            "/feed",
            "application/json",
            r#"{"title":"\u00c5sa Zedlund"}"#,
        )
        .record(
            "resource",
            &log,
            b"GET http://www.example.com/staff/quixberg\n",
        )
}

#[test]
fn a_removed_url_is_gone_from_every_date_and_stays_out() {
    let fixture = Fixture::new();
    fixture.import(&Warc::new("2021-01-15").page("/", "Home"), &[]);
    fixture.import(
        &staff("2021-02-15", "<a href=/child>Child</a>").page("/child", "Child"),
        &[],
    );
    fixture.import(&staff("2021-03-15", ""), &[]);
    fixture.import(&staff("2021-04-15", ""), &[]);
    amend(
        &fixture,
        &["--drop", "2021-04"],
        "It had /staff/quixberg wrong",
    );
    fixture.ok(&["settings", "exclude=/staff/quix.*"]);
    let (before, old) = (tree(&fixture.path("archive")), seals(&fixture));
    let trial = amend(
        &fixture,
        &["--remove", "/staff/quix.*", "--dry-run"],
        "a trial",
    );
    assert_same_tree(&before, &tree(&fixture.path("archive")));

    let report = amend(
        &fixture,
        &["--remove", "/staff/quix.*"],
        "No more /staff/quixberg",
    );
    for report in [&trial, &report] {
        assert_eq!(named(report, "taken_out", "removed"), ["/staff/quixberg"]);
        assert_eq!(named(report, "left", "names a removed address"), ["/"]);
        assert_eq!(named(report, "left", "title or a sentence"), ["/feed"]);
    }
    assert_eq!(seals(&fixture)[0], old[0]);
    assert!(
        fixture
            .fails(&["cat", "www.example.com/child"])
            .contains("no longer linked")
    );
    fixture.import(&staff("2021-05-15", ""), &[]);
    assert_eq!(
        holders(
            &fixture,
            r"Hiddenlane|quix\.\*|GET http\S*quix|(had|more) /staff"
        ),
        [""; 0]
    );
    for command in ["cat", "history"] {
        let told = fixture.fails(&[command, "https://www.example.com/staff/quixberg"]);
        assert!(told.contains("removed by the archivist"), "{told}");
    }
    assert!(
        fixture
            .fails(&["cat", "www.example.com/staff/other"])
            .contains("never captured")
    );

    amend(&fixture, &["--redact", "Quixberg"], "order");
    amend(&fixture, &["--rejudge"], "new rules");
    fixture.import(&staff("2021-06-15", ""), &[]);
    assert_eq!(holders(&fixture, "Hiddenlane|quix"), [""; 0]);
}

#[test]
fn a_redacted_exclusion_goes_on_working() {
    let fixture = Fixture::new();
    let crawl = |date| {
        Warc::new(date)
            .page("/", "Home")
            .page("/asa-quixberg.html", "Hiddenlane")
    };
    fixture.import(
        &crawl("2021-01-15"),
        &["--exclude", r"/asa\-quixberg\.html"],
    );
    amend(&fixture, &["--redact", "Asa Quixberg"], "order");
    fixture.import(&crawl("2021-02-15"), &[]);
    assert_eq!(holders(&fixture, "quixberg|Hiddenlane"), [""; 0]);
}

#[cfg(feature = "pdf")]
#[test]
fn search_loses_the_text_that_a_pdf_keeps() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2021-01-15").page("/", "Home");
    fixture.import(
        &crawl.file(
            "/a.pdf",
            "application/pdf",
            crate::search::pdf("BT /F 9 Tf (Signed by Asa Quixberg) Tj ET"),
        ),
        &[],
    );
    let hits = |word| {
        fixture
            .run(&["search", word, "--json"])
            .stdout
            .lines()
            .count()
    };
    assert_eq!(hits("Quixberg"), 1);
    let report = amend(&fixture, &["--redact", "Asa Quixberg"], "order");
    assert_eq!(named(&report, "left", "cannot be edited"), ["/a.pdf"]);
    fixture.ok(&["reindex"]);
    assert_eq!([hits("Quixberg"), hits("Signed")], [0, 1]);
}

#[test]
fn a_merged_archive_keeps_out_what_its_source_did() {
    let fixture = Fixture::new();
    let crawl = |month: u8| {
        Warc::new(&format!("2021-0{month}-15"))
            .page("/", &format!("<p>Ask Anna Berg in month {month}"))
            .page("/staff", "<p>Lives in Uppsala")
    };
    let names = [1, 2, 3, 4].map(|month| fixture.save(&crawl(month)));
    fixture.ok(&["import", &names[0], &names[1], &names[2]]);
    amend(&fixture, &["--remove", "/staff"], "an order");
    amend(&fixture, &["--redact", "Anna Berg"], "an order");
    for words in [
        ["--drop", "2021-02"],
        ["--restore", "2021-02"],
        ["--drop", "2021-03"],
    ] {
        fixture.ok(&[&["amend", "--reason", "a mistake"], &words[..]].concat());
    }
    std::fs::rename(fixture.path("archive"), fixture.path("old")).unwrap();
    let other = fixture.save(&Warc::new("2020-06-15").page("/", "<p>By Anna Berg"));
    fixture.ok(&["import", &other, "--archive", "other"]);
    for _ in 0..2 {
        assert_eq!(fixture.run(&["import", "other", "old"]).stderr, "");
    }
    fixture.ok(&["import", &names[2], &names[3]]);
    let rows = fixture.json(&["list"]);
    let months = rows.iter().map(|row| &row["date"].as_str().unwrap()[..7]);
    assert_eq!(
        Vec::from_iter(months),
        ["2020-06", "2021-01", "2021-02", "2021-04"]
    );
    assert_eq!(holders(&fixture, "Anna Berg|Uppsala"), [""; 0]);
    fixture.ok(&["verify"]);
}

#[test]
fn a_redaction_lists_the_longer_words_that_it_takes_a_part_of() {
    let fixture = Fixture::new();
    let home = "<p>Anna Berg, <b>Anna</b> Bergstr&ouml;m, Anna Berg&shy;ström, Anna Berg-Larsson, \
                Susanna Berg, <a href='?q=%20Anna%20Berg'>Anna Berg</a>Next";
    let crawl = Warc::new("2021-01-15").page("/", home);
    fixture.import(&crawl.page("/anna-bergman", "A page"), &[]);
    let trial = fixture.ok(&["amend", "--reason=x", "--redact=Anna Berg", "--dry-run"]);
    let words = "too:\n  Anna Bergström: 2\n  Anna Berg-Larsson: 1\n  anna-bergman: 1\nA search";
    assert!(trial.contains(words), "{trial}");
    assert!(trial.contains("becomes a redacted copy of it"), "{trial}");

    let report = amend(&fixture, &["--redact", "Anna Berg"], "asked");
    assert_eq!(
        report["longer_words"],
        serde_json::json!({"Anna Bergström": 2, "Anna Berg-Larsson": 1, "anna-bergman": 1})
    );
    assert_eq!(holders(&fixture, "bergstr|bergman|berg-l"), [""; 0]);
}
