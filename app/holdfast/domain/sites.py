"""A site, and the one table of its fields."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Annotated, Any, Final, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from holdfast.domain.base_types import FrozenModel, Id, Name, Text
from holdfast.domain.site_headings import fields_from_columns, set_aside
from holdfast.i18n import N_, _

#: The fields that complete an address.
LOCALITY: Final = ("city", "state", "postcode")
SEARCHED_FIELDS: Final = ("name", "address", *LOCALITY, "district", "reference", "licence", "owner")


def _day_or_blank(text: str) -> str:
    if not text:
        return text
    with suppress(ValueError):
        if date.fromisoformat(text).isoformat() == text:
            return text
    raise ValueError(_("give a day as year-month-day, such as 2027-04-30"))


class SiteDetails(FrozenModel):
    """What people say about a site. Positions are decimal text, so they never drift."""

    name: Name
    address: Name = ""
    reference: Name = ""
    kind: Name = ""
    risk: Name = ""
    latitude: Name = ""
    longitude: Name = ""
    contact: Name = ""
    #: For whoever visits, such as "use the back door".
    site_notes: Text = ""
    city: Name = ""
    state: Name = ""
    postcode: Name = ""
    #: Whoever holds its permit, and so answers for it.
    owner: Name = ""
    mailing_address: Name = ""
    email: Name = ""
    phone: Name = ""
    licence: Name = ""
    #: In the register's own words, which ``site_licences`` reads.
    licence_status: Name = ""
    #: The last day on which the licence is valid, as 2027-04-30.
    licence_expiry: Annotated[Name, AfterValidator(_day_or_blank)] = ""
    #: For planning. Unlike a team, it keeps nobody out.
    district: Name = ""
    #: Imported columns that are none of the fields, by heading.
    extra: dict[Name, Text] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _fill_from_extra(self, info: ValidationInfo) -> Self:
        """Not in part of a site, where a field is blank only because it was not named."""
        if self.extra and not (info.context and info.context.get("partial")):
            taken, left = fields_from_columns(vars(self), self.extra)
            vars(self).update(taken, extra=left)
            self.model_fields_set.update(taken)
        return self

    def replace(self, **changes: Any) -> Self:
        """A field that is cleared stays so, though a kept column could fill it."""
        if self.extra and "extra" not in changes:
            cleared = {name for name, new in changes.items() if new == "" != getattr(self, name)}
            changes["extra"] = set_aside(vars(self) | changes, cleared, self.extra)
        return super().replace(**changes)

    @property
    def mailbox(self) -> str:
        """Where to e-mail it, which may have been typed as part of the contact."""
        found = re.search(r"[^\s<>(),;:]+@[\w.-]+\w", f"{self.email} {self.contact}")
        return found[0] if found else ""

    @property
    def point(self) -> tuple[float, float] | None:
        return point_at(self.latitude, self.longitude)


def point_at(latitude: str | float, longitude: str | float) -> tuple[float, float] | None:
    """A latitude and longitude as numbers. None unless both are degrees, and not both zero."""
    try:
        north, east = float(latitude), float(longitude)
    except ValueError:
        return None
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else None


class SiteFormSection(StrEnum):
    """The parts of a site's form and page, by their headings."""

    SITE = N_("Site")
    PEOPLE = N_("Owner and contact")
    LICENCE = N_("Licence")
    PLACE = N_("Position and notes")


@dataclass(frozen=True)
class SiteField:
    """One text field of ``SiteDetails``, as the dialogs, commands, importer and export offer it."""

    name: str
    #: Translated on screen. In English it heads the export's column, and an import knows it.
    label: str
    help: str
    group: SiteFormSection = SiteFormSection.SITE
    #: Needed to add a site by hand. It then heads the site's page.
    required: bool = False
    #: Listed with the site. Otherwise only a form offers it.
    shown: bool = True
    #: On the command line, if not its name.
    option: str = ""


_PEOPLE, _LICENCE, _PLACE = SiteFormSection.PEOPLE, SiteFormSection.LICENCE, SiteFormSection.PLACE
#: In the order of the export's columns, which programs rely on: add to the end.
SITE_FIELDS: Final = (
    SiteField("reference", N_("Reference"), N_("The number that the office knows it by.")),
    SiteField("name", N_("Name"), N_("What people call it."), required=True),
    SiteField("address", N_("Address"), N_("Where it is."), required=True),
    SiteField("kind", N_("Kind"), N_("Such as Restaurant."), option="type"),
    SiteField("risk", N_("Risk"), N_("Its risk category.")),
    SiteField("latitude", N_("Latitude"), N_("In degrees, such as 41.88."), _PLACE, shown=False),
    SiteField("longitude", N_("Longitude"), N_("In degrees, such as -87.63."), _PLACE, shown=False),
    SiteField("contact", N_("Contact"), N_("Whom to ask for."), _PEOPLE),
    SiteField(
        "site_notes",
        N_("Site notes"),
        N_("For whoever visits. No report shows them."),
        _PLACE,
        option="notes",
    ),
    SiteField("city", N_("City"), N_("Its city or town.")),
    SiteField("state", N_("State"), N_("Its state or province.")),
    SiteField("postcode", N_("Postcode"), N_("The end of its address.")),
    SiteField("district", N_("District"), N_("For planning. It keeps nobody out.")),
    SiteField("owner", N_("Owner"), N_("Reports name them as the permit holder."), _PEOPLE),
    SiteField(
        "mailing_address", N_("Mailing address"), N_("Where letters go, if elsewhere."), _PEOPLE
    ),
    SiteField("email", N_("E-mail"), N_("Where reports and notices are e-mailed."), _PEOPLE),
    SiteField("phone", N_("Phone"), N_("Its telephone number."), _PEOPLE),
    SiteField("licence", N_("Licence number"), N_("If it is not the reference."), _LICENCE),
    SiteField("licence_status", N_("Licence status"), N_("Such as Active or Suspended."), _LICENCE),
    SiteField("licence_expiry", N_("Licence expiry"), N_("Its last day, as 2027-04-30."), _LICENCE),
)
FIELD_LABELS: Final = {each.name: each.label for each in SITE_FIELDS}
_READ_FIRST: Final = ("name", "address", *LOCALITY, "owner", "mailing_address")
#: The same, in the order in which people read them.
EDITED_FIELDS: Final = tuple(
    sorted(
        SITE_FIELDS,
        key=lambda f: (list(SiteFormSection).index(f.group), f.name not in _READ_FIRST),
    )
)
SHOWN_FIELDS: Final = tuple(each for each in EDITED_FIELDS if each.shown)


class Site(SiteDetails):
    id: Id
    team: Id
    retired: bool = False
    merged_into: Id | None = None
    #: Whoever added it by hand, and so may correct it without asking.
    added_by: Id | None = None

    @property
    def revision(self) -> str:
        return site_revision(self.name, self.address)

    def whole_revision(self) -> str:
        """As ``revision``, but of every field. Programs read it as ``version``."""
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:24]

    def facts(self) -> SiteDetails:
        return SiteDetails(**{name: getattr(self, name) for name in SiteDetails.model_fields})


def site_revision(name: str, address: str) -> str:
    """Names what an author saw of a site. Unlike a counter, a hash survives a restore."""
    return hashlib.sha256(f"{name}\x00{address}".encode()).hexdigest()[:16]


def searchable_text(site: SiteDetails) -> str:
    return " ".join(filter(None, map(vars(site).get, SEARCHED_FIELDS)))
