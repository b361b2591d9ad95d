"""Reads a checklist's stored definition, and checks that it can run."""

from pydantic import ValidationError

from holdfast.checklists.evaluation_plan import plan_for
from holdfast.checklists.model import Checklist
from holdfast.domain import limits
from holdfast.domain.base_types import problems_in
from holdfast.domain.errors import Refused
from holdfast.i18n import _


def load_checklist(definition: str | bytes) -> Checklist:
    """Read ``Checklist.to_json``, trusting nothing in it."""
    data = definition.encode(errors="replace") if isinstance(definition, str) else definition
    if len(data) > limits.CHECKLIST_BYTES:
        message = _("The checklist is larger than the limit of {limit} MB. Split it.")
        raise Refused("too-large", message.format(limit=limits.CHECKLIST_BYTES // limits.MB))
    try:
        checklist = Checklist.model_validate_json(data)
    except ValidationError as error:
        problems = problems_in(error)
        message = _("This is not a checklist that Holdfast can read. {cause}")
        raise Refused("invalid", message.format(cause=problems[0].message), problems) from None
    plan_for(checklist)
    return checklist
