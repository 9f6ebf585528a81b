"""Random sweeps whose loops count offsets, pointers or what is left, and that hand values on.

Beside its own counter, each loop keeps `i` and `base`, or `j` and `k`, in step.
"""

import random
from dataclasses import dataclass, field

from spec import Case, Run

PAD = 3
COUNTERS = ["int", "int", "int", "long", "size_t", "unsigned"]
CELLS = ["double", "double", "float", "int", "unsigned char"]
TOP, BOTTOM, RIGHT = str(PAD), f"(h - {PAD})", f"(w - {PAD})"
UP, DOWN = f"i = {TOP}, base = {TOP} * w", f"i = {BOTTOM} - 1, base = ({BOTTOM} - 1) * w"
ROW_LOOPS = {
    "rows": f"for (i = {TOP}; i < {BOTTOM}; i++) {{ base = i * w;",
    "row-offsets": f"for ({UP}; base < {BOTTOM} * w; base += w, i++) {{",
    "last-offset": f"for ({UP}; base <= ({BOTTOM} - 1) * w; base += w, i++) {{",
    "loose-offset": f"for ({UP}; base < {BOTTOM} * w - 2; base += w, i++) {{",
    "unequal-offset": f"for ({UP}; base != {BOTTOM} * w; base += w, i++) {{",
    "offsets-down": f"for ({DOWN}; base >= {TOP} * w; base -= w, i--) {{",
    "row-pointers": f"for ({UP}, p = c + base; p < c + {BOTTOM} * w; p += w, base += w, i++) {{",
    "rows-left": f"for ({UP}, rows = h - {2 * PAD}; rows--; base += w, i++) {{",
    "rows-left-down": f"for ({DOWN}, rows = 0; rows < h - {2 * PAD}; rows++, base -= w, i--) {{",
    "row-step": f"for (i = {TOP}; i < {BOTTOM}; i += stride) {{ base = i * w;",
}
FORTH, BACK = f"j = {PAD}, k = base + {PAD}", f"j = {RIGHT} - 1, k = base + {RIGHT} - 1"
# Each has its direction, its head and its tail.
COLUMN_LOOPS = {
    "columns": (1, f"for (j = {PAD}; j < {RIGHT}; j++) {{ k = base + j;", "}"),
    "offsets": (1, f"for ({FORTH}; k < base + {RIGHT}; k++, j++) {{", "}"),
    "unequal": (1, f"for ({FORTH}; k != base + {RIGHT}; k++, j++) {{", "}"),
    "back": (-1, f"for ({BACK}; k >= base + {PAD}; k--, j--) {{", "}"),
    "cells-left": (
        1,
        f"for ({FORTH}, cells = w - {2 * PAD}; cells > 0; cells--, k++, j++) {{",
        "}",
    ),
    "do": (1, f"{FORTH}, cells = w - {2 * PAD}; do {{", "k++, j++; } while (--cells);"),
    "count-back": (-1, f"for ({BACK}, cells = {2 * PAD}; cells < w; cells++, k--, j--) {{", "}"),
    "colour": (2, f"for (j = {PAD} + odd, k = base + j; j < {RIGHT}; j += 2, k += 2) {{", "}"),
    "limits": (1, "for (j = from[i]; j < to[i]; j++) { k = base + j;", "}"),
    "limits-back": (-1, "for (j = to[i] - 1; (int)j >= from[i]; j--) { k = base + j;", "}"),
    "moving-start": (1, f"for (j = from[i]; j < {RIGHT}; j++) {{ k = base + j;", "}"),
    "moving-end": (1, f"for (j = {PAD}; j < to[i + 1]; j++) {{ k = base + j;", "}"),
    "step": (1, f"for (j = {PAD}; j < {RIGHT}; j += stride) {{ k = base + j;", "}"),
}
MOVED_LIMITS = (
    f"for (int y = 0; y < h; y++) from[y] = {PAD} + (y + t) % 4, to[y] = {RIGHT} - y * t % 5;"
)
FLIPS = ["odd = 1 - odd;", "odd ^= 1;", "odd = !odd;", "odd = (odd + 1) % 2;"]
LOW_BOUNDS = ["({c} > {r} + {wall} ? {c} - {r} : {wall})", "({c} <= {wall} ? {c} : {c} - 1)"]
HIGH_BOUNDS = ["({c} + {r} < {wall} ? {c} + {r} : {wall})", "({c} == {wall} ? {c} : {c} + 1)"]


@dataclass
class Term:
    """One part of a cell's new value, with what it does around the loops and after the store."""

    name: str
    value: str
    before_rows: str = ""
    before_row: str = ""
    before_store: str = ""
    after_store: str = ""
    after_row: str = ""
    after_rows: str = ""


@dataclass
class Spelled:
    counter: str
    cell: str
    rows: str
    columns: str
    width: str
    output: str
    flip: str
    shown: list[str]
    terms: list[Term] = field(default_factory=list)
    is_hostile: bool = True

    @property
    def idioms(self) -> set[str]:
        return {self.counter, self.cell, self.rows, self.columns, *(t.name for t in self.terms)}

    def edits(self) -> list[tuple[object, int]]:
        return [(self.terms.pop, index) for index in range(len(self.terms))]

    def source(self) -> str:
        _, head, tail = COLUMN_LOOPS[self.columns]
        cell, terms = self.cell, self.terms
        total = " + ".join(["a[k]", *(term.value for term in terms)])
        lines = [
            "int steps = argument(argc, argv, 1, 0, 9), radius = 1 + steps % 2;",
            f"int h = argument(argc, argv, 2, 1, 99) + {2 * PAD}, stride = 1 + (steps == 4);",
            self.width,
            *(f'{cell} *{name} = NEW_ARRAY("{name}", {cell}, h * w);' for name in "abc"),
            f"{cell} *p = c, *out;",
            'double *shared = NEW_ARRAY("shared", double, w);',
            "int far[] = { next_input() % 2 ? w : 1, next_input() % 2 ? -w : -2, w + steps % 2 };",
            "int *from = new_indices(h), *to = new_indices(h);",
            "for (int y = 0; y < h; y++) {",
            f"from[y] = {PAD} + from[y] * w / (3 * h), to[y] = {RIGHT} - to[y] * w / (3 * h);",
            "if (y % 5 == 4) from[y] = to[y] = 1;",
            "}",
            f"{self.counter} i = 0, j = 0, base = 0, k = 0, rows = 0, cells = 0, odd = 0;",
            "double held[3] = { 0 }, near = 0, next = 0, flux = 0, sign = 1, above = 0;",
            "#pragma stencil",
            "for (int t = 0; t < steps; t++) {",
            f"out = {self.output}, odd = t % 2;",
            MOVED_LIMITS if self.columns.startswith("moving") else "",
            *(term.before_rows for term in terms),
            ROW_LOOPS[self.rows],
            *(term.before_row for term in terms),
            head,
            *(term.before_store for term in terms),
            f"out[k] = fabs({total}) * {1 / (1 + 2 * len(terms))};",
            *(term.after_store for term in terms),
            tail,
            *(term.after_row for term in terms),
            self.flip,
            "}",
            *(term.after_rows for term in terms),
            "out = a, a = b, b = out;",
            "}",
            "report_arrays();",
            *(f'report_scalar("{name}", {name});' for name in self.shown),
        ]
        body = "".join(f"\t{line}\n" for line in lines if line)
        headers = '#include <stdlib.h>\n#include "support.h"\n'
        return f"{headers}\nint main(int argc, char **argv)\n{{\n{body}}}\n"


class Writer:
    def __init__(self, chance: random.Random, program: Spelled):
        self.chance = chance
        self.program = program
        self.step = COLUMN_LOOPS[program.columns][0]
        self.first = f"base + {PAD}" if self.step > 0 else f"base + {RIGHT} - 1"

    def formula(self) -> str:
        """In terms of a place, `@`."""
        return self.chance.choice(
            [
                "a[@]",
                "a[@] * 0.5 + c[@ - w] * 0.25",
                "sqrt(fabs((double)a[@ + w]))",
                "(c[@] > 20 ? a[@] : 1)",
                "(a[@] - c[@ + 1]) * 0.5",
            ]
        )

    def start(self, formula: str, offset: int) -> str:
        """Mostly what an iteration OFFSET before the first would have left."""
        offset += self.chance.choice([0, 0, 0, 0, 1])
        right = formula.replace("@", f"{self.first} + {offset}")
        return self.chance.choice([right] * 4 + ["0", f"(radius > 1 ? {right} : 2)"])

    def handed_on(self) -> Term:
        formula = self.formula()
        keeps = self.chance.choice([""] * 5 + ["if (c[k] > 9) "])
        return Term(
            "handed-on",
            "(next - flux) * 0.5",
            before_row=f"flux = {self.start(formula, -self.step)};",
            before_store=f"next = {formula.replace('@', 'k')};",
            after_store=f"{keeps}flux = next;",
        )

    def chain(self) -> Term:
        formula, step = self.formula(), 1 if self.step > 0 else -1
        return Term(
            "chain",
            "(held[0] + held[1] + held[2]) * 0.25",
            before_row=f"held[0] = {self.start(formula, -step)};"
            f" held[1] = {self.start(formula, 0)};",
            before_store=f"held[2] = {formula.replace('@', f'k + {step}')};",
            after_store="held[0] = held[1], held[1] = held[2];",
        )

    def new_value(self) -> Term:
        return Term("recurrence", "near", before_row="near = 1;", after_store="near = out[k];")

    def last_column(self) -> Term:
        first = self.chance.choice([f"{PAD} - 1", "w - 1", "0"])
        return Term(
            "last-column",
            "a[base + before]",
            before_row=f"{self.program.counter} before = {first};",
            after_store="before = j;",
        )

    def last_row(self) -> Term:
        row = self.chance.choice([f"{TOP} - 1", f"{TOP} - 1", "h - 1"])
        return Term(
            "last-row",
            "a[earlier + j] * 0.5 + above * 0.5",
            before_rows=f"long earlier = ({row}) * w; above = {self.chance.choice(['c[w]', '1'])};",
            after_row="earlier = base, above = c[base];",
        )

    def sign(self) -> Term:
        if self.chance.random() < 0.5:
            return Term("sign", "sign", after_row="sign = -sign;")
        return Term("sign", "sign", before_row="sign = odd + 1;", after_store="sign = -sign;")

    def window(self) -> Term:
        chance, kind = self.chance, self.program.counter
        reach = chance.choice(["1", "2", "radius"])
        heads = []
        for name, centre, end in (("y", "i", BOTTOM), ("x", "j", RIGHT)):
            low = chance.choice(LOW_BOUNDS).format(c=centre, r=reach, wall=PAD)
            high = chance.choice(HIGH_BOUNDS).format(c=centre, r=reach, wall=f"{end} - 1")
            if chance.random() < 0.3:
                low, high = f"{centre} - {reach}", f"{centre} + {reach}"
            if chance.random() < 0.2:
                low, high = f"{centre} > {PAD} ? -1 : 0", f"({centre} == {end} - 1 ? 0 : 1)"
                heads.append(f"for (int d = {low}; d <= {high}; d++)")
                low = high = f"{centre} + d"
            heads.append(f"for ({kind} {name} = {low}; {name} <= {high}; {name}++)")
        tap = chance.choice(["sum += a[y * w + x]", "sum = fmax(sum, a[y * w + x])"])
        return Term(
            "window",
            "sum / (count + 1)",
            before_store=f"double sum = 0; int count = 0; {' '.join(heads)} {tap}, count++;",
        )

    def variable_offset(self) -> Term:
        return Term("variable-offset", f"a[k + far[{self.chance.choice(['0', '1', 't % 3'])}]]")

    def wall(self) -> Term:
        place = self.chance.choice(
            [
                f"k + (i > {TOP} ? -w : 0)",
                f"i == {TOP} ? k + (h - {2 * PAD + 1}) * w : k - w",
                f"(i < {BOTTOM} - 1 ? k + w : k) + (j > {PAD} ? -1 : 0)",
                f"i + 1 == {BOTTOM} ? {TOP} * w + j : k + w",
            ]
        )
        return Term("wall", f"a[{place}]")

    def line(self) -> Term:
        """A row's own array, which may hold a recurrence, and need not be filled if it lasts."""
        chance = self.chance
        source = chance.choice(["shared", "shared", "malloc(w * 8)", "calloc(w, 8)"])
        end = "w" if "malloc" in source else chance.choice(["w", "w", "w - stride + 1", "w - 1"])
        solve = chance.choice(
            [
                "",
                "for (int x = 1; x < w; x++) line[x] = 0.5 * (line[x] + line[x - 1]);",
                "for (int x = w - 2; x >= 0; x--) line[x] = 0.5 * (line[x] + line[x + 1]);",
            ]
        )
        return Term(
            "line",
            f"line[j + {chance.randint(-PAD, PAD)}]",
            before_row=f"double *line = {source};"
            f" for (int x = 0; x < {end}; x++) line[x] = a[base + x - w]; {solve}",
            after_row="" if source == "shared" else "free(line);",
        )

    def copy(self) -> Term:
        """A step's own grid, whose size may change."""
        chance, cell = self.chance, self.program.cell
        cells = chance.choice(["h * w", "h * w", "h * w + t % 2", "h * w + t / 3"])
        return Term(
            "copy",
            chance.choice(["old[k - w]", "old[k + w + 1]"]),
            before_rows=chance.choice(
                [
                    f"{cell} *old = malloc(({cells}) * sizeof *a); "
                    "memmove(old, a, h * w * sizeof *a);",
                    f"{cell} *old = calloc({cells}, sizeof *a); "
                    "old[(t + 4) * w % (h * w) + 4] += 9;",
                ]
            ),
            after_rows="free(old);",
        )

    def row_end(self) -> Term:
        return Term("row-end", "1", after_row=f"out[base + {RIGHT}] = out[base + {RIGHT} - 1];")


def generate_spelled(seed: int) -> Case:
    chance = random.Random(seed)
    width = f"int w = argument(argc, argv, 3, 1, 3000) + {2 * PAD};"
    program = Spelled(
        chance.choice(COUNTERS),
        chance.choice(CELLS),
        chance.choice(sorted(ROW_LOOPS)),
        chance.choice(sorted(COLUMN_LOOPS)),
        chance.choice([width, width, f"enum {{ w = {chance.choice([24, 70, 301])} }};"]),
        chance.choice(["b"] * 6 + ["a", "steps % 3 ? b : a", "steps % 3 ? b : c"]),
        chance.choice(FLIPS),
        chance.sample(
            ["i", "j", "base", "k", "odd", "p - c", "flux", "held[0]", "sign", "above"],
            chance.choice([0, 0, 1, 4]),
        ),
    )
    writer = Writer(chance, program)
    makers = [writer.handed_on, writer.chain, writer.new_value, writer.last_column, writer.sign]
    makers += [writer.last_row, writer.window, writer.variable_offset, writer.wall, writer.row_end]
    makers += [writer.line, writer.copy]
    program.terms = [make() for make in chance.sample(makers, chance.choice([1, 1, 2, 3]))]
    runs = [
        Run(
            steps,
            [chance.choice([1, 2, 9, 40]), chance.randint(*widths)],
            {"STENCIL_TARGET": "cpu", "OMP_NUM_THREADS": chance.choice("13")} | isa,
        )
        for steps, widths, isa in [
            (1, (1, 3), {}),
            (3, (4, 40), {}),
            (4, (40, 140), {}),
            (8, (140, 700), {}),
            (5, (40, 300), {"STENCIL_ISA": "avx2"}),
            (6, (1, 140), {"STENCIL_ISA": "portable"}),
        ]
    ]
    return Case(seed, program, [chance.choice(["-O0", "-O2", "-O2"])], runs)
