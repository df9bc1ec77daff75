"""A kernel of our own, and a connection to it that misses no reply and waits for no dead end."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty
from typing import Any

import psutil
import zmq
from jupyter_client import AsyncKernelClient, AsyncKernelManager
from jupyter_client.channels import AsyncZMQSocketChannel
from jupyter_client.kernelspec import KernelSpec
from jupyter_core.utils import run_sync

from cohortlens.errors import RunError
from cohortlens.reports import launcher

# The kernel is looked at once a second. Counting looks, not time, lets a laptop sleep.
MOST_LOOKS_IDLE = 60
MOST_LOOKS_BUSY = 600
# Less than this between two signs of life is only the kernel's own timers.
WORKING_CPU_SECONDS = 1.0


class Channel(AsyncZMQSocketChannel):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.received = 0
        self.busy = False

    def send(self, msg: dict[str, Any]) -> None:
        """Send, and then look for a reply that came meanwhile.

        ZeroMQ signals new messages once, and any use of the socket takes that signal. nbclient
        sends for an Output widget while it waits for the cell's reply, through a second handle
        that tells the waiter nothing. The reply would then lie unread for ever.
        """
        super().send(msg)
        self.socket.get(zmq.EVENTS)

    async def get_msg(self, timeout: float | None = None) -> dict[str, Any]:  # type: ignore[override]
        message = await super().get_msg(timeout)
        self.received += 1
        if message["msg_type"] == "status":
            self.busy = message["content"]["execution_state"] == "busy"
        return message


class Connection(AsyncKernelClient):
    """nbclient asks `is_alive` each second while it waits. A stalled kernel counts as dead."""

    shell_channel_class = iopub_channel_class = Channel  # type: ignore[assignment]

    #: Whether a cell may wait without end and without working, as for a cluster's queue.
    may_wait = False
    stalled = False
    _quiet_looks = 0
    _last_sign = (0, 0.0)

    async def is_alive(self) -> bool:
        if not await super().is_alive():
            return False
        heard, worked = self.iopub_channel.received, self._cpu_seconds()
        self._quiet_looks += 1
        if heard != self._last_sign[0] or abs(worked - self._last_sign[1]) > WORKING_CPU_SECONDS:
            self._quiet_looks, self._last_sign = 0, (heard, worked)
        if self.iopub_channel.busy:
            self.stalled = self._quiet_looks > MOST_LOOKS_BUSY and not self.may_wait
        else:
            self.stalled = self._quiet_looks > MOST_LOOKS_IDLE
        return not self.stalled

    async def greet(self) -> dict[str, Any]:
        """Wait until the kernel answers and its broadcasts arrive, and return what it tells."""
        while await self.is_alive():
            self.kernel_info()
            with suppress(Empty):
                reply = await self.shell_channel.get_msg(timeout=1)
                await self.iopub_channel.get_msg(timeout=0.1)
                return reply["content"]
        raise RunError(f"The kernel did not start. `{sys.executable} -m ipykernel` shows why.")

    def _cpu_seconds(self) -> float:
        seconds = 0.0
        with suppress(psutil.Error):
            kernel = psutil.Process(self.parent.provisioner.pid)  # type: ignore[union-attr]
            for process in (kernel, *kernel.children(recursive=True)):
                seconds += sum(process.cpu_times()[:4])
        return seconds


class _Manager(AsyncKernelManager):
    @property
    def kernel_spec(self) -> KernelSpec:
        """This very Python, whatever `python3` means elsewhere. It keeps no history on disk."""
        command = [sys.executable, "-P", launcher.__file__, "-f", "{connection_file}"]
        return KernelSpec(argv=[*command, "--HistoryManager.enabled=False"], language="python")


@contextmanager
def started_kernel(
    cwd: Path | None = None, variables: Mapping[str, str] | None = None
) -> Iterator[Connection]:
    """Launch a kernel, and yield at once, so that the caller can work while it starts."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        manager = _Manager(client_factory=Connection, connection_file=f"{scratch}/kernel.json")
        if os.name == "posix":  # no network port
            manager.transport, manager.ip = "ipc", f"{scratch}/kernel"
        # A cell's output and errors come as messages. The kernel's own log is only noise.
        run_sync(manager.start_kernel)(
            cwd=cwd, env=os.environ | dict(variables or {}), stderr=subprocess.DEVNULL
        )
        connection = manager.client()
        try:
            connection.start_channels(stdin=False, hb=False, control=False)
            yield connection  # type: ignore[misc]
        finally:
            run_sync(_stop)(manager, connection)


async def _stop(manager: Any, connection: Any) -> None:
    """Kill at once. The manager's own shutdown interrupts first, and then polls slowly."""
    await manager.provisioner.kill()
    manager.provisioner.process.wait()
    await manager.provisioner.wait()
    await manager.cleanup_resources()
    connection.context.destroy(linger=0)
