"""What each race's ratio should reach."""

from dataclasses import dataclass
from typing import Final


@dataclass(frozen=True)
class RaceGoal:
    #: What the ratio is of.
    ratio: str
    reach: float
    goal: float
    lower_is_better: bool = False

    def met(self, ratio: float) -> str:
        """The harder of the two that this ratio meets: ``goal``, ``reach`` or ``neither``."""
        for name, bound in (("goal", self.goal), ("reach", self.reach)):
            if ratio <= bound if self.lower_is_better else ratio >= bound:
                return name
        return "neither"


_AGAINST_POUCHDB: Final = "PouchDB's time over Holdfast's"
GOALS: Final = {
    "slow_push": RaceGoal(_AGAINST_POUCHDB, 4.5, 5),
    "first_pull": RaceGoal(_AGAINST_POUCHDB, 6, 8),
    "fast_push": RaceGoal(_AGAINST_POUCHDB, 2, 4),
    "save": RaceGoal("Holdfast's time over a bare commit's", 2, 1.3, lower_is_better=True),
    "start": RaceGoal("Holdfast's time over a bare window's", 2, 1.3, lower_is_better=True),
    "photo_push": RaceGoal("the link's own limit over Holdfast's time", 0.9, 0.9),
}
