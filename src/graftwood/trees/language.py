"""The vocabulary of a run: which symbols there are, and which trees an individual has."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from numbers import Integral, Real
from typing import Any, NamedTuple

from graftwood.errors import InputError, unknown_name
from graftwood.primitives.catalogue import OPERATORS, primitive
from graftwood.primitives.record import Primitive
from graftwood.trees.grammar import Signature, make_grammar, stack_grammars
from graftwood.trees.programs import Interpreter
from graftwood.trees.symbols import CONSTANT, FIRST_VARIABLE, SYMBOLS
from graftwood.trees.words import Constants, Function, Input, Literal, as_type

Word = Primitive | Function | Input | Literal
Functions = Iterable[str | Function | Callable[..., Any]] | Mapping[str, Any]

# How ``Branch.uses`` names the random constants.
CONSTANTS_NAME = "constants"


class Branch(NamedTuple):
    """One tree of an individual. Left out, its symbols and its type are the language's.

    >>> language = Language(["+"], ["x", "y"], trees=[Branch("left", ["+", "x"]), Branch("right")])
    >>> len(language.branches)
    2

    With ``arguments``, given as a language's variables are, it is a subroutine: it sees those in
    place of the variables, and the trees after it can call it by its name.

    >>> Language(["+"], ["x"], trees=[Branch("f", arguments=["a"]), Branch("main")])
    <Language of add, f, x, a>
    """

    name: str
    uses: Collection[str] | None = None
    returns: Any = ...
    arguments: Sequence[str] | Mapping[str, Any] | None = None


class Language:
    """What trees are made of.

    ``functions`` holds names of built-in primitives and Python functions, or maps names to Python
    functions. ``variables`` holds names, or maps them to types. ``literals`` holds values of any
    kind, or maps names to them. ``constants`` is a range, or ``Constants``. ``trees`` is the number
    of trees in an individual, or a ``Branch`` for each. Every terminal is as likely as any other,
    and so is every function.

    A tree, and a variable without a type, is a float if some function deals in floats, and
    otherwise fits anywhere. ``returns`` gives the tree another type. ``max_steps`` limits how often
    one call of a tree may compute a lazy argument, which ends any loop.

    >>> language = Language(["+", "*", "sin"], ["x"], literals=[1], constants=(-5, 5))
    >>> [word.name for word in language.words.values()], language.numeric
    (['add', 'mul', 'sin', 'x', '1'], True)

    ``words`` says what each symbol stands for. Built-in primitives and variables have the numbers
    of ``trees.symbols``; other functions and then the literals follow. ``CONSTANT`` has no word.
    A ``numeric`` language has only built-in primitives and floats, so the SIMD interpreter runs
    its trees: they hold each literal as a ``CONSTANT`` that is not free.
    """

    def __init__(
        self,
        functions: Functions,
        variables: Iterable[str] | Mapping[str, Any] = (),
        literals: Iterable[Any] | Mapping[str, Any] = (),
        constants: Constants | Sequence[float] | None = None,
        *,
        returns: Any = ...,
        trees: int | Sequence[Branch] = 1,
        max_steps: int | None = None,
    ) -> None:
        called, fixed = _functions(functions), _literals(literals)
        usual = float if any(float in (f.result, *f.arguments) for f in called) else Any
        inputs = _inputs(variables, usual)
        self.names = tuple(variable.name for variable in inputs)
        self.constants = _constants(constants)
        self.branches = _branches(trees, usual if returns is ... else returns)
        self.max_steps = _max_steps(max_steps)
        for branch in self.branches:
            if branch.arguments is not None:
                called.append(_subroutine(branch, inputs, usual))
        self.numeric = (
            all(isinstance(function, Primitive) for function in called)
            and all(variable.result in (float, Any) for variable in inputs)
            and all(_is_number(literal.value) for literal in fixed)
        )
        self.words = _numbered([*called, *inputs, *fixed], FIRST_VARIABLE + len(inputs))
        # For each branch: its inputs in order, the subroutines before it, and all its symbols.
        self.inputs = tuple(_own_inputs(branch, inputs, self.names) for branch in self.branches)
        self.callees = tuple(map(self._callees, range(len(self.branches))))
        self.signatures = tuple(map(self._signatures, range(len(self.branches))))
        steps = self.constants.steps if self.constants else ()
        each = zip(self.signatures, self.branches, strict=True)
        self.grammars = stack_grammars([make_grammar(s, b.returns, steps) for s, b in each])

    @property
    def constant_type(self) -> type:
        return int if self.constants and self.constants.integers and not self.numeric else float

    @cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter(self)

    def symbol(self, name: str) -> int:
        """The number of the word with this name.

        >>> Language(["+"], ["x", "y"]).symbol("y") - FIRST_VARIABLE
        1
        """
        symbols = {word.name: symbol for symbol, word in self.words.items()}
        if self.constants:
            symbols.setdefault(CONSTANTS_NAME, CONSTANT)
        name = OPERATORS[name].name if name in OPERATORS else name
        if name not in symbols:
            raise unknown_name("symbol", name, symbols)
        return symbols[name]

    def _callees(self, at: int) -> tuple[int, ...]:
        symbols = {w.name: s for s, w in self.words.items() if isinstance(w, Function)}
        return tuple(symbols[b.name] for b in self.branches[:at] if b.arguments is not None)

    def _used(self, at: int) -> set[int]:
        variables = {symbol for symbol, word in self.words.items() if isinstance(word, Input)}
        hidden = {*variables, *self.callees[-1]} - {*self.inputs[at], *self.callees[at]}
        if (uses := self.branches[at].uses) is None:
            return {CONSTANT, *self.words} - hidden
        for name in uses:
            if self.symbol(name) in hidden:
                raise InputError(
                    f'"{self.branches[at].name}" cannot use "{name}": a tree sees only its own '
                    "inputs, and the subroutines that are listed before it"
                )
        return {*map(self.symbol, uses)}

    def _signatures(self, at: int) -> dict[int, Signature]:
        used = self._used(at)
        chance = float(self.constants is not None and CONSTANT in used)
        signatures = {CONSTANT: Signature("a constant", (), self.constant_type, chance)}
        for symbol, word in self.words.items():
            if symbol not in used:
                continue
            if self.numeric and isinstance(word, Literal):
                signatures[symbol] = Signature(word.name, (), float, number=word.value)
            else:
                arguments = word.arguments if isinstance(word, Primitive | Function) else ()
                signatures[symbol] = Signature(word.name, arguments, word.result)
        return signatures

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Language) and self._key() == other._key())

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[Any, ...]:
        return tuple(tuple((at, s[:3]) for at, s in used.items()) for used in self.signatures)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "interpreter"}

    def __repr__(self) -> str:
        return f"<Language of {', '.join(word.name for word in self.words.values())}>"


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    """The names as text. Two columns of one name would make a formula ambiguous."""
    seen: dict[str, None] = {}
    for name in map(str, names):
        if name in seen:
            raise InputError(f'two columns are named "{name}"; rename one of them')
        seen[name] = None
    return tuple(seen)


def _numbered(words: Sequence[Word], first_own: int) -> dict[int, Word]:
    numbered: dict[int, Word] = {}
    own, names = count(first_own), set()
    for word in words:
        # A call has brackets, so a column may share its name with a function.
        if (key := (word.name, isinstance(word, Primitive | Function))) in names:
            raise InputError(f'two symbols are named "{word.name}"; rename or drop one of them')
        names.add(key)
        if isinstance(word, Primitive):
            numbered[SYMBOLS[word]] = word
        else:
            numbered[FIRST_VARIABLE + word.column if isinstance(word, Input) else next(own)] = word
    return numbered


def _functions(functions: Functions) -> list[Primitive | Function]:
    if isinstance(functions, Mapping):
        return [
            replace(call, name=name) if isinstance(call, Function) else Function.of(call, name)
            for name, call in functions.items()
        ]
    return [_function(given) for given in _listed("functions", functions)]


def _function(given: Any) -> Primitive | Function:
    if isinstance(given, str):
        return primitive(given)
    if isinstance(given, Function):
        return given
    if not callable(given):
        raise InputError(f"{given!r} is neither a function nor a name; values go in literals")
    return Function.of(given)


def _inputs(variables: Iterable[str] | Mapping[str, Any], usual: Any) -> list[Input]:
    types = variables if isinstance(variables, Mapping) else {}
    names = distinct_names(_listed("variables", variables))
    return [Input(name, types.get(name, usual), column) for column, name in enumerate(names)]


def _subroutine(branch: Branch, inputs: list[Input], usual: Any) -> Function:
    """The word that calls it. Its arguments join ``inputs``, where one name has one type."""
    arguments = _inputs(branch.arguments or (), usual)
    for name, kind, _ in arguments:
        known = {variable.name: variable.result for variable in inputs}
        if name not in known:
            inputs.append(Input(name, kind, len(inputs)))
        elif known[name] != kind:
            raise InputError(f'"{name}" has another type in "{branch.name}"; rename it there')
    return Function(branch.name, tuple(argument.result for argument in arguments), branch.returns)


def _own_inputs(branch: Branch, inputs: list[Input], names: Sequence[str]) -> tuple[int, ...]:
    symbols = {variable.name: FIRST_VARIABLE + variable.column for variable in inputs}
    return tuple(
        symbols[name] for name in (names if branch.arguments is None else branch.arguments)
    )


def _max_steps(given: Any) -> int | None:
    if not (given is None or (isinstance(given, Integral) and int(given) > 0)):
        raise InputError(f"max_steps is {given!r}; give a whole number of 1 or more, or None")
    return None if given is None else int(given)


def _literals(literals: Iterable[Any] | Mapping[str, Any]) -> list[Literal]:
    if isinstance(literals, Mapping):
        return [Literal(name, type(value), value) for name, value in literals.items()]
    return [Literal(repr(value), type(value), value) for value in _listed("literals", literals)]


def _listed(label: str, given: Any) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"{label} is {given!r}; give a list, such as [{given!r}]")
    # A set has another order in each process, and one seed must give one result.
    return sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)


def _constants(given: Any) -> Constants | None:
    if given is None or isinstance(given, Constants):
        return given
    if not (isinstance(given, Sequence) and len(given) == 2):
        raise InputError(f"constants is {given!r}; give a range such as (-1, 1), or None")
    return Constants(*given)


def _branches(trees: int | Sequence[Branch], returns: Any) -> tuple[Branch, ...]:
    given = [Branch(f"tree{at}") for at in range(trees)] if isinstance(trees, Integral) else trees
    if not (isinstance(given, Sequence) and given and all(isinstance(b, Branch) for b in given)):
        raise InputError(f"trees is {trees!r}; give a number of 1 or more, or a list of Branch")
    if given[-1].arguments is not None:
        raise InputError(f'no tree can call "{given[-1].name}"; list the main Branch after it')
    kinds = [returns if branch.returns is ... else branch.returns for branch in given]
    return tuple(b._replace(returns=as_type(kind)) for b, kind in zip(given, kinds, strict=True))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and value == value
