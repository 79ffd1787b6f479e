//! The `watch` entries of a policy.

use chrono::{DateTime, Utc};

use super::origin::{Origin, SLOW};
use super::recording::{finish, versions, with_policy};
use crate::warc::{absolute, gzip};

const POLICY: &str = "[[watch]]\nurl = 'http://www.example.com/'\nevery = '1s'";

#[test]
fn a_watch_asks_conditionally_and_stores_only_changes() {
    let (fixture, origin) = with_policy(POLICY);
    origin.page(
        "/",
        "<link rel=stylesheet href=s.css><a href=other>Other</a>",
    );
    origin.answer(
        "/s.css",
        200,
        "Content-Type: text/css\r\n",
        "p { background: url(a.gif) }",
    );
    origin.answer("/a.gif", 200, "", "GIF89a one");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    origin.wait_for("/a.gif", 304);
    origin.wait_for("/", 304);
    finish(&server);
    drop(server);
    assert_eq!(fixture.json(&["list", "--at", "latest"]).len(), 3);

    origin.requests.try_iter().for_each(drop);
    origin.answer("/a.gif", 200, "", "GIF89a two");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    origin.wait_for("/a.gif", 200);
    origin.wait_for("/a.gif", 304);
    finish(&server);
    assert_eq!(versions(&fixture, "/a.gif"), ["GIF89a one", "GIF89a two"]);
    let snapshots = fixture.json(&["list"]);
    let counts = ["changed", "unchanged", "unconfirmed"]
        .map(|count| Vec::from_iter(snapshots.iter().map(|own| own[count].as_u64().unwrap())));
    // The first round, the last check before the restart, and the change.
    assert_eq!(counts, [[0, 0, 1], [0, 3, 2], [0, 0, 0]]);
}

#[test]
fn a_watch_reads_a_page_that_comes_compressed_and_notices_a_file_go() {
    let (fixture, origin) = with_policy(POLICY);
    let headers = "Content-Type: text/html\r\nContent-Encoding: gzip\r\n";
    origin.answer("/", 200, headers, gzip(b"<img src=a.gif>"));
    origin.answer("/a.gif", 200, "", "GIF89a");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    origin.wait_for("/a.gif", 304);
    finish(&server);
    assert_eq!(fixture.cat("/a.gif", "latest").unwrap(), "GIF89a");
    origin.answer("/a.gif", 410, "", "gone");
    // The second round begins only when the first is in the journal.
    origin.wait_for("/a.gif", 410);
    origin.wait_for("/", 304);
    finish(&server);
    assert_eq!(fixture.cat("/a.gif", "latest"), None);
}

#[test]
fn a_period_does_not_end_between_a_page_and_what_it_embeds() {
    let (fixture, origin) = with_policy(&POLICY.replace("1s", "1h"));
    origin.page("/", &format!("<img src={SLOW}>"));
    origin.answer(SLOW, 200, "", "GIF89a");
    let mut server = origin.recorder(&fixture, &["--policy", "policy.toml", "--period", "1s"]);
    let first = server.next_line();
    assert!(first.contains("2 added"), "{first}");
}

/// Waits until a round that began after this call is over. The page must not answer otherwise.
fn await_round(origin: &Origin, status: u16) {
    origin.requests.try_iter().for_each(drop);
    origin.wait_for("/", status);
    origin.wait_for("/", status);
}

#[test]
fn an_edit_is_dated_from_the_last_good_check_across_an_outage_and_a_restart() {
    let (fixture, origin) = with_policy(POLICY);
    origin.page("/", "<p>One<img src=a.gif>");
    origin.answer("/a.gif", 200, "", "GIF89a");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    await_round(&origin, 304);
    let still_old = Utc::now().timestamp();
    await_round(&origin, 304);
    origin.answer("/", 503, "", "Busy");
    origin.wait_for("/", 503);
    let unseen = Utc::now().timestamp();
    await_round(&origin, 503);
    finish(&server);
    drop(server);
    assert_eq!(fixture.json(&["list"]).len(), 1);

    origin.page("/", "<p>Two<img src=a.gif>");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    await_round(&origin, 304);
    finish(&server);
    let lives = fixture.json(&["history", &absolute("/")]);
    let last_seen = DateTime::parse_from_rfc3339(lives[0]["last_seen"].as_str().unwrap());
    assert!(
        (still_old..=unseen).contains(&last_seen.unwrap().timestamp()),
        "{lives:?}"
    );
    assert_eq!(lives.len(), 2);
    let newest = fixture.json(&["list"]).pop().unwrap();
    assert!(newest["id"].as_i64().unwrap() <= Utc::now().timestamp());
}

#[test]
fn a_change_confirms_the_other_watched_pages_of_its_site() {
    let seldom = "\n[[watch]]\nurl = 'http://www.example.com/terms'\nevery = '1h'";
    let (fixture, origin) = with_policy(&format!("{POLICY}{seldom}"));
    origin.page("/", "<p>One");
    origin.page("/terms", "<p>Terms");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    await_round(&origin, 304);
    origin.page("/", "<p>Two");
    origin.wait_for("/terms", 304);
    await_round(&origin, 304);
    finish(&server);
    let newest = fixture.json(&["list"]).pop().unwrap();
    let counts = ["changed", "unchanged", "unconfirmed"].map(|count| newest[count].as_u64());
    assert_eq!(counts, [1, 1, 0].map(Some));
}

#[test]
fn a_maintenance_page_deletes_nothing_but_a_permanent_redirect_counts() {
    let (fixture, origin) = with_policy(POLICY);
    origin.page("/", "<p>Terms");
    origin.page("/away", "<p>Back soon");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    await_round(&origin, 304);
    origin.answer("/", 302, "Location: /away\r\n", "");
    await_round(&origin, 302);
    origin.page("/", "<p>Terms");
    await_round(&origin, 304);
    finish(&server);
    let lives = fixture.json(&["history", &absolute("/")]);
    assert!(
        lives.len() == 1 && lives[0]["expired"].is_null(),
        "{lives:?}"
    );
    assert_eq!(fixture.json(&["list"]).pop().unwrap()["unchanged"], 1);

    origin.answer("/", 301, "Location: /away\r\n", "");
    await_round(&origin, 301);
    finish(&server);
    assert_eq!(fixture.cat("/", "latest").unwrap(), "<p>Back soon");
}

#[test]
fn a_nonce_makes_no_version_and_hides_no_edit() {
    let (fixture, origin) = with_policy(POLICY);
    let serve = |nonce: u32, price: u32| {
        origin.answer(&format!("/a.gif?v={nonce}"), 200, "", "GIF89a");
        let script = format!("<script nonce={nonce}>price={price}</script>");
        origin.page("/", &format!("{script}<img src='a.gif?v={nonce}'>"));
    };
    serve(0, 10);
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    await_round(&origin, 304);
    for nonce in 1..4 {
        serve(nonce, 10);
        await_round(&origin, 200);
    }
    finish(&server);
    assert_eq!(fixture.json(&["list"]).len(), 1);
    serve(4, 12);
    await_round(&origin, 304);
    finish(&server);
    assert!(fixture.cat("/", "latest").unwrap().contains("price=12"));
    assert_eq!(fixture.json(&["list"]).len(), 3);
}

#[test]
fn browsing_a_watched_site_keeps_the_check_before_it() {
    let (fixture, origin) = with_policy(POLICY);
    origin.page("/", "<p>Home");
    origin.page("/other", "<p>Other");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    await_round(&origin, 304);
    server.get(&absolute("/other"));
    finish(&server);
    let snapshots = fixture.json(&["list"]);
    let count = |name| Vec::from_iter(snapshots.iter().map(|own| own[name].as_u64().unwrap()));
    assert_eq!([count("added"), count("unchanged")], [[1, 0, 1], [0, 1, 0]]);
}

#[test]
fn a_random_word_that_stays_is_an_edit() {
    let (fixture, origin) = with_policy(POLICY);
    origin.page("/", "<script>film='a1B2c3D4e5'</script>");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    await_round(&origin, 304);
    origin.page("/", "<script>film='z9Y8x7W6v5'</script>");
    await_round(&origin, 304);
    finish(&server);
    assert!(fixture.cat("/", "latest").unwrap().contains("z9Y8x7W6v5"));
}
