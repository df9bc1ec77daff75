"""Each study's findings, arranged as a report."""
