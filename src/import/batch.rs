//! One run of `import`: many sources, crawls and sites, where one's failure spares the others.

use std::path::PathBuf;

use foldhash::HashSet;

use super::destination::Destination;
use super::heads::Heads;
use super::reach::KnownLeads;
use super::rebuild::{self, Rebuild};
use super::report::ImportReport;
use super::revisits;
use super::run::Run;
use super::sites::Sites;
use crate::address::{Host, SiteName};
use crate::crawl::{self, Crawl, Found, ReadOptions};
use crate::error::{Error, Result};
use crate::format::Time;
use crate::snapshot::Share;
use crate::store::Archive;

pub(super) struct Batch<'a> {
    run: &'a Run<'a>,
    destination: &'a mut dyn Destination,
    known_leads: KnownLeads<'a>,
    heads: Heads,
    rebuild: Rebuild,
    /// The hosts of sites that had a crawl refused. A later crawl would shut that one out.
    stopped: HashSet<Host>,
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
            stopped: HashSet::default(),
            report: ImportReport::default(),
        }
    }

    pub fn import(mut self, sources: &[PathBuf], options: &ReadOptions<'_>) -> ImportReport {
        // One date cannot serve two crawls of a site, and that must be known before either goes in.
        let (run, mut held) = (self.run, Vec::new());
        let read = crawl::read(sources, options, &run.spool, run.monitor, &mut |found| {
            match found {
                Found::Crawl(crawl) if options.date.is_some() => held.push(crawl),
                found => self.take(found),
            }
            Ok(())
        });
        match read.and_then(|()| check_one_crawl_a_site(&held)) {
            Ok(()) => (held.into_iter()).for_each(|crawl| self.take(Found::Crawl(crawl))),
            Err(error) => self.report.refused.push(error),
        }
        self.rebuild_up_to(Time::MAX);
        self.report.finish()
    }

    fn take(&mut self, found: Found) {
        match found {
            Found::Crawl(crawl) => {
                let given = self.run.options.date.map(|date| date.start());
                let exported = crawl.exported.as_ref().map(|own| own.date);
                self.rebuild_up_to(exported.or(given).unwrap_or(crawl.start));
                let hosts = Vec::from_iter(lead_host(&crawl));
                match self.share_out(crawl) {
                    Ok(shares) => shares.into_iter().for_each(|share| self.offer(share)),
                    Err(error) => self.refuse(error, hosts),
                }
            }
            Found::Refused { error, hosts } => self.refuse(error, hosts),
            Found::AlreadyImported(path) => self.report.already_imported.push(path),
            Found::Skipped { path, why } => self.report.skipped.push((path, why.to_owned())),
            Found::Archive(path) => {
                let added = self.rebuild.add(&path, self.run);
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
            return Ok(vec![self.in_its_folder(share, &named_after)?]);
        }
        let mut shares = Sites::share_out(&crawl, answers, run, &self.heads, self.known_leads)?;
        if let Some(first) = shares.first_mut() {
            first.notes = crawl.notes;
        }
        Ok(shares)
    }

    /// Adds the snapshots, of `date` or earlier, of the archives among the sources.
    fn rebuild_up_to(&mut self, date: Time) {
        while let Some((share, hosts)) = self.rebuild.next_up_to(date, &self.run.spool) {
            match share.and_then(|share| self.in_its_folder(share, &hosts[0])) {
                Ok(share) => self.offer(share),
                Err(error) => self.refuse(error, hosts.clone()),
            }
            if hosts.iter().any(|host| self.stopped.contains(host)) {
                self.rebuild.abandon(&hosts);
            }
        }
    }

    /// Finds the folder in this archive for a share from another, where its folder was
    /// `named_after` a host.
    fn in_its_folder(&self, mut share: Share, named_after: &Host) -> Result<Share> {
        let own = [share.hosts.iter().next(), Some(named_after)];
        let named = (self.run.named.iter()).find(|site| own.contains(&Some(&site.host)));
        let host = named
            .and_then(|site| site.continues.as_ref())
            .unwrap_or(named_after);
        let existing = self.heads.newest_on(&self.run.archive, host)?;
        share.site = existing.map_or_else(|| SiteName::of(host), |newest| newest.site);
        Ok(share)
    }

    fn offer(&mut self, mut share: Share) {
        let Some(host) = share.hosts.iter().next().cloned() else {
            return;
        };
        let paths = share.paths();
        self.rebuild
            .apply_options(&mut share, &host, self.run.options);
        if self.stopped.contains(&host) {
            let why = format!(
                "it waits until the earlier crawl of {host} that was refused is dealt with"
            );
            (self.report.skipped).extend(paths.into_iter().map(|path| (path, why.clone())));
        } else if share.date.is_none() && self.rebuild.has(&host, &share.sources) {
            self.report.add(None, paths);
        } else {
            match self.destination.add(share, &mut self.heads, self.run) {
                Ok(added) => self.report.add(added, paths),
                Err(error) => self.refuse(error, vec![host]),
            }
        }
    }

    fn refuse(&mut self, error: Error, hosts: Vec<Host>) {
        (self.stopped).extend(hosts.into_iter().flat_map(|host| [host.twin(), host]));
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
