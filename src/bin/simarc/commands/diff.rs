//! `simarc diff`

use simarc::{ChangeKind, Difference, EditClass, Inference, When};

use crate::console::Console;

/// List what changed between two dates or, for one URL, show how its text changed
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  simarc diff                               what the newest snapshot changed
  simarc diff www.example.com/terms --from 2021-02 --to 2021-03")]
pub struct Args {
    /// The address, with or without http://
    url: Option<String>,

    /// The earlier date [default: the snapshot before --to]
    #[arg(long, value_name = "WHEN")]
    from: Option<When>,

    /// The later date
    #[arg(long, value_name = "WHEN", default_value = "latest")]
    to: When,

    /// Mark removed and added words, and leave out changes to menus, sidebars and footers
    #[arg(long, requires = "url")]
    words: bool,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let (url, site) = (args.url.as_deref(), args.site.as_deref());
    let differences = console
        .open_at(url, args.to, site)?
        .diff(url, args.from, args.to, site)?;
    for difference in &differences {
        console.row(difference, describe)?;
        if url.is_some() && !console.json {
            (details(difference, args.words)?.lines()).try_for_each(|line| console.line(line))?;
        }
    }
    if differences.is_empty() {
        console.warn("nothing differs between these dates");
    }
    Ok(())
}

fn details(difference: &Difference, words: bool) -> simarc::Result<String> {
    if words || !difference.text_changed {
        return difference.word_diff();
    }
    // The lines of text do not show a link, an image or what is hidden.
    let lines = difference.text_diff()?;
    let edits = difference.word_diff()?;
    let beyond_text = edits.lines().filter(|passage| passage.contains('⟨'));
    Ok(beyond_text.fold(lines, |all, passage| all + passage + "\n"))
}

fn describe(difference: &Difference) -> String {
    let (url, class) = (&difference.url, class_note(difference.class));
    let row = match (difference.change, &difference.new_url, &difference.reason) {
        (_, Some(new_url), _) => Inference::qualify(
            difference.inferred_from,
            format!("renamed  {url} to {new_url}{class}"),
        ),
        (_, _, Some(reason)) => format!("deleted  {url} ({reason})"),
        (ChangeKind::Added, ..) => format!("added    {url}"),
        _ => format!("changed  {url}{class}"),
    };
    match &difference.unreadable {
        Some(cause) => format!("{row}; its text could not be read in full: {cause}"),
        None => row,
    }
}

pub fn class_note(class: Option<EditClass>) -> &'static str {
    match class {
        Some(EditClass::Content) => " (content)",
        Some(EditClass::Shared) => " (shared blocks only)",
        Some(EditClass::Markup) => " (markup only)",
        _ => "",
    }
}
