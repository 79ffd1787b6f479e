//! Which files make one crawl, and what a repeated import of a folder does.

use crate::fixture::{Fixture, counts};
use crate::warc::{Warc, package};

/// The start of a crawl at this time of 15 January 2020, and its rest a minute later.
fn halves(hour: u8, minute: u8) -> [Warc; 2] {
    let at = |minute: u8| Warc::new(&format!("2020-01-15T{hour:02}:{minute:02}:00Z"));
    [
        at(minute)
            .page("/", "<a href=a></a><a href=b></a>")
            .page("/a", "A"),
        at(minute + 1).page("/b", &format!("B at {hour}:{minute}")),
    ]
}

/// The time of day and the counts of each snapshot that an import adds.
fn import(fixture: &Fixture, flags: &[&str]) -> Vec<String> {
    let reports = fixture.json(&[&["import", "crawls"], flags].concat());
    let summary = |own: &serde_json::Value| {
        format!(
            "{} {:?}",
            &own["date"].as_str().unwrap()[11..16],
            counts(own)
        )
    };
    reports.iter().map(summary).collect()
}

const TWO_CRAWLS: [&str; 2] = ["10:00 [3, 0, 0, 0]", "10:04 [0, 1, 2, 0]"];

#[test]
fn files_are_grouped_whatever_their_names_and_folders() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..6 {
        let mut names = ["z.warc.gz", "a/b c.WARC", "a/\u{e9}", "old/1.arc"];
        random.shuffle(&mut names);
        let fixture = Fixture::new();
        for (name, half) in names.iter().zip([halves(10, 0), halves(10, 4)].concat()) {
            fixture.write(&format!("crawls/{name}"), half.gzipped());
        }
        assert_eq!(import(&fixture, &["--dry-run"]), TWO_CRAWLS);
        let joined = import(&fixture, &["--dry-run", "--one-crawl"]);
        assert_eq!(joined, TWO_CRAWLS[..1]);
    }
}

#[test]
fn one_file_holds_two_crawls_with_or_without_a_warcinfo_between() {
    let all = [halves(10, 0), halves(10, 4)].concat();
    for skipped in [0, 1] {
        let fixture = Fixture::new();
        let records = all.iter().flat_map(|own| own.records()[skipped..].concat());
        let bytes = String::from_utf8(records.collect()).unwrap();
        // With no warcinfo, the silence must stand out from the gaps within a crawl.
        let bytes = bytes
            .replace("T10:01:", "T10:00:")
            .replace("T10:05:", "T10:04:");
        fixture.write("crawls/all.warc", bytes);
        assert_eq!(import(&fixture, &[]), TWO_CRAWLS);
        assert!(import(&fixture, &[]).is_empty());
    }
}

#[test]
fn a_file_that_grows_gives_only_its_new_crawls() {
    let (fixture, mut file) = (Fixture::new(), Vec::new());
    for (minute, expected) in [
        (0, TWO_CRAWLS[0]),
        (4, TWO_CRAWLS[1]),
        (8, "10:08 [0, 1, 2, 0]"),
    ] {
        file.extend(halves(10, minute).iter().flat_map(Warc::gzipped));
        fixture.write("crawls/all.warc.gz", &file);
        assert_eq!(import(&fixture, &[]), [expected]);
    }
}

#[test]
fn a_crawl_that_is_there_in_two_packings_is_one_snapshot() {
    let [start, rest] = halves(10, 0).map(|half| half.gzipped());
    let wacz = package(&[("archive/1.warc.gz", &start), ("archive/2.warc.gz", &rest)]);
    for comes_later in [false, true] {
        let fixture = Fixture::new();
        fixture.write("crawls/archive/1.warc.gz", &start);
        fixture.write("crawls/archive/2.warc.gz", &rest);
        let mut added = Vec::new();
        if comes_later {
            added = import(&fixture, &[]);
        }
        fixture.write("crawls/all.wacz", &wacz);
        added.extend(import(&fixture, &[]));
        assert_eq!(added, TWO_CRAWLS[..1]);
    }
}

#[test]
fn each_days_new_pages_keep_their_own_date() {
    let fixture = Fixture::new();
    for (day, minute) in [(15, 30), (16, 20), (17, 10)] {
        let crawl = Warc::new(&format!("2020-01-{day}T02:{minute}:00Z"));
        let crawl = crawl.page(&format!("/news/{day}"), "News");
        fixture.write(&format!("crawls/{day}.warc"), crawl.plain());
    }
    assert_eq!(import(&fixture, &[]).len(), 3);
    assert_eq!(fixture.cat("/news/17", "2020-01-16"), None);
}

#[test]
fn a_crawl_with_an_open_file_waits_whole_and_the_ones_before_go_in() {
    let fixture = Fixture::new();
    let names = ["1.warc.gz", "2.warc.gz", "3.warc.gz", "4.warc.gz.open"];
    for (name, half) in names.iter().zip([halves(10, 0), halves(10, 4)].concat()) {
        fixture.write(&format!("crawls/{name}"), half.gzipped());
    }
    assert_eq!(import(&fixture, &[]), TWO_CRAWLS[..1]);
    let notes = fixture.ok(&["import", "crawls"]);
    assert_eq!(notes.matches("still being written").count(), 2, "{notes}");
    let [open, closed] = ["crawls/4.warc.gz.open", "crawls/4.warc.gz"].map(|own| fixture.path(own));
    std::fs::rename(open, closed).unwrap();
    assert_eq!(import(&fixture, &[]), TWO_CRAWLS[1..]);
}

#[test]
fn an_imported_file_is_not_read_through_again() {
    let fixture = Fixture::new();
    let [crawl, _] = halves(10, 0);
    let mut file = crawl
        .file("/big", "text/plain", vec![b'x'; 4 << 20])
        .plain();
    fixture.write("crawls/a.warc", &file);
    assert_eq!(import(&fixture, &["--no-search"]).len(), 1);
    // Between the first two stretches by which the file is recognised.
    file[100 << 10] = b'y';
    fixture.write("crawls/a.warc", &file);
    assert!(import(&fixture, &[]).is_empty());
}

#[test]
fn a_folder_with_no_crawl_in_it_is_named_once() {
    let fixture = Fixture::new();
    fixture.write("crawls/2020/a.warc", halves(10, 0)[0].plain());
    for name in ["a.cdx", "site/index.html", "site/news/index.html"] {
        fixture.write(&format!("crawls/2020/{name}"), "text");
    }
    let notes = fixture.ok(&["import", "crawls"]);
    let notes = Vec::from_iter(notes.lines().filter(|line| line.contains("not imported")));
    assert_eq!(notes.len(), 2, "{notes:?}");
    assert!(notes[0].contains("a.cdx was not") && notes[1].contains("site was not"));
}
