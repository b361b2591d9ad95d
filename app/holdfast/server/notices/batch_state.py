"""The notices, approvals and mandates that one transaction touches, in memory."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from holdfast.domain.notices import (
    Mandate,
    Notice,
    NoticeApproval,
    NoticeChannel,
    NoticeSettings,
    PreparedNotice,
)
from holdfast.server.batch.denial import OperationDenied


@dataclass
class NoticeBatchState:
    terms: NoticeSettings = field(default_factory=NoticeSettings)
    #: Whom each channel that is set up sends as.
    senders: Mapping[NoticeChannel, str] = field(default_factory=dict)
    notices: dict[str, Notice] = field(default_factory=dict)
    approvals: dict[str, list[NoticeApproval]] = field(default_factory=lambda: defaultdict(list))
    mandates: dict[str, Mandate] = field(default_factory=dict)
    #: Reserved and spent by all the office's notices, loaded or not.
    committed: int = 0
    #: By operation id: what was rendered and quoted before the lock was taken, or why not.
    drawn_up: Mapping[str, PreparedNotice | OperationDenied] = field(default_factory=dict)
    #: The batch sends again what a restored office has lost.
    restoring: bool = False
    #: The notices whose stored PDFs were read and found whole.
    whole: set[str] = field(default_factory=set)

    # What there is to write.
    changed: dict[str, None] = field(default_factory=dict)
    changed_mandates: dict[str, None] = field(default_factory=dict)
    new_approvals: list[NoticeApproval] = field(default_factory=list)
    terms_changed: bool = False

    def put(self, notice: Notice) -> None:
        before = self.notices.get(notice.id)
        if notice is before:
            return
        self.committed += notice.reserved + notice.spent
        self.committed -= before.reserved + before.spent if before else 0
        self.notices[notice.id] = notice
        self.changed[notice.id] = None

    def put_mandate(self, mandate: Mandate) -> None:
        self.mandates[mandate.id] = mandate
        self.changed_mandates[mandate.id] = None

    def put_approval(self, approval: NoticeApproval) -> None:
        self.approvals[approval.notice].append(approval)
        self.new_approvals.append(approval)
