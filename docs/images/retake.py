"""Take the pictures of the reports' first screens again, on simulated cohorts."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import cohortlens as cl

STUDIES = {"expression": cl.SarcomaStudy, "karyotypes": cl.KaryotypeStudy}

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1100, "height": 900})
    for name, study in STUDIES.items():
        with tempfile.TemporaryDirectory() as folder:
            page.goto(study(output_dir=folder).save().report.as_uri())
            bottom = page.evaluate(
                "document.querySelector('.groups').getBoundingClientRect().bottom"
            )
            clip = {"x": 0, "y": 0, "width": 1100, "height": bottom + 6}
            page.screenshot(path=Path(__file__).with_name(f"report-{name}.png"), clip=clip)
