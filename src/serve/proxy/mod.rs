//! The proxy: real addresses, answered from the past or, when recording, from the live web.
//!
//! Each client address has its own choice of date. Only the pages of `control` can change it, and
//! a request goes to the live web only while that choice is [`Mode::Live`].

mod authority;
mod banner;
mod control;
mod past;

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hyper::body::Incoming;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::time::timeout;
use url::Url;

use self::authority::Authority;
pub(super) use self::authority::certificate_in;
use super::ServeOptions;
use super::archived::{Index, accept_datetime};
use super::http::{
    Outcome, Refusal, blocking, converse, is_navigation, read_body, refuse_service_worker, whole,
};
use super::recorder::{LARGEST_POST, Recorder};
use super::server::Event;
use crate::address::web_url;
use crate::error::Result;
use crate::format::{Digest, When};
use crate::mutex::locked;

const HANDSHAKE_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Past(When),
    Live,
}

pub(super) struct Proxy {
    index: Arc<Index>,
    authority: Option<Authority>,
    pub recorder: Option<Arc<Recorder>>,
    first_mode: Mode,
    modes: Mutex<HashMap<IpAddr, Mode>>,
    /// Shows that a form came from a page of `control`, which no other page can read.
    token: String,
}

impl Proxy {
    pub fn new(index: &Arc<Index>, options: &ServeOptions, events: &Sender<Event>) -> Result<Self> {
        let authority = options.authority.as_deref();
        let authority = authority
            .map(|folder| Authority::open(folder, index))
            .transpose()?;
        let record = options.record.as_ref();
        let recorder = record
            .map(|own| Recorder::start(index, own, events))
            .transpose()?;
        Ok(Self {
            index: Arc::clone(index),
            authority,
            first_mode: match (options.at, &recorder) {
                (None, Some(_)) => Mode::Live,
                (at, _) => Mode::Past(at.unwrap_or(When::LATEST)),
            },
            recorder,
            modes: Mutex::default(),
            token: control::unguessable()?,
        })
    }

    fn mode_of(&self, client: IpAddr) -> Mode {
        (locked(&self.modes).get(&client).copied()).unwrap_or(self.first_mode)
    }

    pub async fn answer(self: Arc<Self>, request: Request<Incoming>, client: IpAddr) -> Outcome {
        if request.method() == Method::CONNECT {
            return self.open_tunnel(request, client);
        }
        let url = parse_url(&request.uri().to_string())?;
        self.fetch(request, url, client).await
    }

    /// The tunnel ends here: the client speaks TLS with us, never with the host that it named.
    fn open_tunnel(self: Arc<Self>, request: Request<Incoming>, client: IpAddr) -> Outcome {
        let Some(authority) = &self.authority else {
            let why = "HTTPS needs a certificate authority. Start simarc serve with --ca FOLDER";
            return Err(Refusal::new(StatusCode::NOT_IMPLEMENTED, why));
        };
        let target = parse_url(&format!("https://{}", request.uri()))?;
        let acceptor = authority.acceptor(target.host_str().unwrap_or_default())?;
        let origin = target.origin().ascii_serialization();
        let fetch = move |request: Request<Incoming>| {
            let path = request.uri().path_and_query().map(|path| path.as_str());
            let path = path.filter(|path| path.starts_with('/')).unwrap_or("/");
            let (proxy, url) = (Arc::clone(&self), parse_url(&format!("{origin}{path}")));
            async move { proxy.fetch(request, url?, client).await }
        };
        tokio::spawn(async move {
            if let Ok(tunnel) = hyper::upgrade::on(request).await
                && let Ok(Ok(stream)) =
                    timeout(HANDSHAKE_TIME, acceptor.accept(TokioIo::new(tunnel))).await
            {
                converse(stream, fetch).await;
            }
        });
        Ok(Response::new(whole("")))
    }

    async fn fetch(
        self: Arc<Self>,
        mut request: Request<Incoming>,
        url: Url,
        client: IpAddr,
    ) -> Outcome {
        if url.host_str() == Some(control::HOST) {
            return control::answer(self, request, url, client).await;
        }
        refuse_service_worker(request.headers())?;
        let mode =
            accept_datetime(request.headers())?.map_or_else(|| self.mode_of(client), Mode::Past);
        let has_banner = is_navigation(request.headers()) && request.method() != Method::HEAD;
        if has_banner {
            banner::prepare(request.headers_mut());
        }
        let reply = match (mode, &self.recorder) {
            (Mode::Live, Some(recorder)) => Arc::clone(recorder).forward(request, &url).await?,
            (Mode::Live, None) => self.replay(request, &url, When::LATEST).await?,
            (Mode::Past(when), _) => self.replay(request, &url, when).await?,
        };
        if has_banner {
            banner::add(reply, &url, mode)
        } else {
            Ok(reply)
        }
    }

    async fn replay(&self, request: Request<Incoming>, url: &Url, when: When) -> Outcome {
        let (head, body) = request.into_parts();
        let post = match head.method {
            Method::POST => Some(Digest::of(read_body(body, LARGEST_POST).await?)),
            _ => None,
        };
        let (index, url) = (Arc::clone(&self.index), url.clone());
        blocking(move || past::answer(&index, &head, &url, post, when)).await
    }
}

fn parse_url(text: &str) -> Outcome<Url> {
    let refusal = || Refusal::bad_request(format!("{text} is not an http or https address"));
    Url::parse(text).ok().and_then(web_url).ok_or_else(refusal)
}
