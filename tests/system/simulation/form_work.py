"""The story's moves inside an inspection: the open form, and a draft's move to a new version."""

from unittest.mock import patch

from holdfast.domain.outbox_views import OutboxView
from holdfast.services.inspecting import checklist_upgrade
from holdfast.services.office import checklist_publishing
from tests.system.simulation.content_checks import DOUBLED, marks_in
from tests.system.simulation.open_form import use_the_form
from tests.system.simulation.oracle import require
from tests.system.simulation.small_checklist import LATER_VERSIONS, small_checklist

#: A long run must meet each of these at least once.
FORM_EVENTS = (
    *("fail a question", "pass a question", "add a finding", "remove a finding"),
    *(f"change a finding's {part}" for part in ("text", "severity", "citation")),
    *("add a row", "edit a row", "remove a row", "add a photo", "caption a photo"),
    *("remove a photo", "command beside an open form", "move to another version"),
    *(
        f"choose {pick} in a review of {whose}"
        for pick in ("mine", "theirs", "both", "edited")
        for whose in ("own", "draft", "anothers")
    ),
    "compare a signature",
)


class FormWork:
    """Most runs have it. Every edit of theirs then changes findings, rows and photos too."""

    def __init__(self, story):
        self.story, self.world, self.chance = story, story.world, story.chance
        self.world.most_edits = self.chance.choice([0, 2, 3, 4])
        if self.world.most_edits:
            self.world.long_texts = self.chance.random() < 0.04
            moves = {story.write: 12, self.in_the_form: 12}
            story.add_moves(moves | ({self.new_version: 8} if self.chance.random() < 0.2 else {}))

    def in_the_form(self, person):
        self.world.act(person, use_the_form, person, self.story._an_inspection(person))
        if self.chance.random() < 0.3:
            self.story.sync(person)

    def new_version(self, person):
        """It comes out while they have a draft, which they may move or finish as it is."""
        world, act = self.world, self.world.act
        drafts = [item.key for item in person.items if item.view is OutboxView.SAVED]
        if drafts and self.chance.random() < 0.3:
            inspection = self.chance.choice(drafts)
        else:
            inspection = act(person, _begin, person, self.chance.choice(world.stage.sites))
        admin, version = world.admin, small_checklist(self.chance.choice(LATER_VERSIONS))
        # Mostly over a sound link, or few drafts would ever hear of it.
        with patch.object(world.network, "rate", self.chance.choice([0, 0, world.network.rate])):
            if not world.is_busy(admin):
                act(admin, checklist_publishing.publish_checklist, admin.laptop, version)
            self.story.sync(person)
        if inspection and self.chance.random() < 0.8:
            act(person, _move_to_the_new_version, person, inspection)


def _begin(person, site):
    inspection = person.start(site)
    for _burst in range(3):
        person.edit(inspection)
    return inspection


def _move_to_the_new_version(person, inspection):
    """They give up the answers that the preview lists, and nothing else."""
    laptop, world = person.laptop, person.world
    preview = checklist_upgrade.plan_move(laptop, inspection)
    world.contents.give_up(marks_in([each.answer for each in preview.left_behind]))
    if person.chance.random() < 0.2:
        person.edit(inspection)
    moved = checklist_upgrade.move_draft(laptop, inspection, preview)
    require(moved == inspection, DOUBLED, f"{inspection} moved to a second inspection, {moved}")
    world.counts["form", "move to another version"] += 1
    if person.chance.random() < 0.5:
        person.submit(moved)
