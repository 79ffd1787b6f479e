//! One date as a bundle or a table, and a history through WARC and back.

use std::collections::BTreeMap;
use std::fs::{self, File};

use fastrand::Rng;
use simarc::{Archive, Coverage, ExportOptions, ImportOptions, Silent};

use crate::fixture::{Fixture, assert_same_tree, hex, tree};
use crate::warc::{SITE, Warc, absolute, gzip};

const HOME: &str = r#"<title>=1+1 <b>&amp;</title><link rel="stylesheet" href="/s.css"><a href="/terms">Terms</a>"#;

/// The terms stay as they are, so that their stored page points at the home page of January.
fn three_months() -> Fixture {
    let fixture = Fixture::new();
    for (month, word) in [(1, "January"), (2, "February"), (3, "LATER")] {
        let crawl = Warc::new(&format!("2020-0{month}-15"))
            .page("/", &format!(r#"{HOME}<a href="/{word}">{word}</a>"#))
            .page(&format!("/{word}"), word)
            .page(
                "/terms",
                r#"<link rel="stylesheet" href="/moved.css"><a href="/">Home</a>"#,
            )
            .redirect("/moved.css", 302, "/s.css")
            .file(
                "/s.css",
                "text/css",
                "p{background:url(//cdn.example.net/i.png)}",
            )
            .file("http://cdn.example.net/i.png", "image/png", "image");
        fixture.import(&crawl, &["--label", word]);
    }
    fixture
}

fn rows(csv: &[u8]) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(csv)
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn a_bundle_is_one_date_and_nothing_later() {
    let fixture = three_months();
    let printed = fixture.ok(&["export", "--at", "2020-02", "--to", "out"]);
    let bundle = tree(&fixture.path("out"));
    let text = |name: &str| String::from_utf8_lossy(&bundle[name]).into_owned();
    for name in bundle.keys() {
        let content = format!("{name} {}", text(name));
        assert!(
            !content.contains("LATER") && !content.contains("1584266400"),
            "{name}"
        );
    }
    assert!(text(&format!("{SITE}/1581760800/terms.html")).contains(r#"<a href="index.html">"#));
    assert!(text(&format!("{SITE}/1581760800/index.html")).contains("February"));

    let others = bundle.iter().filter(|(name, _)| *name != "sha256.txt");
    let lines: String = others
        .map(|(name, bytes)| format!("{}  {name}\n", hex(bytes)))
        .collect();
    assert_eq!(text("sha256.txt"), lines);
    let hash = format!("Hash for the cover letter: {}\n", hex(lines.as_bytes()));
    assert!(printed.ends_with(&hash), "{printed}");
    assert!(lines.contains("  check.html\n") && text("index.html").contains(r#""check.html""#));

    let (cover, table) = (text("index.html"), rows(&bundle["files.csv"]));
    assert_eq!(table.len(), 5);
    for row in &table {
        assert_eq!(
            Some(text(&row["path"])),
            fixture.cat(&row["url"], "2020-02")
        );
        assert_eq!(
            row["source_sha256"],
            hex(&fs::read(fixture.path(&row["source"])).unwrap())
        );
        assert!(
            ["url", "sha256", "source"]
                .iter()
                .all(|column| cover.contains(&row[*column]))
        );
    }
    assert!(cover.contains(fixture.json(&["list"])[1]["seal"].as_str().unwrap()));
    assert!(cover.contains("=1+1 &lt;b&gt;&amp;") && !cover.contains("<script"));
}

#[test]
fn a_zip_holds_the_same_bundle_and_later_imports_change_neither() {
    let (fixture, earlier) = (three_months(), Fixture::new());
    earlier.write(
        "crawl-1.warc.gz",
        fs::read(fixture.path("crawl-1.warc.gz")).unwrap(),
    );
    earlier.ok(&["import", "crawl-1.warc.gz", "--label", "January"]);
    fs::create_dir(earlier.path("out")).unwrap();
    earlier.ok(&["export", "--at", "2020-01", "--to", "out"]);
    fixture.ok(&["export", "--at", "2020-01", "--to", "new/OUT.ZIP"]);
    let mut zip = zip::ZipArchive::new(File::open(fixture.path("new/OUT.ZIP")).unwrap()).unwrap();
    zip.extract(fixture.path("out")).unwrap();
    assert_same_tree(&tree(&earlier.path("out")), &tree(&fixture.path("out")));
    assert_eq!(tree(&fixture.path("new")).len(), 1);
}

#[test]
fn only_takes_some_pages_and_what_they_embed() {
    let fixture = three_months();
    for (number, prefix) in [
        "www.example.com/te",
        "https://www.example.com/terms*",
        "/terms",
    ]
    .iter()
    .enumerate()
    {
        fixture.ok(&["export", "--only", prefix, "--to", &number.to_string()]);
        let bundle = tree(&fixture.path(&number.to_string()));
        let urls: Vec<_> = rows(&bundle["files.csv"])
            .into_iter()
            .map(|row| row["url"].clone())
            .collect();
        assert_eq!(
            urls,
            ["http://cdn.example.net/i.png", "/s.css", "/terms"].map(absolute)
        );
        let terms = str::from_utf8(&bundle[&format!("{SITE}/1584266400/terms.html")]).unwrap();
        assert!(
            terms.contains(r#"href="s.css""#) && terms.contains("go.html?url="),
            "{terms}"
        );
    }
}

#[test]
fn a_refused_export_leaves_nothing() {
    let fixture = three_months();
    fixture.write("taken/letter.txt", "mine");
    fs::write(
        fixture.in_site("1579082400/_hosts/cdn.example.net/i.png"),
        "rot",
    )
    .unwrap();
    let before = tree(&fixture.path(""));
    for (args, cause) in [
        (&["--to", "taken"][..], "exists already"),
        (&["--to", "archive/out"], "inside the archive"),
        (&["--to", "out.wacz"], "not a kind of export"),
        (&["--to", "out", "--at", "2019"], "no snapshot at or before"),
        (&["--to", "out", "--only", "/nothing"], "no URL starts with"),
        (&["--to", "out.warc.gz", "--only", "/terms"], "whole sites"),
        (&["--to", "out.warc.gz"], "i.png is damaged"),
        (&["--to", "new/folder/out.zip"], "i.png is damaged"),
    ] {
        let message = fixture.fails(&[&["export"], args].concat());
        assert!(message.contains(cause), "{message}");
    }
    assert_same_tree(&before, &tree(&fixture.path("")));
    assert!(!fixture.path("new").exists());
}

#[test]
fn the_draft_of_an_interrupted_export_is_cleared_unless_it_is_still_being_written() {
    let fixture = three_months();
    let scratch = format!("drive/.simarc-export-{}", &hex(b"")[..8]);
    fixture.write(&format!("{scratch}/draft/half.html"), "half");
    let lock = File::create(fixture.path(&format!("{scratch}/lock"))).unwrap();
    lock.lock().unwrap();
    let refusal = fixture.fails(&["export", "--to", "drive"]);
    assert!(refusal.contains("written by another simarc"), "{refusal}");
    lock.unlock().unwrap();
    fixture.ok(&["export", "--to", "drive"]);
    fixture.ok(&["export", "--to", "calm"]);
    assert_same_tree(&tree(&fixture.path("calm")), &tree(&fixture.path("drive")));
}

#[test]
fn the_table_tells_of_doubts_and_holds_no_formula() {
    let fixture = three_months();
    fixture.write(
        "-2+3.warc",
        Warc::new("2020-04-15")
            .page("/", HOME)
            .error("/terms", 503)
            .plain(),
    );
    fixture.ok(&["import", "./-2+3.warc"]);
    let table = rows(fixture.ok(&["list", "--at", "2020-04", "--csv"]).as_bytes());
    let row = |url: &str| {
        table
            .iter()
            .find(|row| row["url"] == absolute(url))
            .unwrap()
    };
    assert_eq!(
        [&row("/")["title"], &row("/")["source"]],
        ["'=1+1 <b>&", "'-2+3.warc"]
    );
    assert_eq!(row("/terms")["captured"], "2020-01-15T10:00:00Z");
    assert!(row("/terms")["note"].contains("answered 503"));
}

const URLS: [&str; 9] = [
    "/",
    "/index.html",
    "/a",
    "/b",
    "/c?q=1",
    "/d/",
    "/i.png",
    "/%C3%A9",
    "http://cdn.example.net/x",
];

/// A crawl that begins at any page, misses some, and meets every kind of answer, at times twice.
fn random_crawl(month: u8, random: &mut Rng) -> Warc {
    let mut crawl = Warc::new(&format!("2020-0{month}-15"));
    let mut urls = [&URLS[..], &URLS[2..5]].concat();
    random.shuffle(&mut urls);
    for (second, url) in urls.into_iter().enumerate() {
        let target = absolute(URLS[random.usize(..URLS.len())]);
        let body = match random.u8(..3) {
            0 => format!(r#"<a href="{target}">on</a>"#),
            version => format!("<p>{version}"),
        };
        let html = ("Content-Type", "text/html");
        crawl = crawl.at(&format!("2020-0{month}-15T10:00:{second:02}Z"));
        crawl = match random.u8(..16) {
            0 => crawl.error(url, [404, 410, 403, 503][random.usize(..4)]),
            1 => crawl.redirect(url, 301, &target),
            2 => crawl.response(
                url,
                200,
                &[html, ("Content-Encoding", "gzip")],
                &gzip(body.as_bytes()),
            ),
            3 => crawl.response_with(
                url,
                200,
                &[html],
                body.as_bytes(),
                &[("WARC-Truncated", "time")],
            ),
            4 => crawl.revisit(url, "text/html", "an original that no crawl has"),
            5 => crawl.file(url, "image/png", ""),
            6 => crawl.page(&absolute(url).replace("http:", "https:"), &body),
            7..=10 => crawl,
            _ => crawl.page(url, &body),
        };
    }
    crawl
}

/// Each snapshot's counts, and what each URL gave then.
fn answers(archive: &Archive) -> Vec<String> {
    let mut answers = Vec::new();
    for snapshot in archive.snapshots(None).unwrap() {
        let (id, counts) = (snapshot.id, snapshot.counts);
        for url in URLS {
            let version = archive.version(&absolute(url), id.into(), None).ok();
            let found = version.map(|it| {
                (
                    String::from_utf8(it.bytes().unwrap()),
                    it.info.media_type,
                    it.info.confirmed,
                )
            });
            answers.push(format!("{id} {url} {found:?}"));
        }
        answers.push(format!(
            "{id} {:?}",
            [counts.added, counts.changed, counts.deleted]
        ));
    }
    answers
}

#[test]
fn a_history_through_warc_and_back_is_the_same_at_every_date() {
    for seed in 0..10 {
        let (fixture, mut random) = (Fixture::new(), Rng::with_seed(seed));
        let [old, new] =
            ["old", "new"].map(|name| Archive::open_or_new(fixture.path(name)).unwrap());
        let mut options = ImportOptions::default();
        (options.sites, options.search) = (vec![SITE.to_owned()], Some(false));
        let import = |archive: &Archive, name: &str, options: &ImportOptions| {
            let report = archive
                .import(&[fixture.path(name)], options, &Silent)
                .unwrap();
            assert!(
                report.refused.is_empty(),
                "seed {seed}: {:?}",
                report.refused
            );
        };
        for month in 1..=6 {
            options.coverage = [
                None,
                None,
                Some(Coverage::Partial),
                Some(Coverage::Complete),
            ][random.usize(..4)];
            import(
                &old,
                &fixture.save(&random_crawl(month, &mut random)),
                &options,
            );
        }
        let name = ["all.warc.gz", "all.warc"][seed as usize % 2];
        old.export(fixture.path(name), &ExportOptions::default(), &Silent)
            .unwrap();
        import(&new, name, &ImportOptions::default());
        let (expected, found) = (answers(&old), answers(&new));
        (expected.iter().zip(&found)).for_each(|(old, new)| assert_eq!(old, new, "seed {seed}"));
        assert_eq!(expected.len(), found.len(), "seed {seed}");
    }
}

#[test]
fn a_warc_has_every_site_up_to_the_date_with_revisits_for_what_was_unchanged() {
    let fixture = three_months();
    fixture.import(
        &Warc::new("2020-01-20").page("https://other.example/", "Other"),
        &["--date", "2019"],
    );
    fixture.ok(&["export", "--at", "2020-02", "--to", "all.warc"]);
    let warc = fs::read_to_string(fixture.path("all.warc")).unwrap();
    let count = |kind: &str| warc.matches(&format!("WARC-Type: {kind}\r\n")).count();
    assert_eq!(["warcinfo", "response", "revisit"].map(count), [3, 10, 3]);
    assert!(!warc.contains("LATER"));
    fixture.ok(&["import", "all.warc", "--archive", "new"]);
    let dates = |archive| {
        let rows = fixture.json(&["list", "--archive", archive]).into_iter();
        Vec::from_iter(rows.map(|row| ["site", "id", "label"].map(|key| row[key].clone())))
    };
    assert_eq!(dates("new"), dates("archive")[..3]);
}

#[test]
fn no_revisit_points_to_the_answer_to_a_post() {
    let fixture = Fixture::new();
    let url = "http://www.example.com/a";
    let posted = b"POST /a HTTP/1.1\r\nContent-Length: 3\r\n\r\nq=1";
    let crawl = Warc::new("2021-03-01")
        .page("/", "<a href=b>Data</a>")
        .record("request", &[("WARC-Target-URI", url)], posted)
        .file("/a", "application/json", "[1]")
        .file("/b", "application/json", "[1]");
    fixture.import(&crawl, &[]);
    fixture.ok(&["export", "--to", "all.warc"]);
    let warc = std::fs::read_to_string(fixture.path("all.warc")).unwrap();
    assert!(
        warc.contains("Sim-Post-Digest") && !warc.contains("WARC-Refers-To"),
        "{warc}"
    );
}

#[test]
fn control_characters_reach_neither_json_nor_csv() {
    let fixture = Fixture::new();
    let title = "Pay\u{9b}2J\u{202e}fdp.exe";
    let page = format!("<meta charset=utf-8><title>{title}</title>");
    fixture.import(&Warc::new("2021-03-01").page("/", &page), &[]);
    for command in [&["search", "exe", "--json"][..], &["list", "--csv"]] {
        let printed = fixture.ok(command);
        assert!(printed.contains("fdp.exe") && !printed.contains(['\u{9b}', '\u{202e}']));
    }
    assert_eq!(fixture.json(&["search", "exe"])[0]["title"], title);
}
