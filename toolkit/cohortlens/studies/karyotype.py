"""Abrams et al. 2021: ISCN strings → losses, gains and fusions → clusters → defining events."""

from dataclasses import replace
from functools import cached_property

import pandas as pd

from cohortlens import io
from cohortlens.cluster import ProfileClusters, cluster_profiles, match_labels
from cohortlens.errors import InputError
from cohortlens.examples import simulate_karyotypes
from cohortlens.interpret.associations import Enrichment, enrichment
from cohortlens.interpret.cooccurrence import Cooccurrence, cooccurrence
from cohortlens.interpret.events import Events, find_events
from cohortlens.interpret.recursion import Residual, recluster_residual
from cohortlens.interpret.structure import Structure, karyotype_structure
from cohortlens.karyotype import score_table
from cohortlens.studies.parameters import KaryotypeParameters
from cohortlens.studies.study import Study

SUPPLEMENT_METRICS = ("jaccard", "sokal_michener", "goodman_kruskal")


class KaryotypeStudy(Study):
    """`scored` holds what was read. A sample here is a case or, with `unit="clone"`, a clone."""

    parameter_type = KaryotypeParameters
    usual_group_column = "disease"
    parameters: KaryotypeParameters

    def _load(self) -> None:
        given = self.parameters
        if given.karyotypes:
            table = io.read_karyotypes(given.karyotypes, given.karyotype_column, given.id_column)
        elif given.simulated:
            table = simulate_karyotypes()
        else:
            table, self.public = io.public_karyotypes()
        self.notes = (*table.attrs.get("notes", ()), *(self.public.notes if self.public else ()))
        self.annotations_name = given.karyotypes or "The karyotype table"
        table = table.set_index("id")
        table.attrs = {}
        self.scored = score_table(table.pop("karyotype"), given.unit)
        units = self.scored.units
        if units.empty:
            raise InputError(
                f"{self.annotations_name}: none of the {len(table):,} rows holds a karyotype that "
                f"can be read. The first: {self.scored.problems['problem'].iloc[0]}. "
                "If they are in another column, name it with karyotype_column."
            )
        self.annotations = table.loc[units["case"]].set_axis(units.index)

    @cached_property
    def found(self) -> ProfileClusters:
        return self._cluster(self.parameters.metric, self.parameters.k)

    @cached_property
    def independent_labels(self) -> pd.Series:
        """One for each patient: that of the first abnormal clone, or else of the first clone."""
        units = self.scored.units
        first = units.sort_values("normal", kind="stable").drop_duplicates("case").index
        return self.grouping.labels[units.index.isin(first)]

    @cached_property
    def events(self) -> Events:
        return find_events(self.scored.features, self.grouping, self.groups)

    @property
    def clusters(self) -> pd.DataFrame:
        units, labels = self.scored.units, self.grouping.labels
        table = pd.DataFrame(
            {
                "id": units["case"],
                "karyotype": units["karyotype"],
                "cluster": labels,
                "cluster_name": labels.map(self.events.cluster_names),
                "silhouette": self.grouping.silhouette,
            }
        )
        return table.assign(clone=units.index) if self.parameters.unit == "clone" else table

    @cached_property
    def supplements(self) -> dict[str, tuple[ProfileClusters, Events]]:
        """The clusters under the paper's other metrics, numbered after the study's own."""
        others = [metric for metric in SUPPLEMENT_METRICS if metric != self.parameters.metric]
        results = {}
        for metric in others if self.parameters.supplements and self.found.k else []:
            other = self._cluster(metric, self.found.k)
            labels = match_labels(self.grouping.labels, other.labels)
            clusters = [labels[sample] for sample in other.medoids.values()]
            other = replace(other, labels=labels, clusters=clusters)
            results[metric] = other, find_events(self.scored.features, other, self.groups)
        return results

    @cached_property
    def enrichment(self) -> Enrichment | None:
        if not self.parameters.checks or self.groups is None or self.agreement is None:
            return None
        return enrichment(self.independent_labels, self.groups, self.parameters.seed)

    @cached_property
    def cooccurrence(self) -> Cooccurrence | None:
        if not self.parameters.checks:
            return None
        by_case: dict[str, dict[str, None]] = {}
        for case, lesions in self.scored.units[["case", "lesions"]].itertuples(index=False):
            by_case.setdefault(case, {}).update(dict.fromkeys(lesions))
        return cooccurrence(pd.Series(by_case).map(tuple), self.parameters.seed)

    @cached_property
    def residual(self) -> Residual | None:
        if not self.parameters.checks:
            return None
        features, seed = self.scored.features, self.parameters.seed
        return recluster_residual(features, self.grouping, self.events, seed)

    def _test_structure(self) -> Structure:
        return karyotype_structure(self.found, self.scored, self.parameters.seed)

    def _cluster(self, metric: str, k: int | None) -> ProfileClusters:
        given, normal = self.parameters, self.scored.units["normal"]
        return cluster_profiles(self.scored.features, k, metric, given.seed, given.n_jobs, normal)
