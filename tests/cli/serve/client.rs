//! A running server, and a client that sends it exactly what a test says.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use crate::fixture::Fixture;

/// What a browser sends for a page that it will show.
pub const NAVIGATION: [(&str, &str); 2] =
    [("Accept", "text/html"), ("Upgrade-Insecure-Requests", "1")];

/// The file in the fixture that takes the standard error of the server started last.
pub const WARNINGS: &str = "warnings.txt";

/// Killed when dropped, as if it had crashed.
pub struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    pub address: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Server {
    pub fn start(fixture: &Fixture, flags: &[&str]) -> Self {
        Self::start_on("127.0.0.1:0", fixture, flags)
    }

    pub fn start_on(address: &str, fixture: &Fixture, flags: &[&str]) -> Self {
        let args = [&["serve", "--listen", address], flags].concat();
        let mut command = fixture.command(&args);
        let mut process = command
            .stdout(Stdio::piped())
            .stderr(File::create(fixture.path(WARNINGS)).unwrap())
            .spawn()
            .unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut server = Self {
            process,
            output,
            address: String::new(),
        };
        server.address = server
            .next_line()
            .strip_prefix("http://")
            .unwrap()
            .replace("0.0.0.0", "127.0.0.1");
        server
    }

    /// Waits for a line of output. After the address, there is one for each recorded snapshot.
    pub fn next_line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(
            self.output.read_line(&mut line).unwrap(),
            0,
            "the server stopped"
        );
        line.trim_end().to_owned()
    }

    /// Stops it as a service manager would, and returns its exit status.
    #[cfg(unix)]
    pub fn stop(self) -> Option<i32> {
        self.stop_by("TERM")
    }

    #[cfg(unix)]
    pub fn stop_by(mut self, signal: &str) -> Option<i32> {
        let kill = format!("kill -{signal} {}", self.process.id());
        std::process::Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap();
        self.process.wait().unwrap().code()
    }

    /// A path asks the server itself, and a whole URL asks its proxy.
    pub fn get(&self, target: &str) -> Answer {
        self.send("GET", target, &[], "")
    }

    pub fn get_with(&self, target: &str, headers: &[(&str, &str)]) -> Answer {
        self.send("GET", target, headers, "")
    }

    /// Follows the server's redirects to its own addresses.
    pub fn follow(&self, target: &str) -> Answer {
        let answer = self.get(target);
        match answer.header("location") {
            Some(next) => self.follow(next.trim_start_matches(&format!("http://{}", self.address))),
            None => answer,
        }
    }

    /// Speaks HTTP/1.0, so that no answer is chunked.
    pub fn send(&self, method: &str, target: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        let mut request = format!("{method} {target} HTTP/1.0\r\n");
        let length = body.len().to_string();
        let host = [("Host", &*self.address)]
            .into_iter()
            .filter(|_| headers.iter().all(|(name, _)| *name != "Host"));
        let length = [("Content-Length", &*length)]
            .into_iter()
            .filter(|_| method == "POST");
        for (name, value) in headers.iter().copied().chain(host).chain(length) {
            request += &format!("{name}: {value}\r\n");
        }
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket
            .set_read_timeout(Some(Duration::from_secs(120)))
            .unwrap();
        socket
            .write_all(format!("{request}\r\n{body}").as_bytes())
            .unwrap();
        let mut bytes = Vec::new();
        // A refusal may end in a reset. What came before it is still the answer.
        let _ = socket.read_to_end(&mut bytes);
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Answer {
            status: head[9..12].parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    /// Presses a button of the page at `simarc.invalid`.
    pub fn choose(&self, action: &str, at: &str) -> Answer {
        let form = format!("token={}&at={at}", self.token());
        let origin = [("Origin", "http://simarc.invalid")];
        self.send(
            "POST",
            &format!("http://simarc.invalid/{action}"),
            &origin,
            &form,
        )
    }

    pub fn token(&self) -> String {
        let page = self.get("http://simarc.invalid/").body;
        page.split_once(r#"name="token" value=""#).unwrap().1[..32].to_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        header_in(&self.head, name)
    }

    pub fn parts(&self) -> (u16, &str) {
        (self.status, &self.body)
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub fn header_in<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = head.lines().filter_map(|line| line.split_once(": "));
    fields
        .find(|(own, _)| own.eq_ignore_ascii_case(name))
        .map(|(_, value)| value)
}
