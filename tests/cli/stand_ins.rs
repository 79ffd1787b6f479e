//! A stored document offers only what is held, and names what stands in for the rest.

use crate::fixture::{Fixture, tree};
use crate::warc::{Warc, absolute};

fn with_images(crawl: Warc, urls: &[&str]) -> Warc {
    (urls.iter()).fold(crawl, |crawl, url| crawl.file(url, "image/png", url))
}

/// The stored home page after what is put into its head.
fn body(fixture: &Fixture, when: &str) -> String {
    let page = fixture.stored("/", when);
    page.split_once("</script>").unwrap().1.to_owned()
}

#[test]
fn a_responsive_picture_offers_only_what_is_held() {
    let cases = [
        (
            "<img srcset='no.png 10w, a.png 20w, a-30x30.png 30w'>",
            "<img srcset='a.png 20w, '>",
        ),
        (
            "<img src=a-30x30.png srcset='b.png 2x'>",
            "<img data-sim-unheld-src=a.png srcset='b.png 2x'>",
        ),
        (
            "<picture><source srcset=b.png><img src=no.png></picture>",
            "<picture><source srcset=b.png><img src=b.png></picture>",
        ),
        (
            "<p style='background:image-set(&quot;no.png&quot; 1x,url(a.png) 2x,url(no.png) 3x)'>",
            "<p style='background:image-set(url(a.png) 2x)'>",
        ),
    ];
    let fixture = Fixture::new();
    let page = String::from_iter(cases.map(|(given, _)| given));
    let crawl = Warc::new("2020-01-15").page("/", &page);
    fixture.import(&with_images(crawl, &["/a.png", "/b.png"]), &[]);
    assert_eq!(
        body(&fixture, "2020-01"),
        String::from_iter(cases.map(|(_, stored)| stored))
    );
}

#[test]
fn a_stylesheet_gets_the_stand_in_of_its_date_and_its_page_names_it() {
    let crawl = |date, font: &str| {
        Warc::new(date)
            .page("/", "<link rel=stylesheet href=s.css>")
            .file("/s.css", "text/css", "@font-face{src:url(f.woff2?v=4.7.0)}")
            .file("/f.woff2", "font/woff2", font)
    };
    let fixture = Fixture::new();
    fixture.import(&crawl("2020-01-15", "old"), &[]);
    assert_eq!(
        fixture.import(&crawl("2020-02-15", "old"), &[])["stored"],
        0
    );
    assert_eq!(
        fixture.import(&crawl("2020-03-15", "new"), &[])["stored"],
        3
    );
    assert_eq!(
        fixture.stored("/s.css", "2020-03"),
        "@font-face{src:url(f.woff2)}"
    );
    let pair = ["/f.woff2?v=4.7.0", "/f.woff2"].map(absolute).join(" ");
    assert!((fixture.stored("/", "2020-03")).contains(&format!("data-sim-stand-ins=\"{pair}\"")));

    let exact = crawl("2020-04-15", "new").file("/f.woff2?v=4.7.0", "font/woff2", "exact");
    fixture.import(&exact, &[]);
    assert!(!fixture.stored("/", "2020-04").contains("stand-ins"));
    fixture.ok(&["verify"]);
}

#[test]
fn a_version_that_only_an_earlier_crawl_got_stands_in_for_no_later_one() {
    let home = |date, version| Warc::new(date).page("/", &format!("<img src=a.png?v={version}>"));
    let fixture = Fixture::new();
    fixture.import(&with_images(home("2020-01-15", 1), &["/a.png"]), &[]);
    assert_eq!(fixture.import(&home("2020-02-15", 1), &[])["stored"], 0);
    assert_eq!(body(&fixture, "2020-02"), "<img src=a.png>");
    fixture.import(&home("2020-03-15", 2), &[]);
    assert!(body(&fixture, "2020-03").contains("go.html?embed="));

    fixture.ok(&["export", "--to", "bundle"]);
    let files = tree(&fixture.path("bundle"));
    let holds = |text: &str| (files.values()).any(|it| String::from_utf8_lossy(it).contains(text));
    assert!(holds("<img src=../_viewer/go.html?embed=") && !holds("<img src=a.png>"));
}

#[test]
fn nothing_stands_in_across_content_or_for_a_refusal() {
    let page = "<a href=/p?v=2></a><a href=/p?sid=7></a><a href=a-90x90.png></a>\
        <img src=a.png?year=1><img src=a.png?v=404>";
    let crawl =
        (Warc::new("2020-01-15").page("/", page).page("/p", "Page")).error("/a.png?v=404", 404);
    let fixture = Fixture::new();
    fixture.import(&with_images(crawl, &["/a.png"]), &[]);
    assert_eq!(body(&fixture, "2020-01").matches("go.html?").count(), 5);
}

#[test]
fn a_narrowed_bundle_takes_its_stand_ins_along() {
    let crawl = Warc::new("2020-01-15").page("/news/", "<img src=/a-90x90.png>");
    let fixture = Fixture::new();
    fixture.import(&with_images(crawl, &["/a.png", "/b.png"]), &[]);
    fixture.ok(&["export", "--to", "bundle", "--only", "/news/"]);
    let files = tree(&fixture.path("bundle"));
    let has = |name| files.keys().any(|path| path.ends_with(name));
    assert!(has("/a.png") && !has("/b.png"));
}
