//! What every part of one import needs.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::options::{ImportOptions, NamedSite};
use super::remembering::Met;
use crate::address::SiteName;
use crate::crawl::ReadOptions;
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, Time};
use crate::monitor::Monitor;
use crate::paths::shown_path;
use crate::snapshot::compile;
use crate::spool::Spool;
use crate::store::{Archive, Site};

pub(super) struct Run<'a> {
    pub archive: Archive,
    pub options: &'a ImportOptions,
    pub named: Vec<NamedSite>,
    pub monitor: &'a dyn Monitor,
    pub spool: Arc<Spool>,
    pub met: Met,
}

impl<'a> Run<'a> {
    /// Checks what was asked, and has `work` do it on as many threads as were asked for.
    pub fn start<T: Send>(
        archive: &Archive,
        sources: &[PathBuf],
        options: &'a ImportOptions,
        monitor: &'a dyn Monitor,
        work: impl FnOnce(&Self) -> Result<T> + Send,
    ) -> Result<T> {
        let run = Self {
            archive: Archive::open_or_new(archive.root())?.keeping_sites(),
            options,
            named: options.named_sites()?,
            monitor,
            spool: Arc::default(),
            met: Met::default(),
        };
        compile(&options.ignore).and(compile(&options.exclude))?;
        if let Some(date) = options
            .date
            .filter(|date| date.start() > Time::latest_possible())
        {
            return Err(Error::invalid(
                &date.start().to_string(),
                "a date for a crawl: it is in the future",
            ));
        }
        sources.iter().try_for_each(|path| must_exist(path))?;
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(options.jobs.map_or(0, Into::into));
        let too_many =
            |_| Error::invalid("--jobs", "a number of threads that this machine can start");
        threads
            .build()
            .map_err(too_many)?
            .install(move || work(&run))
    }

    /// A part of this run that works on another view of the archive, with options of its own.
    pub fn on<'b>(&self, archive: Archive, options: &'b ImportOptions) -> Run<'b>
    where
        'a: 'b,
    {
        Run {
            archive,
            options,
            named: Vec::new(),
            monitor: self.monitor,
            spool: Arc::clone(&self.spool),
            met: Met::default(),
        }
    }

    /// Has `read` read sources as the options say, passing over those that are imported.
    pub fn reading<T>(&self, read: impl FnOnce(ReadOptions<'_>) -> Result<T>) -> Result<T> {
        let imported = self.imported_fingerprints()?;
        read(ReadOptions {
            date: self.options.date.map(|date| date.start()),
            site: self.named.first().map(|site| &site.host),
            one_crawl: self.options.one_crawl,
            salvage: self.options.salvage,
            archive: self.archive.root(),
            is_imported: &|fingerprint| {
                let sites = imported.get(fingerprint);
                (sites.into_iter().flatten()).for_each(|site| self.met.site(site));
                sites.is_some()
            },
            is_held: None,
            read_before: &|_| Ok(None),
        })
    }

    /// The sources of which every part has reached every site that it is for, with those sites.
    fn imported_fingerprints(&self) -> Result<HashMap<Digest, BTreeSet<SiteName>>> {
        let sites: Vec<Site> = match &self.named[..] {
            _ if self.options.date.is_some() => Vec::new(),
            [] => (self
                .archive
                .site_names()?
                .iter()
                .map(|name| self.archive.site(name)))
            .collect::<Result<_>>()?,
            named => {
                let hosts = named
                    .iter()
                    .map(|site| site.continues.as_ref().unwrap_or(&site.host));
                hosts
                    .filter_map(|host| self.archive.site_of(host).transpose())
                    .collect::<Result<_>>()?
            }
        };
        let mut holders: HashMap<(Digest, u32), BTreeSet<usize>> = HashMap::default();
        let mut whole_parts: HashMap<(Digest, u32), BTreeSet<u32>> = HashMap::default();
        for (index, site) in sites.iter().enumerate() {
            for source in site
                .snapshots()?
                .into_iter()
                .filter(|snapshot| snapshot.continued_at.is_none())
                .filter(|own| {
                    !(self.options.trust
                        && own.suspect.is_some()
                        && site.ids().last() == Some(&own.id))
                })
                .flat_map(|snapshot| snapshot.sources)
                .chain(site.dropped()?.into_iter().flat_map(|crawl| crawl.sources))
            {
                let holders = holders
                    .entry((source.fingerprint, source.part))
                    .or_default();
                holders.insert(index);
                if holders.len() >= source.sites as usize {
                    whole_parts
                        .entry((source.fingerprint, source.parts))
                        .or_default()
                        .insert(source.part);
                }
            }
        }
        let whole = whole_parts
            .into_iter()
            .filter(|((_, parts), found)| found.len() == *parts as usize);
        let with_sites = |((fingerprint, _), parts): (_, BTreeSet<u32>)| {
            let holders = parts
                .iter()
                .flat_map(|&part| &holders[&(fingerprint, part)]);
            (
                fingerprint,
                holders.map(|&index| sites[index].name().clone()).collect(),
            )
        };
        Ok(whole.map(with_sites).collect())
    }
}

fn must_exist(source: &Path) -> Result<()> {
    match source.metadata().map_err(|cause| (cause.kind(), cause)) {
        Ok(_) => Ok(()),
        // A shell passes on a pattern that it cannot expand.
        Err((ErrorKind::NotFound | ErrorKind::InvalidFilename, _))
            if shown_path(source).contains(['*', '?']) =>
        {
            let why = "no file or folder matches this pattern. Check the path";
            Err(Error::unusable_source(source, why))
        }
        Err((_, cause)) => Err(cause).reading(source),
    }
}
