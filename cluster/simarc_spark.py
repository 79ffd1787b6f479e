"""Imports crawls into a SIM archive on a Spark cluster.

The executors scan the sources, the driver plans, the executors import the plan's units, and the
driver writes the archive's root. simarc does all the work and Spark all the scheduling. Every
step is safe to repeat, so the cure for any failure is to remove its cause and run the job again.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pyspark import SparkConf, SparkContext, TaskContext

SPARK_DEFAULT_ATTEMPTS = "4"


@dataclass(frozen=True)
class Simarc:
    """The program and its folders, by paths that hold on every machine."""

    program: Path
    archive: Path
    plan: Path
    options: Sequence[str]
    audits: bool = False

    def command(self, name: str, *arguments: str) -> list[str]:
        return [str(self.program), name, f"--archive={self.archive}", *arguments]

    def planning(self, *arguments: str) -> list[str]:
        return self.command("plan", f"--plan={self.plan}", *self.options, *arguments)

    def auditing(self, unit: str) -> list[str]:
        return self.command("audit", f"--to={self.plan / 'audits' / Path(unit).stem}", unit)

    def report_on(self, subject: str) -> Path:
        return self.plan / "reports" / f"{subject}.txt"


@dataclass(frozen=True)
class Task:
    """One run of simarc on an executor."""

    subject: str
    command: Sequence[str]
    report: Path | None = None

    def run(self, attempts: int) -> str | None:
        """Returns what went wrong, if anything did.

        An exception makes Spark try again, but on the last attempt it would end the whole job.
        So it is raised only when simarc was killed and there is an attempt left.
        """
        context = TaskContext.get()
        assert context is not None
        command = [*self.command, f"--jobs={context.cpus()}"]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
        if self.report is not None:
            self.report.parent.mkdir(exist_ok=True)
            with self.report.open("a", encoding="utf-8") as report:
                report.write(ended.stdout + ended.stderr)
        if ended.returncode == 0:
            return None
        if ended.returncode > 0:
            return f"{self.subject} failed: {ended.stderr.strip()}"
        failure = f"{self.subject} failed: simarc was killed by signal {-ended.returncode}"
        if context.attemptNumber() + 1 < attempts:
            raise RuntimeError(failure)
        return failure


def attempts_allowed(spark: SparkContext) -> int:
    """How often Spark tries a task. A `local` master ignores the setting."""
    local = re.fullmatch(r"local(?:\[[^,]+(?:, *(\d+))?\])?", spark.master or "")
    if local:
        return int(local[1] or 1)
    return int(spark.getConf().get("spark.task.maxFailures", SPARK_DEFAULT_ATTEMPTS))


def run_on_executors(spark: SparkContext, stage: str, tasks: Sequence[Task]) -> int:
    """Runs the tasks, which Spark starts in this order. Reports and counts those that fail."""
    if not tasks:
        return 0
    spark.setJobDescription(stage)
    attempts = attempts_allowed(spark)
    outcomes = spark.parallelize(tasks, len(tasks)).map(lambda task: task.run(attempts))
    failures = [failure for failure in outcomes.collect() if failure]
    for failure in failures:
        print(failure, file=sys.stderr)
    print(f"{stage}: {len(tasks) - len(failures)} of {len(tasks)}", flush=True)
    return len(failures)


def run_on_driver(command: Sequence[str], key: str) -> tuple[list[str], int]:
    """One field of each row that simarc prints, and its exit status. It tells its own errors."""
    ended = subprocess.run([*command, "--json"], stdout=subprocess.PIPE, check=False)
    return [json.loads(row)[key] for row in ended.stdout.splitlines()], ended.returncode


def migrate(spark: SparkContext, simarc: Simarc, sources: Sequence[str]) -> bool:
    """Whether everything in the sources is now in the archive."""
    files, status = run_on_driver(simarc.planning("--unscanned", *sources), "source")
    if status != 0:
        return False
    scans = [Task(file, simarc.planning("--scan-only", file)) for file in files]
    # The planner reads whatever has no scan, so a failure here costs only time.
    run_on_executors(spark, "files scanned", scans)

    # A plan that refuses a crawl still has units for the other sites.
    units, status = run_on_driver(simarc.planning(*sources), "unit")
    imports = [
        Task(site, simarc.command("import", "--skip-root", unit), simarc.report_on(site))
        for unit in units
        for site in [Path(unit).stem]
    ]
    try:
        failures = run_on_executors(spark, "units imported", imports)
    finally:
        # Even if Spark gives up, the sites that are done can be read.
        if simarc.archive.exists():
            status |= subprocess.call(simarc.command("reindex", "--root"))
    if simarc.audits:
        audits = [Task(f"the audit of {Path(unit).stem}", simarc.auditing(unit)) for unit in units]
        failures += run_on_executors(spark, "units audited", audits)
    return status == 0 and failures == 0


def parse(arguments: Sequence[str]) -> tuple[Simarc, list[str]]:
    """simarc as the arguments set it up, and the sources."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = arguments[end + 1 :]
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Options of `simarc plan` go last, after --, as in: crawls -- --no-search",
    )
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE")
    parser.add_argument("--archive", required=True, type=Path, metavar="DIR")
    parser.add_argument("--plan", type=Path, metavar="DIR", help="default: ARCHIVE.plan")
    parser.add_argument("--simarc", default="simarc", metavar="FILE", help="default: from PATH")
    parser.add_argument("--audit", action="store_true", help="audit each unit after the import")
    given = parser.parse_args(arguments[:end])

    program = shutil.which(given.simarc)
    if program is None:
        parser.error(f"there is no program {given.simarc}. Name it with --simarc")
    if any(re.match(r"--jobs|-j", option) for option in options):
        parser.error("a task uses as many threads as spark.task.cpus says. Leave out --jobs")
    archive = given.archive.absolute()
    plan = given.plan.absolute() if given.plan else Path(f"{archive}.plan")
    sources = [str(source.absolute()) for source in given.sources]
    return Simarc(Path(program).absolute(), archive, plan, options, given.audit), sources


def main() -> int:
    simarc, sources = parse(sys.argv[1:])
    with SparkContext(conf=SparkConf().setAppName("simarc")) as spark:
        return 0 if migrate(spark, simarc, sources) else 1


if __name__ == "__main__":
    sys.exit(main())
