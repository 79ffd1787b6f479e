//! Crawls of several sites that run side by side, stray onto each other, and go in as they finish.

use crate::cutting::minute;
use crate::fixture::{Fixture, noted};
use crate::warc::Warc;

const NEWS: &str = "http://www.example.com/news";
const DAY: i64 = 24 * 60;

/// A site with a page that later crawls no longer link to.
fn crawled_once() -> Fixture {
    let fixture = Fixture::new();
    let home = Warc::new(&minute(0)).page("/", "<a href=/news></a><a href=/old></a>");
    fixture.import(&home.page(NEWS, "First").page("/old", "Old"), &[]);
    fixture
}

fn own(start: i64) -> Warc {
    let home = Warc::new(&minute(start)).page("/", "<a href=/news>News</a>");
    home.page(NEWS, "Own")
}

fn straying(start: i64) -> Warc {
    let link = format!("<a href={NEWS}></a>");
    let home = Warc::new(&minute(start)).page("http://other.example/", &link);
    home.page(NEWS, "Stray")
}

#[test]
fn a_stray_capture_neither_shuts_out_nor_weakens_the_sites_own_crawl() {
    for (stray, last) in [(DAY + 20, "Stray"), (DAY - 20, "Own")] {
        let fixture = crawled_once();
        fixture.ok(&["import", &fixture.save(&straying(stray))]);
        assert_eq!(fixture.import(&own(DAY), &[])["coverage"], "linked");
        fixture.ok(&["verify"]);
        fixture.ok(&["import", "archive", "--archive", "rebuilt"]);
        assert!(fixture.cat("/", "2021").unwrap().contains("News"));
        assert_eq!(fixture.cat(NEWS, "2021").unwrap(), last);
        assert_eq!(fixture.cat("/old", "2021"), None);
    }
}

#[test]
fn a_stray_capture_that_its_site_has_moved_past_is_kept_with_the_crawl() {
    let fixture = crawled_once();
    fixture.import(&own(DAY + 20), &[]);
    let report = fixture.import(&straying(DAY), &[]);
    assert_eq!(noted(&report, "kept under _hosts"), [NEWS]);
    assert_eq!(
        fixture.ok(&["cat", NEWS, "--site", "other.example"]),
        "Stray"
    );
    assert_eq!(fixture.cat(NEWS, "2021").unwrap(), "Own");
}
