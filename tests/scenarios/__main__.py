"""Small histories, each with the answer that simarc must give, checked through the command line.

    run-scenarios --simarc PATH [--keep DIR] [TOPIC-OR-NAME...]

The topics are time, sites, sources, health, edits, amend and proof. A scenario's docstring states
the right behaviour. Some need the crawls of a real CMS, whose folder WORDPRESS names.

The last line is `passed N/M`. Exit status: 0 all passed, 1 one failed, 2 bad usage, 3 none failed
but some lacked their crawls.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from .lab import Lab, NotRun, Wrong
from .topics import amend, edits, health, proof, sites, sources, time

Scenario = Callable[[Lab], None]
#: Every function whose name starts with that of its topic.
SCENARIOS: dict[str, Scenario] = {
    name: function
    for topic in (time, sites, sources, health, edits, amend, proof)
    for name, function in vars(topic).items()
    if name.startswith(topic.__name__.rpartition(".")[2] + "_")
}


def outcome(name: str, simarc: Path, work: Path) -> str:
    folder = work / name
    folder.mkdir(parents=True)
    try:
        SCENARIOS[name](Lab(simarc, folder))
    except NotRun as need:
        print(f"not run: {name}, which needs {need}")
        return "not run"
    except (Wrong, LookupError, StopIteration) as failure:
        print(f"FAIL {name}: {SCENARIOS[name].__doc__}\n  {failure!s}")
        return "failed"
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="run-scenarios",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--simarc", type=Path, required=True)
    parser.add_argument("--keep", type=Path, help="leave each scenario's files in a folder here")
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    for start in arguments.names:
        if not any(name.startswith(start) for name in SCENARIOS):
            parser.error(f"no scenario's name starts with {start!r}")
    chosen = [name for name in SCENARIOS if name.startswith(tuple(arguments.names) or "")]
    if others := Counter(name.partition("_")[0] for name in SCENARIOS if name not in chosen):
        counts = ", ".join(f"{count} of {topic}" for topic, count in others.items())
        print(f"not run: the scenarios that were not asked for: {counts}")
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.keep or Path(scratch)
        outcomes = Counter(outcome(name, arguments.simarc.resolve(), work) for name in chosen)
    print(f"passed {outcomes['passed']}/{len(chosen)}")
    return 1 if outcomes["failed"] else 3 if outcomes["not run"] else 0


if __name__ == "__main__":
    sys.exit(main())
