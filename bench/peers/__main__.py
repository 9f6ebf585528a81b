"""Time the plugin and each installed peer on the examples, against the same plain build."""

import statistics
import sys
import tempfile
import textwrap
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

from builds import Builder, common_parser, prepare
from cases import EXAMPLES, MEAN, TARGETS, Size, cases_in, large_size
from chart import draw_chart
from peers import compilers, languages
from peers.entrant import HARNESS, Contest, MissingError, Peer
from peers.rounds import CLOSE, PLUGIN, Rounds, Scores, take_turns
from runs import BenchError, execute, measure_each, report_failure
from table import Table, times

LEGEND = """
Each figure is the median of the rounds' ratios to the plain build, gcc {flags}.
lead  the median ratio of the plugin to the peer that comes closest
-     the case is not written for this peer"""
QUICK_LEGEND = f"The plain build ran once, as did a peer that took over {CLOSE}x the plugin's time."


def makers(builder: Builder, python: str) -> dict[str, Callable[[], Peer]]:
    return {
        "Graphite": partial(compilers.graphite, builder),
        "clang": partial(compilers.clang, builder),
        "Polly": partial(compilers.polly, builder),
        "Devito": partial(languages.load, "devito", python, builder),
        "Halide": partial(languages.load, "halide", python, builder),
    }


def smoke_size(source: Path) -> Size:
    """Ragged sides, so that no vector or block divides them."""
    *sides, _steps = large_size(source)
    return (*(side // 8 | 1 for side in sides), 7)


def compete(
    source: Path, size: Size, peers: Mapping[str, Peer], builder: Builder, rounds: Rounds
) -> Scores:
    case = source.stem
    plain = builder.compile(source, "peers-plain", builder.tuned_flags + HARNESS).command
    plugin = builder.tuned(source, "peers-plugin", *HARNESS).command
    entrants = {name: peer for name, peer in peers.items() if peer.expresses(case)}

    with ExitStack() as stack:

        @cache
        def results() -> Path:
            """From the plugin build, which is quicker; every round shows that the two agree."""
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=builder.folder))
            execute(["env", f"CASE_RESULTS={folder}", *plugin, *map(str, size)])
            return Path(folder)

        contest, entries = Contest(source, size, plain, results), {}
        for name, peer in entrants.items():
            try:
                entries[name] = stack.enter_context(peer.enter(contest))
            except BenchError as error:
                report_failure(f"{case}, {name}", error)
        failed: Scores = dict.fromkeys([PLUGIN, *entrants])
        return failed | take_turns(contest, plugin, entries, rounds)


def print_scores(table: Table, case: str, scores: Scores, columns: Mapping[str, str]) -> None:
    """COLUMNS gives each one's text for a case that it did not enter."""
    cells = {name: times(score.speedup) if score else "FAILED" for name, score in scores.items()}
    leads = {name: score.lead for name, score in scores.items() if score and name != PLUGIN}
    ahead = [name for name, lead in leads.items() if lead <= 1]
    table.row(
        case,
        *(cells.get(name, absent) for name, absent in columns.items()),
        times(min(leads.values())) if leads else "-",
        note=f"behind {', '.join(ahead)}" if ahead else "",
    )


def with_means(results: Mapping[str, Scores]) -> dict[str, dict[str, float]]:
    """The speed-ups, and a mean for each entrant that ran every case."""
    speedups = {
        case: {name: score.speedup for name, score in scores.items() if score}
        for case, scores in results.items()
    }
    rows = list(speedups.values())
    names = [name for name in rows[0] if all(name in row for row in rows)]
    means = {name: statistics.geometric_mean(row[name] for row in rows) for name in names}
    return speedups | {MEAN: means}


def print_settings(name: str, peer: Peer, results: Mapping[str, Scores]) -> None:
    print(f"\n{name}\n{textwrap.indent(peer.description, '  ')}")
    for case, scores in results.items():
        if score := scores.get(name):
            agreement = f"within {score.error:.0e}" if score.error else "equal"
            print(f"    {case:10}{score.setting:26}results {agreement}")


def main() -> int:
    parser = common_parser(__doc__)
    parser.add_argument("--python", default=sys.executable, help="one that has Devito and Halide")
    parser.add_argument("--peers", nargs="+", help="default: all")
    parser.add_argument("--quick", action="store_true", help="repeat only the close contests")
    parser.add_argument("--smoke", action="store_true", help="small sizes, to check results only")
    parser.add_argument("--chart", type=Path, help="default: bench/peers.svg under the build")
    arguments = parser.parse_args()
    if arguments.isa:
        parser.error("--isa cannot be imposed on every peer")
    builder, cases = prepare(parser, arguments, cases_in(EXAMPLES))
    known = makers(builder, arguments.python)
    if unknown := set(arguments.peers or ()) - set(known):
        parser.error(f"no peer is called {min(unknown)}; there are {', '.join(known)}")

    peers, columns = {}, {PLUGIN: "-"}
    for name in arguments.peers or known:
        try:
            peers[name], columns[name] = known[name](), "-"
        except MissingError as error:
            columns[name] = "missing"
            print(f"{name} is missing: {error}. `make deps-peers` installs the peers.")
    table = Table(["case", *columns, "lead"])

    def compete_and_print(case: str) -> Scores:
        source = EXAMPLES / f"{case}.c"
        size = smoke_size(source) if arguments.smoke else large_size(source)
        scores = compete(source, size, peers, builder, Rounds(arguments.rounds, arguments.quick))
        print_scores(table, case, scores, columns)
        return scores

    results = measure_each(cases, compete_and_print)
    if len(results) < len(cases):
        return 1
    speedups, flags = with_means(results), " ".join(builder.tuned_flags)
    means = speedups[MEAN]
    table.row(MEAN, *(times(means[name]) if name in means else columns[name] for name in columns))
    print(LEGEND.format(flags=flags))
    if arguments.quick:
        print(QUICK_LEGEND)
    for name, peer in peers.items():
        print_settings(name, peer, results)
    targets = {
        case: TARGETS[case] for case in TARGETS if case != MEAN or cases == cases_in(EXAMPLES)
    }
    chart = arguments.chart or builder.folder / "peers.svg"
    draw_chart(chart, f"Speed-up over gcc {flags}", [PLUGIN, *peers], speedups, targets)
    return 0 if all(all(scores.values()) for scores in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
