"""A person's own unsent work: all that still opens once the laptop knows that they are disabled."""

from contextlib import AbstractContextManager

from holdfast.bundles.readable import item_in_words
from holdfast.protocol.refusals import refusal
from holdfast.services.export_audit import DeviceEventKind, audited
from holdfast.services.laptop import Laptop
from holdfast.services.unsent import item_of, unsent_item


def is_unsent(laptop: Laptop, item: str) -> bool:
    with laptop.read() as work:
        key = item_of(work, item)
        return bool(unsent_item(work, key) or work.amendments.get(key))


def has_unsent_version(laptop: Laptop, inspection: str) -> bool:
    """Whether the person has an unsent draft or revision of it. A comment is neither."""
    with laptop.read() as work:
        unsent = unsent_item(work, inspection)
    return bool(unsent and (unsent.draft or any(entry.makes_step for entry in unsent.live)))


def audited_report(laptop: Laptop, inspection: str) -> AbstractContextManager[object]:
    """Note in the audit trail that one inspection's report is saved or printed."""
    return audited(
        laptop, DeviceEventKind.REPORT_EXPORT, own_work=has_unsent_version(laptop, inspection)
    )


def require_enabled(laptop: Laptop, *, unless: bool = False) -> None:
    if not unless and laptop.account().me.disabled:
        raise refusal("disabled")


def in_words(laptop: Laptop, item: str) -> str:
    require_enabled(laptop, unless=is_unsent(laptop, item))
    with laptop.read() as work:
        return item_in_words(work, item_of(work, item))
