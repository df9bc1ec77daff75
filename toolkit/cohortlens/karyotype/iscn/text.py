"""Bring a karyotype, as typed, into one spelling, and find the way back to the original."""

import re
import string
from functools import cached_property

from cohortlens.karyotype.iscn.model import Problem

# Each character maps to one other, so positions survive.
_SPELLING = str.maketrans(
    dict(zip(string.ascii_uppercase, string.ascii_lowercase, strict=True))
    | dict.fromkeys("‐‑‒–—―−﹣－", "-")
    | dict.fromkeys("∼˜～〜", "~")
    | dict.fromkeys("×✕", "x")
    | dict(zip("（）［］，；：＋／{}", "()[],;:+/[]", strict=True))
)
# Some exports write a space as an underscore.
_BLANK = re.compile(r"[\s_\u200b\ufeff]")


class Source:
    """The original string, and `compact`: the same in lower case and without blanks.

    The parser counts positions in `compact`. Users see only positions in `text`.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.compact = _BLANK.sub("", text.translate(_SPELLING))
        self.problems: list[Problem] = []

    @cached_property
    def _origins(self) -> list[int]:
        blanks = {match.start() for match in _BLANK.finditer(self.text)}
        return [position for position in range(len(self.text)) if position not in blanks]

    def locate(self, start: int, end: int) -> tuple[str, int, int]:
        """A non-empty span of `compact` as it was typed: its text, start and end."""
        if len(self.compact) != len(self.text):
            start, end = self._origins[start], self._origins[end - 1] + 1
        return self.text[start:end], start, end

    def report(self, start: int, end: int, cause: str) -> None:
        self.problems.append(Problem(*self.locate(start, end), cause))


class Unreadable(Exception):
    """Raised with a plain cause where an event cannot be read. It never leaves the package."""
