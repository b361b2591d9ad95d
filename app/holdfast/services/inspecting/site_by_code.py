"""Finds the site that a scanned code names."""

from contextlib import suppress
from textwrap import shorten

from holdfast.domain.errors import Refused, suppress_refusal
from holdfast.domain.site_qr_codes import clues_in
from holdfast.i18n import _
from holdfast.services.inspection_state import standing_of
from holdfast.services.laptop import Laptop
from holdfast.services.sites import find_site
from holdfast.vault.vault import UnitOfWork


def site_for_code(laptop: Laptop, code: str) -> str:
    """Its id. A report's number goes first, since it follows a site that is merged or renamed."""
    clues = clues_in(code)
    with laptop.read() as work:
        if site := _site_of_report(work, clues.inspection_number):
            return site
        for reference in clues.references:
            try:
                with suppress_refusal("not-found"):
                    return find_site(work, reference).id
            except Refused as several:
                message = _("Several sites have the reference “{code}”. Search for it under Sites.")
                raise Refused(several.code, message.format(code=reference)) from None
        # Whoever has no camera types the number that is printed beside the code.
        if site := _site_of_report(work, code):
            return site
    message = _("No site on this laptop has the code “{code}”. Search under Sites, or sync first.")
    raise Refused("not-found", message.format(code=shorten(code[:80], 80)))


def _site_of_report(work: UnitOfWork, number: str) -> str | None:
    for inspection in work.inspections.numbered(number):
        with suppress(Refused):
            return find_site(work, standing_of(work, inspection).basis.site).id
    return None
