"""A chart drawn once, for the notebook, the report and the files alike."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from weakref import WeakKeyDictionary

import matplotlib
from markupsafe import Markup
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from cohortlens.finding import Chart

PRINT_DPI, SCREEN_DPI = 130, 100
# Text stays text, so that it can be edited for a paper. The salt makes the file reproducible.
SVG_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "cohortlens"}
# Left to itself, a title measures every tick of its axes whenever it is laid out or drawn.
# Hinting is slow too, and no help in a picture that the browser scales.
QUICK_TEXT = {"axes.titley": 1.0, "text.hinting": "no_hinting"}


@dataclass(frozen=True, eq=False)
class Picture:
    png: bytes
    svg: bytes
    width: int


_DRAWN: WeakKeyDictionary[Chart, Picture] = WeakKeyDictionary()


def picture_of(chart: Chart) -> Picture:
    if chart not in _DRAWN:
        with matplotlib.rc_context(QUICK_TEXT | SVG_SETTINGS):  # type: ignore[arg-type]
            _DRAWN[chart] = _drawn(chart)
    return _DRAWN[chart]


def image_html(chart: Chart) -> Markup:
    picture = picture_of(chart)
    image = Markup('<img src="data:image/png;base64,{}" alt="{}" width="{}">')
    return image.format(b64encode(picture.png).decode(), chart.caption, picture.width)


def _drawn(chart: Chart) -> Picture:
    figure = chart.draw()
    # The layout and the PNG share this canvas, and so each text is measured once for both.
    canvas = FigureCanvasAgg(figure)
    if chart.simulated:
        figure.text(1, 0, "Simulated data", ha="right", va="bottom", size=8, color="#a6334f")
    # Laid out here, since savefig would first draw everything once more to do it.
    figure.set_dpi(PRINT_DPI)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    return Picture(_as_png(canvas), _as_svg(figure), round(figure.get_figwidth() * SCREEN_DPI))


def _as_png(canvas: FigureCanvasAgg) -> bytes:
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    image.convert("RGB").save(file := BytesIO(), "png", dpi=(PRINT_DPI,) * 2, compress_level=4)
    return file.getvalue()


def _as_svg(figure: Figure) -> bytes:
    figure.savefig(file := BytesIO(), format="svg", dpi=PRINT_DPI, metadata={"Date": None})
    return file.getvalue()
