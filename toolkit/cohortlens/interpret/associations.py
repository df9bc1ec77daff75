"""Do the clusters follow something else that is known about the samples?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from cohortlens.interpret.cells import filled, name_words, numbers, paired
from cohortlens.interpret.false_discovery import q_values
from cohortlens.label_order import IN_NO_GROUP, in_natural_order
from cohortlens.wording import (
    SIGNIFICANCE,
    cluster_name,
    counted,
    in_words,
    paragraph,
    probability,
)

FEWEST_SAMPLES = 4
MOST_CATEGORIES = 200
LONGEST_CATEGORY = 80
NUMERIC_SHARE = 0.8
RANDOM_TABLES = 1999
MOST_RANDOM_CELLS = 1_000_000
# How far a group's mix of sources may overlap that of the rest and still count as its own.
LARGEST_OVERLAP = 0.1

IDENTIFIER_WORDS = {"id", "identifier", "barcode", "uuid", "mrn", "accession", "patient", "case"}
TECHNICAL_WORDS = {
    "batch", "center", "centre", "cohort", "depth", "flowcell", "lab", "laboratory", "lane",
    "library", "plate", "platform", "protocol", "rin", "run", "source",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Associations:
    """One row for each column of the sample table, and no cell of that table.

    `effect` runs from 0 (no link) to 1 and is corrected for chance: Cramér's V for categories,
    and η of the ranks for numbers. `note` says why a column was not tested, or what was left out.
    """

    table: pd.DataFrame
    set_aside: int

    @property
    def warning(self) -> str:
        """A sentence if the clusters follow a column about handling, such as a batch."""
        linked = self.table.loc[self.table["q"] <= SIGNIFICANCE, "column"]
        technical = [name for name in linked if is_technical(name)]
        if not technical:
            return ""
        return (
            f"Take care: the clusters follow {in_words(technical)}, so they may reflect how the "
            "samples were processed, and not their biology."
        )

    def describe(self) -> str:
        tested = self.table.dropna(subset="p")
        skipped = self.table[self.table["p"].isna()]
        return paragraph(
            _findings(tested),
            self.warning,
            *(
                f"Not tested ({note}): {in_words(list(rows['column']))}."
                for note, rows in skipped.groupby("note", sort=False)
            ),
            f"This leaves out {counted(self.set_aside, 'sample')} in no cluster."
            if self.set_aside and len(tested)
            else "",
        )


def is_technical(column: object) -> bool:
    """Whether a column's name says that it is about how samples were handled."""
    return bool(TECHNICAL_WORDS.intersection(name_words(column)))


def associations(labels: pd.Series, table: pd.DataFrame, seed: int = 0) -> Associations:
    """Test the clusters against every column of `table`, with false-discovery control.

    Numbers get the Kruskal–Wallis test and categories χ², by Monte Carlo where cells are thin.
    """
    clusters = _in_groups(labels)
    rng = np.random.default_rng(seed)
    rows = [
        {"column": str(name), "test": "", "note": ""}
        | _test_column(name, *paired(clusters, filled(cells)), rng)
        for name, cells in table.items()
    ]
    result = pd.DataFrame(rows, columns=["column", "test", "samples", "effect", "p", "q", "note"])
    result = result.astype({"effect": float, "p": float})
    result["q"] = q_values(result["p"])
    result = result.sort_values(["effect", "p"], ascending=[False, True], ignore_index=True)
    return Associations(result, len(labels) - len(clusters))


def confounded(group: pd.Series, source: pd.Series) -> str | None:
    """A warning where a group comes from sources that give almost nothing else; otherwise None."""
    group, source = paired(_in_groups(group), filled(source))
    if group.nunique() < 2 or not 2 <= source.nunique() <= len(source) / 2:
        return None
    inside = pd.crosstab(group, source).loc[in_natural_order(group)]
    outside = inside.sum() - inside
    shares = [counts.div(counts.sum(axis=1), axis=0) for counts in (inside, outside)]
    overlap = np.minimum(*shares).sum(axis=1)
    alone = inside.index[(overlap <= LARGEST_OVERLAP) & (inside.sum(axis=1) > 1)]
    if alone.empty:
        return None
    return (
        f"Group and source coincide for {in_words([cluster_name(label) for label in alone])}, "
        "whose sources gave few or no samples of any other group. A difference of biology and a "
        "difference of laboratory cannot be told apart in these data."
    )


@dataclass(frozen=True, eq=False)
class Enrichment:
    """The diseases found in each cluster, most enriched first, and the overall link.

    `share` is of the cluster, and `p` is Fisher's one-sided test against all other cases.
    """

    table: pd.DataFrame
    effect_size: float = np.nan
    p_value: float = np.nan
    untested: str = ""

    def describe(self) -> str:
        if self.untested:
            return f"The link between clusters and diseases could not be tested: {self.untested}."
        link = f"Cramér's V {self.effect_size:.2f} of at most 1, {probability(self.p_value)}"
        enriched = self.table[self.table["q"] <= SIGNIFICANCE]
        verdict = (
            f"The clusters are linked to the diseases ({link})."
            if self.p_value <= SIGNIFICANCE
            else f"The clusters as a whole show no link to the diseases ({link})."
        )
        if enriched.empty:
            return f"{verdict} No single cluster has a clear excess of one disease."
        leading = [
            f"{row.disease} is {row.share:.0%} of {cluster_name(row.cluster)} "
            f"({row.cohort_share:.0%} of all cases)"
            for row in enriched.drop_duplicates("cluster").head(3).itertuples()
        ]
        return (
            f"{verdict} A disease is in excess in {enriched['cluster'].nunique()} of "
            f"{self.table['cluster'].nunique()} groups. Most clearly, {in_words(leading)}."
        )


def enrichment(labels: pd.Series, disease: pd.Series, seed: int = 0) -> Enrichment:
    """Find the diseases that each cluster holds more of than the cohort does."""
    clusters, disease = paired(_in_groups(labels), filled(disease))
    obstacle = _obstacle(clusters, disease) or _not_categories(disease)
    if obstacle:
        columns = ["cluster", "disease", "cases", "expected", "share", "cohort_share", "p", "q"]
        return Enrichment(pd.DataFrame(columns=columns), untested=obstacle)
    counts = pd.crosstab(clusters.rename("cluster"), disease.rename("disease"))
    table = counts.stack().rename("cases").reset_index()
    in_cluster = table.groupby("cluster")["cases"].transform("sum")
    with_disease = table.groupby("disease")["cases"].transform("sum")
    table["expected"] = in_cluster * with_disease / len(clusters)
    table["share"] = table["cases"] / in_cluster
    table["cohort_share"] = with_disease / len(clusters)
    table["p"] = stats.hypergeom.sf(table["cases"] - 1, len(clusters), with_disease, in_cluster)
    table["q"] = q_values(table["p"])
    table = table[table["cases"] > 0].sort_values(["p", "share"], ascending=[True, False])
    overall = _chi_square(counts.to_numpy(), np.random.default_rng(seed))
    return Enrichment(table.reset_index(drop=True), overall["effect"], overall["p"])


def _in_groups(labels: pd.Series) -> pd.Series:
    known = filled(labels)
    return known[~known.isin(IN_NO_GROUP)]


def _test_column(
    name: object, clusters: pd.Series, cells: pd.Series, rng: np.random.Generator
) -> dict[str, Any]:
    obstacle = _obstacle(clusters, cells)
    if obstacle:
        return {"samples": len(cells), "note": obstacle}
    values = numbers(cells)
    numeric = len(values) >= NUMERIC_SHARE * len(cells) and values.nunique() > 2
    if numeric and not IDENTIFIER_WORDS.intersection(name_words(name)[-1:]):
        unread = len(cells) - len(values)
        note = f"{counted(unread, 'cell')} without a number left out" if unread else ""
        return {"samples": len(values), "note": note} | _kruskal(*paired(clusters, values))
    obstacle = _not_categories(cells)
    if obstacle:
        return {"samples": len(cells), "note": obstacle}
    counts = stats.contingency.crosstab(pd.factorize(clusters)[0], pd.factorize(cells)[0]).count
    return {"samples": len(cells)} | _chi_square(counts, rng)


def _obstacle(clusters: pd.Series, cells: pd.Series) -> str:
    if len(cells) < FEWEST_SAMPLES:
        return "too few samples have a value"
    if not 1 < clusters.nunique() < len(clusters):
        return "there are no two clusters to compare"
    return "every sample has the same value" if cells.nunique() == 1 else ""


def _not_categories(cells: pd.Series) -> str:
    distinct = cells.unique()
    too_many = len(distinct) > min(len(cells) / 2, MOST_CATEGORIES)
    too_long = np.mean([len(cell) for cell in distinct]) > LONGEST_CATEGORY
    return "the values look like identifiers or free text" if too_many or too_long else ""


def _kruskal(clusters: pd.Series, values: pd.Series) -> dict[str, Any]:
    groups = [group.to_numpy() for _, group in values.groupby(clusters)]
    if not 1 < len(groups) < len(values):
        return {"note": "there are no two clusters to compare"}
    statistic, p = stats.kruskal(*groups)
    explained = (statistic - len(groups) + 1) / (len(values) - len(groups))
    return {"test": "Kruskal–Wallis", "effect": np.sqrt(np.clip(explained, 0, 1)), "p": p}


def _chi_square(counts: NDArray[np.int64], rng: np.random.Generator) -> dict[str, Any]:
    """Pearson's test, with Bergsma's correction of Cramér's V for the size of the table."""
    statistic, p, freedom, expected = stats.chi2_contingency(counts, correction=False)
    test = "χ²"
    if expected.min() < 5:
        draws = int(np.clip(MOST_RANDOM_CELLS // counts.size, 199, RANDOM_TABLES))
        tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=rng)
        null = np.array(
            [
                ((batch - expected) ** 2 / expected).sum(axis=(1, 2))
                for batch in (tables.rvs(20) for _ in range(-(-draws // 20)))
            ]
        )
        test, p = "χ², Monte Carlo", (1 + (null >= statistic - 1e-9).sum()) / (1 + null.size)
    n, shorter = counts.sum(), min(counts.shape) - 1
    excess = statistic / n - freedom / (n - 1)
    effect = np.sqrt(np.clip(excess / (shorter - shorter**2 / (n - 1)), 0, 1))
    return {"test": test, "effect": float(effect), "p": float(p)}


def _findings(tested: pd.DataFrame) -> str:
    if tested.empty:
        return "No column of the sample table could be tested against the clusters."
    linked = tested[tested["q"] <= SIGNIFICANCE]
    if linked.empty:
        return f"The clusters follow no column of the sample table ({len(tested)} tested)."
    strengths = [f"{row.column} ({row.effect:.2f})" for row in linked.itertuples()]
    return (
        f"The clusters follow {len(linked)} of the {counted(len(tested), 'column')} tested, with "
        f"a strength from 0 to 1: {in_words(strengths, 6)}."
    )
