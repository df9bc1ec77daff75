"""Output folders: which one a run takes, what it may replace there, and how it publishes."""

from cohortlens.studies.output_folder.choice import folder_for
from cohortlens.studies.output_folder.claim import check_folder, make_folder, writing_report
from cohortlens.studies.output_folder.paths import without_paths
from cohortlens.studies.output_folder.publish import staged
from cohortlens.studies.output_folder.summary import read_summary, write_summary

__all__ = [
    "check_folder",
    "folder_for",
    "make_folder",
    "read_summary",
    "staged",
    "without_paths",
    "write_summary",
    "writing_report",
]
