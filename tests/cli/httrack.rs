//! HTTrack projects, written here as HTTrack writes them.

use std::fs;

use flate2::Crc;

use crate::fixture::{Fixture, counts, tree};
use crate::warc::Warc;

const HOME: &str =
    "<html><head></head><img src=a.gif><a href='list.php?id=1'></a><a href=b.html></a></html>";
const HOST: &str = "bob:hunter2@www.example.com";

/// One run, launched on a day of March 2020 at 02:00 in a zone nine hours ahead of UTC.
struct Run {
    day: u8,
    zip: Vec<u8>,
    rows: String,
    errors: String,
    files: Vec<(String, String)>,
}

impl Run {
    fn new(day: u8) -> Self {
        let (zip, rows, errors, files) = Default::default();
        Self {
            day,
            zip,
            rows,
            errors,
            files,
        }
    }

    fn site(day: u8) -> Self {
        (Self::new(day).answer("/", 200, "index.html", HOME))
            .answer("/a.gif", 200, "a.gif", "GIF89a")
            .answer(
                "/list.php?id=1",
                200,
                "list681a.html",
                "<html><head></head>one</html>",
            )
    }

    fn answer(mut self, path: &str, status: u16, saved: &str, body: &str) -> Self {
        let is_page = saved.ends_with(".html");
        let media_type = mime_guess::from_path(saved)
            .first_raw()
            .unwrap_or("image/gif");
        let (url, size, saved) = (
            format!("http://{HOST}{path}"),
            body.len(),
            format!("www.example.com/{saved}"),
        );
        self.rows += &format!(
            "02:00:01\t{size}/{size}\t---M--\t{status}\tadded ('')\t{media_type}\tetag:x\t{url}\t/home/bob/{saved}\t(from )\n"
        );
        let mark = format!(
            "\n<!-- Mirrored from www.example.com{path} by HTTrack Website Copier/3.x [XR&CO'2014], \
             {} 17:00:02 GMT -->\n<head>",
            chrono::NaiveDate::from_ymd_opt(2020, 3, u32::from(self.day) - 1)
                .unwrap()
                .format("%a, %d %b %Y")
        );
        let altered = body
            .replace("list.php", "list681a.html")
            .replace("<head>", &mark);
        self.files.push((
            saved.clone(),
            if status == 200 {
                altered
            } else {
                body.to_owned()
            },
        ));
        if body.is_empty() {
            return self;
        }
        let fields = format!(
            "HTTP/1.1 {status} \r\nX-In-Cache: {}\r\nX-StatusCode: {status}\r\nX-Size: {size}\r\n\
             Content-Type: {media_type}\r\nX-Addr: {HOST}\r\nX-Save: {saved}\r\n",
            u8::from(is_page)
        );
        let (cached, mut crc) = (if is_page { body } else { "" }, Crc::new());
        crc.update(cached.as_bytes());
        self.zip.extend(b"PK\x03\x04\x14\0\0\0\0\0\0\0\0\0");
        self.zip.extend(
            [crc.sum(), crc.amount(), crc.amount()]
                .map(u32::to_le_bytes)
                .concat(),
        );
        self.zip.extend(
            [url.len() as u16, fields.len() as u16]
                .map(u16::to_le_bytes)
                .concat(),
        );
        self.zip.extend([&url, &fields, cached].concat().bytes());
        self
    }

    fn failure(mut self, path: &str) -> Self {
        self.errors += &format!(
            "02:00:09\tError: \t\"Timeout\" (-2) after 2 retries at link {HOST}{path} (from {HOST}/)\n"
        );
        self
    }

    fn save(self, fixture: &Fixture) {
        let launch = format!(
            "HTTrack3.49-4 launched on Day, {:02} Mar 2020 02:00:00 at http://{HOST}/\n",
            self.day
        );
        fixture.write("project/hts-log.txt", launch + &self.errors);
        fixture.write("project/hts-cache/new.txt", self.rows);
        fixture.write(
            "project/hts-cache/new.zip",
            [&self.zip[..], b"PK\x05\x06"].concat(),
        );
        fixture.write("project/cookies.txt", "session hunter2");
        for (name, content) in self.files {
            fixture.write(&format!("project/{name}"), content);
        }
    }
}

#[test]
fn the_archive_has_what_the_server_sent_under_its_own_urls_and_in_utc() {
    let fixture = Fixture::new();
    let run = Run::site(2).answer("/b.html", 404, "b.html", "<head>Not found");
    run.answer("/empty.gif", 200, "empty.gif", "")
        .save(&fixture);
    let report = &fixture.json(&["import", "project"])[0];

    assert_eq!(report["date"], "2020-03-01T17:00:00Z");
    assert_eq!(counts(report), [4, 0, 0, 0]);
    assert_eq!(fixture.cat("/", "2020").unwrap(), HOME);
    assert_eq!(fixture.cat("/a.gif", "2020").unwrap(), "GIF89a");
    assert_eq!(fixture.cat("/empty.gif", "2020").unwrap(), "");
    assert_eq!(fixture.cat("/list681a.html", "2020"), None);
    assert_eq!(fixture.cat("/b.html", "2020"), None);
    for (name, bytes) in tree(&fixture.path("archive")) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(
            !text.contains("hunter2") && !text.contains("/home/bob"),
            "{name}"
        );
    }
}

#[test]
fn each_update_of_a_folder_is_one_snapshot_and_a_failed_fetch_is_no_deletion() {
    let fixture = Fixture::new();
    Run::site(2)
        .answer("/b.html", 200, "b.html", "b")
        .save(&fixture);
    fixture.ok(&["import", "project"]);
    assert!(fixture.json(&["import", "project"]).is_empty());

    Run::site(3).failure("/b.html").save(&fixture);
    let report = &fixture.json(&["import", "project", "--complete"])[0];
    assert_eq!(counts(report), [0, 0, 3, 0]);
    assert_eq!(report["unconfirmed"], 1);
}

#[test]
fn another_crawler_of_the_same_site_shows_no_change() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2020-01-01").file("/", "text/html", HOME);
    fixture.import(&crawl.file("/a.gif", "image/gif", "GIF89a"), &[]);
    Run::site(2).save(&fixture);
    assert_eq!(
        counts(&fixture.json(&["import", "project"])[0]),
        [1, 0, 2, 0]
    );
}

#[test]
fn a_run_that_gave_up_at_a_limit_is_partial() {
    for (errors, coverage) in [
        (
            "02:00:09\tError: \tMore than 2 seconds passed.. giving up\n",
            "partial",
        ),
        (
            "02:00:09\tError: \tMore than 300 bytes have been transferred.. giving up\n",
            "partial",
        ),
        ("", "linked"),
    ] {
        let (fixture, mut run) = (Fixture::new(), Run::site(2));
        run.errors += errors;
        run.save(&fixture);
        assert_eq!(
            fixture.json(&["import", "project"])[0]["coverage"],
            coverage
        );
    }
}

#[test]
fn a_killed_run_waits_for_salvage_and_its_half_fetched_files_stay_out() {
    let fixture = Fixture::new();
    Run::site(2).save(&fixture);
    let zip = fs::read(fixture.path("project/hts-cache/new.zip")).unwrap();
    fixture.write("project/hts-cache/new.zip", &zip[..zip.len() - 4]);
    fixture.write("project/www.example.com/big.pdf", "%PDF half");
    assert!(
        fixture
            .fails(&["import", "project"])
            .contains(&format!("new.zip is damaged at byte {}", zip.len() - 4))
    );

    fixture.write("project/hts-in_progress.lock", "");
    assert!(fixture.ok(&["import", "project"]).contains("still running"));
    assert!(tree(&fixture.path("archive")).is_empty());

    let report = &fixture.json(&["import", "project", "--salvage"])[0];
    assert_eq!(
        (counts(report), &report["coverage"]),
        ([3, 0, 0, 0], &"partial".into())
    );
}

#[test]
fn a_file_that_is_not_as_the_cache_says_is_marked_or_missing() {
    let fixture = Fixture::new();
    Run::site(2)
        .answer("/x.gif", 200, "../../secret.gif", "secret")
        .save(&fixture);
    fixture.write("project/www.example.com/a.gif", "GIF89a, retouched");
    let report = fixture.ok(&["import", "project"]);
    assert!(
        report.contains("not the size") && report.contains("missing from the mirror"),
        "{report}"
    );
    let shown = fixture.run(&["cat", "www.example.com/a.gif"]);
    assert_eq!(shown.stdout, b"GIF89a, retouched");
    assert!(
        shown.stderr.contains("altered since the crawl"),
        "{shown:?}"
    );
    assert_eq!(fixture.cat("/x.gif", "2020"), None);
}

#[test]
fn with_no_cache_the_pages_tell_their_urls_and_date() {
    let fixture = Fixture::new();
    Run::site(2)
        .answer("/b.html", 404, "b.html", "<head>Not found")
        .save(&fixture);
    let outcome = fixture.run(&["import", "project/www.example.com"]);
    assert!(
        outcome.stderr.contains("has no hts-cache/new.zip"),
        "{}",
        outcome.stderr
    );

    assert_eq!(fixture.json(&["list"])[0]["date"], "2020-03-01T17:00:02Z");
    assert_eq!(
        fixture.cat("/list.php?id=1", "2020").unwrap(),
        "<html><head></head>one</html>"
    );
    assert_eq!(fixture.cat("/b.html", "2020"), None);
    let target = fixture.locate("/list.php?id=1", "2020");
    assert!(
        fixture
            .stored("/", "2020")
            .contains(target.rsplit('/').next().unwrap())
    );
}

#[test]
fn the_folder_above_the_projects_is_no_project() {
    let fixture = Fixture::new();
    Run::site(2).save(&fixture);
    for name in ["index.html", "backblue.gif", "fade.gif"] {
        fixture.write(&format!("My Web Sites/{name}"), "HTTrack's own");
    }
    let project = fixture.path("My Web Sites/www.example.com");
    fs::rename(fixture.path("project"), project).unwrap();
    let reports = fixture.json(&["import", "My Web Sites"]);
    assert_eq!(Vec::from_iter(reports.iter().map(counts)), [[3, 0, 0, 0]]);
    assert_eq!(fixture.cat("/", "2020").unwrap(), HOME);
}

#[test]
fn altered_line_ends_make_no_version_and_displace_no_sound_copy() {
    let fixture = Fixture::new();
    // The day, what the site sent, what is on disk, what is then shown, and the count of changes.
    for (day, sent, on_disk, shown, changed) in [
        (2, "a\n", "a\r\n", "a\r\n", 0),
        (3, "a\n", "a\n", "a\n", 0),
        (4, "a\n", "a\r\n", "a\n", 0),
        (5, "longer\n", "longer\r\n", "longer\r\n", 1),
    ] {
        Run::site(day)
            .answer("/a.txt", 200, "a.txt", sent)
            .save(&fixture);
        fixture.write("project/www.example.com/a.txt", on_disk);
        assert_eq!(
            fixture.json(&["import", "project"])[0]["changed"],
            changed,
            "{day}"
        );
        assert_eq!(fixture.cat("/a.txt", "2020").unwrap(), shown);
    }
    fixture.ok(&["verify"]);
    fixture.ok(&["export", "--to", "all.warc.gz"]);
    for source in ["archive", "all.warc.gz"] {
        let reports = fixture.json(&["import", source, "--archive", &format!("from-{source}")]);
        assert_eq!(
            Vec::from_iter(reports.iter().map(|own| &own["changed"])),
            [0, 0, 0, 1],
            "{source}"
        );
    }
}

#[test]
fn httracks_own_warc_files_give_every_run_once() {
    let fixture = Fixture::new();
    let run = |date| Warc::new(date).record("warcinfo", &[], b"software: HTTrack/3.49-23\r\n");
    let old = run("2020-02-01").page("/", "February");
    fixture.write("project/httrack-20200201100000.warc.gz", old.gzipped());
    let new = (run("2020-03-01T17:00:01Z").page("/", HOME)).response("/a.gif", 304, &[], b"");
    fixture.write("project/httrack-20200301170001.warc.gz", new.gzipped());
    Run::site(2).save(&fixture);
    assert_eq!(fixture.json(&["import", "project"]).len(), 2);
    assert_eq!(fixture.cat("/", "2020-02").unwrap(), "February");
    assert_eq!(fixture.cat("/a.gif", "2020-03").unwrap(), "GIF89a");
    assert!(fixture.json(&["import", "project"]).is_empty());
}
