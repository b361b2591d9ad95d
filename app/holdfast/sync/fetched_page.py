"""A page of the change feed as it arrived, and as it is made ready for the cache."""

from dataclasses import dataclass
from typing import Annotated, Any, Final

import orjson
from pydantic import GetCoreSchemaHandler, GetPydanticSchema, ValidationError
from pydantic_core import CoreSchema, core_schema, to_json

from holdfast.domain.base_types import FrozenModel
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
    own_steps: tuple[str, ...] = ()


class _PageOfSiteRows(ChangeFeedPage):
    sites: tuple[_SiteAsRow, ...] = ()  # type: ignore[assignment]


class _PageLackingContent(_PageOfSiteRows):
    #: Plain JSON, which is checked once the content that was left out is back in it.
    inspections: tuple[dict[str, Any], ...] = ()  # type: ignore[assignment]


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
            page: _PageOfSiteRows
            if self.heading.own_steps:
                page = read_reply(_PageLackingContent, self._content)
                rows = self._rows_with_sent_content(page)
            else:
                page = read_reply(_PageOfSiteRows, self._content)
                rows = InspectionCacheRow.of_each(page.inspections)
            self._content = StorablePage(page.sites, rows, page.replace(sites=(), inspections=()))
        return self._content

    def _rows_with_sent_content(self, page: _PageLackingContent) -> list[InspectionCacheRow]:
        """What this laptop just sent is not downloaded again: it is copied from the outbox.

        Its answers are most of it, the office has checked those very bytes, and no column follows
        from them. So they are stored without being parsed.
        """
        with self._vault.read() as work:
            sent = work.outbox.contents(page.own_steps)
        whole = {step: content for step, content, _unanswered in sent}
        unanswered = {step: content for step, _whole, content in sent}
        if not all(map(whole.get, page.own_steps)):
            raise NotInOutbox
        try:
            records = [_with_content(each, whole).decode() for each in page.inspections]
            unparsed = (_with_content(each, unanswered) for each in page.inspections)
            checked = list(map(Inspection.model_validate_json, unparsed))
        except (KeyError, TypeError, ValidationError):
            raise NotInOutbox from None
        return InspectionCacheRow.of_each(checked, records)


def _with_content(inspection: dict[str, Any], contents: dict[str, str]) -> bytes:
    """The inspection's JSON, with these contents in the steps whose ids they are under."""
    for step in inspection["steps"]:
        if content := contents.get(step["id"]):
            step["content"] = orjson.Fragment(content)
    return orjson.dumps(inspection)
