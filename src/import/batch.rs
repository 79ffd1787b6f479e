//! One run of `import`: many sources, crawls and sites, where one's failure spares the others.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::destination::Destination;
use super::dividing;
use super::heads::Heads;
use super::pieces::Remainder;
use super::queue::{Queue, Waiting};
use super::reach::KnownLeads;
use super::rebuild::{self, Rebuild};
use super::report::ImportReport;
use super::revisits;
use super::run::Run;
use crate::address::{Host, SiteName};
use crate::crawl::{self, Crawl, Found, ReadOptions};
use crate::error::{Error, Result};
use crate::format::{DroppedCrawl, Time};
use crate::snapshot::{Share, SnapshotReport, are_among, compile};
use crate::store::Archive;

pub(super) struct Batch<'a> {
    run: &'a Run<'a>,
    destination: &'a mut dyn Destination,
    known_leads: KnownLeads<'a>,
    heads: Heads,
    rebuild: Rebuild,
    /// The hosts of sites that had a crawl refused, and its time. A later crawl would shut that one out.
    stopped: HashMap<Host, Time>,
    queue: Queue,
    /// By their numbers in the queue, the shares that have pieces in the report's `late`.
    late: HashSet<u64>,
    report: ImportReport,
}

impl<'a> Batch<'a> {
    pub fn new(
        run: &'a Run<'a>,
        destination: &'a mut dyn Destination,
        known_leads: KnownLeads<'a>,
    ) -> Self {
        Self {
            run,
            destination,
            known_leads,
            heads: Heads::new(run.options.dry_run),
            rebuild: Rebuild::default(),
            stopped: HashMap::default(),
            queue: Queue::default(),
            late: HashSet::default(),
            report: ImportReport::default(),
        }
    }

    pub fn import(mut self, sources: &[PathBuf], options: &ReadOptions<'_>) -> ImportReport {
        // One date cannot serve two crawls of a site, and that must be known before either goes in.
        let (run, mut held) = (self.run, Vec::new());
        let read = crawl::read(sources, options, &run.spool, run.monitor, &mut |found| {
            match found {
                Found::Crawl(crawl) if options.date.is_some() => held.push(crawl),
                Found::Horizon(_) if options.date.is_some() => {}
                found => self.take(found),
            }
            Ok(())
        });
        match read.and_then(|()| check_one_crawl_a_site(&held)) {
            Ok(()) => {
                (held.into_iter()).for_each(|crawl| self.queue.push_crawl(crawl, options.date))
            }
            Err(error) => self.report.refused.push(error),
        }
        self.advance(None);
        self.report.finish()
    }

    /// Adds shares of one site: some in any order, and then the rest in order of time.
    pub fn add_all(
        mut self,
        (some, rest): (Vec<Share>, impl Iterator<Item = Result<Share>>),
    ) -> Result<ImportReport> {
        let mut waiting = std::collections::VecDeque::from(some);
        for share in rest.map(Some).chain([None]) {
            let share = share.transpose()?;
            // Of two with the same date, the one that had it keeps it.
            let until = share.as_ref().map(Share::time);
            let due = std::iter::from_fn(|| {
                waiting.pop_front_if(|own| until.is_none_or(|until| own.time() < until))
            });
            for share in Vec::from_iter(due).into_iter().chain(share) {
                self.advance(Some(share.time().plus(-1)));
                let rest = self.remainder_of(share)?;
                rest.into_iter()
                    .for_each(|rest| self.queue.push_share(rest));
            }
            if !self.report.refused.is_empty() {
                return Ok(self.report);
            }
        }
        self.advance(None);
        Ok(self.report)
    }

    fn take(&mut self, found: Found) {
        match found {
            Found::Crawl(crawl) => self.queue.push_crawl(crawl, None),
            Found::Horizon(time) => self.advance(Some(time)),
            Found::Refused {
                error,
                hosts,
                start,
            } => {
                // One that is older than its site's newest snapshot is shut out already.
                let newest =
                    |host: &Host| self.heads.newest_on(&self.run.archive, host).ok().flatten();
                let is_shut_out = |host: &Host| {
                    start
                        .zip(newest(host))
                        .is_some_and(|(start, newest)| start < newest.id.time())
                };
                let waiting = hosts
                    .into_iter()
                    .filter(|host| !is_shut_out(host))
                    .collect();
                self.refuse(error, waiting, start.unwrap_or(Time::MIN));
            }
            Found::AlreadyImported(path) => self.report.already_imported.push(path),
            Found::Skipped { path, why } => self.report.skipped.push((path, why.to_owned())),
            Found::Archive(path) => {
                let added = self.rebuild.add(&path, self.destination, self.run);
                self.report.refused.extend(added.err());
                let why = "it is a recording that is in no snapshot yet. \
                           `simarc serve --record` on its archive takes it in";
                match Archive::waiting_recordings(&path) {
                    Ok(waiting) => (self.report.skipped)
                        .extend(waiting.into_iter().map(|path| (path, why.to_owned()))),
                    Err(error) => self.report.refused.push(error),
                }
            }
        }
    }

    /// Adds, in order of time, all that no crawl from `horizon` on can affect.
    fn advance(&mut self, horizon: Option<Time>) {
        let is_known = |time: Time| horizon.is_none_or(|horizon| time <= horizon);
        loop {
            let limit = horizon.unwrap_or(Time::MAX);
            let (reach, host) = self.queue.first_reach().unwrap_or((limit, None));
            if !is_known(reach) {
                return;
            }
            // Snapshots of other archives join the queue only when their time has come.
            if let Some((share, hosts, date)) =
                self.rebuild.next_up_to(reach, host, &self.run.spool)
            {
                match share.and_then(|share| {
                    let is_ours = !share.carried_seals.is_empty();
                    self.remainder_of(self.in_its_folder(share, &hosts[0], is_ours)?)
                }) {
                    Ok(rest) => rest
                        .into_iter()
                        .for_each(|rest| self.queue.push_share(rest)),
                    Err(error) => self.refuse(error, hosts, date),
                }
                continue;
            }
            match self.queue.pop() {
                None => return,
                Some(Waiting::Share(rest)) => self.add_next_piece(*rest),
                Some(Waiting::Crawl(crawl)) => {
                    let (hosts, start) = (Vec::from_iter(lead_host(&crawl)), crawl.start);
                    match self.share_out(*crawl) {
                        Ok(shares) => shares
                            .into_iter()
                            .for_each(|share| self.begin(share, start)),
                        Err(error) => self.refuse(error, hosts, start),
                    }
                }
            }
        }
    }

    fn share_out(&mut self, mut crawl: Crawl) -> Result<Vec<Share>> {
        let (run, captures) = (self.run, std::mem::take(&mut crawl.captures));
        if let (true, None, Some(source)) =
            (captures.is_empty(), &crawl.exported, crawl.sources.first())
        {
            return Err(Error::unusable_source(&source.path, crawl::NO_CAPTURES));
        }
        let answers =
            revisits::complete(captures, &run.archive, &mut self.heads, &mut crawl.notes)?;
        if let Some(exported) = crawl.exported.take() {
            let named_after = exported.site.clone();
            let share = rebuild::share_of_export(exported, crawl, answers);
            return Ok(vec![self.in_its_folder(share, &named_after, true)?]);
        }
        dividing::share_out(crawl, answers, run, &self.heads, self.known_leads)
    }

    /// Finds the folder in this archive for a share from another, where its folder was
    /// `named_after` a host. If that archive `is_ours`, the share lists the site's aliases.
    fn in_its_folder(&self, mut share: Share, named_after: &Host, is_ours: bool) -> Result<Share> {
        let own = [share.hosts.iter().next(), Some(named_after)];
        let named = (self.run.named.iter()).find(|site| own.contains(&Some(&site.host)));
        let host = named
            .and_then(|site| site.continues.as_ref())
            .unwrap_or(named_after);
        // Twins that were two sites there stay two, even if one site once had both.
        let twin = named_after.twin();
        let is_apart = host == named_after && is_ours && !share.hosts.contains(&twin);
        let existing = self.heads.newest_on(&self.run.archive, host)?;
        let existing = existing.filter(|newest| !is_apart || newest.site != SiteName::of(&twin));
        share.site = existing.map_or_else(|| SiteName::of(host), |newest| newest.site);
        Ok(share)
    }

    /// Takes on one share of a crawl that began at `start`.
    fn begin(&mut self, share: Share, start: Time) {
        let (hosts, time) = (Vec::from_iter(share.hosts.iter().cloned()), share.time());
        match self.remainder_of(share) {
            Ok(None) => {}
            Ok(Some(rest)) if rest.share.start > start => self.queue.push_share(rest),
            Ok(Some(rest)) => self.add_next_piece(rest),
            Err(error) => self.refuse(error, hosts, time),
        }
    }

    /// Applies the options to a share. `None` if it is dealt with by that.
    fn remainder_of(&mut self, mut share: Share) -> Result<Option<Remainder>> {
        let Some(host) = share.hosts.iter().next().cloned() else {
            return Ok(None);
        };
        let (run, paths) = (self.run, share.paths());
        self.rebuild.apply_options(&mut share, &host, run.options);
        let last = share.date.unwrap_or(share.end);
        if last > Time::latest_possible() {
            let why = format!(
                "its crawl of {host} is dated {last}, which is in the future, and would shut out every crawl until then. \
                 Check this machine's clock. If the crawler's was wrong, import the crawl with --date. If it is a snapshot already, use `simarc amend --redate`"
            );
            let path = paths.first().cloned().unwrap_or_default();
            self.report.refused.push(Error::unusable_source(&path, why));
            return Ok(None);
        }
        if share.date.is_none() && self.rebuild.has(&host, &share.sources) {
            self.report.add(None, paths);
            return Ok(None);
        }
        if share.date.is_none() && self.was_dropped(&share)? {
            self.report.add(None, paths);
            return Ok(None);
        }
        let (number, one_crawl) = (self.queue.next_number(), run.options.one_crawl);
        let snapshots = self.heads.snapshots(&run.archive, &share.site)?;
        let remembered = self.heads.settings(&run.archive, &share.site)?;
        let ignore = compile(&share.settings.applied_to(remembered).ignore)?;
        Ok(Some(Remainder::new(
            share, number, &snapshots, one_crawl, ignore,
        )))
    }

    /// Whether an amendment has dropped this crawl, from these sources or from a copy of them.
    fn was_dropped(&self, share: &Share) -> Result<bool> {
        let site = self.run.archive.site(&share.site)?;
        let is_same = |crawl: &DroppedCrawl| {
            are_among(&share.sources, &crawl.sources)
                || (crawl.start < crawl.end && (crawl.start, crawl.end) == (share.start, share.end))
        };
        // An amendment's own shares are what it has decided on.
        Ok(!self.run.archive.is_drafting() && site.dropped()?.iter().any(is_same))
    }

    fn add_next_piece(&mut self, rest: Remainder) {
        let (hosts, time) = (
            Vec::from_iter(rest.share.hosts.iter().take(1).cloned()),
            rest.time(),
        );
        let paths = rest.share.paths();
        let is_stopped = |host: &&Host| self.stopped.get(*host).is_some_and(|since| *since <= time);
        if let Some(host) = hosts.iter().find(is_stopped) {
            let why = format!(
                "it waits until the earlier crawl of {host} that was refused is dealt with"
            );
            (self.report.skipped).extend(paths.into_iter().map(|path| (path, why.clone())));
            self.rebuild.abandon(&hosts);
            return rest.withdraw(&mut self.queue.captures);
        }
        let number = rest.number;
        let (piece, rest) = match rest.split(&mut self.queue.captures) {
            Ok(split) => split,
            Err(error) => return self.refuse(error, hosts, time),
        };
        match piece.and_then(|piece| self.offer(piece, number).transpose()) {
            None => {}
            Some(Ok(added)) => self.report.add(added, paths),
            Some(Err(error)) => {
                // A crawl that is too old stays so, and is no reason to hold later ones back.
                let is_too_old = matches!(error, Error::OutOfOrder { .. });
                self.refuse(error, if is_too_old { Vec::new() } else { hosts }, time);
                return rest
                    .into_iter()
                    .for_each(|rest| rest.withdraw(&mut self.queue.captures));
            }
        }
        rest.into_iter()
            .for_each(|rest| self.queue.push_share(rest));
    }

    /// Hands a piece to the destination. `None` if it is set aside to be inserted instead.
    fn offer(&mut self, piece: Share, number: u64) -> Result<Option<Option<SnapshotReport>>> {
        let newest = self
            .run
            .options
            .insert
            .then(|| self.heads.newest(&self.run.archive, &piece.site));
        let may_be_late = newest
            .transpose()?
            .flatten()
            .is_some_and(|newest| piece.time() <= newest.finish());
        // A crawl counts as imported with its last piece, so that must not go in before the others.
        if self.late.contains(&number) {
            self.report.late.push(piece);
            return Ok(None);
        }
        let copy = may_be_late.then(|| piece.clone());
        match (self.destination.add(piece, &mut self.heads, self.run), copy) {
            (Err(Error::OutOfOrder { .. }), Some(copy)) => {
                self.late.insert(number);
                self.report.late.push(copy);
                Ok(None)
            }
            (added, _) => added.map(Some),
        }
    }

    /// Stops the sites on `hosts` from the time `since` on.
    fn refuse(&mut self, error: Error, hosts: Vec<Host>, since: Time) {
        for host in hosts.into_iter().flat_map(|host| [host.twin(), host]) {
            let stopped = self.stopped.entry(host).or_insert(since);
            *stopped = since.min(*stopped);
        }
        self.report.refused.push(error);
    }
}

fn lead_host(crawl: &Crawl) -> Option<Host> {
    let first = crawl.captures.first().map(|capture| &capture.url);
    crawl.seeds.first().or(first).map(Host::of)
}

fn check_one_crawl_a_site(crawls: &[Crawl]) -> Result<()> {
    let mut seen = HashSet::default();
    let repeat = crawls.iter().find(|crawl| !seen.insert(lead_host(crawl)));
    match repeat.and_then(|crawl| Some((crawl.sources.first()?, lead_host(crawl)?))) {
        None => Ok(()),
        Some((source, host)) => {
            let why = format!(
                "the sources hold more than one crawl of {host}, and --date can date only one. \
                 Import them one by one, or join them with --one-crawl"
            );
            Err(Error::unusable_source(&source.path, why))
        }
    }
}
