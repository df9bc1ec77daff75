"""The errors that users are meant to see, and the wording that their messages share."""

import os
import sys
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice

# The command line sets this, for itself and for the kernels that it starts.
TERMINAL_VARIABLE = "COHORTLENS_TERMINAL"


class InputError(ValueError):
    """Bad input. The message names the file, the place, the cause and the way out."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows. The fault is not in the code, so a traceback would only hide it."""
        return [f"{type(self).__name__}: {self}"]


class RunError(RuntimeError):
    """A run broke for a reason other than its input."""


def some_of(names: Collection[object], limit: int = 5) -> str:
    """List the first few names, and count the rest: `a, b and 7 more`."""
    shown = ", ".join(str(name) for name in islice(names, limit))
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a misspelt name to the nearest known one, or lists them."""
    by_lower_case = {choice.lower(): choice for choice in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1)
    if nearest:
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    return f"Choose from: {some_of(by_lower_case.values(), 25)}."


def how_to_set(name: str, example: object) -> str:
    """A parameter as the user would type it: `-p k 3` in a terminal, and `k = 3` in Python."""
    if TERMINAL_VARIABLE in os.environ:
        return f"-p {name} {example}"
    return f'{name} = "{example}"' if isinstance(example, str) else f"{name} = {example}"


def in_a_notebook() -> bool:
    """Whether someone is at a notebook, and may have no terminal."""
    return "ipykernel" in sys.modules and TERMINAL_VARIABLE not in os.environ
