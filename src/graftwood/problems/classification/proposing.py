"""Evolving new terms for a class, by the regression search.

Near the present fit, the log-likelihood is a weighted least-squares problem whose target is one
Newton step ahead. An island evolves a few of the class's terms on that. Its answers are only
proposals, for the true likelihood to judge.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Nodes, function_names, terms_of, unweighted
from graftwood.formulas.simplifying import Simplify
from graftwood.problems.classification.logistic import Contest
from graftwood.problems.classification.pool import Pool, Term
from graftwood.problems.classification.scores import Score
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.terms import Shared, SumsOfTerms
from graftwood.runtime.arrays import Flags, Floats
from graftwood.runtime.threads import Workers
from graftwood.search.archive import front
from graftwood.search.evolution import Evolution
from graftwood.trees.dataset import Dataset
from graftwood.trees.population import nodes_of, plant_sums

MOST_NODES = 64
# The terms that are evolved together have up to this many nodes, and may print as so many more.
_BLOCK, _LEAD, _LEAST_LIMIT = 30, 12, 20
_TRIAL_ROWS, _SEARCH_ROWS = 384, 2048
_LONGEST_STEP, _LEAST_CURVATURE = 4.0, 1e-6
_BEND_PRICE, _NODE_PRICE, _LEAST_MISFIT, _PROPOSALS = 3.0, 1.0, 60.0, 3


class Workshop(NamedTuple):
    """What every proposal of one search needs. ``simplify`` works on the search's inputs."""

    inputs: Floats
    functions: tuple[str, ...]
    pool: Pool
    shared: Shared
    simplify: Simplify
    workers: Workers
    random: np.random.Generator


class Proposer:
    """An island that lives for a few steps, on some of one class's terms."""

    def __init__(self, shop: Workshop, contest: Contest, score: Score) -> None:
        self._shop, self._score, self._made = shop, score, dict[Nodes, Term | None]()
        self._is_free = _block(score, shop.random)
        block = [
            term.nodes for term, free in zip(score.terms, self._is_free[1:], strict=True) if free
        ]
        first, second = contest.slopes(score.fit.scores)
        second = np.maximum(second, np.maximum(abs(first) / _LONGEST_STEP, _LEAST_CURVATURE))
        target = (score.fit.weights * self._is_free) @ score.outputs + first / second
        search = Rows(shop.inputs, target, second).sample(_SEARCH_ROWS, shop.random)
        trial = search.trial(_TRIAL_ROWS, shop.random)
        data = {rows: _dataset(rows) for rows in {search, trial}}
        self._weight, misfit = float(second.sum()), float(first @ (first / second))
        bend_cost = shop.pool.inflation * _BEND_PRICE / max(misfit, _LEAST_MISFIT)
        problem = SumsOfTerms(data[search], data[trial], None, shop.shared, bend_cost)
        problem.size_limit = max(sum(len(nodes) + 3 for nodes in block) + _LEAD, _LEAST_LIMIT)
        problem.make_room(problem.size_limit)
        self.evolution = Evolution(problem, int(shop.random.integers(2**63)), shop.workers, 1)
        if block:
            self.evolution.adopt(plant_sums([block], problem.most_trees))
            self.evolution.steps = 1

    def proposals(self) -> Iterator[tuple[list[Term], Floats]]:
        """All of the class's terms, with weights to start from. New terms join the pool."""
        archive, score = self.evolution.archive, self._score
        slots = front(archive)
        sizes, losses = slots // archive.losses.shape[1], archive.losses.ravel()[slots]
        costs = self._weight * losses + self._shop.pool.inflation * _NODE_PRICE * sizes
        held = np.flatnonzero(~self._is_free)
        for slot in slots[np.argsort(costs, kind="stable")[:_PROPOSALS]]:
            terms, weights, offset = [], [], 0.0
            for weight, nodes in self._parts(nodes_of(archive.forest, slot)):
                if not nodes:
                    offset += weight
                elif term := self._term(nodes):
                    terms.append(term)
                    weights.append(weight * term.scale)
                    offset += weight * term.mean
            kept = [score.terms[at - 1] for at in held]
            yield [*kept, *terms], np.r_[offset, score.fit.weights[held], weights]

    def _parts(self, nodes: Nodes) -> Iterator[tuple[float, Nodes]]:
        """Each term's weight and the rest of it, simplified if the grammar can hold that."""
        for whole in terms_of(nodes):
            simple = self._shop.simplify(Formula(whole, self._shop.pool.names)).nodes
            is_allowed = function_names(simple) <= {"neg", *self._shop.functions}
            yield from map(unweighted, terms_of(simple if is_allowed else whole))

    def _term(self, nodes: Nodes) -> Term | None:
        if nodes not in self._made:
            pool = self._shop.pool
            term = next((old for old in self._score.terms if old.nodes == nodes), None)
            if not term and (term := pool.term(nodes)):
                term = term if len(nodes) <= _BLOCK and pool.is_safe(term) else None
                if term:
                    pool.add(term)
            self._made[nodes] = term
        return self._made[nodes]


def _block(score: Score, random: np.random.Generator) -> Flags:
    """Which weights are evolved: the offset's, and those of some terms at random."""
    order = random.permutation(len(score.terms))
    is_free = np.ones(1 + len(order), np.bool_)
    is_free[1 + order] = np.cumsum([len(score.terms[at].nodes) + 1 for at in order]) <= _BLOCK + 1
    return is_free


def _dataset(rows: Rows) -> Dataset:
    return Dataset(rows.X, rows.y, sample_weight=rows.weights, dtype=np.float32)
