"""A population's file: versioned JSON that holds names and numbers, and never code.

A tree is a list of its nodes in prefix order, since a printed formula may read back as another
tree of the same value.
"""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from graftwood.errors import InputError, unknown_name
from graftwood.models.atomic import write_atomically
from graftwood.trees.language import Language
from graftwood.trees.symbols import CONSTANT
from graftwood.trees.tree import Tree
from graftwood.trees.words import Input, Literal

FORMAT = "graftwood population"
VERSION = 1


def write_individuals(individuals: Iterable[Sequence[Tree]], path: Path) -> None:
    """One individual to a line."""
    lines = [json.dumps(list(map(_entries, trees)), ensure_ascii=False) for trees in individuals]
    head = f'{{"format": "{FORMAT}", "version": {VERSION}, "individuals": [\n'
    write_atomically(path, (head + ",\n".join(lines) + "\n]}\n").encode())


def read_individuals(path: Path, language: Language) -> list[list[Tree]]:
    """A missing, damaged, foreign or newer file raises InputError."""
    symbols = {_spelling(language, symbol): symbol for symbol in language.words}
    individuals, count = [], len(language.branches)
    for slot, trees in enumerate(_read_document(path)):
        try:
            if not (isinstance(trees, list) and len(trees) == count):
                raise InputError(f"it is not a list of {count} trees; check the language")
            individuals.append([_tree(t, at, symbols, language) for at, t in enumerate(trees)])
        except InputError as error:
            raise InputError(f'individual {slot} of "{path}": {error}') from None
    return individuals


def _spelling(language: Language, symbol: int) -> str:
    """A function has brackets, since a variable may share its name."""
    word = language.words[symbol]
    return word.name if isinstance(word, Input | Literal) else f"{word.name}()"


def _entries(tree: Tree) -> list[str | float]:
    nodes = zip(tree.symbols, tree.values, strict=True)
    return [value if s == CONSTANT else _spelling(tree.language, s) for s, value in nodes]


def _read_document(path: Path) -> list[Any]:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f'cannot read "{path}": {error.strerror}; check the path') from error
    except (ValueError, RecursionError) as error:
        raise InputError(f'"{path}" is not valid JSON ({error}); restore a copy') from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'"{path}" is not a population; give a file made by Population.save')
    if type(version := document.get("version", "")) not in (int, float) or not version >= 1:
        raise InputError(f'"{path}" has no number as its "version"; restore a copy')
    if version > VERSION:
        raise InputError(
            f'"{path}" has population format {version}, and this graftwood reads {VERSION}; '
            "upgrade graftwood"
        )
    if not isinstance(individuals := document.get("individuals"), list):
        raise InputError(f'"{path}" has no list of "individuals"; restore a copy')
    return individuals


def _tree(entries: Any, branch: int, symbols: Mapping[str, int], language: Language) -> Tree:
    nodes = [_node(entry, symbols) for entry in entries] if isinstance(entries, list) else []
    tree = Tree(tuple(symbol for symbol, _ in nodes), tuple(v for _, v in nodes), language)
    due = 1
    for arity in tree.arities:
        due = due + arity - 1 if due > 0 else -1
    if due:
        raise InputError("its functions take other numbers of arguments; check the language")
    tree.check(branch)
    return tree


def _node(entry: Any, symbols: Mapping[str, int]) -> tuple[int, float]:
    if type(entry) in (float, int) and abs(entry) <= sys.float_info.max:
        return CONSTANT, float(entry)
    if not (isinstance(entry, str) and entry in symbols):
        raise unknown_name("symbol", str(entry), symbols)
    return symbols[entry], 1.0
