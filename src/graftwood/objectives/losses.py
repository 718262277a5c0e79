"""Losses, each a formula for one row's error. The interpreter runs them like any other."""

from graftwood.errors import unknown_name

LOSS_ARGUMENTS = ("prediction", "target")
LOSSES = {"mse": "(prediction - target)**2", "mae": "abs(prediction - target)"}


def loss_number(name: str) -> int:
    """The position of a loss in ``LOSSES``."""
    if name not in LOSSES:
        raise unknown_name("loss", str(name), LOSSES)
    return list(LOSSES).index(name)
