import numpy as np

from graftwood.primitives.catalogue import DEFAULT_FUNCTIONS
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.views import usable_views


def test_a_link_made_linear_near_the_target_agrees_to_second_order():
    y = np.linspace(0.3, 1.2, 50)
    exact = Rows(y[:, None], y, np.ones(50))
    anchored = Rows(y[:, None], y, np.ones(50), expected=1.001 * y)
    views = usable_views(exact, DEFAULT_FUNCTIONS)
    assert len(views) == 6
    for view in views:
        np.testing.assert_allclose(view.linked(anchored).y, view.linked(exact).y, 1e-5, 1e-6)
