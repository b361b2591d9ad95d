"""The Desk's line about sites that were found out of business."""

from functools import partial

from holdfast.domain.errors import Refused
from holdfast.i18n import _, ngettext
from holdfast.services.laptop import ChangeTopic
from holdfast.services.office import site_admin
from holdfast.services.supervising.closed_sites import (
    SiteRetirementRequest,
    read_retirement_requests,
)
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import keep_current
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.page import Page


class ClosedSiteBanner(Banner):
    """Shows one request at a time."""

    def __init__(self, context: ScreenContext, page: Page) -> None:
        retire = button(_("Retire the site"), self._retire)
        following = button(_("Next site"), self._show_next, kind="quiet")
        actions = [button(_("Open the visit"), self._open, kind="quiet"), following, retire]
        super().__init__(tone=StatusTone.WARNING, actions=actions)
        self._context, self._next = context, following
        self._requests: list[SiteRetirementRequest] = []
        topics = (ChangeTopic.INSPECTIONS, ChangeTopic.SITES)
        keep_current(page, context, topics, read_retirement_requests, self._take, lambda _why: None)

    def _take(self, requests: list[SiteRetirementRequest]) -> None:
        # The one in view stays, so that a sync cannot put another site under the pointer.
        shown = [each.site.id for each in self._requests[:1]]
        self._requests = sorted(requests, key=lambda each: each.site.id not in shown)
        self._show()

    def _show_next(self) -> None:
        self._requests.append(self._requests.pop(0))
        self._show()

    def _show(self) -> None:
        if not self._requests:
            self.say("")
            return
        first, *others = self._requests
        words = _("{inspector} found {site} out of business ({day}).").format(
            inspector=first.inspector,
            site=", ".join(filter(None, (first.site.name, first.site.address))),
            day=formats.day(first.found_at),
        )
        more = ngettext("{n} more site waits.", "{n} more sites wait.", len(others))
        self._next.setVisible(bool(others))
        self.say(f"{words} {more.format(n=len(others))}" if others else words)

    def _open(self) -> None:
        self._context.go.record(self._requests[0].inspection)

    def _retire(self) -> None:
        site = self._requests[0].site
        done = _("Retired {name}. It can be restored under Office.").format(name=site.name)

        def say(words: str) -> None:
            self.setEnabled(True)
            self._context.go.toast(words)

        def failed(why: Refused) -> None:
            say(why.message)

        self.setEnabled(False)
        job = partial(site_admin.change_site, self._context.laptop, site, retired=True)
        self._context.worker.run_to_end(
            job, _("Retiring the site"), then=lambda _none: say(done), owner=self, failed=failed
        )
