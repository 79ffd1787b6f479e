//! What a recording keeps of sign-ins, and how a file that was fetched in part is replayed.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use super::client::Server;
use super::origin::Origin;
use super::recording::{finish, with_policy};
use crate::fixture::{Fixture, tree};
use crate::warc::absolute;

const HTML: &str = "Content-Type: text/html\r\n";
const JSON: &str = "Content-Type: application/json\r\n";

fn recording() -> (Fixture, Origin, Server) {
    let (fixture, origin) = with_policy("keep = 'all'");
    let server = origin.recorder(&fixture, &["--policy", "policy.toml"]);
    (fixture, origin, server)
}

fn post(server: &Server, path: &str, body: &str) -> String {
    server.send("POST", &absolute(path), &[], body).body
}

fn holds(fixture: &Fixture, text: &str) -> bool {
    let files = tree(&fixture.path("archive"));
    (files.values()).any(|file| String::from_utf8_lossy(file).contains(text))
}

fn digest(form: &str) -> String {
    data_encoding::HEXLOWER.encode(&Sha256::digest(form))
}

#[test]
fn a_password_is_known_by_its_input_and_withheld_wherever_it_comes_back() {
    let (fixture, origin, server) = recording();
    origin.page(
        "/in",
        "<input name=u><input name=f2 type=PASSWORD><input name=f3 autocomplete=one-time-code>",
    );
    server.get(&absolute("/in"));
    let forms = ["u=anna&f2=zebra+%26+%C3%A5%2541", "f3=493817"];
    for form in forms {
        post(&server, "/in", form);
    }
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    let again = r#"<p>anna: zebra &amp; &aring;%41<script>a="zebra \u0026 \u00e5%41"</script><input type=password value=zq>"#;
    packed.write_all(again.as_bytes()).unwrap();
    let headers = format!("{HTML}Content-Encoding: gzip\r\n");
    origin.answer("/again", 200, &headers, packed.finish().unwrap());
    server.get(&absolute("/again"));
    let is_clean =
        || !holds(&fixture, "zebra") && !forms.iter().any(|own| holds(&fixture, &digest(own)));
    assert!(is_clean() && holds(&fixture, "anna"));
    finish(&server);
    assert!(is_clean());
    assert_eq!(
        fixture.cat("/again", "latest").unwrap(),
        r#"<p>anna: [withheld]<script>a="[withheld]"</script><input type=password value=[withheld]>"#
    );
}

#[test]
fn a_sign_in_that_no_page_showed_is_known_by_its_answer() {
    let (fixture, origin, server) = recording();
    let (token, cookie) = ("k7Qx92mVb41LpZ08", "c4f1e9a7b2d8c3e6");
    origin.answer(
        "/api",
        200,
        JSON,
        format!(r#"{{"data":{{"accessToken":"{token}"}}}}"#),
    );
    origin.answer(
        "/form",
        303,
        &format!("Location: /\r\nSet-Cookie: k={cookie}\r\n"),
        "",
    );
    origin.answer(
        "/page",
        200,
        &format!("{HTML}Set-Cookie: j=1\r\n"),
        "<p>Welcome",
    );
    origin.answer("/slip", 401, JSON, "{}");
    let json = r#"{"a":"anna","b":"zebra"}"#;
    let sent = [
        ("/slip", json),
        ("/api", json),
        ("/form", "a=1&b=zebra"),
        ("/page", "c=2&d=zebra"),
    ];
    for (path, body) in sent {
        post(&server, path, body);
    }
    let headers = format!("{HTML}X-Auth-Token: zebra\r\nLink: </a?t={token}>\r\n");
    origin.answer(
        "/",
        200,
        &headers,
        format!("<a href='/file?t={token}'>{cookie}</a>"),
    );
    origin.page(&format!("/file?t={token}"), "<p>Yours");
    assert!(server.get(&absolute("/")).body.contains(token));
    server.get(&absolute(&format!("/file?t={token}")));
    let is_clean = || {
        ![token, cookie, "zebra"]
            .iter()
            .any(|own| holds(&fixture, own))
            && !sent.iter().any(|(_, body)| holds(&fixture, &digest(body)))
    };
    assert!(is_clean() && holds(&fixture, "Welcome"));
    finish(&server);
    assert!(is_clean());
    assert_eq!(server.get(&absolute("/file?t=[withheld]")).body, "<p>Yours");
}

#[test]
fn a_slip_in_a_form_that_a_script_built_leaves_no_digest() {
    let (fixture, origin, server) = recording();
    let answers = [
        (200, r#"{"ok": false}"#, false),
        (200, r#"{"error":"Falsches Wort"}"#, false),
        (200, "{}", false),
        (422, r#"{"grund":7}"#, false),
        (200, r#"{"error":null,"rows":[],"more":false}"#, true),
    ];
    for (number, (status, answer, is_data)) in answers.into_iter().enumerate() {
        let (path, body) = (
            format!("/{number}"),
            format!(r#"{{"a":"anna","b":"zebr{number}"}}"#),
        );
        origin.answer(&path, status, JSON, answer);
        post(&server, &path, &body);
        assert_eq!(holds(&fixture, &digest(&body)), is_data, "{answer}");
    }
}

#[test]
fn searches_and_postbacks_are_kept_whatever_they_say_and_though_a_cookie_is_refreshed() {
    let (_fixture, origin, server) = recording();
    let answer = |number: usize| {
        let page = format!("<input name=q><input name=pw type=password><p>{number}");
        origin.answer(
            "/",
            200,
            &format!("{HTML}Set-Cookie: seen={number}\r\n"),
            page,
        );
    };
    answer(0);
    server.get(&absolute("/"));
    let forms = [
        "q=boarding+pass",
        "q=password%3Dsecret",
        "__VIEWSTATE=a%2Fpw%2Botp&q=pin&pw=",
    ];
    let live = Vec::from_iter(forms.iter().zip(1..).map(|(form, number)| {
        answer(number);
        post(&server, "/", form)
    }));
    finish(&server);
    assert_eq!(live, forms.map(|form| post(&server, "/", form)));
}

#[test]
fn the_start_of_a_file_is_never_replayed_as_all_of_it() {
    let (fixture, origin, server) = recording();
    origin.answer(
        "/a.json",
        206,
        &format!("{JSON}Content-Range: bytes 0-3/9\r\n"),
        "[1,2",
    );
    let url = absolute("/a.json");
    server.get(&url);
    finish(&server);
    for answer in [server.get(&url), server.follow(&format!("/web/2999/{url}"))] {
        assert_eq!(answer.parts(), (206, "[1,2"));
        assert_eq!(answer.header("content-range"), Some("bytes 0-3/9"));
    }
    let range = server.get_with(&url, &[("Range", "bytes=2-")]);
    assert_eq!(range.header("content-range"), Some("bytes 2-3/9"));
    assert!(holds(&fixture, r#""status":206,"type":"application/json"#));
}
