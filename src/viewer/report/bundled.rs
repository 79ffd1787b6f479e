//! What a bundle has in the place of a snapshot's report.

use minijinja::context;
use minijinja::value::Serde;

use crate::error::Result;
use crate::store::Update;
use crate::viewer::templates::Pages;

pub(in crate::viewer) fn write_bundled(update: &Update<'_>, pages: &Pages<'_>) -> Result<()> {
    let id = update.snapshot.id;
    let context = context! {
        id => id.time().unix(),
        crawler_records => Serde(super::crawler::write(update, pages)?),
    };
    let location = format!("_viewer/changes/{id}.html");
    pages.write(&location, "bundled-report.html", context)
}
