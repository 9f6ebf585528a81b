"""Spells the value that a sweep computes for one cell.

Every cell stays within a few hundred, so no conversion or product overflows: real weights add up
to at most one, and integer results are reduced before they are stored.
"""

import idioms
from ctext import function, group, nest, plus, signed_sum
from storage import Array, flat_index

LIBM_CALLS = [
    "sqrt(fabs({}))",
    "sin({})",
    "exp(-fabs({}))",
    "floor({})",
    "fmax({}, 0.5)",
    "cosf({})",
]


def offset_name(offset):
    return f"{'m' if offset < 0 else 'p'}{abs(offset)}" if offset else "0"


def tap_axis(read):
    return next(axis for axis, offset in enumerate(read.offsets) if offset)


class CellWriter:
    """Collects, beside the expressions that it returns, the statements that must precede them."""

    def __init__(self, layout, sweep, label, first_column):
        self.layout = layout
        self.sweep = sweep
        self.label = label
        self.first_column = first_column
        self.program = layout.program
        self.target = self.program.field(sweep.field)
        self.written = layout.levels[sweep.field, self.program.written_level(sweep)]
        self.row_setup = {}  # Before the innermost loop, by the name that it defines.
        self.cell_setup = {}
        self.is_real = (
            self.target.is_real
            or sweep.has("scalar-coefficient", "volatile")
            or any(
                self.program.field(read.field).is_real or read.has("libm", "point-helper")
                for read in sweep.reads
            )
        )

    def shifted(self, offsets):
        return [plus(*pair) for pair in zip(self.layout.counters, offsets, strict=True)]

    def level(self, read):
        return self.layout.levels[read.field, read.level]

    def real(self, number):
        single = self.target.ctype == "float" and self.sweep.spelling % 3 != 2
        return f"{number}{'f' if single else ''}"

    def destination(self):
        centre = [0] * self.program.rank
        return self.direct_cell(self.sweep.field, self.written, centre, "out", qualifier="")

    def value(self):
        """An expression that fits the target's type."""
        sweep, layout = self.sweep, self.layout
        total = sum(abs(read.weight) for read in sweep.reads) + 0.05
        terms = []
        for number, read in enumerate(sweep.reads):
            size = abs(read.weight)
            weight = self.real(int(1000 * size / total) / 1000) if self.is_real else str(size)
            operand = self.operand(read, number)
            terms.append((read.weight, operand if weight == "1" else f"{weight} * {operand}"))
        if sweep.has("time-term"):
            terms.append((1, "0.01 * t" if self.is_real else "t"))
        if sweep.has("index-term"):
            position = " + ".join(layout.counters)
            terms.append((1, f"1e-5 * {group(position)}" if self.is_real else position))
        value = signed_sum(terms)
        if sweep.has("scalar-coefficient"):
            value = f"{layout.prefix}gain * {group(value)}"
        if sweep.has("volatile"):
            layout.definitions["damping"] = ["static volatile double damping = 0.9;", ""]
            value = f"damping * {group(value)}"
        if self.target.is_real:
            return value
        return reduce_integer(self.target, f"(long) (37 * ({value}))" if self.is_real else value)

    def operand(self, read, number):
        cell = self.load(read, number)
        match read.which(idioms.OPERATIONS):
            case "select":
                return f"({cell} > 9 ? {cell} - 7 : {cell})"
            case "libm":
                return LIBM_CALLS[(self.sweep.spelling + number) % len(LIBM_CALLS)].format(cell)
            case "point-helper":
                body = [*nest("if (x > 20)", ["return 20;"]), "return x < -9 ? 0.5 * x : x;"]
                self.layout.definitions["limit"] = function("static double limit(double x)", body)
                return f"limit({cell})"
            case "product":
                centre = self.level(read).at(self.layout.counters)
                return f"({cell} * {centre} / {self.real(512.0) if self.is_real else 8})"
            case "guarded-division":
                return f"({cell} != 0 ? 60 / {cell} : 1)"
        return cell

    def load(self, read, number):
        level = self.level(read)
        form = read.which([*idioms.SUBSCRIPTS, "wrapping-subscript"])
        if number == 0 and self.sweep.has("scratch-row", "shared-scratch-row"):
            return self.scratch_cell(read)
        if form is None:
            # An operation may spell its operand twice, which a walking pointer cannot bear.
            walker = None if read.has(*idioms.OPERATIONS) else f"in{self.label}_{number}"
            return self.direct_cell(read.field, level, read.offsets, walker)
        if form == "guarded":
            return self.guarded_cell(read, number)
        if form == "table-driven":
            return self.table_driven_cell(read)
        if form in idioms.TAPS:
            return self.taps(read, number)
        return level.at([self.edge_subscript(form, *pair) for pair in enumerate(read.offsets)])

    def direct_cell(self, field_name, level, offsets, walker, qualifier="const "):
        sweep, layout = self.sweep, self.layout
        subscripts = self.shifted(offsets)
        element = f"{qualifier}{level.array.ctype}"
        if sweep.has("pointer-walk") and level.has_rows and walker:
            name = walker if qualifier else f"{walker}{self.label}"
            start = level.at([*subscripts[:-1], str(self.first_column + offsets[-1])])
            self.row_setup[name] = [f"{element} *{name} = &{start};"]
            return f"*{name}++"
        if sweep.has("cached-rows") and level.has_rows:
            line = f"= &{level.at([*subscripts[:-1], '0'])};"
            known = (name for name, lines in self.row_setup.items() if lines[0].endswith(line))
            name = next(known, f"{field_name}_row{len(self.row_setup)}")
            self.row_setup.setdefault(name, [f"{element} *{name} {line}"])
            return f"{name}[{subscripts[-1]}]"
        if sweep.has("index-temporary") and self.program.field(field_name).is_flat:
            centre = flat_index(layout.counters, layout.extents)
            self.cell_setup["at"] = [f"{layout.counter_type} at = {centre};"]
            terms = [(1, "at")]
            for axis, offset in enumerate(offsets):
                factors = [str(abs(offset)), *layout.extents[axis + 1 :]]
                if offset:
                    terms.append((offset, " * ".join(factors).removeprefix("1 * ")))
            return f"{level.array.base}[{signed_sum(terms)}]"
        return level.at(subscripts)

    def scratch_cell(self, read):
        layout = self.layout
        column, width = layout.counters[-1], layout.extents[-1]
        ctype = self.program.field(read.field).ctype
        name = f"line{self.label}"
        source = self.level(read).at(self.shifted([*read.offsets[:-1], 0]))
        header = f"for ({layout.declare_counter(column)} = 0; {column} < {width}; {column}++)"
        lines = nest(header, [f"{name}[{column}] = {source} / 2;"])
        if self.sweep.has("shared-scratch-row"):
            layout.add_array(Array(name, ctype, [width]))
        else:
            lines.insert(0, f"{ctype} {name}[{width}];")
        self.row_setup[name] = lines
        return f"{name}[{plus(column, read.offsets[-1])}]"

    def inside(self, axis, offset):
        counter, extent = self.layout.counters[axis], self.layout.extents[axis]
        if offset > 0:
            return f"{counter} + {offset} < {extent}"
        return f"{counter} > 0" if offset == -1 else f"{counter} >= {-offset}"

    def guarded_cell(self, read, number):
        tests = [self.inside(axis, offset) for axis, offset in enumerate(read.offsets) if offset]
        guard, cell = " && ".join(tests), self.level(read).at(self.shifted(read.offsets))
        if self.sweep.spelling % 2 == 0:
            return f"({guard} ? {cell} : 1)"
        name = f"near{number}"
        self.cell_setup[name] = [
            f"{self.program.field(read.field).ctype} {name} = 1;",
            *nest(f"if ({guard})", [f"{name} = {cell};"]),
        ]
        return name

    def table_driven_cell(self, read):
        axis, layout = self.sweep.axis, self.layout
        name, extent = f"pick_{layout.counters[axis]}", layout.extents[axis]
        layout.add_array(Array(name, "int", [extent], initializer=f"new_indices({extent})"))
        subscripts = self.shifted(read.offsets)
        subscripts[axis] = f"{name}[{subscripts[axis]}]"
        return self.level(read).at(subscripts)

    def edge_subscript(self, form, axis, offset):
        counter, extent = self.layout.counters[axis], self.layout.extents[axis]
        if offset == 0:
            return counter
        moved, distance = plus(counter, offset), abs(offset)
        if form == "wrapping-subscript":
            return f"(unsigned{' char' if offset > 0 else ''}) ({moved}) % {extent}"
        if form != "clamped":
            self.layout.require_extent(axis, distance + (form == "mirrored"))
        wrapped_up = f"{counter} + {extent} - {distance}"
        if form == "periodic":
            return f"({moved if offset > 0 else wrapped_up}) % {extent}"
        below, above = {
            "clamped": ("0", f"{extent} - 1"),
            "mirrored": (f"{distance} - {counter}", f"2 * ({extent} - 1) - ({moved})"),
            "periodic-select": (wrapped_up, f"{moved} - {extent}"),
        }[form]
        name = f"{counter}_{offset_name(offset)}_{form.partition('-')[0]}"
        choice = f"{self.inside(axis, offset)} ? {moved} : {above if offset > 0 else below}"
        self.cell_setup[name] = [f"{self.layout.counter_type} {name} = {choice};"]
        return name

    def taps(self, read, number):
        """A short constant loop over cells on both sides, as far out as the read's offsets."""
        level, definitions = self.level(read), self.layout.definitions
        name, axis = f"taps{number}", tap_axis(read)
        radius = abs(read.offsets[axis])
        subscripts = self.shifted(read.offsets)
        subscripts[axis] = f"{self.layout.counters[axis]} + d"
        header = f"for (int d = {-radius}; d <= {radius}; d++)"
        if read.has("local-array"):
            self.cell_setup[name] = [
                f"{self.program.field(read.field).ctype} {name}[{2 * radius + 1}];",
                *nest(header, [f"{name}[d + {radius}] = {level.at(subscripts)};"]),
            ]
            return f"(({name}[0] + {name}[{radius}] + 2 * {name}[{2 * radius}]) / 4)"
        if read.has("offset-table"):
            table = f"hop{self.label}_{number}"
            rows = [read.offsets, [0] * len(read.offsets), [-offset for offset in read.offsets]]
            text = str(rows).replace("[", "{").replace("]", "}")
            definitions[table] = [f"static const int {table}[3][{len(rows[0])}] = {text};", ""]
            subscripts = [f"{c} + {table}[d][{n}]" for n, c in enumerate(self.layout.counters)]
            header, radius = "for (int d = 0; d < 3; d++)", 0
        ctype, table, weights = (
            ("double", "tap_weight", "0.2, 0.1, 0.25, 0.15, 0.05, 0.125, 0.1")
            if self.is_real
            else ("int", "tap_count", "2, 1, 3, 1, 4, 2, 1")
        )
        definitions[table] = [f"static const {ctype} {table}[7] = {{{weights}}};", ""]
        self.cell_setup[name] = [
            f"{ctype} {name} = 0;",
            *nest(header, [f"{name} += {table}[{plus('d', radius)}] * {level.at(subscripts)};"]),
        ]
        return name


def reduce_integer(field, expression):
    """EXPRESSION brought into a range that FIELD's type holds."""
    if field.ctype == "_Bool":
        return f"({expression}) & 1"
    return f"({expression}) & 63" if field.is_unsigned else f"({expression}) % 101"
