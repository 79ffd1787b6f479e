//! Holds archives of random crawls to the flat list of their captures: for any URL and time, the
//! answer is the URL's last good capture at or before that time.

use simarc::{Archive, ImportOptions, Silent, When};

use crate::cutting::minute;
use crate::fixture::Fixture;
use crate::warc::Warc;

const HOSTS: [&str; 3] = ["a.example", "b.example", "c.example"];
const PATHS: [&str; 4] = ["", "1", "2", "3"];
const DAY: i64 = 24 * 60;
const DAYS: i64 = 8;
/// Captures of one URL lie at least so many minutes apart, since closer ones are one version.
const STEP: i64 = 15;

struct Capture {
    url: String,
    minute: i64,
    /// `None` for a server error.
    body: Option<String>,
}

/// A page that links to the rest of its host and to the next host. It changes now and then.
fn body(host: usize, path: usize, minute: i64) -> String {
    let version = (minute + 100 * path as i64) / (DAY * (1 + host + path) as i64 / 3) % 3;
    let links = String::from_iter(PATHS.map(|path| format!("<a href=/{path}></a>")));
    let next = HOSTS[(host + 1) % HOSTS.len()];
    format!("<p>{host} {path} {version}</p>{links}<a href=//{next}/></a>")
}

/// Crawls of one to three hosts that take from minutes to days, and may go round twice.
fn crawls(random: &mut fastrand::Rng) -> Vec<Vec<Capture>> {
    let (mut crawls, mut taken) = (Vec::new(), std::collections::HashSet::new());
    for _ in 0..random.usize(3..7) {
        let mut hosts = Vec::from_iter(0..HOSTS.len());
        random.shuffle(&mut hosts);
        hosts.truncate(random.usize(1..=3));
        let mut pages = Vec::from_iter(
            hosts
                .iter()
                .flat_map(|&host| (0..4).map(move |path| (host, path))),
        );
        random.shuffle(&mut pages);
        let (mut slot, pace) = (random.i64(0..(DAYS - 3) * DAY / STEP), random.i64(0..8));
        let mut crawl = Vec::new();
        for (host, path) in pages.repeat(random.usize(1..=2)) {
            slot += random.i64(0..=pace);
            while !taken.insert((host, path, slot)) {
                slot += 1;
            }
            let minute = slot * STEP + 1;
            crawl.push(Capture {
                url: format!("http://{}/{}", HOSTS[host], PATHS[path]),
                minute,
                body: (path == 0 || random.u8(..10) > 0).then(|| body(host, path, minute)),
            });
        }
        crawls.push(crawl);
    }
    crawls
}

/// Deals each crawl's captures out to one to three files, in order of time or in none.
fn write(crawls: &[Vec<Capture>], fixture: &Fixture, random: &mut fastrand::Rng) {
    for crawl in crawls {
        let mut captures = Vec::from_iter(crawl);
        if random.bool() {
            random.shuffle(&mut captures);
        }
        for file in captures.chunks(captures.len().div_ceil(random.usize(1..=3))) {
            let warc = (file.iter()).fold(Warc::new(&minute(file[0].minute)), |warc, capture| {
                let warc = warc.at(&minute(capture.minute));
                match &capture.body {
                    Some(body) => warc.page(&capture.url, body),
                    None => warc.error(&capture.url, 503),
                }
            });
            fixture.write(&format!("crawls/{}.warc", random.u64(..)), warc.plain());
        }
    }
}

fn check(seed: u64) {
    let (fixture, random) = (Fixture::new(), &mut fastrand::Rng::with_seed(seed));
    let crawls = crawls(random);
    write(&crawls, &fixture, random);
    let archive = Archive::open_or_new(fixture.path("archive")).unwrap();
    let mut options = ImportOptions::default();
    options.search = Some(false);
    let report = archive.import(&[fixture.path("crawls")], &options, &Silent);
    let refused = report.unwrap().refused;
    assert!(refused.is_empty(), "seed {seed}: {refused:?}");

    let captures = Vec::from_iter(crawls.iter().flatten());
    for url in HOSTS
        .iter()
        .flat_map(|host| PATHS.map(|path| format!("http://{host}/{path}")))
    {
        let good = || (captures.iter()).filter(|own| own.url == url && own.body.is_some());
        // The end of each day, and the minutes on either side of each capture.
        let around = good().flat_map(|own| [own.minute - 1, own.minute + 1]);
        for time in (1..=DAYS).map(|day| day * DAY - 1).chain(around) {
            let last = good()
                .filter(|own| own.minute <= time)
                .max_by_key(|own| own.minute);
            let when: When = minute(time).parse().unwrap();
            let shown = archive.version(&url, when, None).ok();
            let shown = shown.map(|version| String::from_utf8(version.bytes().unwrap()).unwrap());
            let expected = last.and_then(|own| own.body.clone());
            assert_eq!(shown, expected, "seed {seed}: {url} at {when}");
        }
    }
}

#[test]
fn every_url_shows_its_last_good_capture_at_every_time() {
    // With the last, a page that one crawl began at fails in a short one.
    (0..12).chain([126]).for_each(check);
}
