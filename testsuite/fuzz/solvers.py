"""Random solvers in two files: sweeps among host accesses, reductions, logs and convergence tests.

Each sweep averages, so values stay bounded, unless the program plants an infinity.
"""

import random
from dataclasses import dataclass, field

from spec import Case, Run

PAD = 2
COUNTERS = "ijk"
GRIDS = ["g->a", "g->b", "g->c"]
# The last two live in memory.
REALS = ["x", "y", "z", "single", "g->norm", "noted"]
SIDES = {1: [3000], 2: [150, 170], 3: [40, 36, 44]}
REDUCTIONS = [
    "{s} = fmax({s}, fabs({d}));",
    "if (fabs({d}) > {s}) {s} = fabs({d});",
    "{s} = {s} > fabs({d}) ? {s} : fabs({d});",
    "if ({d} > {s}) {s} = {d};",
    "{s} = fmin({s}, fabs({d}));",
    "{s} += ({d}) * ({d});",
    "{s} += fabs({d}) * g->weight;",
    "{s} += {d};",
]
COUNTS = ["if (fabs({d}) > {c}) flag = 1;", "flag |= {d} > {c};", "flag += {d} > {c};"]
DERIVATIONS = [
    "{p}",
    "sqrt(fabs({p}))",
    "sqrt({p} / g->n[0])",
    "{p} + {q}",
    "{p} - {q}",
    "{p} * {q} * 1e-3",
    "{p} * g->weight",
    "1.0f / (1 + {p})",
    "{p} / ({q} + 1.0f)",
    "fmax({p}, {q})",
    "{p} > {q} ? {p} : {q}",
    "0.5 * {p} + flag",
]


@dataclass
class Statement:
    kind: str
    # In the time loop; and the routine that it calls, if any.
    text: str
    routine: str = ""


@dataclass
class Solver:
    rank: int
    ctype: str
    has_tables: bool
    statements: list[Statement] = field(default_factory=list)
    test: str = "1"
    is_hostile: bool = True

    @property
    def idioms(self) -> set[str]:
        return {f"{self.rank}d", self.ctype, *(statement.kind for statement in self.statements)}

    def edits(self) -> list[tuple[object, int]]:
        return [(self.statements.pop, index) for index in range(len(self.statements))]

    def at(self, grid: str, subscripts: list[str]) -> str:
        if self.has_tables:
            return grid + "".join(f"[{subscript}]" for subscript in subscripts)
        index = subscripts[0]
        for axis, subscript in enumerate(subscripts[1:], 1):
            index = f"({index}) * g->n[{axis}] + {subscript}"
        return f"{grid}[{index}]"

    def heading(self) -> str:
        pointer = self.ctype + " " + "*" * (self.rank if self.has_tables else 1)
        return (
            f'#include "support.h"\ntypedef {pointer}grid;\n'
            "struct state { int n[3], place[3][8]; grid a, b, c; double norm, weight, *log; };\n"
            "extern double noted;\n"
        )

    def other_source(self) -> str:
        return self.heading() + "".join(f"{s.routine}\n" for s in self.statements if s.routine)

    def source(self) -> str:
        sides = [f"g->n[{axis}]" for axis in range(self.rank)]
        size = (", " if self.has_tables else " * ").join(sides)
        maker = "NEW_TABLE" if self.has_tables else "NEW_ARRAY"
        lines = [
            "struct state state = { .norm = 1 }, *g = &state;",
            "int steps = argument(argc, argv, 1, 0, 60), t, flag = 1;",
            "unsigned answers = 0;",
            "double x = 9, y = 8, z = 7;",
            "float single = 6;",
            *(
                f"{side} = argument(argc, argv, {axis + 2}, 1, 3000) + {2 * PAD};"
                for axis, side in enumerate(sides)
            ),
            *(f'{grid} = {maker}("{grid[-1]}", {self.ctype}, {size});' for grid in GRIDS),
            'g->log = NEW_ARRAY("log", double, 8 * 62);',
            "g->weight = steps % 5 ? 0.25 : -0.25;",
            f"for (int d = 0; d < {self.rank}; d++) for (int p = 0; p < 8; p++)",
            "\tg->place[d][p] = next_input() * 37 % g->n[d];",
            "#pragma stencil",
            f"for (t = 0; t < steps && ({self.test}); t++) {{",
            *(f"\t{statement.text}" for statement in self.statements),
            "}",
            "report_arrays();",
            *(f'report_scalar("{name}", {name});' for name in ("t", "answers", "x", *REALS[3:])),
        ]
        prototypes = "".join(f"{s.routine.split('{')[0]};\n" for s in self.statements if s.routine)
        body = "".join(f"\t{line}\n" for line in lines)
        return (
            f"{self.heading()}double noted = 5;\n{prototypes}"
            f"\nint main(int argc, char **argv)\n{{\n{body}}}\n"
        )


class Writer:
    def __init__(self, chance: random.Random, solver: Solver):
        self.chance = chance
        self.solver = solver
        self.counters = list(COUNTERS[: solver.rank])
        # Statements mostly use the results of recent ones.
        self.recent = ["x"]
        self.routines = 0

    def loops(self, body: str, margin: int = PAD) -> str:
        heads = (
            f"for (int {name} = {margin}; {name} < g->n[{axis}] - {margin}; {name}++) "
            for axis, name in enumerate(self.counters)
        )
        return f"{''.join(heads)}{{ {body} }}"

    def near(self, grid: str, wraps: bool = False) -> str:
        offsets = [self.chance.choice([0, 0, 0, 1, -1, 1, -1, 2, -2]) for _ in self.counters]
        return self.solver.at(
            grid,
            [
                f"({name} + g->n[{axis}] + {offset}) % g->n[{axis}]"
                if wraps and offset
                else f"{name} + {offset}"
                for axis, (name, offset) in enumerate(zip(self.counters, offsets, strict=True))
            ],
        )

    def here(self, grid: str) -> str:
        return self.solver.at(grid, self.counters)

    def listed(self, index: str) -> str:
        subscripts = [f"g->place[{axis}][{index}]" for axis in range(self.solver.rank)]
        return self.solver.at(self.chance.choice(GRIDS), subscripts)

    def limit(self) -> str:
        return f"{10 ** self.chance.uniform(-2, 3):.3g}"

    def operand(self) -> str:
        return self.chance.choice([*self.recent[-2:] * 3, *REALS])

    def sometimes(self) -> str:
        return f"if (t % {self.chance.choice([5, 7, 13])} == 4) "

    def outlined(self, kind: str, text: str, result: str = "") -> Statement:
        """TEXT stays in the loop, or moves to the other file."""
        if self.chance.random() < 0.65:
            return Statement(kind, text)
        self.routines += 1
        name = f"routine{self.routines}"
        if result not in ("x", "y", "z", "single", "flag"):
            routine = f"void {name}(struct state *g, int t) {{ {text} }}"
            return Statement(f"{kind}-routine", f"{name}(g, t);", routine)
        ctype = {"single": "float", "flag": "int"}.get(result, "double")
        routine = (
            f"{ctype} {name}(struct state *g, int t)"
            f" {{ {ctype} {result} = 0; {text} return {result}; }}"
        )
        taker = self.chance.choice([f"{result} = "] * 5 + [""])
        return Statement(f"{kind}-routine", f"{taker}{name}(g, t);", routine)

    def reduction(self, kind: str, store: str, difference: str) -> Statement:
        chance = self.chance
        if chance.random() < 0.2:
            result, update = "flag", chance.choice(COUNTS)
        else:
            result, update = chance.choice(REALS), chance.choice(REDUCTIONS)
        self.recent.append(result)
        sums = "{s} +=" in update and result in REALS[:4] and chance.random() < 0.5
        pragma = f'_Pragma("omp parallel for reduction(+:{result})") ' if sums else ""
        start = "" if chance.random() < 0.1 else f"{result} = {chance.choice([0, 0, 0, -1, 0.5])}; "
        body = f"{update.format(s=result, d=difference, c=self.limit())} {store}"
        return self.outlined(kind, start + pragma + self.loops(body), result)

    def sweep(self) -> Statement:
        to, source = self.chance.sample(GRIDS, 2)
        wraps = self.chance.random() < 0.08
        taps = " + ".join(self.near(source, wraps) for _ in range(3))
        value = f"0.25f * ({taps} + {self.here(self.chance.choice([to, source]))})"
        store = f"{self.here(to)} = {value};"
        if self.chance.random() < 0.35:
            return self.reduction("measured-sweep", store, f"{value} - {self.here(source)}")
        return self.outlined("sweep", self.loops(store, 0 if wraps else PAD))

    def norm(self) -> Statement:
        grid = self.chance.choice(GRIDS)
        return self.reduction("norm", "", f"{self.near(grid)} - {self.here(grid)}")

    def rotation(self) -> Statement:
        one, other = self.chance.sample(GRIDS, 2)
        if self.chance.random() < 0.5:
            return self.outlined("copy", self.loops(f"{self.here(one)} = {self.here(other)};"))
        return self.outlined("swap", f"{{ grid kept = {one}; {one} = {other}; {other} = kept; }}")

    def access(self) -> Statement:
        chance = self.chance
        one, each = self.listed(str(chance.randrange(8))), self.listed("p")
        loop = f"for (int p = 0; p < {chance.choice(['2', '8', 't % 8'])}"
        kind, text = chance.choice(
            [
                ("probe", f"g->log[8 * t + 7] = {one};"),
                ("source", f"{one} = 0.5 * {one} + t % 7;"),
                ("sources", f"{loop}; p++) {each} += 0.25;"),
                ("receivers", f"{loop}; p++) g->log[8 * t + p] += {each};"),
                ("search", f"{loop} && {each} < 80; p++) {self.listed('7 - p')} *= 0.5;"),
                ("clamp", f"if ({one} > 30) {self.listed('3')} = 1;"),
            ]
        )
        if chance.random() < 0.06:
            kind, text = "infinity", f"if (t == {chance.randint(2, 9)}) {one} = INFINITY;"
        return self.outlined(kind, text)

    def border(self) -> Statement:
        grid, axis = self.chance.choice(GRIDS), self.chance.randrange(self.solver.rank)
        heads = "".join(
            f"for (int {name} = 0; {name} < g->n[{other}]; {name}++) "
            for other, name in enumerate(self.counters)
            if other != axis
        )
        mirrors = self.chance.random() < 0.3
        to = [PAD - 1 if other == axis else name for other, name in enumerate(self.counters)]
        source = [
            self.chance.choice(["3", f"g->n[{axis}] - 3"])
            if other == axis
            else f"g->n[{other}] - 1 - {name}" * mirrors or name
            for other, name in enumerate(self.counters)
        ]
        at = self.solver.at
        return self.outlined(
            "border", f"{heads}{at(grid, list(map(str, to)))} = {at(grid, source)};"
        )

    def comparison(self) -> str:
        limit = self.chance.choice([self.limit()] * 3 + [f"0.3 * {self.operand()}", "0"])
        sides = self.chance.sample([self.operand(), limit], 2)
        text = f" {self.chance.choice(['<', '>', '<', '>', '<=', '>=', '!=', '=='])} ".join(sides)
        return self.chance.choice([text, text, text, f"!({text})", self.operand()])

    def arithmetic(self) -> Statement:
        chance, operand = self.chance, self.operand()
        value = chance.choice(DERIVATIONS).format(p=operand, q=self.operand())
        target = chance.choice(REALS)
        self.recent.append(target)
        return Statement("arithmetic", f"{chance.choice(['', '', 'if (!t) '])}{target} = {value};")

    def test(self) -> Statement:
        """Of the latest result, as solvers have it."""
        result, limit = self.recent[-1], self.limit()
        value = self.chance.choice([result, result, f"sqrt({result} / 9)", f"2 * {result} + y"])
        test = self.chance.choice([f"{value} > {limit}", f"{value} < {limit}", result])
        return Statement("test", f"if ({test}) answers += t * t + 1; else answers *= 3;")

    def use(self) -> Statement:
        operand, test = self.operand(), self.comparison()
        kind, text = self.chance.choice(
            [
                ("test", f"if ({test}) answers += t * t + 1; else answers *= 3;"),
                ("answer", f"answers = answers * 3 + !!({test});"),
                ("break", f"if (t > 5 && ({test})) break;"),
                ("log", f"g->log[8 * t + {self.chance.randrange(8)}] = {operand};"),
                ("log", f"g->log[t / 2] = {operand};"),
                ("reread", f"{self.sometimes()}z = g->log[8 * (t - 2) + t % 8];"),
                ("print", f'{self.sometimes()}printf("%d %g\\n", t, fabs({operand}));'),
                (
                    "line",
                    f'printf("%d %a %d", t, fabs({operand}), flag); puts(""); fflush(stdout);',
                ),
                ("report", f'{self.sometimes()}report_scalar("seen", {operand});'),
                ("feedback", f"{self.sometimes()}{self.listed('1')} = {operand} > 1;"),
            ]
        )
        return Statement(kind, text)


def generate_solver(seed: int) -> Case:
    chance = random.Random(seed)
    rank = chance.choice([1, 2, 2, 2, 3])
    solver = Solver(rank, chance.choice(["double", "float"]), rank > 1 and chance.random() < 0.25)
    writer = Writer(chance, solver)
    sweeps = [writer.sweep, writer.sweep, writer.norm, writer.norm, writer.rotation]
    others = [writer.access, writer.border, writer.arithmetic, writer.use, writer.use, writer.use]
    solver.statements.append(writer.sweep())
    for _ in range(chance.randint(1, 3)):
        known = len(writer.recent)
        solver.statements.append(chance.choice(sweeps)())
        if len(writer.recent) > known and chance.random() < 0.7:
            solver.statements.append(writer.test())
        solver.statements += [chance.choice(others)() for _ in range(chance.randint(0, 3))]
    if chance.random() < 0.3:
        solver.test = f"t < 4 || {writer.comparison()}"
    # Only one thread gives an OpenMP sum the plain build's bits, and no device does.
    threads = "1" if "omp" in solver.source() + solver.other_source() else "1234"

    def run(steps: int, share: float, **settings: str) -> Run:
        sides = [max(int(side * share * chance.uniform(0.7, 1)), 1) for side in SIDES[rank]]
        settings |= {"STENCIL_TARGET": "cpu", "OMP_NUM_THREADS": chance.choice(threads)}
        return Run(steps, sides, settings)

    runs = [
        run(chance.randint(0, 9), 0.04),
        run(chance.randint(8, 60), 0.3),
        run(chance.randint(8, 30), 1),
        run(chance.randint(8, 14), 0.3, STENCIL_VERIFY="1"),
    ]
    runs.append(Run(20, runs[2].extents, {"OMP_NUM_THREADS": "1"}))
    options = [chance.choice(["-O0", "-O1", "-O2"]), "-fopenmp", "-fchecking"]
    return Case(seed, solver, options, runs, ["-fplugin-arg-stencil-routines"])


def without_openmp(case: Case) -> Case:
    """For a device or ranks, where an OpenMP sum may be reordered."""
    case.options.remove("-fopenmp")
    return case
