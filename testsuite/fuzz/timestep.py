"""Spells the region: the time loop, and what a step does beside its sweeps."""

import idioms
from cell import reduce_integer
from ctext import block, function, nest
from spec import Sweep
from sweep import SweepWriter, margins_of, on_one_thread, scalar_name, upward_loop


def region(layout):
    """The pragma and the statement that it governs."""
    program = layout.program
    tile = f" tile({', '.join(map(str, program.tile))})" if program.tile else ""
    pragma = f"#pragma stencil{tile}"
    body = step(layout)
    if program.has("many-calls"):
        return [pragma, *block("", body)]
    loop = time_loop(layout, body)
    if program.has("omp-parallel-time"):
        return [pragma, *block("", ["#pragma omp parallel", *loop])]
    if program.has("omp-outside"):
        return ["#pragma omp parallel", *block("", [pragma, *loop])]
    return [pragma, *loop]


def tolerance(program):
    return [3, 12, 40][program.residual_sweep.spelling % 3]


def time_loop(layout, body):
    program = layout.program
    test = "t < steps"
    if program.has("convergence"):
        test += f" && {scalar_name(program, program.residual_sweep)} > {tolerance(program)}"
    if program.has("while-loop"):
        return block(f"while ({test})", [*body, "t++;"])
    if program.has("do-loop"):
        return block("do", body, f"while (++{test});")
    return block(f"for ({layout.declare_counter('t')} = 0; {test}; t++)", body)


def step(layout):
    program = layout.program
    lines = []
    for statement in program.statements:
        if isinstance(statement, Sweep):
            lines += SweepWriter(layout, statement).statement()
        else:
            lines += on_one_thread(program, action_lines(layout, statement))
    if program.has("omp-parallel-step"):
        lines = ["#pragma omp parallel", *block("", lines)]
    if program.has("break"):
        residual = program.residual_sweep
        test = f"{scalar_name(program, residual)} < {tolerance(program)}" if residual else "t == 6"
        lines += nest(f"if ({test})", ["break;"])
    rotation = copies(layout) + ([] if program.has("many-calls") else swaps(layout))
    if rotation and program.has("omp-parallel-time", "omp-outside"):
        rotation = on_one_thread(program, rotation)
    return lines + rotation


def copies(layout):
    lines = []
    for field in layout.program.fields:
        if not field.has(*idioms.COPIES):
            continue
        current, new = layout.levels[field.name, "current"], layout.levels[field.name, "new"]
        if field.has("copy-memcpy"):
            size = f"sizeof({field.ctype}) * {new.array.count}"
            lines.append(f"memcpy({current.array.base}, {new.array.base}, {size});")
            continue
        writer = next(sweep for sweep in layout.program.sweeps if sweep.field == field.name)
        margins = margins_of(layout, writer) if writer.spelling % 4 else writer.margins
        copy = [f"{current.at(layout.counters)} = {new.at(layout.counters)};"]
        for axis in reversed(range(layout.program.rank)):
            copy = nest(upward_loop(layout, axis, *margins[axis]), copy)
        lines += copy
    return lines


def swaps(layout):
    lines = []
    for field in layout.program.fields:
        if not field.has(*idioms.SWAPS):
            continue
        order = ["old", "current", "new"] if field.has("swap-three") else ["current", "new"]
        arrays = [layout.levels[field.name, level].array for level in order]
        bases, pointer = [array.base for array in arrays], arrays[0].pointer
        if field.has("swap-helper"):
            name = f"swap_{field.name}"
            bounds = layout.bound_parameters() if field.has("vla") else {}
            parameters = ", ".join([*bounds.values(), pointer("*a"), pointer("*b")])
            body = rotate(pointer, "spare", ["*a", "*b"])
            layout.definitions[name] = function(f"static void {name}({parameters})", body)
            lines.append(f"{name}({', '.join([*bounds, *(f'&{base}' for base in bases)])});")
        else:
            lines += rotate(pointer, f"{field.name}_spare", bases)
    return lines


def rotate(declare, spare, pointers):
    moves = zip(pointers, [*pointers[1:], spare], strict=True)
    return [f"{declare(spare)} = {pointers[0]};", *(f"{to} = {source};" for to, source in moves)]


def action_lines(layout, action):
    field, spelling = layout.program.field(action.field), action.spelling
    use_new = spelling % 2 and (field.name, "new") in layout.levels
    level = layout.levels[field.name, "new" if use_new else "current"]
    places = ["{} / 2", "{} / 3", "{} - 1", "0"]
    cell = level.at([places[spelling // 3].format(extent) for extent in layout.extents])
    period = [3, 4, 7][spelling % 3]
    sometimes = f"if (t % {period} == {spelling % period})"
    match action.which(idioms.ACTIONS):
        case "boundary-loop":
            return boundary_loop(layout, action, level)
        case "point-source" if field.is_real:
            return [f"{cell} += {'0.05 * t' if spelling % 3 else 'sin(0.3 * t)'};"]
        case "point-source":
            return [f"{cell} = {reduce_integer(field, f'{cell} + t')};"]
        case "print-scalars":
            # A scalar that a later sweep declares is not known yet, and is left out.
            formats = "".join(f" {name} %a" for name in printable(layout))
            values = "".join(f", (double) {name}" for name in printable(layout))
            return nest(sometimes, [f'printf("step %d{formats}\\n", (int) t{values});'])
        case "snapshot":
            return nest(sometimes, [f"snapshot({level.handle});"])
        case "cell-read" if spelling % 3:
            return nest(sometimes, [f'printf("cell %a\\n", (double) {cell});'])
        case "cell-read":
            layout.scalars["probe"] = ("double", 0)
            return [f"probe = 0.5 * probe + {cell};"]
    return nest(sometimes, [f"{cell} = next_input();"])


def printable(layout):
    """The scalars that cannot be NaN, whose sign printf would show."""
    program = layout.program
    risky = {scalar_name(program, sweep) for sweep in program.sweeps if sweep.has("nan-and-zeros")}
    return [name for name in layout.scalars if name not in risky]


def boundary_loop(layout, action, level):
    """Fills one or both faces across an axis, from the next cells in or from the far side."""
    axis = min(action.axis, layout.program.rank - 1)
    extent = layout.extents[axis]
    layout.require_extent(axis, 2)

    def face(position):
        return level.at([*layout.counters[:axis], position, *layout.counters[axis + 1 :]])

    first, last = face("0"), face(f"{extent} - 1")
    second, before_last = face("1"), face(f"{extent} - 2")
    lines = [
        [f"{first} = {second};"],
        [f"{last} = t % 5;"],
        [f"{first} = {second};", f"{last} = {before_last};"],
        [f"{first} = {before_last};", f"{last} = {second};"],
    ][action.spelling // 3]
    margin = int(action.spelling % 3 == 2)
    for other in reversed(range(layout.program.rank)):
        if other != axis:
            lines = nest(upward_loop(layout, other, margin, margin), lines)
    return lines
