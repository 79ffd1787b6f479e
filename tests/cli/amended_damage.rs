//! Damage to the log of amendments and to what they kept, and its repair.

use std::fs;

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::Warc;

/// Amendment 1 dropped February, and 2 the newest snapshot, so no snapshot is sealed with that one.
/// `before` and `after` are copies. Also returns the newest seal of `before`.
fn amended() -> (Fixture, String) {
    let (fixture, mut seal) = (Fixture::new(), String::new());
    for month in 1..=4 {
        let crawl = Warc::new(&format!("2021-0{month}-15")).page("/", &format!("Month {month}"));
        seal = fixture.import(&crawl, &[])["seal"]
            .as_str()
            .unwrap()
            .to_owned();
    }
    let copy_to = |folder: &str| {
        for (path, content) in tree(&fixture.path("archive")) {
            fixture.write(&format!("{folder}/{path}"), content);
        }
    };
    copy_to("before");
    for month in ["2021-02", "2021-04"] {
        fixture.ok(&["amend", "--drop", month, "--reason", "Staging"]);
    }
    copy_to("after");
    (fixture, seal)
}

#[test]
fn whatever_amendments_keep_is_missed_and_restored() {
    let (fixture, _) = amended();
    let (sound, log) = (
        tree(&fixture.path("archive")),
        fixture.in_site(".sim/amendments"),
    );
    let mend = |what: &str| {
        assert_eq!(
            fixture.command(&["verify"]).output().unwrap().status.code(),
            Some(1),
            "{what}"
        );
        fixture.ok(&["verify", "--repair-from", "after"]);
        assert_same_tree(&tree(&fixture.path("archive")), &sound);
    };
    let files = tree(&log);
    assert!(files.len() > 12);
    for path in files.keys() {
        fs::remove_file(log.join(path)).unwrap();
        mend(path);
        fs::write(log.join(path), "{}").unwrap();
        mend(path);
    }
    for path in files.keys().filter(|path| path.starts_with("1/")) {
        if !path.contains(".sim/") || path.ends_with(".zip") {
            fs::remove_file(log.join(path)).unwrap();
        }
    }
    mend("every body of a dropped snapshot");
}

#[test]
fn a_copy_from_before_an_amendment_mends_what_was_kept_and_undoes_nothing() {
    let (fixture, seal) = amended();
    let sound = tree(&fixture.path("archive"));
    fs::remove_file(fixture.in_site(".sim/amendments/1/1613383200/index.html")).unwrap();
    fixture.ok(&["verify", "--repair-from", "before", "--seal", &seal]);
    assert_same_tree(&tree(&fixture.path("archive")), &sound);
}

#[test]
fn an_amendment_does_not_take_the_place_of_one_that_was_lost() {
    let (fixture, _) = amended();
    fs::remove_file(fixture.in_site(".sim/amendments/2.json")).unwrap();
    let damaged = tree(&fixture.path("archive"));
    let said = fixture.fails(&["amend", "--drop", "2021-03", "--reason", "Staging"]);
    assert!(said.contains("is in the way"), "{said}");
    assert_same_tree(&tree(&fixture.path("archive")), &damaged);
}
