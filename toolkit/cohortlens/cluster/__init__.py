"""Distances, dimension, medoids, trees, maps and labels, for any kind of data."""

from cohortlens.cluster.dimension import Dimension, Threshed, principal_dimension, thresher
from cohortlens.cluster.discover import DiscoveredGroups, discover_groups
from cohortlens.cluster.grouping import Grouping
from cohortlens.cluster.labels import (
    Comparison,
    compare_labels,
    components_at,
    match_labels,
)
from cohortlens.cluster.medoids.search import Partition, pam
from cohortlens.cluster.mercator import ProfileClusters, cluster_profiles
from cohortlens.cluster.method import Method
from cohortlens.cluster.silhouette import silhouettes
from cohortlens.cluster.space.metrics import METRICS
from cohortlens.cluster.space.points import Points, binary_distance
from cohortlens.cluster.views.graph import Graph
from cohortlens.cluster.views.make import Views, make_views
from cohortlens.cluster.views.mds import classical_mds
from cohortlens.cluster.views.ward import Tree, ward_tree

__all__ = [
    "METRICS",
    "Comparison",
    "Dimension",
    "DiscoveredGroups",
    "Graph",
    "Grouping",
    "Method",
    "Partition",
    "Points",
    "ProfileClusters",
    "Threshed",
    "Tree",
    "Views",
    "binary_distance",
    "classical_mds",
    "cluster_profiles",
    "compare_labels",
    "components_at",
    "discover_groups",
    "make_views",
    "match_labels",
    "pam",
    "principal_dimension",
    "silhouettes",
    "thresher",
    "ward_tree",
]
