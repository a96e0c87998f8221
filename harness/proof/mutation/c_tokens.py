"""Splits C source into tokens, and names the function, table or macro that each belongs to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

TOKEN = re.compile(
    r"""(?P<skipped>/\*.*?\*/|^\#(?!define)[^\n]*)
      | ^\#define | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])+'
      | \d(?:[eE][+-]|[\w.])* | \w+ | \.\.\. | -> | \+\+ | -- | && | \|\| | <<=? | >>=? | [-+*/|&^<>=!]=
      | [^\s\\]""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# The source is formatted, so a definition starts in the first column and nothing else does.
DEFINITION = re.compile(
    r"^(?:\#define (\w+)|CHECK\((\w+)|(enum|typedef)\b|static (const struct) |[a-z][^(=\[\n]*?(\w+) *[(=\[])",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    end: int


def definitions(source: str) -> Iterator[tuple[str, list[Token]]]:
    """Each top-level definition's name and tokens, without comments and #include or #if lines."""
    tokens = [Token(found[0], *found.span()) for found in TOKEN.finditer(source) if not found["skipped"]]
    heads = list(DEFINITION.finditer(source))
    for head, end in zip(heads, [head.start() for head in heads[1:]] + [len(source)]):
        name = next(group for group in head.groups() if group)
        yield name, [token for token in tokens if head.start() <= token.start < end]


def closing_bracket(tokens: list[Token], opening: int) -> int:
    depth = 0
    for index in range(opening, len(tokens)):
        depth += {"(": 1, ")": -1}.get(tokens[index].text, 0)
        if depth == 0:
            return index
    raise ValueError(f"the bracket at offset {tokens[opening].start} is never closed")
