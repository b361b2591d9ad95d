"""The words of a site that a search looks in."""

from typing import Final

from holdfast.domain.sites import EXTRA_NAMES, SiteDetails

_LOCALITY: Final = frozenset(name.casefold() for name in EXTRA_NAMES.values())


def searchable_text(site: SiteDetails) -> str:
    """Its name, whole address and reference."""
    locality = (text for name, text in site.extra.items() if name.casefold() in _LOCALITY)
    return " ".join((site.name, site.address, site.reference, *locality))
