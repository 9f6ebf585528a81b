"""Show what each pass contributes: the speed-up of the examples with passes left out."""

import sys

from builds import Builder, common_parser, prepare
from cases import EXAMPLES, cases_in, large_size
from runs import check_run, measure_each, median_speedup, take_turns
from table import Table, times

DISABLED = ["time-tile", "kcache", "fuse-domain,fuse-access", "fuse", "fuse,kcache,time-tile"]


def measure(case: str, builder: Builder, rounds: int) -> list[float]:
    """The speed-up with all passes, and then without each of DISABLED."""
    source = EXAMPLES / f"{case}.c"
    commands = {"plain": builder.plain(source).command, "all": builder.tuned(source).command}
    for index, passes in enumerate(DISABLED):
        flag = f"-fplugin-arg-stencil-disable={passes}"
        commands[passes] = builder.tuned(source, f"without-{index}", flag).command
    plain, *variants = take_turns(commands, large_size(source), rounds).values()
    for runs in variants:
        for run in runs:
            check_run(run, plain[0])
    return [median_speedup(plain, runs) for runs in variants]


def main() -> int:
    parser = common_parser(__doc__)
    arguments = parser.parse_args()
    builder, cases = prepare(parser, arguments, cases_in(EXAMPLES))
    table = Table(["case", "all passes", *(f"no {passes}" for passes in DISABLED)])
    done = measure_each(
        cases, lambda case: table.row(case, *map(times, measure(case, builder, arguments.rounds)))
    )
    return 0 if len(done) == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
