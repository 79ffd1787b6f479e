"""curl and memento-client."""

import gzip
import importlib
from datetime import datetime

from .stage import SIMARC, SITE, Stage, typed

TERMS = f"http://{SITE}/terms"


class Clients(Stage):
    def import_three_months(self) -> None:
        for month in ("01", "02", "03"):
            self.import_crawl(f"2020-{month}-15", {TERMS: typed("text/html", f"Terms {month}")})

    def curl(self, proxy: str, *words: str) -> str:
        own = ("curl", "--disable", "-sS", "--noproxy", "", "--proxy", proxy)
        return self.command(*own, *words).stdout

    def test_memento_client_finds_the_version_and_its_neighbours(self) -> None:
        self.import_three_months()
        address = self.serve()
        client = importlib.import_module("memento_client").MementoClient(
            timegate_uri=f"{address}/timegate/", check_native_timegate=False
        )
        # It asks the original address too, which the proxy then answers from the archive.
        client.session.trust_env = False
        client.session.proxies = {"http": address, "https": address}

        found = client.get_memento_info(TERMS, datetime(2020, 3, 14))["mementos"]
        months = {role: memento["datetime"].month for role, memento in found.items()}
        self.assertEqual(months, {"closest": 2, "first": 1, "prev": 1, "next": 3, "last": 3})
        closest = found["closest"]["uri"][0]
        self.assertEqual(client.session.get(closest).text, "Terms 02")
        self.assertEqual(client.get_original_uri(closest), TERMS)
        self.assertTrue(client.is_timegate(f"{address}/timegate/{TERMS}", session=client.session))

        timemap = client.session.get(f"{address}/timemap/link/{TERMS}").text
        links = client.parse_link_header(timemap)
        mementos = [uri for uri, link in links.items() if "memento" in link["rel"]]
        self.assertEqual(len(mementos), 3)
        for uri in mementos:
            response = client.session.head(uri)
            self.assertTrue(client.is_memento(uri, response=response))
            self.assertEqual([response.headers["Memento-Datetime"]], links[uri]["datetime"])

    def test_curl_reads_the_past_directly_and_over_https(self) -> None:
        self.import_three_months()
        address = self.serve("--ca", "ca", "--at", "2020-02")
        self.assertIn("Terms 01", self.curl("", "-L", f"{address}/web/202001/{TERMS}"))
        self.assertEqual(self.curl("", "-r", "6-", f"{address}/web/2020id_/{TERMS}"), "03")
        secure = ("--cacert", "ca/simarc-ca.pem", f"https://{SITE}/terms")
        self.assertEqual(self.curl(address, *secure), "Terms 02")
        self.stop()
        # The next run signs with the same authority.
        january = "Accept-Datetime: Fri, 31 Jan 2020 00:00:00 GMT"
        self.assertEqual(self.curl(self.serve("--ca", "ca"), "-H", january, *secure), "Terms 01")

    def test_recording_verifies_the_live_certificate(self) -> None:
        packed = {"Content-Type": "text/plain", "Content-Encoding": "gzip"}
        origin = ["--record", *self.start_origin({"/": (packed, gzip.compress(b"Live"))})]
        secure = ("--cacert", "ca/simarc-ca.pem", "--compressed", "-w", " %{http_code}")

        address = self.serve(*origin, "--ca", "ca")
        self.assertRegex(self.curl(address, *secure, f"https://{SITE}/"), r"(?s)certificate.* 502")
        self.stop()
        address = self.serve(*origin, "--ca", "ca", "--cacert", "origin-ca.pem")
        wrong_name = self.curl(address, *secure, "https://other.test/")
        self.assertRegex(wrong_name, r"(?s)certificate.* 502")
        self.assertEqual(self.requests, [])

        self.assertEqual(self.curl(address, *secure, f"https://{SITE}/"), "Live 200")
        self.stop()
        self.assertEqual(self.command(SIMARC, "cat", SITE).stdout, "Live")
