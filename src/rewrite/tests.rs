use encoding_rs::{ISO_2022_JP, SHIFT_JIS};
use url::Url;

use super::*;
use crate::document::{Kind, decode, parse};

const HEAD: &str = concat!(
    r#"<meta charset="UTF-8"><meta http-equiv="Content-Security-Policy" content="default-src "#,
    r#"'self' file: data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self' file:">"#,
    r#"<script src="../_viewer/sim.js" data-sim-url="http://h.test/" data-sim-key="//h.test/">"#,
    "</script>"
);

/// Stores a document as `/` of a site whose paths say what became of them.
fn store(bytes: &[u8], kind: Kind, charset: Option<&str>, plain: bool) -> Vec<u8> {
    let own = Url::parse("http://h.test/").unwrap();
    let path = |text: &str| ArchivePath::try_from(text.to_owned()).unwrap();
    let (index, other) = (path("index.html"), path("d/file.html"));
    let (old, new) = ("100".parse().unwrap(), "200".parse().unwrap());
    let outline = parse(bytes, kind, charset).outline;
    let base = outline.base_url(&own);
    let urls: Vec<_> = (outline.references.iter())
        .map(|it| outline.resolve(&base, &it.text))
        .collect();
    let file = |folder, path, via, fragment| Target::File {
        url: "http://h.test/file",
        stands_for: None,
        folder,
        path,
        charset: None,
        via,
        is_shared: false,
        fragment,
    };
    let targets: Vec<_> = (urls.iter())
        .map(
            |url| match url.as_ref().map(|url| (url.path(), url.as_str())) {
                Some(("/", _)) => file(new, &index, None, None),
                Some(("/new", _)) => file(new, &other, None, None),
                Some(("/old", _)) => file(old, &other, None, None),
                Some(("/moved", url)) => file(new, &other, Some(url), Some("there")),
                Some((_, url)) => Target::Missing { url },
                None => Target::NotWeb,
            },
        )
        .collect();
    let page = Page {
        url: own.as_str(),
        key: &Key::global(&own),
        folder: new,
        path: &index,
        plain,
        stand_ins: &BTreeMap::new(),
    };
    rewrite(bytes, &outline, &page, &targets).into_owned()
}

fn stored(source: &str, kind: Kind) -> String {
    let bytes = store(source.as_bytes(), kind, None, false);
    let head = |spelling: &str| {
        let end = format!(r#"/" data-sim-replay="{spelling}"></script>"#);
        HEAD.replace(r#"/"></script>"#, &end)
    };
    String::from_utf8(bytes)
        .unwrap()
        .replace(HEAD, "^")
        .replace(&head(""), "*")
        .replace(&head("root"), "*root")
        .replace(&head("full"), "*full")
}

#[test]
fn a_page_with_scripts_says_how_it_spelled_its_links() {
    for (links, expected) in [
        (["a", "../b", "/c"], "*<"),
        (["/a", "//other.test/", "http://other.test/"], "*root<"),
        (["http://h.test/a", "http://h.test/b", "/c"], "*full<"),
    ] {
        let page = links.map(|link| format!("<a href={link}>")).concat() + "<form>";
        assert!(stored(&page, Kind::Html).starts_with(expected), "{page}");
    }
}

#[test]
fn each_kind_of_link_has_its_spelling() {
    for (source, expected) in [
        ("<a href=/new#x>", "^<a href=d/file.html#x>"),
        ("<img src='/old'>", "^<img src='../100/d/file.html'>"),
        ("<a href=/#x><a href=/>", "^<a href=#x><a href=index.html>"),
        (
            "<a href=/moved#x>",
            "^<a href=d/file.html?sim-url=http%3A%2F%2Fh.test%2Fmoved#there>",
        ),
        (
            "<a href=/no#x>",
            "^<a href=../_viewer/go.html?url=http%3A%2F%2Fh.test%2Fno#x>",
        ),
        (
            "<img src=ftp://f/>",
            "^<img src=../_viewer/go.html?embed=ftp%3A%2F%2Ff%2F>",
        ),
        (
            "<a href=ftp://f/><img data-src=/no.png>",
            "^<a href=ftp://f/><img data-src=/no.png>",
        ),
        ("<a href='&#47;new&#35;x'>", "^<a href='d/file.html&#35;x'>"),
        (
            "<base href=/a/><img src=../new>",
            "^<base data-sim-base=/a/><img src=d/file.html>",
        ),
        (
            "<script src='/new?a&amp;b'></script>",
            r#"*root<script data-sim-was="/new?a&amp;b" src='d/file.html?a&amp;b'></script>"#,
        ),
    ] {
        assert_eq!(stored(source, Kind::Html), expected);
    }
}

#[test]
fn the_head_is_injected_before_anything_can_load() {
    for expected in [
        "<!-- c --><!DOCTYPE html>\n<html lang='>'>\n<head id=h>^<title>",
        "\u{feff}<!doctype html>^ <header>",
        "^Warning<!doctype html>",
    ] {
        assert_eq!(stored(&expected.replace('^', ""), Kind::Html), expected);
    }
}

#[test]
fn leaks_are_closed() {
    let page = "<link rel=preconnect href=//x><meta http-equiv=Content-Security-Policy content=x>\
        <a ping=//x><img crossorigin integrity='x'><script type=speculationrules></script>";
    let closed = "^<a ><img  ><script type=sim-speculationrules></script>";
    assert_eq!(stored(page, Kind::Html), closed);
    let image = r#"<?xml-stylesheet type="text/xsl" href="/new"?><svg xmlns="http://www.w3.org/2000/svg"
        onload="x()"><script href="/new"/><script>x()</script><image href="/old"/></svg>"#;
    let safe = r#"<svg xmlns="http://www.w3.org/2000/svg"
        ><image href="../100/d/file.html"/></svg>"#;
    assert_eq!(stored(image, Kind::Xml), safe);
}

#[test]
fn frames_without_a_file_are_left_to_the_runtime() {
    for (source, expected) in [
        (
            "<iframe src='data:text/html,%3Clink rel=preconnect href=//a.test>'>",
            "*<iframe data-sim-late-src='data:text/html,%3Clink rel=preconnect href=//a.test>'>",
        ),
        (
            "<embed src=data:text/html;base64,PGEgaHJlZj0vL2E+>",
            "*<embed data-sim-late-src=data:text/html;base64,PGEgaHJlZj0vL2E+>",
        ),
        (
            "<iframe src='data:text/html,<p>Hello'>",
            "*<iframe src='data:text/html,<p>Hello'>",
        ),
        (
            "<iframe srcdoc='<script>go()</script>'>",
            "*<iframe srcdoc='<script>go()</script>'>",
        ),
        ("<iframe srcdoc='<p>Hello'>", "^<iframe srcdoc='<p>Hello'>"),
    ] {
        assert_eq!(stored(source, Kind::Html), expected);
    }
}

#[test]
fn a_drawing_with_a_link_gets_the_runtime() {
    let drawing = r#"<svg xmlns="http://www.w3.org/2000/svg"><svg><a href="/new"/></svg></svg>"#;
    let linked = drawing.replace("/new", "d/file.html");
    let script = r#"<script xmlns="http://www.w3.org/2000/svg" href="../_viewer/sim.js"/>"#;
    let expected = linked.replace("</svg></svg>", &format!("</svg>{script}</svg>"));
    assert_eq!(stored(drawing, Kind::Xml), expected);
    let plain = store(drawing.as_bytes(), Kind::Xml, None, true);
    assert_eq!(plain, linked.as_bytes());
}

#[test]
fn plain_changes_only_what_links_need() {
    let page = b"<script type=module src=/new crossorigin></script><script>location</script>";
    let expected = b"<script type=module src=d/file.html ></script><script>location</script>";
    assert_eq!(store(page, Kind::Html, None, true), expected);
}

#[test]
fn other_encodings_keep_their_bytes() {
    let (source, expected) = (
        "表<a title=表 href='/old?表#表'>表",
        "表<a title=表 href='../100/d/file.html#表'>表",
    );
    for encoding in [SHIFT_JIS, ISO_2022_JP] {
        let bytes = store(
            &encoding.encode(source).0,
            Kind::Html,
            Some(encoding.name()),
            true,
        );
        assert_eq!(encoding.decode(&bytes).0, expected);
    }
    let wide: Vec<u8> = source.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let bytes = store(&wide, Kind::Html, Some("UTF-16BE"), false);
    assert!(decode(&bytes, Kind::Html, None).ends_with(expected));
    let broken = store(
        b"\xff<a href='/old?\xe5'>\xe5",
        Kind::Html,
        Some("UTF-8"),
        true,
    );
    assert_eq!(broken, b"\xff<a href='../100/d/file.html'>\xe5");
    let sheet = store(b"p{content:'\xe4'}", Kind::Css, Some("KOI8-R"), false);
    assert_eq!(sheet, b"@charset \"KOI8-R\";p{content:'\xe4'}");
}

#[test]
fn scripts_get_hooks_only_where_they_need_them() {
    for (source, expected) in [
        ("f('location', a.allocation)", "f('location', a.allocation)"),
        (
            "import a from './a.js'; location",
            "import a from './a.js'; location",
        ),
        ("location.href = (", "location.href = ("),
        (
            "'use strict';location.hash",
            "'use strict';+__sim(location).hash",
        ),
        ("typeof(a).location", "+typeof __sim((a)).location"),
        ("a.b.postMessage(c, d)", "+__sim(a.b).postMessage(c, d)"),
        ("a?.b.postMessage(c, d)", "+__sim(a?.b)?.postMessage(c, d)"),
        ("a.postMessage(c, '*')", "a.postMessage(c, '*')"),
        ("a.postMessage(c, [d])", "a.postMessage(c, [d])"),
        ("a?.b.location.c", "+__sim(a?.b)?.location.c"),
        (
            "new a.location.B({location})",
            "+new a.location.B({location:__sim(location)})",
        ),
        (
            "var {location: l} = window",
            "+var {location: l} = __sim(window)",
        ),
        (
            "location = a['location']",
            "+location = __sim(`assign`,location,__sim(a)['location'])",
        ),
        (
            "import(a)",
            "+__sim(`import`,`http://h.test/`,(u,o)=>import(u,o))(a)",
        ),
    ] {
        let hooked =
            stored(source, Kind::Script).replace("globalThis.__sim||=(...a)=>a.pop();", "+");
        assert_eq!(hooked, expected);
    }
    assert_eq!(
        stored("<script type=module>import './a'</script>", Kind::Html),
        "*<script type=sim-module>import /*sim*/'./a'</script><script>__sim(`module`,0)</script>"
    );
}

#[test]
fn any_bytes_can_be_stored_and_keep_their_text() {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "<a href=", "<img srcset=", "<script", "</script>", "<style>", "</style>", "<svg", "</", "<",
        ">", "/>", "\"", "'", " ", "&", "&amp;", "&#35;", "#", "?", "/old", "url(", ")", "\\", "é",
        "表", "<!--", "-->", "<!--[if", "<noscript>", "<iframe srcdoc=", " style=", "<template>",
        "</template>", "<![CDATA[", "]]>", "location", " onclick=", "=", "<meta", "<head>", "<title>",
        "<html xmlns='http://www.w3.org/1999/xhtml'>", "<!DOCTYPE a [<!ENTITY ", "<?xml-stylesheet",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let source: String = (0..16)
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .collect();
        let kind = [Kind::Html, Kind::Xml, Kind::Css, Kind::Script][random.usize(..4)];
        let charset = [None, Some("Shift_JIS"), Some("UTF-16LE")][random.usize(..3)];
        let bytes = store(source.as_bytes(), kind, charset, false);
        if kind == Kind::Html {
            let text = |bytes| parse(bytes, kind, charset).text;
            assert_eq!(text(&bytes), text(source.as_bytes()), "{source}");
        }
    }
}
