"""Asks an admin to confirm the list of people after a restore."""

from functools import partial

from PySide6.QtWidgets import QWidget

from holdfast.i18n import _
from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.services.office import people_after_restore
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader, keep_current
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.widgets.inputs import CheckBoxGroup

_NAMED_IN_BANNER = 5


class PeopleAfterRestoreBanner(Banner):
    def __init__(self, context: ScreenContext) -> None:
        confirm = button(_("Confirm the list"), kind="primary")
        super().__init__(tone=StatusTone.WARNING, actions=[confirm])
        self._context, self._list = context, people_after_restore.PeopleAfterRestoreReview()
        self._sign_in: int | None = None
        confirm.clicked.connect(self._confirm)

    def follow(self, page: QWidget) -> None:
        """Ask whenever the page is opened, and at a new sign-in, which every restore calls for."""

        def read(laptop: Laptop) -> int:
            return hash(laptop.account().token)

        def ask_if_new(sign_in: int) -> None:
            before, self._sign_in = self._sign_in, sign_in
            if before not in (None, sign_in):
                self._ask_office()

        keep_current(page, self._context, [ChangeTopic.OFFICE], read, ask_if_new)
        AutoReloader(page, self._context.worker, [], self._ask_office)

    def _ask_office(self) -> None:
        job = partial(people_after_restore.list_to_confirm, self._context.laptop)
        # With no link there is nothing to confirm, and the status line says why.
        self._context.worker.run_long_call(
            job, then=self._show, owner=self, failed=lambda _why: None, is_read=True
        )

    def _show(self, waiting: people_after_restore.PeopleAfterRestoreReview) -> None:
        self._list, lines = waiting, []
        if waiting.as_of:
            text = _(
                "The office was restored from a backup ({when}). "
                "Only admins can sign in until you confirm this list."
            )
            lines += [text.format(when=formats.moment(waiting.as_of))]
        if regained := [each.words for each in waiting.regained]:
            named = "; ".join(regained[:_NAMED_IN_BANNER]) + "…" * (
                len(regained) > _NAMED_IN_BANNER
            )
            text = _("The restore gave access back: {people}. Confirming takes it away again.")
            lines += [text.format(people=named)]
        if waiting.as_of:
            lines += [waiting.caution()]
        self.say("\n".join(lines))

    def _confirm(self) -> None:
        def confirm(dialog: FormDialog | None, give_back: set[str]) -> None:
            def done(_taken: object) -> None:
                self._show(people_after_restore.PeopleAfterRestoreReview())

            job = partial(people_after_restore.confirm_people, self._context.laptop, give_back)
            if dialog:
                self._context.worker.run_form(dialog, job, done, long=True)
            else:
                self._context.worker.run_long_call(
                    job, then=done, owner=self, title_if_slow=_("Sending to the office")
                )

        regained = {each.person.id: each.words for each in self._list.regained}
        if not regained:
            confirm(None, set())
            return
        text = _(
            "These changes were made after the backup, and the restore undid them. "
            "Those that are ticked are made again."
        )
        dialog = FormDialog(self, _("Confirm the list of people"), _("Confirm"), text=text)
        ticks = dialog.add_field(_("Make again"), CheckBoxGroup(regained, regained, 1))
        dialog.on_submit = lambda: confirm(dialog, regained.keys() - ticks.values())
        dialog.open()
