"""Runs commands that the manual shows, as they stand on its pages."""

import os
import re
import subprocess
from pathlib import Path

PROJECT = Path(__file__).parents[2]
SIMARC = os.path.abspath(os.environ["SIMARC"])


def blocks(page: str, *languages: str) -> list[str]:
    text = (PROJECT / "docs" / page).read_text()
    found = re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no such block"
    return found


def shell(commands: str, folder: Path) -> subprocess.CompletedProcess[str]:
    script = f'simarc() {{ "$0" "$@"; }}\n{commands}'
    command = ["bash", "-e", "-c", script, SIMARC]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def succeed(commands: str, folder: Path) -> str:
    done = shell(commands, folder)
    assert done.returncode == 0, f"{commands}\n{done.stdout}{done.stderr}"
    return done.stdout
