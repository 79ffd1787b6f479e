//! How crawls that are continuous, overlap or are misdated become snapshots.

use serde_json::Value;
use sha2::{Digest, Sha256};
use simarc::Time;

use crate::fixture::{Fixture, noted};
use crate::warc::Warc;

/// So many minutes after the start of 2021.
pub fn minute(minutes: i64) -> String {
    let time = Time::from_unix(1_609_459_200 + 60 * minutes);
    time.unwrap().to_string()
}

fn column<'a>(rows: &'a [Value], key: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[key].as_str().unwrap()).collect()
}

/// The home page at these minutes, with these bodies.
fn watched(captures: &[(i64, &str)]) -> Warc {
    let first = Warc::new(&minute(captures[0].0));
    (captures.iter()).fold(first, |warc, (at, body)| {
        warc.at(&minute(*at)).page("/", body)
    })
}

/// A crawl of `/`, ten pages and last `/terms`, one every `pace` minutes.
fn paced(start: i64, pace: i64, terms: &str) -> Warc {
    let home = String::from_iter((1..=10).map(|n| format!("<a href=/{n}></a>")));
    let crawl = Warc::new(&minute(start)).page("/", &(home + "<a href=/terms>Terms</a>"));
    let at = |crawl: Warc, n: i64| crawl.at(&minute(start + n * pace));
    let crawl = (1..=10).fold(crawl, |crawl, n| {
        at(crawl, n).page(&format!("/{n}"), "Page")
    });
    at(crawl, 11).page("/terms", terms)
}

#[test]
fn a_continuous_capture_is_cut_where_its_text_changes() {
    let fixture = Fixture::new();
    let crawl = watched(&[
        (0, "<p id=a>One"),
        (8, "<p id=b>One"),
        (16, "<p id=c>One"),
        (24, "<p>Two"),
        (32, "<p>Two"),
        (40, "<p id=a>One"),
    ]);
    let name = fixture.save(&crawl);
    let rows = fixture.json(&["import", &name]);
    assert_eq!(column(&rows, "date"), [0, 24, 40].map(minute));
    assert_eq!(column(&rows, "coverage"), ["partial", "partial", "linked"]);
    assert_eq!(fixture.cat("/", &minute(20)).unwrap(), "<p id=b>One");
    assert_eq!(fixture.cat("/", &minute(30)).unwrap(), "<p>Two");
    assert!(fixture.json(&["import", &name]).is_empty());
    let rebuilt = fixture.json(&["import", "archive", "--archive", "rebuilt"]);
    assert_eq!(column(&rebuilt, "date"), column(&rows, "date"));
}

#[test]
fn captures_within_ten_minutes_are_one_version_and_the_loss_is_counted() {
    let fixture = Fixture::new();
    let report = fixture.import(&watched(&[(0, "One"), (1, "Two")]), &[]);
    assert_eq!(
        noted(&report, "captured again"),
        ["http://www.example.com/"]
    );
    assert_eq!(fixture.cat("/", "2021").unwrap(), "Two");
}

#[test]
fn ignored_text_a_given_date_and_one_crawl_make_no_cut() {
    let crawl = watched(&[(0, "At 1"), (9, "At 2"), (18, "At 3")]);
    for flags in [
        &["--ignore", r"\d"][..],
        &["--date", "2020"],
        &["--one-crawl"],
    ] {
        Fixture::new().import(&crawl, flags);
    }
}

#[test]
fn the_last_piece_deletes_what_the_whole_crawl_lacks_and_no_more() {
    let fixture = Fixture::new();
    let old = Warc::new("2020-01-15").page("/", "<a href=/a></a><a href=/b></a>");
    fixture.import(&old.page("/a", "A").page("/b", "B"), &[]);
    let crawl = watched(&[(0, "One")]).page("/a", "A");
    let crawl = crawl.at(&minute(8)).page("/c", "C");
    let name = fixture.save(&crawl.at(&minute(16)).page("/", "Two"));
    assert_eq!(fixture.json(&["import", &name]).len(), 2);
    assert_eq!(fixture.cat("/a", "2021").unwrap(), "A");
    assert_eq!(fixture.cat("/b", "2021"), None);
}

#[test]
fn an_import_that_stopped_between_pieces_goes_on_with_the_next() {
    let fixture = Fixture::new();
    let versions = [(0, "One"), (15, "Two"), (30, "Three")];
    let name = fixture.save(&watched(&versions).at(&minute(30)).page("/a", "A"));
    let whole = fixture.json(&["import", &name]);
    for row in &whole[1..] {
        std::fs::remove_dir_all(fixture.in_site(&row["id"].to_string())).unwrap();
        for file in std::fs::read_dir(fixture.in_site(".sim"))
            .unwrap()
            .flatten()
        {
            if file
                .file_name()
                .to_string_lossy()
                .starts_with(&row["id"].to_string())
            {
                std::fs::remove_file(file.path()).unwrap();
            }
        }
    }
    fixture.ok(&["reindex"]);
    let resumed = fixture.json(&["import", &name]);
    assert_eq!(column(&resumed, "seal"), column(&whole[1..], "seal"));
}

#[test]
fn a_quick_crawl_inside_a_slow_one_does_not_reverse_history() {
    let (slow, quick) = (paced(0, 9, "Newer"), paced(30, 0, "Older"));
    let is_right = |fixture: &Fixture| {
        assert_eq!(fixture.cat("/terms", &minute(60)).unwrap(), "Older");
        assert_eq!(fixture.cat("/terms", "2021").unwrap(), "Newer");
    };
    let together = Fixture::new();
    together.ok(&["import", &together.save(&slow), &together.save(&quick)]);
    is_right(&together);

    // Whichever comes second cannot be appended, and has to be inserted.
    for (first, second) in [(&slow, &quick), (&quick, &slow)] {
        let fixture = Fixture::new();
        fixture.import(first, &[]);
        let second = fixture.save(second);
        assert!(fixture.fails(&["import", &second]).contains("--insert"));
        fixture.ok(&["import", "--insert", &second]);
        is_right(&fixture);
    }
}

#[test]
fn an_older_capture_never_replaces_a_newer() {
    let fixture = Fixture::new();
    fixture.import(&paced(0, 0, "Old"), &[]);
    fixture.import(&paced(10_000, 9, "New"), &[]);
    let report = fixture.import(&paced(10_030, 0, "Old"), &[]);
    assert_eq!(
        noted(&report, "older than"),
        ["http://www.example.com/terms"]
    );
    assert_eq!(fixture.cat("/terms", "2021").unwrap(), "New");
    assert_eq!(fixture.cat("/terms", &minute(10_060)).unwrap(), "Old");
}

#[test]
fn a_date_in_the_future_is_refused_and_shuts_nothing_out() {
    let fixture = Fixture::new();
    let [future, present] =
        ["2999-01-01", "2021-01-15"].map(|date| fixture.save(&Warc::new(date).page("/", date)));
    assert!(
        fixture
            .fails(&["import", &future])
            .contains("in the future")
    );
    let given = fixture.run(&["import", &present, "--date", "2999"]);
    assert!(given.status != Some(0) && given.stderr.contains("in the future"));
    fixture.fails(&["import", &future, &present]);
    fixture.ok(&["import", &future, "--date", "2021-02"]);
    let dates = ["2021-01-15T10:00:00Z", "2021-02-01T00:00:00Z"];
    assert_eq!(column(&fixture.json(&["list"]), "date"), dates);
}

#[test]
fn an_older_file_is_refused_and_later_crawls_go_in_even_if_it_is_damaged() {
    let fixture = Fixture::new();
    let crawl = |date: &str| Warc::new(date).page("/", date).page("/a", date);
    fixture.import(&crawl("2021-03-15"), &[]);
    let whole = crawl("2021-01-15").plain();
    fixture.write("crawls/damaged.warc", &whole[..whole.len() - 8]);
    fixture.write("crawls/older.warc", crawl("2021-02-15").plain());
    fixture.write("crawls/newer.warc", crawl("2021-04-15").plain());
    fixture.fails(&["import", "crawls"]);
    assert_eq!(fixture.json(&["list"]).len(), 2);
    assert_eq!(fixture.cat("/", "2021").unwrap(), "2021-04-15");
}

/// The home page once a minute for `minutes`, each time followed by what `more` adds.
fn every_minute(minutes: i64, more: impl Fn(Warc, i64) -> Warc) -> Warc {
    (0..minutes).fold(Warc::new(&minute(0)), |warc, n| {
        more(warc.at(&minute(n)).page("/", "<p>Home"), n)
    })
}

#[test]
fn another_hosts_page_in_a_continuous_capture_keeps_its_versions() {
    let (fixture, url) = (Fixture::new(), "http://other.example/terms");
    let crawl = every_minute(36, |warc, n| warc.page(url, &format!("<p>{}", n / 12)));
    fixture.ok(&["import", &fixture.save(&crawl)]);
    for n in 0..3 {
        assert_eq!(
            fixture.cat(url, &minute(12 * n + 5)),
            Some(format!("<p>{n}"))
        );
    }
}

#[test]
fn another_hosts_file_makes_a_cut_once_a_day() {
    let (fixture, url) = (Fixture::new(), "http://cdn.example/map.png");
    let crawl = every_minute(1500, |warc, n| match n % 60 {
        0 => warc.file(url, "image/png", n.to_string()),
        _ => warc,
    });
    let crawl = crawl.at(&minute(1500)).file(url, "image/png", "Next day");
    let rows = fixture.json(&["import", &fixture.save(&crawl)]);
    assert_eq!(column(&rows, "date"), [0, 1500].map(minute));
}

#[test]
fn a_page_that_becomes_a_file_and_a_page_again_has_three_versions() {
    let fixture = Fixture::new();
    let crawl = every_minute(36, |warc, n| match n / 12 {
        0 => warc.page("/report", "<p>Soon"),
        1 => warc.file("/report", "application/pdf", "%PDF-1.4"),
        _ => warc.page("/report", "<p>Withdrawn"),
    });
    fixture.ok(&["import", &fixture.save(&crawl)]);
    let shown = [5, 17, 29].map(|n| fixture.cat("/report", &minute(n)).unwrap());
    assert_eq!(shown, ["<p>Soon", "%PDF-1.4", "<p>Withdrawn"]);
}

#[test]
fn a_file_that_format_1_took_uncut_may_go_on_growing() {
    let fixture = Fixture::new();
    let grow_to = |minutes| {
        let crawl = every_minute(minutes, |warc, n| {
            warc.page("/a", &format!("<p>{}", n / 12))
        });
        fixture.write("live.warc", crawl.plain());
    };
    grow_to(20);
    let first = fixture.json(&["import", "live.warc", "--one-crawl"]);
    let in_record = |end: &str| fixture.in_site(&format!(".sim/{}-{end}", first[0]["id"]));
    let [snapshot, manifest] = ["snapshot.json", "sha256.txt"].map(in_record);
    let new = std::fs::read_to_string(&snapshot).unwrap();
    let old = new.replace("\"format\": 2", "\"format\": 1");
    let [before, after] = [&new, &old].map(|text| {
        String::from_iter(
            Sha256::digest(text)
                .iter()
                .map(|byte| format!("{byte:02x}")),
        )
    });
    let digests = std::fs::read_to_string(&manifest).unwrap();
    for (path, text) in [
        (snapshot, old),
        (manifest, digests.replace(&before, &after)),
    ] {
        std::fs::remove_file(&path).unwrap();
        std::fs::write(path, text).unwrap();
    }
    fixture.ok(&["reindex"]);
    for (minutes, last) in [(40, "<p>3"), (60, "<p>4")] {
        grow_to(minutes);
        fixture.ok(&["import", "live.warc"]);
        assert_eq!(fixture.cat("/a", "2021").unwrap(), last);
    }
    assert_eq!(fixture.cat("/a", &minute(30)).unwrap(), "<p>2");
}
