"""Carries out what an outbox item offers, asking first where work would be given up."""

from collections.abc import Callable
from functools import partial
from typing import Final, TypeVar

from PySide6.QtWidgets import QWidget

from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.outbox_views import OutboxView
from holdfast.i18n import N_, _
from holdfast.services import today
from holdfast.services.delivery import actions
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.delivery.outbox import OutboxDisplayRow
from holdfast.services.devices import own_work_export
from holdfast.services.inspecting import submitting
from holdfast.services.laptop import Laptop
from holdfast.ui import errors
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.prompts import ask_to_export, ask_to_sign_in
from holdfast.ui.sites.picker import pick_site
from holdfast.ui.widgets.buttons import button, relabel
from holdfast.ui.widgets.dialogs import FormDialog

T = TypeVar("T")

STEP_NAMES: Final = {
    OutboxAction.OPEN: N_("Open"),
    OutboxAction.REVIEW: N_("Review"),
    OutboxAction.SIGN_IN: N_("Sign in"),
    OutboxAction.RECALL: N_("Recall"),
    OutboxAction.EXPORT: N_("Export"),
    OutboxAction.CANCEL: N_("Cancel sending"),
    OutboxAction.WAIVE: N_("Stop waiting"),
    OutboxAction.TRY_AGAIN: N_("Try again"),
    OutboxAction.SEND_ANEW: N_("Send again"),
    OutboxAction.REATTACH: N_("Choose the site"),
    OutboxAction.REOPEN_DRAFT: N_("Correct it"),
    OutboxAction.MOVE_TO_NEW_INSPECTION: N_("Move to a new inspection"),
    OutboxAction.LEAVE_FOR_SUPERVISOR: N_("Leave for supervisor"),
    OutboxAction.KEEP_OFFICE_VERSION: N_("Keep the office's version"),
    OutboxAction.DISCARD: N_("Discard"),
}


class OutboxActionRunner:
    def __init__(self, context: ScreenContext, parent: QWidget) -> None:
        self._context, self._parent, self._go = context, parent, context.go

    def take(self, action: OutboxAction, item: OutboxDisplayRow) -> None:
        match action:
            case OutboxAction.OPEN:
                self._run(today.is_being_written, item, partial(self._open, item))
            case OutboxAction.REVIEW:
                self._go.review(item.key)
            case OutboxAction.SIGN_IN:
                ask_to_sign_in(self._context, self._parent)
            case OutboxAction.EXPORT:
                self._export(item, self._parent)
            case OutboxAction.RECALL:
                text = _(
                    "The office is asked to make “{title}” open again, so that you can change it. "
                    "What you submitted stays in its history."
                )
                recall = self._doing(submitting.recall_submission, item, _("The recall is queued."))
                self._ask(action, item, _("Recall this submission?"), text, recall)
            case OutboxAction.CANCEL:
                text = _("“{title}” will not be sent. An inspection becomes a draft again.")
                if item.view is OutboxView.CHECKING:
                    text = _("“{title}” may already have arrived. If it has not, it is cancelled.")
                cancel = partial(self._run, actions.cancel, item, self._cancelled)
                self._ask(action, item, _("Cancel sending?"), text, cancel)
            case OutboxAction.WAIVE:
                text = _(
                    "Do this only if the office can never be reached again. “{title}” may have "
                    "arrived, so sending it afresh could record it twice. What you wrote is kept."
                )
                waive = self._doing(actions.waive, item, _("Holdfast has stopped waiting."))
                self._ask(
                    action, item, _("Stop waiting for the outcome?"), text, waive, danger=True
                )
            case OutboxAction.TRY_AGAIN:
                self._doing(actions.try_again, item, _("Holdfast is trying again."))()
            case OutboxAction.SEND_ANEW:
                text = _("“{title}” is sent again just as you wrote it.")
                send = self._doing(actions.send_anew, item, _("It is queued again."))
                self._ask(action, item, _("Does this still stand?"), text, send)
            case OutboxAction.REATTACH:
                dropped = _(
                    "That site keeps its own details. Any that you entered or corrected for the "
                    "other one are dropped."
                )
                self._pick_site(item, partial(self._reattach, item), dropped)
            case OutboxAction.REOPEN_DRAFT:
                self._run(actions.reopen_draft, item, partial(self._correct, item))
            case OutboxAction.MOVE_TO_NEW_INSPECTION:
                text = _("Your version of “{title}” becomes a new draft, to sign and submit.")
                self._ask(
                    action, item, _("Move to a new inspection?"), text, partial(self._move, item)
                )
            case OutboxAction.LEAVE_FOR_SUPERVISOR:
                done = _("Left for a supervisor. You will see here what they decide.")
                self._doing(actions.leave_for_supervisor, item, done)()
            case OutboxAction.KEEP_OFFICE_VERSION:
                text = _("Your version of “{title}” will not be applied, and leaves the outbox.")
                done = _("The office's version stands.")
                keep = self._doing(actions.keep_office_version, item, done)
                self._ask(action, item, _("Keep the office's version?"), text, keep, danger=True)
            case OutboxAction.DISCARD:
                text = _("Your unsent work on “{title}” is deleted. This cannot be undone.")
                if item.about_an_action:
                    text = _(
                        "What was not done leaves the outbox. "
                        "Any other work of yours on “{title}” stays."
                    )
                discard = self._doing(actions.discard, item, _("Discarded."))
                self._ask(action, item, _("Discard this work?"), text, discard, danger=True)

    def _run(
        self,
        remedy: Callable[[Laptop, str], T],
        item: OutboxDisplayRow,
        then: Callable[[T], object],
    ) -> None:
        job = partial(remedy, self._context.laptop, item.key)
        self._context.worker.run(job, then=then, owner=self._parent)

    def _doing(
        self, remedy: Callable[[Laptop, str], object], item: OutboxDisplayRow, done: str
    ) -> Callable[[], None]:
        return partial(self._run, remedy, item, lambda _result: self._go.toast(done))

    def _ask(
        self,
        action: OutboxAction,
        item: OutboxDisplayRow,
        question: str,
        text: str,
        then: Callable[[], object],
        *,
        danger: bool = False,
    ) -> None:
        text, verb = text.format(title=item.title), _(STEP_NAMES[action])
        dialog = FormDialog(self._parent, question, verb, text=text, danger=danger)
        relabel(dialog.cancel_button, _("Go back"))
        if danger and OutboxAction.EXPORT in item.actions:
            export = partial(self._export, item, dialog)
            dialog.add(button(_("Export a copy first"), export, icon="export-variant"))
        dialog.accepted.connect(lambda: then())
        dialog.open()

    def _open(self, item: OutboxDisplayRow, being_written: bool) -> None:
        (self._go.inspection if being_written else self._go.record)(item.key)

    def _export(self, item: OutboxDisplayRow, parent: QWidget) -> None:
        export = partial(own_work_export.export_item, self._context.laptop, item.key)
        ask_to_export(self._context, parent, item.title, export)

    def _cancelled(self, for_certain: bool) -> None:
        self._go.toast(
            _("Taken back. The next sync makes sure that the office has no copy.")
            if for_certain
            else _("The office is being asked to cancel it. See Checking outcome.")
        )

    def _correct(self, item: OutboxDisplayRow, problems: tuple[ValidationProblem, ...]) -> None:
        self._go.inspection(item.key, problems[0].field if problems else None)

    def _pick_site(self, item: OutboxDisplayRow, then: Callable[[str], object], *more: str) -> None:
        goes = _("Your work on “{title}” goes to the site that you choose.")
        text = " ".join((goes.format(title=item.title), *more))
        pick_site(self._context, self._parent, text, then, suggested=item.duplicate_of)

    def _reattach(self, item: OutboxDisplayRow, site: str) -> None:
        self._doing(partial(actions.reattach, site=site), item, _("Moved to that site."))()

    def _move(self, item: OutboxDisplayRow, site: str | None = None) -> None:
        def refused(refusal: Refused) -> None:
            if site is None and refusal.code in ("site-gone", "not-found"):
                self._pick_site(item, partial(self._move, item))
            else:
                errors.present(refusal, self._parent)

        job = partial(actions.move_to_new_inspection, self._context.laptop, item.key, site)
        self._context.worker.run(job, then=self._go.inspection, owner=self._parent, failed=refused)
