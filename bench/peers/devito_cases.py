"""The examples in Devito. Times are those of its own profiler, so Python's share is left out."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import devito as dv
import numpy as np

from peers.serve import Array, Data, Problem, serve

Symbolic = Any

WHOLE = 1 << 30
# By the number of axes. Devito's own autotuner would take longer than all the measurements.
BLOCKS = {
    2: [(8, WHOLE), (64, WHOLE), (64, 1024)],
    3: [(8, 8), (16, 16), (32, 32), (128, 8), (128, 16), (128, 32), (4, WHOLE)],
}
# Unless it blocks a plane, Devito deals its rows out to the threads one by one.
OPTIONS = {2: {"blockinner": True, "blockrelax": True}, 3: {}}
# Devito asks for them only on Intel's processors.
WIDEST_VECTORS = "-mprefer-vector-width=512"


class Tuned:
    """An operator with the blocks that are fastest in a trial, which spoils the fields."""

    def __init__(self, grid: Symbolic, equations: Sequence[Symbolic], **arguments: int) -> None:
        self.operator = dv.Operator(equations, opt=("advanced", dict(OPTIONS[grid.dim])))
        self.arguments, self.setting = arguments, "no blocks"
        # Each operator has a compiler of its own, which inherits no flags from the configuration.
        self.operator._compiler.cflags.append(WIDEST_VECTORS)
        axes = [axis for axis in self.operator.dimensions if axis.is_Block]
        steps = {axis.step.name: axis.root for axis in axes if hasattr(axis.step, "name")}
        if not steps:
            return

        def block_arguments(block: Sequence[int]) -> dict[str, int]:
            sizes = dict(zip(grid.dimensions, block, strict=False))
            bounds = self.operator.arguments(**arguments)
            return {
                name: min(sizes[axis], 1 + int(bounds[axis.max_name] - bounds[axis.min_name]))
                for name, axis in steps.items()
            }

        two_steps = {"time_M": arguments.get("time_m", 0) + 1} if "time_M" in arguments else {}
        best = min(BLOCKS[grid.dim], key=lambda b: self.run(**block_arguments(b) | two_steps))
        self.arguments = arguments | block_arguments(best)
        self.setting = "blocks " + " x ".join("all" if n == WHOLE else str(n) for n in best)

    def run(self, **arguments: int) -> float:
        summary = self.operator.apply(**self.arguments | arguments)
        return float(sum(section.time for section in summary.values()))


def inset(grid: Symbolic, *margins: int) -> dict[str, int]:
    """Arguments that keep an operator away from the borders."""
    bounds: dict[str, int] = {}
    for axis, extent, margin in zip(grid.dimensions, grid.shape, margins, strict=True):
        bounds |= {f"{axis.name}_m": margin, f"{axis.name}_M": extent - 1 - margin}
    return bounds


def middle(axis: Symbolic, before: int, after: int) -> Symbolic:
    return dv.SubDimension.middle(f"{axis.name}{before}{after}", axis, before, after)


def field(name: str, grid: Symbolic, values: Array = 0) -> Symbolic:
    function = dv.Function(name=name, grid=grid, space_order=1)
    function.data[:] = values
    return function


def in_place(name: str, grid: Symbolic) -> Symbolic:
    """All its time levels share one array."""
    return dv.TimeFunction(name=name, grid=grid, space_order=1, save=dv.Buffer(1))


def series(name: str, axis: Symbolic, values: Array) -> Symbolic:
    function = dv.Function(
        name=name, dimensions=(axis,), shape=values.shape, dtype=values.dtype.type
    )
    function.data[:] = values
    return function


def clamp(value: Symbolic) -> Symbolic:
    """To [0, 1]. It stands in for a conditional expression, which Devito cannot compile."""
    return dv.Min(1, dv.Max(0, value))


def jacobi2d(data: Data, n: int, steps: int) -> Problem:
    start = data.doubles((2, n, n), 0, 1)
    grid = dv.Grid((n, n), dtype=np.float64)
    t, (x, y) = grid.stepping_dim, grid.dimensions
    u = dv.TimeFunction(name="u", grid=grid, space_order=1)
    total = u[t, x, y] + u[t, x, y - 1] + u[t, x, y + 1] + u[t, x - 1, y] + u[t, x + 1, y]
    tuned = Tuned(grid, [dv.Eq(u.forward, 0.2 * total)], time_M=2 * steps - 1, **inset(grid, 1, 1))
    return Problem(
        tuned.setting, [(u.data, start)], tuned.run, lambda: {"a": u.data[0], "b": u.data[1]}
    )


def heat3d(data: Data, nx: int, ny: int, nz: int, steps: int) -> Problem:
    start = data.doubles((2, nx, ny, nz), 0, 1)
    r = 0.1 + 0.01 * float(data.doubles((1,), 0, 1)[0])
    grid = dv.Grid((nx, ny, nz), dtype=np.float64)
    u = dv.TimeFunction(name="u", grid=grid, space_order=1)
    here = u.indexify()
    around = sum(here.subs(axis, axis + d) for axis in grid.dimensions for d in (-1, 1))
    step = dv.Eq(u.forward, (1 - 6 * r) * here + r * around)
    tuned = Tuned(grid, [step], time_M=steps - 1, **inset(grid, 1, 1, 1))
    return Problem(
        tuned.setting,
        [(u.data, start)],
        tuned.run,
        lambda: {"u": u.data[steps % 2], "next": u.data[1 - steps % 2]},
    )


def fdtd2d(data: Data, nx: int, ny: int, steps: int) -> Problem:
    starts = data.doubles((3, nx, ny), -1, 1)
    grid = dv.Grid((nx, ny), dtype=np.float64)
    t, (x, y) = grid.stepping_dim, grid.dimensions
    ez, hx, hy = fields = [in_place(name, grid) for name in ("ez", "hx", "hy")]
    drive = series("drive", grid.time_dim, data.doubles((steps,), -1, 1))
    low_x, low_y, i, j = middle(x, 0, 1), middle(y, 0, 1), middle(x, 1, 1), middle(y, 1, 1)
    curl = hy[t + 1, i, j] - hy[t + 1, i - 1, j] - hx[t + 1, i, j] + hx[t + 1, i, j - 1]
    updates = [
        (hx[t + 1, x, low_y], hx[t, x, low_y] - 0.5 * (ez[t, x, low_y + 1] - ez[t, x, low_y])),
        (hy[t + 1, low_x, y], hy[t, low_x, y] + 0.5 * (ez[t, low_x + 1, y] - ez[t, low_x, y])),
        (ez[t + 1, i, j], ez[t, i, j] + 0.7 * curl),
        (ez[t + 1, 0, y], drive[grid.time_dim]),
    ]
    tuned = Tuned(grid, [dv.Eq(*update) for update in updates], time_M=steps - 1)
    return Problem(
        tuned.setting,
        [(f.data[0], start) for f, start in zip(fields, starts, strict=True)],
        tuned.run,
        lambda: {f.name: f.data[0] for f in fields},
    )


def wave3d(data: Data, n: int, steps: int) -> Problem:
    weights = [-8.541667, 1.6, -0.2, 0.025396825, -0.0017857143]
    radius = len(weights) - 1
    start = data.floats((3, n, n, n), -1, 1)
    grid = dv.Grid((n, n, n), dtype=np.float32)
    p = dv.TimeFunction(name="p", grid=grid, time_order=2, space_order=radius)
    vel = field("vel", grid, data.floats((n, n, n), 0.02, 0.1))
    # The first step is at time 1, between levels 0 and 2.
    wavelet = series("wavelet", grid.time_dim, np.insert(data.floats((steps,), -1, 1), 0, 0))
    here = p.indexify()
    lap = weights[0] * here + sum(
        weights[d] * sum(here.subs(axis, axis + s) for axis in grid.dimensions for s in (-d, d))
        for d in range(1, radius + 1)
    )
    source = p[grid.stepping_dim + 1, n // 2, n // 2, n // 2]
    equations = [
        dv.Eq(p.forward, 2 * here - p.backward + vel * lap),
        dv.Eq(source, source + wavelet[grid.time_dim]),
    ]
    tuned = Tuned(grid, equations, time_m=1, time_M=steps, **inset(grid, radius, radius, radius))
    return Problem(tuned.setting, [(p.data, start)], tuned.run, lambda: {"p": p.data})


def hdiff(data: Data, ni: int, nj: int, nk: int, calls: int) -> Problem:
    """One expression, so that Devito itself decides what to store."""
    start = data.doubles((2, nk, nj, ni), 0, 1)
    grid = dv.Grid((nk, nj, ni), dtype=np.float64)
    t, (k, j, i) = grid.stepping_dim, grid.dimensions
    u = dv.TimeFunction(name="u", grid=grid, space_order=2)
    coeff = field("coeff", grid, data.doubles((nk, nj, ni), 0.01, 0.03))

    def at(dj: int, di: int) -> Symbolic:
        return u[t, k, j + dj, i + di]

    def lap(dj: int, di: int) -> Symbolic:
        return 4 * at(dj, di) - (at(dj, di + 1) + at(dj, di - 1) + at(dj + 1, di) + at(dj - 1, di))

    def flux(low: tuple[int, int], high: tuple[int, int]) -> Symbolic:
        raw = lap(*high) - lap(*low)
        return raw * (1 - clamp(1e300 * raw * (at(*high) - at(*low))))

    o = (0, 0)
    divergence = flux(o, (0, 1)) - flux((0, -1), o) + flux(o, (1, 0)) - flux((-1, 0), o)
    step = dv.Eq(u.forward, at(*o) - coeff * divergence)
    tuned = Tuned(grid, [step], time_M=calls - 1, **inset(grid, 0, 2, 2))
    return Problem(
        tuned.setting, [(u.data, start)], tuned.run, lambda: {"in": u.data[0], "out": u.data[1]}
    )


def vadv(data: Data, ni: int, nj: int, nk: int, calls: int) -> Problem:
    grid = dv.Grid((nk, nj, ni), dtype=np.float64)
    levels, j, i = grid.dimensions
    u = field("u", grid, data.doubles(grid.shape, 0, 1))
    w = field("w", grid, data.doubles(grid.shape, -1, 1))
    start = data.doubles(grid.shape, 0, 1)
    tend, c, d = (field(name, grid) for name in ("tend", "c", "d"))
    dtr = 3.0

    def eliminate(k: Symbolic, has_below: bool, has_above: bool) -> list[Symbolic]:
        rhs, diagonal, up = dtr * u[k, j, i] + tend[k, j, i], dtr, 0
        if has_above:
            up = 0.25 * w[k + 1, j, i]
            rhs -= up * (u[k + 1, j, i] - u[k, j, i])
        if has_below:
            down = -0.25 * w[k, j, i]
            rhs -= down * (u[k - 1, j, i] - u[k, j, i] + d[k - 1, j, i])
            diagonal -= down * (1 + c[k - 1, j, i])
        # A scalar keeps both stores in one loop.
        pivot = dv.types.Symbol(name=f"pivot{has_below:d}{has_above:d}", dtype=np.float64)
        return [
            dv.Eq(pivot, 1 / (diagonal - up)),
            dv.Eq(c[k, j, i], up * pivot),
            dv.Eq(d[k, j, i], rhs * pivot),
        ]

    def tendency(k: Symbolic) -> Symbolic:
        return dv.Eq(tend[k, j, i], dtr * (d[k, j, i] - u[k, j, i]))

    k = middle(levels, 0, 1)
    tuned = Tuned(
        grid,
        [
            *eliminate(0, False, True),
            *eliminate(middle(levels, 1, 1), True, True),
            *eliminate(nk - 1, True, False),
            tendency(nk - 1),
            dv.Eq(d[k, j, i], d[k, j, i] - c[k, j, i] * d[k + 1, j, i]),
            tendency(k),
        ],
    )
    return Problem(
        tuned.setting,
        [(tend.data, start)],
        lambda: sum(tuned.run() for _ in range(calls)),
        lambda: {"tend": tend.data},
    )


def poisson(data: Data, rows: int, cols: int, limit: int) -> Problem:
    """Two time levels take the place of the copy back."""
    start, _, density = data.doubles((3, rows, cols), 0, 1)
    grid = dv.Grid((rows, cols), dtype=np.float64)
    t, (x, y) = grid.stepping_dim, grid.dimensions
    phi = dv.TimeFunction(name="phi", grid=grid, space_order=1)
    rho = field("rho", grid, density)
    change = dv.Function(name="change", dimensions=(dv.Dimension("c"),), shape=(1,), grid=grid)
    largest = dv.types.Symbol(name="largest", dtype=np.float64)
    around = phi[t, x - 1, y] + phi[t, x + 1, y] + phi[t, x, y - 1] + phi[t, x, y + 1]
    equations = [
        dv.Eq(largest, 0),
        dv.Eq(phi.forward, 0.25 * (around + 1e-4 * rho)),
        dv.ReduceMax(largest, dv.Abs(phi.forward - phi)),
        dv.Eq(change[0], largest),
    ]
    tuned = Tuned(grid, equations, time_M=limit - 1, **inset(grid, 1, 1))
    done = 0

    def run() -> float:
        nonlocal done
        seconds = 0.0
        for done in range(1, limit + 1):
            seconds += tuned.run(time_m=done - 1, time_M=done - 1)
            if change.data[0] <= 0.03:
                break
        return seconds

    return Problem(tuned.setting, [(phi.data, start)], run, lambda: {"phi": phi.data[done % 2]})


def life(data: Data, height: int, width: int, steps: int) -> Problem:
    """Ghost cells take the place of periodic subscripts."""
    start = data.doubles((height, width), 0, 1) < 0.35
    grid = dv.Grid((height, width))
    t, (y, x) = grid.stepping_dim, grid.dimensions
    u = dv.TimeFunction(name="u", grid=grid, space_order=1, dtype=np.int8)
    wrapped = {-1: height - 1, height: 0}, {-1: width - 1, width: 0}
    ghosts = [
        *(dv.Eq(u[t, a, x], u[t, b, x]) for a, b in wrapped[0].items()),
        *(dv.Eq(u[t, y, a], u[t, y, b]) for a, b in wrapped[1].items()),
        *(
            dv.Eq(u[t, a, c], u[t, b, d])
            for a, b in wrapped[0].items()
            for c, d in wrapped[1].items()
        ),
    ]
    alive = sum(u[t, y + dy, x + dx] for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx)
    # A cell lives if this is 5, 6 or 7.
    score = 2 * alive + u[t, y, x]
    rule = clamp(dv.Min(score - 4, 8 - score))
    tuned = Tuned(grid, [*ghosts, dv.Eq(u.forward, rule)], time_M=steps - 1)
    return Problem(
        tuned.setting, [(u.data[0], start)], tuned.run, lambda: {"board": u.data[steps % 2]}
    )


def redblack(data: Data, n: int, steps: int) -> Problem:
    """Devito runs a sweep in place on one thread, so each colour writes the other of two grids."""
    start = data.doubles((n, n), 0, 1)
    grid = dv.Grid((n, n), dtype=np.float64)
    t, (x, y) = grid.stepping_dim, grid.dimensions
    p, q = in_place("p", grid), in_place("q", grid)
    rhs = field("rhs", grid, data.doubles((n, n), -0.01, 0.01))
    signs = (-1.0) ** np.arange(n)
    chequer = series("row_sign", x, signs) * series("column_sign", y, signs)

    def relax(f: Symbolic, at: Symbolic, is_due: Symbolic) -> Symbolic:
        around = f[at, x - 1, y] + f[at, x + 1, y] + f[at, x, y - 1] + f[at, x, y + 1]
        return f[at, x, y] + 1.7 * is_due * (0.25 * (around - rhs[x, y]) - f[at, x, y])

    mirrors = ((0, 1), (n - 1, n - 2))
    equations = [
        dv.Eq(q.forward, relax(p, t, (1 - chequer) / 2)),
        dv.Eq(p.forward, relax(q, t + 1, (1 + chequer) / 2)),
        *(dv.Eq(f[t + 1, x, edge], p[t + 1, x, inner]) for f in (p, q) for edge, inner in mirrors),
    ]
    tuned = Tuned(grid, equations, time_M=steps - 1, **inset(grid, 1, 1))
    starts = [(f.data[0], start) for f in (p, q)]
    return Problem(tuned.setting, starts, tuned.run, lambda: {"p": p.data[0]})


if __name__ == "__main__":
    dv.configuration["language"] = "openmp"
    dv.configuration["log-level"] = "ERROR"
    compiler = dv.configuration["compiler"]
    flags = dict.fromkeys([*compiler.cflags, WIDEST_VECTORS, *compiler.ldflags])
    serve(
        f"Devito {version('devito')}, on the cases rewritten in its language\n"
        f"opt=advanced, blocks chosen by trial; {compiler.cc} {' '.join(flags)}",
        {
            case.__name__: case
            for case in (jacobi2d, heat3d, fdtd2d, wave3d, hdiff, vadv, poisson, life, redblack)
        },
    )
