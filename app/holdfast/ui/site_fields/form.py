"""A site's fields, a tab for each group, for adding, correcting and editing it."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QTabWidget, QWidget

from holdfast.domain.base_types import clean_text
from holdfast.domain.sites import EDITED_FIELDS, SiteDetails, SiteField, SiteFormSection
from holdfast.i18n import _
from holdfast.services.sites import SHARED_FIELDS, suggested_values
from holdfast.ui.context import ScreenContext
from holdfast.ui.position.site_position import SitePositionRow
from holdfast.ui.theme import GAP
from holdfast.ui.widgets.date_edit import DateEdit
from holdfast.ui.widgets.dialogs import field
from holdfast.ui.widgets.layouts import Part, column, panel
from holdfast.ui.widgets.suggesting_edit import SuggestingLineEdit

#: How many of a line's twelve columns a field takes, if not half.
_SPANS = {
    **dict.fromkeys(("reference", "kind", "risk", "district"), 3),
    **dict.fromkeys(("city", "state", "postcode"), 4),
    **dict.fromkeys(("contact", "email", "phone"), 4),
    **dict.fromkeys(("owner", "mailing_address", "site_notes"), 12),
}


class SiteForm(QWidget):
    def __init__(self, context: ScreenContext, site: SiteDetails) -> None:
        super().__init__()
        tabs = QTabWidget()
        for each_part in (tabs, tabs.tabBar()):
            each_part.setAccessibleName(_("The site's details"))
        self._edits: dict[str, QLineEdit] = {}
        expiry = site.licence_expiry
        self._expires = QCheckBox(_("It expires"))
        self._expires.setChecked(bool(expiry))
        self._expiry = DateEdit(date.fromisoformat(expiry) if expiry else date.today())
        self._expiry.setEnabled(bool(expiry))
        self._expires.toggled.connect(self._expiry.setEnabled)
        for group in SiteFormSection:
            grid, used = QGridLayout(), 0
            grid.setSpacing(GAP)
            for each in (f for f in EDITED_FIELDS if f.group is group):
                span = _SPANS.get(each.name, 6)
                grid.addLayout(column(self._input(each, site), None), *divmod(used, 12), 1, span)
                used += span
            for place in range(12):
                grid.setColumnStretch(place, 1)
            page = panel(grid, None, gap=0)
            page.setContentsMargins(0, GAP, 0, 4)
            tabs.addTab(page, _(group.value))
        here = SitePositionRow(context, self._edits["latitude"], self._edits["longitude"])
        column(tabs, here, on=self)
        self.setFocusProxy(self._edits["name"])
        self._shown = self.values()
        suggest = partial(suggested_values, context.laptop)
        context.worker.run_long_call(suggest, then=self._offer, owner=self)

    def values(self) -> dict[str, str]:
        typed = {name: clean_text(edit.text()).strip() for name, edit in self._edits.items()}
        expiry = self._expiry.value().isoformat() if self._expires.isChecked() else ""
        return typed | {"licence_expiry": expiry}

    def changes(self) -> dict[str, str]:
        return {name: text for name, text in self.values().items() if text != self._shown[name]}

    def _input(self, each: SiteField, site: SiteDetails) -> Part:
        if each.name == "licence_expiry":
            return column(self._expires, field(_(each.label), self._expiry))
        edit = SuggestingLineEdit() if each.name in SHARED_FIELDS else QLineEdit()
        edit.setText(getattr(site, each.name))
        edit.setCursorPosition(0)
        if each.name in ("mailing_address", "licence", "site_notes"):
            edit.setPlaceholderText(_(each.help))
        self._edits[each.name] = edit
        return field(_(each.label), edit)

    def _offer(self, suggestions: Mapping[str, Sequence[str]]) -> None:
        for name, edit in self._edits.items():
            if isinstance(edit, SuggestingLineEdit):
                edit.offer(suggestions[name])
