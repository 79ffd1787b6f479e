//! What a part must have in common with a group for each kinship, so that only such groups are asked.
//!
//! A tie is necessary and not enough: [`Group::kinship`](super::rules::Group::kinship) decides.

use std::path::Path;
use std::rc::Rc;

use super::part::{Origin, Part};
use super::rules::Kinship;
use crate::address::{Host, Tag};
use crate::crawl::warc::Serial;

#[derive(Hash)]
pub(super) enum Tie<'a> {
    /// Every group has it that can gain a part.
    Open,
    /// None of its files holds a capture yet.
    Hostless,
    Folder(Option<&'a Path>),
    /// A folder, and the start of a file's name without dates and serial numbers.
    Writer(Option<&'a Path>, String),
    /// One part of a file, by its number.
    Part(*const Origin, u32),
    MainHost(&'a Host),
    Host(&'a Host),
    Got(Tag),
    /// It has the file before this one, and not this one.
    Awaits(Serial),
    Run(Tag),
    /// It has the first segment of this record.
    Begins(Tag),
    Identity(Tag),
}

impl<'a> Tie<'a> {
    pub fn folder(part: &'a Part) -> Self {
        Self::Folder(part.origin.source.path.parent())
    }

    pub fn writer(part: &'a Part) -> Self {
        let source = &part.origin.source;
        let stem = source.record.name.split('.').next().unwrap_or_default();
        let letters = stem.replace(|c: char| !c.is_alphabetic(), "");
        Self::Writer(source.path.parent(), letters)
    }

    pub fn part_before(part: &Part) -> Self {
        Self::Part(Rc::as_ptr(&part.origin), part.number - 1)
    }

    pub fn tag(&self) -> Tag {
        Tag::of(self)
    }
}

/// The ties that a group has for good once it has `part`.
pub(super) fn brought_by(part: &Part) -> impl Iterator<Item = Tie<'_>> {
    let profile = &part.profile;
    let own = Tie::Part(Rc::as_ptr(&part.origin), part.number);
    let segmented = (part.contents.entries.iter()).filter(|entry| entry.first_segment.is_some());
    ([Tie::Open, Tie::folder(part), Tie::writer(part), own].into_iter())
        .chain(profile.main_hosts.iter().map(Tie::MainHost))
        .chain(profile.hosts.iter().map(Tie::Host))
        .chain(profile.got.iter().copied().map(Tie::Got))
        .chain(part.marks.iter().map(|mark| Tie::Run(mark.tag)))
        .chain(segmented.filter_map(|entry| entry.id).map(Tie::Begins))
        .chain(profile.identity.map(Tie::Identity))
}

/// The ties by which `part` may join a group, each with the most that it can give, strongest first.
pub(super) fn sought_by(part: &Part) -> Vec<(Kinship, Tie<'_>)> {
    let (profile, contents) = (&part.profile, &part.contents);
    if contents.exported.is_some() {
        return Vec::new();
    } else if contents.start.is_none() {
        return vec![(Kinship::Writer, Tie::writer(part))];
    }
    let mut ties =
        Vec::from_iter((profile.identity).map(|own| (Kinship::Copy, Tie::Identity(own))));
    let continued = contents.continuations.first();
    ties.extend(continued.map(|next| (Kinship::Segment, Tie::Begins(next.origin))));
    ties.extend((part.marks.iter()).map(|mark| (Kinship::Run, Tie::Run(mark.tag))));
    let serial = contents.serial.filter(|_| !contents.follows_gap);
    ties.extend(serial.map(|serial| (Kinship::NextFile, Tie::Awaits(serial))));
    let strayed_onto = profile.main_hosts.iter().filter(|_| !profile.sets_out);
    let of_site = (profile.main_hosts.iter().map(Tie::MainHost))
        .chain(strayed_onto.map(Tie::Host))
        .chain(profile.referrer.map(Tie::Got));
    ties.extend(of_site.map(|tie| (Kinship::Site, tie)));
    ties.push((Kinship::Writer, Tie::part_before(part)));
    if profile.is_unplaced() {
        ties.extend([
            (Kinship::Writer, Tie::writer(part)),
            (Kinship::Folder, Tie::folder(part)),
            (Kinship::Time, Tie::Open),
        ]);
    } else {
        ties.push((Kinship::Writer, Tie::Hostless));
    }
    ties
}
