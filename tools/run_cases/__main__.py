"""Run browser cases against simarc, or against the sites the cases describe.

    run-cases --simarc PATH FILE.json...   import, then open from file://
    run-cases --live FILE.json...          check the cases themselves
    run-cases --simarc PATH --build DIR FILE.json...
                                           only import, for another browser to open

The case format is described in tests/cases/README.md. Needs Chromium and the Python
package `playwright`. No request ever leaves the browser.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path

from .archive import build_all
from .browser import run
from .cases import load_cases


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise argparse.ArgumentTypeError(f"{name} is not an executable program")
    return os.path.abspath(path)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="run-cases", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--simarc", type=program, metavar="PATH", help="the simarc binary to test")
    mode.add_argument("--live", action="store_true", help="serve each case's own responses")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="TEXT",
        help="run ids that contain TEXT; may be repeated",
    )
    parser.add_argument("--build", type=Path, metavar="DIR", help="keep archives and cases.json")
    parser.add_argument("--chromium", type=program, default="chromium", metavar="PATH")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.json")
    args = parser.parse_args()

    cases = load_cases(args.files)
    for text in args.only:
        if not any(text in case.id for case in cases):
            sys.exit(f"no case has {text!r} in its id")
    if args.only:
        wanted = [case for case in cases if any(text in case.id for text in args.only)]
        if others := [case.id for case in cases if case not in wanted]:
            print(f"not run: the cases that were not asked for: {', '.join(others)}")
        cases = wanted
    if args.live and (skipped := [case.id for case in cases if not case.live]):
        print(f'not run: the cases with "live": false: {", ".join(skipped)}')
        cases = [case for case in cases if case.live]
    if not cases:
        sys.exit("no cases to run")

    if args.build:
        build_all(args.simarc or sys.exit("--build needs --simarc"), cases, args.build.resolve())
        return 0
    passed = run(cases, args.chromium, args.simarc)
    print(f"passed {passed}/{len(cases)}")
    return 0 if passed == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
