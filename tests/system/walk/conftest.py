import pytest
from PySide6.QtCore import QLocale

from holdfast.ui import translation


@pytest.fixture
def in_germany(qapp):
    """The region of a German computer. Afterwards the language is put back too."""
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(before)
    translation.install(qapp)
