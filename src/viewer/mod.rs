//! The derived pages and scripts that a reader's browser loads.
//!
//! Everything here works from `file://` and from a static web server, reads nothing in `.sim`, and
//! treats archived titles, URLs and text as text. An update builds on the files that the one
//! before it left, and rewrites only those that its snapshot affects.
//!
//! | In `_viewer/` | Made by | Holds |
//! |---|---|---|
//! | `sim.js` | [`assets`] | the runtime, the list of snapshots and the shards' ranges |
//! | `urls/N.js`, `urls/N.html` | [`shards`], [`listing`] | the lives of a range of URLs, for scripts and for people |
//! | `urls/past/X/NAME.js`, `.html` | [`earlier`] | the older steps of one long life |
//! | `urls/titles-past-N.js` | [`names`] | the older titles of addresses that have had many |
//! | `urls/titles-N.js`, `urls/titles-N.html` | [`names`] | the titles of a far wider range, for finding a page |
//! | `changes/ID.html` | [`report`] | what one snapshot changed |
//! | `classes/ID.json` | [`report`] | the class of each of its changes, for the commands |
//! | `texts/NAME.js` | [`texts`] | the text of one version of a document |
//! | `timeline/N.html`, `../index.html` | [`timeline`] | the snapshots |
//! | `state.json` | [`state`] | what the next update needs to know |

mod assets;
mod chart;
mod check;
mod earlier;
mod forwarding;
mod life;
mod listing;
mod names;
mod past_titles;
mod report;
mod root;
mod shards;
mod state;
mod templates;
mod texts;
mod timeline;

pub(crate) use check::check_page;
pub use forwarding::ForwardingPage;
pub(crate) use forwarding::forwarding_time;
pub(crate) use root::{ROOT_ORIGINS, has_check_page, root_files, root_names};
pub(crate) use state::{is_current, is_ours, language_in, language_of};
pub(crate) use templates::{embedded, json, render, render_page};

use crate::error::Result;
use crate::history::EditCounts;
use crate::store::Update;
use state::ViewerState;
use templates::Pages;

/// Brings a site's viewer up to one more snapshot.
///
/// Returns what its changes amount to, and an `--ignore` rule if a stamp accounts for most of them.
pub(crate) fn update(
    update: &Update<'_>,
    replay_everywhere: bool,
) -> Result<(EditCounts, Option<String>)> {
    let mut state = ViewerState::before(update)?;
    let pages = Pages::of(update);
    let edits = report::Edits::of(update)?;
    state.shards = shards::update(update, &edits, &pages, &state.shards)?;
    if !update.is_passing {
        listing::write_contents(&pages, &state.shards)?;
        assets::write(update, &pages, &state.shards, replay_everywhere)?;
    }
    // The rest would pass for the site's whole history, under a seal that no archive has.
    if update.bundled.is_some() {
        report::write_bundled(update, &pages)?;
        return Ok(Default::default());
    }
    edits.write_classes(update)?;
    let findings = report::Findings::of(update, &edits);
    let summary = timeline::Summary::of(update, &findings);
    findings.write(update, &pages, &summary, &state.shards)?;
    state.timeline.add(update, &pages, summary)?;
    texts::write(update)?;
    state.write(update)?;
    Ok((findings.tally.edits, findings.ignore_rule(update)?))
}
