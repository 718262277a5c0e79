"""The finished runs of a sweep, saved one by one so that a kill loses none of them."""

import json
from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from graftwood.errors import InputError
from graftwood.studies.trials import Record

_NAME = "journal.jsonl"


class Journal:
    """A line of JSON for each run. ``records`` has them by a trial's fingerprint and the seed."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        file.seek(0)
        # A kill can leave half a line at the end.
        whole, end, _ = file.read().rpartition(b"\n")
        lines = map(json.loads, whole.splitlines())
        self.records = {(str(trial), int(record["seed"])): record for trial, record in lines}
        file.truncate(len(whole + end))

    def add(self, fingerprint: str, record: Record) -> None:
        self.records[fingerprint, record["seed"]] = record
        self._file.write(json.dumps([fingerprint, record]).encode() + b"\n")
        self._file.flush()


@contextmanager
def open_journal(folder: Path, fingerprints: Set[str]) -> Iterator[Journal]:
    """The folder's journal, for one sweep at a time, unless it has runs of other trials."""
    path, way_out = folder / _NAME, "choose another folder with --out"
    try:
        with FileLock(path.with_suffix(".lock"), blocking=False), path.open("a+b") as file:
            try:
                journal = Journal(file)
            except (ValueError, TypeError, KeyError) as error:
                raise InputError(f'"{path}" is damaged; delete it, or {way_out}') from error
            if not {fingerprint for fingerprint, _ in journal.records} <= fingerprints:
                raise InputError(
                    f'"{folder}" holds runs with other settings or data; delete it, or {way_out}'
                )
            yield journal
    except Timeout as error:
        raise InputError(f'another sweep is writing to "{folder}"; wait, or {way_out}') from error
    except OSError as error:
        raise InputError(f'cannot write "{path}": {error.strerror}; {way_out}') from error
