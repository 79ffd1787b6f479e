//! Running unattended: what reaches cron's mail and a monitor, and crawls that hit a limit.

use std::fs::{self, File};

use crate::fixture::Fixture;
use crate::warc::{Warc, package};

const PAGES: [&str; 4] = ["/terms", "/fees", "/staff", "/news"];

fn site(date: &str, page: impl Fn(Warc, &str) -> Warc) -> Warc {
    let menu = String::from_iter(PAGES.map(|url| format!("<a href={url}>{url}</a> ")));
    PAGES
        .into_iter()
        .fold(Warc::new(date).page("/", &menu), page)
}

fn sound(date: &str) -> Warc {
    site(date, |crawl, url| {
        crawl.page(url, &format!("All about {url}"))
    })
}

/// What `status` says is wrong, which its exit status must agree with.
fn problems(fixture: &Fixture, flags: &[&str]) -> String {
    let outcome = fixture.run(&[&["status", "--quiet"], flags].concat());
    assert_eq!(
        outcome.status,
        Some((!outcome.stdout.is_empty()).into()),
        "{outcome:?}"
    );
    String::from_utf8(outcome.stdout).unwrap()
}

#[test]
fn cron_hears_only_of_a_bad_night() {
    let fixture = Fixture::new();
    fixture.write("crawls/1.warc.gz", sound("2020-01-15").gzipped());
    fixture.ok(&["import", "crawls"]);
    fixture.write("crawls/2.warc.gz", sound("2020-02-15").gzipped());
    fixture.write("crawls/notes.txt", "text");
    fixture.write("crawls/9.warc.gz.open", sound("2020-09-15").gzipped());
    let told = fixture.run(&["import", "crawls", "--json"]);
    assert_eq!(
        (
            told.stdout.split(|&byte| byte == b'\n').count(),
            &*told.stderr
        ),
        (2, "")
    );
    let told = fixture.run(&["import", "crawls"]);
    let report = String::from_utf8(told.stdout).unwrap();
    for words in ["already imported", "notes.txt", "still being written"] {
        assert!(report.contains(words) && told.stderr.is_empty(), "{report}");
    }
    assert_eq!(problems(&fixture, &[]), "");

    let bad = site("2020-03-15", |crawl, url| crawl.error(url, 503));
    fixture.write("crawls/3.warc.gz", bad.gzipped());
    assert!(
        fixture
            .run(&["import", "crawls", "--quiet"])
            .stderr
            .contains("suspect")
    );
    assert!(problems(&fixture, &[]).contains("suspect"));
    assert!(problems(&fixture, &["--overdue", "2d"]).contains("no good crawl since 2020-02-15"));

    let today = chrono::Utc::now().format("%Y-%m-%d").to_string();
    fixture.import(&sound(&today), &[]);
    let rows = fixture.json(&["status", "--overdue", "2d"]);
    assert!(rows[0]["problem"].is_null() && rows[0]["last"].as_str().unwrap().starts_with(&today));
}

#[test]
fn status_tells_work_that_was_left_from_work_that_is_going_on() {
    let fixture = Fixture::new();
    fixture.import(&sound("2020-01-15"), &[]);
    let recording = |name| fixture.path("archive/.sim/recording").join(name);
    for (left, lock, words) in [
        (
            fixture.in_site(".sim/tmp/a"),
            fixture.in_site(".sim/lock"),
            "unfinished",
        ),
        (recording("1.warc"), recording("lock"), "recording"),
    ] {
        fs::create_dir_all(left.parent().unwrap()).unwrap();
        fs::write(left, "").unwrap();
        let lock = File::create(lock).unwrap();
        lock.lock().unwrap();
        assert!(!problems(&fixture, &[]).contains(words));
        lock.unlock().unwrap();
        assert!(problems(&fixture, &[]).contains(words));
    }
}

#[test]
fn status_goes_on_past_a_site_that_cannot_be_read() {
    let fixture = Fixture::new();
    let id = fixture.import(&sound("2020-01-15"), &[])["id"].to_string();
    fixture.import(&Warc::new("2020-01-15").page("http://z.org/", "Z"), &[]);
    let json = fs::read_to_string(fixture.in_site(&format!(".sim/{id}-snapshot.json"))).unwrap();
    let future = fixture.in_site(".sim/99999999999-snapshot.json");
    fs::write(&future, json.replace(&id, "99999999999")).unwrap();
    assert!(problems(&fixture, &[]).contains("in the future"));
    fs::write(&future, "{").unwrap();
    let said = String::from_utf8(fixture.run(&["status"]).stdout).unwrap();
    assert!(
        said.contains("cannot be read") && said.ends_with("  ok\n"),
        "{said}"
    );
}

#[test]
fn wget_is_believed_about_its_quota() {
    for (name, text, coverage) in [
        (
            "wget_arguments.txt",
            r#""--quiet" "--quota=100" "#,
            "partial",
        ),
        ("wget_arguments.txt", r#""-rQ" "0.1K" "#, "partial"),
        ("wget_arguments.txt", r#""-Q100k" "#, "linked"),
        ("wget_arguments.txt", r#""-Q1" "--quota" "inf" "#, "linked"),
        ("wget_arguments.txt", r#""--quota=0" "#, "linked"),
        (
            "wget.log",
            "FINISHED\nDownload quota of 100 EXCEEDED!\n",
            "partial",
        ),
        ("wget.log", "FINISHED\n", "linked"),
    ] {
        let uri = format!("metadata://gnu.org/software/wget/warc/{name}");
        let crawl =
            sound("2020-01-15").record("resource", &[("WARC-Target-URI", &uri)], text.as_bytes());
        assert_eq!(
            Fixture::new().import(&crawl, &[])["coverage"],
            coverage,
            "{text}"
        );
    }
}

#[test]
fn browsertrix_is_believed_about_the_limits_of_this_crawl() {
    let warc = sound("2020-01-15")
        .at("2020-01-15T12:00:00Z")
        .page("/last", "Last")
        .gzipped();
    for (day, rest, coverage) in [
        (
            15,
            r#""message":"Time threshold reached 61 > 60, stopping""#,
            "partial",
        ),
        (
            15,
            r#""message":"Crawl statistics","details":{"limit":{"max":5,"hit":true}}"#,
            "partial",
        ),
        (
            15,
            r#""message":"Crawl statistics","details":{"limit":{"max":9,"hit":false}}"#,
            "linked",
        ),
        (
            10,
            r#""message":"Time threshold reached 61 > 60, stopping""#,
            "linked",
        ),
    ] {
        let log = format!("{{\"timestamp\":\"2020-01-{day}T12:00:01.500Z\",{rest}}}\n");
        let members = [
            ("archive/a.warc.gz", &warc[..]),
            ("logs/a.log", log.as_bytes()),
        ];
        let fixture = Fixture::new();
        fixture.write("a.wacz", package(&members));
        (members.iter())
            .for_each(|(name, bytes)| fixture.write(&format!("collection/{name}"), bytes));
        for source in ["a.wacz", "collection"] {
            let rows = fixture.json(&["import", source, "--dry-run"]);
            assert_eq!(rows.last().unwrap()["coverage"], coverage, "{source} {log}");
        }
    }
}

#[test]
fn no_crawl_of_the_example_is_suspect() {
    let rows = Fixture::new().json(&[
        "import",
        concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/example"),
    ]);
    assert_eq!(
        rows.iter().filter(|row| row["suspect"].is_null()).count(),
        5
    );
}

#[test]
fn an_alert_follows_its_page_through_edits_a_move_and_its_deletion() {
    let night = |month: u32, url: &str, days: Option<u32>| {
        let crawl = site(&format!("2020-0{month}-15"), |crawl, own| match own {
            "/terms" if url != own => crawl.redirect(own, 301, url),
            "/terms" => crawl,
            _ => crawl.page(own, &format!("All about {own} in month {month}")),
        });
        match days {
            Some(days) => crawl.page(
                url,
                &format!("<script>nonce={month}</script><p>Cancel within {days} days."),
            ),
            None => crawl.error(url, 404),
        }
    };
    let fixture = Fixture::new();
    fixture.import(&night(1, "/terms", Some(30)), &[]);
    fixture.ok(&["settings", "alert=/terms$"]);
    for (crawl, words) in [
        (night(2, "/terms", Some(30)), ""),
        (night(3, "/terms", Some(14)), "within [-30-]{+14+} days"),
        (night(4, "/rules", Some(14)), "/terms moved to"),
        (night(5, "/rules", Some(7)), "within [-14-]{+7+} days"),
        (night(6, "/rules", None), "/rules was deleted"),
    ] {
        let told = fixture.run(&["import", "--quiet", &fixture.save(&crawl)]);
        let alerts = told.stderr.matches("alert:").count();
        assert_eq!(
            (told.status, alerts),
            (Some(0), (!words.is_empty()).into()),
            "{told:?}"
        );
        assert!(told.stderr.contains(words), "{told:?}");
    }
    assert_eq!(
        fixture
            .run(&["import", "archive", "--archive", "rebuilt"])
            .stderr,
        ""
    );
}
