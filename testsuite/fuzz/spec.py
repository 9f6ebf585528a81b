"""The structured form of a test case: what the generator makes and the shrinker edits."""

import dataclasses
from dataclasses import dataclass

import idioms

# The largest extents by rank, which are also those of the fixed-size arrays.
MAX_EXTENTS = {1: [30011], 2: [181, 197], 3: [31, 34, 37], 4: [12, 13, 14, 17]}
MAX_STEPS = 20


@dataclass
class Node:
    traits: set[str]

    def has(self, *names):
        return not self.traits.isdisjoint(names)

    def which(self, group):
        """This node's idiom from GROUP, or None."""
        return next((name for name in group if name in self.traits), None)

    def drop(self, *names):
        self.traits.difference_update(names)


@dataclass
class Field(Node):
    name: str

    @property
    def ctype(self):
        name = (self.which(idioms.TYPES) or "double").removeprefix("type-")
        return "_Bool" if name == "bool" else name.replace("-", " ")

    @property
    def is_real(self):
        return self.ctype in ("float", "double", "long double")

    @property
    def is_unsigned(self):
        return self.ctype.startswith(("unsigned", "_Bool"))

    @property
    def is_flat(self):
        """Whether neighbouring cells are neighbours in one run of scalars."""
        return self.which(idioms.STORAGES) in (None, "flat-macro") and not self.has(*idioms.MODULOS)


@dataclass
class Read(Node):
    field: str
    offsets: list[int]
    weight: int

    @property
    def level(self):
        return "new" if self.has("fresh-read") else "old" if self.has("old-read") else "current"

    @property
    def is_direct(self):
        """Whether every subscript is a counter plus a constant, with no guard."""
        return not self.has(*idioms.SUBSCRIPTS, "wrapping-subscript")


@dataclass
class Sweep(Node):
    """A nest that stores a weighted sum of READS in each cell of FIELD."""

    field: str
    reads: list[Read]
    margins: list[list[int]]  # Cells left out at both ends of each axis, at least.
    axis: int  # The one that runs downward, is strided, or is read through a table.
    spelling: int  # Picks among equivalent ways to write an idiom.


@dataclass
class Action(Node):
    """A boundary loop or a host statement."""

    field: str
    axis: int
    spelling: int


@dataclass
class Program(Node):
    rank: int
    fields: list[Field]
    statements: list[Sweep | Action]
    tile: list[int]

    @property
    def sweeps(self):
        return [statement for statement in self.statements if isinstance(statement, Sweep)]

    @property
    def reads(self):
        return [read for sweep in self.sweeps for read in sweep.reads]

    @property
    def nodes(self):
        return [self, *self.fields, *self.statements, *self.reads]

    @property
    def idioms(self):
        return {f"{self.rank}d"}.union(*(node.traits for node in self.nodes))

    @property
    def is_hostile(self):
        return not self.idioms.isdisjoint(idioms.HOSTILE)

    @property
    def in_team(self):
        """Whether a whole team of threads executes the statements."""
        return self.has(*idioms.TEAMS, "omp-outside")

    @property
    def residual_sweep(self):
        """The sweep whose maximum change the time loop tests, or None."""
        unsuitable = ("nan-and-zeros", "first-step", "later-steps")
        return next((s for s in self.sweeps if s.has("max") and not s.has(*unsuitable)), None)

    @property
    def alias_pair(self):
        """Two fields that can share memory, or None."""
        flat = [field for field in self.fields if field.is_flat]
        pairs = ((a, b) for n, a in enumerate(flat) for b in flat[n + 1 :] if a.ctype == b.ctype)
        return next(pairs, None)

    def field(self, name):
        return next(field for field in self.fields if field.name == name)

    def written_level(self, sweep):
        rotates = self.field(sweep.field).has(*idioms.ROTATIONS)
        return "new" if rotates and not sweep.has("in-place", "red-black") else "current"


@dataclass
class Run:
    steps: int
    extents: list[int]
    environment: dict[str, str]
    must_use_kernels: bool = False


@dataclass
class Case:
    seed: int
    program: Program
    options: list[str]
    runs: list[Run]
    plugin_options: list[str] = dataclasses.field(default_factory=list)
    # The passes that the plugin reported, and that the runs showed.
    passes: set[str] = dataclasses.field(default_factory=set, compare=False)
