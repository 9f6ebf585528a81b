"""What the comparison asks of a peer."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from cases import BENCH, Size

PEERS = BENCH / "peers"
HARNESS = ["-include", str(PEERS / "harness.h")]


class MissingError(Exception):
    """A peer that is not installed, or does not work at all."""


@dataclass(frozen=True)
class Contest:
    """One example at one size."""

    source: Path
    size: Size
    # The plain build.
    plain: list[str]
    # A folder with a file for each array that the example ends with.
    results: Callable[[], Path]


@dataclass(frozen=True)
class Lap:
    seconds: float
    # The largest difference from the plain build's results over their largest magnitude.
    error: float = 0


@dataclass(frozen=True)
class Entry:
    """A peer that is compiled and tuned for a contest."""

    setting: str
    # Is given the plain build's output, and raises BenchError if the peer's results are wrong.
    run: Callable[[str], Lap]


class Peer(Protocol):
    """Making one raises MissingError if it cannot run."""

    @property
    def description(self) -> str: ...

    def expresses(self, case: str) -> bool: ...

    def enter(self, contest: Contest) -> AbstractContextManager[Entry]: ...
