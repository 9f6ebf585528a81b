"""Respell an example's declarations to tell a compiler what the plugin finds out at run time.

The loops stay as they are. An example without such declarations comes back unchanged.
"""

import re

from cases import Size

ARRAY_PARAMETER = r"\b(double|float) (\w+)\[(?=\w+\]\[)"


def with_restrict(text: str, _size: Size) -> str:
    return re.sub(ARRAY_PARAMETER, r"\1 \2[restrict ", text)


def with_constant_sides(text: str, size: Size) -> str:
    """An enumerator takes the name of each variable and parameter that held a side."""
    for index, side in enumerate(size[:-1], 1):
        if variable := re.search(rf" (\w+) = arg\(argc, argv, {index},", text):
            name = variable[1]
            declarator = rf"(?:(?<=int )|(?<=long )){name}(?=[,)])|\b{name}(?= = arg\()"
            text = f"enum {{ {name} = {side} }};\n" + re.sub(declarator, f"unused_{name}", text)
    return text


def with_fixed_arrays(text: str, size: Size) -> str:
    """Graphite models only whole arrays of constant extents: `(*restrict a)[600][600]`."""
    for kind, name in re.findall(ARRAY_PARAMETER, text):
        text = text.replace(f"{kind} {name}[", f"{kind} (*restrict {name})[")
        text = re.sub(rf"\b{name}\[", f"(*{name})[", text)
    return with_constant_sides(text, size)
