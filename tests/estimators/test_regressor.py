"""What ``SymbolicRegressor`` promises, however well it searches."""

import copy
import math
import pickle
import re
import signal

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

import graftwood
from graftwood import Formula, InputError, SymbolicRegressor
from graftwood.formulas.nodes import function_names
from graftwood.primitives.catalogue import PRIMITIVES

NAMES = ["I", "lambda", "mass (kg)", "温度"]
X = pd.DataFrame(np.random.default_rng(0).uniform(-2, 3, (150, 4)).round(1), columns=NAMES)
NOISE = np.random.default_rng(1).normal(0, 0.1, 150)
Y = (X["I"] * X["lambda"] + 2 * np.sin(X["mass (kg)"]) + X["温度"] + NOISE).rename("y (m)")
WEIGHTS = np.random.default_rng(2).uniform(0.1, 3, 150)


def regressor(**parameters):
    return SymbolicRegressor(**{"max_evaluations": 4000, "random_state": 0} | parameters)


def assert_sound(model, weights=None):
    """The front improves with size, and each row's text gives that row's size and loss."""
    front = model.front_
    assert (np.diff(front["size"]) > 0).all()
    assert (np.diff(front["loss"]) < 0).all()
    assert front["formula"][front["chosen"]].tolist() == [model.formula_]
    for size, loss, formula in zip(front["size"], front["loss"], front["formula"], strict=True):
        printed = Formula.parse(str(formula), NAMES)
        assert printed.size == size <= model.max_size
        expected = np.average((printed.evaluate(X) - Y) ** 2, weights=weights)
        assert loss == pytest.approx(expected, rel=1e-9)
    printed = Formula.parse(str(model.formula_), NAMES)
    np.testing.assert_array_equal(model.predict(X), printed.evaluate(X))


@pytest.fixture(scope="module")
def model():
    return regressor().fit(X, Y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    reason = "As in a random forest, weighted rows lead the search elsewhere than repeated ones."
    check_estimator(
        regressor(max_evaluations=100, max_size=15),
        expected_failed_checks={"check_sample_weight_equivalence_on_dense_data": reason},
    )


def test_the_printed_formulas_predict_and_the_front_agree(model):
    assert_sound(model)
    assert model.score(X, Y) > 0.9


def test_sympy_and_the_exported_code_agree_with_predict(model):
    function = sympy.lambdify([sympy.Symbol(name) for name in NAMES], model.formula_.to_sympy())
    np.testing.assert_allclose(function(*X.to_numpy().T), model.predict(X), atol=1e-12)
    exec(model.formula_.to_python(), exported := {})
    np.testing.assert_array_equal(exported["formula"](X.to_numpy()), model.predict(X))


@pytest.mark.parametrize(
    ("functions", "max_size"),
    [(list(PRIMITIVES), 30), (["*", "sin"], 20), (["exp"], 20), ([], 9), (["+", "/"], 1)],
    ids=["all", "no sums", "unary", "none", "one node"],
)
def test_formulas_keep_to_the_functions_and_the_size(functions, max_size):
    model = regressor(functions=functions, max_size=max_size).fit(X, Y)
    assert_sound(model)
    used = {name for formula in model.front_["formula"] for name in function_names(formula.nodes)}
    assert used <= {"add", "sub", "mul", "neg", *functions}


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_is_the_same_model(model, copied):
    assert copied(model).model_ == model.model_
    np.testing.assert_array_equal(copied(model).predict(X), model.predict(X))


def test_a_loaded_model_predicts_the_same_and_repeats_its_fit(tmp_path):
    model = regressor(random_state=np.random.default_rng(0), max_size=np.int64(20)).fit(X, Y)
    model.save(tmp_path / "model.json")
    loaded = graftwood.load(tmp_path / "model.json")
    assert (loaded.model_, loaded.model_.target) == (model.model_, "y (m)")
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
    with pytest.raises(ValueError, match="same order"):
        loaded.predict(X[NAMES[::-1]])
    assert clone(loaded).fit(X, Y).model_.front == model.model_.front


def test_a_clone_is_not_fitted(model, tmp_path):
    fresh = clone(model)
    assert fresh.get_params() == model.get_params()
    assert not hasattr(fresh, "formula_")
    with pytest.raises(NotFittedError):
        fresh.save(tmp_path / "model.json")


@pytest.mark.parametrize("n_jobs", [1, 2, 7])
def test_one_seed_gives_one_result_for_any_number_of_threads(model, n_jobs, monkeypatch):
    monkeypatch.setattr("graftwood.runtime.threads.cpu_count", lambda: 8)
    again = regressor(n_jobs=n_jobs).fit(X, Y)
    assert again.model_.front == model.model_.front
    assert (again.formula_, again.n_evaluations_) == (model.formula_, model.n_evaluations_)


def raise_interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("press", [lambda: signal.raise_signal(signal.SIGINT), raise_interrupt])
def test_ctrl_c_keeps_the_best_so_far(press):
    seen, handler = [], signal.getsignal(signal.SIGINT)

    def watch(progress):
        seen.append(progress)
        press()

    with pytest.warns(UserWarning, match="interrupted"):
        model = regressor(max_evaluations=10**9).fit(X, Y, callback=watch)
    assert (model.stop_reason_, model.n_evaluations_) == ("interrupted", seen[-1].evaluations)
    assert signal.getsignal(signal.SIGINT) is handler
    assert_sound(model)
    assert model.front_["loss"].min() < 1.1 * seen[-1].loss


def test_the_front_holds_weighted_losses():
    assert_sound(regressor().fit(X, Y, sample_weight=WEIGHTS), WEIGHTS)


def test_rows_of_no_weight_change_nothing(model):
    more, junk = pd.concat([X, X * 1e6]), np.r_[Y, np.full(150, 1e9)]
    weighted = regressor().fit(more, junk, sample_weight=np.repeat([1, 0], 150))
    assert weighted.model_.front == model.model_.front


def test_heavy_rows_decide():
    x, is_heavy = np.linspace(1, 3, 100), np.arange(100) % 2 == 0
    y, weights = np.where(is_heavy, 2 * x, -5 * x), np.where(is_heavy, 1e6, 1)
    model = regressor().fit(x[:, None], y, sample_weight=weights)
    np.testing.assert_allclose(model.predict(x[:, None]), 2 * x, rtol=1e-3)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"functions": ["add", "sqr"]}, 'unknown function "sqr"; did you mean "sqrt"?'),
        ({"functions": 3}, "functions is 3"),
        ({"functions": ["if"]}, '"if" needs a bool'),
        ({"loss": "rmse"}, 'did you mean "mse"?'),
        *(({"max_size": bad}, f"max_size is {bad!r}") for bad in (0, 2.5, 10**6, "9", None)),
        *(({"max_time": bad}, f"max_time is {bad!r}") for bad in (0, -1, math.nan, "1")),
        *(({"max_evaluations": bad}, f"max_evaluations is {bad!r}") for bad in (0, 1.5, math.inf)),
        *(({"n_jobs": bad}, f"n_jobs is {bad!r}") for bad in (0, 1.5, "all")),
        *(({"random_state": bad}, f"(random_state) is {bad!r}") for bad in (-1, 0.5, "seed")),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(InputError, match=re.escape(message)):
        regressor(**parameters).fit(X, Y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X[:1], Y[:1]), "only 1 sample"),
        ((X[:0], Y[:0]), "0 sample"),
        ((X, Y.shift()), "NaN"),
        ((X.iloc[:, :2], Y, -WEIGHTS), "sample_weight holds -"),
        ((X.iloc[:, :2], Y, 0 * WEIGHTS), "zero in every row"),
    ],
)
def test_bad_rows_are_refused_and_leave_an_earlier_fit_whole(model, arguments, message):
    earlier = copy.deepcopy(model)
    with pytest.raises(ValueError, match=message):
        earlier.fit(*arguments)
    np.testing.assert_array_equal(earlier.predict(X), model.predict(X))
