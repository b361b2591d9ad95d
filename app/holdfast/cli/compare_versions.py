"""Comparing versions: the three-way review, and any two revisions."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from holdfast.cli.arguments import Sign, VerdictOption, signer
from holdfast.cli.output import CommandResult, facts, paragraphs, table
from holdfast.cli.sign_and_submit import queued
from holdfast.cli.unlocking import unlocked
from holdfast.domain.errors import Refused, WrongUsage
from holdfast.domain.field_labels import answer_words
from holdfast.domain.merge import FieldMerge, MergeSide, Value
from holdfast.i18n import _
from holdfast.services.delivery import merge_reviews
from holdfast.services.delivery.three_way_review import MergeReview, MergeReviewSource
from holdfast.services.inspecting import inspection_view

Inspection = Annotated[str, Argument(metavar="INSPECTION", help=_("The inspection's id."))]
ConflictId = Annotated[
    str | None, Option(metavar="ID", help=_("Which conflict, if the office has several."))
]


def list_reviews() -> CommandResult:
    with unlocked() as laptop:
        found = merge_reviews.list_reviews(laptop)
    keys = ("inspection", "author", "title", "conflict")
    document = [{key: getattr(each, key) for key in keys} for each in found]
    rows = [(each.inspection, each.author, each.title) for each in found]
    headings = (_("Inspection"), _("Written by"), _("Site"))
    return CommandResult(document, table(headings, rows, _("Nothing needs a review.")))


def show(inspection: Inspection, conflict: ConflictId = None) -> CommandResult:
    with unlocked() as laptop:
        review = merge_reviews.show_review(laptop, inspection, conflict)
    name_of, before, now = review.directory.name_of, review.before, review.now
    document = {
        "inspection": inspection,
        "author": name_of(review.author),
        "conflict": review.conflict,
        "site_changed": review.site_changed,
        "needs_reason": review.needs_reason,
        "remarks": review.remarks,
        "problems": [{"field": p.field, "message": p.message} for p in review.merge.problems],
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
                "result": None if each.undecided else _plain(each.result),
                "needs_choice": each.needs_choice,
                "follows": list(each.follows),
                "note": each.remark or None,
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
    takes = "".join(f" --take {each.field}=mine|theirs" for each in review.merge.open_choices)
    takes += _remedies(review) + " --reason TEXT" * review.needs_reason
    takes += f" --conflict {conflict}" if conflict else ""
    command = f"holdfast review resolve {inspection}{takes} --sign NAME"
    next_step = _("To send the result: {command}").format(command=command)
    sides = (_sides(review, each) for each in review.shown_fields)
    problems = "\n".join(each.message for each in review.merge.problems)
    return CommandResult(document, paragraphs(about, *review.remarks, *sides, problems, next_step))


def _remedies(review: MergeReview) -> str:
    """The options that mend what keeps the result from being signed."""
    options = {"verdict": " --verdict VERDICT", "verdict_reason": " --verdict-reason TEXT"}
    return "".join(
        options.get(each.field, f" --write {each.field}=VALUE")
        for each in review.merge.fields
        if each.problem and each.takes_own_value
    )


def _plain(value: Value) -> object:
    return (value or None) if isinstance(value, str) else [photo.sha256 for photo in value]


def _words(field: FieldMerge, value: Value) -> str:
    if isinstance(value, str):
        files = {each.sha256: each.name for each in field.photos}
        return files.get(value) or answer_words(field.info, value) or "—"
    return ", ".join(photo.name or photo.sha256[:8] for photo in value) or "—"


def _sides(review: MergeReview, field: FieldMerge) -> str:
    words = partial(_words, field)
    mine = _("Not applied (mine)") if review.whose is MergeReviewSource.ANOTHERS else _("Mine")
    sides = facts(
        (f"  {_('Before')}", words(field.base)),
        (f"  {mine}", words(field.mine)),
        (f"  {_('Theirs')}", words(field.theirs)),
        (f"  {_('Result')}", _("Choose one") if field.undecided else words(field.result)),
        (f"  {_('Note')}", field.remark or None),
    )
    return f"{field.info.label} ({field.field})\n{sides}"


def resolve(
    inspection: Inspection,
    take: Annotated[
        list[str] | None,
        Option(metavar="FIELD=mine|theirs", help=_("May repeat. For free text, also both.")),
    ] = None,
    write: Annotated[
        list[str] | None,
        Option(metavar="FIELD=TEXT", help=_("Your own words, or a missing answer. May repeat.")),
    ] = None,
    verdict: VerdictOption = None,
    verdict_reason: Annotated[
        str | None, Option(metavar="TEXT", help=_("Why the verdict is milder than the findings."))
    ] = None,
    sign: Sign = None,
    reason: Annotated[
        str, Option(metavar="TEXT", help=_("Why, if it amends an approved inspection."))
    ] = "",
    conflict: ConflictId = None,
) -> CommandResult:
    """Your own is queued. Another's is settled at once, and “mine” is then the held version."""
    picks: dict[str, MergeSide | str] = {}
    for field, side in map(_field_and_value, take or ()):
        try:
            picks[field] = MergeSide(side.strip().lower())
        except ValueError:
            message = _("“{side}” is not a side. Take mine, theirs or both.").format(side=side)
            raise WrongUsage(message) from None
    written = (*map(_field_and_value, write or ()), ("verdict", verdict and verdict.value))
    for field, value in (*written, ("verdict_reason", verdict_reason)):
        if value is not None:
            if isinstance(picks.get(field), MergeSide):
                raise WrongUsage(
                    _("Take a side or give {field} a value, not both.").format(field=field)
                )
            picks[field] = value
    with unlocked() as laptop:
        review = merge_reviews.choose_unseen(laptop, inspection, conflict, picks)
        try:
            operation = merge_reviews.resolve(laptop, review, signer(sign), reason)
        except Refused as refused:
            if refused.code != "invalid" or not (options := _remedies(review)):
                raise
            message = _("{problems} Add:{options}").format(
                problems=refused.message, options=options
            )
            raise Refused(refused.code, message, refused.problems) from None
    if operation:
        return queued(inspection, operation, _("Merged."))
    text = (
        _("Settled.")
        if review.whose is MergeReviewSource.ANOTHERS
        else _("Merged into your draft.")
    )
    return CommandResult({"operation": None, "inspection": inspection}, text)


def difference(
    inspection: Inspection,
    old: Annotated[
        int | None, Option("--from", metavar="N", help=_("Otherwise the one before --to."))
    ] = None,
    new: Annotated[int | None, Option("--to", metavar="N", help=_("Otherwise the latest."))] = None,
) -> CommandResult:
    """Revisions are numbered from 1, the oldest first."""
    with unlocked() as laptop:
        sheet = inspection_view.read_record(laptop, inspection)
        revisions = {each.number: each.content for each in sheet.versions if each.number}
        new = len(revisions) if new is None else new
        old = new - 1 if old is None else old
        if old not in revisions or new not in revisions:
            message = _("Name two revisions that it has. Its latest is number {count}.")
            raise Refused("not-found", message.format(count=len(revisions)))
        fields = inspection_view.difference(
            laptop, sheet.basis.checklist, revisions[old], revisions[new]
        )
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
    return CommandResult({"from": old, "to": new, "fields": document}, text)


def _field_and_value(text: str) -> tuple[str, str]:
    field, equals, value = text.partition("=")
    if not equals:
        raise WrongUsage(_("Write “{text}” as FIELD=VALUE.").format(text=text))
    return field.strip(), value
