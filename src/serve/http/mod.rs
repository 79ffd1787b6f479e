//! The parts of HTTP that replay, the proxy and the recorder share. Nothing here knows archives.

mod connection;
mod delivery;
mod reply;
mod request;
mod tls;

pub(super) use connection::{Impatient, converse, listen};
pub(super) use delivery::{Content, Supply, deliver};
pub(super) use reply::{
    Body, Feed, Outcome, Refusal, Reply, WithHeader, blocking, redirect, typed, whole,
};
pub(super) use request::{
    Query, header, http_date, is_navigation, parse_http_date, read_body, refuse_service_worker,
    strip_hop_by_hop,
};
pub(super) use tls::cryptography;
