import pytest
from PySide6.QtCore import QObject

from holdfast.services.vaults import LaptopFolder
from holdfast.ui.widgets.file_dialogs import ask_where_to_save


@pytest.fixture
def window(launch, tmp_path):
    return launch(LaptopFolder(tmp_path / "home"))


def test_a_path_is_taken_when_the_dialog_is_seen_before_it_has_the_focus(window, tmp_path):
    """A job's answer now and then opens it at the very end of a round of events, as here."""
    chosen, last = [], QObject(window.window)
    last.destroyed.connect(
        lambda: ask_where_to_save(window.window, "Export", "work.zip", "", chosen.append)
    )
    last.deleteLater()

    window.give_file(tmp_path / "mine.zip")

    assert chosen == [tmp_path / "mine.zip"]
