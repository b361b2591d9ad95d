"""How a notice looks in a list."""

from typing import Final

from holdfast.domain.notice_status_text import DOCUMENT_NAMES, NoticeStage, stage_of
from holdfast.domain.notices import Notice, one_line
from holdfast.i18n import _
from holdfast.services.directory import OfficeDirectory
from holdfast.services.supervising import notices
from holdfast.ui import formats
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.widgets.row import ListRow

#: Only the provider's word that it was delivered is green.
_LOOKS: Final = {
    NoticeStage.UNKNOWN: (StatusTone.WARNING, "help-circle-outline"),
    NoticeStage.TO_APPROVE: (StatusTone.ACCENT, "file-eye-outline"),
    NoticeStage.TO_SEND: (StatusTone.ACCENT, "send-outline"),
    NoticeStage.TO_PRINT: (StatusTone.ACCENT, "printer-outline"),
    NoticeStage.TO_POST: (StatusTone.ACCENT, "email-outline"),
    NoticeStage.FAILED: (StatusTone.DANGER, "alert-circle-outline"),
    NoticeStage.BOUNCED: (StatusTone.DANGER, "email-alert-outline"),
    NoticeStage.QUEUED: (StatusTone.INFO, "clock-outline"),
    NoticeStage.SUBMITTING: (StatusTone.INFO, "clock-outline"),
    NoticeStage.ACCEPTED: (StatusTone.INFO, "email-fast-outline"),
    NoticeStage.POSTED: (StatusTone.INFO, "mailbox-outline"),
    NoticeStage.DELIVERED: (StatusTone.SUCCESS, "check-circle-outline"),
    NoticeStage.CANCELLED: (StatusTone.NEUTRAL, "cancel"),
    NoticeStage.ENDED: (StatusTone.WARNING, "alert-outline"),
    NoticeStage.REPLACED: (StatusTone.NEUTRAL, "swap-horizontal"),
    NoticeStage.DEALT_WITH: (StatusTone.NEUTRAL, "cancel"),
}


def status_of(notice: Notice) -> PillStatus:
    stage = stage_of(notice)
    return PillStatus(_(stage), *_LOOKS[stage])


def addressed(notice: Notice) -> str:
    prepared = notice.preparation
    what = _(DOCUMENT_NAMES[prepared.document])
    return _("{what} to {to}").format(what=what, to=one_line(prepared.to))


def timeline_row(notice: Notice, directory: OfficeDirectory) -> ListRow:
    lines = notices.timeline(notice, directory)
    return ListRow(
        notice.id,
        addressed(notice),
        sub_lines=tuple(f"{formats.moment(line.at)} · {line.words}" for line in lines),
        pills=(status_of(notice),),
        wrap_title=True,
    )
