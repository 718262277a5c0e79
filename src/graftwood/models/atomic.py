"""Replacing a file in one step, so that a failed write leaves the old content whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from graftwood.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    """Put ``content`` at ``path``, or raise InputError and change nothing."""
    with _draft_beside(path) as (draft, destination):
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        # There may be no old file, and some file systems have no permissions to keep.
        with suppress(OSError):
            shutil.copymode(destination, draft)
        os.replace(draft, destination)


def check_writable(path: Path) -> None:
    """Raise now the error that writing to ``path`` would raise after a long search."""
    with _draft_beside(path):
        pass


@contextmanager
def _draft_beside(path: Path) -> Iterator[tuple[Path, Path]]:
    """A new empty file, and the file in the same folder that it may replace."""
    try:
        # Replacing a link would cut it off from the file that it points to.
        destination = Path(os.path.realpath(path))
        _check_replaceable(destination)
        draft = destination.with_name(f".graftwood-{os.urandom(8).hex()}.tmp")
        draft.touch(exist_ok=False)
        try:
            yield draft, destination
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror
        raise InputError(f'cannot write "{path}": {cause}; choose another path') from error


def _check_replaceable(destination: Path) -> None:
    # os.replace asks only the folder, and would put a file in place of a device or a pipe.
    if destination.is_dir():
        raise OSError(errno.EISDIR, "it is a folder")
    if destination.exists() and not destination.is_file():
        raise OSError(errno.EINVAL, "it is not an ordinary file")
    if destination.exists() and not os.access(destination, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
