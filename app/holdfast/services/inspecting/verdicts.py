"""The reason for a verdict that is milder than the findings suggest."""

from holdfast.checklists.validation import finalise
from holdfast.domain.content import SignerRole
from holdfast.domain.errors import Refused
from holdfast.domain.values import clean_text
from holdfast.i18n import _
from holdfast.services.inspecting.drafting import change_draft, editable_sheet
from holdfast.services.laptop import Laptop


def give_verdict_reason(laptop: Laptop, inspection_id: str, reason: str) -> None:
    """Put it in the draft, if the verdict needs it, just before the draft is submitted."""
    with laptop.write() as work:
        sheet = editable_sheet(laptop, work, inspection_id)
        content = sheet.content.replace(verdict_reason=clean_text(reason))
        before, after = (finalise(sheet.checklist, each) for each in (sheet.content, content))
        if after == before:
            return
        theirs = before.signature(SignerRole.REPRESENTATIVE)
        if theirs and theirs.fingerprint == before.fingerprint():
            message = _(
                "The site's representative signed without this reason, and their signature would "
                "be lost. Give it with “holdfast inspections edit”, then have them sign again."
            )
            raise Refused("signed", message)
        change_draft(laptop, work, inspection_id, lambda _checklist, _content: content)
