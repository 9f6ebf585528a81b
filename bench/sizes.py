"""Look for sizes at which the plugin slows an example down: small, thin, or a power of two."""

import math
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from builds import Builder, common_parser, prepare
from cases import EQUAL_AXES, EXAMPLES, Size, cases_in, count_axes, count_cells, spell
from runs import (
    BenchError,
    Process,
    check_output,
    execute,
    measure_each,
    median_seconds,
    median_speedup,
    ran_as_written,
    report_failure,
    take_turns,
)
from table import Table, times

FLOOR = 0.95
RUN_SECONDS = 0.1
FIRST_TRY_UPDATES = 10_000_000
MOST_ROUNDS_FACTOR = 10

# Both go by the number of axes.
SIDES = {2: [16, 24, 32, 64, 100, 128, 256, 512, 1000, 1024, 2048], 3: [16, 32, 50, 64, 128, 256]}
THIN: dict[int, list[Size]] = {
    2: [(16, 1024), (1024, 16), (16, 65536), (65536, 16)],
    3: [(16, 16, 2048), (16, 2048, 16), (2048, 16, 16), (16, 256, 256), (256, 256, 16)],
}
# Long runs of tiny steps, which are taken as they stand.
FIXED: dict[str, list[Size]] = {
    "jacobi2d": [(48, 100000)],
    "heat3d": [(24, 24, 24, 30000)],
    "hdiff": [(16, 16, 2, 50000)],
    "life": [(64, 64, 10000)],
}

COLUMNS = ["case and arguments", "plain ms", "plugin ms", "speed-up", "lowest", "highest"]
LEGEND = f"""
arguments        the sides, and steps enough for about {RUN_SECONDS} s of the plain build
speed-up         median of the rounds' ratios; a run that ends early gets more rounds
lowest, highest  of those ratios"""


@dataclass(frozen=True)
class Point:
    name: str
    speedup: float


def grids(case: str) -> list[Size]:
    axes = count_axes(case)
    if case in EQUAL_AXES:
        return [(side,) for side in SIDES[axes]]
    return [(side,) * axes for side in SIDES[axes]] + THIN[axes]


def choose_steps(case: str, plain: Sequence[str], sides: Size) -> int:
    """Steps that take about RUN_SECONDS, or more than it takes the case to converge."""
    steps = math.ceil(FIRST_TRY_UPDATES / count_cells(case, sides))
    run = execute([*plain, *map(str, (*sides, steps))])
    while run.region_seconds < RUN_SECONDS / 4:
        longer = execute([*plain, *map(str, (*sides, 4 * steps))])
        if longer.stdout == run.stdout and longer.region_seconds < 2 * run.region_seconds:
            return steps
        steps, run = 4 * steps, longer
    return math.ceil(steps * RUN_SECONDS / run.region_seconds)


def fallback_note(reported: Process) -> str:
    if not ran_as_written(reported):
        return ""
    reason = re.search(r'reason="([^"]*)"', reported.stderr)
    return f"fell back: {reason[1]}" if reason else "fell back"


def measure(
    table: Table, name: str, commands: dict[str, list[str]], size: Size, rounds: int
) -> Point:
    """The report has a cost of its own, so it comes from a run that is not counted."""
    reported = execute([*commands["tuned"], *map(str, size)])
    plain, tuned = take_turns(commands, size, rounds, report=False).values()
    factor = min(int(RUN_SECONDS / median_seconds(plain)), MOST_ROUNDS_FACTOR)
    more_plain, more_tuned = take_turns(commands, size, rounds * (factor - 1), False).values()
    plain, tuned = plain + more_plain, tuned + more_tuned
    for run in [reported, *tuned]:
        check_output(run, plain[0])

    speedup = median_speedup(plain, tuned)
    ratios = [a.region_seconds / b.region_seconds for a, b in zip(plain, tuned, strict=True)]
    notes = ["SLOWER" if speedup < FLOOR else "", fallback_note(reported)]
    table.row(
        name,
        *(f"{1000 * median_seconds(runs):.2f}" for runs in (plain, tuned)),
        *map(times, (speedup, min(ratios), max(ratios))),
        note="; ".join(filter(None, notes)),
    )
    return Point(name, speedup)


def sweep(table: Table, case: str, builder: Builder, rounds: int) -> list[Point | None]:
    """None stands for a size that failed."""
    source = EXAMPLES / f"{case}.c"
    commands = {"plain": builder.plain(source).command, "tuned": builder.tuned(source).command}
    scaled = [(*sides, choose_steps(case, commands["plain"], sides)) for sides in grids(case)]
    points: list[Point | None] = []
    for size in FIXED.get(case, []) + scaled:
        name = f"{case} {spell(size)}"
        try:
            points.append(measure(table, name, commands, size, rounds))
        except BenchError as error:
            report_failure(name, error)
            points.append(None)
    return points


def print_worst(sweeps: Sequence[Sequence[Point]]) -> None:
    print()
    table = Table(["worst size of each case", "speed-up", f"below {FLOOR}x"], name_width=30)
    worst = [(min(points, key=lambda point: point.speedup), points) for points in sweeps if points]
    for point, points in sorted(worst, key=lambda pair: pair[0].speedup):
        slower = sum(other.speedup < FLOOR for other in points)
        table.row(point.name, times(point.speedup), f"{slower} of {len(points)}")


def main() -> int:
    parser = common_parser(__doc__)
    arguments = parser.parse_args()
    builder, cases = prepare(parser, arguments, cases_in(EXAMPLES))
    # Whether to use generated code at all is among the choices under test.
    os.environ.pop("STENCIL_TARGET", None)
    table = Table(COLUMNS, name_width=30)
    sweeps = measure_each(cases, lambda case: sweep(table, case, builder, arguments.rounds))
    print_worst([[point for point in points if point] for points in sweeps.values()])
    print(LEGEND)
    return 0 if len(sweeps) == len(cases) and all(map(all, sweeps.values())) else 1


if __name__ == "__main__":
    sys.exit(main())
