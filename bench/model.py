"""Replay the examples' schedules on a modelled machine of many cores."""

import re
import sys
from pathlib import Path

from builds import Builder, common_parser, prepare
from cases import EXAMPLES, cases_in, large_size
from runs import BenchError, execute, measure_each
from table import Table

SHARES = ["in_use", "balance", "critical_path", "cuts", "traffic"]
LEGEND = """
A MODEL of {threads} cores; nothing was timed. bench/model/ describes the machine.
in_use         the share of the threads' time in which they run tiles
balance        the mean thread's work, over the busiest one's
critical_path  the longest chain of tiles, as a share of the time
cuts           the work that cutting rows adds
traffic        bytes to and from memory, over those of one sweep at a time"""


def replay(source: Path, builder: Builder, threads: int, table: Table) -> None:
    flags = ["-O1", "-ffp-contract=off", f"-fplugin={builder.build}/stencil.so"]
    library = [f"-L{builder.folder}", f"-Wl,-rpath,{builder.folder}", "-lstencil_model"]
    program = builder.compile(source, "model", flags + library)
    size = map(str, large_size(source))
    run = execute(["env", f"OMP_NUM_THREADS={threads}", *program.command, *size])
    line = re.search(r"^model: (.*)", run.stderr, re.MULTILINE)
    if not line:
        raise BenchError("it ran no schedule")
    figures = dict(member.split("=") for member in line[1].split())
    table.row(source.stem, figures["tile_steps"], *(f"{float(figures[s]):.0%}" for s in SHARES))


def main() -> int:
    parser = common_parser(__doc__)
    parser.add_argument("--threads", type=int, default=64, help="default: 64")
    arguments = parser.parse_args()
    builder, cases = prepare(parser, arguments, cases_in(EXAMPLES))
    table = Table(["case", "tile_steps", *SHARES])
    done = measure_each(
        cases, lambda case: replay(EXAMPLES / f"{case}.c", builder, arguments.threads, table)
    )
    print(LEGEND.format(threads=arguments.threads))
    return len(done) < len(cases)


if __name__ == "__main__":
    sys.exit(main())
