//! The only place that opens a connection. Certificates are always verified.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use encoding_rs::UTF_8;
use hyper::body::{Body as _, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{HOST, HeaderValue};
use hyper::{HeaderMap, Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use url::{Position, Url};

use crate::error::{AtPath, Error, Result};
use crate::mutex::locked;
use crate::paths::shown_path;
use crate::serve::http::{
    Body, Impatient, Outcome, Refusal, cryptography, strip_hop_by_hop, whole,
};
use crate::serve::options::unbracketed;
use crate::serve::{ConnectTo, RecordOptions};

const CONNECT_TIME: Duration = Duration::from_secs(20);
const LARGEST_HEAD: usize = 256 << 10;
const MOST_HEADERS: usize = 300;
const MOST_KEPT_OPEN: usize = 128;

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub(super) struct Upstream {
    tls: TlsConnector,
    connect_to: Vec<ConnectTo>,
    /// By origin. Some are still receiving an answer.
    open: Mutex<HashMap<String, Vec<SendRequest<Body>>>>,
}

impl Upstream {
    pub fn new(options: &RecordOptions) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        if let Some(path) = &options.trusted {
            let pem = std::fs::read(path).reading(path)?;
            // The comments between certificates may be in any charset.
            let pem = UTF_8.decode(&pem).0;
            roots.add_parsable_certificates(
                CertificateDer::pem_slice_iter(pem.as_bytes()).flatten(),
            );
            if roots.is_empty() {
                let why = format!(
                    "{} holds no certificate. Give --cacert a PEM file",
                    shown_path(path)
                );
                return Err(Error::CannotServe(why));
            }
        } else {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        }
        let config = ClientConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()
            .map_err(|cause| Error::CannotServe(format!("TLS cannot start: {cause}")))?
            .with_root_certificates(roots)
            .with_no_client_auth();
        Ok(Self {
            tls: Arc::new(config).into(),
            connect_to: options.connect_to.clone(),
            open: Mutex::default(),
        })
    }

    /// The answer's head, without the headers that concern only that connection.
    pub async fn fetch(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Body,
    ) -> Outcome<Response<Incoming>> {
        let mut response = self
            .exchange(method, url, headers, body)
            .await
            .map_err(|failure| {
                let causes = std::iter::successors(failure.source(), |&cause| cause.source());
                let cause = causes
                    .last()
                    .map_or_else(|| failure.to_string(), ToString::to_string);
                Refusal::new(
                    StatusCode::BAD_GATEWAY,
                    format!("cannot fetch {url}: {cause}"),
                )
            })?;
        strip_hop_by_hop(response.headers_mut());
        Ok(response)
    }

    async fn exchange(
        &self,
        method: Method,
        url: &Url,
        mut headers: HeaderMap,
        body: Body,
    ) -> Result<Response<Incoming>, Failure> {
        strip_hop_by_hop(&mut headers);
        headers.insert(
            HOST,
            HeaderValue::from_str(&url[Position::BeforeHost..Position::AfterPort])?,
        );
        let (mut head, ()) = Request::new(()).into_parts();
        (head.method, head.headers) = (method, headers);
        head.uri = url[Position::BeforePath..].parse()?;

        // The site may have just closed an idle connection, and only a harmless request can be
        // sent a second time.
        let origin = &url[..Position::AfterPort];
        if head.method.is_safe()
            && body.is_end_stream()
            && let Some(mut idle) = self.take_idle(origin)
            && let Ok(response) = idle
                .send_request(Request::from_parts(head.clone(), whole("")))
                .await
        {
            self.keep_open(origin, idle);
            return Ok(response);
        }
        let connected = timeout(CONNECT_TIME, self.connect(url)).await;
        let mut connection = connected.map_err(|_| "the site did not answer in time")??;
        let response = connection
            .send_request(Request::from_parts(head, body))
            .await?;
        self.keep_open(origin, connection);
        Ok(response)
    }

    fn take_idle(&self, origin: &str) -> Option<SendRequest<Body>> {
        let mut open = locked(&self.open);
        let connections = open.get_mut(origin)?;
        let idle = connections.iter().rposition(SendRequest::is_ready)?;
        Some(connections.swap_remove(idle))
    }

    fn keep_open(&self, origin: &str, connection: SendRequest<Body>) {
        let mut open = locked(&self.open);
        open.retain(|_, connections| {
            connections.retain(|connection| !connection.is_closed());
            !connections.is_empty()
        });
        if open.values().map(Vec::len).sum::<usize>() < MOST_KEPT_OPEN {
            open.entry(origin.to_owned()).or_default().push(connection);
        }
    }

    async fn connect(&self, url: &Url) -> Result<SendRequest<Body>, Failure> {
        let host = unbracketed(url.host_str().unwrap_or_default());
        let port = url.port_or_known_default().unwrap_or_default();
        let mapped = self
            .connect_to
            .iter()
            .find_map(|own| own.destination_of(host, port));
        let socket = Impatient::new(
            TcpStream::connect(mapped.unwrap_or((host, port))).await?,
            None,
        );
        if url.scheme() == "http" {
            return speak_http(socket).await;
        }
        speak_http(
            self.tls
                .connect(ServerName::try_from(host.to_owned())?, socket)
                .await?,
        )
        .await
    }
}

/// Takes the sloppy headers that browsers take.
async fn speak_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
) -> Result<SendRequest<Body>, Failure> {
    let (sender, connection) = http1::Builder::new()
        .title_case_headers(true)
        .allow_spaces_after_header_name_in_responses(true)
        .allow_obsolete_multiline_headers_in_responses(true)
        .ignore_invalid_headers_in_responses(true)
        .max_headers(MOST_HEADERS)
        .max_header_size(LARGEST_HEAD)
        .handshake(TokioIo::new(stream))
        .await?;
    tokio::spawn(connection);
    Ok(sender)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_certificate_is_found_however_its_file_was_saved() {
        let made = rcgen::generate_simple_self_signed(["a.test".to_owned()]).unwrap();
        let marked = format!("\u{feff}{}", made.cert.pem());
        let utf_16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ca.pem");
        let options = RecordOptions {
            trusted: Some(path.clone()),
            ..RecordOptions::default()
        };
        for (saved, is_found) in [(marked.as_bytes(), true), (&utf_16, true), (b"text", false)] {
            std::fs::write(&path, saved).unwrap();
            assert_eq!(Upstream::new(&options).is_ok(), is_found);
        }
    }
}
