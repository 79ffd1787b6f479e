//! Heritrix job folders.

use crate::fixture::{Fixture, counts};
use crate::warc::{Warc, absolute, gzip, sha1_label};

const HOME: &str = "<a href=a.html></a>";

/// A line of `crawl.log`. `from` is the hop from the home page, or `-` for a seed.
fn line(day: &str, status: i32, url: &str, from: &str, body: &[u8]) -> String {
    let (hop, via) = from
        .split_once(' ')
        .map_or((from, "-".into()), |(hop, via)| (hop, absolute(via)));
    let (url, size, digest) = (absolute(url), body.len(), sha1_label(body));
    format!(
        "2020-01-{day}T10:00:01.000Z {status:5} {size:10} {url} {hop} {via} text/html #001 202001{day}100000000+5 {digest} - -\n"
    )
}

fn launch(fixture: &Fixture, folder: &str, crawl: &Warc, log: &[String]) {
    fixture.write("job/crawler-beans.cxml", "<beans/>");
    fixture.write(
        &format!("job/{folder}/warcs/WEB-00000.warc.gz"),
        crawl.gzipped(),
    );
    fixture.write(&format!("job/{folder}/logs/crawl.log"), log.concat());
}

#[test]
fn each_launch_is_one_crawl_and_a_failed_fetch_is_no_deletion() {
    let fixture = Fixture::new();
    let first = Warc::new("2020-01-01").page("/", HOME).page("/a.html", "a");
    launch(
        &fixture,
        "20200101100000",
        &first,
        &[line("01", 200, "/", "-", b"")],
    );
    let log = [
        line("02", 200, "/", "-", b""),
        line("02", -2, "/a.html", "L /", b""),
    ];
    for folder in ["20200102100000", "latest"] {
        launch(
            &fixture,
            folder,
            &Warc::new("2020-01-02").page("/", HOME),
            &log,
        );
    }
    let reports = fixture.json(&["import", "job", "--complete"]);
    assert_eq!(
        Vec::from_iter(reports.iter().map(counts)),
        [[2, 0, 0, 0], [0, 0, 1, 0]]
    );
    assert_eq!(reports[1]["unconfirmed"], 1);
    assert!(fixture.json(&["import", "job"]).is_empty());
}

#[test]
fn the_seeds_of_a_heritrix_1_job_are_its_sites() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2020-01-01").page("/", "<a href=//b.org/></a><a href=//c.org/></a>");
    fixture.write(
        "job/arcs/x.warc.gz",
        crawl
            .page("http://b.org/", "b")
            .page("http://c.org/", "c")
            .page("http://d.org/", "d")
            .gzipped(),
    );
    fixture.write("job/logs/crawl.log", line("01", 200, "/", "-", b""));
    fixture.write(
        "job/seeds.txt",
        "\u{feff}b.org \r\n# c.org\r\n+http://(org,c,\rd.org\r\n\r\n",
    );
    let reports = fixture.json(&["import", "job"]);
    let mut sites = Vec::from_iter(
        reports
            .iter()
            .map(|report| report["site"].as_str().unwrap()),
    );
    sites.sort_unstable();
    assert_eq!(sites, ["b.org", "d.org", "www.example.com"]);
}

#[test]
fn a_launch_with_an_open_file_waits_whole() {
    let fixture = Fixture::new();
    launch(
        &fixture,
        "20200101100000",
        &Warc::new("2020-01-01").page("/", HOME),
        &[],
    );
    let rest = Warc::new("2020-01-01T13:00:00Z").page("/a.html", "a");
    fixture.write(
        "job/20200101100000/warcs/WEB-00001.warc.gz.open",
        rest.gzipped(),
    );
    assert!(fixture.json(&["import", "job"]).is_empty());
    let reports = fixture.json(&["import", "job", "--salvage"]);
    assert_eq!(Vec::from_iter(reports.iter().map(counts)), [[2, 0, 0, 0]]);
}

#[test]
fn a_file_that_heritrix_gave_up_on_is_refused_or_salvaged_with_its_launch() {
    let fixture = Fixture::new();
    launch(
        &fixture,
        "20200101100000",
        &Warc::new("2020-01-01").page("/", HOME),
        &[],
    );
    let rest = Warc::new("2020-01-01")
        .page("/a.html", "a")
        .page("/b.html", "b")
        .gzipped();
    fixture.write(
        "job/20200101100000/warcs/WEB-00001.warc.gz.invalid",
        &rest[..rest.len() - 90],
    );
    assert!(
        fixture
            .fails(&["import", "job"])
            .contains(".invalid is damaged at byte")
    );
    let reports = fixture.json(&["import", "job", "--salvage"]);
    assert_eq!(Vec::from_iter(reports.iter().map(counts)), [[2, 0, 0, 0]]);
}

#[test]
fn mirror_files_get_their_urls_and_statuses_from_the_log() {
    let fixture = Fixture::new();
    let packed = gzip(b"packed");
    let mut log = line("01", 200, "/overwritten.php?id=1", "L /", b"lost");
    for (status, url, from, name, body) in [
        (200, "/", "-", "index.html", HOME.as_bytes()),
        (200, "/list.php?id=1", "L /", "listid=1.php", b"one"),
        (404, "/a.html", "L /", "a.html", b"Not found"),
        (301, "/old", "L /", "old", b"Moved"),
        (200, "/new", "LR /old", "new1", &packed),
        (
            200,
            "/chunks",
            "L /",
            "chunks",
            b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n",
        ),
    ] {
        log += &line("01", status, url, from, body);
        fixture.write(
            &format!("job/20200101100000/mirror/www.example.com/{name}"),
            body,
        );
    }
    fixture.write("job/20200101100000/logs/crawl.log", log);
    assert!(fixture.ok(&["import", "job"]).contains("overwritten"));

    assert_eq!(fixture.json(&["list"])[0]["date"], "2020-01-01T10:00:00Z");
    assert_eq!(fixture.cat("/list.php?id=1", "2020").unwrap(), "one");
    assert_eq!(fixture.cat("/old", "2020").unwrap(), "packed");
    assert_eq!(fixture.cat("/chunks", "2020").unwrap(), "abc");
    assert_eq!(fixture.cat("/a.html", "2020"), None);
    assert_eq!(fixture.cat("/overwritten.php?id=1", "2020"), None);
    assert!(fixture.json(&["import", "job"]).is_empty());
}

#[test]
fn logs_with_no_content_are_refused_with_the_cure() {
    let fixture = Fixture::new();
    fixture.write("job/logs/crawl.log", line("01", 200, "/", "-", b"x"));
    assert!(
        fixture
            .fails(&["import", "job"])
            .contains("Copy them into it")
    );
}

#[test]
fn a_paused_launch_waits_though_its_files_are_closed() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2020-01-01").page("/", HOME);
    launch(&fixture, "20200101100000", &crawl, &[]);
    fixture.write("job/20200101100000/logs/crawl.log.lck", "");
    assert!(fixture.json(&["import", "job"]).is_empty());
    let salvaged = fixture.json(&["import", "job", "--salvage", "--dry-run"]);
    assert_eq!(salvaged[0]["coverage"], "partial");
    fixture.write("job/20200101100000/reports/crawl-report.txt", "");
    assert_eq!(fixture.json(&["import", "job"])[0]["coverage"], "linked");
}

#[test]
fn the_report_and_the_log_tell_how_a_launch_ended() {
    let (seed, quota) = (
        line("01", 200, "/", "-", b""),
        line("01", -5003, "/a.html", "L /", b""),
    );
    for (status, log, coverage) in [
        ("Finished", vec![seed.clone()], Some("linked")),
        (
            "Finished - Ended by operator",
            vec![seed.clone()],
            Some("partial"),
        ),
        (
            "Finished - Timelimit hit",
            vec![seed.clone()],
            Some("partial"),
        ),
        ("Finished", vec![seed.clone(), quota], Some("partial")),
        ("Paused - Active", vec![seed], None),
    ] {
        let fixture = Fixture::new();
        launch(
            &fixture,
            "20200101100000",
            &Warc::new("2020-01-01").page("/", HOME),
            &log,
        );
        let report = format!("crawl name: job\rcrawl status: {status}\r\nended: now\n");
        fixture.write("job/20200101100000/reports/crawl-report.txt", report);
        let reports = fixture.json(&["import", "job"]);
        assert_eq!(
            reports.first().and_then(|own| own["coverage"].as_str()),
            coverage,
            "{status}"
        );
    }
}

#[test]
fn a_killed_launch_goes_in_before_the_one_that_resumed_it() {
    let fixture = Fixture::new();
    let first = Warc::new("2020-01-01").page("/", HOME);
    launch(
        &fixture,
        "20200101100000",
        &first,
        &[line("01", 200, "/", "-", b"")],
    );
    fixture.write("job/20200101100000/logs/crawl.log.lck", "");
    fixture.write("job/20200101100000/warcs/WEB-00001.warc.gz.open", "");
    let rest = Warc::new("2020-01-02")
        .page("http://b.example/", "B")
        .page("/a.html", "a");
    launch(
        &fixture,
        "20200102100000",
        &rest,
        &[line("02", 200, "/a.html", "L /", b"")],
    );
    let reports = fixture.json(&["import", "job"]);
    let found = Vec::from_iter(reports.iter().map(|own| [&own["site"], &own["coverage"]]));
    assert_eq!(found, [["www.example.com", "partial"]; 2]);
    assert_eq!(fixture.cat("/", "2020").unwrap(), HOME);
}

#[test]
fn a_list_of_seeds_may_be_in_utf_16() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2020-01-01")
        .page("/", HOME)
        .page("http://b.example/x", "B");
    launch(
        &fixture,
        "20200101100000",
        &crawl,
        &[line("01", 200, "/", "-", b"")],
    );
    let seeds = "\u{feff}b.example/x\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    fixture.write("job/20200101100000/seeds.txt", Vec::from_iter(seeds));
    assert_eq!(fixture.json(&["import", "job"]).len(), 2);
}

#[test]
fn a_crawl_that_has_been_unfinished_for_days_is_refused() {
    let log = ["job/1/logs/crawl.log", "job/1/logs/crawl.log.lck"];
    for files in [
        &log[..],
        &["job/a.warc.open"],
        &["job/hts-in_progress.lock"],
    ] {
        let fixture = Fixture::new();
        files.iter().for_each(|name| fixture.write(name, ""));
        assert!(fixture.json(&["import", "job"]).is_empty());
        for name in files {
            let file = std::fs::File::options()
                .write(true)
                .open(fixture.path(name));
            let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30);
            file.unwrap().set_modified(long_ago).unwrap();
        }
        assert!(
            fixture.fails(&["import", "job"]).contains("over two days"),
            "{files:?}"
        );
    }
}
