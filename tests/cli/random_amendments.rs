//! After any sequence of imports and amendments, an archive equals a fresh import of the right
//! crawls, and every seal that it ever had is answered for.

use std::collections::BTreeMap;
use std::path::PathBuf;

use simarc::{
    AmendOptions, Archive, Correction, Digest, ImportOptions, Silent, VerifyOptions, When,
};

use crate::fixture::Fixture;
use crate::warc::{Warc, absolute};

const PATHS: [&str; 7] = ["/", "/a", "/b", "/c", "/d", "/e", "/i.png"];
const CRAWLS: usize = 6;

fn day(number: usize) -> When {
    format!("2021-01-{:02}", number + 1).parse().unwrap()
}

/// Crawl `number` is of an even day, so that the odd ones are free for new dates.
fn crawl(number: usize, random: &mut fastrand::Rng) -> Warc {
    let mut crawl = Warc::new(&format!("2021-01-{:02}", 2 * number + 1));
    if random.u8(..8) == 0 {
        return crawl.page("/", "Closed for works");
    }
    for path in &PATHS[..6] {
        let links = String::from_iter(
            PATHS[1..6]
                .iter()
                .filter(|_| random.bool())
                .map(|to| format!("<a href={to}></a>")),
        );
        let page = format!(
            "<p>The page {path} in version {}</p><img src=/i.png>{links}",
            random.u8(..2)
        );
        crawl = match if *path == "/" { 9 } else { random.u8(..12) } {
            0 => crawl,
            1 | 2 => crawl.error(path, 404),
            3 => crawl.error(path, 503),
            4 => crawl.redirect(path, 301, PATHS[random.usize(..6)]),
            _ => crawl.page(path, if random.bool() { &page } else { path }),
        };
    }
    crawl.file("/i.png", "image/png", [random.u8(..2)])
}

/// What the archivist has settled about one crawl that is in the archive.
#[derive(Clone, Copy)]
struct Settled {
    day: usize,
    /// `None` leaves it to the evidence.
    is_trusted: Option<bool>,
}

fn import(archive: &Archive, source: &PathBuf, change: impl FnOnce(&mut ImportOptions)) {
    let mut options = ImportOptions::default();
    options.search = Some(false);
    change(&mut options);
    let report = archive
        .import(std::slice::from_ref(source), &options, &Silent)
        .unwrap();
    assert!(report.refused.is_empty(), "{:?}", report.refused);
}

fn answers(archive: &Archive) -> Vec<Option<(Vec<u8>, bool)>> {
    let shown = |path, number| {
        let version = archive.version(&absolute(path), day(number), None).ok()?;
        Some((version.bytes().unwrap(), version.info.confirmed))
    };
    (0..2 * CRAWLS)
        .flat_map(|number| PATHS.map(|path| shown(path, number)))
        .collect()
}

fn check(seed: u64) {
    let (fixture, random) = (Fixture::new(), &mut fastrand::Rng::with_seed(seed));
    let sources = Vec::from_iter(
        (0..CRAWLS).map(|number| fixture.path(&fixture.save(&crawl(number, random)))),
    );
    let archive = Archive::open_or_new(fixture.path("archive")).unwrap();
    let mut options = AmendOptions::default();
    options.reason = "a test".to_owned();
    let [mut held, mut dropped] = [BTreeMap::<usize, Settled>::new(), BTreeMap::new()];
    let mut seals: Vec<Digest> = Vec::new();
    for _ in 0..12 {
        let number = random.usize(..CRAWLS);
        let is_free = |day| {
            held.values()
                .chain(dropped.values())
                .all(|own| own.day != day)
        };
        let free = 2 * random.usize(..CRAWLS) + 1;
        let correction = match (held.get(&number).copied(), random.u8(..5)) {
            (None, _) => match dropped.remove(&number) {
                Some(own) => held
                    .insert(number, own)
                    .is_none()
                    .then(|| Correction::Restore(day(own.day))),
                None => {
                    import(&archive, &sources[number], |options| options.insert = true);
                    held.insert(
                        number,
                        Settled {
                            day: 2 * number,
                            is_trusted: None,
                        },
                    )
                    .and(None)
                }
            },
            (Some(own), 0) if held.len() > 1 => {
                dropped.extend(held.remove_entry(&number));
                Some(Correction::Drop(day(own.day)))
            }
            (Some(own), 1) if is_free(free) => {
                held.insert(number, Settled { day: free, ..own });
                Some(Correction::Redate(day(own.day), day(free).start()))
            }
            (Some(own), 2 | 3) => {
                let snapshots = archive.snapshots(None).unwrap();
                let snapshot = snapshots.iter().rfind(|row| row.date <= day(own.day).end());
                let is_trusted = Some(snapshot.unwrap().suspect.is_some());
                held.insert(number, Settled { is_trusted, ..own });
                Some(match is_trusted {
                    Some(true) => Correction::Trust(day(own.day)),
                    _ => Correction::Distrust(day(own.day)),
                })
            }
            _ => Some(Correction::Rejudge),
        };
        if let Some(correction) = correction {
            archive.amend(&correction, &options, &Silent).unwrap();
        }
        seals.extend(archive.snapshots(None).unwrap().iter().map(|row| row.seal));
    }

    // A distrusted crawl changes nothing, so it can be left out where doubts are not compared.
    let is_exact = held.values().all(|own| own.is_trusted != Some(false));
    let fresh = Archive::open_or_new(fixture.path("fresh")).unwrap();
    let mut right = Vec::from_iter(
        held.into_iter()
            .filter(|(_, own)| own.is_trusted != Some(false)),
    );
    right.sort_by_key(|(_, own)| own.day);
    for (number, own) in right {
        import(&fresh, &sources[number], |options| {
            options.date = (own.day != 2 * number).then(|| day(own.day));
            options.trust = own.is_trusted == Some(true);
        });
    }
    let compared = |archive| {
        let all = answers(archive).into_iter();
        Vec::from_iter(all.map(|own| {
            own.map(|(bytes, confirmed)| (String::from_utf8(bytes), confirmed && is_exact))
        }))
    };
    for (index, (amended, fresh)) in compared(&archive).iter().zip(&compared(&fresh)).enumerate() {
        let (path, date) = (PATHS[index % PATHS.len()], day(index / PATHS.len()));
        assert_eq!(amended, fresh, "seed {seed}: {path} at {date}");
    }
    let mut options = VerifyOptions::default();
    seals.sort_unstable();
    seals.dedup();
    options.seals = seals;
    let report = simarc::verify(archive.root(), &options, &Silent).unwrap();
    assert!(report.is_intact(), "seed {seed}: {:?}", report.findings);
}

#[test]
fn an_amended_archive_equals_a_fresh_import_of_the_right_crawls() {
    // 39 has a crawl that is cut short only beside a snapshot that is then dropped.
    (0..8).chain([39]).for_each(check);
}
