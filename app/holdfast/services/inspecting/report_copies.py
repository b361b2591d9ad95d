"""A copy of the on-site report by e-mail, for an inspector without a printer."""

from holdfast.domain.drafts import Signer
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.notices import NoticeChannel, address_mistake
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import ReportMedium
from holdfast.i18n import _
from holdfast.protocol.notices import NewReportCopy
from holdfast.reports.report import Paper
from holdfast.services.inspecting.evidence import enqueue_for_inspection
from holdfast.services.inspecting.form_session import ASIDES
from holdfast.services.inspecting.reporting import freeze, pdf_of, read_report
from holdfast.services.inspecting.submitting import sign_draft, submit_in
from holdfast.services.inspection_state import standing_of
from holdfast.services.laptop import Laptop


def submit_with_copy(
    laptop: Laptop, inspection_id: str, signer: Signer | None, to: str, paper: Paper = "a4"
) -> str:
    """The submission, its frozen report and the request for a copy are queued in one commit."""
    to = to.strip()
    if mistake := address_mistake(NoticeChannel.EMAIL, to):
        raise Refused.invalid([ValidationProblem("copy", mistake)])
    with laptop.read() as work:
        if NoticeChannel.EMAIL not in work.facts.account().office.channels:
            message = _(
                "The office has no mail server, so nothing was submitted. "
                "Submit without an address, then print or save the report."
            )
            raise Refused.invalid([ValidationProblem("copy", message)])
    if signer:
        sign_draft(laptop, inspection_id, signer)
    report = read_report(laptop, inspection_id, paper)
    pdf = pdf_of(report)
    with laptop.write() as work:
        submission = submit_in(laptop, work, inspection_id, None)
        frozen = freeze(laptop, work, inspection_id, report, pdf, ReportMedium.EMAIL)
        if frozen is None or frozen.author != work.facts.account().me.id:
            message = _("Only the inspector who signed the report on site can e-mail a copy.")
            raise Refused("not-yours", message)
        on_its_way = [e.id for e in standing_of(work, inspection_id).pending if e.id == frozen.id]
        copy = NewReportCopy(id=laptop.clock.new_id(), to=to, sha256=frozen.sha256)
        enqueue_for_inspection(
            laptop, work, inspection_id, OperationKind.SEND_COPY, copy, on_its_way
        )
        work.jottings.remove(inspection_id, ASIDES)
    return submission.id
