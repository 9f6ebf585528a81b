"""Turns a seed into a case: a program, its compiler options and its runs."""

import random
from dataclasses import dataclass

import idioms
from legalize import legalize
from spec import MAX_EXTENTS, MAX_STEPS, Action, Case, Field, Program, Read, Run, Sweep

HOSTILE_SHARE = 0.12
ATTEMPTS = 20000


class ImpossibleSelection(Exception):
    pass


@dataclass(frozen=True)
class Selection:
    """Which idioms may appear. An ONLY that names no rank leaves the rank free."""

    only: frozenset[str] = frozenset()
    without: frozenset[str] = frozenset()
    required: frozenset[str] = frozenset()

    def allows(self, idiom):
        if idiom in self.without:
            return False
        if idiom in idioms.RANKS and self.only.isdisjoint(idioms.RANKS):
            return True
        return not self.only or idiom in self.only | self.required

    def accepts(self, used):
        return self.required <= used and all(map(self.allows, used))


def generate_case(seed, selection):
    dice = random.Random(seed)
    for _ in range(ATTEMPTS):
        program = ProgramGenerator(dice, selection).program()
        if legalize(program) and selection.accepts(program.idioms):
            return Case(seed, program, compiler_options(dice, program), runs(dice, program.rank))
    raise ImpossibleSelection("no program fits that selection of idioms")


class ProgramGenerator:
    def __init__(self, dice, selection):
        self.dice = dice
        self.selection = selection
        # Many programs are nearly plain, so that their nests reach fusion and time tiling.
        self.density = 1.5 if selection.only else dice.choice([0.15, 0.4, 0.4, 0.8, 1.3])
        self.rank = int(dice.choices(list(idioms.RANKS), idioms.RANKS.values())[0][0])
        self.names = ["u", "v", "w", "q"][: dice.choice([1, 2, 2, 3, 3, 4])]
        self.uses_openmp = self.chance(0.3)

    def chance(self, probability):
        return self.dice.random() < probability

    def pick(self, groups, density=1.0):
        """At most one allowed idiom from each of GROUPS."""
        traits = set()
        for group in groups:
            if self.chance(density * sum(group.values()) / 100):
                traits.update(self.dice.choices(list(group), group.values()))
        return set(filter(self.selection.allows, traits))

    def program(self):
        dice = self.dice
        count = dice.choice([1, 2, 2, 3, 3, 4, 5])
        targets = [self.names[n] if n < len(self.names) else None for n in range(count)]
        statements = [self.sweep(target or dice.choice(self.names)) for target in targets]
        for _ in range(dice.choice([0, 0, 0, 1, 1, 2, 3])):
            statements.insert(dice.randint(0, len(statements)), self.action())
        tile = [dice.choice([0, 1, 2, 3, 4, 5, 7, 8, 16]) for _ in range(dice.choice([2, 3, 3, 4]))]
        program = Program(
            self.pick(idioms.PROGRAM_GROUPS),
            self.rank,
            self.fields(),
            statements,
            tile if self.chance(0.4) else [],
        )
        if program.has(*idioms.TEAMS):
            self.share_work(program)
        if program.has("convergence", "break") and self.selection.allows("max"):
            sweep = dice.choice(program.sweeps)
            sweep.drop(*idioms.REDUCTIONS, "nan-and-zeros")
            sweep.traits.add("max")
        if self.chance(HOSTILE_SHARE):
            for idiom in self.pick([idioms.HOSTILE]):
                self.make_hostile(program, idiom)
        return program

    def fields(self):
        """Most fields of a program look alike, as in real code."""
        style = self.pick(idioms.FIELD_GROUPS)
        fields = []
        for name in self.names:
            traits = set(style)
            for group in idioms.FIELD_GROUPS:
                if self.chance(0.25):
                    traits = traits.difference(group) | self.pick([group])
            fields.append(Field(traits, name))
        return fields

    def sweep(self, target):
        dice = self.dice
        traits = self.pick(idioms.SWEEP_GROUPS, self.density)
        if self.uses_openmp:
            traits |= self.pick(idioms.OPENMP_GROUPS)
        reads = [self.read(dice.choice(self.names)) for _ in range(dice.randint(1, 4))]
        reads.insert(dice.randint(0, len(reads)), self.read(target))
        if self.chance(0.12 * self.density):
            edge = self.pick([idioms.EDGES], density=100)
            for read in reads:
                read.traits = read.traits.difference(idioms.SUBSCRIPTS) | edge
        margins = [dice.choices([0, 1, 2, 3], [10, 6, 2, 1], k=2) for _ in range(self.rank)]
        return Sweep(traits, target, reads, margins, dice.randrange(self.rank), dice.randrange(12))

    def read(self, field):
        dice = self.dice
        offsets = [0] * self.rank
        for axis in dice.choices(range(self.rank), k=dice.choice([0, 1, 1, 1, 1, 2, 3])):
            offsets[axis] = dice.choice([-1, 1]) * dice.choices([1, 2, 3], [14, 4, 1])[0]
        weight = dice.choice([-2, -1, 1, 1, 2, 3, 4])
        return Read(self.pick(idioms.READ_GROUPS, self.density), field, offsets, weight)

    def action(self):
        dice = self.dice
        traits = self.pick([idioms.ACTIONS])
        return Action(
            traits, dice.choice(self.names), dice.randrange(self.rank), dice.randrange(12)
        )

    def share_work(self, program):
        if self.selection.allows("omp-for"):
            for sweep in program.sweeps:
                sweep.traits.add("omp-for")

    def make_hostile(self, program, idiom):
        """Adds IDIOM, and clears away what would most often make it illegal."""
        if idiom == "wrapping-subscript":
            self.dice.choice(program.reads).traits.add(idiom)
        elif idiom in ("row-spill", "volatile", "goto-out"):
            self.dice.choice(program.sweeps).traits.add(idiom)
        else:
            program.traits.add(idiom)
        if idiom == "omp-outside":
            self.share_work(program)
        for field in program.fields:
            if idiom in ("identical-arguments", "overlapping-arguments", "row-spill"):
                field.drop(*idioms.STORAGES, *idioms.MODULOS)
            elif idiom == "aliased-rows":
                field.drop(*idioms.STORAGES)
                field.traits.add("row-table")


def compiler_options(dice, program):
    chances = {
        "-g": 0.25,
        "-fopenmp": 0.85 if program.idioms & idioms.OPENMP else 0.3,
        "-fPIC": 0.6 if "helper-extern" in program.idioms else 0.2,
        "-march=native": 0.3,
        "-fchecking=2": 0.4,
    }
    level = dice.choice(["-O0", "-O1", "-O2", "-O2", "-O2", "-O3"])
    return [level, *(option for option, chance in chances.items() if dice.random() < chance)]


def runs(dice, rank):
    def environment(forced):
        settings = {"OMP_NUM_THREADS": str(dice.randint(1, 4))}
        if forced:
            settings["STENCIL_TARGET"] = "cpu"
        if dice.random() < 0.25:
            settings["STENCIL_ISA"] = dice.choice(["portable", "avx2"])
        if dice.random() < 0.15:
            settings["STENCIL_VERIFY"] = "1"
        return settings

    def run(steps, extents):
        return Run(steps, extents, environment(forced=dice.random() < 0.85))

    def ordinary():
        return [dice.randint(limit * 5 // 6, limit) for limit in MAX_EXTENTS[rank]]

    def ragged():
        return [dice.randint(3, min(limit, 70)) for limit in MAX_EXTENTS[rank]]

    return [
        run(dice.randint(0, 3), [dice.randint(1, 4) for _ in range(rank)]),
        run(dice.randint(1, 7), [dice.randint(4, 9) for _ in range(rank)]),
        run(dice.randint(2, 13), ragged()),
        Run(dice.randint(9, MAX_STEPS), ordinary(), environment(True), must_use_kernels=True),
        *([Run(MAX_STEPS, ordinary(), environment(False))] if dice.random() < 0.25 else []),
    ]
