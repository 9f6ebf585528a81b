"""Print figures in columns, a row at a time as they are measured."""

from collections.abc import Sequence


class Table:
    """Prints its heading when it is made. The first column holds names."""

    def __init__(self, titles: Sequence[str], name_width: int = 14) -> None:
        self.name_width = name_width
        self.widths = [max(len(title), 7) + 3 for title in titles[1:]]
        self.row(*titles)

    def row(self, name: str, *cells: str, note: str = "") -> None:
        padded = (cell.rjust(width) for cell, width in zip(cells, self.widths, strict=False))
        print(f"{name.ljust(self.name_width)}{''.join(padded)}   {note}".rstrip(), flush=True)


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"
