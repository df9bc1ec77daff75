from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from cohortlens.interpret.cooccurrence import cooccurrence
from cohortlens.interpret.stability import Stability
from cohortlens.interpret.structure import Structure
from cohortlens.interpret.survival import survival_by_cluster
from cohortlens.plots.evidence import cooccurrence_plot, null_plot, stability_plot, survival_plot


def drawn_text(figure):
    figure.savefig(BytesIO(), dpi=40)
    return " | ".join(text.get_text() for text in figure.findobj(Text))


def survival_of(labels):
    time = np.random.default_rng(0).exponential(size=len(labels))
    return survival_by_cluster(pd.DataFrame({"time": time, "event": True}), pd.Series(labels))


@pytest.mark.parametrize(("observed", "verdict"), [(2, "? Supported"), (0.5, "? Not supported")])
def test_the_null_plot_gives_the_verdict(observed, verdict):
    figure = null_plot(Structure("Gap", observed, np.linspace(0, 1, 39)))
    assert verdict in drawn_text(figure)
    assert figure.axes[0].lines[0].get_xdata()[0] == observed


def test_the_stability_plot_has_a_bar_for_each_cluster():
    table = pd.DataFrame({"cluster": ["1", "2", "$x^$"], "stability": [0.9, 0.4, np.nan]})
    figure = stability_plot(Stability(table))
    assert [bar.get_height() for bar in figure.axes[0].patches][:2] == [0.9, 0.4]
    assert "too small" in drawn_text(figure)


def test_the_survival_legend_keeps_labels_as_text():
    text = drawn_text(survival_plot(survival_of(["_child", "$x^$"] * 10), {"_child": "+8"}))
    assert "_child: +8 (n = 10)" in text
    assert r"\$x^\$ (n = 10)" in text


def test_of_many_curves_only_some_are_named():
    assert "4 more" in drawn_text(survival_plot(survival_of(list(range(1, 13)) * 6)))


def test_the_pair_plot_shows_both_directions():
    result = cooccurrence(pd.Series([("+8", "+21"), ("−5", "−7")] * 30))
    together, apart = (axes.get_yticklabels() for axes in cooccurrence_plot(result).axes)
    assert {label.get_text() for label in together} == {"+21 with +8", "−5 with −7"}
    assert len(apart) == 4


def test_what_could_not_be_tested_is_drawn_as_that():
    for figure in (
        null_plot(Structure(untested="too few")),
        stability_plot(Stability(pd.DataFrame(), untested="too few")),
        survival_plot(survival_of(["1", "2"])),
        cooccurrence_plot(cooccurrence(pd.Series([()]))),
    ):
        assert "could not be tested" in drawn_text(figure)
