//! `simarc settings`

use simarc::SettingChange;

use super::patterns;
use crate::console::Console;

/// Show or change a site's settings, and the archive's title and language
#[derive(Debug, clap::Args)]
#[command(after_help = "\
A site's settings hold from its next snapshot on:
  ignore=REGEX        a page that differs only in matching text is no new version
  exclude=URL-REGEX   matching URLs are not stored
  alert=URL-REGEX     an import warns when a matching page is edited, moved or deleted
  links=pinned|exact, plain=true|false, search=true|false

The archive has title, creator, description and language.

Examples:
  simarc settings
  simarc settings alert=/terms --site www.example.com
  simarc settings --unset exclude=/calendar/")]
pub struct Args {
    /// Set a value, or add a pattern to a list
    #[arg(value_name = "KEY=VALUE", value_parser = set)]
    set: Vec<SettingChange>,

    /// Remove one pattern or, with no value, go back to the default
    #[arg(long, value_name = "KEY[=VALUE]")]
    unset: Vec<String>,

    /// The site, where the archive has several
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

fn set(text: &str) -> Result<SettingChange, &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    let value = match key {
        "exclude" | "alert" => patterns::for_urls(value),
        _ => patterns::for_text(value),
    };
    Ok(SettingChange::Set(key.to_owned(), value))
}

fn unset(text: &str) -> SettingChange {
    let mut parts = text.splitn(2, '=').map(str::to_owned);
    SettingChange::Unset(parts.next().unwrap_or_default(), parts.next())
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let (archive, site) = (console.open()?, args.site.as_deref());
    let changes = Vec::from_iter(args.unset.iter().map(|text| unset(text)).chain(args.set));
    if !changes.is_empty() {
        archive.change_settings(site, &changes, &console.progress())?;
        if console.quiet && !console.json {
            return Ok(());
        }
    }
    for setting in archive.settings(site)? {
        console.row(&setting, |row| {
            let owner = row.site.as_ref().map_or("(archive)", |site| site.as_str());
            format!("{owner}  {}={}", row.key, row.value)
        })?;
    }
    Ok(())
}
