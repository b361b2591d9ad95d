"""Everything that a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from holdfast.domain.content import Finding, InspectionContent, SiteAsSeen, signature_problems
from holdfast.domain.findings import FindingState
from holdfast.domain.records import ROUTINE, Evidence

Paper = Literal["a4", "letter"]


class ReportAnswer(NamedTuple):
    """A question and its answer as people read them. The caller leaves out hidden ones."""

    section: str
    label: str
    answer: str


@dataclass(frozen=True)
class EarlierRevision:
    #: None for a version that the office held until someone else settled it.
    number: int | None
    content: InspectionContent


@dataclass(frozen=True)
class ReportAmendment:
    """The version that this one revises. The report works out what differs."""

    before: InspectionContent
    reason: str = ""
    #: Without them the report can say only that answers changed, not which.
    answers_before: Sequence[ReportAnswer] | None = None


@dataclass(frozen=True)
class AddendumEntry:
    """Evidence for the addendum, with the name of whoever added it."""

    evidence: Evidence
    author: str


@dataclass(frozen=True, kw_only=True)
class Report:
    office_name: str
    site: SiteAsSeen
    content: InspectionContent
    number: str = ""
    site_kind: str = ""
    #: The content's findings, each with its place and what later visits found.
    states: Sequence[FindingState] = ()
    letterhead: str = ""
    logo: bytes | None = field(default=None, repr=False)
    purpose: str = ROUTINE
    checklist_title: str = ""
    inspector: str = ""
    #: As it should read, such as "86 of 100".
    score: str = ""
    answers: Sequence[ReportAnswer] = ()
    #: Bytes by hash. A photo that is not among them is shown as missing.
    photos: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    revision: int | None = None
    earlier: Sequence[EarlierRevision] = ()
    amendment: ReportAmendment | None = None
    addendum: Sequence[AddendumEntry] = ()
    imported: bool = False
    paper: Paper = "a4"

    @property
    def findings(self) -> Sequence[Finding]:
        return [each.finding for each in self.states] or self.content.findings

    @property
    def fingerprint(self) -> str:
        return self.content.fingerprint()

    @property
    def is_draft(self) -> bool:
        """Unsigned, or changed since it was signed."""
        return not self.imported and bool(signature_problems(self.content, required=True))
