"""What ``SymbolicClassifier`` promises, under each strategy."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import graftwood
from graftwood import Formula, InputError, SymbolicClassifier

IRIS = load_iris(as_frame=True)
X, Y = IRIS.data, pd.Series(IRIS.target_names[IRIS.target], name="species")
STRATEGIES = ["softmax", "threshold", "one_vs_all"]


def classifier(**parameters):
    return SymbolicClassifier(**{"max_evaluations": 8000, "random_state": 0} | parameters)


def uniform(rows, columns=3, seed=0):
    return np.random.default_rng(seed).uniform(1, 3, (rows, columns))


@pytest.fixture(scope="module", params=STRATEGIES)
def model(request):
    return classifier(strategy=request.param).fit(X, Y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_scikit_learns_checks(strategy):
    reason = "As in a random forest, weighted rows lead the search elsewhere than repeated ones."
    check_estimator(
        classifier(strategy=strategy, max_evaluations=15_000 if strategy == "threshold" else 3000),
        expected_failed_checks={"check_sample_weight_equivalence_on_dense_data": reason},
    )


def test_the_three_kinds_of_output_agree(model):
    chances = model.predict_proba(X)
    assert model.score(X, Y) > 0.9
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    for outputs in (chances, model.decision_function(X)):
        np.testing.assert_array_equal(model.classes_[outputs.argmax(axis=1)], model.predict(X))


def test_the_printed_rule_gives_the_predictions(model):
    *lines, last = str(model).splitlines()
    texts = [line.partition(" = ")[2] for line in lines]
    scores = np.array([Formula.parse(text, X.columns).evaluate(X) for text in texts])
    assert texts == list(map(str, model.formulas_))
    if model.strategy == "threshold":
        cases = last.removeprefix("species is ").removesuffix(".").split(", else ")
        labels, cuts = [c.split()[0] for c in cases], [float(c.split()[-1]) for c in cases[:-1]]
        by_hand = np.array(labels)[np.searchsorted(cuts, scores[0], side="right")]
    else:
        by_hand = model.classes_[scores.argmax(axis=0)]
    np.testing.assert_array_equal(by_hand, model.predict(X))


def test_the_front_improves_with_size_and_holds_its_losses(model):
    front = model.front_
    assert (np.diff(front["size"]) > 0).all()
    assert (np.diff(front["loss"]) < 0).all()
    (chosen,) = front[front["chosen"]].itertuples()
    assert chosen.formulas == model.formulas_
    assert chosen.size == sum(formula.size for formula in model.formulas_)
    if model.loss_ == "log_loss":
        assert chosen.loss == pytest.approx(log_loss(Y, model.predict_proba(X)))
    else:
        errors = [np.mean(model.predict(X, size) != Y) for size in front["size"]]
        assert errors == pytest.approx(front["loss"].tolist())


def test_it_is_saved_and_pickled_whole(model, tmp_path):
    model.save(tmp_path / "model.json")
    for other in (graftwood.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert (str(other), other.strategy) == (str(model), model.strategy)
        np.testing.assert_array_equal(other.predict_proba(X), model.predict_proba(X))
        np.testing.assert_array_equal(other.predict(X), model.predict(X))


def test_one_seed_gives_one_result_for_any_n_jobs(model):
    assert classifier(strategy=model.strategy, n_jobs=2).fit(X, Y).formulas_ == model.formulas_


def test_rows_far_outside_still_get_probabilities(model):
    far = pd.DataFrame([[-1e300] * 4, [0.0] * 4, [1e300, -1e300] * 2], columns=X.columns)
    np.testing.assert_allclose(model.predict_proba(far).sum(axis=1), 1)


def test_an_exact_rule_is_found():
    table, new = uniform(400, 4), uniform(4000, 4, seed=1)
    y, truth = (rows[:, 0] * rows[:, 1] > rows[:, 2] * rows[:, 3] for rows in (table, new))
    assert classifier().fit(table, y).score(new, truth) > 0.98


def test_probabilities_are_the_true_ones():
    table, new = uniform(4000), uniform(1000, seed=1)
    known, truth = (1 / (1 + np.exp(4 - rows[:, 0] * rows[:, 1])) for rows in (table, new))
    model = classifier().fit(table, np.random.default_rng(2).random(4000) < known)
    assert np.abs(model.predict_proba(new)[:, 1] - truth).mean() < 0.03


@pytest.mark.parametrize("columns", [3, 500])
def test_noise_gives_the_classes_shares(columns):
    y = np.random.default_rng(5).random(300) < 0.2
    chances = classifier().fit(uniform(300, columns), y).predict_proba(uniform(300, columns, 1))
    assert np.abs(chances[:, 1] - y.mean()).mean() < 0.05


def test_weights_move_the_answer_to_the_rare_class(tmp_path):
    table = np.ones((100, 1))
    y = np.arange(100) < 10
    assert not classifier().fit(table, y).predict(table).any()
    assert classifier().fit(table, y, np.where(y, 20, 1)).predict(table).all()
    balanced = classifier(class_weight="balanced").fit(table, y)
    np.testing.assert_allclose(balanced.predict_proba(table), 0.5, atol=0.02)
    classifier(class_weight={True: 20}).fit(table, y).save(tmp_path / "model.json")
    loaded = graftwood.load(tmp_path / "model.json")
    assert (loaded.predict(table).all(), loaded.class_weight) == (True, {True: 20})


def test_a_rare_class_is_not_sampled_away():
    table = uniform(60_000)
    y = np.where(table[:, 0] > 2.999, "rare", np.where(table[:, 1] > 2, "high", "low"))
    predicted = classifier(class_weight="balanced").fit(table, y).predict(table)
    assert (predicted[y == "rare"] == "rare").all()


def test_a_blank_counts_as_the_median_and_the_rule_says_so():
    table = uniform(201)
    y = table[:, 0] > 2.3
    table[:20, 0] = np.nan
    before, model = table.copy(), classifier().fit(table, y)
    median = np.nanmedian(table[:, 0])
    np.testing.assert_array_equal(table, before)
    assert f"For a blank, take x0 = {median}" in str(model)
    np.testing.assert_array_equal(*model.predict_proba([[np.nan, 2, 2], [median, 2, 2]]))


@pytest.mark.parametrize(
    "labels", [[False, True], [-1, 7], [2.0, 5.0], ["é", "温"], np.array(["a", "b"], object)]
)
def test_labels_keep_their_type(labels, tmp_path):
    table = uniform(60)
    y = np.asarray(labels)[1 * (table[:, 0] > 2)]
    model = classifier().fit(table, y)
    model.save(tmp_path / "model.json")
    assert model.predict(table).dtype == y.dtype
    assert graftwood.load(tmp_path / "model.json").classes_.tolist() == list(labels)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_one_class_and_a_class_with_one_row(strategy):
    alone = classifier(strategy=strategy).fit(X, ["only"] * 150)
    assert (alone.predict(X[:1]), alone.predict_proba(X[:1])) == (["only"], [[1]])
    model = classifier(strategy=strategy).fit(X[:101], Y[:101])
    assert model.predict_proba(X).shape == (150, 3)
    assert model.score(X[:100], Y[:100]) > 0.95


@pytest.mark.parametrize("max_size", [3, 8, 15])
def test_max_size_is_for_all_formulas_together(max_size):
    assert classifier(max_size=max_size).fit(X, Y).front_["size"].max() <= max_size


def test_given_thresholds_cut_the_sorted_classes():
    model = classifier(strategy="threshold", thresholds=[0.33, 0.66]).fit(X, Y)
    assert "setosa if score < 0.33, else versicolor if score < 0.66, else virginica" in str(model)


def test_learned_thresholds_put_the_classes_in_order():
    y = np.array(["small", "medium", "large"])[np.digitize(uniform(150)[:, 0], [1.5, 2.5])]
    assert classifier(strategy="threshold").fit(uniform(150), y).score(uniform(150), y) == 1


@pytest.mark.parametrize(
    ("parameters", "y", "message"),
    [
        ({}, X.iloc[:, 0], "continuous, since y holds 4.3; fit a regression"),
        ({}, np.arange(150), "150 different values in 150 rows"),
        ({}, np.array(["a", 1] * 75, object), "mixes text and numbers"),
        ({"strategy": "treshold"}, Y, 'did you mean "threshold"'),
        ({"thresholds": [1, 2]}, Y, 'set strategy="threshold" too'),
        ({"strategy": "threshold", "thresholds": [1]}, Y, "give 2 rising numbers"),
        ({"max_size": 2}, Y, "3 classes need a node each"),
    ],
)
def test_refusals(parameters, y, message):
    with pytest.raises(InputError, match=message):
        classifier(**parameters).fit(X, y)


def test_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), classifier(max_evaluations=1000))
    search = GridSearchCV(pipeline, {"symbolicclassifier__max_size": [3, 40]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"symbolicclassifier__max_size": 40}


def test_many_columns_that_each_say_a_little():
    y = np.arange(3200) % 2
    table = np.random.default_rng(0).normal(size=(3200, 80)) + 0.4 * y[:, None]
    assert (
        classifier(max_evaluations=20_000).fit(table[:200], y[:200]).score(table[200:], y[200:])
        > 0.9
    )


@pytest.mark.parametrize("rows", [2, 4, 10])
def test_a_tiny_table_that_parts_cleanly(rows):
    x = np.arange(rows)[:, None]
    assert classifier().fit(x, y := x[:, 0] >= rows / 2).score(x, y) == 1


def test_being_blank_can_name_the_class():
    table, y = uniform(200), np.arange(200) % 2
    table[:, 0] = np.where(y, np.nan, 1)
    assert classifier().fit(table, y).score(table, y) == 1


@pytest.mark.parametrize("zeros", [45, 55])
def test_a_learned_cut_falls_between_tied_values(zeros):
    x, y = np.repeat([[0], [1]], 50, axis=0), np.arange(100) >= zeros
    model = classifier(strategy="threshold").fit(x, y)
    assert model.score(x, y) == 0.95
    assert model.predict_proba(x).max(axis=1).min() > 0.8


def test_learned_cuts_follow_the_weights():
    x = np.random.default_rng(0).normal(size=(1000, 1))
    y = np.random.default_rng(1).logistic(size=1000) > 3 - 1.5 * x[:, 0]
    plain, balanced = (classifier(strategy="threshold", class_weight=w) for w in (None, "balanced"))
    assert plain.fit(x, y).predict(x).mean() < y.mean() < balanced.fit(x, y).predict(x).mean() / 2


@pytest.mark.parametrize("seed", range(6))
def test_learned_cuts_are_finite_on_noise(seed):
    random = np.random.default_rng(seed)
    table, y = random.integers(3, size=(200, 2)), random.integers(4, size=200)
    model = classifier(strategy="threshold", max_evaluations=3000, random_state=seed).fit(table, y)
    assert all(np.isfinite(row.cuts).all() for row in model.model_.front)


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [([False, True], "boolean"), ([2**60, 2**60 + 1], "Int64"), ([0.5, 1.5], "category")],
)
def test_pandas_own_types_keep_their_labels(labels, dtype):
    y = pd.Series(labels * 10, dtype=dtype)
    classes = classifier().fit(uniform(20), y).classes_.tolist()
    assert list(map(repr, classes)) == list(map(repr, labels))


@pytest.mark.parametrize("y", [["a", np.nan, "b"], pd.Series(["a", None, "b"], dtype="string")])
def test_a_blank_label_is_refused(y):
    with pytest.raises(InputError, match="y has blanks"):
        classifier().fit(uniform(3), y)


@pytest.mark.parametrize("weights", ["even", {"setosa": -1}])
def test_a_bad_class_weight_is_named(weights):
    with pytest.raises(InputError, match="class_weight is"):
        classifier(class_weight=weights).fit(X, Y)


def test_cross_validation_in_processes_gives_the_same_scores():
    model = classifier(max_evaluations=1000)
    scores = [cross_val_score(model, X, Y, cv=2, n_jobs=n_jobs).tolist() for n_jobs in (1, 2)]
    assert scores[0] == scores[1]
