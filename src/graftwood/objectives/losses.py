"""Losses, each a formula for one row's error. The interpreter runs them like any other."""

from graftwood.errors import one_of

LOSS_ARGUMENTS = ("prediction", "target")
LOSSES = {"mse": "(prediction - target)**2", "mae": "abs(prediction - target)"}


def loss_number(name: str) -> int:
    """The position of a loss in ``LOSSES``."""
    return list(LOSSES).index(one_of("loss", name, LOSSES))
