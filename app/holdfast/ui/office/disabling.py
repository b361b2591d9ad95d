"""Disabling someone, with what they leave behind shown before and after."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from holdfast.domain.records import Person
from holdfast.i18n import _
from holdfast.services.office import people
from holdfast.services.office.disabled_users import DisablingSummary, read_leaving
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.desk.assigning import ask_to_reassign
from holdfast.ui.office.jobs import submit
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import Dialog, FormDialog


def ask_to_disable(context: ScreenContext, parent: QWidget, person: Person) -> None:
    def ask(leaving: DisablingSummary) -> None:
        def disabled(_id: str) -> None:
            if person.id != leaving.directory.me.id:
                show_loose_ends(context, parent, person)

        text = _("They can no longer sign in or send work. What they delivered stays.")
        title = _("Disable {name}?").format(name=person.name)
        words = "\n\n".join([text, *leaving.in_words(formats.day)])
        dialog = FormDialog(parent, title, _("Disable"), text=words, width=560)
        job = partial(people.change_person, context.laptop, person.id, disabled=True)
        dialog.on_submit = partial(submit, context, dialog, job, disabled)
        dialog.open()

    _read(context, parent, person, ask)


def show_loose_ends(context: ScreenContext, parent: QWidget, person: Person) -> None:
    def show(leaving: DisablingSummary) -> None:
        def reassign() -> None:
            dialog.accept()
            ask_to_reassign(context, parent, leaving.directory, leaving.reassignable)

        dialog = Dialog(parent, _("{name} is disabled").format(name=person.name), 560)
        buttons = [button(_("Close"), dialog.accept)]
        if leaving.reassignable:
            buttons.append(button(_("Reassign…"), reassign, kind="primary"))
        paragraphs = map(labels.body, leaving.in_words(formats.day))
        layouts.add(dialog.body, *paragraphs, layouts.row(None, *buttons))
        dialog.open()

    _read(context, parent, person, show)


def _read(
    context: ScreenContext,
    parent: QWidget,
    person: Person,
    then: Callable[[DisablingSummary], None],
) -> None:
    context.worker.run_long(
        lambda _progress: read_leaving(context.laptop, person.id),
        title=_("Asking the office"),
        then=then,
        owner=parent,
    )
