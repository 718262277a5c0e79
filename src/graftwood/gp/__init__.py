"""Genetic programming for any problem: ``evolve`` does a whole run, and ``Toolbox`` its steps."""

from importlib import import_module
from types import ModuleType

from graftwood.gp.evolving import evolve
from graftwood.gp.results import Result
from graftwood.problems.boolean import Multiplexer, Parity, TruthTable
from graftwood.problems.fitness import Fitness
from graftwood.problems.grid import Ant, Maze
from graftwood.problems.tables import OneVsAll, Regression, Thresholds
from graftwood.search.own_code import ProgramError
from graftwood.search.problem import Batch, Problem
from graftwood.search.scoring import Scored
from graftwood.search.settings import Settings
from graftwood.search.toolbox import Toolbox
from graftwood.trees.inlining import if_else, sequence
from graftwood.trees.language import Branch, Language
from graftwood.trees.population import Population
from graftwood.trees.steps import StepLimitError
from graftwood.trees.tree import Tree
from graftwood.trees.words import Constants, Function, Lazy

__all__ = [
    "Ant",
    "Batch",
    "Branch",
    "Constants",
    "Fitness",
    "Function",
    "Language",
    "Lazy",
    "Maze",
    "Multiplexer",
    "OneVsAll",
    "Parity",
    "Population",
    "Problem",
    "ProgramError",
    "Regression",
    "Result",
    "Scored",
    "Settings",
    "StepLimitError",
    "Thresholds",
    "Toolbox",
    "Tree",
    "TruthTable",
    "evolve",
    "if_else",
    "sequence",
]


def __getattr__(name: str) -> ModuleType:
    """``gp.plots`` loads on first use, so that a run does not wait for Matplotlib."""
    if name != "plots":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
