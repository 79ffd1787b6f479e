//! A recording from signing in to signing out, and how it ends.

use super::client::{NAVIGATION, Server};
use super::origin::Origin;
use super::recording::{finish, versions, with_policy};
use crate::fixture::Fixture;
use crate::warc::absolute;

const PRIVATE: &str = "Content-Type: text/html\r\nCache-Control: no-store\r\n";
const FORM: &str = "<title>Sign in</title><form method=post><INPUT name=k TYPE=Password></form>";
const PAGES: [&str; 5] = ["/desk", "/a", "/b", "/c", "/d"];

fn open(server: &Server, path: &str) -> u16 {
    server.get_with(&absolute(path), &NAVIGATION).status
}

fn sign_in_and_read(origin: &Origin, server: &Server) {
    origin.answer("/login", 200, PRIVATE, FORM);
    origin.answer("/", 302, "Location: /login\r\n", "");
    origin.answer("/a", 302, "Location: /login?next=a\r\n", "");
    origin.answer("/d", 200, PRIVATE, FORM);
    for path in ["/", "/login", "/a", "/d"] {
        open(server, path);
    }
    origin.answer("/", 302, "Location: /desk\r\n", "");
    open(server, "/");
    for path in PAGES {
        origin.answer(path, 200, PRIVATE, format!("<p>Mine at {path}"));
        open(server, path);
    }
}

fn sign_out(origin: &Origin, server: &Server) {
    origin.answer("/login", 200, PRIVATE, format!("{FORM}<!-- nonce -->"));
    for (path, status, headers, body) in [
        ("/", 302, "Location: /login?next=home\r\n", ""),
        ("/desk", 303, "Location: /goodbye\r\n", ""),
        ("/a", 307, "Location: /login\r\n", ""),
        ("/b", 401, PRIVATE, "Who?"),
        ("/c", 403, PRIVATE, "No"),
        ("/d", 200, PRIVATE, FORM),
    ] {
        origin.answer(path, status, headers, body);
        assert_eq!(open(server, path), status);
    }
    open(server, "/login");
}

/// Where each "Open the site" of the start page leads.
fn entrances(fixture: &Fixture) -> Vec<String> {
    let page = std::fs::read_to_string(fixture.in_site("index.html")).unwrap();
    let links = page.match_indices("\">Open the site");
    let address = |(end, _)| page[..end].rsplit('"').next().unwrap().to_owned();
    links.map(address).collect()
}

#[test]
fn signing_out_replaces_nothing_under_any_policy_or_period() {
    for (policy, periods) in [("", 1), ("", 2), ("keep='one'", 1), ("keep='all'", 2)] {
        let (fixture, origin) = with_policy(policy);
        let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
        sign_in_and_read(&origin, &server);
        if periods == 2 {
            finish(&server);
            server.choose("live", "");
        }
        sign_out(&origin, &server);
        finish(&server);
        assert_eq!(fixture.json(&["list"]).len(), periods, "{policy}");
        for path in PAGES {
            let shown = fixture.cat(path, "latest");
            assert_eq!(shown, Some(format!("<p>Mine at {path}")), "{policy}");
        }
        assert_eq!(fixture.cat("/", "latest").unwrap(), "<p>Mine at /desk");
        let entrances = entrances(&fixture);
        assert_eq!(entrances.len(), periods);
        assert!(
            entrances.iter().all(|own| own.contains("desk")),
            "{entrances:?}"
        );
        fixture.ok(&["verify"]);
    }
}

#[test]
fn the_site_opens_behind_a_sign_in_form_at_its_root() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    origin.page("/", FORM);
    origin.page("/desk", "<p>Mine");
    let server = origin.recorder(&fixture, &[]);
    for path in ["/", "/desk", "/"] {
        open(&server, path);
    }
    finish(&server);
    assert!(entrances(&fixture)[0].contains("desk"));
    assert_eq!(fixture.cat("/", "latest").unwrap(), FORM);
}

#[test]
fn what_an_opened_page_loads_is_kept_though_marked_no_store() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    origin.answer("/", 200, PRIVATE, "<p>Mine");
    origin.answer("/data", 200, "Cache-Control: no-store\r\n", "1");
    let server = origin.recorder(&fixture, &[]);
    open(&server, "/");
    server.get(&absolute("/data"));
    let embedded = "http://cdn.example.net/data";
    server.get_with(embedded, &[("Referer", &absolute("/"))]);
    server.get("http://maker.example/data");
    finish(&server);
    assert_eq!(fixture.json(&["list"]).len(), 1);
    for (url, body) in [("/", "<p>Mine"), ("/data", "1"), (embedded, "1")] {
        assert_eq!(fixture.cat(url, "latest").unwrap(), body);
    }
}

#[test]
fn polling_makes_no_snapshots_and_quick_versions_none_in_the_future() {
    let (fixture, origin) = (Fixture::new(), Origin::start());
    let server = origin.recorder(&fixture, &[]);
    for count in 0..45 {
        if count % 9 == 0 {
            origin.page("/", &format!("<p>Version {count}"));
            open(&server, "/");
        }
        let json = "Content-Type: application/json\r\n";
        origin.answer("/poll", 200, json, format!("[{count}]"));
        server.get(&absolute("/poll"));
    }
    finish(&server);
    let now = chrono::Utc::now().timestamp();
    let snapshots = fixture.json(&["list"]);
    assert_eq!(snapshots.len(), 5);
    assert!(
        snapshots
            .iter()
            .all(|own| own["id"].as_i64().unwrap() <= now)
    );
    assert_eq!(versions(&fixture, "/").len(), 5);
    assert_eq!(fixture.cat("/poll", "latest").unwrap(), "[44]");
}

#[cfg(unix)]
#[test]
fn a_waiting_journal_is_named_and_a_hangup_imports_the_rest() {
    use tokio::signal::unix::{SignalKind, signal};

    let (fixture, origin) = (Fixture::new(), Origin::start());
    origin.page("/a", "<p>A");
    origin.page("/b", "<p>B");
    open(&origin.recorder(&fixture, &[]), "/a");
    for command in ["list", "verify"] {
        let error = fixture.fails(&[command]);
        assert!(
            error.contains("1.warc") && error.contains("serve --record"),
            "{error}"
        );
    }
    // Under `nohup` the recorder would inherit an ignored signal. A handled one is not inherited.
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(async { drop(signal(SignalKind::hangup()).unwrap()) });
    let server = origin.recorder(&fixture, &[]);
    open(&server, "/b");
    assert_eq!(server.stop_by("HUP"), Some(0));
    assert_eq!(versions(&fixture, "/a"), ["<p>A"]);
    assert_eq!(versions(&fixture, "/b"), ["<p>B"]);
}
