import math
import random
from itertools import pairwise

import numpy as np
import pytest

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Variable
from graftwood.primitives.catalogue import PRIMITIVES

ROUND = (0.0, 1.0, -1.0, 2.0, -2.0, 3.0, 0.5, -0.5, 1.5, 0.1, math.pi, -math.pi)


def _random_formula(seed, functions=tuple(PRIMITIVES), size=12, constants=ROUND):
    rng = random.Random(seed)
    records = [PRIMITIVES[name] for name in functions]
    conditions = [record for record in records if record.result is bool]
    nodes, due = [], [(float, size)]
    while due:
        kind, room = due.pop()
        if kind is bool or room > 1:
            record = rng.choice(conditions if kind is bool else records)
            nodes.append(record)
            cuts = [0, *sorted(rng.randrange(max(room, 1)) for _ in record.arguments[1:]), room - 1]
            rooms = [end - start for start, end in pairwise(cuts)]
            due += reversed(list(zip(record.arguments, rooms, strict=True)))
        elif rng.random() < 0.6:
            nodes.append(Variable(rng.randrange(3)))
        else:
            nodes.append(rng.choice(constants) if rng.random() < 0.7 else rng.uniform(-3, 3))
    return Formula(tuple(nodes), ("x", "y", "z"))


@pytest.fixture
def random_formula():
    """Makes a well-typed formula over x, y and z from a seed."""
    return _random_formula


@pytest.fixture
def rows():
    """Three columns with both signs, zeros and ties."""
    rng = np.random.default_rng(0)
    return np.vstack([rng.uniform(-3, 3, (40, 3)), rng.integers(-2, 3, (20, 3))])
