"""An office that 0.1.0 made takes today's starters, and keeps its work."""

from holdfast.checklists.form import FillableChecklistForm
from holdfast.domain.content import InspectionContent
from holdfast.services.inspecting import checklist_upgrade, drafting
from holdfast.services.office import checklist_publishing
from tests.integration.ui.test_checklist_editor import checklists_tab
from tests.support.commands import Terminal
from tests.support.networks import point_at
from tests.system.releases import contents
from tests.system.releases.contents import missing
from tests.system.releases.frozen import FIRST_RELEASE_ONLY
from tests.system.releases.test_stored import read_office, sign_in, sync

IN_UNITS = {"escape_windows", "facilities", "daylight", "ventilation", "privacy", "crowding"}


@FIRST_RELEASE_ONLY
def test_starters_become_new_versions_and_old_work_stays_whole(release, launch):
    server, home = release.serve(), release.home("Desk")
    admin = sign_in(release, home, release.manifest["admin"], server)
    sync(admin)
    ada = Terminal(home.path, release.manifest["admin"], release.manifest["password"])
    for form_id in ("fire", "housing"):
        first, again = (ada("checklists", "add-starter", form_id) for _time in range(2))
        assert (first["version"], first["changed"]) == ("2", True)
        assert (again["version"], again["changed"]) == ("2", False)
    ada("checklists", "retire", "fire", "--version", "2")
    assert ada("checklists", "add-starter", "fire")["version"] == "3"
    assert "food, fire, housing" in ada.refused("checklists", "add-starter", "fod")["message"]

    window = launch(home, admin)
    window.wait(lambda: window.window.workspace, "the workspace")
    checklists_tab(window).click("Add a starter…")
    window.click("Continue")
    window.sees("Version 2, with", "Changes since version 1")
    window.click("Publish")
    window.sees("Published Food safety, version 2.")

    def names(form_id, version):
        key = checklist_publishing.find_version(admin, form_id, version).id
        form = FillableChecklistForm(
            checklist_publishing.published_checklist(admin, key), InspectionContent()
        )
        return {each.key for each in form.items() if each.standard}

    gone = {each: names(each, "1") - names(each, "2") for each in ("food", "fire", "housing")}
    assert gone == {"food": set(), "fire": set(), "housing": IN_UNITS}
    assert missing(release.manifest["office"], read_office(release, server)) == []

    held = release.manifest["vaults"]["Ines"]["work"]
    ines = release.open_vault(release.home("Ines"))
    point_at(ines, server.url)
    sync(ines)
    assert missing(held, contents.own_work(ines, held["files"])) == []
    (draft,) = (key for key, each in held["drafts"].items() if each["answers"])
    move = checklist_upgrade.plan_move(ines, draft)
    moved = drafting.open_sheet(ines, checklist_upgrade.move_draft(ines, draft, move))
    assert moved.checklist.version == "2"
    assert moved.content.answers == held["drafts"][draft]["answers"]
