import pickle
import signal

import numpy as np
import pytest

from graftwood import Dataset, InputError, gp, losses
from graftwood.search.settings import SELECTIONS

X = np.linspace(-1, 1, 20)[:, None]
Y = (X * X + X + 1).ravel()
DATA = Dataset(X, Y, ["x"])
SMALL = {"population_size": 60, "generations": 8, "seed": 0}


class Quadratic(gp.Problem):
    language = gp.Language(["+", "-", "*"], ["x"], constants=gp.Constants(-2, 2, integers=True))
    cases, pure = len(Y), True

    def __init__(self):
        self.seen = []

    def score(self, batch):
        batch.fitness[:, 0] = losses(batch.population, DATA, n_jobs=batch.workers.count)
        if batch.errors.size:
            batch.errors[:] = [abs(formula.evaluate(X) - Y) for formula in batch.population]
        self.seen += batch.fitness[:, 0].tolist()


class Noise(gp.Problem):
    language, maximise = Quadratic.language, (True,)

    def __init__(self, nan_share=0.0):
        self.seen, self.nan_share = [], nan_share

    def score(self, batch):
        draws = batch.seeds / 2.0**64
        batch.fitness[:, 0] = np.where(draws < 1 - self.nan_share, draws, np.nan)
        self.seen += batch.fitness[:, 0].tolist()


def test_it_finds_the_quadratic():
    result = gp.evolve(Quadratic(), target=1e-20, seed=0)
    assert result.stop_reason == "solved"
    assert result.best.evaluate(X) == pytest.approx(Y)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


@pytest.mark.parametrize("selection", SELECTIONS)
def test_each_selection_improves_the_population_and_scores_stay_with_their_trees(selection):
    result = gp.evolve(Quadratic(), selection=selection, **SMALL)
    assert result.history.median_fitness.iloc[-1] < result.history.median_fitness[0]
    assert np.array_equal(result.scored.fitness, losses(result.population, DATA))
    assert len(result.population) == 60


def test_one_seed_gives_one_result_whatever_the_threads_and_the_cache():
    first = gp.evolve(Quadratic(), population_size=60, generations=8)
    for change in ({"n_jobs": 2}, {"cache_megabytes": 0}):
        again = gp.evolve(Quadratic(), **SMALL | change | {"seed": first.seed})
        assert list(again.population) == list(first.population)


def test_evaluations_count_new_and_changed_individuals():
    problem, still = Quadratic(), {"crossover_rate": 0, "mutation_rate": 0}
    result = gp.evolve(problem, crossover_rate=1, champions=0.1, **SMALL)
    assert result.evaluations == 60 + 8 * 54 == len(problem.seen) + result.cache_hits
    assert result.cache_hits > 0 == gp.evolve(Noise(), **SMALL).cache_hits
    assert gp.evolve(problem, **SMALL | still).evaluations == 60


def test_champions_survive_unless_they_may_mutate():
    settings = SMALL | {"mutation_rate": 1, "champions": 0.02}
    assert gp.evolve(Noise(), **settings).history.best_fitness.is_monotonic_increasing
    history = gp.evolve(Noise(), mutate_champions=True, **settings).history
    assert not history.best_fitness.is_monotonic_increasing


@pytest.mark.parametrize("seats", [1, 5])
def test_the_best_ever_is_kept_and_nan_never_wins(seats):
    problem = Noise(nan_share=0.7)
    result = gp.evolve(problem, champions=0, hall_of_fame=seats, **SMALL | {"population_size": 3})
    assert result.fitness == np.nanmax(problem.seen) == result.hall_of_fame.fitness[0]
    assert len(set(result.hall_of_fame.population)) == len(result.hall_of_fame) <= seats


def test_the_hall_of_fame_holds_the_best_distinct_individuals():
    ever = {}

    def note(so_far):
        ever.update(zip(so_far.population, so_far.scored.fitness, strict=True))

    hall = gp.evolve(Quadratic(), hall_of_fame=7, callback=note, **SMALL).hall_of_fame
    expected = sorted((fitness, formula.size) for formula, fitness in ever.items())[:7]
    assert list(zip(hall.fitness, hall.population.sizes, strict=True)) == expected


def test_all_nan_is_an_error():
    with pytest.raises(InputError, match="every individual has a fitness of NaN"):
        gp.evolve(Noise(nan_share=1), **SMALL)


def test_parsimony_shrinks_trees_but_not_the_reported_fitness():
    plain, pressed = (gp.evolve(Noise(), parsimony=p, **SMALL) for p in (0, 0.1))
    assert pressed.population.sizes.mean() < min(plain.population.sizes.mean(), 4)
    assert pressed.scored.fitness.min() >= 0


def test_several_objectives_give_a_front():
    class Opposed(gp.Problem):
        language, maximise = gp.Language(["+"], ["x"]), (True, False)

        def score(self, batch):
            batch.fitness[:] = np.c_[batch.population.sizes, batch.population.depths]

    front = gp.evolve(Opposed(), max_depth=3, **SMALL).front
    assert front.objectives.tolist() == [[15, 3], [7, 2], [3, 1], [1, 0]]


@pytest.mark.parametrize(
    ("settings", "reason", "column", "last"),
    [
        ({}, "generations", "generation", 50),
        ({"generations": 0}, "generations", "evaluations", 20),
        ({"max_evaluations": 1234}, "evaluations", "evaluations", 1234),
        ({"max_evaluations": 7}, "evaluations", "evaluations", 7),
        ({"max_time": 0}, "time", "generation", 0),
        ({"target": 0.5}, "solved", "generation", 0),
        ({"stagnation": 3, "crossover_rate": 0, "mutation_rate": 0}, "stagnation", "generation", 3),
        ({"callback": lambda so_far: so_far.generation == 4}, "callback", "generation", 4),
    ],
)
def test_stopping(settings, reason, column, last):
    result = gp.evolve(Noise(), population_size=20, seed=0, **settings)
    assert (result.stop_reason, result.history[column].iloc[-1]) == (reason, last)


def test_ctrl_c_keeps_the_best():
    class Interrupted(Noise):
        def score(self, batch):
            if len(self.seen) > 100:
                signal.raise_signal(signal.SIGINT)
            if not batch.is_late():
                super().score(batch)

    result = gp.evolve(problem := Interrupted(), **SMALL)
    assert (result.stop_reason, result.fitness) == ("interrupted", max(problem.seen))


def test_a_run_starts_from_given_individuals():
    result = gp.evolve(Quadratic(), start=["x*x + x + 1"], target=1e-20, **SMALL)
    assert (str(result.best), result.generation, len(result.population)) == ("x*x + x + 1", 0, 60)
    with pytest.raises(InputError, match="but the problem is in"):
        gp.evolve(Quadratic(), start=gp.Population.parse(["sin(y)"], ["y"]))


def test_a_loop_by_hand():
    tools = gp.Toolbox(Quadratic(), champions=0.1, **SMALL)
    scored = first = tools.evaluate(tools.create())
    for _ in range(8):
        children = tools.cross(tools.select(scored, 54), tools.select(scored, 54))
        scored = tools.evaluate(tools.champions(scored) + tools.mutate(children))
    assert len(scored) == 60
    assert scored.fitness.min() < first.fitness.min()
    assert np.array_equal(first.fitness, losses(first.population, DATA))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"generation": 5}, 'did you mean "generations"'),
        ({"selection": "turnament"}, 'did you mean "tournament"'),
        ({"mutation": {"hoist": 1, "shrnk": 1}}, 'did you mean "shrink"'),
        ({"mutation": {"hoist": -1}}, "the weight of hoist is -1"),
        ({"crossover": []}, "set crossover_rate to 0"),
        ({"init": "ptc"}, 'did you mean "ptc2"'),
        ({"population_size": 0}, "a whole number of 1 or more"),
        ({"population_size": 10**20}, "give at most"),
        ({"tournament_size": 10**20}, "give at most"),
        ({"population_size": None}, "population_size is None"),
        ({"crossover_rate": 90}, "a number from 0 to 1"),
        ({"init_depth": [6, 2]}, "the least and the most"),
        ({"selection": "lexicase"}, "needs an error for each case"),
        ({"selection": "lexicase", "parsimony": 1}, "no account of parsimony"),
        ({"max_evaluations": 9999, "champions": 1}, "no individual ever changes"),
        ({"callback": 3}, "give a function"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        gp.evolve(Noise(), **settings)
