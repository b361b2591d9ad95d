"""Turns a report into the plain data that the template lays out.

Every word on the page is chosen here, where it can be translated. The template is handed only
what may be printed, so it could not show office-only notes if it tried.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from holdfast.domain.content import SEVERITY_NAMES, Finding, Photo, Severity, Verdict
from holdfast.domain.records import PURPOSE_NAMES
from holdfast.i18n import _, ngettext
from holdfast.reports import signatures, wording
from holdfast.reports.pictures import ReportPictures
from holdfast.reports.report import Report
from holdfast.reports.revision_changes import changes

Part = dict[str, Any]


def outline(report: Report, pictures: ReportPictures) -> Part:
    content = report.content
    gravest_first = sorted(
        report.findings, key=lambda each: (list(Severity).index(each.severity), not each.is_open)
    )
    findings = [
        _finding(number, finding, report, pictures)
        for number, finding in enumerate(gravest_first, start=1)
    ]
    numbers = {finding.id: number for number, finding in enumerate(gravest_first, start=1)}
    hazards = [each for each in findings if each["severity"] == Severity.IMMINENT and each["open"]]
    return {
        "paper": "us-letter" if report.paper == "letter" else "a4",
        "words": _words(len(hazards)),
        "office": report.office_name,
        "letterhead": report.letterhead,
        "logo": pictures.add_logo(report.logo) if report.logo else None,
        "draft": report.is_draft,
        "edition": _edition(report),
        "fingerprint": report.fingerprint,
        "site": report.site.name,
        "address": wording.full_address(report.site),
        "number": report.number and _("No. {number}").format(number=report.number),
        "day": wording.day(content.time_in),
        "verdict": {
            "kind": content.verdict or "none",
            "name": wording.verdict_name(content.verdict),
            "score": report.score and _("Score: {score}").format(score=report.score),
        },
        "facts": _facts(report),
        "reason": content.reason if content.verdict is Verdict.NOT_INSPECTED else "",
        "verdict_reason": content.verdict_reason,
        "hazards": hazards,
        "findings": findings,
        "tally": _tally(report),
        "notes": content.notes,
        "photos": _photos(content.photos, report, pictures),
        "sections": [
            {"title": title, "lines": [[label, answer] for _section, label, answer in lines]}
            for title, lines in groupby(report.answers, key=lambda line: line[0])
        ],
        "amendment": _amendment(report),
        "imported": report.imported,
        "signatures": signatures.current(report),
        "earlier": signatures.earlier(report),
        "addendum": _addendum(report, numbers, pictures),
    }


def _words(hazards: int) -> dict[str, str]:
    return {
        "title": _("Inspection report"),
        "draft": _("DRAFT"),
        "hazards": ngettext("Imminent hazard: act now", "Imminent hazards: act now", hazards),
        "verdict": _("Verdict"),
        "reason": _("Why the site was not inspected"),
        "verdict_reason": _("Reason for the verdict"),
        "findings": _("Findings"),
        "notes": _("Notes"),
        "photos": _("Photos"),
        "answers": _("Checklist"),
        "amended": _("What was amended"),
        "before": _("Before"),
        "after": _("Now"),
        "signatures": _("Signatures"),
        "imported": _("Imported from earlier records. No signature is held for this inspection."),
        "addendum": _("Addendum"),
        "addendum_note": _("Added separately. The signatures do not cover what follows."),
        "fingerprint": _("Fingerprint"),
        "page": _("Page {page} of {pages}"),
    }


def _edition(report: Report) -> str:
    if report.imported:
        return _("Imported record")
    if report.is_draft:
        return _("Draft, not signed")
    return _("Revision {number}").format(number=report.revision) if report.revision else _("Signed")


def _facts(report: Report) -> list[tuple[str, str]]:
    content, purpose = report.content, report.purpose
    facts = [
        (_("Date of visit"), wording.day(content.time_in)),
        (_("Time"), "" if report.imported else _hours(report)),
        (_("Purpose"), _(PURPOSE_NAMES[purpose]) if purpose in PURPOSE_NAMES else purpose),
        (_("Inspector"), report.inspector),
        (_("Permit holder"), report.site.permit_holder),
        (_("Reference"), report.site.reference),
        (_("Kind of site"), report.site_kind),
        (_("Checklist"), report.checklist_title),
        (_("Follow-up visit"), wording.day(content.follow_up)),
    ]
    return [(label, value) for label, value in facts if value.strip()]


def _hours(report: Report) -> str:
    start, end = report.content.time_in, report.content.time_out
    if start is None or end is None:
        return f"{start:%H:%M}" if start else ""
    until = f"{end:%H:%M}" if end.date() == start.date() else wording.moment(end)
    return _("{start} to {end}").format(start=f"{start:%H:%M}", end=until)


def _tally(report: Report) -> str:
    findings = report.content.findings
    if not findings:
        return "" if report.content.verdict is Verdict.NOT_INSPECTED else _("None recorded")
    left = sum(finding.is_open for finding in findings)
    since = sum(bool(each.correction) for each in report.states)
    words = (
        _("{count} to correct, {since} of them since corrected")
        if since
        else _("{count} to correct")
    )
    return wording.joined(
        words.format(count=left, since=since) if left else "",
        _("{count} corrected").format(count=len(findings) - left) if left < len(findings) else "",
    )


def _finding(number: int, finding: Finding, report: Report, pictures: ReportPictures) -> Part:
    part = finding_part(number, finding)
    part["photos"] = _photos(finding.photos, report, pictures)
    if any(each.correction and each.finding.id == finding.id for each in report.states):
        part["marks"].append(_("Since corrected: see the addendum"))
    known = wording.severity_is_known(finding, imported=report.imported)
    return part if known else part | {"severity_name": ""}


def finding_part(number: int, finding: Finding) -> Part:
    """A finding for the template, without its photos."""
    return {
        "number": number,
        "title": finding.headline,
        "location": finding.location and _("Where: {place}").format(place=finding.location),
        "text": finding.text,
        "citation": wording.citation_words(finding.citation),
        "severity": finding.severity,
        "severity_name": _(SEVERITY_NAMES[finding.severity]),
        "marks": wording.finding_marks(finding),
        "deadline": wording.deadline(finding),
        "open": finding.is_open,
        "photos": [],
    }


def _photos(photos: Iterable[Photo], report: Report, pictures: ReportPictures) -> list[Part]:
    return [_photo(photo, report, pictures) for photo in photos]


def _photo(photo: Photo, report: Report, pictures: ReportPictures) -> Part:
    picture = None
    if not photo.media_type.startswith("image/"):
        instead = _("Attached file: {name}").format(name=photo.name or photo.media_type)
    elif (data := report.photos.get(photo.sha256)) is None:
        instead = _("This photo was not on the computer that made the report.")
    else:
        picture = pictures.add_photo(data)
        instead = "" if picture else _("This photo could not be printed.")
    return {
        "picture": picture,
        "instead": instead,
        "id": _("File {id}").format(id=photo.sha256[:12]),
        "caption": photo.caption,
    }


def _amendment(report: Report) -> Part | None:
    if report.amendment is None:
        return None
    listed = changes(report.amendment, report.content, report.answers)
    reason = report.amendment.reason
    lines = [
        _("Reason: {reason}").format(reason=reason) if reason.strip() else "",
        "" if listed else _("Nothing that this report shows was changed."),
    ]
    return {"text": "\n".join(line for line in lines if line), "changes": listed}


def _addendum(report: Report, numbers: dict[str, int], pictures: ReportPictures) -> list[Part]:
    parts = []
    for addition in report.addendum:
        evidence = addition.evidence
        number = numbers.get(evidence.finding or "")
        title = _("On finding {number}").format(number=number) if number else _("On the inspection")
        parts.append(
            {
                "title": title,
                "by": wording.joined(addition.author, wording.moment(evidence.captured_at)),
                "text": evidence.text,
                "photos": _photos([evidence.photo] if evidence.photo else [], report, pictures),
            }
        )
    # The findings above stay as they were signed.
    corrected = {numbers[s.finding.id]: s.correction for s in report.states if s.correction}
    for number, correction in sorted(corrected.items()):
        title, text = _("On finding {number}"), wording.correction_words(correction)
        parts.append({"title": title.format(number=number), "by": "", "text": text, "photos": []})
    return parts
