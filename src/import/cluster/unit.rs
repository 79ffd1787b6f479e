//! Imports a unit of a plan: fetches the bodies of each of its shares, and makes the snapshot.
//!
//! A unit reads no other site and takes no other site's lock, so units cannot affect one another.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry::Vacant;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::bodies::{BodyFile, Location};
use crate::address::SiteName;
use crate::error::{AtPath, Error, Result};
use crate::format::{Body, Digest, Time, When};
use crate::import::destination::Destination;
use crate::import::heads::Heads;
use crate::import::options::{ImportOptions, NamedSite};
use crate::import::report::ImportReport;
use crate::import::run::Run;
use crate::monitor::Stage;
use crate::paths::real_path;
use crate::snapshot::Share;
use crate::store::{Bytes, MAKER};

pub(super) const UNIT: &str = "unit";
pub(super) const SHARES: &str = "shares";
/// How many neighbouring bodies one thread fetches at a go.
const CHUNK: usize = 256;

/// The content of a `.unit` file.
#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    /// The maker's mark of the planner. The first release wrote none.
    #[serde(default)]
    maker: String,
    site: SiteName,
    sources: Vec<PathBuf>,
    snapshots: u64,
    /// The rest are the options that bear on more than one site.
    moves: Vec<String>,
    date: Option<Time>,
    one_crawl: bool,
    salvage: bool,
    exclude: Vec<String>,
}

/// Where the bodies of a share's answers lie. In a `.shares` file, one follows each share.
#[derive(Serialize, Deserialize)]
pub(super) struct BodyPlaces {
    pub files: Vec<BodyFile>,
    /// By body, an index into `files` and an offset. `None` if the body is empty or in the site.
    pub places: Vec<Option<(usize, u64)>>,
}

pub(in crate::import) struct UnitFile {
    path: PathBuf,
    manifest: Manifest,
}

impl Manifest {
    pub fn new(
        site: SiteName,
        sources: Vec<PathBuf>,
        snapshots: u64,
        options: &ImportOptions,
    ) -> Self {
        Self {
            maker: MAKER.to_owned(),
            site,
            sources,
            snapshots,
            moves: options
                .sites
                .iter()
                .filter(|site| site.contains('='))
                .cloned()
                .collect(),
            date: options.date.map(When::start),
            one_crawl: options.one_crawl,
            salvage: options.salvage,
            exclude: options.exclude.clone(),
        }
    }

    /// An option that is asked for now, and would have changed the plan.
    fn contradicted_by(&self, asked: &ImportOptions) -> Option<&'static str> {
        let contradictions = [
            (
                "--date",
                asked
                    .date
                    .is_some_and(|date| Some(date.start()) != self.date),
            ),
            ("--one-crawl", asked.one_crawl && !self.one_crawl),
            ("--salvage", asked.salvage && !self.salvage),
            (
                "--exclude",
                !asked.exclude.iter().all(|own| self.exclude.contains(own)),
            ),
            (
                "--site OLD=NEW",
                (asked.sites.iter()).any(|own| own.contains('=') && !self.moves.contains(own)),
            ),
        ];
        contradictions
            .into_iter()
            .find_map(|(option, differs)| differs.then_some(option))
    }
}

/// The units among `sources`. If there are any, the other sources must be theirs.
pub(in crate::import) fn units_among(
    sources: &[PathBuf],
    asked: &ImportOptions,
) -> Result<Vec<UnitFile>> {
    let is_unit =
        |path: &&PathBuf| path.extension().is_some_and(|own| own == UNIT) && path.is_file();
    let (units, others): (Vec<&PathBuf>, Vec<_>) = sources.iter().partition(is_unit);
    let units: Vec<UnitFile> =
        (units.into_iter().map(|path| UnitFile::open(path, asked))).collect::<Result<_>>()?;
    if !units.is_empty() && !others.is_empty() {
        let planned = units.iter().flat_map(|unit| &unit.manifest.sources);
        let planned: HashSet<PathBuf> = planned.filter_map(|path| real_path(path).ok()).collect();
        for path in others {
            if !planned.contains(&real_path(path).reading(path)?) {
                let why =
                    "it is not a source of the unit that was named with it. Import it by itself";
                return Err(Error::unusable_source(path, why));
            }
        }
    }
    Ok(units)
}

impl UnitFile {
    /// Hands over each share, with its bodies read from the sources again and checked.
    pub fn reread(&self, run: &Run<'_>, mut take: impl FnMut(Share) -> Result<()>) -> Result<()> {
        let path = &self.path.with_extension(SHARES);
        let mut input = BufReader::new(File::open(path).reading(path)?);
        for _ in 0..self.manifest.snapshots {
            let mut share: Share = read_line(&mut input, path)?;
            // A body with no place is a revisit's, and only the site has it.
            let known = |_, is_placed: bool| (!is_placed).then(Bytes::default);
            fetch_bodies(&mut share, &read_line(&mut input, path)?, known, run, path)?;
            take(share)?;
        }
        Ok(())
    }

    fn open(path: &Path, asked: &ImportOptions) -> Result<Self> {
        let text = fs::read(path).reading(path)?;
        let manifest: Manifest =
            serde_json::from_slice(&text).map_err(|cause| damaged(path, cause))?;
        let is_named = |site: &NamedSite| {
            let host = site.continues.as_ref().unwrap_or(&site.host);
            [host, &host.twin()]
                .into_iter()
                .any(|host| SiteName::of(host) == manifest.site)
        };
        let is_typed = asked
            .sites
            .iter()
            .any(|site| site == manifest.site.as_str());
        let why = if manifest.maker != MAKER {
            "another release of simarc planned it. Put this one on every machine, and run \
             `simarc plan` again. What has been imported is kept"
                .to_owned()
        } else if let Some(option) = manifest.contradicted_by(asked) {
            format!("it was planned without this {option}. Give that to `simarc plan`")
        } else if !asked.sites.is_empty() && !is_typed && !asked.named_sites()?.iter().any(is_named)
        {
            format!("it is the unit of {}. Leave out --site", manifest.site)
        } else {
            let path = path.to_owned();
            return Ok(Self { path, manifest });
        };
        Err(Error::unusable_source(path, why))
    }
}

/// A snapshot that fails stops its unit, and is reported.
pub(in crate::import) fn import_units(
    run: &Run<'_>,
    units: &[UnitFile],
    destination: &mut dyn Destination,
) -> ImportReport {
    let (mut heads, mut report) = (Heads::new(run.options.dry_run), ImportReport::default());
    for UnitFile { path, manifest } in units {
        let mut import = || {
            let path = &path.with_extension(SHARES);
            let mut input = BufReader::new(File::open(path).reading(path)?);
            // A scheduler may retry a unit while the attempt that it gave up on is still running.
            destination.reserve(&manifest.site, run)?;
            for _ in 0..manifest.snapshots {
                let mut share: Share = read_line(&mut input, path)?;
                let head = heads.take(run.archive.site(&manifest.site)?)?;
                let known = |sha256, _| head.body(sha256).map(|(body, _)| head.bytes(&body));
                fetch_bodies(&mut share, &read_line(&mut input, path)?, known, run, path)?;
                heads.keep(head, true);
                run.options.apply_to(&mut share);
                let sources = share.paths();
                match destination.add(share, &mut heads, run) {
                    Err(older @ Error::OutOfOrder { .. }) => report.refused.push(older),
                    added => report.add(added?, sources),
                }
            }
            Ok(())
        };
        let outcome = import();
        report.refused.extend(outcome.err());
    }
    report.finish()
}

/// Gives each answer its bytes. Only those that are not `known` are read, and each of them once.
/// `known` is told whether the plan has a place for the body.
fn fetch_bodies(
    share: &mut Share,
    at: &BodyPlaces,
    known: impl Fn(Digest, bool) -> Option<Bytes>,
    run: &Run<'_>,
    shares: &Path,
) -> Result<()> {
    let mut bodies: HashMap<Digest, Bytes> = HashMap::default();
    let mut wanted = vec![BTreeSet::new(); at.files.len()];
    for (index, (&Body { sha256, size, .. }, _)) in share.bodies().enumerate() {
        let Vacant(vacancy) = bodies.entry(sha256) else {
            continue;
        };
        let place = at.places.get(index).copied().flatten();
        let known = known(sha256, place.is_some());
        if size > 0 && known.is_none() {
            let place = place.and_then(|(file, offset)| Some((wanted.get_mut(file)?, offset)));
            let (file, offset) = place.ok_or_else(|| {
                let why = "it was planned for another archive. Give --archive the same folder";
                Error::unusable_source(shares, why)
            })?;
            file.insert(Location {
                offset,
                size,
                sha256,
            });
        }
        vacancy.insert(known.unwrap_or_default());
    }
    let wanted = Vec::from_iter(wanted.into_iter().map(Vec::from_iter));
    let size = wanted.iter().flatten().map(|at| at.size).sum();
    run.monitor.begin(Stage::Reading, size);
    let chunks = (at.files.iter().zip(&wanted))
        .flat_map(|(file, locations)| locations.chunks(CHUNK).map(move |chunk| (file, chunk)));
    let fetched = Vec::from_iter(chunks).into_par_iter().map(|(file, chunk)| {
        let fetched = file
            .fetch(chunk, &run.spool)?
            .into_iter()
            .map(Bytes::Spooled);
        run.monitor.advance(chunk.iter().map(|at| at.size).sum());
        Ok(chunk.iter().map(|at| at.sha256).zip(fetched))
    });
    bodies.extend(fetched.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    for received in share.answers.iter_mut().map(|own| &mut own.received) {
        received.bytes = bodies[&received.answer.body.sha256].clone();
    }
    for own in &mut share.evidence {
        own.bytes = bodies[&own.record.body.sha256].clone();
    }
    Ok(())
}

fn damaged(unit: &Path, what: impl std::fmt::Display) -> Error {
    let why = format!("the plan's files are damaged ({what}). Run `simarc plan` again");
    Error::unusable_source(unit, why)
}

fn read_line<T: DeserializeOwned>(input: &mut impl BufRead, path: &Path) -> Result<T> {
    let mut line = Vec::new();
    input.read_until(b'\n', &mut line).reading(path)?;
    serde_json::from_slice(&line).map_err(|cause| damaged(path, cause))
}
