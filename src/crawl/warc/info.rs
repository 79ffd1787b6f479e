//! What a `warcinfo` record tells about the crawl that follows it.

use url::Url;

use super::contents::{Recorder, Serial};
use super::values::{parse_date, parse_url};
use crate::address::{Host, Tag, parse_typed_url};
use crate::crawl::Exported;
use crate::crawl::fields::Fields;
use crate::format::Coverage;

/// Wget's options whose value looks like a seed and is none.
const NOT_SEEDS: [&str; 6] = [
    "--referer",
    "--base",
    "-B",
    "--domains",
    "-D",
    "--exclude-domains",
];

#[derive(Default)]
pub(super) struct Info {
    /// URLs that are seeds if the crawl has them.
    pub seeds: Vec<Url>,
    /// The seeds came from a file, so only their lack of a referrer tells them.
    pub has_seed_list: bool,
    pub serial: Option<Serial>,
    pub recorder: Option<Recorder>,
    /// The records are in order of URL, not of time.
    pub is_sorted_by_url: bool,
    pub exported: Option<Exported>,
}

impl Info {
    /// `file_name` is the name that the crawler gave the file, whatever it is called now.
    pub fn of(fields: &Fields, file_name: Option<&str>) -> Self {
        let command = (fields.get("wget-arguments")).or_else(|| fields.get("wpull-argv"));
        // Each argument is quoted, and quotes within it are not escaped.
        let words = command.unwrap_or_default().replace("\", \"", "\" \"");
        let arguments = Vec::from_iter(words.trim_matches(['[', '"', ']']).split("\" \""));
        Self {
            seeds: seeds_among(&arguments),
            has_seed_list: arguments.iter().copied().any(names_seed_list),
            serial: command.zip(file_name).and_then(|(command, name)| {
                let (_, number) = name.rsplit_once(".warc")?.0.rsplit_once('-')?;
                Some(Serial {
                    command: Tag::of(command),
                    number: number.parse().ok()?,
                })
            }),
            recorder: recorder(fields),
            is_sorted_by_url: sorts_by_url(&software_of(fields)),
            exported: exported(fields),
        }
    }
}

/// The program that a `warcinfo` names, in lower case.
pub(super) fn software_of(fields: &Fields) -> String {
    fields.get("software").unwrap_or_default().to_lowercase()
}

pub(super) fn sorts_by_url(software: &str) -> bool {
    software.contains("archiveweb.page")
}

fn recorder(fields: &Fields) -> Option<Recorder> {
    let software = software_of(fields);
    let is_any = |names: &[&str]| names.iter().any(|name| software.contains(name));
    let is_automatic = is_any(&["browsertrix", "warcprox", "pywb"]);
    (is_automatic || is_any(&["archiveweb.page", "webrecorder", "conifer"])).then(|| Recorder {
        collection: Tag::of((&software, fields.get("isPartOf"))),
        is_by_hand: !is_automatic,
    })
}

/// Whether this is `--input-file`, or `-i` alone or after other letters, as in `-rpi`.
fn names_seed_list(argument: &str) -> bool {
    let letters = argument.strip_prefix('-').unwrap_or_default();
    let first_with_value = letters.trim_start_matches(|letter| "bcdEHkKLmNpqrSvx".contains(letter));
    argument.starts_with("--input-file") || first_with_value.starts_with('i')
}

fn seeds_among(arguments: &[&str]) -> Vec<Url> {
    let arguments = arguments.iter().copied();
    let previous = std::iter::once("").chain(arguments.clone());
    (arguments.zip(previous))
        .filter(|(argument, previous)| !argument.starts_with('-') && !NOT_SEEDS.contains(previous))
        .filter_map(|(argument, _)| parse_typed_url(argument).ok())
        .collect()
}

/// Our own export opens each snapshot with a `warcinfo` that describes it.
fn exported(fields: &Fields) -> Option<Exported> {
    (fields.get("software")).filter(|software| software.starts_with("simarc"))?;
    let site = Host::parse_typed(fields.get("sim-site")?).ok()?;
    let hosts = fields.all("sim-hosts").flat_map(str::split_whitespace);
    let mut hosts: Vec<Host> = hosts
        .filter_map(|host| Host::parse_typed(host).ok())
        .collect();
    if hosts.is_empty() {
        hosts.push(site.clone());
    }
    let mut seeds: Vec<Url> = fields.all("sim-seed").filter_map(parse_url).collect();
    if seeds.is_empty() {
        seeds.extend(parse_typed_url(hosts[0].as_str()));
    }
    Some(Exported {
        seeds,
        coverage: match fields.get("sim-coverage") {
            Some("partial") => Coverage::Partial,
            Some("complete") => Coverage::Complete,
            _ => Coverage::Linked,
        },
        site,
        hosts: hosts.into_iter().collect(),
        date: parse_date(fields.get("sim-date")?)?.start(),
        suspect: (fields.get("sim-suspect")).and_then(|json| serde_json::from_str(json).ok()),
        trusted: fields.get("sim-trusted").is_some(),
        label: fields.get("sim-label").map(str::to_owned),
    })
}
