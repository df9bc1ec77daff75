"""What the command line itself does, short of running a study."""

import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from small_cohorts import COMMAND

from cohortlens import cli
from cohortlens.errors import TERMINAL_VARIABLE

STORED = Path(__file__).parents[1] / "studies/stored"
HEAVY = ("numpy", "pandas", "numba", "matplotlib", "rfc3987_syntax")


@pytest.fixture
def asked(monkeypatch):
    """The values of each study that a command would run."""
    runs = []
    monkeypatch.setattr(cli, "_run_and_tell", lambda study, values: runs.append(values))
    monkeypatch.setattr(cli.main, "callback", None)  # it changes the whole process
    return runs


def test_a_repeated_parameter_is_a_list_only_where_it_takes_several(asked):
    pairs = "-p where a=1 -p where b=2 -p gene_sets x -p gene_sets y -p k 2 -p k 3"
    CliRunner().invoke(cli.main, f"run sarcoma {pairs}")
    assert asked == [{"where": ["a=1", "b=2"], "gene_sets": ["x", "y"], "k": "3"}]


def test_the_demo_keeps_away_from_real_results(asked, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (real := tmp_path / "results/karyotype").mkdir(parents=True)
    (real / "summary.json").write_bytes((STORED / "folder-1/summary.json").read_bytes())
    CliRunner().invoke(cli.main, "demo")
    assert [run["output_dir"].name for run in asked] == ["sarcoma", "karyotype-simulated"]


def test_lab_waits_for_jupyterlab_whose_kernels_are_not_in_a_terminal(tmp_path):
    (tmp_path / "jupyterlab.py").write_text(
        f"import os, sys; print(sys.argv[-1], {TERMINAL_VARIABLE!r} in os.environ); sys.exit(7)"
    )
    done = subprocess.run([*COMMAND, "lab", tmp_path, "--port=1"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (7, "--port=1 False")


def test_the_process_that_waits_for_a_run_loads_no_heavy_library():
    script = f"""
import sys
from pathlib import Path
from cohortlens import cli
cli.main.callback()
from cohortlens.reports import execute, notebook_file, run, settings_files
print([name for name in {HEAVY} if sys.modules.get(name)])
"""
    # -E leaves out the tests' own start-up file, which keeps one of them away.
    assert subprocess.check_output([sys.executable, "-E", "-c", script], text=True) == "[]\n"
