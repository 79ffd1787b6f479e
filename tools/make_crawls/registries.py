"""Each `fetch_` function unpacks one version of a site under `work`, and returns its tree."""

from collections.abc import Callable
from pathlib import Path

from .programs import Failure, Unavailable, run, say
from .sites import Site


def fetch_debian(site: Site, version: str, work: Path) -> Path:
    wanted = [f"{site.package}={version}", *site.companions]
    run(["apt-get", "download", *wanted], work, error=Unavailable)
    for archive in sorted(work.glob("*.deb")):
        run(["dpkg-deb", "--extract", archive.name, "tree"], work)
    return work / "tree"


def fetch_npm(site: Site, version: str, work: Path) -> Path:
    wanted = f"{site.package}@{version}"
    run(["npm", "pack", "--loglevel=error", wanted], work, error=Unavailable)
    (work / "tree").mkdir()
    archive = next(work.glob("*.tgz"))
    run(["tar", "-xzf", archive.name, "-C", "tree", "--strip-components=1"], work)
    return work / "tree"


def fetch_conda_forge(site: Site, version: str, work: Path) -> Path:
    command = [
        *("micromamba", "create", "--yes", "--quiet", "--download-only", "--no-deps"),
        *("--root-prefix", str(work / "mamba"), "--name", "site"),
        *("--override-channels", "--channel", "conda-forge", "--platform", "linux-64"),
        f"{site.package}=={version}",
    ]
    run(command, work, env={"CONDA_PKGS_DIRS": str(work / "pkgs")}, error=Unavailable)
    found = (work / "pkgs").rglob(f"{site.package}-{version}-*")
    return next(path for path in found if path.is_dir())


REGISTRIES: dict[str, Callable[[Site, str, Path], Path]] = {
    "debian": fetch_debian,
    "npm": fetch_npm,
    "conda-forge": fetch_conda_forge,
}


def choose_versions(site: Site) -> list[str]:
    """Return a package version for each crawl date: the pinned ones if possible.

    Debian drops a version as soon as it is superseded, so there the versions
    now on offer stand in, provided that there are enough of them.
    """
    pinned = list(site.versions.values())
    if site.registry != "debian":
        return pinned
    rows = run(["apt-cache", "madison", site.package]).splitlines()
    offered = list(dict.fromkeys(row.split("|")[1].strip() for row in rows))
    if not offered:
        raise Failure(f"apt does not know {site.package}; try `apt-get update`")
    gone = [version for version in pinned if version not in offered]
    if not gone or len(offered) < len(pinned):
        return pinned
    chosen = offered[: len(pinned)][::-1]
    say(
        f"WARNING: {site.package} {', '.join(gone)} has left the registry; using "
        f"{', '.join(chosen)}, so figures will differ from the pinned corpus's"
    )
    return chosen
