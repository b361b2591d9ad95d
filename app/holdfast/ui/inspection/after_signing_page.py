"""After signing: the site's copy, photos for the addendum, and going back to the site."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLabel, QWidget

from holdfast.domain.content import VERDICT_NAMES, InspectionContent, Photo
from holdfast.domain.records import Evidence
from holdfast.i18n import _, ngettext
from holdfast.reports.wording import finding_title
from holdfast.services.inspecting import inspection_view, photos_and_comments, reinspections
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.orders.visit_orders_card import visit_orders_card
from holdfast.ui.photos.strip import PhotoStrip
from holdfast.ui.record.comment_dialog import ask_for_comment
from holdfast.ui.record.status_style import VERDICT_LOOKS
from holdfast.ui.reports.preview import ReportPreviewDialog
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.layouts import StretchedLayoutItem, add, column, panel, row
from holdfast.ui.widgets.page import scrolling
from holdfast.ui.widgets.pill import StatusPill


class AfterSigningPage(QWidget):
    """``cards`` is the column of cards."""

    def __init__(
        self,
        context: ScreenContext,
        inspection_id: str,
        content: InspectionContent,
        *,
        amended: bool,
    ) -> None:
        super().__init__()
        self._context, self._inspection = context, inspection_id
        self._added: dict[str | None, tuple[PhotoStrip, QLabel]] = {}
        self._evidence: list[Evidence] = []
        title = _("The amended report") if amended else _("Before you leave")
        self.cards = column(self._make_outcome(title, content), self._make_addendum(content))
        whole = button(
            _("Open the record"), partial(self._leave_for, context.go.record, inspection_id)
        )
        done = button(_("Done"), context.go.back)
        column(scrolling(panel(self.cards, None)), row(None, whole, done), on=self)
        self._load()

    def _make_outcome(self, title: str, content: InspectionContent) -> Card:
        verdict = content.verdict
        pills = [StatusPill(_(VERDICT_NAMES[verdict]), *VERDICT_LOOKS[verdict])] if verdict else []
        card = Card(title, actions=pills)
        report = button(_("Report…"), self._preview, icon="file-document-outline", kind="primary")
        words = _("Print or save the site’s copy. The office gets that very copy too.")
        card.add(row(StretchedLayoutItem(labels.body(words)), report))
        self.setFocusProxy(report)
        job = partial(self._read, content)
        self._context.worker.run(job, then=partial(self._offer_return, card, content), owner=self)
        return card

    def _read(self, content: InspectionContent) -> inspection_view.InspectionDisplayData:
        """With the findings as they were signed, which the office may not have yet."""
        sheet = inspection_view.read_record(self._context.laptop, self._inspection)
        signed = inspection_view.read_visit(self._context.laptop, sheet, content)
        return replace(sheet, visit=signed)

    def _offer_return(
        self, card: Card, content: InspectionContent, sheet: inspection_view.InspectionDisplayData
    ) -> None:
        """Findings that a re-inspection has since found corrected are not open."""
        if orders := visit_orders_card(self._context, self, content, sheet.orders):
            self.cards.insertWidget(1, orders)
        still_open = sum(each.is_open for each in sheet.visit.findings)
        if still_open or content.follow_up:
            said = ngettext("{n} finding is open.", "{n} findings are open.", still_open)
            words = said.format(n=still_open)
            if content.follow_up:
                due = _("Follow up on {day}.").format(day=formats.full_date(content.follow_up))
                words = f"{words} {due}"
            again = button(
                _("Start the re-inspection"), self._reinspect, icon="clipboard-arrow-right"
            )
            card.add(row(StretchedLayoutItem(labels.body(words)), again))

    def _make_addendum(self, content: InspectionContent) -> Card:
        card = Card(_("Add to the report"))
        words = _("What you add now is printed as an addendum. The signed content stays as it is.")
        card.add(labels.muted(words))
        about = {each.id: finding_title(each) for each in content.findings}
        for finding, title in (*about.items(), (None, _("The site as a whole"))):
            strip = PhotoStrip(
                self._context,
                on_add=partial(self._add_photo, finding),
                store_edit=partial(self._store_edit, finding),
                on_edit=lambda _old, _new: self._load(),
            )
            comments = labels.body()
            heading = row(StretchedLayoutItem(labels.strong(title)))
            if finding:
                ask = partial(self._ask_comment, finding, title)
                add(heading, button(_("Add a comment…"), ask, kind="quiet"))
            card.add(column(heading, comments, strip, gap=4))
            comments.hide()
            self._added[finding] = (strip, comments)
        return card

    def _ask_comment(self, finding: str, title: str) -> None:
        ask_for_comment(self._context, self, title, self._inspection, self._load, finding)

    def _add_photo(self, finding: str | None, photo: Photo) -> None:
        job = partial(
            photos_and_comments.add_evidence,
            self._context.laptop,
            self._inspection,
            "",
            photo,
            finding,
        )
        self._context.worker.run(job, then=lambda _operation: self._load(), owner=self)

    def _store_edit(self, finding: str | None, old: Photo, new: Photo | None) -> None:
        item = next(each for each in self._evidence if (each.finding, each.photo) == (finding, old))
        photos_and_comments.change_late_photo(self._context.laptop, self._inspection, item, new)

    def _load(self) -> None:
        job = partial(photos_and_comments.read_evidence, self._context.laptop, self._inspection)
        self._context.worker.run(job, then=self._show, owner=self)

    def _show(self, added: list[Evidence]) -> None:
        self._evidence = added
        for finding, (strip, comments) in self._added.items():
            own = [each for each in added if each.finding == finding]
            strip.set_photos(each.photo for each in own if each.photo)
            labels.show_text(
                comments, "\n".join(each.text for each in own if each.text and finding)
            )

    def _preview(self) -> None:
        self._context.worker.flush()
        ReportPreviewDialog(self._context, self._inspection, self).open()

    def _reinspect(self) -> None:
        job = partial(reinspections.start_reinspection, self._context.laptop, self._inspection)
        then = partial(self._leave_for, self._context.go.inspection)
        self._context.worker.run(job, then=then, owner=self)

    def _leave_for(self, go: Callable[[str], None], inspection_id: str) -> None:
        """In place of this screen, since coming back to it would open the signed form again."""
        self._context.go.back()
        go(inspection_id)
