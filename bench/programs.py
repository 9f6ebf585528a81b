"""Time any programs with and without the plugin.

A program is a C or C++ file, or a folder of them. It prints its results, and a line `seconds S` on
stderr. Its arguments are the `large:` size in its header, if it has one. One that includes mpi.h
runs as unbound ranks, as many as its header's `ranks:` says or one for each core. After
`plugin:` the header may name one argument for the plugin.
"""

import argparse
import os
import re
import shlex
import statistics
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from builds import ARCHITECTURES, TUNED, plugin_flags
from cases import EXAMPLES, MEAN
from runs import (
    Process,
    check_output,
    execute,
    measure_each,
    median_seconds,
    median_speedup,
    ran_as_written,
)
from table import Table, times

CORES = len(os.sched_getaffinity(0))
MPI_SETTINGS = (EXAMPLES.parent / "testsuite/lib/mpi.env").read_text().split()
MPIRUN = ["env", *MPI_SETTINGS, "mpirun", "--bind-to", "none"]


@dataclass(frozen=True)
class Case:
    path: Path

    @property
    def sources(self) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        return sorted([*self.path.glob("*.c"), *self.path.glob("*.cpp")])

    @property
    def text(self) -> str:
        return "".join(source.read_text(errors="replace") for source in self.sources)

    @property
    def uses_mpi(self) -> bool:
        return "<mpi.h>" in self.text

    @property
    def size(self) -> list[str]:
        size = re.search(r"large:((?: +\d+)+)", self.text)
        return size[1].split() if size else []

    @property
    def ranks(self) -> int:
        ranks = re.search(r"ranks: (\d+)", self.text)
        return int(ranks[1]) if ranks else CORES

    @property
    def plugin_arguments(self) -> list[str]:
        return [f"-fplugin-arg-stencil-{key}" for key in re.findall(r"plugin: (\S+)", self.text)]

    @property
    def compiler(self) -> str:
        is_cxx = any(source.suffix == ".cpp" for source in self.sources)
        return (("gcc", "g++"), ("mpicc", "mpicxx"))[self.uses_mpi][is_cxx]


def build(case: Case, kind: str, plugin: Path | None, options: argparse.Namespace) -> list[str]:
    """Give the command that runs it."""
    program = options.build.resolve() / "bench" / f"{case.path.stem}-{kind}"
    flags = shlex.split(options.flags)
    if options.isa:
        flags.append(f"-march={ARCHITECTURES[options.isa]}")
    if plugin:
        flags += plugin_flags(plugin.resolve()) + shlex.split(options.plugin_flags)
        flags += case.plugin_arguments
        flags += ["-lstencil_mpi"] if re.search(r"#pragma stencil.* halo", case.text) else []
    if options.only != "run":
        program.parent.mkdir(parents=True, exist_ok=True)
        command = [case.compiler, *map(str, case.sources), f"-I{EXAMPLES}", *flags, "-lm"]
        sys.stderr.write(execute([*command, "-o", str(program)]).stderr)
    settings = ["env", f"OMP_NUM_THREADS={options.threads}"] if options.threads else []
    settings += ["env", f"STENCIL_ISA={options.isa}"] if options.isa else []
    launcher = [*MPIRUN, "-n", str(options.ranks or case.ranks)] if case.uses_mpi else []
    size = options.size.split() if options.size else case.size
    return [*settings, *launcher, str(program), *size]


def slowest_copy(command: Sequence[str], copies: int) -> Process:
    with ThreadPoolExecutor(copies) as pool:
        return max(pool.map(execute, [command] * copies), key=lambda run: run.region_seconds)


def measure(case: Case, options: argparse.Namespace, table: Table) -> float:
    commands = [
        build(case, "against" if options.against else "plain", options.against, options),
        build(case, "plugin", options.build, options),
    ]
    if options.only == "build":
        return 1
    rounds = [
        [slowest_copy(command, options.copies) for command in commands]
        for _ in range(options.rounds)
    ]
    old, new = zip(*rounds, strict=True)
    for run in new:
        check_output(run, old[0])
    speedup = median_speedup(old, new)
    table.row(
        case.path.stem,
        f"{median_seconds(old):.3f}",
        f"{median_seconds(new):.3f}",
        times(speedup),
        times(max(run.peak_kib for run in new) / max(run.peak_kib for run in old)),
        str(max(map(int, re.findall(r"tile_steps=(\d+)", new[0].stderr)), default=0)),
        note="loops ran as written" if ran_as_written(new[0]) else "",
    )
    return speedup


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where stencil.so is")
    parser.add_argument("--against", type=Path, help="another build, in place of plain GCC")
    parser.add_argument("--flags", default=shlex.join(TUNED), help="default: %(default)s")
    parser.add_argument("--plugin-flags", default="", help="more flags, only for the plugin")
    parser.add_argument("--size", help="the arguments, in place of the `large:` size")
    parser.add_argument("--threads", type=int, help="OMP_NUM_THREADS (default: unset)")
    parser.add_argument("--isa", choices=ARCHITECTURES, help="hold both builds to these vectors")
    parser.add_argument("--ranks", type=int, help="for programs that use MPI")
    parser.add_argument("--copies", type=int, default=1, help="run so many at once")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each build (default: 3)")
    parser.add_argument("--only", choices=["build", "run"], help="do just that step")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    table = Table(["program", "before s", "plugin s", "speed-up", "memory", "tile steps"], 20)
    paths = list(dict.fromkeys(map(str, options.programs)))
    speedups = measure_each(paths, lambda path: measure(Case(Path(path)), options, table))
    if len(speedups) < len(paths):
        return 1
    if len(paths) > 1 and options.only != "build":
        table.row(MEAN, "", "", times(statistics.geometric_mean(speedups.values())))
    return 0


if __name__ == "__main__":
    sys.exit(main())
