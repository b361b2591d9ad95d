"""Translations from the template to the screen, and dates and numbers in another region."""

from datetime import date, datetime

import pytest
from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po
from PySide6.QtCore import QCoreApplication, QLocale

from holdfast import i18n
from holdfast.domain.content import Finding, InspectionContent
from holdfast.domain.merge import merge_content
from holdfast.domain.merge_fields import MergeFieldInfo
from holdfast.i18n import _, ngettext
from holdfast.services.supervising import notice_settings
from holdfast.sync.clock import Clock
from holdfast.ui import formats, translation
from holdfast.ui.widgets.date_edit import DateEdit
from scripts import translations

DAYS = ("{n} day ago", "{n} days ago")


def translate(folder, words):
    """As a translator does. Returns the script's objections."""
    template, german = Catalog(), Catalog(locale="de", fuzzy=False)
    for source, text in words.items():
        template.add(source)
        german.add(source, text)
    with (folder / "de.po").open("wb") as file:
        write_po(file, german)
    return translations.refresh(folder, template)


def qts_word_for_cancel():
    return QCoreApplication.translate("QPlatformTheme", "Cancel")


@pytest.fixture
def german(qapp, in_germany, tmp_path):
    assert not translate(tmp_path, {"Today": "Heute", DAYS: ("vor {n} Tag", "vor {n} Tagen")})
    return tmp_path


def test_the_systems_language_is_spoken_by_holdfast_and_by_qt(qapp, german):
    QLocale.setDefault(QLocale("de_AT"))
    translation.install(qapp, german)

    assert [_("Today"), _("Sites"), _("")] == ["Heute", "Sites", ""]
    assert ngettext(*DAYS, 2) == "vor {n} Tagen"
    assert qts_word_for_cancel() == "Abbrechen"


def test_a_language_with_no_translation_gives_english_throughout(qapp, german):
    QLocale.setDefault(QLocale("fr_FR"))
    translation.install(qapp, german)

    assert (_("Today"), qts_word_for_cancel()) == ("Today", "Cancel")


def test_a_person_who_prefers_english_gets_it(german, monkeypatch):
    assert i18n.use_language(["en_US", "de_DE"], german) == "en"
    assert i18n.use_language(["fr_FR", "de_DE"], german) == "de_DE"
    monkeypatch.setenv(i18n.OVERRIDE, "en")
    assert i18n.use_language(["de_DE"], german) == "en"


@pytest.mark.parametrize("text", ["Fällig {Tag}", "Fällig {day", "Fällig {day.__class__}"])
def test_a_translation_with_a_wrong_placeholder_is_not_compiled(tmp_path, text):
    (objection,) = translate(tmp_path, {"Due {day}": text})

    assert text in objection
    assert not list(tmp_path.rglob("*.mo"))


def test_a_translation_with_nothing_translated_yet_is_compiled(tmp_path):
    template = Catalog()
    template.add("Today")
    template.add(DAYS)
    translate(tmp_path, {})

    assert not translations.refresh(tmp_path, template)
    assert 'msgid "Today"' in (tmp_path / "de.po").read_text("utf-8")


def test_dates_and_numbers_follow_the_region_even_in_english(qapp, in_germany):
    translation.install(qapp)

    assert formats.full_date(date(2026, 10, 3)) == "3. Okt. 2026"
    assert DateEdit(date(2026, 10, 3)).text() == "3. Okt. 2026"
    assert formats.time_of_day(datetime(2026, 10, 3, 15, 4).astimezone()) == "15:04"
    assert (formats.number(12_500), formats.size(2_400_000)) == ("12.500", "2,4 MB")
    assert _("Read {count:,} lines…").format(count=12_500) == "Read 12.500 lines…"


def test_a_deadline_under_review_follows_the_region(qapp, in_germany):
    translation.install(qapp)
    raised = Finding(id=Clock().new_id(), title="Loose rail", correct_by=date(2026, 10, 3))

    merged = merge_content(
        InspectionContent(),
        InspectionContent(findings=(raised,)),
        InspectionContent(),
        MergeFieldInfo,
    )

    (entry,) = (each for each in merged.fields if each.changed)
    assert "correct by 3. Okt. 2026" in entry.mine


def test_money_is_typed_and_shown_with_the_regions_comma(qapp, in_germany, town, open_window):
    translation.install(qapp)
    window = open_window(town.admin)
    window.go("Office")
    tabs = window.screen.tabs
    window.open_tab(tabs.tabBar(), [*map(tabs.tabText, range(tabs.count()))].index("Notices"))

    window.click("Change the budget…")
    window.type("All that may be spent", "1.250,50")
    window.click("Save")

    window.sees("1.250,50 USD")
    assert notice_settings.read_office(town.admin.laptop).terms.budget == 125_050
