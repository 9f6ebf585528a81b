"""Makes a failing case smaller while it still fails in the same way.

Each function in EDITS lists edits to a case. An edit is a function followed by its arguments, and
changes that case in place.
"""

import copy
import time

from flows import Flow
from legalize import legalize
from pipeline import Pipeline
from rows import Rows
from solvers import Solver

SHRINK_SECONDS = 90


def shrink(case, failure, judge):
    """Returns the smallest case found and its failure. JUDGE maps a case to its failure or None."""
    deadline = time.monotonic() + SHRINK_SECONDS
    case = copy.deepcopy(case)
    case.runs = [copy.deepcopy(failure.run)] if failure.run else []
    is_pipeline = isinstance(case.program, Pipeline | Rows | Solver | Flow)
    progressed = True
    while progressed:
        progressed = False
        for list_edits in [edit_pipeline] if is_pipeline else EDITS:
            position = 0
            while time.monotonic() < deadline:
                candidate = copy.deepcopy(case)
                edits = list_edits(candidate)
                if position >= len(edits):
                    break
                edit, *operands = edits[position]
                edit(*operands)
                is_new = (is_pipeline or legalize(candidate.program)) and candidate != case
                result = judge(candidate) if is_new else None
                if result and result.signature == failure.signature:
                    case, failure, progressed = candidate, result, True
                else:
                    position += 1
    return case, failure


def deletions(items):
    return [(items.pop, index) for index in range(len(items))]


def toward_zero(numbers):
    return [
        (numbers.__setitem__, index, smaller)
        for index, number in enumerate(numbers)
        for smaller in dict.fromkeys([0, int(number / 2)])
        if number
    ]


def edit_pipeline(case):
    return case.program.edits()


def drop_statements(case):
    return deletions(case.program.statements)


def drop_reads(case):
    return [edit for sweep in case.program.sweeps for edit in deletions(sweep.reads)]


def drop_axes(case):
    rank = case.program.rank
    return [(drop_axis, case, axis) for axis in range(rank) if rank > 1]


def drop_axis(case, axis):
    program = case.program
    program.rank -= 1
    for sweep in program.sweeps:
        del sweep.margins[axis]
    for read in program.reads:
        del read.offsets[axis]
    for statement in program.statements:
        statement.axis -= statement.axis > axis
    for run in case.runs:
        del run.extents[axis]


def drop_all_idioms(case):
    return [(node.traits.clear,) for node in case.program.nodes if len(node.traits) > 1]


def drop_idioms(case):
    return [(node.drop, name) for node in case.program.nodes for name in sorted(node.traits)]


def drop_settings(case):
    return [
        (case.program.tile.clear,),
        *deletions(case.options)[1:],
        *(
            (run.environment.pop, name)
            for run in case.runs
            for name in ("STENCIL_ISA", "STENCIL_VERIFY")
            if name in run.environment
        ),
        *((run.environment.__setitem__, "OMP_NUM_THREADS", "1") for run in case.runs),
    ]


def shrink_runs(case):
    """Whether kernels ran is judged at the ordinary size, so a smaller run stops asking."""
    edits = []
    for run in case.runs:
        for steps in dict.fromkeys([run.steps // 2, run.steps - 1]):
            if steps > 0:
                edits.append((resize, run, steps, run.extents))
        for axis, extent in enumerate(run.extents):
            for smaller in dict.fromkeys([extent // 8, extent // 2, extent * 7 // 8]):
                if smaller > 0:
                    extents = [*run.extents[:axis], smaller, *run.extents[axis + 1 :]]
                    edits.append((resize, run, run.steps, extents))
    return edits


def resize(run, steps, extents):
    run.steps, run.extents, run.must_use_kernels = steps, extents, False


def simplify_numbers(case):
    program = case.program
    return [
        *(edit for read in program.reads for edit in toward_zero(read.offsets)),
        *((clear_margins, sweep) for sweep in program.sweeps),
        *((setattr, statement, "spelling", 0) for statement in program.statements),
    ]


def clear_margins(sweep):
    sweep.margins = [[0, 0] for _ in sweep.margins]


# Those that remove the most come first.
EDITS = [
    drop_statements,
    drop_all_idioms,
    drop_reads,
    drop_axes,
    drop_idioms,
    drop_settings,
    shrink_runs,
    simplify_numbers,
]
