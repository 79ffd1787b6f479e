//! `simarc serve`, over plain HTTP on loopback. `.ci/checks/serve` adds HTTPS and real clients.

mod client;
mod origin;

mod capture_time;
mod finding_the_way;
mod guards;
mod memento;
mod negotiated;
mod proxy;
mod recording;
mod replay;
mod secrets;
mod session;
mod watching;

use crate::fixture::Fixture;
use crate::warc::Warc;

const JANUARY: &str = "Wed, 15 Jan 2020 10:00:00 GMT";
const FEBRUARY: &str = "Sat, 15 Feb 2020 10:00:00 GMT";
const MARCH: &str = "Sun, 15 Mar 2020 10:00:00 GMT";

/// `/terms` changes each month. In February `/offer` goes, `/old` becomes a redirect and `/new`
/// appears. `/` never changes.
fn three_months() -> Fixture {
    let fixture = Fixture::new();
    let month = |date, terms| {
        let home = "<title>Home</title><script src=//cdn.example.net/a.js></script>";
        (Warc::new(date).page("/", home))
            .page("/terms", terms)
            .file("http://cdn.example.net/a.js", "text/javascript", date)
    };
    let first = (month("2020-01-15", "<p>Terms one").page("/offer", "<p>Half price"))
        .page("/old", "<p>About us");
    fixture.import(&first, &[]);
    let second = (month("2020-02-15", "<p>Terms two").error("/offer", 404))
        .redirect("/old", 301, "/new")
        .page("/new", "<p>About us, again");
    fixture.import(&second, &[]);
    fixture.import(&month("2020-03-15", "<p>Terms three"), &[]);
    fixture
}
