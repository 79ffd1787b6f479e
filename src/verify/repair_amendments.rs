//! Restores a site's log of amendments, and what they kept, from another copy.
//!
//! The copy is not trusted here either. An amendment is taken from it only if a sealed snapshot or
//! the next amendment has its digest, or if the site still has all the lists that it replaced.

use std::collections::BTreeSet;
use std::path::Path;

use super::Finding;
use super::amendments::{last_number, read, sealed_list};
use super::repair::{in_order_of_writing, is_sound, restore};
use crate::error::Result;
use crate::format::{Amendment, Digest, layout};

/// Returns the amendments to go by, newest first. `vouched` are those that snapshots cite.
pub(super) fn repair_log(
    ours: &Path,
    copy: &Path,
    mut vouched: BTreeSet<Digest>,
    restored: &mut Vec<Finding>,
) -> Result<Vec<Amendment>> {
    let mut log = Vec::new();
    for number in (1..=last_number(ours).max(last_number(copy))).rev() {
        let kept = ours.join(layout::replaced(number));
        let has_kept = |other: &Amendment| {
            !other.replaced.is_empty()
                && (other.replaced.iter()).all(|own| sealed_list(&kept, own).is_some())
        };
        let amendment = match [ours, copy].map(|site| read(site, number).ok()) {
            [Some((digest, own)), _] if vouched.contains(&digest) => own,
            [own, Some((digest, other))]
                if vouched.contains(&digest) || (own.is_none() && has_kept(&other)) =>
            {
                let location = layout::amendment(number);
                restored.extend(restore(ours, &copy.join(&location), &location, digest)?);
                other
            }
            [Some((_, own)), _] => own,
            [None, _] => continue,
        };
        vouched.extend(amendment.previous);
        log.push(amendment);
    }
    Ok(log)
}

/// What an amendment of `log` has destroyed is not brought back.
pub(super) fn repair_kept(
    ours: &Path,
    copy: &Path,
    log: &[Amendment],
    restored: &mut Vec<Finding>,
) -> Result<()> {
    for amendment in log.iter().take_while(|own| !own.purges()) {
        let kept = layout::replaced(amendment.number);
        // A copy from before the amendment has the snapshots where they used to be.
        let folders = [ours.join(&kept), copy.join(&kept), copy.to_owned()];
        for replaced in &amendment.replaced {
            let Some(list) = folders.iter().find_map(|own| sealed_list(own, replaced)) else {
                continue;
            };
            let is_whole = list.files.keys().any(|location| {
                layout::holds_bodies(location)
                    && folders[..2].iter().any(|own| own.join(location).exists())
            });
            for (location, digest) in in_order_of_writing(replaced.id, &list) {
                let target = format!("{kept}/{location}");
                let is_kept = is_whole || !layout::holds_bodies(&location);
                for source in &folders[1..] {
                    if !is_kept || is_sound(ours, &target, digest) {
                        break;
                    }
                    restored.extend(restore(ours, &source.join(&location), &target, digest)?);
                }
            }
        }
    }
    Ok(())
}
