"""Time each example from command to report, on one core, against an earlier commit in the same run.

python benchmarks/release.py [COMMIT or the folder of a checkout]
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from footprint import footprint

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "49b5edc"
REPEATS = 3


def variables_for(checkout, links):
    links.mkdir()
    (links / "cohortlens_notebooks").symlink_to(checkout / "notebooks")
    path = os.pathsep.join(map(str, (checkout / "toolkit", checkout / "widgets", links)))
    return os.environ | {"PYTHONPATH": path}


def seconds(study, variables):
    """By the clock, and of the processor, which other work on the machine disturbs less."""
    with tempfile.TemporaryDirectory() as scratch:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "cohortlens", "run", study]
        used = footprint(command, cwd=scratch, env=variables, stderr=subprocess.DEVNULL)
        return used.seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(earlier=RELEASE):
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Path(earlier).resolve()
        if not checkout.is_dir():
            checkout = Path(scratch, "earlier")
            subprocess.run(["git", "clone", "-q", "--no-checkout", ROOT, checkout], check=True)
            subprocess.run(["git", "checkout", "-q", earlier], cwd=checkout, check=True)
        both = [variables_for(at, Path(scratch, str(n))) for n, at in enumerate((checkout, ROOT))]
        print("| Example | Seconds of | Earlier | Now | Ratio |\n|---|---|---|---|---|")
        for study in ("sarcoma", "karyotype"):
            # The fastest of several turns: the first one compiles.
            turns = [[seconds(study, variables) for variables in both] for _ in range(REPEATS)]
            for place, kind in enumerate(("the clock", "the processor")):
                then, now = (min(turn[side][place] for turn in turns) for side in (0, 1))
                print(
                    f"| {study} | {kind} | {then:.1f} | {now:.1f} | {now / then:.2f} |", flush=True
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
