"""Where a program's arrays and bounds live, and how their cells are spelled."""

from dataclasses import dataclass

import idioms
from ctext import group, mentions
from spec import MAX_EXTENTS
from wafer import LARGEST_EXTENTS

COUNTER_NAMES = "ijkl"
TIME_SUBSCRIPTS = {
    "modulo": {"current": "t % 2", "new": "(t + 1) % 2"},
    "modulo-reversed": {"current": "1 - t % 2", "new": "t % 2"},
    "modulo-three": {"old": "t % 3", "current": "(t + 1) % 3", "new": "(t + 2) % 3"},
}


def brackets(subscripts):
    return "".join(f"[{subscript}]" for subscript in subscripts)


def flat_index(subscripts, extents):
    index = subscripts[0]
    for subscript, extent in zip(subscripts[1:], extents[1:], strict=True):
        index = f"{group(index)} * {extent} + {subscript}"
    return index


@dataclass
class Array:
    name: str
    ctype: str
    extents: list[str]
    storage: str | None = None
    home: str | None = None
    initializer: str | None = None  # In place of random cells.

    @property
    def base(self):
        return f"g->{self.name}" if self.home == "struct-bases" else self.name

    @property
    def count(self):
        return " * ".join(self.extents)

    @property
    def is_parameter(self):
        return not self.home and self.storage != "global-array"

    def at(self, subscripts):
        if self.storage is None:
            return f"{self.base}[{flat_index(subscripts, self.extents)}]"
        if self.storage == "flat-macro":
            return f"{self.base}[AT({', '.join(subscripts)})]"
        return self.base + brackets(subscripts)

    def pointer(self, name):
        """Declares NAME as a pointer that can hold this array."""
        if self.storage == "row-table":
            return f"{self.ctype} {'*' * len(self.extents)}{name}"
        if self.storage in (None, "flat-macro") or len(self.extents) == 1:
            return f"{self.ctype} *{name}"
        return f"{self.ctype} (*{name}){brackets(self.extents[1:])}"

    def definition(self):
        return f"{self.ctype} {self.name}{brackets(self.extents)}"

    def parameter(self):
        if self.storage in ("vla", "fixed-size", "stack-array"):
            return self.definition()
        return self.pointer(self.name)


@dataclass
class Level:
    """One time level of a field."""

    array: Array
    member: str = ""
    leading: tuple[str, ...] = ()
    trailing: tuple[str, ...] = ()

    @property
    def has_rows(self):
        return not self.member and not self.trailing

    @property
    def handle(self):
        """The address by which support.c knows the array."""
        return f"&{self.array.base}[0]{self.member}" if self.member else self.array.base

    def at(self, subscripts):
        return self.array.at([*self.leading, *subscripts, *self.trailing]) + self.member


class Layout:
    """The names that a program's statements share, and what those statements need declared."""

    def __init__(self, program):
        self.program = program
        self.counters = list(COUNTER_NAMES[: program.rank])
        self.counter_type = (program.which(idioms.COUNTERS) or "int").removesuffix("-counters")
        self.is_unsigned = self.counter_type in ("unsigned", "size_t")
        self.bound_type = "int" if program.has("int-bounds") else self.counter_type
        self.prefix = "g->" if program.has("struct-bounds") else ""
        self.extents = [f"{self.prefix}n{counter}" for counter in self.counters]
        self.fixed_extents = [f"MAX_{counter.upper()}" for counter in self.counters]
        self.minimum_extents = [1] * program.rank
        extents = LARGEST_EXTENTS if "all-float" in program.traits else MAX_EXTENTS
        self.maximum_extents = extents[program.rank]

        # Loop-invariant scalars, which live wherever the bounds do.
        self.settings = {f"n{counter}": self.bound_type for counter in self.counters}
        if "scalar-coefficient" in program.idioms:
            self.settings["gain"] = "double"
        self.scalars = {}  # Name of a live scalar: its type and first value.
        self.arrays = {}
        self.cell_members = {}
        self.levels = {}
        self.definitions = {}  # At file scope, before the region.
        self.late_definitions = []
        for field in program.fields:
            self.add_field(field)

    @property
    def uses_struct(self):
        return not self.program.idioms.isdisjoint(["struct-bounds", "struct-bases"])

    def add_field(self, field):
        storage, home = field.which(idioms.STORAGES), field.which(idioms.BASE_HOMES)
        extents = self.fixed_extents if storage in ("fixed-size", "global-array") else self.extents
        if modulo := field.which(idioms.MODULOS):
            times = TIME_SUBSCRIPTS[modulo]
            last = field.has("modulo-last-axis")
            extents = [*extents, str(len(times))] if last else [str(len(times)), *extents]
            array = self.add_array(Array(field.name, field.ctype, extents, storage, home))
            for level, time in times.items():
                place = {"trailing" if last else "leading": (time,)}
                self.levels[field.name, level] = Level(array, **place)
            return
        names = {"current": field.name}
        if field.has(*idioms.ROTATIONS):
            names["new"] = f"{field.name}_new"
        if field.has("swap-three"):
            names["old"] = f"{field.name}_old"
        for level, name in names.items():
            if storage == "array-of-structs":
                self.cell_members[name] = field.ctype
                cells = self.add_array(Array("cells", "struct cell", extents))
                self.levels[field.name, level] = Level(cells, member=f".{name}")
            else:
                array = self.add_array(Array(name, field.ctype, extents, storage, home))
                self.levels[field.name, level] = Level(array)

    def add_array(self, array):
        return self.arrays.setdefault(array.name, array)

    def require_extent(self, axis, extent):
        """Below EXTENT some statement would be undefined, so main never goes there."""
        self.minimum_extents[axis] = max(self.minimum_extents[axis], extent)

    def declare_counter(self, name):
        """NAME as it stands in the first clause of a for loop."""
        return name if self.program.has("top-counters") else f"{self.counter_type} {name}"

    def bound_parameters(self):
        """Names and declarations of what a function needs in order to know the bounds."""
        parameters = {"g": "struct grid *g"} if self.uses_struct else {}
        if not self.program.has(*idioms.BOUNDS_HOMES):
            parameters |= {name: f"{ctype} {name}" for name, ctype in self.settings.items()}
        return parameters

    def parameters(self, body):
        """Names and declarations of the bounds, and of the arrays that BODY uses."""
        return self.bound_parameters() | {
            name: array.parameter()
            for name, array in self.arrays.items()
            if array.is_parameter and mentions(body, name)
        }
