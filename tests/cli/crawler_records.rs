//! What crawlers write about their own work is sealed with the snapshot, and linked from its report.

use std::fs;

use crate::fixture::{Fixture, counts, tree};
use crate::warc::{SITE, Warc};

const WGET: &str = "metadata://gnu.org/software/wget/warc";
const ARGUMENTS: &str = r#""-r" "--password=SECRET" "--http-pass" "SECRET" "--header" "X-Own: SECRET" "-e" "robots=off" "-rehttp_password=SECRET" "--post-data=a=SECRET" "--user-agent=Mine" "me:SECRET@www.example.com/" "#;
const LOG: &str = "Setting --password (password) to SECRET
--2020-01-15 10:00:00--  http://me:SECRET@www.example.com/?api_key=SECRET
---request begin---
X-Own: SECRET
---request end---
  Set-Cookie: id=SECRET
Stored cookie www.example.com -1 (ANY) / <session> <insecure> [expiry none] id SECRET
Location: /private/SECRET [following]
Length: 12 [text/html]
merge(‘http://me:SECRET@www.example.com/private/SECRET’, ‘/private/SECRET’)
URL:http://www.example.com/private/SECRET [1/1] -> \"www.example.com/private/SECRET\" [1]
--2020-01-15 10:00:01--  http://www.example.com/private/SECRET
Saving to: 'SECRET.html'
FINISHED --2020-01-15 10:00:02--
";

fn own(crawl: Warc, uri: &str, media_type: &str, body: &str) -> Warc {
    let fields = [("WARC-Target-URI", uri), ("Content-Type", media_type)];
    crawl.record("resource", &fields, body.as_bytes())
}

/// The extension and content of each copy that a reader can open.
fn copies(fixture: &Fixture, site: &str) -> Vec<(String, String)> {
    let files = tree(&fixture.path(&format!("{site}/_viewer/crawler"))).into_iter();
    let extension = |name: &str| name.rsplit('.').next().unwrap().to_owned();
    Vec::from_iter(files.map(|(name, bytes)| (extension(&name), String::from_utf8(bytes).unwrap())))
}

#[test]
fn they_are_kept_without_secrets_wherever_the_snapshot_goes() {
    let mut crawl = Warc::new("2020-01-15").page("/", "Home");
    for (uri, media_type, body) in [
        (
            &*format!("<{WGET}/wget_arguments.txt>"),
            "text/plain",
            ARGUMENTS,
        ),
        (&format!("{WGET}/wget.log"), "text/plain", LOG),
        ("urn:view:http://www.example.com/", "image/png", "picture"),
        (
            "urn:view:http://www.example.com/private/a",
            "image/png",
            "SECRET",
        ),
        (
            "file:///provenance-summary.html",
            "text/html",
            "<script>alert(1)</script>",
        ),
    ] {
        crawl = own(crawl, uri, media_type, body);
    }
    let (fixture, exclude) = (
        Fixture::new(),
        ["--exclude", "^http://www.example.com/private/"],
    );
    let report = fixture.import(&crawl, &exclude);
    assert_eq!(
        (counts(&report), report["notes"].to_string()),
        ([1, 0, 0, 0], "{}".into())
    );
    let kept = copies(&fixture, &format!("archive/{SITE}"));
    let extensions = Vec::from_iter(kept.iter().map(|(extension, _)| extension));
    assert_eq!(extensions, ["txt", "txt", "txt", "png"]);
    let all = String::from_iter(kept.iter().map(|(_, text)| &**text));
    for said in [
        "robots=off",
        "--user-agent=Mine",
        "Length: 12",
        "FINISHED",
        "<script>",
    ] {
        assert!(all.contains(said), "{said}: {all}");
    }
    for (name, bytes) in tree(&fixture.path("archive")) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("SECRET"), "{name}: {text}");
    }
    let page = fs::read_to_string(fixture.in_site("_viewer/changes/1579082400.html")).unwrap();
    assert!(
        page.contains("_viewer/crawler/1579082400-1/4.png"),
        "{page}"
    );

    fixture.ok(&["reindex"]);
    fixture.ok(&["export", "--to", "bundle"]);
    fixture.ok(&["export", "--to", "all.warc.gz"]);
    fixture.ok(&["import", "all.warc.gz", "--archive", "imported"]);
    fixture.ok(&["import", "archive", "--archive", "rebuilt"]);
    let plan = ["plan", "crawl-1.warc.gz", "--archive", "planned"];
    let units = fixture.json(&[&plan[..], &exclude].concat());
    let unit = [
        "import",
        units[0]["unit"].as_str().unwrap(),
        "--archive",
        "planned",
    ];
    fixture.ok(&[&unit[..], &exclude].concat());
    for archive in ["archive", "bundle", "imported", "rebuilt", "planned"] {
        assert_eq!(
            copies(&fixture, &format!("{archive}/{SITE}")),
            kept,
            "{archive}"
        );
    }

    fixture.ok(&["verify"]);
    fs::write(fixture.in_site(".sim/1579082400-crawler.jsonl"), "").unwrap();
    assert_eq!(fixture.run(&["verify"]).status, Some(1));
    fixture.fails(&["import", "archive", "--archive", "forged"]);
}

#[test]
fn a_crawl_of_two_sites_keeps_each_once_and_in_few_files() {
    let mut crawl = Warc::new("2020-01-15");
    for (host, count) in [("a.example", 40), ("b.example", 2)] {
        for number in 0..count {
            let url = format!("http://{host}/{number}");
            crawl = own(
                crawl.page(&url, "Page"),
                &format!("urn:text:{url}"),
                "text/plain",
                host,
            );
        }
    }
    let fixture = Fixture::new();
    let name = fixture.save(&own(
        crawl,
        &format!("{WGET}/wget.log"),
        "text/plain",
        "Log",
    ));
    fixture.ok(&[
        "import",
        &name,
        "--site",
        "a.example",
        "--site",
        "b.example",
    ]);
    let records = |site| {
        let files = copies(&fixture, site).into_iter();
        Vec::from_iter(files.map(|(_, text)| text.matches("== ").count()))
    };
    assert_eq!(records("archive/a.example"), [1, 40]);
    assert_eq!(records("archive/b.example"), [2]);
}
