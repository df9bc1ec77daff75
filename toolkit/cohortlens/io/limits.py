"""How large an input may be. Each limit is well above the largest public file of its kind."""

from cohortlens.errors import InputError

UNPACKED_BYTES = 2_000_000_000
# Workbooks, GraphML and the tables that are kept as text take many times their size in memory.
DOCUMENT_BYTES = 500_000_000
LINE_BYTES = 10_000_000
LINES = 20_000_000
COLUMNS = 500_000
TABLE_ROWS = 2_000_000
TABLE_CELLS = 50_000_000
GENES = 500_000
SAMPLES = 20_000
VALUES = 200_000_000


def enforce(count: int, limit: int, unit: str, where: object) -> None:
    if count > limit:
        raise InputError(
            f"{where} has more than {limit:,} {unit}, which is the limit. "
            "Check that it is the right file, or cut it down to the part that you need."
        )


def enforce_matrix(rows: int, columns: int, where: object) -> None:
    """The longer side is taken for the genes."""
    enforce(max(rows, columns), GENES, "genes", where)
    enforce(min(rows, columns), SAMPLES, "samples", where)
    enforce(rows * columns, VALUES, "values", where)
