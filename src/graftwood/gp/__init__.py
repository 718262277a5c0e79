"""Genetic programming for any problem: ``evolve`` does a whole run, and ``Toolbox`` its steps."""

from graftwood.gp.evolving import evolve
from graftwood.gp.results import Result
from graftwood.problems.boolean import Multiplexer, Parity, TruthTable
from graftwood.problems.grid import Ant, Maze
from graftwood.problems.tables import OneVsAll, Regression, Thresholds
from graftwood.search.problem import Batch, Problem
from graftwood.search.scoring import Scored
from graftwood.search.settings import Settings
from graftwood.search.toolbox import Toolbox
from graftwood.trees.language import Branch, Language
from graftwood.trees.population import Population
from graftwood.trees.tree import Tree
from graftwood.trees.words import Constants, Function, Lazy

__all__ = [
    "Ant",
    "Batch",
    "Branch",
    "Constants",
    "Function",
    "Language",
    "Lazy",
    "Maze",
    "Multiplexer",
    "OneVsAll",
    "Parity",
    "Population",
    "Problem",
    "Regression",
    "Result",
    "Scored",
    "Settings",
    "Thresholds",
    "Toolbox",
    "Tree",
    "TruthTable",
    "evolve",
]
