//! `simarc plan`: its units, however they are run, make the archive that one import makes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor, Write};
use std::process::Stdio;

use fastrand::Rng;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::{Warc, gzip};

const HOSTS: [&str; 4] = ["a.example", "www.b.example", "c.example", "d.example"];
const NOT_MODIFIED: &str = "http://netpreserve.org/warc/1.1/revisit/server-not-modified";

fn texts(list: &Value) -> Vec<&str> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item.as_str().unwrap()).collect()
}

fn unit(row: &Value) -> &str {
    row["unit"].as_str().unwrap()
}

/// Fails unless `archive/` is what one import of `crawls/` makes of `whole/`.
#[track_caller]
fn assert_as_one_import(fixture: &Fixture, flags: &[&str]) {
    fixture.run(&[&["import", "crawls", "--archive", "whole"], flags].concat());
    let whole = tree(&fixture.path("whole"));
    assert!(whole.keys().any(|name| name.ends_with("-snapshot.json")));
    assert_same_tree(&whole, &tree(&fixture.path("archive")));
}

/// Plans `crawls/`, and runs the units from the smallest to the largest.
#[track_caller]
fn migrate(fixture: &Fixture, flags: &[&str]) -> Vec<Value> {
    let rows = fixture.json(&[&["plan", "crawls"], flags].concat());
    for row in rows.iter().rev() {
        fixture.ok(&["import", unit(row)]);
    }
    rows
}

/// Two crawls of two sites. In the second, `b.example` revisits a body that only `a.example` had.
fn two_sites() -> [Warc; 2] {
    let long = "A longer page. ".repeat(200);
    let first = Warc::new("2020-01-01")
        .page(
            "http://a.example/",
            &format!("<img src=//cdn.example/a.gif><a href=r.txt>{long}</a>"),
        )
        .file("http://cdn.example/a.gif", "image/gif", "GIF89a of a")
        .file("http://a.example/r.txt", "text/plain", "The report")
        .page(
            "http://b.example/",
            "<script src=//cdn.example/b.js></script>",
        )
        .file("http://cdn.example/b.js", "text/javascript", "b()");
    let second = Warc::new("2020-02-01")
        .page("http://a.example/", "<p>Nothing is left")
        .page("http://b.example/", "<a href=copy.txt>Copy</a>")
        .revisit("http://b.example/copy.txt", "text/plain", "The report");
    [first, second]
}

fn with_two_sites(pack: impl Fn(&Warc) -> Vec<u8>, extension: &str) -> Fixture {
    let fixture = Fixture::new();
    for (number, crawl) in two_sites().iter().enumerate() {
        fixture.write(&format!("crawls/{number}.{extension}"), pack(crawl));
    }
    fixture
}

fn wacz(crawl: &Warc, method: CompressionMethod) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(method);
    zip.start_file("archive/data.warc.gz", options).unwrap();
    zip.write_all(&crawl.gzipped()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_file_of_two_sites_gives_two_units_and_planning_writes_no_archive() {
    let fixture = with_two_sites(Warc::gzipped, "warc.gz");
    let rows = fixture.json(&["plan", "crawls"]);
    let sites = Vec::from_iter(rows.iter().map(|row| &row["sites"]));
    assert_eq!(sites, [&json!(["a.example"]), &json!(["b.example"])]);
    assert_eq!(
        (&rows[1]["snapshots"], &rows[1]["captures"]),
        (&json!(2), &json!(4))
    );
    let sources = texts(&rows[1]["sources"]);
    let names = Vec::from_iter(
        sources
            .iter()
            .filter_map(|path| path.rsplit(['/', '\\']).next()),
    );
    assert_eq!(names, ["0.warc.gz", "1.warc.gz", "b.example.unit"]);
    assert!(!fixture.path("archive").exists());

    fixture.ok(&["import", unit(&rows[1])]);
    assert_eq!(
        fixture.cat("http://b.example/copy.txt", "2020-02").unwrap(),
        "The report"
    );
    assert!(!fixture.path("archive/a.example").exists());
}

#[test]
fn a_rows_sources_can_be_imported_as_they_are_with_or_without_its_sites() {
    let fixture = with_two_sites(Warc::gzipped, "warc.gz");
    let rows = fixture.json(&["plan", "crawls"]);
    let site = ["--site", texts(&rows[1]["sites"])[0]];
    fixture.ok(&[
        &["import", "--no-search"],
        &texts(&rows[1]["sources"])[..],
        &site,
    ]
    .concat());
    fixture.ok(&[&["import", "--no-search"], &texts(&rows[0]["sources"])[..]].concat());
    assert_as_one_import(&fixture, &["--no-search"]);
}

#[test]
fn a_unit_reads_only_its_own_records_of_a_file() {
    let fixture = with_two_sites(Warc::plain, "warc");
    let rows = fixture.json(&["plan", "crawls"]);
    let first = fs::read_to_string(fixture.path("crawls/0.warc")).unwrap();
    fixture.write("crawls/0.warc", first.replace("A longer", "A LONGER"));

    let message = fixture.fails(&["import", unit(&rows[0])]);
    assert!(
        message.contains("not as it was when the plan was made"),
        "{message}"
    );
    fixture.ok(&["import", unit(&rows[1])]);

    fixture.write("crawls/0.warc", first);
    fixture.ok(&["import", unit(&rows[0])]);
    assert_as_one_import(&fixture, &[]);
}

#[test]
fn only_files_without_offsets_are_copied_into_the_plan() {
    type Pack = fn(&Warc) -> Vec<u8>;
    let kinds: [(Pack, &str, bool); 4] = [
        (Warc::gzipped, "warc.gz", false),
        (
            |crawl| wacz(crawl, CompressionMethod::Stored),
            "wacz",
            false,
        ),
        (|crawl| gzip(&crawl.plain()), "warc.gz", true),
        (
            |crawl| wacz(crawl, CompressionMethod::Deflated),
            "wacz",
            true,
        ),
    ];
    for (pack, extension, is_copied) in kinds {
        let fixture = with_two_sites(pack, extension);
        migrate(&fixture, &[]);
        assert_as_one_import(&fixture, &[]);
        let plan = tree(&fixture.path("archive.plan")).into_values();
        let texts = plan.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let mut counts = texts.map(|text| text.matches("A longer page. ").count());
        assert_eq!(counts.any(|count| count == 200), is_copied, "{extension}");
    }
}

#[test]
fn files_scanned_one_by_one_are_not_read_again() {
    let fixture = with_two_sites(Warc::gzipped, "warc.gz");
    let unscanned = || fixture.ok(&["plan", "crawls", "--unscanned"]);
    let files = unscanned();
    assert_eq!(files.lines().count(), 2);
    for file in files.lines() {
        fixture.ok(&["plan", file, "--scan-only"]);
        assert!(!unscanned().contains(file));
    }
    for file in fixture.ok(&["plan", "crawls", "--list"]).lines() {
        fixture.ok(&["import", file, "--skip-root"]);
    }
    assert_eq!(tree(&fixture.path("archive.plan/scans")).len(), 2);
    assert!(!fixture.path("archive/index.html").exists());
    fixture.ok(&["reindex", "--root"]);
    assert_as_one_import(&fixture, &[]);
}

#[test]
fn a_damaged_crawl_is_reported_and_the_other_sites_are_planned() {
    let fixture = with_two_sites(Warc::gzipped, "warc.gz");
    let bad = Warc::new("2020-01-20").page("http://c.example/", "<p>One");
    let bad = bad.page("http://c.example/2", "<p>Two").gzipped();
    fixture.write("crawls/bad.warc.gz", &bad[..bad.len() - 20]);
    let outcome = fixture.run(&["plan", "crawls", "--list"]);
    assert_eq!(outcome.status, Some(1));
    assert!(
        outcome.stderr.contains("bad.warc.gz is damaged"),
        "{}",
        outcome.stderr
    );
    for file in String::from_utf8(outcome.stdout).unwrap().lines() {
        fixture.ok(&["import", file]);
    }
    assert_as_one_import(&fixture, &[]);

    let rows = migrate(&fixture, &["--salvage"]);
    assert_eq!((rows.len(), &rows[0]["sites"]), (1, &json!(["c.example"])));
    assert_as_one_import(&fixture, &["--salvage"]);
}

#[test]
fn the_plans_options_hold_for_its_units_and_cannot_be_contradicted() {
    let fixture = with_two_sites(Warc::gzipped, "warc.gz");
    let flags = [
        "--label",
        "Old",
        "--exclude",
        r"\.js$",
        "--plain",
        "--meta",
        "a=b",
    ];
    let rows = migrate(&fixture, &flags);
    assert_as_one_import(&fixture, &flags);
    let refusal = |more: &[&str]| fixture.fails(&[&["import", unit(&rows[0])], more].concat());
    assert!(refusal(&["--exclude", "gif"]).contains("Give that to `simarc plan`"));
    assert!(refusal(&["--site", "b.example"]).contains("it is the unit of a.example"));
    let other = fixture.save(&Warc::new("2021-01-01").page("/", "<p>Other"));
    assert!(refusal(&[&other]).contains("not a source of the unit"));
}

#[test]
fn a_plan_adds_to_an_archive_and_can_take_one_as_a_source() {
    let fixture = with_two_sites(Warc::gzipped, "warc.gz");
    fixture.ok(&["import", "crawls/0.warc.gz"]);
    let rows = migrate(&fixture, &[]);
    assert!(rows.iter().all(|row| row["snapshots"] == 1));
    assert_as_one_import(&fixture, &[]);

    fs::remove_dir_all(fixture.path("crawls")).unwrap();
    fs::remove_dir_all(fixture.path("whole")).unwrap();
    fs::rename(fixture.path("archive"), fixture.path("crawls")).unwrap();
    assert_eq!(migrate(&fixture, &[]).len(), 2);
    assert_as_one_import(&fixture, &[]);
}

#[test]
fn a_folder_that_is_not_a_plans_is_left_alone() {
    let fixture = with_two_sites(Warc::gzipped, "warc.gz");
    fixture.write("mine/units/notes.txt", "Mine");
    assert!(
        fixture
            .fails(&["plan", "crawls", "--plan", "mine"])
            .contains("holds no plan")
    );
    assert_eq!(tree(&fixture.path("mine")).len(), 1);
}

#[test]
fn a_unit_waits_for_an_earlier_attempt_that_still_holds_its_site() {
    let fixture = with_two_sites(Warc::gzipped, "warc.gz");
    let rows = fixture.json(&["plan", "crawls"]);
    fixture.write("archive/a.example/.sim/lock", "");
    let lock = File::open(fixture.path("archive/a.example/.sim/lock")).unwrap();
    lock.lock().unwrap();
    let mut command = fixture.command(&["import", unit(&rows[0])]);
    let mut retry = (command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()).unwrap();
    let (mut stderr, mut note) = (BufReader::new(retry.stderr.take().unwrap()), String::new());
    stderr.read_line(&mut note).unwrap();
    assert!(note.contains("waiting for"), "{note}");
    drop(lock);
    assert!(retry.wait().unwrap().success());
}

/// A crawl of some of the sites, which share a few bodies and a host of assets. Any capture may be
/// a revisit, whether or not its original was ever crawled.
fn random_crawl(random: &mut Rng, month: u32) -> Warc {
    let mut crawl = Warc::new(&format!("2020-{month:02}-01"));
    let mut hosts = HOSTS;
    random.shuffle(&mut hosts);
    for host in &hosts[..random.usize(1..=hosts.len())] {
        let (asset, other) = (random.u8(..3), random.choice(HOSTS).unwrap());
        let page = format!(
            "<img src=//cdn.example/{asset}.gif><a href=sub/>On</a><img src=//{other}/logo>"
        );
        let sub = format!("<script src=//cdn.example/{}.js></script>", random.u8(..2));
        let files = [
            (format!("http://{host}/"), "text/html", page),
            (format!("http://{host}/sub/"), "text/html", sub),
            (
                format!("http://{host}/logo"),
                "",
                format!("GIF89a{}", random.u8(..3)),
            ),
            (
                format!("http://cdn.example/{asset}.gif"),
                "image/gif",
                format!("GIF89a{}", random.u8(..3)),
            ),
            (
                format!("http://cdn.example/{}.js", random.u8(..2)),
                "text/javascript",
                format!("f({month})"),
            ),
        ];
        for (url, media_type, body) in files {
            let tag = format!("\"{}\"", random.u8(..2));
            crawl = match random.u8(..8) {
                0 | 1 if month > 1 => crawl.revisit(&url, media_type, body),
                2 if month > 1 => crawl.response(&url, 304, &[("ETag", &tag)], b""),
                3 if month > 1 => {
                    let date = format!("2020-{:02}-01T10:00:00Z", random.u32(1..month));
                    let fields = [
                        ("WARC-Target-URI", &*url),
                        ("WARC-Profile", NOT_MODIFIED),
                        ("WARC-Refers-To-Date", &date),
                    ];
                    crawl.record("revisit", &fields, b"")
                }
                4 if random.bool() => crawl.error(&url, 404),
                _ => crawl.response(
                    &url,
                    200,
                    &[("Content-Type", media_type), ("ETag", &tag)],
                    body.as_bytes(),
                ),
            };
        }
        if random.u8(..4) == 0 {
            let twin = host
                .strip_prefix("www.")
                .map_or(format!("www.{host}"), str::to_owned);
            crawl = crawl.redirect(&format!("http://{twin}/"), 301, &format!("http://{host}/"));
        }
    }
    crawl
}

#[test]
fn random_migrations_with_every_unit_run_twice_at_once_equal_one_import() {
    for seed in 0..3 {
        println!("seed {seed}");
        let (fixture, mut random) = (Fixture::new(), Rng::with_seed(seed));
        for month in 1..=5 {
            let crawl = random_crawl(&mut random, month);
            fixture.write(&format!("crawls/{month}.warc.gz"), crawl.gzipped());
        }
        let rows = fixture.json(&["plan", "crawls", "--no-search"]);
        let start = |row| {
            fixture
                .command(&["import", unit(row), "--quiet"])
                .spawn()
                .unwrap()
        };
        for mut attempt in Vec::from_iter(rows.iter().chain(&rows).map(start)) {
            assert!(attempt.wait().unwrap().success());
        }
        assert_as_one_import(&fixture, &["--no-search"]);
    }
}

#[test]
fn the_scans_and_units_of_another_release_are_not_used() {
    let fixture = with_two_sites(Warc::gzipped, "warc.gz");
    let rows = fixture.json(&["plan", "crawls"]);
    let maker = env!("SIMARC_MAKER");
    for (name, content) in tree(&fixture.path("archive.plan")) {
        let name = format!("archive.plan/{name}");
        if name.ends_with(".scan") {
            fs::remove_file(fixture.path(&name)).unwrap();
            fixture.write(&name.replace(maker, "other"), "another layout");
        } else if name.ends_with(".unit") {
            let mut manifest: Value = serde_json::from_slice(&content).unwrap();
            manifest.as_object_mut().unwrap().remove("maker").unwrap();
            fixture.write(&name, manifest.to_string());
        }
    }
    let said = fixture.fails(&["import", unit(&rows[0])]);
    assert!(said.contains("another release") && said.contains("`simarc plan` again"));
    assert_eq!(fixture.json(&["plan", "crawls", "--unscanned"]).len(), 2);
    assert_eq!(migrate(&fixture, &[]), rows);
    assert_as_one_import(&fixture, &[]);
}
