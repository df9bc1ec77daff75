"""Errors for someone who has only the notebook: in plain words, and where she is looking.

A cell that fails still fails, so papermill and `cohortlens run` see every error as usual.
"""

import ast
import re
import sys
import time
import traceback
from contextlib import suppress
from functools import partial
from html import escape
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display

from cohortlens.errors import InputError
from cohortlens.pages.scrolling import KEEP_IN_VIEW

ASSIGNMENT = re.compile(r"\s*(\w+)\s*(?::[^=]*)?=\s*(.*?)(?:\s+#.*)?\s*")
QUOTES = "\"'`´“”„‘’«»"
KEYWORDS = {"true": "True", "false": "False", "none": "None", "null": "None", "": "None"}
UPLOAD = "To upload a file, drag it into the file browser on the left, beside this notebook."
SECONDS_FOR_LATE_CELLS = 1.0
NOTICE = """<div role="alert" class="tex2jax_ignore mathjax_ignore"
style="max-width: 62rem; padding: 0.5em 1em; border-left: 4px solid #d55e00">
<p><strong>The run stopped at an earlier cell.</strong></p><p>{message}</p>
<p><a href="#cell-id={cell}">Go to the cell to mend</a>, and then run the cells again.</p></div>"""


def explain_errors(parameters_cell: str | None = None) -> None:
    """From now on, explain a value that lacks its quotes, and repeat an error below Run All.

    parameters_cell: the id of the cell in which bad input is mended, if not the one that fails.
    """
    if (shell := get_ipython()) is None:
        return
    shell.set_custom_exc((NameError, SyntaxError, AttributeError), _show)
    shell.events.register("post_run_cell", _await_late_cells)
    # ipykernel has no public hook for the cells that it skips after an error.
    kernel: Any = getattr(shell, "kernel", None)
    if skip := getattr(type(kernel), "_send_abort_reply", None):
        kernel._send_abort_reply = _Follower(shell, partial(skip, kernel), parameters_cell)


def advice(line: str) -> str | None:
    """How to mend a line that sets a parameter or an answer, and that Python could not run."""
    from cohortlens.studies.parameters import STUDIES

    if not (found := ASSIGNMENT.fullmatch(line)):
        return None
    name, value = found.groups()
    known = name == "answer" or any(name in study.model_fields for study in STUDIES.values())
    if not known or _is_code(value):
        return None
    if value.lower() in KEYWORDS:
        return f"Write it as Python does: {name} = {KEYWORDS[value.lower()]}"
    if re.fullmatch(r"\d+,\d+", value):
        return f"Write a number with a point: {name} = {value.replace(',', '.')}"
    several = value.startswith("[")
    parts = value.strip("[]").split(",") if several else [value]
    texts = ", ".join('"{}"'.format(p.strip(QUOTES + " ").replace("\\", "/")) for p in parts)
    mended = f"{name} = {f'[{texts}]' if several else texts}"
    if any(name in study.file_parameters for study in STUDIES.values()):
        return f"A file's name needs straight quotes, and / between folders: {mended}\n{UPLOAD}"
    return f"Text needs straight quotes: {mended}"


def _await_late_cells(result: Any) -> None:
    """After an error the kernel skips only the cells that it has, and Run All sends them singly.

    Any that came later would run on the study of the run before. ipykernel 7 ignores its own
    `stop_on_error_timeout`.
    """
    if result and not result.success:
        time.sleep(SECONDS_FOR_LATE_CELLS)


def _is_code(value: str) -> bool:
    """A call or a look-up is meant as Python, and so is a line that the next one goes on with."""
    with suppress(SyntaxError):
        nodes = ast.walk(ast.parse(value))
        return any(isinstance(node, ast.Call | ast.Subscript) for node in nodes)
    return bool(re.search(r"[(\[][\"']?$|\w[(\[][\"']", value))


def _show(shell: Any, kind: type, error: Exception, trace: Any, tb_offset: Any = None) -> None:
    if text := advice(_line_at_fault(error)):
        shell.showtraceback((InputError, InputError(text), None))
    else:
        shell.showtraceback((kind, error, trace), running_compiled_code=True)


def _line_at_fault(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        return error.text or ""
    # `samples = samples.tsv` asks the parameter's earlier value for an attribute.
    if isinstance(error, AttributeError) and not isinstance(error.obj, str | None):
        return ""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (frame.line or "") if frame.name == "<module>" else ""


class _Follower:
    """Run All leaves its user at the last cell, so the error moves down with each skipped cell."""

    def __init__(self, shell: Any, skip: Any, parameters_cell: str | None) -> None:
        self.shell, self.skip, self.parameters_cell = shell, skip, parameters_cell
        self.failure: Any = None
        self.notice: DisplayHandle | None = None

    def __call__(self, *request: Any) -> Any:
        failure, error = self.shell.last_execution_result, getattr(sys, "last_value", None)
        if failure and error:
            if self.notice and failure is self.failure:
                self.notice.update({"text/plain": ""}, raw=True)
            is_input = isinstance(failure.error_in_exec, InputError)
            cell = (is_input and self.parameters_cell) or failure.info.cell_id or ""
            message = str(error) if isinstance(error, InputError) else repr(error)
            page = NOTICE.format(message=escape(message).replace("\n", "<br>"), cell=escape(cell))
            shown = {"text/html": page + KEEP_IN_VIEW, "text/plain": message}
            self.failure, self.notice = failure, display(shown, raw=True, display_id=True)
        return self.skip(*request)
