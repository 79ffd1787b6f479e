//! Puts an amendment's draft in the place of the snapshots that it replaces, all or nothing.

use std::fs;

use foldhash::HashSet;

use super::amendments::SiteDraft;
use super::intent::Retirement;
use super::inventory::{INVENTORY, Inventory, crc_of};
use super::settings::content_of;
use super::{Site, Transaction, exists, if_found, names_in};
use crate::error::{AtPath, Result};
use crate::format::{Digest, SnapshotId, layout};
use crate::mutex::locked;

impl Transaction<'_> {
    /// Commits `new`, which was drafted in this transaction's staging folder.
    pub fn swap_in(self, draft: &SiteDraft, new: &Site) -> Result<()> {
        let (old, amendment, staging) = (&draft.old, &draft.amendment, self.staging().to_owned());
        let (added, log) = (
            new.ids().iter().filter(|id| !draft.spares(**id)),
            layout::amendment(amendment.number),
        );
        self.create_folder(layout::AMENDMENTS)?;
        fs::write(staging.join(&log), amendment.to_bytes()).writing(&staging)?;
        let discarded = old.folder().join(layout::DISCARDED);
        fs::create_dir(&discarded).writing(&discarded)?;

        let mut retirement = Retirement {
            amendment: amendment.number,
            digest: Digest::of(amendment.to_bytes()),
            kept: Vec::new(),
            discarded: Vec::new(),
        };
        let (mut record, mut sealed, mut bodies) = (Vec::new(), Vec::new(), HashSet::default());
        for &id in added {
            record.extend(locations(&staging, id)?);
            sealed.push((id, new.seal(id)?));
            bodies.extend(
                new.bodies_stored_by(id)?
                    .into_iter()
                    .map(|body| body.sha256),
            );
        }
        for id in amendment.replaced.iter().map(|replaced| replaced.id) {
            let is_needed =
                (old.bodies_stored_by(id)?.iter()).any(|body| !bodies.contains(&body.sha256));
            for location in locations(old.folder(), id)? {
                match !amendment.purges() && (is_needed || !layout::holds_bodies(&location)) {
                    true => retirement.kept.push(location),
                    false => retirement.discarded.push(location),
                }
            }
        }
        for location in (1..amendment.number)
            .filter(|_| amendment.purges())
            .map(layout::replaced)
        {
            retirement
                .discarded
                .extend(exists(&old.folder().join(&location))?.then_some(location));
        }

        let earlier = draft.reworded.amendments.iter();
        let mut files =
            Vec::from_iter(earlier.map(|own| (layout::amendment(own.number), own.to_bytes())));
        if let Some(settings) = &draft.reworded.settings {
            files.push((
                layout::SETTINGS.to_owned(),
                content_of(settings).writing(&staging)?,
            ));
        }
        for (location, content) in files {
            fs::write(staging.join(&location), content).writing(&staging)?;
            if exists(&old.folder().join(&location))? {
                retirement.discarded.push(location.clone());
            }
            record.push(location);
        }

        self.remove_all_derived()?;
        let mut derived = Inventory::read(&staging)
            .reading(&staging)?
            .unwrap_or_default()
            .files;
        let inventory = if_found(fs::read(staging.join(INVENTORY))).reading(&staging)?;
        derived.extend(inventory.map(|content| (INVENTORY.to_owned(), crc_of(&content))));
        let mut intent = locked(&self.intent);
        intent
            .obsolete
            .retain(|location| !derived.contains_key(location));
        intent.sealed = sealed.pop();
        (intent.also_sealed, intent.record, intent.derived) = (sealed, record, derived);
        intent.retirement = Some(retirement);
        drop(intent);
        self.carry_out()
    }
}

/// The files and the folder of one snapshot's record in `site`.
fn locations(site: &std::path::Path, id: SnapshotId) -> Result<Vec<String>> {
    let (prefix, names) = (format!("{id}-"), names_in(&site.join(layout::METADATA))?);
    let own = names.iter().filter(|name| name.starts_with(&prefix));
    let folder = exists(&site.join(id.to_string()))?.then(|| id.to_string());
    Ok(folder
        .into_iter()
        .chain(own.map(|name| format!("{}/{name}", layout::METADATA)))
        .collect())
}
