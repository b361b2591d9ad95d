"""The signatures of a report, laid out for the template."""

from typing import Any, Final

from holdfast.domain.content import InspectionContent, Signature, SignatureStatus, SignerRole
from holdfast.i18n import N_, _
from holdfast.reports import wording
from holdfast.reports.model import Report

_ROLES: Final = {
    SignerRole.INSPECTOR: N_("For the office"),
    SignerRole.REPRESENTATIVE: N_("For the site"),
}
_WITHHELD: Final = {
    SignatureStatus.REFUSED: N_("Refused to sign"),
    SignatureStatus.ABSENT: N_("Not present"),
}
_BOX: Final = (600, 200)


def current(report: Report) -> list[dict[str, Any]]:
    """The places for signatures. In a draft, a role that has not signed gets a blank one."""
    if report.imported:
        return []
    given = _covering(report.content)
    roles = {each.role for each in given}
    wanted = list(SignerRole) if report.is_draft else []
    blanks = [_place(role, note=_("Not signed")) for role in wanted if role not in roles]
    return sorted([*map(_signed, given), *blanks], key=lambda place: place["order"])


def acknowledgement(report: Report) -> str:
    """What the site's representative was shown to sign under, or in a draft will be."""
    given = _covering(report.content)
    awaited = report.is_draft and all(each.role is SignerRole.INSPECTOR for each in given)
    return report.acknowledgement if awaited else _acknowledged(given)


def _acknowledged(given: list[Signature]) -> str:
    present = (each for each in given if each.assent is not SignatureStatus.ABSENT)
    return next((each.acknowledges for each in present if each.acknowledges), "")


def earlier(report: Report) -> list[dict[str, Any]]:
    return [
        {
            "title": _("Signed earlier: revision {number}").format(number=revision.number)
            if revision.number
            else _("Signed earlier, at the visit"),
            "fingerprint": revision.content.fingerprint(),
            "signatures": [_signed(each) for each in given],
            "acknowledgement": _acknowledged(given),
        }
        for revision in report.earlier
        if (given := _covering(revision.content))
    ]


def _covering(content: InspectionContent) -> list[Signature]:
    """The signatures of exactly this content. None is shown under other words."""
    fingerprint = content.fingerprint()
    return [each for each in content.signatures if each.fingerprint == fingerprint]


def _signed(signature: Signature) -> dict[str, Any]:
    when = wording.moment(signature.signed_at)
    title = {"title": signature.title}
    if signature.assent in _WITHHELD:
        note = _(_WITHHELD[signature.assent])
        return _place(signature.role, signature.name, when, note) | title
    strokes = _strokes(signature.drawing)
    detail = wording.joined(when, "" if strokes else _("Signed by typing"))
    return _place(signature.role, signature.name, detail) | title | {"strokes": strokes}


def _place(role: SignerRole, name: str = "", detail: str = "", note: str = "") -> dict[str, Any]:
    return {
        "order": list(SignerRole).index(role),
        "role": _(_ROLES[role]),
        "name": name,
        "title": "",
        "detail": detail,
        "note": note,
        "strokes": [],
    }


def _strokes(drawing: str) -> list[list[list[int]]]:
    """A drawing's strokes, kept inside the box. Points that are not two numbers are skipped."""
    strokes = []
    for stroke in drawing.split(";"):
        pairs = (point.split(",") for point in stroke.split())
        points = [
            [min(int(number[:6]), most) for number, most in zip(pair, _BOX, strict=True)]
            for pair in pairs
            if len(pair) == 2 and all(pair)
        ]
        if points:
            strokes.append(points)
    return strokes
