//! A large file is stored once, and the plain rule still finds every URL's own bytes.

use std::collections::BTreeMap;
use std::fs;

use simarc::Archive;

use crate::fixture::{Fixture, tree};
use crate::warc::{Warc, absolute};

fn film(number: u8) -> Vec<u8> {
    vec![number; 1 << 20]
}

fn copies(fixture: &Fixture, archive: &str) -> usize {
    let mut files = tree(&fixture.path(archive));
    files.retain(|name, bytes| bytes.len() >= 1 << 20 && !name.contains("/.sim/"));
    files.len()
}

#[test]
fn a_large_file_is_stored_once_and_links_to_it_name_their_url() {
    let fixture = Fixture::new();
    let crawl = |date, urls: &[&str]| {
        let links = urls
            .iter()
            .map(|url| format!("<video src='{url}'></video>"));
        let home = Warc::new(date).page("/", &links.collect::<String>());
        (urls.iter()).fold(home, |crawl, url| crawl.file(url, "video/mp4", film(1)))
    };
    fixture.import(&crawl("2020-01-15", &["/a.mp4?v=1", "/film.mp4"]), &[]);
    let second = crawl("2020-02-15", &["http://cdn.example/b.mp4"]);
    assert_eq!(fixture.import(&second, &["--dry-run"])["stored"], 1);
    assert_eq!(fixture.import(&second, &[])["stored"], 1);
    let link = "../1579082400/film.mp4?sim-url=http%3A%2F%2Fcdn.example%2Fb.mp4";
    assert!(fixture.stored("/", "2020-02").contains(link));
    assert!(!fixture.in_site(".sim/1581760800-deletions.txt").exists());
    fixture.ok(&["export", "--to", "all.warc.gz"]);
    fixture.ok(&["import", "all.warc.gz", "--archive", "imported"]);
    fixture.ok(&["import", "archive", "--archive", "rebuilt"]);
    for archive in ["archive", "imported", "rebuilt"] {
        assert_eq!(copies(&fixture, archive), 1, "{archive}");
        fixture.ok(&["verify", "--archive", archive]);
    }
}

#[test]
fn the_plain_rule_holds_however_large_files_come_and_go() {
    const URLS: [&str; 6] = [
        "/a.mp4",
        "/a.mp4?v=2",
        "/b.mp4",
        "http://cdn.example/a.mp4",
        "/d/",
        "/d/index.html",
    ];
    let bodies = [film(1), film(2), film(3), b"small".to_vec()];
    for seed in 0..3 {
        let (fixture, mut random) = (Fixture::new(), fastrand::Rng::with_seed(seed));
        let (mut live, mut folders) = (BTreeMap::new(), BTreeMap::new());
        for month in 1..=9 {
            let date = format!("2020-0{month}-15");
            let links = URLS.map(|url| format!("<video src='{url}'></video>"));
            let mut crawl = Warc::new(&date).page("/", &links.concat());
            for url in URLS {
                match random.usize(..9) {
                    body @ 0..4 => {
                        live.insert(url, body);
                        crawl = crawl.file(url, "video/mp4", &bodies[body]);
                    }
                    4 | 5 => {
                        live.remove(url);
                        crawl = crawl.error(url, 404);
                    }
                    _ => {}
                }
            }
            let id = fixture.import(&crawl, &["--no-search"])["id"].to_string();
            let id = id.trim_matches('"');
            if random.bool() {
                fs::remove_file(fixture.in_site(".sim/cache/past.bin")).unwrap();
            }
            let deleted = fs::read_to_string(fixture.in_site(&format!(".sim/{id}-deletions.txt")));
            for path in deleted.unwrap_or_default().lines() {
                assert!(
                    folders.remove(path).is_some(),
                    "seed {seed}, {date}: {path}"
                );
            }
            let stored = tree(&fixture.in_site(id)).into_keys();
            folders.extend(stored.map(|path| (path, id.to_owned())));

            let (mut unclaimed, home) = (folders.clone(), fixture.stored("/", &date));
            unclaimed.remove("index.html");
            for (url, &body) in &live {
                let place = fixture.locate(url, &date);
                let [_, folder, path] = Vec::from_iter(place.splitn(3, '/'))[..] else {
                    panic!("{place}");
                };
                let context = format!("seed {seed}, {date}: {url} at {place}");
                assert_eq!(folders.get(path).map(|it| &**it), Some(folder), "{context}");
                let file = fs::read(fixture.path("archive").join(&place)).unwrap();
                assert!(file == bodies[body] && home.contains(path), "{context}");
                let archive = Archive::open(fixture.path("archive")).unwrap();
                let version = archive.version(&absolute(url), date.parse().unwrap(), None);
                assert!(version.unwrap().bytes().unwrap() == file, "{context}");
                unclaimed.remove(path);
            }
            assert!(unclaimed.is_empty(), "seed {seed}, {date}: {unclaimed:?}");
        }
        fixture.ok(&["verify"]);
        let logs = tree(&fixture.in_site(".sim")).into_values();
        let mut logs = logs.filter_map(|log| String::from_utf8(log).ok());
        assert!(logs.any(|log| log.contains(r#""shared":true"#)));
    }
}
