"""Random single nests that mix all that vector kernels handle: types, layouts, branches, sums.

Every value has a known bound, and is scaled down before it could overflow.
"""

import random
from dataclasses import dataclass, field

from blocks import blocked_loops
from spec import Case, Run

PAD = 2
REALS = ["float", "double"]
NARROW = ["unsigned char", "signed char", "short", "unsigned short", "_Bool"]
MIXES = [["float"], ["double"], REALS, NARROW, [*REALS, "int"], [*REALS, *NARROW, "int", "long"]]
LAYOUTS = ["flat", "flat", "vla", "table", "interleaved", "struct", "transposed"]
SHAPES = ["plain"] * 5 + ["down", "every-other", "taps", "taps", "lines", "lines", "scratch"]
SHAPES += ["in-place"] * 3 + ["in-place-back"] + ["scatter"] * 3 + ["sponge"] * 2
BLOCKED_SHAPES = ["plain", "plain", "plain", "taps", "in-place", "scatter"]
SCALARS = {
    "sum": ("double", "sum += {};"),
    "single": ("float", "single += (float)({});"),
    "square": ("double", "{{ double d = {}; square -= d * d; }}"),
    "mass": ("float", "mass += fabsf((float)({}));"),
    "halves": ("float", "{{ halves += 0.5f * (int)({}); halves += 999.25f; }}"),
    "count": ("long", "count += (int)({}) & 7;"),
    "top": ("double", "{{ double d = fabs((double)({})); if (d > top) top = d; }}"),
    "decay": ("double", "decay = decay * 0.5 + ({});"),
}
BOUND = 128
Cell = tuple[str, str]


@dataclass
class Array:
    name: str
    ctype: str
    layout: str
    members: int

    def at(self, row: str, column: str, member: int) -> str:
        cell = f"({row}) * w + ({column})"
        return {
            "flat": f"{self.name}[{cell}]",
            "transposed": f"{self.name}[({column}) * h + ({row})]",
            "interleaved": f"{self.name}[({cell}) * {self.members} + {member}]",
            "struct": f"{self.name}[{cell}].m[{member}]",
        }.get(self.layout, f"{self.name}[{row}][{column}]")

    def definition(self) -> str:
        name, ctype = self.name, self.ctype
        declarator = {
            "vla": f"{ctype} (*{name})[w]",
            "table": f"{ctype} **{name}",
            "struct": f"struct {{ {ctype} m[{self.members}]; }} *{name}",
        }.get(self.layout, f"{ctype} *{name}")
        if self.layout == "table":
            return f'{declarator} = NEW_TABLE("{name}", {ctype}, h, w);'
        return f'{declarator} = NEW_ARRAY("{name}", {ctype}, h * w * {self.members});'


@dataclass
class Rows:
    shape: str
    arrays: list[Array]
    statements: list[str] = field(default_factory=list)
    is_hostile: bool = False
    # Where the loop of a sponge ends.
    depth: str = ""
    blocked_loops: list[str] = field(default_factory=list)

    @property
    def idioms(self) -> set[str]:
        return {self.shape, *(a.layout for a in self.arrays), *(a.ctype for a in self.arrays)}

    def edits(self) -> list[tuple[object, int]]:
        return [(self.statements.pop, index) for index in range(len(self.statements))]

    def source(self) -> str:
        columns = {
            "down": f"int j = w - {PAD + 1}; j >= {PAD}; j--",
            "in-place-back": f"int j = w - {PAD + 1}; j >= {PAD}; j--",
            "every-other": f"int j = {PAD} + i % 2; j < w - {PAD}; j += 2",
            "sponge": f"int j = {PAD}; j < {self.depth}; j++",
        }.get(self.shape, f"int j = {PAD}; j < w - {PAD}; j++")
        loops = [f"for (int i = {PAD}; i < h - {PAD}; i++) {{", f"for ({columns}) {{"]
        loops = self.blocked_loops or loops
        closing = ["}"] * len(loops)
        if self.shape == "in-place-back":
            loops[0] = f"for (int i = h - {PAD + 1}; i >= {PAD}; i--) {{"
        if self.shape == "scratch":
            loops.insert(1, "double own[w];")
            loops.insert(2, f"own[{PAD - 1}] = shared[{PAD - 1}] = 1;")
            first = self.arrays[0]
            closing[1:1] = [
                f"for (int j = w - {PAD + 1}; j >= {PAD}; j--)",
                f"{first.at('i', 'j', 0)} = (int)(own[j] + shared[j - 1]) & 63;",
            ]
        lines = [
            "int steps = argument(argc, argv, 1, 0, 3), flag = steps > 1, radius = steps;",
            f"int h = argument(argc, argv, 2, 1, 99) + {2 * PAD};",
            f"int w = argument(argc, argv, 3, 1, 3000) + {2 * PAD + 3 * bool(self.depth)};",
            "int width = next_input() % (w / 2) + steps;",
            'double gap = 0.3 + steps, *shared = NEW_ARRAY("shared", double, w);',
            "double modulus = 0.7;",
            "int *pick = new_indices(w);",
            *(f"{ctype} {name} = 0;" for name, (ctype, _) in SCALARS.items()),
            *(array.definition() for array in self.arrays),
            "#pragma stencil",
            "for (int t = 0; t < steps; t++)",
            *loops,
            *self.statements,
            *closing,
            "report_arrays();",
            *(f'report_scalar("{name}", {name});' for name in SCALARS),
        ]
        body = "".join(f"\t{line}\n" for line in lines)
        return f'#include "support.h"\n\nint main(int argc, char **argv)\n{{\n{body}}}\n'


@dataclass
class Value:
    text: str
    is_real: bool
    bound: float = BOUND


class Writer:
    """Spells statements that read the inputs anywhere near, and the outputs in their own cell.

    Only a sweep in place reads the outputs' neighbours too.
    """

    def __init__(self, chance: random.Random, program: Rows, outputs: int, types: list[str]):
        self.chance = chance
        self.program = program
        self.outputs = program.arrays[:outputs]
        self.inputs = program.arrays[outputs:]
        self.types = types
        self.is_irregular = chance.random() < 0.3

    def load(self) -> Value:
        chance = self.chance
        is_pure = self.program.shape in ("scatter", "sponge") and chance.random() < 0.98
        array = chance.choice(self.inputs * 3 + ([] if is_pure else self.outputs))
        row, column = "i", "j"
        if array in self.outputs and self.program.shape.startswith("in-place"):
            row, column = f"i + {chance.randint(-1, 1)}", f"j + {chance.randint(-PAD, PAD)}"
        if array in self.inputs:
            row, column = f"i + {chance.choice([-1, 0, 0, 1])}", f"j + {chance.randint(-PAD, PAD)}"
            if self.is_irregular and chance.random() < 0.2:
                column = chance.choice(["j < 5 ? 0 : j - 5", "w - 1 - j", "(j + 7) % w", "1"])
                if array.layout == "vla":
                    column = chance.choice([column, "pick[j]"])
        return Value(array.at(row, column, chance.randrange(array.members)), array.ctype in REALS)

    def condition(self, depth: int) -> str:
        chance = self.chance
        match chance.randrange(9):
            case 0:
                return chance.choice(["flag", "!flag", "i < width", "i % 2"])
            case 1 | 2:
                return chance.choice(
                    ["j < width", "j >= w - width", "j > i", "j == width", "j > 3"]
                )
            case 3 if depth:
                joiner = chance.choice(["&&", "||"])
                return f"({self.condition(depth - 1)} {joiner} {self.condition(depth - 1)})"
            case 4:
                return f"{self.load().text} > {chance.choice([-99, 0, 45])}"
        order = chance.choice(["<", "<=", ">", "!="])
        return f"{self.value(depth // 2).text} {order} {self.value(depth // 2).text}"

    def real_operation(self, a: Value, b: Value) -> Value:
        f = "f" if "double" not in self.types else ""
        gap = "(float)gap" if f else "gap"
        x, y = (v.text if v.is_real else f"({'float' if f else 'double'}){v.text}" for v in (a, b))
        pair = "__builtin_complex"
        x, y = (f"({'float' if f else 'double'})({text})" for text in (x, y))
        forms = [
            f"{x} / {gap} - {y} / 3 + {y} / ({gap} * {gap} + 1) + {x} / 7",
            f"{x} / (2 + fabs{f}({y}))",
            f"sqrt{f}(fabs{f}({x}))",
            f"{self.chance.choice(['fmax', 'fmin'])}{f}({x}, 0.5{f} + fabs{f}({y})) + 1",
            f"copysign{f}({x}, {y})",
            f"{self.chance.choice(['floor', 'ceil', 'trunc', 'rint'])}{f}({x} * 0.3{f})",
            f"{x} * 0.37{f} - {y}",
            f"__imag__ ({pair}({x}, {y}) * ~{pair}(0.3{f}, {gap}) - {pair}({y}, {x}))",
        ]
        return Value(f"({self.chance.choice(forms)})", True, 5 * (a.bound + b.bound))

    def integer_operation(self, a: Value, b: Value) -> Value:
        x, y = (f"(int){v.text}" if v.is_real else v.text for v in (a, b))
        cast = self.chance.choice([t for t in self.types if t not in REALS] or ["int"])
        forms = [
            f"{x} / 3",
            f"{x} % 7 + ({y} >> 2)",
            f"{x} ^ {y}",
            f"({x} & 63) << ({y} & 1)",
            f"({cast})({x} * 5 + {y}) % 128",
            f"(int)((unsigned){x} / 5u & 127)",
            f"__builtin_abs({x})",
        ]
        return Value(f"({self.chance.choice(forms)})", False, BOUND + 2 * (a.bound + b.bound))

    def value(self, depth: int) -> Value:
        chance = self.chance
        if not depth:
            return Value("(j & 63)", False) if chance.random() < 0.04 else self.load()
        a, b = self.value(depth - 1), self.value(chance.randrange(depth))
        is_real = a.is_real or b.is_real
        match chance.randrange(8):
            case 0:
                text = f"({self.condition(depth - 1)} ? {a.text} : {b.text})"
                result = Value(text, is_real, max(a.bound, b.bound))
            case 1:
                result = Value(f"({a.text} * {b.text})", is_real, a.bound * b.bound)
            case 2 | 3:
                is_whole = not is_real or ("int" in self.types and chance.random() < 0.3)
                result = self.integer_operation(a, b) if is_whole else self.real_operation(a, b)
            case _:
                text = f"({a.text} {chance.choice('+-')} {b.text})"
                result = Value(text, is_real, a.bound + b.bound)
        return result if result.bound < 20000 else reduced(result)

    def store(self, array: Array, member: int, value: Value, cell: Cell = ("i", "j")) -> str:
        value = reduced(value)
        text = value.text
        if array.ctype not in REALS:
            text = f"(int){text}" if value.is_real else text
        if array.ctype.startswith(("unsigned", "_Bool")):
            text = f"{text} & {1 if array.ctype == '_Bool' else 63}"
        return f"{array.at(*cell, member)} = {text};"

    def stores(self, array: Array) -> str:
        members = range(array.members)
        if self.chance.random() < 0.3:
            members = range(self.chance.randrange(array.members), array.members, 2)
        depth = 2 if array.members > 2 else 3
        return " ".join(
            self.store(array, m, self.value(self.chance.randint(1, depth))) for m in members
        )

    def statement(self, array: Array) -> str:
        match self.chance.randrange(6):
            case 0:
                return f"if ({self.condition(2)}) {{ {self.stores(array)} }}"
            case 1:
                yes, no = self.stores(array), self.stores(array)
                return f"if ({self.condition(2)}) {{ {yes} }} else {{ {no} }}"
            case 2 if self.program.shape != "scratch":
                return f"if ({self.condition(1)}) continue; {self.stores(array)}"
            case 3 if array.ctype in REALS:
                first, second = (reduced(self.value(1)).text for _ in range(2))
                flagged = f"if (steps == 1) modulus = {first}; if (steps == 2) modulus = {second};"
                return f"{flagged} {self.store(array, 0, Value('modulus', True))}"
        return self.stores(array)

    def taps(self) -> str:
        chance = self.chance
        source = chance.choice(self.inputs)
        counter, extent = chance.choice([("j", "w"), ("j", "w"), ("i", "h")])
        place = ("i", "at") if counter == "j" else ("at", "j")
        loop = (
            f"for (int d = -radius; d <= radius; d++) {{ int at = {counter} + d;"
            f" at = at < 0 ? 0 : at >= {extent} ? {extent} - 1 : at;"
            f" if ({chance.choice(['1', '1', 'd', self.condition(0)])})"
            f" acc += {source.at(*place, 0)} * (d + 4) + {self.load().text}; }}"
        )
        guard = chance.choice(["1", "1", self.condition(1)])
        is_real = source.ctype in REALS
        store = self.store(self.outputs[0], 0, Value("acc", is_real, 7 * 8 * BOUND))
        return f"{{ {source.ctype if is_real else 'int'} acc = 0; if ({guard}) {loop} {store} }}"

    def scatter(self, array: Array) -> str:
        """Gives one value to several cells, each of which shows the order of what it gets."""
        chance = self.chance
        is_real = array.ctype in REALS
        given = reduced(self.value(2))
        updates = []
        for _ in range(chance.choice([2, 2, 3, 4])):
            cell = f"i + {chance.choice([-1, 0, 0, 0, 1])}", f"j + {chance.randint(-1, PAD)}"
            if depth := self.program.depth:
                cell = "i", chance.choice(["j", "w - 1 - j", f"w - ({depth}) + j", f"{depth} - j"])
            member = chance.randrange(min(array.members, 2))
            text = f"({array.at(*cell, member)} / 3 {chance.choice('+-')} given)"
            value = Value(chance.choice([text] * 4 + ["given"]), is_real, 2 * BOUND)
            guard = chance.choice(["", "", "", f"if ({self.condition(1)}) "])
            updates.append(guard + self.store(array, member, value, cell))
        return (
            f"{{ {array.ctype if is_real else 'int'} given = {given.text}; {' '.join(updates)} }}"
        )

    def recurrence(self) -> str:
        fresh = reduced(self.value(2)).text
        if self.program.shape == "scratch":
            return (
                f"own[j] = own[j - 1] / 4 + {fresh};"
                " shared[j] = 1 / (2 + fabs(shared[j - 1] + own[j]));"
            )
        array = self.chance.choice(self.outputs)
        last = array.at("i", "j + 1" if self.program.shape == "in-place-back" else "j - 1", 0)
        if self.program.shape != "lines" and self.chance.random() < 0.5:
            yes = self.store(array, 0, Value(last, array.ctype in REALS))
            no = self.store(array, 0, self.value(1))
            return f"if ({self.condition(1)}) {yes} else {no}"
        return self.store(array, 0, Value(f"({last} / 2 + {fresh})", True, 2 * BOUND))


def reduced(value: Value) -> Value:
    if value.bound <= BOUND - 27:
        return value
    if value.is_real:
        scale = 2 ** int(value.bound / 50).bit_length()
        return Value(f"({value.text} * {1 / scale}f)", True, 100)
    return Value(f"({value.text} % 101)", False, 100)


def generate_rows(seed: int, is_blocked: bool = False) -> Case:
    chance = random.Random(seed)
    types, outputs = chance.choice(MIXES), chance.randint(1, 2)
    layouts = chance.choice([["flat", "vla", "table"], ["interleaved", "struct"], LAYOUTS])
    program = Rows(chance.choice(BLOCKED_SHAPES if is_blocked else SHAPES), [])
    if is_blocked:
        program.blocked_loops, program.is_hostile = blocked_loops(chance, PAD), True
    for name in "abce"[: outputs + chance.randint(1, 2)]:
        layout = chance.choice(layouts)
        is_record = layout in ("interleaved", "struct")
        members = chance.choice([2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10]) if is_record else 1
        program.arrays.append(Array(name, chance.choice(types), layout, members))
    writer = Writer(chance, program, outputs, types)
    if program.shape == "taps":
        program.statements.append(writer.taps())
    if program.shape in ("lines", "scratch", "in-place", "in-place-back"):
        program.statements.append(writer.recurrence())
    if program.shape == "sponge":
        program.depth = chance.choice(["4", "5", "width - steps"])
    if program.shape in ("scatter", "sponge"):
        program.statements += map(writer.scatter, writer.outputs[: chance.randint(1, 2)])
    for array in writer.outputs[len(program.statements) :]:
        program.statements.append(writer.statement(array))
    for name in chance.sample(sorted(SCALARS), chance.choice([0, 0, 0, 1, 1, 2])):
        guard = chance.choice(["", "", f"if ({writer.condition(1)}) "])
        program.statements.append(guard + SCALARS[name][1].format(writer.value(2).text))
    runs = [
        Run(
            chance.randint(1, 3),
            [chance.choice([1, 7, 21, 37]), chance.randint(*widths)],
            {"STENCIL_TARGET": "cpu", "OMP_NUM_THREADS": chance.choice("113")} | isa,
        )
        for widths, isa in [
            ((1, 40), {}),
            ((40, 140), {}),
            ((140, 700), {}),
            ((1000, 2200), {}),
            ((40, 700), {"STENCIL_ISA": "avx2"}),
            ((1, 140), {"STENCIL_ISA": "portable"}),
        ]
    ]
    if program.depth:
        runs[0] = Run(runs[0].steps, [21, chance.randint(1, 3)], runs[0].environment)
    # A flat array's rows may be guessed wrongly from offsets that only the run shows.
    runs[2].must_use_kernels = "width" not in program.depth
    return Case(seed, program, [chance.choice(["-O1", "-O2", "-O2"])], runs)
