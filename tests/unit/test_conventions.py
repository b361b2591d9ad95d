"""American spelling, the office's names, and times. Qt's CLDR data gives the right times."""

import re
from datetime import UTC, datetime

import pytest
from babel.messages.pofile import read_po
from PySide6.QtCore import QDate, QLocale, QTime

from holdfast import i18n
from holdfast.domain.content import VERDICT_NAMES, Verdict
from holdfast.domain.time_formats import written_day, written_time
from holdfast.i18n import LocaleSettings, _


@pytest.mark.parametrize("name", ["en_US", "en_US.UTF-8", "English_United States"])
def test_an_american_computer_respells_messages_and_nothing_that_is_filled_in(name):
    i18n.use_region(name)
    message = _("Cancelled. The licence of {postcode} has no postcode: see --colour, and colour.")
    assert message.format(postcode="Colour & Licence Ltd") == (
        "Canceled. The license of Colour & Licence Ltd has no ZIP code: see --colour, and color."
    )
    assert i18n.local_paper() == "letter"
    i18n.use_office(LocaleSettings(spelling="british"))
    assert _("Licence") == "Licence"


def test_no_message_keeps_a_british_ending_on_an_american_computer():
    i18n.use_region("en_US")
    with (i18n.translations_folder() / "holdfast.pot").open("rb") as template:
        messages = [each.id[1] if each.pluralizable else each.id for each in read_po(template)]
    british = r"\w{3,}(?:ours?|is(?:es?|ed|ing|er|ation)|[a-z]ell(?:ed|ing)|tres?|ogue)|\w+[cf]ence"
    found = set(re.findall(rf"\b(?:{british})\b", " ".join(map(_, messages)).lower()))
    assert found <= {"otherwise", "likewise", "revised", "promise", "misspelled", "advised"}


def test_another_region_keeps_its_spelling_and_paper():
    i18n.use_region("en_GB.UTF-8")
    assert (_("Postcode"), i18n.local_paper()) == ("Postcode", "a4")


@pytest.mark.parametrize("region", ["en_US", "en_GB"])
def test_every_hour_and_month_is_written_as_the_region_writes_it(region):
    i18n.use_region(region)
    locale = QLocale(region)
    for hour in range(24):
        when = datetime(2026, hour % 12 + 1, 3, hour, 5, tzinfo=UTC)
        time = locale.toString(QTime(hour, 5), QLocale.FormatType.ShortFormat)
        assert written_time(when).split() == time.split()
        assert locale.toString(QDate(2026, when.month, 3)).endswith(f" {written_day(when)}")


def test_the_offices_name_replaces_the_verdict_and_not_the_same_word_elsewhere():
    i18n.use_office(LocaleSettings(names={"violation": "Licence {x} fail"}, spelling="american"))
    assert _(VERDICT_NAMES[Verdict.VIOLATION]) == "Licence {x} fail"
    assert _("Violation") == VERDICT_NAMES[Verdict.VIOLATION] == "Violation"
