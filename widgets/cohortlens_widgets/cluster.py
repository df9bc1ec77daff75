"""The cluster explorer: a map, a tree and a table that share one selection."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from traitlets import Unicode, validate

from cohortlens.cluster import Grouping, Views
from cohortlens.cluster.space.points import locate
from cohortlens.interpret.events import Events
from cohortlens.plots.views import tsne_map
from cohortlens_widgets.assets import script
from cohortlens_widgets.explorer import StudyExplorer, one_of
from cohortlens_widgets.lesions import event_data, karyotype_data
from cohortlens_widgets.maps import all_maps, medoid_rows, tree_data
from cohortlens_widgets.packing import label_column, label_columns, label_table, pack, sample_names

OWN_COLUMNS = ("sample", "id", "cluster", "silhouette", "karyotype")


class ClusterExplorer(StudyExplorer):
    """Click or lasso samples to see their size, medoid, silhouette, labels, events and cases.

    `annotations` are label columns and `karyotypes` are ISCN strings, both indexed by sample.
    `view` is "tsne", "mds" or "graph". `color_by` is "cluster", an annotation or an event.
    """

    _esm = script("cluster")
    _parameter = "k"
    view = Unicode("tsne").tag(sync=True)
    color_by = Unicode("cluster").tag(sync=True)

    def __init__(
        self,
        grouping: Grouping,
        views: Views,
        annotations: pd.DataFrame | None = None,
        events: Events | None = None,
        karyotypes: pd.Series | None = None,
        parameters: Mapping[str, Any] | None = None,
        simulated: bool = False,
    ) -> None:
        samples = grouping.labels.index
        self.grouping, self.views = grouping, views
        self.events = events if events is not None and events.members else None
        self._event_names = list(self.events.members) if self.events else []
        self.annotations = label_table(annotations, samples, (*OWN_COLUMNS, *self._event_names))
        self.karyotypes = None
        if karyotypes is not None:
            self.karyotypes = karyotypes.iloc[locate(samples, karyotypes.index, "the karyotypes")]
        super().__init__(parameters, _data=pack(self._describe()), simulated=simulated)

    @property
    def table(self) -> pd.DataFrame:
        own = {"cluster": self.grouping.labels, "silhouette": self.grouping.silhouette}
        table = pd.DataFrame(own).join(self.annotations)
        if self.karyotypes is None:
            return table.rename_axis("sample")
        return table.assign(karyotype=self.karyotypes).rename_axis("id")

    def figure(self) -> Figure:
        return tsne_map(self.views, self.grouping.labels, self._captions)

    @property
    def _captions(self) -> dict[str, str]:
        return dict(self.events.cluster_names) if self.events else {}

    def _choice(self) -> int | None:
        return self.grouping.k or None

    def _describe(self) -> dict[str, Any]:
        grouping, samples, captions = self.grouping, self.grouping.labels.index, self._captions
        clusters = label_column("cluster", grouping.labels)
        levels = clusters["levels"]
        means = grouping.table().loc[levels, "silhouette"]
        data = {
            "names": sample_names(samples),
            "noun": "sample" if self.karyotypes is None else "case",
            "k": self._choice(),
            "clusters": clusters,
            "captions": ["" if (c := captions.get(name, "")) == name else c for name in levels],
            "medoids": medoid_rows(grouping, levels),
            "silhouettes": means.to_numpy(np.float32),
            "silhouette": grouping.silhouette.to_numpy(np.float32),
            "annotations": label_columns(self.annotations),
            "maps": all_maps(self.views, samples),
            "tree": tree_data(self.views.tree, grouping),
        }
        if self.events:
            data["events"] = event_data(self.events, samples)
        if self.karyotypes is not None:
            data["karyotypes"] = karyotype_data(self.karyotypes, self.events)
        return data

    @validate("view", "color_by")
    def _check_name(self, proposal: Any) -> str:
        colorings = ["cluster", *self.annotations, *self._event_names]
        return one_of(proposal, self._data["maps"] if proposal.trait.name == "view" else colorings)
