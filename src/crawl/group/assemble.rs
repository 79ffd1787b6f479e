//! Makes a crawl of a group's parts, or holds back or refuses them all.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::part::{Origin, Part};
use super::ranges;
use crate::address::{Host, Tag};
use crate::crawl::block::Block;
use crate::crawl::candidate::{Context, NO_CAPTURES};
use crate::crawl::unfinished::wait_or_refuse;
use crate::crawl::unpack::most_unpacked_in_all;
use crate::crawl::warc::{Record, Response, Segment, WarcCapture, subject};
use crate::crawl::{Capture, Content, Crawl, Found};
use crate::error::{Error, Result};
use crate::format::{Coverage, Notes, Time};
use crate::spool::Spool;

pub(super) fn assemble(parts: Vec<Part>, cx: Context<'_>) -> Result<Vec<Found>> {
    let mut seen = HashSet::new();
    let files: Vec<Rc<Origin>> = (parts.iter().map(|part| Rc::clone(&part.origin)))
        .filter(|origin| seen.insert(Rc::as_ptr(origin)))
        .collect();
    let paths = Vec::from_iter(files.iter().map(|file| file.source.path.clone()));
    let is_open = files.iter().any(|file| file.is_open);
    if is_open && !cx.options.salvage {
        let why = "its crawl has an .open file, so it is still being written. \
                   If the crawler has died, use --salvage";
        return Ok(Vec::from_iter(
            paths.iter().map(|path| wait_or_refuse(path, &paths, why)),
        ));
    }
    let is_blank = (parts.iter())
        .all(|part| part.contents.entries.is_empty() && part.contents.exported.is_none());
    let first_damage = (files.iter()).find_map(|file| Some((file, file.damage.first()?.clone())));
    let is_damaged = first_damage.is_some();
    if let Some((file, (offset, what))) = first_damage {
        let path = file.source.path.clone();
        if !cx.options.salvage {
            let error = Error::DamagedSource { path, offset, what };
            let (hosts, start) = (hosts(&parts), parts[0].contents.start);
            return Ok(vec![Found::Refused {
                error,
                hosts,
                start,
            }]);
        } else if is_blank {
            let why = format!("at byte {offset} {what}, and no capture can be salvaged");
            return Ok(vec![Error::unusable_source(&path, why).into()]);
        }
    }
    if is_blank {
        let why = NO_CAPTURES;
        return Ok(Vec::from_iter(
            paths.into_iter().map(|path| Found::Skipped { path, why }),
        ));
    }

    let mut crawl = join(parts, cx.spool)?;
    crawl.heed_limits()?;
    if is_open || is_damaged {
        crawl.coverage = Coverage::Partial;
    }
    for file in &files {
        let name = &file.source.record.name;
        if file.is_open {
            (crawl.notes).add(Notes::NEVER_CLOSED, name);
        }
        for (offset, what) in &file.damage {
            let place = format!("{name} at byte {offset}: {what}");
            crawl.notes.add(Notes::SALVAGED, place);
        }
    }
    Ok(vec![Found::Crawl(crawl)])
}

/// The hosts of the seeds, else that of the first page.
fn hosts(parts: &[Part]) -> Vec<Host> {
    let seeds = parts.iter().flat_map(|part| &part.contents.seeds);
    let mut hosts: Vec<Host> = seeds.map(Host::of).collect();
    if hosts.is_empty() {
        let entries = parts.iter().flat_map(|part| &part.contents.entries);
        let mut captures = entries.map(|entry| &entry.capture);
        let first = captures.clone().find(|capture| capture.is_page());
        hosts.extend(first.or(captures.next()).map(|first| Host::of(&first.url)));
    }
    hosts.sort();
    hosts.dedup();
    hosts
}

fn join(parts: Vec<Part>, spool: &Spool) -> Result<Crawl> {
    let mut crawl = Crawl {
        start: Time::MAX,
        end: Time::MIN,
        sources: Vec::new(),
        seeds: Vec::new(),
        captures: Vec::new(),
        coverage: Coverage::Linked,
        notes: Notes::default(),
        own_records: Vec::new(),
        exported: None,
    };
    let mut part_counts: HashMap<*const Origin, u32> = HashMap::new();
    for part in &parts {
        *part_counts.entry(Rc::as_ptr(&part.origin)).or_default() += 1;
    }
    let is_alone = parts.len() == 1;
    let (mut indexes, mut seeds) = (HashMap::new(), HashSet::new());
    let (mut entries, mut continuations) = (Vec::new(), Vec::new());
    for Part {
        origin,
        number,
        mut contents,
        ..
    } in parts
    {
        // A file whose parts are all here is one source again.
        let (file, mut source) = (Rc::as_ptr(&origin), origin.source.clone());
        match part_counts[&file] == source.record.parts {
            true => source.record.parts = 1,
            false => source.record.part = number,
        }
        let index = *indexes
            .entry((file, source.record.part))
            .or_insert_with(|| {
                crawl.sources.push(source);
                crawl.sources.len() as u32 - 1
            });
        for entry in &mut contents.entries {
            entry.capture.source = index;
        }
        if entries.is_empty() {
            entries = contents.entries;
        } else {
            entries.append(&mut contents.entries);
        }
        continuations.append(&mut contents.continuations);
        contents.seeds.retain(|seed| seeds.insert(seed.clone()));
        crawl.seeds.append(&mut contents.seeds);
        contents.notes.attribute_to(origin.source.record.sha256);
        crawl.notes.merge(contents.notes);
        crawl.own_records.append(&mut contents.own_records);
        if let Some(exported) = contents.exported {
            let date = exported.date;
            (crawl.start, crawl.end) = (crawl.start.min(date), crawl.end.max(date));
            crawl.coverage = exported.coverage;
            crawl.exported = is_alone.then_some(exported);
        }
    }
    let most_unpacked = most_unpacked_in_all(crawl.sources.iter().map(|own| own.record.size).sum());
    join_segments(
        &mut entries,
        continuations,
        most_unpacked,
        spool,
        &mut crawl.notes,
    )?;
    point_to_originals(&mut entries);
    crawl.captures = entries.into_iter().map(|entry| entry.capture).collect();
    ranges::join(&mut crawl.captures, most_unpacked, spool, &mut crawl.notes)?;
    crawl.put_in_order();
    Ok(crawl)
}

/// A record whose segments are not all there is joined as far as they go, and stays cut off. So
/// do all that come after the bodies have unpacked to more than `most_unpacked`.
fn join_segments(
    entries: &mut [WarcCapture],
    continuations: Vec<Segment>,
    most_unpacked: u64,
    spool: &Spool,
    notes: &mut Notes,
) -> Result<()> {
    let mut waiting: HashMap<(Tag, u64), Record> = (continuations.into_iter())
        .map(|segment| ((segment.origin, segment.number), segment.record))
        .collect();
    let mut unpacked = 0;
    for entry in entries {
        let Some(first) = (entry.first_segment.take()).filter(|_| unpacked <= most_unpacked) else {
            continue;
        };
        let mut records = vec![first.record];
        while !records[records.len() - 1].is_cut
            && let Some(next) = waiting.remove(&(first.origin, records.len() as u64 + 1))
        {
            records.push(next);
        }
        let last = &records[records.len() - 1].fields;
        let total = last.number("WARC-Segment-Total-Length");
        let is_truncated = last.get("WARC-Truncated").is_some();
        let block = Block::join(spool, records.iter().map(|own| own.block.clone()).collect())?;
        let whole = Record {
            is_cut: is_truncated || total != Some(block.len()),
            block,
            fields: records[0].fields.without("WARC-Block-Digest"),
            offset: entry.capture.offset,
            is_at_own_offset: false,
        };
        let answer = Response::of_record(spool, &whole)?;
        unpacked += answer.unpacked;
        if let Some(oddity) = answer.oddity {
            notes.add(oddity, &entry.capture.url);
        }
        entry.capture.status = answer.status;
        entry.capture.headers = answer.fields.headers();
        entry.capture.content = answer.content;
    }
    for record in waiting.values() {
        let target = record.fields.get("WARC-Target-URI").unwrap_or_default();
        let why = "left out, a segment whose earlier segments are missing";
        notes.add_at(why, subject(target), Some(record.offset));
    }
    Ok(())
}

/// Gives a URL and time to the revisits that name their original only by its record id.
fn point_to_originals(entries: &mut [WarcCapture]) {
    let wanted: HashSet<Tag> = entries.iter().filter_map(|entry| entry.refers_to).collect();
    let originals: HashMap<Tag, _> = (entries.iter())
        .filter_map(|entry| {
            let id = entry.id.filter(|id| wanted.contains(id))?;
            let Capture { url, time, .. } = &entry.capture;
            Some((id, (url.clone(), *time)))
        })
        .collect();
    for entry in entries {
        if let Content::Revisit(revisit) = &mut entry.capture.content
            && let Some((url, time)) = entry.refers_to.and_then(|id| originals.get(&id))
        {
            revisit.original_url = Some(url.clone());
            revisit.original_time = Some(*time);
        }
    }
}
