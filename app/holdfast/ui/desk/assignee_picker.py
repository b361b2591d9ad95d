"""A choice of inspector, among those whom the office would accept."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtWidgets import QWidget

from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.services.laptop import Laptop
from holdfast.services.supervising.assignees import Assignees
from holdfast.ui.context import ScreenContext
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.dialogs import field
from holdfast.ui.widgets.layouts import column
from holdfast.ui.widgets.picker import DropDown


class AssigneePicker(QWidget):
    """With ``or_the_same``, each inspection may keep its own inspector, if all of them can."""

    def __init__(self, context: ScreenContext, *, or_the_same: bool = False) -> None:
        super().__init__()
        self._context, self._or_the_same = context, or_the_same
        self._same_offered = False
        self._people = DropDown("", [(None, _("Choose…"))])
        self._hint = labels.muted(_("Only people in the site's team are listed."))
        column(field(_("Inspector"), self._people), self._hint, gap=6, on=self)
        self.setFocusProxy(self._people)

    def load(self, find: Callable[[Laptop, list[str]], Assignees], ids: Collection[str]) -> None:
        job = partial(find, self._context.laptop, list(ids))
        self._context.worker.run(job, then=self._offer, owner=self)

    def _offer(self, found: Assignees) -> None:
        self._same_offered = self._or_the_same and found.same_inspector
        first = _("The same inspector") if self._same_offered else _("Choose…")
        self._people.offer([(None, first), *((each.id, each.name) for each in found.people)])
        if len(found.teams) > 1:
            hint = _("Only people in all of these teams are listed: {teams}.")
        else:
            hint = _("Only people in the site's team are listed.")
        self._hint.setText(hint.format(teams=", ".join(found.teams)))

    def chosen(self) -> str:
        if self._people.value() is None:
            raise Refused("blank", _("Choose the inspector."))
        return str(self._people.value())

    def chosen_or_the_same(self) -> str | None:
        """None for the same inspector."""
        return self._people.value() if self._same_offered else self.chosen()
