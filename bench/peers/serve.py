"""Run a rewritten example on request, with the example's own data, and check its results.

With no arguments, print the cases and a description. Otherwise they are the data library, the
folder of expected results, the case and its size. The first line printed is then the setting; each
line read is answered by the seconds and the error of one run.
"""

import ctypes
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

# The peers' packages are absent when types are checked.
Array = Any

# Of the largest magnitude in an array; integers must be equal.
TOLERANCES = {"float64": 1e-10, "float32": 1e-4}


class Data:
    """The sequence of case.h, in memory from malloc. A case draws as its example does."""

    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)

    def doubles(self, shape: Sequence[int], low: float, high: float) -> Array:
        return draw(self.library.case_doubles, ctypes.c_double, shape, low, high)

    def floats(self, shape: Sequence[int], low: float, high: float) -> Array:
        return draw(self.library.case_floats, ctypes.c_float, shape, low, high)


def draw(function: Any, element: Any, shape: Sequence[int], low: float, high: float) -> Array:
    function.argtypes = [ctypes.c_size_t, ctypes.c_double, ctypes.c_double]
    function.restype = ctypes.POINTER(element)
    values = np.ctypeslib.as_array(function(math.prod(shape), low, high), tuple(shape))
    # Halide rejects the explicit byte order that ctypes gives.
    return values.view(values.dtype.type)


@dataclass(frozen=True)
class Problem:
    """A case that is compiled and tuned."""

    setting: str
    # Pairs of an array that a run changes, and what it must hold beforehand.
    starts: list[tuple[Array, Array]]
    # Gives the seconds that count.
    run: Callable[[], float]
    # By the names that the example prints.
    results: Callable[[], dict[str, Array]]


def relative_error(name: str, actual: Array, folder: Path) -> float:
    """Exits if it is beyond the tolerance."""
    expected = np.memmap(folder / name, actual.dtype, "r").reshape(actual.shape)
    if np.array_equal(actual, expected):
        return 0
    # By slices, so that the temporaries stay in the cache.
    slices = zip(actual, expected, strict=True)
    extremes = [(np.abs(a - b.astype(float)).max(), np.abs(b).max()) for a, b in slices]
    difference, magnitude = np.max(extremes, axis=0)
    error = float(difference / magnitude)
    if not error <= TOLERANCES.get(actual.dtype.name, 0):
        sys.exit(f"'{name}' differs from the plain build's by {error:.1e} of its magnitude")
    return error


def serve(description: str, cases: Mapping[str, Callable[..., Problem]]) -> None:
    if len(sys.argv) == 1:
        tolerances = ", ".join(f"{limit:g} in {kind}" for kind, limit in TOLERANCES.items())
        print(" ".join(cases), description, f"tolerance: {tolerances}", sep="\n")
        return
    library, folder, case, *size = sys.argv[1:]
    problem = cases[case](Data(library), *map(int, size))
    print(problem.setting, flush=True)
    for _ in sys.stdin:
        for array, start in problem.starts:
            array[...] = start
        seconds = problem.run()
        results = problem.results().items()
        error = max(
            relative_error(name, np.asarray(array), Path(folder)) for name, array in results
        )
        print(seconds, error, flush=True)
