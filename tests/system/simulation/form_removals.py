"""The safeguards inside an inspection, each taken out so that a fault of 0.1.0 comes back."""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

from holdfast.checklists.assessment import describe
from holdfast.checklists.finding_locations import RepeatRowLabelCache
from holdfast.domain import content
from holdfast.domain.field_merge import FieldMerge
from holdfast.domain.merge import merge_content
from holdfast.services.delivery import merge_reviews, review_building
from holdfast.services.inspecting import (
    checklist_upgrade,
    form_session,
    submitting,
    visit_summary,
)


def _merge_under_the_checklist():
    """An answer and its findings merge apart, and signing drops what has no place."""

    def field_by_field(checklist, sides, choices, _check, _visitor):
        return merge_content(*sides, partial(describe, checklist), choices)

    yield patch.object(review_building, "merge_inspection", field_by_field)


def _review_as_seen():
    def as_it_is_now(laptop, work, review):
        others = merge_reviews._others(review)
        return review_building.build_review(laptop, work, review.now.inspection, others)

    yield patch.object(merge_reviews, "_as_seen", as_it_is_now)


def _form_sees_commands():
    yield patch.object(form_session, "_latest", lambda _laptop, _work, writing: writing)


def _save_as_shown():
    def save_the_draft(laptop, inspection, _shown, signer):
        submitting.save_revision(laptop, inspection, signer)

    yield patch.object(form_session, "save_as_shown", save_the_draft)


def _long_text_is_a_choice():
    yield patch.object(FieldMerge, "too_long", False)


def _visitor_stays():
    def the_assignee(_content, _record, assignee, name_of):
        return content.VisitInspector(id=assignee, name=name_of(assignee))

    yield patch.object(visit_summary, "visitor_of", the_assignee)


def _row_labels():
    yield patch.object(RepeatRowLabelCache, "around", lambda _labels, _key: "")


def _verdict_rules():
    yield patch.object(content, "verdict_problems", lambda _content: [])


def _serious_findings_need_words():
    yield patch.object(content, "_needs_description", lambda _finding: False)


def _move_preview():
    move = checklist_upgrade.move_to_version
    yield patch.object(
        checklist_upgrade, "move_to_version", lambda *given: replace(move(*given), left_behind=())
    )


FORM_REMOVALS = {
    "merge-under-the-checklist": _merge_under_the_checklist,
    "review-as-seen": _review_as_seen,
    "form-sees-commands": _form_sees_commands,
    "save-as-shown": _save_as_shown,
    "long-text-is-a-choice": _long_text_is_a_choice,
    "visitor-stays": _visitor_stays,
    "row-labels": _row_labels,
    "verdict-rules": _verdict_rules,
    "serious-findings-need-words": _serious_findings_need_words,
    "move-preview": _move_preview,
}
