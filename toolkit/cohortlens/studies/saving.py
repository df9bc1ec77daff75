"""Write a study's report, tables, figures, fitted study and summary: all of them, or none."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from cohortlens.io import write_table
from cohortlens.pages.pictures import picture_of
from cohortlens.studies.output_folder import staged, without_paths, write_summary
from cohortlens.studies.provenance import versions
from cohortlens.studies.saved import REPORT, Saved
from cohortlens.studies.stored.load import FITTED_FILE

if TYPE_CHECKING:
    from cohortlens.studies.articles.article import Article


def save_study(article: "Article[Any]") -> Saved:
    study = article.study
    folder = study.output_dir
    with staged(folder, study.parameters) as staging:
        page = without_paths(article.html(), study.parameters)
        (staging / REPORT).write_text(page, encoding="utf-8")
        for name, table in article.tables().items():
            _write(table, staging / f"{name}.tsv")
        _write_figures(article, staging / "figures")
        article.fitted().save(staging / FITTED_FILE)
        write_summary(staging, study.parameters, study.inputs, _summary(article))
    return Saved(folder, tuple(article.headline()))


def _write(table: pd.DataFrame, path: Path) -> None:
    write_table(table, path, index=any(table.index.names) or table.index.dtype.kind not in "iu")


def _write_figures(article: "Article[Any]", folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for panel in article.report.panels():
        if chart := panel.finding and panel.finding.figure:
            picture = picture_of(chart)
            (folder / f"{panel.name}.png").write_bytes(picture.png)
            (folder / f"{panel.name}.svg").write_bytes(picture.svg)
            _write(chart.data, folder / f"{panel.name}.tsv")


def _summary(article: "Article[Any]") -> dict[str, Any]:
    study = article.study
    grouping, structure, survival = study.grouping, study.structure, study.survival
    results = {
        "method": study.method_name,
        "samples": len(grouping.labels),
        "patients": study.patient_count,
        "k": grouping.k,
        "cluster_sizes": grouping.table()["size"].to_dict(),
        "cluster_names": {group.label: group.name for group in article.report.groups},
        "cluster_support": study.support.to_dict(),
        "mean_silhouette": grouping.silhouette.mean(),
        "group": None if study.groups is None else study.groups.name,
        "adjusted_rand": study.agreement and study.agreement.adjusted_rand,
        "group_p": study.group_test and study.group_test.p_value,
        "group_effect_size": study.group_test and study.group_test.effect_size,
        "structure_p": structure and structure.p_value,
        "survival_p": survival and survival.p_value,
    } | article.results()
    names = "\n".join(sorted(map(str, grouping.labels.index)))
    pictured = (
        panel for panel in article.report.panels() if panel.finding and panel.finding.figure
    )
    return {
        "title": study.title,
        "headline": article.headline(),
        "verdict": structure and structure.verdict,
        "structure_supported": structure and bool(structure.supported),
        "results": json.loads(pd.Series(results, dtype=object).to_json(double_precision=15)),
        "downloads": study.downloads,
        "download_dates": study.given.public.downloaded if study.given.public else {},
        "samples_sha256": hashlib.sha256(names.encode()).hexdigest(),
        "versions": versions(),
        "main_figure": f"figures/{next(pictured).name}.png",
    }
