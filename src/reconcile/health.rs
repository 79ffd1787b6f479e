//! Judges whether a crawler got the site, by holding its pages against those that the site had.
//!
//! A suspect crawl changes nothing, and only the archivist can overrule that. So every sign here
//! needs evidence that a real clear-out or a relaunch would not give.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::wording::{AddressWords, phrases, theme};
use super::{Fate, Grade, Received, Routes, Row, parsable_kind};
use crate::address::Key;
use crate::document;
use crate::error::Result;
use crate::format::{Coverage, Digest, Doubt, Entry, Sign, Snapshot, Suspicion};
use crate::store::{Catalogue, Head};

/// Fewer pages than this can all change at once for good reasons.
const FEWEST_PAGES: usize = 3;
/// A smaller site may really be replaced by one page.
const FEWEST_TO_COLLAPSE: usize = 5;
/// How many pages of a group are read again, to see what they were.
const SAMPLE: usize = 8;
/// A script this large is an application, which draws the pages that its empty shells stand for.
const SMALLEST_APPLICATION: u64 = 30 << 10;
const MOST_WORDS_IN_SHELL: usize = 25;

/// A crawl's pages on the site's own hosts, as indexes of rows.
struct Crawled<'a> {
    rows: &'a [Row<'a>],
    head: &'a Head,
    routes: &'a Routes,
    /// How many pages the site had.
    known: usize,
    /// Those of them that the crawl asked for, and that were not failing already.
    asked: Vec<usize>,
    /// The pages that the crawl got, old and new.
    got: Vec<usize>,
    /// Where believed crawls set out from.
    entrances: HashSet<&'a Key>,
}

/// `rows` are compared and parsed, and nothing has been inferred yet from what the crawl lacks.
pub(crate) fn judge(
    rows: &[Row<'_>],
    routes: &Routes,
    snapshot: &Snapshot,
    head: &Head,
) -> Result<Option<Suspicion>> {
    let crawled = Crawled::of(rows, routes, head)?;
    let mut found = crawled.challenged();
    if found.is_none() && crawled.known >= FEWEST_PAGES {
        found = crawled.spoiled()?;
    }
    if found.is_none()
        && crawled.known >= FEWEST_TO_COLLAPSE
        && snapshot.coverage != Coverage::Partial
    {
        found = crawled.collapsed()?;
    }
    Ok(found.map(|(sign, pages)| {
        let row = &rows[pages[0]];
        let answer = row.received().map(|received| &received.answer);
        let title = row.parsed.as_ref().and_then(|parsed| parsed.title.as_ref());
        let target = row
            .received()
            .and_then(|received| received.redirect.as_ref());
        Suspicion {
            sign,
            pages: pages.len() as u64,
            known: crawled.known as u64,
            url: answer
                .map(|answer| answer.url.to_string())
                .unwrap_or_default(),
            status: answer.map_or(0, |answer| answer.status),
            shown: target
                .or(title)
                .map(|text| text.chars().take(200).collect())
                .unwrap_or_default(),
        }
    }))
}

type Finding = Option<(Sign, Vec<usize>)>;

impl<'a> Crawled<'a> {
    fn of(rows: &'a [Row<'a>], routes: &'a Routes, head: &'a Head) -> Result<Self> {
        let believed = head.snapshots.iter().rfind(|own| own.suspect.is_none());
        // A suspect snapshot has put its own doubt in place of those that pages had.
        let earlier: Option<Catalogue> = match (head.snapshots.last(), believed) {
            (Some(newest), Some(last))
                if newest.id != last.id && head.site.ids().contains(&last.id) =>
            {
                Some(head.site.catalogue_at(last.id)?)
            }
            _ => None,
        };
        let was_failing = |entry: &Entry| {
            let entry = earlier
                .as_ref()
                .and_then(|all| all.get(&entry.key))
                .map_or(entry, |old| old);
            !matches!(
                entry.unconfirmed,
                None | Some(Doubt::NotReached | Doubt::Suspect(_))
            )
        };
        let mut crawled = Self {
            rows,
            head,
            routes,
            known: 0,
            asked: Vec::new(),
            got: Vec::new(),
            entrances: head.snapshots.believed_seeds().collect(),
        };
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| is_own(row)) {
            if let Some(page) = row
                .before
                .filter(|entry| entry.file().is_some() && entry.answer.media_type.is_page())
            {
                crawled.known += 1;
                let is_asked = row.received().is_some_and(|own| {
                    !matches!(own.grade, Grade::Passed | Grade::OriginalMissing)
                });
                crawled
                    .asked
                    .extend((is_asked && !was_failing(page)).then_some(index));
            }
            let is_page =
                |own: &Received| own.grade >= Grade::Empty && own.answer.media_type.is_page();
            crawled
                .got
                .extend(row.received().is_some_and(is_page).then_some(index));
        }
        Ok(crawled)
    }

    fn has_entrance(&self, pages: &[usize]) -> bool {
        let key = |&row: &usize| &self.rows[row].key;
        (pages.iter().map(key)).any(|key| key.as_str() == "/" || self.entrances.contains(key))
    }

    /// Whether `pages` are a third of those asked for, or the way in to a crawl that got little else.
    fn is_much(&self, pages: &[usize], sound: usize) -> bool {
        (pages.len() >= FEWEST_PAGES && pages.len() * 3 >= self.asked.len())
            || (self.has_entrance(pages) && self.are_few(sound))
    }

    /// Whether so many pages are next to nothing of the site.
    fn are_few(&self, pages: usize) -> bool {
        pages <= FEWEST_PAGES && pages * 2 < self.known
    }

    fn challenged(&self) -> Finding {
        let is_challenge = |row: &Row<'_>| {
            row.received()
                .is_some_and(|own| own.grade == Grade::Challenge)
        };
        let is_new = |row: &Row<'_>| {
            row.before
                .is_none_or(|entry| entry.unconfirmed != Some(Doubt::Challenged))
        };
        let all = self.rows.iter().enumerate();
        let all = all.filter(|(_, row)| {
            is_own(row) && is_challenge(row) && (is_new(row) || self.got.is_empty())
        });
        let pages = Vec::from_iter(all.map(|(index, _)| index));
        let is_much = pages.len() >= FEWEST_PAGES && pages.len() * 2 >= self.got.len();
        let is_all = self.got.is_empty() && (self.known == 0 || self.has_entrance(&pages));
        (!pages.is_empty() && (is_much || is_all)).then_some((Sign::Challenge, pages))
    }

    /// Pages that fail, redirect to one place or have become one page, in any mixture.
    fn spoiled(&self) -> Result<Finding> {
        let (mut failing, mut missing) = (Vec::new(), Vec::new());
        let mut by_target: HashMap<&str, Vec<usize>> = HashMap::default();
        for &index in &self.asked {
            let row = &self.rows[index];
            match (row.fate, row.received()) {
                (Fate::Deleted(_), _) => missing.push(index),
                (Fate::Doubted(Doubt::CutOff), _) => {}
                (Fate::Doubted(_), _) => failing.push(index),
                (Fate::NewVersion, Some(own)) if own.grade == Grade::Empty => failing.push(index),
                // A server that has lost its interpreter gives the program, or a line of text.
                (Fate::NewVersion, Some(own)) if !own.answer.media_type.is_page() => {
                    failing.push(index)
                }
                // A sign-in page is told where to return to in its query.
                (
                    Fate::NewRedirect,
                    Some(Received {
                        redirect: Some(to), ..
                    }),
                ) => {
                    by_target
                        .entry(to.split(['?', '#']).next().unwrap_or(to))
                        .or_default()
                        .push(index);
                }
                _ => {}
            }
        }
        let (redirected, same) = (self.one_place(by_target), self.same_page()?);
        let bad: HashSet<usize> = [&failing, &missing, &redirected, &same]
            .into_iter()
            .flatten()
            .copied()
            .collect();
        let sound = Vec::from_iter(self.got.iter().copied().filter(|row| !bad.contains(row)));
        let links = |&row: &usize| {
            self.routes
                .onward(row, self.rows[row].links_now(&self.head.graph))
        };
        let linked: HashSet<usize> = sound.iter().flat_map(links).collect();
        // A site that removes pages removes its links to them, and keeps its way in.
        let is_shut = [&missing, &redirected, &same]
            .into_iter()
            .any(|pages| self.has_entrance(pages))
            && (sound.len() * 3 < bad.len() || self.are_few(sound.len()));
        let unexplained = |pages: Vec<usize>| {
            Vec::from_iter(
                pages
                    .into_iter()
                    .filter(|row| is_shut || linked.contains(row)),
            )
        };
        failing.extend(unexplained(missing));
        let groups = [
            (Sign::Failing, failing),
            (Sign::Redirected, unexplained(redirected)),
            (Sign::SamePage, unexplained(same)),
        ];
        let all = Vec::from_iter(groups.iter().flat_map(|(_, pages)| pages).copied());
        let largest = groups.into_iter().max_by_key(|(_, pages)| pages.len());
        // Any page may once have been a crawl's first. Its failure alone is no outage of the site.
        let is_mishap = matches!(all[..], [page] if self.rows[page].key.as_str() != "/"
            && matches!(self.rows[page].fate, Fate::Doubted(_)))
            && sound.iter().any(|&row| self.rows[row].had_file());
        Ok(largest.filter(|_| !all.is_empty() && !is_mishap && self.is_much(&all, sound.len())))
    }

    /// The most pages that redirect to one place. Pages that each lead to a page of their own, as
    /// `/old` does to `/?p=7`, have moved.
    fn one_place(&self, by_target: HashMap<&str, Vec<usize>>) -> Vec<usize> {
        let text_at = |&row: &usize| {
            let landing = &self.rows[self.routes.chain(row).last()?];
            landing.shown().map(|answer| {
                (
                    landing.parsed.as_ref().and_then(|own| own.title.clone()),
                    answer.media_type.clone(),
                )
            })
        };
        let groups = by_target.into_values().filter(|pages| {
            HashSet::from_iter(pages.iter().filter_map(text_at)).len() * 2 <= pages.len().max(2)
        });
        groups
            .max_by_key(|pages| (pages.len(), self.has_entrance(pages), pages[0]))
            .unwrap_or_default()
    }

    /// The most pages that now have one text, and had different ones.
    fn same_page(&self) -> Result<Vec<usize>> {
        // Pages that differed only in their names are apart only while the names count.
        let names = AddressWords::of(self.asked.iter().map(|&row| &self.rows[row].key));
        let (named, nameless) = (
            self.same_but_for(&AddressWords::default())?,
            self.same_but_for(&names)?,
        );
        Ok(std::cmp::max_by_key(nameless, named, Vec::len))
    }

    fn same_but_for(&self, words: &AddressWords) -> Result<Vec<usize>> {
        let mut by_text: HashMap<Digest, Vec<usize>> = HashMap::default();
        let gists = (self
            .asked
            .par_iter()
            .map(|&index| (index, &self.rows[index])))
        .filter(|(_, row)| row.fate == Fate::NewVersion && new_digest(row) != old_digest(row))
        .map(|(index, row)| Ok((index, words.gist(&new_text(row)?, &row.key))));
        for (index, gist) in gists.collect::<Result<Vec<_>>>()? {
            by_text.entry(gist).or_default().push(index);
        }
        let largest = by_text
            .into_values()
            .max_by_key(|pages| (pages.len(), pages[0]));
        let pages = largest
            .filter(|pages| pages.len() >= FEWEST_PAGES)
            .unwrap_or_default();
        let sample = || pages.iter().take(SAMPLE).map(|&row| &self.rows[row]);
        let old_gists = sample().map(|row| Ok(words.gist(&self.old_text(row)?, &row.key)));
        let old_gists: HashSet<Digest> = old_gists.collect::<Result<_>>()?;
        let [old, new] =
            [old_digest, new_digest].map(|digest| HashSet::from_iter(sample().map(digest)).len());
        let were_apart = old_gists.len() > 1 || (new == 1 && old > 1);
        let is_shell = match sample().next() {
            Some(row) => self.is_shell(row)?,
            None => false,
        };
        Ok(if were_apart && !is_shell {
            pages
        } else {
            Vec::new()
        })
    }

    /// Whether a page is the empty shell of an application that the site itself serves.
    fn is_shell(&self, row: &Row<'_>) -> Result<bool> {
        let embeds = row
            .links_now(&self.head.graph)
            .iter()
            .filter(|link| link.is_embed());
        let mut embedded = embeds.filter_map(|&link| Some(&self.rows[self.routes.landing(link)?]));
        let has_application = embedded.any(|file| {
            is_own(file)
                && !file.had_file()
                && file.shown().is_some_and(|answer| {
                    answer.media_type.is_for_scripts() && answer.body.size >= SMALLEST_APPLICATION
                })
        });
        Ok(has_application && new_text(row)?.split_whitespace().count() <= MOST_WORDS_IN_SHELL)
    }

    /// A few pages are all that is left, and none keeps half of what the site's way in said,
    /// apart from the theme, which a CMS also puts around its refusals.
    fn collapsed(&self) -> Result<Finding> {
        let is_few = self.are_few(self.got.len());
        let asked_entrance = self.has_entrance(&self.asked)
            || self.got.iter().any(|&row| !self.rows[row].had_file());
        if self.got.is_empty() || !is_few || !asked_entrance {
            return Ok(None);
        }
        let is_entrance = |row: &&Row<'_>| {
            row.had_file() && (row.key.as_str() == "/" || self.entrances.contains(&row.key))
        };
        let pages = || self.got.iter().map(|&row| &self.rows[row]);
        let mut old = BTreeSet::new();
        for row in self
            .rows
            .iter()
            .filter(is_entrance)
            .take(SAMPLE)
            .chain(pages())
        {
            old.extend(phrases(&self.old_text(row)?));
        }
        let is_page = |row: &&Row<'_>| {
            is_own(row)
                && old_digest(row).is_some()
                && row
                    .before
                    .is_some_and(|entry| entry.answer.media_type.is_page())
        };
        let sample = self
            .rows
            .iter()
            .filter(is_page)
            .step_by(self.known.div_ceil(SAMPLE));
        let theme = theme(
            &sample
                .map(|row| self.old_text(row))
                .collect::<Result<Vec<_>>>()?,
        );
        for (&index, row) in self.got.iter().zip(pages()) {
            let new = &phrases(&new_text(row)?) - &theme;
            let links = self.routes.onward(index, row.links_now(&self.head.graph));
            let old_pages = links.filter(|&to| {
                self.rows[to].had_file()
                    && !is_entrance(&&self.rows[to])
                    && new_digest(&self.rows[to]) != new_digest(row)
                    && self.rows[to].shown().is_some_and(|own| {
                        // A page of the site that has become a text of another type is still there.
                        own.media_type.is_page()
                            || (is_page(&&self.rows[to]) && new_digest(&self.rows[to]).is_some())
                    })
            });
            let is_kept = row.fate != Fate::NewVersion
                || new_digest(row) == old_digest(row)
                || (!new.is_empty() && new.intersection(&old).count() * 2 >= new.len())
                || old_pages.count() > 0
                || self.is_shell(row)?;
            if is_kept {
                return Ok(None);
            }
        }
        Ok(Some((Sign::Collapse, self.got.clone())))
    }

    fn old_text(&self, row: &Row<'_>) -> Result<String> {
        let old = row
            .before
            .filter(|entry| entry.file().is_some())
            .map(|entry| &entry.answer);
        let Some((answer, kind)) = old.and_then(|answer| Some((answer, parsable_kind(answer)?)))
        else {
            return Ok(String::new());
        };
        let bytes = self.head.bytes(&answer.body).to_vec()?;
        Ok(document::parse(&bytes, kind, answer.charset.as_deref())
            .text
            .unwrap_or_default())
    }
}

fn is_own(row: &Row<'_>) -> bool {
    let parts = row.key.parts();
    parts.other_host.is_none() && parts.post.is_none() && parts.path != "/robots.txt"
}

fn old_digest(row: &Row<'_>) -> Option<Digest> {
    row.before?.file()?.text
}

fn new_digest(row: &Row<'_>) -> Option<Digest> {
    row.parsed.as_ref()?.text
}

fn new_text(row: &Row<'_>) -> Result<String> {
    (row.parsed.as_ref()).map_or(Ok(String::new()), |parsed| parsed.document.text())
}
