"""The named idioms, in groups. A node of a spec holds at most one idiom of each group.

Each group maps an idiom to its chance in percent. What is left over goes to the plain spelling,
which has no name: flat double arrays passed as parameters, and upward int loops.
"""

RANKS = {"1d": 17, "2d": 50, "3d": 26, "4d": 7}

# On the program.
COUNTERS = {"unsigned-counters": 9, "long-counters": 10, "size_t-counters": 9}
BOUNDS_HOMES = {"global-bounds": 12, "struct-bounds": 12}
TIME_LOOPS = {"while-loop": 10, "do-loop": 7, "many-calls": 12}
TEAMS = {"omp-parallel-step": 5, "omp-parallel-time": 4}
PROGRAM_GROUPS = [
    COUNTERS,
    BOUNDS_HOMES,
    TIME_LOOPS,
    TEAMS,
    {"int-bounds": 25},
    {"top-counters": 22},
    {"region-in-main": 18},
    {"convergence": 10},
    {"break": 8},
]

# On a field.
TYPES = {
    "type-float": 22,
    "type-long-double": 2,
    "type-bool": 1,
    "type-char": 1,
    "type-signed-char": 1,
    "type-unsigned-char": 3,
    "type-short": 2,
    "type-unsigned-short": 1,
    "type-int": 6,
    "type-unsigned": 2,
    "type-long": 2,
    "type-unsigned-long": 1,
    "type-long-long": 1,
    "type-unsigned-long-long": 1,
}
STORAGES = {
    "flat-macro": 10,
    "vla": 22,
    "fixed-size": 7,
    "global-array": 8,
    "stack-array": 6,
    "row-table": 15,
    "array-of-structs": 7,
}
BASE_HOMES = {"global-pointers": 14, "struct-bases": 14}
SWAPS = {"swap": 16, "swap-helper": 7, "swap-three": 6}
MODULOS = {"modulo": 7, "modulo-reversed": 5, "modulo-three": 5}
COPIES = {"copy-loop": 10, "copy-memcpy": 6}
ROTATIONS = SWAPS | MODULOS | COPIES
FIELD_GROUPS = [TYPES, STORAGES, BASE_HOMES, ROTATIONS, {"modulo-last-axis": 15}]

# On a sweep.
DIRECTIONS = {"downward": 8, "strided": 6, "red-black": 6}
ROW_FORMS = {"cached-rows": 8, "pointer-walk": 5, "scratch-row": 4, "shared-scratch-row": 2}
HELPERS = {"helper-before": 9, "helper-after": 6}
REDUCTIONS = {"max": 6, "min": 4, "integer-sum": 4, "ordered-sum": 4, "last-value": 2}
SWEEP_GROUPS = [
    DIRECTIONS,
    ROW_FORMS,
    HELPERS,
    REDUCTIONS,
    {"le-bound": 10, "ne-bound": 6},
    {"first-step": 3, "later-steps": 3},
    {"index-temporary": 16},
    {"hostile-order": 6},
    {"in-place": 9},
    {"data-if": 7},
    {"compound-update": 14},
    {"scalar-coefficient": 12},
    {"time-term": 7},
    {"index-term": 7},
    {"helper-extern": 35},
    {"nan-and-zeros": 35},
]
OPENMP_GROUPS = [{"omp-for": 90}, {"omp-collapse": 25}, {"omp-simd": 20}, {"omp-private": 20}]

# On a read.
EDGES = {"clamped": 3, "mirrored": 2, "periodic": 3, "periodic-select": 2, "guarded": 3}
TAPS = {"tap-loop": 2, "offset-table": 2, "local-array": 2}
SUBSCRIPTS = EDGES | TAPS | {"table-driven": 2}
OPERATIONS = {"select": 3, "libm": 3, "point-helper": 2, "product": 3, "guarded-division": 3}
READ_GROUPS = [SUBSCRIPTS, OPERATIONS, {"fresh-read": 20, "old-read": 30}]

# An action is exactly one of these.
ACTIONS = {
    "boundary-loop": 35,
    "point-source": 17,
    "print-scalars": 14,
    "snapshot": 12,
    "cell-read": 12,
    "cell-write": 10,
}

# A hostile program has one of these, and need not be accepted.
HOSTILE = {
    "identical-arguments": 13,
    "overlapping-arguments": 16,
    "aliased-rows": 14,
    "omp-outside": 8,
    "row-spill": 16,
    "volatile": 10,
    "goto-out": 10,
    "wrapping-subscript": 13,
}

OPENMP = {name for group in OPENMP_GROUPS for name in group}
ALL = [
    name
    for group in (
        RANKS,
        *PROGRAM_GROUPS,
        *FIELD_GROUPS,
        *SWEEP_GROUPS,
        *OPENMP_GROUPS,
        *READ_GROUPS,
        ACTIONS,
        HOSTILE,
    )
    for name in group
]
