"""Spells a whole program: declarations, main, and the function that holds the region."""

import textwrap

import idioms
from ctext import block, function, join_lines, mentions
from flows import Flow
from pipeline import Pipeline
from rows import Rows
from solvers import Solver
from spec import MAX_STEPS
from spellings import Spelled
from storage import Layout, flat_index
from timestep import region, swaps
from wafer import in_floats

OVERLAP = 3


def emit_program(program):
    if isinstance(program, Pipeline | Rows | Solver | Flow | Spelled):
        return program.source()
    source = spell_program(program)
    return in_floats(source) if program.has("all-float") else source


def spell_program(program):
    layout = Layout(program)
    body = region_with_scalars(layout)
    if program.has("region-in-main"):
        advance, work = [], body
    else:
        advance, work = move_to_function(layout, body)
    main = [*define_settings(layout), *allocate(layout), "", *work, "report_arrays();", "return 0;"]
    lines = [
        *heading(layout),
        *file_scope_declarations(layout),
        *(line for definition in layout.definitions.values() for line in definition),
        *advance,
        *function("int main(int argc, char **argv)", main),
        *layout.late_definitions,
    ]
    return join_lines(lines[:-1])


def heading(layout):
    names = " ".join(name for name in idioms.ALL if name in layout.program.idioms)
    extents = " ".join(f"n{counter}" for counter in layout.counters)
    lines = textwrap.wrap(
        f"/* idioms: {names}", 96, subsequent_indent="   ", break_on_hyphens=False
    )
    return [*lines, f"   arguments: steps {extents} */", '#include "support.h"', ""]


def region_with_scalars(layout):
    """The region, between the declarations of its live scalars and the lines that print them."""
    program = layout.program
    lines = region(layout)
    scalars = dict(layout.scalars)
    if program.has("while-loop", "do-loop", "top-counters") and not program.has("many-calls"):
        scalars["t"] = (layout.counter_type, 0)
    unspecified = []
    if program.has("top-counters"):
        scalars |= dict.fromkeys(layout.counters, (layout.counter_type, 77))
        # OpenMP does not say what a simd loop that never runs leaves in its counter.
        unspecified = layout.counters if "omp-simd" in program.idioms else []
    return [
        *(f"{ctype} {name} = {start};" for name, (ctype, start) in scalars.items()),
        *lines,
        *(["done:;"] if mentions(lines, "done") else []),
        *(f'report_scalar("{name}", {name});' for name in scalars if name not in unspecified),
        *(
            f"snapshot({layout.levels[field.name, 'current'].handle});"
            for field in program.fields
            if field.has(*idioms.SWAPS) and not program.has("many-calls")
        ),
    ]


def move_to_function(layout, body):
    """Returns a function that holds BODY, and the statements that call it."""
    once_a_step = layout.program.has("many-calls")
    time = "t" if once_a_step else "steps"
    parameters = layout.parameters(body) | {time: f"{layout.counter_type} {time}"}
    call = [f"advance({', '.join(parameters)});"]
    if once_a_step:
        call = block(f"for ({layout.counter_type} t = 0; t < steps; t++)", call + swaps(layout))
    return function(f"static void advance({', '.join(parameters.values())})", body), call


def file_scope_declarations(layout):
    program, arrays = layout.program, layout.arrays.values()
    settings = [f"{ctype} {name};" for name, ctype in layout.settings.items()]
    lines = []
    if program.idioms & {"fixed-size", "global-array"}:
        pairs = zip(layout.fixed_extents, layout.maximum_extents, strict=True)
        lines += [f"#define {name} {extent}" for name, extent in pairs]
    if "flat-macro" in program.idioms:
        index = flat_index([f"({counter})" for counter in layout.counters], layout.extents)
        lines.append(f"#define AT({', '.join(layout.counters)}) ({index})")
    if layout.cell_members:
        members = [f"{ctype} {name};" for name, ctype in layout.cell_members.items()]
        lines += ["struct cell {", *(f"    {line}" for line in [*members, "short tag;"]), "};"]
    if layout.uses_struct:
        members = [f"{a.pointer(a.name)};" for a in arrays if a.home == "struct-bases"]
        members = (settings if program.has("struct-bounds") else []) + members
        lines += ["struct grid {", *(f"    {line}" for line in members), "};"]
    if program.has("global-bounds"):
        lines += [f"static {line}" for line in settings]
    for array in arrays:
        if array.storage == "global-array":
            lines.append(f"static {array.definition()};")
        elif array.home == "global-pointers":
            lines.append(f"static {array.pointer(array.name)};")
    return [*lines, ""] if lines else []


def define_settings(layout):
    ranges = zip(layout.counters, layout.minimum_extents, layout.maximum_extents, strict=True)
    values = {"gain": "1 - 0.25 / argc"} | {
        f"n{counter}": f"argument(argc, argv, {position}, {low}, {high})"
        for position, (counter, low, high) in enumerate(ranges, 2)
    }
    lines = ["struct grid grid, *g = &grid;"] if layout.uses_struct else []
    lines.append(f"{layout.bound_type} steps = argument(argc, argv, 1, 0, {MAX_STEPS});")
    for name, ctype in layout.settings.items():
        before = layout.prefix if layout.program.has(*idioms.BOUNDS_HOMES) else f"{ctype} "
        lines.append(f"{before}{name} = {values[name]};")
    return lines


def allocate(layout):
    program = layout.program
    owner = sharer = None
    if program.has("identical-arguments", "overlapping-arguments"):
        owner, sharer = (layout.arrays[field.name] for field in program.alias_pair)
    shift = f" + {OVERLAP}" if program.has("overlapping-arguments") else ""

    lines = []
    for array in layout.arrays.values():
        name, ctype, count = array.name, array.ctype, array.count
        assign = f"{array.base if array.home else array.pointer(name)} ="
        if array.initializer:
            lines.append(f"{assign} {array.initializer};")
        elif array is sharer:
            lines.append(f"{assign} {owner.base}{shift};")
            lines.append(f'ADOPT("{name}", {ctype}, {array.base}, {count});')
        elif array.storage in ("global-array", "stack-array"):
            lines += [f"{array.definition()};"] if array.storage == "stack-array" else []
            lines.append(f'ADOPT("{name}", {ctype}, {name}, {count});')
        elif array.storage == "row-table":
            lines.append(f'{assign} NEW_TABLE("{name}", {ctype}, {", ".join(array.extents)});')
        elif ctype == "struct cell":
            lines.append(f"{assign} allocate(sizeof(struct cell) * {count});")
            members = [*layout.cell_members, "tag"]
            lines += [f"ADOPT_MEMBER({name}, {member}, {count});" for member in members]
        else:
            room = shift if array is owner else ""
            lines.append(f'{assign} NEW_ARRAY("{name}", {ctype}, {count}{room});')
    if program.has("aliased-rows"):
        for table in (array for array in layout.arrays.values() if array.storage == "row-table"):
            lines.append(f"{table.base}[0] = {table.base}[{table.extents[0]} / 2];")
    return lines
