use url::Url;

use super::*;

fn references(source: &str, kind: Kind) -> Vec<String> {
    let outline = parse(source.as_bytes(), kind, None).outline;
    outline.references.into_iter().map(|it| it.text).collect()
}

fn text(source: &str) -> String {
    parse(source.as_bytes(), Kind::Html, None).text.unwrap()
}

#[test]
fn links_are_found_wherever_a_browser_would_follow_one() {
    let page = r#"<body background=a><img srcset="b,1 1x,c 2x" src=' d#x '>
        <p style="background:url(&quot;e?x&amp;y&quot;)"><a href="f?a&copy=2">
        <noscript><img src=g></noscript><iframe srcdoc="<img src=&quot;h&quot;>"></iframe>
        <meta http-equiv=refresh content="0; URL='i'"><svg><use xlink:href="j#k"/></svg>
        <style><!-- @import "k"; --></style><img data-src="l.png"><a href=f?a&amp;copy=2>"#;
    let expected = [
        "a",
        "b,1",
        "c",
        "d",
        "e?x&y",
        "f?a&copy=2",
        "g",
        "h",
        "i",
        "j",
        "k",
        "l.png",
    ];
    assert_eq!(references(page, Kind::Html), expected);
}

#[test]
fn what_only_looks_like_a_link_is_none() {
    let page = r##"<svg/><script>"<img src=a><!--"</script><textarea><img src=b></textarea>
        <!-- <img src=c> --><a href="#d"><a href="mailto:e"><div data-root="../"><img src=real>"##;
    assert_eq!(references(page, Kind::Html), ["real"]);
    let sheet = r#"@namespace url(a); /* url(b) */ p { content: "url(c)"; fill: url(#d);
        background: image-set("real" type("image/png")), url(\72 eal) }"#;
    assert_eq!(references(sheet, Kind::Css), ["real"]);
    let feed = r#"<feed xmlns="http://www.w3.org/2005/Atom"><image href="a"/></feed>"#;
    assert!(references(feed, Kind::Xml).is_empty());
}

#[test]
fn text_has_a_line_per_block_and_joins_inline_tags() {
    let page = "<!doctype html><title> A &amp;\n B</title><style>p{}</style><h1>Te<b>rms</b> </h1>
        <p>1 <  2&nbsp;&euro;<br>x<!-- no --><script>no</script><template>no</template>y</p>z";
    assert_eq!(text(page), "Terms\n1 < 2 €\nxy\nz");
    let title = parse(page.as_bytes(), Kind::Html, None).title;
    assert_eq!(title.as_deref(), Some("A & B"));
    assert_eq!(text("<script><!--<script></script>no</script>yes"), "yes");
}

#[test]
fn xhtml_is_read_as_xml() {
    let page = r#"<html xmlns="http://www.w3.org/1999/xhtml"><head><title>T</title>
        <script src="a.js"/></head><body><p>x &amp; y</p><img src="b"/></body></html>"#;
    let found = parse(page.as_bytes(), Kind::Xml, None);
    assert_eq!(
        (found.title.unwrap(), found.text.unwrap()),
        ("T".into(), "x & y".into())
    );
    assert_eq!(references(page, Kind::Xml), ["a.js", "b"]);
}

#[test]
fn the_mark_beats_the_header_which_beats_the_page() {
    let name = |bytes: &[u8], header| parse(bytes, Kind::Html, header).outline.encoding().name();
    let page = b"<!-- <meta charset=gbk> --><meta charset=latin2>";
    assert_eq!(
        name(b"\xef\xbb\xbf<meta charset=latin2>", Some("koi8-r")),
        "UTF-8"
    );
    assert_eq!(name(page, Some("koi8-r")), "KOI8-R");
    assert_eq!(name(page, Some("utf-9")), "ISO-8859-2");
    assert_eq!(name(b"<meta charset=utf-16>", None), "UTF-8");
    assert_eq!(
        name(b"<p>Caf\xe9 cr\xe8me br\xfbl\xe9e", None),
        "windows-1252"
    );
}

#[test]
fn a_query_is_sent_in_the_encoding_of_its_page() {
    let outline = parse(b"<base href=/a/>", Kind::Html, Some("windows-1251")).outline;
    let base = outline.base_url(&Url::parse("http://h.test/x").unwrap());
    let url = outline.resolve(&base, "к?q=к表").unwrap();
    assert_eq!(url.as_str(), "http://h.test/a/%D0%BA?q=%EA%26%2334920%3B");
    assert_eq!(outline.resolve(&base, "ftp://h.test/"), None);
}

#[test]
fn types_are_sniffed_as_a_browser_would() {
    for (header, path, start, expected) in [
        (None, "/a", &b" <HTML>"[..], "text/html"),
        (None, "/a.css", b"p{}", "text/css"),
        (None, "/a.php", b"words", "text/plain"),
        (Some("text/html"), "/a.php", b"GIF89a", "image/gif"),
        (
            Some("text/html"),
            "/a.php",
            b"document.write('<p>')",
            "text/javascript",
        ),
        (
            Some("text/html"),
            "/a.php",
            b"Warning: f(x) failed<p>",
            "text/html",
        ),
        (Some("text/html"), "/a.js", b"<h1>Not found", "text/html"),
        (Some("text/plain"), "/a.html", b"<html>", "text/plain"),
        (
            Some("application/octet-stream"),
            "/a.html",
            b"<html>",
            "application/octet-stream",
        ),
        (
            Some("application/octet-stream"),
            "/a",
            b"%PDF-1.4",
            "application/pdf",
        ),
    ] {
        let url = Url::parse(&format!("http://h.test{path}")).unwrap();
        assert_eq!(
            classify(header, &url, || start.to_vec()).0.as_str(),
            expected,
            "{path}"
        );
    }
    let url = Url::parse("http://h.test/").unwrap();
    let (_, charset) = classify(Some("text/css; Charset=\"latin1\""), &url, Vec::new);
    assert_eq!(charset.as_deref(), Some("windows-1252"));
}

#[test]
fn anchors_come_with_their_text() {
    let page = b"<a href=a#x>One <b>two</b></a> no <a href=b><img alt=Logo></a>";
    let expected = [("a".into(), "One two".into()), ("b".into(), "Logo".into())];
    assert_eq!(anchors(page, Kind::Html, None), expected);
}

#[test]
fn code_nested_past_any_stack_is_reported() {
    for depth in [9_000, 1_000_000] {
        let code = format!("{}location", "[".repeat(depth));
        assert_eq!(parse(code.as_bytes(), Kind::Script, None).oddities.len(), 1);
    }
}
