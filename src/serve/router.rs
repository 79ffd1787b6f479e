//! Tells requests to the server itself from requests through its proxy.
//!
//! The server answers only to its own names. A web page elsewhere can point a name of its own at
//! this address, and would otherwise be able to read the archive.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::HOST;
use hyper::http::uri::Authority;
use hyper::{Method, Request, StatusCode};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::archived::{self, Index};
use super::http::{Impatient, Outcome, Refusal, blocking, converse, header};
use super::options::unbracketed;
use super::proxy::Proxy;
use crate::address::parse_typed_url;
use crate::error::Result;

/// Later clients wait in the system's queue. With a file open for each, this stays under the
/// usual limit of 1,024 descriptors.
const MOST_CONNECTIONS: usize = 480;

pub(super) struct Router {
    index: Arc<Index>,
    proxy: Option<Arc<Proxy>>,
    address: SocketAddr,
    names: Vec<String>,
}

impl Router {
    pub fn new(
        index: Arc<Index>,
        proxy: Option<Proxy>,
        address: SocketAddr,
        typed_names: &[String],
    ) -> Result<Arc<Self>> {
        let mut names = vec!["localhost".to_owned()];
        for typed in typed_names {
            names.extend(parse_typed_url(typed)?.host_str().map(str::to_owned));
        }
        Ok(Arc::new(Self {
            index,
            proxy: proxy.map(Arc::new),
            address,
            names,
        }))
    }

    pub async fn accept(self: Arc<Self>, listener: TcpListener) {
        let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        while let Ok(place) = Arc::clone(&places).acquire_owned().await {
            let Ok((socket, client)) = listener.accept().await else {
                // Out of descriptors, most likely. Some will be free soon.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let router = Arc::clone(&self);
            let route = move |request| Arc::clone(&router).route(request, client.ip());
            tokio::spawn(converse(Impatient::new(socket, Some(place)), route));
        }
    }

    async fn route(self: Arc<Self>, request: Request<Incoming>, client: IpAddr) -> Outcome {
        let target = request.uri().authority().cloned();
        let is_tunnel = request.method() == Method::CONNECT;
        let host = match target {
            None => self.checked_host(&request)?,
            Some(target) if !is_tunnel && self.is_own_address(&target) => target,
            Some(_) => {
                let off = "The proxy is off on this address. Start with --allow-remote-proxy";
                let proxy = self.proxy.clone();
                let proxy = proxy.ok_or_else(|| Refusal::new(StatusCode::FORBIDDEN, off))?;
                return proxy.answer(request, client).await;
            }
        };
        // Set by a web server in front that speaks HTTPS for this one.
        let scheme = match header(request.headers(), "x-forwarded-proto") {
            Some("https") => "https",
            _ => "http",
        };
        let (head, _) = request.into_parts();
        blocking(move || archived::answer(&self.index, &head, &format!("{scheme}://{host}"))).await
    }

    fn checked_host(&self, request: &Request<Incoming>) -> Result<Authority, Refusal> {
        let host = header(request.headers(), HOST)
            .filter(|host| !host.contains('@'))
            .and_then(|host| host.parse::<Authority>().ok())
            .ok_or_else(|| Refusal::bad_request("The request has no valid Host header"))?;
        let name = host.host();
        // No one else can make an IP address lead here, as they can a name.
        let is_address = unbracketed(name).parse::<IpAddr>().is_ok();
        if self.is_own_name(name) || (is_address && !self.address.ip().is_loopback()) {
            return Ok(host);
        }
        let why = format!("This server does not answer to {name}. Start it with --host {name}");
        Err(Refusal::new(StatusCode::FORBIDDEN, why))
    }

    fn is_own_address(&self, target: &Authority) -> bool {
        target.port_u16().unwrap_or(80) == self.address.port() && self.is_own_name(target.host())
    }

    fn is_own_name(&self, name: &str) -> bool {
        let is_own_ip = |ip: IpAddr| ip.is_loopback() || ip == self.address.ip();
        self.names.iter().any(|own| own.eq_ignore_ascii_case(name))
            || unbracketed(name).parse().is_ok_and(is_own_ip)
    }
}
