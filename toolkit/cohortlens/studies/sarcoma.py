"""Chen et al. 2017: expression → measures on a network → Earth Mover's Distances → clusters."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from cohortlens.cluster import DiscoveredGroups, discover_groups
from cohortlens.errors import InputError, some_of
from cohortlens.interpret.associations import confounded, is_technical
from cohortlens.interpret.baselines import Baselines, compare_baselines
from cohortlens.interpret.contributions import Contributions, contributions
from cohortlens.interpret.structure import Structure, expression_structure
from cohortlens.studies.output_folder import make_folder
from cohortlens.studies.parameters import SarcomaParameters
from cohortlens.studies.sarcoma_cohort import LIBRARY_SIZE, SOURCE, gene_fates, load_cohort
from cohortlens.studies.study import Study
from cohortlens.transport import invariant_measure, normalize, pairwise_emd
from cohortlens.wording import cluster_name

MOST_CLUSTERS_EXPLAINED = 4
MOST_OUTLIERS_EXPLAINED = 3

Side = tuple[str, pd.Index]


class SarcomaStudy(Study):
    """`x` is the normalised expression and `measures` its invariant measures, both on `network`."""

    parameter_type = SarcomaParameters
    usual_group_column = "group"
    parameters: SarcomaParameters

    def _load(self) -> None:
        cohort = load_cohort(self.parameters)
        try:
            normalized = normalize(cohort.expression, self.parameters.normalize)
            self.measures = invariant_measure(normalized.values, cohort.network)
        except InputError as error:
            where = some_of(self.parameters.expression or ["The cohort"])
            raise InputError(f"{where}: {error}") from None
        used = self.measures.index
        self.x = normalized.values.loc[used]
        self.network = cohort.network.subnetwork(used)
        self.normalization = normalized.normalization
        self.renamed_genes = cohort.renamed
        self.gene_fates = gene_fates(cohort.expression.index, cohort.network.genes, used)
        self.notes = cohort.notes + normalized.notes
        self.public = cohort.public
        self.annotations = cohort.annotations.assign(**{LIBRARY_SIZE: cohort.expression.sum()})
        self.annotations_name = self.parameters.samples or "The sample table"

    @cached_property
    def distances(self) -> pd.DataFrame:
        given = self.parameters
        return pairwise_emd(
            self.measures, self.network, given.n_jobs, self._checkpoint(), given.scheduler
        )

    @cached_property
    def found(self) -> DiscoveredGroups:
        given = self.parameters
        return discover_groups(self.distances, given.k, given.seed, given.n_jobs)

    @property
    def outliers(self) -> pd.Index:
        """The most remote first."""
        apart = self.found.labels == "outlier"
        return self.distances.loc[apart].mean(axis=1).sort_values(ascending=False).index

    @property
    def clusters(self) -> pd.DataFrame:
        """Each sample's `cluster`, which for an `outlier` is the nearest one."""
        cluster = self.found.nearest if self.own_labels is None else self.grouping.labels
        table = pd.DataFrame({"cluster": cluster, "outlier": self.found.labels == "outlier"})
        return table.rename_axis("sample")

    @property
    def thresholds(self) -> list[float]:
        chosen = self.parameters.thresholds or self.found.thresholds
        return list(chosen or [float(self.distances.max(axis=None)) or 1.0])

    @cached_property
    def baselines(self) -> Baselines | None:
        given = self.parameters
        if not given.checks:
            return None
        return compare_baselines(
            self.x,
            self.measures,
            self.network,
            self.distances,
            self.grouping.labels,
            given.seed,
            given.n_jobs,
            self._checkpoint(),
            given.scheduler,
        )

    @cached_property
    def contributions(self) -> dict[tuple[str, str], Contributions]:
        """The genes and edges behind the distances between clusters, groups and outliers."""
        pairs = self._comparisons() if self.parameters.checks else []
        return {
            (first_name, second_name): contributions(
                self.measures, self.network, first, second, self.parameters.seed
            )
            for (first_name, first), (second_name, second) in pairs
        }

    @property
    def confounding(self) -> str | None:
        """A warning if the groups, or else the clusters, coincide with where samples came from."""
        sources = [name for name in self.annotations if is_technical(name)]
        labellings = [self.groups, self.grouping.labels]
        warnings = (
            f"{warning} (See the column '{name}'.)"
            for labels in labellings
            for name in sources
            if labels is not None and (warning := confounded(labels, self.annotations[name]))
        )
        return next(warnings, None)

    def _test_structure(self) -> Structure:
        return expression_structure(self.found, self.parameters.seed)

    def _default_group(self) -> str | None:
        joined = self.public or len(self.parameters.expression or ()) > 1
        return super()._default_group() or (SOURCE if joined else None)

    def _checkpoint(self) -> Path | None:
        if not self.parameters.checkpoint:
            return None
        make_folder(Path(self.parameters.output_dir))
        return Path(self.parameters.output_dir, "checkpoint")

    def _comparisons(self) -> list[tuple[Side, Side]]:
        labels = self.grouping.labels
        clusters = _largest_first(labels[labels.isin(list(self.grouping.medoids))])
        inside = labels.index[~labels.index.isin(self.outliers)]
        pairs = []
        if len(clusters) == 2:
            larger, smaller = ((cluster_name(name), members) for name, members in clusters)
            pairs.append((smaller, larger))
        elif len(clusters) > 2:
            pairs += [
                ((cluster_name(name), members), ("the rest", inside.difference(members)))
                for name, members in clusters[:MOST_CLUSTERS_EXPLAINED]
            ]
        if self.groups is not None and self.agreement and self.agreement.adjusted_rand < 1:
            larger, smaller = _largest_first(self.groups)[:2]
            pairs.append((smaller, larger))
        outliers = self.outliers[:MOST_OUTLIERS_EXPLAINED]
        pairs += [((name, pd.Index([name])), ("the rest", inside)) for name in outliers]
        return [(first, second) for first, second in pairs if len(first[1]) and len(second[1])]


def _largest_first(labels: pd.Series) -> list[Side]:
    groups = [(str(name), members.index) for name, members in labels.groupby(labels)]
    return sorted(groups, key=lambda group: -len(group[1]))
