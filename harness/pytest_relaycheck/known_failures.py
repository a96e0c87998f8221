"""Gives each batch its part of the user's list of known failures."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from .runner import CannotTest, Case

ENTRY = re.compile(r"\ufeff?\s*(?:\./)?(.*?)\s*(?:[ \t]#.*)?\Z", re.DOTALL)


def write_part(whole: Path, part: Path, collected: Iterable[Case], batch: Iterable[Case]) -> None:
    """The runner refuses a name that it has not been given, so the lines for cases of the user's files that
    are not in the batch are left empty. The others get the spelling of the batch. Line numbers stay."""
    spelling = {case.name.removeprefix("./"): "" for case in collected if case.name.startswith("./")}
    spelling.update({case.name.removeprefix("./"): case.name for case in batch})
    try:
        lines = whole.read_bytes().decode("utf-8", "surrogateescape").split("\n")
    except OSError as error:
        raise CannotTest(f"{whole}: {error.strerror}") from None
    kept = [spelling.get(ENTRY.sub(r"\1", line, count=1), line) for line in lines]
    part.write_bytes("\n".join(kept).encode("utf-8", "surrogateescape"))
