"""A sheet of an .xlsx, .xls, .xlsb or .ods workbook, all of which calamine reads alike."""

from python_calamine import CalamineError, CalamineSheet, SheetVisibleEnum, load_workbook

from cohortlens.errors import InputError, some_of, suggestion
from cohortlens.io import limits
from cohortlens.io.tables.files import Source


def choose_sheet(source: Source) -> tuple[CalamineSheet, list[str]]:
    """The sheet that was asked for, or else the first that holds a table; and a note on it."""
    size = sum(source.members().values()) or source.path.stat().st_size
    limits.enforce(size, limits.DOCUMENT_BYTES, "bytes after unpacking", source)
    try:
        with source.open() as stream, load_workbook(stream) as book:
            if source.sheet not in (None, *book.sheet_names):
                hint = suggestion(str(source.sheet), book.sheet_names)
                raise InputError(f"{source.name} has no sheet '{source.sheet}'. {hint}")
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            names = [source.sheet] if source.sheet else shown
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except CalamineError as error:
        raise InputError(
            f"{source} cannot be opened as a workbook ({error}). Save it again from Excel, "
            "without a password or stray cells far from the table."
        ) from None
    if not (filled := [sheet for sheet in sheets if sheet.height]):
        raise InputError(f"{source} is empty. Check that the export finished.")
    chosen = next((sheet for sheet in filled if sheet.width > 1), filled[0])
    others = [sheet.name for sheet in filled if sheet is not chosen]
    note = (
        f"Sheet '{chosen.name}' of {source} was read, and not {some_of(others)}. "
        f"To read another, give the path as {source}#Sheet."
    )
    return chosen, [note] if others else []
