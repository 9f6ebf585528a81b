"""Time two MPI ranks against two threads, and generated exchanges against hand-written ones."""

import argparse
import re
import shlex
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from builds import TUNED, plugin_flags
from cases import EXAMPLES
from runs import BenchError, Process, check_run, execute, median_seconds, median_speedup

HERE = Path(__file__).resolve().parent
DISTRIBUTED = {"jacobi2d": "6000 1000", "heat3d": "330 330 330 1200"}
HALO_SIZES = ["6000 100", "1000 5000", "200 100000"]
LEGEND = """
threads     one process with two threads
ranks       two ranks of one thread under `distribute`, with their scatter and gather
efficiency  median of the rounds' ratios, threads over ranks
by hand     the loops as written with non-blocking exchanges, against `halo`, both on two ranks"""


def on_two_ranks(program: Path, size: str) -> Process:
    settings = (HERE.parent / "testsuite/lib/mpi.env").read_text().split()
    command = ["env", *settings, "OMP_NUM_THREADS=1", "mpirun", "-n", "2"]
    return execute([*command, str(program), *size.split()])


def reported(name: str, runs: Sequence[Process]) -> float:
    fields = [re.search(rf" ranks=2 .* {name}=(\S+)", run.stderr) for run in runs]
    if not all(fields):
        raise BenchError("the region did not run on two ranks")
    return statistics.median(float(field[1]) for field in fields if field)


def time_distribute(case: str, cc: Sequence[str], build: Path, rounds: int) -> None:
    size = DISTRIBUTED[case]
    alone, spread = (build / "bench" / f"{case}-{kind}" for kind in ("threads", "ranks"))
    common = [*cc, str(EXAMPLES / f"{case}.c"), *TUNED, *plugin_flags(build), "-lm"]
    execute([*common, "-o", str(alone)])
    execute([*common, "-fplugin-arg-stencil-distribute", "-lstencil_mpi", "-o", str(spread)])
    threads, ranks = [], []
    for _ in range(rounds):
        threads.append(execute(["env", "OMP_NUM_THREADS=2", str(alone), *size.split()]))
        ranks.append(on_two_ranks(spread, size))
        check_run(ranks[-1], threads[-1])
    print(
        f"{case} {size}: threads {median_seconds(threads):.2f} s,",
        f"ranks {median_seconds(ranks):.2f} s",
        f"(scatter {reported('scatter_seconds', ranks):.2f},",
        f"gather {reported('gather_seconds', ranks):.2f}),",
        f"efficiency {median_speedup(threads, ranks):.0%}",
        flush=True,
    )


def time_halo(cc: Sequence[str], mpi: Sequence[str], build: Path, rounds: int) -> None:
    written, derived = (build / "bench" / f"halo-{kind}" for kind in ("by-hand", "derived"))
    common = [*cc, str(HERE / "mpi/halo.c"), f"-I{EXAMPLES}", *TUNED]
    execute([*common, "-DBY_HAND", *mpi, "-o", str(written)])
    execute([*common, *plugin_flags(build), "-lstencil_mpi", *mpi, "-o", str(derived)])
    for size in HALO_SIZES:
        by_hand, generated = [], []
        for _ in range(rounds):
            by_hand.append(on_two_ranks(written, size))
            generated.append(on_two_ranks(derived, size))
            check_run(generated[-1], by_hand[-1])
        print(
            f"halo {size}: by hand {median_seconds(by_hand):.2f} s,",
            f"generated {median_seconds(generated):.2f} s,",
            f"speed-up {median_speedup(by_hand, generated):.2f}x",
            flush=True,
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cc", default="gcc", help="the compiler that the plugin was built for")
    parser.add_argument("--mpicc", default="mpicc", help="the one that built libstencil_mpi")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where stencil.so is")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each build (default: 3)")
    arguments = parser.parse_args()
    build, cc = arguments.build.resolve(), shlex.split(arguments.cc)
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not (build / "libstencil_mpi.so").exists():
        print("There is no MPI, so ranks were not timed.")
        return 0
    (build / "bench").mkdir(exist_ok=True)
    try:
        for case in DISTRIBUTED:
            time_distribute(case, cc, build, arguments.rounds)
        mpi = shlex.split(execute([arguments.mpicc, "-show"]).stdout)[1:]
        time_halo(cc, mpi, build, arguments.rounds)
    except BenchError as error:
        print(f"FAILED: {str(error).rstrip()}", file=sys.stderr)
        return 1
    print(LEGEND)
    return 0


if __name__ == "__main__":
    sys.exit(main())
