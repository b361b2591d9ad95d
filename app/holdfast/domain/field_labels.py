"""The words for an inspection's own fields, findings and rows where versions are compared."""

from collections.abc import Mapping
from typing import Any, Final

from holdfast.domain.content import (
    NO_ENTRY_NAMES,
    SCOPE_NAMES,
    SEVERITY_NAMES,
    VERDICT_NAMES,
    Finding,
    SiteAsSeen,
    VisitInspector,
)
from holdfast.domain.merge_fields import Describe, FieldInfo, FieldKind
from holdfast.i18n import N_, _, local_date

_YES_NO: Final = {"True": N_("Yes"), "False": N_("No")}
FieldTable = Mapping[str, tuple[str, FieldKind, Mapping[Any, str]]]
CONTENT_FIELDS: Final[FieldTable] = {
    "verdict": (N_("Verdict"), FieldKind.SINGLE, VERDICT_NAMES),
    "verdict_reason": (N_("Reason for the verdict"), FieldKind.PROSE, {}),
    "reason": (N_("Why it was not inspected"), FieldKind.PROSE, {}),
    "no_entry": (N_("No entry"), FieldKind.SINGLE, NO_ENTRY_NAMES),
    "scope": (N_("Scope"), FieldKind.SINGLE, SCOPE_NAMES),
    "notes": (N_("Notes"), FieldKind.PROSE, {}),
    "office_notes": (N_("Office-only notes"), FieldKind.PROSE, {}),
    "follow_up": (N_("Follow-up date"), FieldKind.SINGLE, {}),
}
#: Stamped rather than typed. They come from one side together, and the first stands for all.
VISIT_FIELDS: Final = {
    "inspector": N_("Whose visit"),
    "site": N_("Site as seen"),
    "time_in": N_("Time in"),
    "time_out": N_("Time out"),
}
FINDING_FIELDS: Final[FieldTable] = {
    "title": (N_("title"), FieldKind.PROSE, {}),
    "wording": (N_("wording"), FieldKind.SINGLE, {}),
    "text": (N_("comment"), FieldKind.PROSE, {}),
    "action": (N_("required action"), FieldKind.PROSE, {}),
    "location": (N_("location"), FieldKind.SINGLE, {}),
    "citation": (N_("citation"), FieldKind.SINGLE, {}),
    "severity": (N_("severity"), FieldKind.SINGLE, SEVERITY_NAMES),
    "correct_by": (N_("correct by"), FieldKind.SINGLE, {}),
    "corrected_on_site": (N_("corrected on site"), FieldKind.SINGLE, _YES_NO),
    "repeat": (N_("repeat finding"), FieldKind.SINGLE, _YES_NO),
    "corrected": (N_("corrected since"), FieldKind.SINGLE, _YES_NO),
    "withdrawn": (N_("why it is withdrawn"), FieldKind.SINGLE, {}),
}


def as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, VisitInspector):
        return value.name
    if isinstance(value, SiteAsSeen):
        return ", ".join(filter(None, value.model_dump().values()))
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def info_of(table: FieldTable, name: str, heading: str = "") -> FieldInfo:
    label, kind, words = table[name]
    title = f"{heading}: {_(label)}" if heading else _(label)
    return FieldInfo(title, kind, {str(key): _(word) for key, word in words.items()})


def finding_label(finding: Finding) -> str:
    """With its place, since a question's findings may all be worded alike."""
    title, place = (finding.headline or finding.text)[:120], finding.location[:60]
    label = _("Finding “{title}” ({place})") if place not in title else _("Finding “{title}”")
    return label.format(title=title, place=place)


def finding_summary(finding: Finding | None) -> str:
    if finding is None:
        return ""
    facts = [_(SEVERITY_NAMES[finding.severity]), finding.citation]
    if finding.location not in finding.headline:
        facts.insert(0, finding.location)
    if finding.correct_by:
        facts.append(_("correct by {date}").format(date=local_date(finding.correct_by)))
    if finding.repeat:
        facts.append(_("repeat finding"))
    if finding.is_withdrawn:
        facts.append(_("withdrawn: {reason}").format(reason=finding.withdrawn))
    elif not finding.is_open:
        facts.append(_("corrected"))
    if finding.photos:
        facts.append(_("photos: {count}").format(count=len(finding.photos)))
    captions = (each.caption for each in finding.photos)
    lines = (
        finding.headline,
        finding.text,
        finding.action,
        ", ".join(filter(None, facts)),
        *captions,
    )
    return "\n".join(filter(None, lines))


def row_summary(row: Mapping[str, str] | None, describe: Describe) -> str:
    if row is None:
        return ""
    lines = []
    for key, text in row.items():
        info = describe(key)
        if info.kind not in (FieldKind.ROWS, FieldKind.DERIVED):
            lines.append(f"{info.label}: {answer_words(info, text)}")
    return "\n".join(lines) or _("(an empty row)")


def answer_words(info: FieldInfo, text: str) -> str:
    if info.kind is FieldKind.MULTIPLE:
        return ", ".join(info.choices.get(each, each) for each in text.split())
    return info.choices.get(text, text)
