"""What ``SymbolicTransformer`` promises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

from graftwood import Formula, InputError, SymbolicTransformer


def transformer(**parameters):
    return SymbolicTransformer(**{"max_evaluations": 10_000, "random_state": 0} | parameters)


def table(seed, rows=300):
    cells = np.random.default_rng(seed).uniform(1, 3, (rows, 4))
    return pd.DataFrame(cells, columns=["a", "b", "mass (kg)", "d"])


def law(X):
    return 3 * X["a"] * X["b"] + 4 / X["mass (kg)"] + X["d"] ** 2


X, NEW = table(0), table(1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    reason = "As in a random forest, weighted rows lead the search elsewhere than repeated ones."
    check_estimator(
        transformer(max_evaluations=100, n_components=3),
        expected_failed_checks={"check_sample_weight_equivalence_on_dense_data": reason},
    )


@pytest.mark.parametrize("count", [1, 2, 10, 30])
def test_a_line_on_the_features_gives_the_law_and_none_is_spare(count):
    model = make_pipeline(transformer(n_components=count), LinearRegression()).fit(X, law(X))
    assert model.score(NEW, law(NEW)) > 0.999
    assert np.linalg.matrix_rank(scale(model[0].transform(X)), tol=1e-4) == count


def test_features_for_classes():
    y, truth = (np.where(law(rows) > 18, "high", "low") for rows in (X, NEW))
    model = make_pipeline(transformer(n_components=3), StandardScaler(), LogisticRegression(C=100))
    assert model.fit(X, y).score(NEW, truth) > 0.95


def test_the_names_are_the_formulas():
    model = transformer(n_components=4).set_output(transform="pandas").fit(X, law(X))
    features = model.transform(NEW[::2])
    assert features.index.equals(NEW.index[::2])
    assert list(features) == list(map(str, model.formulas_))
    for name, column in features.items():
        np.testing.assert_array_equal(Formula.parse(name, X.columns).evaluate(NEW[::2]), column)


def test_unnamed_columns_can_be_named_later():
    model = transformer(n_components=1).fit(X.to_numpy(), X["a"] * X["b"])
    assert model.get_feature_names_out(list("pqrs")).tolist() == ["p*q"]


@pytest.mark.parametrize("seed", range(3))
def test_features_are_finite_on_mixes_of_values_that_the_rows_lack(seed):
    low = np.random.default_rng(seed).uniform(1, 3, 200)
    gap = np.random.default_rng(seed + 10).uniform(0.01, 0.3, 200)
    model = transformer().fit(rows := np.c_[low, low + gap], np.log(gap) + np.sqrt(gap) / low)
    box = np.random.default_rng(1).uniform(rows.min(axis=0), rows.max(axis=0), (20_000, 2))
    assert np.isfinite(model.transform(box)).all()


def test_blanks_count_as_the_median():
    wine, y = load_wine(return_X_y=True)
    wine[::7, 6] = np.nan
    model = transformer().fit(wine, y)
    whole = np.where(np.isnan(wine), model.fills_, wine)
    assert abs(np.mean(wine[:, 6] <= model.fills_[6]) - 0.5 * 6 / 7) < 0.02
    np.testing.assert_array_equal(model.transform(wine), model.transform(whole))


def test_one_flag_gives_one_feature():
    flag = np.arange(50)[:, None] % 2
    assert transformer().fit_transform(flag, np.arange(50.0)).shape == (50, 1)


def test_no_feature_is_larger_than_max_size():
    assert max(f.size for f in transformer(max_size=4).fit(X, law(X)).formulas_) <= 4


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_components": 0}, "n_components is 0"),
        ({"task": "classify"}, 'unknown task "classify"'),
        ({"task": "classification"}, "continuous"),
    ],
)
def test_refusals(parameters, message):
    with pytest.raises(InputError, match=message):
        transformer(**parameters).fit(X, law(X))


def test_a_row_outside_a_features_domain_takes_its_value_at_the_edge():
    model = transformer(n_components=1).fit(X[["a"]], np.log(X["a"]))
    features = model.transform(pd.DataFrame({"a": [-1, 10]})).ravel()
    np.testing.assert_allclose(features, np.log([X["a"].min(), 10]))
