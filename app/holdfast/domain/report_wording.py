"""The office's own words on a report. A signature keeps them as they were when it was made."""

from typing import Annotated, Final

from pydantic import Field, StringConstraints

from holdfast.domain.base_types import StrictModel, Text
from holdfast.i18n import N_

#: Short enough for a button.
OwnName = Annotated[str, StringConstraints(min_length=1, max_length=30, pattern=r"^[^\x00-\x1f]*$")]
#: For an office that has not written its own.
ACKNOWLEDGEMENT: Final = N_(
    "I have received these findings. Signing does not mean that I agree with them."
)
APPEALS: Final = N_(
    "If you disagree with a finding or the verdict, ask this office how to appeal, and quote the "
    "report's number. Do so promptly, since a time limit may apply."
)


class ReportWording(StrictModel):
    #: The office's name for a severity or verdict, by its stored value.
    names: dict[OwnName, OwnName] = Field(default_factory=dict)
    appeals: Text = ""
