"""What the inspection's screen says about the state that its draft is in."""

from collections.abc import Callable
from functools import partial

from holdfast.domain.records import InspectionPhase
from holdfast.i18n import _
from holdfast.services.inspecting.form_session import FormSession, restore_writing
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.screen_registry import AMEND
from holdfast.ui.inspection.autosave import PendingSave
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button


def explanation(
    writing: FormSession, discard_amendment: Callable[[], object], show_signed: Callable[[], object]
) -> Banner | None:
    """For a form that is amending, already submitted, or returned."""
    record = writing.sheet.standing.record
    if writing.amending:
        words = _("You are amending approved content. It will need approving again.")
        if writing.is_overtaken:
            words = _(
                "The inspection changed after you began, so this amendment cannot be sent. "
                "Copy what you need from it, then discard it."
            )
        tone = StatusTone.WARNING if writing.is_overtaken else StatusTone.INFO
        return Banner(words, tone, actions=[button(_("Discard the amendment"), discard_amendment)])
    if writing.sheet.basis.phase is InspectionPhase.SUBMITTED:
        words = _("This is already submitted. A change makes a new revision, signed anew.")
        return Banner(words, actions=[button(_("Report and addendum"), show_signed)])
    if record and record.head.reason and record.phase is InspectionPhase.OPEN:
        words = _("Returned: {reason}").format(reason=record.head.reason)
        return Banner(words, StatusTone.WARNING, icon="undo-variant")
    return None


def discarded(context: ScreenContext, shown: PendingSave) -> Banner:
    """For a draft that a command ended. It comes back only if someone typing in it asks."""
    writing = shown.writing
    words = _("This draft was discarded or moved outside this window.")
    if writing.amending:
        words = _("The inspection was changed outside this window, which ended this amendment.")
    actions = [button(_("Close"), context.go.back)]
    if shown.content != writing.sheet.content:
        words = _("{cause} What you typed after that is not saved.").format(cause=words)
        job = partial(restore_writing, context.laptop, writing, shown.content)

        def reopen(left_out: int) -> None:
            context.go.inspection(shown.inspection, AMEND if writing.amending else None)
            if left_out:
                context.go.toast(_("Some photos were cleared away meanwhile. Add them again."))

        restore = partial(context.worker.run, job, then=reopen)
        actions.insert(0, button(_("Bring it back as it was shown"), restore))
    return Banner(words, StatusTone.WARNING, actions=actions)
