"""Time each case with and without the plugin, at the `large:` size in its header."""

import statistics
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from builds import EVERYDAY, Builder, common_parser, prepare
from cases import (
    EXAMPLES,
    MEAN,
    OTHERS,
    TARGET_OF_EACH_OTHER,
    TARGET_OF_OTHERS_MEAN,
    TARGETS,
    cases_in,
    large_size,
)
from chart import draw_chart
from runs import check_run, measure_each, median_seconds, median_speedup, take_turns
from table import Table, times

COLUMNS = [
    "case",
    "plain s",
    "plugin s",
    "speed-up",
    "target",
    "-O2 s",
    "-O2 speed-up",
    "memory",
    "compile +s",
]
LEGEND = """
plain, plugin  median seconds under {tuned}
-O2            the plugin build under {everyday}, against the same plain build
speed-up       median of the rounds' ratios
memory         peak resident size, plugin over plain
compile        seconds that the plugin adds to one compilation"""


@dataclass(frozen=True)
class Result:
    plain_seconds: float
    tuned_seconds: float
    tuned_speedup: float
    everyday_seconds: float
    everyday_speedup: float
    memory_ratio: float
    added_compile_seconds: float


def measure(source: Path, builder: Builder, rounds: int) -> Result:
    programs = {
        "plain": builder.plain(source),
        "tuned": builder.tuned(source),
        "everyday": builder.everyday(source),
    }
    commands = {name: program.command for name, program in programs.items()}
    plain, tuned, everyday = take_turns(commands, large_size(source), rounds).values()
    for run in tuned + everyday:
        check_run(run, plain[0])
    return Result(
        plain_seconds=median_seconds(plain),
        tuned_seconds=median_seconds(tuned),
        tuned_speedup=median_speedup(plain, tuned),
        everyday_seconds=median_seconds(everyday),
        everyday_speedup=median_speedup(plain, everyday),
        memory_ratio=max(run.peak_kib for run in tuned) / max(run.peak_kib for run in plain),
        added_compile_seconds=programs["tuned"].compile_seconds - programs["plain"].compile_seconds,
    )


def beside_target(speedup: float, target: float | None) -> tuple[str, str]:
    return times(speedup), f"{target:g}x" if target else "-"


def verdict(speedup: float, target: float | None) -> str:
    return "below target" if target and speedup < target else ""


def print_result(table: Table, case: str, result: Result, target: float | None) -> None:
    table.row(
        case,
        f"{result.plain_seconds:.3f}",
        f"{result.tuned_seconds:.3f}",
        *beside_target(result.tuned_speedup, target),
        f"{result.everyday_seconds:.3f}",
        times(result.everyday_speedup),
        times(result.memory_ratio),
        f"{result.added_compile_seconds:.2f}",
        note=verdict(result.tuned_speedup, target),
    )


def print_means(table: Table, results: Mapping[str, Result], target: float | None) -> float:
    tuned = statistics.geometric_mean(result.tuned_speedup for result in results.values())
    everyday = statistics.geometric_mean(result.everyday_speedup for result in results.values())
    cells = ["", "", *beside_target(tuned, target), "", times(everyday), "", ""]
    table.row(MEAN, *cells, note=verdict(tuned, target))
    return tuned


def choose_targets(folder: Path, cases: list[str], builder: Builder) -> dict[str, float]:
    """Targets hold for the processor's best vectors, and that of the mean for the whole set."""
    if builder.isa:
        return {}
    others = dict.fromkeys(cases, TARGET_OF_EACH_OTHER) | {MEAN: TARGET_OF_OTHERS_MEAN}
    targets = others if folder == OTHERS else dict(TARGETS)
    if sorted(cases) != cases_in(folder):
        del targets[MEAN]
    return targets


def main() -> int:
    parser = common_parser(__doc__)
    parser.add_argument("--others", action="store_true", help="bench/others, not the examples")
    parser.add_argument("--chart", type=Path, help="default: bench/chart.svg under the build")
    arguments = parser.parse_args()
    folder = OTHERS if arguments.others else EXAMPLES
    builder, cases = prepare(parser, arguments, cases_in(folder))
    targets = choose_targets(folder, cases, builder)
    flags = " ".join(builder.tuned_flags)
    table = Table(COLUMNS)

    def measure_and_print(case: str) -> Result:
        result = measure(folder / f"{case}.c", builder, arguments.rounds)
        print_result(table, case, result, targets.get(case))
        return result

    results = measure_each(cases, measure_and_print)
    # A mean or a chart without the cases that failed would flatter.
    if len(results) < len(cases):
        return 1
    speedups = {case: {"plugin": result.tuned_speedup} for case, result in results.items()}
    speedups[MEAN] = {"plugin": print_means(table, results, targets.get(MEAN))}
    print(LEGEND.format(tuned=flags, everyday=" ".join(EVERYDAY)))
    chart = arguments.chart or builder.folder / "chart.svg"
    draw_chart(chart, f"Speed-up over gcc {flags}", ["plugin"], speedups, targets)
    return 0


if __name__ == "__main__":
    sys.exit(main())
