//! What `open` gives the system's opener, which may drop a query.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use url::Url;

use crate::fixture::{Fixture, assert_same_tree, tree};

const TERMS: &str = "www.example.com/terms.html";

/// The example site, and an opener that notes what it is given.
fn example() -> Fixture {
    let fixture = Fixture::new();
    let crawls = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/example");
    fixture.ok(&["import", crawls, "--no-search"]);
    fixture.write(
        "opener",
        r#"printf %s "$1" > given.new; mv given.new given"#,
    );
    fixture.write("home/letter.html", "Dear all");
    fixture
}

fn wait_until(condition: impl Fn() -> bool) {
    let mut tries = (0..1200).inspect(|_| sleep(Duration::from_millis(50)));
    assert!(tries.any(|_| condition()));
}

/// The file that the opener is given.
fn opened(fixture: &Fixture, args: &[&str]) -> PathBuf {
    let mut command = fixture.command(&[&["open"], args].concat());
    command.env("BROWSER", "sh opener");
    command.env("HOME", fixture.path("home"));
    command.env("TMPDIR", fixture.path("tmp"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let given = fixture.path("given");
    wait_until(|| given.exists());
    let address = Url::parse(&fs::read_to_string(&given).unwrap()).unwrap();
    fs::remove_file(given).unwrap();
    assert_eq!((address.query(), address.fragment()), (None, None));
    address.to_file_path().unwrap()
}

/// The address that a forwarding page leads to, as `--print` ends it.
fn target_of(page: &Path) -> String {
    let text = fs::read_to_string(page).unwrap();
    let link = text.split_once("0; url=").unwrap().1.split('"').next();
    let base = Url::from_file_path(page).unwrap();
    let target = base.join(&htmlize::unescape(link.unwrap())).unwrap();
    format!("{target}\n")
}

fn is_in(page: &Path, folder: &Path) -> bool {
    page.parent().unwrap().canonicalize().unwrap() == folder.canonicalize().unwrap()
}

#[test]
fn each_date_gets_a_page_above_all_sites_that_is_no_part_of_the_archive() {
    let fixture = example();
    let checked = fixture.ok(&["verify"]);
    let asked: [&[&str]; 4] = [
        &[TERMS, "--at", "2020"],
        &[TERMS, "--at", "2021-03"],
        &["--at", "2021"],
        &["--site", "www.example.com"],
    ];
    let pages = asked.map(|args| opened(&fixture, args));
    for (args, page) in asked.iter().zip(&pages) {
        assert!(is_in(page, &fixture.path("archive")));
        let printed = fixture.ok(&[&["open", "--print"], *args].concat());
        assert_eq!(target_of(page), printed);
    }
    assert_eq!(fixture.ok(&["verify"]), checked);
    fixture.ok(&["copy", "--to", "drive"]);
    let copied = tree(&fixture.path("drive"));
    assert!(!copied.keys().any(|name| name.contains("simarc-open")));
    assert!(opened(&fixture, &[]).ends_with("archive/index.html"));
}

#[test]
fn nothing_is_written_in_a_drive_a_bag_or_a_site_alone() {
    let fixture = example();
    fixture.ok(&["copy", "--to", "drive #1 & 'å' <b>\""]);
    fixture.ok(&["copy", "--bag", "--to", "bag"]);
    for copy in [
        "drive #1 & 'å' <b>\"",
        "bag/data",
        "archive/www.example.com",
    ] {
        let before = tree(&fixture.path(copy));
        let args = [TERMS, "--at", "2021", "--archive", copy];
        let page = opened(&fixture, &args);
        assert!(is_in(&page, &fixture.path("home")));
        let printed = fixture.ok(&[&["open", "--print"], &args[..]].concat());
        assert_eq!(target_of(&page), printed);
        assert!(!fs::read_to_string(page).unwrap().contains("<b>"));
        assert_same_tree(&tree(&fixture.path(copy)), &before);
    }
}

#[test]
fn a_folder_that_takes_no_page_is_passed_over_and_the_query_is_never_relied_on() {
    let fixture = example();
    fixture.ok(&["copy", "--to", "drive"]);
    fs::remove_dir_all(fixture.path("home")).unwrap();
    let args = ["open", "--at", "2021", "--archive", "drive"];
    let mut command = fixture.command(&args);
    command.env("BROWSER", "sh opener");
    command.env("HOME", fixture.path("home"));
    let refused = command.env("TMPDIR", fixture.path("tmp")).output().unwrap();
    assert!(!refused.status.success());
    assert!(String::from_utf8_lossy(&refused.stderr).contains("?sim="));

    fs::create_dir(fixture.path("tmp")).unwrap();
    assert!(is_in(&opened(&fixture, &args[1..]), &fixture.path("tmp")));
}

#[test]
fn a_page_goes_by_itself_and_takes_abandoned_ones_with_it() {
    let fixture = example();
    let before = tree(&fixture.path("archive"));
    fixture.write("archive/_simarc-open-1600000000-abcdef.html", "");
    let page = opened(&fixture, &[TERMS, "--linger", "0"]);
    wait_until(|| !page.exists());
    assert_same_tree(&tree(&fixture.path("archive")), &before);

    fixture.fails(&["open", "--linger", "0", "--withdraw", "home/letter.html"]);
    assert!(fixture.path("home/letter.html").exists());
}
