//! A page with more lines and words than are indexed or compared at once.

use crate::fixture::Fixture;
use crate::warc::Warc;

const CELLS: usize = 210_000;
const EDITED: [usize; 3] = [3, CELLS / 2, CELLS - 2];

fn table(date: &str, letter: char) -> Warc {
    let cell = |number| match EDITED.contains(&number) {
        true => format!("<td>{letter}{number}"),
        false => format!("<td>c{number}"),
    };
    Warc::new(date).page("/", &String::from_iter((0..CELLS).map(cell)))
}

#[test]
fn every_word_is_found_and_every_edit_is_shown() {
    let fixture = Fixture::new();
    fixture.import(&table("2021-01-01", 'a'), &[]);
    fixture.import(&table("2021-02-01", 'b'), &[]);
    let has = |phrase: &str, when| fixture.run(&["search", phrase, "--at", when]).status == Some(0);
    assert!(has("c199998 c199999 c200000 c200001", "2021-02"));
    let words = fixture.ok(&["diff", "www.example.com/", "--words"]);
    assert_eq!(words.matches("{+").count(), EDITED.len(), "{words}");
    for number in EDITED {
        assert!(words.contains(&format!("[-a{number}-]{{+b{number}+}}")));
    }
    let (old, new) = ("a209998 c209999", "b209998 c209999");
    assert!(has(old, "2021-01") && !has(old, "2021-02") && has(new, "2021-02"));
}
