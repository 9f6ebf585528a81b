"""Check that time for each cell and peak memory stay level on many times the usual cells."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from builds import Builder, common_parser, prepare
from cases import EXAMPLES, Size, cases_in, count_axes, count_cells, large_size, spell
from runs import BenchError, Process, check_run, execute, measure_each, median_seconds
from table import Table, times

MEMORY_CEILING = 1.15
# Of the free memory, for the plain build; the plugin build may need more.
USABLE_SHARE = 0.7

COLUMNS = [
    "case and arguments",
    "cells",
    "usual ns",
    "grown ns",
    "growth",
    "speed-up",
    "plain GB",
    "memory",
]
LEGEND = f"""
cells         over those of the `large:` size; fewer than asked for where memory is short
usual, grown  the plugin build's median time for a cell and a step, at the two sizes
growth        grown over usual
speed-up      at the grown size, over a single run of the plain build
memory        peak resident size there, plugin over plain; target {MEMORY_CEILING}x at most"""


def available_kib() -> int:
    """The machine's free memory, or a container's limit if that is lower."""
    line = re.search(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())
    if not line:
        raise BenchError("/proc/meminfo does not say how much memory is free")
    limit_file = Path("/sys/fs/cgroup/memory.max")
    limit = limit_file.read_text().strip() if limit_file.exists() else ""
    return min(int(line[1]), int(limit) // 1024) if limit.isdigit() else int(line[1])


def grow(case: str, size: Size, factor: float) -> Size:
    return (*(round(side * factor ** (1 / count_axes(case))) for side in size[:-1]), size[-1])


def nanoseconds_a_cell(case: str, size: Size, runs: Sequence[Process]) -> float:
    return 1e9 * median_seconds(runs) / (count_cells(case, size[:-1]) * size[-1])


def measure(table: Table, case: str, builder: Builder, rounds: int, factor: float) -> None:
    source = EXAMPLES / f"{case}.c"
    plain, tuned = builder.plain(source).command, builder.tuned(source).command
    usual = large_size(source)
    usual_plain = execute([*plain, *map(str, usual)])
    grown = grow(case, usual, min(factor, USABLE_SHARE * available_kib() / usual_plain.peak_kib))
    grown_plain = execute([*plain, *map(str, grown)])

    usual_runs, grown_runs = [], []
    for _ in range(rounds):
        usual_runs.append(execute([*tuned, *map(str, usual)]))
        grown_runs.append(execute([*tuned, *map(str, grown)]))
        check_run(usual_runs[-1], usual_plain)
        check_run(grown_runs[-1], grown_plain)

    usual_time = nanoseconds_a_cell(case, usual, usual_runs)
    grown_time = nanoseconds_a_cell(case, grown, grown_runs)
    memory = max(run.peak_kib for run in grown_runs) / grown_plain.peak_kib
    table.row(
        f"{case} {spell(grown)}",
        f"{count_cells(case, grown[:-1]) / count_cells(case, usual[:-1]):.1f}x",
        f"{usual_time:.3f}",
        f"{grown_time:.3f}",
        times(grown_time / usual_time),
        times(grown_plain.region_seconds / median_seconds(grown_runs)),
        f"{grown_plain.peak_kib * 1024 / 1e9:.1f}",
        times(memory),
        note="too much memory" if memory > MEMORY_CEILING else "",
    )


def main() -> int:
    parser = common_parser(__doc__)
    parser.add_argument("--factor", type=float, default=10, help="of the cells (default: 10)")
    arguments = parser.parse_args()
    if not arguments.factor >= 1:
        parser.error("--factor must be at least 1")
    builder, cases = prepare(parser, arguments, cases_in(EXAMPLES))
    table = Table(COLUMNS, name_width=26)
    done = measure_each(
        cases, lambda case: measure(table, case, builder, arguments.rounds, arguments.factor)
    )
    print(LEGEND)
    return 0 if len(done) == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
