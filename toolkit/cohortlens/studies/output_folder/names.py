"""The files that each study may write, known before anything is computed."""

TABLES = {
    "both": "clusters stability associations survival",
    "sarcoma": "distances genes contributions flows baselines markers pathways",
    "karyotype": """events problems cluster_events enrichment cooccurrence residual lesions cases
        cluster_events_jaccard cluster_events_sokal_michener cluster_events_goodman_kruskal""",
}
FIGURES = {
    "both": """distance_histogram tsne_map mds_map dendrogram adjacency_graph silhouettes null_test
        stability survival""",
    "sarcoma": """heat_map thresholded_maps surface histograms outlier_distances baselines genes
        method_sketch topology""",
    "karyotype": "dimension event_map lesion_pairs other_metrics",
}


def result_names(study: str) -> list[str]:
    tables, figures = (f"{names['both']} {names[study]}".split() for names in (TABLES, FIGURES))
    return [
        "report.html",
        "report.ipynb",
        "fitted_study.npz",
        *(f"{name}.tsv" for name in tables),
        *(f"figures/{name}.{kind}" for name in figures for kind in ("png", "svg", "tsv")),
    ]
