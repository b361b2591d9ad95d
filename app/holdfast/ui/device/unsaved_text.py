"""Unconfirmed text goes into its author's vault at locking, in case their dialogs are closed."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.services.devices import unsaved_text
from holdfast.services.devices.unsaved_text import Typed
from holdfast.services.laptop import Laptop
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.save_retry import keep_trying, unsaved_on
from holdfast.ui.widgets.buttons import relabel
from holdfast.ui.widgets.dialogs import FormDialog


class UnsavedTextKeeper:
    key = "left typing"
    files = ()

    def __init__(self, context: ScreenContext, typed: list[Typed]) -> None:
        self._context, self._typed = context, typed
        self.title = ", ".join(dict.fromkeys(title for title, _label, _text in typed))
        if typed:
            context.worker.run(partial(self.keep, context.laptop), failed=self._refused)
            context.worker.flush()

    def keep(self, laptop: Laptop) -> None:
        unsaved_text.keep_unsaved_text(laptop, self._typed)

    def take_back(self) -> None:
        """Its author is back, and has it in its fields."""
        laptop = self._context.laptop
        unsaved_on(laptop).pop(self.key, None)
        if self._typed:
            job = partial(unsaved_text.forget_unsaved_text, laptop, self._typed)
            # At worst it is offered once more.
            self._context.worker.run(job, failed=lambda _why: None)

    def _refused(self, _why: Refused) -> None:
        unsaved_on(self._context.laptop)[self.key] = self
        keep_trying(self._context, self.key)


def offer_unsaved_text(context: ScreenContext, parent: QWidget) -> None:
    job = partial(unsaved_text.read_unsaved_text, context.laptop)
    context.worker.run(job, then=partial(_offer, context, parent), owner=parent)


def _offer(context: ScreenContext, parent: QWidget, typed: list[Typed]) -> None:
    def discard() -> None:
        job = partial(unsaved_text.forget_unsaved_text, context.laptop, typed)
        context.worker.run_form(dialog, job)

    if not typed:
        return
    text = _(
        "This was still in its fields when your screen was closed. Copy what you need. "
        "Until you discard it, it is shown again each time that your vault is opened."
    )
    title = _("What you were typing")
    dialog = FormDialog(
        parent, title, _("Discard"), text=text, on_submit=discard, danger=True, width=600
    )
    relabel(dialog.cancel_button, _("Later"))
    words = "\n\n".join(f"{where} · {label}\n{each}" for where, label, each in typed)
    dialog.add_field(_("Your text"), QPlainTextEdit(words, readOnly=True))
    dialog.open()
