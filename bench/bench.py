"""Time the examples with and without the plugin, at the `large:` size in their headers."""

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
TUNED = ["-O3", "-march=native", "-fopenmp", "-ffp-contract=off"]
EVERYDAY = ["-O2", "-ffp-contract=off"]
TIMEOUT_SECONDS = 900
DISABLED = ["time-tile", "kcache", "fuse-domain,fuse-access", "fuse", "fuse,kcache,time-tile"]

COLUMNS = [
    "case",
    "plain s",
    "plugin s",
    "speed-up",
    "-O2 s",
    "-O2 speed-up",
    "memory",
    "compile +s",
]
LEGEND = f"""
plain, plugin  median seconds under {" ".join(TUNED)}
-O2            the plugin build under {" ".join(EVERYDAY)}, against the same plain build
speed-up       median of the rounds' ratios
memory         peak resident size, plugin over plain
compile        seconds that the plugin adds to one compilation"""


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


@dataclass(frozen=True)
class Result:
    plain_seconds: float
    tuned_seconds: float
    tuned_speedup: float
    everyday_seconds: float
    everyday_speedup: float
    memory_ratio: float
    added_compile_seconds: float


def execute(command: Sequence[str]) -> Process:
    environment = os.environ | {"STENCIL_REPORT": "1"}
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=environment)
        watchdog = threading.Timer(TIMEOUT_SECONDS, child.kill)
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


def large_size(source: Path) -> list[str]:
    size = re.search(r"large:((?: +\d+)+)", source.read_text())
    if not size:
        raise BenchError("its header has no `large:` size")
    return size[1].split()


def check_run(run: Process, plain: Process) -> None:
    """Raise unless generated code did all the work, and got the plain build's results."""
    if run.stdout != plain.stdout:
        raise BenchError("the output differs from the plain build's")
    regions = re.findall(r"^stencil: .* runs=(\d+) fallbacks=(\d+)", run.stderr, re.MULTILINE)
    if not regions or any(int(runs) == 0 or int(fallbacks) > 0 for runs, fallbacks in regions):
        raise BenchError(f"loops ran as written\n{run.stderr}")


def median_seconds(runs: Sequence[Process]) -> float:
    return statistics.median(run.region_seconds for run in runs)


def median_speedup(plain: Sequence[Process], runs: Sequence[Process]) -> float:
    pairs = zip(plain, runs, strict=True)
    return statistics.median(old.region_seconds / new.region_seconds for old, new in pairs)


def plugin_flags(build: Path) -> list[str]:
    return [f"-fplugin={build}/stencil.so", f"-L{build}", f"-Wl,-rpath,{build}", "-lstencil"]


def measure_passes(source: Path, cc: Sequence[str], build: Path, rounds: int) -> list[float]:
    """The speed-up with all passes, and then without each of DISABLED."""
    plugin = TUNED + plugin_flags(build)
    variants = [TUNED, plugin, *([*plugin, f"-fplugin-arg-stencil-disable={p}"] for p in DISABLED)]
    programs = [str(build / "bench" / f"{source.stem}-{n}") for n in range(len(variants))]
    for flags, program in zip(variants, programs, strict=True):
        execute([*cc, str(source), *flags, "-lm", "-o", program])
    turns = [[execute([name, *large_size(source)]) for name in programs] for _ in range(rounds)]
    for turn in turns:
        for run in turn[1:]:
            check_run(run, turn[0])
    plain, *others = zip(*turns, strict=True)
    return [median_speedup(plain, runs) for runs in others]


def print_passes(cases: Sequence[str], cc: Sequence[str], build: Path, rounds: int) -> None:
    titles = ["all passes", *(f"no {passes}" for passes in DISABLED)]
    print("case".ljust(10), *titles, sep="   ")
    for case in cases:
        speedups = measure_passes(EXAMPLES / f"{case}.c", cc, build, rounds)
        cells = (f"{x:.2f}x".rjust(len(t)) for x, t in zip(speedups, titles, strict=True))
        print(case.ljust(10), *cells, sep="   ", flush=True)


def measure(source: Path, cc: Sequence[str], build: Path, rounds: int) -> Result:
    size = large_size(source)
    plugin = plugin_flags(build)
    variants = {"plain": TUNED, "tuned": TUNED + plugin, "everyday": EVERYDAY + plugin}
    programs = {name: str(build / "bench" / f"{source.stem}-{name}") for name in variants}
    compile_seconds = {
        name: execute([*cc, str(source), *flags, "-lm", "-o", programs[name]]).wall_seconds
        for name, flags in variants.items()
    }

    # The builds take turns, so that a slow spell of the machine hits them alike.
    plain, tuned, everyday = [], [], []
    for _ in range(rounds):
        plain.append(execute([programs["plain"], *size]))
        tuned.append(execute([programs["tuned"], *size]))
        everyday.append(execute([programs["everyday"], *size]))
        check_run(tuned[-1], plain[-1])
        check_run(everyday[-1], plain[-1])

    return Result(
        plain_seconds=median_seconds(plain),
        tuned_seconds=median_seconds(tuned),
        tuned_speedup=median_speedup(plain, tuned),
        everyday_seconds=median_seconds(everyday),
        everyday_speedup=median_speedup(plain, everyday),
        memory_ratio=max(run.peak_kib for run in tuned) / max(run.peak_kib for run in plain),
        added_compile_seconds=compile_seconds["tuned"] - compile_seconds["plain"],
    )


def print_row(name: str, *cells: str) -> None:
    padded = (cell.rjust(len(title) + 3) for cell, title in zip(cells, COLUMNS[1:], strict=False))
    print(name.ljust(14), *padded, sep="", flush=True)


def print_result(name: str, result: Result) -> None:
    print_row(
        name,
        f"{result.plain_seconds:.3f}",
        f"{result.tuned_seconds:.3f}",
        f"{result.tuned_speedup:.2f}x",
        f"{result.everyday_seconds:.3f}",
        f"{result.everyday_speedup:.2f}x",
        f"{result.memory_ratio:.2f}x",
        f"{result.added_compile_seconds:.2f}",
    )


def print_means(results: Sequence[Result]) -> None:
    tuned = statistics.geometric_mean(result.tuned_speedup for result in results)
    everyday = statistics.geometric_mean(result.everyday_speedup for result in results)
    print_row("geometric mean", "", "", f"{tuned:.2f}x", "", f"{everyday:.2f}x")


def parse_arguments() -> argparse.Namespace:
    known = sorted(source.stem for source in EXAMPLES.glob("*.c"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=known, help="default: every example")
    parser.add_argument("--cc", default="gcc", help="the compiler that the plugin was built for")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where stencil.so is")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each build (default: 3)")
    parser.add_argument("--passes", action="store_true", help="show what each pass contributes")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    for case in arguments.cases:
        if case not in known:
            parser.error(f"no example is called {case}; there are {', '.join(known)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    (build / "bench").mkdir(parents=True, exist_ok=True)

    if arguments.passes:
        print_passes(arguments.cases, shlex.split(arguments.cc), build, arguments.rounds)
        return 0

    results = []
    print_row(*COLUMNS)
    for case in arguments.cases:
        source = EXAMPLES / f"{case}.c"
        try:
            results.append(measure(source, shlex.split(arguments.cc), build, arguments.rounds))
        except BenchError as error:
            print(f"{case}: FAILED: {str(error).rstrip()}", file=sys.stderr, flush=True)
        else:
            print_result(case, results[-1])

    # A mean without the cases that failed would flatter.
    complete = len(results) == len(arguments.cases)
    if complete:
        print_means(results)
    print(LEGEND)
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
