"""A write replaces the whole file or nothing."""

import errno
import os

import pytest

from graftwood.errors import InputError
from graftwood.models.atomic import check_writable, write_atomically

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and named pipes")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "model.json"
    path.write_bytes(b"old")
    return path


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_no_other(old, monkeypatch, failure, raised):
    def fail(descriptor):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_atomically(old, b"new")
    assert [path.read_bytes() for path in old.parent.iterdir()] == [b"old"]


def test_checking_changes_nothing(old):
    check_writable(old)
    check_writable(old.with_name("new.json"))
    assert [path.read_bytes() for path in old.parent.iterdir()] == [b"old"]


@posix_only
def test_a_link_and_the_permissions_survive(old):
    old.chmod(0o640)
    link = old.with_name("latest.json")
    link.symlink_to(old)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == (b"new", 0o640)


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "it is a folder"), ("absent/m.json", "its folder does not exist")]
)
def test_a_place_that_cannot_hold_a_file(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name)


@posix_only
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        write_atomically(tmp_path / "pipe", b"new")
    assert (tmp_path / "pipe").is_fifo()
