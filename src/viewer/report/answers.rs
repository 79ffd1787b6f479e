//! What a suspect crawl got in place of the site, as text.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::error::Result;
use crate::format::{Answer, Digest};
use crate::history::clip;
use crate::store::Update;

/// Beyond this many different bodies, answers are told apart by their status alone.
const MOST_READ: usize = 2000;
const MOST_SHOWN: usize = 20;
const MOST_URLS: usize = 40;
const LONGEST_TEXT: usize = 1500;
const LONGEST_LINE: usize = 200;

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
struct Wording {
    title: String,
    text: String,
}

/// Answers that read alike.
#[derive(Serialize)]
struct Group {
    status: u16,
    /// Where the first of them redirects.
    location: Option<String>,
    #[serde(flatten)]
    wording: Wording,
    count: usize,
    urls: Vec<String>,
}

#[derive(Default, Serialize)]
pub(super) struct Answers {
    /// The commonest first.
    groups: Vec<Group>,
    /// How many answers are in none of them.
    left_out: usize,
}

impl Answers {
    pub fn of(update: &Update<'_>) -> Result<Self> {
        let id = update.snapshot.id;
        let (mut read, mut groups) = (HashMap::<Digest, Wording>::new(), IndexMap::new());
        for line in update.site.changes(id)? {
            for answer in line?.answers().filter(|answer| answer.snapshot == id) {
                let body = answer.body.sha256;
                if read.len() < MOST_READ && !read.contains_key(&body) {
                    read.insert(body, wording(update, answer)?);
                }
                let wording = read.get(&body).cloned().unwrap_or_default();
                let location = answer.headers.get("location");
                // Bot checks and sign-in pages tend to carry a number for each request.
                let likeness = (
                    answer.status,
                    Digest::of(
                        [&*wording.title, &wording.text]
                            .map(without_numbers)
                            .concat(),
                    ),
                    location.and_then(|to| to.split('?').next().map(str::to_owned)),
                );
                let group = groups.entry(likeness).or_insert_with(|| Group {
                    status: answer.status,
                    location: location.map(|to| clip(to, LONGEST_LINE)),
                    wording,
                    count: 0,
                    urls: Vec::new(),
                });
                group.count += 1;
                if group.urls.len() < MOST_URLS {
                    group.urls.push(clip(&answer.url, LONGEST_LINE));
                }
            }
        }
        let mut groups: Vec<Group> = groups.into_values().collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.count));
        let rest = groups.drain(groups.len().min(MOST_SHOWN)..);
        let left_out = rest.map(|group| group.count).sum();
        Ok(Self { groups, left_out })
    }
}

fn wording(update: &Update<'_>, answer: &Answer) -> Result<Wording> {
    let Some(parsed) = update.site.parse_body(answer)? else {
        return Ok(Wording::default());
    };
    Ok(Wording {
        title: clip(&parsed.title.unwrap_or_default(), LONGEST_LINE),
        text: clip(&parsed.text.unwrap_or_default(), LONGEST_TEXT),
    })
}

fn without_numbers(text: &str) -> String {
    let words = text.split_whitespace();
    (words.filter(|word| !word.contains(char::is_numeric))).collect()
}
