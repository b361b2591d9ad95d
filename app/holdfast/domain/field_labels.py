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
from holdfast.domain.merge_fields import Describe, MergeFieldInfo, MergeFieldKind
from holdfast.i18n import N_, _, local_date

_YES_NO: Final = {"True": N_("Yes"), "False": N_("No")}
FieldTable = Mapping[str, tuple[str, MergeFieldKind, Mapping[Any, str]]]
CONTENT_FIELDS: Final[FieldTable] = {
    "verdict": (N_("Verdict"), MergeFieldKind.SINGLE, VERDICT_NAMES),
    "verdict_reason": (N_("Reason for the verdict"), MergeFieldKind.PROSE, {}),
    "reason": (N_("Why it was not inspected"), MergeFieldKind.PROSE, {}),
    "no_entry": (N_("No entry"), MergeFieldKind.SINGLE, NO_ENTRY_NAMES),
    "scope": (N_("Scope"), MergeFieldKind.SINGLE, SCOPE_NAMES),
    "notes": (N_("Notes"), MergeFieldKind.PROSE, {}),
    "office_notes": (N_("Office-only notes"), MergeFieldKind.PROSE, {}),
    "follow_up": (N_("Follow-up date"), MergeFieldKind.SINGLE, {}),
}
#: Stamped rather than typed. They come from one side together, and the first stands for all.
VISIT_FIELDS: Final = {
    "inspector": N_("Whose visit"),
    "site": N_("Site as seen"),
    "time_in": N_("Time in"),
    "time_out": N_("Time out"),
}
FINDING_FIELDS: Final[FieldTable] = {
    "title": (N_("title"), MergeFieldKind.PROSE, {}),
    "wording": (N_("wording"), MergeFieldKind.SINGLE, {}),
    "text": (N_("comment"), MergeFieldKind.PROSE, {}),
    "action": (N_("required action"), MergeFieldKind.PROSE, {}),
    "location": (N_("location"), MergeFieldKind.SINGLE, {}),
    "citation": (N_("citation"), MergeFieldKind.SINGLE, {}),
    "severity": (N_("severity"), MergeFieldKind.SINGLE, SEVERITY_NAMES),
    "correct_by": (N_("correct by"), MergeFieldKind.SINGLE, {}),
    "corrected_on_site": (N_("corrected on site"), MergeFieldKind.SINGLE, _YES_NO),
    "repeat": (N_("repeat finding"), MergeFieldKind.SINGLE, _YES_NO),
    "corrected": (N_("corrected since"), MergeFieldKind.SINGLE, _YES_NO),
    "withdrawn": (N_("why it is withdrawn"), MergeFieldKind.SINGLE, {}),
}


def as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, VisitInspector):
        return value.name
    if isinstance(value, SiteAsSeen):
        return ", ".join(filter(None, value.model_dump().values()))
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def info_of(table: FieldTable, name: str, heading: str = "") -> MergeFieldInfo:
    label, kind, words = table[name]
    title = f"{heading}: {_(label)}" if heading else _(label)
    return MergeFieldInfo(title, kind, {str(key): _(word) for key, word in words.items()})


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
        if info.kind not in (MergeFieldKind.ROWS, MergeFieldKind.DERIVED):
            lines.append(f"{info.label}: {answer_words(info, text)}")
    return "\n".join(lines) or _("(an empty row)")


def answer_words(info: MergeFieldInfo, text: str) -> str:
    if info.kind is MergeFieldKind.MULTIPLE:
        return ", ".join(info.choices.get(each, each) for each in text.split())
    return info.choices.get(text, text)
