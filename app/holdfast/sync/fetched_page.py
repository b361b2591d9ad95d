"""A page of the change feed as it arrived, and as it is made ready for the cache."""

from dataclasses import dataclass
from typing import Annotated, Any, Final

from pydantic import GetCoreSchemaHandler, GetPydanticSchema, ValidationError
from pydantic_core import CoreSchema, core_schema, to_json

from holdfast.domain.base_types import FrozenModel
from holdfast.domain.content import InspectionContent
from holdfast.domain.records import Inspection
from holdfast.domain.site_headings import fields_from_columns
from holdfast.domain.sites import Site
from holdfast.protocol.messages import ChangeFeedPage, Mark
from holdfast.sync.link import read_reply
from holdfast.vault.inspections import InspectionCacheRow
from holdfast.vault.sites import SiteCacheRow
from holdfast.vault.vault import Vault

_BLANK_SITE: Final = dict.fromkeys(Site.model_fields, "")


def _site_row(fields: dict[str, Any]) -> SiteCacheRow:
    if columns := fields.get("extra"):
        taken, left = fields_from_columns(_BLANK_SITE | fields, columns)
        fields.update(taken, extra=left)
    return SiteCacheRow.of_fields(fields, to_json(fields).decode())


def _site_as_row(_type: object, schemas: GetCoreSchemaHandler) -> CoreSchema:
    """Checks a site's fields by ``Site``'s own rules, without the cost of making one."""
    fields = {
        name: core_schema.typed_dict_field(
            schemas.generate_schema(field.rebuild_annotation()), required=field.is_required()
        )
        for name, field in Site.model_fields.items()
    }
    return core_schema.no_info_after_validator_function(
        _site_row, core_schema.typed_dict_schema(fields)
    )


_SiteAsRow = Annotated[SiteCacheRow, GetPydanticSchema(_site_as_row)]


class NotInOutbox(Exception):
    """A page leaves out content that this vault does not hold after all."""


class _Heading(FrozenModel):
    mark: Mark
    cursor: int
    more: bool


class _PageOfSiteRows(ChangeFeedPage):
    sites: tuple[_SiteAsRow, ...] = ()  # type: ignore[assignment]


class _WithContent(FrozenModel):
    content: InspectionContent


class _SentRevision(FrozenModel):
    payload: _WithContent


@dataclass(frozen=True)
class StorablePage:
    """A page whose sites and inspections, which are its bulk, are rows already."""

    sites: tuple[SiteCacheRow, ...]
    inspections: list[InspectionCacheRow]
    #: Everything else on it.
    rest: ChangeFeedPage

    @property
    def size(self) -> int:
        return len(self.sites) + len(self.inspections)


class FetchedPage:
    """Its heading is enough to ask for the next, and the rest is read while the office answers."""

    def __init__(self, answer: bytes, vault: Vault, after: int) -> None:
        #: The cursor that it follows.
        self.after = after
        self.heading = read_reply(_Heading, answer)
        self._content: bytes | StorablePage = answer
        self._vault = vault

    def read(self) -> StorablePage:
        if isinstance(self._content, bytes):
            page = read_reply(_PageOfSiteRows, self._content)
            sent = self._sent_contents(page.own_steps) if page.own_steps else {}
            whole = [_with_content(each, sent) for each in page.inspections]
            rows = InspectionCacheRow.of_each(whole)
            self._content = StorablePage(page.sites, rows, page.replace(sites=(), inspections=()))
        return self._content

    def _sent_contents(self, steps: tuple[str, ...]) -> dict[str, InspectionContent]:
        """What this laptop just sent is not downloaded again: it is read from the outbox."""
        with self._vault.read() as work:
            bodies = work.outbox.bodies(steps)
        try:
            return {s: _SentRevision.model_validate_json(bodies[s]).payload.content for s in steps}
        except (KeyError, ValidationError):
            raise NotInOutbox from None


def _with_content(inspection: Inspection, sent: dict[str, InspectionContent]) -> Inspection:
    if not sent:
        return inspection
    steps = [s.replace(content=sent[s.id]) if s.id in sent else s for s in inspection.steps]
    return inspection.replace(steps=tuple(steps))
