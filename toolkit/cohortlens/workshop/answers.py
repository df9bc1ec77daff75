"""The kinds of answer. Each takes a right one in any form, and has a hint for each mistake."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from html import escape
from typing import Any, Protocol

import numpy as np

CORRECT, WRONG, UNREAD = "Correct.", "Not yet.", "I cannot read that."
COLORS = {CORRECT: "#009e73", WRONG: "#e69f00", UNREAD: "#e69f00"}
TWO_DECIMALS = 0.005
NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
YES_OR_NO = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}


@dataclass(frozen=True, repr=False)
class Verdict:
    mark: str
    message: str

    def __repr__(self) -> str:
        return f"{self.mark} {self.message}"

    def _repr_html_(self) -> str:
        style = f"border-left: 4px solid {COLORS.get(self.mark, '#8a8f98')}; padding: 8px"
        return f'<p style="{style}"><strong>{self.mark}</strong> {escape(self.message)}</p>'


class Question(Protocol):
    def mark(self, answer: Any) -> Verdict: ...


#: A function that works out an exercise's answer from the lesson's variables, by name.
Exercise = Callable[..., Question]


@dataclass(frozen=True, kw_only=True)
class Number:
    """`why` follows the right answer. `mistakes` has a hint by value, and `hint` is for the rest.

    within: how far rounding may take an answer. A count is exact.
    """

    right: float
    why: str
    hint: str
    mistakes: Mapping[float, str] = field(default_factory=dict)
    within: float = 0.0

    def mark(self, answer: Any) -> Verdict:
        number = as_number(answer)
        if number is None:
            return Verdict(UNREAD, "Give one number, such as 12 or 0.35.")

        def is_near(value: float) -> bool:
            return math.isclose(number, value, abs_tol=self.within + 1e-9)

        if is_near(self.right):
            return Verdict(CORRECT, self.why)
        hints = (hint for value, hint in self.mistakes.items() if is_near(value))
        return Verdict(WRONG, next(hints, self.hint))


@dataclass(frozen=True, kw_only=True)
class YesOrNo:
    right: bool
    why: str
    hint: str

    def mark(self, answer: Any) -> Verdict:
        said = YES_OR_NO.get(as_text(answer))
        if said is None:
            return Verdict(UNREAD, "Answer True or False.")
        return Verdict(CORRECT, self.why) if said == self.right else Verdict(WRONG, self.hint)


@dataclass(frozen=True, kw_only=True)
class Choice:
    """`hints` has every choice, with what to say if it is the wrong one."""

    right: str
    why: str
    hints: Mapping[str, str]

    def mark(self, answer: Any) -> Verdict:
        said, hints = as_text(answer), {as_text(name): hint for name, hint in self.hints.items()}
        if said == as_text(self.right):
            return Verdict(CORRECT, self.why)
        if said in hints:
            return Verdict(WRONG, hints[said])
        choices = ", ".join(f'"{name}"' for name in sorted({*self.hints, self.right}))
        return Verdict(UNREAD, f"Give one of {choices}.")


def as_text(answer: Any) -> str:
    """Without case, stray quotes or typographic dashes. A list or table of one is that one."""
    if isinstance(answer, list | tuple | set) and len(answer) == 1:
        (answer,) = answer
    elif getattr(answer, "size", None) == 1:
        answer = np.asarray(answer).flat[0]
    return re.sub("[−–]", "-", " ".join(str(answer).lower().split())).strip("\"'“”‘’ ").rstrip(".")


def as_number(answer: Any) -> float | None:
    """Read `0.75`, `"0,75"`, `"3/4"`, `"75%"` or `"three"`; and `0,75`, a pair to Python."""
    if isinstance(answer, tuple) and [type(part) for part in answer] == [int, int]:
        answer = "{}.{}".format(*answer)
    text = as_text(answer)
    if text in NUMBER_WORDS:
        return NUMBER_WORDS.index(text)
    digits = re.sub(r" ?/ ?", "/", text.replace(",", ".").removesuffix("%"))
    try:
        number = float(Fraction(digits) if "/" in digits else digits)
    except (ValueError, ArithmeticError):
        return None
    return number / 100 if text.endswith("%") else number
