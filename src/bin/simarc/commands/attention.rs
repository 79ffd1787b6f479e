//! What an import wants the archivist to look at.

use simarc::{Alert, ChangeKind, ImportReport};

use crate::console::Console;

/// These reach cron's mail, even under `--quiet`.
pub fn raise_alarms(report: &ImportReport, console: &Console) {
    for snapshot in &report.snapshots {
        if let Some(why) = &snapshot.suspect {
            let (site, date, id) = (&snapshot.site, snapshot.date, snapshot.id);
            console.alarm(format!(
                "{site} on {date}: {why}. Nothing was changed or deleted. If the site really is so, run `simarc amend --trust {id} --site {site} --reason TEXT`"
            ));
        }
    }
    if report.options_unused {
        console.alarm("no site remembers these options, since no source was imported. Give them again, or use `simarc settings`");
    }
    for alert in &report.alerts {
        console.alarm(describe(alert));
    }
}

fn describe(alert: &Alert) -> String {
    let page = &alert.difference;
    let what = match (page.change, &page.new_url, &page.reason) {
        (_, Some(to), _) if page.content_changed => format!("moved to {to} and was edited"),
        (_, Some(to), _) => format!("moved to {to}"),
        (ChangeKind::Deleted, _, Some(reason)) => format!("was deleted: {reason}"),
        (ChangeKind::Deleted, ..) => "was deleted".to_owned(),
        _ => "was edited".to_owned(),
    };
    let words = String::from_iter(alert.words.lines().flat_map(|line| ["\n  ", line]));
    format!(
        "alert: {} {what} (snapshot {}){words}",
        page.url, alert.snapshot
    )
}

pub fn hidden_edits(report: &ImportReport) -> Vec<String> {
    let mut lines = Vec::new();
    for group in &report.hidden_edits {
        let place = if group.in_history {
            "the history"
        } else {
            "new crawls"
        };
        let edits = match group.count {
            1 => "1 edit".to_owned(),
            count => format!("{count} edits"),
        };
        lines.push(format!(
            "--ignore would hide {edits} like this in {place} of {}:",
            group.site
        ));
        for edit in &group.examples {
            lines.push(format!("  {}  {}  {}", edit.captured, edit.url, edit.words));
        }
    }
    lines
}
