"""Random time loops whose grid shows only at run time: routines in another file are given rows,
windows, directions, coarser grids, neighbour tables, and one array twice.

Each statement averages, so values stay bounded. Any arguments are valid C, so calls that alias
harmfully occur too, and must run as written.
"""

import random
from dataclasses import dataclass, field

from spec import Case, Run

PAD = 2
FINE = ["a", "b", "c"]
COARSE = ["p", "q"]
COUNTERS = "ijk"
SIZES = "real *to, const real *from, const real *add, const int *n, const int *m"


@dataclass
class Statement:
    kind: str
    # In the time loop; and the routine that it calls, if any.
    text: str
    routine: str = ""


@dataclass
class Flow:
    rank: int
    ctype: str
    clauses: str
    statements: list[Statement] = field(default_factory=list)
    is_hostile: bool = True

    @property
    def idioms(self) -> set[str]:
        return {f"rank-{self.rank}", *(statement.kind for statement in self.statements)}

    def edits(self) -> list[tuple[object, int]]:
        return [(self.statements.pop, index) for index in range(len(self.statements))]

    def heading(self) -> str:
        return f'#include "support.h"\n\ntypedef {self.ctype} real;\n'

    def other_source(self) -> str:
        routines = [statement.routine for statement in self.statements if statement.routine]
        return "\n".join([self.heading(), *routines, ""])

    def source(self) -> str:
        axes = range(self.rank)
        sides = ", ".join(f"argument(argc, argv, {d + 2}, 8, 400)" for d in axes)
        lines = [
            self.heading(),
            *(s.routine.split("\n")[0] + ";" for s in self.statements if s.routine),
            "int main(int argc, char **argv)",
            "{",
            "int steps = argument(argc, argv, 1, 0, 40), walls = steps % 3;",
            f"const int n[] = {{ {sides} }}, m[] = {{ {', '.join(f'n[{d}] / 2' for d in axes)} }};",
            f"int cells = {' * '.join(f'n[{d}]' for d in axes)};",
            *(f'real *{name} = NEW_ARRAY("{name}", real, cells);' for name in FINE + COARSE),
            'real *past = NEW_ARRAY("past", real, 2 * cells), *spare;',
            f"int less[{self.rank}][400], more[{self.rank}][400];",
            f"for (int d = 0; d < {self.rank}; d++) for (int i = 0; i < n[d]; i++) {{",
            "less[d][i] = i ? i - 1 : walls ? n[d] - 1 : 0;",
            "more[d][i] = walls == 2 && i == n[d] / 2 ? i / (d + 1) : (i + 1 + d % 2) % n[d];",
            "}",
            f"#pragma stencil {self.clauses}",
            "for (int t = 0; t < steps; t++) {",
            *(statement.text for statement in self.statements),
            "}",
            "report_arrays();",
            "return 0;",
            "}",
        ]
        return "\n".join(lines) + "\n"


class Writer:
    def __init__(self, chance: random.Random, program: Flow) -> None:
        self.chance = chance
        self.program = program
        self.counters = COUNTERS[: program.rank]

    def flat(self, subscripts: list[str], sides: str = "n") -> str:
        index = f"({subscripts[0]})"
        for d, subscript in enumerate(subscripts[1:], 1):
            index = f"({index} * {sides}{d} + ({subscript}))"
        return index

    def near(self, sides: str = "n") -> str:
        radius = self.chance.choice([1, 1, PAD])
        steps = [self.chance.randint(-radius, radius) for _ in self.counters]
        return self.flat([f"{c} + {s}" for c, s in zip(self.counters, steps, strict=True)], sides)

    def loops(self, sides: str = "n", pad: int = PAD, skipped: int = -1) -> str:
        return " ".join(
            f"for (int {c} = {pad}; {c} < {sides}{d} - {pad}; {c}++)"
            for d, c in enumerate(self.counters)
            if d != skipped
        )

    def grids(self, names: list[str]) -> list[str]:
        """The output, a stencil's input, and a pointwise input, which is often the output."""
        to, source = self.chance.sample(names, 2)
        source = to if self.chance.random() < 0.03 else source
        return [to, source, self.chance.choice([to, *names])]

    def call(self, kind: str, body: str, grids: list[str], **extras: str) -> Statement:
        """BODY in a routine. EXTRAS are further int parameters, or tables if their names say so."""
        name = f"step{len(self.program.statements)}"
        more = "".join(f", const int {'*' * key.startswith('table')}{key}" for key in extras)
        sizes = " ".join(f"int {s}{d} = {s}[{d}];" for s in "nm" for d in range(self.program.rank))
        routine = f"void {name}({SIZES}{more})\n{{\n{sizes}\n{body}\n}}"
        return Statement(kind, f"{name}({', '.join([*grids, 'n, m', *extras.values()])});", routine)

    def sweep(self) -> Statement:
        sides = self.chance.choice("nnm")
        here = self.flat(list(self.counters), sides)
        value = f"(add[{here}] + from[{self.near(sides)}] + from[{self.near(sides)}]) / 3"
        grids = self.grids(FINE if sides == "n" else COARSE)
        return self.call("sweep", f"{self.loops(sides)} to[{here}] = {value};", grids)

    def long_loop(self) -> Statement:
        def offset() -> str:
            return self.flat([str(self.chance.randint(-1, 1)) for _ in self.counters])

        cells = " * ".join(f"n{d}" for d in range(self.program.rank))
        edge = self.flat(["1"] * self.program.rank)
        loop = f"for (int c = {edge}; c < {cells} - {edge}; c += {self.chance.choice('1112')})"
        value = f"(add[c] + from[c + {offset()}] + from[c + {offset()}]) / 3"
        if self.chance.random() < 0.3:
            loop, value = f"for (int c = 0; c < {cells}; c++)", "(add[c] + from[c]) / 2"
        return self.call("long-loop", f"{loop} to[c] = {value};", self.grids(FINE))

    def corner(self, lengths: list[str]) -> str:
        places = [
            self.chance.choice(["0", "1", f"(n[{d}] - {length}) / 2", f"n[{d}] - {length}"])
            for d, length in enumerate(lengths)
        ]
        return self.flat(places).replace("n1", "n[1]").replace("n2", "n[2]")

    def window(self) -> Statement:
        """A box, which has no loop along the axes where it is one cell thick."""
        thick = [self.chance.random() < 0.6 for _ in self.counters]
        thick[self.chance.randrange(len(thick))] = True
        lengths = [
            self.chance.choice([f"(n[{d}] - 2)", f"(n[{d}] / 3)"]) if is_thick else "1"
            for d, is_thick in enumerate(thick)
        ]
        here = self.flat([c if t else "0" for c, t in zip(self.counters, thick, strict=True)])
        extents = {f"end_{c}": length for c, length in zip(self.counters, lengths, strict=True)}
        loops = " ".join(
            f"for (int {c} = 0; {c} < end_{c}; {c}++)"
            for c, is_thick in zip(self.counters, thick, strict=True)
            if is_thick
        )
        corner = self.corner(lengths)
        grids = [
            f"{self.chance.choice(FINE)} + {self.chance.choice([corner, self.corner(lengths)])}"
            for _ in range(3)
        ]
        body = f"{loops} to[{here}] = (add[{here}] + from[{here}]) / 2;"
        return self.call("window", body, grids, **extents)

    def direction(self) -> Statement:
        steps = {f"d{c}": self.chance.choice(["0", "1", "-2", "t % 3 - 1"]) for c in self.counters}
        here, there = (self.flat([c + f" + d{c}" * far for c in self.counters]) for far in (0, 1))
        body = f"{self.loops()} to[{here}] = (from[{here}] + from[{there}]) / 2;"
        return self.call("direction", body, self.grids(FINE), **steps)

    def transfer(self) -> Statement:
        def fine() -> str:
            return self.flat([f"2 * {c} + {self.chance.randint(-1, 1)}" for c in self.counters])

        here = self.flat(list(self.counters), "m")
        big, small = self.chance.choice(FINE), self.chance.choice(COARSE)
        match self.chance.randrange(3):
            case 0:
                body = f"{self.loops('m', 1)} to[{here}] = (from[{fine()}] + from[{fine()}]) / 2;"
                return self.call("restriction", body, [small, big, big])
            case 1:
                body = f"{self.loops('m', 1)} to[{fine()}] = from[{here}] / 2 + 1;"
            case _:
                halves = [
                    self.chance.choice([f"{c} / 2", f"({c} + 1) >> 1"]) for c in self.counters
                ]
                point = self.flat(list(self.counters))
                value = f"(add[{point}] + from[{self.flat(halves, 'm')}]) / 2"
                body = f"{self.loops()} to[{point}] = {value};"
        return self.call("interpolation", body, [big, small, big])

    def tables(self) -> Statement:
        def place() -> str:
            return self.flat([self.chance.choice([c, f"table_{c}[{c}]"]) for c in self.counters])

        tables = {
            f"table_{c}": f"{self.chance.choice(['less', 'more'])}[{d}]"
            for d, c in enumerate(self.counters)
        }
        here = self.flat(list(self.counters))
        body = f"{self.loops(pad=0)} to[{here}] = (from[{place()}] + from[{place()}]) / 2;"
        return self.call("tables", body, self.grids(FINE), **tables)

    def history(self) -> Statement:
        axis = self.chance.randrange(self.program.rank)
        wall, inside = self.chance.choice([("0", "1"), (f"n{axis} - 1", f"n{axis} - 3")])
        edge, inner = (
            self.flat([at if d == axis else c for d, c in enumerate(self.counters)])
            for at in (wall, inside)
        )
        others = [(d, c) for d, c in enumerate(self.counters) if d != axis]
        place = others[0][1] + "".join(f" * n{d} + {c}" for d, c in others[1:])
        kept = f"((real *)from)[{self.chance.choice('12')} * ({place})]"
        body = (
            f"{self.loops(pad=0, skipped=axis)} "
            f"{{ to[{edge}] = ({kept} + to[{inner}]) / 2; {kept} = to[{inner}]; }}"
        )
        past = self.chance.choice(["past", "past + cells"])
        return self.call("history", body, [self.chance.choice(FINE), past, "past"])

    def mirror(self) -> Statement:
        """Ghosts at one wall, with subscripts that count from a run-time bound."""
        axis = self.chance.randrange(self.program.rank)
        skip = self.chance.choice("01")
        ghost, cell = self.chance.choice(
            [
                ("3 - g - low", f"2 + {skip} + g - low"),
                (f"n{axis} - 2 + g - low", f"n{axis} - 1 - {skip} - g - low"),
            ]
        )
        to, source = (
            self.flat([at if d == axis else c for d, c in enumerate(self.counters)])
            for at in (ghost, cell)
        )
        loops = self.loops(pad=self.chance.randrange(3), skipped=axis)
        body = f"{loops} for (int g = 1; g <= depth; g++) to[{to}] = to[{source}] / 2;"
        depth = self.chance.choice(["1", "2", "1 + t % 2"])
        return self.call("mirror", body, self.grids(FINE), low="1", depth=depth)

    def host(self) -> Statement:
        one, other = self.chance.sample(FINE, 2)
        cell = f"{one}[(t * 37 + cells / {self.chance.randint(2, 9)}) % cells]"
        swap = f"spare = {one}, {one} = {other}, {other} = spare;"
        return Statement(
            "host", self.chance.choice([swap, swap, f"{cell} += 1;", f'printf("%a\\n", {cell});'])
        )


def generate_flow(seed: int) -> Case:
    chance = random.Random(seed)
    clauses = chance.choice(["", "tile(3, 4, 9)", "tile(5, 3, 5)", "tile(0, 2, 16)"])
    program = Flow(chance.choice([2, 2, 3]), chance.choice(["float", "double"]), clauses)
    writer = Writer(chance, program)
    kinds = [writer.long_loop, writer.window, writer.direction, writer.transfer, writer.tables]
    kinds = [*chance.sample([*kinds, writer.history, writer.mirror], 2), writer.sweep, writer.host]
    if chance.random() < 0.15:
        kinds = [writer.long_loop, writer.long_loop, writer.host]
    for _ in range(chance.randint(2, 5)):
        program.statements.append(chance.choice(kinds)())
    largest = 200 if program.rank == 2 else 44
    runs = [
        Run(
            steps,
            [chance.randint(least, most) for _ in range(program.rank)],
            {"STENCIL_TARGET": "cpu", "OMP_NUM_THREADS": threads} | extra,
        )
        for steps, least, most, threads, extra in [
            (chance.randint(1, 9), 8, 20, "1", {}),
            (6, largest // 2, largest, "1", {}),
            (7, largest // 2, largest, "3", {}),
            (8, largest // 2, largest, "4", {}),
            (chance.randint(3, 5), 16, largest // 2, "2", {"STENCIL_VERIFY": "1"}),
        ]
    ]
    # Under the default tuning, thin nests run at once beside sweeps that wait.
    runs.append(Run(9, [largest - 1] * program.rank, {"OMP_NUM_THREADS": "2"}))
    case = Case(seed, program, [chance.choice(["-O1", "-O2"])], runs)
    case.plugin_options.append("-fplugin-arg-stencil-routines")
    return case
