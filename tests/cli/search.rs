//! `simarc search`, and the index that imports keep for it.

use std::fs;
use std::iter::repeat_with;

use serde_json::json;

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::{Warc, absolute};

const INDEX: &str = "_viewer/search";

/// The paths that a search finds, in order.
fn found(fixture: &Fixture, args: &[&str]) -> Vec<String> {
    let outcome = fixture.run(&[&["search"], args].concat());
    let rows = String::from_utf8(outcome.stdout).unwrap();
    let status = i32::from(rows.is_empty());
    assert_eq!(outcome.status, Some(status), "{}", outcome.stderr);
    let urls = rows.lines().filter_map(|row| row.split('\t').next());
    urls.map(|url| url.replace(&absolute("/"), "/")).collect()
}

fn terms(month: u32, promise: &str) -> Warc {
    let page = format!("<title>Terms</title><p>We give {promise} on request.");
    Warc::new(&format!("2021-{month:02}-01")).page("/", &page)
}

#[test]
fn a_row_gives_each_period_in_which_a_page_had_the_phrase() {
    let fixture = Fixture::new();
    for (month, promise) in (1..).zip([
        "nothing",
        "a Full Refund",
        "a full refund!",
        "a refund",
        "a full refund",
    ]) {
        fixture.import(&terms(month, promise), &[]);
    }
    let date = |month: u32| format!("2021-{month:02}-01T10:00:00Z");
    let [row] = &fixture.json(&["search", "full refund"])[..] else {
        panic!("one URL makes one row");
    };
    assert_eq!([&row["first"], &row["last"]], [&date(2), &date(5)]);
    assert_eq!([&row["url"], &row["title"]], [&absolute("/"), "Terms"]);
    let periods = json!([
        {"first": date(2), "last": date(3), "gone": date(4)},
        {"first": date(5), "last": date(5), "gone": null},
    ]);
    assert_eq!(row["periods"], periods);
    let at = |when| fixture.ok(&["search", "full refund", "--at", when]);
    let ending = format!(
        "\tWe give a [Full Refund] on request.\ttext as captured at {}\n",
        date(2)
    );
    assert!(at("2021-02-28").ends_with(&ending));
    assert!(at("2021-03").contains("[full refund]!"));
    assert!(found(&fixture, &["full refund", "--at", "2021-04"]).is_empty());
    assert!(
        fixture
            .fails(&["search", "refund", "--at", "2020"])
            .contains("no snapshot")
    );
}

#[test]
fn only_what_a_reader_sees_matches_however_it_is_written() {
    let fixture = Fixture::new();
    let page = "<title>Head line</title><script>secret()</script><style>.hush {}</style>\
        <p class=markup>Fish&nbsp;&amp; <b>ch</b>ips<br>to\n  go<p>Условия <i>ПРОДАЖИ</i> 東京<b>都</b>庁";
    let crawl = (Warc::new("2021-01-01").page("/", page))
        .file("/notes.txt", "text/plain", "hard\nwrapped")
        .file("/app.js", "text/javascript", "hard wrapped")
        .file("/app.css", "text/css", "hard wrapped")
        .file("/old", "text/html; charset=windows-1251", b"\xcc\xe8\xf0");
    fixture.import(&crawl, &[]);
    for phrase in [
        "FISH & CHIPS to go",
        "условия продажи",
        "京都",
        "head line",
        "fi* chi*",
    ] {
        assert_eq!(found(&fixture, &[phrase]), ["/"], "{phrase}");
    }
    for phrase in [
        "secret",
        "hush",
        "markup",
        "nbsp",
        "chip",
        "chips fish",
        "line fish",
        "都京",
    ] {
        assert!(found(&fixture, &[phrase]).is_empty(), "{phrase}");
    }
    assert_eq!(found(&fixture, &["hard", "wrapped"]), ["/notes.txt"]);
    assert_eq!(found(&fixture, &["мир"]), ["/old"]);
    assert_eq!(
        found(&fixture, &["--words", "chips \"head line\" fish"]),
        ["/"]
    );
    assert_eq!(fixture.run(&["search", "?!"]).status, Some(2));
}

#[test]
fn results_are_ordered_and_narrowed() {
    let fixture = Fixture::new();
    let crawl = |date| Warc::new(date).page("/", "One refund");
    fixture.import(&crawl("2021-01-01"), &[]);
    let later = (crawl("2021-02-01").page("/help/often", "Refund, refund"))
        .page("/help/title", "<title>Refund</title>");
    fixture.import(&later, &[]);
    let other = "http://other.test/";
    fixture.import(&Warc::new("2021-03-01").page(other, "A refund"), &[]);

    let search = |flags: &[&str]| found(&fixture, &[&["refund"], flags].concat());
    assert_eq!(search(&[]), ["/help/title", "/help/often", other, "/"]);
    assert_eq!(
        search(&["--sort", "first", "--limit", "2"]),
        ["/", "/help/title"]
    );
    assert_eq!(search(&["--path", "help/o"]), ["/help/often"]);
    assert_eq!(search(&["--site", "other.test"]), [other]);
    assert_eq!(search(&["--at", "2021-01"]), ["/"]);
}

#[test]
fn no_search_is_remembered_and_what_it_skipped_is_caught_up() {
    let (always, fixture) = (Fixture::new(), Fixture::new());
    let import = |month, flags: &[&str]| {
        always.import(&terms(month, &format!("offer{month}")), &[]);
        fixture.import(&terms(month, &format!("offer{month}")), flags);
    };
    import(1, &["--no-search"]);
    import(2, &[]);
    assert!(!fixture.in_site(INDEX).exists());
    assert!(fixture.fails(&["search", "offer1"]).contains("--no-search"));
    import(3, &["--search"]);
    import(4, &["--no-search"]);
    assert!(
        fixture
            .run(&["search", "offer1"])
            .stderr
            .contains("not searched: 1")
    );
    assert!(found(&fixture, &["offer3", "--at", "2021-04"]).is_empty());
    import(5, &["--search"]);
    assert_same_tree(
        &tree(&fixture.in_site(INDEX)),
        &tree(&always.in_site(INDEX)),
    );
}

#[test]
fn a_damaged_index_gives_no_answer_and_is_remade() {
    let fixture = Fixture::new();
    fixture.import(&terms(1, "a refund"), &[]);
    let damage = || fs::write(fixture.in_site(INDEX).join("0-0.js"), "\"AAAA\"").unwrap();
    damage();
    assert!(
        fixture
            .fails(&["search", "refund"])
            .contains("simarc reindex")
    );
    fixture.import(&terms(2, "nothing"), &[]);
    assert_eq!(found(&fixture, &["refund"]), ["/"]);
    let whole = tree(&fixture.in_site(INDEX));
    damage();
    fixture.ok(&["reindex"]);
    assert_same_tree(&tree(&fixture.in_site(INDEX)), &whole);
}

#[test]
fn only_a_crawl_that_confirmed_a_page_saw_its_text() {
    let fixture = Fixture::new();
    let crawl = |date| Warc::new(date).page("/", "<a href=/terms>Welcome</a>");
    fixture.import(&crawl("2021-01-01").page("/terms", "A full refund"), &[]);
    fixture.import(&crawl("2021-02-01").page("/terms", "A full refund"), &[]);
    fixture.import(&crawl("2021-03-01").error("/terms", 503), &[]);
    fixture.import(&crawl("2022-09-01"), &[]);
    let hit = |flags: &[&str]| {
        fixture
            .json(&[&["search", "refund"], flags].concat())
            .remove(0)
    };
    assert_eq!(hit(&[])["last"], "2021-02-01T10:00:00Z");
    assert_eq!(hit(&[])["captured"], "2021-01-01T10:00:00Z");
    assert_eq!(hit(&[])["unconfirmed"], "not reached");
    assert_eq!(hit(&["--at", "2021-03"])["unconfirmed"], "answered 503");
    assert!(hit(&["--at", "2021-02"])["unconfirmed"].is_null());

    // This snapshot's segment takes in those that have only standings.
    fixture.import(&crawl("2022-10-01").page("/terms", "Store credit"), &[]);
    let period = json!({"first": "2021-01-01T10:00:00Z", "last": "2021-02-01T10:00:00Z", "gone": "2022-10-01T10:00:00Z"});
    assert_eq!(hit(&[])["periods"], json!([period]));
    assert_eq!(hit(&[])["ended"], "edited");
}

#[test]
fn a_hit_says_how_the_text_went() {
    let fixture = Fixture::new();
    let page = |name: &str| format!("<title>{name}</title><p>The {name} refund");
    let first = (["kept", "lost", "deleted"].iter())
        .fold(Warc::new("2021-01-01").page("/", "Home"), |crawl, name| {
            crawl.page(&format!("/old/{name}"), &page(name))
        });
    fixture.import(&first, &[]);
    let second = (Warc::new("2021-02-01").page("/", "Home"))
        .redirect("/old/kept", 301, "/kept")
        .page("/kept", &page("kept"))
        .redirect("/old/lost", 301, "/lost")
        .page("/lost", "<title>lost</title><p>The lost credit")
        .error("/old/deleted", 410);
    fixture.import(&second, &[]);
    let hits = fixture.json(&["search", "refund", "--path", "/old/"]);
    let endings = hits.iter().map(|hit| json!([hit["ended"], hit["new_url"]]));
    let expected = json!([
        ["deleted", null],
        ["moved", absolute("/kept")],
        ["moved-and-edited", absolute("/lost")]
    ]);
    assert_eq!(json!(Vec::from_iter(endings)), expected);
}

#[test]
fn an_answer_says_what_was_and_was_not_searched() {
    let fixture = Fixture::new();
    let shop = "http://www.shop.test/warranty";
    fixture.import(
        &Warc::new("2021-01-01")
            .page("/", "Home")
            .page("/warranty", "Two years"),
        &[],
    );
    let crawl = Warc::new("2021-03-01").page("http://www.shop.test/", "Shop");
    fixture.import(&crawl.page(shop, "Two years"), &[]);
    for path in [
        "shop.test/warranty",
        "https://shop.test/Warranty/",
        "shop.test",
    ] {
        assert_eq!(found(&fixture, &["years", "--path", path]), [shop]);
    }
    let notes = |args: &[&str]| fixture.run(&[&["search"], args].concat()).stderr;
    for (args, expected) in [
        (
            &["years", "--path", "shop.test/guarantee"][..],
            "nothing was searched",
        ),
        (
            &["ten", "--path", "shop.test/w"],
            "under \"shop.test/w\" in the crawls of www.shop.test from 2021-03-01",
        ),
        (
            &["years", "--at", "2021-02"],
            "www.shop.test was not searched",
        ),
        (&["years", "--at", "2031"], "shows nothing after that crawl"),
        (
            &["--words", "years OR months"],
            "OR was searched for as a word",
        ),
    ] {
        assert!(notes(args).contains(expected), "{}", notes(args));
    }
}

#[test]
fn an_index_with_older_rules_for_words_is_refused_until_it_is_remade() {
    let fixture = Fixture::with_frozen("v2");
    assert!(
        fixture
            .fails(&["search", "terms"])
            .contains("simarc reindex")
    );
    let crawl = Warc::new("2025-01-01").page("/el", "<title>Όροι</title>Η εγγύηση: الضَّمَانُ");
    fixture.import(&crawl, &["--trust"]);
    assert_eq!(found(&fixture, &["ΕΓΓΥΗΣΗ الضمان"]), ["/el"]);
    assert!(!found(&fixture, &["terms"]).is_empty());
}

fn index_size(fixture: &Fixture) -> usize {
    tree(&fixture.in_site(INDEX)).values().map(Vec::len).sum()
}

#[test]
fn a_new_stamp_on_every_page_costs_a_few_bytes_a_page() {
    let fixture = Fixture::new();
    let size = |date: &str| {
        let mut rng = fastrand::Rng::with_seed(1);
        let crawl = (0..100).fold(Warc::new(date), |crawl, number| {
            let text: String = (0..40).map(|_| format!("<p>{}", rng.u64(..))).collect();
            crawl.page(&format!("/{number}"), &format!("{text}<p>Built on {date}"))
        });
        fixture.import(&crawl, &[]);
        index_size(&fixture)
    };
    let (first, second) = (size("2021-01-01"), size("2022-03-04"));
    assert!(second - first < 100 * 8, "{first} bytes, then {second}");
}

#[test]
fn a_copy_of_every_page_in_another_folder_costs_little() {
    let size = |folders: &[&str]| {
        let (fixture, mut crawl) = (Fixture::new(), Warc::new("2021-01-01"));
        for folder in folders {
            // A folder's text is too much for one pack.
            let mut rng = fastrand::Rng::with_seed(1);
            for number in 0..50 {
                let mut word = || format!("{} ", rng.u8(..));
                let mut line = || repeat_with(&mut word).take(20).collect::<String>();
                let text: String = (0..200).map(|_| format!("<p>{}", line())).collect();
                crawl = crawl.page(&format!("/{folder}/{number}"), &text);
            }
        }
        fixture.import(&crawl, &[]);
        index_size(&fixture)
    };
    let (one, three) = (size(&["en"]), size(&["de", "en", "fr"]));
    assert!(three < one * 2, "{one} bytes, then {three}");
}

/// A file of one page, on which `content` is drawn.
#[cfg(feature = "pdf")]
pub fn pdf(content: &str) -> String {
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]/MediaBox[0 0 600 800]>>",
        "<</Type/Page/Parent 2 0 R/Contents 5 0 R/Resources<</Font<</F 4 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        &format!("<</Length {}>>stream\n{content}\nendstream", content.len()),
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer = format!("trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}", file.len());
    format!("{file}xref\n0 6\n0000000000 65535 f \n{table}{trailer}\n%%EOF\n")
}

#[cfg(feature = "pdf")]
#[test]
fn pdf_files_are_searched_and_broken_ones_are_reported_quietly() {
    let fixture = Fixture::new();
    let report = pdf("BT /F 9 Tf 12 TL (Annual) Tj (report) ' ET");
    let crawl = (terms(1, "nothing").file("/report.pdf", "application/pdf", &report))
        .file("/cut.pdf", "application/pdf", &report[..100])
        .file("/panics.pdf", "application/pdf", pdf("BT (no font) Tj ET"));
    let outcome = fixture.run(&["import", &fixture.save(&crawl)]);
    let stdout = String::from_utf8(outcome.stdout).unwrap();
    assert_eq!(outcome.status, Some(0));
    assert!(
        stdout.contains("PDF not searchable, it is broken: 2"),
        "{stdout}"
    );
    assert!(!outcome.stderr.contains("panicked"), "{}", outcome.stderr);
    assert_eq!(found(&fixture, &["annual report"]), ["/report.pdf"]);
    let hit = &fixture.json(&["search", "report"])[0];
    assert_eq!(
        json!([hit["page"], hit["snippet"]["before"]]),
        json!([1, "Annual "])
    );
}
