"""From settings to what the compiled operators read."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from graftwood.errors import InputError
from graftwood.search.settings import Settings, ends_of
from graftwood.trees.grammar import ARITY, LEAST_LEVELS, ROOT_TYPE
from graftwood.trees.language import Language
from graftwood.variation.breeding import operator_chances
from graftwood.variation.operators import Operator, Plan
from graftwood.variation.parts import ANY_SIZE
from graftwood.variation.shapes import METHODS, Shape

# A random tree has no more nodes than this, whatever its depth allows.
_LARGEST_RANDOM_TREE = 100_000


class Plans(NamedTuple):
    creation: Plan
    crossover: Plan
    mutation: Plan


def plans_for(language: Language, settings: Settings) -> Plans:
    """Limits that no individual can meet are refused."""
    most_nodes = ANY_SIZE if settings.max_size is None else int(settings.max_size)
    most_depth = ANY_SIZE if settings.max_depth is None else int(settings.max_depth)
    _refuse_tight_limits(language, most_nodes, most_depth)
    chance = settings.terminal_probability
    chance = _terminal_share(language) if chance is None else float(chance)

    def shape(name: str, depths: tuple[int, int], sizes: tuple[int, int]) -> Shape:
        method = METHODS[name]
        ends, limit = (sizes, most_nodes) if method.by_size else (depths, most_depth)
        return Shape(method, min(ends[0], limit), min(ends[1], limit), chance)

    def plan(rate: float, weights: Mapping[Operator, float], shape: Shape) -> Plan:
        return Plan(
            float(rate),
            operator_chances(weights),
            shape,
            min(_largest(language, shape), most_nodes),
            float(settings.node_rate or 0),
            most_nodes,
            most_depth,
            rejects=settings.over_limit == "reject",
        )

    first = shape(settings.init, ends_of(settings.init_depth), ends_of(settings.init_size))
    grafted = shape(
        settings.mutation_init, ends_of(settings.mutation_depth), ends_of(settings.mutation_size)
    )
    return Plans(
        plan(1, {Operator.CREATION: 1}, first),
        plan(
            settings.crossover_rate,
            _compiled(settings, "crossover", Operator.SUBTREE_CROSSOVER),
            grafted,
        ),
        plan(
            settings.mutation_rate,
            _compiled(settings, "mutation", Operator.SUBTREE_MUTATION),
            grafted,
        ),
    )


def _compiled(settings: Settings, role: str, stand_in: Operator) -> dict[Operator, float]:
    """Some compiled operator must run, since it picks the slots that a user's own take over."""
    weights = settings.weights(role).items()
    compiled = {one: weight for one, weight in weights if isinstance(one, Operator) and weight}
    return compiled or {stand_in: 1.0}


def _terminal_share(language: Language) -> float:
    usable = [s for used in language.signatures for s in used.values() if s.chance]
    return sum(not signature.arguments for signature in usable) / len(usable)


def _largest(language: Language, shape: Shape) -> int:
    """The most nodes in a tree of this shape. A type with no terminal may go on past the depth."""
    grammars = language.grammars
    is_made = grammars.chances[..., -1].any(axis=1)
    tail = int(grammars.least_sizes[is_made].max())
    if shape.method.by_size:
        return min(max(shape.most, tail), _LARGEST_RANDOM_TREE)
    widest, nodes = int(grammars.signatures[..., ARITY].max()), tail
    for _ in range(min(shape.most, _LARGEST_RANDOM_TREE)):
        nodes = min(1 + widest * nodes, _LARGEST_RANDOM_TREE)
    return max(nodes, tail)


def _refuse_tight_limits(language: Language, most_nodes: int, most_depth: int) -> None:
    grammars = language.grammars
    size = int(grammars.least_sizes[:, ROOT_TYPE].sum())
    roots = np.arange(len(language.branches)), grammars.smallest[:, ROOT_TYPE]
    depth = int(grammars.signatures[*roots, LEAST_LEVELS].max()) - 1
    for name, limit, least in (("max_size", most_nodes, size), ("max_depth", most_depth, depth)):
        if limit < least:
            raise InputError(f"{name} is {limit}, but the smallest individual needs {least}")
