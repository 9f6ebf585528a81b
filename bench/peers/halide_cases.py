"""hdiff and vadv in Halide, with strict floating point and schedules written for them."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from typing import Any

import halide as hl

from peers.serve import Array, Data, Problem, serve

Symbolic = Any
Run = Callable[[], None]

TARGET = hl.get_host_target().with_feature(hl.TargetFeature.StrictFloat)
LANES = TARGET.natural_vector_size(hl.Float(64))
TRIALS = 3


def seconds(run: Run, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        run()
    return time.perf_counter() - start


def fastest(schedules: Mapping[str, Run]) -> str:
    """Spoils the fields."""
    return min(schedules, key=lambda name: min(seconds(schedules[name], 1) for _ in range(TRIALS)))


def parameters(*names: str) -> list[Symbolic]:
    return [hl.ImageParam(hl.Float(64), 3, name) for name in names]


def compile_hdiff(is_lap_stored: bool, lanes: int) -> Symbolic:
    u, coeff = parameters("u", "coeff")
    i, j, k = hl.Var("i"), hl.Var("j"), hl.Var("k")
    lap, flx, fly, out = (hl.Func(name) for name in ("lap", "flx", "fly", "out"))

    def limited(di: int, dj: int) -> Symbolic:
        flux = lap[i + di, j + dj, k] - lap[i, j, k]
        return hl.select(flux * (u[i + di, j + dj, k] - u[i, j, k]) > 0, hl.f64(0), flux)

    around = u[i + 1, j, k] + u[i - 1, j, k] + u[i, j + 1, k] + u[i, j - 1, k]
    lap[i, j, k] = 4 * u[i, j, k] - around
    flx[i, j, k], fly[i, j, k] = limited(1, 0), limited(0, 1)
    divergence = flx[i, j, k] - flx[i - 1, j, k] + fly[i, j, k] - fly[i, j - 1, k]
    out[i, j, k] = u[i, j, k] - coeff[i, j, k] * divergence

    out.vectorize(i, lanes).parallel(k)
    if is_lap_stored:
        lap.store_at(out, k).compute_at(out, j).fold_storage(j, 4).vectorize(i, lanes)
    return out.compile_to_callable([u, coeff], TARGET)


def interior(array: Array) -> Symbolic:
    buffer = hl.Buffer(array[:, 2:-2, 2:-2])
    buffer.set_min([2, 2, 0])
    return buffer


def hdiff(data: Data, ni: int, nj: int, nk: int, calls: int) -> Problem:
    grids = [data.doubles((nk, nj, ni), 0, 1) for _ in range(2)]
    coeff = data.doubles((nk, nj, ni), 0.01, 0.03)
    starts = [(grid, grid.copy()) for grid in grids]
    kernels = {
        f"{name}, {lanes} lanes": compile_hdiff(is_lap_stored, lanes)
        for name, is_lap_stored in (("lap in a ring", True), ("all inline", False))
        for lanes in (LANES, 2 * LANES)
    }

    def call(kernel: Symbolic, source: int) -> None:
        kernel(grids[source], coeff, interior(grids[1 - source]))

    best = fastest({name: partial(call, kernel, 0) for name, kernel in kernels.items()})
    return Problem(
        best,
        starts,
        lambda: sum(seconds(partial(call, kernels[best], n % 2), 1) for n in range(calls)),
        lambda: {"in": grids[0], "out": grids[1]},
    )


def compile_vadv(nk: int, width: int) -> Symbolic:
    """A strip of WIDTH columns is solved before it is stored, so `tend` can be the output too."""
    u, w, tend = parameters("u", "w", "tend")
    i, j, k, strip = hl.Var("i"), hl.Var("j"), hl.Var("k"), hl.Var("strip")
    dtr = hl.f64(3)
    # The pair of c and d.
    cd, solution, out = hl.Func("cd"), hl.Func("solution"), hl.Func("out")

    def own(k: Symbolic) -> Symbolic:
        return dtr * u[i, j, k] + tend[i, j, k]

    def rise(k: Symbolic, dk: int) -> Symbolic:
        return u[i, j, k + dk] - u[i, j, k]

    cd[i, j, k] = (hl.undef(hl.Float(64)), hl.undef(hl.Float(64)))
    up = 0.25 * w[i, j, 1]
    pivot = 1 / (dtr - up)
    cd[i, j, 0] = (up * pivot, (own(0) - up * rise(0, 1)) * pivot)

    inner = hl.RDom([(1, nk - 2)]).x
    down, up = -0.25 * w[i, j, inner], 0.25 * w[i, j, inner + 1]
    rhs = own(inner) - down * rise(inner, -1) - up * rise(inner, 1)
    pivot = 1 / (dtr - down - up - cd[i, j, inner - 1][0] * down)
    cd[i, j, inner] = (up * pivot, (rhs - cd[i, j, inner - 1][1] * down) * pivot)

    top = nk - 1
    down = -0.25 * w[i, j, top]
    rhs = own(top) - down * rise(top, -1) - cd[i, j, top - 1][1] * down
    solution[i, j, k] = hl.undef(hl.Float(64))
    solution[i, j, top] = rhs / (dtr - down - cd[i, j, top - 1][0] * down)
    back = hl.RDom([(0, top)]).x
    level = top - 1 - back
    solution[i, j, level] = cd[i, j, level][1] - cd[i, j, level][0] * solution[i, j, level + 1]
    out[i, j, k] = dtr * (solution[i, j, k] - u[i, j, k])

    guard = hl.TailStrategy.GuardWithIf
    out.bound(k, 0, nk).split(i, strip, i, width, guard).reorder(i, k, strip, j)
    out.vectorize(i, LANES, guard).parallel(j, 8, guard)
    for stage, sweep in ((cd, inner), (solution, back)):
        stage.compute_at(out, strip).store_in(hl.MemoryType.Stack)
        stage.update(0).vectorize(i, LANES, guard)
        stage.update(1).reorder(i, sweep).vectorize(i, LANES, guard)
    return out.compile_to_callable([u, w, tend], TARGET)


def vadv(data: Data, ni: int, nj: int, nk: int, calls: int) -> Problem:
    u, w, tend = (data.doubles((nk, nj, ni), low, 1) for low in (0, -1, 0))
    starts = [(tend, tend.copy())]
    schedules: dict[str, Run] = {
        f"strips of {width}": partial(compile_vadv(nk, width), u, w, tend, tend)
        for width in (128, 256, 512)
    }
    best = fastest(schedules)
    return Problem(best, starts, lambda: seconds(schedules[best], calls), lambda: {"tend": tend})


if __name__ == "__main__":
    serve(
        f"Halide {version('halide')}, on hdiff and vadv rewritten in its language\n"
        f"the fastest of a few schedules by hand; {TARGET.to_string()}",
        {"hdiff": hdiff, "vadv": vadv},
    )
