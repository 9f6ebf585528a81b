"""Random chains of nests, shaped so that fusion, k-caching and `temp` have work to do."""

import random
from dataclasses import dataclass, field

from spec import Case, Run

COUNTERS = "kji"
PAD = 3
PASSES = ["fuse", "kcache", "time-tile", "fuse-domain", "fuse-access"]
SHAPES = (
    ["plain"] * 8 + ["if", "if-else", "twice", "strided", "row-sum", "inner-sum"] + ["costly"] * 2
)
SIDES = {1: [1, 2, 3, 9, 1100], 2: [1, 2, 3, 4, 21, 70], 3: [1, 2, 3, 4, 9, 19]}


@dataclass
class Term:
    array: str
    offsets: list[int]
    style: str = "plain"


@dataclass
class Nest:
    array: str
    terms: list[Term]
    margins: list[list[int]]
    shape: str = "plain"
    # Along the pipeline's column axis: "first" or "last" level only, or "up" or "down".
    section: str | None = None
    threaded: bool = False


@dataclass
class Pipeline:
    rank: int
    ctype: str
    storage: str
    arrays: list[str]
    temporaries: list[str]
    column_axis: int
    # The order of the loops, outermost first.
    order: list[int]
    statements: list[Nest | str] = field(default_factory=list)
    in_time: bool = False
    is_hostile: bool = False

    @property
    def idioms(self):
        nests = [nest for nest in self.statements if isinstance(nest, Nest)]
        found = {f"{self.rank}d", self.storage, "time-loop" if self.in_time else "block"}
        return found | {nest.shape for nest in nests} | {nest.section or "plain" for nest in nests}

    def element(self, array, subscripts):
        if self.storage != "flat":
            return array + "".join(f"[{subscript}]" for subscript in subscripts)
        index = subscripts[0]
        for subscript in subscripts[1:]:
            index = f"({index}) * side + {subscript}"
        return f"{array}[{index}]"

    def read(self, term, point):
        places = [f"{at} + {offset}" for at, offset in zip(point, term.offsets, strict=True)]
        if term.style == "transposed":
            places[-1], places[0] = places[0], places[-1]
        if term.style == "mirrored":
            places[-1] = f"n{self.rank - 1} + {2 * PAD - 1} - ({places[-1]})"
        if term.style == "clamped":
            places[-1] = f"({places[-1]} < {PAD} ? {PAD} : {places[-1]})"
        return self.element(term.array, places)

    def value(self, terms, point):
        total = " + ".join(self.read(term, point) for term in terms) or "1"
        if self.ctype in ("float", "double"):
            return f"({total}) * {0.97 / max(len(terms), 1):.3f}f + scale"
        return f"(({total}) * 3 + scale) & 127"

    def body(self, nest, point):
        target, value = self.element(nest.array, point), self.value(nest.terms, point)
        test = f"{self.element('a', point)} > 40"
        other = self.value(nest.terms[:1], point)
        if nest.shape == "costly":
            value = " + ".join(f"({value}) / {divisor}" for divisor in (3, 5, 7, 9))
        if nest.shape == "row-sum":
            target = self.element(nest.array, [*point[:-1], str(PAD)])
            return f"{target} = {target} / 2 + ({value}) / 2;"
        if nest.shape == "inner-sum":
            row = self.element("a", [*point[:-1], "m"])
            loop = (
                f"for (int m = {PAD}; m < n{self.rank - 1} + {PAD}; m++) sum = (sum + {row}) / 2;"
            )
            return f"{{ cell sum = {value}; {loop} {target} = sum; }}"
        return {
            "if": f"if ({test}) {target} = {value};",
            "if-else": f"if ({test}) {target} = {value}; else {target} = {other};",
            "twice": f"{{ {target} = {other}; {target} = {value}; }}",
        }.get(nest.shape, f"{target} = {value};")

    def loops(self, nest):
        point, lines, shared = list(COUNTERS[-self.rank :]), [], not nest.threaded
        for axis in self.order:
            counter, (low, high) = point[axis], nest.margins[axis]
            first, end = PAD + low, f"n{axis} + {PAD - high}"
            section = nest.section if axis == self.column_axis else None
            step = 2 if nest.shape == "strided" and axis == self.rank - 1 else 1
            if section in ("first", "last"):
                point[axis] = str(PAD) if section == "first" else f"n{axis} + {PAD - 1}"
                continue
            if not shared and not section:
                lines.append("#pragma omp parallel for")
                shared = True
            if section == "down":
                lines.append(f"for (int {counter} = {end} - 1; {counter} >= {first}; {counter}--)")
            else:
                lines.append(
                    f"for (int {counter} = {first}; {counter} < {end}; {counter} += {step})"
                )
        return [*lines, "    " + self.body(nest, point)]

    def source(self):
        extents = ", ".join(["side"] * self.rank)
        lines = [
            '#include "support.h"',
            f"typedef {self.ctype} cell;",
            "int main(int argc, char **argv)",
            "{",
        ]
        lines.append("int steps = argument(argc, argv, 1, 0, 400), side = 0;")
        for axis in range(self.rank):
            lines.append(f"int n{axis} = argument(argc, argv, {axis + 2}, 1, 2000);")
            lines.append(f"if (side < n{axis} + {2 * PAD}) side = n{axis} + {2 * PAD};")
        for name in self.arrays:
            count = extents.replace(",", " *")
            if self.storage == "table":
                lines.append(
                    f'cell {"*" * self.rank}{name} = NEW_TABLE("{name}", cell, {extents});'
                )
            else:
                rows = "[side]" * (self.rank - 1) if self.storage == "vla" else ""
                lines.append(f'cell (*{name}){rows} = NEW_ARRAY("{name}", cell, {count});')
        lines.append("cell scale = 1;")
        clause = f" temp({', '.join(self.temporaries)})" if self.temporaries else ""
        lines += [
            f"#pragma stencil{clause}",
            "for (int t = 0; t < steps; t++) {" if self.in_time else "{",
        ]
        for statement in self.statements:
            lines += self.loops(statement) if isinstance(statement, Nest) else [statement]
        lines.append("}")
        lines += [f"snapshot({name});" for name in self.arrays if name not in self.temporaries]
        return "\n".join([*lines, "return steps < 0;", "}", ""])

    def edits(self):
        """As in shrink.py."""
        nests = [nest for nest in self.statements if isinstance(nest, Nest)]
        return [
            *((self.statements.pop, index) for index in range(len(self.statements))),
            *((nest.terms.pop, index) for nest in nests for index in range(len(nest.terms))),
            *((setattr, nest, "shape", "plain") for nest in nests),
            *((setattr, nest, "threaded", False) for nest in nests),
        ]


def random_terms(dice, pipeline, written, target, reach):
    terms = []
    for _ in range(dice.randint(1, 4)):
        recent = (
            written[-dice.randint(1, 2) :] if written and dice.random() < 0.7 else "aaaaaaabcdef"
        )
        offsets = [dice.choice([0, 0, -1, 1]) * reach for _ in range(pipeline.rank)]
        term = Term(
            dice.choice(recent),
            offsets,
            dice.choice(["plain"] * 25 + ["transposed", "mirrored", "clamped"]),
        )
        terms.append(Term(target, [0] * pipeline.rank) if term.array == target else term)
    return terms


def add_stencils(dice, pipeline, written):
    """The later nests shrink, so that most of what they read has been written."""
    inset = 0
    for position in range(dice.randint(2, 4), 0, -1):
        reach = int(bool(written) and inset < 2 and dice.random() < 0.55)
        inset += reach
        margins = [[inset, inset] for _ in range(pipeline.rank)]
        if dice.random() < 0.12:
            dice.choice(margins)[dice.randrange(2)] += dice.choice([-1, 1])
        fresh = [name for name in pipeline.temporaries if name not in written]
        target = dice.choice(
            fresh if fresh and position > 1 and dice.random() < 0.8 else pipeline.arrays[1:]
        )
        terms = random_terms(dice, pipeline, written, target, reach)
        shape = dice.choice([name for name in SHAPES if pipeline.rank > 1 or name != "row-sum"])
        threaded = dice.random() < 0.3 and not (
            shape == "row-sum" and pipeline.order[0] == pipeline.rank - 1
        )
        pipeline.statements.append(Nest(target, terms, margins, shape, None, threaded))
        written.append(target)


def add_column_solver(dice, pipeline, written):
    axis = pipeline.column_axis
    target = dice.choice(pipeline.temporaries or pipeline.arrays[1:])
    for section in ("first", "up", "last", "down", "first"):
        if dice.random() < 0.25:
            continue
        if dice.random() < 0.25:
            target = dice.choice(pipeline.arrays[1:])
        back = {"up": -1, "last": -1, "down": 1}.get(section, 0) * dice.choice([1] * 6 + [2, -1])
        terms = random_terms(dice, pipeline, written, target, 0)
        terms.append(Term(target if back else "a", [0] * pipeline.rank))
        terms[-1].offsets[axis] = back
        for term in terms[:-1]:
            term.offsets[axis] = dice.choice([0, 0, -1, 1])
            if term.array == "a":
                term.offsets[axis - 1] = dice.choice([0, 0, 1])
        margins = [[0, 0] for _ in range(pipeline.rank)]
        margins[axis] = [int(section == "up"), dice.choice([0, 1, 1])]
        shape = dice.choice(["plain"] * 6 + ["if", "if-else", "twice"])
        pipeline.statements.append(
            Nest(target, terms, margins, shape, section, dice.random() < 0.3)
        )
        written.append(target)


def add_tidy_stencils(dice, pipeline, written):
    """Each nest reads only the input and the temporary before it, as hand-written codes do."""
    source = "a"
    targets = [*pipeline.temporaries[: dice.randint(1, 2)], "b"]
    for inset, target in enumerate(targets):
        terms = [Term("a", [0] * pipeline.rank)]
        for _ in range(dice.randint(1, 4)):
            terms.append(Term(source, [dice.choice([0, -1, 1]) for _ in range(pipeline.rank)]))
            if pipeline.rank == 3 and dice.random() < 0.9:
                terms[-1].offsets[0] = 0
        margins = [[inset, inset] for _ in range(pipeline.rank)]
        if pipeline.rank == 3 and dice.random() < 0.9:
            margins[0] = [0, 0]
        pipeline.statements.append(Nest(target, terms, margins, dice.choice(["plain", "costly"])))
        written.append(source := target)


def add_tidy_solver(dice, pipeline, written):
    """A forward sweep into a temporary, and a backward one out of it."""
    axis, target = pipeline.column_axis, pipeline.temporaries[0]

    def at(array, level):
        return Term(array, [level * (other == axis) for other in range(pipeline.rank)])

    for section, array, terms in [
        ("first", target, [at("a", 0)]),
        ("up", target, [at(target, -1), at("a", dice.choice([-1, 1])), at("a", 0)]),
        ("last", "b", [at(target, 0)]),
        ("down", "b", [at("b", 1), at(target, dice.choice([0, 0, 1])), at("c", 0)]),
    ]:
        margins = [[0, 0] for _ in range(pipeline.rank)]
        margins[axis] = [int(section == "up"), int(section == "down")]
        shape = dice.choice(["plain"] * 8 + ["if", "if-else", "twice"])
        pipeline.statements.append(Nest(array, terms, margins, shape, section, dice.random() < 0.3))
        written.append(array)


def add_host_statement(dice, pipeline):
    name = dice.choice(pipeline.arrays)
    cell = pipeline.element(name, [str(PAD + 1)] * pipeline.rank)
    choices = [
        f"snapshot({name});",
        f"{cell} = 2;",
        "scale = scale < 2 ? 2 : 1;",
        f"scale = {cell} > 40;",
    ]
    if pipeline.in_time:
        choices += [f"if (t % 4 == 2) snapshot({name});"] * 3
        choices += ["{ __typeof__(a) old = a; a = b; b = old; }"] * 2
        choices += ["n0 -= t == 1 && n0 > 1;"]
    place = dice.choice([len(pipeline.statements), dice.randint(0, len(pipeline.statements))])
    pipeline.statements.insert(place, dice.choice(choices))


def random_run(dice, pipeline):
    environment = {"STENCIL_TARGET": "cpu", "OMP_NUM_THREADS": dice.choice("1234")}
    if dice.random() < 0.25:
        environment["STENCIL_VERIFY"] = "1"
    if dice.random() < 0.25:
        environment["STENCIL_ISA"] = "portable"
    sides = SIDES[pipeline.rank]
    extents = [
        dice.choice(sides if dice.random() < 0.3 else sides[-2:]) for _ in range(pipeline.rank)
    ]
    if pipeline.rank == 2 and dice.random() < 0.1:
        extents = [7, 600]
    return Run(dice.choice([1, 2, 3, 7, 12, 100 if max(extents) < 30 else 5]), extents, environment)


def generate_pipeline(seed):
    dice = random.Random(seed)
    rank = dice.choice([1, 2, 2, 3, 3])
    order = list(range(rank))
    if dice.random() < 0.15:
        dice.shuffle(order)
    pipeline = Pipeline(
        rank=rank,
        ctype=dice.choice(["double", "double", "float", "int", "unsigned char"]),
        storage=dice.choice(["vla", "vla", "flat", "table"]),
        arrays=list("abcdef"),
        temporaries=list("def")[: dice.choice([0, 1, 2, 3, 3])],
        column_axis=dice.choice([0, dice.randrange(rank)]),
        order=order,
        in_time=dice.random() < 0.4,
    )
    written = []
    for _ in range(dice.choice([1, 1, 2])):
        has_columns = rank > 1 and dice.random() < 0.45
        if pipeline.temporaries and dice.random() < 0.45:
            (add_tidy_solver if has_columns else add_tidy_stencils)(dice, pipeline, written)
        else:
            (add_column_solver if has_columns else add_stencils)(dice, pipeline, written)
    if not pipeline.statements:
        add_stencils(dice, pipeline, written)
    while dice.random() < (0.5 if pipeline.in_time else 0.15):
        add_host_statement(dice, pipeline)
    options = [dice.choice(["-O0", "-O2", "-O2", "-O3"]), *["-fopenmp"] * dice.randrange(2)]
    disabled = [name for name in PASSES if dice.random() < 0.08]
    plugin_options = ["-fplugin-arg-stencil-disable=" + ",".join(disabled)] if disabled else []
    return Case(
        seed, pipeline, options, [random_run(dice, pipeline) for _ in range(5)], plugin_options
    )
