"""Time the examples on a GPU, against thread-a-cell CUDA and the card's copy bandwidth."""

import argparse
import re
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from runs import BenchError, Process, check_run, execute, median_seconds


@dataclass(frozen=True)
class Case:
    size: tuple[int, ...]
    smoke_size: tuple[int, ...]
    # From a size, the cells that the whole run updates.
    updates: Callable[..., int]
    # What one update must move if each sweep reads its inputs and writes its output once.
    streamed_bytes: int
    goal: float | None


CASES = {
    "jacobi2d": Case((8192, 120), (67, 7), lambda n, t: 2 * t * (n - 2) ** 2, 16, 4.0),
    "heat3d": Case(
        (512, 512, 512, 120),
        (11, 13, 37, 5),
        lambda x, y, z, t: t * (x - 2) * (y - 2) * (z - 2),
        16,
        1.7,
    ),
    "wave3d": Case((512, 120), (15, 4), lambda n, t: t * (n - 8) ** 3, 16, 1.5),
    "hdiff": Case(
        (1024, 1024, 80, 10), (37, 13, 3, 3), lambda i, j, k, t: t * (i - 4) * (j - 4) * k, 24, 2.0
    ),
    "vadv": Case((1024, 1024, 80, 10), (37, 5, 7, 2), lambda i, j, k, t: t * i * j * k, 32, 1.3),
}
# At these sizes a launch takes tens of microseconds, so the host's share shows.
CASES |= {
    f"{name}-{size[0]}": replace(CASES[name], size=size, goal=None)
    for name, size in [
        ("jacobi2d", (2048, 4000)),
        ("heat3d", (128, 128, 128, 8000)),
        ("heat3d", (256, 256, 256, 2000)),
    ]
}
COPY_BYTES = 2 << 30
SMOKE_COPY_BYTES = 1 << 20

KERNEL_COLUMNS = [
    "baseline s",
    "plugin s",
    "speed-up",
    "range of rounds",
    "speed-up goal",
    "baseline G/s",
    "plugin G/s",
    "roofline G/s",
]
PROGRAM_COLUMNS = [
    "baseline region s",
    "plugin region s",
    "baseline whole s",
    "plugin whole s",
    "default region s",
    "ended on",
    "baseline block",
]
LEGEND = """
s          median seconds, with multiply-add off; every run printed the same hashes
baseline   a thread a cell (vadv: a column), a launch a nest (vadv: a call), the best block shape
speed-up   median of the rounds' ratios of kernel time; the goals are for an H100 or H200
G/s        10^9 cell updates a second
roofline   the rate if each sweep moved its inputs and its output once, at the copy bandwidth
region     with the driver's start, compilation and copies; the baseline copies each array
           at most once each way, from pageable memory, and calls NVRTC in every run
whole      the process, with making the data and hashing it
default    one run without STENCIL_TARGET, in which the runtime chooses the device"""
SMOKE_WARNING = "SMOKE TEST: tiny sizes check the results only. These times mean nothing."


@dataclass(frozen=True)
class Result:
    case: Case
    size: tuple[int, ...]
    block: str
    baseline: list[Process]
    plugin: list[Process]
    speedups: list[float]
    unforced: Process


def run_program(program: Path, size: Sequence[int], *settings: str) -> Process:
    if not program.exists():
        raise BenchError(f"there is no {program}; `make bench-gpu-build` makes it")
    return execute(["env", *settings, str(program), *map(str, size)])


def kernel_seconds(run: Process) -> float:
    seconds = sum(float(field) for field in re.findall(r"\bkernel_seconds=(\S+)", run.stderr))
    if seconds <= 0:
        raise BenchError(f"the program printed no usable `kernel_seconds=`\n{run.stderr}")
    return seconds


def check_offloaded(run: Process, baseline: Process) -> None:
    """Raise unless the device did all the work, and got the baseline's results."""
    if set(re.findall(r"^stencil: .*? target=(\S+)", run.stderr, re.MULTILINE)) != {"cuda"}:
        raise BenchError(f"a region did not run on the GPU\n{run.stderr}")
    if run.stdout != baseline.stdout:
        raise BenchError(f"the plugin build printed\n{run.stdout}the baseline\n{baseline.stdout}")
    check_run(run, baseline)


def measure(name: str, programs: Path, rounds: int, smoke: bool) -> Result:
    case = CASES[name]
    size = case.smoke_size if smoke else case.size
    example = name.partition("-")[0]
    by_hand, generated = programs / f"{example}-baseline", programs / f"{example}-plugin"
    block = run_program(by_hand, size, "BASELINE_BLOCK=").stdout.strip()
    # At full size the loops as written take minutes, and the two GPU programs check each other.
    as_written = run_program(generated, size, "STENCIL_TARGET=original") if smoke else None

    # The programs take turns, so that a slow spell of the card hits them alike.
    baseline, plugin, speedups = [], [], []
    for _ in range(rounds):
        baseline.append(run_program(by_hand, size, f"BASELINE_BLOCK={block}"))
        if baseline[-1].stdout != (as_written or baseline[0]).stdout:
            raise BenchError("the baseline's output is wrong")
        plugin.append(run_program(generated, size, "STENCIL_TARGET=cuda"))
        check_offloaded(plugin[-1], baseline[-1])
        speedups.append(kernel_seconds(baseline[-1]) / kernel_seconds(plugin[-1]))
    unforced = run_program(generated, size, "STENCIL_TARGET=")
    check_run(unforced, baseline[0])
    return Result(case, size, block, baseline, plugin, speedups, unforced)


def kernel_cells(result: Result, bandwidth: float, smoke: bool) -> list[str]:
    case = result.case
    seconds = [statistics.median(map(kernel_seconds, r)) for r in (result.baseline, result.plugin)]
    rates = [*(case.updates(*result.size) / s for s in seconds), bandwidth / case.streamed_bytes]
    speedup = statistics.median(result.speedups)
    verdict = "" if smoke or not case.goal else " met" if speedup >= case.goal else " MISSED"
    return [
        *(f"{s:.4f}" for s in seconds),
        f"{speedup:.2f}x",
        f"{min(result.speedups):.2f}-{max(result.speedups):.2f}",
        f"{case.goal}x{verdict}" if case.goal else "",
        *(f"{rate / 1e9:.1f}" for rate in rates),
    ]


def program_cells(result: Result) -> list[str]:
    both = (result.baseline, result.plugin)
    return [
        *(f"{median_seconds(runs):.2f}" for runs in both),
        *(f"{statistics.median(run.wall_seconds for run in runs):.2f}" for runs in both),
        f"{result.unforced.region_seconds:.2f}",
        "GPU" if " target=cuda " in result.unforced.stderr else "CPU",
        result.block,
    ]


def print_row(name: str, cells: Sequence[str], titles: Sequence[str], note: str = "") -> None:
    padded = (cell.rjust(len(title) + 2) for cell, title in zip(cells, titles, strict=True))
    print(name.ljust(13), *padded, note and f"  {note}", sep="", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help="default: all")
    parser.add_argument(
        "--programs",
        type=Path,
        default=Path("build/bench-gpu"),
        help="the folder that `make bench-gpu-build` filled, on this machine or another",
    )
    parser.add_argument("--rounds", type=int, default=3, help="runs of each program (default: 3)")
    parser.add_argument("--smoke", action="store_true", help="tiny sizes, whose times mean nothing")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    for case in arguments.cases:
        if case not in CASES:
            parser.error(f"{case} has no baseline; these have: {', '.join(CASES)}")
    return arguments


def print_failure(name: str, error: BenchError) -> None:
    print(f"{name}: FAILED: {str(error).rstrip()}", file=sys.stderr, flush=True)


def main() -> int:
    arguments = parse_arguments()
    programs, smoke = arguments.programs.resolve(), arguments.smoke
    try:
        copy = run_program(programs / "bandwidth", [SMOKE_COPY_BYTES if smoke else COPY_BYTES])
    except BenchError as error:
        print_failure("bandwidth", error)
        return 1
    card, figure = copy.stdout.splitlines()
    bandwidth = float(figure)
    if smoke:
        print(SMOKE_WARNING)
    print(f"{card}: a copy within the card reads and writes {bandwidth / 1e9:.0f} GB/s\n")

    results = {}
    print_row("kernels", KERNEL_COLUMNS, KERNEL_COLUMNS)
    for name in arguments.cases:
        try:
            results[name] = measure(name, programs, arguments.rounds, smoke)
        except BenchError as error:
            print_failure(name, error)
        else:
            print_row(name, kernel_cells(results[name], bandwidth, smoke), KERNEL_COLUMNS)

    print()
    print_row("programs", PROGRAM_COLUMNS, PROGRAM_COLUMNS, "arguments")
    for name, result in results.items():
        print_row(name, program_cells(result), PROGRAM_COLUMNS, " ".join(map(str, result.size)))
    print(LEGEND)
    if smoke:
        print(f"\n{SMOKE_WARNING}")
    return 0 if results.keys() == set(arguments.cases) else 1


if __name__ == "__main__":
    sys.exit(main())
