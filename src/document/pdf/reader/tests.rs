use lopdf::{Dictionary, Document, Object, ObjectId, Stream, dictionary};
use lopdf::{EncryptionState, EncryptionVersion, Permissions};

use super::*;

const TERMS: &str = "BT /F 12 Tf 14 TL 50 700 Td (Terms  of) Tj (sale) ' ET";
const FORM: ObjectId = (100, 0);
const PAGES: ObjectId = (101, 0);

/// A document with these pages, which may draw `/Form`, an `/Image` and text in the font `/F`.
fn document(pages: &[&str], form: &str) -> Document {
    let mut document = Document::with_version("1.5");
    let stream = |dictionary, content: &str| Stream::new(dictionary, content.into());
    let image = document.add_object(stream(dictionary! {"Subtype" => "Image"}, "/Image Do Q Tj"));
    let mut kids = Vec::new();
    for content in pages {
        let content = document.add_object(stream(Dictionary::new(), content));
        let page = dictionary! {"Type" => "Page", "Parent" => PAGES, "Contents" => content};
        kids.push(Object::from(document.add_object(page)));
    }
    let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
    let tree = dictionary! {
        "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids,
        "MediaBox" => [0, 0, 600, 800].map(Object::from).to_vec(),
        "Resources" => dictionary! {
            "Font" => dictionary! {"F" => font},
            "XObject" => dictionary! {"Form" => FORM, "Image" => image},
        },
    };
    let root = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => PAGES});
    let info = document.add_object(dictionary! {"Title" => Object::string_literal("Our terms")});
    let form = stream(dictionary! {"Subtype" => "Form"}, form);
    document
        .objects
        .extend([(FORM, form.into()), (PAGES, tree.into())]);
    document.max_id = PAGES.0;
    let id = vec![Object::string_literal("0123456789abcdef"); 2];
    document.trailer = dictionary! {"Root" => root, "Info" => info, "ID" => id};
    document
}

fn bytes(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn read_bytes(bytes: Vec<u8>) -> Text {
    read(&bytes)
}

fn encrypted(user_password: &str) -> Vec<u8> {
    let mut document = document(&[TERMS], "");
    let version = EncryptionVersion::V2 {
        document: &document,
        owner_password: "owner",
        user_password,
        key_length: 128,
        permissions: Permissions::PRINTABLE,
    };
    let state = EncryptionState::try_from(version).unwrap();
    document.encrypt(&state).unwrap();
    bytes(document)
}

#[test]
fn text_is_read_from_pages_and_forms_past_images_and_odd_colours() {
    let pages = [TERMS, "/Unknown cs /Image Do /Form Do"];
    let read = read_bytes(bytes(document(&pages, "BT /F 9 Tf (Annex) Tj ET")));
    assert_eq!(read.text, "Terms of\nsale\nAnnex");
    assert_eq!((&*read.title, read.flaw), ("Our terms", None));
}

#[test]
fn a_page_that_lacks_its_font_or_never_ends_costs_only_itself() {
    for page in ["BT /Missing 9 Tf (lost) Tj ET", "/Form Do"] {
        let read = read_bytes(bytes(document(&[page, TERMS], "/Form Do")));
        assert_eq!(read.text, "Terms of\nsale");
        assert_eq!(read.flaw, Some(Flaw::BrokenPages));
    }
}

#[test]
fn broken_files_and_scans_are_told_apart() {
    let mut own_child = document(&[TERMS], "");
    let tree = own_child.get_dictionary_mut(PAGES).unwrap();
    tree.set("Kids", vec![Object::from(PAGES)]);
    let cut_off = bytes(document(&[TERMS], ""))[..200].to_vec();
    for file in [Vec::new(), b"<html>".to_vec(), cut_off, bytes(own_child)] {
        assert_eq!(read_bytes(file).flaw, Some(Flaw::Broken));
    }
    let scan = bytes(document(&["/Image Do"], ""));
    assert_eq!(read_bytes(scan).flaw, Some(Flaw::NoText));
}

#[test]
fn only_a_file_that_needs_a_password_counts_as_encrypted() {
    assert_eq!(read_bytes(encrypted("secret")), Flaw::Encrypted.into());
    assert_eq!(read_bytes(encrypted("")).text, "Terms of\nsale");
}

#[test]
fn an_enormous_file_is_not_inflated() {
    let mut bomb = document(&[&" ".repeat(65 << 20)], "");
    bomb.compress();
    assert_eq!(read_bytes(bytes(bomb)), Flaw::Enormous.into());
}

#[test]
fn forms_that_multiply_without_end_are_given_up() {
    // Each of 30 forms draws the next one twice, which makes a billion drawings.
    let mut document = document(&["/Form Do"], "");
    let mut form = Stream::new(dictionary! {"Subtype" => "Form"}, Vec::new());
    for _ in 0..30 {
        let next = dictionary! {"XObject" => dictionary! {"Form" => document.add_object(form)}};
        let dictionary = dictionary! {"Subtype" => "Form", "Resources" => next};
        form = Stream::new(dictionary, "/Form Do /Form Do".into());
    }
    document.objects.insert(FORM, form.into());
    let read = extract(&bytes(document), &Budget::new(1 << 20));
    assert_eq!(read, Err(Flaw::Enormous));
}

#[test]
fn glyphs_and_a_fonts_streams_count_as_work() {
    let flaw = |file: &[u8], work| extract(file, &Budget::new(work)).err();
    let plain = bytes(document(&[TERMS], ""));
    assert_eq!(flaw(&plain, 100_000), None);

    let glyphs = format!("BT /F 9 Tf ({}) Tj", "a".repeat(20_000));
    let wordy = bytes(document(&[&glyphs], ""));
    let mapped = with_font(Dictionary::new(), &" ".repeat(100_000), "");
    for file in [wordy, mapped] {
        assert_eq!(flaw(&file, 100_000), Some(Flaw::Enormous));
        assert_eq!(flaw(&file, 300_000), None);
    }
}

#[test]
fn a_panic_in_the_parser_makes_the_file_broken() {
    assert_eq!(isolated(|| panic!("an odd file")), Err(Flaw::Broken));
}

fn drawn(font: Dictionary, to_unicode: &str, content: &str) -> Text {
    read_bytes(with_font(font, to_unicode, content))
}

/// A file that draws `content` at size 10 in this font.
fn with_font(font: Dictionary, to_unicode: &str, content: &str) -> Vec<u8> {
    let mut document = document(&[&format!("BT /F 10 Tf {content} ET")], "");
    let map = document.add_object(Stream::new(Dictionary::new(), to_unicode.into()));
    let mut font = font;
    font.set("ToUnicode", map);
    let resources = dictionary! {"Font" => dictionary! {"F" => font}};
    let tree = document.get_dictionary_mut(PAGES).unwrap();
    tree.set("Resources", resources);
    bytes(document)
}

fn composite(encoding: &str) -> Dictionary {
    let list = vec![Object::from(900)];
    let widths = vec![1.into(), 26.into(), 700.into(), 27.into(), list.into()];
    let descendants = vec![Object::from(dictionary! {"DW" => 0, "W" => widths})];
    dictionary! {"Subtype" => "Type0", "Encoding" => encoding, "DescendantFonts" => descendants}
}

#[test]
fn words_and_lines_follow_from_where_glyphs_are() {
    for (content, expected) in [
        ("[(W) 80 (ay) -200 (out)] TJ", "Way out"),
        (
            "(Wil) Tj 13.88 0 Td (low) Tj 18 0 Td (tree) Tj",
            "Willow tree",
        ),
        ("2.5 Tc (ANNUAL REPORT) Tj", "ANNUAL REPORT"),
        ("(refund) Tj 3 Ts (1) Tj", "refund 1"),
        (
            "0 1 -1 0 9 9 Tm (on) Tj ( its) Tj 0 -12 Td (side) Tj",
            "on its\nside",
        ),
        ("/Span <</ActualText (fi)>> BDC (XY) Tj EMC (ne) Tj", "fine"),
    ] {
        let font = dictionary! {"BaseFont" => "Helvetica"};
        assert_eq!(drawn(font, "", content).text, expected);
    }
}

#[test]
fn composite_fonts_are_read_through_their_maps_and_widths() {
    let map = "2 beginbfrange <0001> <001A> <0061> <001B> <001C> [<00660069> <0416>] endbfrange \
               1 beginbfrange <0100> <FFFFFFFF> <05D0> endbfrange";
    let text = |content| drawn(composite("Identity-H"), map, content).text;
    let placed = "<001B> Tj 9 0 Td <000E> Tj 7 0 Td <0005> Tj 10 0 Td <001C> Tj";
    assert_eq!(text(placed), "fine Ж");
    assert_eq!(text("[<00010002> -300 <010201010100>] TJ"), "אבג ab");
    for (name, string) in [("UniJIS-UCS2-H", "67714EAC"), ("90ms-RKSJ-V", "938C8B9E")] {
        let read = drawn(composite(name), "", &format!("<{string}> Tj"));
        assert_eq!((&*read.text, read.flaw), ("東京", None));
    }
    let unnamed = drawn(composite("Identity-H"), "", "<00010002> Tj");
    assert_eq!(unnamed.flaw, Some(Flaw::UnknownLetters));
}

#[test]
fn a_form_has_its_own_fonts_under_the_same_names() {
    let mut document = document(
        &["BT /F 9 Tf 0 99 Td (a) Tj ET /Form Do"],
        "BT /F 9 Tf (a) Tj",
    );
    let encoding = dictionary! {"Differences" => vec![97.into(), "aring".into()]};
    let fonts = dictionary! {"F" => dictionary! {"Encoding" => encoding}};
    let form = document.get_object_mut(FORM).unwrap().as_stream_mut();
    (form.unwrap().dict).set("Resources", dictionary! {"Font" => fonts});
    assert_eq!(read_bytes(bytes(document)).text, "a\nå");
}

#[test]
fn padding_after_the_end_is_overlooked_and_a_lost_page_is_not() {
    let padded = [bytes(document(&[TERMS], "")), vec![0; 5000]].concat();
    assert_eq!(read_bytes(padded).flaw, None);
    let mut document = document(&[TERMS, TERMS], "");
    let last = document.page_iter().last().unwrap();
    document.objects.remove(&last);
    assert_eq!(read_bytes(bytes(document)).flaw, Some(Flaw::BrokenPages));
}
