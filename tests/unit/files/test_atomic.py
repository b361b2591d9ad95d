import os
import stat

import pytest

from holdfast.domain.errors import Refused
from holdfast.files.atomic import write_file

resource = pytest.importorskip("resource", reason="File sizes can be limited only on Unix.")


def test_a_save_that_runs_out_of_room_leaves_the_file_it_would_replace(tmp_path):
    report = tmp_path / "report.pdf"
    report.write_bytes(b"last week's")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**24, before[1]))
    try:
        with pytest.raises(Refused, match=r"report.pdf cannot be written \(File too large\)"):
            write_file(report, bytes(2**24 + 1))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)

    assert report.read_bytes() == b"last week's"
    assert list(tmp_path.iterdir()) == [report]


def test_a_replaced_file_becomes_private_and_a_link_stays_a_link(tmp_path):
    private, link = tmp_path / "audit.csv", tmp_path / "latest.csv"
    private.touch()
    private.chmod(0o666)
    link.symlink_to(private)

    write_file(link, b"new")

    assert link.is_symlink()
    assert (private.read_bytes(), stat.S_IMODE(private.stat().st_mode)) == (b"new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"rows")
        assert reader.read() == b"rows"
