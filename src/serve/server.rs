//! A server's life: checking its settings, running, and importing what is left when it stops.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use tokio::runtime::{self, Runtime};
use tokio::sync::oneshot;

use super::ServeOptions;
use super::archived::Index;
use super::proxy::{Proxy, certificate_in};
use super::recorder::Recorder;
use super::router::Router;
use crate::error::{Error, Result};
use crate::import::ImportReport;
use crate::monitor::Monitor;
use crate::store::Archive;

/// Requests that read the archive at one time. The rest wait their turn.
const READING_THREADS: usize = 32;

/// What the async side asks of the thread that called [`Server::run`].
#[derive(Debug)]
pub(super) enum Event {
    Warning(String),
    /// Import the periods that have ended, and then drop the sender.
    Import(oneshot::Sender<()>),
    Stop,
}

/// A web server and proxy for one archive.
pub struct Server {
    runtime: Runtime,
    address: SocketAddr,
    certificate: Option<PathBuf>,
    events: Receiver<Event>,
    recorder: Option<Arc<Recorder>>,
}

impl Server {
    /// Starts to answer requests, and takes over the process's Ctrl-C, `SIGTERM` and `SIGHUP`.
    pub fn start(archive: &Archive, options: &ServeOptions) -> Result<Self> {
        let is_local = options.listen.ip().to_canonical().is_loopback();
        let has_proxy = is_local || options.allow_remote_proxy;
        let wants_proxy =
            options.record.is_some() || options.authority.is_some() || options.at.is_some();
        if wants_proxy && !has_proxy {
            return Err(Error::CannotServe(format!(
                "the proxy and recording are off on {}, since anyone who reaches that address \
                 could use them. Listen on 127.0.0.1, or add --allow-remote-proxy",
                options.listen.ip()
            )));
        }
        let cannot_listen = |cause: io::Error| Error::Listen {
            address: options.listen,
            cause,
        };
        let runtime = runtime::Builder::new_multi_thread()
            .max_blocking_threads(READING_THREADS)
            .enable_all()
            .build()
            .map_err(cannot_listen)?;
        let context = runtime.enter();
        let listener = super::http::listen(options.listen).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;

        let (sender, events) = mpsc::channel();
        let index = Arc::new(Index::new(archive)?);
        let proxy = has_proxy
            .then(|| Proxy::new(&index, options, &sender))
            .transpose()?;
        let recorder = proxy.as_ref().and_then(|proxy| proxy.recorder.clone());
        let router = Router::new(index, proxy, address, &options.host_names)?;
        stop_on_signal(&sender).map_err(cannot_listen)?;
        runtime.spawn(router.accept(listener));
        drop(context);
        Ok(Self {
            runtime,
            address,
            certificate: options.authority.as_deref().map(certificate_in),
            events,
            recorder,
        })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The certificate that a browser must trust to reach HTTPS sites through the proxy.
    pub fn certificate(&self) -> Option<&Path> {
        self.certificate.as_deref()
    }

    /// Serves until Ctrl-C, `SIGTERM` or the closing of its terminal. Each import of a recording is
    /// passed to `imported`.
    ///
    /// An import that fails is a warning, and is tried again after the next period. It is an error
    /// if the last one fails. The recording is then kept for the next run.
    pub fn run(self, monitor: &dyn Monitor, mut imported: impl FnMut(&ImportReport)) -> Result<()> {
        let recorder = self.recorder.as_deref();
        let mut import = || recorder.map_or(Ok(()), |own| own.import(monitor, &mut imported));
        let mut import_or_warn = || {
            if let Err(error) = import() {
                monitor.warn(&error.to_string());
            }
        };
        // What a crash left behind.
        import_or_warn();
        for event in &self.events {
            match event {
                Event::Warning(message) => monitor.warn(&message),
                Event::Import(_waiting_request) => import_or_warn(),
                Event::Stop => break,
            }
        }
        self.runtime.shutdown_timeout(Duration::from_secs(5));
        recorder.map_or(Ok(()), Recorder::end_period)?;
        import()
    }
}

/// The handlers are in place when this returns, so no signal after the start is missed.
fn stop_on_signal(events: &Sender<Event>) -> io::Result<()> {
    // On Windows each signal has a type of its own, and they share no trait.
    macro_rules! stop_on {
        ($signal:expr) => {
            let (mut signal, events) = ($signal, events.clone());
            tokio::spawn(async move {
                signal.recv().await;
                events.send(Event::Stop)
            });
        };
    }
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        stop_on!(signal(SignalKind::interrupt())?);
        stop_on!(signal(SignalKind::terminate())?);
        if !is_hangup_ignored() {
            stop_on!(signal(SignalKind::hangup())?);
        }
    }
    #[cfg(windows)]
    {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        stop_on!(ctrl_c()?);
        stop_on!(ctrl_break()?);
        stop_on!(ctrl_close()?);
    }
    Ok(())
}

/// Whether `nohup` started us, to outlive the terminal. Only Linux tells without unsafe code.
#[cfg(unix)]
fn is_hangup_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    // The lowest bit is that of signal 1.
    mask.is_some_and(|mask| u128::from_str_radix(mask.trim(), 16).is_ok_and(|bits| bits & 1 == 1))
}
