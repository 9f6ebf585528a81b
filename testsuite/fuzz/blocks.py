"""Random ways to cut a nest's two loops into blocks. Some leave gaps, overlap or stop short."""

import random
from dataclasses import dataclass


@dataclass
class Axis:
    blocks: list[str]
    points: str


def least(chance: random.Random, a: str, b: str) -> str:
    a, b = chance.sample([a, b], 2)
    test = chance.choice([f"{a} < {b}", f"{a} <= {b}", f"{b} > {a}", f"{b} - ({a}) >= 1"])
    return f"({test} ? {a} : {b})"


def cut_axis(chance: random.Random, name: str, first: int, end: str) -> Axis:
    ctype = chance.choice(["int", "int", "int", "long", "unsigned", "size_t", "short"])
    step = chance.choice(["4", "16", "steps + 2", "width + 1"])
    size = chance.choice([step] * 10 + [f"{step} + 1", f"{step} - 1"])
    start = chance.choice([first, first, 0])
    stop = chance.choice([end] * 6 + [f"{end} / 2", f"{end} - 1"])
    low, each = f"{name}_low", f"{name}_each"
    blocks = [f"for ({ctype} {low} = {start}; {low} < {stop}; {low} += {step}) {{"]
    if chance.random() < 0.25:
        count = chance.choice([f"({stop} - {start} + {step} - 1)", f"({stop} - {start})"])
        blocks = [
            f"for ({ctype} {name}_n = 0; {name}_n < {count} / ({step}); {name}_n++) {{"
            f" {ctype} {low} = {start} + {name}_n * ({step});"
        ]
    elif chance.random() < 0.2:
        top, width = f"{name}_top", f"3 * ({step})"
        blocks = [
            f"for ({ctype} {top} = {start}; {top} < {stop}; {top} += {width}) {{",
            f"for ({ctype} {low} = {top}; {low} < {top} + {width} && {low} < {stop};"
            f" {low} += {step}) {{",
        ]
    begin = low if start == first else f"({low} < {first} ? {first} : {low})"
    high = least(chance, f"(long){low} + {size}", f"(long)({end})")
    test = chance.choice(
        [f"{each} < {high}", f"{each} + 1 <= {high}", f"{each} < {low} + {size} && {each} < {end}"]
    )
    if start == first and chance.random() < 0.3:
        length = least(chance, f"(long)({size})", f"(long)({end} - {low})")
        head, place = f"{ctype} {each} = 0; {each} < {length}", f"{low} + {each}"
    else:
        head, place = f"{ctype} {each} = {begin}; {test}", each
    return Axis(blocks, f"for ({head}; {each}++) {{ int {name} = {place};")


def blocked_loops(chance: random.Random, pad: int) -> list[str]:
    """Loops that each open one brace, and that give the body `i` and `j`."""
    rows, columns = (
        cut_axis(chance, *axis) for axis in [("i", pad, f"(h - {pad})"), ("j", pad, f"(w - {pad})")]
    )
    if chance.random() < 0.3:
        rows = Axis([], f"for (int i = {pad}; i < h - {pad}; i++) {{")
    return chance.choice(
        [
            [*rows.blocks, *columns.blocks, rows.points, columns.points],
            [*columns.blocks, *rows.blocks, rows.points, columns.points],
            [*rows.blocks, rows.points, *columns.blocks, columns.points],
        ]
    )
