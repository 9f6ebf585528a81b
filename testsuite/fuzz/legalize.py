"""Removes from a spec whatever cannot be spelled, would have no effect, or would race.

It never adds an idiom. So the generator and the shrinker may edit a spec freely, and the idioms
that remain are those that the program really uses.
"""

import idioms
from spec import Sweep


def legalize(program):
    """Edits PROGRAM in place. Returns whether a program is left."""
    program.statements = [s for s in program.statements if isinstance(s, Sweep) or s.traits]
    if not program.sweeps or not all(sweep.reads for sweep in program.sweeps):
        return False
    used = {node.field for node in program.sweeps + program.reads}
    program.fields = [field for field in program.fields if field.name in used]
    program.statements = [s for s in program.statements if s.field in used]

    for field in program.fields:
        legalize_field(program, field)
    legalize_aliasing(program)
    for sweep in program.sweeps:
        legalize_sweep(program, sweep)
    legalize_control(program)
    return True


def legalize_field(program, field):
    if not any(sweep.field == field.name for sweep in program.sweeps):
        field.drop(*idioms.ROTATIONS)
    if field.has("global-array", "stack-array", "array-of-structs"):
        field.drop(*idioms.SWAPS, *idioms.BASE_HOMES)
    if field.has("array-of-structs"):
        field.drop(*idioms.MODULOS, "copy-memcpy")
    if field.has("vla"):
        field.drop(*idioms.BASE_HOMES)
    if field.has(*idioms.MODULOS):
        field.drop("flat-macro")
    else:
        field.drop("modulo-last-axis")
    if program.rank + field.has(*idioms.MODULOS) not in (2, 3):
        field.drop("row-table")
    if field.has("row-table"):
        field.drop("copy-memcpy", "modulo-last-axis")
    if field.has("type-long-double"):
        field.drop("stack-array")  # Several of them could overflow the stack.


def legalize_aliasing(program):
    if not program.alias_pair:
        program.drop("identical-arguments", "overlapping-arguments")
    if not any(field.has("row-table") for field in program.fields):
        program.drop("aliased-rows")
    if program.has("identical-arguments", "overlapping-arguments", "aliased-rows"):
        for sweep in program.sweeps:
            sweep.drop(*idioms.OPENMP)
        for field in program.fields:
            field.drop("copy-memcpy")


def legalize_sweep(program, sweep):
    sweep.axis = min(sweep.axis, program.rank - 1)
    if sweep.has("red-black"):
        sweep.drop("in-place", "scratch-row", "shared-scratch-row")
    for read in sweep.reads:
        legalize_read(program, sweep, read)
    if not any(any(read.offsets) for read in own_reads(program, sweep)):
        sweep.drop("in-place")
        # That may have changed which level the sweep writes.
        for read in sweep.reads:
            legalize_read(program, sweep, read)
    legalize_rows(program, sweep)

    if not program.field(sweep.field).is_real:
        sweep.drop("compound-update")
    if not sweep.has("max", "min"):
        sweep.drop("nan-and-zeros")
    if sweep.has("goto-out") or (program.in_team and sweep.has(*idioms.REDUCTIONS)):
        sweep.drop(*idioms.HELPERS)
    if not sweep.has(*idioms.HELPERS):
        sweep.drop("helper-extern")
    legalize_openmp(program, sweep)


def own_reads(program, sweep):
    """The reads of the very array that SWEEP writes."""
    written = (sweep.field, program.written_level(sweep))
    return [read for read in sweep.reads if (read.field, read.level) == written]


def legalize_read(program, sweep, read):
    source = program.field(read.field)
    if not source.has(*idioms.ROTATIONS):
        read.drop("fresh-read")
    if not source.has("swap-three", "modulo-three"):
        read.drop("old-read")
    if read.field == sweep.field:
        read.drop("fresh-read")
    if source.is_real:
        read.drop("guarded-division")
    if read.has("wrapping-subscript"):
        read.drop(*idioms.SUBSCRIPTS)
    if any(read is own for own in own_reads(program, sweep)):
        read.drop("table-driven")
        if sweep.has("red-black") and sum(read.offsets) % 2:
            read.drop(*idioms.SUBSCRIPTS, "wrapping-subscript")
        elif not sweep.has("in-place"):
            read.offsets = [0] * program.rank
    if not any(read.offsets):
        read.drop(*idioms.EDGES, *idioms.TAPS, "wrapping-subscript")


def legalize_rows(program, sweep):
    if program.rank == 1:
        sweep.drop("hostile-order", "cached-rows", "scratch-row", "shared-scratch-row", "row-spill")
    if not any(spills(program, read) for read in sweep.reads):
        sweep.drop("row-spill")
    if sweep.has("hostile-order", "row-spill"):
        sweep.drop(*idioms.ROW_FORMS)
    if not sweep.reads[0].is_direct:
        sweep.drop("scratch-row", "shared-scratch-row")
    target = program.field(sweep.field)
    if target.has("array-of-structs", "modulo-last-axis"):
        sweep.drop("cached-rows", "pointer-walk")
    if sweep.has(*idioms.DIRECTIONS, "data-if"):
        sweep.drop("pointer-walk")
    if not target.is_flat or sweep.has("cached-rows", "pointer-walk"):
        sweep.drop("index-temporary")
    if program.rank == 1 and sweep.has(*idioms.DIRECTIONS):
        sweep.drop("ne-bound")
    if program.rank == 1 and sweep.has("downward"):
        sweep.drop("le-bound")


def spills(program, read):
    """Whether READ may run off the end of its row into the next."""
    return read.is_direct and read.offsets[-1] != 0 and program.field(read.field).is_flat


def legalize_openmp(program, sweep):
    ordered = ("in-place", "ordered-sum", "last-value", "nan-and-zeros", "shared-scratch-row")
    if sweep.has(*ordered, "row-spill", "goto-out"):
        sweep.drop(*idioms.OPENMP)
    if sweep.has("pointer-walk"):
        sweep.drop("omp-simd")
        if program.rank == 1:
            sweep.drop("omp-for")
    if not sweep.has("omp-for"):
        sweep.drop("omp-collapse", "omp-private")
    perfect_depth = program.rank - sweep.has(*idioms.ROW_FORMS, "red-black")
    if perfect_depth < 2:
        sweep.drop("omp-collapse")


def legalize_control(program):
    jumps = any(sweep.has("goto-out") for sweep in program.sweeps)
    if jumps or not any(sweep.has("omp-for") for sweep in program.sweeps):
        program.drop(*idioms.TEAMS, "omp-outside")
    if program.has("omp-outside"):
        program.drop(*idioms.TEAMS)
    if program.in_team:
        program.drop("top-counters")
    if program.has("omp-parallel-time", "omp-outside"):
        program.drop(*idioms.TIME_LOOPS, "convergence", "break")
    if program.has("many-calls"):
        program.drop("convergence", "break", "region-in-main")
    if not program.residual_sweep:
        program.drop("convergence")
    if not program.has(*idioms.COUNTERS):
        program.drop("int-bounds")
    del program.tile[program.rank + (not program.has("many-calls")) :]
