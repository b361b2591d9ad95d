"""The terms, approvals and mandates that a batch's notices are judged by, in memory."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from holdfast.domain.notices import Mandate, NoticeApproval, NoticeChannel, NoticeSettings


@dataclass
class NoticeBatchState:
    terms: NoticeSettings = field(default_factory=NoticeSettings)
    #: Whom each channel that is set up sends as.
    senders: Mapping[NoticeChannel, str] = field(default_factory=dict)
    approvals: dict[str, list[NoticeApproval]] = field(default_factory=lambda: defaultdict(list))
    mandates: dict[str, Mandate] = field(default_factory=dict)
    #: Reserved and spent by all the office's notices before this batch.
    committed: int = 0

    # What there is to write.
    changed_mandates: dict[str, None] = field(default_factory=dict)
    new_approvals: list[NoticeApproval] = field(default_factory=list)
    terms_changed: bool = False

    def put_mandate(self, mandate: Mandate) -> None:
        self.mandates[mandate.id] = mandate
        self.changed_mandates[mandate.id] = None

    def put_approval(self, approval: NoticeApproval) -> None:
        self.approvals[approval.notice].append(approval)
        self.new_approvals.append(approval)
