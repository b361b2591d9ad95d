"""What an admin sets for the whole office."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from holdfast.domain.base_types import clean_text, normalized
from holdfast.domain.records import OfficeSettings
from holdfast.i18n import _, ngettext
from holdfast.services.directory import read_directory
from holdfast.services.inspecting import photos_and_comments
from holdfast.services.laptop import ChangeTopic
from holdfast.services.office import office_settings
from holdfast.time_zones import zone_names
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.office.backups import BackupCard
from holdfast.ui.office.complaint_days import ComplaintDeadlinesCard
from holdfast.ui.office.street_map_card import StreetMapCard
from holdfast.ui.office.wording_cards import LocaleSettingsCard, ReportTextsCard, TermNamesCard
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.dialogs import ask_text, field
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.file_dialogs import ask_files
from holdfast.ui.widgets.inputs import NumberInput, days_unit
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column, row
from holdfast.ui.widgets.narrow_layouts import PaneRow
from holdfast.ui.widgets.page import scrolling
from holdfast.ui.widgets.unconfirmed_text import mark_unconfirmed

_LOGO_BOX = (150, 56)


class SettingsTab(QWidget):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        self._stored = OfficeSettings()
        self._stored_logo: bytes | None = None
        self._logo: bytes | None = None
        self._intervals: dict[str, NumberInput] = {}
        # The sites are counted while the widgets are made.
        self._load()
        AutoReloader(self, context.worker, [ChangeTopic.OFFICE], self._load).note_reading()
        self._save = button(_("Save changes"), self._send, kind="primary")
        self._undo = button(_("Discard changes"), self._discard)
        content = QWidget()
        # Before it is filled, since Qt styles a widget's children again each time it is moved.
        column(scrolling(content), row(None, self._undo, self._save), on=self)
        halves = PaneRow(gap=16, on=content)
        self._wording = texts, names, conventions, complaints = (
            ReportTextsCard(self._edited),
            TermNamesCard(self._edited),
            LocaleSettingsCard(self._edited),
            ComplaintDeadlinesCard(self._edited),
        )
        cards = self._reports_card(), self._inspecting_card(), StreetMapCard(context)
        left = column(*cards, texts, conventions, None)
        right = column(
            self._intervals_card(), complaints, self._zone_card(), BackupCard(context), names, None
        )
        halves.addLayout(left, 1)
        halves.addLayout(right, 1)
        self._offer_saving(False)

    def _reports_card(self) -> Card:
        self._letterhead = QPlainTextEdit(placeholderText=_("Address, telephone, opening hours"))
        self._letterhead.setFixedHeight(76)
        self._letterhead.textChanged.connect(self._edited)
        self._picture = labels.muted(wrap=False)
        self._picture.setAccessibleName(_("Logo"))
        self._remove = button(_("Remove"), lambda: self._show_logo(None), kind="quiet")
        card = Card(_("Reports"))
        card.add(field(_("Letterhead"), self._letterhead))
        card.add(row(self._picture, None, self._remove, button(_("Choose a logo…"), self._choose)))
        return card

    def _inspecting_card(self) -> Card:
        self._mark_rest = QCheckBox(_("Offer “Mark the rest compliant”"))
        self._mark_rest.toggled.connect(self._edited)
        self._photo = NumberInput(320, 12_000, _("pixels"))
        self._photo.setSingleStep(256)
        self._photo.valueChanged.connect(self._edited)
        self._purposes = QLineEdit(placeholderText=_("Separate them with commas"))
        self._purposes.textChanged.connect(self._edited)
        card = Card(_("Inspecting"))
        photo = field(_("A photo's long side"), self._photo)
        card.add(self._mark_rest, row(photo, field(_("More purposes of a visit"), self._purposes)))
        return card

    def _zone_card(self) -> Card:
        self._zone = DropDown(_("Time zone"))
        self._zone.currentIndexChanged.connect(self._edited)
        card = Card(_("Time zone"))
        about = _("Imports and exports use it to find the day of a visit that was stamped in UTC.")
        card.add(labels.muted(about), self._zone)
        return card

    def _intervals_card(self) -> Card:
        self._risks = QFormLayout()
        self._risks.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        card = Card(_("Routine visits"))
        about = _("How often each risk category is visited. The Desk shows what is coming due.")
        add = button(_("Add a category"), self._ask_for_category, icon="plus", kind="quiet")
        card.add(labels.muted(about), self._risks, row(add, None))
        return card

    def _load(self) -> None:
        def read() -> tuple[OfficeSettings, dict[str, int], bytes | None]:
            zone_names()  # It reads many files, once.
            settings = read_directory(laptop).settings
            logo = photos_and_comments.stored_file(laptop, settings.logo) if settings.logo else None
            return settings, office_settings.risk_categories(laptop), logo

        laptop = self._context.laptop
        self._context.worker.run(read, then=lambda found: self._show(*found), owner=self)

    def _show(self, settings: OfficeSettings, risks: dict[str, int], logo: bytes | None) -> None:
        # What a sync brings must not replace what is being typed.
        if self._save.isEnabled():
            return
        self._stored, self._stored_logo = settings, logo
        if self._letterhead.toPlainText().strip() != settings.letterhead:
            self._letterhead.setPlainText(settings.letterhead)
        self._mark_rest.setChecked(settings.mark_rest_compliant)
        self._photo.setValue(settings.photo_long_side)
        self._purposes.setText(", ".join(settings.purposes))
        zones = {name: name.replace("_", " ") for name in (settings.time_zone, *zone_names())}
        self._zone.offer((name, text or _("Each computer's own")) for name, text in zones.items())
        self._zone.pick(settings.time_zone)
        self._show_logo(logo)
        for card in self._wording:
            card.show_settings(settings)
        for risk, sites in risks.items():
            self._interval(risk, sites)
        for risk, days in self._intervals.items():
            days.setValue(self._stored_days(risk))
        self._offer_saving(False)

    def _stored_days(self, risk: str) -> int:
        stored = self._stored.routine_days.items()
        return next((days for name, days in stored if normalized(name) == normalized(risk)), 0)

    def _interval(self, risk: str, sites: int = 0) -> NumberInput:
        for name, days in self._intervals.items():
            if normalized(name) == normalized(risk):
                return days
        days = self._intervals[risk] = NumberInput(0, office_settings.LONGEST_INTERVAL, days_unit)
        days.setSpecialValueText(_("No interval"))
        days.setSingleStep(30)
        days.setAccessibleName(_("Days between visits for {risk}").format(risk=risk))
        days.valueChanged.connect(self._edited)
        count = ngettext("{n} site", "{n} sites", sites).format(n=formats.number(sites))
        words = column(labels.body(risk), labels.muted(count), gap=0)
        self._risks.addRow(row(StretchedLayoutItem(words), days))
        return days

    def _ask_for_category(self) -> None:
        title, label = _("Add a risk category"), _("Its name, as sites have it")
        ask_text(self, title, label, _("Add"), lambda risk: self._interval(risk).setValue(365))

    def _choose(self) -> None:
        def read(paths: list[Path]) -> None:
            job = partial(office_settings.read_logo, paths[0])
            self._context.worker.run_long_call(job, then=self._show_logo, owner=self)

        kinds = _("Pictures") + " (*.png *.jpg *.jpeg *.webp *.gif *.bmp *.tif *.tiff)"
        ask_files(self, _("Choose a logo"), kinds, read)

    def _show_logo(self, logo: bytes | None) -> None:
        self._logo, picture = logo, QPixmap()
        if logo and picture.loadFromData(logo):
            keep = Qt.AspectRatioMode.KeepAspectRatio
            smooth = Qt.TransformationMode.SmoothTransformation
            self._picture.setPixmap(picture.scaled(*_LOGO_BOX, keep, smooth))
        else:
            self._picture.setText(_("No logo"))
        self._remove.setVisible(bool(logo))
        self._edited()

    def _changes(self) -> tuple[dict[str, Any], dict[str, int]]:
        purposes = (clean_text(name).strip() for name in self._purposes.text().split(","))
        shown = {
            "letterhead": clean_text(self._letterhead.toPlainText()).strip(),
            "mark_rest_compliant": self._mark_rest.isChecked(),
            "photo_long_side": self._photo.value(),
            "time_zone": self._zone.value() or self._stored.time_zone,
            "purposes": tuple(dict.fromkeys(filter(None, purposes))),
        }
        for card in self._wording:
            shown |= card.values()
        changes = self._stored.differing(shown)
        if self._logo != self._stored_logo:
            changes["logo"] = None
        days = {risk: box.value() for risk, box in self._intervals.items()}
        return changes, {risk: n for risk, n in days.items() if n != self._stored_days(risk)}

    def _edited(self) -> None:
        self._offer_saving(any(self._changes()))

    def _offer_saving(self, changed: bool) -> None:
        self._save.setEnabled(changed)
        self._undo.setEnabled(changed)
        mark_unconfirmed(self, _("Settings") if changed else "")

    def _discard(self) -> None:
        self._offer_saving(False)
        self._load()

    def _send(self) -> None:
        def saved(_settings: OfficeSettings) -> None:
            self._discard()
            self._context.go.toast(_("Saved. Laptops get the settings as they sync."))

        (changes, days), laptop = self._changes(), self._context.laptop
        logo = self._logo if "logo" in changes else None
        job = partial(office_settings.change_settings, laptop, changes, logo=logo, intervals=days)
        self._context.worker.run_long_call(job, _("Saving the settings"), then=saved, owner=self)
