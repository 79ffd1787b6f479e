//! A plain folder of files: a built site, or what `wget --mirror` leaves.
//!
//! The folder is the whole site, so what it lacks is deleted. Its files' own times say when they
//! were copied or last edited, never when the site was seen, and are not used.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use url::Url;

use super::aliases::{Saved, served};
use super::candidate::{Candidate, Context};
use super::saved::{date_in_name, host_of_folder, root_of, url_of, url_under_host};
use super::tree::{Tree, TreeFile, children, own_name};
use super::{Capture, Crawl, Found};
use crate::address::Host;
use crate::error::{AtPath, Error, Result};
use crate::format::{Coverage, Digest, Time};
use crate::paths::real_path;

/// How the paths in a folder become URLs.
enum Layout {
    /// The folder is the site's root, on the host that the user named.
    Built(Url),
    /// The folder is named after its host.
    Host(Url),
    /// Each folder in it is named after a host.
    Hosts,
}

pub(super) fn recognise(path: &Path, cx: Context<'_>) -> Result<Option<Vec<Candidate>>> {
    let inside = children(path)?;
    let is_dated_mirror = |child: &PathBuf| {
        date_in_name(&own_name(child)).is_some() && holds_hosts(child, None).unwrap_or(false)
    };
    let folders = Vec::from_iter(inside.iter().filter(|child| child.is_dir()).cloned());
    match inside.len() {
        0 => Ok(None),
        _ if !folders.is_empty() && folders.iter().all(is_dated_mirror) && !has_page(&inside) => {
            (folders
                .iter()
                .map(|folder| candidate(folder, cx))
                .collect::<Result<_>>())
            .map(Some)
        }
        _ => Ok(Some(vec![candidate(path, cx)?])),
    }
}

fn candidate(path: &Path, cx: Context<'_>) -> Result<Candidate> {
    let (site, name) = (cx.options.site, own_name(path));
    let layout = match (host_of_folder(&name), site.and_then(root_of)) {
        _ if holds_hosts(path, site)? => Some(Layout::Hosts),
        (Some(_), Some(root)) | (Some(root), None) => Some(Layout::Host(root)),
        (None, root) => root.map(Layout::Built),
    };
    let above = real_path(&path.join("..")).reading(path)?;
    let above = matches!(layout, Some(Layout::Host(_))).then(|| own_name(&above));
    let date = (cx.options.date.or_else(|| date_in_name(&name))).or_else(|| date_in_name(&above?));
    let wanted = match (layout, date) {
        (Some(layout), Some(date)) => {
            let tree = Tree::list(path)?;
            return Ok(Candidate {
                path: path.to_owned(),
                // Only reading every file shows that none was edited.
                fingerprints: Vec::new(),
                start: Some(date),
                size: tree.size(),
                read: Box::new(move |cx| Ok(vec![Found::Crawl(read(&tree, &layout, date, cx)?)])),
            });
        }
        (None, None) => "its host and the date with --site HOST --date WHEN",
        (None, _) => "its host with --site HOST",
        (_, None) => "the date on which the site was like this with --date WHEN",
    };
    let why = format!("it holds no crawler's records. If it is a copy of a site, give {wanted}");
    Err(Error::unusable_source(path, why))
}

/// Whether all the folders in `path` are named after hosts, `site` among them.
fn holds_hosts(path: &Path, site: Option<&Host>) -> Result<bool> {
    let inside = children(path)?;
    let folders = inside.iter().filter(|child| child.is_dir());
    let hosts: Option<Vec<_>> = folders
        .map(|folder| host_of_folder(&own_name(folder)))
        .collect();
    let is_site =
        |root: &Url| site.is_none_or(|site| [site, &site.twin()].contains(&&Host::of(root)));
    Ok(!has_page(&inside) && hosts.is_some_and(|hosts| hosts.iter().any(is_site)))
}

fn has_page(paths: &[PathBuf]) -> bool {
    (paths.iter()).any(|path| {
        path.extension()
            .is_some_and(|own| own == "html" || own == "htm")
    })
}

fn read(tree: &Tree, layout: &Layout, date: Time, cx: Context<'_>) -> Result<Crawl> {
    let mut notes = tree.notes.clone();
    let is_mirror = !matches!(layout, Layout::Built(_));
    let original = |file: &TreeFile| unconverted(tree, file).filter(|_| is_mirror);
    let originals: HashSet<_> = (tree.files().iter().filter_map(original))
        .map(|own| &own.name)
        .collect();
    let may_be_from_windows = is_mirror && !tree.files().iter().any(|own| own.name.contains(&b'?'));
    let mut files = Vec::new();
    for file in tree
        .files()
        .iter()
        .filter(|file| !originals.contains(&file.name))
    {
        let mut name = file.name.to_vec();
        if let Some(at) = windows_query(&name).filter(|_| may_be_from_windows) {
            name[at] = b'?';
        }
        match layout.url(&name) {
            Some(url) => files.push((file, url, name)),
            None => notes.add("left out, not in a folder named after a host", file),
        }
    }
    let saved = files.into_par_iter().map(|(file, url, name)| {
        let payload = original(file).unwrap_or(file).payload(cx.spool)?;
        cx.monitor.advance(file.size);
        Ok((&*file.name, Capture::of_file(url, date, &name, payload)?))
    });
    let mut saved = saved.collect::<Result<Vec<_>>>()?;
    if is_mirror {
        drop_added_extensions(&mut saved);
    }
    let mut captures = served(saved, cx.spool)?;
    put_start_page_first(&mut captures);

    let mut source = tree.source(None)?;
    // The same files under another date are another crawl: the site may have changed back.
    source.record.fingerprint = Digest::of(format!("{} {date}", source.record.sha256));
    Ok(Crawl {
        start: date,
        end: date,
        sources: vec![source],
        seeds: Vec::new(),
        captures,
        coverage: Coverage::Complete,
        notes,
        own_records: Vec::new(),
        exported: None,
    })
}

impl Layout {
    fn url(&self, name: &[u8]) -> Option<Url> {
        match self {
            Self::Built(root) | Self::Host(root) => url_of(root, name),
            Self::Hosts => url_under_host(name),
        }
    }
}

/// Where a path has the `@` that wget on Windows writes for a `?`. `logo@2x.png` has none.
fn windows_query(path: &[u8]) -> Option<usize> {
    let name = memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1);
    let equals = name + memchr::memchr(b'=', &path[name..])?;
    memchr::memrchr(b'@', &path[name..equals]).map(|at| name + at)
}

/// The copy that `wget --backup-converted` kept of a file before it rewrote the links.
fn unconverted<'a>(tree: &'a Tree, file: &TreeFile) -> Option<&'a TreeFile> {
    let backup = |stem: &[u8]| tree.find(&[stem, b".orig"].concat());
    backup(&file.name).or_else(|| {
        let stem = file.name.strip_suffix(b".html")?;
        backup(stem).filter(|_| tree.find(stem).is_none())
    })
}

/// `wget --adjust-extension` saves `list?id=1` as `list?id=1.html`. That option was on if no page
/// with a query lacks the ending.
fn drop_added_extensions(saved: &mut [Saved]) {
    for (ending, media_type) in [(".html", "text/html"), (".css", "text/css")] {
        let is_typed = |own: &Capture| {
            own.declared_type()
                .is_some_and(|own| own.as_str() == media_type)
        };
        let captures = saved.iter_mut().map(|(_, capture)| capture);
        let queried = captures.filter(|own| own.url.query().is_some() && is_typed(own));
        let urls = Vec::from_iter(queried.map(|capture| &mut capture.url));
        let shorter = |url: &&mut Url| Some(url.query()?.strip_suffix(ending)?.to_owned());
        if let Some(queries) = urls.iter().map(shorter).collect::<Option<Vec<_>>>() {
            (urls.into_iter().zip(queries)).for_each(|(url, query)| url.set_query(Some(&query)));
        }
    }
}

/// A crawl's first page is taken as its seed. Here that is the topmost of the largest host.
fn put_start_page_first(captures: &mut [Capture]) {
    let is_page = |own: &Capture| own.declared_type().is_some_and(|own| own.is_page());
    let mut pages = BTreeMap::<Host, i64>::new();
    for page in captures.iter().filter(|own| is_page(own)) {
        *pages.entry(Host::of(&page.url)).or_default() += 1;
    }
    captures.sort_by_cached_key(|own| {
        let (path, pages) = (own.url.path(), pages.get(&Host::of(&own.url)).copied());
        (
            -pages.unwrap_or(0),
            path.matches('/').count(),
            !path.ends_with('/'),
            own.url.query().is_some(),
        )
    });
}
