//! Holds two versions of a page or file against each other.
//!
//! Each version is read once, and a bounded sample of the site besides, so the cost is linear.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::page::{Line, Page, Part, fingerprint, read_blocks, spell};
use super::template::Template;
use super::{EditClass, Purpose, Versions};
use crate::address::{Hosts, Key};
use crate::document::{Blocks, Flaw, LARGEST_PARSED, Lines, Text};
use crate::error::Result;
use crate::format::{Digest, Entry};
use crate::store::Site;

const SAMPLED_PAGES: usize = 32;
const SAMPLED_CHANGES: usize = 12;
const LARGEST_SAMPLED_PAGE: u64 = 1 << 20;

/// What two versions amount to.
#[derive(Default)]
pub(crate) struct Comparison {
    /// None for a file that no reader opens.
    pub class: Option<EditClass>,
    /// The old and new lines of its own part, if that changed.
    pub own: [Lines; 2],
    /// The same for what the template puts on it.
    pub shared: [Lines; 2],
    /// Its edit adds or drops the linked heading of another page, as an index of posts does.
    pub is_list: bool,
    /// Why not all of a document's text could be compared.
    pub flaw: Option<Flaw>,
}

/// Compares versions from one state of a site with versions from a later one.
pub(crate) struct Comparer<'a> {
    site: &'a Site,
    hosts: &'a Hosts,
    renames: HashMap<&'a Key, &'a Key>,
    /// The bodies of the files that have a query, before and after.
    bodies: [HashMap<&'a Key, Digest>; 2],
    templates: [Template; 2],
}

impl<'a> Comparer<'a> {
    /// `states` are the site's entries before and after, and `changed` all that differs in them.
    pub fn new(
        site: &'a Site,
        hosts: &'a Hosts,
        states: [Vec<&'a Entry>; 2],
        changed: &[Versions<'a>],
    ) -> Result<Self> {
        let moved = changed.iter().filter(|[old, new]| old.key != new.key);
        let bodies = states.each_ref().map(|state| {
            let files = (state.iter()).filter(|it| it.file().is_some());
            let queried = files.filter(|it| it.key.as_str().contains('?'));
            queried.map(|it| (&it.key, it.answer.body.sha256)).collect()
        });
        let mut comparer = Self {
            site,
            hosts,
            renames: moved.map(|[old, new]| (&old.key, &new.key)).collect(),
            bodies,
            templates: Default::default(),
        };
        if changed.iter().any(|versions| are_pages(*versions)) {
            for (side, state) in states.into_iter().enumerate() {
                let changed = changed.iter().map(|versions| versions[side]).collect();
                comparer.templates[side] = Template::of(
                    &comparer.sample(state, side, SAMPLED_PAGES)?,
                    &comparer.sample(changed, side, SAMPLED_CHANGES)?,
                );
            }
        }
        Ok(comparer)
    }

    /// Pages that are picked by their keys alone. Copies of one page count once.
    fn sample(&self, mut entries: Vec<&Entry>, side: usize, size: usize) -> Result<Vec<Page>> {
        let mut texts = HashSet::default();
        entries.retain(|entry| {
            Purpose::of(entry) == Purpose::Page
                && entry.answer.body.size <= LARGEST_SAMPLED_PAGE
                && entry.key.parts().other_host.is_none()
                && entry.file().is_some_and(|file| texts.insert(file.text))
        });
        entries.sort_by_cached_key(|entry| Digest::of(entry.key.as_str()));
        let read = |entry: &&Entry| Ok(self.page(read_blocks(self.site, entry)?, entry, side));
        entries.par_iter().take(size).map(read).collect()
    }

    fn page(&self, blocks: Blocks, entry: &Entry, side: usize) -> Page {
        let renamed = |key: &Key| self.renames.get(key).copied().filter(|_| side == 0);
        Page::of(blocks, entry, self.hosts, renamed)
    }

    pub fn compare(&self, versions @ [old, new]: Versions<'_>) -> Result<Comparison> {
        let only = |class| Comparison {
            class,
            ..Comparison::default()
        };
        match Purpose::of(old).min(Purpose::of(new)) {
            Purpose::Machinery => Ok(only(None)),
            Purpose::Media => Ok(only(Some(EditClass::Content))),
            _ if are_pages(versions) => {
                let blocks = (read_blocks(self.site, old)?, read_blocks(self.site, new)?);
                if blocks.0 == blocks.1 && old.answer.url == new.answer.url {
                    return Ok(only(Some(EditClass::Markup)));
                }
                let pages = [self.page(blocks.0, old, 0), self.page(blocks.1, new, 1)];
                Ok(self.compare_pages(pages))
            }
            _ => self.compare_documents(versions),
        }
    }

    fn compare_documents(&self, [old, new]: Versions<'_>) -> Result<Comparison> {
        let read = |entry: &Entry| {
            self.site
                .text_of(&entry.answer)
                .map(Option::unwrap_or_default)
        };
        let (old, new) = (read(old)?, read(new)?);
        let flaw = new.flaw.or(old.flaw);
        // What could not be read may hold an edit.
        let is_same = flaw.is_none() && !old.text.is_empty() && old.has_same_words(&new);
        let is_known = !old.text.is_empty() && !new.text.is_empty() && !old.has_same_words(&new);
        let own = [old, new].map(|Text { text, .. }| Lines::copied(text.lines()));
        Ok(Comparison {
            class: Some(match is_same {
                true => EditClass::Markup,
                false => EditClass::Content,
            }),
            flaw,
            own: if is_known { own } else { Default::default() },
            ..Comparison::default()
        })
    }

    fn compare_pages(&self, mut pages: [Page; 2]) -> Comparison {
        self.tell_versions_apart(&mut pages);
        let are_own = self.divide(&pages);
        let parts = |is_own| {
            [0, 1].map(|side| Part {
                page: &pages[side],
                choice: Some((&are_own[side], is_own)),
            })
        };
        let own = parts(true);
        let is_unedited =
            read_alike(own) || (is_redesigned(&pages) && self.differ_only_in_labels(own));
        let spelled = |[old, new]: [Part<'_>; 2]| [spell(old, new), spell(new, old)];
        if !is_unedited {
            return Comparison {
                class: Some(EditClass::Content),
                own: spelled(own),
                shared: spelled(parts(false)),
                flaw: None,
                is_list: teasers(own[0]) != teasers(own[1]),
            };
        }
        let whole = pages.each_ref().map(Page::whole);
        Comparison {
            class: Some(match read_alike(whole) {
                true => EditClass::Markup,
                false => EditClass::Shared,
            }),
            shared: spelled(whole),
            ..Comparison::default()
        }
    }

    /// A new version parameter is more than markup if the crawls got another file under it.
    fn tell_versions_apart(&self, [old, new]: &mut [Page; 2]) {
        let before: HashMap<&str, (&Key, Digest)> = (old.destinations.iter())
            .filter_map(|it| {
                let key = it.versioned.as_ref()?;
                Some((&*it.identity, (key, *self.bodies[0].get(key)?)))
            })
            .collect();
        for it in &mut new.destinations {
            if let Some(key) = &it.versioned
                && let Some((old_key, old_body)) = before.get(&*it.identity)
                && key != *old_key
                && self.bodies[1].get(key).is_some_and(|body| body != old_body)
            {
                it.identity = it.address.clone();
            }
        }
    }

    /// For each line of each version, whether it is the page's own and not the template's.
    fn divide(&self, pages: &[Page; 2]) -> [Vec<bool>; 2] {
        let claims = [0, 1].map(|side| self.templates[side].claims(&pages[side]));
        let parts = |is_claimed| {
            [0, 1].map(|side| Part {
                page: &pages[side],
                choice: Some((&claims[side], is_claimed)),
            })
        };
        let identities =
            |is_claimed| (parts(is_claimed).into_iter().flat_map(Part::lines)).map(Line::identity);
        // A line that both versions have must fall on the same side in both.
        let mut shared: HashSet<u64> = identities(true).collect();
        if !shared.is_empty() {
            for identity in identities(false) {
                shared.remove(&identity);
            }
        }
        let stamps = [0, 1].map(|side| -> HashSet<u64> {
            let stamps = pages[side].stamps.values().copied();
            (stamps.filter(|stamp| self.templates[side].has_stamp(*stamp))).collect()
        });
        let is_stamp = |stamp| stamps.iter().all(|stamps| stamps.contains(&stamp));
        let is_own = |(line, &is_claimed): (Line<'_>, &bool)| {
            let is_shared = is_claimed && shared.contains(&line.identity());
            !is_shared && !line.stamp.is_some_and(is_stamp)
        };
        [0, 1].map(|side| pages[side].lines().zip(&claims[side]).map(is_own).collect())
    }

    /// A new design words the captions around a page's text anew: "Published" becomes "Posted".
    fn differ_only_in_labels(&self, own: [Part<'_>; 2]) -> bool {
        let mut labels = HashSet::default();
        for (part, template) in own.iter().zip(&self.templates) {
            for line in part.lines().filter(|line| line.is_caption()) {
                let words = line.terms().filter(|it| !it.starts_with(char::is_numeric));
                let terms = words.chain(line.leads());
                labels.extend(terms.filter(|term| template.is_label(line, term)));
            }
        }
        let labels = &labels;
        let is_kept = |line: Line<'_>| {
            let is_caption = line.is_caption();
            move |term: &&str| !is_caption || !labels.contains(term)
        };
        let [old, new] = own.map(|part| {
            part.lines().flat_map(move |line| {
                let terms = line.terms().filter(is_kept(line));
                terms.map(move |term| (term, line.position.is_hidden))
            })
        });
        let leads = own.map(|part| -> HashSet<&str> {
            (part
                .lines()
                .flat_map(|line| line.leads().filter(is_kept(line))))
            .collect()
        });
        old.eq(new) && leads[0] == leads[1]
    }
}

fn are_pages(versions: Versions<'_>) -> bool {
    (versions.iter())
        .all(|it| Purpose::of(it) == Purpose::Page && it.answer.body.size <= LARGEST_PARSED)
}

/// Whether they have the same words and links in the same order, however those are cut into lines.
fn read_alike([old, new]: [Part<'_>; 2]) -> bool {
    fn words(part: Part<'_>) -> impl Iterator<Item = (&str, bool)> {
        part.lines().flat_map(|line| {
            (line.text.split_whitespace()).map(move |word| (word, line.position.is_hidden))
        })
    }
    fn leads(part: Part<'_>) -> Vec<&str> {
        let mut leads: Vec<_> = part.lines().flat_map(Line::leads).collect();
        leads.dedup();
        leads
    }
    words(old).eq(words(new)) && leads(old) == leads(new)
}

/// Whether the versions have hardly a place in common, though each has several.
fn is_redesigned(pages: &[Page; 2]) -> bool {
    let [old, new] = (pages.each_ref())
        .map(|page| -> HashSet<u64> { page.lines().map(|it| it.position.place).collect() });
    old.intersection(&new).count() * 4 < old.len().min(new.len())
}

/// The headings that lead to other pages.
fn teasers(part: Part<'_>) -> HashSet<u64> {
    let leads_away = |line: Line<'_>| line.has_link() && line.leads().any(|lead| lead != "#");
    let teasers = (part.lines()).filter(|line| line.position.is_heading && leads_away(*line));
    teasers.map(|line| fingerprint(line.text)).collect()
}
