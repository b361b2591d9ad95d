"""Sending and fetching, once."""

from holdfast.cli.dispatch import NOT_REACHED, REFUSED, error_document, exit_status
from holdfast.cli.output import CommandResult, paragraphs, table
from holdfast.cli.unlocking import unlocked_for_own_work
from holdfast.domain.link_state import LINK_WORDS, TURNED_AWAY, LinkState
from holdfast.domain.outbox_views import VIEW_NAMES, OutboxView
from holdfast.i18n import _
from holdfast.services import syncing
from holdfast.services.delivery import outbox
from holdfast.services.devices import ordered_wipes


def sync() -> CommandResult:
    with unlocked_for_own_work() as laptop:
        ended = syncing.sync_until_done(laptop)
        counts = outbox.count_views(laptop)
    views = {view: counts.get(view, 0) for view in OutboxView}
    document: dict[str, object] = {"link": ended.link, "views": views}
    status, words = 0, _(LINK_WORDS[ended.link])
    if ended.link is not LinkState.ONLINE:
        status = REFUSED if ended.link in TURNED_AWAY else NOT_REACHED
        document["error"] = {"code": ended.link, "message": words, "problems": []}
    if ended.problem:
        status, words = status or exit_status(ended.problem), ended.problem.message
        document["error"] = error_document(ended.problem)
    if ended.link in (LinkState.ONLINE, LinkState.SIGN_IN):
        orders = ordered_wipes.check_in(laptop.vault.folder.home)
        document["wiped"], words = orders.wiped, paragraphs(words, orders.in_words())
    listed = table((), [(_(VIEW_NAMES[view]), count) for view, count in views.items()])
    return CommandResult(document, paragraphs(words, listed), status)
