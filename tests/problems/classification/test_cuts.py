import numpy as np
import pytest

from graftwood.objectives.classes import best_cuts


@pytest.mark.parametrize("seed", range(10))
def test_each_cut_is_the_best_of_all_and_they_rise(seed):
    random = np.random.default_rng(seed)
    codes, weights = np.arange(30) % 3, random.random(30)
    outputs = (random.normal(size=(5, 1, 30)) + codes * random.normal()).round()
    for (values,), cuts in zip(outputs, best_cuts(outputs, codes, weights)[..., 0].T, strict=True):
        assert cuts[0] <= cuts[1]
        for first, cut in enumerate(cuts, 1):
            tries = np.r_[cut, values, np.inf][:, None]
            errors = ((values >= tries) != (codes >= first)) @ weights
            assert errors[0] == pytest.approx(errors.min())
            assert cut not in values
