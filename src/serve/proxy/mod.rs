//! The proxy: real addresses, answered from the past or, when recording, from the live web.
//!
//! Each client address has its own choice of date. Only the pages of `control` can change it, and
//! a request goes to the live web only while that choice is [`Mode::Live`].

mod authority;
mod banner;
mod control;
mod cors;
mod panels;
mod past;
mod steps;

use std::collections::HashMap;
use std::convert::Infallible;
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
use self::cors::LiveOrigins;
use super::ServeOptions;
use super::archived::{Index, Recent, accept_datetime};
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

impl Mode {
    /// The date at which to look in the archive.
    fn when(self) -> When {
        match self {
            Self::Past(when) => when,
            Self::Live => When::LATEST,
        }
    }
}

/// What a reader last chose.
#[derive(Clone)]
struct Choice {
    mode: Mode,
    /// The page that they were sent to.
    page: Option<Url>,
    /// The address that this page had pushed, until it has been loaded again.
    pushed: Option<Url>,
}

impl Choice {
    fn of(mode: Mode) -> Self {
        Self {
            mode,
            page: None,
            pushed: None,
        }
    }
}

pub(super) struct Proxy {
    index: Arc<Index>,
    authority: Option<Authority>,
    pub recorder: Option<Arc<Recorder>>,
    first_mode: Mode,
    choices: Mutex<HashMap<IpAddr, Choice>>,
    live_origins: LiveOrigins,
    /// The hosts for which HTTPS was refused, with a warning.
    refused_hosts: Recent<String, ()>,
    events: Sender<Event>,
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
            choices: Mutex::default(),
            live_origins: LiveOrigins::default(),
            refused_hosts: Recent::new(1000),
            events: events.clone(),
            token: control::unguessable()?,
        })
    }

    fn choice_of(&self, client: IpAddr) -> Choice {
        (locked(&self.choices).get(&client).cloned()).unwrap_or(Choice::of(self.first_mode))
    }

    fn mode_of(&self, client: IpAddr) -> Mode {
        self.choice_of(client).mode
    }

    /// The address that `page` had pushed, if the reader's choice is what loads it.
    fn take_pushed(&self, client: IpAddr, page: &Url) -> Option<Url> {
        let mut choices = locked(&self.choices);
        let choice = choices.get_mut(&client)?;
        (choice.pushed.take()).filter(|_| choice.page.as_ref() == Some(page))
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
        let target = parse_url(&format!("https://{}", request.uri()))?;
        let Some(authority) = &self.authority else {
            return Err(self.refuse_https(target.host_str().unwrap_or_default()));
        };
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

    /// A browser does not show why a tunnel was refused, so the terminal does, once for each host.
    fn refuse_https(&self, host: &str) -> Refusal {
        let why = "HTTPS needs a certificate authority. Start simarc serve with --ca FOLDER";
        let Ok(()) = self.refused_hosts.get_or(host.to_owned(), || {
            let warning = format!("https://{host} was refused. {why}");
            let _ = self.events.send(Event::Warning(warning));
            Ok::<_, Infallible>(((), 1))
        });
        Refusal::new(StatusCode::NOT_IMPLEMENTED, why)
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
            (Mode::Live, Some(recorder)) => {
                self.live_origins.note(&url);
                match Arc::clone(recorder).forward(request, &url).await {
                    Err(refusal) if has_banner => return self.failure_page(url, refusal).await,
                    outcome => outcome?,
                }
            }
            _ => self.replay(request, &url, mode.when()).await?,
        };
        if has_banner {
            banner::add(reply, &url, mode, self.take_pushed(client, &url).as_ref())
        } else {
            Ok(reply)
        }
    }

    async fn failure_page(&self, url: Url, refusal: Refusal) -> Outcome {
        let index = Arc::clone(&self.index);
        blocking(move || {
            let resource = index.find(&url, None, When::LATEST)?;
            control::stand_in(&index, &url, resource.as_ref(), true).failed(refusal)
        })
        .await
    }

    async fn replay(&self, request: Request<Incoming>, url: &Url, when: When) -> Outcome {
        let (head, body) = request.into_parts();
        let post = match head.method {
            Method::POST => Some(Digest::of(read_body(body, LARGEST_POST).await?)),
            _ => None,
        };
        let (index, url) = (Arc::clone(&self.index), url.clone());
        let asker = self.live_origins.asker_unless_live(&head.headers);
        blocking(move || {
            let reply = past::answer(&index, &head, &url, post, when)?;
            match asker {
                Some(asker) => cors::allow(&index, &head.headers, &url, &asker, reply),
                None => Ok(reply),
            }
        })
        .await
    }
}

fn parse_url(text: &str) -> Outcome<Url> {
    let refusal = || Refusal::bad_request(format!("{text} is not an http or https address"));
    Url::parse(text).ok().and_then(web_url).ok_or_else(refusal)
}
