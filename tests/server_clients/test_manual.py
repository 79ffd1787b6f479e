"""The `bash` blocks of the server's two pages, which need a server that is running."""

import re
import shlex
import shutil

from .stage import PROJECT, SIMARC, Stage, typed

USUAL_ADDRESS = "127.0.0.1:8080"


def blocks(page: str, language: str) -> list[str]:
    text = (PROJECT / "docs" / page).read_text().replace("\\\n", "")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


class Manual(Stage):
    def follow(self, page: str, live_web: list[str]) -> list[str]:
        """Runs each command, and returns what the clients printed. A server runs until the next."""
        printed: list[str] = []
        address = ""
        for line in "".join(blocks(page, "bash")).splitlines():
            line = line.replace("~/", f"{self.folder}/").replace(USUAL_ADDRESS, address)
            program, *words = shlex.split(line)
            if address and program == "simarc":
                self.stop()
                address = ""
            match program, words:
                case "simarc", ["serve", *flags]:
                    flags = [flag.replace(":8080", ":0") for flag in flags]
                    # The first --connect-to that matches is used.
                    address = self.serve(*live_web, *flags).removeprefix("http://")
                case "simarc", _:
                    self.command(SIMARC, *words)
                case "chromium", _:
                    self.trust(self.folder / "simarc-ca")
                    headless = ("--headless", "--no-sandbox", "--dump-dom")
                    printed.append(self.command(program, *headless, *words).stdout)
                case _:
                    printed.append(self.command(program, *words).stdout)
        if address:
            self.stop()
        return printed

    def import_example(self, archive: str) -> None:
        self.command(SIMARC, "import", str(PROJECT / "testdata/example"), "--archive", archive)

    def cat(self, url: str, *flags: str) -> str:
        return self.command(SIMARC, "cat", url, *flags).stdout

    def test_the_server(self) -> None:
        self.import_example("archive")
        original, timegate, found, shown, proxied = self.follow("server.md", [])
        terms = self.cat("www.example.com/terms.html", "--at", "2021-03")
        self.assertEqual([original, proxied], [terms, terms])
        for line in blocks("server.md", "text")[0].splitlines():
            self.assertIn(line, re.sub(r"127\.0\.0\.1:\d+", USUAL_ADDRESS, timegate))
        self.assertIn("/terms.html", found)
        self.assertIn("<simarc-banner", shown)

    def test_recording(self) -> None:
        self.import_example("archive")
        (self.folder / "policy.toml").write_text(blocks("recording.md", "toml")[0])
        pages = {"/": typed("text/html", "<p>Live"), "/terms.html": typed("text/html", "<p>New")}
        live_web = self.start_origin(pages, "www.example.com")
        shutil.copy(self.folder / "origin-ca.pem", self.folder / "staging-ca.pem")
        self.environment["SSL_CERT_FILE"] = str(self.folder / "origin-ca.pem")
        (shown,) = self.follow("recording.md", live_web)
        self.assertIn("<p>Live", shown)
        merged = ("--archive", "merged")
        self.assertEqual(self.cat("www.example.com", *merged), "<p>Live")
        self.assertEqual(self.cat("www.example.com/terms.html", *merged), "<p>New")
        self.assertEqual(
            self.cat("www.example.com", "--at", "2023", *merged), self.cat("www.example.com")
        )
