"""Execute a notebook, cell by cell, in a kernel of our own."""

import logging
from pathlib import Path
from typing import Any, TextIO

from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from cohortlens.errors import RunError
from cohortlens.reports.kernel import Connection, started_kernel

A_DAY = 86_400
_UNHEARD = logging.Logger(__name__, logging.CRITICAL)


def run_notebook(notebook: NotebookNode, cwd: Path | None = None) -> NotebookNode:
    """Fill in the outputs of `notebook`. A cell that fails raises `CellExecutionError`."""
    with started_kernel(cwd) as kernel:
        execute(notebook, kernel)
    return notebook


def execute(notebook: NotebookNode, kernel: Connection, progress: TextIO | None = None) -> None:
    """Run `notebook` in a started kernel. What cells write to stderr goes to `progress`."""
    # The connection decides when a wait is hopeless: nbclient's four seconds fail under load.
    client = _Client(notebook, iopub_timeout=A_DAY, record_timing=False, log=_UNHEARD)
    client.kc, client.progress = kernel, progress
    try:
        run_sync(client.run_cells)(kernel)
    except DeadKernelError:
        cause = "was stopped, by an interrupt or for lack of memory"
        raise RunError(
            f"The study's kernel {'fell idle and silent' if kernel.stalled else cause}. "
            "Run it again: distances that were finished are not computed twice."
        ) from None


class _Client(NotebookClient):
    progress: TextIO | None = None

    async def run_cells(self, kernel: Connection) -> None:
        self.nb.metadata.language_info = (await kernel.greet())["language_info"]
        for index, cell in enumerate(self.nb.cells):
            await self.async_execute_cell(cell, index)
        self.set_widgets_metadata()

    def process_message(self, msg: dict[str, Any], *cell: Any) -> NotebookNode | None:
        if self.progress and msg["msg_type"] == "stream" and msg["content"]["name"] == "stderr":
            print(msg["content"]["text"], end="", file=self.progress, flush=True)
        return super().process_message(msg, *cell)
