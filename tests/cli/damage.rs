//! `verify` on archives with each kind of damage in each kind of place, and their repair.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use serde_json::Value;

use crate::fixture::{Fixture, assert_same_tree, hex, tree};
use crate::warc::{SITE, Warc};

const FIRST: &str = "1579082400";
const SECOND: &str = "1581760800";
const THIRD: &str = "1584266400";

/// Three snapshots, of which the second and third each delete a file.
static SOUND: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let fixture = Fixture::new();
    for month in 1..=3 {
        let crawl = Warc::new(&format!("2020-0{month}-15"))
            .page(
                "/",
                &format!(r#"<img src="/logo.png"><a href="/{month}.pdf">Report</a>"#),
            )
            .file("/logo.png", "image/png", "logo")
            .file(
                &format!("/{month}.pdf"),
                "application/pdf",
                format!("report {month}"),
            );
        fixture.import(&crawl, &[]);
    }
    tree(&fixture.path("archive"))
});

/// The sound archive, and a second copy of it at `copy/`.
fn archive() -> Fixture {
    let fixture = Fixture::new();
    for (name, content) in &*SOUND {
        fixture.write(&format!("archive/{name}"), content);
        fixture.write(&format!("copy/{name}"), content);
    }
    fixture
}

fn seal(id: &str) -> String {
    hex(&SOUND[&format!("{SITE}/.sim/{id}-sha256.txt")])
}

/// The exit status, and each finding as `problem path`, with the path from the site's folder.
#[track_caller]
fn verify(fixture: &Fixture, flags: &[&str]) -> (i32, Vec<String>) {
    let outcome = fixture.run(&[&["verify", "--json"], flags].concat());
    let spec = include_str!("../../spec/format.md");
    let findings = str::from_utf8(&outcome.stdout)
        .unwrap()
        .lines()
        .map(|line| {
            let row: Value = serde_json::from_str(line).unwrap();
            let [problem, path, rule] =
                ["problem", "path", "rule"].map(|key| row[key].as_str().unwrap());
            assert!(spec.contains(&format!("**{rule}**")), "{line}");
            format!("{problem} {}", path.replace(&format!("{SITE}/"), ""))
        });
    (outcome.status.unwrap(), findings.collect())
}

#[track_caller]
fn assert_finds(fixture: &Fixture, flags: &[&str], expected: &[&str]) {
    let (status, findings) = verify(fixture, flags);
    for finding in expected {
        assert!(
            findings.iter().any(|it| it == finding),
            "no {finding} in {findings:?}"
        );
    }
    assert_eq!(status, 1);
}

fn remove_snapshot(fixture: &Fixture, id: &str) {
    fs::remove_dir_all(fixture.in_site(id)).unwrap();
    for name in SOUND
        .keys()
        .filter(|name| name.contains(&format!(".sim/{id}-")))
    {
        fs::remove_file(fixture.path("archive").join(name)).unwrap();
    }
}

/// Changes a file and its line in the list, as someone who knows the format would.
fn forge(fixture: &Fixture, id: &str, location: &str, content: &str) {
    let old = hex(&fs::read(fixture.in_site(location)).unwrap());
    fs::write(fixture.in_site(location), content).unwrap();
    let list = fixture.in_site(&format!(".sim/{id}-sha256.txt"));
    let lines = fs::read_to_string(&list).unwrap();
    fs::write(list, lines.replace(&old, &hex(content.as_bytes()))).unwrap();
}

#[test]
fn a_sound_archive_passes_untouched_and_so_does_a_site_copied_alone() {
    let fixture = archive();
    assert_eq!(verify(&fixture, &[]), (0, vec![]));
    assert!(fixture.ok(&["verify"]).contains(&seal(THIRD)));
    assert_same_tree(&SOUND, &tree(&fixture.path("archive")));
    fs::rename(fixture.in_site(""), fixture.path("renamed")).unwrap();
    assert_eq!(verify(&fixture, &["--archive", "renamed"]), (0, vec![]));
    assert_finds(&fixture, &[], &[&format!("incomplete-copy {SITE}")]);
    assert!(
        fixture
            .fails(&["verify", "--archive", "nowhere"])
            .contains("not a folder")
    );
}

#[test]
fn each_damage_in_each_file_of_the_record_is_found_and_repaired() {
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let damages: [(&str, Damage); 4] = [
        ("flipped", |mut bytes| {
            bytes[2] ^= 1;
            Some(bytes)
        }),
        ("lengthened", |bytes| Some([&bytes[..], b"\n"].concat())),
        ("emptied", |_| Some(Vec::new())),
        ("removed", |_| None),
    ];
    let is_record = |name: &&String| {
        [FIRST, SECOND, THIRD].iter().any(|id| name.contains(id)) && !name.contains("_viewer")
    };
    let record: Vec<&String> = SOUND.keys().filter(is_record).collect();
    assert_eq!(record.len(), 21);
    let fixture = archive();
    for name in record {
        let (path, location) = (fixture.path("archive").join(name), &name[SITE.len() + 1..]);
        for (kind, damage) in damages {
            match damage(SOUND[name].clone()) {
                Some(bytes) => fs::write(&path, bytes).unwrap(),
                None => fs::remove_file(&path).unwrap(),
            }
            let problem = match kind {
                "removed" => "missing",
                _ if name.ends_with("sha256.txt") => "broken-chain",
                _ => "edited",
            };
            assert_finds(&fixture, &[], &[&format!("{problem} {location}")]);
            let repaired = verify(&fixture, &["--repair-from", "copy"]);
            assert_eq!(
                repaired,
                (0, vec![format!("restored {location}")]),
                "{kind}"
            );
        }
    }
    assert_same_tree(&SOUND, &tree(&fixture.path("archive")));
}

#[test]
fn all_faults_are_reported_in_one_run() {
    let fixture = archive();
    let [a, b] = [format!("{SECOND}/2.pdf"), format!("{THIRD}/3.pdf")];
    fs::write(fixture.in_site(&a), "report 3").unwrap();
    fs::write(fixture.in_site(&b), "report 2").unwrap();
    fs::remove_file(fixture.in_site(&format!("{FIRST}/logo.png"))).unwrap();
    let added = [
        format!(".sim/{FIRST}-deletions.txt"),
        format!("{FIRST}/new/page.html"),
        "1600000000/index.html".to_owned(),
        "notes.txt".to_owned(),
    ];
    let mut expected = vec![
        format!("swapped {a}"),
        format!("swapped {b}"),
        format!("missing {FIRST}/logo.png"),
        format!("broken-link {FIRST}/index.html"),
    ];
    for location in added {
        fixture.write(&format!("archive/{SITE}/{location}"), "x");
        expected.push(format!("added {location}"));
    }
    let (status, mut findings) = verify(&fixture, &[]);
    findings.sort();
    expected.sort();
    assert_eq!((status, findings), (1, expected));
}

#[test]
fn litter_and_stale_derived_files_are_not_damage() {
    let fixture = archive();
    for name in [
        ".DS_Store",
        &format!("{FIRST}/._logo.png"),
        ".sim/Thumbs.db",
    ] {
        fixture.write(&format!("archive/{SITE}/{name}"), "x");
    }
    fixture.write("archive/System Volume Information/x", "x");
    fixture.write("archive/seal.tsr", "x");
    fs::write(fixture.in_site(".sim/cache/links.bin"), "x").unwrap();
    fs::remove_file(fixture.path("archive/index.html")).unwrap();
    let expected = [
        "litter System Volume Information",
        "stale index.html",
        "foreign seal.tsr",
        "litter .DS_Store",
        "litter .sim/Thumbs.db",
        "stale .sim/cache/links.bin",
        &format!("litter {FIRST}/._logo.png"),
    ];
    assert_eq!(
        verify(&fixture, &[]),
        (0, expected.map(str::to_owned).into())
    );
    fixture.ok(&["reindex"]);
    assert!(!fixture.ok(&["verify"]).contains("stale"));
}

#[test]
fn a_copy_without_its_hidden_folder_is_incomplete_and_can_be_completed() {
    let fixture = archive();
    fs::remove_dir_all(fixture.in_site(".sim")).unwrap();
    assert_eq!(
        verify(&fixture, &[]),
        (1, vec!["incomplete-copy .sim".to_owned()])
    );
    assert_eq!(verify(&fixture, &["--repair-from", "copy"]).0, 0);
    fixture.ok(&["reindex"]);
    assert_same_tree(&SOUND, &tree(&fixture.path("archive")));
}

#[test]
fn a_lost_snapshot_is_found_wherever_it_was_and_is_restored() {
    for (id, finding) in [
        (FIRST, format!("broken-chain .sim/{SECOND}-snapshot.json")),
        (SECOND, format!("broken-chain .sim/{FIRST}-sha256.txt")),
        (THIRD, format!("missing .sim/{THIRD}-sha256.txt")),
    ] {
        let fixture = archive();
        remove_snapshot(&fixture, id);
        assert_finds(&fixture, &[], &[&finding]);
        assert_eq!(verify(&fixture, &["--repair-from", "copy"]).0, 0);
        assert_same_tree(&SOUND, &tree(&fixture.path("archive")));
    }
}

#[test]
fn only_a_seal_kept_elsewhere_catches_a_careful_forger() {
    let (cut, rewritten) = (archive(), archive());
    remove_snapshot(&cut, THIRD);
    forge(
        &rewritten,
        THIRD,
        &format!("{THIRD}/index.html"),
        "<p>We never said so",
    );
    for fixture in [&cut, &rewritten] {
        let crawl = fixture.save(&Warc::new("2021-01-15").page("/", "New"));
        assert!(fixture.fails(&["import", &crawl]).contains(&seal(THIRD)));
        assert!(fixture.run(&["reindex"]).stderr.contains(&seal(THIRD)));
        assert_eq!(verify(fixture, &[]), (0, vec![]));
        assert_finds(fixture, &["--seal", &seal(THIRD)], &["unknown-seal ."]);
    }
    let earlier = rewritten.ok(&["verify", "--seal", &seal(SECOND)]);
    assert!(earlier.contains("does not cover the 1 after"), "{earlier}");
    assert_eq!(
        verify(&cut, &["--seal", &seal(THIRD), "--repair-from", "copy"]).0,
        0
    );
    assert_eq!(cut.cat("/3.pdf", "2021").as_deref(), Some("report 3"));
}

#[test]
fn a_forged_list_is_caught_by_the_chain_the_log_or_a_link() {
    let fixture = archive();
    forge(&fixture, SECOND, &format!("{SECOND}/2.pdf"), "forged");
    forge(
        &fixture,
        THIRD,
        &format!("{THIRD}/index.html"),
        r#"<img src="gone.png">"#,
    );
    let expected = [
        format!("broken-chain .sim/{SECOND}-sha256.txt"),
        format!("malformed .sim/{SECOND}-changes.jsonl"),
        format!("broken-link {THIRD}/index.html"),
    ];
    assert_finds(&fixture, &[], &expected.each_ref().map(String::as_str));
    assert_eq!(verify(&fixture, &["--repair-from", "copy"]).0, 0);
    assert_same_tree(&SOUND, &tree(&fixture.path("archive")));
}

#[test]
fn nothing_is_taken_from_a_copy_that_is_wrong_too() {
    let fixture = archive();
    let location = format!("{THIRD}/3.pdf");
    forge(&fixture, THIRD, &location, "forged");
    fs::rename(fixture.path("archive"), fixture.path("forged")).unwrap();
    fs::rename(fixture.path("copy"), fixture.path("archive")).unwrap();
    fs::write(fixture.in_site(&location), "rotten").unwrap();
    let before = tree(&fixture.path("archive"));
    assert_finds(
        &fixture,
        &["--repair-from", "forged"],
        &[&format!("edited {location}")],
    );
    assert_same_tree(&before, &tree(&fixture.path("archive")));
}

#[cfg(unix)]
#[test]
fn a_link_of_the_file_system_is_damage_and_no_repair_writes_through_one() {
    let fixture = archive();
    fs::rename(fixture.in_site(THIRD), fixture.path("outside")).unwrap();
    fs::remove_file(fixture.path("outside/3.pdf")).unwrap();
    std::os::unix::fs::symlink(fixture.path("outside"), fixture.in_site(THIRD)).unwrap();
    assert_finds(
        &fixture,
        &["--repair-from", "copy"],
        &[&format!("missing {THIRD}/index.html")],
    );
    assert!(!fixture.path("outside/3.pdf").exists());
}

#[test]
fn a_seal_is_read_as_people_copy_it() {
    let (fixture, seal) = (archive(), seal(THIRD));
    let grouped = format!("{} {}", &seal[..32], &seal[32..]).to_uppercase();
    for typed in [
        grouped,
        format!("sha256:{seal}"),
        format!("{seal}  .sim/{THIRD}-sha256.txt\r\n"),
    ] {
        assert!(
            fixture
                .ok(&["verify", "--seal", &typed])
                .contains("covers every snapshot")
        );
    }
    assert_eq!(verify(&fixture, &["--seal", &seal[1..]]).0, 2);
}

#[test]
fn each_finding_cites_the_rule_that_is_broken() {
    let [list, own, log] =
        ["sha256.txt", "snapshot.json", "changes.jsonl"].map(|it| format!(".sim/{THIRD}-{it}"));
    let pdf = format!("{THIRD}/3.pdf");
    let text = |location: &str| str::from_utf8(&SOUND[&format!("{SITE}/{location}")]).unwrap();
    let reversed: String = text(&log).split_inclusive('\n').rev().collect();
    let write = |at: &Fixture, location: &str| fs::write(at.in_site(location), "x").unwrap();
    let remove = |at: &Fixture, location: &str| fs::remove_file(at.in_site(location)).unwrap();
    type Case<'a> = (&'a str, &'a dyn Fn(&Fixture));
    let cases: [Case<'_>; 13] = [
        ("edited H2", &|at| write(at, &pdf)),
        ("broken-link D6", &|at| remove(at, &pdf)),
        ("added H1", &|at| write(at, "new.html")),
        ("malformed H1", &|at| write(at, &list)),
        ("missing L3", &|at| remove(at, &list)),
        ("missing L2", &|at| remove_snapshot(at, THIRD)),
        ("broken-chain H4", &|at| remove_snapshot(at, SECOND)),
        ("broken-chain H3", &|at| forge(at, THIRD, &pdf, "forged")),
        ("malformed H5", &|at| forge(at, THIRD, &pdf, "forged")),
        ("malformed M1", &|at| forge(at, THIRD, &own, "{}")),
        ("malformed C1", &|at| forge(at, THIRD, &log, &reversed)),
        ("malformed C3", &|at| forge(at, THIRD, &log, "{}\n")),
        ("swapped M1", &|at| {
            fs::rename(at.in_site(""), at.path("archive/other.example")).unwrap()
        }),
    ];
    for (expected, damage) in cases {
        let fixture = archive();
        damage(&fixture);
        let report = simarc::verify(
            fixture.path("archive"),
            &Default::default(),
            &simarc::Silent,
        );
        let findings = report.unwrap().findings.into_iter();
        let cited = Vec::from_iter(findings.map(|it| format!("{} {}", it.problem, it.rule)));
        assert!(
            cited.iter().any(|it| it == expected),
            "{expected}: {cited:?}"
        );
    }
}

#[test]
fn a_log_that_lost_lines_is_never_taken_for_what_the_site_said() {
    let fixture = archive();
    fs::write(fixture.in_site(&format!(".sim/{SECOND}-changes.jsonl")), "").unwrap();
    for command in [
        &["export", "--to", "out"][..],
        &["export", "--to", "out.warc"],
        &["list", "--at", "2020-02"],
        &["list", "--csv"],
        &["reindex"],
        &["import", "archive", "--archive", "rebuilt"],
    ] {
        let refusal = fixture.fails(command);
        assert!(refusal.contains("changes.jsonl is damaged"), "{refusal}");
    }
}

#[test]
fn an_export_does_not_cite_a_seal_that_does_not_cover_it() {
    let fixture = archive();
    forge(&fixture, FIRST, &format!("{FIRST}/index.html"), "forged");
    for to in ["out", "out.warc"] {
        let refusal = fixture.fails(&["export", "--to", to]);
        assert!(refusal.contains("does not follow on"), "{refusal}");
    }
}

#[test]
fn a_newer_format_is_not_called_damaged_files() {
    let fixture = archive();
    let location = format!(".sim/{THIRD}-snapshot.json");
    forge(&fixture, THIRD, &location, r#"{"format": 3}"#);
    assert_eq!(
        verify(&fixture, &[]),
        (1, vec![format!("newer-format {location}")])
    );
}
