"""Spells a sweep: its loops, its OpenMP, its reduction, and the helper that may hold it."""

import idioms
from cell import CellWriter, tap_axis
from ctext import block, function, group, mentions, nest, plus
from legalize import spills
from storage import Array

# These differ in which zero wins and in what a NaN does. The last is for ordinary values only.
EXTREMUM_FORMS = [
    "if ({x} {beats} {best}) {best} = {x};",
    "{best} = {x} {beats} {best} ? {x} : {best};",
    "{best} = {best} {beats} {x} ? {best} : {x};",
    "if ({x} {beats}= {best}) {best} = {x};",
    "if (!({best} {beats}= {x})) {best} = {x};",
    "{best} = f{kind}({best}, {x});",
]
SCALAR_STEMS = {
    "max": "change",
    "min": "low",
    "integer-sum": "count",
    "ordered-sum": "sum",
    "last-value": "last",
}


def sweep_label(program, sweep):
    return next(n for n, other in enumerate(program.sweeps, 1) if other is sweep)


def scalar_name(program, sweep):
    """The live scalar that SWEEP reduces into, or None."""
    kind = sweep.which(idioms.REDUCTIONS)
    return kind and f"{SCALAR_STEMS[kind]}{sweep_label(program, sweep)}"


def on_one_thread(program, lines):
    return ["#pragma omp single", *block("", lines)] if program.in_team else lines


def margins_of(layout, sweep):
    """The cells that SWEEP leaves out at both ends of each axis, so that it reads in bounds."""
    margins = [list(pair) for pair in sweep.margins]
    if sweep.has("row-spill"):
        margins[-1] = [0, 0]
    for read in sweep.reads:
        if read.has(*idioms.EDGES, "wrapping-subscript"):
            continue
        reach = [[max(-offset, 0), max(offset, 0)] for offset in read.offsets]
        if read.has(*idioms.TAPS):
            axes = range(len(reach)) if read.has("offset-table") else [tap_axis(read)]
            for axis in axes:
                reach[axis] = [max(reach[axis])] * 2
        if sweep.has("row-spill") and spills(layout.program, read):
            layout.require_extent(-1, max(reach[-1]))
            reach[-2:] = [[reach[-2][0] + 1, reach[-2][1] + 1], [0, 0]]
        margins = [list(map(max, *pairs)) for pairs in zip(margins, reach, strict=True)]
    if sweep.has("downward") and layout.is_unsigned:
        margins[sweep.axis][0] = max(margins[sweep.axis][0], 1)
    return margins


def upward_loop(layout, axis, low, high):
    counter = layout.counters[axis]
    if layout.is_unsigned:
        layout.require_extent(axis, high)
    end = plus(layout.extents[axis], -high)
    return f"for ({layout.declare_counter(counter)} = {low}; {counter} < {end}; {counter}++)"


class SweepWriter:
    def __init__(self, layout, sweep):
        self.layout = layout
        self.sweep = sweep
        self.program = layout.program
        self.label = sweep_label(self.program, sweep)
        self.margins = margins_of(layout, sweep)
        self.cell = CellWriter(layout, sweep, self.label, self.margins[-1][0])
        self.reduction = sweep.which(idioms.REDUCTIONS)
        self.scalar = scalar_name(self.program, sweep)
        self.value = f"value{self.label}" if sweep.has("omp-private") else "value"
        self.order = list(range(self.program.rank))
        if sweep.has("hostile-order"):
            self.order = self.order[::-1] if sweep.spelling % 2 else [*self.order[1:], 0]

    def statement(self):
        sweep, program = self.sweep, self.program
        reset = self.declare_scalar() if self.reduction else []
        lines = self.loops()
        if sweep.has(*idioms.HELPERS):
            lines = self.move_to_helper(lines)
        if not sweep.has("omp-for"):
            lines = on_one_thread(program, reset + lines)
        elif reset:
            lines = on_one_thread(program, reset) + lines
        if sweep.has("first-step", "later-steps"):
            return block("if (t == 0)" if sweep.has("first-step") else "if (t > 0)", lines)
        return lines

    def declare_scalar(self):
        """Returns the statement, if any, that restarts the reduction in each step."""
        target, has_nans = self.cell.target, self.sweep.has("nan-and-zeros")
        real = target.ctype if target.is_real else "double"
        integer = "int" if target.ctype == "_Bool" else target.ctype
        ctype, start = {
            "max": (real, -120 if has_nans else 0),
            "min": (real if has_nans or target.is_real else integer, 120),
            "integer-sum": (["long", "unsigned", "long long"][self.sweep.spelling % 3], 0),
            "ordered-sum": (real, 0),
            "last-value": (target.ctype, 0),
        }[self.reduction]
        is_residual = self.sweep is self.program.residual_sweep
        self.layout.scalars[self.scalar] = (ctype, 1000 if is_residual else start)
        return [f"{self.scalar} = {start};"] if is_residual or self.sweep.spelling < 8 else []

    def loops(self):
        lines = self.body()
        for depth, axis in reversed(list(enumerate(self.order))):
            lines = self.pragma(depth) + nest(self.loop_header(axis), lines)
            if axis == self.order[-1]:
                lines = [line for setup in self.cell.row_setup.values() for line in setup] + lines
        if self.sweep.has("red-black"):
            lines = nest("for (int colour = 0; colour < 2; colour++)", lines)
        if self.sweep.has("omp-private"):
            lines.insert(0, f"{self.cell.target.ctype} {self.value};")
        return lines

    def loop_header(self, axis):
        sweep, layout = self.sweep, self.layout
        counter, extent = layout.counters[axis], layout.extents[axis]
        low, high = self.margins[axis]
        declared, last = layout.declare_counter(counter), plus(extent, -high - 1)
        if layout.is_unsigned:
            layout.require_extent(axis, high + 1)
        if sweep.has("pointer-walk") and axis == self.order[-1]:
            layout.require_extent(axis, low + high + 1)
        if sweep.has("downward") and axis == sweep.axis:
            return f"for ({declared} = {last}; {counter} >= {low}; {counter}--)"

        start, stride = str(low), 1
        if sweep.has("strided") and axis == sweep.axis:
            stride = 2 + sweep.spelling % 2
        if sweep.has("red-black") and axis == self.order[-1]:
            parity = " + ".join([*(layout.counters[outer] for outer in self.order[:-1]), "colour"])
            start, stride = f"{low} + {group(parity)} % 2".removeprefix("0 + "), 2
        test = f"<= {last}" if sweep.has("le-bound") else f"< {plus(extent, -high)}"
        if sweep.has("ne-bound") and stride == 1:
            layout.require_extent(axis, low + high)
            test = f"!= {plus(extent, -high)}"
        step = f"{counter}++" if stride == 1 else f"{counter} += {stride}"
        return f"for ({declared} = {start}; {counter} {test}; {step})"

    def pragma(self, depth):
        """The OpenMP line, if any, before the loop at DEPTH."""
        sweep, program = self.sweep, self.program
        shared_loops = sweep.has("omp-for") + sweep.has("omp-collapse")
        private = [self.value] if sweep.has("omp-private") else []
        if depth == 0 and shared_loops:
            words = ["for" if program.in_team else "parallel for"]
            if sweep.has("omp-simd") and shared_loops == program.rank:
                words.append("simd")
            if sweep.has("omp-collapse"):
                words.append("collapse(2)")
            if program.has("top-counters"):
                private += [self.layout.counters[axis] for axis in self.order[shared_loops:]]
        elif sweep.has("omp-simd") and shared_loops <= depth == program.rank - 1:
            words = ["simd"]
        else:
            return []
        if private:
            words.append(f"private({', '.join(private)})")
        if self.reduction:
            operator = "+" if self.reduction == "integer-sum" else self.reduction
            words.append(f"reduction({operator} : {self.scalar})")
        return [f"#pragma omp {' '.join(words)}"]

    def body(self):
        sweep, cell = self.sweep, self.cell
        destination, value = cell.destination(), cell.value()
        centre = cell.written.at(self.layout.counters)
        lines = []
        if self.reduction or sweep.has("omp-private", "goto-out"):
            ctype = "" if sweep.has("omp-private") else f"{cell.target.ctype} "
            lines.append(f"{ctype}{self.value} = {value};")
            value = self.value
        if self.reduction:
            lines += self.accumulate()
        if sweep.has("compound-update"):
            lines.append(f"{destination} += {cell.real(0.75)} * ({value} - {centre});")
        else:
            lines.append(f"{destination} = {value};")
        if sweep.has("goto-out"):
            lines += nest(f"if (t > 1 && {value} > 30)", ["goto done;"])
        if sweep.has("data-if"):
            tested = cell.level(sweep.reads[0]).at(self.layout.counters)
            lines = block(f"if ({tested} > 0)", lines)
            if sweep.spelling % 2:
                lines[-1:] = block("} else", [f"{destination} = {centre} / 2;"])
        return [line for setup in cell.cell_setup.values() for line in setup] + lines

    def accumulate(self):
        sweep, layout, kind = self.sweep, self.layout, self.reduction
        if kind == "last-value":
            return [f"{self.scalar} = {self.value};"]
        if kind == "integer-sum":
            return [f"{self.scalar} += (int) {self.value};"]
        if kind == "ordered-sum":
            return [f"{self.scalar} += 0.1 * {self.value};"]
        # fmax would round a long double, and so make the order of the points matter.
        is_wide = self.cell.target.ctype == "long double" and not sweep.has("nan-and-zeros")
        forms = EXTREMUM_FORMS[:-1] if is_wide else EXTREMUM_FORMS
        if sweep.has("nan-and-zeros"):
            initializer = f"new_samples({' * '.join(layout.extents)})"
            samples = Array("samples", "double", layout.extents, initializer=initializer)
            operand = ("-" if kind == "max" else "") + layout.add_array(samples).at(layout.counters)
            forms = forms[:-1]
        elif kind == "max":
            before = layout.levels[sweep.field, "current"].at(layout.counters)
            operand = f"fabs((double) {self.value} - {before})"
        else:
            operand = f"fabs({self.value})" if self.cell.target.is_real else self.value
        update = forms[sweep.spelling % len(forms)].format(
            x="candidate", best=self.scalar, kind=kind, beats=">" if kind == "max" else "<"
        )
        return [f"{layout.scalars[self.scalar][0]} candidate = {operand};", update]

    def move_to_helper(self, body):
        """Defines a function that holds BODY, and returns its call."""
        layout, name = self.layout, f"sweep{self.label}"
        parameters = layout.parameters(body)
        if mentions(body, "t"):
            parameters["t"] = f"{layout.counter_type} t"
        result, assignment = "void", ""
        if self.reduction:
            result, assignment = layout.scalars[self.scalar][0], f"{self.scalar} = "
            parameters[self.scalar] = f"{result} {self.scalar}"
            body = [*body, f"return {self.scalar};"]
        if self.program.has("top-counters"):
            body = [f"{layout.counter_type} {', '.join(layout.counters)};", *body]
        linkage = "" if self.sweep.has("helper-extern") else "static "
        signature = f"{linkage}{result} {name}({', '.join(parameters.values()) or 'void'})"
        if self.sweep.has("helper-after"):
            layout.definitions[name] = [f"{signature};", ""]
            layout.late_definitions += function(signature, body)
        else:
            layout.definitions[name] = function(signature, body)
        return [f"{assignment}{name}({', '.join(parameters)});"]
