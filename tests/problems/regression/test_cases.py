"""Whole fits on inputs that other libraries get wrong. Budgets count work, so results repeat."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

from graftwood import Formula, SymbolicRegressor
from graftwood.errors import InputError


def inputs(rows=200, columns=3, seed=0, low=1, high=3):
    return np.random.default_rng(seed).uniform(low, high, (rows, columns))


def noise(rows=200, seed=1):
    return np.random.default_rng(seed).normal(size=rows)


def fit(X, y, budget=100_000, **parameters):
    return SymbolicRegressor(random_state=0, max_evaluations=budget, **parameters).fit(X, y)


def law(X):
    return X[:, 0] * X[:, 1] + X[:, 2]


X = inputs()


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (law(X), "x0*x1 + x2"),
        (2.5 * X[:, 0] ** 2 + 0.7 * X[:, 1], "2.5*x0**2 + 0.7*x1"),
        (X[:, 0] ** 0.6, "x0**0.6"),
        (2 * np.pi * np.sqrt(X[:, 0] / X[:, 1]), "2*pi*sqrt(x0/x1)"),
        (X[:, 0] / (4 * np.pi * X[:, 1] ** 2), "x0/(4*pi*x1**2)"),
        (X[:, 0] * X[:, 1] / 3, "x0*x1/3"),
        (np.sqrt(X[:, 0] ** 2 + X[:, 1] ** 2), "sqrt(x0**2 + x1**2)"),
        (-X[:, 0] * np.log(X[:, 0]), "-x0*log(x0)"),
        (5.13 * X[:, 0] / (1 + 1.9 * X[:, 0] + 0.63 * X[:, 1]), "5.13*x0/(1.9*x0 + 0.63*x1 + 1)"),
        (np.full(200, 7.5), "7.5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_exact_law_is_clean_and_ends_the_search(y, expected):
    model = fit(X, y, budget=400_000)
    assert model.formula_.to_sympy() == Formula.parse(expected, model.formula_.names).to_sympy()
    assert len(str(model.formula_)) == len(expected)
    assert model.stop_reason_ == "solved"


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b, c: a / np.sqrt(1 - (b / (c + 3)) ** 2),
        lambda a, b, c: 3.7 * a / (0.42 + a + 1.9 * b),
        lambda a, b, c: 0.031 * c * np.exp(-1.73 * a / b),
        lambda a, b, c: np.arcsin(a * np.sin(b) / (4 * c)),
        lambda a, b, c: a * (1 + 0.04 * b) ** (9 * c),
        lambda a, b, c: 1.7 * a * (np.exp(-0.9 * b) - np.exp(-2.6 * b)),
        lambda a, b, c: a * ((1.3 / b) ** 9 - (1.3 / b) ** 5),
    ],
)
def test_a_deep_law_holds_beyond_its_rows(function):
    model, beyond = fit(X, function(*X.T), budget=600_000), inputs(seed=5, low=0.9, high=3.3)
    np.testing.assert_allclose(model.predict(beyond), function(*beyond.T), rtol=1e-8)


@pytest.mark.parametrize("factor", [1e-34, 1e-3, 1e30])
def test_scaling_the_target_scales_the_formula(factor):
    model, far = fit(X, factor * law(X)), inputs(high=300)
    assert model.formula_.size == 7
    np.testing.assert_allclose(model.predict(far), factor * law(far), rtol=1e-10)


@pytest.mark.parametrize("factor", [1e-30, 1e30])
@pytest.mark.parametrize("column", [0, 2])
def test_scaling_a_column_scales_the_formula(column, factor):
    scales, far = np.where(np.arange(3) == column, factor, 1), inputs(high=300)
    model = fit(X * scales, law(X))
    assert model.formula_.size == 7
    np.testing.assert_allclose(model.predict(far * scales), law(far), rtol=1e-10)


def test_a_shifted_target_keeps_its_formula():
    assert str(fit(X, law(X) + 1e9).formula_) == "x0*x1 + x2 + 1e+09"


def test_gravity_has_its_constant():
    masses_and_distance = X * [1e24, 1e24, 1e8]
    m1, m2, r = masses_and_distance.T
    model = fit(masses_and_distance, 6.6743e-11 * m1 * m2 / r**2)
    assert str(model.formula_) == "6.6743e-11*x0*x1/x2**2"


def test_a_ratio_of_small_inputs():
    assert str(fit(X * 1e-4, X[:, 0] / X[:, 1]).formula_) == "x0/x1"


@pytest.mark.parametrize("span", [3600, 3e7])
def test_a_line_in_a_timestamp(span):
    times, later = 1.7e9 + span * (X[:, :1] - 1), np.array([[1.7e9 + 10 * span]])
    model = fit(times, 0.003 * (times[:, 0] - 1.7e9) + 5)
    assert model.formula_.size <= 7
    assert model.predict(later)[0] == pytest.approx(0.03 * span + 5, rel=1e-7)


def test_a_column_far_from_zero_keeps_its_power_law():
    kelvin = inputs(low=280, high=310)
    assert str(fit(kelvin, 5.67e-8 * kelvin[:, 0] ** 4).formula_) == "5.67e-08*x0**4"


def test_twenty_orders_of_magnitude_are_all_fitted():
    wide = 10 ** inputs(low=-3, high=3)
    clean = 3 * wide[:, 0] ** 3 / wide[:, 1]
    model = fit(wide, y := clean * (1 + 0.01 * noise()))
    assert model.loss_ == "relative"
    np.testing.assert_allclose(model.predict(wide), clean, rtol=0.01)
    loss = model.front_.query("chosen")["loss"].item()
    assert loss == pytest.approx(np.mean((model.predict(wide) / y - 1) ** 2), rel=0.02)


@pytest.mark.parametrize("rows", [20, 200, 5000])
def test_noise_gives_a_constant(rows):
    assert fit(inputs(rows), noise(rows), budget=50_000).formula_.size == 1


@pytest.mark.parametrize("rows", [20, 2000, 100_000])
def test_a_noisy_law_has_no_more_terms_than_it_needs(rows):
    table, far = inputs(rows), inputs(high=30)
    model = fit(table, law(table) + 0.05 * noise(rows), budget=60_000)
    assert model.formula_.size <= 9
    np.testing.assert_allclose(model.predict(far), law(far), rtol=0.05)


def test_one_row_is_refused():
    with pytest.raises(InputError, match="only 1 sample"):
        fit(X[:1], [1.0])


def test_a_column_too_large_for_arithmetic_is_named():
    with pytest.raises(InputError, match=r'column "a" reaches 1e\+308'):
        fit(pd.DataFrame({"a": [1e308, -1e308, 5]}), [1, 3, 2])


def test_three_columns_among_two_thousand():
    wide = inputs(columns=2000)
    model = fit(wide, law(wide[:, [17, 912, 1999]]), budget=400_000)
    assert str(model.formula_) == "x17*x912 + x1999"


def test_sorted_rows_are_sampled_from_end_to_end():
    x = np.linspace(0.1, 9, 20_000)
    assert str(fit(x[:, None], x * np.sin(x), budget=200_000).formula_) == "x0*sin(x0)"


@pytest.mark.parametrize("seed", range(3))
def test_diabetes_is_no_worse_than_a_line(seed):
    train, test, y, y_test = train_test_split(*load_diabetes(return_X_y=True), random_state=seed)
    line = LinearRegression().fit(train, y).score(test, y_test)
    assert fit(train, y).score(test, y_test) >= line - 0.03


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_integers_do_not_overflow(dtype):
    largest = 250 if dtype is np.uint8 else 4e12
    whole = inputs(low=1, high=largest).astype(dtype)
    y = whole[:, 0].astype(float) * whole[:, 1]
    np.testing.assert_allclose(fit(whole, y).predict(whole), y, rtol=1e-12)


def test_any_column_name_works_in_the_formula_and_its_exports():
    table = pd.DataFrame(inputs(columns=5), columns=["I", "E", "lambda", "mass (kg)", "温度"])
    model = fit(table, y := table.to_numpy() @ [1, 2, 3, 4, 5])
    expression = model.formula_.to_sympy()
    assert {symbol.name for symbol in expression.free_symbols} == set(table)
    first = {symbol: table[symbol.name][0] for symbol in expression.free_symbols}
    assert float(expression.subs(first)) == pytest.approx(y[0])


@pytest.mark.parametrize("loss", ["mae", "huber"])
def test_outliers_need_not_win(loss):
    y = law(X) + 0.01 * noise()
    y[::12] += 50 * noise(seed=2)[::12]
    model = fit(X, y, loss=loss)
    np.testing.assert_allclose(model.predict(X), law(X), rtol=0.005)


def test_the_front_holds_the_loss_that_was_asked_for():
    y = law(X) + 0.3 * noise()
    measures = {
        "mse": lambda errors, _: np.mean(errors**2),
        "relative": lambda errors, _: np.mean((errors / y) ** 2),
        "mae": lambda errors, _: np.mean(errors),
        "huber": lambda e, scale: np.mean(np.where(e < scale, e**2, scale * (2 * e - scale))),
    }
    for name, measure in measures.items():
        model = fit(X, y, budget=10_000, loss=name)
        for size, loss in model.front_[["size", "loss"]].itertuples(index=False):
            errors = np.abs(model.predict(X, size=size) - y)
            assert loss == pytest.approx(measure(errors, model.model_.loss_scale))


def test_a_size_that_the_front_lacks_is_refused():
    with pytest.raises(InputError, match="no formula of size 999; its sizes are 1, "):
        fit(X, law(X), budget=2000).predict(X, size=999)


@pytest.mark.parametrize("max_size", [3, 9, 20, 40])
def test_the_limit_on_size_is_kept_and_used(max_size):
    table = inputs(1000, 12, low=100, high=101)
    model = fit(table, np.sin(3 * table) @ 0.8 ** np.arange(12), 20_000, max_size=max_size)
    assert max_size / 3 <= model.formula_.size <= model.front_["size"].max() <= max_size


def test_a_law_keeps_a_pole_just_outside_its_rows():
    model = fit(X, X[:, 1] / (X[:, 0] - 0.95) + 0.01 * noise())
    assert model.predict([[0.96, 1, 1]])[0] == pytest.approx(100, rel=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_an_outlier_earns_no_pole_between_the_rows(seed):
    table, y = inputs(40, 2, seed), noise(40, seed + 10)
    y += 2 * table[:, 0]
    y[0] += 8
    predictions = fit(table, y, budget=50_000).predict(inputs(100_000, 2))
    assert np.abs(predictions - y.mean()).max() < 2 * np.ptp(y)


def test_six_planets_give_the_power_three_halves():
    distances = np.array([[0.389], [0.724], [1.0], [1.524], [5.2], [9.51]])
    days = [87.77, 224.7, 365.25, 686.95, 4332.62, 10759.2]
    assert str(fit(distances, days).formula_).endswith("*x0**1.5")


def test_data_made_with_the_seed_of_the_fit_is_sampled_evenly():
    x = inputs(20_000, 1, seed=0)
    assert fit(x, y := np.minimum(x[:, 0], 2), budget=20_000).score(x, y) > 0.99


def test_a_column_that_alternates():
    table = np.c_[inputs(3000, 1), np.arange(3000) % 2]
    assert fit(table, table @ [2, 1]).formula_.size == 5


@pytest.mark.parametrize("slope", [0, 1])
def test_one_odd_row_among_many_earns_nothing(slope):
    x = inputs(10_000, 1)
    model = fit(x, slope * x[:, 0] + 4 * (np.arange(10_000) == 0), budget=30_000)
    np.testing.assert_allclose(model.predict(x), slope * x[:, 0], atol=0.01)


def test_a_rare_flag_that_matters_is_not_sampled_away():
    table = np.c_[inputs(100_000, 1), np.arange(100_000) < 5]
    model = fit(table, table @ [2, 100] + 0.1 * noise(100_000), budget=20_000)
    np.testing.assert_allclose(model.predict([[1, 0], [1, 1]]), [2, 102], rtol=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_gross_outliers_earn_no_pole(seed):
    y = law(table := inputs(seed=seed)) + 0.05 * noise()
    y[::10] += 50 * noise(20, seed + 10)
    predictions = fit(table, y, budget=50_000).predict(inputs(100_000, seed=99))
    assert np.abs(predictions - y.mean()).max() < 2 * np.ptp(y)


@pytest.mark.parametrize(("y", "size"), [(X[:, 0], 1), (X[:, 0] * X[:, 1], 3), (X.sum(axis=1), 5)])
def test_a_law_that_just_fits_the_limit_on_size(y, size):
    np.testing.assert_allclose(fit(X, y, max_size=size).predict(X), y)


def test_noise_among_many_columns_gives_a_constant():
    assert fit(inputs(columns=2000), noise(), budget=20_000).formula_.size == 1


def test_a_product_of_centred_columns_among_many():
    wide = inputs(1000, 500, low=-1, high=1)
    assert fit(wide, law(wide[:, [5, 300, 499]])).formula_.columns == (5, 300, 499)


def test_one_heavy_row_does_not_silence_the_rest():
    model = SymbolicRegressor(random_state=0).fit(X, law(X), [1000] + [1] * 199)
    np.testing.assert_allclose(model.predict(X), law(X))


def test_a_robust_loss_on_a_target_that_is_mostly_zero():
    y = np.maximum(X[:, 0] - 2.2, 0)
    assert fit(X, y, loss="mae").score(X, y) > 0.99


def test_a_robust_loss_ignores_a_fill_value():
    y = np.where(np.arange(200) == 3, 1e20, law(X) + 0.05 * noise())
    np.testing.assert_allclose(fit(X, y, loss="mae").predict(X), law(X), rtol=0.02)


def test_a_few_zeros_do_not_hide_a_wide_range():
    x = 10 ** inputs(columns=1, low=-5, high=5) * (np.arange(200) >= 6)[:, None]
    model = fit(x, x[:, 0] ** 2 * (1 + 0.01 * noise()))
    np.testing.assert_allclose(model.predict(x), x[:, 0] ** 2, rtol=0.01)


def test_time_ends_a_search_that_has_no_other_budget():
    assert fit(X, noise(), budget=None, max_time=0.05).stop_reason_ == "time"


@pytest.mark.parametrize("loss", ["auto", "relative"])
def test_a_tail_that_falls_to_the_smallest_floats(loss):
    x = inputs(columns=1, low=0, high=27)
    assert str(fit(x, np.exp(-(x[:, 0] ** 2)), loss=loss).formula_) == "exp(-x0**2)"


@pytest.mark.parametrize("factor", [1e-120, 1e140])
@pytest.mark.parametrize("loss", ["mae", "huber"])
def test_a_robust_loss_at_the_ends_of_the_range(loss, factor):
    model = fit(X, y := factor * X[:, 0] * X[:, 1], loss=loss)
    np.testing.assert_allclose(model.predict(X), y, rtol=1e-9)


def test_a_wide_target_that_nothing_explains_gets_its_mean():
    y = 10 ** (3 * noise())
    assert fit(X, y, budget=20_000).loss_ == "mse"


def test_a_law_keeps_its_root_under_heavy_noise():
    mass, speed, light = (table := inputs(2000) * [2, 0.5, 3.5] + [-1, 0.5, -0.5]).T
    y = mass * speed / np.sqrt(1 - (speed / light) ** 2)
    model = fit(table, y + 0.05 * noise(2000), budget=150_000)
    assert model.predict([[1, 2.9, 3]])[0] == pytest.approx(11.33, rel=0.1)
