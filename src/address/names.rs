//! The register of every path that a site has ever used.
//!
//! A path belongs to one URL and type for life, and no two names in a folder differ only in case.
//! The register is a function of the paths in the record, so it can be rebuilt from them.

use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::key::KeyParts;
use super::name::{MARK_LENGTH, folder_name, is_portable, marked};
use super::{ArchivePath, Extension, Key, SiteName};

const OTHER_HOSTS: &str = "_hosts";
const LONGEST_NAME: usize = 100;
/// From the archive's root. It leaves 78 of Windows' 259 characters for the user's own folder.
const LONGEST_PATH: usize = 180;
/// What folders must leave of a path: an overflow folder, a short stem, a mark and an extension.
const ROOM_FOR_FILE: usize = 32;
const LONGEST_SNAPSHOT_ID: usize = 10;
/// FAT32 has 65,536 slots in a folder, and macOS may give each file a `._` companion.
pub(crate) const MOST_SLOTS: u32 = 30_000;
/// Kept free for the 256 overflow folders, `_00` to `_ff`.
const OVERFLOW_SLOTS: u32 = 256 * 2;
const OVERFLOW_FOLDER_LENGTH: usize = "_00/".len();

#[derive(Debug)]
struct Folder {
    spelling: String,
    slots: u32,
}

/// A path, with the usual extension of the type that it is for.
type Typed = (&'static str, ArchivePath);

#[derive(Debug)]
pub(crate) struct Names {
    /// The longest path allowed within a snapshot's folder.
    limit: usize,
    /// Every file's path in lower case. Most are so already, and share their text with the path.
    files: HashSet<Arc<str>>,
    /// By their paths in lower case. The snapshot's own folder is "".
    folders: HashMap<Box<str>, Folder>,
    /// The path of each URL for its first type.
    owned: IndexMap<Key, Typed, RandomState>,
    /// Those for the further types that a few URLs have had.
    further: HashMap<Key, Vec<Typed>>,
}

impl Names {
    pub fn new(site: &SiteName) -> Self {
        let mut names = Self {
            limit: LONGEST_PATH - site.as_str().len() - LONGEST_SNAPSHOT_ID - 2,
            files: HashSet::default(),
            folders: HashMap::default(),
            owned: IndexMap::default(),
            further: HashMap::default(),
        };
        names.take_folder("");
        names
    }

    /// Makes room for so many more URLs. Growing by steps would hold the tables twice.
    pub fn reserve(&mut self, urls: usize) {
        self.files.reserve(urls);
        self.owned.reserve(urls);
    }

    /// The path that `key` was given for this type, if it ever was.
    pub fn get(&self, key: &Key, extension: Extension) -> Option<&ArchivePath> {
        let further = self.further.get(key).into_iter().flatten();
        let mut paths = std::iter::once(self.owned.get(key)?).chain(further);
        let (_, path) = paths.find(|(usual, _)| *usual == extension.usual)?;
        Some(path)
    }

    /// Records that `key` lives at `path` whenever it has this type.
    pub fn register(&mut self, key: &Key, extension: Extension, path: &ArchivePath) {
        let text = path.as_str();
        if self.is_free(text) {
            for (slash, _) in text.match_indices('/') {
                self.take_folder(&text[..slash]);
            }
            let folded = match text.contains(|c: char| c.is_ascii_uppercase()) {
                true => text.to_ascii_lowercase().into(),
                false => Arc::clone(&path.0),
            };
            self.take_slots(&folded);
            self.files.insert(folded);
        }
        let typed = (extension.usual, path.clone());
        let first = self
            .owned
            .entry(key.clone())
            .or_insert_with(|| typed.clone());
        if first.0 == extension.usual {
            *first = typed;
        } else {
            let paths = self.further.entry(key.clone()).or_default();
            paths.retain(|(usual, _)| *usual != extension.usual);
            paths.push(typed);
        }
    }

    /// Every URL's paths, with the usual extension of their types, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&Key, &'static str, &ArchivePath)> {
        let further =
            (self.further.iter()).flat_map(|(key, paths)| paths.iter().map(move |own| (key, own)));
        (self.owned.iter().chain(further)).map(|(key, (usual, path))| (key, *usual, path))
    }

    /// Whether the URL's own last segment can be its name. Such URLs should choose first.
    pub fn is_natural(key: &Key, extension: Extension) -> bool {
        let parts = key.parts();
        let name = parts.path.rsplit('/').next().unwrap_or_default();
        (parts.query.is_none() && key.is_opened())
            && (name.is_empty() || (is_portable(name) && extension.split(name).is_some()))
    }

    /// Gives `key` a path that nothing has had before.
    pub fn assign(&mut self, key: &Key, extension: Extension) -> ArchivePath {
        let parts = key.parts();
        let (folders, last) = parts.path.rsplit_once('/').unwrap_or(("", parts.path));
        let folder = self.folder_for(parts.other_host, folders);
        let path = self.file_in(&folder, last, &parts, key, extension);
        let path = ArchivePath(path.into());
        self.register(key, extension, &path);
        path
    }

    fn folder_for(&self, other_host: Option<&str>, folders: &str) -> String {
        let host_folder = other_host.map(|host| host.replace(':', "_"));
        let mut folder = other_host.map_or("", |_| OTHER_HOSTS).to_owned();
        for segment in host_folder
            .as_deref()
            .into_iter()
            .chain(folders.split('/').skip(1))
        {
            let room = (self.limit - ROOM_FOR_FILE).saturating_sub(folder.len() + 1);
            if room < OVERFLOW_FOLDER_LENGTH + MARK_LENGTH {
                // Too deep. The file keeps its name if that is free, and is marked if not.
                break;
            }
            let room = (room - OVERFLOW_FOLDER_LENGTH).min(LONGEST_NAME);
            let reserved = folder.is_empty() && segment.eq_ignore_ascii_case(OTHER_HOSTS);
            folder = first_success(|attempt| {
                let identity = salted(segment, attempt);
                let name = folder_name(segment, &identity, room, reserved || attempt > 0);
                self.place_folder(&folder, &name)
            });
        }
        folder
    }

    fn file_in(
        &self,
        folder: &str,
        last: &str,
        parts: &KeyParts<'_>,
        key: &Key,
        extension: Extension,
    ) -> String {
        let last = if last.is_empty() { "index" } else { last };
        let (stem, ending) = extension.split(last).unwrap_or((last, extension.usual));
        let room = (self.limit - folder.len() - 1 - OVERFLOW_FOLDER_LENGTH).min(LONGEST_NAME);
        let plain = format!("{stem}.{ending}");
        let ordinary = (parts.query.is_none() && key.is_opened())
            && (plain.len() <= room && is_portable(&plain));
        let described = format!("{stem}-{}", parts.query.unwrap_or_default());
        first_success(|attempt| {
            let name = if ordinary && attempt == 0 {
                plain.clone()
            } else {
                let identity = salted(key.as_str(), attempt.saturating_sub(ordinary.into()));
                let stem = marked(&described, &identity, room - ending.len() - 1);
                format!("{stem}.{ending}")
            };
            let path = self.place_new(folder, &name);
            (self.is_free(&join(folder, &name)) && self.is_free(&path)).then_some(path)
        })
    }

    /// The path of the folder `name` in `parent`, unless a file or another spelling has it.
    fn place_folder(&self, parent: &str, name: &str) -> Option<String> {
        for path in [join(parent, name), self.place_new(parent, name)] {
            let folded = path.to_ascii_lowercase();
            match self.folders.get(&*folded) {
                Some(folder) => return (folder.spelling == path).then_some(path),
                None if self.files.contains(&*folded) => return None,
                None => {}
            }
        }
        Some(self.place_new(parent, name))
    }

    /// Where a new name goes: in `folder`, or in one of its overflow folders once that is full.
    fn place_new(&self, folder: &str, name: &str) -> String {
        match self.folders.get(&*folder.to_ascii_lowercase()) {
            Some(Folder { slots, .. }) if slots + fat_slots(name) > MOST_SLOTS - OVERFLOW_SLOTS => {
                let mark = marked("", &name.to_ascii_lowercase(), 0);
                let overflow = join(folder, &format!("_{}", &mark[..2]));
                match self.folders.get(&*overflow.to_ascii_lowercase()) {
                    // The site itself has a folder of this name, perhaps in capitals.
                    Some(Folder { spelling, .. }) => join(spelling, name),
                    _ => join(&overflow, name),
                }
            }
            _ => join(folder, name),
        }
    }

    fn is_free(&self, path: &str) -> bool {
        let folded = path.to_ascii_lowercase();
        !self.folders.contains_key(&*folded) && !self.files.contains(&*folded)
    }

    fn take_folder(&mut self, path: &str) {
        if self.is_free(path) {
            let folded = path.to_ascii_lowercase();
            self.take_slots(&folded);
            let folder = Folder {
                spelling: path.to_owned(),
                slots: 2, // `.` and `..`
            };
            self.folders.insert(folded.into(), folder);
        }
    }

    /// Counts a new name in its folder.
    fn take_slots(&mut self, folded: &str) {
        let (parent, name) = folded.rsplit_once('/').unwrap_or(("", folded));
        if let Some(parent) = self.folders.get_mut(parent) {
            parent.slots += fat_slots(name);
        }
    }
}

fn first_success(attempt: impl FnMut(u32) -> Option<String>) -> String {
    (0..).find_map(attempt).expect("the attempts never end")
}

fn salted(identity: &str, attempt: u32) -> String {
    match attempt {
        0 => identity.to_owned(),
        _ => format!("{identity} {attempt}"),
    }
}

fn join(folder: &str, name: &str) -> String {
    match folder {
        "" => name.to_owned(),
        _ => format!("{folder}/{name}"),
    }
}

pub(crate) fn fat_slots(name: &str) -> u32 {
    1 + name.len().div_ceil(13) as u32
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::*;
    use crate::address::{Host, Hosts, parse_typed_url};

    const HTML: Extension = Extension {
        usual: "html",
        suits: |_, extension| matches!(extension, "html" | "htm"),
    };

    fn assign_all(urls: impl IntoIterator<Item = String>) -> Vec<String> {
        let host = Host::parse_typed("site.example").unwrap();
        let mut names = Names::new(&SiteName::of(&host));
        let hosts: Hosts = [host].into_iter().collect();
        let keys = urls
            .into_iter()
            .map(|url| hosts.key(&parse_typed_url(&url).unwrap()));
        keys.map(|key| names.assign(&key, HTML).to_string())
            .collect()
    }

    /// The path with each mark shown as `#`.
    fn shape(url: &str) -> String {
        let path = assign_all([url.to_owned()]).remove(0);
        let mark = regex::Regex::new("[0-9a-f]{10}").unwrap();
        mark.replace_all(&path, "#").into_owned()
    }

    #[test]
    fn ordinary_names_stay_and_others_stay_readable() {
        for (url, path) in [
            ("site.example", "index.html"),
            ("site.example/a/B.htm", "a/B.htm"),
            ("site.example/about", "about.html"),
            ("site.example/list.php?id=1", "list.php-id-1-#.html"),
            ("site.example/Жук/år.html", "Zhuk-#/ar-#.html"),
            ("site.example/aux/con.html", "_aux-#/con-#.html"),
            ("site.example/.well-known//a", "well-known-#/#/a.html"),
            ("site.example/_hosts/a", "_hosts-#/a.html"),
            ("cdn.example:81/a", "_hosts/cdn.example_81/a.html"),
        ] {
            assert_eq!(shape(url), path, "{url}");
        }
    }

    fn assert_fit_a_usb_drive(paths: &[String]) {
        let mut spellings = HashMap::new();
        let mut files = HashSet::new();
        let mut slots: HashMap<&str, u32> = HashMap::new();
        for path in paths {
            assert!(
                format!("site.example/1420106400/{path}").len() <= 180,
                "{path}"
            );
            assert!(files.insert(path.to_lowercase()), "{path} given twice");
            let ends = path.match_indices('/').map(|(slash, _)| slash);
            for prefix in ends.chain([path.len()]).map(|end| &path[..end]) {
                let (parent, name) = prefix.rsplit_once('/').unwrap_or(("", prefix));
                assert!(is_portable(name) && name.len() <= 100, "{path}");
                let entry = (prefix, prefix == path);
                match spellings.insert(prefix.to_lowercase(), entry) {
                    Some(earlier) => assert_eq!(earlier, entry),
                    None => *slots.entry(parent).or_default() += fat_slots(name),
                }
            }
        }
        assert!(slots.values().all(|&used| used <= MOST_SLOTS));
    }

    #[test]
    fn random_urls_get_distinct_portable_paths() {
        let long = "long-".repeat(15);
        let pieces = [
            "/", "/", "/", "a", "A", ".", "%2e", "%2F", "%5C", "con", "NUL.", " ", "é", "e\u{301}",
            "日本", "%00", "%FF", ":", "?", "*", "~1", ".html", "_hosts", "__MACOSX", &long,
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let urls = (0..5000).map(|_| {
            let host = ["site.example/", "cdn.example/"][random.usize(..2)];
            let count = random.usize(..14);
            let tail: String = (0..count)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            format!("{host}{tail}")
        });
        assert_fit_a_usb_drive(&assign_all(urls));
    }

    #[test]
    fn a_full_folder_overflows() {
        let name = "n".repeat(70);
        let urls = (0..5000)
            .flat_map(|n| ["", "/page"].map(|rest| format!("site.example/flat/{name}{n}{rest}")));
        let paths = assign_all(urls);
        assert_fit_a_usb_drive(&paths);
        assert!(paths[9999].starts_with("flat/_"), "{}", paths[9999]);
    }
}
