"""The programs that are measured: their sources, their sizes and their targets."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from runs import BenchError

BENCH = Path(__file__).resolve().parent
EXAMPLES = BENCH.parent / "examples"
OTHERS = BENCH / "others"

# A program's arguments: the sides of its grid, and then its steps.
Size = tuple[int, ...]

MEAN = "geometric mean"
TARGETS = {
    "jacobi2d": 3.8,
    "heat3d": 2.2,
    "fdtd2d": 3.0,
    "wave3d": 4.5,
    "hdiff": 3.0,
    "vadv": 3.0,
    "poisson": 2.0,
    "life": 15.0,
    "redblack": 2.5,
    MEAN: 4.0,
}
TARGET_OF_EACH_OTHER = 1.3
TARGET_OF_OTHERS_MEAN = 2.5

# The examples that take one side for all their axes.
EQUAL_AXES = {"jacobi2d": 2, "redblack": 2, "wave3d": 3}


def cases_in(folder: Path) -> list[str]:
    return sorted(source.stem for source in folder.glob("*.c"))


def large_size(source: Path) -> Size:
    size = re.search(r"large:((?: +\d+)+)", source.read_text())
    if not size:
        raise BenchError("its header has no `large:` size")
    return tuple(map(int, size[1].split()))


def count_axes(example: str) -> int:
    return EQUAL_AXES.get(example) or len(large_size(EXAMPLES / f"{example}.c")) - 1


def count_cells(example: str, sides: Sequence[int]) -> int:
    return math.prod(list(sides) * EQUAL_AXES.get(example, 1))


def spell(size: Size) -> str:
    return " ".join(map(str, size))
