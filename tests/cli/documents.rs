//! Office files are searched and compared by their text.

use serde_json::json;

use crate::fixture::{Fixture, assert_same_tree, noted, tree};
use crate::warc::{Warc, absolute, package};

const BYTES: &str = "application/octet-stream";

fn relationships(related: &[(&str, &str)]) -> Vec<u8> {
    let list = (related.iter().zip(1..)).map(|((kind, target), id)| {
        format!("<Relationship Id='r{id}' Type='http://a.test/{kind}' Target='{target}'/>")
    });
    format!("<Relationships>{}</Relationships>", String::from_iter(list)).into()
}

/// Its main part has `main`, and is related to one part of each kind in `parts`.
fn open_xml(main: &str, parts: &[(&str, &str)]) -> Vec<u8> {
    let names = Vec::from_iter((0..parts.len()).map(|number| format!("/p/{number}.xml")));
    let related = Vec::from_iter(parts.iter().zip(&names).map(|(it, name)| (it.0, &**name)));
    let lists = [
        relationships(&[("officeDocument", "p/main.xml")]),
        relationships(&related),
    ];
    let mut members = vec![
        ("[Content_Types].xml", &b"<Types/>"[..]),
        ("_rels/.rels", &lists[0]),
        ("p/_rels/main.xml.rels", &lists[1]),
        ("p/main.xml", main.as_bytes()),
    ];
    members.extend((names.iter().zip(parts)).map(|(name, it)| (&name[1..], it.1.as_bytes())));
    package(&members)
}

fn word(runs: &str) -> Vec<u8> {
    let footer = "<w:ftr><w:p><w:t>Small print</w:t></w:p></w:ftr>";
    open_xml(
        &format!("<w:document><w:p>{runs}</w:p></w:document>"),
        &[("footer", footer)],
    )
}

fn open_document(body: &str) -> Vec<u8> {
    let content = format!("<office:body>{body}</office:body>");
    package(&[
        ("META-INF/manifest.xml", b"<manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

fn crawl(month: u32) -> Warc {
    Warc::new(&format!("2021-{month:02}-01")).page("/", "Home")
}

/// The lines that `diff` gives as a new file's text.
fn text_of(file: Vec<u8>) -> Vec<String> {
    let fixture = Fixture::new();
    fixture.import(&crawl(1).file("/get?id=1", BYTES, file), &[]);
    let diff = fixture.ok(&["diff", &absolute("/get?id=1")]);
    let added = diff.lines().filter_map(|line| line.strip_prefix('+'));
    added.map(str::to_owned).collect()
}

#[test]
fn a_text_is_read_without_what_was_taken_out() {
    let runs = "<w:t>Fi</w:t><w:t>sh &amp;</w:t><w:tab/><w:del><w:t>peas</w:t></w:del>\
                <w:instrText>PAGE</w:instrText><w:t>chips</w:t>";
    assert_eq!(text_of(word(runs)), ["Fish & chips", "Small print"]);
    let body = "<office:text><text:tracked-changes><text:p>peas</text:p></text:tracked-changes>\
                <text:h>Menu</text:h><text:p>Fi<text:span>sh</text:span><text:s/>pie</text:p></office:text>";
    assert_eq!(text_of(open_document(body)), ["Menu", "Fish pie"]);
}

#[test]
fn a_row_of_cells_is_a_line_and_slides_keep_their_order() {
    let sheet = "<s><row><c t='s'><v>1</v></c><c><v>0.30000000000000004</v></c><c/>\
                 <c s='1'><v>44256</v></c><c s='2'><f>A1</f><v>0.07</v></c></row></s>";
    let styles = "<s><numFmt numFmtId='164' formatCode='d/m/yy'/>\
                  <cellXfs><xf/><xf numFmtId='164'/><xf numFmtId='9'/></cellXfs></s>";
    let strings = "<sst><si><t>Unused</t></si><si><t>Fee</t></si></sst>";
    let parts = [
        ("worksheet", sheet),
        ("styles", styles),
        ("sharedStrings", strings),
    ];
    let workbook = open_xml(
        "<workbook><sheet name='Fees' r:id='r1'/></workbook>",
        &parts,
    );
    assert_eq!(text_of(workbook), ["Fees", "Fee | 0.3 | 2021-03-01 | 7%"]);

    let body = "<office:spreadsheet><table:table table:name='Fees'><table:table-row>\
                <table:table-cell table:number-columns-repeated='2'><text:p>5</text:p></table:table-cell>\
                </table:table-row><table:table-row table:number-rows-repeated='999999999999'>\
                <table:table-cell/></table:table-row></table:table></office:spreadsheet>";
    assert_eq!(text_of(open_document(body)), ["Fees", "5 | 5"]);

    let slides = [
        ("slide", "<a:p><a:t>Last</a:t></a:p>"),
        ("slide", "<a:p><a:t>First</a:t></a:p>"),
    ];
    let show = open_xml(
        "<p:l><p:sldId id='9' r:id='r2'/><p:sldId r:id='r1'/></p:l>",
        &slides,
    );
    assert_eq!(text_of(show), ["First", "Last"]);
}

#[test]
fn an_edit_is_shown_word_by_word_and_saving_again_is_none() {
    let fixture = Fixture::new();
    let versions = [
        "<w:t>The fee is 250</w:t>",
        "<w:t>The fee</w:t><w:br/><w:t>is 250</w:t>",
        "<w:t>The fee</w:t><w:br/><w:t>is 400</w:t>",
    ];
    let (url, mut changed) = (absolute("/fees.docx"), Vec::new());
    for (month, runs) in (1..).zip(versions) {
        let plain = format!("The fare is {month}");
        let crawl = crawl(month).file("/fees.docx", BYTES, word(runs));
        fixture.import(&crawl.file("/fares.txt", "text/plain", plain), &[]);
        let row = &fixture.json(&["diff", &url])[0];
        changed.push(json!([row["text_changed"], row["content_changed"]]));
    }
    assert_eq!(
        json!(changed),
        json!([[true, true], [false, false], [true, true]])
    );
    assert!(
        fixture
            .ok(&["diff", &url, "--words"])
            .contains("is [-250-]{+400+}")
    );
    assert_eq!(fixture.json(&["search", "fee is 250"]).len(), 1);

    let derived = tree(&fixture.in_site("_viewer"));
    let count = |folder: &str, text: &str| {
        let files = derived.iter().filter(|(path, _)| path.starts_with(folder));
        files
            .filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text))
            .count()
    };
    assert_eq!(count("changes", "<ins>400</ins>"), 1);
    assert_eq!(
        [count("texts", "The fee"), count("texts", "The fare")],
        [3, 3]
    );
    fixture.ok(&["reindex"]);
    assert_same_tree(&derived, &tree(&fixture.in_site("_viewer")));
}

#[test]
fn files_that_cannot_be_read_are_named() {
    let endless = "<office:spreadsheet><table:table-row table:number-rows-repeated='999999999999'>\
                   <table:table-cell><text:p>TEXT</text:p></table:table-cell></table:table-row></office:spreadsheet>";
    let endless = open_document(&endless.replace("TEXT", &"x".repeat(10_000)));
    let manifest = (
        "META-INF/manifest.xml",
        &b"<m><manifest:encryption-data/></m>"[..],
    );
    let first = (crawl(1).file("/cut.docx", BYTES, &word("")[..200]))
        .file("/endless.ods", BYTES, endless)
        .file(
            "/locked.odt",
            BYTES,
            package(&[manifest, ("content.xml", b"?")]),
        )
        .file("/old.doc", "application/msword", b"\xd0\xcf\x11\xe0 one")
        .file(
            "/photos.zip",
            "application/zip",
            package(&[("a.jpg", b"?")]),
        );
    let fixture = Fixture::new();
    let report = fixture.import(&first, &[]);
    for (cause, url) in [
        ("it is broken", "/cut.docx"),
        ("it is too large", "/endless.ods"),
        ("it is encrypted", "/locked.odt"),
        ("it is in an older office format", "/old.doc"),
    ] {
        assert_eq!(noted(&report, cause), [absolute(url)]);
    }
    fixture.import(
        &crawl(2).file("/old.doc", "application/msword", b"\xd0\xcf\x11\xe0 two"),
        &[],
    );
    let row = &fixture.json(&["diff", &absolute("/old.doc")])[0];
    assert_eq!(row["unreadable"], "it is in an older office format");
    assert_eq!(row["content_changed"], true);
}
