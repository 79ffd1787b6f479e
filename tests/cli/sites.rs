//! Which sites a crawl is of, and which of its captures go to each.

use std::collections::BTreeSet;

use crate::fixture::{Fixture, counts, tree};
use crate::warc::Warc;

fn sites(rows: &[serde_json::Value]) -> Vec<&str> {
    rows.iter()
        .map(|row| row["site"].as_str().unwrap())
        .collect()
}

#[test]
fn a_move_to_https_or_to_the_www_twin_changes_nothing() {
    let fixture = Fixture::new();
    let on = |crawl: Warc, origin: &str| {
        let home = crawl.page(&format!("{origin}/"), "<a href=/a>A</a>");
        home.page(&format!("{origin}/a"), "A")
    };
    fixture.import(&on(Warc::new("2020-01-15"), "http://www.example.com"), &[]);
    for (date, origin) in [
        ("2020-02-15", "https://www.example.com"),
        ("2020-03-15", "https://example.com"),
    ] {
        let crawl = Warc::new(date).redirect("/", 301, &format!("{origin}/"));
        let report = fixture.import(&on(crawl, origin), &[]);
        assert_eq!(
            (&report["site"], counts(&report)),
            (&"www.example.com".into(), [0, 0, 2, 0])
        );
    }
    assert_eq!(fixture.cat("example.com/a", "2020-01").unwrap(), "A");
}

#[test]
fn https_wins_where_both_schemes_answer() {
    let fixture = Fixture::new();
    fixture.import(
        &Warc::new("2020-01-15")
            .page("https://www.example.com/", "Secure")
            .page("/", "Open"),
        &[],
    );
    assert_eq!(fixture.cat("/", "2020").unwrap(), "Secure");
}

#[test]
fn a_twin_with_content_of_its_own_is_another_host() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2020-01-15")
        .page("/", "<a href=//example.com/>")
        .page("http://example.com/", "Bare");
    fixture.import(&crawl, &["--site", "www.example.com"]);
    fixture.import(
        &Warc::new("2020-02-15").page("/", "<a href=//example.com/>"),
        &[],
    );
    assert_eq!(
        fixture.locate("example.com", "2020"),
        "www.example.com/1579082400/_hosts/example.com/index.html"
    );
}

#[test]
fn a_site_that_moved_is_continued_when_asked() {
    let fixture = Fixture::new();
    fixture.import(&Warc::new("2020-01-15").page("/", "Old"), &[]);
    let moved = |date, text| Warc::new(date).page("https://new.example/", text);
    let report = fixture.import(
        &moved("2020-02-15", "New"),
        &["--site", "www.example.com=new.example"],
    );
    assert_eq!(counts(&report), [0, 1, 0, 0]);
    assert_eq!(
        fixture.import(&moved("2020-03-15", "Newer"), &[])["site"],
        "www.example.com"
    );
    assert_eq!(fixture.cat("new.example", "2020-01").unwrap(), "Old");
}

fn two_sites() -> Warc {
    Warc::new("2020-01-15")
        .page("http://a.example/", "<img src=//cdn.example/a.png><iframe src=//video.example/1></iframe><a href=//linked.example/1>")
        .file("http://cdn.example/a.png", "image/png", "a")
        .page("http://video.example/1", "Player")
        .page("http://linked.example/1", "One hop away")
        .page("http://ads.tracker.example/banner", "Buy")
        .file("http://a.example/logo.png", "image/png", "logo")
        .page("http://b.example/", "<img src=//cdn.example/b.png><img src=//a.example/logo.png><a href=//a.example/>")
        .file("http://cdn.example/b.png", "image/png", "b")
}

#[test]
fn each_site_gets_what_it_reaches_and_the_largest_gets_the_rest() {
    let fixture = Fixture::new();
    let reports = fixture.json(&["import", &fixture.save(&two_sites())]);
    assert_eq!(sites(&reports), ["a.example", "b.example"]);
    let paths = |site| {
        let files = fixture.json(&["list", "--at", "2020", "--site", site]);
        files
            .iter()
            .map(|file| file["path"].as_str().unwrap()[11..].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        paths("a.example"),
        [
            "index.html",
            "_hosts/ads.tracker.example/banner.html",
            "_hosts/cdn.example/a.png",
            "_hosts/linked.example/1.html",
            "_hosts/video.example/1.html",
            "logo.png",
        ]
    );
    assert_eq!(
        paths("b.example"),
        [
            "index.html",
            "_hosts/a.example/logo.png",
            "_hosts/cdn.example/b.png"
        ]
    );
    assert!(
        fixture
            .stored("b.example", "2020")
            .contains("../_viewer/go.html?url=")
    );
    assert_eq!(
        fixture.locate("a.example/logo.png", "2020"),
        "a.example/1579082400/logo.png"
    );
    assert_eq!(fixture.cat("cdn.example/b.png", "2020").unwrap(), "b");
}

#[test]
fn a_named_site_takes_everything() {
    let fixture = Fixture::new();
    let report = fixture.import(&two_sites(), &["--site", "HTTP://B.example/"]);
    assert_eq!(
        (&report["site"], counts(&report)),
        (&"b.example".into(), [8, 0, 0, 0])
    );
}

#[test]
fn a_refused_crawl_stops_its_own_site_only() {
    let fixture = Fixture::new();
    fixture.import(
        &Warc::new("2021-01-15").page("http://a.example/", "Later"),
        &[],
    );
    let message = fixture.fails(&["import", &fixture.save(&two_sites())]);
    assert!(
        message.contains("simarc import --insert crawl-2.warc.gz --archive"),
        "{message}"
    );
    assert_eq!(sites(&fixture.json(&["list"])), ["a.example", "b.example"]);
}

#[test]
fn a_site_copied_alone_can_be_read() {
    let fixture = Fixture::new();
    fixture.import(&Warc::new("2020-01-15").page("/", "Home"), &[]);
    std::fs::rename(fixture.in_site(""), fixture.path("copy")).unwrap();
    assert_eq!(
        fixture.ok(&["cat", "www.example.com", "--archive", "copy"]),
        "Home"
    );
}

fn paths_in(fixture: &Fixture, site: &str) -> Vec<String> {
    let files = fixture.json(&["list", "--at", "latest", "--site", site]);
    let paths = files.iter().map(|file| file["path"].as_str().unwrap());
    paths.map(|path| path[11..].to_owned()).collect()
}

/// A page that the crawler reached from `referrer`.
fn referred(crawl: Warc, url: &str, referrer: &str, html: &str) -> Warc {
    let request = format!("GET / HTTP/1.1\r\nReferer: {referrer}\r\n\r\n");
    (crawl.record("request", &[("WARC-Target-URI", url)], request.as_bytes())).page(url, html)
}

#[test]
fn linked_hosts_are_sites_of_their_own_in_whatever_order() {
    let all_counts = [[0, 1, 2], [2, 0, 1]].map(|order| {
        let fixture = Fixture::new();
        let crawl = order.iter().fold(Warc::new("2020-01-15"), |crawl, n| {
            let links = format!("<a href=/a></a><a href=//h{}.example/a></a>", (n + 1) % 3);
            (crawl.page(&format!("http://h{n}.example/a"), "A"))
                .page(&format!("http://h{n}.example/"), &links)
        });
        let rows = fixture.json(&["import", &fixture.save(&crawl)]);
        assert_eq!(sites(&rows), ["h0.example", "h1.example", "h2.example"]);
        Vec::from_iter(rows.iter().map(counts))
    });
    assert_eq!(all_counts, [[[2, 0, 0, 0]; 3]; 2]);
}

#[test]
fn a_hop_or_a_frame_is_no_site_and_links_are_followed_one_step() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2020-01-15")
        .page("http://a.example/", "<a href=/1></a><a href=/2></a>")
        .page("http://a.example/1", "One")
        .page("http://a.example/2", "Two")
        .page("http://b.example/", "<a href=//hop.example/></a>");
    let hop = "<img src=/i.png><a href=//far.example/x></a>";
    let crawl = referred(crawl, "http://hop.example/", "http://b.example/", hop);
    let crawl = referred(crawl, "http://frame.example/", "http://b.example/", "Frame")
        .file("http://hop.example/i.png", "image/png", "i")
        .page("http://far.example/x", "Two steps away");
    let rows = fixture.json(&["import", &fixture.save(&crawl)]);
    assert_eq!(sites(&rows), ["a.example", "b.example"]);
    let of_b = [
        "frame.example/index.html",
        "hop.example/index.html",
        "hop.example/i.png",
    ];
    assert_eq!(
        paths_in(&fixture, "b.example")[1..],
        of_b.map(|path| format!("_hosts/{path}"))
    );
    assert!(paths_in(&fixture, "a.example").contains(&"_hosts/far.example/x.html".to_owned()));
}

#[test]
fn a_host_with_many_pages_or_a_redirected_home_page_is_a_site() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2020-01-15")
        .page("http://a.example/", "Home")
        .redirect("http://b.example/", 302, "/en/")
        .page("http://b.example/en/", "Home");
    let crawl = (0..20).fold(crawl, |crawl, n| {
        crawl.page(&format!("http://c.example/{n}"), "Page")
    });
    let rows = fixture.json(&["import", &fixture.save(&crawl)]);
    assert_eq!(sites(&rows), ["a.example", "b.example", "c.example"]);
}

#[test]
fn a_site_of_the_archive_gets_its_own_captures_from_another_sites_crawl() {
    let fixture = Fixture::new();
    let own = Warc::new("2020-01-15").page("http://b.example/", "<a href=/x></a>");
    fixture.import(&own.page("http://b.example/x", "Old"), &[]);
    let straying = |date, text| {
        let crawl = Warc::new(date).page("http://a.example/", "<a href=//b.example/x></a>");
        let rows = fixture.json(&[
            "import",
            &fixture.save(&crawl.page("http://b.example/x", text)),
        ]);
        sites(&rows).join(" ")
    };
    assert_eq!(straying("2020-02-15", "Old"), "a.example");
    assert_eq!(straying("2020-03-15", "New"), "a.example b.example");
    assert_eq!(fixture.cat("http://b.example/x", "2020-03").unwrap(), "New");
    assert!(fixture.cat("http://b.example/", "2020-03").is_some());
    assert_eq!(paths_in(&fixture, "a.example"), ["index.html"]);
}

#[test]
fn another_hosts_page_is_not_deleted_when_the_link_to_it_goes() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2020-01-15").page("/", "<a href=//other.example/x></a>");
    fixture.import(&crawl.page("http://other.example/x", "Live"), &[]);
    let report = fixture.import(
        &Warc::new("2020-02-15").page("/", "No link"),
        &["--complete"],
    );
    assert_eq!(report["deleted"], 0);
    assert_eq!(
        fixture.cat("http://other.example/x", "2020").unwrap(),
        "Live"
    );
}

#[test]
fn twins_that_were_one_site_part_when_a_crawl_has_pages_of_both() {
    let hosts = ["http://www.example.com/", "http://example.com/"];
    for first in hosts {
        let fixture = Fixture::new();
        fixture.import(&Warc::new("2020-01-15").page(first, "Old"), &[]);
        let both = (hosts.iter()).fold(Warc::new("2020-02-15"), |crawl, url| crawl.page(url, url));
        fixture.ok(&["import", &fixture.save(&both)]);
        fixture.ok(&["export", "--to", "all.warc.gz"]);
        for (source, copy) in [("archive", "rebuilt"), ("all.warc.gz", "imported")] {
            fixture.ok(&["import", source, "--archive", copy]);
            for url in hosts {
                assert_eq!(fixture.ok(&["cat", url, "--archive", copy]), url);
            }
        }
        for url in hosts {
            assert_eq!(fixture.cat(url, "2020-01").unwrap(), "Old");
            assert_eq!(fixture.cat(url, "2020-02").unwrap(), url);
        }
    }
}

#[test]
fn a_host_with_a_quotation_mark_hides_no_other_address() {
    let fixture = Fixture::new();
    let hosts = ["a!b", "a\"b", "a\"c", "a", "b"];
    let url = |host: &str, number| format!("http://{host}.example/{number}.gif");
    // Enough lines for the log to be searched by halves.
    let all = Vec::from_iter((0..20).flat_map(|number| hosts.map(|host| url(host, number))));
    let page = String::from_iter(all.iter().map(|url| format!("<img src='{url}'>")));
    let crawl = Warc::new("2020-01-15").page("/", &page);
    let crawl = (all.iter()).fold(crawl, |crawl, url| crawl.file(url, "image/gif", url));
    fixture.import(&crawl, &[]);
    for url in hosts.map(|host| url(host, 7)) {
        assert_eq!(fixture.cat(&url, "latest"), Some(url));
    }
    fixture.ok(&["verify"]);
}

#[test]
fn no_site_takes_the_name_of_a_file_in_an_archive_a_copy_a_bag_or_a_bundle() {
    let hand_over = |fixture: &Fixture| {
        fixture.ok(&["copy", "--to", "copy"]);
        fixture.ok(&["copy", "--to", "bag", "--bag"]);
        fixture.ok(&["export", "--to", "bundle"]);
    };
    let plain = Fixture::new();
    plain.import(&Warc::new("2020-01-15").page("/", "Home"), &[]);
    hand_over(&plain);
    let tops = ["archive", "copy", "bag", "bundle"].map(|top| tree(&plain.path(top)));
    let names = tops.iter().flat_map(|top| top.keys());
    let names = names.filter(|name| !name.contains('/'));
    let hosts = BTreeSet::from_iter(names.map(|name| name.to_lowercase()));
    assert!(hosts.contains("check.html") && hosts.contains("files.csv"));

    let fixture = Fixture::new();
    for host in &hosts {
        let crawl = Warc::new("2020-01-15").page(&format!("http://{host}/"), host);
        assert_ne!(fixture.import(&crawl, &[])["site"], **host);
    }
    hand_over(&fixture);
    for root in ["copy", "bag/data"] {
        assert_eq!(fixture.json(&["verify", "--archive", root]).len(), 0);
        let page = fixture.ok(&["cat", "sha256.txt/", "--archive", root]);
        assert_eq!(page, "sha256.txt");
    }
}

#[test]
fn a_site_that_already_has_such_a_name_keeps_it() {
    let fixture = Fixture::new();
    let crawl = |date| Warc::new(date).page("http://check.html/", date);
    let first = fixture.import(&crawl("2020-01-15"), &[]);
    let folder = format!("archive/{}", first["site"].as_str().unwrap());
    std::fs::rename(fixture.path(&folder), fixture.path("archive/check.html")).unwrap();
    fixture.ok(&["reindex"]);
    assert_eq!(
        fixture.import(&crawl("2020-02-15"), &[])["site"],
        "check.html"
    );
    assert_eq!(fixture.ok(&["cat", "check.html/"]), "2020-02-15");
    for command in ["copy", "export"] {
        let said = fixture.fails(&[command, "--to", "out"]);
        assert!(said.contains("into a new archive"), "{said}");
    }
    fixture.ok(&["import", "archive", "--archive", "new"]);
    fixture.ok(&["copy", "--to", "out", "--archive", "new"]);
}
