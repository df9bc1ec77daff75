"""The explorers of a study, given only the columns that the study used."""

from typing import Any

import pandas as pd

from cohortlens.studies import KaryotypeStudy, SarcomaStudy
from cohortlens.studies.output_folder import writing_report
from cohortlens_widgets.cluster import ClusterExplorer
from cohortlens_widgets.dimension import DimensionPicker
from cohortlens_widgets.explorer import SelectingExplorer, link
from cohortlens_widgets.threshold import ThresholdExplorer
from cohortlens_widgets.transport import TransportExplorer

AnyStudy = SarcomaStudy | KaryotypeStudy


def report_explorers(study: AnyStudy) -> dict[str, dict[str, Any]]:
    """The saved state of each explorer that applies to the study, by its place in the report."""
    explorers: dict[str, SelectingExplorer | None] = {"clusters": explore_clusters(study)}
    if isinstance(study, SarcomaStudy):
        explorers |= {
            "thresholds": explore_thresholds(study),
            "transport": explore_transport(study),
        }
    made = {name: explorer for name, explorer in explorers.items() if explorer is not None}
    link(*made.values())
    states = {name: explorer.saved_state() for name, explorer in made.items()}
    for explorer in made.values():
        explorer.close()
    return states


def explore_thresholds(study: SarcomaStudy) -> ThresholdExplorer:
    strips = _known_groups(study)
    strips["found cluster" if "cluster" in strips else "cluster"] = study.grouping.labels
    return ThresholdExplorer(
        study.distances, strips, study.thresholds[-1], _saved(study), study.parameters.simulated
    )


def explore_clusters(study: AnyStudy) -> ClusterExplorer:
    events = karyotypes = None
    if isinstance(study, KaryotypeStudy):
        events, karyotypes = study.events, study.scored.units["karyotype"]
    return ClusterExplorer(
        study.grouping,
        study.views,
        _known_groups(study),
        events,
        karyotypes,
        _saved(study),
        study.parameters.simulated,
    )


def explore_transport(study: SarcomaStudy) -> TransportExplorer | None:
    if not study.contributions:
        return None
    comparisons = {" against ".join(names): result for names, result in study.contributions.items()}
    labels = study.grouping.labels
    groups = {f"cluster {name}": labels.index[labels == name] for name in study.grouping.medoids}
    if study.groups is not None:
        groups |= {str(name): rows.index for name, rows in study.groups.groupby(study.groups)}
    return TransportExplorer(
        comparisons, study.measures, study.network, groups, study.parameters.simulated
    )


def explore_dimension(study: KaryotypeStudy) -> DimensionPicker | None:
    """It needs a kernel, so a run that only writes a report does without it."""
    if study.found.k < 2 or study.own_labels is not None or writing_report():
        return None
    return DimensionPicker(study.found, study.views, _saved(study), study.parameters.simulated)


def _known_groups(study: AnyStudy) -> pd.DataFrame:
    return study.annotations[[] if study.groups is None else [study.groups.name]].copy()


def _saved(study: AnyStudy) -> dict[str, object]:
    return {name: value for name, value in study.parameters.settings().items() if value is not None}
