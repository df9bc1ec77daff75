"""How well do the clusters predict outcome, beside other ways of grouping the same patients?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from cohortlens.finding import Chart, Finding
from cohortlens.interpret.cells import filled
from cohortlens.interpret.survival.follow_up import by_patient, expected_events
from cohortlens.interpret.survival.outcome import OVERALL
from cohortlens.wording import counted, in_words

FOLDS, REPEATS = 5, 10
FEWEST_EVENTS = 4 * FOLDS
# Every group starts with this many events, all expected, so a tiny one is near the average.
PRIOR_EVENTS = 2


def compare_concordance(
    outcome: pd.DataFrame,
    labellings: Mapping[str, pd.Series],
    patients: pd.Series | None = None,
    seed: int = 0,
) -> Finding:
    """Harrell's concordance of each labelling on held-out patients, and its gap to the first.

    outcome: `time` and `event` by sample, as `find_outcome` gives them.
    labellings: labels by sample, under their titles. The first says which samples take part. In
        the others, a missing label is one more group, so that all are judged on the same patients.
    patients: each sample's patient, who then counts once.
    seed: for the folds.

    A group's risk is learnt from the other folds, so having more groups is no advantage.
    """
    given = {title: filled(labels) for title, labels in labellings.items() if len(filled(labels))}
    samples = next(iter(given.values()), pd.Series()).index
    cases = by_patient(
        outcome[["time", "event"]].dropna().astype(float), samples, patients
    ).dropna()
    events = int(cases["event"].sum())
    if events < FEWEST_EVENTS:
        untested = f"it takes {FEWEST_EVENTS} events, and there are {events}"
        return Finding(headline=f"Concordance was not measured: {untested}.", untested=untested)
    labels = pd.DataFrame({title: own.reindex(samples).fillna("") for title, own in given.items()})
    labels = by_patient(labels, samples, patients).loc[cases.index]
    table = _summary(_cross_validate(cases, labels, seed))
    table.insert(0, "groups", labels.nunique())

    first, *others = table.index
    endpoint = outcome.attrs.get("endpoint", OVERALL)
    rivals = [f"{table.loc[title, 'concordance']:.2f} for {title}" for title in others]
    headline = (
        f"In held-out patients, the concordance with {endpoint} is "
        f"{table.loc[first, 'concordance']:.2f} for {first}"
        f"{f', against {in_words(rivals)}' if rivals else ''} (0.5 is chance)."
    )
    gaps = table.loc[others]
    ahead, behind = gaps["difference_lower"] > 0, gaps["difference_upper"] < 0
    verdicts = {"better than": behind, "worse than": ahead, "about as good as": ~ahead & ~behind}
    said = [
        f"{how} {in_words(list(gaps.index[own]))}" for how, own in verdicts.items() if own.any()
    ]
    lacking = [f"{count:,} in {title}" for title, count in labels.eq("").sum().items() if count]
    details = [
        "Concordance is the share of pairs of patients whose order of events the groups foresee; "
        f"a pair in one group counts half. It is the mean of {REPEATS} rounds of {FOLDS}-fold "
        f"cross-validation on {counted(len(cases), 'patient')}."
    ]
    if lacking:
        details.append(f"Patients with no label count as one group: {in_words(lacking)}.")
    caption = "Concordance on held-out patients, with 95% intervals. Higher is better."
    return Finding(
        headline=f"{headline} That is {', and '.join(said)}." if said else headline,
        details=tuple(details),
        table=table,
        figure=Chart("survival:concordance_plot", caption, table) if len(table) > 1 else None,
    )


def concordance(
    time: NDArray[np.float64], event: NDArray[np.bool_], risk: NDArray[np.float64]
) -> float:
    """Harrell's C. Risks take few values here, so pairs are counted by value and never listed."""
    # Someone censored at the time of an event has outlived it.
    leaving = 2 * stats.rankdata(time, "dense") + ~event
    right = pairs = 0.0
    for level in np.unique(risk):
        own = np.sort(leaving[risk == level])
        outliving = len(own) - np.searchsorted(own, leaving[event], "right")
        right += outliving @ (np.sign(risk[event] - level) + 1) / 2
        pairs += outliving.sum()
    return right / pairs if pairs else np.nan


def _cross_validate(cases: pd.DataFrame, labels: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Folds × labellings. Every fold gets its share of the events."""
    time, event = cases["time"].to_numpy(), cases["event"].to_numpy(bool)
    groups = [pd.factorize(own)[0] for _, own in labels.items()]
    rng = np.random.default_rng(seed)
    scores: list[list[float]] = []
    for _ in range(REPEATS):
        fold = np.argsort(np.lexsort((rng.random(len(time)), event))) % FOLDS
        for held in fold == np.arange(FOLDS)[:, None]:
            seen = event[~held], expected_events(time[~held], event[~held])
            scores.append([])
            for group in groups:
                real, expected = (np.bincount(group[~held], each, group.max() + 1) for each in seen)
                risk = (real + PRIOR_EVENTS) / (expected + PRIOR_EVENTS)
                scores[-1].append(concordance(time[held], event[held], risk[group[held]]))
    return pd.DataFrame(scores, columns=labels.columns).fillna(0.5)


def _summary(scores: pd.DataFrame) -> pd.DataFrame:
    def interval(folds: pd.DataFrame) -> list[pd.Series]:
        # Folds overlap, so repeating them adds little certainty (Nadeau and Bengio 2003).
        error = folds.std() * np.sqrt(1 / len(folds) + 1 / (FOLDS - 1))
        reach = stats.t.ppf(0.975, len(folds) - 1) * error
        return [folds.mean(), folds.mean() - reach, folds.mean() + reach]

    gaps = scores.iloc[:, 1:].sub(scores.iloc[:, 0], axis=0)
    columns = [
        "concordance",
        "lower",
        "upper",
        "difference",
        "difference_lower",
        "difference_upper",
    ]
    table = pd.concat([*interval(scores), *interval(gaps)], axis=1, keys=columns)
    return table.rename_axis("labelling")
