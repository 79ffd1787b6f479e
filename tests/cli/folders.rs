//! Plain folders: built sites and wget's mirrors.

use std::fs;

use crate::fixture::{Fixture, counts};
use crate::warc::{SITE, Warc};

fn import(fixture: &Fixture, date: &str) -> serde_json::Value {
    fixture
        .json(&["import", "public", "--site", SITE, "--date", date])
        .remove(0)
}

#[test]
fn a_built_site_answers_as_a_server_would() {
    let fixture = Fixture::new();
    let home = "<link rel=stylesheet href='a.css?v=2'><a href=news></a><a href=about></a><a href='about.html?id=2'></a>";
    for (name, content) in [
        ("index.html", home),
        ("a.css", "a{}"),
        ("news/index.html", "news"),
        ("about.html", "us"),
    ] {
        fixture.write(&format!("public/{name}"), content);
    }
    for name in ["100% #1.txt", ".DS_Store", ".git/config"] {
        fixture.write(&format!("public/{name}"), "x");
    }
    fixture.write(
        "public/download.warc",
        Warc::new("2001-01-01").page("http://b.org/", "b").plain(),
    );
    let notes = import(&fixture, "2020-01-01")["notes"].to_string();
    assert!(
        notes.contains(".DS_Store") && notes.contains(".git"),
        "{notes}"
    );

    for (url, content) in [
        ("/", home),
        ("/a.css?v=2", "a{}"),
        ("/news/", "news"),
        ("/news", "news"),
        ("/about", "us"),
        ("/100%25%20%231.txt", "x"),
    ] {
        assert_eq!(fixture.cat(url, "2020").as_deref(), Some(content), "{url}");
    }
    assert_eq!(
        fixture.locate("/", "2020"),
        fixture.locate("/index.html", "2020")
    );
    assert_eq!(fixture.cat("/about.html?id=2", "2020"), None);
    assert_eq!(fixture.cat("/.git/config", "2020"), None);
}

#[test]
fn absence_is_deletion_and_an_edit_of_the_same_size_is_a_change() {
    let fixture = Fixture::new();
    fixture.write("public/a.txt", "one");
    fixture.write("public/never-linked.txt", "x");
    import(&fixture, "2020-01-01");
    fs::remove_file(fixture.path("public/never-linked.txt")).unwrap();
    fixture.write("public/a.txt", "two");
    assert_eq!(counts(&import(&fixture, "2020-02-01")), [0, 1, 0, 1]);
}

#[test]
fn what_cannot_be_told_is_asked_for() {
    let fixture = Fixture::new();
    fixture.write("public/index.html", "x");
    fixture.write("www.example.com/index.html", "x");
    assert!(
        fixture
            .fails(&["import", "public"])
            .contains("--site HOST --date WHEN")
    );
    let refusal = fixture.fails(&["import", "www.example.com"]);
    assert!(
        refusal.contains("--date") && !refusal.contains("--site"),
        "{refusal}"
    );
}

#[test]
fn dated_mirrors_need_no_flags_and_may_change_back() {
    let fixture = Fixture::new();
    for (date, content) in [
        ("2020-01-01", "a"),
        ("2020-02-01", "b"),
        ("2020-03-01", "a"),
    ] {
        fixture.write(&format!("mirrors/{date}/{SITE}/index.html"), content);
    }
    assert_eq!(fixture.json(&["import", "mirrors"]).len(), 3);
    assert_eq!(fixture.cat("/", "2020-03").unwrap(), "a");
    assert!(fixture.json(&["import", "mirrors"]).is_empty());
}

#[test]
#[cfg(unix)]
fn the_names_and_links_that_wget_converts_lead_to_the_true_urls() {
    let fixture = Fixture::new();
    let home = "<a href='list.php%3Fid=1.html'></a><img src=../cdn.example.net/a.gif>";
    fixture.write("wget/www.example.com/index.html", home);
    fixture.write("wget/www.example.com/list.php?id=1.html", "<html>converted");
    fixture.write("wget/www.example.com/list.php?id=1.orig", "<html>one");
    fixture.write("wget/cdn.example.net/a.gif", "GIF89a");
    assert_eq!(fixture.json(&["import", "wget", "--date", "2020"]).len(), 1);

    assert_eq!(fixture.cat("/list.php?id=1", "2020").unwrap(), "<html>one");
    let stored = fixture.stored("/", "2020");
    assert!(
        stored.contains("_hosts/cdn.example.net/a.gif") && !stored.contains("go.html"),
        "{stored}"
    );
}

#[test]
#[cfg(unix)]
fn a_symbolic_link_is_followed_only_within_the_folder() {
    let fixture = Fixture::new();
    fixture.write("public/v2/a.txt", "a");
    fixture.write("outside.txt", "private");
    for (target, link) in [
        ("v2", "latest"),
        ("../outside.txt", "b.txt"),
        ("..", "v2/up"),
    ] {
        std::os::unix::fs::symlink(target, fixture.path(&format!("public/{link}"))).unwrap();
    }
    assert!(
        import(&fixture, "2020")["notes"]
            .to_string()
            .contains("b.txt")
    );
    assert_eq!(fixture.cat("/latest/a.txt", "2020").unwrap(), "a");
    assert_eq!(fixture.cat("/b.txt", "2020"), None);
}

#[test]
fn wgets_names_on_windows_have_an_at_sign_for_the_question_mark() {
    let fixture = Fixture::new();
    fixture.write("www.example.com/index.html", "<img src=a.gif?7>");
    for name in ["list.php@page=2", "a.gif@7", "logo@2x.png"] {
        fixture.write(&format!("www.example.com/{name}"), name);
    }
    fixture.ok(&["import", "www.example.com", "--date", "2021-03-08"]);
    for url in ["/list.php?page=2", "/a.gif?7", "/logo@2x.png"] {
        assert_eq!(
            fixture.cat(url, "2021").unwrap(),
            url[1..].replace('?', "@")
        );
    }
}
