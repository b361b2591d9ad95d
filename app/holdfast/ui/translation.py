"""Gives the window the system's language and its region's way of writing numbers and dates."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from holdfast import i18n
from holdfast.ui import formats


@cache
def _translator_of(application: QCoreApplication) -> QTranslator:
    return QTranslator(application)


def install(application: QCoreApplication, folder: Path | None = None) -> None:
    """Before any widget is made. ``folder`` holds catalogues in place of the shipped ones."""
    locale = QLocale()
    i18n.use_separators(locale.groupSeparator(), locale.decimalPoint())
    i18n.use_region(locale.name())
    i18n.use_dates(formats.full_date)
    spoken = i18n.use_language(locale.uiLanguages(QLocale.TagSeparator.Underscore), folder)
    # Qt's menus and dialogs follow Holdfast, so that one window never mixes two languages.
    translator = _translator_of(application)
    application.removeTranslator(translator)
    qt_folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(QLocale(spoken), "qtbase", "_", qt_folder):
        application.installTranslator(translator)
