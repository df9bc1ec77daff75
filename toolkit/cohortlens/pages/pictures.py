"""A chart drawn once, for the notebook, the report and the files alike."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from weakref import WeakKeyDictionary

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

from cohortlens.finding import Chart

PRINT_DPI, SCREEN_DPI = 130, 100
# Text stays text, so that it can be edited for a paper. The salt makes the file reproducible.
SVG_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "cohortlens"}


@dataclass(frozen=True, eq=False)
class Picture:
    png: bytes
    svg: bytes
    width: int


_DRAWN: WeakKeyDictionary[Chart, Picture] = WeakKeyDictionary()


def picture_of(chart: Chart) -> Picture:
    if chart not in _DRAWN:
        figure = chart.draw()
        if chart.simulated:
            figure.text(1, 0, "Simulated data", ha="right", va="bottom", size=8, color="#a6334f")
        # Laid out here, since savefig would first draw everything once more to do it.
        figure.set_dpi(PRINT_DPI)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        width = round(figure.get_figwidth() * SCREEN_DPI)
        _DRAWN[chart] = Picture(_as_png(figure), _as_svg(figure), width)
    return _DRAWN[chart]


def image_html(chart: Chart) -> Markup:
    picture = picture_of(chart)
    image = Markup('<img src="data:image/png;base64,{}" alt="{}" width="{}">')
    return image.format(b64encode(picture.png).decode(), chart.caption, picture.width)


def _as_png(figure: Figure) -> bytes:
    figure.savefig(file := BytesIO(), format="png", dpi=PRINT_DPI)
    return file.getvalue()


def _as_svg(figure: Figure) -> bytes:
    with matplotlib.rc_context(SVG_SETTINGS):  # type: ignore[arg-type]
        figure.savefig(file := BytesIO(), format="svg", dpi=PRINT_DPI, metadata={"Date": None})
    return file.getvalue()
