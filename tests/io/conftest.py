import gzip
import io
import zipfile

import openpyxl
import pytest

from cohortlens import InputError


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, gzipped if its name says so."""

    def write(content, name="table.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        raw = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(raw, 1) if name.endswith(".gz") else raw)
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


@pytest.fixture
def refusal():
    """The message of the InputError that a call must raise."""

    def refusal(function, *arguments, **options):
        with pytest.raises(InputError) as caught:
            function(*arguments, **options)
        return str(caught.value)

    return refusal


@pytest.fixture(scope="session")
def mitelman_zip():
    """Three made-up cases, in the tables of the database's schema."""
    tables = {
        "KCLONE": [
            "RefNo|CaseNo|InvNo|CloneNo|ChromoMin|ChromoMax|CloneShort|CloneLong",
            "1|1|1|10|47|47|47,idem,+7|",
            "1|1|1|2|46|46|46,XY,t(8;14)|46,XY,t(8;14)(q24;q32)",
            "1|2a|1|1|45|45|45,X,-Y|",
            "2|1|1|1|47|47|47,XX,+8|",
        ],
        "CYTOGEN": [
            "RefNo|CaseNo|Sex|Age|SpecObs|Morph|Topo",
            '1|1|M|7|"an unclosed remark on Sézary|1801|',
            "1|2a|M|70||1101|",
            "2|1|F|||3001|0204",
        ],
        "KODER": [
            "Kod|KodTyp|Aktiv|Benamning",
            "1801|MORPH|J|Burkitt lymphoma/leukemia",
            "1101|MORPH|J|Acute myeloid leukemia",
            "3001|MORPH|J|Adenolymphoma",
            "0204|TOP|J|Salivary gland",
            "1801|TOP|J|Another site",
            "0000|TOP|J|Not a blank code's site",
        ],
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, lines in tables.items():
            text = "\r\n".join(lines).replace("|", "\t")
            archive.writestr(f"db/{name}.TXT.DATA", text.encode("latin-1"))
    return packed.getvalue()
