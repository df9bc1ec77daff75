"""The karyotype playground: type ISCN, and see how it is read."""

from typing import Any

from matplotlib.figure import Figure
from traitlets import Unicode, observe

from cohortlens.karyotype import Karyotype, parse_karyotype
from cohortlens.plots.canvas import literal, new_figure
from cohortlens.plots.ideogram import karyotype_html
from cohortlens.plots.palette import COLORS, SET_ASIDE
from cohortlens_widgets.assets import script
from cohortlens_widgets.explorer import Explorer
from cohortlens_widgets.genome import chromosome_outlines, stretches

FIRST_TEXT = "47,XY,+8,t(9;22)(q34;q11.2)[15]/46,XY[5]"


class KaryotypePlayground(Explorer):
    """The ideogram, plain reading and problems of `text`, as it is typed."""

    _esm = script("playground")
    text = Unicode().tag(sync=True)

    def __init__(self, text: str = FIRST_TEXT) -> None:
        super().__init__(text=text)
        self._read()

    @property
    def karyotype(self) -> Karyotype:
        return parse_karyotype(self.text)

    def figure(self) -> Figure:
        figure, axes = new_figure(8, 3)
        outlines = chromosome_outlines()
        names, lengths = ([outline[key] for outline in outlines] for key in ("name", "length"))
        axes.bar(names, lengths, 0.25, color=SET_ASIDE["unassigned"][0])
        looks = {"loss": (-0.27, COLORS[5]), "gain": (0.27, COLORS[0]), "fusion": (0, COLORS[2])}
        for part in stretches(self.karyotype.masks):
            shift, color = looks[part["kind"]]
            height = max(part["to"] - part["from"], 0.02)
            axes.bar(part["chromosome"] + shift, height, 0.25, part["from"], color=color)
        axes.set_title(literal(" ".join(self.text.split()), 90), fontsize=10)
        axes.set(yticks=[], ylim=(1.02, 0), xlabel="losses left, gains right, fusions within")
        axes.spines["left"].set_visible(False)
        return figure

    @observe("text")
    def _read(self, _change: Any = None) -> None:
        karyotype = self.karyotype
        mended = karyotype.status == "read" and karyotype.mends
        doubts = (*karyotype.problems, *karyotype.mends)
        self._data = {
            "text": self.text,
            "status": "read with mends" if mended else karyotype.status,
            "html": karyotype_html(karyotype),
            "problems": sorted([doubt.start, doubt.end] for doubt in doubts),
        }
