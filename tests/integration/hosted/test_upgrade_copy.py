"""The plain copy that an upgrade makes, just before a hosted office is encrypted."""

import sys
from contextlib import ExitStack

import pytest

from holdfast.server.office import Office
from holdfast.server.storage import migrations
from tests.system.releases.frozen import FOLDER, Thawed


@pytest.mark.skipif(sys.platform == "win32", reason="An open file cannot be deleted there")
def test_it_is_overwritten_before_its_room_is_given_back(tmp_path, monkeypatch):
    with Thawed(FOLDER / "0.1.0", tmp_path / "release") as release, ExitStack() as stack:
        path, copies = release.office / "office.db.before-upgrade", []
        *earlier, last = migrations.MIGRATIONS

        def hold_the_copy(op):
            last(op)
            copies.append(stack.enter_context(path.open("rb")))

        monkeypatch.setattr(migrations, "MIGRATIONS", (*earlier, hold_the_copy))
        Office.open(release.office).close()

        assert not path.exists()
        assert set(copies[0].read()) == {0}
