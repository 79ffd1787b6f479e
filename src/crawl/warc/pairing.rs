//! Finds the request that belongs to each response. Either may come first.

use std::collections::VecDeque;

use super::item::{Request, Ties};

/// How many records may wait for their partner. Writers put the two close together.
const MOST_WAITING: usize = 256;

/// `C` is how the caller finds a capture again.
pub(super) struct Pairing<C> {
    /// How many requests and captures have come.
    count: u64,
    requests: VecDeque<(u64, Request)>,
    captures: VecDeque<(u64, Ties, C)>,
}

impl<C> Pairing<C> {
    pub fn new() -> Self {
        Self {
            count: 0,
            requests: VecDeque::new(),
            captures: VecDeque::new(),
        }
    }

    pub fn add_request(&mut self, request: Request) -> Option<(Request, C)> {
        self.count += 1;
        let found = (self.captures.iter())
            .rposition(|(at, ties, _)| belong(&request.ties, ties, at + 1 == self.count));
        match found.and_then(|found| self.captures.remove(found)) {
            Some((.., capture)) => return Some((request, capture)),
            None => wait(&mut self.requests, (self.count, request)),
        }
        None
    }

    pub fn add_capture(&mut self, ties: Ties, capture: C) -> Option<(Request, C)> {
        self.count += 1;
        let found = (self.requests.iter())
            .rposition(|(at, request)| belong(&request.ties, &ties, at + 1 == self.count));
        match found.and_then(|found| self.requests.remove(found)) {
            Some((_, request)) => return Some((request, capture)),
            None => wait(&mut self.captures, (self.count, ties, capture)),
        }
        None
    }
}

fn wait<T>(queue: &mut VecDeque<T>, newcomer: T) {
    if queue.len() == MOST_WAITING {
        queue.pop_front();
    }
    queue.push_back(newcomer);
}

/// Where neither names another record, neighbours with the same URL belong together.
fn belong(a: &Ties, b: &Ties, are_neighbours: bool) -> bool {
    let names = |a: &Ties, b: &Ties| b.id.is_some_and(|id| a.concurrent.contains(&id));
    let are_untied = a.concurrent.is_empty() && b.concurrent.is_empty();
    names(a, b) || names(b, a) || (are_untied && are_neighbours && a.url == b.url)
}
