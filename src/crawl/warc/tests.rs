//! Seeded mutations of each kind of record file, read as an import would read them.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::crawl::http::{Chunked, ContentRange, HttpHead};
use crate::crawl::mutation::mutated;
use crate::crawl::{Content, Found, ReadOptions, read};
use crate::error::Error;
use crate::monitor::Silent;
use crate::spool::Spool;

const ROUNDS: usize = 120;
const BODIES: [&[u8]; 4] = [b"<p>plain", b"in chunks", b"gzipped", b"two halves"];
const CHUNKS: &[u8] = b"3;x=y\r\nin \r\n6\r\nchunks\r\n0\r\nTrailer: z\r\n\r\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// Paths, and the HTTP messages that give `BODIES`.
fn messages() -> [(&'static str, Vec<u8>); 5] {
    let message =
        |head: &str, body: &[u8]| [format!("HTTP/1.1 {head}\r\n\r\n").as_bytes(), body].concat();
    [
        ("", message("200 OK\r\nContent-Length: 8", BODIES[0])),
        ("a", message("200 OK\r\nTransfer-Encoding: chunked", CHUNKS)),
        (
            "b",
            message("200 OK\r\nContent-Encoding: gzip", &gzip(BODIES[2])),
        ),
        ("c", message("206 \r\nContent-Range: bytes 0-3/10", b"two ")),
        (
            "c",
            message("206 \r\nContent-Range: bytes 4-9/10", b"halves"),
        ),
    ]
}

fn warc_records() -> [Vec<u8>; 5] {
    messages().map(|(path, message)| {
        let head = format!(
            "WARC/1.1\r\nWARC-Type: response\r\nWARC-Date: 2020-01-15T10:00:00Z\r\n\
             WARC-Target-URI: http://a.org/{path}\r\nContent-Length: {}\r\n\r\n",
            message.len()
        );
        [head.as_bytes(), &message, b"\r\n\r\n"].concat()
    })
}

/// The whole bodies in a file, or `None` if it is refused.
fn bodies_in(path: &Path, salvage: bool) -> Option<Vec<Vec<u8>>> {
    let options = ReadOptions {
        date: None,
        site: None,
        one_crawl: false,
        salvage,
        archive: Path::new("archive"),
        is_imported: &|_| false,
        is_held: None,
        read_before: &|_| Ok(None),
    };
    let (mut captures, mut is_refused) = (Vec::new(), false);
    let (sources, spool) = ([path.to_owned()], Spool::default());
    read(&sources, &options, &spool, &Silent, &mut |found| {
        match found {
            Found::Crawl(crawl) => captures.extend(crawl.captures),
            Found::Refused { error, .. } => {
                let is_damage = matches!(error, Error::DamagedSource { .. });
                assert!(!(salvage && is_damage), "{error}");
                is_refused = true;
            }
            _ => {}
        }
        Ok(())
    })
    .unwrap();
    let whole = captures.into_iter().filter_map(|own| match own.content {
        Content::Whole(body) if own.status == 200 => Some(body.bytes.to_vec().unwrap()),
        _ => None,
    });
    (!is_refused).then(|| whole.collect())
}

/// Where checksums cover the file, damage may lose a body but can never alter one.
fn survives_mutation(sound: &[u8], expected: &[&[u8]], has_checksums: bool) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crawl.warc");
    std::fs::write(&path, sound).unwrap();
    assert_eq!(bodies_in(&path, false).unwrap(), expected);

    let (mut random, mut refused, mut rescued) = (fastrand::Rng::with_seed(1), 0, 0);
    for round in 0..ROUNDS {
        std::fs::write(&path, mutated(sound, &mut random)).unwrap();
        let (strict, salvaged) = (bodies_in(&path, false), bodies_in(&path, true));
        assert!(strict.is_none() || strict == salvaged, "round {round}");
        for body in salvaged.iter().flatten().filter(|_| has_checksums) {
            assert!(expected.contains(&&body[..]), "round {round}: {body:?}");
        }
        refused += usize::from(strict.is_none());
        rescued += usize::from(strict.is_none() && salvaged.is_some());
    }
    assert!(
        refused > ROUNDS / 2 && rescued > refused / 2,
        "{refused} {rescued}"
    );
}

#[test]
fn mutations_of_a_plain_warc_file() {
    survives_mutation(&warc_records().concat(), &BODIES, false);
}

#[test]
fn mutations_of_a_gzipped_warc_file() {
    survives_mutation(
        &warc_records().map(|own| gzip(&own)).concat(),
        &BODIES,
        true,
    );
}

#[test]
fn mutations_of_a_zstd_file() {
    let frames = warc_records().map(|own| compress_to_vec(&own[..], CompressionLevel::Fastest));
    survives_mutation(&frames.concat(), &BODIES, true);
}

#[test]
fn mutations_of_an_arc_file() {
    let mut file = b"filedesc://a.arc 0.0.0.0 20200115100000 text/plain 4\n1 0\n\n".to_vec();
    for (path, message) in messages() {
        let length = message.len();
        file.extend(format!("http://a.org/{path} 10.0.0.1 20200115100000 a/b {length}\n").bytes());
        file.extend(message.iter().chain(b"\n"));
    }
    survives_mutation(&file, &BODIES, false);
}

#[test]
fn mutations_of_a_wacz_package() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("archive/data.warc.gz", stored).unwrap();
    (warc_records().iter()).for_each(|record| zip.write_all(&gzip(record)).unwrap());
    survives_mutation(&zip.finish().unwrap().into_inner(), &BODIES, true);
}

#[test]
fn a_mutated_http_head_ends_within_its_message() {
    let sound = b"HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 206 Part\r\nA: \xc3\xa9\r\n folded\r\n\
        Content-Range: bytes 0-18446744073709551614/18446744073709551615\r\n\r\nbody";
    let (mut random, mut ranges) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..5000 {
        let message = mutated(sound, &mut random);
        if let Some(head) = HttpHead::parse(&message) {
            assert!(head.length <= message.len());
            assert!(matches!(head.status, 0 | 100..1000));
            let range = head.fields.get("Content-Range");
            ranges += usize::from(range.and_then(ContentRange::parse).is_some());
        }
    }
    assert!(ranges > 500);
}

#[test]
fn mutated_chunks_give_no_more_than_they_hold_and_a_cut_is_never_an_end() {
    let unframe = |framed: &[u8]| {
        let mut body = Vec::new();
        let outcome = Chunked::new(framed).read_to_end(&mut body);
        (body, outcome.is_ok())
    };
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..5000 {
        let framed = mutated(CHUNKS, &mut random);
        assert!(unframe(&framed).0.len() < framed.len());
    }
    for length in 0..=CHUNKS.len() {
        let (body, is_whole) = unframe(&CHUNKS[..length]);
        assert!(BODIES[1].starts_with(&body) && (!is_whole || body == BODIES[1]));
    }
}
