//! The viewer's derived files, as far as they can be judged without a browser.

use std::fs::{self, File};
use std::time::SystemTime;

use regex::Regex;

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::Warc;

const DATES: [&str; 3] = ["2021-03-01", "2021-03-08", "2021-03-15"];
const SECOND_REPORT: &str = "_viewer/changes/1615197600.html";

pub fn read(fixture: &Fixture, file: &str) -> String {
    fs::read_to_string(fixture.in_site(file)).unwrap()
}

/// The text of some markup, with its edits as `[-removed]` and `[+added]`.
pub fn text_of(markup: &str) -> String {
    let marked = (markup.replace("<del>", "[-").replace("<ins>", "[+"))
        .replace("</del>", "]")
        .replace("</ins>", "]");
    let text = Regex::new("<[^>]*>").unwrap().replace_all(&marked, " ");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The name and text of each section of a report, in order.
pub fn sections(report: &str) -> Vec<(String, String)> {
    let section = Regex::new(r#"(?s)<section id="(\w+)">.*?<ul[^>]*>(.*?)</section>"#).unwrap();
    let found = section.captures_iter(report);
    found.map(|it| (it[1].into(), text_of(&it[2]))).collect()
}

fn names(sections: &[(String, String)]) -> Vec<&str> {
    sections.iter().map(|(name, _)| &**name).collect()
}

/// Twelve pages that end in `footer`, of which the first is the terms.
fn stamped(date: &str, terms: &str, footer: impl Fn(usize) -> String) -> Warc {
    (0..12).fold(Warc::new(date), |crawl, number| {
        let text = if number == 0 { terms } else { "Steady text." };
        let page = format!("<h1>Page {number}</h1><p>{text}<p>{}", footer(number));
        crawl.page(&format!("/{number}"), &page)
    })
}

#[test]
fn a_report_has_each_kind_of_change_in_its_place() {
    let fixture = Fixture::new();
    let first = Warc::new(DATES[0])
        .page("/", "<a href=flaky>Up</a>")
        .page("/terms", "<title>Terms</title>Return it within 30 days.")
        .page("/styled", "<p>Same words")
        .page("/offer", "Half price")
        .page("/jobs", "A baker")
        .page("/merged", "Soon part of the terms")
        .page("/flaky", "Mostly up")
        .file("/logo.png", "image/png", "red")
        .file("/form.doc", "application/msword", "one");
    fixture.import(&first, &[]);
    let second = Warc::new(DATES[1])
        .page("/", "<a href=flaky>Up</a>")
        .page("/terms", "<title>Terms</title>Return it within 14 days.")
        .page("/styled", "<p class=wide>Same words")
        .error("/offer", 404)
        .redirect("/jobs", 301, "/careers")
        .page("/careers", "A baker")
        .redirect("/merged", 301, "/terms")
        .error("/flaky", 503)
        .page("/news", "We are open")
        .file("/logo.png", "image/png", "green")
        .file("/form.doc", "application/msword", "two");
    fixture.import(&second, &[]);

    let report = read(&fixture, SECOND_REPORT);
    assert!(report.contains("2 pages were edited</b> between 1 and 8 March 2021."));
    let expected = [
        "edited: /form.doc Not all of the text could be compared: it is broken. It differs, but not in words that could be compared. Open both versions. \
         Before After Compare History \
         Terms /terms Return it within [-30][+14] days. Before After Compare History",
        "added: /news History",
        "deleted: /merged now redirects to http://www.example.com/terms History \
         /offer answered 404 History",
        "moved: /careers moved from /jobs Before Compare History",
        "images: /logo.png Before After Before After Compare History",
        "restyled: /styled Before Compare History",
        "doubted: /flaky answered 503 History",
    ];
    let line = |(name, text)| format!("{name}: {text}");
    let found: Vec<_> = sections(&report).into_iter().map(line).collect();
    assert_eq!(found, expected);
    for folder in ["1614592800", "1615197600"] {
        assert!(report.contains(&format!(r#"src="../../{folder}/logo.png""#)));
    }
    let timeline = text_of(&read(&fixture, "index.html"));
    let row = "8 March 2021 2 edited 1 new 2 gone 1 moved 1 image changed 1 in markup only \
               1 not confirmed /form.doc · Terms · /news and 4 more";
    assert!(timeline.contains(row), "{timeline}");
}

#[test]
fn a_stamp_is_folded_and_the_rule_suggested_for_it_works() {
    let fixture = Fixture::new();
    let built = |day: u8| move |_| format!("Built on March {day}, 2021.");
    fixture.import(&stamped(DATES[0], "The fee is 5 euros.", built(1)), &[]);
    let second = fixture.save(&stamped(DATES[1], "The fee is 6 euros.", built(8)));
    let said = fixture.ok(&["import", &second]);

    let sections = sections(&read(&fixture, SECOND_REPORT));
    assert_eq!(names(&sections), ["edited", "folds", "shared"]);
    assert!(sections[0].1.starts_with("/0 The fee is [-5][+6] euros. B"));
    assert_eq!(sections[0].1.matches("[-").count(), 1);
    let fold = "Built on March [-1,][+8,] 2021. On 12 pages";
    assert!(sections[1].1.starts_with(fold), "{}", sections[1].1);
    let timeline = text_of(&read(&fixture, "index.html"));
    assert!(timeline.contains("1 edited 11 in shared blocks only"));

    let (_, rest) = said.split_once("--ignore '").expect(&said);
    let rule = rest.split('\'').next().unwrap();
    let third = stamped(DATES[2], "The fee is 7 euros.", built(15));
    assert_eq!(fixture.import(&third, &["--ignore", rule])["changed"], 1);
}

#[test]
fn a_time_that_differs_from_page_to_page_is_folded_but_a_price_is_not() {
    let found = |footer: fn(usize, usize) -> String| {
        let fixture = Fixture::new();
        for (crawl, date) in DATES[..2].iter().enumerate() {
            fixture.import(&stamped(date, "Terms.", |page| footer(crawl, page)), &[]);
        }
        sections(&read(&fixture, SECOND_REPORT))
    };
    let times = found(|crawl, page| format!("Served at 1{crawl}:00:{page:02}"));
    assert_eq!(names(&times), ["folds", "shared"]);
    let prices = found(|crawl, page| format!("Costs {} euros", 100 * crawl + page));
    assert_eq!(names(&prices), ["edited"]);
}

#[test]
fn many_changes_to_markup_take_one_line_that_names_their_stamp() {
    let fixture = Fixture::new();
    for (date, version) in DATES.iter().zip(["1.9", "2.0"]) {
        let crawl = (0..50).fold(Warc::new(date), |crawl, number| {
            let page = format!("<p>Page {number}<meta name=generator content='Maker {version}'>");
            crawl.page(&format!("/{number}"), &page)
        });
        fixture.import(&crawl, &[]);
    }
    let report = text_of(&read(&fixture, SECOND_REPORT));
    assert!(report.contains("On 50 pages the code changed"), "{report}");
    assert!(report.contains("Maker [-1.9][+2.0]") && !report.contains("/49"));
    let list = sections(&read(&fixture, "_viewer/changes/1615197600-2.html"));
    assert_eq!(list[0].1.matches("Compare").count(), 50);
}

/// A site that needs several shards. One page says `text`.
fn large(date: &str, pages: usize, text: &str) -> Warc {
    (0..pages).fold(Warc::new(date), |crawl, number| {
        let url = format!("/{}/{number:03}", "section".repeat(12));
        crawl.page(&url, if number == 7 { text } else { "Steady" })
    })
}

#[test]
fn an_import_rewrites_only_the_derived_files_that_it_affects() {
    let fixture = Fixture::new();
    fixture.import(&large(DATES[0], 200, "One"), &["--no-search"]);
    let rewritten = |crawl: &Warc| {
        let viewer = fixture.in_site("_viewer");
        for name in tree(&viewer).keys() {
            let file = File::options().write(true).open(viewer.join(name));
            file.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        fixture.import(crawl, &["--no-search"]);
        let modified = |name: &String| fs::metadata(viewer.join(name)).unwrap().modified();
        let names = tree(&viewer).into_keys();
        (names.filter(|name| modified(name).unwrap() != SystemTime::UNIX_EPOCH)).collect::<Vec<_>>()
    };
    assert!(fixture.in_site("_viewer/urls/3.js").exists());
    assert_eq!(
        rewritten(&large(DATES[1], 200, "One")),
        ["changes/1615197600.html", "sim.js", "state.json"]
    );
    assert_eq!(
        rewritten(&large(DATES[2], 200, "Two")),
        [
            "changes/1615802400.html",
            "classes/1615802400.json",
            "sim.js",
            "state.json",
            "urls/1.html",
            "urls/1.js"
        ]
    );
}

#[test]
fn titles_fill_few_volumes_and_a_new_title_rewrites_only_its_own() {
    let fixture = Fixture::new();
    let crawl = |date, pages: usize, title: &str| {
        (0..pages).fold(Warc::new(date), |crawl, number| {
            let url = format!("/{}/{number:03}", "section".repeat(250));
            let title = if number == 7 { title } else { "Steady" };
            crawl.page(&url, &format!("<title>{title}</title>Page {number}"))
        })
    };
    let volumes = || {
        let files = tree(&fixture.in_site("_viewer/urls")).into_iter();
        Vec::from_iter(files.filter(|(name, _)| name.starts_with("titles-")))
    };
    fixture.import(&crawl(DATES[0], 400, "Refunds"), &["--no-search"]);
    assert_eq!(volumes().len(), 2);
    fixture.import(&crawl(DATES[1], 700, "Refunds"), &["--no-search"]);
    let before = volumes();
    fixture.import(&crawl(DATES[2], 700, "Promise"), &["--no-search"]);
    let changed = volumes().into_iter().filter(|it| !before.contains(it));
    let changed = Vec::from_iter(changed.map(|(name, _)| name));
    assert_eq!(changed, ["titles-1.html", "titles-1.js"]);

    let lists = [1, 2].map(|n| read(&fixture, &format!("_viewer/urls/titles-{n}.html")));
    assert!(text_of(&lists[0]).contains("/007 Also titled “Refunds”"));
    let link = Regex::new(r#"href="(\d+\.html)#(\w+)""#).unwrap();
    let lists = lists.concat();
    for found in link.captures_iter(&lists) {
        assert!(read(&fixture, &format!("_viewer/urls/{}", &found[1])).contains(&found[2]));
    }
    assert_eq!((before.len(), link.find_iter(&lists).count()), (4, 700));
}

#[test]
fn each_url_of_a_large_first_snapshot_is_in_the_shard_for_its_range() {
    let fixture = Fixture::new();
    fixture.import(&large(DATES[0], 4100, "One"), &["--no-search"]);
    let read = |name: &str| fs::read_to_string(fixture.in_site("_viewer").join(name)).unwrap();
    let state: serde_json::Value = serde_json::from_str(&read("state.json")).unwrap();
    let key = Regex::new(r#""(/section[^"]*)":"#).unwrap();
    let mut keys: Vec<String> = Vec::new();
    for range in state["shards"]["ranges"].as_array().unwrap() {
        let start = range["start"].as_str().unwrap();
        assert!(keys.last().is_none_or(|last| **last < *start));
        let script = read(&format!("urls/{}.js", range["number"]));
        for found in key.captures_iter(&script) {
            assert!(found[1] >= *start);
            keys.push(found[1].to_owned());
        }
    }
    assert_eq!(keys.len(), 4100);
}

#[test]
fn reindex_gives_the_same_files_and_no_link_breaks_when_the_list_is_divided() {
    let fixture = Fixture::new();
    for (date, pages) in DATES.iter().zip([10, 20, 200]) {
        fixture.import(&large(date, pages, date), &[]);
    }
    assert!(!fixture.in_site("_viewer/urls/1.js").exists());
    let imported = tree(&fixture.path("archive"));

    let link = Regex::new(r#" (?:href|src|action)="([^"?#:]+)["?#]"#).unwrap();
    let is_ours = |name: &&String| name.ends_with("index.html") || name.contains("_viewer/");
    let pages = (imported.keys().filter(is_ours)).filter(|name| name.ends_with(".html"));
    let mut links = 0;
    for name in pages {
        let page = fixture.path("archive").join(name);
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = &found[1];
            assert!(page.with_file_name(target).is_file(), "{name}: {target}");
            links += 1;
        }
    }
    assert!(links > 400, "{links}");

    fs::remove_dir_all(fixture.in_site("_viewer")).unwrap();
    fs::remove_file(fixture.in_site("index.html")).unwrap();
    fs::remove_file(fixture.path("archive/index.html")).unwrap();
    fixture.ok(&["reindex"]);
    assert_same_tree(&imported, &tree(&fixture.path("archive")));
}
