"""Run programs in turns, check them, and reduce their times."""

import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

TIMEOUT_SECONDS = 900

Figures = TypeVar("Figures")


class BenchError(Exception):
    """A case whose times would mean nothing."""


@dataclass(frozen=True)
class Process:
    """What a command that succeeded left behind."""

    stdout: str
    stderr: str
    wall_seconds: float
    peak_kib: int

    @property
    def region_seconds(self) -> float:
        line = re.search(r"^seconds (\S+)$", self.stderr, re.MULTILINE)
        if not line or float(line[1]) <= 0:
            raise BenchError("the program printed no usable `seconds` line")
        return float(line[1])


def execute(
    command: Sequence[str], report: bool = True, timeout: float = TIMEOUT_SECONDS
) -> Process:
    environment = {name: value for name, value in os.environ.items() if name != "STENCIL_REPORT"}
    if report:
        environment["STENCIL_REPORT"] = "1"
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=environment)
        watchdog = threading.Timer(timeout, child.kill)
        watchdog.start()
        try:
            # Only wait4 gives the peak memory of one child.
            _, status, usage = os.wait4(child.pid, 0)
        finally:
            watchdog.cancel()
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        process = Process(stdout.read(), stderr.read(), seconds, usage.ru_maxrss)
    if child.returncode != 0:
        raise BenchError(f"status {child.returncode} from {shlex.join(command)}\n{process.stderr}")
    return process


def take_turns(
    programs: Mapping[str, Sequence[str]], size: Sequence[int], rounds: int, report: bool = True
) -> dict[str, list[Process]]:
    """Alternate between the programs, so that a slow spell of the machine hits them alike."""
    runs: dict[str, list[Process]] = {name: [] for name in programs}
    for _ in range(rounds):
        for name, command in programs.items():
            runs[name].append(execute([*command, *map(str, size)], report))
    return runs


def check_output(run: Process, plain: Process) -> None:
    if run.stdout != plain.stdout:
        raise BenchError("the output differs from the plain build's")


def ran_as_written(run: Process) -> bool:
    """Whether the report shows any loop that generated code did not run."""
    regions = re.findall(r"^stencil: .* runs=(\d+) fallbacks=(\d+)", run.stderr, re.MULTILINE)
    return not regions or any(int(runs) == 0 or int(fallbacks) > 0 for runs, fallbacks in regions)


def check_run(run: Process, plain: Process) -> None:
    """Raise unless generated code did all the work, and got the plain build's results."""
    check_output(run, plain)
    if ran_as_written(run):
        raise BenchError(f"loops ran as written\n{run.stderr}")


def median_seconds(runs: Sequence[Process]) -> float:
    return statistics.median(run.region_seconds for run in runs)


def median_speedup(plain: Sequence[Process], runs: Sequence[Process]) -> float:
    pairs = zip(plain, runs, strict=True)
    return statistics.median(old.region_seconds / new.region_seconds for old, new in pairs)


def report_failure(name: str, error: BenchError) -> None:
    print(f"{name}: FAILED: {str(error).rstrip()}", file=sys.stderr, flush=True)


def measure_each(cases: Iterable[str], measure: Callable[[str], Figures]) -> dict[str, Figures]:
    """A case that fails is reported and left out; the rest go on."""
    results = {}
    for case in cases:
        try:
            results[case] = measure(case)
        except BenchError as error:
            report_failure(case, error)
    return results
