"""What both articles share: captioned figures, the checks' verdicts, and the files they save."""

import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import pandas as pd
from matplotlib.figure import Figure

from cohortlens.interpret.survival import describe_outcome
from cohortlens.io import input_files, write_table
from cohortlens.plots import evidence, views
from cohortlens.plots.canvas import png_of
from cohortlens.studies.blocks import Picture, Text, bullets, paragraph, table
from cohortlens.studies.output_folder import SUMMARY_FORMAT, staged, write_summary
from cohortlens.studies.provenance import checksums, versions
from cohortlens.studies.stored.load import FITTED_FILE, FittedStudy
from cohortlens.studies.study import Study

Drawn = tuple[Figure, str] | None
AnyArticle = TypeVar("AnyArticle", bound="Article")

SIMULATED = "These data are simulated, with planted groups. They come from no patient."
SENTENCE_BREAK = re.compile(r"(?<=\.) (?=[A-Z0-9])")
PRINT_DPI, SCREEN_DPI = 130, 90
MOST_AGREEMENT_COLUMNS = 14


def figure(draw: Callable[[AnyArticle], Drawn]) -> Callable[[AnyArticle], Picture | None]:
    """Make a method's figure and caption a picture that is drawn once and saved under its name."""

    @wraps(draw)
    def picture(article: AnyArticle) -> Picture | None:
        if draw.__name__ not in article.pictures:
            article.pictures[draw.__name__] = _picture(draw(article), article.study)
        return article.pictures[draw.__name__]

    picture.is_figure = True  # type: ignore[attr-defined]
    return picture


def said(result: Any, sentences: int | None = None, **options: Any) -> str | None:
    """A result's own words, or their first sentences and any word on a random draw."""
    if result is None:
        return None
    parts = SENTENCE_BREAK.split(result.describe(**options))
    first = parts[:sentences]
    return " ".join(part for part in parts if part in first or "drawn at random" in part)


def tables_of(**results: Any) -> dict[str, pd.DataFrame]:
    """The table of each step that was taken."""
    return {name: result.table for name, result in results.items() if result is not None}


class Article(ABC):
    """A study told in text and figures. A method that does not apply returns None."""

    main_figure: ClassVar[str]

    def __init__(self, study: Study) -> None:
        self.study = study
        self.pictures: dict[str, Picture | None] = {}

    @abstractmethod
    def headline(self) -> list[str]:
        """The result in two or three short sentences."""

    @abstractmethod
    def _results(self) -> dict[str, Any]: ...

    @abstractmethod
    def _tables(self) -> dict[str, pd.DataFrame]: ...

    @abstractmethod
    def _fitted(self) -> FittedStudy: ...

    @property
    def _cluster_names(self) -> dict[str, str] | None:
        return None

    def notice(self) -> Text | None:
        return paragraph(SIMULATED, kind="notice") if self.study.parameters.simulated else None

    @figure
    def distance_histogram(self) -> Drawn:
        return views.distance_histogram(self.study.views), (
            "The distances between all pairs. The line is the cut-off of the adjacency graph."
        )

    @figure
    def tsne_map(self) -> Drawn:
        return self._view(views.tsne_map), (
            "A t-SNE map. Neighbours on the map are alike, but the size of a gap means nothing. "
            "Identical samples are one symbol, drawn larger."
        )

    @figure
    def mds_map(self) -> Drawn:
        return self._view(views.mds_map), (
            "Classical multidimensional scaling. It keeps large distances as well as two axes can, "
            "so many clusters will overlap."
        )

    @figure
    def dendrogram(self) -> Drawn:
        return self._view(views.dendrogram), (
            "Ward's tree, built without the clusters. Where a branch has one colour, the two "
            "methods agree."
        )

    @figure
    def adjacency_graph(self) -> Drawn:
        return self._view(views.adjacency_graph), (
            "The adjacency graph. A line joins two samples that are closer than the cut-off."
        )

    @figure
    def silhouettes(self) -> Drawn:
        if self.study.grouping.k < 2:
            return None
        return views.silhouette_plot(self.study.grouping), (
            "How well each sample fits its cluster. Near 1 it fits well, and below 0 it is nearer "
            "to another cluster."
        )

    @figure
    def null_test(self) -> Drawn:
        structure = self.study.structure
        if structure is None or structure.untested:
            return None
        return evidence.null_plot(structure), (
            "This cohort beside simulated cohorts that are like it but have no groups. "
            + structure.describe()
        )

    @figure
    def stability(self) -> Drawn:
        stability = self.study.stability
        if stability is None or stability.untested:
            return None
        return evidence.stability_plot(stability), (
            "How much of each cluster returns when part of the cohort is left out. "
            + stability.describe()
        )

    @figure
    def survival(self) -> Drawn:
        survival = self.study.survival
        if survival is None or survival.untested:
            return None
        return evidence.survival_plot(survival, self._cluster_names), (
            f"Kaplan–Meier curves by cluster. {describe_outcome(self.study.annotations)} "
            + survival.describe(self._cluster_names)
        )

    def agreement(self) -> Text | None:
        """The clusters against the known groups, which had no part in finding them."""
        study = self.study
        if study.agreement is None or study.groups is None:
            return None
        text = paragraph(
            f"The clusters were compared with '{study.groups.name}'.",
            study.agreement.describe(),
            said(study.group_test),
        )
        counts = study.agreement.table
        if counts.shape[1] > MOST_AGREEMENT_COLUMNS:
            return text
        return text + table(counts.rename_axis("cluster \\ group"))

    def confounders(self) -> Text | None:
        study = self.study
        if study.associations is None:
            return None
        no_survival = describe_outcome(study.annotations) if study.survival is None else None
        verdict = paragraph(study.associations.describe())
        return (
            verdict
            + table(study.associations.table, "associations.tsv")
            + paragraph(
                "The effect runs from 0 (no link) to 1, and q is p corrected for testing many.",
                no_survival,
                kind="caption",
            )
        )

    def method_notes(self) -> Text:
        return bullets([*self.study.grouping.notes, *self.study.views.notes])

    def provenance(self) -> Text:
        settings = self.study.parameters.settings()
        if not self.study.parameters.simulated and self.study.public is None:
            del settings["dataset"]  # its default, "example", would mislead beside a real file
        given = {name: json.dumps(value, ensure_ascii=False) for name, value in settings.items()}
        sums = self.study.inputs | self._downloads()
        return (
            bullets(f"{name}: {value}" for name, value in given.items() if value != "null")
            + table(pd.Series(sums, name="SHA-256").rename_axis("input").to_frame(), "summary.json")
            + paragraph(", ".join(f"{name} {number}" for name, number in versions().items()) + ".")
        )

    def summary(self) -> dict[str, Any]:
        study = self.study
        names = "\n".join(sorted(map(str, study.grouping.labels.index)))
        structure, survival = study.structure, study.survival
        results = {
            "samples": len(study.grouping.labels),
            "k": study.grouping.k,
            "cluster_sizes": study.grouping.table()["size"].to_dict(),
            "mean_silhouette": study.grouping.silhouette.mean(),
            "group": None if study.groups is None else study.groups.name,
            "adjusted_rand": study.agreement and study.agreement.adjusted_rand,
            "group_p": study.group_test and study.group_test.p_value,
            "group_effect_size": study.group_test and study.group_test.effect_size,
            "structure_p": structure and structure.p_value,
            "survival_p": survival and survival.p_value,
        } | self._results()
        return {
            "format": SUMMARY_FORMAT,
            "study": study.parameters.study,
            "simulated": study.parameters.simulated,
            "headline": self.headline(),
            "structure_supported": structure and bool(structure.supported),
            "results": json.loads(pd.Series(results, dtype=object).to_json(double_precision=15)),
            "parameters": study.parameters.model_dump(),
            "inputs": study.inputs,
            "downloads": self._downloads(),
            "download_dates": study.public.downloaded if study.public else {},
            "samples_sha256": hashlib.sha256(names.encode()).hexdigest(),
            "versions": versions(),
            "main_figure": f"figures/{self.main_figure}.png",
        }

    def save(self) -> Text:
        """Write tables, figures, the fitted study and the summary to `output_dir`, or nothing."""
        study = self.study
        for name in dir(type(self)):
            if hasattr(getattr(type(self), name), "is_figure"):
                getattr(self, name)()
        tables = self._tables() | tables_of(
            stability=study.stability, associations=study.associations, survival=study.survival
        )
        with staged(Path(study.parameters.output_dir), map(Path, study.inputs)) as folder:
            for name, frame in tables.items():
                write_table(frame, folder / f"{name}.tsv", index=any(frame.index.names))
            (folder / "figures").mkdir(exist_ok=True)
            for name, picture in self.pictures.items():
                if picture:
                    (folder / "figures" / f"{name}.png").write_bytes(picture.png)
            self._fitted().save(folder / FITTED_FILE)
            write_summary(folder, self.summary())
        written = ", ".join(f"{name}.tsv" for name in tables)
        return paragraph(f"In the output folder: {written}, figures/, {FITTED_FILE}, summary.json.")

    def _view(self, plot: Callable[..., Figure]) -> Figure:
        return plot(self.study.views, self.study.grouping.labels, self._cluster_names)

    def _verdict(self) -> list[str]:
        """The headline's last lines: agreement with known groups, chance, and any confounder."""
        study, lines = self.study, []
        if study.agreement and study.groups is not None:
            lines.append(
                f"Agreement with '{study.groups.name}' (adjusted Rand index): "
                f"{study.agreement.adjusted_rand:.2f}."
            )
        if study.structure:
            answer = "yes" if study.structure.supported else "no"
            answer = "could not be tested" if study.structure.untested else answer
            lines.append(f"More clustered than chance: {answer}.")
        if study.associations and study.associations.warning:
            lines.append(study.associations.warning)
        return lines

    def _downloads(self) -> dict[str, str]:
        by_role = self.study.public.files if self.study.public else {}
        files = [file for paths in by_role.values() for file in input_files(paths)]
        return {Path(path).name: digest for path, digest in checksums(files).items()}


def _picture(drawn: Drawn, study: Study) -> Picture | None:
    if drawn is None:
        return None
    canvas, caption = drawn
    if study.parameters.simulated:
        canvas.suptitle("Simulated data", x=0.01, ha="left", fontsize=9, color="#a6334f")
    return Picture(png_of(canvas, PRINT_DPI), round(canvas.get_figwidth() * SCREEN_DPI), caption)
