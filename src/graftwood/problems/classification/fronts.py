"""A classifier's front: models that gain with each step in size, around the chosen one."""

from collections.abc import Iterable
from typing import NamedTuple

from graftwood.models.classifying import Decision


class Front(NamedTuple):
    rows: tuple[Decision, ...]
    chosen: int


def front_with(chosen: Decision, others: Iterable[Decision]) -> Front:
    """The chosen row stands whatever the others are, and the losses fall from row to row."""
    rivals = [row for row in others if (row.size - chosen.size) * (row.loss - chosen.loss) < 0]
    rows: list[Decision] = []
    for row in sorted([chosen, *rivals], key=lambda row: (row.size, row.loss)):
        if not rows or row.loss < rows[-1].loss:
            rows.append(row)
    return Front(tuple(rows), rows.index(chosen))
