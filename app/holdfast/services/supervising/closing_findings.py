"""Closing findings with no visit, by proof or for imported history, and taking that back."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from holdfast.domain import limits
from holdfast.domain.base_types import clean_text
from holdfast.domain.content import Photo
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.finding_closures import MOST_PROOF_FILES, FindingClosure, ProofOfCorrection
from holdfast.domain.finding_history import FindingHistory, closure_problems
from holdfast.domain.operations import OperationKind
from holdfast.files.limited_read import read_or_refuse
from holdfast.i18n import _
from holdfast.protocol.finding_closures import CloseFindingsPayload, ReopenFindingsPayload
from holdfast.services.directory import today_of
from holdfast.services.enqueue import NewOperation, require_allowed
from holdfast.services.inspecting.photos_and_comments import store_photo
from holdfast.services.laptop import Laptop
from holdfast.services.online_actions import live_link, perform, raise_first, send_acts
from holdfast.services.supervising.inspection_decisions import (
    GoOn,
    decide_each,
    decision,
    decision_basis,
)
from holdfast.sync.link import LinkFault


def accept_proof(
    laptop: Laptop,
    inspection_id: str,
    findings: Sequence[str],
    paths: Sequence[Path],
    sent_by: str,
    received: date,
    note: str = "",
    seen: str | None = None,
) -> str:
    """Record what the operator sent, and count these findings as corrected. Returns its id."""
    if not 0 < len(paths) <= MOST_PROOF_FILES:
        message = _("Add what the operator sent: from 1 to {most} pictures or PDFs.")
        raise Refused.invalid([ValidationProblem("files", message.format(most=MOST_PROOF_FILES))])
    files = tuple(_store(laptop, path) for path in paths)
    sent_by = clean_text(sent_by).strip()
    proof = ProofOfCorrection.from_input(sent_by=sent_by, received=received, files=files)
    act = _closing(laptop, inspection_id, findings, proof, note, seen)
    with live_link(laptop) as syncer:
        raise_first(send_acts(laptop, syncer, [act]))
        # The decision stands if this fails, and the next sync sends the rest.
        with suppress(LinkFault):
            syncer.uploader.upload_owed(briefly=True)
    assert isinstance(act.payload, CloseFindingsPayload)
    return act.payload.id


def close_imported(
    laptop: Laptop, seen: Mapping[str, str | None], go_on: GoOn = None, reason: str = ""
) -> dict[str, Refused]:
    """Close all that these imported inspections left open. None of it counts as corrected."""
    _require_reason(reason)
    return decide_each(
        laptop, seen, lambda each: _closing(laptop, each, None, None, reason, seen[each]), go_on
    )


def take_back(laptop: Laptop, inspection_id: str, closure: str, reason: str) -> None:
    """Its findings are open again. The proof stays on the record, with the reason."""
    _require_reason(reason)
    with laptop.read() as work:
        record = work.inspections.get(inspection_id)
    if not any(c.id == closure and not c.reversal for c in (record.closures if record else ())):
        raise Refused("not-found", _("This inspection has no such decision to take back."))
    payload = ReopenFindingsPayload.from_input(closure=closure, reason=clean_text(reason).strip())
    perform(laptop, decision(laptop, OperationKind.REOPEN_FINDINGS, payload, inspection_id))


def _require_reason(reason: str) -> None:
    if not reason.strip():
        raise Refused.invalid([ValidationProblem("reason", _("Give a reason."))])


def _closing(
    laptop: Laptop,
    inspection_id: str,
    findings: Sequence[str] | None,
    proof: ProofOfCorrection | None,
    note: str,
    seen: str | None,
) -> NewOperation:
    """With ``findings`` None, of all that are open."""
    basis = decision_basis(laptop, inspection_id, seen)
    with laptop.read() as work:
        me, today = work.facts.account().me, today_of(laptop, work)
        require_allowed(OperationKind.CLOSE_FINDINGS, me, basis)
        chain = {each.id: each for each in work.inspections.chains([basis.inspection])}
    history = FindingHistory(chain.values())
    states = history.states(basis.inspection)
    if findings is None:
        findings = [each.finding.id for each in states if each.is_open]
    said = {
        "id": laptop.clock.new_id(),
        "findings": tuple(dict.fromkeys(findings)),
        "proof": proof,
        "note": clean_text(note).strip(),
        "after_visits": history.signed_visits(basis.inspection),
    }
    closure = FindingClosure.from_input(author=me.id, at=laptop.clock.now(), **said)
    if problems := closure_problems(closure, chain[basis.inspection], states, today):
        raise Refused.invalid(problems)
    payload = CloseFindingsPayload.from_input(**said)
    return NewOperation(OperationKind.CLOSE_FINDINGS, payload, basis)


def _store(laptop: Laptop, path: Path) -> Photo:
    """A PDF is kept as it came, and a picture as every photo is."""
    from holdfast.reports.page_images import is_pdf

    data, name = read_or_refuse(path, limits.FILE_BYTES), clean_text(path.name)
    if is_pdf(data):
        with laptop.write() as work:
            sha256, now = work.files.put(data, laptop.clock.now()), laptop.true_time(work)
        # It is saved under this name, and must then open as what it is.
        name = f"{Path(name).stem[:100]}.pdf"
        return Photo.from_input(
            sha256=sha256, media_type="application/pdf", name=name, added_at=now
        )
    try:
        return store_photo(laptop, data)
    except Refused as refused:
        message = _("{file} must be a picture, or a PDF that opens with no password. {cause}")
        raise Refused(refused.code, message.format(file=name, cause=refused.message)) from None
