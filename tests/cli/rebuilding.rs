//! Archives as sources: merging, adding older crawls, removal by order, and bare archives.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;
use serde_json::Value;

use crate::fixture::{Fixture, assert_same_tree, counts, tree};
use crate::warc::{SITE, Warc};

const URLS: [&str; 7] = [
    "/",
    "/index.html",
    "/a",
    "/b",
    "/c?n=1",
    "/i.png",
    "http://cdn.example.net/j.png",
];

/// Pages come, go, fail, lose their links, and answer twice with different bodies.
fn random_crawl(month: usize, random: &mut Rng) -> Warc {
    let mut crawl = Warc::new(&format!("2020-0{month}-15"));
    for url in URLS {
        for _ in 0..random
            .choice([0, 1, 1, 1, 2])
            .unwrap()
            .max(usize::from(url == "/"))
        {
            let [a, b] = [(); 2].map(|()| random.choice(URLS).unwrap());
            crawl = match random.u8(..12) {
                0 if url != "/" => crawl.error(url, 404),
                1 if url != "/" => crawl.error(url, 503),
                2 if url != "/" => crawl.redirect(url, 301, a),
                3 if url != "/" => crawl.revisit(url, "text/html", "never seen"),
                4 => crawl.response_with(url, 200, &[], b"<p>cut", &[("WARC-Truncated", "time")]),
                _ if url.ends_with(".png") => crawl.file(url, "image/png", [random.u8(..3)]),
                5..=7 => crawl.page(url, &format!("<p>same, built at {}", random.u8(..2))),
                _ => crawl.page(url, &format!("<a href='{a}'></a><img src='{b}'>")),
            };
        }
    }
    crawl
}

/// The record of an archive, but for the files that name seals.
fn record(fixture: &Fixture, archive: &str) -> BTreeMap<String, Vec<u8>> {
    let mut files = tree(&fixture.path(&format!("{archive}/{SITE}")));
    files.retain(|name, _| {
        let is_sealed = name.ends_with("-snapshot.json") || name.ends_with("-sha256.txt");
        name.starts_with('1') || (name.starts_with(".sim/1") && !is_sealed)
    });
    files
}

fn snapshots(fixture: &Fixture, archive: &str) -> Vec<Value> {
    let files = tree(&fixture.path(&format!("{archive}/{SITE}/.sim")));
    let own = files
        .iter()
        .filter(|(name, _)| name.ends_with("-snapshot.json"));
    own.map(|(_, json)| serde_json::from_slice(json).unwrap())
        .collect()
}

#[test]
fn a_rebuild_gives_the_same_files_logs_and_originals() {
    for seed in 0..4 {
        let (fixture, mut random) = (Fixture::new(), Rng::with_seed(seed));
        let crawls =
            Vec::from_iter((1..=6).map(|month| fixture.save(&random_crawl(month, &mut random))));
        let mut import = vec![
            "import",
            "--archive",
            "old",
            "--no-search",
            "--site",
            SITE,
            "--ignore",
            r"built at \d",
        ];
        import.extend(crawls.iter().map(String::as_str));
        fixture.ok(&import);
        fixture.ok(&["import", "old"]);

        assert_same_tree(&record(&fixture, "old"), &record(&fixture, "archive"));
        for (old, mut new) in snapshots(&fixture, "old")
            .into_iter()
            .zip(snapshots(&fixture, "archive"))
        {
            new.as_object_mut()
                .unwrap()
                .remove("carried_seals")
                .unwrap();
            new["previous_seal"] = old["previous_seal"].clone();
            assert_eq!(old, new, "seed {seed}");
        }
    }
}

#[test]
fn older_crawls_go_in_by_date_among_the_snapshots() {
    let fixture = Fixture::new();
    let crawl = |month, text| Warc::new(&format!("2020-0{month}-15")).page("/", text);
    let report = fixture.import(
        &crawl(2, "a"),
        &[
            "--archive",
            "old",
            "--label",
            "Before",
            "--meta",
            "case=7",
            "--plain",
        ],
    );
    fixture.import(&crawl(4, "a"), &["--archive", "old"]);
    fixture.write("finds/1.warc", crawl(1, "first").plain());
    fixture.write("finds/3.warc", crawl(3, "b").plain());
    fixture.write("finds/again.warc.gz", crawl(4, "a").gzipped());
    let old = tree(&fixture.path("old"));
    assert_eq!(
        fixture
            .json(&["import", "finds", "old", "--label", "Found"])
            .len(),
        4
    );

    let texts =
        ["2020-01", "2020-02", "2020-03", "2020-04"].map(|month| fixture.cat("/", month).unwrap());
    assert_eq!(texts, ["first", "a", "b", "a"]);
    let new = snapshots(&fixture, "archive");
    assert_eq!(
        Vec::from_iter(new.iter().map(|own| own["label"].as_str())),
        [Some("Found"), Some("Before"), Some("Found"), None]
    );
    assert_eq!(
        (&new[1]["carried_seals"][0]["seal"], &new[1]["meta"]["case"]),
        (&report["seal"], &"7".into())
    );
    assert!(new.iter().all(|own| own["settings"]["plain"] == true));
    assert!(fixture.json(&["import", "finds", "old"]).is_empty());
    assert_same_tree(&old, &tree(&fixture.path("old")));
}

#[test]
fn two_archives_of_a_site_merge_and_a_later_revisit_finds_a_losing_body() {
    let fixture = Fixture::new();
    fixture.import(
        &Warc::new("2020-01-15").page("/", "lost").page("/", "1"),
        &["--archive", "a"],
    );
    fixture.import(&Warc::new("2020-02-15").page("/", "2"), &["--archive", "b"]);
    fixture.import(&Warc::new("2020-03-15").page("/", "3"), &["--archive", "a"]);
    assert_eq!(
        fixture.json(&["import", "a", &format!("b/{SITE}")]).len(),
        3
    );
    fixture.import(
        &Warc::new("2020-04-15").revisit("/", "text/html", "lost"),
        &[],
    );
    let texts =
        ["2020-01", "2020-02", "2020-03", "2020-04"].map(|month| fixture.cat("/", month).unwrap());
    assert_eq!(texts, ["1", "2", "3", "lost"]);
}

#[test]
fn an_exclusion_removes_every_version_and_changes_no_other_verdict() {
    let fixture = Fixture::new();
    let private = "libel <a href=/doubted></a><a href=/gone></a>";
    let first = Warc::new("2020-01-15")
        .page("/", "<a href=doubted></a>")
        .page("/private", private);
    fixture.import(
        &first.page("/doubted", "d").page("/gone", "g"),
        &["--archive", "old"],
    );
    let second = Warc::new("2020-02-15")
        .page("/", "No links")
        .page("/private", "libel <a href=/doubted></a>");
    fixture.import(&second, &["--archive", "old"]);
    fixture.ok(&["import", "old", "--exclude", "/private"]);

    assert_eq!(fixture.cat("/private", "2020-01"), None);
    let has_libel = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains("libel");
    assert!(!tree(&fixture.path("archive")).values().any(has_libel));
    assert_eq!(fixture.cat("/doubted", "2020-02").unwrap(), "d");
    assert_eq!(fixture.cat("/gone", "2020-02"), None);

    fixture.write(
        "find.warc",
        Warc::new("2019-01-15")
            .page("/", "")
            .page("/private", "libel")
            .plain(),
    );
    fixture.ok(&["import", "archive", "find.warc", "--archive", "newer"]);
    assert_eq!(
        fixture
            .run(&[
                "cat",
                &format!("{SITE}/private"),
                "--at",
                "2019",
                "--archive",
                "newer"
            ])
            .status,
        Some(1)
    );
}

#[test]
fn an_altered_record_and_a_copy_without_its_metadata_are_refused() {
    let fixture = Fixture::new();
    fixture.import(
        &Warc::new("2020-01-15")
            .page("/", "")
            .file("/a.txt", "text/plain", "10"),
        &[],
    );
    let rebuild = || fixture.fails(&["import", "archive", "--archive", "new"]);
    fs::write(fixture.in_site("1579082400/a.txt"), "99").unwrap();
    assert!(rebuild().contains("a.txt is damaged"));

    let log = fixture.in_site(".sim/1579082400-changes.jsonl");
    fs::write(
        &log,
        fs::read_to_string(&log).unwrap().replace("a.txt", "b.txt"),
    )
    .unwrap();
    assert!(rebuild().contains("not those that were sealed"));

    fs::remove_dir_all(fixture.in_site(".sim")).unwrap();
    fs::remove_dir_all(fixture.path("archive/.sim")).unwrap();
    assert!(rebuild().contains("lacks its hidden .sim folder"));
}

/// SIM's worked example, as another tool would write it.
fn write_bare(fixture: &Fixture, [first, second, third]: [&str; 3], lists: &str, deletions: &str) {
    let write =
        |path: String, content: &str| fixture.write(&format!("bare/{SITE}/{path}"), content);
    write(
        format!("{first}/index.html"),
        "<img src=\"images/img.jpg\">",
    );
    write(format!("{first}/images/img.jpg"), "image");
    let page = format!("<img src=\"../{first}/images/img.jpg\"><a href=\"files/info.pdf\"></a>");
    write(format!("{second}/index.html"), &page);
    write(format!("{second}/files/info.pdf"), "%PDF-");
    write(format!("{third}/index.html"), "nothing");
    fixture.write(&format!("bare/{lists}/{third}-deletions.txt"), deletions);
}

#[test]
fn a_bare_archive_keeps_its_dates_links_and_deletions() {
    let in_site = format!("{SITE}/.sim");
    let from_windows = format!("\u{feff}{SITE}\\images\\img.jpg\r\n\r\n./files/\r\n");
    for (lists, deletions) in [
        (&*in_site, "images/img.jpg\nfiles/info.pdf\n"),
        (".sim", &from_windows),
    ] {
        let fixture = Fixture::new();
        write_bare(
            &fixture,
            ["1420106400", "1422784800", "1455710339"],
            lists,
            deletions,
        );
        let reports = fixture.json(&["import", "bare"]);

        assert_eq!(
            Vec::from_iter(reports.iter().map(counts)),
            [[3, 0, 0, 0], [1, 2, 1, 0], [0, 2, 0, 2]]
        );
        let page = "<img src=\"images/img.jpg\"><a href=\"files/info.pdf\"></a>";
        assert_eq!(fixture.cat("/", "2015-02").unwrap(), page);
        assert!(
            fixture
                .stored("/", "2015-02")
                .contains("\"../1420106400/images/img.jpg\"")
        );
        let list = fs::read_to_string(fixture.in_site(".sim/1455710339-deletions.txt")).unwrap();
        assert_eq!(list, "files/info.pdf\nimages/img.jpg\n");
    }
}

#[test]
fn hashes_are_ordered_by_their_files_unless_the_links_say_otherwise() {
    let ids = ["fedcba9", "abcdef0", "0a1b2c3"];
    for (ages, is_sound) in [([1, 2, 3], true), ([2, 1, 3], false)] {
        let fixture = Fixture::new();
        write_bare(&fixture, ids, ".sim", "images/img.jpg");
        for (id, age) in ids.into_iter().zip(ages) {
            let folder = fixture.path(&format!("bare/{SITE}/{id}"));
            for name in tree(&folder).keys() {
                let file = fs::File::options()
                    .write(true)
                    .open(folder.join(name))
                    .unwrap();
                file.set_modified(UNIX_EPOCH + Duration::from_secs(1_000_000_000 + 10 * age))
                    .unwrap();
            }
        }
        let import = ["import", "bare", "--date", "2015"];
        if is_sound {
            fixture.ok(&import);
            assert_eq!(fixture.cat("/", "2015").unwrap(), "nothing");
        } else {
            assert!(fixture.fails(&import).contains("links into fedcba9"));
        }
    }
}

#[test]
fn ids_that_are_no_times_need_a_date_and_become_labels() {
    let fixture = Fixture::new();
    write_bare(&fixture, ["2", "9", "10"], ".sim", "images/img.jpg");
    assert!(fixture.fails(&["import", "bare"]).contains("--date"));
    fixture.ok(&["import", "bare", "--date", "2015"]);
    let labels = Vec::from_iter(
        snapshots(&fixture, "archive")
            .iter()
            .map(|own| own["label"].clone()),
    );
    assert_eq!(labels, ["2", "9", "10"]);
    assert_eq!(fixture.cat("/", "2015").unwrap(), "nothing");
}

#[test]
fn a_deletion_list_may_be_in_utf_16() {
    let fixture = Fixture::new();
    fixture.write("old/www.example.com/1420106400/index.html", "Home");
    fixture.write("old/www.example.com/1420106400/café.html", "Menu");
    fixture.write("old/www.example.com/1422784800/index.html", "Closed");
    let list = "\u{feff}café.html\r\n"
        .encode_utf16()
        .flat_map(u16::to_be_bytes);
    fixture.write(
        "old/www.example.com/.sim/1422784800-deletions.txt",
        Vec::from_iter(list),
    );
    assert_eq!(fixture.json(&["import", "old"])[1]["deleted"], 1);
}
