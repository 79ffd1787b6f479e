//! Crawls that did not get the site, and real upheavals that must not be taken for them.

use serde_json::Value;

use crate::fixture::Fixture;
use crate::warc::Warc;

const TOPICS: [&str; 12] = [
    "terms", "fees", "staff", "news", "contact", "jobs", "press", "events", "forms", "maps",
    "help", "about",
];
const HTML: [(&str, &str); 1] = [("Content-Type", "text/html")];
const CHECK: &str =
    "<title>One moment</title><p>Verifying you are human.<script src=/c.js></script>";

fn themed(title: &str, text: &str, topics: &[&str]) -> String {
    let menu = String::from_iter(
        topics
            .iter()
            .map(|topic| format!("<a href=/{topic}>{topic}</a> ")),
    );
    format!(
        "<title>{title}</title><nav>{menu}</nav><p>{text}</p><footer>Town hall, open on weekdays</footer>"
    )
}

fn home(date: &str, topics: &[&str]) -> Warc {
    Warc::new(date).page(
        "/",
        &themed("Town", "Welcome to the town and its services", topics),
    )
}

fn with_pages(crawl: Warc, topics: &[&str], menu: &[&str]) -> Warc {
    topics.iter().fold(crawl, |crawl, topic| {
        crawl.page(
            &format!("/{topic}"),
            &themed(topic, &format!("All about our {topic}"), menu),
        )
    })
}

fn whole(date: &str) -> Warc {
    with_pages(home(date, &TOPICS), &TOPICS, &TOPICS)
}

/// The site, but for its first `count` topics, which `spoil` answers.
fn spoiled(count: usize, spoil: impl Fn(Warc, &str) -> Warc) -> Warc {
    let crawl = with_pages(home(NIGHT, &TOPICS), &TOPICS[count..], &TOPICS);
    (TOPICS[..count].iter()).fold(crawl, |crawl, topic| spoil(crawl, &format!("/{topic}")))
}

const NIGHT: &str = "2020-02-15";

/// Each with words that its reason must have.
fn bad_nights() -> Vec<(&'static str, Warc)> {
    let night = || Warc::new(NIGHT);
    let waf = [HTML[0], ("x-amzn-waf-action", "challenge")];
    let parked = "<title>example.com</title><p>This domain may be for sale. <a href=//broker.example/>Ask</a>";
    let sorry = |url: &str| {
        themed(
            "Sorry",
            &format!("Nothing at {url} just now. Ref 7{}", url.len()),
            &TOPICS,
        )
    };
    vec![
        ("bot checks", night().page("/", CHECK)),
        (
            "bot checks",
            night().response("/", 202, &waf, b"<script></script>"),
        ),
        (
            "bot checks",
            spoiled(6, |crawl, url| {
                crawl.response(url, 403, &HTML, CHECK.as_bytes())
            }),
        ),
        ("nothing of the site", night().page("/", parked)),
        (
            "one place",
            with_pages(night().redirect("/", 302, "/help"), &["help"], &[]),
        ),
        (
            "nothing of the site",
            night().page("/", "<title>Town</title><p>Permission denied</p><footer>Town hall, open on weekdays</footer>"),
        ),
        ("errors", night().file("/", "application/x-httpd-php", "<?php run();")),
        ("errors", night().error("/", 503)),
        ("errors", night().error("/", 404)),
        ("errors", night().page("/", "")),
        ("errors", spoiled(12, |crawl, url| crawl.error(url, 404))),
        ("errors", spoiled(5, |crawl, url| crawl.error(url, 500))),
        (
            "one place",
            night()
                .redirect("/", 302, "/suspended.cgi")
                .page("/suspended.cgi", "Account suspended"),
        ),
        (
            "one place",
            spoiled(6, |crawl, url| {
                crawl.redirect(url, 302, &format!("/login?next={url}"))
            })
            .page("/login", "Sign in"),
        ),
        (
            "same page",
            spoiled(6, |crawl, url| crawl.page(url, &sorry(url))),
        ),
        (
            "same page",
            TOPICS
                .iter()
                .fold(night().page("/", "Back soon"), |crawl, topic| {
                    crawl.page(&format!("/{topic}"), "Back soon")
                }),
        ),
    ]
}

fn history(fixture: &Fixture, archive: &str) -> Vec<Value> {
    fixture.json(&["history", "--archive", archive])
}

fn suspicion(crawl: &Warc, flags: &[&str]) -> Value {
    let fixture = Fixture::new();
    fixture.import(&whole("2020-01-15"), &["--no-search"]);
    fixture.import(crawl, flags)["suspect"].clone()
}

#[test]
fn the_history_with_a_bad_night_equals_the_history_without_it() {
    let (first, last) = (
        whole("2020-01-15"),
        whole("2020-03-15").page("/terms", "New terms"),
    );
    let without = Fixture::new();
    without.ok(&[
        "import",
        &without.save(&first),
        &without.save(&last),
        "--no-search",
    ]);
    for (index, (words, night)) in bad_nights().into_iter().enumerate() {
        let fixture = Fixture::new();
        let [first, night, last] = [&first, &night, &last].map(|crawl| fixture.save(crawl));
        let told = fixture.run(&["import", &first, &night, &last, "--quiet", "--no-search"]);
        assert!(
            told.status == Some(0) && told.stderr.contains(words),
            "{index}: {}",
            told.stderr
        );
        let suspect = Vec::from_iter(
            fixture
                .json(&["list"])
                .iter()
                .map(|row| !row["suspect"].is_null()),
        );
        assert_eq!(suspect, [false, true, false], "{index}");
        assert_eq!(
            history(&fixture, "archive"),
            history(&without, "archive"),
            "{index}"
        );
    }
}

#[test]
fn a_bad_night_stays_suspect_when_it_is_repeated_rebuilt_or_exported() {
    let fixture = Fixture::new();
    fixture.import(&whole("2020-01-15"), &[]);
    for date in [NIGHT, "2020-02-16", "2020-02-17"] {
        let night = Warc::new(date)
            .redirect("/", 302, "/down")
            .page("/down", "Closed for works");
        assert!(fixture.import(&night, &[])["suspect"].is_string());
    }
    fixture.ok(&["export", "--to", "all.warc"]);
    for (source, archive) in [("archive", "rebuilt"), ("all.warc", "imported")] {
        let rows = fixture.json(&["import", source, "--archive", archive]);
        assert_eq!(
            rows.iter().filter(|row| row["suspect"].is_string()).count(),
            3
        );
        assert_eq!(history(&fixture, archive), history(&fixture, "archive"));
        assert_eq!(
            fixture.ok(&[
                "cat",
                "www.example.com/down",
                "--answer",
                "--archive",
                archive
            ]),
            "Closed for works"
        );
    }
    assert!(
        fixture
            .fails(&["cat", "www.example.com/down"])
            .contains("suspect")
    );
    assert!(
        fixture
            .run(&["cat", "www.example.com/terms"])
            .stderr
            .contains("suspect")
    );
    fixture.ok(&["verify"]);
}

#[test]
fn real_upheavals_are_believed() {
    let few = &TOPICS[..1];
    let cleared = || with_pages(home(NIGHT, few), few, few);
    let relaunch = (0..8).fold(
        Warc::new(NIGHT).page("/", "<a href=/n0>A fresh start</a>"),
        |crawl, n| {
            crawl.page(
                &format!("/n{n}"),
                &format!("<a href=/n{}>{}</a>", n + 1, TOPICS[n].to_uppercase()),
            )
        },
    );
    let shell = "<div id=app></div><script src=/app.js></script>";
    let application =
        Warc::new(NIGHT)
            .page("/", shell)
            .file("/app.js", "text/javascript", "go();".repeat(9000));
    let gone = |crawl: Warc, topic: &&str| crawl.error(&format!("/{topic}"), 404);
    let merged = |crawl: Warc, topic: &&str| crawl.redirect(&format!("/{topic}"), 301, "/");
    let moved = |crawl: Warc, url: &str| {
        crawl
            .redirect(url, 301, &format!("/en{url}"))
            .page(&format!("/en{url}"), url)
    };
    let crawls = [
        cleared(),
        TOPICS[1..].iter().fold(cleared(), gone),
        TOPICS[1..].iter().fold(cleared(), merged),
        relaunch,
        TOPICS.iter().fold(application, |crawl, topic| {
            crawl.page(&format!("/{topic}"), shell)
        }),
        spoiled(12, moved),
        spoiled(2, |crawl, url| crawl.error(url, 404)),
        spoiled(1, |crawl, url| {
            crawl.page(
                url,
                &themed(
                    "Help",
                    &"If it says: Checking your browser, wait. ".repeat(30),
                    &TOPICS,
                ),
            )
        }),
    ];
    for (index, crawl) in crawls.iter().enumerate() {
        assert_eq!(suspicion(crawl, &[]), Value::Null, "{index}");
    }
}

#[test]
fn a_bot_check_on_one_page_is_a_failed_fetch_of_that_page() {
    let fixture = Fixture::new();
    fixture.import(&whole("2020-01-15"), &[]);
    for date in [NIGHT, "2020-03-15"] {
        let crawl = with_pages(home(date, &TOPICS), &TOPICS[1..], &TOPICS).page("/terms", CHECK);
        let report = fixture.import(&crawl, &[]);
        assert_eq!(
            (&report["suspect"], &report["unconfirmed"]),
            (&Value::Null, &1.into())
        );
        assert_eq!(
            fixture.ok(&["cat", "www.example.com/terms", "--answer"]),
            CHECK
        );
    }
    assert!(fixture.cat("/terms", "2020").unwrap().contains("our terms"));
    fixture.ok(&["import", "archive", "--archive", "rebuilt"]);
    let rebuilt = fixture.run(&["cat", "www.example.com/terms", "--archive", "rebuilt"]);
    assert!(rebuilt.stderr.contains("bot check"), "{}", rebuilt.stderr);
}

#[test]
fn the_archivist_can_trust_a_suspect_crawl_at_once_or_afterwards() {
    let relaunch = Warc::new(NIGHT).page("/", "We have merged with the county");
    assert_eq!(suspicion(&relaunch, &["--trust"]), Value::Null);
    let fixture = Fixture::new();
    fixture.import(&whole("2020-01-15"), &[]);
    let name = fixture.save(&relaunch);
    assert!(fixture.json(&["import", &name])[0]["suspect"].is_string());
    assert_eq!(
        fixture.json(&["import", &name, "--trust"])[0]["deleted"],
        12
    );
    assert!(fixture.json(&["import", &name, "--trust"]).is_empty());
}

#[test]
fn a_crawl_that_was_cut_short_is_partial_and_deletes_nothing() {
    let fixture = Fixture::new();
    let first = whole("2020-01-15").page("/terms", "<a href=/old>Old</a>");
    fixture.import(&first.page("/old", "Old"), &[]);
    let report = fixture.import(
        &with_pages(home(NIGHT, &TOPICS), &TOPICS[..2], &TOPICS),
        &[],
    );
    assert_eq!(report["coverage"], "partial");
    assert_eq!(
        (&report["suspect"], &report["deleted"]),
        (&Value::Null, &0.into())
    );
    assert_eq!(fixture.import(&whole("2020-03-15"), &[])["deleted"], 1);
}

#[test]
fn an_exclusion_is_never_a_deletion() {
    let fixture = Fixture::new();
    fixture.import(&whole("2020-01-15"), &[]);
    let report = fixture.import(&whole(NIGHT), &["--exclude", "/staff", "--complete"]);
    assert_eq!(report["deleted"], 0);
    assert!(
        fixture
            .run(&["cat", "www.example.com/staff"])
            .stderr
            .contains("excluded")
    );
}

#[test]
fn an_exclusion_may_be_typed_as_a_browser_shows_the_address() {
    let fixture = Fixture::new();
    let crawl = whole("2020-01-15").page("/caf%C3%A9", "Private");
    fixture.import(&crawl, &["--exclude", "/café"]);
    assert_eq!(fixture.cat("/caf%C3%A9", "2020"), None);
    assert!(fixture.cat("/staff", "2020").is_some());
}

#[test]
fn an_error_page_that_names_each_page_is_one_page_and_a_new_footer_is_not() {
    let night = |date, text: &dyn Fn(usize) -> String| {
        (0..TOPICS.len()).fold(home(date, &TOPICS), |crawl, index| {
            let topic = TOPICS[index];
            crawl.page(&format!("/{topic}"), &themed(topic, &text(index), &TOPICS))
        })
    };
    let own = |index| "word ".repeat(index + 1);
    let missing = |index: usize| format!("[{}] does not exist yet", TOPICS[index].to_uppercase());
    let fixture = Fixture::new();
    fixture.import(&night("2020-01-15", &own), &[]);
    assert!(fixture.import(&night(NIGHT, &missing), &[])["suspect"].is_string());
    let footed = night("2020-03-15", &|index| own(index) + "<p>Closed in summer");
    assert!(fixture.import(&footed, &[])["suspect"].is_null());
}
