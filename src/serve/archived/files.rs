//! The archive's folder as a website.
//!
//! Only portable names are served. That leaves out `..` and the `.sim` folders, which no reader
//! needs. A link of the file system is followed only within the archive.

use std::fs::File;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use hyper::StatusCode;
use hyper::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, LINK, X_CONTENT_TYPE_OPTIONS,
};
use percent_encoding::percent_decode_str;

use super::memento::Links;
use super::original::mark_if_partial;
use super::{Asked, CONFINED, Line, Resource, content_type};
use crate::address::ArchivePath;
use crate::format::{Place, SnapshotId, Time, When, layout};
use crate::serve::http::{Content, Outcome, Query, Refusal, Supply, WithHeader, deliver, redirect};

/// RFC 7089, 4.5.8: the viewer's own files have no past to ask for.
const NO_MEMENTOS: &str = r#"<http://mementoweb.org/terms/donotnegotiate>; rel="type""#;

pub(super) fn exists(asked: Asked) -> bool {
    locate(asked).is_some()
}

pub(super) fn answer(asked: Asked) -> Outcome {
    let missing = || {
        Refusal::not_found(match asked.request.uri.path() {
            "/" => "The archive has no start page until its first import",
            _ => "The archive has no such file. Its start page is at /",
        })
    };
    let (location, path) = locate(asked).ok_or_else(missing)?;
    if path.is_dir() {
        return Ok(redirect(StatusCode::FOUND, &format!("/{location}/")));
    }
    let file = File::open(&path).map_err(Refusal::failure)?;
    let facts = file.metadata().map_err(Refusal::failure)?;
    let age = facts
        .modified()
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let content = Content {
        length: facts.len(),
        tag: format!("{:x}-{:x}", facts.len(), age.unwrap_or_default().as_nanos()),
        modified: age.and_then(|age| Time::from_unix(age.as_secs().cast_signed())),
    };
    let reply = deliver(asked.request, &content, || Ok(Supply::File(file)))?
        .with(CACHE_CONTROL, "no-cache")
        .with(CONTENT_SECURITY_POLICY, CONFINED);
    let stored = memento_of(asked, &location)?;
    let memento = (stored.as_ref()).and_then(|(own, when)| Some((own, own.at(*when)?)));
    Ok(match memento {
        Some((resource, line)) => Links::of_memento(asked.base, resource, line)
            .mark(
                mark_if_partial(reply, &line.entry.answer, content.length),
                line,
            )
            .with(CONTENT_TYPE, stored_type(line)),
        None => reply
            .with(CONTENT_TYPE, derived_type(&location))
            .with(X_CONTENT_TYPE_OPTIONS, "nosniff")
            .with(LINK, NO_MEMENTOS),
    })
}

fn locate(asked: Asked) -> Option<(ArchivePath, PathBuf)> {
    let path = percent_decode_str(asked.request.uri.path())
        .decode_utf8()
        .ok()?;
    let page = if path.ends_with('/') {
        layout::START_PAGE
    } else {
        ""
    };
    let location = ArchivePath::try_from(path.strip_prefix('/')?.to_owned() + page).ok()?;
    let mut path = asked.index.archive().root().to_owned();
    path.extend(location.as_str().split('/'));
    (path.exists() && asked.index.contains(&path)).then_some((location, path))
}

/// The URL and date that a stored file stands for: those in the query if they show this very file,
/// and else those that it was stored for. `None` for a derived file.
fn memento_of(asked: Asked, location: &ArchivePath) -> Outcome<Option<(Resource, When)>> {
    let Some((stored, folder)) = asked.index.stored_as(location.as_str())? else {
        return Ok(None);
    };
    let query = Query::parse(asked.request.uri.query().unwrap_or_default());
    let when = query.get("sim").and_then(pinned).unwrap_or(folder.into());
    let linked = match query.get("sim-url").and_then(|url| url.parse().ok()) {
        Some(url) => asked.index.find(&url, None, when)?,
        None => None,
    };
    let file_at = |resource: &Resource, when| {
        let file = resource.at(when)?.entry.file()?;
        Some((resource.site.name().clone(), file.location()))
    };
    let file = file_at(&stored, folder.into());
    let shown = linked
        .iter()
        .chain([&stored])
        .find(|own| file_at(own, when) == file)
        .cloned();
    Ok(Some(
        shown.map_or((stored, folder.into()), |own| (own, when)),
    ))
}

/// The date that a value of `?sim=` stands for (rule V4).
fn pinned(value: &str) -> Option<When> {
    let time = |digits: &str| digits.parse().ok().map(SnapshotId::time);
    match value.strip_suffix(".5") {
        Some(digits) => time(digits).map(When::up_to),
        None => time(value).map(When::from),
    }
}

/// A file that was rewritten declares its own charset, which may not be the one it came in.
fn stored_type(line: &Line) -> String {
    let answer = &line.entry.answer;
    match answer.body.place {
        Some(Place::File { .. }) => content_type(answer),
        _ => answer.media_type.to_string(),
    }
}

fn derived_type(location: &ArchivePath) -> String {
    let guess = mime_guess::from_path(location.as_str()).first_or_octet_stream();
    match guess.type_().as_str() {
        "text" => format!("{guess}; charset=utf-8"),
        _ => guess.to_string(),
    }
}
