from PIL import Image

from holdfast.demo.panel import TOUR, next_step
from holdfast.domain.outbox_views import VIEW_NAMES, OutboxView
from tests.support.commands import Terminal


def test_the_story_reaches_every_view_and_a_merge_with_no_display(tmp_path):
    ran = Terminal(tmp_path / "laptop").run_apart("demo", "--story", tmp_path / "story")

    assert ran.status == 0, ran
    views = [name.lower().replace(" ", "-") for name in VIEW_NAMES.values()]
    others = "today inspection review complaint order placard desk notice this-laptop office import"
    for name in (*views, *others.split()):
        with Image.open(tmp_path / "story" / f"{name}.png") as picture:
            assert picture.size == (1366, 768)
    assert not (tmp_path / "laptop").exists()


def test_the_panel_keeps_up_with_the_readmes_shorter_way():
    reached = {OutboxView.SAVED, OutboxView.WAITING, OutboxView.REVIEW}

    assert next_step(reached) == TOUR[OutboxView.DELIVERED]
    assert next_step(reached | {OutboxView.DELIVERED}).startswith("It is delivered")
