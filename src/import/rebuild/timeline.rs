//! What a rebuild needs of each kind of archive.

use crate::address::Host;
use crate::error::Result;
use crate::format::Time;
use crate::snapshot::Share;
use crate::spool::Spool;

/// The snapshots of one site in one archive that have yet to go in.
pub(super) trait Timeline: Send {
    /// Never empty. The one that the site's folder is named after comes first.
    fn hosts(&self) -> Vec<Host>;
    fn next_date(&self) -> Option<Time>;
    fn next(&mut self, spool: &Spool) -> Result<Share>;
}
