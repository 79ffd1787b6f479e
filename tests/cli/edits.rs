//! The class of each change, and that every command and page gives the same.

use std::fs;

use serde_json::Value;

use crate::fixture::Fixture;
use crate::viewer::{read, sections, text_of};
use crate::warc::Warc;

const DATES: [&str; 4] = ["2021-03-01", "2021-03-08", "2021-03-15", "2021-03-22"];
const SECOND_REPORT: &str = "_viewer/changes/1615197600.html";
const PAGES: usize = 14;

/// Makes a page of its own part and the template's block.
type Layout = fn(&str, &str) -> String;
const MARKED: Layout = |own, side| format!("<main>{own}</main><aside><ul>{side}</ul></aside>");
const DIVS: Layout = |own, side| format!("<div class=a>{own}</div><div class=b>{side}</div>");
const TABLE: Layout = |own, side| format!("<table><tr><td>{side}<td>{own}</table>");

fn site(date: &str, page: impl Fn(usize) -> String) -> Warc {
    (0..PAGES).fold(Warc::new(date), |crawl, number| {
        crawl.page(&format!("/{number}"), &page(number))
    })
}

fn own(number: usize, rest: &str) -> String {
    format!("<h1>Line {number}</h1><p>All about ferry number {number} and its timetable.</p>{rest}")
}

/// The first letter of each page's class in `diff`, or `-` if it did not change.
fn classes(fixture: &Fixture, span: &[&str]) -> String {
    let rows = fixture.json(&[&["diff"], span].concat());
    let class = |number| {
        let url = format!("http://www.example.com/{number}");
        let Some(row) = rows.iter().find(|row| row["url"] == url) else {
            return '-';
        };
        assert_eq!(row["content_changed"], row["class"] == "content");
        row["class"].as_str().unwrap().chars().next().unwrap()
    };
    (0..PAGES).map(class).collect()
}

/// Imports two crawls, whose pages are made of the crawl's number and their own.
fn two_crawls(page: impl Fn(usize, usize) -> String) -> Fixture {
    let fixture = Fixture::new();
    for (crawl, date) in DATES[..2].iter().enumerate() {
        fixture.import(&site(date, |number| page(crawl, number)), &[]);
    }
    fixture
}

#[test]
fn an_edit_stands_out_from_the_sidebar_in_any_layout() {
    for layout in [MARKED, DIVS, TABLE] {
        let fixture = two_crawls(|crawl, number| {
            let days = if number == 0 { [30, 14][crawl] } else { 30 };
            let side = format!("<li><a href=/news{crawl}>News {crawl}</a><li><a href=/0>Terms</a>");
            layout(&own(number, &format!("<p>Within {days} days.")), &side)
        });
        assert_eq!(classes(&fixture, &[]), "csssssssssssss");
        let words = fixture.ok(&["diff", "www.example.com/0", "--words"]);
        assert!(
            words.ends_with("(content)\nWithin [-30-]{+14+} days.\n"),
            "{words}"
        );
        let timeline = text_of(&read(&fixture, "index.html"));
        assert!(timeline.contains("1 edited 13 in shared blocks only"));
    }
}

#[test]
fn links_images_and_hiding_are_content_and_tokens_are_not() {
    let cases = [
        [
            "<a href=//a.example/>Board</a>",
            "<a href=//b.example/>Board</a>",
        ],
        ["<a href=/see?v=1>Film</a>", "<a href=/see?v=2>Film</a>"],
        ["<img src=a.png>", "<img src=b.png>"],
        ["<p>No fee.</p>", "<p hidden>No fee.</p>"],
        [
            "Free <b>for all</b>",
            "Free <b style='DISPLAY: none'>for all</b>",
        ],
        [
            "<a href=mailto:a@x>Write</a>",
            "<a href=mailto:b@x>Write</a>",
        ],
        ["<p>10<p>20", "<p>20<p>10"],
        ["<img src=a.png?ver=1>", "<img src=a.png?ver=2>"],
        [
            "<a href=/go?_nonce=1a>Go</a>",
            "<a href=/go?_nonce=2b>Go</a>",
        ],
        ["<input type=hidden value=1>", "<input type=hidden value=2>"],
        ["<a href=#x1 id=a1>Up</a>", "<a href=#x2 id=a2>Up</a>"],
        ["<script>n=1</script>", "<script>n=2</script>"],
        [
            "<a href=/0>Terms</a>",
            "<a href=http://www.example.com/0>Terms</a>",
        ],
        ["<p>One two", "<div>One</div><div>two</div>"],
    ];
    let fixture = two_crawls(|crawl, number| MARKED(&own(number, cases[number][crawl]), "Menu"));
    assert_eq!(classes(&fixture, &[]), "cccccccmmmmmmm");
    let said = fixture.ok(&["diff", "www.example.com/0"]);
    assert!(
        said.contains("[-http://a.example/-]{+http://b.example/+}"),
        "{said}"
    );
    let report = text_of(&read(&fixture, SECOND_REPORT));
    assert!(report.contains("[+⟨hidden⟩ ]No fee."), "{report}");
}

#[test]
fn the_same_edit_in_the_own_part_of_many_pages_is_content() {
    for layout in [MARKED, DIVS, TABLE] {
        let classes_with = |line: &dyn Fn(usize, usize) -> String| {
            let page = |crawl, number| layout(&own(number, &line(crawl, number)), "Menu");
            classes(&two_crawls(page), &[])
        };
        let three = |crawl, number| format!("<p>{} euros", 5 + crawl * usize::from(number < 3));
        assert_eq!(classes_with(&three), "ccc-----------");
        let all = |crawl, _| format!("<p>Postage is {crawl} euros");
        assert_eq!(classes_with(&all), "c".repeat(PAGES));
        let deadline =
            |crawl, day| format!("<p>Apply by 2021-0{}-{} 23:59:59", crawl + 5, day + 10);
        assert_eq!(classes_with(&deadline), "c".repeat(PAGES));
        let served = |crawl: usize, second| format!("<p>Made {} 10:00:{second:02}", DATES[crawl]);
        assert_eq!(classes_with(&served), "s".repeat(PAGES));
    }
}

#[test]
fn a_new_design_is_no_edit_and_hides_none() {
    let fixture = two_crawls(|crawl, number| {
        let text = own(
            number,
            ["<p>Free", "<p>Dear"][crawl * usize::from(number == 0)],
        );
        match crawl {
            0 => MARKED(&format!("{text}<p>Published by Ann"), "Menu"),
            _ => format!("<div><nav>Pages</nav><main>{text}<p>Author: Ann</main></div>"),
        }
    });
    assert_eq!(classes(&fixture, &[]), "csssssssssssss");
}

#[test]
fn every_surface_agrees_with_or_without_the_derived_files() {
    let fixture = Fixture::new();
    let mut said = Vec::new();
    for (crawl, date) in DATES.iter().enumerate() {
        let pages = site(date, |number| {
            let fee = match number {
                0 => [5, 5, 6, 6][crawl],
                1 => [5, 5, 6, 5][crawl],
                _ => 5,
            };
            let text = own(number, &format!("<p>The fee is {fee}."));
            format!("<main>{text}</main><footer>Issue {crawl}</footer>")
        });
        let feed = format!("<rss><title>{crawl}</title></rss>");
        let source = fixture.save(&pages.file("/feed", "application/rss+xml", &feed));
        said.push(fixture.ok(&["import", &source]));
    }
    let lead = "no page was edited; other changes: 14 in shared blocks only, 1 among feeds";
    assert!(said[1].contains(lead) && said[2].contains("2 pages were edited"));
    assert!(text_of(&read(&fixture, SECOND_REPORT)).contains("No page was edited between"));
    for _ in 0..2 {
        assert_eq!(classes(&fixture, &["--to", DATES[2]]), "ccssssssssssss");
        assert_eq!(classes(&fixture, &["--from", DATES[0]]), "csssssssssssss");
        let lives = fixture.json(&["history", "www.example.com/0"]);
        let edits: Value = lives
            .iter()
            .map(|it| it["content_changed"].clone())
            .collect();
        assert_eq!(edits.to_string(), "[true,false,true,false]");
        let history = fixture.ok(&["history", "www.example.com/0"]);
        let edit = "(content)  seen 2021-03-15T10:00:00Z to 2021-03-22T10:00:00Z\nand 2 more";
        assert!(history.contains(edit), "{history}");
        let feed = &fixture.json(&["diff", "www.example.com/feed"])[0];
        assert!(feed["class"].is_null() && feed["content_changed"] == false);
        fs::remove_dir_all(fixture.in_site("_viewer/classes")).unwrap();
        fs::create_dir(fixture.in_site("_viewer/classes")).unwrap();
    }
}

#[test]
fn a_moved_page_shows_its_edit_and_links_to_it_are_no_edit() {
    let fixture = Fixture::new();
    let first = Warc::new(DATES[0]).page("/", "<a href=old>Terms</a>");
    fixture.import(&first.page("/old", "Within 30 days"), &[]);
    let second = Warc::new(DATES[1]).page("/", "<a href=new>Terms</a>");
    let second = second.redirect("/old", 301, "/new");
    fixture.import(&second.page("/new", "Within 7 days"), &[]);
    let rows = fixture.json(&["diff"]);
    assert_eq!(
        [&rows[0]["class"], &rows[1]["class"]],
        ["markup", "content"]
    );
    assert_eq!(
        fixture.json(&["history", "www.example.com/new"])[1]["class"],
        "content"
    );
    let (name, text) = &sections(&read(&fixture, SECOND_REPORT))[0];
    assert_eq!(name, "edited");
    assert!(
        text.starts_with("/new moved from /old Within [-30][+7] days"),
        "{text}"
    );
}

#[test]
fn the_report_of_a_suspect_crawl_shows_what_the_crawler_got() {
    let fixture = Fixture::new();
    fixture.import(&site(DATES[0], |number| own(number, "")), &[]);
    let parked = "<title>Parked</title>Buy this &lt;img src=x&gt; domain";
    let night = site(DATES[1], |_| parked.to_owned()).page("/for-sale", parked);
    assert!(fixture.import(&night, &[])["suspect"].is_string());
    let report = read(&fixture, SECOND_REPORT);
    let [(name, text)] = &sections(&report)[..] else {
        panic!("one section in {report}");
    };
    assert_eq!(name, "answers");
    let got = "Parked Status 200 Buy this &lt;img src=x&gt; domain From 15 addresses";
    assert!(text.starts_with(got), "{text}");
    assert!(read(&fixture, "index.html").contains("1 suspect crawl"));
    assert!(read(&fixture, "../index.html").contains("Suspect crawl"));
    assert!(!read(&fixture, "_viewer/urls/1.html").contains("for-sale"));
}
