"""Run the plain build, the plugin and the peers in turns on one case, and score them."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass

from peers.entrant import Contest, Entry, Lap
from runs import BenchError, check_run, execute, report_failure

PLUGIN = "plugin"
# Noise alone does not make a peer take this many times as long as the plugin.
CLOSE = 1.5


@dataclass(frozen=True)
class Rounds:
    count: int
    # Then only the plugin, and the peers that came CLOSE to it, go on after the first round.
    is_quick: bool


@dataclass(frozen=True)
class Score:
    setting: str
    speedup: float
    # Of the plugin over this entry.
    lead: float
    error: float


# By entrant. None stands for one that failed.
Scores = dict[str, Score | None]


def median_ratio(slow: list[Lap], fast: list[Lap]) -> float:
    """Round by round. A single lap stands for every round."""
    rounds = range(max(len(slow), len(fast)))
    return statistics.median(
        slow[n % len(slow)].seconds / fast[n % len(fast)].seconds for n in rounds
    )


def take_turns(
    contest: Contest, plugin: list[str], entries: Mapping[str, Entry], rounds: Rounds
) -> Scores:
    """An entry that fails is reported and left out."""
    size = list(map(str, contest.size))
    plain: list[Lap] = []
    laps: dict[str, list[Lap]] = {name: [] for name in (PLUGIN, *entries)}
    for number in range(rounds.count):
        is_for_all = number == 0 or not rounds.is_quick
        if is_for_all:
            reference = execute([*contest.plain, *size])
            plain.append(Lap(reference.region_seconds))
        own = execute([*plugin, *size])
        check_run(own, reference)
        laps[PLUGIN].append(Lap(own.region_seconds))
        for name in [name for name in entries if name in laps]:
            if not is_for_all and laps[name][0].seconds > CLOSE * laps[PLUGIN][0].seconds:
                continue
            try:
                laps[name].append(entries[name].run(reference.stdout))
            except BenchError as error:
                report_failure(f"{contest.source.stem}, {name}", error)
                del laps[name]
    return {
        name: Score(
            entries[name].setting if name in entries else "",
            median_ratio(plain, own_laps),
            median_ratio(own_laps, laps[PLUGIN]),
            max(lap.error for lap in own_laps),
        )
        for name, own_laps in laps.items()
    }
