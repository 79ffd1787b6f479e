//! Makes a site's viewer again in a scratch folder, to learn what the record gives.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use rayon::prelude::*;

use super::derived::replay_record;
use crate::error::{AtPath, Result};
use crate::format::Digest;
use crate::language::Language;
use crate::monitor::Monitor;
use crate::spool::spool_error;
use crate::store::{Site, SiteLock, Transaction};

/// The digests of a viewer's files, by path from the site's folder.
#[derive(Default)]
pub(crate) struct Rederived {
    /// After the newest snapshot.
    pub current: BTreeMap<String, Digest>,
    /// After any snapshot, if that was asked for.
    pub ever: BTreeSet<(String, Digest)>,
    /// As [`Head::false_catalogue`](crate::store::Head::false_catalogue).
    pub false_catalogue: Option<String>,
}

/// Writes nothing to the site, and reads none of its viewer.
pub(crate) fn rederive(
    site: &Site,
    language: Language,
    with_earlier: bool,
    monitor: &dyn Monitor,
) -> Result<Rederived> {
    let scratch = tempfile::Builder::new().prefix("simarc-").tempdir();
    let scratch = scratch.map_err(spool_error)?;
    let lock = SiteLock::take_folder(scratch.path().join("site"), site.name())?;
    let files = Transaction::begin(&lock)?;
    let (mut made, mut before) = (Rederived::default(), BTreeMap::new());
    let mut take_digests = || {
        let now = files.staged_derived();
        let changed =
            (now.par_iter()).filter(|(location, crc)| before.get(*location) != Some(*crc));
        let digests = changed.map(|(location, _)| {
            let path = files.staging().join(location);
            let digest = File::open(&path).and_then(Digest::of_stream);
            Ok((location.clone(), digest.reading(&path)?))
        });
        let digests: Vec<_> = digests.collect::<Result<_>>()?;
        made.ever.extend(digests.iter().cloned());
        made.current.extend(digests);
        made.current
            .retain(|location, _| now.contains_key(location));
        before = now;
        Ok(())
    };
    let after_each = with_earlier.then_some(&mut take_digests as &mut dyn FnMut() -> Result<()>);
    let (head, _) = replay_record(site, language, &files, monitor, after_each)?;
    take_digests()?;
    made.false_catalogue = head.false_catalogue();
    Ok(made)
}
