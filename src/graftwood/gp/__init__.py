"""Genetic programming for any problem: ``evolve`` does a whole run, and ``Toolbox`` its steps."""

from graftwood.gp.evolving import evolve
from graftwood.gp.results import Result
from graftwood.search.problem import Batch, Problem
from graftwood.search.scoring import Scored
from graftwood.search.settings import Settings
from graftwood.search.toolbox import Toolbox
from graftwood.trees.language import Branch, Language
from graftwood.trees.population import Population
from graftwood.trees.tree import Tree
from graftwood.trees.words import Constants, Function, Lazy

__all__ = [
    "Batch",
    "Branch",
    "Constants",
    "Function",
    "Language",
    "Lazy",
    "Population",
    "Problem",
    "Result",
    "Scored",
    "Settings",
    "Toolbox",
    "Tree",
    "evolve",
]
