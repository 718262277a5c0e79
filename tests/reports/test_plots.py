"""What the plots say, read back from their figures."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from graftwood import InputError, gp
from graftwood.reports.classes import draw_confusion, draw_pairs
from graftwood.reports.histories import draw_sizes
from graftwood.reports.intervals import mean_interval
from graftwood.reports.paths import draw_path
from graftwood.reports.sweeps import draw_sweep

# Matplotlib fails on this if it reads it as mathematics.
NOT_MATHS = r"$\nothing_$"


def texts(axes):
    return [text.get_text() for text in axes.texts]


def test_the_interval_is_students():
    samples = np.random.default_rng(0).normal(size=7)
    expected = stats.ttest_1samp(samples, 0).confidence_interval()
    assert mean_interval(samples)[1:] == pytest.approx(expected)


@pytest.mark.parametrize("samples", [[1.0], [1.0, np.inf]])
def test_some_samples_have_no_interval(samples):
    assert np.isnan(mean_interval(samples)[1:]).all()


def test_the_report_is_scikit_learns():
    actual, predicted = np.random.default_rng(0).integers(3, size=(2, 40))
    expected = np.column_stack(precision_recall_fscore_support(actual, predicted, average=None))
    report = draw_confusion(actual, predicted, [0, 1, 2]).axes[1]
    assert list(map(float, texts(report))) == pytest.approx(expected.ravel(), abs=0.0051)
    assert report.get_xlabel().endswith(f"F1 {expected[:, 2].mean():.2f}")


def test_rows_without_a_class_get_a_column():
    matrix, _ = draw_confusion(np.array(["a", "b"]), np.array(["a", None]), ["a", "b"]).axes
    assert texts(matrix) == ["1", "0", "0", "0", "0", "1"]


def test_only_the_mistakes_are_ringed():
    X = np.array([[1.0, 2.0], [3.0, 4.0]])
    [axes] = draw_pairs(X, np.array([0, 1]), np.array([0, 0]), [0, 1], ["a", "b"]).axes
    assert axes.collections[-1].get_offsets().tolist() == [[3.0, 4.0]]


def test_the_histogram_counts_everyone():
    sizes = np.random.default_rng(0).integers(1, 300, 500)
    assert sum(bar.get_height() for bar in draw_sizes(sizes).axes[0].patches) == 500


def test_a_path_over_the_edge_does_not_cross_the_grid():
    empty = np.zeros((1, 9), np.bool_)
    trace = draw_path(np.array([[0, 8], [0, 0]]), empty, ~empty).axes[0].collections[-1]
    assert [segment[:, 0].tolist() for segment in trace.get_segments()] == [[8, 8.5], [-0.5, 0]]


def test_no_two_nodes_of_a_tree_overlap():
    tree = gp.Toolbox(gp.Multiplexer(), init="grow", init_depth=(3, 5), seed=0).create(1)[0]
    (plot := gp.plots.tree(tree)).png()
    boxes = [text.get_bbox_patch().get_window_extent() for text in plot.axes[0].texts]
    assert len(boxes) == tree.size
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_names_are_never_read_as_mathematics():
    X, labels = pd.DataFrame({NOT_MATHS: [1.0, 2.0]}), [NOT_MATHS, "_other"]
    settings = {"generations": 0, "population_size": 5, "init_depth": 1, "seed": 0}
    classes = gp.evolve(gp.OneVsAll(X, labels, constants=None), **settings)
    curve = gp.evolve(gp.Regression(X, [1, 2], constants=None), **settings)
    for plot in (
        gp.plots.tree(classes),
        gp.plots.confusion(classes, X, labels),
        pairs := gp.plots.pairs(classes, X, labels),
        gp.plots.fit(curve, X, [1, 2], NOT_MATHS),
        gp.plots.compare({NOT_MATHS: [curve], "b": [curve]}),
        draw_sweep("a", [NOT_MATHS], "b", {NOT_MATHS: [[1, 2]], "c": [[1, 2]]}),
    ):
        assert plot.png()
    assert "_other" in [text.get_text() for text in pairs.legends[0].texts]


def test_a_python_programs_curve_is_drawn_row_by_row():
    language = gp.Language({"clip": lambda a: a if a > 0 else 0}, ["x"])
    result = gp.evolve(gp.Fitness(language, lambda _: 0), start=["clip(x)"], population_size=1)
    [axes] = gp.plots.fit(result, [[-1], [2]], [0, 2]).axes
    assert axes.lines[0].get_ydata().tolist() == [0, 2]
    with pytest.raises(InputError, match="a column for each"):
        gp.plots.fit(result, [-1, 2], [0, 2])
    with pytest.raises(InputError, match="named lists of runs"):
        gp.plots.compare({"one": result})


def test_a_run_of_one_generation_has_no_fractions_of_one():
    axes = gp.plots.history(gp.evolve(gp.Parity(2), generations=0)).axes[0]
    assert not (axes.get_xticks() % 1).any()


def test_a_fit_to_several_inputs_shows_predictions_against_targets():
    X, y = [[1, 2], [3, 5]], [3, 9]
    result = gp.evolve(gp.Regression(X, y), start=["x0 + x1"], population_size=1, generations=0)
    assert gp.plots.fit(result, X, y).axes[0].collections[0].get_offsets().tolist() == [
        [3, 3],
        [9, 8],
    ]
    with pytest.raises(InputError, match="one y for each"):
        gp.plots.fit(result, X, [3])
    with pytest.raises(InputError, match="for a run on an Ant or a Maze, not on Regression"):
        gp.plots.path(result)
    with pytest.raises(InputError, match="give what evolve returns"):
        gp.plots.history(result.history)
