"""The difference between any two versions of an inspection."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from holdfast.domain.merge import FieldMerge
from holdfast.i18n import _
from holdfast.services.inspecting import inspection_view
from holdfast.services.inspecting.inspection_view import ContentVersion, InspectionDisplayData
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.photos.strip import PhotoStrip
from holdfast.ui.review.value_views import DiffTextView, earlier_value, entry_photos, later_value
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.dialogs import field
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.layouts import column, row
from holdfast.ui.widgets.narrow_layouts import PaneRow


class DifferencesView(QWidget):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        self._sheet: InspectionDisplayData | None = None
        self._outdated = False
        self._asked = 0
        self._old, self._new = DropDown(""), DropDown("")
        sides = PaneRow(gap=16)
        layouts.add(sides, field(_("From"), self._old), field(_("To"), self._new), stretch=1)
        self._cards = column()
        column(sides, self._cards, None, on=self)
        for picker in (self._old, self._new):
            picker.currentIndexChanged.connect(self._load)

    def show_sheet(self, sheet: InspectionDisplayData) -> None:
        before, self._sheet = self._sheet, sheet
        if before is None or before.versions != sheet.versions:
            for picker in (self._old, self._new):
                picker.offer((each.id, _name(each, sheet)) for each in sheet.versions)
            if len(sheet.versions) > 1:
                self.compare((sheet.shown or sheet.versions[-1]).id)

    def compare(self, new: str, old: str | None = None) -> None:
        """Without ``old``: a revision with the one before it, and any other with the latest."""
        assert self._sheet
        ids = [each.id for each in self._sheet.versions]
        earlier = [each.id for each in self._sheet.versions[: ids.index(new)] if each.number]
        if old is None and not earlier:
            old, new = new, ids[-1]
        for picker, version in ((self._old, old or earlier[-1]), (self._new, new)):
            with QSignalBlocker(picker):
                picker.pick(version)
        self._load()

    def showEvent(self, event: QShowEvent) -> None:
        if self._outdated:
            self._load()

    def _load(self) -> None:
        assert self._sheet
        # The cards of the last pair must not be read under the names of this one.
        layouts.clear(self._cards)
        self._asked += 1
        self._outdated = not self.isVisible()
        if self._outdated:
            return
        contents = {each.id: each.content for each in self._sheet.versions}
        pair = contents[self._old.value()], contents[self._new.value()]
        job = partial(
            inspection_view.difference, self._context.laptop, self._sheet.basis.checklist, *pair
        )
        self._context.worker.run(job, then=partial(self._show, self._asked), owner=self)

    def _show(self, asked: int, fields: list[FieldMerge]) -> None:
        if asked != self._asked:
            return
        card = Card()
        card.body.setSpacing(16)
        for each in fields:
            sides = row(gap=24)
            old = earlier_value(self._context, each, [each.mine])
            new = later_value(self._context, each, each.mine)
            for side, value in ((_("From"), old), (_("To"), new)):
                if isinstance(value, DiffTextView):
                    value.setAccessibleName(f"{each.info.label}: {side}")
                sides.addLayout(column(value, None, gap=0), 1)
            card.add(column(labels.strong(each.info.label), sides, gap=4))
            if photos := entry_photos(each):
                card.add(PhotoStrip(self._context, photos))
        if not fields:
            card.add(labels.muted(_("These two say the same.")))
        self._cards.addWidget(card)


def _name(version: ContentVersion, sheet: InspectionDisplayData) -> str:
    kind = _("Signed, not applied") if version.held else _("Yours, not delivered")
    if version.number:
        kind = _("Revision {number}").format(number=version.number)
    return " · ".join((kind, sheet.directory.name_of(version.author), formats.moment(version.at)))
