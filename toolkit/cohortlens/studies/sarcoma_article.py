"""The expression study's sentences, figures and tables."""

from typing import Any

import pandas as pd

from cohortlens.errors import some_of
from cohortlens.examples import topology_example
from cohortlens.plots import distances as plots
from cohortlens.plots import method
from cohortlens.plots.transport import baseline_plot, contribution_plot
from cohortlens.studies.article import Article, Drawn, figure, said, tables_of
from cohortlens.studies.blocks import Text, answers, bullets, paragraph, table
from cohortlens.studies.sarcoma import SarcomaStudy
from cohortlens.studies.stored.expression import FittedExpression
from cohortlens.transport import pairwise_emd
from cohortlens.wording import counted

MOST_OUTLIERS_DRAWN = 6


class SarcomaArticle(Article):
    study: SarcomaStudy
    main_figure = "heat_map"

    def headline(self) -> list[str]:
        study = self.study
        kind = "simulated sample" if study.parameters.simulated else "sample"
        first = (
            f"{counted(len(study.clusters), kind)} on {len(study.network.genes):,} genes: "
            f"{counted(study.grouping.k, 'cluster')}, {counted(len(study.outliers), 'outlier')}."
        )
        return [first, *self._verdict(), *filter(None, [study.confounding])]

    def findings(self) -> Text:
        study = self.study
        known = [said(study.agreement), said(study.group_test, 1)]
        real = [said(study.structure, 1), said(study.stability, 1)]
        first_comparison = [
            f"This compares {first} with {second}. {said(result, 2)}"
            for (first, second), result in list(study.contributions.items())[:1]
        ]
        return answers(
            {
                "What groups are there?": [study.grouping.describe()],
                "Is any sample unlike the rest?": [self._outlier_sentence()],
                f"Do the clusters match '{getattr(study.groups, 'name', '')}'?": known,
                "Is it more than noise?": real,
                "Do they follow a known trait, or a confounder?": [
                    study.confounding,
                    said(study.associations, 2),
                ],
                "Did the network matter?": [said(study.baselines, 2)],
                "Which genes?": first_comparison,
                "Does outcome differ?": [said(study.survival, 2)],
            }
        )

    def data(self) -> Text:
        study = self.study
        fates = study.gene_fates.drop(study.network.genes).value_counts()
        dropped = "; ".join(f"{number:,} {fate}" for fate, number in fates.items())
        size = (
            f"The study has {counted(study.measures.shape[1], 'sample')}, on a connected network "
            f"of {len(study.network.genes):,} genes and {study.network.n_edges:,} edges."
        )
        left_out = f"Genes left out: {dropped}. genes.tsv names them." if dropped else None
        unused = study.parameters.samples and study.groups is None
        hint = "To compare the clusters with a column of the sample table, name it as group."
        return paragraph(size, left_out) + bullets([*study.notes, hint if unused else None])

    def clusters(self) -> Text:
        return table(self.study.grouping.table())

    @figure
    def heat_map(self) -> Drawn:
        return plots.heat_map(self.study.distances, self._labels), (
            "The distance between every two samples. A dark square on the diagonal is a set of "
            f"samples that are alike. Samples are ordered by {self._labelled_by}."
        )

    @figure
    def thresholded_maps(self) -> Drawn:
        study = self.study
        origin = "were given" if study.parameters.thresholds else "were chosen from these distances"
        return plots.thresholded_maps(study.distances, study.thresholds, self._labels), (
            f"The heat map in two colours. The thresholds {origin}."
        )

    @figure
    def surface(self) -> Drawn:
        return plots.surface(self.study.distances, self._labels), (
            "The heat map as a landscape. A group is a basin, and an outlier is a wall."
        )

    @figure
    def histograms(self) -> Drawn:
        return plots.group_histograms(self.study.distances, self._labels), (
            f"Distances within and between groups, by {self._labelled_by}. "
            "The dashed line is the mean."
        )

    @figure
    def outlier_distances(self) -> Drawn:
        study = self.study
        if len(study.distances) < 3:
            return None
        if study.outliers.empty:
            shown = [study.distances.mean().idxmax()]
            caption = "The most remote sample's distances. It is not far enough to be an outlier."
        else:
            shown = list(study.outliers[:MOST_OUTLIERS_DRAWN])
            caption = "How far an outlier lies from the other samples."
        return plots.outlier_distances(study.distances, shown), caption

    @figure
    def baselines(self) -> Drawn:
        if self.study.baselines is None:
            return None
        return baseline_plot(self.study.baselines), (
            "Simpler distances against EMD, with a point for each pair of samples. Where the "
            "points keep to a line, the simpler distance tells the same story. "
            + self.study.baselines.describe()
        )

    @figure
    def genes(self) -> Drawn:
        if not self.study.contributions:
            return None
        names, result = next(iter(self.study.contributions.items()))
        return contribution_plot(result, names), (
            f"What sets {names[0]} apart from {names[1]}. {result.describe()} "
            "contributions.tsv has every gene, for each comparison."
        )

    @figure
    def method_sketch(self) -> Drawn:
        return method.method_sketch(), (
            "The method, on a made-up network of six genes. A disc's area is a gene's share of the "
            "mass, and the arrows are the cheapest way to turn one measure into the other."
        )

    @figure
    def topology(self) -> Drawn:
        example = topology_example()
        emd = pairwise_emd(example.measures, example.network, n_jobs=1)
        return plots.beside_l1(emd, example.measures, example.groups), (
            "A simulated case, not this cohort, in which only the network tells two groups apart. "
            "Each sample raises genes of its own, but a group's genes lie close together."
        )

    @property
    def _labels(self) -> pd.Series:
        study = self.study
        if study.groups is None:
            return study.grouping.labels.replace(r"^(\d+)$", r"cluster \1", regex=True)
        return study.groups.fillna("unlabelled")

    @property
    def _labelled_by(self) -> str:
        return "cluster" if self.study.groups is None else f"'{self.study.groups.name}'"

    def _outlier_sentence(self) -> str:
        distances, outliers = self.study.distances, self.study.outliers
        if outliers.empty:
            return "No sample is an outlier."
        rest = distances.index.difference(outliers)
        usual = distances.loc[rest, rest].sum().sum() / (len(rest) * (len(rest) - 1))
        each = [f"{name} ({distances.loc[name, rest].mean():.3g})" for name in outliers]
        return (
            f"Yes: {some_of(each)}. In brackets is the mean distance to the other samples, which "
            f"are on average {usual:.3g} apart."
        )

    def _results(self) -> dict[str, Any]:
        study = self.study
        return {
            "genes": len(study.network.genes),
            "edges": study.network.n_edges,
            "normalization": study.normalization.method,
            "outliers": list(study.outliers),
            "thresholds": study.thresholds,
        }

    def _tables(self) -> dict[str, pd.DataFrame]:
        study = self.study
        tables = {
            "distances": study.distances.rename_axis(index="sample", columns=None),
            "clusters": study.clusters,
            "genes": study.gene_fates.to_frame(),
        }
        if study.contributions:
            titles = [" against ".join(names) for names in study.contributions]
            genes = [result.genes for result in study.contributions.values()]
            edges = [
                each.edges.set_index(["source", "target"]) for each in study.contributions.values()
            ]
            tables["contributions"] = pd.concat(genes, keys=titles, names=["comparison"])
            tables["flows"] = pd.concat(edges, keys=titles, names=["comparison"])
        return tables | tables_of(baselines=study.baselines)

    def _fitted(self) -> FittedExpression:
        return FittedExpression.of(self.study)
