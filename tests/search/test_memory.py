import numpy as np
import pytest

from graftwood.search.memory import Memory


@pytest.mark.parametrize("megabytes", [1e-6, 1])
def test_scores_are_right_however_small_the_table(megabytes):
    memory, chance, all_hits = Memory(1, megabytes), np.random.default_rng(0), 0
    for count in [0, 20, *[50] * 40]:
        hashes = chance.integers(0, 400, count).astype(np.uint64)
        scores, hits = memory.recall(hashes, lambda slots, at=hashes: at[slots, None] / 2)
        assert (scores[:, 0] == hashes / 2).all()
        assert hits >= count - len(set(hashes))
        all_hits += hits
    assert (all_hits > 1600) == (megabytes == 1)


def test_a_failed_batch_leaves_nothing_behind():
    memory, hashes = Memory(1, 1), np.arange(3, dtype=np.uint64)
    with pytest.raises(ZeroDivisionError):
        memory.recall(hashes, lambda _: 1 / 0)
    assert memory.recall(hashes, lambda slots: np.ones((len(slots), 1)))[1] == 0
