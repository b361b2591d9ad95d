"""The one list of what may leave the office as public.

LIVES feeds, public exports and tokens of the scope ``public`` are all made from records that have
been through ``public_part``. A test requires every field of every record to be on one of the two
lists below.
"""

from collections.abc import Mapping
from typing import Any, Final, TypeVar

from holdfast.domain import codes, content, notices, records, sites
from holdfast.domain.content import Verdict
from holdfast.domain.device_policy import DevicePolicy
from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.field_merge import MergeChoice
from holdfast.domain.records import Inspection, PublicChoices
from holdfast.domain.report_terms import ReportTerms
from holdfast.domain.values import FrozenModel

_R = TypeVar("_R", bound=FrozenModel)
Fields = Mapping[type[FrozenModel], frozenset[str]]

#: Raise it with any change to what is given out, so that servers make their public feeds anew.
LIST_VERSION: Final = 4


def _fields(names: Mapping[type[FrozenModel], str]) -> Fields:
    return {model: frozenset(words.split()) for model, words in names.items()}


#: Given out as they are stored.
PUBLIC: Final = _fields(
    {
        sites.Site: "id team name address reference latitude longitude",
        records.Inspection: "id site team checklist imported",
        records.InspectionStep: "phase position",
        content.InspectionContent: "verdict scope",
        content.SiteAsSeen: "name address reference city state postcode",
        content.Finding: "citation severity corrected_on_site corrected",
    }
)

#: Never given out as they are stored. ``spreadsheets.public_records`` gives what is in the comment.
PUBLIC_IN_PART: Final = _fields(
    {
        # The city, state and postcode.
        sites.Site: "extra",
        # The last approved step; a purpose that the office lists; an earlier visit that is public.
        records.Inspection: "steps purpose follows",
        # The days, without the times.
        records.InspectionStep: "captured_at received_at content",
        # The day of the visit; a score from 0 to 100 and a register's word for the result.
        content.InspectionContent: "time_in answers site findings",
        # Ids that say nothing; the checklist's or register's wording; text if an admin added it.
        content.Finding: "id carried_from title wording text",
    }
)

PRIVATE: Final = _fields(
    {
        sites.Site: "kind risk contact site_notes retired merged_into",
        sites.SiteDetails: " ".join(sites.SiteDetails.model_fields),
        records.Inspection: "assignee due former_site evidence reports acknowledgements conflicts "
        "source public first_checklist instructions",
        records.InspectionStep: "id kind author fingerprint reason replaces",
        content.InspectionContent: "inspector time_out verdict_reason reason notes office_notes "
        "follow_up photos signatures no_entry time_out_corrected",
        content.SiteAsSeen: "permit_holder",
        content.Finding: "question reading location action correct_by repeat photos withdrawn",
        content.Photo: "sha256 caption media_type name question taken_at added_at marks",
        content.PhotoMark: "shape start end",
        ReportTerms: "names appeals",
        content.Signature: "name fingerprint role assent drawing signed_at title "
        "acknowledges terms",
        content.VisitInspector: "id name",
        records.Evidence: "id author captured_at text photo finding withdrawn taken_from",
        records.IssuedReport: "id author captured_at sha256 fingerprint taken_from how",
        records.Acknowledgement: "author step",
        records.Conflict: "id author captured_at code base content settled settled_by settlement "
        "checklist",
        codes.LegalCode: "id name sections precedence",
        codes.CodeSection: "number title class_name severity text days",
        records.Team: "id name",
        records.Person: "id name roles teams authority disabled",
        records.OfficeSettings: "letterhead logo photo_long_side mark_rest_compliant purposes "
        "routine_days time_zone public acknowledgement appeals names clock date_order spelling",
        records.PublicChoices: "checklists finding_text",
        DevicePolicy: "keyring_allowed idle_minutes sign_out_keeps old_draft_days",
        BaseSnapshot: "inspection site site_name site_address team checklist step phase content "
        "purpose checklist_title assignee due replaces settles",
        MergeChoice: "situation take text",
        notices.PriceQuote: "id amount currency expires_at",
        notices.PreparedNotice: "inspection revision site_revision document sha256 channel to "
        "sender subject message options quote repeats",
        notices.NoticeApproval: "id notice fingerprint by at mandate",
        notices.NoticeEvent: "fact at by mandate cause detail",
        notices.Notice: "id site site_name team preparation timeline state attempt reference spent",
        notices.MandateLimits: "holder channel count cost until",
        notices.Mandate: "id bounds granted_by granted_at revoked used_count used_cost",
        notices.NoticeSettings: "title opening closing signed paper currency budget email_cost "
        "print_cost",
        notices.NoticeBudget: "limit reserved spent released",
    }
)


def public_part(record: _R, **in_its_place: Any) -> _R:
    """A new record of only the public fields, and what is given in place of any others."""
    model = type(record)
    return model(**{name: getattr(record, name) for name in PUBLIC[model]}, **in_its_place)


def public_version(
    inspection: Inspection, form_id: str, choices: PublicChoices
) -> Inspection | None:
    """The inspection as last approved, if it is marked public and its visit took place."""
    marked = inspection.public if inspection.imported else form_id in choices.checklists
    approved = inspection.as_approved() if marked else None
    if approved is None or not approved.revisions:
        return None
    written = approved.content
    # A register may list visits that are only planned.
    received = approved.head.received_at
    planned = written.time_in and (
        written.time_in.date() > received.astimezone(written.time_in.tzinfo).date()
    )
    if written.verdict is Verdict.NOT_INSPECTED or (approved.imported and planned):
        return None
    return approved
