"""What an inspector writes: the content of one revision of an inspection."""

import hashlib
from collections.abc import Iterable
from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Final, Literal

from pydantic import Field, StringConstraints

from holdfast.domain.base_types import Id, Instant, Name, Sha256, StrictModel, Text
from holdfast.domain.canonical_json import canonical_json
from holdfast.domain.errors import ValidationProblem
from holdfast.domain.report_wording import ReportWording
from holdfast.domain.served_orders import OrderLiftedAtVisit, ServedOrder, lift_problems
from holdfast.i18n import N_, RenamableTerm, _


class Verdict(StrEnum):
    PASS = "pass"
    CONDITIONAL = "conditional"
    VIOLATION = "violation"
    NOT_INSPECTED = "not-inspected"


class Severity(StrEnum):
    IMMINENT = "imminent"
    CRITICAL = "critical"
    MAJOR = "major"
    MINOR = "minor"


class VisitScope(StrEnum):
    #: The whole checklist is asked, and the visit has a score.
    FULL = "full"
    #: No answer is required, what has none was not observed, and there is no score.
    LIMITED = "limited"


class NoEntryReason(StrEnum):
    LOCKED = "locked"
    REFUSED = "refused"
    OUT_OF_BUSINESS = "out-of-business"
    NOT_FOUND = "not-found"


SCOPE_NAMES: Final = {
    VisitScope.FULL: N_("The whole checklist"),
    VisitScope.LIMITED: N_("Limited: questions with no answer were not observed"),
}
NO_ENTRY_NAMES: Final = {
    NoEntryReason.LOCKED: N_("Locked"),
    NoEntryReason.REFUSED: N_("Entry refused"),
    NoEntryReason.OUT_OF_BUSINESS: N_("Out of business"),
    NoEntryReason.NOT_FOUND: N_("Not found"),
}
SERIOUS: Final = frozenset({Severity.IMMINENT, Severity.CRITICAL})
#: ``_`` gives the office's own name for each of these, where it has one.
VERDICT_NAMES: Final = RenamableTerm.table(
    {
        Verdict.PASS: N_("Pass"),
        Verdict.CONDITIONAL: N_("Conditional"),
        Verdict.VIOLATION: N_("Violation"),
        Verdict.NOT_INSPECTED: N_("Not inspected"),
    }
)
SEVERITY_NAMES: Final = RenamableTerm.table(
    {
        Severity.IMMINENT: N_("Imminent hazard"),
        Severity.CRITICAL: N_("Critical"),
        Severity.MAJOR: N_("Major"),
        Severity.MINOR: N_("Minor"),
    }
)


#: A mark's points are in thousandths of the picture's width and height, from its top left.
MARK_SPAN: Final = 1000
MarkShape = Literal["arrow", "ring"]
_Coordinate = Annotated[int, Field(ge=0, le=MARK_SPAN)]


class PhotoAnnotation(StrictModel):
    """An arrow from start to end, or the ring inside the box that has them as corners."""

    shape: MarkShape
    start: tuple[_Coordinate, _Coordinate]
    end: tuple[_Coordinate, _Coordinate]


class Photo(StrictModel):
    """A photo or other attached file, named by the hash of its bytes."""

    sha256: Sha256
    caption: Text = ""
    media_type: Name = "image/jpeg"
    name: Name = ""
    #: The key of the answer that this file is, if it answers a question.
    question: Name = ""
    #: By the camera's clock, which often names no zone. None if the file did not say.
    taken_at: datetime | None = None
    added_at: Instant | None = None
    #: Shown over the picture, which is never changed. Those of 0.1.0 were drawn into it.
    marks: tuple[PhotoAnnotation, ...] = ()


class Finding(StrictModel):
    """One violation in one place. A question can raise several."""

    id: Id
    #: The key of the answer that raised it; empty for a finding outside the checklist.
    question: Name = ""
    #: The question's words; outside the checklist, what is wrong. For reading, use ``headline``.
    title: Text = ""
    #: What is wrong, as the checklist or the inspector words it.
    wording: Text = ""
    #: Where it is. Inside a repeat, the label of its row.
    location: Name = ""
    citation: Name = ""
    severity: Severity = Severity.MINOR
    #: What was seen.
    text: Text = ""
    #: What the operator must do.
    action: Text = ""
    correct_by: date | None = None
    corrected_on_site: bool = False
    repeat: bool = False
    photos: tuple[Photo, ...] = ()
    #: In a re-inspection: the earlier finding that this one carries over, and whether it has
    #: been put right since (None until the inspector says).
    carried_from: Id | None = None
    corrected: bool | None = None
    #: Why it was withdrawn; empty while it stands. It is then neither open nor corrected.
    withdrawn: Text = ""
    #: The key of the reading that it is about, if it was raised from one.
    reading: Name = ""

    @property
    def is_withdrawn(self) -> bool:
        return bool(self.withdrawn.strip())

    @property
    def is_open(self) -> bool:
        """As its own visit left it. ``finding_history`` knows what later visits found."""
        return not (self.corrected_on_site or self.corrected or self.is_withdrawn)

    @property
    def headline(self) -> str:
        """What is wrong. A checklist words a rule as it is when met: "Exits are clear"."""
        if wording := self.wording.strip():
            return wording
        title = self.title.strip()
        return _("Not met: {rule}").format(rule=title) if self.question and title else title


class SignerRole(StrEnum):
    #: Whoever wrote this revision: the inspector, or a supervisor who revised it.
    INSPECTOR = "inspector"
    REPRESENTATIVE = "representative"


class SignatureStatus(StrEnum):
    SIGNED = "signed"
    REFUSED = "refused"
    ABSENT = "absent"


#: Pen strokes in a 600 by 200 box, as whole numbers: "x,y x,y;x,y x,y".
Drawing = Annotated[str, StringConstraints(max_length=100_000, pattern=r"^[0-9,; ]*$")]


class Signature(StrictModel):
    name: Name
    fingerprint: Sha256
    role: SignerRole = SignerRole.INSPECTOR
    assent: SignatureStatus = SignatureStatus.SIGNED
    drawing: Drawing = ""
    signed_at: Instant | None = None
    #: The signer's position, such as "Manager".
    title: Name = ""
    #: What the site's representative was shown that their signature acknowledges.
    acknowledges: Text = ""
    #: With the inspector's: the office's words on that day, which the report then always uses.
    terms: ReportWording | None = None


class VisitInspector(StrictModel):
    """The person who made a visit."""

    id: Id
    name: Name


class SiteAsSeen(StrictModel):
    """A site's identity on the day of a visit. Later changes to the register do not reach it."""

    name: Name
    address: Name = ""
    reference: Name = ""
    permit_holder: Name = ""
    city: Name = ""
    state: Name = ""
    postcode: Name = ""


class InspectionContent(StrictModel):
    #: Stamped with the times, and so signed. Read them through ``visit_identity``, since content
    #: that was imported, sent by a program or written by 0.1.0 may lack them.
    inspector: VisitInspector | None = None
    site: SiteAsSeen | None = None
    time_in: Instant | None = None
    time_out: Instant | None = None
    #: The inspector gave the time out, so signing does not stamp it again.
    time_out_corrected: bool = False
    scope: VisitScope = VisitScope.FULL
    verdict: Verdict | None = None
    #: Why the verdict is milder than the findings suggest.
    verdict_reason: Text = ""
    #: Why the site was not inspected.
    reason: Text = ""
    #: Set where that was a failure to get in. ``reason`` says it in words.
    no_entry: NoEntryReason | None = None
    notes: Text = ""
    office_notes: Text = ""
    #: Keyed by question name. A repeat's own key lists its row ids, separated by spaces, and an
    #: answer inside a row is keyed ``repeat[row].name``. Unanswered questions are left out.
    answers: dict[Name, Text] = Field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    follow_up: date | None = None
    #: Copies of the orders served at this visit, so that its signatures cover them.
    orders: tuple[ServedOrder, ...] = ()
    lifts: tuple[OrderLiftedAtVisit, ...] = ()
    photos: tuple[Photo, ...] = ()
    signatures: tuple[Signature, ...] = ()

    def fingerprint(self) -> str:
        """What a signature covers. Defaults are left out so that adding a field breaks none."""
        left_out = {"signatures", "answers"}
        signed = self.model_dump(mode="json", exclude=left_out, exclude_defaults=True)
        # They are the bulk of it, and plain text already.
        if self.answers:
            signed["answers"] = self.answers
        return hashlib.sha256(canonical_json(signed)).hexdigest()

    def unsigned(self) -> "InspectionContent":
        return self.replace(signatures=()) if self.signatures else self

    def signature(self, role: SignerRole = SignerRole.INSPECTOR) -> Signature | None:
        return next((each for each in self.signatures if each.role is role), None)

    def all_photos(self) -> tuple[Photo, ...]:
        return self.photos + tuple(photo for each in self.findings for photo in each.photos)

    @property
    def is_limited(self) -> bool:
        return self.scope is VisitScope.LIMITED

    @property
    def has_imminent_hazard(self) -> bool:
        return any(each.severity is Severity.IMMINENT and each.is_open for each in self.findings)

    @property
    def leaves_site_shut(self) -> bool:
        """The visit closed or vacated the whole site, and did not lift that again."""
        lifted = {each.id for each in self.lifts}
        return any(each.shuts_whole_site and each.id not in lifted for each in self.orders)

    @property
    def verdict_is_milder(self) -> bool:
        """True if the verdict is milder than the open findings suggest, and so needs a reason."""
        if self.verdict not in (Verdict.PASS, Verdict.CONDITIONAL):
            return False
        return verdict_for(self.findings) not in (Verdict.PASS, self.verdict)


def verdict_for(findings: Iterable[Finding]) -> Verdict:
    """The verdict that the open ones among these findings suggest."""
    severities = {each.severity for each in findings if each.is_open}
    if severities & SERIOUS:
        return Verdict.VIOLATION
    return Verdict.CONDITIONAL if Severity.MAJOR in severities else Verdict.PASS


def signature_problems(content: InspectionContent, *, required: bool) -> list[ValidationProblem]:
    own = content.signature()
    if required and (
        own is None or own.assent is not SignatureStatus.SIGNED or not own.name.strip()
    ):
        return [ValidationProblem("signature", _("The inspector's signature is missing."))]
    if content.signatures:
        fingerprint = content.fingerprint()
        if any(each.fingerprint != fingerprint for each in content.signatures):
            return [
                ValidationProblem("signature", _("The inspection changed after it was signed."))
            ]
    return []


def verdict_problems(content: InspectionContent) -> list[ValidationProblem]:
    """A Pass beside an open imminent hazard or a closure, or a milder verdict with no reason."""
    if content.verdict is Verdict.PASS and content.leaves_site_shut:
        message = _(
            "A site that this visit closed or vacated cannot pass. Change the verdict, or lift "
            "the order."
        )
        return [ValidationProblem("verdict", message)]
    if content.verdict is Verdict.PASS and content.has_imminent_hazard:
        message = _(
            "A site with an open imminent hazard cannot pass. Change the verdict, or mark the "
            "hazard corrected."
        )
        return [ValidationProblem("verdict", message)]
    if content.verdict_is_milder and not content.verdict_reason.strip():
        message = _("The verdict is milder than the open findings suggest. Give a reason for it.")
        return [ValidationProblem("verdict_reason", message)]
    return []


def completeness_problems(content: InspectionContent) -> list[ValidationProblem]:
    """What a submission needs whatever its checklist, the signature aside."""
    problems = verdict_problems(content) + lift_problems(content.lifts)
    if content.verdict is None:
        problems.append(ValidationProblem("verdict", _("Choose a verdict.")))
    if content.verdict is Verdict.NOT_INSPECTED and not content.reason.strip():
        problems.append(ValidationProblem("reason", _("Say why the site was not inspected.")))
    if len({finding.id for finding in content.findings}) < len(content.findings):
        problems.append(ValidationProblem("findings", _("Two findings share one id.")))
    for finding in content.findings:
        if finding.is_withdrawn:
            continue
        if not (finding.headline or finding.text.strip()):
            problems.append(
                ValidationProblem(f"findings.{finding.id}.text", _("Describe the finding."))
            )
        # A checklist's rule says what should be so, not what the inspector saw.
        elif _needs_description(finding):
            message = _("Say what you saw: a finding that is “{severity}” needs words.").format(
                severity=_(SEVERITY_NAMES[finding.severity])
            )
            problems.append(ValidationProblem(f"findings.{finding.id}.text", message))
        undecided = finding.carried_from and finding.corrected is None
        if undecided and content.verdict is not Verdict.NOT_INSPECTED:
            message = _("Mark “{title}” corrected or still open.")
            title = finding.wording or finding.title or finding.text
            title = f"{finding.location}: {title}" if finding.location else title
            problems.append(
                ValidationProblem(f"findings.{finding.id}.corrected", message.format(title=title))
            )
    return problems


def _needs_description(finding: Finding) -> bool:
    raised_by_a_question = finding.question and not finding.carried_from
    return bool(finding.severity in SERIOUS and raised_by_a_question and not finding.text.strip())
