//! The open groups in order, and by their ties, so that placing a part costs the same among any number.

use std::collections::{BTreeMap, BTreeSet};

use super::part::Part;
use super::rules::{Group, Kinship};
use super::ties::{self, Tie};
use crate::address::Tag;
use crate::crawl::warc::Serial;
use crate::format::Time;

/// A group's start when the groups were last put in order, and its turn among those of that start.
pub(super) type Place = (Time, i64);

#[derive(Default)]
pub(super) struct OpenGroups {
    groups: BTreeMap<Place, Group>,
    ties: BTreeSet<(Tag, Place)>,
    /// The groups that no longer start when their places say.
    displaced: BTreeSet<Place>,
    turns: i64,
    /// How often a group was asked about a part.
    #[cfg(test)]
    pub asked: std::cell::Cell<usize>,
}

impl OpenGroups {
    pub fn first(&self) -> Option<&Group> {
        self.groups.values().next()
    }

    pub fn first_place(&self) -> Option<Place> {
        self.groups.keys().next().copied()
    }

    pub fn pop_first(&mut self) -> Option<Group> {
        let place = self.first_place()?;
        self.displaced.remove(&place);
        self.remove(place)
    }

    /// The group that `part` is most akin to, and the last of several.
    pub fn closest(&self, part: &Part) -> Option<(Kinship, Place, &Group)> {
        let mut best = None;
        for (most, tie) in ties::sought_by(part) {
            let tag = tie.tag();
            let tied =
                (self.ties).range((tag, (Time::MIN, i64::MIN))..=(tag, (Time::MAX, i64::MAX)));
            for &(_, place) in tied.rev() {
                if best >= Some((most, place)) {
                    break;
                }
                #[cfg(test)]
                self.asked.update(|count| count + 1);
                let kinship = self.groups[&place].kinship(part);
                best = best.max(kinship.map(|kinship| (kinship, place)));
            }
        }
        best.map(|(kinship, place)| (kinship, place, &self.groups[&place]))
    }

    pub fn add_to(&mut self, place: Place, part: Part) {
        let Some(group) = self.groups.get_mut(&place) else {
            return;
        };
        let serial = part.contents.serial;
        group.add(part);
        let newest = &group.parts[group.parts.len() - 1..];
        self.ties.remove(&(Tie::Hostless.tag(), place));
        if let Some(serial) = serial {
            self.ties.remove(&(Tie::Awaits(serial).tag(), place));
        }
        self.ties
            .extend(tags_of(group, newest).map(|tag| (tag, place)));
        if group.start != place.0 {
            self.displaced.insert(place);
        }
    }

    /// Ends a group's turn in favour of the crawl that `next` begins. Returns the parts that go with that.
    pub fn supersede(&mut self, place: Place, next: &Part) -> Vec<Part> {
        let Some(group) = self.groups.get_mut(&place) else {
            return Vec::new();
        };
        group.is_superseded = true;
        let Some(first_moved) = group.first_part_near(next) else {
            return Vec::new();
        };
        let mut kept = self.remove(place).map_or_else(Vec::new, |own| own.parts);
        let moved = kept.split_off(first_moved);
        if let Some(mut rest) = Group::of(kept) {
            rest.is_superseded = true;
            self.insert(place, rest);
            self.displaced.insert(place);
        }
        moved
    }

    /// Adds a group and puts all in order of their start. Those of one start keep their order.
    pub fn push(&mut self, group: Group) {
        for old in std::mem::take(&mut self.displaced) {
            let Some(own) = self.remove(old) else {
                continue;
            };
            let place = match own.start.cmp(&old.0) {
                std::cmp::Ordering::Less => (own.start, self.next_turn()),
                std::cmp::Ordering::Equal => old,
                std::cmp::Ordering::Greater => (own.start, -self.next_turn()),
            };
            self.insert(place, own);
        }
        let place = (group.start, self.next_turn());
        self.insert(place, group);
    }

    fn next_turn(&mut self) -> i64 {
        self.turns += 1;
        self.turns
    }

    fn insert(&mut self, place: Place, group: Group) {
        self.ties
            .extend(tags_of(&group, &group.parts).map(|tag| (tag, place)));
        self.groups.insert(place, group);
    }

    fn remove(&mut self, place: Place) -> Option<Group> {
        let group = self.groups.remove(&place)?;
        if self.groups.is_empty() {
            self.ties.clear();
        } else {
            for tag in tags_of(&group, &group.parts) {
                self.ties.remove(&(tag, place));
            }
        }
        Some(group)
    }
}

/// The ties that a group has now through some of its `parts`.
fn tags_of<'a>(group: &'a Group, parts: &'a [Part]) -> impl Iterator<Item = Tag> {
    let following = |part: &Part| {
        let serial = part.contents.serial?;
        let number = serial.number.checked_add(1)?;
        Some(Serial { number, ..serial }).filter(|next| group.is_due(*next))
    };
    (parts.iter().flat_map(ties::brought_by))
        .chain(parts.iter().filter_map(following).map(Tie::Awaits))
        .chain(group.is_hostless().then_some(Tie::Hostless))
        .filter(|_| !group.is_exported())
        .map(|tie| tie.tag())
}
