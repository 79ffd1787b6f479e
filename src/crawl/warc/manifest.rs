//! Holds a WACZ package against its manifest, `datapackage.json`.

use std::io::{self, BufReader, Read};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use zip::ZipArchive;

use super::stream::Stream;
use crate::crawl::unpack::corrupt;
use crate::format::{Digest, RecordedDigest};

const MANIFEST: &str = "datapackage.json";
/// It names the manifest as the manifest names the other files.
const MANIFEST_DIGEST: &str = "datapackage-digest.json";
const LARGEST_MANIFEST: u64 = 64 << 20;

type Package<'a> = ZipArchive<&'a mut dyn Stream>;

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    resources: Vec<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    #[serde(default)]
    path: String,
    name: Option<String>,
    hash: Option<String>,
    bytes: Option<u64>,
}

/// What is not as the manifest says, each with an offset in the package.
///
/// What is read is taken off `allowance`, and it is an error if that runs out.
pub(super) fn faults(zip: &mut Package<'_>, allowance: &mut u64) -> io::Result<Vec<(u64, String)>> {
    let end = zip.central_directory_start();
    let (mut faults, mut listed) = (Vec::new(), Vec::new());
    match json::<Manifest>(zip, MANIFEST) {
        Ok(manifest) => listed.extend(manifest.into_iter().flat_map(|own| own.resources)),
        Err(cause) => faults.push((end, format!("{MANIFEST} cannot be read ({cause})"))),
    }
    match json::<Resource>(zip, MANIFEST_DIGEST) {
        Ok(own) => listed.extend(own.map(|own| Resource {
            path: MANIFEST.to_owned(),
            ..own
        })),
        Err(cause) => faults.push((end, format!("{MANIFEST_DIGEST} cannot be read ({cause})"))),
    }
    for resource in listed {
        let path = resource.path.trim_start_matches("./");
        // A package of packages may give as the path the URL that one was fetched from.
        let mut names = [path].into_iter().chain(resource.name.as_deref());
        let Some(index) = names.find_map(|name| zip.index_for_name(name)) else {
            faults.push((
                end,
                format!("the package lacks {path:?}, which its manifest lists"),
            ));
            continue;
        };
        let entry = zip.by_index(index)?;
        let (offset, size) = (entry.header_start(), entry.size());
        *allowance = (allowance.checked_sub(size))
            .ok_or_else(|| corrupt("the package unpacks to more than the limit"))?;
        let differing = if resource.bytes.is_some_and(|bytes| bytes != size) {
            "size"
        } else if let Some(stated) = resource.hash.as_deref().and_then(sha256)
            && Digest::of_stream(entry.take(size)).ok() != Some(stated)
        {
            "hash"
        } else {
            continue;
        };
        faults.push((
            offset,
            format!("{path:?} does not have the {differing} that the package lists"),
        ));
    }
    Ok(faults)
}

fn json<T: DeserializeOwned>(zip: &mut Package<'_>, name: &str) -> serde_json::Result<Option<T>> {
    let entry = zip.by_name(name).ok();
    let parsed =
        entry.map(|own| serde_json::from_reader(BufReader::new(own.take(LARGEST_MANIFEST))));
    parsed.transpose()
}

fn sha256(hash: &str) -> Option<Digest> {
    (hash.parse().ok()).or_else(|| RecordedDigest::parse(hash)?.as_sha256())
}
