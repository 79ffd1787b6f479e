use std::path::Path;
use std::rc::Rc;

use super::part::Origin;
use super::profile::Profile;
use super::run::RunMark;
use super::*;
use crate::address::{Host, Tag};
use crate::crawl::CrawlSource;
use crate::crawl::warc::{Contents, Serial};
use crate::format::{Digest, Notes};

fn host(number: usize) -> Host {
    Host::of(&format!("http://h{number}.example/").parse().unwrap())
}

/// A file that sets out from one page of one host.
fn part(name: &str, seconds: i64, site: usize, page: usize) -> Part {
    let (digest, page) = (Digest::of(name), Tag::of((site, page)));
    Part {
        origin: Rc::new(Origin {
            source: CrawlSource::new(Path::new(name), 1, digest, digest),
            is_open: false,
            damage: Vec::new(),
        }),
        number: 1,
        contents: Contents {
            start: Time::from_unix(1_600_000_000 + seconds),
            entries: Vec::new(),
            continuations: Vec::new(),
            seeds: Vec::new(),
            follows_gap: false,
            serial: None,
            recorder: None,
            package: None,
            notes: Notes::default(),
            own_records: Vec::new(),
            exported: None,
        },
        profile: Profile {
            got: [page].into(),
            subjects: [page].into(),
            has_pages: true,
            entrance: Some(page),
            sets_out: true,
            main_hosts: vec![host(site)],
            hosts: [host(site)].into(),
            ..Profile::default()
        },
        marks: Vec::new(),
    }
}

/// Parts with every kind of tie, in bursts, and not all in order.
fn random_parts(seed: u64) -> Vec<Part> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut parts, mut now) = (Vec::<Part>::new(), 0);
    for number in 0..120 {
        now += random
            .choice([0, 0, 0, 5, 5, 130, 130, 700, 4000, 50_000])
            .unwrap();
        let early = random.choice([0, 0, 0, 0, 5, 130]).unwrap();
        let name = format!(
            "{}/{}-{number}.warc",
            random.u8(..2),
            random.char('a'..='c')
        );
        let mut own = part(&name, now - early, random.usize(..5), random.usize(..3));
        let (profile, contents) = (&mut own.profile, &mut own.contents);
        let mut rarely = || random.u8(..6) == 0;
        let traits: [bool; 9] = std::array::from_fn(|_| rarely());
        profile.sets_out = random.bool();
        profile.has_pages = !traits[0];
        profile.identity = traits[1].then(|| Tag::of(random.u8(..3)));
        profile.referrer = traits[2].then(|| Tag::of((random.usize(..5), random.usize(..3))));
        profile
            .hosts
            .extend(traits[3].then(|| host(random.usize(..5))));
        contents.serial = random.bool().then(|| Serial {
            command: Tag::of(0),
            number: random.u32(..4),
        });
        if traits[4] {
            *profile = Profile::default();
        }
        contents.start = contents.start.filter(|_| !traits[5] || random.u8(..4) > 0);
        (own.marks).extend(traits[6].then(|| RunMark {
            tag: Tag::of(random.bool()),
            patience: 600,
        }));
        if let Some(last) = parts.last().filter(|_| traits[7]) {
            (own.origin, own.number) = (Rc::clone(&last.origin), last.number + 1);
            contents.follows_gap = !traits[8];
        }
        parts.push(own);
    }
    parts
}

/// The rules in their plainest form, which asks every open group.
fn add_plainly(open: &mut Vec<Group>, part: Part) {
    let kinships =
        (open.iter().enumerate()).filter_map(|(index, own)| Some((own.kinship(&part)?, index)));
    let mut parts = Vec::new();
    if let Some((kinship, index)) = kinships.max() {
        let group = &mut open[index];
        if kinship >= Kinship::NextFile || !group.is_repeated_by(&part) {
            return group.add(part);
        }
        if let Some(first) = group.first_part_near(&part) {
            parts = group.parts.split_off(first);
            *group = Group::of(std::mem::take(&mut group.parts)).unwrap();
        }
        group.is_superseded = true;
    }
    parts.push(part);
    open.extend(Group::of(parts));
    open.sort_by_key(|group| group.start);
}

#[test]
fn asking_only_the_tied_groups_gives_what_asking_all_does() {
    let told = |group: Group| {
        let parts = (group.parts.iter()).map(|own| (own.origin.source.path.clone(), own.number));
        (Vec::from_iter(parts), group.is_superseded)
    };
    for seed in 0..300 {
        let (mut grouping, mut plain) = (Grouping::new(false), Vec::new());
        let both = random_parts(seed).into_iter().zip(random_parts(seed));
        for (number, (one, other)) in both.enumerate() {
            grouping.add(one);
            add_plainly(&mut plain, other);
            if number % 10 == 9 {
                assert_eq!(
                    grouping.open.pop_first().map(told),
                    Some(told(plain.remove(0))),
                    "{seed}"
                );
            }
        }
        let rest = std::iter::from_fn(|| grouping.open.pop_first());
        assert!(rest.map(told).eq(plain.into_iter().map(told)), "{seed}");
    }
}

#[test]
fn a_part_is_held_against_few_groups_however_many_are_open() {
    const FILES: usize = 2000;
    // The host and page of each file: all hosts differ, all repeat one page, all are one crawl.
    let kinds: [fn(usize) -> (usize, usize); 3] = [|n| (n, 0), |_| (0, 0), |n| (0, n)];
    for (kind, crawls) in kinds.into_iter().zip([FILES, FILES, 1]) {
        for apart in [0, 20] {
            let mut grouping = Grouping::new(false);
            for number in 0..FILES {
                let (site, page) = kind(number);
                grouping.add(part(
                    &format!("{number}.warc"),
                    number as i64 * apart,
                    site,
                    page,
                ));
            }
            assert!(grouping.open.asked.get() <= 2 * FILES);
            assert_eq!(
                std::iter::from_fn(|| grouping.open.pop_first()).count(),
                crawls
            );
        }
    }
}
