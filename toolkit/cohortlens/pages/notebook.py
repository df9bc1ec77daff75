"""How results look as a cell's output."""

from functools import singledispatch

from cohortlens.karyotype import Karyotype
from cohortlens.plots.ideogram import karyotype_html


@singledispatch
def as_html(result: object) -> str | None:
    return None


@as_html.register
def _(karyotype: Karyotype) -> str:
    return karyotype_html(karyotype)
