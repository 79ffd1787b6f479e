"""A site with a sign-in, careless with secrets in the ways that real ones are."""

import html
import http.server
import json
from urllib.parse import parse_qs

PASSWORD = "Kor&rekt Pferd<7"
SLIP = "Kor&rekt Pferd<8"
COOKIE = "c00kie5f1d9a7be3c24e60"
TOKEN = "eyJhbGciOiJIUzI1NiJ9.eyJ1IjoiYWRhIn0.c2lnbmF0dXJlLW9mLWFkYQ"
HEADER_TOKEN = "hdr8d31c0aa77e94b52"

# The form's script signs in to the site's interface too, under other names.
SIGN_IN = """<h1>Sign in</h1>{problem}<form method=post action=/entry>
<label>Name <input name=benutzer value=ada></label>
<label>Word <input name=kennwort type=password value="{refill}"></label><button>Enter</button></form>
<script>document.forms[0].onsubmit = async (event) => {{
  event.preventDefault();
  const body = JSON.stringify({{ wer: "ada", was: event.target.kennwort.value }});
  await fetch("/api/start", {{ method: "POST", body, headers: {{ "Content-Type": "application/json" }} }});
  event.target.submit();
}}</script>"""
MENU = """<link rel=stylesheet href=/site.css><a href=/>Start</a> <a href=/report#costs>Report</a>
<a href=/leave>Sign out</a><form method=post action=/find><input name=q><button>Find</button></form>"""
REPORT = """<h1>Report</h1><p id=costs>Costs: <output></output></p>
<button onclick="history.pushState(null, '', '/minutes#votes')">Go on</button>
<script>fetch("/api/costs").then((answer) => answer.json())
  .then(({ total }) => { document.querySelector("output").textContent = total; });</script>"""
PRIVATE = {
    "/": ("text/html", f"{MENU}<h1>Welcome</h1>"),
    "/report": ("text/html", MENU + REPORT),
    "/minutes": ("text/html", f"{MENU}<h1>Minutes</h1><p id=votes>Carried."),
    "/site.css": ("text/css", "h1 { color: rgb(0, 90, 0) }"),
    "/api/costs": ("application/json", '{"total": 412}'),
}


class Intranet(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    #: The body of each request that held a password.
    sign_ins: list[bytes]

    def answer(self, status: int, body: str = "", kind: str = "text/html", **more: str) -> None:
        content = (f"<!doctype html>{body}" if kind == "text/html" else body).encode()
        fields = {"Content_Type": kind, "Content_Length": str(len(content)), **more}
        self.send_response_only(status)
        for name, value in {**fields, "Cache_Control": "no-store"}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self) -> None:
        if self.path == "/entry":
            self.answer(200, SIGN_IN.format(problem="", refill=""))
        elif self.path == "/leave":
            self.answer(302, Location="/", Set_Cookie="id=; Max-Age=0")
        elif self.path not in PRIVATE:
            self.answer(404)
        elif COOKIE in self.headers.get("Cookie", ""):
            kind, body = PRIVATE[self.path]
            self.answer(200, body, kind, X_Auth_Token=HEADER_TOKEN)
        else:
            self.answer(302, Location="/entry")

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        form = {name: values[0] for name, values in parse_qs(body.decode("latin-1")).items()}
        if self.path == "/find":
            self.answer(200, f"{MENU}<h1>Results for {html.escape(form['q'])}</h1>")
            return
        # The browser calls its maker too.
        if self.path not in ("/entry", "/api/start"):
            self.answer(404)
            return
        self.sign_ins.append(body)
        if self.path == "/api/start":
            is_right = json.loads(body)["was"] == PASSWORD
            self.answer(200, json.dumps({"ticket": TOKEN} if is_right else {}), "application/json")
        elif form["kennwort"] == PASSWORD:
            self.answer(303, Location="/", Set_Cookie=f"id={COOKIE}; HttpOnly")
        else:
            refill = html.escape(form["kennwort"])
            self.answer(200, SIGN_IN.format(problem="<p role=alert>Wrong word", refill=refill))
