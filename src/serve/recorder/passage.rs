//! An answer's body on its way to the client. One that is not kept is read too, for its secrets.

use std::sync::Arc;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::{Body as _, Incoming};

use super::Recorder;
use super::exchange::{Exchange, LARGEST_HELD, LARGEST_RECORDED};
use super::policy::Omission;
use super::secrets::{Asked, Screened};
use crate::address::Host;
use crate::serve::http::{Body, Feed, Outcome, Refusal, blocking, whole};

pub(super) struct Passage {
    pub asked: Asked,
    pub exchange: Exchange,
    pub omission: Option<Omission>,
}

impl Recorder {
    /// The body for the client, and why it is not recorded, as far as that is known by then.
    pub(super) async fn pass_on(
        self: Arc<Self>,
        mut passage: Passage,
        body: Incoming,
    ) -> Outcome<(Body, Option<Omission>)> {
        let length = body.size_hint().exact();
        if length.is_none_or(|length| length > LARGEST_HELD as u64) {
            let ((feed, fed), omission) = (Feed::new(), passage.omission);
            tokio::spawn(self.relay(passage, body, feed));
            return Ok((fed, omission));
        }
        let broken = |cause| {
            Refusal::new(
                StatusCode::BAD_GATEWAY,
                format!("The site broke off: {cause}"),
            )
        };
        let bytes = body.collect().await.map_err(broken)?.to_bytes();
        passage.exchange.push(&bytes).map_err(Refusal::failure)?;
        Ok((whole(bytes), self.conclude(passage).await?))
    }

    /// Returning early drops `feed`, which breaks off the client's answer too.
    async fn relay(
        self: Arc<Self>,
        passage: Passage,
        mut body: Incoming,
        feed: Feed,
    ) -> Option<()> {
        let length = body.size_hint().exact();
        let is_kept = passage.omission.is_none();
        let (mut passage, mut last_piece) = (Some(passage), Bytes::new());
        while let Some(frame) = body.frame().await {
            let piece = frame.ok()?.into_data().unwrap_or_default();
            if let Some(unread) = passage.take_if(|own| !is_kept && !own.exchange.is_searched()) {
                self.conclude(unread).await.ok()?;
            }
            let size = |own: &mut Passage| length.unwrap_or(own.exchange.length);
            if let Some(endless) = passage.take_if(|own| is_kept && size(own) > LARGEST_RECORDED) {
                self.warn(format!(
                    "{} is over 4 GiB and was not recorded",
                    endless.asked.url
                ));
            }
            if let Some(Passage { exchange, .. }) = &mut passage {
                let pushed = exchange.push(&piece).map_err(Refusal::failure);
                pushed.map_err(|refusal| self.not_recorded(refusal)).ok()?;
                if length == Some(exchange.length) {
                    last_piece = piece;
                    break;
                }
            }
            // A browser often leaves a video or a download early, and the archive wants all of it.
            let is_wanted = is_kept && length.is_some() && passage.is_some();
            if !feed.send(piece).await && !is_wanted {
                // It leaves the body of a redirect unread, whose head may end a sign-in.
                if let Some(mut left) = passage {
                    left.omission = Some(Omission::Error);
                    self.conclude(left).await.ok()?;
                }
                return None;
            }
        }
        if let Some(passage) = passage {
            self.conclude(passage).await.ok()?;
        }
        feed.send(last_piece).await;
        feed.finish().await;
        Some(())
    }

    /// Journals the answer without its secrets, or says why not.
    async fn conclude(self: &Arc<Self>, mut passage: Passage) -> Outcome<Option<Omission>> {
        let recorder = Arc::clone(self);
        let screened = blocking(move || {
            let screened = (recorder.secrets).screen(&passage.asked, &mut passage.exchange);
            Ok((screened.map_err(Refusal::failure)?, passage))
        });
        let (screened, passage) = screened.await.map_err(|own| self.not_recorded(own))?;
        match screened {
            _ if passage.omission.is_some() => Ok(passage.omission),
            Screened::Clean => self.write(passage.exchange).await.map(|()| None),
            Screened::SignIn => Ok(Some(Omission::Request)),
            Screened::Tainted => {
                self.warn(format!(
                    "{}{} was not recorded, since it holds a password or token that cannot be taken out",
                    Host::of(&passage.asked.url),
                    passage.exchange.question.url.path()
                ));
                Ok(Some(Omission::Request))
            }
        }
    }
}
