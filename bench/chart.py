"""Draw speed-ups as plain SVG: a group of bars for each case, on a logarithmic axis from 1x."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 820, 125, 50, 66, 30
BAR, GAP = 12, 12
COLOURS = ["#1456a0", "#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#888888"]


@dataclass(frozen=True)
class Axis:
    """From 2**low to 2**high."""

    low: int
    high: int

    def x(self, ratio: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (math.log2(ratio) - self.low) / (
            self.high - self.low
        )


def text(x: float, y: float, words: str, size: int = 12, anchor: str = "start") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}"'
    return f'<text {place} font-size="{size}" text-anchor="{anchor}">{escape(words)}</text>'


def box(left: float, right: float, top: float, height: float, colour: str) -> str:
    place = f'x="{min(left, right):.1f}" y="{top:.1f}"'
    return f'<rect {place} width="{abs(right - left):.1f}" height="{height}" fill="{colour}"/>'


def target_mark(x: float, top: float) -> str:
    return box(x - 1, x + 1, top - 4, BAR + 4, "black")


def legend(colours: Mapping[str, str], has_targets: bool) -> Iterator[str]:
    x, top = LEFT, TOP - 30
    for series, colour in colours.items():
        yield box(x, x + BAR, top, BAR, colour)
        yield text(x + BAR + 4, top + 10, series)
        x += BAR + 20 + 7 * len(series)
    if has_targets:
        yield target_mark(x + BAR / 2, top + 2)
        yield text(x + BAR + 4, top + 10, "target")


def grid(axis: Axis, bottom: float) -> Iterator[str]:
    for power in range(axis.low, axis.high + 1):
        x = axis.x(2.0**power)
        yield box(x - 0.5, x + 0.5, TOP - 8, bottom - TOP + 8, "#dddddd" if power else "#555555")
        yield text(x, bottom + 16, f"{2.0**power:g}x", anchor="middle")


def bars(
    axis: Axis, top: int, row: Mapping[str, float], colours: Mapping[str, str], target: float | None
) -> Iterator[str]:
    """The target goes with the first bar."""
    for index, (series, ratio) in enumerate(row.items()):
        y = top + BAR * index
        yield box(axis.x(1), axis.x(ratio), y, BAR - 1, colours[series])
        label_x = axis.x(max(ratio, 1)) + 4
        if target and index == 0:
            yield target_mark(axis.x(target), y + 1)
            if -5 < axis.x(target) - label_x < 30:
                label_x = axis.x(target) + 5
        yield text(label_x, y + BAR - 2, f"{ratio:.2f}", size=10)


def draw_chart(
    path: Path,
    title: str,
    series: Sequence[str],
    speedups: Mapping[str, Mapping[str, float]],
    targets: Mapping[str, float],
) -> None:
    """SPEEDUPS goes by case and then by series; a case may lack some series."""
    ratios = [1.0, 2.0, *(ratio for row in speedups.values() for ratio in row.values())]
    ratios += [targets[case] for case in speedups if case in targets]
    axis = Axis(math.floor(math.log2(min(ratios))), math.ceil(math.log2(max(ratios))))
    colours = {name: COLOURS[index % len(COLOURS)] for index, name in enumerate(series)}

    groups, top = [], TOP
    for case, row in speedups.items():
        groups.append(text(LEFT - 10, top + BAR * len(row) / 2 + 4, case, anchor="end"))
        groups += bars(axis, top, row, colours, targets.get(case))
        top += BAR * len(row) + GAP

    height = top + BOTTOM
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" font-family="sans-serif">',
        box(0, WIDTH, 0, height, "white"),
        text(LEFT, 22, title, size=14),
        *legend(colours, bool(targets)),
        *grid(axis, top),
        *groups,
        "</svg>\n",
    ]
    path.write_text("\n".join(elements))
    print(f"\nThe chart is in {path}")
