"""Comparing versions: the three-way review, and any two revisions."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from holdfast.cli.arguments import Sign, signer
from holdfast.cli.dispatch import WrongUsage
from holdfast.cli.output import Result, facts, paragraphs, table
from holdfast.cli.queueing import queued
from holdfast.cli.unlocking import unlocked
from holdfast.domain.errors import Refused
from holdfast.domain.language import _
from holdfast.domain.merge import STAMPED, FieldMerge, Take, Value
from holdfast.services.delivery import reviews
from holdfast.services.delivery.reviews import Review, Whose
from holdfast.services.inspecting import records

Inspection = Annotated[str, Argument(metavar="INSPECTION", help=_("The inspection's id."))]
ConflictId = Annotated[
    str | None, Option(metavar="ID", help=_("Which held version, if the office has several."))
]


def list_reviews() -> Result:
    with unlocked() as laptop:
        found = reviews.list_reviews(laptop)
    return Result(
        [
            {
                "inspection": r.inspection,
                "author": r.author,
                "title": r.title,
                "conflict": r.conflict,
            }
            for r in found
        ],
        table(
            (_("Inspection"), _("Written by"), _("Site")),
            [(each.inspection, each.author, each.title) for each in found],
            _("Nothing needs a review."),
        ),
    )


def show(inspection: Inspection, conflict: ConflictId = None) -> Result:
    with unlocked() as laptop:
        review = reviews.open_review(laptop, inspection, conflict)
    name_of, before, now = review.directory.name_of, review.before, review.now
    document = {
        "inspection": inspection,
        "author": name_of(review.author),
        "conflict": review.conflict,
        "site_changed": review.site_changed,
        "needs_reason": review.needs_reason,
        "unseen": [
            {"id": s.id, "kind": s.kind, "author": name_of(s.author), "reason": s.reason or None}
            for s in review.unseen
        ],
        "fields": [
            {
                "field": each.field,
                "label": each.info.label,
                "base": _plain(each.base),
                "mine": _plain(each.mine),
                "theirs": _plain(each.theirs),
                "result": None if each.needs_choice else _plain(each.result),
                "needs_choice": each.needs_choice,
            }
            for each in review.merge.fields
        ],
    }
    moved = f"{before.site_name}, {before.site_address} → {now.site_name}, {now.site_address}"
    about = facts(
        (_("Inspection"), now.title),
        (_("Written by"), name_of(review.author)),
        (_("Changed by"), ", ".join(dict.fromkeys(name_of(s.author) for s in review.unseen))),
        (_("Reason"), "\n".join(step.reason for step in review.unseen if step.reason)),
        (_("Site changed"), moved if review.site_changed else None),
    )
    changed = [f for f in review.merge.fields if f.changed and f.field not in STAMPED]
    takes = "".join(f" --take {each.field}=mine|theirs" for each in review.merge.open_choices)
    takes += " --reason TEXT" * review.needs_reason
    command = f"holdfast review resolve {inspection}{takes} --sign NAME"
    next_step = _("To send the result: {command}").format(command=command)
    return Result(document, paragraphs(about, *(_sides(review, f) for f in changed), next_step))


def _plain(value: Value) -> object:
    return (value or None) if isinstance(value, str) else [photo.sha256 for photo in value]


def _words(field: FieldMerge, value: Value) -> str:
    if isinstance(value, str):
        return field.info.choices.get(value, value) or "—"
    return ", ".join(photo.name or photo.sha256[:8] for photo in value) or "—"


def _sides(review: Review, field: FieldMerge) -> str:
    words = partial(_words, field)
    mine = _("Held (mine)") if review.whose is Whose.ANOTHERS else _("Mine")
    sides = facts(
        (f"  {_('Before')}", words(field.base)),
        (f"  {mine}", words(field.mine)),
        (f"  {_('Theirs')}", words(field.theirs)),
        (f"  {_('Result')}", _("Choose one") if field.needs_choice else words(field.result)),
    )
    return f"{field.info.label} ({field.field})\n{sides}"


def resolve(
    inspection: Inspection,
    take: Annotated[
        list[str] | None,
        Option(metavar="FIELD=mine|theirs", help=_("May repeat. For free text, also both.")),
    ] = None,
    write: Annotated[
        list[str] | None, Option(metavar="FIELD=TEXT", help=_("Your own wording. May repeat."))
    ] = None,
    sign: Sign = None,
    reason: Annotated[
        str, Option(metavar="TEXT", help=_("Why, if it amends an approved inspection."))
    ] = "",
    conflict: ConflictId = None,
) -> Result:
    """Your own is queued. Another's is settled at once, and “mine” is then the held version."""
    picks: dict[str, Take | str] = dict(map(_field_and_value, write or ()))
    for field, side in map(_field_and_value, take or ()):
        try:
            picks[field] = Take(side.strip().lower())
        except ValueError:
            message = _("“{side}” is not a side. Take mine, theirs or both.").format(side=side)
            raise WrongUsage(message) from None
    with unlocked() as laptop:
        review = reviews.choose(laptop, reviews.open_review(laptop, inspection, conflict), picks)
        operation = reviews.resolve(laptop, review, signer(sign), reason)
    if operation:
        return queued(inspection, operation, _("Merged."))
    text = _("Settled.") if review.whose is Whose.ANOTHERS else _("Merged into your draft.")
    return Result({"operation": None, "inspection": inspection}, text)


def difference(
    inspection: Inspection,
    old: Annotated[
        int | None, Option("--from", metavar="N", help=_("Otherwise the one before --to."))
    ] = None,
    new: Annotated[int | None, Option("--to", metavar="N", help=_("Otherwise the latest."))] = None,
) -> Result:
    """Revisions are numbered from 1, the oldest first."""
    with unlocked() as laptop:
        sheet = records.read_record(laptop, inspection)
        revisions = {each.number: each.content for each in sheet.versions if each.number}
        new = len(revisions) if new is None else new
        old = new - 1 if old is None else old
        if old not in revisions or new not in revisions:
            message = _("Name two revisions that it has. Its latest is number {count}.")
            raise Refused("not-found", message.format(count=len(revisions)))
        fields = records.difference(laptop, sheet.basis.checklist, revisions[old], revisions[new])
    document = [
        {"field": f.field, "label": f.info.label, "old": _plain(f.base), "new": _plain(f.mine)}
        for f in fields
    ]
    changes = (
        f"{f.info.label}\n"
        + facts((f"  {old}", _words(f, f.base)), (f"  {new}", _words(f, f.mine)))
        for f in fields
    )
    text = paragraphs(*changes) or _("These two say the same.")
    return Result({"from": old, "to": new, "fields": document}, text)


def _field_and_value(text: str) -> tuple[str, str]:
    field, equals, value = text.partition("=")
    if not equals:
        raise WrongUsage(_("Write “{text}” as FIELD=VALUE.").format(text=text))
    return field.strip(), value
