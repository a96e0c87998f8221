"""The changes that are made to C source, one to a mutant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from proof.mutation.c_tokens import Token, closing_bracket

SWAPS = {
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
    "==": ["!="],
    "!=": ["=="],
    "&&": ["||"],
    "||": ["&&"],
    "!": [""],
    "true": ["false"],
    "false": ["true"],
    "UINT32_MAX": ["(UINT32_MAX - 1.0)", "(UINT32_MAX + 1.0)"],
}
# The fates of wire/rulings.h. Each is turned into its opposite.
ACCEPTING = {"MUST_ACCEPT", "SHOULD_ACCEPT", "UNDECIDED", "NOTE", "BAD_ANIMATION"}
REFUSING = {"MUST_REJECT", "SHOULD_REJECT", "UNDECIDED_FLAW", "OPEN_FLAW", "REFUSABLE"}
NUMBER = re.compile(r"(0x[0-9A-Fa-f]+|\d[\d.]*(?:e[+-]?\d+)?)([uUL]*)")


class Change(NamedTuple):
    """Replaces the tokens from `first` to `last`, inclusive."""

    first: int
    last: int
    replacement: str


def near_constants(text: str) -> list[str]:
    """A number off by one and doubled, or the next character."""
    if text.startswith("'"):
        return [f"({text} + 1)"]
    number = NUMBER.fullmatch(text)
    if number is None:
        return []
    digits, suffix = number.groups()
    value = int(digits, 0) if digits.isdigit() or digits.startswith("0x") else float(digits)
    others = dict.fromkeys(other for other in (value - 1, value + 1, value * 2) if other != value)
    return [f"({other}{suffix})" if other < 0 else f"{other}{suffix}" for other in others]


def changes(tokens: list[Token]) -> Iterator[Change]:
    for index, token in enumerate(tokens):
        for replacement in SWAPS.get(token.text) or near_constants(token.text):
            yield Change(index, index, replacement)
        has_brackets = index + 1 < len(tokens) and tokens[index + 1].text == "("
        if token.text == "if":
            yield Change(index + 2, closing_bracket(tokens, index + 1) - 1, "false")
        elif token.text in ACCEPTING | REFUSING and tokens[index - 1].text != "#define":
            last = closing_bracket(tokens, index + 1) if has_brackets else index
            yield Change(index, last, "UNDECIDED_FLAW" if token.text in ACCEPTING else "MUST_ACCEPT")
