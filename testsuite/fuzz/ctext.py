"""Small pieces of C text. A statement is a list of lines."""

import re
import textwrap

INDENT = "    "
COLUMNS = 100


def indent(lines):
    return [line if not line or line.startswith("#") else INDENT + line for line in lines]


def block(header, body, footer=""):
    return [f"{header} {{".lstrip(), *indent(body), f"}} {footer}".rstrip()]


def nest(header, body):
    """HEADER over BODY, with braces unless BODY is one simple statement or one loop."""
    rest_is_inside = all(line.startswith((INDENT, "#")) or line == "}" for line in body[1:])
    if len(body) == 1 or (body[0].startswith("for ") and rest_is_inside):
        return [header, *indent(body)]
    return block(header, body)


def function(signature, body):
    return [signature, *block("", body), ""]


def group(expression):
    """EXPRESSION, fit to be an operand."""
    outside, count = expression, 1
    while count:
        outside, count = re.subn(r"\([^()]*\)|\[[^][]*\]", "", outside)
    return f"({expression})" if " " in outside else expression


def plus(expression, constant):
    if constant == 0:
        return expression
    return f"{expression} {'+' if constant > 0 else '-'} {abs(constant)}"


def signed_sum(terms):
    """The sum of TERMS, each a pair of a signed number and the text of its magnitude."""
    text = " ".join(f"{'-' if sign < 0 else '+'} {term}" for sign, term in terms)
    return text[2:] if text[0] == "+" else "-" + text[2:]


def mentions(lines, name):
    return any(re.search(rf"(?<![\w.])(?<!->){name}\b", line) for line in lines)


def join_lines(lines):
    """The text of a file, with long lines folded outside subscripts and strings."""
    folded = []
    for line in lines:
        if len(line) <= COLUMNS or line.startswith("#"):
            folded.append(line)
            continue
        margin = " " * (len(line) - len(line.lstrip())) + 2 * INDENT
        glued = re.sub(r'\[[^][]*\]|"[^"]*"', lambda match: match[0].replace(" ", "\0"), line)
        parts = textwrap.wrap(
            glued, COLUMNS, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
        )
        folded += [part.replace("\0", " ") for part in parts]
    return "\n".join(folded) + "\n"
