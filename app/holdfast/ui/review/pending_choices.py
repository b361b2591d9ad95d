"""Choices that are on the screen and not yet on disk."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from holdfast.domain.errors import Refused
from holdfast.domain.merge import MergeSide
from holdfast.services.delivery import reviews
from holdfast.services.delivery.review import MergeReview
from holdfast.services.laptop import Laptop

#: The codes with which there is no review to show.
OVER: Final = ("no-review", "already-settled", "not-fetched", "not-found")


@dataclass(frozen=True, eq=False)
class PendingChoices:
    #: As it was when they were made.
    review: MergeReview
    by_field: Mapping[str, MergeSide | str | None]

    @property
    def title(self) -> str:
        return self.review.now.title

    def store(self, laptop: Laptop) -> MergeReview:
        return reviews.choose(laptop, self.review, self.by_field)

    def keep(self, laptop: Laptop) -> None:
        try:
            self.store(laptop)
        except Refused as refused:
            if refused.code not in OVER:
                raise
