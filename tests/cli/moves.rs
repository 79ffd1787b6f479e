//! Pages that move with no redirect.

use serde_json::{Value, json};

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::{Warc, absolute};

/// Sixty words that no other seed gives.
fn prose(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let word = |_| String::from_iter((0..6).map(|_| random.lowercase())) + " ";
    (0..60).map(word).collect()
}

/// A crawl of a site whose template outweighs each page's own text.
fn site(month: u32, pages: &[(&str, &str)]) -> Warc {
    let dress = |own: &str| {
        let template = [prose(1000), prose(1001), prose(1002)].join("<p>");
        format!("{own}<footer>{template}<p>Built in month {month}</footer>")
    };
    let links = pages
        .iter()
        .map(|(url, _)| format!("<a href='{url}'>More</a>"));
    let home = dress(&format!("<title>Home</title>{}", String::from_iter(links)));
    let crawl = Warc::new(&format!("2021-{month:02}-01")).page("/", &home);
    (pages.iter()).fold(crawl, |crawl, (url, own)| crawl.page(url, &dress(own)))
}

fn page(title: &str, text: &str) -> String {
    format!("<title>{title}</title><main><p>{text}</main>")
}

fn imported(crawls: &[Warc]) -> Fixture {
    let fixture = Fixture::new();
    for crawl in crawls {
        fixture.import(crawl, &[]);
    }
    fixture
}

/// The old path, new path and inference of each move that `diff` gives.
fn moves(fixture: &Fixture, args: &[&str]) -> Value {
    let rows = fixture.json(&[&["diff"], args].concat());
    let path = |url: &Value| url.as_str().unwrap().replace(&absolute("/"), "/");
    let moved = rows.iter().filter(|row| row["change"] == "renamed");
    let told = |row: &Value| {
        json!([
            path(&row["url"]),
            path(&row["new_url"]),
            row["inferred_from"]
        ])
    };
    moved.map(told).collect()
}

#[test]
fn a_page_that_moves_and_is_edited_keeps_its_history() {
    let terms = |days| page("Terms", &format!("{} within {days} days", prose(1)));
    let fixture = imported(&[
        site(
            1,
            &[("/terms", &terms(30)), ("/gone", &page("Gone", &prose(2)))],
        ),
        site(
            2,
            &[("/sale", &terms(14)), ("/new", &page("New", &prose(3)))],
        ),
    ]);
    assert_eq!(
        moves(&fixture, &[]),
        json!([["/terms", "/sale", "content"]])
    );
    let (old, new) = (absolute("/terms"), absolute("/sale"));
    assert_eq!(fixture.json(&["diff", &old])[0]["content_changed"], true);
    for command in ["diff", "history"] {
        let told = fixture.ok(&[command, &new]);
        assert!(told.contains("(inferred from its content)"), "{told}");
    }
    let then = fixture.ok(&["cat", &new, "--at", "2021-01", "--follow-renames"]);
    assert!(then.contains("30 days"));
}

#[test]
fn a_stable_address_follows_a_page_that_is_rewritten() {
    let linked = |seed| {
        format!(
            "<link rel=shortlink href='/?p=6'>{}",
            page("A", &prose(seed))
        )
    };
    let [b, c, d, e] = [3, 4, 5, 6].map(|seed| page("B", &prose(seed)));
    let fixture = imported(&[
        site(1, &[("/a", &linked(1)), ("/b", &b), ("/may", &d)])
            .redirect("/node/7", 301, "/b")
            .redirect("/latest", 301, "/may"),
        site(2, &[("/x/a", &linked(2)), ("/x/b", &c), ("/june", &e)])
            .redirect("/node/7", 301, "/x/b")
            .redirect("/latest", 301, "/june")
            .error("/b", 404)
            .error("/may", 404),
    ]);
    let expected = json!([
        ["/a", "/x/a", "stable-address"],
        ["/b", "/x/b", "stable-address"]
    ]);
    assert_eq!(moves(&fixture, &[]), expected);
}

#[test]
fn content_outweighs_numbers_that_were_dealt_anew() {
    let post = |id, seed| {
        format!(
            "<link rel=shortlink href='/?p={id}'>{}",
            page("", &prose(seed))
        )
    };
    let fixture = imported(&[
        site(1, &[("/a", &post(1, 1)), ("/b", &post(2, 2))]),
        site(2, &[("/x/a", &post(2, 1)), ("/x/c", &post(1, 3))]),
    ]);
    assert_eq!(moves(&fixture, &[]), json!([["/a", "/x/a", "content"]]));
}

#[test]
fn copies_shared_wording_and_a_shared_canonical_link_make_no_move() {
    let job = |name: &str| {
        let own = page(name, &format!("We need a {name}<p>{}", prose(9)));
        format!("<link rel=canonical href=/jobs>{own}")
    };
    let (twice, cook) = (page("Twice", &prose(1)), job("cook"));
    let fixture = imported(&[
        site(
            1,
            &[
                ("/a", &twice),
                ("/jobs/1", &cook),
                ("/jobs/2", &job("nurse")),
            ],
        ),
        site(
            2,
            &[
                ("/b", &twice),
                ("/c", &twice),
                ("/jobs/1", &cook),
                ("/jobs/3", &job("pilot")),
            ],
        ),
    ]);
    assert_eq!(
        fixture.json(&["diff", &absolute("/jobs/2")])[0]["change"],
        "deleted"
    );
    assert_eq!(moves(&fixture, &[]), json!([]));
}

#[test]
fn a_move_is_completed_after_a_partial_crawl() {
    let [a, b, c] = [1, 2, 3].map(|seed| page(&format!("Page {seed}"), &prose(seed)));
    let fixture = imported(&[site(1, &[("/a", &a), ("/b", &b), ("/c", &c)])]);
    // It finds where A came, that B went, and C at two addresses.
    let partial = site(2, &[("/x/a", &a), ("/c", &c), ("/x/c", &c)]).error("/b", 404);
    fixture.import(&partial, &["--partial"]);
    fixture.import(&site(3, &[("/x/a", &a), ("/x/b", &b), ("/x/c", &c)]), &[]);
    let expected = json!([["/a", "/x/a", "content"], ["/b", "/x/b", "content"]]);
    assert_eq!(moves(&fixture, &["--from", "2021-01"]), expected);
    for (old, new) in [("/a", "/x/a"), ("/b", "/x/b")] {
        let history = fixture.json(&["history", &absolute(old)]);
        assert_eq!(history, fixture.json(&["history", &absolute(new)]));
        assert_eq!(history[0]["new_url"], absolute(new));
        assert_eq!(history.last().unwrap()["content_changed"], false);
        fixture.ok(&["cat", &absolute(new), "--at", "2021-01", "--follow-renames"]);
        fixture.ok(&["cat", &absolute(old), "--follow-renames"]);
    }
    fixture.ok(&["verify"]);
    let derived = tree(&fixture.in_site("_viewer"));
    fixture.ok(&["reindex"]);
    assert_same_tree(&derived, &tree(&fixture.in_site("_viewer")));
}

#[test]
fn a_feed_moves_though_its_links_change() {
    let crawl = |month, folder: &str| {
        let (link, text) = (absolute(folder), prose(1));
        let feed = format!("<rss><title>News</title><link>{link}</link><item>{text}</item></rss>");
        let crawl = site(month, &[]).file(&format!("{folder}feed"), "application/rss+xml", feed);
        crawl.error(if month == 1 { "/x/feed" } else { "/feed" }, 404)
    };
    let fixture = imported(&[crawl(1, "/"), crawl(2, "/x/")]);
    assert_eq!(
        moves(&fixture, &[]),
        json!([["/feed", "/x/feed", "content"]])
    );
}
