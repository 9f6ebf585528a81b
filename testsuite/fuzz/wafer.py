"""Turns a case into one for the wafer: in float throughout, and small enough to simulate."""

import re

import idioms

LARGEST_EXTENTS = {1: [300], 2: [37, 41], 3: [11, 10, 23]}
MOST_STEPS = 7

# What the wafer leaves to the CPU whenever it appears.
LACKING = {
    *idioms.TYPES.keys() - {"type-float"},
    *("4d", "array-of-structs", "modulo-last-axis", "libm", "table-driven", "in-place"),
    *("periodic", "periodic-select", "scratch-row", "shared-scratch-row"),
    *("ordered-sum", "integer-sum", "nan-and-zeros"),
}
# The warning for the others. A program in which it does not appear runs wholly on the wafer.
LEFT_TO_CPU = "runs on the CPU, not the wafer"


def for_wafer(case):
    case.program.traits.add("all-float")
    case.options.append("-fsingle-precision-constant")
    for field in case.program.fields:
        field.traits.add("type-float")
    for run in case.runs:
        limits = LARGEST_EXTENTS[case.program.rank]
        run.steps = min(run.steps, MOST_STEPS)
        run.extents = [
            extent if extent <= limit else limit - extent % 4
            for extent, limit in zip(run.extents, limits, strict=True)
        ]
    return case


def in_floats(source):
    return re.sub(r"\bdouble\b", "float", source).replace("fabs(", "fabsf(")


def wafer_settings(run):
    """Both architectures, many schedules, and blocks of many shapes."""
    mix = run.steps + sum(run.extents)
    return {
        "STENCIL_CSL_ARCH": ("wse2", "wse3")[mix % 2],
        "STENCIL_CSL_FABRIC": ("16x16", "3x2", "5x12", "12x4", "16x16")[mix % 5],
        "STANDIN_CSL_SEED": str(1 + mix),
    }
