//! Records that a wrong clock dated.

use crate::fixture::{Fixture, noted};
use crate::warc::{Warc, absolute};

/// Five pages of one day, but for the one at `place`.
fn crawl_with(place: usize, date: &str, headers: &[(&str, &str)]) -> Warc {
    (0..5).fold(Warc::new("2021-03-01"), |crawl, number| {
        let (url, own) = (format!("/{number}"), number == place);
        match own {
            true => crawl.at(date).response(&url, 200, headers, b"odd"),
            false => crawl.at("2021-03-01").page(&url, "usual"),
        }
    })
}

#[test]
fn a_lone_record_with_an_impossible_date_takes_its_neighbours() {
    let impossible = (0..5).flat_map(|place| [(place, "1970-01-01"), (place, "2999-01-01")]);
    let misplaced = [
        (0, "2024-01-01"),
        (2, "2024-01-01"),
        (2, "2004-01-01"),
        (4, "2004-01-01"),
    ];
    for (place, date) in impossible.chain(misplaced) {
        let report = Fixture::new().import(&crawl_with(place, date, &[]), &[]);
        assert_eq!(report["date"], "2021-03-01T10:00:00Z", "{place} {date}");
        assert_eq!(
            noted(&report, "dated impossibly"),
            [absolute(&format!("/{place}"))]
        );
    }
}

#[test]
fn the_servers_clock_decides_where_the_order_cannot() {
    let snapshots = |place, served| {
        let fixture = Fixture::new();
        let crawl = crawl_with(place, "2024-01-01", &[("Date", served)]);
        fixture.json(&["import", &fixture.save(&crawl)]).len()
    };
    assert_eq!(snapshots(2, "Mon, 01 Jan 2024 10:00:00 GMT"), 2);
    assert_eq!(snapshots(4, "Mon, 01 Mar 2021 10:00:00 GMT"), 1);
    assert_eq!(snapshots(4, "unknown"), 2);
}
