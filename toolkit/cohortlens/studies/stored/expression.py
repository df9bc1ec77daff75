"""Place new expression samples among the clusters of a finished study."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from cohortlens import io
from cohortlens.cluster.placement import UNLIKE_ANY, Placement, nearest_cases, placement_table
from cohortlens.errors import InputError, some_of
from cohortlens.expression.stabilize import VstFit
from cohortlens.io.expression.values import merge_repeats
from cohortlens.network import Network
from cohortlens.scale import SCALE_NAMES, detect_scale
from cohortlens.studies.sarcoma import SarcomaStudy
from cohortlens.studies.stored.archive import Arrays, Header, write_archive
from cohortlens.transport import Normalization, emd_to_many, invariant_measure

# A new member may well be a little lonelier than the loneliest member so far.
REACH_MARGIN = 1.5


@dataclass(frozen=True, eq=False)
class FittedExpression:
    """`reach` is how far a sample may lie from a cluster's nearest member and still belong."""

    normalization: Normalization
    renamed: dict[str, str | None]
    network: Network
    measures: pd.DataFrame
    labels: pd.Series
    reach: dict[str, float]

    @classmethod
    def of(cls, study: SarcomaStudy) -> Self:
        labels, renamed = study.grouping.labels, study.renamed_genes
        gaps = study.distances.mask(np.eye(len(labels), dtype=bool)).min()
        reach = REACH_MARGIN * gaps.groupby(labels).max()[list(study.grouping.medoids)]
        return cls(
            study.normalization, renamed, study.network, study.measures, labels, reach.to_dict()
        )

    def place(self, expression: pd.DataFrame | str | PathLike[str]) -> pd.DataFrame:
        """A row for each new sample. For research, not diagnosis.

        Give the whole table, on the scale and with the gene ids of the study's own.
        """
        if not isinstance(expression, pd.DataFrame):
            expression = io.read_expression(expression)
        x = self.normalization.apply(self._like_the_cohort(expression))
        measures = invariant_measure(x, self.network)
        placements = {name: self._place(measure) for name, measure in measures.items()}
        return placement_table(placements, "sample")

    def save(self, path: Path) -> None:
        fit, network = self.normalization.fit, self.network
        header = {
            "study": "sarcoma",
            "method": self.normalization.method,
            "scale": self.normalization.scale,
            "vst": fit and {"reference": fit.reference.to_dict(), "a0": fit.a0, "a1": fit.a1},
            "renamed": self.renamed,
            "genes": list(network.genes),
            "labels": self.labels.to_dict(),
            "reach": self.reach,
        }
        arrays = {name: getattr(network, name) for name in ("tails", "heads", "lengths", "weights")}
        measures = self.measures.loc[network.genes, self.labels.index].to_numpy()
        write_archive(path, header, arrays | {"measures": measures})

    @classmethod
    def from_archive(cls, header: Header, arrays: Arrays) -> Self:
        vst, labels = header["vst"], pd.Series(header["labels"])
        fit = vst and VstFit(pd.Series(vst["reference"]), vst["a0"], vst["a1"])
        genes = pd.Index(header["genes"], name="gene")
        measures = pd.DataFrame(arrays.pop("measures"), genes, labels.index)
        normalization = Normalization(header["method"], header["scale"], fit)
        network = Network(genes, **arrays)
        return cls(normalization, header["renamed"], network, measures, labels, header["reach"])

    def _like_the_cohort(self, expression: pd.DataFrame) -> pd.DataFrame:
        scale = detect_scale(expression)
        if scale != self.normalization.scale:
            raise InputError(
                f"The new samples look like {SCALE_NAMES[scale]}, but the study was fitted on "
                f"{SCALE_NAMES[self.normalization.scale]}. Give them on the study's scale."
            )
        names = pd.Index([self.renamed.get(gene, gene) for gene in expression.index])
        missing = self.network.genes.difference(names.dropna())
        if len(missing):
            raise InputError(
                f"The new samples lack {len(missing):,} of the study's genes ({some_of(missing)}). "
                "Give a table with the same gene ids as the study's own."
            )
        return merge_repeats(expression[names.notna()], names.dropna())[0].frame()

    def _place(self, measure: pd.Series) -> Placement:
        distances = emd_to_many(measure, self.measures, self.network)
        nearest = distances.groupby(self.labels).mean()[list(self.reach)].idxmin()
        gap = distances[self.labels == nearest].min()
        if gap <= self.reach[nearest]:
            return Placement(nearest, nearest, gap, nearest_cases(distances))
        note = f"a member would lie within {self.reach[nearest]:.3g} of another"
        return Placement(UNLIKE_ANY, nearest, gap, nearest_cases(distances), note)
