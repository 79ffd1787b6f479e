//! The local certificate authority with which the proxy answers for HTTPS sites.
//!
//! Whoever has its key can pose as any site to the browsers that trust it. So the key is never in
//! the archive, which gets handed around, and only its owner can read it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{Datelike, NaiveDate, TimeDelta, Utc};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyPair, KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

use crate::error::{AtPath, Error, Result};
use crate::format::Digest;
use crate::paths::shown_path;
use crate::serve::archived::{Index, Recent};
use crate::serve::http::{Outcome, Refusal, cryptography};
use crate::serve::options::unbracketed;

const KEY: &str = "simarc-ca.key";
const AUTHORITY_DAYS: i64 = 3650;
const SITE_DAYS: i64 = 30;

pub fn certificate_in(folder: &Path) -> PathBuf {
    folder.join("simarc-ca.pem")
}

pub(super) struct Authority {
    issuer: Issuer<'static, KeyPair>,
    certificate: CertificateDer<'static>,
    /// By day too, so that no certificate expires while the server runs.
    sites: Recent<(String, NaiveDate), TlsAcceptor>,
}

impl Authority {
    /// Opens the authority in `folder`, or makes one there.
    pub fn open(folder: &Path, index: &Index) -> Result<Self> {
        let unusable =
            |path: &Path, why: String| Error::CannotServe(format!("{} {why}", shown_path(path)));
        if index.contains(folder) {
            let why = "is inside the archive, whose every copy would then hold the secret key. \
                       Give --ca a folder outside it";
            return Err(unusable(folder, why.to_owned()));
        }
        let (key_path, certificate_path) = (folder.join(KEY), certificate_in(folder));
        let broken = |path: &Path, cause: &dyn std::fmt::Display| {
            let cure = "Delete it and the file beside it to have a new authority made";
            unusable(path, format!("cannot be used: {cause}. {cure}"))
        };
        if !key_path.exists() && !certificate_path.exists() {
            let key = KeyPair::generate().map_err(|cause| broken(&key_path, &cause))?;
            create_private(&key_path, &key.serialize_pem())?;
        }
        let key = fs::read_to_string(&key_path).reading(&key_path)?;
        if is_open_to_others(&key_path)? {
            let why = "can be read by other users. Run `chmod 600` on it, \
                       or choose a drive that keeps permissions";
            return Err(unusable(&key_path, why.to_owned()));
        }
        let key = KeyPair::from_pem(&key).map_err(|cause| broken(&key_path, &cause))?;
        let parameters = authority_parameters(&key);
        if !certificate_path.exists() {
            let made = parameters
                .self_signed(&key)
                .map_err(|cause| broken(&key_path, &cause))?;
            fs::write(&certificate_path, made.pem()).writing(&certificate_path)?;
        }
        let certificate = CertificateDer::from_pem_file(&certificate_path)
            .map_err(|cause| broken(&certificate_path, &cause))?;
        if memchr::memmem::find(&certificate, key.public_key_raw()).is_none() {
            return Err(broken(&certificate_path, &"it is for another key"));
        }
        Ok(Self {
            issuer: Issuer::new(parameters, key),
            certificate,
            sites: Recent::new(1000),
        })
    }

    pub fn acceptor(&self, host: &str) -> Outcome<TlsAcceptor> {
        let make = || {
            self.certify(unbracketed(host))
                .map(|own| (Arc::new(own).into(), 1))
        };
        let key = (host.to_owned(), Utc::now().date_naive());
        self.sites.get_or(key, make).map_err(Refusal::failure)
    }

    fn certify(&self, host: &str) -> Result<ServerConfig, Box<dyn std::error::Error>> {
        let mut parameters = parameters("simarc proxy", SITE_DAYS);
        parameters.subject_alt_names = CertificateParams::new([host.to_owned()])?.subject_alt_names;
        parameters.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        parameters.use_authority_key_identifier_extension = true;
        // The serial number comes from the key, and Firefox refuses one that it has seen before.
        let key = KeyPair::generate()?;
        let certificate = parameters.signed_by(&key, &self.issuer)?;
        let chain = vec![certificate.der().clone(), self.certificate.clone()];
        let mut config = ServerConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(config)
    }
}

/// The name follows from the key, so a later run signs as the same issuer.
fn authority_parameters(key: &KeyPair) -> CertificateParams {
    let name = format!(
        "simarc local authority {:.8}",
        Digest::of(key.public_key_raw())
    );
    let mut parameters = parameters(&name, AUTHORITY_DAYS);
    parameters.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    parameters.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    parameters
}

/// Valid from yesterday, for clients whose clock is behind.
fn parameters(name: &str, days: i64) -> CertificateParams {
    let day = |offset| {
        let date = Utc::now() + TimeDelta::days(offset);
        rcgen::date_time_ymd(date.year(), date.month() as u8, date.day() as u8)
    };
    let mut parameters = CertificateParams::default();
    (parameters.not_before, parameters.not_after) = (day(-1), day(days));
    parameters.distinguished_name = DistinguishedName::new();
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters
}

/// A temporary file is private from its first moment, and takes its name only when whole.
fn create_private(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).writing(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder).writing(folder)?;
    file.write_all(text.as_bytes()).writing(path)?;
    file.as_file().sync_all().writing(path)?;
    file.persist_noclobber(path).writing(path).map(drop)
}

#[cfg(unix)]
fn is_open_to_others(path: &Path) -> Result<bool> {
    use std::os::unix::fs::MetadataExt;
    Ok(fs::metadata(path).reading(path)?.mode() & 0o077 != 0)
}

/// On Windows a file has the rights of its folder.
#[cfg(not(unix))]
fn is_open_to_others(_: &Path) -> Result<bool> {
    Ok(false)
}
