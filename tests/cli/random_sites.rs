//! Random histories of a site, held against what the site really had.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use regex::Regex;
use simarc::{Archive, Coverage, ImportOptions, LinkMode, Silent, SnapshotId};

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::{Warc, absolute};

const URLS: [&str; 16] = [
    "/",
    "/index.html",
    "/a",
    "/A",
    "/a.html",
    "/a/",
    "/a/index.html",
    "/a.html/b",
    "/con",
    "/q?n=1",
    "/q?n=2",
    "/%C3%A9",
    "/s.css",
    "/t.css",
    "/i.png",
    "http://cdn.example.net/i.png",
];
const CRAWLS: usize = 6;

#[derive(Clone, Debug, PartialEq)]
enum Served {
    File(&'static str, String),
    Redirect(&'static str),
}

type Site = BTreeMap<&'static str, Served>;

fn random_url(random: &mut Rng) -> &'static str {
    URLS[random.usize(..URLS.len())]
}

/// Few contents are possible, so that they often come back, and are shared between URLs.
fn random_content(url: &str, random: &mut Rng) -> Served {
    let version = random.u8(..2);
    let [a, b] = [(); 2].map(|()| absolute(random_url(random)));
    match random.u8(..10) {
        0 if url != "/" => Served::Redirect(random_url(random)),
        _ if url.ends_with(".css") => Served::File(
            "text/css",
            format!("p{{background:url(\"{a}\")}}/*{version}*/"),
        ),
        roll if url.ends_with(".png") || (roll == 1 && url != "/") => {
            Served::File("image/png", format!("image {version}"))
        }
        2..=4 => Served::File("text/html", format!("<p>{version}")),
        _ => Served::File(
            "text/html",
            format!("<p>{version}<img src=\"{a}\"><a href=\"{b}\">link</a>"),
        ),
    }
}

/// The site as each crawl should leave it, and the crawls.
fn random_history(random: &mut Rng) -> Vec<(Site, Warc)> {
    let (mut site, mut history) = (Site::new(), Vec::<(Site, Warc)>::new());
    for number in 0..CRAWLS {
        let mut crawl = Warc::new(&format!("2020-0{}-15", number + 1));
        for url in URLS {
            match random.u8(..12) {
                0 if url != "/" => {
                    crawl = crawl.error(url, 503);
                    continue;
                }
                1 if url != "/" => drop(site.remove(url)),
                roll if roll < 5 || number == 0 => {
                    drop(site.insert(url, random_content(url, random)))
                }
                _ => {}
            }
            let directory = url
                .strip_suffix("index.html")
                .and_then(|directory| site.get(directory));
            if let Some(same) = directory.filter(|_| random.bool()) {
                site.insert(url, same.clone());
            }
            if site.get(url) == Some(&Served::Redirect(url)) {
                site.remove(url);
            }
            let had =
                |test: &dyn Fn(&Site) -> bool| history.iter().any(|(earlier, _)| test(earlier));
            crawl = match site.get(url) {
                Some(served @ Served::File(media_type, body))
                    if had(&|earlier| earlier.values().any(|old| old == served))
                        && random.bool() =>
                {
                    crawl.revisit(url, media_type, body)
                }
                Some(Served::File(media_type, body)) => crawl.file(url, media_type, body),
                Some(Served::Redirect(to)) => crawl.redirect(url, 302, &absolute(to)),
                None if random.bool() => crawl.error(url, 404),
                None => crawl,
            };
        }
        history.push((site.clone(), crawl));
    }
    history
}

/// The URL that a browser would end up at, and its content.
fn visit<'a>(site: &'a Site, url: &str) -> Option<(&'static str, &'a str)> {
    let mut url = url;
    for _ in 0..URLS.len() {
        match site.get_key_value(url)? {
            (own, Served::File(_, body)) => return Some((own, body)),
            (_, Served::Redirect(to)) => url = to,
        }
    }
    None
}

/// By SIM's plain rule alone: each path's file, from the site's folder.
fn plain_rule(site: &Path, ids: &[SnapshotId]) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for id in ids {
        let deletions = fs::read_to_string(site.join(format!(".sim/{id}-deletions.txt")));
        for path in deletions.unwrap_or_default().lines() {
            assert!(
                files.remove(path).is_some(),
                "{path} was not there to delete"
            );
        }
        let stored = tree(&site.join(id.to_string())).into_keys();
        files.extend(stored.map(|path| (path.clone(), format!("{id}/{path}"))));
    }
    files
}

fn import(root: &Path, sources: &[PathBuf], links: LinkMode, jobs: usize) -> Archive {
    let mut options = ImportOptions::default();
    (options.links, options.coverage) = (Some(links), Some(Coverage::Complete));
    options.jobs = jobs.try_into().ok();
    let archive = Archive::open_or_new(root).unwrap();
    // These sites change more wildly than any crawl that is believed by itself.
    options.trust = true;
    let report = archive.import(sources, &options, &Silent).unwrap();
    assert!(report.refused.is_empty(), "{:?}", report.refused);
    archive
}

#[test]
fn every_url_at_every_date_is_what_the_site_had() {
    let link = Regex::new(r#"(<img src|<a href|:url)[=(]"?([^"?)]+)(\?n=\d)?"#).unwrap();
    for seed in 0..12 {
        let links = [LinkMode::Pinned, LinkMode::Exact][seed % 2];
        let history = random_history(&mut Rng::with_seed(seed as u64));
        let fixture = Fixture::new();
        for (_, crawl) in &history {
            import(
                &fixture.path("archive"),
                &[fixture.path(&fixture.save(crawl))],
                links,
                2,
            );
        }
        let archive = Archive::open(fixture.path("archive")).unwrap();
        let ids: Vec<SnapshotId> = archive
            .snapshots(None)
            .unwrap()
            .iter()
            .map(|row| row.id)
            .collect();
        assert_eq!(ids.len(), CRAWLS);

        for (number, (site, _)) in history.iter().enumerate() {
            let version = |url: &str| {
                archive
                    .version(&absolute(url), ids[number].into(), None)
                    .ok()
            };
            let file_of =
                |url: &str| version(url).map(|version| version.info.file.canonicalize().unwrap());
            for url in URLS {
                let context = format!("seed {seed}, crawl {number}, {url}");
                let bytes = version(url).map(|version| version.bytes().unwrap());
                let expected = visit(site, url).map(|(_, body)| body);
                assert_eq!(bytes.as_deref(), expected.map(str::as_bytes), "{context}");

                let Some((file, body)) = file_of(url).zip(expected) else {
                    continue;
                };
                let stored = fs::read_to_string(&file).unwrap();
                assert_eq!(
                    link.find_iter(body).count(),
                    link.find_iter(&stored).count(),
                    "{context}"
                );
                for (captured, stored) in link.captures_iter(body).zip(link.captures_iter(&stored))
                {
                    if links == LinkMode::Exact || &captured[1] != "<a href" {
                        let query = captured.get(3).map_or("", |query| query.as_str());
                        let resolver =
                            || fixture.in_site("_viewer/go.html").canonicalize().unwrap();
                        let right =
                            file_of(&format!("{}{query}", &captured[2])).unwrap_or_else(resolver);
                        let reached = file.with_file_name(&stored[2]).canonicalize().unwrap();
                        assert_eq!(reached, right, "{context}");
                    }
                }
            }
            let catalogue = archive.files(None, ids[number].into()).unwrap().into_iter();
            let catalogue = catalogue
                .map(|file| (file.path[11..].to_owned(), file.path))
                .collect();
            assert_eq!(
                plain_rule(&fixture.in_site(""), &ids[..=number]),
                catalogue,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn threads_batches_caches_and_reindexing_change_no_byte() {
    for seed in 100..103 {
        let fixture = Fixture::new();
        let history = random_history(&mut Rng::with_seed(seed));
        let sources: Vec<PathBuf> = history
            .iter()
            .map(|(_, crawl)| fixture.path(&fixture.save(crawl)))
            .collect();
        let batch = import(&fixture.path("batch"), &sources, LinkMode::Pinned, 4);
        let expected = tree(batch.root());
        for (number, source) in sources.iter().enumerate() {
            if number % 2 == 1 {
                fs::remove_dir_all(fixture.in_site(".sim/cache")).unwrap();
            }
            import(
                &fixture.path("archive"),
                std::slice::from_ref(source),
                LinkMode::Pinned,
                1,
            );
        }
        assert_same_tree(&expected, &tree(&fixture.path("archive")));

        fs::remove_dir_all(fixture.in_site("_viewer")).unwrap();
        fixture.write(
            "archive/www.example.com/_viewer/old/page.html",
            "From an earlier release",
        );
        fixture.ok(&["reindex"]);
        assert_same_tree(&expected, &tree(&fixture.path("archive")));
    }
}
