"""The JavaScript and CSS of an explorer, as the single texts that anywidget wants.

anywidget loads its module from a blob URL, where relative imports cannot resolve. Joining the
files here keeps them ordinary modules, and spares every install a JavaScript toolchain. They
share one scope, so their top-level names must differ.
"""

import re
from pathlib import Path

from cohortlens.plots.palette import COLORS

STATIC = Path(__file__).resolve().with_name("static")
IMPORT = re.compile(r'^import \{[^}]*\} from "([\w./]+)";\n', re.MULTILINE)
NAMED_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)
STYLE_SHEETS = ("frame", "controls", "pictures", "panels", "media")
COLOR_NAMES = ("blue", "orange", "green", "pink", "sky", "vermilion")


def script(entry: str) -> str:
    """`static/<entry>.js`, after everything that it imports."""
    joined: dict[Path, str] = {}

    def add(path: Path) -> None:
        source = path.read_text(encoding="utf-8")
        for name in IMPORT.findall(source):
            if (imported := (path.parent / name).resolve()) not in joined:
                add(imported)
        joined[path] = NAMED_EXPORT.sub("", IMPORT.sub("", source))

    add(STATIC / f"{entry}.js")
    return "\n".join(joined.values())


def style_sheet() -> str:
    colors = "".join(
        f"--cl-{name}: {color};" for name, color in zip(COLOR_NAMES, COLORS, strict=False)
    )
    sheets = [(STATIC / f"styles/{name}.css").read_text("utf-8") for name in STYLE_SHEETS]
    return "\n".join([f".cl {{{colors}}}", *sheets])
