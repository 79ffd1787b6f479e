//! Files that enter a site together or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use flate2::CrcWriter;
use walkdir::WalkDir;

use super::drive::Drive;
use super::intent::{Intent, discard_staging};
use super::inventory::{INVENTORY, Inventory, MAKER, crc_of, encode_checked};
use super::{SiteLock, if_found};
use crate::address::ArchivePath;
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, SnapshotId, layout};
use crate::monitor::Monitor;
use crate::mutex::locked;

/// Stages files, from any thread. Dropping it without [`Self::commit`] leaves the site untouched.
///
/// Every `location` is a path from the site's folder, with `/` between its names.
#[derive(Debug)]
pub(crate) struct Transaction<'a> {
    lock: &'a SiteLock,
    staging: PathBuf,
    drive: Drive,
    pub(super) intent: Mutex<Intent>,
    /// The derived files as this transaction would leave them.
    inventory: Mutex<Inventory>,
}

impl<'a> Transaction<'a> {
    pub fn begin(lock: &'a SiteLock) -> Result<Self> {
        let site = lock.folder();
        let inventory = Inventory::read(site).reading(&site.join(INVENTORY))?;
        let mut transaction = Self {
            lock,
            staging: site.join(layout::STAGING),
            drive: Drive::default(),
            intent: Mutex::default(),
            inventory: Mutex::new(inventory.unwrap_or_default()),
        };
        // From here on, an error takes the staging folder away again.
        transaction.drive = Drive::probe(site, &transaction.staging.join(layout::METADATA))?;
        Ok(transaction)
    }

    /// Refuses files, given by URL and size, that the drive cannot hold. Call it before staging them.
    pub fn check_room<'url>(
        &self,
        files: impl Iterator<Item = (&'url str, u64)>,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let scratch = self.staging.join("probe");
        (self.drive).check_room(self.lock.folder(), &scratch, files, monitor)
    }

    pub fn staging(&self) -> &Path {
        &self.staging
    }

    pub fn create_folder(&self, location: &str) -> Result<()> {
        let path = self.staging.join(location);
        fs::create_dir_all(&path).writing(&path)
    }

    /// Creates a file of the record, in a folder that exists. A name that is taken is an error.
    pub fn create(&self, location: &str) -> Result<(File, PathBuf)> {
        let path = self.staging.join(location);
        Ok((File::create_new(&path).writing(&path)?, path))
    }

    /// Has the commit move a snapshot's staged files and folders in, in this order.
    pub(super) fn publish(&self, id: SnapshotId, seal: Digest, locations: Vec<String>) {
        let mut intent = locked(&self.intent);
        (intent.sealed, intent.record) = (Some((id, seal)), locations);
    }

    /// A derived file as this transaction would leave it.
    pub fn read_derived(&self, location: &str) -> Result<Option<Vec<u8>>> {
        let intent = locked(&self.intent);
        let path = if intent.derived.contains_key(location) {
            self.staging.join(location)
        } else if intent.obsolete.contains(location) {
            return Ok(None);
        } else {
            self.lock.folder().join(location)
        };
        drop(intent);
        if_found(fs::read(&path)).reading(&path)
    }

    /// Gives a derived file this content. One that has it already is left alone.
    pub fn write_derived(&self, location: &str, content: &[u8]) -> Result<()> {
        let current = self.lock.folder().join(location);
        let is_same = fs::metadata(&current).is_ok_and(|file| file.len() == content.len() as u64)
            && fs::read(&current).is_ok_and(|old| old == content);
        if !is_same {
            return self.stream_derived(location, |file| file.write_all(content));
        }
        let crc = crc_of(content);
        locked(&self.inventory)
            .files
            .insert(location.to_owned(), crc);
        let mut intent = locked(&self.intent);
        intent.derived.remove(location);
        intent.obsolete.remove(location);
        Ok(())
    }

    /// Writes a derived file that is too large to hold in memory.
    pub fn stream_derived(
        &self,
        location: &str,
        write: impl FnOnce(&mut BufWriter<CrcWriter<File>>) -> std::io::Result<()>,
    ) -> Result<()> {
        if let Some((folder, _)) = location.rsplit_once('/') {
            self.create_folder(folder)?;
        }
        let path = self.staging.join(location);
        let file = CrcWriter::new(File::create(&path).writing(&path)?);
        let mut file = BufWriter::with_capacity(1 << 16, file);
        write(&mut file).writing(&path)?;
        let crc = file.into_inner().writing(&path)?.crc().sum();
        locked(&self.inventory)
            .files
            .insert(location.to_owned(), crc);
        let mut intent = locked(&self.intent);
        intent.derived.insert(location.to_owned(), crc);
        intent.obsolete.remove(location);
        Ok(())
    }

    /// The CRC of each derived file that is staged, by its location.
    pub fn staged_derived(&self) -> BTreeMap<String, u32> {
        locked(&self.intent).derived.clone()
    }

    pub fn remove_derived(&self, location: &str) {
        locked(&self.inventory).files.remove(location);
        let mut intent = locked(&self.intent);
        intent.derived.remove(location);
        intent.obsolete.insert(location.to_owned());
    }

    /// Removes every derived file that this transaction does not go on to write.
    pub fn remove_all_derived(&self) -> Result<()> {
        let site = self.lock.folder();
        locked(&self.inventory).files.clear();
        for top in [layout::VIEWER, layout::CACHE, layout::START_PAGE] {
            if !site.join(top).try_exists().reading(site)? {
                continue;
            }
            for entry in WalkDir::new(site.join(top)) {
                // Its own message leaves out what the system said.
                let entry = entry.map_err(|cause| Error::Read {
                    path: cause.path().unwrap_or(site).to_owned(),
                    cause: (cause.into_io_error()).unwrap_or(std::io::ErrorKind::Other.into()),
                })?;
                let below = entry
                    .path()
                    .strip_prefix(site.join(top))
                    .unwrap_or(entry.path());
                let names = below
                    .iter()
                    .map(|name| format!("/{}", name.to_string_lossy()));
                let below: String = names.collect();
                // A file under a name that simarc never gives is someone else's.
                let is_ours = ArchivePath::try_from(format!("top{below}")).is_ok();
                if is_ours && !entry.file_type().is_dir() {
                    self.remove_derived(&format!("{top}{below}"));
                }
            }
        }
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        self.write_inventory()?;
        self.carry_out()
    }

    pub(super) fn carry_out(self) -> Result<()> {
        let (site, intent) = (self.lock.folder(), locked(&self.intent));
        let committed = intent.commit(site).and_then(|()| intent.carry_out(site));
        // A draft is discarded whole, with whatever was committed within it.
        let is_staged = || !self.lock.is_of_draft() && site.join(layout::COMMIT).exists();
        committed.map_err(|cause| match is_staged() {
            true => Error::Unfinished(Box::new(cause)),
            false => cause,
        })
    }

    fn write_inventory(&self) -> Result<()> {
        let mut inventory = std::mem::take(&mut *locked(&self.inventory));
        inventory.maker = MAKER.into();
        inventory.made_at = locked(&self.intent).sealed;
        if inventory.made_at.is_none() {
            let site = self.lock.site()?;
            let Some(&newest) = site.ids().last() else {
                return Ok(());
            };
            inventory.made_at = Some((newest, site.seal(newest)?));
        }
        let content = encode_checked(&inventory).writing(&self.staging)?;
        self.write_derived(INVENTORY, &content)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        let site = self.lock.folder();
        // Past the commit point, or if this fails, the next writer's recovery takes over.
        if matches!(site.join(layout::COMMIT).try_exists(), Ok(false)) {
            let _ = discard_staging(site);
        }
    }
}
