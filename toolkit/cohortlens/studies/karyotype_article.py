"""The karyotype study's sentences, figures and tables."""

from typing import Any

import pandas as pd

from cohortlens.cluster import compare_labels
from cohortlens.interpret.events import Events
from cohortlens.plots import evidence, views
from cohortlens.plots.dimension import dimension_plot
from cohortlens.plots.events import event_heat_map
from cohortlens.studies.article import Article, Drawn, figure, said, tables_of
from cohortlens.studies.blocks import Text, answers, bullets, paragraph, table
from cohortlens.studies.karyotype import KaryotypeStudy
from cohortlens.studies.stored.karyotypes import FittedKaryotypes
from cohortlens.wording import counted

STATUSES = ("read", "partly read", "refused")
LARGEST_NAMED = 6
SHORT_TABLE = 12


class KaryotypeArticle(Article):
    study: KaryotypeStudy
    main_figure = "tsne_map"

    def headline(self) -> list[str]:
        study, rows = self.study, self._rows
        kind = "simulated row" if study.parameters.simulated else "row"
        states = ", ".join(f"{number:,} {status}" for status, number in rows.items())
        return [
            f"{counted(sum(rows.values()), kind)}: {states}.",
            f"{counted(study.grouping.k, 'cluster')}. {self._largest(4)}".strip(),
            *self._verdict(),
        ]

    def findings(self) -> Text:
        study = self.study
        real = [said(study.structure, 1), said(study.stability, 1)]
        known = [said(study.enrichment, 2) or said(study.agreement)]
        return answers(
            {
                "What was read?": [self._reading_sentence()],
                "What groups are there?": [study.grouping.describe(), self._largest(LARGEST_NAMED)],
                "What defines them?": [study.events.describe(), self._namesakes()],
                "Is it more than noise?": real,
                f"Do the clusters follow '{getattr(study.groups, 'name', '')}'?": known,
                "Do they follow a known trait, or a confounder?": [said(study.associations, 2)],
                "Which lesions go together?": [said(study.cooccurrence, 2)],
                "What is left without the defining events?": [said(study.residual, 1)],
                "Does outcome differ?": [said(study.survival, 2, names=self._cluster_names)],
            }
        )

    def data(self) -> Text:
        study = self.study
        problems = study.scored.problems
        causes = problems.groupby("cause")["id"].nunique().sort_values(ascending=False)
        clones = (
            f"Each clone is clustered on its own, {len(study.scored.units):,} in all. "
            "Statistical tests count each case once, by its first abnormal clone."
        )
        text = bullets([*study.notes, clones if study.parameters.unit == "clone" else None])
        if causes.empty:
            return text + paragraph("Every row was read in full.")
        return (
            text
            + paragraph("The commonest reasons why something was left out or is in doubt:")
            + table(causes.rename("rows").to_frame(), "problems.tsv", SHORT_TABLE)
        )

    def clusters(self) -> Text:
        """The paper's Table 1, and how many clusters an event defines."""
        events = self.study.events
        defined = pd.DataFrame([events.defined.to_numpy()], columns=events.defined.index)
        defined = defined.rename(columns="{}%".format).set_axis(["clusters"])
        return table(self._table_1(events), "cluster_events.tsv") + table(
            defined.rename_axis("with an event in at least")
        )

    @figure
    def dimension(self) -> Drawn:
        found = self.study.found
        if found.k < 2:
            return None
        return dimension_plot(found.dimension, found.k, found.k_scores), (
            "How many clusters. The scree plot and the Auer–Gervini steps show how many patterns "
            "the features hold, and each long step is a candidate for the parameter k."
        )

    @figure
    def event_map(self) -> Drawn:
        if self.study.events.frequency.empty or self.study.grouping.k == 0:
            return None
        return event_heat_map(self.study.events), (
            "The share of each cluster that has each event. Events that occur together lie "
            "together, and so do clusters with like events."
        )

    @figure
    def lesion_pairs(self) -> Drawn:
        pairs = self.study.cooccurrence
        if pairs is None or pairs.table.empty:
            return None
        return evidence.cooccurrence_plot(pairs), (
            "Lesions that attract or avoid each other. The expected counts allow for complex "
            "karyotypes, in which any two lesions meet more often. " + pairs.describe()
        )

    @figure
    def other_metrics(self) -> Drawn:
        study = self.study
        if not study.supplements:
            return None
        labellings: dict[str, pd.Series] = {study.parameters.metric: study.grouping.labels}
        labellings |= {metric: other.labels for metric, (other, _) in study.supplements.items()}
        return views.compare_maps(study.views, labellings), (
            "One map, coloured by the clusters of each metric. Matched clusters share a colour."
        )

    def supplements(self) -> Text:
        study = self.study
        if not study.supplements:
            return paragraph("Set the parameter supplements to true for this comparison.")
        text = Text()
        for metric, (other, events) in study.supplements.items():
            agreement = compare_labels(study.grouping.labels, other.labels)
            text += answers({f"{metric}.": [agreement.describe(), events.describe()]})
            text += table(_ranked(events), f"cluster_events_{metric}.tsv", SHORT_TABLE)
        return text

    def diseases(self) -> Text | None:
        if self.study.agreement is None:
            return paragraph("The table has no column with two or more diseases to compare.")
        return _with_table(self.study.enrichment, "enrichment.tsv")

    def residual(self) -> Text | None:
        return _with_table(self.study.residual, "residual.tsv")

    @property
    def _cluster_names(self) -> dict[str, str]:
        return self.study.events.cluster_names

    @property
    def _rows(self) -> dict[str, int]:
        return {status: int((self.study.scored.status == status).sum()) for status in STATUSES}

    def _reading_sentence(self) -> str:
        read, partly, refused = self._rows.values()
        total = read + partly + refused
        sentence = (
            f"Of {counted(total, 'row')}, {read:,} ({read / total:.1%}) were read in full, "
            f"{partly:,} were partly read and {refused:,} were refused."
        )
        if read == total:
            return sentence
        return (
            f"{sentence} A partly read karyotype is clustered on what is certain in it, and a "
            "refused one is left out. problems.tsv gives the place and the cause of each problem."
        )

    def _namesakes(self) -> str | None:
        names = pd.Series(self._cluster_names, dtype=object)
        repeated = names[names.duplicated()].unique()
        if not len(repeated):
            return None
        return (
            f"Some clusters share a name ({'; '.join(repeated)}). They differ in lesser events, in "
            "breakpoints, or only in how finely these were written (q11 or q11.2), so they need "
            "not be different diseases: compare their medoids in the table of clusters."
        )

    def _table_1(self, events: Events) -> pd.DataFrame:
        strings = self.study.scored.units["karyotype"]
        medoids = {label: strings[case] for label, case in self.study.grouping.medoids.items()}
        return _ranked(events).assign(medoid=pd.Series(medoids, dtype=object))

    def _largest(self, limit: int) -> str:
        grouping = self.study.grouping
        sizes = grouping.table()["size"][list(grouping.medoids)].nlargest(limit)
        named = [f"{self._cluster_names.get(label, label)} ({n:,})" for label, n in sizes.items()]
        return f"The largest: {'; '.join(named)}." if named else ""

    def _results(self) -> dict[str, Any]:
        study = self.study
        return {
            "rows": self._rows,
            "features": len(study.found.features),
            "long_steps": study.found.dimension.long_steps,
            "cluster_names": self._cluster_names,
            "clusters_defined_at_percent": study.events.defined.to_dict(),
        }

    def _tables(self) -> dict[str, pd.DataFrame]:
        study = self.study
        clusters = study.clusters.reset_index(drop=True)
        others = {}
        for metric, (other, events) in study.supplements.items():
            clusters[f"cluster_{metric}"] = other.labels.to_numpy()
            others[f"cluster_events_{metric}"] = events.table
        return {
            "clusters": clusters,
            "events": study.events.long(),
            "problems": study.scored.problems,
            "cluster_events": study.events.table,
            **others,
        } | tables_of(
            enrichment=study.enrichment, cooccurrence=study.cooccurrence, residual=study.residual
        )

    def _fitted(self) -> FittedKaryotypes:
        return FittedKaryotypes.of(self.study)


def _ranked(events: Events) -> pd.DataFrame:
    """Table 1 without the column that it is sorted by, which its events already show."""
    return events.table.drop(columns="top_frequency")


def _with_table(result: Any, file: str) -> Text | None:
    if result is None:
        return None
    return paragraph(result.describe()) + table(result.table, file, SHORT_TABLE)
