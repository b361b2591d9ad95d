"""A checklist through its versions: what its rules, its assignments and its files become."""

import json
import shutil
from unittest.mock import patch

import pytest

from holdfast.checklists.compiler import compile_checklist
from holdfast.checklists.form import FillableChecklistForm
from holdfast.domain.errors import Refused
from holdfast.domain.link_state import LinkState
from holdfast.domain.outbox_views import OutboxView
from holdfast.protocol.refusals import refusal
from holdfast.services import syncing
from holdfast.services.delivery import actions, merge_reviews, outbox
from holdfast.services.directory import read_directory
from holdfast.services.inspecting import checklist_upgrade, drafting, form_session, reinspections
from holdfast.services.office import checklist_downloads, checklist_publishing
from holdfast.services.supervising import charts, inspection_decisions
from holdfast.sync.link import ServerDiskFull
from holdfast.sync.uploader import FileUploader
from tests.support.commands import Terminal
from tests.support.shared_data import shared_file

COLD, BINS = "cold_food_is_at_41f_or_below", "bins_are_shut"
FIRST = ("Cold food is at 41F or below", "Bins are shut")
SECOND = ("Floors are clean", "Cold food is at 41°F or colder")


def write(town, questions):
    path = town.folder / "kitchen.csv"
    path.write_text("\n".join(("question", *questions)), "utf-8")
    return path


def publish(town, questions):
    checklist = compile_checklist(write(town, questions)).checklist
    return checklist_publishing.publish_checklist(town.admin.laptop, checklist).key


def answer(person, inspection, **answers):
    earlier = form_session.open_writing(person.laptop, inspection).earlier

    def change(checklist, content):
        form = FillableChecklistForm(checklist, content, earlier=earlier)
        for name, value in answers.items():
            form.set_answer(name, value)
        return form.content

    return drafting.edit_draft(person.laptop, inspection, change)


def test_a_reworded_question_is_one_finding_a_repeat_and_one_bar(town):
    ines = town.inspector
    publish(town, FIRST)
    visit = town.assign("Cafe", checklist="kitchen")
    answer(ines, visit, **{COLD: "not-compliant", BINS: "compliant"})
    ines.submit(visit, verdict="conditional")
    ines.sync()
    publish(town, SECOND)
    ines.sync()

    again = reinspections.start_reinspection(ines.laptop, visit)
    failed = {COLD: "not-compliant", "floors_are_clean": "compliant"}
    (finding,) = answer(ines, again, **failed).findings
    assert finding.repeat and finding.carried_from == town.record(visit).content.findings[0].id
    ines.submit(again, verdict="conditional")
    ines.sync()

    town.time.advance(days=1)
    routine = drafting.start_inspection(ines.laptop, town.record(visit).site, "kitchen")
    (finding,) = answer(ines, routine, **failed).findings
    assert (finding.repeat, finding.title) == (True, SECOND[1])
    ines.submit(routine, verdict="conditional")
    ines.sync()
    town.admin.sync()
    assert charts.chart_figures(town.admin.laptop).findings == [(f"Not met: {SECOND[1]}", 2)]


def test_assignments_take_the_new_version_unless_someone_began_them(town):
    ines, omar = town.inspector, town.hire("Omar", "inspector")
    old = publish(town, FIRST)
    waiting, begun = (town.assign(site, checklist="kitchen") for site in ("Cafe", "Deli"))
    in_a_basement, handed_on = (town.assign(s, omar, "kitchen") for s in ("Inn", "Pub"))
    answer(ines, begun, **{COLD: "compliant"})
    new = publish(town, SECOND)
    ines.sync()
    versions = [drafting.open_sheet(ines.laptop, each).basis.checklist for each in (waiting, begun)]
    assert versions == [new, old]
    moved = checklist_upgrade.move_draft(
        ines.laptop, begun, checklist_upgrade.plan_move(ines.laptop, begun)
    )
    assert ines.content(moved).answers == {COLD: "compliant"}

    # Omar has not heard of the new version, nor that one of his visits went to Ines.
    on_old = {COLD: "compliant", BINS: "not-compliant"}
    on_new = {COLD: "compliant", "floors_are_clean": "compliant"}
    for each in (in_a_basement, handed_on):
        answer(omar, each, **on_old)
        omar.submit(each, verdict="conditional")
    signed = omar.content(in_a_basement)
    inspection_decisions.reassign(town.admin.laptop, handed_on, "Ines")
    ines.sync()
    for each in (waiting, handed_on):
        answer(ines, each, **on_new)
        ines.submit(each)
    ines.sync()
    omar.sync()

    assert (town.record(waiting).checklist, town.record(waiting).content.answers) == (new, on_new)
    delivered = town.record(in_a_basement)
    assert (delivered.checklist, delivered.content.unsigned()) == (old, signed.unsigned())
    assert delivered.content.answers == on_old
    # His other visit is held whole, and its review loses nothing to the version that hers took.
    (held,) = town.record(handed_on).open_conflicts
    assert held.content.answers == on_old
    town.admin.sync()
    merge = merge_reviews.open_review(town.admin.laptop, handed_on).merge
    assert "Bins are shut: Not compliant" in merge.content.office_notes
    assert [each.title for each in merge.content.findings] == ["Bins are shut"]


def test_work_on_a_version_that_a_restore_lost_can_go_on(town):
    ines, old = town.inspector, publish(town, FIRST)
    visit = town.assign("Cafe", checklist="kitchen")
    town.back_up()
    publish(town, SECOND)
    ines.sync()
    answer(ines, visit, **{COLD: "not-compliant", "floors_are_clean": "compliant"})
    ines.submit(visit, verdict="conditional")
    town.put_back()
    ines.sync()
    assert ines.item(visit).view is OutboxView.REVIEW

    again = actions.move_to_new_inspection(ines.laptop, visit)
    answer(ines, again, **{BINS: "compliant"})
    ines.submit(again)
    ines.sync()
    record = town.record(again)
    assert (record.checklist, record.content.answers[COLD]) == (old, "not-compliant")
    assert "Floors are clean: Compliant" in record.content.office_notes


@pytest.mark.parametrize(
    "fault", [ServerDiskFull(LinkState.BUSY, taken=False), refusal("not-yours")]
)
def test_a_publication_that_a_restore_lost_is_made_again_with_its_files(town, fault):
    ada = Terminal(town.admin.home.path, "Ada")
    town.back_up()
    ada("checklists", "publish", write(town, FIRST))
    town.put_back()
    town.admin.sync()

    (lost,) = outbox.list_items(town.admin.laptop, OutboxView.REVIEW)
    actions.try_again(town.admin.laptop, lost.key)
    with patch.object(FileUploader, "upload_bytes", side_effect=fault) as upload:
        result = syncing.sync_once(town.admin.laptop)
    assert (upload.call_count, result.link, result.problem) == (1, LinkState.ONLINE, None)
    town.admin.sync()

    forms = read_directory(town.inspector.laptop).current_checklists()
    assert "kitchen" in {each.form_id for each in forms}


def test_the_command_asks_about_a_doubt_and_gives_back_each_file(town, tmp_path):
    ada = Terminal(town.admin.home.path, "Ada")
    first = write(town, FIRST).read_bytes()
    version = ada("checklists", "publish", write(town, FIRST))["version"]
    hot = write(town, ("Cold food is at 135°F or below", FIRST[1]))
    asked = ada.refused("checklists", "publish", hot)
    name = "cold_food_is_at_135_f_or_below"
    assert asked["code"] == "rule-in-doubt"
    assert f"“{FIRST[0]}”: --same {name}={COLD}" in asked["message"]
    assert f"--new {name}" in asked["message"]
    assert ada("checklists", "publish", hot, "--same", f"{name}={COLD}")["changed"]
    assert not ada("checklists", "publish", hot)["changed"]

    saved, made = tmp_path / "saved.csv", tmp_path / "made.xlsx"
    assert ada("checklists", "download", "kitchen", saved, "--version", version)["original"]
    assert saved.read_bytes() == first
    assert "--new" in ada.refused("checklists", "download", "kitchen", made, status=2)["message"]
    assert not ada("checklists", "download", "kitchen", made, "--new")["original"]
    assert compile_checklist(made).checklist.questions[0].name == COLD
    assert not ada("checklists", "publish", made)["changed"]
    # No file is kept for a starter, as for any version from 0.1.0.
    assert not ada("checklists", "download", "food", made)["original"]
    assert not ada("checklists", "publish", made)["changed"]


def test_a_colleagues_version_is_not_replaced_unseen(town):
    publish(town, FIRST)
    mine = compile_checklist(write(town, FIRST[:1])).checklist
    plan = checklist_publishing.plan_publication(town.admin.laptop, mine)
    theirs = publish(town, SECOND)
    with pytest.raises(Refused, match="Someone has just published"):
        checklist_publishing.publish_planned(town.admin.laptop, plan, None, None)
    assert list(read_directory(town.admin.laptop).checklists)[-1] == theirs


def test_the_real_forms_read_back_from_a_new_workbook(tmp_path):
    given = shutil.copytree(
        shared_file("checklists"), tmp_path / "given", copy_function=shutil.copyfile
    )
    given.chmod(0o700)
    point = {"type": "Point", "coordinates": [4.2, 50.1]}
    features = [{"id": "a", "geometry": point, "properties": {"title": "Quayside"}}]
    (given / "cities.geojson").write_text(json.dumps({"features": features}))
    forms = sorted(given.glob("*.xls*"))
    assert len(forms) >= 13
    for path in forms:
        checklist = compile_checklist(path).checklist
        checklist_downloads.save_new_workbook(checklist, tmp_path / "new.xlsx")
        assert compile_checklist(tmp_path / "new.xlsx").checklist == checklist, path.name
