"""The safeguards around the outbox, each taken out so that a fault of 0.1.0 comes back."""

from unittest.mock import patch

from holdfast.bundles import sealed
from holdfast.services import unsent
from holdfast.services.devices import hand_over, unsent_visits
from holdfast.services.inspecting import photos_and_comments
from holdfast.vault.copy_detection import VaultCopyDetector
from holdfast.vault.unsent_work import BundleDirection, version_of


def _import_keeps_own_draft():
    take_in = sealed.take_in

    def replace_if_exported(work, theirs, now, *, signed_here):
        mine = theirs.draft and work.drafts.get(theirs.subject)
        if mine and work.custody.copied(
            BundleDirection.EXPORTED, [version_of(theirs.subject, mine.content)]
        ):
            work.drafts.remove(theirs.subject)
            signed_here = False
        return take_in(work, theirs, now, signed_here=signed_here)

    yield patch.object(sealed, "take_in", replace_if_exported)


def _hand_over_keeps_ids():
    open_it = hand_over._Taking._open

    def under_a_new_id(taking, _ended, content):
        return open_it(taking, True, content)

    yield patch.object(hand_over._Taking, "_open", under_a_new_id)


def _hand_over_takes_comments():
    yield patch.object(unsent_visits, "_beside", lambda _work, _unsent: ())


def _copy_detection():
    yield patch.object(VaultCopyDetector, "is_copy", lambda _detector: False)


def _lost_base_review():
    yield patch.object(unsent, "needing_a_person", lambda _work, _entries: [])


def _right_given_back():
    yield patch.object(unsent, "_would_apply_now", lambda _work, _unsent: False)


def _awaited_photos():
    def assume_it_has_them(laptop, _inspection, hashes):
        with laptop.read() as work:
            here = work.files.present(hashes)
        return {each for each in hashes if here.get(each, True)}

    yield patch.object(photos_and_comments, "files_at_office", assume_it_has_them)


FLEET_REMOVALS = {
    "import-keeps-own-draft": _import_keeps_own_draft,
    "hand-over-keeps-ids": _hand_over_keeps_ids,
    "hand-over-takes-comments": _hand_over_takes_comments,
    "copy-detection": _copy_detection,
    "lost-base-review": _lost_base_review,
    "right-given-back": _right_given_back,
    "awaited-photos": _awaited_photos,
}
