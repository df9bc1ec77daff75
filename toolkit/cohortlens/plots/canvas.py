"""The blank figure that every plot starts from."""

from io import BytesIO
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure


class Canvas(Figure):
    """A figure that shows itself in a notebook without pyplot."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height), dpi=110, layout="constrained")

    def _repr_png_(self) -> bytes:
        return png_of(self)


def png_of(figure: Figure, dpi: int = 110) -> bytes:
    """In one pass, where savefig would draw twice."""
    figure.set_dpi(dpi)
    FigureCanvasAgg(figure).print_png(picture := BytesIO())
    return picture.getvalue()


def new_figure(
    width: float = 7.0, height: float = 4.5, rows: int = 1, columns: int = 1, **grid: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, made without pyplot so that nothing global holds on to it."""
    figure = Canvas(width, height)
    axes = figure.subplots(rows, columns, **grid)
    for panel in figure.axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def literal(text: object, longest: int = 40) -> str:
    """A user's label, shortened to fit and with `$` kept from starting a formula."""
    label = str(text)
    if len(label) > longest:
        label = label[: longest - 1] + "…"
    return label.replace("$", r"\$")
