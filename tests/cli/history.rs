//! Histories, moves, differences and links.

use serde_json::Value;

use crate::fixture::Fixture;
use crate::warc::Warc;

const DATES: [&str; 5] = [
    "2020-01-15",
    "2020-02-15",
    "2020-03-15",
    "2020-04-15",
    "2020-05-15",
];

/// P1 moves to P4 and on to P8, P5 is edited and moves to P7, and another P1 appears.
fn five_crawls() -> Fixture {
    let crawls: [&[(&str, &str)]; 5] = [
        &[("P1", "first"), ("P2", "two"), ("P3", "three")],
        &[
            ("P4", "first"),
            ("P2", "two"),
            ("P3", "three"),
            ("P5", "five"),
        ],
        &[("P4", "first"), ("P3", "three, edited"), ("P5", "five")],
        &[
            ("P4", "first"),
            ("P3", "three, again"),
            ("P5", "five, edited"),
            ("P6", "six"),
            ("P1", "another"),
        ],
        &[
            ("P8", "first"),
            ("P7", "five, edited"),
            ("P6", "six"),
            ("P1", "another"),
        ],
    ];
    let fixture = Fixture::new();
    for (date, pages) in DATES.iter().zip(crawls) {
        let crawl = pages.iter().fold(Warc::new(date), |crawl, (name, text)| {
            crawl.page(&format!("/{name}"), text)
        });
        fixture.import(&crawl, &["--complete"]);
    }
    fixture
}

/// Each row's values for `keys`, with URLs and dates cut short.
fn brief(rows: &[Value], keys: &[&str]) -> Vec<String> {
    let cell = |value: &Value| match value.as_str() {
        Some(text) => match DATES.iter().position(|date| text.starts_with(date)) {
            Some(crawl) => format!("T{crawl}"),
            None => text.replace("http://www.example.com/", ""),
        },
        None => value.to_string().replace("null", "-"),
    };
    rows.iter()
        .map(|row| {
            keys.iter()
                .map(|key| cell(&row[key]))
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
}

const LIFE: [&str; 4] = ["url", "published", "expired", "new_url"];

#[test]
fn the_log_has_a_row_for_each_version() {
    assert_eq!(
        brief(&five_crawls().json(&["history"]), &LIFE),
        [
            "P1 T0 T1 P4",
            "P2 T0 T2 -",
            "P3 T0 T2 -",
            "P4 T1 T4 P8",
            "P5 T1 T3 -",
            "P3 T2 T3 -",
            "P1 T3 - -",
            "P3 T3 T4 -",
            "P5 T3 T4 P7",
            "P6 T3 - -",
            "P7 T4 - -",
            "P8 T4 - -",
        ]
    );
}

#[test]
fn a_document_is_traced_through_its_moves_in_both_directions() {
    let fixture = five_crawls();
    let history = |name: &str| {
        brief(
            &fixture.json(&["history", &format!("www.example.com/{name}")]),
            &LIFE,
        )
    };
    assert_eq!(
        history("P1"),
        ["P1 T0 T1 P4", "P4 T1 T4 P8", "P1 T3 - -", "P8 T4 - -"]
    );
    assert_eq!(history("P8"), ["P1 T0 T1 P4", "P4 T1 T4 P8", "P8 T4 - -"]);
    assert!(
        fixture
            .fails(&["history", "www.example.com/P12"])
            .contains("never captured")
    );

    for (name, crawl, expected) in [
        ("P7", 2, "five"),
        ("P7", 0, ""),
        ("P8", 0, "first"),
        ("P8", 3, "first"),
        ("P1", 2, "first"),
        ("P1", 4, "another"),
        ("P5", 4, "five, edited"),
        ("P2", 3, ""),
        ("P12", 4, ""),
    ] {
        let url = format!("www.example.com/{name}");
        let outcome = fixture.run(&["cat", &url, "--at", DATES[crawl], "--follow-renames"]);
        assert_eq!(outcome.stdout, expected.as_bytes(), "{name} at T{crawl}");
        assert_eq!(outcome.status, Some(expected.is_empty().into()));
    }
    assert_eq!(fixture.cat("/P7", DATES[2]), None);
}

#[test]
fn a_permanent_redirect_is_a_move_and_an_ambiguous_copy_is_none() {
    let fixture = Fixture::new();
    let first = Warc::new(DATES[0])
        .page("/old", "Old")
        .page("/away", "Away")
        .page("/twin", "Same");
    fixture.import(&first, &[]);
    let second = Warc::new(DATES[1])
        .redirect("/old", 301, "/new")
        .redirect("/away", 302, "/new")
        .page("/new", "Rewritten")
        .error("/twin", 404)
        .page("/copy-1", "Same")
        .page("/copy-2", "Same");
    fixture.import(&second, &[]);
    assert_eq!(
        brief(
            &fixture.json(&["diff"]),
            &["change", "url", "new_url", "reason"]
        ),
        [
            "deleted away - redirected to new",
            "added copy-1 - -",
            "added copy-2 - -",
            "renamed old new -",
            "deleted twin - answered 404"
        ]
    );
}

#[test]
fn a_diff_spans_any_two_dates() {
    let fixture = five_crawls();
    let diff = |url: &[&str], from: usize, to: usize| {
        let rows =
            fixture.json(&[&["diff", "--from", DATES[from], "--to", DATES[to]], url].concat());
        brief(&rows, &["change", "url", "new_url", "text_changed"])
    };
    assert_eq!(
        diff(&[], 0, 4),
        [
            "renamed P1 P8 false",
            "added P1 - true",
            "deleted P2 - true",
            "deleted P3 - true",
            "added P6 - true",
            "added P7 - true"
        ]
    );
    assert_eq!(diff(&["www.example.com/P7"], 1, 4), ["renamed P5 P7 true"]);
    assert!(diff(&[], 2, 2).is_empty());
    let text = fixture.ok(&["diff", "www.example.com/P3", "--to", DATES[2]]);
    assert!(text.ends_with("-three\n+three, edited\n"), "{text}");
}

#[test]
fn markup_and_unconfirmed_crawls_are_told_apart_from_edits() {
    let fixture = Fixture::new();
    let crawl = |date, terms| {
        Warc::new(date)
            .page("/", "<a href=terms>Terms</a>")
            .page("/terms", terms)
    };
    fixture.import(&crawl(DATES[0], "<p>Terms"), &[]);
    fixture.import(&crawl(DATES[1], "<p>Terms"), &[]);
    fixture.import(
        &Warc::new(DATES[2]).page("/", "<a href=terms>Terms</a>"),
        &[],
    );
    fixture.import(&crawl(DATES[3], "<p class=new><b>Te</b>rms"), &[]);
    assert_eq!(
        brief(&fixture.json(&["diff"]), &["change", "url", "text_changed"]),
        ["changed terms false"]
    );
    let history = fixture.json(&["history", "www.example.com/terms"]);
    assert_eq!(
        brief(&history, &["published", "last_seen", "expired"]),
        ["T0 T1 T3", "T3 T3 -"]
    );
}

#[test]
fn links_are_those_of_the_date_and_pass_through_redirects() {
    let fixture = Fixture::new();
    let first = Warc::new(DATES[0])
        .page(
            "/",
            "<a href=legal#top>Our <b>terms</b></a><a href=lost>Lost</a>",
        )
        .redirect("/legal", 301, "/terms")
        .page("/terms", "<a href=/>Home</a><img src=logo.png>");
    fixture.import(&first, &[]);
    fixture.import(&Warc::new(DATES[1]).page("/", "Closed"), &[]);
    let links = |url, date| {
        brief(
            &fixture.json(&["links", url, "--at", date]),
            &["from", "to", "text"],
        )
    };
    assert_eq!(
        links("www.example.com/terms", DATES[0]),
        ["terms  Home", " legal Our terms"]
    );
    assert_eq!(links("www.example.com/lost", DATES[0]), [" lost Lost"]);
    assert!(links("www.example.com/terms", DATES[1]).is_empty());
}

#[test]
fn open_prints_an_address_pinned_to_the_date() {
    let fixture = five_crawls();
    let address = fixture.ok(&["open", "www.example.com/P4", "--at", "2020-03", "--print"]);
    assert!(address.starts_with("file:///"), "{address}");
    assert!(
        address.ends_with("/www.example.com/1581760800/P4.html?sim=1585699199\n"),
        "{address}"
    );
    assert!(
        fixture
            .ok(&["open", "--print"])
            .ends_with("/archive/index.html\n")
    );
    assert!(
        fixture
            .ok(&["open", "--at", "2020-01", "--print"])
            .ends_with("/1579082400/P1.html?sim=1580515199\n")
    );
}

#[test]
fn open_follows_the_redirect_of_a_home_page() {
    let fixture = Fixture::new();
    let crawl = Warc::new(DATES[0]).redirect("/", 302, "/en");
    fixture.import(&crawl.page("/en", "Welcome"), &[]);
    let address = fixture.ok(&["open", "--at", "2020", "--print"]);
    assert!(address.ends_with("/en.html?sim=1609459199\n"), "{address}");
}

#[test]
fn a_date_long_after_the_last_crawl_gets_a_note() {
    let fixture = Fixture::new();
    fixture.import(
        &Warc::new("2020-01-15").page("/", "<a href=/>Home</a>"),
        &[],
    );
    let other = Warc::new("2025-01-15");
    fixture.import(&other.page("http://other.example/", "Other"), &[]);
    let is_noted = |args: &[&str]| {
        let told = fixture.run(args);
        assert_eq!(told.status, Some(0), "{}", told.stderr);
        (told.stderr).contains("long after the last crawl of www.example.com")
    };
    let url = "www.example.com/";
    for (when, is_late) in [
        ("latest", false),
        ("2020", false),
        ("2020-02-14", false),
        ("2020-02-15", true),
        ("2030", true),
    ] {
        assert_eq!(is_noted(&["cat", url, "--at", when]), is_late, "{when}");
        assert_eq!(fixture.cat("/", when).unwrap(), "<a href=/>Home</a>");
    }
    assert!(!is_noted(&["cat", "other.example/", "--at", "2030"]));
    for command in [
        &["cat", url, "--answer"][..],
        &["locate", url],
        &["links", url],
        &["list"],
        &["export", "--to", "out"],
    ] {
        assert!(is_noted(&[command, &["--at", "2030"]].concat()));
    }
    assert!(is_noted(&["diff", "--from", "2020", "--to", "2030"]));
}
