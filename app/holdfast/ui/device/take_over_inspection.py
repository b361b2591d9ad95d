"""Taking over an inspection, complaint or correction that a colleague never sent."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from holdfast.i18n import _, ngettext
from holdfast.services.devices import colleague_bundles, hand_over
from holdfast.services.devices.hand_over_casework import CaseworkToHandOver
from holdfast.services.devices.unlock_methods import checked, opened
from holdfast.services.devices.unsent_visits import OTHER_VERSIONS, VisitToHandOver
from holdfast.services.laptop import Laptop
from holdfast.services.vaults import VaultFolder
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.device.unlock_fields import UnlockFields
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import Dialog, FormDialog
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.list_row import ListRow, RowAction
from holdfast.ui.widgets.row_list import RowList

_Work = VisitToHandOver | CaseworkToHandOver
#: Opens their work, inside a job.
_Opener = Callable[[], AbstractContextManager[Laptop]]


def ask_to_take_over(
    context: ScreenContext, parent: QWidget, folder: VaultFolder, user: str
) -> None:
    def submit() -> None:
        def read() -> tuple[_Opener, list[_Work]]:
            return _listed(partial(opened, folder, checked(folder, given())))

        given = fields.way_in()
        context.worker.run_form(dialog, read, show)

    def show(found: tuple[_Opener, list[_Work]]) -> None:
        _Drafts(context, parent, title, *found).open()

    title = _("Take over a draft of {user}'s").format(user=user)
    text = _(
        "Their vault stays locked to you unless they open it. If they have left, ask IT for a "
        "bundle that is sealed for you, so that the recovery key stays off this laptop."
    )
    dialog = FormDialog(parent, title, _("Open"), text=text, on_submit=submit, width=560)
    fields = UnlockFields(dialog, user)
    dialog.open()


def offer_bundled_work(context: ScreenContext, parent: QWidget, bundle: Path, user: str) -> None:
    """For a bundle that IT sealed for this person. Their open vault is all that it takes."""
    title = _("Take over a draft of {user}'s").format(user=user)
    context.worker.run_long_call(
        partial(_listed, partial(colleague_bundles.opened_for, context.laptop, bundle)),
        _("Importing"),
        then=lambda found: _Drafts(context, parent, title, *found).open(),
        owner=parent,
    )


def _listed(open_theirs: _Opener) -> tuple[_Opener, list[_Work]]:
    with open_theirs() as theirs:
        return open_theirs, hand_over.work_to_hand_over(theirs)


class _Drafts(Dialog):
    def __init__(
        self,
        context: ScreenContext,
        parent: QWidget,
        title: str,
        open_theirs: _Opener,
        found: list[_Work],
    ) -> None:
        super().__init__(parent, title, 680)
        self._context, self._open_theirs = context, open_theirs
        self._other_items = len(found) - 1
        hint = _("To take over an assignment, ask a supervisor to reassign it.")
        empty = EmptyState("file-outline", _("This vault holds no unsent inspection"), hint)
        drafts = RowList(context.worker, _("Unsent work"), empty)
        drafts.setMinimumHeight(280)
        drafts.set_rows([_as_row(each) for each in found])
        drafts.triggered.connect(lambda _action, chosen: self._take(chosen.data))
        self._error = Banner(tone=StatusTone.DANGER)
        text = _(
            "You check a visit and sign it. Its comments, photos and reports come too, and the "
            "record still names who made the visit."
        )
        close = layouts.row(None, button(_("Close"), self.reject))
        layouts.add(self.body, labels.body(text), drafts, self._error, close)

    def _take(self, work: _Work) -> None:
        def take() -> str:
            with open_theirs() as theirs:
                return hand_over.hand_over(theirs, work.id, context.laptop)

        def taken(mine: str) -> None:
            self.accept()
            notes = []
            if isinstance(work, CaseworkToHandOver):
                notes.append(_("It goes to the office with your next sync."))
            else:
                (context.go.inspection if work.content else context.go.record)(mine)
                notes += [_(OTHER_VERSIONS)] if work.others else []
            if others:
                text = ngettext(
                    "{n} other item was listed. Open the list again if you have yet to take it.",
                    "{n} other items were listed. Open the list again for any you have not taken.",
                    others,
                )
                notes.append(text.format(n=formats.number(others)))
            if notes:
                context.go.toast(" ".join(notes))

        context, open_theirs, others = self._context, self._open_theirs, self._other_items
        context.worker.run_long_call(
            take, _("Taking it over"), then=taken, owner=self, failed=self._error.show_refusal
        )


def _as_row(work: _Work) -> ListRow:
    changed = _("Last changed {when}").format(when=formats.moment(work.written_at))
    return ListRow(
        work.id,
        work.title,
        f"{work.subtitle} · {changed}",
        icon="file-edit-outline",
        actions=(RowAction("take", _("Take over")),),
        data=work,
    )
