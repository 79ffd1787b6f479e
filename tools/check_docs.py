"""Run the examples in pages of the manual, compare their output, and follow the pages' links.

The commands of a page run in order in one shell, in a new folder whose crawls/ holds the example.

  ```sh                 Commands that must succeed.
  ```console            Commands after "$ ", each followed by all that it prints. "…" stands for
                        any text in a line or, alone, for any lines. A SHA-256 stands for any other,
                        since seals differ between releases. A command must fail if it is shown
                        printing "simarc: error:", and must succeed otherwise.
  <!-- run: COMMAND --> Stands in for what the text has the reader do, such as running a crawler.

Other blocks are not run. Exit status 1 when anything is wrong.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "testdata" / "example"
BLOCK = re.compile(r"^```(?P<kind>\w*)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
EXAMPLES = re.compile(rf"{BLOCK.pattern}|^<!-- run: (?P<hidden>.*?) -->$", BLOCK.flags)
LINK = re.compile(r"\]\((?P<file>[^):#]*)(?:#(?P<anchor>[^)]*))?\)")
ELLIPSIS = "…"
SHA256 = "[0-9a-f]{64}"


@dataclass(frozen=True)
class Step:
    commands: str
    shown_output: str | None = None

    def script(self, output: Path) -> str:
        group = f"{{\n{self.commands}\n}} > '{output}' 2>&1"
        if "simarc: error:" in (self.shown_output or ""):
            return f"if {group}; then exit 1; fi"
        return group


def steps_of(text: str) -> Iterator[Step]:
    for example in EXAMPLES.finditer(text):
        if example["hidden"]:
            yield Step(example["hidden"])
        elif example["kind"] == "sh":
            yield Step(example["body"])
        elif example["kind"] == "console":
            before, *entries = re.split(r"^\$ ", example["body"], flags=re.MULTILINE)
            if before:
                raise ValueError(f"a console block starts with no command: {before}")
            for entry in entries:
                command, _, shown = entry.partition("\n")
                yield Step(command, shown)


def is_shown_by(output: str, shown: str) -> bool:
    pattern = "".join(
        r"(?:.*\n)*" if line.strip() == ELLIPSIS else re.escape(line).replace(ELLIPSIS, ".*") + "\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(re.sub(SHA256, SHA256, pattern), output) is not None


def faults_of_examples(page: Path, simarc: Path, work: Path) -> Iterator[str]:
    home = work / "home"
    shutil.copytree(EXAMPLE, home / "crawls")
    steps = {work / str(number): step for number, step in enumerate(steps_of(page.read_text()))}
    script = "\n".join(step.script(output) for output, step in steps.items())
    environment = os.environ | {"HOME": str(home), "PATH": f"{simarc.parent}:{os.environ['PATH']}"}
    environment.pop("SIMARC_ARCHIVE", None)
    shell = subprocess.run(
        ["bash", "-eu", "-o", "pipefail", "-c", script], cwd=home, env=environment, check=False
    )
    ran = [
        (step, output.read_text(errors="replace"))
        for output, step in steps.items()
        if output.exists()
    ]
    for step, output in ran:
        if step.shown_output is not None and not is_shown_by(output, step.shown_output):
            yield f"`{step.commands}` is shown printing\n{step.shown_output}but prints\n{output}"
    if shell.returncode != 0:
        last = "".join(f"\n{step.commands}\n{output}" for step, output in ran[-1:])
        yield f"an example ended with the wrong exit status{last}"


def anchors_of(page: Path) -> set[str]:
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def faults_of_links(page: Path) -> Iterator[str]:
    for link in LINK.finditer(BLOCK.sub("", page.read_text())):
        target = page.parent / (link["file"] or page.name)
        if not target.exists():
            yield f"links to the missing {link['file']}"
        elif link["anchor"] and link["anchor"] not in anchors_of(target):
            yield f"links to the missing heading {link['file']}#{link['anchor']}"


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="check-docs", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--simarc", type=Path, required=True, help="the program, named simarc")
    parser.add_argument("pages", type=Path, nargs="+", metavar="PAGE")
    arguments = parser.parse_args()
    simarc = arguments.simarc.absolute()

    status = 0
    for page in arguments.pages:
        with tempfile.TemporaryDirectory() as work:
            for fault in (*faults_of_examples(page, simarc, Path(work)), *faults_of_links(page)):
                print(f"{page}: {fault}")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
