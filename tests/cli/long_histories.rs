//! Pages that change in every crawl: what an import reads and writes must not grow with their past.

use std::fs;
use std::ops::Range;

use regex::Regex;

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::Warc;

fn day(number: usize) -> String {
    format!("2020-{:02}-{:02}", number / 28 + 1, number % 28 + 1)
}

fn crawl(number: usize) -> Warc {
    let page = format!("<title>Issue {number}</title><p>Steady words.<p>Word{number} is news.");
    Warc::new(&day(number)).page("/", &page)
}

fn import(fixture: &Fixture, crawls: impl Iterator<Item = Warc>, flags: &[&str]) {
    let names = Vec::from_iter(crawls.map(|own| fixture.save(&own)));
    let names = names.iter().map(String::as_str);
    fixture.ok(&Vec::from_iter(
        ["import"].iter().chain(flags).copied().chain(names),
    ));
}

fn import_days(fixture: &Fixture, days: Range<usize>) {
    import(fixture, days.map(crawl), &[]);
}

fn read(fixture: &Fixture, name: &str) -> String {
    fs::read_to_string(fixture.in_site("_viewer/urls").join(name)).unwrap()
}

/// The earlier steps of the one long life, as a script and as a page.
fn earlier(fixture: &Fixture) -> [String; 2] {
    let link = Regex::new(r"urls/(past/[^.]+)\.html").unwrap();
    let name = link.captures(&read(fixture, "1.html")).unwrap()[1].to_owned();
    ["js", "html"].map(|kind| read(fixture, &format!("{name}.{kind}")))
}

fn assert_reindex_changes_nothing(fixture: &Fixture) {
    let imported = tree(&fixture.path("archive"));
    fixture.ok(&["reindex"]);
    assert_same_tree(&imported, &tree(&fixture.path("archive")));
    fixture.ok(&["verify"]);
}

#[test]
fn a_change_rewrites_no_more_of_the_lists_as_the_history_grows() {
    let fixture = Fixture::new();
    let rewritten_by = |number: usize| {
        let before = tree(&fixture.in_site("_viewer/urls"));
        import_days(&fixture, number..number + 1);
        let after = tree(&fixture.in_site("_viewer/urls")).into_iter();
        let rewritten = after.filter(|(name, content)| before.get(name) != Some(content));
        rewritten.map(|(_, content)| content.len()).sum::<usize>()
    };
    import_days(&fixture, 0..40);
    let early = rewritten_by(40);
    import_days(&fixture, 41..96);
    let late = rewritten_by(96);
    assert!(late < early + early / 20, "{early} bytes, then {late}");

    // Each version is in exactly one place.
    let [script, page] = earlier(&fixture);
    let steps = script + &read(&fixture, "1.js");
    assert_eq!(steps.matches(r#""at":"#).count(), 97);
    let version = Regex::new(r"\d{10}/index.html").unwrap();
    assert_eq!(
        version
            .find_iter(&(page + &read(&fixture, "1.html")))
            .count(),
        97
    );
    let titles = read(&fixture, "titles-past-1.js") + &read(&fixture, "titles-1.js");
    assert_eq!(titles.matches("Issue ").count(), 97);
    let titles = read(&fixture, "titles-past-1.html") + &read(&fixture, "titles-1.html");
    assert_eq!(titles.matches("Issue ").count(), 97);
    assert!(read(&fixture, "index.html").contains("titles-past-1.html"));
    assert_reindex_changes_nothing(&fixture);
}

#[test]
fn an_import_does_not_add_to_an_outdated_file_of_earlier_steps() {
    let fixture = Fixture::new();
    import_days(&fixture, 0..40);
    let past = fixture.in_site("_viewer/urls/past");
    let outdated = tree(&past);
    import_days(&fixture, 40..87);
    for (name, content) in outdated {
        fs::write(past.join(name), content).unwrap();
    }
    let refused = fixture.run(&["import", &fixture.save(&crawl(87))]);
    assert!(
        refused.stderr.contains("Run `simarc reindex`"),
        "{}",
        refused.stderr
    );
    fixture.ok(&["reindex"]);
    import_days(&fixture, 87..88);
    assert_eq!(earlier(&fixture)[0].matches(r#""at":"#).count(), 3 * 28);
}

#[test]
fn an_import_reads_no_old_text_of_a_page_that_changes_often() {
    let (fixture, whole) = (Fixture::new(), Fixture::new());
    import_days(&whole, 0..42);
    import_days(&fixture, 0..40);
    // With the pack of each merged segment spoiled, reading one would have the index made anew.
    let spoiled = ["1-16.js", "17-32.js"].map(|name| {
        let path = fixture.in_site("_viewer/search").join(name);
        let sound = fs::read_to_string(&path).unwrap();
        let part = Regex::new("[A-Za-z0-9+/=]{100,}").unwrap();
        let pack = part.find_iter(&sound).nth(1).unwrap().as_str();
        let spoiled = sound.replace(pack, "AAAA");
        fs::write(&path, &spoiled).unwrap();
        (path, sound, spoiled)
    });
    import_days(&fixture, 40..42);
    for (path, sound, spoiled) in spoiled {
        assert_eq!(fs::read_to_string(&path).unwrap(), spoiled);
        fs::write(path, sound).unwrap();
    }
    assert_same_tree(
        &tree(&whole.path("archive")),
        &tree(&fixture.path("archive")),
    );
    for number in [0, 16, 17, 33, 41] {
        let phrase = format!("words word{number} is");
        let found =
            |at: usize| fixture.run(&["search", &phrase, "--at", &day(at)]).status == Some(0);
        assert!(found(number) && !found(5), "{phrase}");
    }
}

#[test]
fn a_move_is_marked_on_a_step_that_has_left_its_shard() {
    let fixture = Fixture::new();
    let terms = "<title>Terms</title><p>Refunds are given within sixty days of the purchase, \
                 if the goods come back whole and with their receipt.";
    let crawl = |number: usize| {
        let own = crawl(number);
        let moved = format!("{terms}<!-- {number} -->");
        match number {
            ..26 => (own.page("/old", terms)).page("/new", &format!("Offer {number}")),
            26 => own.page("/old", terms).error("/new", 404),
            // These crawls miss the old address.
            27..32 => own.page("/new", &moved),
            _ => own.page("/new", &moved).error("/old", 404),
        }
    };
    import(&fixture, (0..33).map(crawl), &["--partial"]);
    let past = tree(&fixture.in_site("_viewer/urls/past")).into_values();
    let past = String::from_utf8(Vec::from_iter(past.flatten())).unwrap();
    assert_eq!(past.matches(r#""movedFrom":"/old""#).count(), 1);
    assert_eq!(past.matches(r#""at":"#).count(), 2 * 28);
    assert!(past.contains("from /old"));
    assert_reindex_changes_nothing(&fixture);
}

#[test]
fn the_cache_of_many_bodies_is_written_once_and_not_believed_if_damaged() {
    let fixture = Fixture::new();
    let files = (0..1500).fold(crawl(0), |crawl, number| {
        crawl.file(
            &format!("/{number}.bin"),
            "application/octet-stream",
            format!("Body {number}"),
        )
    });
    fixture.import(&files, &["--no-search", "--partial"]);
    let volume = fixture.in_site(".sim/cache/past-0.bin");
    let written = || fs::metadata(&volume).unwrap().modified().unwrap();
    let (sound, first) = (fs::read(&volume).unwrap(), written());
    for number in [1, 2] {
        let url = format!("/copy-{number}.bin");
        let revisit = crawl(number).revisit(&url, "application/octet-stream", "Body 0");
        fixture.import(&revisit, &["--partial"]);
        assert_eq!(fixture.cat(&url, &day(number)).unwrap(), "Body 0");
        assert_eq!(
            (fs::read(&volume).unwrap(), written() == first),
            (sound.clone(), number == 1)
        );
        fs::write(&volume, &sound[..sound.len() / 2]).unwrap();
    }
}
