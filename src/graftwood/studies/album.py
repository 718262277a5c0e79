"""What is kept of a study's runs: a record and a history of each, and the whole of the best."""

from dataclasses import dataclass, field

import pandas as pd

from graftwood.studies.trials import Record, Run


@dataclass
class Album:
    """The runs of one variant. The best is chosen on its fitness, never on the test rows."""

    best: Run
    records: list[Record] = field(default_factory=list)
    histories: list[pd.DataFrame] = field(default_factory=list)

    def add(self, run: Run) -> None:
        self.best = min(self.best, run, key=_rank)
        self.records.append(run.record)
        self.histories.append(run.result.history)


def labelled(variant: str, record: Record) -> Record:
    """The record with the name of its variant, if the study has variants.

    >>> labelled("", {"seed": 0}), labelled("plain", {"seed": 0})
    ({'seed': 0}, {'variant': 'plain', 'seed': 0})
    """
    return {"variant": variant, **record} if variant else record


def _rank(run: Run) -> tuple[float, int]:
    return float(run.result.hall_of_fame.costs()[0]), run.record["size"]
