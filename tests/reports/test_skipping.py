"""A public clone skips what needs the reference data, by name. With that data, CI skips nothing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest
def test_on_real_data(data): assert data.name == "data"
def test_with_a_tool(): pytest.importorskip("no_such_tool")
"""


@pytest.mark.parametrize(
    ("shared", "status", "lines"),
    [
        (False, 0, ["test_it.py::test_on_real_data: Skipped: the reference data", "2 skipped"]),
        (True, 1, ["No test may skip here", "1 failed, 1 passed"]),
    ],
)
def test_what_ci_may_skip(tmp_path, shared, status, lines):
    (tests := tmp_path / "clone/tests").mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tests)
    shutil.copytree(Path(__file__).parents[1] / "startup", tests / "startup")
    (tests / "test_it.py").write_text(TESTS)
    if shared:
        (tmp_path / "shared").mkdir()
    variables = os.environ | {"CI": "true", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest"]
    done = subprocess.run(command, cwd=tests.parent, env=variables, capture_output=True, text=True)
    assert done.returncode == status
    assert all(line in done.stdout for line in lines), done.stdout
