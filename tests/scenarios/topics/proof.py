"""Showing that an archive is whole and unaltered."""

from ..lab import Lab, expect


def proof_altered_viewer(lab: Lab) -> None:
    """An archive whose viewer was altered, and so can show anything, does not pass."""
    lab.must("import", *lab.monthly(1, 2))
    with (lab.folder / "archive/a.example/_viewer/sim.js").open("a") as runtime:
        runtime.write("\ndocument.title = 'altered';\n")
    expect(lab.run("verify").returncode, 1, "exit status")
    lab.must("reindex")
    lab.must("verify")


def proof_audit(lab: Lab) -> None:
    """Every capture of a source is accounted for, and a source that was never imported fails."""
    crawls = lab.monthly(1, 2, 3)
    lab.must("import", *crawls[:2])
    lab.must("audit", *crawls[:2])
    expect(len(lab.rows("audit", *crawls[:2])), 6, "rows")
    expect(lab.run("audit", *crawls).returncode, 1, "exit status")
    next((lab.folder / "archive").glob("a.example/.sim/*-originals-1.zip")).unlink()
    expect(lab.run("audit", *crawls[:2]).returncode, 1, "exit status with the bodies gone")


def proof_copy_brings_a_drive_up_to_date(lab: Lab) -> None:
    """A drive gets only what is new, and then equals the archive, seals included."""
    crawls = lab.monthly(1, 2)
    lab.must("import", crawls[0])
    lab.must("copy", "--to", "usb")
    stored = next((lab.folder / "usb").glob("a.example/1*/terms*"))
    written = stored.stat().st_ctime_ns
    lab.must("import", crawls[1])
    lab.must("copy", "--to", "usb")
    expect(stored.stat().st_ctime_ns, written, "January's file is not written again")
    expect(lab.rows("list", "--archive", "usb"), lab.rows("list"), "snapshots")
    lab.must("verify", "--archive", "usb")
    expect(lab.rows("verify", "--archive", "usb"), [], "findings")
