"""Start a kernel without the debugger and the completer, which nobody is there to use."""

import gc
import sys

# Python's default collects garbage hundreds of times during the imports alone.
ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def lighten(*unused_modules: str) -> None:
    """Make this process quick to start: optional imports of `unused_modules` find nothing."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    for name in unused_modules:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]


if __name__ == "__main__":
    lighten("debugpy", "jedi")
    from ipykernel.kernelapp import launch_new_instance

    launch_new_instance()
